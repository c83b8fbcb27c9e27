"""Small sections that render in a moment."""

import numpy as np
import shapely

from goldseed.gold.labels import Label
from goldseed.synth.slides import SyntheticSlide, tissues
from goldseed.synth.slides.outlines import blob
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE
from goldseed.synth.slides.specimens.prostate import PATTERNS

DARK = Label("Dark")


def biopsy(name="small.svs", **options):
    """A Source: stroma with glands and a dark aggregate, off centre on a slide that tiles do not divide."""
    rng = np.random.default_rng(0)
    section = Section.blank(rng, 1650, 1100)
    tissue, dark = blob(rng, (1050, 600), 400, 1.1), blob(rng, (1150, 650), 130, roughness=0.3)
    section.paint(tissues.STROMA, tissue)
    section.paint(PATTERNS[3], blob(rng, (860, 520), 120))
    section.paint(tissues.LYMPHOID, dark)
    return SyntheticSlide(name, section, **options).source({DARK: [dark], TISSUE: [tissue]})


def sheet(tissue, side=500):
    """A section that one tissue fills."""
    section = Section(side, side, seed=5)
    section.paint(tissue, shapely.box(0, 0, side, side))
    return section


def slide_of(source):
    return source.pixels(source.gold.items[0].name)
