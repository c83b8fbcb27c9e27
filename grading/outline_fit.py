"""How well each of several regions is outlined, however many shapes it was drawn in."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import Shapes

SLACK = 0.03
"""An error this near the edge does not count. It is a share of the square root of the region's area,
since people zoom in until a region fills the screen, and so draw a small one more finely."""
_SPECK = 0.25
"""A stray piece is a slip of the brush if it is smaller than this share of the smallest region."""


class OutlineFits(NamedTuple):
    ious: Floats
    """For each region, without the errors that lie within `SLACK` of its edge."""
    pieces: list[Geometry]
    """For each region, what was drawn on it."""
    strays: list[Geometry]
    """The pieces that lie on no region."""


def outline_fits(drawn: Geometry, regions: Shapes) -> OutlineFits:
    """Where one piece covers several regions, they share its excess by how much of each it covers."""
    tree, speck = shapely.STRtree(regions.geometry), _SPECK * regions.areas.min(initial=math.inf)
    shared, excess = np.zeros(len(regions)), np.zeros(len(regions))
    on_region: list[list[shapely.Polygon]] = [[] for _ in regions]
    strays: list[Geometry] = []
    for piece in geo.polygons_of(drawn):
        near = tree.query(piece, "intersects")
        overlaps = shapely.area(shapely.intersection(regions.geometry[near], piece))
        if not overlaps.any():
            if piece.area >= speck or not regions:
                strays.append(piece)
            continue
        allowed = shapely.union_all([_with_slack(region, 1) for region in regions.geometry[near]])
        shared[near] += overlaps
        excess[near] += piece.difference(allowed).area * overlaps / overlaps.sum()
        for index in near:
            on_region[index].append(piece)
    pieces: list[Geometry] = [shapely.MultiPolygon(parts) for parts in on_region]
    cores = geo.as_array(_with_slack(region, -1) for region in regions.geometry)
    lacking = shapely.area(shapely.difference(cores, geo.as_array(pieces)))
    return OutlineFits(shared / np.maximum(shared + lacking + excess, 1e-9), pieces, strays)


@lru_cache(maxsize=256)
def _with_slack(region: Geometry, direction: int) -> Geometry:
    """The region grown, or shrunk, by its slack."""
    slack = SLACK * math.sqrt(region.area)
    return region.simplify(slack / 8).buffer(direction * slack, quad_segs=3)
