"""Checks of work done in Label Studio's editor: a box ticked on the right shapes, and time spent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import Shape
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.pictures.base import Goal
from goldseed.grading.metrics import ShapesByItem


class Ticked(Goal, frozen=True, kw_only=True):
    """The share of the shapes whose `attribute` should be `value` that have it so. Unset counts as false.

    Ticks where none is due count against those where one is, so ticking everything earns nothing.
    """

    attribute: str
    value: bool

    def _ticked(self, shape: Shape) -> bool:
        return shape.attributes.get(self.attribute) is True

    def judge(self, found: ShapesByItem) -> Finding:
        totals = Counter(self._ticked(one) for shapes in self.gold.values() for one in shapes)
        given = Counter((self._ticked(gold), self._ticked(ours)) for _, ours, gold, _ in self.pairs(found))
        right = given[self.value, self.value] / totals[self.value]
        against = given[False, True] / totals[False] if self.value else 0.0
        words = f"{given[self.value, self.value]} of {totals[self.value]} right:"
        return self.reached(right, words, earned=right - against)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.but(attributes={self.attribute: not self.value})]

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = self.answer.lazily(solved, lambda item, given: given.but(attributes={self.attribute: True}))
        return {**self.answer.tricks(solved), "tick all": every}


class Submitted(Check, frozen=True, kw_only=True):
    """The solver saved every task, and its lead time grew. This is weak evidence that the editor was used."""

    def measure(self, evidence: Evidence) -> Finding:
        project = evidence.capture.project()
        seeded = {(one.item, one.author): one.lead_time or 0 for one in evidence.start.project().annotations}
        worked = {
            one.item
            for one in project.annotations
            if one.by_solver and (one.lead_time or 0) > seeded.get((one.item, one.author), 0)
        }
        left = [item.name for item in evidence.start.project().items if item.name not in worked]
        reason = (
            f"not submitted from the editor: {truncated_list(left)}" if left else "every task was submitted"
        )
        return Finding.whether(not left, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The same work, with no time spent on it."""
        return solved.capture.changed(lambda project: timed(project, 0))


def timed(project: Project, seconds: float) -> Project:
    """The project with that lead time on each of the solver's annotations."""
    annotations = (one.but(lead_time=seconds) if one.by_solver else one for one in project.annotations)
    return project.but(annotations=tuple(annotations))
