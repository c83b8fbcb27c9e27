"""Regions compared by area: the pieces that were left out or taken in, and regions drawn too small."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import shapely
from shapely.affinity import scale

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Geometry
from goldseed.gold.masks import pixel_bounds, rasterise, trace
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType
from goldseed.grading.misses import Miss, quoted

_MOST_PIECES = 6
_LEAST_PIECE = 0.1
"""As a share of the largest piece. Smaller ones are the slivers along any outline."""
_NOTABLE = 0.025
"""The share of a class's area from which a piece is shown even though its check is met."""


def areas_of(shapes: Shapes) -> Shapes:
    return shapes.where(lambda shape: shape.type in AREAS and shape.geometry.area > 0)


def mostly_on(shapes: Shapes, region: Geometry) -> np.typing.NDArray[np.bool_]:
    return np.asarray(2 * shapely.area(shapely.intersection(shapes.geometry, region)) > shapes.areas)


def _pieces(region: Geometry, largest: float = 0) -> list[Shape]:
    parts = sorted(geo.polygons_of(geo.areal(region)), key=lambda part: -part.area)[:_MOST_PIECES]
    least = _LEAST_PIECE * max([largest, *(part.area for part in parts)])
    return [Shape.polygon(part) for part in parts if part.area >= least and part.area]


def left_out(item: str, region: Geometry, why: str, largest: float = 0) -> Iterator[Miss]:
    for piece in _pieces(region, largest):
        yield Miss("left out", why, item, right=Shapes([piece]), slight=True, shaded=True)


def taken_in(item: str, region: Geometry, why: str, largest: float = 0) -> Iterator[Miss]:
    for piece in _pieces(region, largest):
        yield Miss("taken in", why, item, yours=Shapes([piece]), slight=True, shaded=True)


def differing_pieces(item: str, label: str, yours: Geometry, right: Geometry) -> Iterator[Miss]:
    """The largest pieces by which two regions differ."""
    lacking, excess, name = right.difference(yours), yours.difference(right), quoted(label)
    largest = max((piece.geometry.area for piece in _pieces(lacking) + _pieces(excess)), default=0)
    sides = (
        (left_out(item, lacking, f"Your {name} lacks this piece.", largest), right, "the gold's"),
        (taken_in(item, excess, f"This piece is not {name} in the gold.", largest), yours, "your"),
    )
    for misses, whole, whose in sides:
        for miss in misses:
            part = miss.subject.geometry.area / whole.area
            yield miss.but(why=f"{miss.why} It is {part:.1%} of {whose} area.", slight=part < _NOTABLE)


def eroded(shape: Shape) -> Shape:
    """The shape less about a tenth of its area, taken from all along its edge."""
    outline = shape.geometry.simplify(math.sqrt(shape.geometry.area) / 200)
    inner = outline.buffer(-0.1 * outline.area / outline.length, join_style="mitre")
    return shape.but(type=ShapeType.POLYGON, geometry=inner, angle=0.0)


def shrunk(shape: Shape, share: float) -> Shape:
    """The shape drawn too small, with that share of its area."""
    factor = math.sqrt(share)
    if shape.type is ShapeType.BOX:
        corners = np.reshape(shape.bounds, (2, 2))
        x0, y0, x1, y1 = ((corners - corners.mean(axis=0)) * factor + corners.mean(axis=0)).flat
        return shape.but(geometry=geo.box((x0, y0, x1, y1), shape.angle))
    outline = scale(shape.geometry, factor, factor, origin="centroid")
    if shape.type is ShapeType.MASK:
        window = pixel_bounds(outline)
        outline = trace(rasterise(outline, *window), *window[:2])
    return shape.but(geometry=outline)
