"""A tissue microarray."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, areal
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Ground, Tissue
from goldseed.synth.slides.outlines import roughened, spaced
from goldseed.synth.slides.patterns import Branching, Packed
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, GoldInMicrons, SyntheticSlide
from goldseed.synth.slides.specimens import breast, liver, prostate
from goldseed.synth.slides.stains import Tone

CORE = Label("Core", "#00b050")
MISSING_CORE = Label("Missing core", "#707070")

_COLUMNS, _ROWS, _PITCH, _RADIUS = 12, 8, 1_150, 300
_MISSING, _STRAYS = 3, 5
_DONORS = (
    tissues.DESMOPLASIA.but(structures=[(Branching(110, 0.6), tissues.CARCINOMA)]),
    tissues.DESMOPLASIA.but(
        structures=[(Packed(150, (10, 40), rounding=0.14, wobble=0.45), tissues.CARCINOMA)]
    ),
    tissues.LYMPHOID,
    breast.BENIGN,
    liver.TRABECULAE,
    prostate.PATTERNS[3],
    prostate.PATTERNS[4],
)
_PALE = Tissue(
    Ground(Tone(0.02, 0.16), fibrous=True, gaps=0.3),
    spacing=18,
    cells={cells.FIBROBLAST: 0.2},
    structures=[(Packed(68, wall=(2, 5), share=0.8), tissues.SPACE)],
)


def microarray(rng: np.random.Generator, name: str = "TMA_B2.svs") -> Source:
    """12 by 8 cores of 0.6 mm. Three are missing, and five pale ones lie about 0.35 mm off the grid."""
    section = Section.blank(rng, (_COLUMNS + 1) * _PITCH, (_ROWS + 1) * _PITCH)
    grid = (np.mgrid[:_ROWS, :_COLUMNS].reshape(2, -1).T[:, ::-1] + 1.0) * _PITCH
    inner = shapely.box(1.5 * _PITCH, 1.5 * _PITCH, (_COLUMNS - 0.5) * _PITCH, (_ROWS - 0.5) * _PITCH)
    # They lie inside the array and not side by side, so that every row and column can still be made out.
    places = spaced(rng, inner, _MISSING + _STRAYS, 1.6 * _PITCH)
    odd = np.rint(places / _PITCH - 1).astype(int) @ (1, _COLUMNS)
    missing, strays = odd[:_MISSING], odd[_MISSING:]
    centres, heading = grid + rng.uniform(-22, 22, grid.shape), rng.uniform(0, math.tau, _STRAYS)
    directions = np.c_[np.cos(heading), np.sin(heading)]
    centres[strays] = grid[strays] + rng.uniform(330, 390, (_STRAYS, 1)) * directions

    present, pieces = np.delete(np.arange(len(grid)), missing), []
    for index in present:
        disc = shapely.Point(centres[index]).buffer(_RADIUS)
        section.paint(_PALE if index in strays else _DONORS[rng.integers(len(_DONORS))], disc.buffer(70))
        pieces.append(largest(roughened(rng, disc, 200, 0.1)))
    section.cut = areal(shapely.GeometryCollection(pieces))
    gold: GoldInMicrons = {
        CORE: _circles(centres[present]),
        MISSING_CORE: _circles(grid[missing]),
        TISSUE: pieces,
    }
    return SyntheticSlide(name, section, downsamples=(1, 4, 16)).source(gold)


def _circles(centres: Floats) -> list[Shape]:
    return [Shape.ellipse((x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS)) for x, y in centres.tolist()]
