"""Compiled steps that find the cells in a window, and how strongly each is stained."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import compiled, inlined
from goldseed.synth.slides.anatomy import CELL, Cells
from goldseed.synth.slides.layout import GridWindow, TissueMap, dice, noise_at
from goldseed.synth.slides.palette import Palette
from goldseed.synth.slides.textures import PACKING_SIDE, Plane

_PATCH_SCALE, _STAIN_SCALE = 28.0, 55.0
"""Microns to a texel of the slow noise, as it gathers infiltrates and as it varies the stain."""


@compiled
def scatter(
    tissue: int,
    tissues: TissueMap,
    window: GridWindow,
    palette: Palette,
    packing: Floats,
    noise: Plane,
    seed: int,
) -> Cells:
    """A tissue's own cells in a window. Their angles are relative to the flow."""
    spacing, shares, infiltrates = palette.spacings[tissue], palette.shares, palette.infiltrates
    scale, sites = spacing / window.step, window.side * window.step / spacing
    cells, count = np.empty(int(1.2 * (sites + 4) ** 2), CELL), 0
    for j in _periods(window.top / scale, sites):
        for i in _periods(window.left / scale, sites):
            stamp = dice(seed + tissue, i, j)
            for site in range(len(packing)):
                u, v = i * PACKING_SIDE + packing[site, 0], j * PACKING_SIDE + packing[site, 1]
                if not _holds(window, u * scale, v * scale):
                    continue
                if tissues[math.floor(v * scale) - window.top, math.floor(u * scale) - window.left] != tissue:
                    continue
                x, y = u * spacing, v * spacing
                patch = noise_at(noise, x / _PATCH_SCALE + seed % 239, y / _PATCH_SCALE + seed % 233)
                kind = _draw_kind(shares, infiltrates, tissue, patch, dice(stamp, site, 0))
                if kind >= 0:
                    cell, count = cells[count], count + 1
                    cell.x, cell.y, cell.kind = x, y, kind
                    cell.tissue, cell.luck = tissue, dice(stamp, site, 1)
                    _fit(cell, palette.kinds[kind], packing[site, 2], packing[site, 3] * spacing)
    return cells[:count]


@inlined
def _holds(window: GridWindow, x: float, y: float) -> bool:
    return window.left <= x < window.left + window.side and window.top <= y < window.top + window.side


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


@compiled
def strengths(noise: Plane, cells: Cells, seed: int) -> Floats:
    """The logarithm of the stain's strength at each cell. It drifts across the slide."""
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        values[index] = 0.06 * noise_at(noise, cell.x / _STAIN_SCALE + seed % 229, cell.y / _STAIN_SCALE)
    return values
