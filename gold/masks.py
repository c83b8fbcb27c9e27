"""Between pixels and outlines. A mask is held as the exact outline of its pixels, so nothing is lost."""

from __future__ import annotations

import math

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold.geometry import Geometry, areal

Mask = NDArray[np.bool_]


def trace(mask: Mask, left: int = 0, top: int = 0) -> Geometry:
    """The outline of the true pixels, along pixel edges. The mask's corner lies at (left, top)."""
    steps = np.diff(np.pad(mask.astype(np.int8), ((0, 0), (1, 1))), axis=1)
    rows, starts = np.nonzero(steps == 1)
    stops = np.nonzero(steps == -1)[1]
    runs = shapely.box(starts + left, rows + top, stops + left, rows + top + 1)
    return areal(shapely.simplify(shapely.union_all(runs), 0))


def pixel_bounds(geometry: Geometry) -> tuple[int, int, int, int]:
    """Left, top, width and height of the smallest block of whole pixels that holds a geometry."""
    x0, y0, x1, y1 = geometry.bounds
    left, top = math.floor(x0), math.floor(y0)
    return left, top, math.ceil(x1) - left, math.ceil(y1) - top


def rasterise(
    geometry: Geometry, left: float, top: float, width: int, height: int, downsample: float = 1.0
) -> Mask:
    """The pixels whose centres lie in a valid (Multi)Polygon.

    The window's corner is in full-resolution pixels, and its size in pixels `downsample` times as large.
    """
    xy, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(geometry)), return_index=True)
    xy = (xy - (left, top)) / downsample - 0.5
    same_ring = ring[:-1] == ring[1:]
    (x0, y0), (x1, y1) = xy[:-1][same_ring].T, xy[1:][same_ring].T
    first, stop = np.clip(np.ceil(np.sort([y0, y1], axis=0)), 0, height).astype(np.intp)
    counts = stop - first
    edge = np.repeat(np.arange(len(counts)), counts)
    rows = first[edge] + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    crossings = x0[edge] + (rows - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    flips = np.zeros((height, width + 1), dtype=np.bool_)
    np.logical_xor.at(flips, (rows, np.clip(np.ceil(crossings), 0, width).astype(np.intp)), True)
    return np.asarray(np.logical_xor.accumulate(flips, axis=1)[:, :width], dtype=np.bool_)
