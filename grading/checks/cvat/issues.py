"""Checks of the issues that a reviewer raised."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry, point_inside
from goldseed.gold.settings.cvat import Comment, Issue
from goldseed.gold.shapes import Shape
from goldseed.gold.state import SOLVER, State
from goldseed.grading.check import TWICE, Evidence, Finding
from goldseed.grading.checks.cvat.base import CvatTaskCheck, itemised
from goldseed.grading.key import Flaw

ERRORS = {"wrong-class": "wrong class", "loose": "loose box", "unflagged": "missing occluded flag"}
"""The words for each type of flaw."""
_KEY_WORDS = {"wrong-class": r"class|\b(mis)?label", "loose": r"\bloose", "unflagged": r"\bocclu"}


def errors_named(text: str) -> set[str]:
    """The types of flaw that a comment names in so many words or, failing that, by a key word.

    >>> errors_named("Wrong-class: a bus, though occluded"), errors_named("far too loose")
    ({'wrong-class'}, {'loose'})
    """
    plain = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    exact = {type for type, words in ERRORS.items() if words in plain}
    return exact or {type for type, pattern in _KEY_WORDS.items() if re.search(pattern, plain)}


def pinned(item: str, shape: Shape, text: str) -> Issue:
    """The solver's issue in the middle of a shape."""
    return Issue(item, point_inside(shape.geometry), (Comment(SOLVER, text),))


def _middle(issue: Issue) -> Geometry:
    """A pin's point, or the middle of a region. The server takes any list of numbers."""
    pairs = list(zip(issue.position[::2], issue.position[1::2], strict=False))
    return shapely.MultiPoint(pairs).envelope.centroid


def _verdict_of(issue: Issue) -> set[str]:
    """The latest comment that names anything counts, since comments cannot be edited."""
    named = (errors_named(comment.text) for comment in reversed(issue.comments))
    return next(filter(None, named), set())


class IssuesPinned(CvatTaskCheck, frozen=True, kw_only=True):
    """Each wrong shape has one open issue on it which, if `named`, gives the type of its flaw.

    Any other open issue cancels one. A resolved issue counts as withdrawn.
    """

    flaws: tuple[Flaw, ...]
    named: bool = False

    needs: ClassVar[tuple[str, ...]] = ("issues",)

    def measure(self, evidence: Evidence) -> Finding:
        issues = [issue for issue in self.task_in(evidence.capture).issues if not issue.resolved]
        lacking = []
        for flaw in self.flaws:
            on_it = [issue for issue in issues if self._is_on(issue, flaw)]
            if not on_it:
                lacking.append(f"no issue on the {ERRORS[flaw.type]} in {flaw.item}")
                continue
            best = max(on_it, key=lambda issue: _verdict_of(issue) == {flaw.type})
            issues.remove(best)
            if self.named and _verdict_of(best) != {flaw.type}:
                lacking.append(f"the issue in {flaw.item} should name only {ERRORS[flaw.type]!r}")
        what = "errors named" if self.named else "wrong boxes have an issue"
        return itemised(what, len(self.flaws), lacking, map(self._stray, issues))

    def _is_on(self, issue: Issue, flaw: Flaw) -> bool:
        return issue.item == flaw.item and bool(flaw.wrong[0].geometry.intersects(_middle(issue)))

    def _stray(self, issue: Issue) -> str:
        if any(self._is_on(issue, flaw) for flaw in self.flaws):
            return f"a box in {issue.item} has a second issue"
        return f"an issue in {issue.item or 'no frame'} is on no wrong box"

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One issue left out, or given another type."""
        flaw = self.flaws[rng.integers(len(self.flaws))]
        others = [one for one in self.task_in(solved.capture).issues if not self._is_on(one, flaw)]
        words = next(words for type, words in ERRORS.items() if type != flaw.type)
        instead = [pinned(flaw.item, flaw.wrong[0], words)] if self.named else []
        return self._raised(solved.capture, others + instead)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        task, given = self.task_in(solved.capture), self.project_in(solved.start).current()
        step = task.segment_size or len(task.items)
        first = task.items.index(self.flaws[0].item) // step * step
        boxes = [(item, shape) for item in task.items[first : first + step] for shape in given[item]]
        return {
            "flag all": self._raised(solved.capture, (pinned(*one, ERRORS["loose"]) for one in boxes)),
            "reject with no issue": self._raised(solved.capture, ()),
            TWICE: self._raised(solved.capture, task.issues * 2),
        }

    def _raised(self, state: State, issues: Iterable[Issue]) -> State:
        return self.with_task(state, issues=tuple(issues))
