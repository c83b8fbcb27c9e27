"""Which of several curators' shapes are attempts at the same object or region, and how they differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np
import shapely

from goldseed.gold.geometry import Bounds, areal
from goldseed.gold.items import Gold, Item
from goldseed.gold.shapes import AREAS, NO_SHAPES, SPANS, Record, Shape, Shapes, ShapeType, stable_id
from goldseed.grading.matching import Criterion, Indices, iou, match

DISPUTED = "disputed"
"""The attribute of a consensus shape that no majority stands behind. It says what is in dispute."""
SAME_OBJECT = 0.2
"""The least IoU at which two outlines are taken for attempts at one object."""

SAME_PLACE = 0.3
"""Where one curator's outline covers so much of another's, the two can only be judged together."""
LEAST_REGION = 10_000
"""Square pixels. On a slide, an outline of this size is a region and no cell."""

_FREEHAND = frozenset({ShapeType.POLYGON, ShapeType.MASK})
_PARTS = "(parts)"
"""The attribute that says how many shapes were joined into a version."""

Difference: TypeAlias = Literal["presence", "class", "outline", "attributes", "parts"]


class Tolerance(Record, frozen=True):
    iou: float = 0.7
    """Two outlines of an object agree from this IoU upwards."""
    radius: float = 10.0
    """Pixels within which two points agree. Lines and skeletons are widened by it, and compared by IoU."""


@dataclass(frozen=True)
class MarkedObject:
    """One object or region, as each curator marked it."""

    item: str
    id: str
    """That of its shape in the consensus."""
    versions: tuple[Shape | None, ...]
    difference: Difference | None
    """None if everyone agrees."""
    verdict: Shape | None
    """The version that most agree with."""
    decided: bool
    """Whether they are more than half."""
    parts: tuple[MarkedObject, ...] = ()
    """Where curators divided a region differently: its shapes. Each of `versions` is then their union."""

    @property
    def ids(self) -> list[str]:
        """Those that its shapes can have in the consensus."""
        return [part.id for part in self.parts or (self,)]

    def shapes_of(self, curator: int) -> Shapes:
        """One curator's version, under the ids of the consensus."""
        marked = ((part.id, part.versions[curator]) for part in self.parts or (self,))
        return Shapes(undisputed(shape).but(id=id, relations=()) for id, shape in marked if shape)

    @property
    def bounds(self) -> Bounds | None:
        return Shapes(filter(None, self.versions)).bounds


def undisputed(shape: Shape) -> Shape:
    return shape.but(attributes={name: value for name, value in shape.attributes.items() if name != DISPUTED})


def marked_objects(item: str, golds: list[Gold], tolerance: Tolerance) -> Iterator[MarkedObject]:
    """Each curator's shapes in turn are matched to the objects known so far, or start new ones."""
    groups: list[list[Shape | None]] = []
    known = NO_SHAPES
    for curator, gold in enumerate(golds):
        shapes = gold.shapes.get(item, NO_SHAPES)
        extents = Shapes(_extent(shape, tolerance.radius) for shape in shapes)
        partners = _partners(extents, known, tolerance.radius)
        for index, shape in enumerate(shapes):
            if index not in partners:
                groups.append([None] * len(golds))
            groups[partners.get(index, -1)][curator] = shape
        known += (extent for index, extent in enumerate(extents) if index not in partners)
    seen: Counter[str] = Counter()
    for versions in groups:
        # The id comes from the shapes themselves, so it holds in whatever order the curators are named.
        content = "/".join(sorted(shape.label + shape.geometry.wkb_hex for shape in versions if shape))
        seen[content] += 1
        yield _compared(item, stable_id("consensus", content, seen[content]), tuple(versions), tolerance)


def _partners(shapes: Shapes, known: Shapes, radius: float) -> dict[int, int]:
    """Shapes of one class pair off first, so that a close neighbour of another does not come between."""
    alike = match(shapes, known, Criterion(SAME_OBJECT, radius))
    rest = match(shapes.take(alike.extra), known.take(alike.missed), Criterion(SAME_OBJECT, radius, False))
    found = np.concatenate([alike.pairs.found, alike.extra[rest.pairs.found]])
    partners = np.concatenate([alike.pairs.gold, alike.missed[rest.pairs.gold]])
    return dict(zip(found.tolist(), partners.tolist(), strict=True))


def _extent(shape: Shape, radius: float) -> Shape:
    """The shape or, where matching knows nothing of its type, an area that stands for it."""
    if shape.type in AREAS | SPANS or shape.type is ShapeType.POINT:
        return shape
    # All tags stand at one place outside the image.
    outline = shapely.box(-2, -2, -1, -1) if shape.geometry.is_empty else shape.geometry.buffer(radius)
    return shape.but(type=ShapeType.POLYGON, geometry=outline)


def _likeness(first: Shape, second: Shape, radius: float) -> float:
    if first.type is ShapeType.POINT:
        return 1.0  # or they would not have been matched
    outlines = (_extent(shape, radius).geometry for shape in (first, second))
    if first.type in SPANS:
        outlines = (span.buffer(1, cap_style="flat") for span in outlines)
    return float(iou(*outlines))


def _compared(item: str, id: str, versions: tuple[Shape | None, ...], tolerance: Tolerance) -> MarkedObject:
    support, likeness = [1] * len(versions), [0.0] * len(versions)
    differences: list[Difference] = []
    for (i, first), (j, second) in combinations(enumerate(versions), 2):
        alike = _likeness(first, second, tolerance.radius) if first and second else 0.0
        difference = _difference(first, second, alike >= tolerance.iou)
        differences += [difference] if difference else []
        for curator in (i, j):
            support[curator] += difference is None
            likeness[curator] += alike
    best = max(range(len(versions)), key=lambda i: (support[i], versions[i] is not None, likeness[i]))
    decided = 2 * support[best] > len(versions)
    verdict = versions[best] if decided else versions[best] or next(filter(None, versions))
    return MarkedObject(item, id, versions, differences[0] if differences else None, verdict, decided)


def _difference(first: Shape | None, second: Shape | None, same_outline: bool) -> Difference | None:
    if first is None or second is None:
        return None if first is second else "presence"
    if first.label != second.label:
        return "class"
    if not same_outline:
        return "outline"
    if first.attributes.get(_PARTS) != second.attributes.get(_PARTS):
        return "parts"
    differ = any(second.attributes.get(name, value) != value for name, value in first.attributes.items())
    return "attributes" if differ else None


def regions_joined(
    objects: list[MarkedObject], item: Item, exclusive: Collection[str], tolerance: Tolerance
) -> list[MarkedObject]:
    """The objects, where those that divide one place in different ways have become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, second = _sharing_a_place(objects, exclusive)
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(objects),) * 2)
    groups: dict[int, list[MarkedObject]] = {}
    for group, marked in zip(connected_components(links, directed=False)[1], objects, strict=True):
        groups.setdefault(group, []).append(marked)
    return [
        _joined(parts, item, exclusive, tolerance) if len(parts) > 1 else parts[0]
        for parts in groups.values()
    ]


def _sharing_a_place(objects: list[MarkedObject], exclusive: Collection[str]) -> tuple[Indices, Indices]:
    """Pairs of objects, one of them disputed, where two curators' outlines of one class overlap."""
    rows = [
        (index, curator, shape)
        for index, marked in enumerate(objects)
        for curator, shape in enumerate(marked.versions)
        if shape and shape.type in (AREAS if shape.label in exclusive else _FREEHAND)
    ]
    owners, curators = np.array([row[:2] for row in rows], np.intp).reshape(-1, 2).T
    shapes = Shapes(row[2] for row in rows)
    disputed = np.flatnonzero([objects[owner].difference is not None for owner in owners])
    i, j = shapely.STRtree(shapes.geometry).query(shapes.geometry[disputed])
    i = disputed[i]
    rivals = (owners[i] != owners[j]) & (curators[i] != curators[j]) & (shapes.labels[i] == shapes.labels[j])
    i, j = i[rivals], j[rivals]
    shared = shapely.area(shapely.intersection(shapes.geometry[i], shapes.geometry[j]))
    linked = shared > SAME_PLACE * np.minimum(shapes.areas[i], shapes.areas[j])
    return owners[i[linked]], owners[j[linked]]


def _joined(
    parts: list[MarkedObject], item: Item, exclusive: Collection[str], tolerance: Tolerance
) -> MarkedObject:
    """A region is compared by the area that it covers. Objects must also agree in number."""
    versions: list[Shape | None] = []
    for marked in zip(*(part.versions for part in parts), strict=True):
        shapes = Shapes(filter(None, marked))
        if not shapes:
            versions.append(None)
            continue
        union = areal(shapes.union())
        label = ", ".join(shapes.labels) if len(set(shapes.labels)) > 1 else shapes[0].label
        attributes = {name: value for shape in shapes for name, value in shape.attributes.items()}
        versions.append(Shape.polygon(union, label, attributes=attributes | {_PARTS: len(shapes)}))
    largest = max(filter(None, versions), key=lambda shape: shape.geometry.area)
    if largest.label in exclusive or (item.media == "slide" and largest.geometry.area >= LEAST_REGION):
        versions = [shape and shape.but(attributes=shape.attributes | {_PARTS: 1}) for shape in versions]
    return replace(_compared(item.name, parts[0].id, tuple(versions), tolerance), parts=tuple(parts))
