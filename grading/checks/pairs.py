"""Metrics over matched pairs: how well the objects that were found are drawn and labelled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from goldseed.gold.shapes import Shape
from goldseed.gold.state import State
from goldseed.grading.areas import shrunk
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ShapeMetricCheck
from goldseed.grading.comparison import ShapePair, each_shape
from goldseed.grading.credit import informedness, itemised
from goldseed.grading.detection import angle_error, contour_distance
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import Miss, misfit, miss_at, quoted, wrong_value

_NOTHING_DRAWN = "none of the objects that it measures is drawn"


class PairMetric(ShapeMetricCheck, frozen=True, kw_only=True):
    """The mean of a value over the pairs or, with `each`, the worst. A subclass gives the value."""

    each: bool = False

    metric: ClassVar[str]
    mistake: ClassVar[str] = "off its object"

    def value(self, pair: ShapePair) -> float:
        raise NotImplementedError

    def miss(self, pair: ShapePair, value: float) -> Miss:
        """The evidence for a pair whose value would not pass."""
        why = f"Its {self.metric} is {value:.1f}, and must be {self.scale.bound} {self.scale.threshold:g}."
        return miss_at(*pair[:3], self.mistake, why)

    def judge(self, found: ShapesByItem) -> Finding:
        rising = self.scale.bound == "at least"
        rated = [(self.value(pair), pair) for pair in self.judged_pairs(self.compare(found))]
        rated.sort(key=lambda entry: entry[0], reverse=not rising)
        if not rated:
            return Finding.whether(False, _NOTHING_DRAWN)
        overall = rated[0][0] if self.each else float(np.mean([value for value, _ in rated]))
        misses = (self.miss(pair, value) for value, pair in rated if not self.scale.passes(value))
        return self.scale.finding(overall, f"{'worst' if self.each else 'mean'} {self.metric}", misses)


class MeanIoU(PairMetric, frozen=True, kw_only=True):
    metric = "IoU"

    def value(self, pair: ShapePair) -> float:
        return pair.quality

    def miss(self, pair: ShapePair, value: float) -> Miss:
        needed = f"{'Each' if self.each else 'The mean'} must reach {self.scale.threshold:g}."
        return misfit(*pair).but(slight=True, needed=needed if self.required else "")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shrunk(shape, (self.criterion.iou + self.scale.threshold) / 2)]


class AngleError(PairMetric, frozen=True, kw_only=True):
    """The angle between the long axes of a shape and its object."""

    each: bool = True

    metric = "angle error in degrees"
    mistake = "wrong angle"

    def value(self, pair: ShapePair) -> float:
        return angle_error(pair.yours.geometry, pair.right.geometry)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [Shape.box(shape.bounds, shape.label, angle=(shape.angle + self.scale.threshold + 1) % 360)]


class ContourDistance(PairMetric, frozen=True, kw_only=True):
    """How far an outline lies from its object's edge, on average."""

    each: bool = True

    metric = "contour distance in pixels"
    mistake = "rough outline"

    def value(self, pair: ShapePair) -> float:
        return contour_distance(pair.yours.geometry, pair.right.geometry)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [Shape.polygon(shape.geometry.convex_hull.buffer(self.scale.threshold), shape.label)]


class ClassConfusion(PairMetric, frozen=True, kw_only=True):
    """The share of shapes with another class's label. The criterion should ignore labels."""

    metric = "rate of wrong classes"

    def value(self, pair: ShapePair) -> float:
        return float(pair.yours.label != pair.right.label)

    def miss(self, pair: ShapePair, value: float) -> Miss:
        return wrong_value(*pair[:3])

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.but(label=self.labels[self.labels.index(shape.label) - 1])]


class UniqueIds(ShapeMetricCheck, frozen=True, kw_only=True):
    """Each matched shape has a value of `attribute` that no other shape on its picture has."""

    attribute: str

    def _id(self, shape: Shape) -> str:
        return str(shape.attributes.get(self.attribute, "")).strip()

    def judge(self, found: ShapesByItem) -> Finding:
        uses = Counter((item, self._id(shape)) for item, shape in each_shape(found))
        pairs, wrong = self.compare(found).pairs, []
        for item, yours, _, _ in pairs:
            if not (id := self._id(yours)):
                wrong.append(miss_at(item, yours, None, "no id", f"This has no {self.attribute}."))
            elif uses[item, id] > 1:
                why = f"Another shape also has the {self.attribute} {quoted(id)}."
                wrong.append(miss_at(item, yours, None, "shared id", why))
        if not pairs:
            return Finding.whether(False, _NOTHING_DRAWN)
        return itemised("have their own id", len(pairs), wrong, scale=self.scale)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.but(attributes={self.attribute: "1"})]


class Ticked(ShapeMetricCheck, frozen=True, kw_only=True):
    """The share of the shapes whose `attribute` should be `value` that have it so. Unset counts as false.

    Ticks where none is due count against those where one is, so ticking everything earns nothing.
    """

    attribute: str
    value: bool

    def _ticked(self, shape: Shape) -> bool:
        return shape.attributes.get(self.attribute) is True

    def judge(self, found: ShapesByItem) -> Finding:
        totals = Counter(self._ticked(shape) for _, shape in each_shape(self.gold))
        hits, false_ticks, misses = 0, 0, []
        for item, yours, right, _ in self.compare(found).pairs:
            given, wanted = self._ticked(yours), self._ticked(right)
            hits += given == wanted == self.value
            false_ticks += given and not wanted
            if given != wanted and (self.value or given):
                shown = right.but(attributes={self.attribute: wanted})
                misses.append(wrong_value(item, yours, shown, self.attribute))
        wanted_total = totals[self.value]
        earned = informedness(hits, wanted_total, false_ticks, totals[False]) if self.value else None
        words = f"{hits} of {wanted_total} right:"
        return self.scale.finding(hits / wanted_total, words, misses, earned=earned)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.but(attributes={self.attribute: not self.value})]

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = self.answer.lazily(solved, lambda item, given: given.but(attributes={self.attribute: True}))
        return {**self.answer.tricks(solved), "tick all": every}
