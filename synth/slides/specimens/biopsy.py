"""A biopsy that was folded, scanned partly out of focus, and marked with a pen."""

from __future__ import annotations

import numpy as np
import shapely
from shapely import affinity

from goldseed.gold.geometry import Geometry, shifted, turn
from goldseed.gold.labels import Label
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import tissues
from goldseed.synth.slides.artefacts import Blur, Fold, PenMark
from goldseed.synth.slides.outlines import Room, roughened
from goldseed.synth.slides.patterns import Branching
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, GoldInMicrons, SyntheticSlide
from goldseed.synth.slides.specimens.breast import BENIGN

PEN_MARK = Label("Pen mark", "#1f6feb")
FOLD = Label("Fold", "#f5a300")
BLUR = Label("Blur", "#a040e0")

_WIDTH, _HEIGHT = 9_500, 9_500
_MIDDLE = np.array([_WIDTH, _HEIGHT]) / 2


def marked_biopsy(rng: np.random.Generator, name: str = "BX_44.svs") -> Source:
    """The artefacts cover about a quarter of the tissue. The Tissue outline takes them in."""
    core = shapely.linestrings(_MIDDLE + np.array([(-2_300, 0), (2_300, 0)])).buffer(1_050)
    tissue: Geometry = largest(roughened(rng, core, 2_500, 0.1))
    side = rng.choice([-1, 1])
    blur: Geometry = _end(rng, tissue, side, share=0.135).buffer(40)
    places = side * (rng.permutation([900, -450, -1_800]) + rng.uniform(-150, 150, 3))
    fold: Geometry = largest(_stroke(rng, (places[0], 0), 90, 3_200, 115).intersection(tissue))
    pens = [
        _stroke(rng, (place, rng.choice([-1_100, 1_100])), rng.uniform(70, 110), 2_300, 190)
        for place in places[1:]
    ]
    tissue, blur, fold, *pens = _laid_anywhere(rng, [tissue, blur, fold, *pens])

    section = Section.blank(rng, _WIDTH, _HEIGHT)
    section.paint(BENIGN, tissue)
    section.paint(
        tissues.CARCINOMA.but(structures=[(Branching(130, 0.4), tissues.DESMOPLASIA)]),
        Room(rng, tissue.buffer(-80)).blob(620, 1.7, 0.3),
    )
    section.artefacts += [Fold(fold), Blur(blur), *map(PenMark, pens)]
    gold: GoldInMicrons = {
        PEN_MARK: pens,
        FOLD: [fold],
        BLUR: [largest(blur.intersection(tissue))],
        TISSUE: [tissue],
    }
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)


def _laid_anywhere(rng: np.random.Generator, outlines: list[Geometry]) -> list[Geometry]:
    """The outlines turned and moved together, as a section floats onto the glass."""
    angle, (dx, dy) = rng.uniform(0, 180), rng.uniform(-1_100, 1_100, 2)
    return [shifted(affinity.rotate(outline, angle, tuple(_MIDDLE)), dx, dy) for outline in outlines]


def _end(rng: np.random.Generator, tissue: Geometry, side: int, share: float) -> Geometry:
    """The left or right end of the tissue, with about a share of its area."""
    centre = shapely.Point(_MIDDLE + np.array([side * 6_000, rng.uniform(-900, 900)]))
    ends = shapely.intersection(shapely.buffer(centre, np.arange(2_500, 5_000, 40)), tissue)
    end: Geometry = ends[np.searchsorted(shapely.area(ends), share * tissue.area)]
    return end


def _stroke(
    rng: np.random.Generator, offset: tuple[float, float], heading: float, length: float, radius: float
) -> Geometry:
    """A slightly bent band, centred at an offset from the slide's middle."""
    along = np.linspace(-length / 2, length / 2, 30)
    path = turn(np.c_[along, rng.uniform(-1, 1) * along**2 / 7_000], heading + rng.uniform(-10, 10), (0, 0))
    return largest(roughened(rng, shapely.linestrings(path + _MIDDLE + offset).buffer(radius), 400, 0.1))
