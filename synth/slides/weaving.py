"""Compiled steps that find which way fibres run in a window, and weave them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from goldseed.synth.compiling import compiled, inlined
from goldseed.synth.slides.anatomy import Polygons
from goldseed.synth.slides.layout import GridWindow, dice, sampled, span
from goldseed.synth.slides.textures import MEAN, Fibres, Plane, Texture

_DRIFT_SCALE = 42.0
"""Microns to a texel of the slow noise that turns fibres."""
_STRIDE = 2
"""How many edges of an outline are taken as one."""


@compiled
def flow(
    polygons: Polygons, chosen: NDArray[np.int64], nodes: GridWindow, reach: float, noise: Plane, seed: int
) -> Plane:
    """The direction of fibres at the corners of a grid: along any edge within `reach`, else drifting."""
    pull, angles = _pull(polygons, chosen, nodes, reach), np.empty((nodes.side, nodes.side), np.float32)
    real = sampled(noise, nodes, _DRIFT_SCALE, seed)
    imaginary = sampled(noise, nodes, _DRIFT_SCALE, seed + 99)
    for row in range(nodes.side):
        for column in range(nodes.side):
            doubled = pull[row, column] + 0.06 * reach * complex(real[row, column], imaginary[row, column])
            angles[row, column] = math.atan2(doubled.imag, doubled.real) / 2
    return angles


@inlined
def _pull(
    polygons: Polygons, chosen: NDArray[np.int64], nodes: GridWindow, reach: float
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


@compiled
def weave(window: GridWindow, nodes: GridWindow, angles: Plane, fibres: Fibres, seed: int) -> Texture:
    """Fibres that follow a flow: about each node, a random patch of those that run its way."""
    swatches, fade = fibres
    side, size, pitch = window.side, len(fade), round(nodes.step / window.step)
    woven, slack = np.zeros((side, side), np.int16), swatches.shape[1] - size
    for j in range(nodes.side):
        for i in range(nodes.side):
            luck = dice(seed, nodes.left + i, nodes.top + j)
            way = uint64(round(angles[j, i] / math.pi * len(swatches)) % len(swatches))
            u, v = uint64((luck >> 16) % slack), uint64((luck & 0xFFFF) % slack)
            left = (nodes.left + i) * pitch - window.left - size // 2
            top = (nodes.top + j) * pitch - window.top - size // 2
            for dy in _overlap(top, size, side):
                for dx in _overlap(left, size, side):
                    woven[uint64(top) + dy, uint64(left) + dx] += swatches[way, v + dy, u + dx] * fade[dy, dx]
    return _levels(woven)


@inlined
def _levels(woven: NDArray[np.int16]) -> Texture:
    levels = np.empty(woven.shape, np.uint8)
    for y in range(len(woven)):
        for x in range(len(woven)):
            levels[y, x] = min(max(np.int16((woven[y, x] >> 7) + MEAN), np.int16(0)), np.int16(255))
    return levels


@inlined
def _overlap(start: int, size: int, side: int) -> Any:
    """The places in a patch that begins at `start` which lie in a window."""
    return range(uint64(max(-start, 0)), uint64(max(min(side - start, size), 0)))
