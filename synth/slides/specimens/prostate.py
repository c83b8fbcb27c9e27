"""Needle biopsies of the prostate, for finding a place on a large slide and for grading."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Floats, Geometry, areal, turn
from goldseed.gold.labels import Label
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import Room, blob, roughened
from goldseed.synth.slides.patterns import Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, SyntheticSlide
from goldseed.synth.slides.stains import Tone
from goldseed.synth.slides.uptake import paint_unevenly

GLEASON = {
    3: Label("Gleason 3", "#00b050"),
    4: Label("Gleason 4", "#f5a300"),
    5: Label("Gleason 5", "#c80000"),
}

_SECRETORY = Cell(
    "secretory cell",
    (6.4, 5.2),
    Tone(chromatin=0.72),
    cells.BLAND,
    Body((40, 14), Tone(blue=0.05, pink=0.14), Tone(blue=0.09, pink=0.3), grain=0.16),
)
_BASAL = Cell("basal cell", (7, 3.2), Tone(chromatin=0.9), cells.DENSE)
_MALIGNANT = cells.CARCINOMA.but(
    nucleus=(9, 8),
    body=Body((27, 15), Tone(blue=0.16, pink=0.25), Tone(blue=0.15, pink=0.3), grain=0.15),
    pleomorphism=0.6,
)

_BLAND = Cell(
    "secretory cell",
    (5.2, 4.6),
    Tone(chromatin=0.95),
    cells.DENSE,
    Body((27, 13), Tone(blue=0.16, pink=0.25), Tone(blue=0.15, pink=0.3), grain=0.15),
    pleomorphism=0.3,
)

_CONCRETION = Tissue(Ground(Tone(blue=0.05, pink=0.5), contrast=0.05), core=(6, Tissue(tissues.MUSCLE)))
_BENIGN_GLAND = Tissue(
    Ground(Tone(blue=0.06, pink=0.18)),
    rows=[Row(_BASAL, 2.2, 13, upright=False), Row(_SECRETORY, 8, 6.4, stagger=1.6)],
    core=(21, Tissue(structures=[(Scattered(230, (14, 34), stretch=1.4, wobble=0.05), _CONCRETION)])),
)
_EPITHELIUM = Ground(Tone(blue=0.15, pink=0.25))
_ACINUS = Tissue(_EPITHELIUM, rows=[Row(_MALIGNANT, 5.5, 9.5, stagger=1)], core=(16, tissues.FLUID))
_SHEET = Tissue(_EPITHELIUM, 10, {_MALIGNANT: 0.94, cells.MITOSIS: 0.002})
_SIEVE = _SHEET.but(structures=[(Packed(44, wall=(12, 20), rounding=0.19, wobble=0.1), tissues.SPACE)])
_CRIBRIFORM = _SHEET.but(core=(3, _SIEVE))
_BASAL_LAYER = Row(_BASAL, 1.8, 10, upright=False)
_ADENOSIS = _ACINUS.but(rows=[_BASAL_LAYER, Row(_BLAND, 8, 7.5, stagger=1)])
_BLAND_SHEET = Tissue(_EPITHELIUM, 9, {_BLAND: 0.94})
_HYPERPLASIA = Tissue(
    _EPITHELIUM, rows=[_BASAL_LAYER], core=(4, _BLAND_SHEET.but(structures=_SIEVE.structures))
)
_BASAL_NEST = Tissue(_EPITHELIUM, rows=[_BASAL_LAYER], core=(4, _BLAND_SHEET))

_STROMA = Tissue(
    Ground(
        Tone(blue=0.05, pink=0.39), fibrous=True, gaps=0.14, between=Tone(blue=0.02, pink=0.12), contrast=0.22
    ),
    spacing=13,
    cells={cells.MYOCYTE: 0.24, cells.FIBROBLAST: 0.14},
    infiltrate={cells.LYMPHOCYTE: 0.04},
)
BENIGN = _STROMA.but(
    structures=[
        (Packed(250, wall=(35, 85), rounding=0.16, wobble=0.4, folds=0.5, share=0.92), _BENIGN_GLAND),
        tissues.CAPILLARIES,
    ]
)
_GROWTH = {
    3: (Packed(76, wall=(5, 20), rounding=0.22, wobble=0.25), _ACINUS, _ADENOSIS),
    4: (Packed(170, wall=(10, 26), rounding=0.13, wobble=0.35), _CRIBRIFORM, _HYPERPLASIA),
    5: (Packed(48, wall=(1, 14), rounding=0.12, wobble=0.6), _SHEET, _BASAL_NEST),
}
PATTERNS = {
    grade: _STROMA.but(structures=[(layout, cancer)]) for grade, (layout, cancer, _) in _GROWTH.items()
}
"""By Gleason pattern: separate small glands, cribriform masses, and cords with no lumen."""
_MIMICS = {
    grade: _STROMA.but(structures=[(layout, benign)]) for grade, (layout, _, benign) in _GROWTH.items()
}
"""Benign glands that grow as each pattern does. They have small nuclei and a layer of basal cells."""

_WIDTH, _HEIGHT = 44_000, 21_500
_CORE_LENGTH, _CORE_WIDTH = 6_000, 830
_GRADES = ((3,), (), (3, 4), (4, 5), (), (3, 4))
"""The patterns in each core."""
_CASES = (
    ((), (3, 3), (3, 3, 4), (3, 3, 4), (3, 3, 4), (4, 4, 3)),
    ((), (4, 4), (4, 4, 3), (4, 4, 3), (4, 4, 3), (3, 3, 4)),
    ((), (3, 3), (3, 3, 4), (3, 3, 5), (3, 3, 5), (4, 4, 3)),
    ((), (4, 4), (4, 4, 3), (3, 3, 4), (4, 4, 5), (4, 4, 5)),
)
"""For grading: the foci in each core, for cases that score 3+4, 4+3, 3+5 and 4+5 overall.
A core's third focus is its smallest, so no share lies near a boundary between grades."""
_PATCHES = 5
"""In each core. Those that are not foci are mimics."""


def prostate(
    rng: np.random.Generator, name: str = "PROST_17.svs", *, landmark: tuple[float, float] = (41_200, 18_750)
) -> Source:
    """Six cores in H&E at 40x, on 15 gigapixels. Level 1 is 20x.

    The first core holds the whole 500 µm square about `landmark`, which is in microns.
    """
    if not (1_500 <= landmark[0] <= _WIDTH - 1_500 and 1_500 <= landmark[1] <= _HEIGHT - 1_500):
        mend = f"Keep it 1,500 µm inside {_WIDTH:,} by {_HEIGHT:,} µm."
        raise InputError(f"there is no room for a core at {landmark}", mend, path=name)
    section = Section.blank(rng, _WIDTH, _HEIGHT)
    gold: dict[Label, list[Geometry]] = {label: [] for label in (*GLEASON.values(), TISSUE)}
    for axis, grades in zip(_axes(rng, np.array(landmark, float)), _GRADES, strict=True):
        _paint_core(rng, section, gold, axis, _foci(rng, axis, _gland(axis), grades))
    section.cut = areal(shapely.GeometryCollection(gold[TISSUE]))
    return SyntheticSlide(name, section, mpp=0.25, downsamples=(1, 2, 8, 32, 64)).source(gold)


def prostate_cores(rng: np.random.Generator, name: str = "PBX_06.svs") -> Source:
    """Six cores in H&E at 20x, one above another. One is benign; the others have two or three foci.

    Benign mimics of each pattern lie among the foci, and differ from them only in their cells.
    """
    section = Section.blank(rng, 9_000, 11_500)
    gold: dict[Label, list[Geometry]] = {label: [] for label in (*GLEASON.values(), TISSUE)}
    patches: dict[Tissue, list[Geometry]] = defaultdict(list)
    case = _CASES[rng.integers(len(_CASES))]
    for row, index in enumerate(rng.permutation(len(case))):
        middle = np.array([4_500 + rng.uniform(-900, 900), 1_400 + 1_750 * row])
        axis = _axis(rng, middle, rng.uniform(-2, 2), 0.5)
        _paint_core(rng, section, gold, axis, {})
        outlines, grades = _patches(rng, axis), case[index]
        for grade, outline in zip(grades, outlines, strict=False):
            patches[PATTERNS[grade]].append(outline)
            gold[GLEASON[grade]].append(largest(outline.intersection(gold[TISSUE][-1])))
        for outline in outlines[len(grades) :]:
            patches[_MIMICS[rng.choice([3, 3, 4, 4, 5])]].append(outline)
    for tissue, outlines in patches.items():
        # Glands keep a little way in from the edge of their stroma, and the gold should hug the glands.
        paint_unevenly(rng, section, tissue, *(outline.buffer(8, quad_segs=2) for outline in outlines))
    section.cut = areal(shapely.GeometryCollection(gold[TISSUE]))
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)


def _gland(axis: Geometry) -> Geometry:
    """The part of the organ that the needle passes through, and a little more."""
    return axis.buffer(_CORE_WIDTH / 2 + 200)


def _paint_core(
    rng: np.random.Generator,
    section: Section,
    gold: dict[Label, list[Geometry]],
    axis: Geometry,
    foci: dict[int, Geometry],
) -> None:
    core = largest(roughened(rng, axis.buffer(_CORE_WIDTH / 2), 300, 0.16))
    section.paint(BENIGN, _gland(axis))
    gold[TISSUE].append(core)
    for grade, focus in foci.items():
        section.paint(PATTERNS[grade], focus)
        gold[GLEASON[grade]].append(areal(focus.intersection(core)))


def _patches(rng: np.random.Generator, axis: Geometry) -> list[Geometry]:
    """Slanting patches in a random order along a core. The third and the fifth are smaller than the rest."""
    room, patches = Room(rng, _gland(axis), gap=130), []
    for number, place in enumerate(rng.permutation(_PATCHES)):
        centre = np.array(axis.interpolate((place + 0.5) / _PATCHES, normalized=True).coords[0])
        radius = rng.uniform(255, 280) if number in (2, 4) else rng.uniform(290, 330)
        slant = rng.choice([-1, 1]) * rng.uniform(0.4, 1.0)
        centre += rng.uniform(-1, 1, 2) * (60, 110)
        patches.append(room.fit(blob(rng, centre, radius, 1.7, slant, 0.25)))
    return patches


def _axes(rng: np.random.Generator, landmark: Floats) -> list[Geometry]:
    """The centre line of each core. The first starts just beyond the landmark and runs towards the middle."""
    inward = np.array([_WIDTH, _HEIGHT]) / 2 - landmark
    heading = math.degrees(math.atan2(inward[1], inward[0])) + rng.uniform(-8, 8)
    first = _axis(rng, landmark, heading, lead=0.13)
    places = [np.array([x * _WIDTH, y * _HEIGHT]) for x in (0.15, 0.48, 0.82) for y in (0.2, 0.5, 0.8)]
    clear = [place for place in places if first.distance(shapely.Point(place)) > 0.5 * _CORE_LENGTH + 1_500]
    chosen = rng.permutation(clear)[: len(_GRADES) - 1]
    return [first, *(_axis(rng, at + rng.uniform(-350, 350, 2), rng.uniform(-25, 25), 0.5) for at in chosen)]


def _axis(rng: np.random.Generator, through: Floats, heading: float, lead: float) -> Geometry:
    """A gently bent line, with the share `lead` of its length before the point that it passes through."""
    along = (np.linspace(0, 1, 40) - lead) * _CORE_LENGTH * rng.uniform(0.85, 1)
    across = rng.uniform(-1, 1) * along**2 / 30_000 + 70 * np.sin(along / rng.uniform(500, 900))
    return shapely.LineString(turn(np.c_[along, across] + through, heading, through))


def _foci(
    rng: np.random.Generator, axis: Geometry, gland: Geometry, grades: tuple[int, ...]
) -> dict[int, Geometry]:
    """Stretches along an axis, one after another."""
    foci: dict[int, Geometry] = {}
    free, at = gland, rng.uniform(1_600, 2_200)
    for grade in grades:
        radius = rng.uniform(600, 900)
        outline = blob(rng, axis.interpolate(at + radius).coords[0], radius, 1.1, roughness=0.25)
        foci[grade] = largest(free.intersection(outline))
        free, at = free.difference(outline), at + 1.7 * radius
    return foci
