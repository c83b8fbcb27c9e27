"""The small, fixed tables that all slides draw on: noise, fibres, nuclei and a packing of cells."""

from __future__ import annotations

import math
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.slides.histology import Chromatin

Plane: TypeAlias = NDArray[np.float32]
Texture: TypeAlias = NDArray[np.uint8]
"""Noise about `MEAN`, with a standard deviation of `DEVIATION`."""

MEAN, DEVIATION = 128, 26

FIBRE_SIDE = 512
FIBRE_TEXEL = 0.3
"""Microns."""
_WAYS, _SWATCH = 48, 224
"""How many directions fibres run in, and the side in pixels of the swatch for each."""
SPRITE_SIDE = 40
SPRITE_REACH = 1.16
"""A sprite's half-width, in radii of its nucleus."""
SPRITE_UNIT = 100
"""The stored value that means 1."""
SPRITE_VARIANTS = 32
PACKING_SIDE = 40
LARGEST = 0.5
"""The logarithm of the largest disc's size, relative to the median."""
_RADIUS = 0.53
"""Of the packing's median disc, at which neighbours press lightly on each other."""


def _blurred(white: Floats, across: float, along: float) -> Floats:
    """White noise smoothed, wrapping round, over some pixels down and along its rows. Its variance is 1."""
    rows, columns = white.shape[-2:]
    frequency = np.hypot(np.fft.fftfreq(rows)[:, None] * across, np.fft.rfftfreq(columns) * along)
    gain = np.exp(-2 * (math.pi * frequency) ** 2) * (frequency > 0)
    smooth = np.fft.irfft2(np.fft.rfft2(white) * gain, (rows, columns))
    return np.asarray(smooth / smooth.std())


@cache
def noise(side: int, *scales: float) -> Plane:
    """A square of noise that wraps round, with unit variance shared between some scales in pixels."""
    rng = np.random.default_rng(side)
    total = sum(_blurred(rng.standard_normal((side, side)), scale, scale) for scale in scales)
    return np.asarray(total / np.std(total), dtype=np.float32)


class Fibres(NamedTuple):
    """What a weave is made of."""

    swatches: NDArray[np.int8]
    """Squares of fibres, each turned a little further through half a circle."""
    fade: NDArray[np.int16]
    """The weights, out of 128, of a patch that is cut from one."""


@cache
def fibres(step: float, pitch: int) -> Fibres:
    """For patches `pitch` pixels apart, with `step` microns to a pixel."""
    import cv2

    def swatch(angle: float) -> NDArray[Any]:
        cos, sin = math.cos(angle) * step / FIBRE_TEXEL, math.sin(angle) * step / FIBRE_TEXEL
        turn, flags = np.array([[cos, sin, 0], [-sin, cos, 0]]), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        turned = cv2.warpAffine(_crimped(), turn, (_SWATCH,) * 2, flags=flags, borderMode=cv2.BORDER_WRAP)
        return np.asarray(turned)

    return Fibres(np.array([swatch(math.pi * way / _WAYS) for way in range(_WAYS)]), _fade(pitch))


def _fade(pitch: int) -> NDArray[np.int16]:
    """Where patches overlap, the squares of their weights sum to 1, so contrast is even."""
    overlap = pitch // 2
    rise = np.sin((np.arange(overlap) + 0.5) / overlap * math.pi / 2)
    weights = np.r_[rise, np.ones(pitch - overlap), rise[::-1]]
    return np.asarray(128 * np.outer(weights, weights), np.int16)


@cache
def _crimped() -> NDArray[np.int8]:
    """Crimped bundles that run along rows. It wraps round, and is low in the clefts between them."""
    rng = np.random.default_rng(1)

    def streaks(across: float, along: float) -> Floats:
        return _blurred(rng.standard_normal((FIBRE_SIDE,) * 2), across / FIBRE_TEXEL, along / FIBRE_TEXEL)

    seams = np.minimum(np.abs(streaks(2.2, 16)), 0.6)
    straight = 0.62 * streaks(1.3, 11) + 0.55 * streaks(0.4, 5) + 2.6 * seams
    rows, columns = np.indices(straight.shape)
    crimp = (1.1 * streaks(7, 3) + 1.6 * streaks(14, 9)) / FIBRE_TEXEL
    wavy = straight[np.rint(rows + crimp).astype(int) % FIBRE_SIDE, columns]
    return np.asarray(np.clip((wavy - wavy.mean()) / wavy.std() * DEVIATION, -120, 120), dtype=np.int8)


@cache
def sprites(chromatin: Chromatin) -> NDArray[Any]:
    """The texels of some nuclei, row by row: a radius, which is 1 on the outline, and a density."""
    rng = np.random.default_rng(2)
    variants = np.array([_nucleus(rng, chromatin) for _ in range(SPRITE_VARIANTS)])
    stored = np.clip(variants * SPRITE_UNIT, 0, 255).astype(np.uint8)
    return np.asarray(stored.view([("radius", "u1"), ("density", "u1")]).ravel())


def _nucleus(rng: np.random.Generator, look: Chromatin) -> Floats:
    axis = np.linspace(-SPRITE_REACH, SPRITE_REACH, SPRITE_SIDE)
    place = axis + 1j * axis[:, None]
    radius = _pieces(rng, place, look.pieces) / _outline(rng, np.angle(place), look)
    fine, coarse = (_blurred(rng.standard_normal(place.shape), scale, scale) for scale in (1.3, 3))
    density = (
        1 + look.clumping * (0.85 * fine + 0.5 * coarse) + look.rim * np.clip((radius - 0.68) / 0.22, 0, 1)
    )
    for size in look.nucleolus * rng.uniform([0.6, 0], [1.2, 0.8]):
        distance = np.abs(place - complex(*rng.uniform(-0.38, 0.38, 2)))
        density += 1.3 * np.clip((size - distance) / 0.08, 0, 1)
    return np.stack([radius, density], axis=-1)


def _outline(rng: np.random.Generator, angle: Floats, look: Chromatin) -> Floats:
    """The radius of a nucleus in each direction."""

    def waves(orders: range) -> Floats:
        total = sum(rng.normal() * np.cos(order * angle + rng.uniform(0, math.tau)) for order in orders)
        return np.asarray(total / math.sqrt(len(orders)))

    notch = look.dent * rng.random() * np.exp(-(((angle - math.pi / 2) / 0.5) ** 2))
    outline = 1 + look.irregularity * waves(range(2, 6)) + look.spikes * waves(range(7, 15)) - notch
    return np.asarray(np.clip(outline, 0.4, SPRITE_REACH - 0.06))


def _pieces(rng: np.random.Generator, place: NDArray[np.complex128], count: int) -> Floats:
    """The distance to the nearest of some discs, in radii of that disc."""
    if count == 1:
        return np.abs(place)
    centres = 0.55 * np.exp(1j * (np.arange(count) + rng.uniform(0, 0.7, count)) * math.tau / count)
    radii = rng.uniform(0.5, 1.0, count) / math.sqrt(count)
    return np.asarray((np.abs(place[..., None] - centres) / radii).min(axis=-1))


@cache
def packing() -> Floats:
    """Discs of many sizes that fill a square that wraps round, one to each unit of area.

    The columns are x, y, the logarithm of a disc's relative size, and the radius that it has room for.
    """
    rng, side = np.random.default_rng(3), PACKING_SIDE
    # From a lattice, because any unevenness that was left would repeat across the slide as a grid.
    points = np.indices((side, side)).reshape(2, -1).T + rng.uniform(-0.7, 0.7, (side * side, 2))
    sizes = rng.normal(0, 0.18, len(points)).clip(-0.32, LARGEST)
    for _ in range(25):
        away, wanted = _neighbours(points, sizes)
        push = np.maximum(wanted / np.linalg.norm(away, axis=-1) - 1, 0)
        points += 0.4 * (away * push[..., None]).sum(axis=1)
    points += rng.normal(0, 0.07, points.shape)
    away, wanted = _neighbours(points, sizes)
    room = _RADIUS * np.exp(sizes) * (np.linalg.norm(away, axis=-1) / wanted).min(axis=1)
    return np.column_stack([points % side, sizes, room])


def _neighbours(points: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """The vectors to each disc from those nearest it, and the lengths at which they would touch."""
    from scipy.spatial import KDTree

    side, radii = PACKING_SIDE, _RADIUS * np.exp(sizes)
    nearest = KDTree(points % side, boxsize=side).query(points % side, 8)[1][:, 1:]
    return (points[:, None] - points[nearest] + side / 2) % side - side / 2, radii[:, None] + radii[nearest]
