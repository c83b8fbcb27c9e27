"""Compiled steps that paint a window: ground, then cytoplasm, then nuclei, and last the exposure.

A canvas holds signals by row, column and channel.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldseed.synth.slides.anatomy import Cells
from goldseed.synth.slides.layout import TissueMap, Window, compiled
from goldseed.synth.slides.palette import CYTOPLASM, MEMBRANE, NUCLEUS, RAMP_REACH, RAMP_STEPS, Palette
from goldseed.synth.slides.stains import CHANNELS
from goldseed.synth.slides.textures import SPRITE_REACH, SPRITE_SIDE, SPRITE_UNIT, SPRITE_VARIANTS, Plane

RESPONSE_STEPS = 4096
RESPONSE_REACH = 4.0
"""The table of pixel values spans signals from 0 to this."""

f32 = np.float32
_MEMBRANE_WIDTH = 0.9
"""Microns."""


@compiled
def _share(luck: int, shift: int) -> Any:
    """A number from -1 to 1, out of six of a cell's random bits."""
    return f32((luck >> shift & 63) / 31.5 - 1)


@compiled
def _clamp(value: Any) -> Any:
    return min(max(value, f32(0)), f32(1))


@compiled
def paint_ground(
    canvas: Plane,
    tissues: TissueMap,
    palette: Palette,
    fibres: Plane,
    mottle: Plane,
    bundles: Plane,
    grain: Plane,
) -> None:
    """Fill the canvas. Fibres or mottle, swelling and thinning with the broad bundles, index each ramp."""
    ramps, grounds = palette.ramps, palette.tissues
    for y in range(len(canvas)):
        for x in range(len(canvas)):
            tissue = tissues[y, x]
            ground = grounds[tissue]
            level = f32(0.87) * (fibres[y, x] if ground.fibrous else mottle[y, x]) + f32(0.5) * bundles[y, x]
            step = np.uint32(_clamp(level * f32(0.5 / RAMP_REACH) + f32(0.5)) * f32(RAMP_STEPS - 1))
            gain = f32(1) + ground.grain * grain[y, x]
            for channel in range(CHANNELS):
                canvas[y, x, channel] = ramps[tissue, step, channel] * gain


@compiled
def _frame(cell: Any, length: float, width: float, window: Window) -> tuple[Any, Any, Any, Any, Any, Any]:
    """A cell's centre in pixel indices, and the matrix that takes offsets from it to the unit circle."""
    cos, sin = math.cos(cell.angle) * window.step / cell.size, math.sin(cell.angle) * window.step / cell.size
    x, y = cell.x / window.step - window.left - 0.5, cell.y / window.step - window.top - 0.5
    return f32(x), f32(y), f32(cos / length), f32(sin / length), f32(-sin / width), f32(cos / width)


@compiled
def _span(centre: float, reach: float, side: int) -> tuple[int, int]:
    return max(math.ceil(centre - reach), 0), min(math.floor(centre + reach) + 1, side)


@compiled
def _claims(
    tissues: TissueMap, window: Window, cells: Cells, kinds: Any
) -> tuple[NDArray[np.int32], Plane, Plane]:
    """For each pixel, the cell whose body has it, and the squared distances to it and to its rival."""
    side = window.side
    owners = np.full((side, side), -1, np.int32)
    nearest, rival = np.ones((side, side), np.float32), np.ones((side, side), np.float32)
    for index in range(len(cells)):
        cell = cells[index]
        kind, home = kinds[cell.kind], cell.tissue
        if kind.body_length == 0:
            continue
        cx, cy, ux, uy, vx, vy = _frame(cell, kind.body_length, kind.body_width, window)
        # The squared distance is xx (dx + skew dy)² + yy dy², which gives each row's span exactly.
        xx = ux * ux + vx * vx
        skew, yy = (ux * uy + vx * vy) / xx, (ux * vy - uy * vx) ** 2 / xx
        top, bottom = _span(cy, yy**-0.5, side)
        for y in range(top, bottom):
            dy = f32(y) - cy
            middle, floor = cx - skew * dy, yy * dy * dy
            left, right = _span(middle, math.sqrt(max(1 - floor, 0) / xx), side)
            for x in range(left, right):
                dx = f32(x) - middle
                distance = xx * dx * dx + floor if tissues[y, x] == home else f32(1)
                best = nearest[y, x]
                rival[y, x] = min(rival[y, x], max(best, distance))
                owners[y, x] = index if distance < best else owners[y, x]
                nearest[y, x] = min(best, distance)
    return owners, nearest, rival


@compiled
def paint_bodies(
    canvas: Plane,
    tissues: TissueMap,
    window: Window,
    cells: Cells,
    palette: Palette,
    mottle: Plane,
    grain: Plane,
) -> None:
    """Paint cytoplasm, with a membrane where it ends or meets a neighbour's."""
    kinds, signals = palette.kinds, palette.signals
    owners, nearest, rival = _claims(tissues, window, cells, kinds)
    for y in range(window.side):
        for x in range(window.side):
            if owners[y, x] < 0:
                continue
            cell = cells[np.uint32(owners[y, x])]
            kind, distance = kinds[cell.kind], np.sqrt(nearest[y, x])
            inset = (np.sqrt(rival[y, x]) - distance) * kind.body_width
            membrane = _clamp(f32(1.2) + f32(0.3) * mottle[y, x] - inset * f32(0.5 / _MEMBRANE_WIDTH))
            cover = _clamp((f32(1) - distance) * kind.body_width * f32(1.5))
            gain = (
                f32(1)
                + f32(0.16) * _share(cell.luck, 5)
                + kind.grain * (grain[y, x] + f32(0.7) * mottle[y, x])
            )
            for channel in range(CHANNELS):
                inner, outer = signals[cell.kind, CYTOPLASM, channel], signals[cell.kind, MEMBRANE, channel]
                signal = (inner + membrane * (outer - inner)) * gain
                canvas[y, x, channel] += cover * (signal - canvas[y, x, channel])


@compiled
def paint_nuclei(canvas: Plane, window: Window, cells: Cells, palette: Palette) -> None:
    """Stamp each nucleus from a sprite, stretched, turned and shaded by its luck."""
    sprites, signals = palette.sprites, palette.signals
    texels, middle = f32(SPRITE_SIDE / 2 / SPRITE_REACH), f32(SPRITE_SIDE / 2)
    for cell in cells:
        kind = palette.kinds[cell.kind]
        stretch = 1 + 0.14 * kind.pleomorphism * _share(cell.luck, 11)
        cx, cy, ux, uy, vx, vy = _frame(cell, kind.length * stretch, kind.width / stretch, window)
        reach = SPRITE_REACH / abs(ux * vy - uy * vx)
        left, right = _span(cx, reach * math.sqrt(uy * uy + vy * vy), window.side)
        top, bottom = _span(cy, reach * math.sqrt(ux * ux + vx * vx), window.side)
        sharpness = f32(kind.width * cell.size / window.step / SPRITE_UNIT)
        shade = f32((1 + 0.22 * _share(cell.luck, 16)) / SPRITE_UNIT)
        look, variant = np.uint32(kind.sprite), np.uint32(cell.luck % SPRITE_VARIANTS)
        for y in range(top, bottom):
            for x in range(left, right):
                dx, dy = f32(x) - cx, f32(y) - cy
                u, v = (ux * dx + uy * dy) * texels + middle, (vx * dx + vy * dy) * texels + middle
                if min(u, v) < 0 or max(u, v) >= SPRITE_SIDE:
                    continue
                row, column = np.uint32(v), np.uint32(u)
                cover = _clamp(
                    (f32(SPRITE_UNIT) - f32(sprites[look, variant, row, column, 0])) * sharpness + f32(0.5)
                )
                density = f32(sprites[look, variant, row, column, 1]) * shade
                for channel in range(CHANNELS):
                    # A nucleus does not fill the section's thickness, so some of what it covers shows.
                    signal = signals[cell.kind, NUCLEUS, channel] * density
                    canvas[y, x, channel] += cover * (signal - f32(0.75) * canvas[y, x, channel])


@compiled
def expose(canvas: Plane, gain: Plane, response: NDArray[Any]) -> NDArray[Any]:
    """Pixel values, from the signals times the local strength of the stain."""
    side = len(canvas)
    pixels = np.empty((side, side, CHANNELS), response.dtype)
    for y in range(side):
        for x in range(side):
            scale = gain[y, x] * f32(RESPONSE_STEPS / RESPONSE_REACH)
            for channel in range(CHANNELS):
                step = min(max(canvas[y, x, channel] * scale, f32(0)), f32(RESPONSE_STEPS - 1))
                pixels[y, x, channel] = response[np.uint32(step)]
    return pixels
