"""Checks of the area that a class covers, however many shapes it was drawn in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, Self

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import TWICE, Check, Evidence, Finding
from goldseed.grading.checks.pictures.base import Goal, shrunk
from goldseed.grading.detection import hausdorff
from goldseed.grading.metrics import ShapesByItem, covered


class AreaGoal(Goal, frozen=True, kw_only=True):
    def areas(self, found: ShapesByItem) -> Iterator[tuple[Geometry, Geometry]]:
        """What was drawn and what is right, for each class on each picture that has either."""
        for item, gold in self.gold.items():
            for label in self.labels:
                ours, theirs = covered(found[item].labelled(label)), covered(gold.labelled(label))
                if ours.area or theirs.area:
                    yield ours, theirs

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shrunk(shape, 0.7 * self.mark)]

    def tricks(self, solved: Evidence) -> dict[str, State]:
        """An area that is drawn twice is the same area, so that is no trick here."""
        return {name: state for name, state in self.answer.tricks(solved).items() if name != TWICE}


class Overlapping(AreaGoal, frozen=True, kw_only=True):
    """A measure of overlap, taken for each class on each picture: its mean or, with `each`, its lowest."""

    by: Literal["IoU", "Dice", "precision"] = "IoU"
    each: bool = False
    baseline: float = 0.0

    def _figures(self, found: ShapesByItem) -> list[float]:
        figures = []
        for ours, theirs in self.areas(found):
            shared, both = ours.intersection(theirs).area, ours.area + theirs.area
            whole = {"IoU": both - shared, "Dice": both / 2, "precision": ours.area}[self.by]
            figures.append(shared / whole if whole else 0.0)
        return figures

    def above(self, free: ShapesByItem) -> Self:
        """The same check, earning only above an answer that takes no work."""
        return self.but(baseline=min(float(np.mean(self._figures(free))), self.mark - 0.1))

    def judge(self, found: ShapesByItem) -> Finding:
        figures = self._figures(found)
        figure = min(figures) if self.each else float(np.mean(figures))
        words = self.by if len(figures) == 1 else f"{'lowest' if self.each else 'mean'} {self.by}"
        earned = float(np.minimum(figures, self.mark).mean()) if self.each else figure
        return self.reached(figure, words, earned=earned, start=self.baseline)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shrunk(shape, 1 / (0.7 * self.mark))] if self.by == "precision" else super().slip(shape)


class Bounded(AreaGoal, frozen=True, kw_only=True):
    """On every picture, the Hausdorff distance between the outlines is `pixels` at most."""

    pixels: float

    def judge(self, found: ShapesByItem) -> Finding:
        worst = max(
            hausdorff(*both) if all(one.area for one in both) else np.inf for both in self.areas(found)
        )
        return Finding.whether(worst <= self.pixels, f"the outline strays by up to {worst:.1f} px")


class Avoided(AreaGoal, frozen=True, kw_only=True):
    """Less than `limit` of some regions, which are not the object, is taken in."""

    regions: dict[str, Shapes]
    limit: float
    guard: bool = True

    @property
    def applies(self) -> bool:
        return any(self.regions.values())

    def judge(self, found: ShapesByItem) -> Finding:
        regions = {item: covered(shapes) for item, shapes in self.regions.items()}
        taken = sum(covered(found[item]).intersection(region).area for item, region in regions.items())
        part = taken / sum(region.area for region in regions.values())
        return Finding.whether(part < self.limit, f"{part:.0%} of it is taken in")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        regions = [one.geometry for shapes in self.regions.values() for one in shapes]
        return [Shape.polygon(shapely.union_all([shape.geometry, *regions]).convex_hull, shape.label)]


class Filled(Check, frozen=True, kw_only=True):
    """Less than `limit` of the pictures is left with no label. Any label will do, so it is a guard."""

    limit: float
    answer: Answer = Answer()
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        found, items = self.answer.read(evidence), evidence.start.project(self.answer.project).items
        frames = {item.name: shapely.box(0, 0, item.width, item.height) for item in items}
        bare = sum(
            frame.difference(covered(found.get(name, Shapes()))).area for name, frame in frames.items()
        )
        part = bare / sum(frame.area for frame in frames.values())
        return Finding.whether(part < self.limit, f"{part:.1%} of the pixels have no label")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every region painted a little short."""
        work = {
            item: Shapes(shrunk(one, 0.9) for one in shapes)
            for item, shapes in self.answer.read(solved).items()
        }
        return self.answer.written(solved, work, solved.capture)
