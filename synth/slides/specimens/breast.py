"""Breast carcinoma in H&E, for counting mitoses and lymphocytes."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometry, areal
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Chromatin, Ground, Row, Tissue
from goldseed.synth.slides.outlines import blob, roughened, spaced, without
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, TUMOR, GoldInMicrons, SyntheticSlide, dots
from goldseed.synth.slides.stains import Tone

MITOSIS = Label("Mitosis", "#00b050")
APOPTOSIS = Label("Apoptosis", "#f5a300", role="lookalike")
ROI = Label("ROI", "#1f6feb", role="field")
TIL = Label("TIL", "#00b050")
INTRATUMOURAL = Label("Intratumoural lymphocyte", "#f5a300", role="lookalike")

_LUMINAL = Cell("duct cell", (6, 5), Tone(chromatin=0.8), cells.BLAND, Body((22, 12), Tone(0.12, 0.28)))
_ACINUS = Tissue(
    Ground(Tone(0.12, 0.28)), rows=[Row(_LUMINAL, 5, 6.5, stagger=1.5)], core=(13, tissues.FLUID)
)
_LOBULE = tissues.DESMOPLASIA.but(structures=[(Packed(50, wall=(4, 10), rounding=0.26), _ACINUS)])
BENIGN = tissues.STROMA.but(
    structures=[(Scattered(620, (110, 230), wobble=0.3), _LOBULE), *tissues.STROMA.structures]
)

# These hold none of the cells that are counted, so that each of those is placed, and is in the gold.
_EPITHELIUM = tissues.CARCINOMA.but(cells={cells.CARCINOMA: 0.66, cells.DARK_CARCINOMA: 0.26})
_QUIET_STROMA = tissues.DESMOPLASIA.but(spacing=12, infiltrate={})
_PHASES = (
    cells.MITOSIS,
    cells.MITOSIS.but(nucleus=(9.5, 8.5)),
    cells.MITOSIS.but(nucleus=(12, 10), chromatin=Chromatin(rim=0, irregularity=0.12, spikes=0.2, pieces=2)),
)
"""Metaphase from the side and from the pole, and anaphase."""

_TEN_FIELDS = math.sqrt(2.37e6 / math.pi)
"""The radius of a circle as large as ten high-power fields."""
_ROI_SIDE = 260
_FEWEST_TILS, _MORE_TILS = 40, 24
"""In each field, and at most in all five besides. So 2% of all are never over 10% of one field's."""


def _paint_bed(rng: np.random.Generator, section: Section, mass: Geometry, border: float) -> Geometry:
    """Paint the fat and benign breast about a mass. Returns all the tissue."""
    tissue = largest(roughened(rng, mass.convex_hull.buffer(border), 1500, 0.13).union(mass.buffer(60)))
    section.paint(tissues.FAT, tissue)
    section.paint(BENIGN, areal(roughened(rng, mass.buffer(0.55 * border), 900, 0.4).intersection(tissue)))
    return tissue


def breast_mitoses(rng: np.random.Generator, name: str = "BRCA_112.svs") -> Source:
    """18 to 55 mitoses lie in 2.37 mm² at the tumour's edge, and few elsewhere, among many look-alikes."""
    section = Section.blank(rng, 14_000, 11_000)
    mass = blob(rng, rng.uniform((4_500, 3_750), (9_500, 7_250)), 2_300, 1.35, rng.uniform(-0.4, 0.4), 0.15)
    tissue = _paint_bed(rng, section, mass, 450)
    nests = Branching(230, 0.78).drawn(rng, mass)
    section.paint(tissues.DESMOPLASIA, mass)
    section.paint(_EPITHELIUM.but(infiltrate={cells.LYMPHOCYTE: 0.015}), nests)

    centre = largest(mass.buffer(-_TEN_FIELDS)).exterior.interpolate(rng.random(), normalized=True)
    epithelium = nests.buffer(-12, quad_segs=1)
    hotspot = epithelium.intersection(centre.buffer(0.9 * _TEN_FIELDS))
    hot = spaced(rng, hotspot, int(rng.integers(18, 56)), 70)
    mitoses = np.r_[hot, spaced(rng, epithelium.difference(centre.buffer(1.3 * _TEN_FIELDS)), 16, 720)]
    apoptoses = spaced(rng, epithelium, 170, 60, mitoses)
    phases = rng.choice(len(_PHASES), len(mitoses), p=(0.55, 0.3, 0.15))
    for index, phase in enumerate(_PHASES):
        section.place(phase, mitoses[phases == index])
    section.place(cells.APOPTOSIS, apoptoses)
    gold: GoldInMicrons = {
        TUMOR: [mass],
        MITOSIS: dots(mitoses),
        APOPTOSIS: dots(apoptoses),
        TISSUE: [tissue],
    }
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)


def breast_tils(rng: np.random.Generator, name: str = "BRCA_TIL_03.tif") -> Source:
    """Five fields that hold both stroma and nests. Gold has each lymphocyte in them, and none outside."""
    section = Section.blank(rng, 6_000, 5_000)
    mass = blob(rng, (3_000, 2_500), 1_350, 1.3)
    tissue = _paint_bed(rng, section, mass, 350)
    nests = Branching(150, 0.47).drawn(rng, mass)
    section.paint(_QUIET_STROMA, mass)
    section.paint(_EPITHELIUM, nests)

    # No lymphocyte lies so near a nest's edge, or a field's, that its side could be argued.
    stroma, epithelium = without(mass, [nests.buffer(7, quad_segs=2)]), nests.buffer(-9, quad_segs=2)
    fields = _mixed_fields(rng, mass, nests)
    insides = [field.buffer(-5) for field in fields]
    counts = _FEWEST_TILS + rng.multinomial(rng.integers(_MORE_TILS + 1), rng.dirichlet(np.ones(len(fields))))
    stromal, within = np.empty((0, 2)), np.empty((0, 2))
    for inside, count in zip(insides, counts.tolist(), strict=True):
        stromal = np.r_[stromal, spaced(rng, stroma.intersection(inside), count, 13)]
        within = np.r_[within, spaced(rng, epithelium.intersection(inside), int(rng.integers(14, 20)), 16)]
    reserved = shapely.union_all(fields).buffer(7)
    elsewhere = [
        _strewn(rng, stroma.difference(reserved), 0.28),
        _strewn(rng, epithelium.difference(reserved), 0.13),
    ]
    section.place(cells.LYMPHOCYTE, np.vstack([stromal, within, *elsewhere]))
    boxes = [Shape.box(field.bounds) for field in fields]
    gold: GoldInMicrons = {
        ROI: boxes,
        TIL: dots(stromal),
        INTRATUMOURAL: dots(within),
        TISSUE: [tissue],
    }
    return SyntheticSlide(name, section).source(gold)


def _mixed_fields(rng: np.random.Generator, mass: Geometry, nests: Geometry) -> list[Geometry]:
    """Of many squares that lie apart, the five that are nearest to half stroma."""
    centres = spaced(rng, mass.buffer(-_ROI_SIDE), 30, 1.5 * _ROI_SIDE).round()
    squares = shapely.buffer(np.asarray(shapely.points(centres)), _ROI_SIDE / 2, cap_style="square")
    shares = shapely.area(shapely.intersection(squares, nests)) / _ROI_SIDE**2
    return list(squares[np.argsort(np.abs(shares - 0.45))[:5]])


def _strewn(rng: np.random.Generator, region: Geometry, share: float) -> Floats:
    """Points on a share of a loose lattice: quicker than `spaced` where there are thousands."""
    left, top, right, bottom = region.bounds
    sites = np.mgrid[left:right:15, top:bottom:15].reshape(2, -1).T
    points = sites[rng.random(len(sites)) < share]
    points += rng.uniform(-4, 4, points.shape)
    shapely.prepare(region)
    return np.asarray(points[shapely.contains_xy(region, points)])
