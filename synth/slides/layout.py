"""Windows on a slide, and the compiled steps that find the noise and the tissues in one.

Each, as in `weaving` and `scattering`, is a function of slide coordinates and the seed alone, so that windows
agree where they meet.
"""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from goldseed.gold.geometry import Bounds
from goldseed.synth.compiling import compiled, inlined
from goldseed.synth.slides.anatomy import Polygons
from goldseed.synth.slides.textures import Plane

TissueMap: TypeAlias = NDArray[np.uint16]


class GridWindow(NamedTuple):
    """A square grid on the slide. Its corner is counted in its own steps, which are `step` microns."""

    left: int
    top: int
    side: int
    step: float

    def grown(self, steps: int) -> GridWindow:
        return GridWindow(self.left - steps, self.top - steps, self.side + 2 * steps, self.step)

    def coarser(self, factor: int) -> GridWindow:
        return GridWindow(self.left // factor, self.top // factor, self.side // factor, self.step * factor)

    @property
    def bounds(self) -> Bounds:
        left, top, side, step = self
        return left * step, top * step, (left + side) * step, (top + side) * step


@inlined
def span(centre: float, reach: float, side: int) -> range:
    """The indices below `side` that lie within reach of a centre."""
    start, stop = max(math.ceil(centre - reach), 0), min(max(math.ceil(centre + reach), 0), side)
    return range(uint32(start), uint32(stop))


@inlined
def dice(seed: int, a: int, b: int) -> int:
    """32 random bits for each three numbers."""
    bits = seed
    for value in (a, b, 0):
        bits = ((bits ^ value) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
        bits = (bits ^ (bits >> 15)) * 0x297A2D39 & 0xFFFFFFFF
        bits ^= bits >> 13
    return bits


@inlined
def noise_at(noise: Plane, x: float, y: float) -> float:
    """Interpolate a square that wraps round, and whose side is a power of two."""
    column, row, wrap = math.floor(x), math.floor(y), len(noise) - 1
    right, down = x - column, y - row
    upper = noise[row & wrap, column & wrap] * (1 - right) + noise[row & wrap, (column + 1) & wrap] * right
    row = (row + 1) & wrap
    lower = noise[row, column & wrap] * (1 - right) + noise[row, (column + 1) & wrap] * right
    return float(upper * (1 - down) + lower * down)


@compiled
def sampled(noise: Plane, window: GridWindow, scale: float, seed: int) -> Plane:
    """Noise at a window's pixel centres, with `scale` microns to a texel."""
    values = np.empty((window.side, window.side), np.float32)
    for row in range(window.side):
        for column in range(window.side):
            x, y = (window.left + column + 0.5) * window.step, (window.top + row + 0.5) * window.step
            values[row, column] = noise_at(noise, x / scale + seed % 251, y / scale + seed % 241)
    return values


@compiled
def tissue_map(polygons: Polygons, chosen: NDArray[np.int64], window: GridWindow) -> TissueMap:
    """The tissue at each pixel's centre: `gold.masks.rasterise` for a stack of thousands of polygons."""
    side, points, runs, scale = window.side, polygons.points, polygons.runs, 1 / window.step
    tissues = np.zeros((side, side), np.uint16)
    crossings, counts = np.empty((side, side + 1), np.int16), np.zeros(side, np.int64)
    for polygon in chosen:
        first, last, tissue = side, 0, polygons.tissues[polygon]
        for run in runs[polygons.first_runs[polygon] : polygons.first_runs[polygon + 1]]:
            if run.bottom * scale < window.top or run.top * scale > window.top + side:
                continue
            for at in range(run.start, run.stop):
                y0 = points[at, 1] * scale - window.top - 0.5
                y1 = points[at + 1, 1] * scale - window.top - 0.5
                start, stop = max(math.ceil(min(y0, y1)), 0), min(math.ceil(max(y0, y1)), side)
                for row in range(start, stop):
                    x = points[at, 0] + (row - y0) / (y1 - y0) * (points[at + 1, 0] - points[at, 0])
                    column = min(max(math.ceil(x * scale - window.left - 0.5), 0), side)
                    counts[row] = _toggle(crossings, row, counts[row], column)
                    first, last = min(first, row), max(last, row + 1)
        for row in range(first, last):
            for pair in range(0, counts[row], 2):
                for column in range(uint64(crossings[row, pair]), uint64(crossings[row, pair + 1])):
                    tissues[row, column] = tissue
            counts[row] = 0
    return tissues


@inlined
def _toggle(crossings: NDArray[np.int16], row: int, count: int, column: int) -> int:
    """Put a column into a row's sorted crossings, or take it out if it is there. Returns their new count."""
    at = count
    while at > 0 and crossings[row, at - 1] > column:
        at -= 1
    if at > 0 and crossings[row, at - 1] == column:
        for index in range(at, count):
            crossings[row, index - 1] = crossings[row, index]
        return count - 1
    for index in range(count, at, -1):
        crossings[row, index] = crossings[row, index - 1]
    crossings[row, at] = column
    return count + 1
