"""Accounts of the checks of CVAT's issues, ground-truth jobs, tracks and relabelled shapes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import shapely

from goldseed.gold.settings.cvat import Issue
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.tracks import by_frame, keyframes
from goldseed.grading.check import Evidence, reaches
from goldseed.grading.checks.cvat.issues import ERRORS, IssuesPinned
from goldseed.grading.checks.cvat.ledger import Entry, Ledger, ledger
from goldseed.grading.checks.cvat.quality import TruthDrawn
from goldseed.grading.checks.cvat.relabelling import RestUntouched, ShapesRelabelled
from goldseed.grading.checks.cvat.tracks import BoxesStillFit, IdentitiesKept, OutsideUntouched
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import matchings
from goldseed.grading.tracking import Tracking, track_scores
from goldseed.workflows.report.accounts import Explanation, Miss, explain, holds
from goldseed.workflows.report.explaining.diagnosis import between, misfit, named, quoted, unmatched
from goldseed.workflows.report.explaining.objects import disturbed
from goldseed.workflows.report.explaining.reviews import overlooked

_ATTEMPT = Criterion(iou=0.2)
_WORST_FRAMES = 3


def open_issues(check: IssuesPinned, evidence: Evidence) -> list[Issue]:
    return [issue for issue in check.task_in(evidence.capture).issues if not issue.resolved]


def answers(check: IssuesPinned, evidence: Evidence, issue: Issue, flaw: Flaw, *, named: bool) -> bool:
    """Whether the check would take this one issue for this one flaw."""
    alone = replace(evidence, capture=check.with_task(evidence.capture, issues=(issue,)))
    return issue.item == flaw.item and holds(check, alone, flaws=(flaw,), named=named)


def _pin(issue: Issue) -> Shape:
    places = shapely.MultiPoint(list(zip(issue.position[::2], issue.position[1::2], strict=False)))
    return Shape(
        ShapeType.POINT,
        places.envelope.centroid,
        "issue",
        name=issue.comments[-1].text if issue.comments else "",
    )


@explain.register
def _issues(check: IssuesPinned, evidence: Evidence) -> Explanation:
    spare, misses = open_issues(check, evidence), []
    work = check.answer.read(evidence)
    for issue in spare:
        work[issue.item] = work.get(issue.item, NO_SHAPES) + Shapes([_pin(issue)])
    for flaw in check.flaws:
        on_it = [issue for issue in spare if answers(check, evidence, issue, flaw, named=False)]
        if not on_it:
            miss = overlooked(flaw, f"this {quoted(ERRORS[flaw.type])}")
            misses.append(miss.but(why=f"{miss.why} {_as_drawn(flaw)}".strip()))
            continue
        rightly = [issue for issue in on_it if answers(check, evidence, issue, flaw, named=True)]
        spare.remove(best := (rightly or on_it)[0])
        if check.named and not rightly:
            why = f"You wrote {quoted(_pin(best).name)}, and were to name only {quoted(ERRORS[flaw.type])}."
            misses.append(
                Miss("misnamed", f"{why} {_as_drawn(flaw)}".strip(), flaw.item, flaw.right, flaw.wrong)
            )
    why = "This issue is on no wrong box, or on one that has an issue already."
    misses += (between("stray issue", why, issue.item, _pin(issue), None) for issue in spare)
    return Explanation(misses, work=work)


def _as_drawn(flaw: Flaw) -> str:
    (right,), (wrong,) = flaw.right, flaw.wrong
    return f"It is {quoted(right.label)}, and labelled {quoted(wrong.label)}." * (right.label != wrong.label)


@explain.register
def _truth(check: TruthDrawn, evidence: Evidence) -> Explanation:
    truth, items = check.truth_in(evidence.capture), check.task_in(evidence.capture).items
    gold = {items[frame]: check.gold.get(items[frame], NO_SHAPES) for frame in truth.frames}
    misses = list(unmatched(truth.shapes, gold, _ATTEMPT))
    for item, shapes, matching in matchings(truth.shapes, gold, _ATTEMPT):
        misses += (
            misfit(item, shapes[ours], gold[item][theirs], iou, f"The mean must reach {check.mark:g}.", True)
            for ours, theirs, iou in zip(*matching.pairs, strict=True)
            if not reaches(iou, check.mark)
        )
    return Explanation(misses, gold, truth.shapes)


def tracked(check: IdentitiesKept, found: Shapes, gold: Shapes) -> Tracking:
    """As the check counts switches: inside its window, and without the frames that nobody could call."""
    clear = set(range(check.window[0], check.window[1] + 1)) - set(check.blurred)
    return track_scores(*(side.where(lambda box: box.frame in clear) for side in (found, gold)))


@explain.register
def _identities(check: IdentitiesKept, evidence: Evidence) -> Explanation:
    found = check.shown(evidence.capture)
    switches, misses = set(tracked(check, found, check.gold).switches), list[Miss]()
    for keys in keyframes(check.gold).values() if switches else ():
        clear = Shapes(box for box in keys if box.frame not in check.blurred)
        own = switches.intersection(tracked(check, found, clear).switches)
        misses += (_switch(check.video, found, *pair) for pair in pairwise(clear) if pair[1].frame in own)
    return Explanation(misses, {check.video: check.gold}, {check.video: found})


def _switch(video: str, found: Shapes, before: Shape, after: Shape) -> Miss:
    def follower(box: Shape) -> str:
        shown = found.where(lambda one: one.frame == box.frame)
        on_it = match(shown, Shapes([box]), Criterion(labels=False)).pairs.found
        return f"your track {quoted(shown[on_it[0]].track)}" if len(on_it) else "no track"

    first, then = (f"on {follower(box)} in frame {box.frame}" for box in (before, after))
    why = f"This object is {first}, and {then}."
    return between("identity switch", why, video, None, after)


@explain.register
def _fitting(check: BoxesStillFit, evidence: Evidence) -> Explanation:
    found = check.shown(evidence.capture)
    yours, misses = by_frame(found.but(track=None)), list[Miss]()
    frames = [
        (yours.get(frame, NO_SHAPES), right) for frame, right in by_frame(check.gold.but(track=None)).items()
    ]
    for ours, theirs in sorted(frames, key=lambda pair: track_scores(*pair).mean_iou)[:_WORST_FRAMES]:
        apart = unmatched({check.video: ours}, {check.video: theirs}, Criterion(check.mark, labels=False))
        misses += (miss.but(slight=True) for miss in apart)
    return Explanation(misses, {check.video: check.gold}, {check.video: found})


def _shape(entry: Entry) -> Shape:
    return Shape(ShapeType.BOX, shapely.from_wkt(entry.outline), entry.label, frame=entry.frame)


def _changes(given: Ledger, found: Ledger) -> Iterator[Miss]:
    sheets: dict[tuple[str, int | None], tuple[list[Shape], list[Shape]]] = {}
    for side, entries in enumerate((given - found, found - given)):
        for entry in entries.elements():
            sheets.setdefault((entry.item, entry.frame), ([], []))[side].append(_shape(entry))
    for (item, _), (gone, new) in sheets.items():
        pairs, added, deleted = match(Shapes(new), Shapes(gone), _ATTEMPT.but(labels=False))
        yield from (disturbed(item, new[i], gone[j]) for i, j in zip(pairs.found, pairs.gold, strict=True))
        yield from (disturbed(item, None, gone[index]) for index in deleted)
        yield from (
            between("added", f"This {named(new[index])} was not there before.", item, new[index], None)
            for index in added
        )


@explain.register
def _outside(check: OutsideUntouched, evidence: Evidence) -> Explanation:
    given, found = (
        check.shown(state).where(lambda box: not check.inside(box))
        for state in (evidence.start, evidence.capture)
    )
    return Explanation.of(
        _changes(ledger({check.video: given}), ledger({check.video: found})), work={check.video: found}
    )


@explain.register
def _untouched(check: RestUntouched, evidence: Evidence) -> Explanation | None:
    labels = set(check.labels) - set(check.exempt)
    given, found = (
        ledger(check.project_in(state).current(), labels) for state in (evidence.start, evidence.capture)
    )
    return (
        Explanation.of(_changes(given, found), work=check.answer.read(evidence)) if given != found else None
    )


@explain.register
def _relabelled(check: ShapesRelabelled, evidence: Evidence) -> Explanation:
    why = (
        f"This box was {quoted(check.old)}, and was to become {quoted(check.new)} with its outline unchanged."
    )
    left = check.left_behind(evidence)
    misses = [between("not relabelled", why, entry.item, None, _shape(entry)) for entry in left.elements()]
    staying, found = (check.entries(state, check.new) for state in (evidence.start, evidence.capture))
    moved = Ledger(
        entry._replace(label=check.new) for entry in check.entries(evidence.start, check.old).elements()
    )
    return Explanation(
        [*misses, *_changes(staying + (moved - left), found)], work=check.answer.read(evidence)
    )
