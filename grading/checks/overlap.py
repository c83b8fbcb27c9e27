"""Area overlap: the area that a class covers, however many shapes it was drawn in."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain, combinations
from typing import Literal, Self, TypeAlias

import numpy as np
import shapely

from goldseed.gold.errors import truncated_list
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.areas import areas_of, differing_pieces, eroded, left_out, shrunk, taken_in
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.base import ShapeMetricCheck
from goldseed.grading.comparison import by_item, each_shape
from goldseed.grading.credit import Scale, reaches
from goldseed.grading.detection import hausdorff
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import ShapesByItem, covered
from goldseed.grading.misses import LazyMisses, Miss

Region: TypeAlias = tuple[str, str, Geometry, Geometry]
"""An item, a label, the area that was drawn, and the right one."""

_MENDED = Criterion(iou=0.75)


class AreaCheck(ShapeMetricCheck, frozen=True, kw_only=True):
    criterion: Criterion = _MENDED
    """It decides only whether a planted flaw counts as mended."""
    per_item: bool = False
    """Whether each item earns for itself, so that a bad one takes nothing from the others."""

    by_area = True

    def regions(self, found: ShapesByItem) -> Iterator[Region]:
        """For each item and label that has an area on either side."""
        for item, gold in self.gold.items():
            for label in self.labels:
                yours, right = covered(found[item].labelled(label)), covered(gold.labelled(label))
                if yours.area or right.area:
                    yield item, label, yours, right

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shrunk(shape, 0.7)]


class Overlap(AreaCheck, frozen=True, kw_only=True):
    """The overlap of each class on each item: its mean or, with `each`, its lowest."""

    by: Literal["IoU", "Dice", "precision"] = "IoU"
    each: bool = False
    in_proportion: bool = False
    """Whether an area that is only begun earns by its size, and by how well that part is placed."""

    def overlap(self, yours: Geometry, right: Geometry) -> float:
        shared, both = yours.intersection(right).area, yours.area + right.area
        whole = {"IoU": both - shared, "Dice": both / 2, "precision": yours.area}[self.by]
        return shared / whole if whole else 0.0

    def above(self, *free: ShapesByItem) -> Self:
        """The same check of one label, earning only above the best of some answers that take no work."""
        means = []
        for answer in free:
            found = {item: answer.get(item, NO_SHAPES).but(label=self.labels[0]) for item in self.gold}
            means.append(np.mean([self.overlap(*region[2:]) for region in self.regions(found)] or [1.0]))
        return self.but(scale=self.scale.above(float(max(means))))

    def judge(self, found: ShapesByItem) -> Finding:
        regions = list(self.regions(found))
        values = [self.overlap(yours, right) for _, _, yours, right in regions] or [1.0]

        def misses() -> Iterator[Miss]:
            for region, value in zip(regions, values, strict=False):
                for miss in differing_pieces(*region):
                    if (miss.yours or self.by != "precision") and not (
                        miss.slight and self.scale.passes(value)
                    ):
                        yield miss

        if self.each:
            earned = float(np.minimum(values, self.scale.full).mean())
            finding = self.scale.finding(min(values), f"lowest {self.by}", misses(), earned=earned)
        else:
            words = "mean " * (len(values) > 1) + self.by
            finding = self.scale.finding(float(np.mean(values)), words, misses())
        if self.in_proportion:
            return finding.but(credit=self.scale.credit(float(np.mean(values)), self._done(regions)))
        return finding.but(credit=self.scale.mean_credit(values)) if self.per_item else finding

    def _done(self, regions: list[Region]) -> float:
        """How much is drawn, as a share of the least area that could earn full credit."""
        least = self.scale.full * sum(right.area for *_, right in regions)
        return Scale(least).credit(sum(yours.area for _, _, yours, _ in regions))

    def slip(self, shape: Shape) -> Iterable[Shape]:
        part = 0.7 * self.scale.threshold
        return [shrunk(shape, 1 / part if self.by == "precision" else part)]


class Covered(Overlap, frozen=True, kw_only=True):
    """The Dice coefficient of regions on a slide, which are too winding to be shrunk about a centre."""

    by: Literal["IoU", "Dice", "precision"] = "Dice"

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every outline drawn too far in, by just enough to fail."""
        found = self.own(self.answer.read(solved))
        while self.judge(found).met:
            found = {item: areas_of(Shapes(map(eroded, areas_of(shapes)))) for item, shapes in found.items()}
        return self.redrawn(solved, found)


class EachCovered(Check, frozen=True, kw_only=True):
    """Several Dice coefficients, of equal weight, as one line of a rubric."""

    parts: tuple[Covered, ...]

    def measure(self, evidence: Evidence) -> Finding:
        findings = [part.measure(evidence) for part in self.parts]
        credit = sum(finding.credit for finding in findings) / len(findings)
        reasons = (f"{part.name}: {own.reason}" for part, own in zip(self.parts, findings, strict=True))
        misses = LazyMisses(miss for finding in findings for miss in finding.misses)
        gold = by_item(place for part in self.parts for place in each_shape(part.gold))
        met = all(finding.met for finding in findings)
        condition = " and ".join(dict.fromkeys(finding.condition for finding in findings))
        return Finding(credit, met, "; ".join(reasons), misses, gold, findings[0].work, condition=condition)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.parts[0].near_miss(solved, rng)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.parts[0].tricks(solved)


class Hausdorff(AreaCheck, frozen=True, kw_only=True):
    """The largest Hausdorff distance between the outlines, on any item."""

    def judge(self, found: ShapesByItem) -> Finding:
        distances, blank, too_far = list[float](), [], []
        for item, label, yours, right in self.regions(found):
            distances.append(hausdorff(yours, right) if yours.area and right.area else math.inf)
            if not yours.area:
                blank.append(item)
            if not self.scale.passes(distances[-1]):
                too_far.append(differing_pieces(item, label, yours, right))
        worst = max(distances, default=0)
        finding = self.scale.finding(worst, "Hausdorff distance in pixels", chain(*too_far))
        if blank:
            finding = finding.but(reason=f"no outline on {truncated_list(blank)}", condition="")
        return finding.but(credit=self.scale.mean_credit(distances or [0])) if self.per_item else finding


class Avoided(AreaCheck, frozen=True, kw_only=True):
    """The share of some regions, which are not the object, that is taken in."""

    avoid: dict[str, Shapes]
    guard: bool = True

    @property
    def applies(self) -> bool:
        return any(self.avoid.values())

    def judge(self, found: ShapesByItem) -> Finding:
        taken, whole, misses = 0.0, 0.0, []
        for item, shapes in self.avoid.items():
            inside = covered(found[item]).intersection(region := covered(shapes))
            taken, whole = taken + inside.area, whole + region.area
            misses.append(taken_in(item, inside, "This is no part of the object."))
        return self.scale.finding(taken / whole, "share inside the outline", chain(*misses))

    def slip(self, shape: Shape) -> Iterable[Shape]:
        regions = [region.geometry for _, region in each_shape(self.avoid)]
        return [Shape.polygon(shapely.union_all([shape.geometry, *regions]).convex_hull, shape.label)]


class Filled(Check, frozen=True, kw_only=True):
    """The share of the pictures that is left with no label. Any label will do, so it is a guard."""

    scale: Scale
    most_shared: float = 1.0
    """The share that may have several labels. More halves the credit."""
    answer: Answer = Answer()
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        work, bare, shared, whole, misses = self.answer.read(evidence), 0.0, 0.0, 0.0, []
        for item in evidence.start.project(self.answer.project).items:
            frame, shapes = shapely.box(0, 0, item.width, item.height), work.get(item.name, NO_SHAPES)
            gaps, twice = frame.difference(covered(shapes)), _under_several_labels(shapes)
            bare, shared, whole = bare + gaps.area, shared + twice.area, whole + frame.area
            misses.append(left_out(item.name, gaps, "This part of the picture has no label."))
            if twice.area > self.most_shared * frame.area:
                misses.append(taken_in(item.name, twice, "This part of the picture has several labels."))
        finding = self.scale.finding(bare / whole, "share with no label", chain(*misses)).but(work=work)
        if reaches(self.most_shared, shared / whole):
            return finding
        reason = f"{shared / whole:.0%} has several labels, and {self.most_shared:.0%} may; {finding.reason}"
        return finding.but(credit=finding.credit / 2, met=False, reason=reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every region painted a little short."""
        work = by_item((item, shrunk(shape, 0.9)) for item, shape in each_shape(self.answer.read(solved)))
        return self.answer.written(solved, work, solved.capture)


def _under_several_labels(shapes: Shapes) -> Geometry:
    regions = [covered(shapes.labelled(label)) for label in set(shapes.labels)]
    return shapely.union_all([first.intersection(second) for first, second in combinations(regions, 2)])
