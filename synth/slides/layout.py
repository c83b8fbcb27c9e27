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
from goldseed.synth.slides.textures import FIBRE_SIDE, FIBRE_TEXEL, MEAN, PACKING_SIDE, Plane, Texture

TissueMap: TypeAlias = NDArray[np.uint16]
_Function = TypeVar("_Function", bound=Callable[..., Any])

# Microns to a texel of the slow noise, as it turns fibres, gathers infiltrates and varies the stain.
_DRIFT_SCALE, _PATCH_SCALE, _STAIN_SCALE = 42.0, 28.0, 55.0


def compiled(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return cast(
        _Function, numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=True)(function)
    )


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
def strengths(noise: Plane, cells: Cells, seed: int) -> Floats:
    """The logarithm of the stain's strength at each cell. It drifts across the slide."""
    offset = seed % 229
    return np.array(
        [0.06 * _sample(noise, one.x / _STAIN_SCALE + offset, one.y / _STAIN_SCALE) for one in cells]
    )


@compiled
def tissue_map(polygons: Polygons, chosen: NDArray[np.int64], window: Window) -> TissueMap:
    """The tissue at each pixel's centre: `gold.masks.rasterise` for a stack of thousands of polygons."""
    side, points, scale = window.side, polygons.points, 1 / window.step
    tissues = np.zeros((side, side), np.uint16)
    crossings, counts = np.empty((side, side + 1), np.int16), np.zeros(side, np.int64)
    for polygon in chosen:
        first, last, tissue = side, 0, polygons.tissues[polygon]
        for ring in range(polygons.first_rings[polygon], polygons.first_rings[polygon + 1]):
            for at in range(polygons.ring_starts[ring], polygons.ring_starts[ring + 1] - 1):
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
                for column in range(np.uint64(crossings[row, pair]), np.uint64(crossings[row, pair + 1])):
                    tissues[row, column] = tissue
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
    points, scale, steps = polygons.points, 1 / nodes.step, reach / nodes.step
    for polygon in chosen:
        for ring in range(polygons.first_rings[polygon], polygons.first_rings[polygon + 1]):
            for at in range(polygons.ring_starts[ring], polygons.ring_starts[ring + 1] - 1):
                x, y = points[at, 0] * scale - nodes.left, points[at, 1] * scale - nodes.top
                if min(x, y) < -steps or max(x, y) > nodes.side + steps:
                    continue
                dx, dy = points[at + 1, 0] - points[at, 0], points[at + 1, 1] - points[at, 1]
                doubled = complex(dx * dx - dy * dy, 2 * dx * dy) * (
                    1 / (math.sqrt(dx * dx + dy * dy) + 1e-9)
                )
                for row in range(max(math.ceil(y - steps), 0), min(math.ceil(y + steps), nodes.side)):
                    for column in range(max(math.ceil(x - steps), 0), min(math.ceil(x + steps), nodes.side)):
                        nearness = max(1 - ((column - x) ** 2 + (row - y) ** 2) * (1 / steps**2), 0.0)
                        pull[row, column] += doubled * nearness**3
    drift = sampled(noise, nodes, _DRIFT_SCALE, seed) + 1j * sampled(noise, nodes, _DRIFT_SCALE, seed + 99)
    return (np.angle(pull + 0.06 * reach * drift) / 2).astype(np.float32)


@compiled
def nodes_over(
    wanted: NDArray[np.bool_], tissues: TissueMap, window: Window, nodes: Window
) -> NDArray[np.bool_]:
    """The nodes whose patches of fibres reach any of some tissues."""
    found = np.zeros((nodes.side, nodes.side), np.bool_)
    pitch = round(nodes.step / window.step)
    for row in range(0, window.side, pitch // 8):
        for column in range(0, window.side, pitch // 8):
            if wanted[tissues[row, column]]:
                j, i = (window.top + row) // pitch - nodes.top, (window.left + column) // pitch - nodes.left
                found[j, i] = found[j, i + 1] = found[j + 1, i] = found[j + 1, i + 1] = True
    return found


@compiled
def weave(
    window: Window,
    nodes: Window,
    angles: Plane,
    wanted: NDArray[np.bool_],
    fibres: NDArray[np.int8],
    zoom: float,
    seed: int,
) -> Texture:
    """Fibres that follow a flow: about each wanted node, a random patch of them turned its way."""
    side, pitch = window.side, round(nodes.step / window.step)
    woven, fade = np.zeros((side, side), np.int16), _fade(pitch)
    scale = 65536 * window.step / (FIBRE_TEXEL * zoom)
    for j, i in np.argwhere(wanted):
        luck = _luck(seed, nodes.left + i, nodes.top + j)
        cos, sin = round(math.cos(angles[j, i]) * scale), round(math.sin(angles[j, i]) * scale)
        left = (nodes.left + i) * pitch - window.left - len(fade) // 2
        top = (nodes.top + j) * pitch - window.top - len(fade) // 2
        for dy in range(max(-top, 0), min(side - top, len(fade))):
            u, v = (luck >> 16 << 16) + dy * sin, (luck << 16) + dy * cos
            for dx in range(max(-left, 0), min(side - left, len(fade))):
                texel = fibres[(v - dx * sin) >> 16 & FIBRE_SIDE - 1, (u + dx * cos) >> 16 & FIBRE_SIDE - 1]
                woven[np.uint64(top + dy), np.uint64(left + dx)] += texel * fade[np.uint64(dy), np.uint64(dx)]
    levels = np.empty((side, side), np.uint8)
    for y in range(side):
        for x in range(side):
            levels[y, x] = min(max((woven[y, x] >> 7) + MEAN, 0), 255)
    return levels


@compiled
def _fade(pitch: int) -> NDArray[np.int16]:
    """A patch's weights, out of 128. Where patches overlap their squares sum to 1, so contrast is even."""
    overlap = pitch // 4 + pitch // 8
    weights = np.ones(pitch + overlap)
    weights[:overlap] = np.sin((np.arange(overlap) + 0.5) / overlap * math.pi / 2)
    weights[pitch:] = weights[:overlap][::-1]
    return (128 * weights.reshape(-1, 1) * weights).astype(np.int16)


@compiled
def scatter(
    tissue: int,
    tissues: TissueMap,
    window: Window,
    palette: Palette,
    packing: Floats,
    noise: Plane,
    seed: int,
) -> Cells:
    """A tissue's own cells in a window. Their angles are relative to the flow."""
    spacing, kinds = palette.spacings[tissue], palette.kinds
    shares, infiltrates = palette.shares, palette.infiltrates
    scale, span = spacing / window.step, window.side * window.step / spacing
    cells, count = np.empty(int(1.2 * (span + 4) ** 2), CELL), 0
    for j in _periods(window.top / scale, span):
        for i in _periods(window.left / scale, span):
            stamp = _luck(seed + tissue, i, j)
            for site in range(len(packing)):
                u, v = i * PACKING_SIDE + packing[site, 0], j * PACKING_SIDE + packing[site, 1]
                column, row = math.floor(u * scale) - window.left, math.floor(v * scale) - window.top
                if min(row, column) < 0 or max(row, column) >= window.side or tissues[row, column] != tissue:
                    continue
                x, y = u * spacing, v * spacing
                patch = _sample(noise, x / _PATCH_SCALE + seed % 239, y / _PATCH_SCALE + seed % 233)
                kind = _draw_kind(shares, infiltrates, tissue, patch, _luck(stamp, site, 0))
                if kind >= 0:
                    cell = cells[count]
                    cell.x, cell.y, cell.kind, cell.tissue, cell.luck = (
                        x,
                        y,
                        kind,
                        tissue,
                        _luck(stamp, site, 1),
                    )
                    _fit(cell, kinds[kind], packing[site, 2], packing[site, 3] * spacing)
                    count += 1
    return cells[:count]


@compiled
def _periods(start: float, span: float) -> range:
    """The copies of the packing that a stretch of sites lies in."""
    return range(math.floor(start / PACKING_SIDE), math.floor((start + span) / PACKING_SIDE) + 1)


@compiled
def _draw_kind(shares: Plane, infiltrates: Plane, tissue: int, patch: float, luck: int) -> int:
    """The kind of cell at a site, or -1 for none. Infiltrates gather where the noise `patch` is high."""
    first, second = (luck & 0xFFFF) / 65536, (luck >> 16) / 65536
    gathering = 0.2 + 1.7 * min(max(patch, 0.0), 2.0) ** 2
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
def _fit(cell: Any, kind: Any, size: float, room: float) -> None:
    """Size and turn a cell, so that its nucleus fits the room that the packing gives it."""
    cell.size = min(math.exp(size * kind.pleomorphism), 1.08 * room / math.sqrt(kind.length * kind.width))
    cell.angle = ((cell.luck >> 22) / 1024 - 0.5) * math.pi * (1 - kind.alignment)
