"""Plain functions that make one shape from another. All coordinates are image pixels."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import ops

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometries, Geometry
from goldseed.gold.shapes import AREAS, Keypoint, Shape, ShapeType

FRAMED = frozenset({ShapeType.BOX, ShapeType.ELLIPSE})
"""These are sized by the corners of a frame, and turned with it."""

SLIVER_WIDTH = 0.5
"""Pixels. A part whose mean width is less than this is a sliver."""
_CRUMB_AREA = 4.0
"""Square pixels. Trimming leaves no new part that is smaller."""

Path = Floats
"""The vertices of a line, or of a ring without its closing one."""


def region(shape: Shape) -> Geometry:
    """An area's geometry, fit for set operations even while its outline crosses itself."""
    return geo.repair(shape.geometry)


def with_outline(shape: Shape, outline: Geometry) -> Shape:
    """The shape as a polygon with another outline, which may be empty. If it is the same, so is the shape."""
    outline = geo.areal(outline)
    if shape.geometry.is_valid and outline.equals(shape.geometry):
        return shape
    return shape.but(type=ShapeType.POLYGON, geometry=outline, angle=0.0)


def is_sliver(polygons: Geometries) -> NDArray[np.bool_]:
    return np.asarray(2 * shapely.area(polygons) < SLIVER_WIDTH * shapely.length(polygons))


def without_slivers(outline: Geometry, least_area: float = 0.0) -> Geometry:
    parts = geo.as_array(geo.polygons_of(outline))
    kept = parts[~is_sliver(parts) & (shapely.area(parts) >= least_area)]
    return geo.areal(shapely.MultiPolygon(list(kept)))


def without_fragments(outline: Geometry, least_area: float) -> Geometry:
    """A valid outline with no part or hole that is smaller than an area."""
    return geo.repair(geo.areal(geo.without_small_parts(outline, least_area)))


def largest_part(outline: Geometry) -> Geometry:
    return max(geo.polygons_of(outline), key=lambda part: part.area, default=shapely.Polygon())


def trimmed(shape: Shape, outline: Geometry) -> Shape:
    """The shape less an outline, and less the slivers and crumbs that this cuts off."""
    before = region(shape)
    parts = []
    for part in geo.polygons_of(before):
        if part.intersection(outline).area > 0:
            parts += geo.polygons_of(without_slivers(part.difference(outline), _CRUMB_AREA))
        else:
            parts.append(part)
    return with_outline(shape, shapely.MultiPolygon(parts))


def without_holes(shape: Shape) -> Shape:
    return with_outline(shape, geo.filled(region(shape)))


def cut_along(shape: Shape, line: Geometry) -> list[Geometry]:
    """The pieces that a line cuts an area into. Parts that it misses stay with the nearest piece."""
    parts = [geo.polygons_of(ops.split(part, line)) for part in geo.polygons_of(region(shape))]
    pieces: list[Geometry] = [piece for part in parts if len(part) > 1 for piece in part]
    for (whole,) in (part for part in parts if pieces and len(part) == 1):
        nearest = int(np.argmin(shapely.distance(pieces, whole)))
        pieces[nearest] = pieces[nearest].union(whole)
    return pieces


def moved(shape: Shape, dx: float, dy: float) -> Shape:
    """A mask moves by whole pixels, so that it stays one."""
    return shape.shifted(round(dx), round(dy)) if shape.type is ShapeType.MASK else shape.shifted(dx, dy)


def handles(shape: Shape) -> Floats:
    """The (n, 2) places by which a shape can be pulled: vertices, joints or a frame's corners."""
    if shape.type in FRAMED:
        return np.asarray(shapely.get_coordinates(geo.box(shape.bounds, shape.angle))[:4])
    return shape.points


def turning_handle(shape: Shape, distance: float) -> Floats:
    """The place, some way beyond the top of its frame, by which a box or an ellipse is turned."""
    x0, y0, x1, y1 = shape.bounds
    centre = (x0 + x1) / 2, (y0 + y1) / 2
    return np.asarray(geo.turn([(centre[0], y0 - distance)], shape.angle, centre)[0])


def _reframed(shape: Shape, bounds: geo.Bounds, angle: float) -> Shape:
    outline = geo.box if shape.type is ShapeType.BOX else geo.ellipse
    return shape.but(geometry=outline(bounds, angle), angle=angle)


def turned(shape: Shape, towards: ArrayLike, step: float = 0.0) -> Shape:
    """A box or an ellipse with its top facing a point, to the nearest `step` degrees if there is one."""
    dx, dy = np.asarray(towards) - handles(shape).mean(axis=0)
    angle = math.degrees(math.atan2(dx, -dy))
    return _reframed(shape, shape.bounds, (round(angle / step) * step if step else angle) % 360.0)


def pulled(shape: Shape, handle: int, to: ArrayLike) -> Shape:
    """The shape with one handle moved. An outline that comes to cross itself is left for the checks."""
    places, target = handles(shape), np.asarray(to, dtype=float)
    if shape.type in FRAMED:
        corners = np.array([places[(handle + 2) % 4], target])
        x0, y0, x1, y1 = geo.turn(corners, -shape.angle, corners.mean(axis=0)).ravel().tolist()
        return _reframed(shape, (x0, y0, x1, y1), shape.angle)
    if shape.type is ShapeType.SKELETON:
        return with_joint(shape, handle, x=float(target[0]), y=float(target[1]))
    # A ring holds its first vertex twice, and both must move.
    places[(places == places[handle]).all(axis=1)] = target
    return _freed(shape, shapely.transform(shape.geometry, lambda _: places))


def joint_at(shape: Shape, handle: int) -> Keypoint:
    """Only joints that are placed have a handle."""
    return [joint for joint in shape.keypoints if joint.visibility][handle]


def with_joint(shape: Shape, handle: int, **changes: Any) -> Shape:
    chosen = joint_at(shape, handle)
    joints = [joint.but(**changes) if joint is chosen else joint for joint in shape.keypoints]
    return shape.but(keypoints=tuple(joints), geometry=Shape.skeleton(joints).geometry)


def _freed(shape: Shape, geometry: Geometry) -> Shape:
    return shape.but(geometry=geometry, type=ShapeType.POLYGON if shape.type in AREAS else shape.type)


def has_vertices(shape: Shape) -> bool:
    return shape.type in (ShapeType.POLYGON, ShapeType.MASK, ShapeType.LINE)


def edge_of(shape: Shape) -> Geometry:
    return shape.geometry.boundary if shape.type in AREAS else shape.geometry


def with_vertex(shape: Shape, near: ArrayLike) -> Shape:
    """A polygon or a line with one more vertex, at the place on its edge that is nearest to a point."""
    point = shapely.Point(np.asarray(near))
    paths = shapely.get_parts(edge_of(shape))
    nearest = paths[np.argmin(shapely.distance(paths, point))]
    xy, along = shapely.get_coordinates(nearest), nearest.project(point)
    at = int(np.searchsorted(np.cumsum(np.hypot(*np.diff(xy, axis=0).T)), along)) + 1
    vertex = nearest.interpolate(along).coords[0]
    target = xy[:-1] if shape.type in AREAS else xy
    return _rewritten(
        shape,
        lambda path: np.insert(path, min(at, len(path)), vertex, 0) if np.array_equal(path, target) else path,
    )


def without_vertex(shape: Shape, handle: int) -> Shape:
    """A ring or a line that is left with too few vertices goes too, so the result may be empty."""
    vertex = handles(shape)[handle]
    return _rewritten(shape, lambda path: path[(path != vertex).any(axis=1)])


def _rewritten(shape: Shape, change: Callable[[Path], Path]) -> Shape:
    if shape.type is ShapeType.POINT:
        return shape.but(geometry=shapely.MultiPoint(change(shape.points)))
    if shape.type is ShapeType.LINE:
        path = change(shape.points)
        return shape.but(geometry=shapely.LineString(path if len(path) > 1 else None))
    polygons = []
    for part in geo.polygons_of(shape.geometry):
        shell, *holes = (change(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(part))
        if len(shell) > 2:
            polygons.append(shapely.Polygon(shell, [hole for hole in holes if len(hole) > 2]))
    return _freed(shape, geo.areal(shapely.MultiPolygon(polygons)))
