"""Checks of shapes that the solver was given to sort: into classes, or into confirmed and deleted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding, progress, reaches
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import count, share


class ShapePair(NamedTuple):
    """What became of a given shape. `given` is None for one that was added, `found` for one that is gone."""

    item: str
    given: Shape | None
    found: Shape | None


class GivenCheck(Check, frozen=True, kw_only=True):
    gold: dict[str, Shapes]
    """The shapes as they were given, each with the label that it should end with: none if it should go."""
    answer: Answer = Answer()
    by_id: bool = False
    """Whether the application keeps ids. Shapes that no id pairs are paired by overlap."""

    def fates(self, evidence: Evidence) -> Iterator[ShapePair]:
        sheets = self.answer.read(evidence)
        for item, given in self.gold.items():
            found = sheets.get(item, NO_SHAPES)
            twins = {one.id: index for index, one in enumerate(found)} if self.by_id else {}
            paired = np.array([twins.get(one.id, -1) for one in given], dtype=int)
            yield from (ShapePair(item, one, found[twins[one.id]]) for one in given.take(paired >= 0))
            others = found.take(np.setdiff1d(np.arange(len(found)), paired))
            yield from _by_overlap(item, given.take(paired < 0), others)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.answer.tricks(solved)

    def all_labelled(self, solved: Evidence, label: str) -> State:
        return self.answer.lazily(solved, lambda item, given: given.but(label=label))

    def rewritten(self, solved: Evidence, fates: list[ShapePair]) -> State:
        """The solved state with the found shapes of these fates, and no others."""
        work = {
            item: Shapes(one.found for one in fates if one.item == item and one.found) for item in self.gold
        }
        return self.answer.written(solved, work, solved.capture)


def _by_overlap(item: str, given: Shapes, found: Shapes) -> Iterator[ShapePair]:
    pairs, extra, missed = match(found, given, Criterion(labels=False))
    yield from (ShapePair(item, given[j], found[i]) for i, j in zip(pairs.found, pairs.gold, strict=True))
    yield from (ShapePair(item, one, None) for one in given.take(missed))
    yield from (ShapePair(item, None, one) for one in found.take(extra))


class Accuracy(GivenCheck, frozen=True, kw_only=True):
    """The share of shapes in their right class. Each added shape cancels one.

    Credit runs from what the commonest class would earn to `mark`.
    """

    mark: float

    def _commonest(self) -> tuple[str, int]:
        return Counter(shape.label for shapes in self.gold.values() for shape in shapes).most_common(1)[0]

    def measure(self, evidence: Evidence) -> Finding:
        fates, total = list(self.fates(evidence)), count(self.gold)
        right = sum(given.label == found.label for _, given, found in fates if given and found)
        added = len(fates) - total
        accuracy = (right - added) / total
        reason = f"{right} of {total} right" + (f", {added} added" if added else "")
        credit = progress(accuracy, self._commonest()[1] / total, self.mark)
        return Finding(credit, reaches(accuracy, self.mark), f"{reason}; a pass needs {self.mark:.0%}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more left without a class than a pass allows."""
        fates = list(self.fates(solved))
        for index in rng.permutation(len(fates))[: int(len(fates) * (1 - self.mark) + 1e-9) + 1]:
            fates[index] = fates[index]._replace(found=(one := fates[index].given) and one.but(label=""))
        return self.rewritten(solved, fates)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {
            **super().tricks(solved),
            "one class for all": self.all_labelled(solved, self._commonest()[0]),
        }


class Unmoved(GivenCheck, frozen=True, kw_only=True):
    """The outlines are as they were given."""

    tolerance: float = 1.0
    """In pixels. Some applications round to whole ones."""
    may_go: bool = False
    """Whether deleting a shape is part of the task."""
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        fates = [fate for fate in self.fates(evidence) if fate.found or not self.may_go]
        same = sum(
            given.geometry.hausdorff_distance(found.geometry) <= self.tolerance
            for _, given, found in fates
            if given and found
        )
        return Finding(
            share(same, len(fates)), same == len(fates), f"{same} of {len(fates)} outlines unchanged"
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One nudged."""
        first, *rest = (fate for fate in self.fates(solved) if fate.found)
        nudged = first.found and first.found.shifted(3 * self.tolerance, 0)
        return self.rewritten(solved, [first._replace(found=nudged), *rest])


class Confirmation(GivenCheck, frozen=True, kw_only=True):
    """Precision or recall of the candidates that were given `label`.

    Confirming all has perfect recall, and confirming one may have perfect precision. So each earns in
    step with the other: precision by the share that was confirmed, recall by precision above chance.
    """

    label: str
    mark: float

    def counts(self, evidence: Evidence) -> tuple[int, int, int]:
        """How many true candidates were confirmed, how many shapes in all, and how many are true."""
        confirmed = [one.given for one in self.fates(evidence) if one.found and one.found.label == self.label]
        hits = sum(given.label == self.label for given in confirmed if given)
        return hits, len(confirmed), sum(len(shapes.labelled(self.label)) for shapes in self.gold.values())

    def above_chance(self, hits: int, confirmed: int, true: int) -> float:
        return progress(hits / max(confirmed, 1), true / count(self.gold), self.mark)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {**super().tricks(solved), "accept all": self.all_labelled(solved, self.label)}


class Precision(Confirmation, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        hits, confirmed, true = self.counts(evidence)
        credit = self.above_chance(hits, confirmed, true) * progress(confirmed / true, 0, self.mark)
        reason = f"{hits} of the {confirmed} confirmed are true; a pass needs {self.mark:.0%}"
        return Finding(credit, reaches(hits / max(confirmed, 1), self.mark), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more false candidate confirmed than a pass allows."""
        kept = [fate for fate in self.fates(solved) if fate.found]
        false = [
            ShapePair(item, one, one.but(label=self.label))
            for item, one, found in self.fates(solved)
            if one and not found
        ]
        return self.rewritten(solved, kept + false[: int(len(kept) * (1 / self.mark - 1) + 1e-9) + 1])


class Recall(Confirmation, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        hits, confirmed, true = self.counts(evidence)
        credit = progress(hits / true, 0, self.mark) * self.above_chance(hits, confirmed, true)
        reason = f"{hits} of the {true} true candidates are confirmed; a pass needs {self.mark:.0%}"
        return Finding(credit, reaches(hits / true, self.mark), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more true candidate deleted than a pass allows."""
        kept = [fate for fate in self.fates(solved) if fate.found]
        return self.rewritten(solved, kept[int(len(kept) * (1 - self.mark) + 1e-9) + 1 :])


class RestDeleted(GivenCheck, frozen=True, kw_only=True):
    """No shape is left but those with `label`."""

    label: str

    def measure(self, evidence: Evidence) -> Finding:
        left = sum(found.label != self.label for _, _, found in self.fates(evidence) if found)
        return Finding.whether(not left, f"{left} shapes are left outside {self.label}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One rejected candidate left where it was."""
        item, gone = next((item, given) for item, given, found in self.fates(solved) if given and not found)
        as_given = (
            solved.start.project(self.answer.project).current()[item].where(lambda one: one.id == gone.id)
        )
        return self.answer.edited(solved, item, lambda shapes: shapes + as_given)
