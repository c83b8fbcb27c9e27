"""Regions of exclusive classes share their borders as they are drawn."""

from __future__ import annotations

import shapely

from goldseed.authoring import reshaping
from goldseed.authoring.checks import LEAST_OVERLAP
from goldseed.authoring.document import GoldDocument
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, Shape, Shapes


def make_room(
    document: GoldDocument, item: str, label: str, stroke: Geometry, *, push: bool
) -> tuple[Geometry, Shapes]:
    """What is left of a stroke in one class, and the neighbours that gave way to it.

    With `push`, regions of other exclusive classes give way unless they are locked. Without, the stroke does.
    """
    if not document.label(label).exclusive:
        return stroke, Shapes()

    def is_rival(shape: Shape) -> bool:
        other = shape.type in AREAS and shape.label != label and document.label(shape.label).exclusive
        return other and reshaping.region(shape).intersection(stroke).area > LEAST_OVERLAP

    rivals = document.index(item).touching(stroke).where(is_rival)
    if firm := rivals.where(lambda shape: shape.locked or not push):
        wall = shapely.union_all([reshaping.region(shape) for shape in firm])
        stroke = reshaping.trimmed(Shape.polygon(stroke), wall).geometry
    yielding = rivals.where(lambda shape: push and not shape.locked)
    return stroke, Shapes(reshaping.trimmed(shape, stroke) for shape in yielding)
