"""Repairing outlines, but not scribbles, which take a time that grows with the square of their length."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.gold.errors import warn
from goldseed.gold.formats.core import limits
from goldseed.gold.geometry import Geometry, repair

REPAIRED = "outlines that cross or touch themselves were repaired by even-odd fill"
_PAIRS_AT_ONCE = 500_000


def untangled(polygon: Geometry, subject: str) -> Geometry:
    """One outline from an application, made valid, with a warning if that changed its meaning."""
    if shapely.get_num_coordinates(polygon) > limits.WINDING:
        check_winding(polygon)
    if polygon.is_valid:
        return polygon
    excess_crossings(polygon, 0)
    repaired = repair(polygon)
    if not repaired.is_empty and not was_keyhole(polygon, repaired):
        warn(f"{subject}: {REPAIRED}")
    return repaired


def was_keyhole(ring: Geometry, repaired: Geometry) -> bool:
    """Whether a repair did no more than open the holes that a ring took in through slits."""
    holed = shapely.get_num_interior_rings(shapely.get_parts(repaired)).any()
    return bool(holed) and math.isclose(repaired.area, ring.area, rel_tol=1e-6)


def check_winding(polygon: Geometry) -> None:
    """Refuse a long scribble even before its validity is tested, which is slow for one."""
    limits.check(shapely.count_coordinates(polygon) - 1, limits.VERTICES, "vertices in a shape")
    if diagonal := math.dist(polygon.bounds[:2], polygon.bounds[2:]):
        limits.check(polygon.length / diagonal, limits.WINDING, "lengths of its own diagonal in an outline")


def excess_crossings(polygon: Geometry, before: int) -> int:
    """A file's count of self-crossings beyond the usual, once this polygon's are added to those `before`."""
    rings = shapely.get_rings(shapely.get_parts(polygon))
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    is_edge = (ring[:-1] == ring[1:]) & (xy[:-1] != xy[1:]).any(axis=1)
    limits.check(len(xy), limits.TANGLED_VERTICES, "vertices in an outline that needs repair")
    edges = shapely.linestrings(np.stack([xy[:-1], xy[1:]], axis=1)[is_edge])
    tree, step = shapely.STRtree(edges), _PAIRS_AT_ONCE // max(1, len(edges))
    near, crossings = 0, -limits.FREE_CROSSINGS
    for start in range(0, len(edges), step):
        own, other = tree.query(edges[start : start + step])
        later = other > own + start + 1
        near += int(later.sum())
        limits.check(near, limits.NEAR_EDGES, "pairs of edges that run over one another in an outline")
        crossings += int(shapely.crosses(edges[own[later] + start], edges[other[later]]).sum())
        limits.check(before + crossings, limits.CROSSINGS, "places where outlines cross themselves")
    return before + max(0, crossings)
