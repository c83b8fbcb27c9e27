"""Declarations of cells and tissues under one stain, as the tables that compiled code reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.slides import textures
from goldseed.synth.slides.anatomy import Anatomy
from goldseed.synth.slides.histology import Body, Cell, Chromatin, Ground, Tissue
from goldseed.synth.slides.stains import CHANNELS, CLEAR, Stain
from goldseed.synth.slides.textures import Plane

RAMP_STEPS = 256
RAMP_REACH = 4.0
"""A ground's ramp spans this many standard deviations of its texture, each way."""
NUCLEUS, CYTOPLASM, MEMBRANE = range(3)

_NO_BODY = Body((0, 0), CLEAR)
_MEASURES = ("length", "width", "body_length", "body_width", "grain", "pleomorphism", "alignment")
_KIND = np.dtype([*((name, "f4") for name in _MEASURES), ("sprite", "i4")])
_TISSUE = np.dtype([("spacing", "f4"), ("grain", "f4"), ("fibrous", "?")], align=True)


class Palette(NamedTuple):
    kinds: NDArray[Any]
    """A record for each kind of cell. Its lengths and widths are radii, in microns."""
    signals: Plane
    """By kind, part of the cell and channel."""
    sprites: NDArray[np.uint8]
    tissues: NDArray[Any]
    ramps: Plane
    """The ground's signal by tissue, level of its texture and channel."""
    shares: Plane
    """By tissue and kind."""
    infiltrates: Plane

    @classmethod
    def of(cls, anatomy: Anatomy, stain: Stain) -> Palette:
        cells, tissues = anatomy.kinds, anatomy.tissues
        looks = list(dict.fromkeys([Chromatin(), *(cell.chromatin for cell in cells)]))
        return cls(
            np.array([_kind(cell, looks.index(cell.chromatin)) for cell in cells], _KIND),
            np.array([_signals(cell, stain) for cell in cells], np.float32).reshape(-1, 3, CHANNELS),
            np.array([textures.sprites(look) for look in looks]),
            np.array([(one.spacing, one.ground.grain, one.ground.fibrous) for one in tissues], _TISSUE),
            np.array([_ramp(one.ground, stain) for one in tissues], np.float32),
            np.array([[one.cells.get(cell, 0) for cell in cells] for one in tissues], np.float32),
            np.array([[one.infiltrate.get(cell, 0) for cell in cells] for one in tissues], np.float32),
        )


def _kind(cell: Cell, sprite: int) -> tuple[float, ...]:
    body = cell.body or _NO_BODY
    radii = [side / 2 for side in (*cell.nucleus, *body.size)]
    return (*radii, body.grain, cell.pleomorphism, cell.alignment, sprite)


def _signals(cell: Cell, stain: Stain) -> list[Floats]:
    body = cell.body or _NO_BODY
    return [stain.signal(tone) for tone in (cell.tone, body.tone, body.membrane or body.tone)]


def _ramp(ground: Ground, stain: Stain) -> Floats:
    level = np.linspace(-RAMP_REACH, RAMP_REACH, RAMP_STEPS)[:, None]
    cleft = NormalDist().inv_cdf(ground.gaps) if ground.gaps else -math.inf
    solid = np.clip(0.5 + (level - cleft) / 0.8, 0, 1)
    matter = stain.signal(ground.tone) * np.exp(ground.contrast * level)
    return np.asarray(solid * matter + (1 - solid) * stain.signal(ground.between))


def mean_colour(tissue: Tissue, stain: Stain) -> Floats:
    """About what a tissue's pixels average to, without its core and structures."""
    densities: Mapping[Cell, float] = {
        **{cell: share / tissue.spacing**2 for cell, share in {**tissue.cells, **tissue.infiltrate}.items()},
        **{row.cell: 1 / (row.spacing * (tissue.core[0] if tissue.core else 20)) for row in tissue.rows},
    }
    ground = tissue.ground
    colour = np.average(
        [stain.response(stain.signal(tone)) for tone in (ground.tone, ground.between)],
        axis=0,
        weights=(1 - ground.gaps, ground.gaps),
    )
    bodies = [(cell.body.tone, cell.body.size, density) for cell, density in densities.items() if cell.body]
    nuclei = [(cell.tone, cell.nucleus, density) for cell, density in densities.items()]
    for layer in filter(None, (bodies, nuclei)):
        covers = [math.pi / 4 * math.prod(size) * density for _, size, density in layer]
        own = np.average([stain.response(stain.signal(tone)) for tone, _, _ in layer], axis=0, weights=covers)
        colour += min(sum(covers), 1) * (own - colour)
    return np.asarray(colour[: len(stain.background)])
