"""Compiled steps that paint a window: ground, then cytoplasm, then nuclei, and last the lens.

The palette has mixed the stains already, so a pixel costs a little integer arithmetic and one look-up.
Indices are cast to unsigned, which spares numba a test for negative ones at every pixel. Arithmetic
is kept in loops apart from look-ups, so that it can run on many pixels at once.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint8, uint16, uint32, uint64
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import compiled, inlined
from goldseed.synth.slides.anatomy import Cells
from goldseed.synth.slides.layout import GridWindow, TissueMap, span
from goldseed.synth.slides.palette import BORDERS, GRAINS, LEVELS, SHADE_STEP, SHADES, Colours, Palette
from goldseed.synth.slides.stains import CHANNELS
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
_LOOK = np.dtype([("tissue", "u2"), ("kind", "u2"), ("shade", "i2"), ("grain", "i2")], align=True)
"""What all the pixels of a cell's body share."""
_CHORD = np.dtype([("start", "u4"), ("stop", "u4"), ("middle", "f8"), ("least", "f8")], align=True)
"""A row of an ellipse: its columns, its middle, and the squared distance there, which is 1 on the rim."""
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


@inlined
def _ellipse(cell: Any, length: float, width: float, window: GridWindow) -> _Ellipse:
    scale = window.step / cell.size
    cos, sin = math.cos(cell.angle) * scale, math.sin(cell.angle) * scale
    x, y = cell.x / window.step - window.left - 0.5, cell.y / window.step - window.top - 0.5
    return _Ellipse(x, y, cos / length, sin / length, -sin / width, cos / width)


@inlined
def _rows(oval: _Ellipse, chords: NDArray[Any]) -> range:
    """The rows that an ellipse meets. Their chords are filled in first, since painting would wait on each."""
    area, breadth, side = oval.ux * oval.vy - oval.uy * oval.vx, 1 / (oval.ux**2 + oval.vx**2), len(chords)
    skew = (oval.ux * oval.uy + oval.vx * oval.vy) * breadth
    rows = span(oval.y, 1 / (math.sqrt(breadth) * area), side)
    for y in rows:
        chord = chords[y]
        chord.middle, chord.least = oval.x - skew * (y - oval.y), area**2 * breadth * (y - oval.y) ** 2
        columns = span(chord.middle, math.sqrt(max(1 - chord.least, 0.0) * breadth), side)
        chord.start, chord.stop = columns.start, columns.stop
    return rows


@inlined
def _whim(luck: int, shift: int) -> float:
    """A number from -1 to 1, out of six of a cell's random bits."""
    return (luck >> shift & 63) / 31.5 - 1


@inlined
def _blend(under: np.int64, over: np.int64, cover: int) -> np.int64:
    """Mix packed colours, two channels at a time. `cover` is out of 256."""
    even = (over & 0x00FF00FF) * cover + (under & 0x00FF00FF) * (256 - cover)
    odd = (over & 0xFF00FF00) * cover + (under & 0xFF00FF00) * (256 - cover)
    return (even & 0xFF00FF00 | odd & 0xFF00FF0000) >> 8


@compiled
def paint_ground(
    tissues: TissueMap, fibrous: NDArray[np.int64], palette: Palette, textures: Textures
) -> Colours:
    """A new canvas. Mottle, or fibres in the tissues listed, swell and thin with the broad bundles."""
    fibres, mottle, bundles, grain = textures
    colours, side = palette.grounds, len(tissues)
    canvas, fine, shades = np.empty((side, side), uint32), np.empty(side, uint8), np.empty(side, uint32)
    for y in range(side):
        for x in range(side):
            fine[x] = mottle[y, x]
        for tissue in fibrous:
            for x in range(side):
                fibre, other = fibres[y, x], fine[x]
                fine[x] = fibre if tissues[y, x] == uint16(tissue) else other
        for x in range(side):
            level = (5 * fine[x] + 3 * bundles[y, x]) * LEVELS >> 11
            shades[x] = (tissues[y, x] * LEVELS + level) * GRAINS + (grain[y, x] * GRAINS >> 8)
        for x in range(side):
            canvas[y, x] = colours[shades[x]]
    return canvas


@inlined
def _claims(window: GridWindow, cells: Cells, kinds: Any) -> NDArray[uint32]:
    """For each pixel, the nearest of the cells whose bodies reach it."""
    claims, chords = np.full((window.side, window.side), _UNCLAIMED, uint32), np.empty(window.side, _CHORD)
    for index in range(len(cells)):
        kind = kinds[cells[index].kind]
        if kind.body_length == 0:
            continue
        oval = _ellipse(cells[index], kind.body_length, kind.body_width, window)
        steepness = np.float32((oval.ux**2 + oval.vx**2) * _RIM)
        for y in _rows(oval, chords):
            centre, floor = np.float32(chords[y].middle), np.float32(chords[y].least * _RIM)
            for x in range(chords[y].start, chords[y].stop):
                offset = np.float32(np.int32(x)) - centre
                distance = np.int32(steepness * offset * offset + floor)
                claims[y, x] = min(claims[y, x], uint32(distance << 16 | index))
    return claims


@compiled
def paint_bodies(
    canvas: Colours,
    tissues: TissueMap,
    window: GridWindow,
    cells: Cells,
    strengths: Floats,
    palette: Palette,
    textures: Textures,
) -> None:
    """Paint cytoplasm within each cell's own tissue, with a membrane where it ends or meets another's."""
    claims, looks = _claims(window, cells, palette.kinds), _looks(cells, strengths, palette.kinds)
    colours, gap = palette.bodies, min(max(round(0.5 / window.step), 1), 3)
    borders, specks = np.empty(window.side - 2 * gap, uint8), np.empty(window.side - 2 * gap, np.int16)
    for y in range(gap, window.side - gap):
        if not _count_borders(borders, claims, y, gap):
            continue
        grain, mottle = textures.grain[y][gap:], textures.mottle[y][gap:]
        for x in range(len(specks)):
            specks[x] = grain[x] + mottle[x] - 2 * MEAN
        row, owners, tissue = canvas[y][gap:], claims[y][gap:], tissues[y][gap:]
        for x in range(len(specks)):
            owner = owners[x] & _OWNER
            if owner != _OWNER and looks[owner].tissue == tissue[x]:
                shade = min(max(looks[owner].shade + (looks[owner].grain * specks[x] >> 8), 0), SHADES - 1)
                row[x] = colours[uint64((looks[owner].kind * BORDERS + borders[x]) * SHADES + shade)]


@inlined
def _looks(cells: Cells, strengths: Floats, kinds: Any) -> NDArray[Any]:
    looks = np.empty(len(cells), _LOOK)
    for index, cell in enumerate(cells):
        look = looks[index]
        look.tissue, look.kind, look.grain = cell.tissue, cell.kind, kinds[cell.kind].grain
        look.shade = SHADES / 2 + (strengths[index] + 0.2 * _whim(cell.luck, 5)) / SHADE_STEP
    return looks


@inlined
def _count_borders(borders: Texture, claims: NDArray[uint32], y: int, gap: int) -> bool:
    """Note on how many sides each pixel of a row has another owner. Returns whether any has an owner."""
    own, above, below = claims[y][gap:], claims[y - gap][gap:], claims[y + gap][gap:]
    left, right, least = claims[y], claims[y][2 * gap :], uint32(_UNCLAIMED)
    for x in range(len(borders)):
        owner, least = uint16(own[x]), min(least, own[x])
        across = (uint16(left[x]) != owner) + (uint16(right[x]) != owner)
        borders[x] = across + (uint16(above[x]) != owner) + (uint16(below[x]) != owner)
    return bool(least != _UNCLAIMED)


@compiled
def paint_nuclei(
    canvas: Colours, window: GridWindow, cells: Cells, strengths: Floats, palette: Palette
) -> None:
    """Stamp each nucleus from a sprite, stretched, turned and shaded by its luck."""
    kinds, sprites, colours = palette.kinds, palette.sprites, palette.nuclei
    # Places in a sprite are counted in 65,536ths of a texel. Rounding must not lead past its edge.
    middle = SPRITE_SIDE << 15
    reach, chords = middle - 256, np.empty(window.side, _CHORD)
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
        for y in _rows(oval, chords):
            columns = range(chords[y].start, chords[y].stop)
            u = middle + int(oval.uy * reach * (y - oval.y) - du * oval.x) + du * columns.start
            v = middle + int(oval.vy * reach * (y - oval.y) - dv * oval.x) + dv * columns.start
            for x in columns:
                texel = sprites[uint64(first + (v >> 16) * SPRITE_SIDE + (u >> 16))]
                u, v = u + du, v + dv
                cover = (SPRITE_UNIT - texel.radius) * sharpness + 128
                if cover > 0:
                    colour = np.int64(colours[ink, uint64(texel.density * shade >> 9)])
                    canvas[y, x] = colour if cover >= 256 else _blend(np.int64(canvas[y, x]), colour, cover)


@compiled
def blur(rows: Texture, apron: int, given: uint8, kept: uint8) -> Texture:
    """Rows of pixels without their apron. Down and then across, each shares 256ths with its two neighbours.

    The shares are bytes, which lets the compiler work on four times as many pixels at once.
    """
    side, start = len(rows) - 2 * apron, (apron - 1) * CHANNELS
    blurred, line = np.empty((side, side * CHANNELS), uint8), np.empty((side + 2) * CHANNELS, uint8)
    for y in range(side):
        above, own, below = rows[apron + y - 1][start:], rows[apron + y][start:], rows[apron + y + 1][start:]
        for x in range(len(line)):
            line[x] = (above[x] + below[x]) * given + own[x] * kept + 128 >> 8
        for x in range(side * CHANNELS):
            blurred[y, x] = (line[x] + line[x + 2 * CHANNELS]) * given + line[x + CHANNELS] * kept + 128 >> 8
    return blurred
