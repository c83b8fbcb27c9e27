"""Compiled steps that find where things are in a window: tissues, the run of fibres, and cells.

Each is a function of slide coordinates and the seed alone, so that windows agree where they meet.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Bounds, Floats
from goldseed.synth.slides.anatomy import CELL, Cells, Polygons
from goldseed.synth.slides.palette import Palette
from goldseed.synth.slides.textures import FIBRE_SIDE, FIBRE_TEXEL, PACKING_SIDE, Plane

TissueMap: TypeAlias = NDArray[np.uint16]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_DRIFT_SCALE = 70.0
_PATCH_SCALE = 28.0
"""Microns to a texel of the slow noise, as it turns fibres and as it gathers infiltrates."""


def compiled(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


class Window(NamedTuple):
    """A square grid on the slide. Its corner is counted in its own steps, which are `step` microns."""

    left: int
    top: int
    side: int
    step: float

    def grown(self, steps: int) -> Window:
        return Window(self.left - steps, self.top - steps, self.side + 2 * steps, self.step)

    def coarser(self, factor: int) -> Window:
        return Window(self.left // factor, self.top // factor, self.side // factor, self.step * factor)

    @property
    def bounds(self) -> Bounds:
        left, top, side, step = self
        return left * step, top * step, (left + side) * step, (top + side) * step


@compiled
def _luck(seed: int, a: int, b: int) -> int:
    """32 random bits for each three numbers."""
    bits = seed
    for value in (a, b, 0):
        bits = ((bits ^ value) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
        bits = (bits ^ (bits >> 15)) * 0x297A2D39 & 0xFFFFFFFF
        bits ^= bits >> 13
    return bits


@compiled
def _sample(noise: Plane, x: float, y: float) -> float:
    """Interpolate a square that wraps round, and whose side is a power of two."""
    column, row, wrap = math.floor(x), math.floor(y), len(noise) - 1
    right, down = x - column, y - row
    upper = noise[row & wrap, column & wrap] * (1 - right) + noise[row & wrap, (column + 1) & wrap] * right
    row = (row + 1) & wrap
    lower = noise[row, column & wrap] * (1 - right) + noise[row, (column + 1) & wrap] * right
    return float(upper * (1 - down) + lower * down)


@compiled
def sampled(noise: Plane, window: Window, scale: float, seed: int) -> Plane:
    """Noise at a window's pixel centres, with `scale` microns to a texel."""
    values = np.empty((window.side, window.side), np.float32)
    for row in range(window.side):
        for column in range(window.side):
            x, y = (window.left + column + 0.5) * window.step, (window.top + row + 0.5) * window.step
            values[row, column] = _sample(noise, x / scale + seed % 251, y / scale + seed % 241)
    return values


@compiled
def tissue_map(polygons: Polygons, chosen: NDArray[np.int64], window: Window) -> TissueMap:
    """The tissue at each pixel's centre: `gold.masks.rasterise` for a stack of thousands of polygons."""
    side, points = window.side, polygons.points
    tissues = np.zeros((side, side), np.uint16)
    crossings, counts = np.empty((side, side + 1), np.int16), np.zeros(side, np.int64)
    for polygon in chosen:
        first, last = side, 0
        for ring in range(polygons.first_rings[polygon], polygons.first_rings[polygon + 1]):
            for at in range(polygons.ring_starts[ring], polygons.ring_starts[ring + 1] - 1):
                y0 = points[at, 1] / window.step - window.top - 0.5
                y1 = points[at + 1, 1] / window.step - window.top - 0.5
                start, stop = max(math.ceil(min(y0, y1)), 0), min(math.ceil(max(y0, y1)), side)
                for row in range(start, stop):
                    x = points[at, 0] + (row - y0) / (y1 - y0) * (points[at + 1, 0] - points[at, 0])
                    column = min(max(math.ceil(x / window.step - window.left - 0.5), 0), side)
                    counts[row] = _toggle(crossings, row, counts[row], column)
                    first, last = min(first, row), max(last, row + 1)
        for row in range(first, last):
            for pair in range(0, counts[row], 2):
                tissues[row, crossings[row, pair] : crossings[row, pair + 1]] = polygons.tissues[polygon]
            counts[row] = 0
    return tissues


@compiled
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


@compiled
def flow(
    polygons: Polygons, chosen: NDArray[np.int64], nodes: Window, reach: float, noise: Plane, seed: int
) -> Plane:
    """The direction of fibres at the corners of a grid: along any edge within `reach`, else drifting."""
    # Directions are averaged as doubled angles, because a fibre has no head or tail.
    pull = np.zeros((nodes.side, nodes.side), np.complex128)
    points, steps = polygons.points, reach / nodes.step
    for polygon in chosen:
        for ring in range(polygons.first_rings[polygon], polygons.first_rings[polygon + 1]):
            for at in range(polygons.ring_starts[ring], polygons.ring_starts[ring + 1] - 1):
                x, y = points[at, 0] / nodes.step - nodes.left, points[at, 1] / nodes.step - nodes.top
                if min(x, y) < -steps or max(x, y) > nodes.side + steps:
                    continue
                dx, dy = points[at + 1, 0] - points[at, 0], points[at + 1, 1] - points[at, 1]
                doubled = complex(dx, dy) ** 2 * (1 / (math.sqrt(dx * dx + dy * dy) + 1e-9))
                for row in range(max(math.ceil(y - steps), 0), min(math.ceil(y + steps), nodes.side)):
                    for column in range(max(math.ceil(x - steps), 0), min(math.ceil(x + steps), nodes.side)):
                        nearness = max(1 - ((column - x) ** 2 + (row - y) ** 2) / steps**2, 0.0)
                        pull[row, column] += doubled * nearness**3
    drift = sampled(noise, nodes, _DRIFT_SCALE, seed) + 1j * sampled(noise, nodes, _DRIFT_SCALE, seed + 99)
    return (np.angle(pull + 0.12 * reach * drift) / 2).astype(np.float32)


@compiled
def weave(
    window: Window,
    nodes: Window,
    angles: Plane,
    wanted: NDArray[np.bool_],
    fibres: Plane,
    zoom: float,
    seed: int,
) -> Plane:
    """Fibres that follow a flow: about each wanted node, a random patch of them turned its way."""
    woven = np.zeros((window.side, window.side), np.float32)
    pitch = round(nodes.step / window.step)
    fade, half = _fade(pitch), pitch * 3 // 4
    scale, wrap = 65536 * window.step / (FIBRE_TEXEL * zoom), FIBRE_SIDE - 1
    for j, i in np.argwhere(wanted):
        luck = _luck(seed, nodes.left + i, nodes.top + j)
        cos, sin = round(math.cos(angles[j, i]) * scale), round(math.sin(angles[j, i]) * scale)
        left, top = (nodes.left + i) * pitch - window.left - half, (nodes.top + j) * pitch - window.top - half
        for y in range(max(top, 0), min(top + 2 * half, window.side)):
            u, v = (luck << 16) + (y - top) * sin, luck + (y - top) * cos
            for x in range(max(left, 0), min(left + 2 * half, window.side)):
                dx = max(x - left, 0)
                texel = fibres[(v - dx * sin) >> 16 & wrap, (u + dx * cos) >> 16 & wrap]
                woven[y, x] += texel * fade[dx] * fade[y - top]
    return woven


@compiled
def _fade(pitch: int) -> Plane:
    """A patch's weights. Where two overlap their squares sum to 1, which keeps the contrast even."""
    distance = np.abs(np.arange(pitch * 3 // 2) + 0.5 - pitch * 3 // 4) / pitch
    return np.cos(np.minimum(np.maximum(distance - 0.25, 0), 0.5) * math.pi).astype(np.float32)


@compiled
def scatter(
    tissues: TissueMap, window: Window, palette: Palette, packing: Floats, noise: Plane, seed: int
) -> Cells:
    """The cells of each tissue in a window. Their angles are relative to the flow."""
    present = np.zeros(len(palette.tissues), np.bool_)
    for tissue in tissues.ravel():
        present[tissue] = True
    present &= palette.shares.sum(axis=1) + palette.infiltrates.sum(axis=1) > 0
    left, top, span = window.left * window.step, window.top * window.step, window.side * window.step
    capacity = 0
    for tissue in np.flatnonzero(present):
        capacity += int(1.2 * (span / palette.tissues[tissue].spacing + 4) ** 2)
    cells, count = np.empty(capacity, CELL), 0
    for tissue in np.flatnonzero(present):
        spacing = float(palette.tissues[tissue].spacing)
        period = spacing * PACKING_SIDE
        for j in range(math.floor(top / period), math.floor((top + span) / period) + 1):
            for i in range(math.floor(left / period), math.floor((left + span) / period) + 1):
                stamp = _luck(seed + tissue, i, j)
                for site in range(len(packing)):
                    x, y = i * period + packing[site, 0] * spacing, j * period + packing[site, 1] * spacing
                    column, row = (
                        math.floor(x / window.step) - window.left,
                        math.floor(y / window.step) - window.top,
                    )
                    if (
                        min(row, column) < 0
                        or max(row, column) >= window.side
                        or tissues[row, column] != tissue
                    ):
                        continue
                    patch = _sample(noise, x / _PATCH_SCALE + seed % 239, y / _PATCH_SCALE + seed % 233)
                    kind = _draw_kind(
                        palette.shares, palette.infiltrates, tissue, patch, _luck(stamp, site, 0)
                    )
                    if kind >= 0:
                        cell = cells[count]
                        cell.x, cell.y, cell.kind, cell.tissue = x, y, kind, tissue
                        _shape(
                            cell,
                            palette.kinds[kind],
                            packing[site, 2],
                            packing[site, 3] * spacing,
                            _luck(stamp, site, 1),
                        )
                        count += 1
    return cells[:count]


@compiled
def _draw_kind(shares: Plane, infiltrates: Plane, tissue: int, patch: float, luck: int) -> int:
    """The kind of cell at a site, or -1 for none. `patch` is normal noise; infiltrates gather where it is high."""
    first, second = (luck & 0xFFFF) / 65536, (luck >> 16) / 65536
    gathering = 2 * max(patch, 0.0) ** 2 * 0.9 + 0.1
    for kind in range(shares.shape[1]):
        first -= infiltrates[tissue, kind] * gathering
        if first < 0:
            return kind
    for kind in range(shares.shape[1]):
        second -= shares[tissue, kind]
        if second < 0:
            return kind
    return -1


@compiled
def _shape(cell: Any, kind: Any, size: float, room: float, luck: int) -> None:
    """Size and turn a cell, so that its nucleus fits the room that the packing gives it."""
    cell.luck = luck
    cell.size = min(math.exp(size * kind.pleomorphism), room / math.sqrt(kind.length * kind.width))
    cell.angle = ((luck >> 22) / 1024 - 0.5) * math.pi * (1 - kind.alignment)
