"""Accounts of reviews and verdicts: flags on flaws, and queues of items to be decided."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from goldseed.fixtures.flaws import flaw_named
from goldseed.gold.errors import InputError
from goldseed.gold.formats.label_studio.results import CONTROL
from goldseed.gold.shapes import NO_SHAPES, SPANS, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Evidence
from goldseed.grading.checks.decisions import FLAG, Flagged
from goldseed.grading.checks.label_studio import reviews
from goldseed.grading.checks.label_studio.connections import PredictionsAccepted
from goldseed.grading.checks.label_studio.segments import SegmentsMatch
from goldseed.grading.checks.verdicts import LeftAlone, Verdicts, VerdictsExported, verdicts
from goldseed.grading.key import Flaw
from goldseed.workflows.report.accounts import Explanation, Miss, explain, holds
from goldseed.workflows.report.explaining.diagnosis import between, extra, missed, quoted


def meaning(flaw: Flaw) -> str:
    try:
        return flaw_named(flaw.type).meaning
    except InputError:  # its package is not installed here
        return f"a flaw of the type {quoted(flaw.type)}"


def overlooked(flaw: Flaw, what: str) -> Miss:
    return Miss("not flagged", f"You left no mark on {what}.", flaw.item, flaw.right, flaw.wrong)


@explain.register
def _flagged(check: Flagged, evidence: Evidence) -> Explanation:
    work, misses = check.answer.read(evidence), list[Miss]()
    for item, flaw, flag in check.pairs(evidence):
        if flaw and not flag:
            misses.append(overlooked(flaw, meaning(flaw)))
        elif flag and not flaw:
            why = "Your flag is on no flaw, or on one that has a flag already."
            misses.append(between("stray flag", why, item, flag, None))
        elif flaw and flag and check.named and flag.label != FLAG + flaw.type:
            why = f"This is {meaning(flaw)}: {quoted(FLAG + flaw.type)}, and you have {quoted(flag.label)}."
            misses.append(Miss("misnamed", why, item, flaw.right, flaw.wrong + Shapes([flag])))
    return Explanation(misses, work=work)


def _saved(state: State, item: str, control: str | None = None) -> str:
    """The tags that the solver last saved on an item, in one control or in all."""
    own = verdicts(state.project()).get(item)
    tags = own.shapes.where(lambda shape: shape.type is ShapeType.TAG) if own else NO_SHAPES
    return ", ".join(one.label for one in tags if control is None or one.attributes.get(CONTROL) == control)


@explain.register
def _verdicts(check: Verdicts, evidence: Evidence) -> Explanation:
    misses = []
    for item, label in check.gold.items():
        if not holds(check, evidence, gold={item: label}):
            given, others = _saved(evidence.capture, item), evidence.start.project().annotations
            votes = (
                f"{one.author} {quoted(', '.join(one.shapes.labels))}" for one in others if one.item == item
            )
            why = f"This is {quoted(label)}, and you chose {quoted(given)}. "
            why += f"The annotators had: {', '.join(votes)}."
            misses.append(Miss("wrong verdict" if given else "no verdict", why, item))
    return Explanation(misses)


@explain.register
def _left_alone(check: LeftAlone, evidence: Evidence) -> Explanation:
    why = "This item was to be left alone, and an annotation on it was added, edited or deleted."
    return Explanation.of(
        Miss("touched", why, item) for item in check.items if not holds(check, evidence, items=(item,))
    )


@explain.register
def _exported(check: VerdictsExported, evidence: Evidence) -> Explanation:
    """An item that has no verdict has nothing to export, and is told where verdicts are judged."""
    decided = (item for item in check.items if item in verdicts(evidence.capture.project()))
    why = f"{check.file} lacks your present verdict on this item. Export after the last change."
    return Explanation.of(
        Miss("not exported", why, item) for item in decided if not holds(check, evidence, items=(item,))
    )


def _chosen(found: Collection[str], wanted: Collection[str], fate: str) -> Iterator[Miss]:
    yield from (
        Miss("left out", f"This item was to be {fate}.", item) for item in wanted if item not in found
    )
    yield from (
        Miss("one too many", f"This item was not to be {fate}.", item) for item in found if item not in wanted
    )


@explain.register
def _assigned(check: reviews.AssignedTo, evidence: Evidence) -> Explanation:
    worked = verdicts(evidence.capture.project())
    theirs = [item for item in worked if _saved(evidence.capture, item, reviews.ASSIGNEE) == check.reviewer]
    return Explanation.of(_chosen(theirs, check.items, f"assigned to {check.reviewer}"))


@explain.register
def _accepted(check: PredictionsAccepted, evidence: Evidence) -> Explanation:
    project = check.of(evidence.capture)
    work = {one.item: project.current()[one.item] for one in project.annotations}
    misses = [
        Miss("one too many", "This prediction was not confident enough to be accepted.", item)
        for item in work
        if item not in check.confident
    ]
    for item, shapes in check.confident.items():
        own = project.but(annotations=tuple(one for one in project.annotations if one.item == item))
        if not holds(check, replace(evidence, capture=State((own,))), confident={item: shapes}):
            misses.append(
                Miss("not accepted", "This prediction was to be accepted once, and unchanged.", item)
            )
    return Explanation(misses, work=work)


def _reviewed(evidence: Evidence, misses: Iterator[Miss]) -> Explanation:
    """The pictures show the annotations that were under review."""
    return Explanation.of(misses, work=evidence.capture.project().current())


@explain.register
def _review_verdicts(check: reviews.ReviewVerdicts, evidence: Evidence) -> Explanation:
    def misses() -> Iterator[Miss]:
        for item, rule in check.broken.items():
            if not holds(check, evidence, broken={item: rule}, least=1):
                given = _saved(evidence.capture, item, reviews.VERDICT)
                truth = (
                    f"breaks {rule}, and was to be rejected"
                    if rule
                    else "breaks no rule, and was to be accepted"
                )
                why = f"This annotation {truth}. You chose {quoted(given)}."
                yield Miss("wrong verdict" if given else "no verdict", why, item)

    return _reviewed(evidence, misses())


@explain.register
def _rules(check: reviews.RulesCited, evidence: Evidence) -> Explanation:
    misses = (
        Miss("wrong rule", f"Your reason was to cite {rule}, and no other rule.", item)
        for item, rule in check.broken.items()
        if rule
        and _saved(evidence.capture, item, reviews.VERDICT) == reviews.REJECT
        and not holds(check, evidence, broken={item: rule})
    )
    return _reviewed(evidence, misses)


@explain.register
def _all_reviewed(check: reviews.AllReviewed, evidence: Evidence) -> Explanation:
    passed_over = (item for item in check.broken if not _saved(evidence.capture, item, reviews.VERDICT))
    return _reviewed(
        evidence, (Miss("no verdict", "Every annotation needs a verdict.", item) for item in passed_over)
    )


@explain.register
def _segments(check: SegmentsMatch, evidence: Evidence) -> Explanation:
    item, misses = check.item, []
    found = check.of(evidence.capture).current().get(item, NO_SHAPES).where(lambda shape: shape.type in SPANS)
    spare = list(found)
    for right in check.gold:
        if (
            not spare
            or not (yours := min(spare, key=lambda one: _error(one, right, check.tolerance)))
            .geometry.intersection(right.geometry)
            .length
        ):
            misses.append(missed(item, right))
            continue
        spare.remove(yours)
        if not holds(check, _with(evidence, check, yours), gold=Shapes([right])):
            why = f"The gold has {_timed(right)}, and you have {_timed(yours)}. "
            why += f"Each end must be within {check.tolerance:g} s."
            misses.append(
                between(
                    "wrong class" if yours.label != right.label else "wrong extent", why, item, yours, right
                )
            )
    return Explanation([*misses, *(extra(item, one) for one in spare)], {item: check.gold}, {item: found})


def _error(yours: Shape, right: Shape, tolerance: float) -> float:
    """Least for a region that the check accepts."""
    gap = max(abs(ours - theirs) for ours, theirs in zip(yours.bounds, right.bounds, strict=True))
    return gap + 2 * tolerance * (yours.label != right.label)


def _with(evidence: Evidence, check: SegmentsMatch, region: Shape) -> Evidence:
    return replace(evidence, capture=evidence.capture.with_work({check.item: [region]}, check.project))


def _timed(region: Shape) -> str:
    return f"{quoted(region.label)} from {region.bounds[0]:.2f} to {region.bounds[2]:.2f} s"
