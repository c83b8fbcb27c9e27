"""Holes that were drawn as shapes of their own, as they must be in a tool that has no holes."""

from __future__ import annotations

from collections.abc import Iterator

import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import unknown, warn
from goldseed.gold.items import Gold
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType


def cut_out(gold: Gold, label: str) -> Gold:
    """The gold without one label, whose regions are cut out of all the others."""
    names = [known.name for known in gold.labels]
    if label not in names:
        raise unknown("label", label, names)
    rest = tuple(known for known in gold.labels if known.name != label)
    return gold.mapped(lambda shapes: _cut(shapes, label)).but(labels=rest)


def _cut(shapes: Shapes, label: str) -> Iterator[Shape]:
    holes = shapely.STRtree(shapes.labelled(label).geometry)
    for shape in shapes.where(lambda shape: shape.label != label):
        left = without(shape, holes.geometries[holes.query(shape.geometry, "intersects")])
        if left is None:
            warn(f"shapes of {shape.label!r} that {label!r} covers wholly are left out")
        else:
            yield left


def without(shape: Shape, holes: geo.Geometries) -> Shape | None:
    """What some holes leave of a shape, if anything. Points and lines are not cut."""
    if shape.type not in AREAS or not len(holes):
        return shape
    rest = geo.areal(shape.geometry.difference(shapely.union_all(holes)))
    if rest.is_empty:
        return None
    is_cut = rest.area < shape.geometry.area
    return shape.but(type=ShapeType.POLYGON, geometry=rest, angle=0.0) if is_cut else shape
