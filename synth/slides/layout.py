"""Compiled steps that find where things are in a window: tissues, the run of fibres, and cells.

Each is a function of slide coordinates and the seed alone, so that windows agree where they meet.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from goldseed.gold.geometry import Bounds, Floats
from goldseed.synth.compiling import compiled, inlined
from goldseed.synth.slides.anatomy import CELL, Cells, Polygons
from goldseed.synth.slides.palette import Palette
from goldseed.synth.slides.textures import MEAN, PACKING_SIDE, Fibres, Plane, Texture

TissueMap: TypeAlias = NDArray[np.uint16]

# Microns to a texel of the slow noise, as it turns fibres, gathers infiltrates and varies the stain.
_DRIFT_SCALE, _PATCH_SCALE, _STAIN_SCALE = 42.0, 28.0, 55.0
_STRIDE = 2
"""How many edges of an outline are taken as one, in turning fibres."""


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


@inlined
def _luck(seed: int, a: int, b: int) -> int:
    """32 random bits for each three numbers."""
    bits = seed
    for value in (a, b, 0):
        bits = ((bits ^ value) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
        bits = (bits ^ (bits >> 15)) * 0x297A2D39 & 0xFFFFFFFF
        bits ^= bits >> 13
    return bits


@inlined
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
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        values[index] = 0.06 * _sample(noise, cell.x / _STAIN_SCALE + seed % 229, cell.y / _STAIN_SCALE)
    return values


@compiled
def tissue_map(polygons: Polygons, chosen: NDArray[np.int64], window: Window) -> TissueMap:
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


@compiled
def flow(
    polygons: Polygons, chosen: NDArray[np.int64], nodes: Window, reach: float, noise: Plane, seed: int
) -> Plane:
    """The direction of fibres at the corners of a grid: along any edge within `reach`, else drifting."""
    pull, angles = _pull(polygons, chosen, nodes, reach), np.empty((nodes.side, nodes.side), np.float32)
    real, imaginary = (
        sampled(noise, nodes, _DRIFT_SCALE, seed),
        sampled(noise, nodes, _DRIFT_SCALE, seed + 99),
    )
    for row in range(nodes.side):
        for column in range(nodes.side):
            doubled = pull[row, column] + 0.06 * reach * complex(real[row, column], imaginary[row, column])
            angles[row, column] = math.atan2(doubled.imag, doubled.real) / 2
    return angles


@inlined
def _pull(
    polygons: Polygons, chosen: NDArray[np.int64], nodes: Window, reach: float
) -> NDArray[np.complex128]:
    """The sum of the edges near each node. Their angles are doubled, because a fibre has no head or tail."""
    pull = np.zeros((nodes.side, nodes.side), np.complex128)
    points, runs, scale, steps = polygons.points, polygons.runs, 1 / nodes.step, reach / nodes.step
    left, top = nodes.left * nodes.step - reach, nodes.top * nodes.step - reach
    extent = nodes.side * nodes.step + 2 * reach
    for polygon in chosen:
        for run in runs[polygons.first_runs[polygon] : polygons.first_runs[polygon + 1]]:
            if run.right < left or run.bottom < top or run.left > left + extent or run.top > top + extent:
                continue
            for at in range(run.start, run.stop, _STRIDE):
                end = min(at + _STRIDE, run.stop)
                dx, dy = points[end, 0] - points[at, 0], points[end, 1] - points[at, 1]
                x = (points[at, 0] + dx / 2) * scale - nodes.left
                y = (points[at, 1] + dy / 2) * scale - nodes.top
                length = math.sqrt(dx * dx + dy * dy) + 1e-9
                _spread(pull, x, y, steps, (dx * dx - dy * dy) / length, 2 * dx * dy / length)
    return pull


@inlined
def _spread(
    pull: NDArray[np.complex128], x: float, y: float, reach: float, real: float, imaginary: float
) -> None:
    for row in span(y, reach, len(pull)):
        for column in span(x, reach, len(pull)):
            nearness = max(1 - ((column - x) ** 2 + (row - y) ** 2) * (1 / reach**2), 0.0) ** 3
            pull[row, column] += complex(real * nearness, imaginary * nearness)


@inlined
def span(centre: float, reach: float, side: int) -> range:
    """The indices below `side` that lie within reach of a centre."""
    start, stop = max(math.ceil(centre - reach), 0), min(max(math.ceil(centre + reach), 0), side)
    return range(uint32(start), uint32(stop))


@compiled
def weave(window: Window, nodes: Window, angles: Plane, fibres: Fibres, seed: int) -> Texture:
    """Fibres that follow a flow: about each node, a random patch of those that run its way."""
    swatches, fade = fibres
    side, size, pitch = window.side, len(fade), round(nodes.step / window.step)
    woven, slack = np.zeros((side, side), np.int16), swatches.shape[1] - size
    for j in range(nodes.side):
        for i in range(nodes.side):
            luck = _luck(seed, nodes.left + i, nodes.top + j)
            way = uint64(round(angles[j, i] / math.pi * len(swatches)) % len(swatches))
            u, v = uint64((luck >> 16) % slack), uint64((luck & 0xFFFF) % slack)
            left = (nodes.left + i) * pitch - window.left - size // 2
            top = (nodes.top + j) * pitch - window.top - size // 2
            for dy in _overlap(top, size, side):
                for dx in _overlap(left, size, side):
                    woven[uint64(top) + dy, uint64(left) + dx] += swatches[way, v + dy, u + dx] * fade[dy, dx]
    levels = np.empty((side, side), np.uint8)
    for y in range(side):
        for x in range(side):
            levels[y, x] = min(max(np.int16((woven[y, x] >> 7) + MEAN), np.int16(0)), np.int16(255))
    return levels


@inlined
def _overlap(start: int, size: int, side: int) -> Any:
    """The places in a patch that begins at `start` which lie in a window."""
    return range(uint64(max(-start, 0)), uint64(max(min(side - start, size), 0)))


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
    left, top, side = float(window.left), float(window.top), float(window.side)
    cells, count = np.empty(int(1.2 * (span + 4) ** 2), CELL), 0
    for j in _periods(window.top / scale, span):
        for i in _periods(window.left / scale, span):
            stamp = _luck(seed + tissue, i, j)
            for site in range(len(packing)):
                u, v = i * PACKING_SIDE + packing[site, 0], j * PACKING_SIDE + packing[site, 1]
                if not (left <= u * scale < left + side and top <= v * scale < top + side):
                    continue
                if tissues[math.floor(v * scale) - window.top, math.floor(u * scale) - window.left] != tissue:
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


@inlined
def _periods(start: float, span: float) -> range:
    """The copies of the packing that a stretch of sites lies in."""
    return range(math.floor(start / PACKING_SIDE), math.floor((start + span) / PACKING_SIDE) + 1)


@inlined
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


@inlined
def _fit(cell: Any, kind: Any, size: float, room: float) -> None:
    """Size and turn a cell, so that its nucleus fits the room that the packing gives it."""
    cell.size = min(math.exp(size * kind.pleomorphism), 1.08 * room / math.sqrt(kind.length * kind.width))
    cell.angle = ((cell.luck >> 22) / 1024 - 0.5) * math.pi * (1 - kind.alignment)
