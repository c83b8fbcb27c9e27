"""Declarations of cells and tissues under one stain, as the tables that compiled code reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.slides import textures
from goldseed.synth.slides.anatomy import Anatomy
from goldseed.synth.slides.histology import Body, Cell, Chromatin, Ground, Tissue
from goldseed.synth.slides.stains import CHANNELS, CLEAR, Stain, Tone
from goldseed.synth.slides.textures import DEVIATION, MEAN, SPRITE_UNIT, Plane

Colours: TypeAlias = NDArray[np.uint32]
"""Pixel values, with the four channels of each packed into one integer."""

LEVELS = 64
"""How finely a ground's texture is graded, from the deepest cleft to the densest bundle."""
GRAINS = 16
BORDERS = 5
"""From none to all four of a pixel's neighbours may lie outside its cell."""
SHADES = 96
SHADE_STEP = 0.02
"""Each shade holds this much more dye than the one before."""

_GAINS = np.exp((np.arange(SHADES) - SHADES // 2) * SHADE_STEP)[:, None]
_NO_BODY = Body((0, 0), CLEAR)
_SCANT_CYTOPLASM = Tone(pink=0.3)
_MEASURES = ("length", "width", "body_length", "body_width", "pleomorphism", "alignment")
_KIND = np.dtype([*((name, "f4") for name in _MEASURES), ("grain", "i4"), ("look", "i4")])


class Palette(NamedTuple):
    kinds: NDArray[Any]
    """A record for each kind of cell. Its lengths and widths are radii, in microns."""
    nuclei: Colours
    """By kind, and half the density in a sprite."""
    bodies: Colours
    """By kind, borders and shade, flattened."""
    sprites: NDArray[Any]
    spacings: Floats
    fibrous: NDArray[np.bool_]
    grounds: Colours
    """By tissue, level and grain, flattened."""
    shares: Plane
    """By tissue and kind."""
    infiltrates: Plane

    @classmethod
    def of(cls, anatomy: Anatomy, stain: Stain) -> Palette:
        cells, tissues = anatomy.kinds, anatomy.tissues
        looks = list(dict.fromkeys([Chromatin(), *(cell.chromatin for cell in cells)]))
        bodies = [_body(cell.body or _NO_BODY, stain) for cell in cells]
        return cls(
            np.array([_kind(cell, looks.index(cell.chromatin)) for cell in cells], _KIND),
            _packed([_nucleus(cell, stain) for cell in cells], (256,), stain),
            _packed(bodies, (BORDERS, SHADES), stain).ravel(),
            np.concatenate([textures.sprites(look) for look in looks]),
            np.array([tissue.spacing for tissue in tissues], float),
            np.array([tissue.ground.fibrous for tissue in tissues], bool),
            _packed([_ground(tissue.ground, stain) for tissue in tissues], (LEVELS, GRAINS), stain).ravel(),
            np.array([[tissue.cells.get(cell, 0) for cell in cells] for tissue in tissues], np.float32),
            np.array([[tissue.infiltrate.get(cell, 0) for cell in cells] for tissue in tissues], np.float32),
        )

    @property
    def reach(self) -> float:
        """The furthest, in microns, that any part of a cell is drawn from its centre."""
        radii = np.maximum(self.kinds["body_length"], 1.5 * self.kinds["length"])
        return float(np.max(radii * np.exp(textures.LARGEST * self.kinds["pleomorphism"]), initial=0))


def _packed(signals: list[Floats], shape: tuple[int, ...], stain: Stain) -> Colours:
    return stain.response(np.reshape(signals, (-1, CHANNELS))).view(np.uint32).reshape(-1, *shape)


def _grain(grain: float) -> int:
    """In 256ths of a shade for each step of a texture."""
    return round(256 * grain / SHADE_STEP / DEVIATION)


def _kind(cell: Cell, look: int) -> tuple[float, ...]:
    body = cell.body or _NO_BODY
    radii = [side / 2 for side in (*cell.nucleus, *body.size)]
    return (*radii, cell.pleomorphism, cell.alignment, _grain(body.grain), look)


def _nucleus(cell: Cell, stain: Stain) -> Floats:
    # A nucleus does not fill the section's thickness, so some cytoplasm lies over it.
    densities = 2 * np.arange(256)[:, None] / SPRITE_UNIT
    over = cell.body.tone if cell.body else _SCANT_CYTOPLASM
    return densities * stain.signal(cell.tone) + 0.3 * stain.signal(over)


def _body(body: Body, stain: Stain) -> Floats:
    inner, outer = stain.signal(body.tone), stain.signal(body.membrane or body.tone)
    membrane = np.array([0, 0.6, 1, 1, 1])[:, None, None]
    return np.asarray((inner + membrane * (outer - inner)) * _GAINS)


def _ground(ground: Ground, stain: Stain) -> Floats:
    # Levels come from five parts of one texture and three of another.
    level = np.linspace(-1, 1, LEVELS)[:, None, None] * MEAN / DEVIATION * 8 / math.hypot(5, 3)
    cleft = NormalDist().inv_cdf(ground.gaps) if ground.gaps else -math.inf
    solid = np.clip(0.5 + (level - cleft) / 0.9, 0, 1)
    matter = stain.signal(ground.tone) * np.exp(ground.contrast * level)
    gains = np.exp(ground.grain * np.linspace(-1, 1, GRAINS)[:, None] * MEAN / DEVIATION)
    return np.asarray((solid * matter + (1 - solid) * stain.signal(ground.between)) * gains)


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
