"""Detection: how many of the objects were found, and how many shapes are extra."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Self

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.shapes import NO_SHAPES, Shape, ShapeType
from goldseed.gold.state import State
from goldseed.grading.areas import areas_of
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ShapeCheck, ShapeMetricCheck
from goldseed.grading.checks.verdicts import verdicts
from goldseed.grading.comparison import ShapeComparison, duplicate, each_shape, without
from goldseed.grading.credit import Scale, itemised, no_faults, reaches
from goldseed.grading.detection import average_precision
from goldseed.grading.matching import Pairs, assign, candidates
from goldseed.grading.metrics import ShapesByItem, Tally, count, covered
from goldseed.grading.misses import Miss, miss_at


class Recall(ShapeMetricCheck, frozen=True, kw_only=True):
    """The share of the objects that were found. Extra shapes cost credit."""

    each_label: bool = False
    """Whether every class must reach the threshold by itself."""

    def judge(self, found: ShapesByItem) -> Finding:
        comparison, judged = self.compare(found), self.judged
        hits = Counter(pair.right.label for pair in self.judged_pairs(comparison))
        totals, extras = Counter(shape.label for shape in judged.values()), comparison.tally.extra
        recalls = [hits.total() / totals.total()]
        if self.each_label:
            recalls = [hits[label] / total for label, total in totals.items()]
        earned = float(np.minimum(recalls, self.scale.full).mean()) - extras / count(self.gold)
        words = (
            f"{hits.total()} of {totals.total()} found, {extras} extra: {'lowest ' * self.each_label}recall"
        )
        misses = (
            miss for miss in comparison.misses() if miss.yours or (miss.item, miss.subject.id) in judged
        )
        return self.scale.finding(min(recalls), words, misses, earned=earned)


class RegionsCovered(ShapeMetricCheck, frozen=True, kw_only=True):
    """The share of the regions that are mostly covered, however the solver divided its shapes."""

    least: float = 0.5
    """The share of a region's area that must be covered."""

    by_area = True

    def judge(self, found: ShapesByItem) -> Finding:
        drawn = {item: covered(found.get(item, NO_SHAPES)) for item in self.gold}
        misses = []
        for (item, _), region in self.judged.items():
            part = region.geometry.intersection(drawn[item]).area / region.geometry.area
            if not reaches(part, self.least):
                why = f"You covered {part:.0%} of this region, and {self.least:.0%} is needed."
                misses.append(miss_at(item, None, region, "missed", why))
        return itemised("regions covered", len(self.judged), misses, scale=self.scale)


class Precision(ShapeMetricCheck, frozen=True, kw_only=True):
    """The share of the solver's shapes that are on an object of their own."""

    def judge(self, found: ShapesByItem) -> Finding:
        comparison = self.compare(found)
        tally, misses = comparison.tally, (miss for miss in comparison.misses() if miss.yours)
        precision = tally.precision if tally.hits else 0
        return self.scale.finding(precision, f"{tally.extra} extra shapes: precision", misses)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return shape, shape


class NoDuplicates(Precision, frozen=True, kw_only=True):
    """No object has a second shape on it."""

    guard: bool = True

    def judge(self, found: ShapesByItem) -> Finding:
        misses: list[Miss] = []
        for item, extras in ShapeComparison(found, self.gold, self.criterion).extra.items():
            twins = np.unique(candidates(extras, self.gold[item], self.criterion).found)
            misses += (duplicate(item, shape) for shape in extras.take(twins))
        return Finding.whether(not misses, f"{len(misses)} duplicates", misses)


class ShapeCount(ShapeMetricCheck, frozen=True, kw_only=True):
    """There are as many shapes as objects, give or take `tolerance`."""

    tolerance: float = 0
    in_proportion: bool = False
    """Whether too few shapes lose no credit here, since the check that this rests on charges for them."""

    def judge(self, found: ShapesByItem) -> Finding:
        comparison, wanted = self.compare(found), count(self.gold)
        drawn = comparison.tally.hits + comparison.tally.extra
        # A shape that is merely off its object changes no count.
        misses = (miss.but(slight=True) for miss in comparison.misses() if not (miss.right and miss.yours))
        close = drawn > 0 and abs(drawn - wanted) <= self.tolerance
        finding = Finding.whether(close, f"{drawn} shapes for {wanted} objects", misses)
        return finding.but(credit=1.0) if self.in_proportion and drawn < wanted else finding


class AveragePrecision(ShapeMetricCheck, frozen=True, kw_only=True):
    """Mask AP at the criterion's IoU. A solver's own scores are not used."""

    def judge(self, found: ShapesByItem) -> Finding:
        unscored = {item: shapes.but(score=None) for item, shapes in found.items()}
        precision = average_precision(unscored, self.gold, self.criterion.iou, self.ignore)
        misses = (miss.but(slight=True) for miss in self.compare(found).misses())
        return self.scale.finding(precision, "AP", misses)


class LesionsFound(ShapeCheck, frozen=True, kw_only=True):
    """Lesion-level F1. A lesion is hit by one outline whose centre lies in it, or in a hole of it."""

    scale: Scale

    def _tally(self, found: ShapesByItem) -> tuple[Tally, list[Miss]]:
        lacking, spare = list[Miss](), list[Miss]()
        for item, lesions in self.gold.items():
            outlines = areas_of(found.get(item, NO_SHAPES))
            centres = geo.as_array(shapely.Point(geo.point_inside(shape.geometry)) for shape in outlines)
            tree = shapely.STRtree([geo.filled(lesion.geometry) for lesion in lesions])
            i, j = tree.query(centres, "intersects")
            hits = assign(Pairs(i, j, np.ones(len(i))))
            why = "None of your outlines has its centre in this lesion."
            lacking += (miss_at(item, None, lesion, "missed", why) for lesion in without(lesions, hits.gold))
            spare += (duplicate(item, shape) for shape in outlines.take(np.setdiff1d(i, hits.found)))
            why = "The centre of this outline lies in no lesion of the gold."
            spare += (miss_at(item, shape, None, "extra", why) for shape in without(outlines, i))
        return Tally(count(self.gold) - len(lacking), len(spare), len(lacking)), lacking + spare

    def above(self, *free: ShapesByItem) -> Self:
        """The same check, earning only above the best of some answers that take no work."""
        return self.but(scale=self.scale.above(max(self._tally(answer)[0].f1 for answer in free)))

    def judge(self, found: ShapesByItem) -> Finding:
        tally, misses = self._tally(found)
        words = f"{tally.hits} of {count(self.gold)} found, {tally.extra} extra: F1"
        return self.scale.finding(tally.f1, words, misses)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The smallest lesions overlooked, one more than a pass allows."""
        found = self.own(self.answer.read(solved))
        for least in np.sort(np.concatenate([shapes.areas for shapes in found.values()])):
            found = {item: shapes.take(shapes.areas > least) for item, shapes in found.items()}
            if not self.judge(found).met:
                break
        return self.redrawn(solved, found)


class ShapeTypesPresent(ShapeMetricCheck, frozen=True, kw_only=True):
    """The one answer holds every label in the type of shape that its gold has. Any shapes will do."""

    guard: bool = True

    def judge(self, found: ShapesByItem) -> Finding:
        lacking = sorted(_types(self.gold) - _types(found))
        return no_faults((f"it has no {name}" for name in lacking), "it has boxes and outlines")


def _types(by_item: ShapesByItem) -> set[str]:
    shapes = (shape for _, shape in each_shape(by_item))
    return {shape.label + (" boxes" if shape.type is ShapeType.BOX else " outlines") for shape in shapes}


class EmptiesReviewed(ShapeMetricCheck, frozen=True, kw_only=True):
    """Each picture with nothing on it was submitted, with no shapes."""

    @property
    def applies(self) -> bool:
        return not all(self.gold.values())

    def measure(self, evidence: Evidence) -> Finding:
        work, submitted = self.answer.read(evidence), verdicts(evidence.capture.project(self.answer.project))
        empties, wrong = [item for item, shapes in self.gold.items() if not shapes], []
        why = "This picture is empty, and had to be submitted with no shapes."
        for item in empties:
            if drawn := work.get(item):
                wrong.append(Miss("extra", why, item, yours=drawn))
            elif item not in submitted:
                wrong.append(Miss("not submitted", why, item))
        return itemised("submitted with no box", len(empties), wrong, scale=self.scale).but(work=work)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A box on one of them."""
        empty = next(item for item, shapes in self.gold.items() if not shapes)
        box = Shape.box((10, 10, 50, 50), self.labels[0], id="a")
        return self.answer.edited(solved, empty, lambda _: [box])
