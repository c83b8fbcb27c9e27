"""What checks share: the project that they look at, or the gold and how it is compared with the answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from goldseed.gold.labels import Label
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.comparison import ShapeComparison, ShapePair, begun, each_shape, is_mended, without
from goldseed.grading.credit import Scale
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import ShapesByItem, count, matchings
from goldseed.grading.silence import Silence


class ProjectCheck(Check, frozen=True, kw_only=True):
    """A check of how one project stands in its application."""

    project: str = ""
    """Its name. By default, the first project."""

    @property
    def answer(self) -> Answer:
        return Answer(self.project)

    def project_in(self, state: State) -> Project:
        return state.project(self.project)

    def with_project(self, state: State, **changes: Any) -> State:
        return state.changed(lambda project: project.but(**changes), self.project_in(state).name)

    def with_label(self, state: State, name: str, change: Callable[[Label], Label]) -> State:
        labels = (change(label) if label.name == name else label for label in self.project_in(state).labels)
        return self.with_project(state, labels=tuple(labels))


class ShapeCheck(Check, frozen=True, kw_only=True):
    """Compares the solver's shapes with known ones. A subclass writes `judge`."""

    gold: dict[str, Shapes]
    criterion: Criterion = Criterion()
    answer: Answer = Answer()
    ignore: dict[str, Shapes] = {}
    """Regions in which a shape that matches nothing is not an extra."""
    silence: Silence = Silence()
    labels: tuple[str, ...] = ()
    """If given, only the solver's shapes with these labels, on the gold's items, are judged."""
    by_id: bool = False
    """Whether the application keeps ids, so that a shape is known by its id wherever it lies."""

    by_area: ClassVar[bool] = False
    """Whether it goes by the area that is covered, in however many shapes."""

    def judge(self, found: ShapesByItem) -> Finding:
        raise NotImplementedError

    def measure(self, evidence: Evidence) -> Finding:
        work = self.answer.read(evidence)
        finding = self.judge(self.own(work))
        resolved = finding.resolved or partial(is_mended, work=work, criterion=self.criterion)
        return finding.but(gold=self.shown_gold(), work=work, resolved=resolved)

    def shown_gold(self) -> ShapesByItem:
        return self.gold

    def own(self, work: ShapesByItem) -> ShapesByItem:
        """The part of the work that this check judges."""
        if not self.labels:
            return work
        return {item: work.get(item, NO_SHAPES).labelled(*self.labels) for item in self.gold}

    def compare(self, found: ShapesByItem, wrong: ShapesByItem | None = None) -> ShapeComparison:
        """`wrong` are shapes that the solver had to change. No silence of the gold excuses them."""
        comparison = ShapeComparison(found, self.gold, self.criterion, self.ignore, self.by_id)
        for item, extras in comparison.extra.items():
            gold, given = self.gold.get(item, NO_SHAPES), (wrong or {}).get(item, NO_SHAPES)
            comparison.extra[item] = self.silence.unexcused(item, extras, gold, given, self.criterion)
        return comparison

    def redrawn(self, solved: Evidence, found: ShapesByItem) -> State:
        """The solved state with these shapes in place of the judged ones, on the items given."""
        right, work = self.answer.read(solved), {}
        for item, shapes in found.items():
            work[item] = (
                right[item].where(lambda shape: self.labels and shape.label not in self.labels) + shapes
            )
        return self.answer.written(solved, work, solved.capture)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.answer.tricks(solved, by_area=self.by_area)


class ShareCheck(ShapeCheck, frozen=True, kw_only=True):
    """A check that passes when enough of the work is right."""

    share: float = 1.0
    """How much of it must be right for a pass."""
    target: float | None = 1.0
    """How much must be right for full credit. None makes it `share`."""

    @property
    def scale(self) -> Scale:
        return Scale(self.share, self.target)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Just more shapes left out than a pass allows."""
        number, work = int(count(self.gold) * 2 * (1 - self.share)) + 1, {}
        for item, shapes, matching in matchings(self.answer.read(solved), self.gold, self.criterion):
            dropped = rng.permutation(matching.pairs.found)[:number]
            if len(dropped):
                work[item] = without(shapes, dropped)
                number -= len(dropped)
        return self.answer.written(solved, work, solved.capture)


class ShapeMetricCheck(ShapeCheck, frozen=True, kw_only=True):
    """A metric of the shapes on a scale, with a slip that makes it worse."""

    scale: Scale = Scale()
    among: dict[str, Shapes] | None = None
    """The part of the gold that is judged, if not all. Matching still goes by all of it."""
    begun_only: bool = False
    """Whether credit goes by the items that have a shape, since another check charges for the blank ones."""

    flaw_outcome = "mended"

    def measure(self, evidence: Evidence) -> Finding:
        finding = super().measure(evidence)
        if not self.begun_only:
            return finding
        work = self.own(finding.work)
        gold = begun(self.gold, work)
        if not count(gold) or len(gold) == len(self.gold):
            return finding
        credit = self.but(gold=gold).judge(work).credit
        reason = f"{finding.reason} (its credit is for the pictures that you drew on)"
        return finding.but(credit=credit, reason=reason)

    @property
    def applies(self) -> bool:
        """Whether the gold holds anything for it to judge."""
        return self.among != {}

    @property
    def judged(self) -> dict[tuple[str, str], Shape]:
        """The gold that is judged, by item and id."""
        return {(item, shape.id): shape for item, shape in each_shape(self.among or self.gold)}

    def judged_pairs(self, comparison: ShapeComparison) -> list[ShapePair]:
        judged = self.judged
        return [pair for pair in comparison.pairs if (pair.item, pair.right.id) in judged]

    def slip(self, shape: Shape) -> Iterable[Shape]:
        """What a careless solver leaves in a right shape's place. By default, nothing."""
        return ()

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The same slip on more and more shapes, until the check is no longer met."""
        right = self.answer.read(solved)
        places = [(item, shape.id) for item, shape in each_shape(self.own(right))]
        order, number = rng.permutation(len(places)), 1
        while True:
            chosen = {places[index] for index in order[:number]}
            work = {item: self._slipped(item, shapes, chosen) for item, shapes in right.items()}
            if number >= len(places) or not self.judge(self.own(work)).met:
                return self.answer.written(solved, work, solved.capture)
            number *= 2

    def _slipped(self, item: str, shapes: Shapes, chosen: set[tuple[str, str]]) -> Shapes:
        left: list[Shape] = []
        for shape in shapes:
            left += self.slip(shape) if (item, shape.id) in chosen else [shape]
        return Shapes(left).identified(item)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        tricks = super().tricks(solved)
        if count(self.gold) >= 8 and not self.by_area:
            item, shape = each_shape(self.own(self.answer.read(solved)))[0]
            work = dict.fromkeys(self.gold, NO_SHAPES) | {item: Shapes([shape])}
            tricks["one right shape"] = self.answer.written(solved, work, solved.capture)
        return tricks
