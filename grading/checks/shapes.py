"""Checks that shapes were drawn, mended or left alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding, progress, reaches
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Criterion, candidates, match
from goldseed.grading.metrics import count, matchings, tally

_NEARBY = 0.05
"""The least agreement by which a wrong shape is still taken for an attempt at an object."""


class ShapeCheck(Check, frozen=True, kw_only=True):
    """Holds the solver's shapes against known ones."""

    gold: dict[str, Shapes]
    criterion: Criterion = Criterion()
    answer: Answer = Answer()
    share: float = 1.0
    """How much of it must be right for a pass."""

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.answer.tricks(solved)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Just more shapes left out than a pass allows."""
        return self.without(solved, int(count(self.gold) * 2 * (1 - self.share)) + 1, rng)

    def without(self, solved: Evidence, number: int, rng: np.random.Generator) -> State:
        """The solved state, less `number` of the shapes that match `gold`."""
        work = {}
        for item, shapes, matching in matchings(self.answer.read(solved), self.gold, self.criterion):
            dropped = rng.permutation(matching.pairs.found)[:number]
            if len(dropped):
                work[item] = shapes.take(np.setdiff1d(np.arange(len(shapes)), dropped))
                number -= len(dropped)
        return self.answer.written(solved, work, solved.capture)


class Drawn(ShapeCheck, frozen=True, kw_only=True):
    """Every gold shape is there and nothing else is, measured by F1, whose target is `share`."""

    ignore: dict[str, Shapes] = {}

    def measure(self, evidence: Evidence) -> Finding:
        result = tally(self.answer.read(evidence), self.gold, self.criterion, self.ignore)
        reason = f"{result.hits} of {count(self.gold)} found, {result.extra} extra: F1 {result.f1:.2f}"
        return Finding(progress(result.f1, 0, self.share), reaches(result.f1, self.share), reason)


class Kept(ShapeCheck, frozen=True, kw_only=True):
    """Shapes that were there at the start still are."""

    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        result = tally(self.answer.read(evidence), self.gold, self.criterion)
        reason = f"{result.hits} of {count(self.gold)} still stand"
        return Finding(result.recall, reaches(result.recall, self.share), reason)


class Mended(ShapeCheck, frozen=True, kw_only=True):
    """Each flaw is put right: its gold is matched, and no wrong shape is left on it.

    A new error elsewhere cancels a mended flaw, so that deleting everything earns nothing.
    """

    flaws: tuple[Flaw, ...]
    ignore: dict[str, Shapes] = {}
    baseline: int = 0
    """How many flaws the best constant answer mends."""

    def measure(self, evidence: Evidence) -> Finding:
        return self._finding(*self.errors(evidence))

    def errors(self, evidence: Evidence) -> tuple[list[Flaw], int]:
        """The flaws that are left, and the number of new errors."""
        left: list[Flaw] = []
        damage = 0
        by_item = defaultdict(list)
        for flaw in self.flaws:
            by_item[flaw.item].append(flaw)
        found = self.answer.read(evidence)
        for item, shapes, matching in matchings(found, self.gold, self.criterion, self.ignore):
            gold, flaws = self.gold.get(item, NO_SHAPES), by_item[item]
            owner = {shape.id: index for index, flaw in enumerate(flaws) for shape in flaw.right + flaw.wrong}
            known = gold + (shape for flaw in flaws for shape in flaw.wrong)
            lost = [owner.get(shape.id) for shape in gold.take(matching.missed)]
            stray = [owner.get(id) for id in self._attempts(shapes.take(matching.extra), known)]
            left += [flaws[index] for index in sorted({i for i in lost + stray if i is not None})]
            damage += max(lost.count(None), stray.count(None))  # a moved shape is both lost and stray
        return left, damage

    def _attempts(self, extras: Shapes, known: Shapes) -> Iterator[str]:
        """For each extra shape, the id of the known one that it is most like, or "" if it is like none."""
        pairs = candidates(extras, known, self.criterion.but(labels=False, attributes=()), _NEARBY)
        ranked = pairs.take(np.argsort(pairs.quality, kind="stable"))
        best = dict(zip(ranked.found.tolist(), ranked.gold.tolist(), strict=True))
        return (known[best[index]].id if index in best else "" for index in range(len(extras)))

    def _finding(self, left: list[Flaw], damage: int) -> Finding:
        total = len(self.flaws)
        net = total - len(left) - damage
        reason = f"{total - len(left)} of {total} put right"
        reason += f"; new errors: {damage}" if damage else ""
        reason += f"; left: {truncated_list((flaw.place for flaw in left), 3)}" if left else ""
        return Finding(progress(net, self.baseline, total), reaches(net / total, self.share), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One flaw left as it was."""
        flaw = self.flaws[rng.integers(len(self.flaws))]

        def unmend(shapes: Shapes) -> Shapes:
            return shapes.take(match(shapes, flaw.right, self.criterion).extra) + flaw.wrong

        return self.answer.edited(solved, flaw.item, unmend)
