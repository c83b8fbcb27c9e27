"""Synthetic whole-slide images with exact gold. They are not for diagnosis.

A slide is declared with these:

    Cell               a nucleus's size, tone and chromatin; its cytoplasm and membrane
    Ground             what lies between cells: fibres or granules, and how many clefts
    Tissue.cells       the shares of cells that are spread evenly
    Tissue.infiltrate  those of cells that come in patches
    Tissue.rows        cells that line the edge
    Tissue.core        what lies deeper than some depth: a lumen, or the next stratum
    Tissue.structures  other tissues inside it: Scattered, Packed or Branching
    Section.paint      which outline holds which tissue
    Section.cut        where a needle or a punch cut it
    Section.place      cells at given points
    Section.swaps      cells that become others, more often in a Hotspot
    Section.artefacts  a PenMark, Fold or Blur over the finished picture

It is rendered in blocks of 512 pixels, each from slide coordinates and the seed alone.
`render.py` calls these in turn:

    anatomy, palette   once a slide: every gland as a polygon, and ready-mixed colours
    layout             the tissue at each pixel
    weaving            the direction of fibres, and their texture
    scattering         the cells
    brushes            ground, cytoplasm, nuclei and the lens's blur

numba notices a change only in a kernel's own file. After editing a helper or a constant
that a kernel imports, delete the `*.nbi` files under `synth/`.
"""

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
