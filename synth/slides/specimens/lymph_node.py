"""A sentinel lymph node with metastatic carcinoma."""

from __future__ import annotations

import math

import numpy as np
import shapely
from shapely.ops import nearest_points

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Geometry
from goldseed.gold.labels import Label
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import Room, blob, roughened, rounded, tongue, without
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, TUMOR, SyntheticSlide
from goldseed.synth.slides.stains import Tone
from goldseed.synth.slides.uptake import paint_unevenly

GERMINAL_CENTRE = Label("Germinal centre", "#1f6feb", role="lookalike")
SINUS_HISTIOCYTES = Label("Sinus histiocytes", "#f5a300", role="lookalike")

_CENTROBLAST = Cell(
    "centroblast",
    (8.6, 7.6),
    Tone(chromatin=0.42),
    cells.VESICULAR,
    Body((13, 12), Tone(blue=0.24, pink=0.2)),
)
_CENTROCYTE = Cell("centrocyte", (7.2, 5.2), Tone(chromatin=0.58), cells.FOLDED, pleomorphism=0.9)
_TINGIBLE = cells.DEBRIS.but(
    name="tingible-body macrophage", nucleus=(9, 8), body=Body((26, 23), Tone(pink=0.08))
)
_PLUMP_ENDOTHELIAL = Cell("endothelial cell", (8, 5.5), Tone(chromatin=0.42), cells.BLAND)

_SINUS_HISTIOCYTE = cells.HISTIOCYTE.but(
    nucleus=(7.4, 4.4),
    body=Body((22, 18), Tone(blue=0.23, pink=0.32), Tone(blue=0.17, pink=0.25), grain=0.12),
)
_SEPTA = (Branching(150, 0.18, margin=45, channels=True), tissues.DESMOPLASIA)

_GERMINAL = Tissue(
    Ground(Tone(blue=0.07, pink=0.38), gaps=0.05, between=Tone(pink=0.1)),
    spacing=8.8,
    cells={
        _CENTROCYTE: 0.52,
        _CENTROBLAST: 0.32,
        cells.LYMPHOCYTE: 0.1,
        _TINGIBLE: 0.016,
        cells.MITOSIS: 0.006,
    },
)
_MANTLE = tissues.LYMPHOID.but(spacing=5.45, cells={cells.LYMPHOCYTE: 0.98}, infiltrate={})
_HISTIOCYTOSIS = Tissue(
    Ground(Tone(blue=0.16, pink=0.3), gaps=0.05),
    spacing=11,
    cells={_SINUS_HISTIOCYTE: 0.72, cells.LYMPHOCYTE: 0.24},
    structures=[_SEPTA],
)
_SINUS = Tissue(
    Ground(Tone(blue=0.07, pink=0.24), gaps=0.35, between=Tone(pink=0.04)),
    spacing=8,
    cells={cells.HISTIOCYTE: 0.2, cells.LYMPHOCYTE: 0.36, cells.RED_CELL: 0.02},
)
_VENULE = Tissue(
    Ground(Tone(blue=0.09, pink=0.34)),
    rows=[Row(_PLUMP_ENDOTHELIAL, depth=3.5, spacing=14, upright=False)],
    core=(6.5, Tissue(spacing=6, cells={cells.RED_CELL: 0.5, cells.LYMPHOCYTE: 0.15})),
)
_PARACORTEX = tissues.LYMPHOID.but(
    spacing=6.1,
    infiltrate={cells.HISTIOCYTE: 0.05, _CENTROBLAST: 0.03},
    structures=[(Scattered(190, (13, 26), stretch=5, wobble=0.35), _VENULE)],
)
_MEDULLA = _PARACORTEX.but(structures=[(Branching(260, 0.3, channels=True), _SINUS), tissues.ARTERIOLES])
_NESTS = tissues.DESMOPLASIA.but(
    structures=[(Packed(190, wall=(3, 38), rounding=0.12, wobble=0.55, folds=0.2), tissues.CARCINOMA)]
)
_PALE_BODY = Body((23, 20), Tone(blue=0.135, pink=0.3), Tone(blue=0.1, pink=0.22))
"""It gives a focus the mean colour of its look-alikes."""
_METASTASIS = tissues.CARCINOMA.but(
    cells={
        cells.CARCINOMA.but(body=_PALE_BODY): 0.6,
        cells.DARK_CARCINOMA.but(body=_PALE_BODY): 0.28,
        cells.MITOSIS: 0.005,
        cells.APOPTOSIS: 0.008,
    },
    structures=[_SEPTA],
)

_WIDTH, _HEIGHT = 12_000, 8_500
_RADIUS = 3_000
_SMALLEST, _LARGEST = 48, 330
"""The radii of patches, other than the macrometastasis."""


def lymph_node(
    rng: np.random.Generator, name: str = "LN_07.svs", *, foci: int = 7, follicles: int = 18, sinuses: int = 9
) -> Source:
    """H&E at 20x. The foci run from one macrometastasis, over 2 mm, down to clusters under 0.2 mm.

    Germinal centres and sinuses full of histiocytes have the sizes, shapes, places and colours of the
    smaller foci. Only their cells differ.
    """
    if foci < 1 or min(follicles, sinuses) < 0:
        raise InputError("a lymph node needs a focus, and no count below 0", "Ask for more.", path=name)
    section = Section.blank(rng, _WIDTH, _HEIGHT)
    node, tissue = _paint_node(rng, section)
    room = Room(rng, node.buffer(-12), gap=115)
    cortex = without(node, [node.buffer(-650)])
    deep = node.buffer(-900)

    deposit = _macrometastasis(rng, room, node, deep)
    small, pale, centres = _patches(rng, room, cortex, (foci - 1, sinuses, follicles))
    metastases = [deposit, *small]
    trabeculae = _trabeculae(rng, node, deep, [*centres, *pale, *metastases])
    # A dark ring marks every germinal centre, so it must not rule out the others.
    ringed = centres + [patch for patch in small + pale if rng.random() < 0.6]

    section.paint(_SINUS, *(spur.buffer(34).intersection(node) for spur in trabeculae))
    section.paint(tissues.FIBROUS, *trabeculae)
    section.paint(_MANTLE, *(_mantle(rng, patch, node) for patch in ringed))
    paint_unevenly(rng, section, _GERMINAL, *centres)
    paint_unevenly(rng, section, _HISTIOCYTOSIS, *pale)
    paint_unevenly(rng, section, _METASTASIS, *small)
    section.paint(_NESTS, deposit)
    section.paint(tissues.NECROSIS, blob(rng, deposit.centroid.coords[0], 170, 1.8, roughness=0.45))
    gold = {TUMOR: metastases, GERMINAL_CENTRE: centres, SINUS_HISTIOCYTES: pale, TISSUE: [tissue]}
    return SyntheticSlide(name, section).source(gold)


def _paint_node(rng: np.random.Generator, section: Section) -> tuple[Geometry, Geometry]:
    """Paint a bean-shaped node in its fat. Returns what lies inside the capsule, and all the tissue."""
    middle, tilt = np.array([_WIDTH, _HEIGHT]) / 2, rng.uniform(-0.25, 0.25)
    to_hilum = rng.choice([-1, 1]) * np.array([-math.sin(tilt), math.cos(tilt)])
    oval = blob(rng, middle, _RADIUS, 1.65, tilt, roughness=0.07)
    hilum = blob(rng, middle + 0.76 * _RADIUS * to_hilum, 750, 1.4, tilt)
    capsule = largest(rounded(oval.difference(hilum), 450))
    lobules = [
        blob(rng, point, rng.uniform(380, 620), 1.5, roughness=0.1)
        for point in rng.permutation(oval.exterior.coords)[:5]
    ]
    lobed = shapely.union_all([oval.buffer(130), *lobules]).buffer(200).buffer(-200)
    fat = largest(roughened(rng, lobed, 700, 0.15))
    tissue = largest(fat.union(capsule.buffer(30)))
    node = largest(roughened(rng, capsule.buffer(-55), 300, 0.12))
    medulla = blob(rng, middle + 0.25 * _RADIUS * to_hilum, 1500, 2.4, tilt, 0.3)

    section.paint(tissues.FAT, tissue)
    section.paint(tissues.FIBROUS, capsule)
    section.paint(_SINUS, node)
    section.paint(_PARACORTEX, roughened(rng, node.buffer(-32), 260, 0.2))
    section.paint(_MEDULLA, medulla.intersection(node.buffer(-80)))
    vessels = Room(rng, without(tissue.intersection(hilum), [capsule]), gap=25)
    section.paint(tissues.ARTERY, vessels.blob(115, roughness=0.06), vessels.blob(80, roughness=0.06))
    section.paint(tissues.VEIN, vessels.blob(130, 2.2), vessels.blob(70, 2))
    return node, tissue


def _trabeculae(
    rng: np.random.Generator, node: Geometry, deep: Geometry, others: list[Geometry]
) -> list[Geometry]:
    """Fibrous spurs that run inward from the capsule, wherever nothing else is in the way."""
    edge = largest(node).exterior
    taken, spurs = shapely.union_all(others).buffer(60), []
    for share in (np.arange(22) + rng.uniform(0, 0.7, 22)) / 22:
        path = shapely.LineString(nearest_points(edge.interpolate(share, normalized=True), deep))
        tip = path.interpolate(rng.uniform(350, 850))
        spur = tongue(path.coords[0], 22, tip.coords[0], 4)
        if not spur.intersects(taken):
            spurs.append(roughened(rng, spur, 350, 0.2))
    return spurs


def _macrometastasis(rng: np.random.Generator, room: Room, node: Geometry, deep: Geometry) -> Geometry:
    """A deposit that has grown inward from the sinus under the capsule."""
    rim = without(node.buffer(-750), [deep])
    outline = blob(rng, room.spot(740, near=rim), 1080, 1.4, roughness=0.26)
    return room.fit(outline)


def _patches(
    rng: np.random.Generator, room: Room, cortex: Geometry, counts: tuple[int, ...]
) -> list[list[Geometry]]:
    """So many patches of each kind, from large to small. All kinds are sized and placed by one rule."""
    wanted = []
    for kind, count in enumerate(counts):
        steps = (np.arange(count) + rng.random(count)) / max(count, 1)
        wanted += [(_SMALLEST * (_LARGEST / _SMALLEST) ** step, kind) for step in steps]
    patches: list[list[Geometry]] = [[] for _ in counts]
    for radius, kind in sorted(wanted, reverse=True):
        patches[kind].append(room.blob(radius, rng.uniform(1.2, 1.9), 0.27, near=cortex))
    return patches


def _mantle(rng: np.random.Generator, patch: Geometry, node: Geometry) -> Geometry:
    """A ring of small lymphocytes, which is thickest on the side that faces the capsule."""
    width = 25 + 0.15 * math.sqrt(patch.area / math.pi)
    outward = np.subtract(patch.centroid.coords[0], node.centroid.coords[0])
    shift = outward / np.hypot(*outward) * 0.4 * width
    ring = shapely.transform(patch.simplify(5).buffer(width), lambda xy: xy + shift)
    return largest(roughened(rng, ring, 110, 0.3).intersection(node))
