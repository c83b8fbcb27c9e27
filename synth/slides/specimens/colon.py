"""The wall of the colon, with an invasive adenocarcinoma."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometry, areal, polygons_of, turn
from goldseed.gold.labels import Label
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import band, blob, roughened, spaced, tongue, undulation, without
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, TUMOR, GoldInMicrons, SyntheticSlide, dots
from goldseed.synth.slides.stains import Tone

INVASIVE = Label("tumor", "#c80000")
NORMAL = Label("normal", "#00b050")
BUD = Label("Bud", "#00b050")
CLUSTER = Label("Cluster", "#f5a300", role="lookalike")

_MUCIN = Tone(blue=0.06, pink=0.04)
_COLONOCYTE = Cell("colonocyte", (7, 4), Tone(chromatin=0.85), cells.BLAND, Body((24, 11), Tone(0.14, 0.36)))
_GOBLET = Cell("goblet of mucin", (1, 1), _MUCIN, body=Body((21, 15), _MUCIN, Tone(0.12, 0.26)))
_PENCILLATE = cells.DARK_CARCINOMA.but(
    nucleus=(13, 5.6), body=Body((40, 13), Tone(0.2, 0.36), Tone(0.16, 0.3)), pleomorphism=0.7
)
_BUDDING = cells.CARCINOMA.but(
    nucleus=(9, 7.6), body=Body((22, 20), Tone(0.17, 0.52), Tone(0.1, 0.3)), pleomorphism=0.4
)

_CRYPT = Tissue(
    Ground(Tone(0.12, 0.34)),
    rows=[Row(_COLONOCYTE, 4.5, 5.5), Row(_GOBLET, 18, 15, stagger=3)],
    core=(29, tissues.SPACE),
)
_LAMINA_PROPRIA = Tissue(
    Ground(Tone(0.06, 0.26), gaps=0.2),
    spacing=8,
    cells={cells.LYMPHOCYTE: 0.3, cells.PLASMA_CELL: 0.25, cells.FIBROBLAST: 0.1, cells.RED_CELL: 0.03},
)
_SUBMUCOSA = tissues.STROMA.but(
    ground=Ground(Tone(0.02, 0.36), fibrous=True, gaps=0.36),
    structures=[(Scattered(800, (40, 90)), tissues.VEIN), *tissues.STROMA.structures],
)
_SMOOTH_MUSCLE = Tissue(tissues.MUSCLE, 12, {cells.MYOCYTE: 0.45})
_MUSCULARIS = _SMOOTH_MUSCLE.but(structures=[(Branching(380, 0.1, channels=True), tissues.FIBROUS)])
_DIRTY_LUMEN = Tissue(structures=[(Branching(110, 0.55, margin=4), tissues.NECROSIS)])
_MALIGNANT_GLAND = Tissue(
    Ground(Tone(0.2, 0.34)),
    rows=[Row(_PENCILLATE, 9, 7, stagger=2), Row(_PENCILLATE, 20, 13, stagger=4)],
    core=(36, _DIRTY_LUMEN),
)
_CARCINOMA = tissues.DESMOPLASIA.but(
    structures=[(Packed(200, wall=(12, 50), rounding=0.15, wobble=0.5, folds=0.3), _MALIGNANT_GLAND)]
)
_MYXOID = Tissue(
    Ground(Tone(0.05, 0.2), fibrous=True, gaps=0.25, between=Tone(blue=0.03), contrast=0.2),
    spacing=13,
    cells={cells.FIBROBLAST: 0.3},
    infiltrate={cells.LYMPHOCYTE: 0.08},
)
_BUD = Tissue(Ground(Tone(0.15, 0.5)))

_WIDTH, _HEIGHT, _SURFACE, _DEPTH = 9_000, 5_500, 900, 3_300
_GLASS = 11_500
"""The side of a slide on which the wall can lie at any angle."""
_MUCOSA, _CRYPT_PITCH = 560, 92
_HUDDLE = 12 * np.array(
    [
        (0, 0),
        (1, 0),
        (0.5, 0.87),
        (0.5, -0.87),
        (-0.5, 0.87),
        (-1, 0),
        (-0.5, -0.87),
        (1.5, 0.87),
        (1.5, -0.87),
    ]
)
"""Where the first few cells of a cluster lie."""
_BUDDING_GRADES = (((3,), 1_020), ((7,), 600), (range(13, 23), 520))
"""For Bd1, Bd2 and Bd3: the hotspot's buds, clear of the grade's limits, and how far apart the rest lie."""


def _paint_wall(
    rng: np.random.Generator, section: Section, middle: float, radius: float
) -> tuple[Geometry, Geometry, list[Geometry]]:
    """Paint the wall, and a tumour that grows down from it. Returns tissue, tumour and pieces of mucosa."""
    x = np.linspace(500, _WIDTH - 500, 400, dtype=float)
    surface = _SURFACE + 260 * undulation(rng, x, 3_800)

    def layer(top: float, bottom: float) -> Geometry:
        return band(x, surface + top, surface + bottom)

    block = roughened(rng, shapely.box(1_000, -500, _WIDTH - 1_000, _SURFACE + _DEPTH), 1_500, 0.12)
    section.cut = tissue = largest(block.intersection(layer(0, _DEPTH + 600)))
    growth = blob(rng, (middle, _SURFACE + 400), radius, 1.4, 0.0, 0.2)
    tumour = largest(growth.intersection(tissue))
    mucosa = without(layer(0, _MUCOSA).intersection(tissue), [growth.buffer(70)])

    section.paint(tissues.FAT, areal(layer(2_400, _DEPTH + 600).intersection(block)))
    section.paint(_SUBMUCOSA, layer(_MUCOSA, 1_500))
    section.paint(_MUSCULARIS, roughened(rng, layer(1_350, 2_650), 900, 0.15))
    section.paint(_SMOOTH_MUSCLE, layer(_MUCOSA - 5, _MUCOSA + 55))
    section.paint(_LAMINA_PROPRIA, layer(0, _MUCOSA))
    section.paint(_CRYPT, _crypts(rng, x, surface).difference(growth.buffer(70)))
    section.paint(tissues.DESMOPLASIA, roughened(rng, growth.buffer(40), 400, 0.1).union(growth.buffer(70)))
    section.paint(_CARCINOMA, areal(growth.intersection(tissue.buffer(150))))
    return tissue, tumour, [largest(piece) for piece in polygons_of(mucosa) if piece.area > 50_000]


def _crypts(rng: np.random.Generator, x: Floats, surface: Floats) -> Geometry:
    """The lining: test tubes in a rack, open to the surface and joined along it."""
    mouths = np.arange(x[0] + 100, x[-1] - 100, _CRYPT_PITCH)
    tubes = []
    for at, top in zip(mouths, np.interp(mouths, x, surface), strict=True):
        base = at + rng.normal(0, 5), top + _MUCOSA - rng.uniform(50, 95)
        tubes.append(tongue((at, top), 35, base, rng.uniform(32, 37)))
    # The band reaches above the surface, where the cut takes away its other side.
    lining = shapely.union_all([band(x, surface - 70, surface + 32), *tubes])
    return roughened(rng, lining, 330, 0.12)


def colon(rng: np.random.Generator, name: str = "CRC_01.tif") -> Source:
    """Invasive glands beside normal crypts, each under a third of the tissue. It lies any way up."""
    section = Section.blank(rng, _GLASS, _GLASS)
    middle, radius = _WIDTH / 2 + rng.uniform(-700, 700), rng.uniform(1_250, 1_500)
    tissue, tumour, mucosa = _paint_wall(rng, section, middle, radius)
    degrees, place = rng.uniform(0, 360), _GLASS / 2 + rng.uniform(-1_100, 1_100, 2)
    pivot = np.array(tissue.centroid.coords[0])

    def mounted(outline: Geometry) -> Geometry:
        return areal(shapely.transform(outline, lambda xy: turn(xy - pivot, degrees, (0, 0)) + place))

    section.layers = [(mounted(outline), kind) for outline, kind in section.layers]
    section.cut = mounted(tissue)
    gold = {INVASIVE: [mounted(tumour)], NORMAL: list(map(mounted, mucosa)), TISSUE: [section.cut]}
    return SyntheticSlide(name, section).source(gold)


def tumour_buds(rng: np.random.Generator, name: str = "CRC_BUD_04.svs") -> Source:
    """Buds of one to four cells, with 3, 7 or 13 to 22 in one hotspot, and clusters of six to nine."""
    section = Section.blank(rng, _WIDTH, _HEIGHT)
    tissue, tumour, _ = _paint_wall(rng, section, _WIDTH / 2, 1_800)
    deep = shapely.box(0, _SURFACE + 1_000, _WIDTH, _HEIGHT).intersection(tissue.buffer(-100))
    beyond = without(deep, [tumour.buffer(45)])
    front = beyond.intersection(tumour.buffer(230))
    outer_front = without(front, [tumour.buffer(180)]).intersection(deep.buffer(-300))
    centre = shapely.Point(spaced(rng, outer_front, 1, 0)[0])
    hot, cold = beyond.intersection(centre.buffer(330)), front.difference(centre.buffer(1_350))

    counts, apart = _BUDDING_GRADES[rng.integers(len(_BUDDING_GRADES))]
    buds = np.r_[spaced(rng, hot, int(rng.choice(counts)), 62), spaced(rng, cold, 9, apart)]
    clusters = spaced(rng, hot, 7, 66, buds)
    clusters = np.r_[clusters, spaced(rng, cold, 14, 110, buds)]
    reaction = roughened(rng, tumour.buffer(590), 700, 0.14)
    section.paint(_MYXOID, without(reaction.intersection(deep.buffer(60)), [tumour]))
    groups = [_huddle(rng, at, rng.integers(1, 5)) for at in buds]
    groups += [_huddle(rng, at, rng.integers(6, 10)) for at in clusters]
    outlines = [shapely.MultiPoint(group).buffer(9.5) for group in groups]
    section.paint(tissues.SPACE, *shapely.buffer(outlines, 1.8))  # the stroma shrinks away from them
    section.paint(_BUD, *outlines)
    section.place(_BUDDING, np.vstack(groups))
    gold: GoldInMicrons = {
        TUMOR: [tumour],
        BUD: dots(buds),
        CLUSTER: dots(clusters),
        TISSUE: [tissue],
    }
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)


def _huddle(rng: np.random.Generator, centre: Floats, count: int | np.int64) -> Floats:
    places = turn(_HUDDLE[:count] + rng.normal(0, 0.7, (count, 2)), rng.uniform(0, 360), (0, 0))
    return np.asarray(places - places.mean(axis=0) + centre)
