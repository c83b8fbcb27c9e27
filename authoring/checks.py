"""Live checks. An edit costs a second look at the shapes that it changed, and at no others.

    Problem            When                                        Mending
    crosses itself     the outline is not valid                    fills it even-odd
    sliver             a part is under half a pixel wide           removes the part
    duplicate          same class and IoU 0.9, or within 2 pixels  deletes one
    exclusive overlap  by more than a square pixel                 trims one
    outside the image  by more than 0.01 pixel                     clips it
    disputed           curators disagree                           keeps the shape

Saving also repairs an outline that crosses itself. A missing class or attribute is the
curator's to decide, and mending all leaves disputes alone.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.authoring import reshaping
from goldseed.authoring.shape_index import Rows, ShapeIndex, Slots
from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, Shape, Shapes
from goldseed.grading.agreement import DISPUTED
from goldseed.grading.matching import iou

DUPLICATE_IOU = 0.9
DUPLICATE_DISTANCE = 2.0
"""Pixels, for points, lines and skeletons."""
LEAST_OVERLAP = 1.0
"""Square pixels. Neighbours that share an edge overlap by a rounding error."""
MARGIN = 0.01
"""How many pixels a shape may pass the image's edge by."""


class ProblemKind(StrEnum):
    CROSSING = "Crosses itself"
    SLIVER = "Sliver"
    DUPLICATE = "Duplicate"
    OVERLAP = "Exclusive classes overlap"
    OUTSIDE = "Outside the image"
    NO_CLASS = "No class"
    UNSET = "Attribute not set"
    UNSETTLED = "Unsettled disagreement"


class Problem(NamedTuple):
    kind: ProblemKind
    ids: tuple[str, ...]
    """One shape, or two in the order of the file."""
    place: Bounds


class Rules(NamedTuple):
    """What the classes ask of their shapes."""

    exclusive: frozenset[str]
    required: dict[str, list[str]]
    """By class: the attributes that need a value. A note may be empty, and a checkbox unticked."""

    @classmethod
    def of(cls, labels: Iterable[Label]) -> Rules:
        exclusive, required = set(), {}
        for label in labels:
            if label.exclusive:
                exclusive.add(label.name)
            needed = [
                a.name for a in label.attributes if a.type not in ("text", "checkbox") and a.default is None
            ]
            if needed:
                required[label.name] = needed
        return cls(frozenset(exclusive), required)

    def unset(self, shape: Shape) -> list[str]:
        return [name for name in self.required.get(shape.label, ()) if shape.attributes.get(name, "") == ""]


class Checker:
    """The problems of one image. Shapes wait in a queue, which `work` takes a little at a time."""

    def __init__(self, item: Item, index: ShapeIndex, labels: Iterable[Label]) -> None:
        self._index = index
        self._frame = shapely.box(0, 0, item.width, item.height) if item.width else None
        self.rules = Rules.of(labels)
        self._problems: dict[Problem, None] = {}
        self._by_id: defaultdict[str, list[Problem]] = defaultdict(list)
        self._waiting = dict.fromkeys(shape.id for shape in index.shapes())

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def touched(self, ids: Iterable[str]) -> None:
        for id in ids:
            self._waiting[id] = None
            for problem in self._by_id.pop(id, ()):
                self._problems.pop(problem, None)

    def work(self, most: int | None = None) -> Checker:
        """Check some of the waiting shapes, or all. Those edited last come first."""
        ids = list(islice(reversed(self._waiting), most))
        for id in ids:
            del self._waiting[id]
        slots = np.sort(self._index.slots(id for id in ids if id in self._index))
        for problem in (*self._alone(self._index.shapes(slots)), *self._in_pairs(slots)):
            self._problems[problem] = None
            for id in problem.ids:
                self._by_id[id].append(problem)
        return self

    def _alone(self, shapes: Shapes) -> Iterator[Problem]:
        for shape in shapes:
            if DISPUTED in shape.attributes:
                yield Problem(ProblemKind.UNSETTLED, (shape.id,), _place(shape.geometry))
            if self.rules.unset(shape):
                yield Problem(ProblemKind.UNSET, (shape.id,), _place(shape.geometry))
            if not shape.label:
                yield Problem(ProblemKind.NO_CLASS, (shape.id,), _place(shape.geometry))
        areas = shapes.where(lambda shape: shape.type in AREAS)
        valid = shapely.is_valid(areas.geometry)
        for shape in areas.take(~valid):
            yield Problem(ProblemKind.CROSSING, (shape.id,), _crossing(shape.geometry))
        areas = areas.take(valid)
        parts, owners = shapely.get_parts(areas.geometry, return_index=True)
        thin = reshaping.is_sliver(parts)
        for owner, part in dict(zip(owners[thin], parts[thin], strict=True)).items():
            yield Problem(ProblemKind.SLIVER, (areas[owner].id,), part.bounds)
        if self._frame is not None:
            edges = shapely.bounds(shapes.geometry)
            beyond = (edges[:, :2] < -MARGIN) | (edges[:, 2:] > np.add(self._frame.bounds[2:], MARGIN))
            for shape in shapes.take(beyond.any(axis=1)):
                yield Problem(ProblemKind.OUTSIDE, (shape.id,), shape.geometry.bounds)

    def _in_pairs(self, slots: Slots) -> Iterator[Problem]:
        rows = self._index.rows
        slots = slots[~np.isnan(rows["bounds"][slots, 0])]
        reach = np.array([-1, -1, 1, 1]) * DUPLICATE_DISTANCE
        asked, others = self._index.pairs(geo.boxes(rows["bounds"][slots] + reach))
        pairs = np.unique(np.sort([slots[asked], others], axis=0)[:, slots[asked] != others], axis=1)
        older, newer = rows[pairs[0]], rows[pairs[1]]
        same = older["label"] == newer["label"]
        alike = same & _could_be_twins(older, newer)
        for first, second in zip(older["shape"][alike], newer["shape"][alike], strict=True):
            if _twins(first, second):
                yield Problem(ProblemKind.DUPLICATE, (first.id, second.id), second.geometry.bounds)
        exclusive = np.array([name in self.rules.exclusive for name in self._index.names], dtype=bool)
        rivals = ~same & exclusive[older["label"]] & exclusive[newer["label"]]
        rivals &= (older["area"] > 0) & (newer["area"] > 0)
        for first, second in zip(older["shape"][rivals], newer["shape"][rivals], strict=True):
            shared = geo.areal(reshaping.region(first).intersection(reshaping.region(second)))
            if shared.area > LEAST_OVERLAP:
                yield Problem(ProblemKind.OVERLAP, (first.id, second.id), shared.bounds)


def _place(geometry: Geometry) -> Bounds:
    return (0.0, 0.0, 0.0, 0.0) if geometry.is_empty else geometry.bounds


def _crossing(polygon: Geometry) -> Bounds:
    """GEOS names the place in its reason, as in "Self-intersection[5 5]"."""
    found = re.search(r"\[(\S+) (\S+)\]", shapely.is_valid_reason(polygon))
    return shapely.Point(float(found[1]), float(found[2])).bounds if found else _place(polygon)


def _could_be_twins(older: Rows, newer: Rows) -> NDArray[np.bool_]:
    """A quick test on bounds and areas, which spares nearly every pair of neighbours the exact one."""
    first, second = older["bounds"], newer["bounds"]
    shared = (np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])).clip(0)
    most = np.minimum(shared.prod(axis=1), np.minimum(older["area"], newer["area"]))
    return np.asarray(most >= DUPLICATE_IOU * np.maximum(older["area"], newer["area"]))


def _twins(first: Shape, second: Shape) -> bool:
    if first.type in AREAS and second.type in AREAS:
        return bool(iou(reshaping.region(first), reshaping.region(second)) >= DUPLICATE_IOU)
    return first.type is second.type and (
        first.geometry.hausdorff_distance(second.geometry) <= DUPLICATE_DISTANCE
    )
