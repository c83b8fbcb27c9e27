"""Checks of shapes that the solver was given to sort: into classes, or into confirmed and deleted.

The gold holds them as given, each with the label that it should end with, or none if it should go.
"""

from __future__ import annotations

from typing import Literal

import numpy as np

from goldseed.gold.shapes import NO_SHAPES
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ShapeCheck
from goldseed.grading.checks.decisions import Classified, false_kept, true_rejected
from goldseed.grading.checks.shapes import Kept
from goldseed.grading.comparison import ShapeComparison, by_item, each_shape
from goldseed.grading.credit import Scale
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import ShapesByItem, count
from goldseed.grading.misses import Miss, added, changed, miss_at, quoted

_ANY_LABEL = Criterion(labels=False)


def _one_too_many(allowed: float) -> int:
    return int(allowed + 1e-9) + 1


class Accuracy(Classified, frozen=True, kw_only=True):
    """The share of shapes in their right class, where a pass also earns full credit."""

    criterion: Criterion = _ANY_LABEL
    target: float | None = None

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more left without a class than a pass allows."""
        pairs = self.compare(self.answer.read(solved)).pairs
        work = [(pair.item, pair.yours) for pair in pairs]
        for index in rng.permutation(len(pairs))[: _one_too_many(len(pairs) * (1 - self.share))]:
            work[index] = pairs[index].item, pairs[index].right.but(label="")
        return self.redrawn(solved, by_item(work))


class Unmoved(Kept, frozen=True, kw_only=True):
    """The outlines are as they were given, whatever their labels, and none was added."""

    criterion: Criterion = _ANY_LABEL
    tolerance: float = 1.0
    """In pixels. Some applications round to whole ones."""
    may_go: bool = False
    """Whether deleting a shape is part of the task."""

    def changes(self, found: ShapesByItem) -> tuple[int, list[Miss]]:
        comparison = self.compare(found)
        misses = [added(item, shape) for item, shape in each_shape(comparison.extra)]
        if not self.may_go:
            misses += (changed(item, None, shape) for item, shape in each_shape(comparison.missed))
        total = len(comparison.pairs) + len(misses)
        for item, yours, given, _ in comparison.pairs:
            if not given.geometry.hausdorff_distance(yours.geometry) <= self.tolerance:
                misses.append(changed(item, yours, given))
        return total, misses

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One nudged."""
        item, shape, _, _ = self.compare(self.answer.read(solved)).pairs[0]
        return self.answer.replaced(solved, item, shape, shape.shifted(3 * self.tolerance, 0))


class CandidateCheck(ShapeCheck, frozen=True, kw_only=True):
    """True candidates are confirmed by giving them `label`."""

    label: str
    criterion: Criterion = _ANY_LABEL

    flaw_outcome = "mended"

    def shown_gold(self) -> ShapesByItem:
        return {item: shapes.labelled(self.label) for item, shapes in self.gold.items()}


class Confirmation(CandidateCheck, frozen=True, kw_only=True):
    """Precision or recall of the candidates that were confirmed.

    Confirming all has perfect recall, and confirming one may have perfect precision. So each scales
    the other: precision earns by the share that was confirmed, recall by precision above chance.
    """

    by: Literal["precision", "recall"]
    scale: Scale

    def _errors(self, comparison: ShapeComparison) -> tuple[list[Miss], list[Miss]]:
        """The true candidates that were not confirmed, and the other shapes that were."""
        lost = [
            true_rejected(*place) for place in each_shape(comparison.missed) if place[1].label == self.label
        ]
        false = [added(*place) for place in each_shape(comparison.extra) if place[1].label == self.label]
        for item, yours, right, _ in comparison.pairs:
            if right.label == self.label != yours.label:
                lost.append(true_rejected(item, right))
            elif yours.label == self.label != right.label:
                false.append(false_kept(item, yours))
        return lost, false

    def judge(self, found: ShapesByItem) -> Finding:
        (lost, false), true = self._errors(self.compare(found)), count(self.shown_gold())
        hits = true - len(lost)
        confirmed = hits + len(false)
        precision, chance = hits / max(confirmed, 1), self.scale.but(baseline=true / count(self.gold))
        if self.by == "precision":
            finding = chance.finding(precision, f"{hits} of the {confirmed} confirmed are true:", false)
            return finding.but(credit=finding.credit * self.scale.credit(confirmed / true))
        finding = self.scale.finding(
            hits / true, f"{hits} of the {true} true candidates are confirmed:", lost
        )
        return finding.but(credit=finding.credit * chance.credit(precision))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more true candidate deleted, or false one confirmed, than a pass allows."""
        comparison, threshold = self.compare(self.answer.read(solved)), self.scale.threshold
        kept = [(pair.item, pair.yours) for pair in comparison.pairs]
        if self.by == "recall":
            del kept[: _one_too_many(len(kept) * (1 - threshold))]
        else:
            false = each_shape(comparison.missed)[: _one_too_many(len(kept) * (1 / threshold - 1))]
            kept += ((item, shape.but(label=self.label)) for item, shape in false)
        return self.redrawn(solved, dict.fromkeys(self.gold, NO_SHAPES) | by_item(kept))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = self.answer.lazily(solved, lambda item, given: given.but(label=self.label))
        return {**super().tricks(solved), "accept all": every}


class RestDeleted(CandidateCheck, frozen=True, kw_only=True):
    """No shape is left but those with `label`."""

    def judge(self, found: ShapesByItem) -> Finding:
        why = f"This shape was neither confirmed as {quoted(self.label)} nor deleted."
        left = [(item, shape) for item, shape in each_shape(found) if shape.label != self.label]
        misses = (miss_at(item, shape, None, "undecided", why) for item, shape in left)
        return Finding.whether(not left, f"{len(left)} shapes are left outside {self.label}", misses)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One rejected candidate left where it was."""
        item, gone = each_shape(self.compare(self.answer.read(solved)).missed)[0]
        given = solved.start.project(self.answer.project).current()[item]
        return self.answer.edited(
            solved, item, lambda own: own + given.where(lambda shape: shape.id == gone.id)
        )
