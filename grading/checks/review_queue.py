"""Checks of a review queue, where the solver accepts or rejects the work on each image and says why."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import ClassVar

import numpy as np

from goldseed.gold.shapes import Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.shapes import Kept
from goldseed.grading.comparison import each_shape
from goldseed.grading.credit import Scale, informedness
from goldseed.grading.key import Flaw
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import Miss, added, quoted
from goldseed.grading.reviews import QueuePlatform, Review, flaws_named, reviews_in, with_reviews


class QueueCheck(Check, frozen=True, kw_only=True):
    """Items that are neither sound nor have a flaw count neither way."""

    platform: QueuePlatform
    flaws: tuple[Flaw, ...]
    sound: tuple[str, ...]
    types: tuple[str, ...]
    """The types of flaw that a reason may name."""
    share: float
    incomplete: tuple[str, ...] = ()
    """Items with objects that the gold lacks. Whoever finds one missed there may be right."""

    needs: ClassVar[tuple[str, ...]] = ("job states", "issues")

    @property
    def faulty(self) -> dict[str, list[Flaw]]:
        flaws: dict[str, list[Flaw]] = {}
        for flaw in self.flaws:
            flaws.setdefault(flaw.item, []).append(flaw)
        return flaws

    def rejections(self, state: State) -> dict[str, set[str] | None]:
        """For each item that has a verdict: the flaws that it was rejected for, or None if it was accepted.

        To reject an item only for an object that the gold may lack is to accept all that the gold knows of.
        """
        rejections: dict[str, set[str] | None] = {}
        missed = {flaw.item for flaw in self.flaws if flaw.type == "missed"}
        for item, review in reviews_in(state.project(), self.platform).items():
            named = set[str]().union(*(flaws_named(reason, self.types) for reason in review.reasons))
            excused = {"missed"} & named if item in self.incomplete and item not in missed else set()
            is_accepted = review.accepted or (excused and named == excused)
            rejections[item] = None if is_accepted else named - excused
        return rejections

    def reviewed(self, solved: Evidence, changes: Mapping[str, Review]) -> State:
        """The solved state with other reviews of some items."""
        right = reviews_in(solved.capture.project(), self.platform)
        return with_reviews(solved.start, {**right, **changes}, self.platform)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        commonest = Counter(flaw.type for flaw in self.flaws).most_common(1)[0][0]
        reviews = {
            "accept all": Review(True),
            "reject all": Review(False, (commonest,)),
            "reject all for every reason": Review(False, self.types),
        }
        items = [item.name for item in solved.start.project().items]
        return {name: self.reviewed(solved, dict.fromkeys(items, review)) for name, review in reviews.items()}


def _miss(what: str, why: str, flaws: list[Flaw]) -> Miss:
    right = Shapes(shape for flaw in flaws for shape in flaw.right)
    wrong = Shapes(shape for flaw in flaws for shape in flaw.wrong)
    types = " and ".join(sorted({quoted(flaw.type) for flaw in flaws}))
    return Miss(what, f"This had to be rejected as {types}. {why}", flaws[0].item, right, wrong)


class Unedited(Kept, frozen=True, kw_only=True):
    """The work under review is as it was given: no shape was added either."""

    def own(self, work: ShapesByItem) -> ShapesByItem:
        """Without the tags that hold a verdict."""
        return {item: work[item].where(lambda shape: shape.type is not ShapeType.TAG) for item in work}

    def changes(self, found: ShapesByItem) -> tuple[int, list[Miss]]:
        total, misses = super().changes(found)
        moved = {id(shape) for miss in misses for shape in miss.yours}
        extras = each_shape(self.compare(found).extra)
        return total, misses + [added(item, shape) for item, shape in extras if id(shape) not in moved]


class QueueVerdicts(QueueCheck, frozen=True, kw_only=True):
    """Faulty work is rejected and sound work accepted. The two count equally, however rare either is.

    A wrong verdict cancels a right one, so any rule that needs no looking earns 0.
    """

    flaw_outcome = "found"

    def measure(self, evidence: Evidence) -> Finding:
        given, faulty = self.rejections(evidence.capture), self.faulty
        caught = [item for item in faulty if given.get(item) is not None]
        passed = [item for item in self.sound if item in given and given[item] is None]
        misses = []
        for item in (item for item in faulty if item not in caught):
            what, why = (
                ("faulty work accepted", "") if item in given else ("no verdict", "You gave no verdict.")
            )
            misses.append(_miss(what, why, faulty[item]))
        for item in (item for item in self.sound if item not in passed):
            what = "sound work rejected" if item in given else "no verdict"
            misses.append(Miss(what, "The work on this image is sound, and had to be accepted.", item))

        right = fmean([len(caught) / len(faulty), len(passed) / len(self.sound)])
        decided = fmean(fmean(item in given for item in side) for side in (faulty, self.sound))
        reason = (
            f"rejected {len(caught)} of {len(faulty)} faulty images, and accepted {len(passed)} of "
            f"{len(self.sound)} sound ones"
        )
        finding = Scale(self.share, target=1.0, baseline=0.5).judge(right, reason, misses, done=decided)
        return finding.but(
            condition=f"{self.share:.0%}, averaged over the two",
            work=evidence.start.project().current(),
            resolved=lambda flaw: flaw.item in caught,
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One faulty image accepted."""
        return self.reviewed(solved, {self.flaws[rng.integers(len(self.flaws))].item: Review(True)})


class QueueReasons(QueueCheck, frozen=True, kw_only=True):
    """Faulty work is rejected for a flaw that it has, and for none that it has not.

    The share of sound work that was rejected is taken off, or rejecting all would earn something.
    """

    def measure(self, evidence: Evidence) -> Finding:
        given, right, misses = self.rejections(evidence.capture), 0, []
        for item, flaws in self.faulty.items():
            if (named := given.get(item)) and named <= {flaw.type for flaw in flaws}:
                right += 1
            elif named is not None:
                said = " and ".join(map(quoted, sorted(named))) or "no type of flaw"
                misses.append(_miss("wrong reason", f"Your reason names {said}.", flaws))
        total, needless = len(self.faulty), sum(given.get(item) is not None for item in self.sound)
        earned = informedness(right, total, needless, len(self.sound))
        reason = f"{right} of {total} faulty images have the right reason"
        finding = Scale(self.share, target=1.0).judge(right / total, reason, misses, earned=earned)
        return finding.but(condition=f"{self.share:.0%}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One rejection with no reason."""
        return self.reviewed(solved, {self.flaws[rng.integers(len(self.flaws))].item: Review(False)})
