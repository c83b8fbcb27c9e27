"""Glioblastoma in brain."""

from __future__ import annotations

import numpy as np

from goldseed.gold.labels import Label
from goldseed.gold.source import Source
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Tissue
from goldseed.synth.slides.outlines import (
    Room,
    blob,
    roughened,
    without,
)
from goldseed.synth.slides.patterns import Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import STROMA, TISSUE, TUMOR, GoldInMicrons, SyntheticSlide
from goldseed.synth.slides.stains import Tone

NECROSIS = Label("Necrosis", "#323232")

_GLIAL = Cell("glial cell", (5.4, 5), Tone(chromatin=0.9), cells.DENSE, Body((10, 9), Tone(pink=0.1)))
_NEURON = Cell("neuron", (11, 10), Tone(chromatin=0.32), cells.VESICULAR, Body((26, 17), Tone(0.3, 0.34)))
_ANAPLASTIC = Cell(
    "tumour cell", (10, 5.8), Tone(chromatin=0.8), cells.COARSE, pleomorphism=1.6, alignment=0.45
)

_NEUROPIL = Tissue(
    Ground(Tone(0.04, 0.25), gaps=0.03, contrast=0.1, grain=0.14),
    spacing=22,
    cells={_GLIAL: 0.4, _NEURON: 0.05},
    structures=[tissues.CAPILLARIES],
)
_FIBRILLARY = Ground(
    Tone(0.1, 0.36), fibrous=True, gaps=0.05, between=Tone(pink=0.12), contrast=0.12, grain=0.14
)
_GLOMERULOID = Tissue(
    tissues.MUSCLE, 8, {cells.MYOFIBROBLAST: 0.7}, structures=[(Scattered(26, (5, 8)), tissues.BLOOD)]
)
_GLIOMA = Tissue(
    _FIBRILLARY,
    spacing=9.5,
    cells={_ANAPLASTIC: 0.72, cells.MITOSIS: 0.003},
    infiltrate={_ANAPLASTIC: 0.2},
    structures=[(Scattered(380, (28, 62), stretch=2.5, wobble=0.3), _GLOMERULOID), tissues.CAPILLARIES],
)
_PSEUDOPALISADE = Tissue(_FIBRILLARY, 6.4, {_ANAPLASTIC.but(alignment=0): 0.92, cells.DEBRIS: 0.06})
_FIBROVASCULAR = tissues.STROMA.but(
    ground=Ground(Tone(0.03, 0.55), fibrous=True, gaps=0.14, contrast=0.2),
    structures=[(Scattered(300, (30, 70)), tissues.VEIN), *tissues.STROMA.structures],
)


def glioblastoma(rng: np.random.Generator, name: str = "GBM_05.svs") -> Source:
    """The tumour has a hole for each winding patch of necrosis, which crowded nuclei surround."""
    section = Section.blank(rng, 9_000, 7_500)
    tissue = blob(rng, (4_500, 3_750), 2_650, 1.4, rng.uniform(-0.3, 0.3), 0.13)
    room = Room(rng, tissue.buffer(-120), gap=15)
    mass = room.blob(1_650, 1.3, 0.22)
    stroma = [room.blob(radius, 1.9, 0.3, near=mass.buffer(radius + 80)) for radius in (520, 420, 330)]
    inner = Room(rng, mass.buffer(-150), gap=150)
    dead = [inner.blob(radius, 2.1, 0.42) for radius in (540, 430, 330, 220)]

    section.paint(_NEUROPIL, tissue)
    section.paint(_FIBROVASCULAR, *stroma)
    section.paint(_GLIOMA, mass)
    section.paint(_PSEUDOPALISADE, *(roughened(rng, patch.buffer(65), 120, 0.25) for patch in dead))
    section.paint(tissues.NECROSIS, *dead)
    gold: GoldInMicrons = {TUMOR: [without(mass, dead)], STROMA: stroma, NECROSIS: dead, TISSUE: [tissue]}
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)
