"""Checks of objects drawn one by one: how many were found, how well, and under which label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.pictures.base import Goal, shrunk
from goldseed.grading.detection import angle_error, average_precision, contour_distance
from goldseed.grading.matching import candidates
from goldseed.grading.metrics import ShapesByItem, count, matchings, share


class Recalled(Goal, frozen=True, kw_only=True):
    """The share of the objects that were found. Extra shapes cost credit."""

    each_label: bool = False
    """Whether every class must reach the mark by itself."""

    def judge(self, found: ShapesByItem) -> Finding:
        wanted = self.judged
        hits = Counter(gold.label for item, _, gold, _ in self.pairs(found) if (item, gold.id) in wanted)
        totals, extra = Counter(one.label for one in wanted.values()), self.tally(found).extra
        recalls = [hits[label] / total for label, total in totals.items()]
        if not self.each_label:
            recalls = [hits.total() / totals.total()]
        earned = float(np.minimum(recalls, self.mark).mean())
        words = (
            f"{hits.total()} of {totals.total()} found, {extra} extra: {'lowest ' * self.each_label}recall"
        )
        return self.reached(min(recalls), words, earned=earned - extra / count(self.gold))


class Precise(Goal, frozen=True, kw_only=True):
    """The share of the solver's shapes that are on an object of their own."""

    def judge(self, found: ShapesByItem) -> Finding:
        result = self.tally(found)
        return self.reached(result.precision if result.hits else 0, f"{result.extra} extra shapes: precision")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return shape, shape


class Unduplicated(Goal, frozen=True, kw_only=True):
    """No object has a second shape on it."""

    guard: bool = True

    def judge(self, found: ShapesByItem) -> Finding:
        twins = 0
        for item, shapes, matching in matchings(found, self.gold, self.criterion):
            twins += len(set(candidates(shapes.take(matching.extra), self.gold[item], self.criterion).found))
        return Finding.whether(twins == 0, f"{twins} duplicates")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return shape, shape


class Counted(Goal, frozen=True, kw_only=True):
    """There are as many shapes as objects, give or take `tolerance`."""

    tolerance: float = 0

    def judge(self, found: ShapesByItem) -> Finding:
        result, wanted = self.tally(found), count(self.gold)
        drawn = result.hits + result.extra
        return Finding.whether(
            drawn > 0 and abs(drawn - wanted) <= self.tolerance, f"{drawn} drawn, of {wanted}"
        )


class Tight(Goal, frozen=True, kw_only=True):
    """The mean IoU of the shapes that match an object or, with `each`, the lowest."""

    each: bool = False
    sharp: bool = True

    def judge(self, found: ShapesByItem) -> Finding:
        wanted = self.judged
        ious = [iou for item, _, gold, iou in self.pairs(found) if (item, gold.id) in wanted] or [0.0]
        return self.reached(*((min(ious), "lowest IoU") if self.each else (float(np.mean(ious)), "mean IoU")))

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shrunk(shape, (self.criterion.iou + self.mark) / 2)]


class Aligned(Goal, frozen=True, kw_only=True):
    """Each matched shape's long axis lies within `degrees` of its object's."""

    degrees: float

    def judge(self, found: ShapesByItem) -> Finding:
        errors = [angle_error(ours.geometry, gold.geometry) for _, ours, gold, _ in self.pairs(found)]
        worst = max(errors, default=90.0)
        return Finding.whether(worst <= self.degrees, f"the worst angle is {worst:.1f} degrees off")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [Shape.box(shape.bounds, shape.label, angle=(shape.angle + self.degrees + 1) % 360)]


class Hugged(Goal, frozen=True, kw_only=True):
    """Each matched outline lies, on average, within `pixels` of its object's edge."""

    pixels: float

    def judge(self, found: ShapesByItem) -> Finding:
        distances = [contour_distance(ours.geometry, gold.geometry) for _, ours, gold, _ in self.pairs(found)]
        worst = max(distances, default=np.inf)
        return Finding.whether(worst <= self.pixels, f"the worst outline is {worst:.1f} px off, on average")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [Shape.polygon(shape.geometry.convex_hull.buffer(self.pixels), shape.label)]


class Unconfused(Goal, frozen=True, kw_only=True):
    """Of the shapes on an object, under `limit` have another class's label. The criterion ignores labels."""

    limit: float

    def judge(self, found: ShapesByItem) -> Finding:
        confused = [ours.label != gold.label for _, ours, gold, _ in self.pairs(found)]
        rate = share(sum(confused), len(confused))
        return Finding.whether(rate < self.limit, f"{sum(confused)} of {len(confused)} have the wrong class")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.but(label=self.labels[self.labels.index(shape.label) - 1])]


class Numbered(Goal, frozen=True, kw_only=True):
    """Each matched shape has a value of `attribute` that no other shape on its picture has."""

    attribute: str

    def judge(self, found: ShapesByItem) -> Finding:
        uses = Counter((item, self._value(one)) for item, shapes in found.items() for one in shapes)
        values = [(item, self._value(ours)) for item, ours, _, _ in self.pairs(found)]
        distinct = sum(bool(value[1]) and uses[value] == 1 for value in values)
        return self.reached(distinct / max(len(values), 1), f"{distinct} of {len(values)} have their own id:")

    def _value(self, shape: Shape) -> str:
        return str(shape.attributes.get(self.attribute, "")).strip()

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.but(attributes={self.attribute: "1"})]


class AveragePrecision(Goal, frozen=True, kw_only=True):
    """Mask AP at the criterion's IoU. A solver's own scores are not used."""

    def judge(self, found: ShapesByItem) -> Finding:
        unscored = {item: shapes.but(score=None) for item, shapes in found.items()}
        return self.reached(average_precision(unscored, self.gold, self.criterion.iou, self.ignore), "AP")


class Combined(Goal, frozen=True, kw_only=True):
    """The one answer holds every label in the type of shape that its gold has. Any shapes will do."""

    guard: bool = True

    def judge(self, found: ShapesByItem) -> Finding:
        wanted, drawn = (_types(sheets) for sheets in (self.gold, found))
        lacking = ", ".join(
            sorted(f"{label} {'boxes' if box else 'outlines'}" for label, box in wanted - drawn)
        )
        return Finding.whether(
            not lacking, f"it has no {lacking}" if lacking else "it has boxes and outlines"
        )


def _types(sheets: ShapesByItem) -> set[tuple[str, bool]]:
    return {(one.label, one.type is ShapeType.BOX) for shapes in sheets.values() for one in shapes}


class EmptiesReviewed(Goal, frozen=True, kw_only=True):
    """Each picture with nothing on it was submitted, with no shapes."""

    @property
    def applies(self) -> bool:
        return not all(self.gold.values())

    def measure(self, evidence: Evidence) -> Finding:
        found = self.answer.read(evidence)
        submitted = {
            one.item for one in evidence.capture.project(self.answer.project).annotations if one.by_solver
        }
        empties = [item for item, shapes in self.gold.items() if not shapes]
        right = sum(item in submitted and not found.get(item, NO_SHAPES) for item in empties)
        return self.reached(right / len(empties), f"{right} of {len(empties)} submitted with no box:")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A box on one of them."""
        empty = next(item for item, shapes in self.gold.items() if not shapes)
        return self.answer.edited(
            solved, empty, lambda _: [Shape.box((10, 10, 50, 50), self.labels[0], id="a")]
        )
