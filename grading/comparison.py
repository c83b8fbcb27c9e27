"""A solver's shapes matched to gold once, for both the grade and its evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.grading.credit import reaches
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Criterion, Indices, assign, candidates, match, single_points
from goldseed.grading.metrics import ShapesByItem, Tally, matchings
from goldseed.grading.misses import DUPLICATE, Miss, extra, misfit, miss_at, missed, named, wrong_value

NEARBY = 0.05
"""The least agreement by which a wrong shape is still taken for an attempt at an object."""
_POINT_REACH = 6.0
"""Pixels within which a point is taken to be on a look-alike."""


class ShapePair(NamedTuple):
    item: str
    yours: Shape
    right: Shape
    quality: float


def without(shapes: Shapes, indices: Indices) -> Shapes:
    return shapes.take(np.setdiff1d(np.arange(len(shapes)), indices))


def each_shape(work: ShapesByItem) -> list[tuple[str, Shape]]:
    return [(item, shape) for item, shapes in work.items() for shape in shapes]


def by_item(places: Iterable[tuple[str, Shape]]) -> dict[str, Shapes]:
    """The reverse of `each_shape`."""
    work = defaultdict(list)
    for item, shape in places:
        work[item].append(shape)
    return {item: Shapes(shapes) for item, shapes in work.items()}


def begun(gold: ShapesByItem, work: ShapesByItem) -> dict[str, Shapes]:
    """The gold of the items on which the work has a shape."""
    return {item: shapes for item, shapes in gold.items() if work.get(item)}


class ShapeComparison:
    """The matched pairs, and by item the `extra` and `missed` shapes."""

    def __init__(
        self,
        found: ShapesByItem,
        gold: ShapesByItem,
        criterion: Criterion,
        ignore: ShapesByItem | None = None,
        by_id: bool = False,
    ) -> None:
        self.criterion = criterion
        self.extra: dict[str, Shapes] = {}
        self.missed: dict[str, Shapes] = {}
        self._matched: dict[str, tuple[Shapes, Shapes, list[float]]] = {}
        for item, yours, (pairs, spare, lacking) in matchings(found, gold, criterion, ignore, by_id):
            right = gold.get(item, NO_SHAPES)
            self.extra[item], self.missed[item] = yours.take(spare), right.take(lacking)
            self._matched[item] = yours.take(pairs.found), right.take(pairs.gold), pairs.quality.tolist()

    @cached_property
    def pairs(self) -> list[ShapePair]:
        pairs: list[ShapePair] = []
        for item, columns in self._matched.items():
            pairs += (ShapePair(item, *row) for row in zip(*columns, strict=True))
        return pairs

    @cached_property
    def tally(self) -> Tally:
        qualities = [quality for _, _, column in self._matched.values() for quality in column]
        spare, lacking = sum(map(len, self.extra.values())), sum(map(len, self.missed.values()))
        return Tally(len(qualities), spare, lacking, sum(qualities))

    def attempts(self, item: str) -> tuple[list[ShapePair], Shapes, Shapes]:
        """The extra shapes that lie on a missed object, each with it. Then the other extra and missed."""
        spare, lacking = self.extra[item], self.missed[item]
        anyhow = self.criterion.but(labels=False, attributes=())
        tried = assign(candidates(spare, lacking, anyhow, min(NEARBY, anyhow.iou)))
        pairs = [ShapePair(item, spare[i], lacking[j], iou) for i, j, iou in zip(*tried, strict=True)]
        return pairs, without(spare, tried.found), without(lacking, tried.gold)

    def misses(self) -> Iterator[Miss]:
        """All that did not match, in words."""
        for item, (_, matched, _) in self._matched.items():
            attempts, spare, lacking = self.attempts(item)
            for attempt in attempts:
                yield from self._faults(*attempt)
            yield from (missed(item, shape) for shape in lacking)
            twins = np.unique(candidates(spare, matched, self.criterion).found)
            yield from (duplicate(item, shape) for shape in spare.take(twins))
            yield from (extra(item, shape) for shape in without(spare, twins))

    def _faults(self, item: str, yours: Shape, right: Shape, quality: float) -> Iterator[Miss]:
        criterion = self.criterion
        if criterion.labels and yours.label != right.label:
            yield wrong_value(item, yours, right)
        for name in criterion.attributes:
            if name in right.attributes and yours.attributes.get(name) != right.attributes[name]:
                yield wrong_value(item, yours, right, name)
        if reaches(quality, criterion.iou):
            return
        if right.type is ShapeType.POINT:
            gap = yours.geometry.distance(right.geometry)
            why = f"Your point is {gap:.1f} px from its object, and must be within {criterion.radius:.1f} px."
            yield miss_at(item, yours, right, "off its object", why)
        else:
            yield misfit(item, yours, right, quality).but(needed=f"A match needs {criterion.iou:g}.")


def duplicate(item: str, yours: Shape) -> Miss:
    return miss_at(item, yours, None, DUPLICATE, f"This object has a second {named(yours)}. Keep one.")


def is_mended(flaw: Flaw, work: ShapesByItem, criterion: Criterion) -> bool:
    """Whether a flaw's right shapes are in the work, and its wrong ones are not, under any label."""
    shapes, place = work.get(flaw.item, NO_SHAPES), (flaw.right + flaw.wrong).union().envelope
    near = single_points(shapes.take(shapely.dwithin(place, shapes.geometry, criterion.radius)))
    _, others, lacking = match(near, flaw.right, criterion)
    standing = match(near.take(others), flaw.wrong, criterion.but(labels=False, attributes=())).pairs
    return not len(lacking) and not len(standing.found)


def lookalike_under(shape: Shape, lookalikes: Shapes) -> Shape | None:
    """The look-alike that covers most of a shape."""
    place = _footprint(shape)
    for lookalike in lookalikes.take(shapely.dwithin(place, lookalikes.geometry, _POINT_REACH)):
        if 2 * _footprint(lookalike).intersection(place).area > place.area:
            return lookalike
    return None


def _footprint(shape: Shape) -> Geometry:
    return shape.geometry if shape.type in AREAS else shape.geometry.buffer(_POINT_REACH)
