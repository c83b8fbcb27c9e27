"""Checks that shapes were drawn, mended or left alone."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ShareCheck
from goldseed.grading.comparison import NEARBY, ShapeComparison, by_item
from goldseed.grading.credit import counted, itemised, reaches
from goldseed.grading.key import Flaw
from goldseed.grading.matching import candidates, match
from goldseed.grading.metrics import ShapesByItem, count
from goldseed.grading.misses import Miss, changed, floored


class Drawn(ShareCheck, frozen=True, kw_only=True):
    """Every gold shape is there and nothing else is. A pass needs an F1 of `share`."""

    target: float | None = None
    close_iou: float = 0.8
    """Areas with a lower mean IoU earn in proportion, though they may pass. 0 asks only for a match."""

    def judge(self, found: ShapesByItem) -> Finding:
        comparison = self.compare(found)
        tally = comparison.tally
        words = f"{tally.hits} of {count(self.gold)} found, {tally.extra} extra: F1"
        finding = self.scale.finding(tally.f1, words, comparison.misses())
        ious = [pair.quality for pair in comparison.pairs if pair.right.type in AREAS]
        if not ious or reaches(mean := float(np.mean(ious)), self.close_iou):
            return finding
        reason = f"mean IoU {floored(mean)}, and full credit needs {self.close_iou:g}; {finding.reason}"
        return finding.but(credit=finding.credit * mean / self.close_iou, reason=reason)


class Kept(ShareCheck, frozen=True, kw_only=True):
    """Shapes that were there at the start are unchanged. A subclass may define `changes` otherwise."""

    guard: bool = True

    def changes(self, found: ShapesByItem) -> tuple[int, list[Miss]]:
        """How many shapes are judged, and a miss for each that was changed."""
        comparison, misses = self.compare(found), list[Miss]()
        for item in (item for item, lost in comparison.missed.items() if lost):
            moved, _, gone = comparison.attempts(item)
            misses += (changed(item, pair.yours, pair.right) for pair in moved)
            misses += (changed(item, None, shape) for shape in gone)
        return count(self.gold), misses

    def judge(self, found: ShapesByItem) -> Finding:
        return itemised("shapes are unchanged", *self.changes(found), scale=self.scale)

    def shown_gold(self) -> ShapesByItem:
        """None: what the solver was given need not be right."""
        return {}


class Mended(ShareCheck, frozen=True, kw_only=True):
    """Each flaw is put right: its gold is matched, and none of its wrong shapes still stands.

    A new error elsewhere cancels a mended flaw, so that deleting everything earns nothing.
    """

    flaws: tuple[Flaw, ...]
    baseline: int = 0
    """How many flaws the best rule mends that takes no look at the picture."""

    flaw_outcome = "mended"

    def judge(self, found: ShapesByItem) -> Finding:
        wrong = by_item((flaw.item, shape) for flaw in self.flaws for shape in flaw.wrong)
        comparison, total = self.compare(found, wrong), len(self.flaws)
        left, damage = self._errors(comparison)
        reason = f"{total - len(left)} of {total} put right"
        reason += f"; new errors: {damage}" if damage else ""
        reason += f"; left: {truncated_list((flaw.place for flaw in left), 3)}" if left else ""
        if self.baseline:
            reason += f"; credit starts above {self.baseline}, which can be mended without a look"
        scale = self.scale.but(baseline=self.baseline / total)
        finding = counted(total - len(left), total, reason, comparison.misses(), against=damage, scale=scale)
        return finding.but(resolved=lambda flaw: flaw not in left)

    def _errors(self, comparison: ShapeComparison) -> tuple[list[Flaw], int]:
        """The flaws that are left, and the number of new errors."""
        left: list[Flaw] = []
        damage = 0
        flaws_on = defaultdict(list)
        for flaw in self.flaws:
            flaws_on[flaw.item].append(flaw)
        for item, extras in comparison.extra.items():
            flaws = flaws_on[item]
            owner = {shape.id: index for index, flaw in enumerate(flaws) for shape in flaw.right + flaw.wrong}
            lost = [owner.get(shape.id) for shape in comparison.missed[item]]
            wrong = Shapes(shape for flaw in flaws for shape in flaw.wrong)
            standing = self._most_alike(extras, wrong, self.criterion.iou)
            unmended = {index for index in (*lost, *map(owner.get, standing)) if index is not None}
            left += [flaws[index] for index in sorted(unmended)]
            # A failed attempt at a flaw that is left is no further error.
            attempted = self._most_alike(extras, self.gold.get(item, NO_SHAPES) + wrong, NEARBY)
            stray = sum(
                unmended.isdisjoint(map(owner.get, ids)) for ids in zip(standing, attempted, strict=True)
            )
            damage += max(lost.count(None), stray)  # a moved shape is both lost and stray
        return left, damage

    def _most_alike(self, extras: Shapes, known: Shapes, least: float) -> list[str]:
        """For each extra shape, the id of the known one that it is most like, or "" if it is like none."""
        best = [""] * len(extras)
        if extras and known:
            pairs = candidates(extras, known, self.criterion.but(labels=False, attributes=()), least)
            for extra, index, _ in zip(*pairs.take(np.argsort(pairs.quality, kind="stable")), strict=True):
                best[extra] = known[index].id
        return best

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One flaw left as it was."""
        flaw = self.flaws[rng.integers(len(self.flaws))]

        def unmend(shapes: Shapes) -> Shapes:
            return shapes.take(match(shapes, flaw.right, self.criterion).extra) + flaw.wrong

        return self.answer.edited(solved, flaw.item, unmend)
