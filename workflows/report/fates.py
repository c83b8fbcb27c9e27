"""What became of each planted flaw."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.shapes import NO_SHAPES, Record, Shapes
from goldseed.grading.check import Check, Evidence
from goldseed.grading.checks.cvat.issues import IssuesPinned
from goldseed.grading.checks.cvat.tracks import IdentitiesKept
from goldseed.grading.checks.decisions import Flagged, Triaged
from goldseed.grading.checks.given import GivenCheck
from goldseed.grading.checks.pictures.base import Goal
from goldseed.grading.checks.regions import RegionCheck
from goldseed.grading.checks.shapes import Mended
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Criterion, match, single_points
from goldseed.grading.metrics import ShapesByItem
from goldseed.workflows.report.explaining.cvat import answers, open_issues, tracked
from goldseed.workflows.report.marking import GradedAttempt

_MENDED = Criterion(iou=0.75)
"""For a task that goes by the area or the mean over all its shapes, and has no mark for each."""
_FOLLOWED = 0.9
"""The share of two objects' boxes that must lie on one track each, for their switch to be mended."""


class FlawOutcome(Record, frozen=True):
    type: str
    item: str
    outcome: Literal["mended", "found", "left"]
    """A flaw is found where the task is to point it out, however it was named."""
    margin: float
    """By how much it fell short of the pass mark, as planted."""


def fates_in(marking: GradedAttempt) -> list[FlawOutcome]:
    """By the first check that looks at flaws. With none, they were not the solver's to deal with."""
    flaws, evidence = marking.key.flaws, marking.evidence
    for check in (check for check in marking.graded_checks if flaws and not check.guard):
        try:
            dealt_with = _judge(check, evidence)
        except InputError:
            return [FlawOutcome(flaw.type, flaw.item, "left", flaw.margin) for flaw in flaws]
        if dealt_with:
            done: Literal["mended", "found"] = (
                "found" if isinstance(check, Flagged | IssuesPinned) else "mended"
            )
            return [
                FlawOutcome(one.type, one.item, done if dealt_with(one) else "left", one.margin)
                for one in flaws
            ]
    return []


def _judge(check: Check, evidence: Evidence) -> Callable[[Flaw], bool] | None:
    match check:
        case Mended():
            left = {_identity(flaw) for flaw in check.errors(evidence)[0]}
            return lambda flaw: _identity(flaw) not in left
        case Flagged():
            found = {_identity(flaw) for _, flaw, flag in check.pairs(evidence) if flaw and flag}
            return lambda flaw: _identity(flaw) in found
        case IssuesPinned():
            issues = open_issues(check, evidence)
            return lambda flaw: any(answers(check, evidence, one, flaw, named=False) for one in issues)
        case IdentitiesKept():
            boxes = check.shown(evidence.capture)
            return lambda flaw: _unswitched(check, boxes, flaw)
        case Triaged() | GivenCheck() | Goal() | RegionCheck():
            work = check.answer.read(evidence)
            criterion = check.criterion if isinstance(check, Triaged | Goal) else _MENDED
            return _by_matching(work, criterion)
    return None


def _identity(flaw: Flaw) -> tuple[object, ...]:
    return flaw.item, flaw.type, *(shape.geometry.wkb for shape in flaw.right + flaw.wrong)


def _by_matching(work: ShapesByItem, criterion: Criterion) -> Callable[[Flaw], bool]:
    trees = {item: shapely.STRtree(shapes.geometry) for item, shapes in work.items()}

    def near(flaw: Flaw) -> Shapes:
        if flaw.item not in work:
            return NO_SHAPES
        place = (flaw.right + flaw.wrong).union().envelope
        return single_points(work[flaw.item].take(trees[flaw.item].query(place, "dwithin", criterion.radius)))

    return lambda flaw: _replaced(flaw, near(flaw), criterion)


def _replaced(flaw: Flaw, work: Shapes, criterion: Criterion) -> bool:
    """Whether the right shapes stand, and the wrong ones no longer do under any label."""
    _, others, lacking = match(work, flaw.right, criterion)
    standing = match(work.take(others), flaw.wrong, criterion.but(labels=False, attributes=())).pairs
    return not len(lacking) and not len(standing.found)


def _unswitched(check: IdentitiesKept, boxes: Shapes, flaw: Flaw) -> bool:
    tracks = {box.track for box in flaw.right}
    gold = check.gold.where(lambda box: box.track in tracks and box.frame not in check.blurred)
    found = boxes.where(lambda box: check.inside(box) and box.frame not in check.blurred)
    scores = tracked(check, found, gold)
    followed = scores.idf1 * (len(found) + len(gold)) / 2
    return not scores.switches and followed >= _FOLLOWED * len(gold)
