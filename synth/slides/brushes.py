"""Compiled steps that paint a window: ground, then cytoplasm, then nuclei.

The palette has mixed the stains already, so a pixel costs a little integer arithmetic and one look-up.
Indices are cast to unsigned, which spares numba a test for negative ones at every pixel.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.slides.anatomy import Cells
from goldseed.synth.slides.layout import TissueMap, Window, compiled
from goldseed.synth.slides.palette import GRAINS, LEVELS, SHADE_STEP, SHADES, Colours, Palette
from goldseed.synth.slides.textures import (
    MEAN,
    SPRITE_REACH,
    SPRITE_SIDE,
    SPRITE_UNIT,
    SPRITE_VARIANTS,
    Texture,
)

_OWNER = 0xFFFF
"""The bits of a claim that hold a cell's index. Those above hold its distance, so the least claim wins."""
_UNCLAIMED = 0xFFFFFFFF
_RIM = 30_000
"""A claim's squared distance at the rim of a body."""


class Textures(NamedTuple):
    """What varies from pixel to pixel of a window."""

    fibres: Texture
    mottle: Texture
    bundles: Texture
    grain: Texture


class _Ellipse(NamedTuple):
    """Its centre in pixel indices, and the matrix that takes offsets from there into the unit circle."""

    x: float
    y: float
    ux: float
    uy: float
    vx: float
    vy: float


@compiled
def _ellipse(cell: Any, length: float, width: float, window: Window) -> _Ellipse:
    scale = window.step / cell.size
    cos, sin = math.cos(cell.angle) * scale, math.sin(cell.angle) * scale
    x, y = cell.x / window.step - window.left - 0.5, cell.y / window.step - window.top - 0.5
    return _Ellipse(x, y, cos / length, sin / length, -sin / width, cos / width)


@compiled
def _span(centre: float, reach: float, side: int) -> range:
    start, stop = max(math.ceil(centre - reach), 0), min(max(math.ceil(centre + reach), 0), side)
    return range(uint32(start), uint32(stop))


@compiled
def _rows(oval: _Ellipse, side: int) -> range:
    return _span(oval.y, math.hypot(oval.ux, oval.vx) / (oval.ux * oval.vy - oval.uy * oval.vx), side)


@compiled
def _chord(oval: _Ellipse, y: int) -> tuple[float, float, float]:
    """A row's middle and half-length in an ellipse, and the squared distance at that middle."""
    breadth = 1 / (oval.ux**2 + oval.vx**2)
    skew = (oval.ux * oval.uy + oval.vx * oval.vy) * breadth
    least = (oval.ux * oval.vy - oval.uy * oval.vx) ** 2 * breadth * (y - oval.y) ** 2
    return oval.x - skew * (y - oval.y), math.sqrt(max(1 - least, 0.0) * breadth), least


@compiled
def _whim(luck: int, shift: int) -> float:
    """A number from -1 to 1, out of six of a cell's random bits."""
    return (luck >> shift & 63) / 31.5 - 1


@compiled
def _clip(value: int, count: int) -> Any:
    return uint32(min(max(value, 0), count - 1))


@compiled
def _blend(under: np.int64, over: np.int64, cover: int) -> np.int64:
    """Mix packed colours, two channels at a time. `cover` is out of 256."""
    even = (over & 0x00FF00FF) * cover + (under & 0x00FF00FF) * (256 - cover)
    odd = (over & 0xFF00FF00) * cover + (under & 0xFF00FF00) * (256 - cover)
    return (even & 0xFF00FF00 | odd & 0xFF00FF0000) >> 8


@compiled
def paint_ground(tissues: TissueMap, palette: Palette, textures: Textures) -> Colours:
    """A new canvas. Fibres or mottle, swelling and thinning with the broad bundles, give each level."""
    fibres, mottle, bundles, grain = textures
    fibrous, colours, side = palette.fibrous, palette.grounds.ravel(), len(tissues)
    canvas = np.empty((side, side), uint32)
    for y in range(side):
        for x in range(side):
            tissue, fibre, speck = tissues[y, x], fibres[y, x], mottle[y, x]
            fine = np.int32(fibre if fibrous[tissue] else speck)
            level = (5 * fine + 3 * np.int32(bundles[y, x])) * LEVELS >> 11
            shade = np.int32(grain[y, x]) * GRAINS >> 8
            canvas[y, x] = colours[uint32((tissue * LEVELS + level) * GRAINS + shade)]
    return canvas


@compiled
def _claims(window: Window, cells: Cells, kinds: Any) -> NDArray[uint32]:
    """For each pixel, the nearest of the cells whose bodies reach it."""
    claims = np.full((window.side, window.side), _UNCLAIMED, uint32)
    for index in range(len(cells)):
        kind = kinds[cells[index].kind]
        if kind.body_length == 0:
            continue
        oval = _ellipse(cells[index], kind.body_length, kind.body_width, window)
        steepness = np.float32((oval.ux**2 + oval.vx**2) * _RIM)
        for y in _rows(oval, window.side):
            middle, half, least = _chord(oval, y)
            centre, floor = np.float32(middle), np.float32(least * _RIM)
            for x in _span(middle, half, window.side):
                offset = np.float32(x) - centre
                distance = np.int32(steepness * offset * offset + floor)
                claims[y, x] = min(claims[y, x], uint32(distance << 16 | index))
    return claims


@compiled
def paint_bodies(
    canvas: Colours,
    tissues: TissueMap,
    window: Window,
    cells: Cells,
    strengths: Floats,
    palette: Palette,
    textures: Textures,
) -> None:
    """Paint cytoplasm within each cell's own tissue, with a membrane where it ends or meets another's."""
    kinds, colours, mottle, grain = palette.kinds, palette.bodies, textures.mottle, textures.grain
    claims = _claims(window, cells, kinds)
    shades = np.empty(len(cells), np.int32)
    for index, cell in enumerate(cells):
        shades[index] = SHADES / 2 + (strengths[index] + 0.2 * _whim(cell.luck, 5)) / SHADE_STEP
    gap = min(max(round(0.5 / window.step), 1), 3)
    for y in range(gap, window.side - gap):
        for x in range(gap, window.side - gap):
            row, column = uint32(y), uint32(x)
            owner = claims[row, column] & _OWNER
            if owner == _OWNER or cells[owner].tissue != tissues[row, column]:
                continue
            borders = (
                (claims[row, uint32(x - gap)] & _OWNER != owner)
                + (claims[row, uint32(x + gap)] & _OWNER != owner)
                + (claims[uint32(y - gap), column] & _OWNER != owner)
                + (claims[uint32(y + gap), column] & _OWNER != owner)
            )
            kind = cells[owner].kind
            specks = np.int32(grain[row, column]) + np.int32(mottle[row, column]) - 2 * MEAN
            shade = shades[owner] + (kinds[kind].grain * specks >> 8)
            canvas[row, column] = colours[kind, uint32(borders), _clip(shade, SHADES)]


@compiled
def paint_nuclei(canvas: Colours, window: Window, cells: Cells, strengths: Floats, palette: Palette) -> None:
    """Stamp each nucleus from a sprite, stretched, turned and shaded by its luck."""
    kinds, sprites, colours = palette.kinds, palette.sprites, palette.nuclei
    # Places in a sprite are counted in 65,536ths of a texel. Rounding must not lead past its edge.
    middle = SPRITE_SIDE << 15
    reach = middle - 256
    for index, cell in enumerate(cells):
        kind, ink = kinds[cell.kind], cell.kind
        stretch = 1 + 0.16 * kind.pleomorphism * _whim(cell.luck, 11)
        oval = _ellipse(
            cell, SPRITE_REACH * kind.length * stretch, SPRITE_REACH * kind.width / stretch, window
        )
        sharpness = int(256 * kind.width * cell.size / window.step / SPRITE_UNIT)
        shade = int(256 * (1 + 0.25 * _whim(cell.luck, 16) + strengths[index]))
        first = (kind.look * SPRITE_VARIANTS + cell.luck % SPRITE_VARIANTS) * SPRITE_SIDE**2
        du, dv = round(oval.ux * reach), round(oval.vx * reach)
        for y in _rows(oval, window.side):
            centre, half, _ = _chord(oval, y)
            u = middle + int(oval.uy * reach * (y - oval.y) - du * oval.x)
            v = middle + int(oval.vy * reach * (y - oval.y) - dv * oval.x)
            for x in _span(centre, half, window.side):
                texel = sprites[uint32(first + ((v + dv * x) >> 16) * SPRITE_SIDE + ((u + du * x) >> 16))]
                cover = (SPRITE_UNIT - texel.radius) * sharpness + 128
                colour = colours[ink, uint32(texel.density * shade >> 9)]
                canvas[y, x] = _blend(np.int64(canvas[y, x]), np.int64(colour), min(max(cover, 0), 256))
