"""Hepatocellular carcinoma, in nodules between fibrous bands."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold.geometry import areal, as_array, polygons_of
from goldseed.gold.source import Source
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import (
    blob,
    roughened,
)
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import STROMA, TISSUE, TUMOR, SyntheticSlide
from goldseed.synth.slides.stains import Tone

_HEPATOID = cells.CARCINOMA.but(
    nucleus=(9.4, 8.8), body=Body((28, 25), Tone(0.17, 0.46), Tone(0.2, 0.54), grain=0.14), pleomorphism=1.0
)
_FATTY = _HEPATOID.but(nucleus=(7, 6), body=Body((26, 24), Tone(0.04, 0.1), Tone(0.2, 0.5)))
_BILIARY = Cell("bile duct cell", (5.8, 5), Tone(chromatin=0.75), cells.BLAND)

_SINUSOID = Tissue(Ground(Tone(pink=0.06)), 7, {cells.RED_CELL: 0.25, cells.ENDOTHELIAL: 0.08})
TRABECULAE = Tissue(
    Ground(Tone(0.17, 0.44)),
    spacing=15,
    cells={_HEPATOID: 0.95},
    infiltrate={_FATTY: 0.04},
    structures=[(Branching(55, 0.2, margin=12, channels=True), _SINUSOID)],
)
_DUCTULE = Tissue(Ground(Tone(0.08, 0.26)), rows=[Row(_BILIARY, 4.5, 7)], core=(10, tissues.SPACE))
_SEPTA = Tissue(
    Ground(Tone(0.02, 0.33), fibrous=True, gaps=0.2, between=Tone(pink=0.05), contrast=0.2),
    spacing=13,
    cells={cells.FIBROBLAST: 0.3},
    infiltrate={cells.LYMPHOCYTE: 0.14},
    structures=[(Scattered(300, (13, 22), stretch=3), _DUCTULE), *tissues.STROMA.structures],
)


def liver(rng: np.random.Generator, name: str = "HCC_02.svs") -> Source:
    """Tumour is 30 to 75% of the tissue. It and the stroma interleave within a millimetre."""
    section = Section.blank(rng, 7_000, 6_000)
    tissue = blob(rng, (3_500, 3_000), 2_150, 1.35, rng.uniform(-0.4, 0.4), 0.12)
    wall = rng.uniform(45, 155)
    nodules = Packed(950, (wall, 2.5 * wall), rounding=0.15, wobble=0.35).outlines(rng, tissue, as_array([]))
    tumour = areal(roughened(rng, shapely.union_all(nodules), 260, 0.16).intersection(tissue))
    section.paint(_SEPTA, tissue)
    section.paint(TRABECULAE, *polygons_of(tumour))
    gold = {TUMOR: polygons_of(tumour), STROMA: polygons_of(tissue.difference(tumour)), TISSUE: [tissue]}
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)
