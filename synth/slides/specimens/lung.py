"""A wedge of lung with a carcinoma and the tissues about it."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry, areal, polygons_of, turn
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import Room, blob, roughened, rounded, undulation, without
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import STROMA, TISSUE, TUMOR, GoldInMicrons, SyntheticSlide
from goldseed.synth.slides.stains import Tone

IMMUNE = Label("Immune", "#a05aa0")
OTHER = Label("Other", "#ffc800")

_PNEUMOCYTE = Cell("pneumocyte", (7, 4.4), Tone(chromatin=0.8), cells.BLAND, alignment=0.8)
_COLUMNAR = Cell(
    "bronchial cell",
    (8.5, 4.4),
    Tone(chromatin=0.78),
    cells.BLAND,
    Body((42, 12), Tone(blue=0.12, pink=0.34), Tone(blue=0.14, pink=0.42)),
)

_AIR = Tissue(spacing=19, infiltrate={cells.PIGMENTED_MACROPHAGE: 0.012, cells.HISTIOCYTE: 0.012})
_ALVEOLI = Tissue(
    Ground(Tone(blue=0.07, pink=0.4), fibrous=True, gaps=0.08),
    spacing=6.5,
    cells={_PNEUMOCYTE: 0.24, cells.RED_CELL: 0.26, cells.LYMPHOCYTE: 0.04},
    structures=[
        (Packed(150, wall=(5, 17), rounding=0.17, wobble=0.3, folds=0.17), _AIR),
        (Branching(330, 0.17, margin=60, channels=True), _AIR),
    ],
)
_MUCOSA = Tissue(
    Ground(Tone(blue=0.12, pink=0.34)), rows=[Row(_COLUMNAR, 9, 5, stagger=3.5)], core=(26, tissues.SPACE)
)
_AIRWAY_WALL = Tissue(tissues.MUSCLE, 10, {cells.MYOCYTE: 0.4}, {cells.LYMPHOCYTE: 0.2})


def _carcinoma(cytoplasm: Tone, chromatin: float, spacing: float) -> Tissue:
    """Nests with small lumina, in one shade."""
    body = Body((26, 23), cytoplasm, Tone(0.7 * cytoplasm.blue, 0.7 * cytoplasm.pink))
    vesicular = cells.CARCINOMA.but(tone=Tone(chromatin=chromatin), body=body)
    coarse = cells.DARK_CARCINOMA.but(tone=Tone(chromatin=chromatin + 0.2), body=body)
    lumina = Scattered(80, (8, 30), stretch=3, wobble=0.35)
    shares = {vesicular: 0.6, coarse: 0.28, cells.MITOSIS: 0.005, cells.APOPTOSIS: 0.008}
    sheet = Tissue(Ground(cytoplasm), spacing, shares, structures=[(lumina, tissues.FLUID)])
    nests = Packed(210, wall=(5, 26), rounding=0.12, wobble=0.45, folds=0.15)
    return tissues.DESMOPLASIA.but(structures=[(nests, sheet)])


# Each class has a shade that another has too, so that only the cells tell them apart.
_TUMOURS = (
    _carcinoma(Tone(blue=0.15, pink=0.34), 0.44, 12.2),
    _carcinoma(Tone(blue=0.27, pink=0.28), 0.68, 11),
    _carcinoma(Tone(blue=0.02, pink=0.39), 0.34, 17),
)
_SCAR = tissues.DESMOPLASIA.but(
    ground=tissues.COLLAGEN,
    spacing=12,
    infiltrate={cells.LYMPHOCYTE: 0.12},
    structures=tissues.STROMA.structures,
)
_CELLULAR_SCAR = _SCAR.but(
    ground=Ground(Tone(0.2, 0.36), fibrous=True, gaps=0.12, between=Tone(0.1, 0.12), contrast=0.24),
    spacing=9,
    cells={cells.MYOFIBROBLAST: 0.35, cells.FIBROBLAST: 0.25},
    infiltrate={cells.LYMPHOCYTE: 0.03},
)
_INFLAMED = tissues.DESMOPLASIA.but(spacing=7.5, cells={cells.LYMPHOCYTE: 0.4, cells.MYOFIBROBLAST: 0.08})
_AGGREGATE = tissues.LYMPHOID.but(
    spacing=6.3, cells={cells.LYMPHOCYTE: 0.8, cells.PLASMA_CELL: 0.12}, structures=[tissues.CAPILLARIES]
)
_LOOSE_AGGREGATE = _AGGREGATE.but(
    ground=Ground(Tone(0.1, 0.33), gaps=0.12, between=Tone(0.04, 0.1), contrast=0.25),
    spacing=7.8,
    cells={cells.LYMPHOCYTE: 0.68, cells.PLASMA_CELL: 0.2},
)
_OTHERS = {"necrosis": tissues.NECROSIS, "blood": tissues.BLOOD, "mucus": tissues.MUCUS}

_WIDTH, _HEIGHT = 11_000, 8_000


def lung(rng: np.random.Generator, name: str = "LUNG_08.svs") -> Source:
    """H&E at 20x. The classes do not overlap, and each shape labelled Other is named for what it is."""
    section = Section.blank(rng, _WIDTH, _HEIGHT)
    middle = np.array([_WIDTH, _HEIGHT]) / 2
    corners = middle + np.array([(-3900, -2300), (3700, -2700), (4100, 1500), (-3000, 2900)])
    wedge = shapely.Polygon(corners + rng.uniform(-300, 300, corners.shape))
    tissue = largest(roughened(rng, rounded(wedge, 1300), 4500, 0.17))
    centre = middle + np.array([rng.choice([-700, 700]), 0])
    mass = largest(blob(rng, centre, 2400, 1.25, 0.0, 0.3).intersection(tissue.buffer(-120)))

    room = Room(rng, mass.buffer(-40), gap=40)
    necrotic = room.blob(720, 1.3, 0.25, near=shapely.Point(centre).buffer(700))
    room.blob(480, 1.8, 0.3)  # a scar, which the tumour leaves free
    others = {
        "necrosis": largest(roughened(rng, necrotic.buffer(-290), 400, 0.3).intersection(necrotic)),
        "mucus": room.blob(370, 1.6, 0.35),
        "blood": room.blob(350, 1.8, 0.45),
    }
    border = without(mass, [mass.buffer(-550)])
    aggregates = [room.blob(radius, 1.6, 0.28, near=border) for radius in (400, 330, 280, 130, 110, 90)]
    islands = Branching(520, 0.66).drawn(rng, room.free)
    grown = islands.union(necrotic).buffer(25).buffer(-25)
    cuffs = [roughened(rng, aggregate.buffer(45), 220, 0.35) for aggregate in aggregates]
    pieces = polygons_of(rounded(without(grown, [*others.values(), *cuffs]), 30).simplify(0.5))
    tumours = _without_slivers(pieces)
    stroma = rounded(without(mass, [*tumours, *cuffs, *others.values()]), 30)

    tumour = shapely.union_all(tumours)
    sectors = _sectors(rng, tumour, len(_TUMOURS))
    clones = [_without_slivers(polygons_of(tumour.intersection(sector))) for sector in sectors]
    halves = _sectors(rng, stroma, 2)
    cellular = areal(mass.intersection(halves[0]))

    section.paint(tissues.FIBROUS, tissue)
    section.paint(_ALVEOLI, tissue.buffer(-35))
    _paint_airways(rng, section, Room(rng, without(tissue.buffer(-150), [mass.buffer(60)]), gap=20))
    section.paint(_SCAR, mass)
    section.paint(_CELLULAR_SCAR, cellular)
    section.paint(_INFLAMED, *cuffs)
    for number, aggregate in enumerate(aggregates, int(rng.integers(2))):
        section.paint(_LOOSE_AGGREGATE if number % 2 else _AGGREGATE, aggregate)
    for shade, clone in zip(_TUMOURS, clones, strict=True):
        section.paint(shade, *clone)
    for what, outline in others.items():
        section.paint(_OTHERS[what], outline)
    named = [Shape.polygon(outline, name=what) for what, outline in others.items()]
    gold: GoldInMicrons = {
        TUMOR: [piece for clone in clones for piece in clone],
        STROMA: [piece for half in halves for piece in polygons_of(stroma.intersection(half))],
        IMMUNE: aggregates,
        OTHER: named,
        TISSUE: [tissue],
    }
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)


def _without_slivers(pieces: list[shapely.Polygon]) -> list[shapely.Polygon]:
    """A sliver could hold no nest of cells."""
    return [piece for piece in pieces if piece.buffer(-60).area]


def _sectors(rng: np.random.Generator, region: Geometry, count: int) -> list[Geometry]:
    """Equal sectors about a region's middle, with winding borders."""
    middle, reach = np.array(region.centroid.coords[0]), np.linspace(0, 2 * _WIDTH, 600, dtype=float)
    borders = []
    for angle in rng.uniform(0, math.tau) + np.arange(count) * math.tau / count:
        winding = angle + 220 * undulation(rng, reach, 800) / (reach + 400)
        borders.append(middle + reach[:, None] * np.c_[np.cos(winding), np.sin(winding)])
    sectors: list[Geometry] = []
    for first, second in zip(borders, [*borders[1:], borders[0]], strict=True):
        arc = [turn(first[-1:], degrees, middle) for degrees in range(5, 360 // count, 5)]
        sectors.append(shapely.Polygon(np.vstack([first, *arc, second[::-1]])))
    return sectors


def _paint_airways(rng: np.random.Generator, section: Section, room: Room) -> None:
    """Bronchioles, each beside its artery, and veins on their own."""
    for radius in (260, 190, 150):
        airway = room.blob(radius, roughness=0.1)
        artery = room.blob(0.55 * radius, roughness=0.07, near=airway.buffer(0.8 * radius))
        section.paint(tissues.FIBROUS, shapely.union(airway, artery).buffer(90).buffer(-60))
        section.paint(_AIRWAY_WALL, airway)
        section.paint(_MUCOSA, roughened(rng, airway.buffer(-45), 110, 0.5))
        section.paint(tissues.ARTERY, artery)
    section.paint(tissues.VEIN, *(room.blob(rng.uniform(40, 95), 1.8) for _ in range(7)))
