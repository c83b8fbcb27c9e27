"""Checks of single regions on a slide: which were outlined, left alone, relabelled or cut out."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.formats.aperio.writing import negative_regions
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.areas import areas_of, eroded, mostly_on, shrunk
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.base import ShapeCheck
from goldseed.grading.checks.shapes import Kept
from goldseed.grading.comparison import ShapeComparison, by_item, each_shape
from goldseed.grading.credit import Scale, itemised, reaches
from goldseed.grading.metrics import ShapesByItem, count, covered
from goldseed.grading.misses import Miss, floored, miss_at, quoted
from goldseed.grading.outline_fit import outline_fits

_SLIP_OF_THE_PEN = 0.01
"""A negative region with less than this share of the smallest hole's area is no mistake."""


class EachOutlined(ShapeCheck, frozen=True, kw_only=True):
    """Each region is outlined along its own edge, and nothing else is. Small ones count in full.

    Outlines on the regions to `ignore` count neither way. Any other stray outline cancels a region.
    """

    least: float = 0.65
    """A region with a lower IoU is a mistake, and so is a stray outline."""
    mistakes: int = 0
    """How many a pass allows."""
    scale: Scale = Scale(0.85, target=0.92, baseline=0.4)
    """Each region earns by its IoU. The threshold is for the mean of those that are no mistake."""

    by_area = True

    def judge(self, found: ShapesByItem) -> Finding:
        ious: list[float] = []
        misses: list[Miss] = []
        for item in self.gold:
            for label in self.labels:
                ious += self._compared(item, label, found[item], misses)
        good = [iou for iou in ious if reaches(iou, self.least)]
        strays = sum(not miss.right for miss in misses)
        mean = float(np.mean(good or [0]))
        reason = (
            f"{len(good)} of {len(ious)} regions reach an IoU of {self.least:g}, "
            f"with a mean of {floored(mean)}, and {strays} outlines are extra"
        )
        condition = f"a mean of {self.scale.threshold:g}, and allows {self.mistakes} poor, missed or extra"
        met = len(ious) - len(good) + strays <= self.mistakes and self.scale.passes(mean)
        return Finding(self.scale.mean_credit(ious, against=strays), met, reason, misses, condition=condition)

    def _compared(self, item: str, label: str, found: Shapes, misses: list[Miss]) -> list[float]:
        """The IoU of each region of one label. What is wrong is added to `misses`."""
        regions = self.gold[item].labelled(label)
        known = regions + self.ignore.get(item, NO_SHAPES).labelled(label)
        fits = outline_fits(covered(found.labelled(label)), known)
        for region, iou, piece in zip(regions, fits.ious, fits.pieces, strict=False):
            if not iou:
                why = f"This region is {quoted(label)}, and you did not outline it as that."
                misses.append(miss_at(item, None, region, "missed", why))
            elif iou < self.scale.full:
                why = f"Your outline does not follow the edge of this region. Its IoU is {floored(iou)}."
                yours, slight = Shape.polygon(piece, label), reaches(iou, self.least)
                misses.append(miss_at(item, yours, region, "rough outline", why, slight=slight))
        why = f"This is not {quoted(label)} in the gold."
        misses += (miss_at(item, Shape.polygon(stray, label), None, "extra", why) for stray in fits.strays)
        return list(map(float, fits.ious[: len(regions)]))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every outline drawn too small."""
        outlines = each_shape(self.own(self.answer.read(solved)))
        return self.redrawn(solved, by_item((item, shrunk(shape, 0.6)) for item, shape in outlines))


class Intact(Kept, frozen=True, kw_only=True):
    """Each region is still outlined where it was, and the outlines on it come to the same area."""

    tolerance: float = 0.01
    """As a share of the region's area."""

    def changes(self, found: ShapesByItem) -> tuple[int, list[Miss]]:
        why, misses = f"This outline was good enough. Its area had to stay within {self.tolerance:.0%}.", []
        for item, region in each_shape(self.gold):
            outlines = areas_of(found[item])
            area = shapely.area(outlines.geometry[mostly_on(outlines, region.geometry)]).sum()
            if abs(area / region.geometry.area - 1) > self.tolerance:
                misses.append(miss_at(item, None, region, "changed", why))
        return count(self.gold), misses

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One of them trimmed."""
        item, region = each_shape(self.gold)[0]
        found = self.own(self.answer.read(solved))[item]
        on = mostly_on(found, region.geometry)
        return self.redrawn(solved, {item: found.take(~on) + map(eroded, found.take(on))})


class Relabelled(ShapeCheck, frozen=True, kw_only=True):
    """Each region has moved to the check's one label from `was`. Any other shape moved there cancels one."""

    was: str

    def measure(self, evidence: Evidence) -> Finding:
        work, (label,) = self.answer.read(evidence), self.labels
        found = {item: areas_of(shapes) for item, shapes in self.own(work).items()}
        comparison = ShapeComparison(found, self.gold, self.criterion.but(labels=False))
        unmoved = each_shape(comparison.missed)
        for item, _, region, _ in comparison.pairs:
            if mostly_on(Shapes([region]), covered(work[item].labelled(self.was))).all():
                unmoved.append((item, region))
        why = f"This region is not {quoted(self.was)}, and had to move to {quoted(label)}."
        wrong = [miss_at(item, None, region, "wrong class", why) for item, region in unmoved]
        why = f"This does not belong in {quoted(label)}."
        stray = [
            miss_at(item, shape, None, "wrong class", why) for item, shape in each_shape(comparison.extra)
        ]
        return itemised(f"moved to {label}", count(self.gold), wrong, stray).but(gold=self.gold, work=work)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One left as it was."""
        item, region = each_shape(self.own(self.answer.read(solved)))[0]
        return self.answer.replaced(solved, item, region, region.but(label=self.was))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = self.answer.lazily(solved, lambda item, given: given.but(label=self.labels[0]))
        return {**super().tricks(solved), "relabel all": every}


class Labelled(Check, frozen=True, kw_only=True):
    """The answer holds areas, each with one of `labels`. Any shape will do, so it is a guard."""

    labels: tuple[str, ...]
    answer: Answer = Answer()
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        work, wanted, wrong = self.answer.read(evidence), " or ".join(self.labels), []
        drawn = each_shape({item: areas_of(shapes) for item, shapes in work.items()})
        if not drawn:
            return Finding.whether(False, "there are no outlines")
        for item, shape in drawn:
            if shape.label not in self.labels:
                why = f"This outline has {quoted(shape.label)} for its label, not {wanted}."
                wrong.append(miss_at(item, shape, None, "wrong class", why))
        return itemised(f"outlines are labelled {wanted}", len(drawn), wrong).but(work=work)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One outline given a label that was not asked for."""
        item, shape = each_shape(self.answer.read(solved))[0]
        return self.answer.replaced(solved, item, shape, shape.but(label=f"not {shape.label}"))


class NegativesUsed(ShapeCheck, frozen=True, kw_only=True):
    """In ImageScope, negative regions in the layer of the check's label cover most of each gold hole.

    Each one that lies mostly on what `should_stay` cancels a hole.
    """

    should_stay: Shapes

    def measure(self, evidence: Evidence) -> Finding:
        file, ((item, holes),) = self.answer.file, self.gold.items()
        negatives = negative_regions(evidence.file(file), file).labelled(*self.labels)
        left = holes.take(~mostly_on(holes, negatives.union()))
        why = f"This hole had to be cut out of {quoted(self.labels[0])} with a negative region."
        wrong = [miss_at(item, None, hole, "hole not cut out", why) for hole in left]
        is_meant = negatives.areas >= _SLIP_OF_THE_PEN * holes.areas.min()
        stray = negatives.take(is_meant & mostly_on(negatives, self.should_stay.union()))
        why = f"This negative region lies on {quoted(self.labels[0])}."
        extras = [miss_at(item, region, None, "wrongly cut out", why) for region in stray]
        return itemised("holes are cut out by negative regions", len(holes), wrong, extras)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Only the outer outlines drawn."""
        outlines = each_shape(self.own(self.answer.read(solved)))
        filled = ((item, shape.but(geometry=geo.filled(shape.geometry))) for item, shape in outlines)
        return self.redrawn(solved, by_item(filled))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {}
