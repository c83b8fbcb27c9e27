"""Synthetic whole-slide images with exact gold. They are not for diagnosis."""

from goldseed.synth.slides.slide import SyntheticSlide
from goldseed.synth.slides.specimens.lung import lung
from goldseed.synth.slides.specimens.lymph_node import lymph_node
from goldseed.synth.slides.specimens.ovary import ovary
from goldseed.synth.slides.specimens.prostate import prostate

__all__ = ["SyntheticSlide", "lung", "lymph_node", "ovary", "prostate"]
