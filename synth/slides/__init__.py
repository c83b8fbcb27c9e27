"""Synthetic whole-slide images with exact gold. They are not for diagnosis."""

from goldseed.synth.slides.slide import SyntheticSlide
from goldseed.synth.slides.specimens.biopsy import marked_biopsy
from goldseed.synth.slides.specimens.brain import glioblastoma
from goldseed.synth.slides.specimens.breast import breast_mitoses, breast_tils
from goldseed.synth.slides.specimens.colon import colon, tumour_buds
from goldseed.synth.slides.specimens.liver import liver
from goldseed.synth.slides.specimens.lung import lung
from goldseed.synth.slides.specimens.lymph_node import lymph_node
from goldseed.synth.slides.specimens.markers import h_dab_batch, her2, ki67, multiplex
from goldseed.synth.slides.specimens.microarray import microarray
from goldseed.synth.slides.specimens.ovary import ovary
from goldseed.synth.slides.specimens.prostate import prostate, prostate_cores
from goldseed.synth.slides.specimens.skin import basal_cell, melanoma

__all__ = [
    "SyntheticSlide",
    "basal_cell",
    "breast_mitoses",
    "breast_tils",
    "colon",
    "glioblastoma",
    "h_dab_batch",
    "her2",
    "ki67",
    "liver",
    "lung",
    "lymph_node",
    "marked_biopsy",
    "melanoma",
    "microarray",
    "multiplex",
    "ovary",
    "prostate",
    "prostate_cores",
    "tumour_buds",
]
