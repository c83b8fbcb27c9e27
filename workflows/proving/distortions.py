"""Ways to spoil one shape. Each returns the shape unchanged where it does not apply."""

from __future__ import annotations

import numpy as np
import shapely
from numpy.typing import ArrayLike

from goldseed.fixtures.flaws import jitter
from goldseed.gold import geometry as geo
from goldseed.gold.items import Item
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

_OUTLINES = (ShapeType.POLYGON, ShapeType.MASK)
_SLOPPY = np.array([-0.25, -0.05, 0.1, 0.2])
"""How far each edge of a sloppy box is out, as a share of its size. The IoU is 0.59."""
_TOUCHING = 2.0
"""Pixels."""


def boxed(shape: Shape) -> Shape:
    return jitter.recast(shape, shape.geometry.envelope) if shape.type in _OUTLINES else shape


def hulled(shape: Shape) -> Shape:
    return jitter.recast(shape, shape.geometry.convex_hull) if shape.type in _OUTLINES else shape


def dotted(shape: Shape) -> Shape:
    if shape.type not in _OUTLINES:
        return shape
    radius = max(1.5, jitter.size(shape.geometry) / 20)
    return jitter.recast(shape, shapely.Point(geo.point_inside(shape.geometry)).buffer(radius, quad_segs=2))


def sloppy(shape: Shape) -> Shape:
    return with_edges_moved(shape, _SLOPPY) if shape.type is ShapeType.BOX else shape


def with_edges_moved(shape: Shape, shares: ArrayLike) -> Shape:
    """An area stretched so that its left, top, right and bottom move by these shares of its size."""
    if shape.type not in AREAS:
        return shape
    corners = np.reshape(shape.geometry.bounds, (2, 2))
    size = corners[1] - corners[0]
    low, high = corners + np.reshape(shares, (2, 2)) * size
    factors = np.maximum((high - low) / size, 0.1)
    stretched = jitter.recast(
        shape, shapely.transform(shape.geometry, lambda xy: low + (xy - corners[0]) * factors)
    )
    return shape if stretched.geometry.is_empty else stretched


def cut_to(shape: Shape, share: float) -> Shape:
    """The left part of an outline, with that share of its area."""
    left, top, right, bottom = shape.geometry.bounds
    windows = geo.boxes([(left, top, cut, bottom) for cut in np.linspace(left, right, 17)[1:]])
    parts = shapely.intersection(windows, shape.geometry)
    nearest = np.abs(shapely.area(parts) - share * shape.geometry.area).argmin()
    return jitter.recast(shape, geo.areal(parts[nearest]))


def cornered(shape: Shape, item: Item) -> Shape:
    """The shape moved into the image's farthest corner."""
    left, top, right, bottom = shape.geometry.bounds
    across = -left if left + right > item.width else item.width - right
    down = -top if top + bottom > item.height else item.height - bottom
    return shape.shifted(int(across), int(down))


def lengthened(line: Shape, others: Shapes) -> Shape:
    """A longer line: from the far side of the shapes that it starts on or, with none, twice as long."""
    start, end = line.points[0], line.points[-1]
    origin = shapely.Point(start)
    touched = others.where(lambda other: other.type in AREAS and other.geometry.distance(origin) < _TOUCHING)
    if not touched:
        return line.but(geometry=shapely.LineString([start, 2 * end - start]))
    vertices = shapely.get_coordinates(others.labelled(touched[0].label).geometry)
    farthest = vertices[np.hypot(*(vertices - end).T).argmax()]
    return line.but(geometry=shapely.LineString([farthest, end]))
