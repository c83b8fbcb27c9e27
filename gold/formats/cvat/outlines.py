"""Geometry, to and from CVAT's flat lists of numbers. Its frame is goldseed's own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold import masks
from goldseed.gold.errors import InputError, warn
from goldseed.gold.formats.core import runs
from goldseed.gold.formats.core.polygon_repair import untangled
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import Shape, ShapeType


def to_points(shape: Shape) -> list[float]:
    """A shape's `points`. A polygon must be of one part; its holes are cut in through slits."""
    match shape.type:
        case ShapeType.BOX:
            return list(shape.bounds)
        case ShapeType.ELLIPSE:
            left, top, right, bottom = shape.bounds
            return [(left + right) / 2, (top + bottom) / 2, right, top]
        case ShapeType.MASK:
            return _runs(shape.geometry)
        case ShapeType.POLYGON:
            return list(geo.keyhole(shape.geometry).ravel().tolist())
        case _:
            return list(shape.points.ravel().tolist())


def from_wires(wires: Sequence[Mapping[str, Any]]) -> list[Shape]:
    """`from_points` for each. Upright boxes, which come by the thousand, are made all at once."""
    upright = [n for n, wire in enumerate(wires) if wire["type"] == "rectangle" and not wire.get("rotation")]
    corners = np.sort(np.reshape([wires[n]["points"] for n in upright], (len(upright), 2, 2)), axis=1)
    boxes = dict(zip(upright, geo.boxes(corners.reshape(-1, 4)), strict=True))
    return [
        Shape(ShapeType.BOX, boxes[n])
        if n in boxes
        else from_points(wire["type"], wire["points"], wire.get("rotation", 0.0))
        for n, wire in enumerate(wires)
    ]


def from_points(type: str, points: Sequence[float], rotation: float) -> Shape:
    """The shape that CVAT would draw. Its geometry is empty if there is nothing to draw."""
    if type == "skeleton":  # its points are its elements'
        return Shape.skeleton(())
    angle = rotation - 360 if rotation > 180 else rotation
    if type == "rectangle":
        x0, y0, x1, y1 = points
        return Shape.box((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), angle=angle)
    if type == "ellipse":
        x, y, across, up = points[0], points[1], abs(points[2] - points[0]), abs(points[3] - points[1])
        return Shape.ellipse((x - across, y - up, x + across, y + up), angle=angle)
    if type == "mask":
        return Shape(ShapeType.MASK, _outline(points))
    xy = np.reshape(points, (-1, 2))
    if type == "points":
        return Shape(ShapeType.POINT, shapely.Point(xy[0]) if len(xy) == 1 else shapely.MultiPoint(xy))
    if type == "polyline":
        return Shape.line(xy)
    # A cuboid, which goldseed has no type for, counts as its silhouette.
    if type == "cuboid":
        return Shape.polygon(geo.areal(shapely.MultiPoint(xy).convex_hull))
    return Shape(ShapeType.POLYGON, _region(xy))


def _region(ring: geo.Floats) -> Geometry:
    try:
        return untangled(shapely.Polygon(ring), "in CVAT")
    except InputError as error:  # the server takes any scribble, and the rest of the work is still graded
        warn(f"in CVAT: a polygon of {len(ring):,} points is taken to be empty, since {error.problem}")
        return shapely.Polygon()


def _runs(geometry: Geometry) -> list[float]:
    """Run lengths inside the mask's own box, background first, then that box's inclusive edges."""
    left, top, width, height = masks.pixel_bounds(geometry)
    return [*runs.to_runs(geometry, left, top, width, height), left, top, left + width - 1, top + height - 1]


def _outline(points: Sequence[float]) -> Geometry:
    *lengths, left, top, right, bottom = (int(number) for number in points)
    width, height = max(0, right - left + 1), max(0, bottom - top + 1)
    # The server never checks that the runs fill the box.
    edges = np.minimum(np.cumsum(np.maximum(lengths, 0), dtype=np.int64), width * height)
    return geo.shifted(runs.from_stretches(edges[:-1:2], edges[1::2], width), left, top)
