"""Checks of the issues that a reviewer raised."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import shapely

from goldseed.gold.geometry import point_inside
from goldseed.gold.settings.cvat import Comment, Issue
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.state import SOLVER, State
from goldseed.grading.check import TWICE, Evidence, Finding
from goldseed.grading.checks.cvat.base import CvatTaskCheck
from goldseed.grading.checks.decisions import overlooked
from goldseed.grading.comparison import by_item, each_shape
from goldseed.grading.credit import itemised
from goldseed.grading.key import Flaw
from goldseed.grading.misses import Miss, miss_at, quoted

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


def _pin(issue: Issue) -> Shape:
    """A pin's point, or the middle of a region. The server takes any list of numbers."""
    pairs = list(zip(issue.position[::2], issue.position[1::2], strict=False))
    text = issue.comments[-1].text if issue.comments else ""
    return Shape(ShapeType.POINT, shapely.MultiPoint(pairs).envelope.centroid, "issue", name=text)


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
    flaw_outcome = "found"

    def measure(self, evidence: Evidence) -> Finding:
        issues = [issue for issue in self.task_in(evidence.capture).issues if not issue.resolved]
        pins = [(issue.item, _pin(issue)) for issue in issues]
        found, wrong = list[Flaw](), list[Miss]()
        for flaw in self.flaws:
            on_it, error = [issue for issue in issues if self._is_on(issue, flaw)], quoted(ERRORS[flaw.type])
            if not on_it:
                wrong.append(overlooked(flaw, f"this {error}"))
                continue
            found.append(flaw)
            best = max(on_it, key=lambda issue: _verdict_of(issue) == {flaw.type})
            issues.remove(best)
            if self.named and _verdict_of(best) != {flaw.type}:
                why = f"You wrote {quoted(_pin(best).name)}, and had to name only {error}."
                wrong.append(Miss("misnamed", why, flaw.item, flaw.right, flaw.wrong))
        why = "This issue is on no wrong box, or on one that has an issue already."
        stray = [miss_at(issue.item, _pin(issue), None, "stray issue", why) for issue in issues]
        finding = itemised(
            "errors named" if self.named else "wrong boxes have an issue", len(self.flaws), wrong, stray
        )
        work = by_item(each_shape(self.answer.read(evidence)) + pins)
        return finding.but(work=work, resolved=lambda flaw: flaw in found)

    def _is_on(self, issue: Issue, flaw: Flaw) -> bool:
        return issue.item == flaw.item and bool(flaw.wrong[0].geometry.intersects(_pin(issue).geometry))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One issue left out, or given another type."""
        flaw = self.flaws[rng.integers(len(self.flaws))]
        others = [issue for issue in self.task_in(solved.capture).issues if not self._is_on(issue, flaw)]
        words = next(words for type, words in ERRORS.items() if type != flaw.type)
        instead = [pinned(flaw.item, flaw.wrong[0], words)] if self.named else []
        return self._raised(solved.capture, others + instead)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        task, given = self.task_in(solved.capture), self.project_in(solved.start).current()
        step = task.segment_size or len(task.items)
        first = task.items.index(self.flaws[0].item) // step * step
        boxes = [(item, shape) for item in task.items[first : first + step] for shape in given[item]]
        return {
            "flag all": self._raised(solved.capture, (pinned(*box, ERRORS["loose"]) for box in boxes)),
            "reject with no issue": self._raised(solved.capture, ()),
            TWICE: self._raised(solved.capture, task.issues * 2),
        }

    def _raised(self, state: State, issues: Iterable[Issue]) -> State:
        return self.with_task(state, issues=tuple(issues))
