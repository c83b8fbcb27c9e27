"""Plain functions over shapely geometry.

Everything is in one frame: float64 pixels of the full-resolution, upright image, x to the right and
y down, with the origin at the top-left pixel's corner. Angles are degrees, clockwise on screen.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeAlias, TypeGuard, TypeVar, cast

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

Geometry: TypeAlias = BaseGeometry
"""One shapely geometry."""
Geometries: TypeAlias = NDArray[np.object_]
Floats: TypeAlias = NDArray[np.float64]
Bounds: TypeAlias = tuple[float, float, float, float]
"""Left, top, right, bottom."""

_OneOrMany = TypeVar("_OneOrMany", Geometry, Geometries)

OFF_CENTRE = 0.318
"""Added before rounding down, so that no round number lies on the edge between two steps."""
ELLIPSE_VERTICES = 128
"""A multiple of four, so that an ellipse's outline reaches the ends of both its axes."""


def as_array(values: Iterable[object]) -> Geometries:
    """A flat array of objects, even where numpy would take each for a sequence."""
    return np.fromiter(values, dtype=object)


def product(rows: Floats, matrix: ArrayLike) -> Floats:
    """`rows @ matrix` for a small matrix. BLAS may round two equal rows differently, which opens a ring."""
    factors = np.asarray(matrix, dtype=float)
    return np.asarray(sum(rows[..., index, None] * row for index, row in enumerate(factors)))


def in_hundredths(xy: Floats) -> Floats:
    """Whole hundredths of a pixel, which are the same on every processor where the last digits are not."""
    return np.floor(xy * 100 + OFF_CENTRE)


def turn(points: ArrayLike, angle: float, about: ArrayLike) -> Floats:
    """Rotate (n, 2) points clockwise about a point."""
    xy = np.asarray(points, dtype=float)
    if angle == 0:
        return xy
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    centre = np.asarray(about, dtype=float)
    return np.asarray(product(xy - centre, [[cos, sin], [-sin, cos]]) + centre)


def box(bounds: Bounds, angle: float = 0.0) -> shapely.Polygon:
    """A rectangle turned about its centre. Its corners run clockwise from the unturned top left."""
    (x0, x1), (y0, y1) = sorted(bounds[::2]), sorted(bounds[1::2])
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    return cast(shapely.Polygon, shapely.polygons(turn(corners, angle, ((x0 + x1) / 2, (y0 + y1) / 2))))


def boxes(bounds: ArrayLike) -> Geometries:
    """Upright rectangles from (n, 4) bounds, with corners in the order of `box`."""
    edges = np.asarray(bounds, dtype=float).reshape(-1, 2, 2)
    ordered = np.sort(edges, axis=1).reshape(-1, 4)
    return np.asarray(shapely.polygons(ordered[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]), dtype=object)


def ellipse(bounds: Bounds, angle: float = 0.0) -> Geometry:
    """The outline of the ellipse that fills `bounds`, turned about its centre."""
    corners = np.reshape(bounds, (2, 2))
    centre, radii = corners.mean(axis=0), np.abs(corners[1] - corners[0]) / 2
    steps = np.linspace(0, math.tau, ELLIPSE_VERTICES, endpoint=False)
    return shapely.Polygon(turn(centre + radii * np.c_[np.cos(steps), np.sin(steps)], angle, centre))


def unturned_bounds(geometry: Geometry, angle: float) -> Bounds:
    """The bounds that `box` or `ellipse` was given."""
    x0, y0, x1, y1 = geometry.bounds
    if angle != 0:
        xy = turn(shapely.get_coordinates(geometry), -angle, ((x0 + x1) / 2, (y0 + y1) / 2))
        (x0, y0), (x1, y1) = xy.min(axis=0), xy.max(axis=0)
    return float(x0), float(y0), float(x1), float(y1)


def polygons_of(geometry: Geometry) -> list[shapely.Polygon]:
    """The polygons in any geometry, without the stray lines and points that set operations leave."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return [part for part in parts if part.geom_type == "Polygon" and not part.is_empty]


def holes_of(geometry: Geometry) -> list[shapely.LinearRing]:
    """The inner rings of all the polygons in any geometry."""
    return [ring for part in polygons_of(geometry) for ring in part.interiors]


def is_one_ring(geometry: Geometry) -> TypeGuard[shapely.Polygon]:
    """Whether it is a single polygon with no holes."""
    return isinstance(geometry, shapely.Polygon) and not geometry.interiors


def areal(geometry: Geometry) -> Geometry:
    """Just the polygons of a geometry: a Polygon, empty if there are none, or a MultiPolygon."""
    parts = polygons_of(geometry)
    if not parts:
        return shapely.Polygon()
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)


def repair(geometry: Geometry) -> Geometry:
    """A valid (Multi)Polygon: a ring that crosses itself is filled even-odd, and parts are united.

    >>> repair(shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])).area
    50.0
    """
    if geometry.is_valid:
        return geometry
    return areal(shapely.union_all([_repair_part(part) for part in polygons_of(geometry)]))


def _repair_part(polygon: Geometry) -> Geometry:
    shell, *holes = (_fill_even_odd(ring) for ring in shapely.get_rings(polygon))
    return shell.difference(shapely.union_all(holes)) if holes else shell


def _fill_even_odd(ring: Geometry) -> Geometry:
    # GEOS's own repair counts an edge that is walked twice as one, which fills keyholed holes wrongly.
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(shapely.LineString(ring.coords))]))
    xy = shapely.get_coordinates(ring)
    return shapely.union_all([face for face in faces if _crossings(xy, point_inside(face)) % 2])


def _crossings(ring: Floats, point: tuple[float, float]) -> int:
    """How often a closed ring crosses the ray that runs right from a point."""
    x, y = point
    spans = (ring[:-1, 1] > y) != (ring[1:, 1] > y)
    (x0, y0), (x1, y1) = ring[:-1][spans].T, ring[1:][spans].T
    return int(np.count_nonzero(x0 + (y - y0) * (x1 - x0) / (y1 - y0) > x))


def filled(region: Geometry) -> Geometry:
    """A (Multi)Polygon without its holes."""
    return shapely.union_all([shapely.Polygon(part.exterior) for part in polygons_of(region)])


def without_small_parts(region: Geometry, least_area: float) -> Geometry:
    """A (Multi)Polygon without the parts, and with the holes filled, that are smaller than an area."""
    parts = []
    for part in polygons_of(region):
        if part.area >= least_area:
            holes = [ring for ring in part.interiors if shapely.Polygon(ring).area >= least_area]
            parts.append(shapely.Polygon(part.exterior, holes))
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)


def keyhole(polygon: Geometry) -> Floats:
    """One open ring that takes in a polygon's holes through slits of no width.

    It is for formats that have no holes. Applications fill it as meant, and `repair` undoes it.
    """
    shell, *holes = (shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(polygon))
    if holes:
        from scipy.spatial import KDTree
    for hole in holes:
        distances, nearest = KDTree(shell).query(hole)
        start = int(np.argmin(distances))
        at = int(nearest[start])
        loop = np.roll(hole, -start, axis=0)
        if shapely.LinearRing(loop).is_ccw == shapely.is_ccw(shapely.get_exterior_ring(polygon)):
            loop = np.roll(loop[::-1], 1, axis=0)
        shell = np.vstack([shell[: at + 1], loop, loop[:1], shell[at:]])
    return np.asarray(shell, dtype=float)


def point_inside(geometry: Geometry) -> tuple[float, float]:
    """The centroid or, where that falls outside a concave outline, another point within it."""
    point = geometry.centroid
    if geometry.area > 0 and not geometry.contains(point):
        point = geometry.point_on_surface()
    return point.x, point.y


def shifted(geometry: _OneOrMany, dx: float, dy: float) -> _OneOrMany:
    """One geometry, or an array of them, moved by a vector."""
    return shapely.transform(geometry, lambda xy: xy + np.array([dx, dy]))
