"""Between pixels and outlines. A mask is held as the exact outline of its pixels, so nothing is lost."""

from __future__ import annotations

import math

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats, Geometries, Geometry

Mask = NDArray[np.bool_]
Ints = NDArray[np.int64]


def trace(mask: Mask, left: int = 0, top: int = 0) -> Geometry:
    """The outline of the true pixels, along pixel edges. The mask's corner lies at (left, top)."""
    rows, columns = flips(mask)
    return outline(rows[::2] + top, columns[::2] + left, columns[1::2] + left)


def flips(mask: Mask) -> tuple[Ints, Ints]:
    """The row and column at which each stretch of true pixels starts, and after it those of its stop."""
    rows, columns = np.nonzero(np.diff(np.asarray(mask, dtype=bool), axis=1, prepend=False, append=False))
    return rows, columns


def outline(rows: Ints, starts: Ints, stops: Ints) -> Geometry:
    """The outline of stretches of pixels along rows. Those of one row must not touch."""
    if not len(rows):
        return shapely.Polygon()
    lefts, rights = _sides(starts, rows), _sides(stops, rows)
    ends = np.concatenate([lefts, rights]).reshape(-1, 2)
    # Along any row, the ends of the upright sides pair off into the level ones.
    level = ends[np.lexsort(ends.T)].reshape(-1, 2, 2)
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(np.concatenate([lefts, rights, level]))))
    # A face is painted, and not a hole, if a left side runs down from its top-left corner.
    tops = set(map(tuple, lefts[:, 0].tolist()))
    painted = faces[[corner in tops for corner in map(tuple, _top_left_corners(faces).tolist())]]
    return painted[0] if len(painted) == 1 else shapely.MultiPolygon(list(painted))


def _sides(columns: Ints, rows: Ints) -> Ints:
    """The upright edges of pixels, joined where one runs on into the next, as (n, 2) pairs of x and y."""
    order = np.lexsort((rows, columns))
    x, y = columns[order], rows[order]
    apart = (np.diff(x) != 0) | (np.diff(y) != 1)
    return np.stack([np.c_[x, y][np.r_[True, apart]], np.c_[x, y + 1][np.r_[apart, True]]], axis=1)


def _top_left_corners(faces: Geometries) -> Floats:
    xy, face = shapely.get_coordinates(shapely.get_exterior_ring(faces), return_index=True)
    return np.asarray(xy[np.lexsort((*xy.T, face))][np.r_[True, np.diff(face) != 0]], dtype=float)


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
