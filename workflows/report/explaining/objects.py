"""Accounts of the checks that pair shapes with objects, one to one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.grading.check import Evidence, reaches
from goldseed.grading.checks.decisions import Classified, Triaged
from goldseed.grading.checks.given import Accuracy, Confirmation, GivenCheck, Precision, RestDeleted, Unmoved
from goldseed.grading.checks.pictures import objects
from goldseed.grading.checks.pictures.base import Goal
from goldseed.grading.checks.pictures.labelling import Ticked
from goldseed.grading.checks.shapes import Drawn, Kept, Mended
from goldseed.grading.detection import angle_error, contour_distance
from goldseed.grading.metrics import ShapesByItem, matchings
from goldseed.workflows.report.accounts import Explanation, Miss, explain
from goldseed.workflows.report.explaining.diagnosis import (
    DUPLICATE,
    between,
    extra,
    misfit,
    missed,
    named,
    quoted,
    unmatched,
    wrong_value,
)

KEPT_FALSE, DROPPED_TRUE = "false one kept", "true one rejected"


@explain.register
def _drawn(check: Drawn | Mended, evidence: Evidence) -> Explanation:
    work = check.answer.read(evidence)
    return Explanation.of(unmatched(work, check.gold, check.criterion, check.ignore), check.gold, work)


@explain.register
def _kept(check: Kept, evidence: Evidence) -> Explanation:
    work = check.answer.read(evidence)
    lost = (miss for miss in unmatched(work, check.gold, check.criterion) if miss.right)
    return Explanation.of(
        (disturbed(miss.item, next(iter(miss.yours), None), miss.right[0]) for miss in lost), work=work
    )


def disturbed(item: str, now: Shape | None, given: Shape) -> Miss:
    why = f"This {named(given)} was to stay as it was given, and it is {'changed' if now else 'gone'}."
    return between("changed" if now else "deleted", why, item, now, given)


@explain.register
def _triaged(check: Triaged, evidence: Evidence) -> Explanation:
    work = check.answer.read(evidence)
    every = {item: shapes + check.false.get(item, NO_SHAPES) for item, shapes in check.gold.items()}
    misses: list[Miss] = []
    for item, shapes, (pairs, spare, gone) in matchings(work, every, check.criterion):
        true = check.gold.get(item, NO_SHAPES)
        misses += (_dropped(item, one) for one in true.take(gone[gone < len(true)]))
        misses += (_fooled(item, one) for one in shapes.take(pairs.found[pairs.gold >= len(true)]))
        misses += (_added(item, one) for one in shapes.take(spare))
    return Explanation(misses, check.gold, work)


def _dropped(item: str, candidate: Shape) -> Miss:
    return between(
        DROPPED_TRUE, "This candidate marks a real object, and was to be kept.", item, None, candidate
    )


def _fooled(item: str, candidate: Shape) -> Miss:
    return between(KEPT_FALSE, "This candidate is a false one, and was to be deleted.", item, candidate, None)


def _added(item: str, shape: Shape) -> Miss:
    return between(
        "added", f"This {named(shape)} is none of the shapes that you were given.", item, shape, None
    )


@explain.register
def _classified(check: Classified, evidence: Evidence) -> Explanation:
    def value(shape: Shape) -> object:
        return shape.attributes.get(check.attribute) if check.attribute else shape.label

    work, misses = check.answer.read(evidence), list[Miss]()
    for item, shapes, (pairs, spare, gone) in matchings(work, check.gold, check.criterion):
        gold = check.gold.get(item, NO_SHAPES)
        for yours, right in zip(shapes.take(pairs.found), gold.take(pairs.gold), strict=True):
            unticked = value(right) is False and value(yours) is None
            if value(right) not in (None, value(yours)) and not unticked:
                misses.append(wrong_value(item, yours, right, check.attribute))
        misses += (missed(item, one) for one in gold.take(gone) if value(one) is not None)
        misses += (_added(item, one) for one in shapes.take(spare))
    return Explanation(misses, check.gold, work)


def _sorted(check: GivenCheck, evidence: Evidence, misses: Iterable[Miss]) -> Explanation:
    gold = {item: shapes.where(lambda shape: shape.label) for item, shapes in check.gold.items()}
    return Explanation.of(misses, gold, check.answer.read(evidence))


@explain.register
def _accuracy(check: Accuracy, evidence: Evidence) -> Explanation:
    misses = []
    for item, given, found in check.fates(evidence):
        if given and found and given.label != found.label:
            misses.append(wrong_value(item, found, given))
        elif given and not found:
            misses.append(disturbed(item, None, given))
        elif found and not given:
            misses.append(_added(item, found))
    return _sorted(check, evidence, misses)


@explain.register
def _unmoved(check: Unmoved, evidence: Evidence) -> Explanation:
    misses = []
    for item, given, found in check.fates(evidence):
        if found and not given:
            misses.append(_added(item, found))
        elif given and (_moved(given, found) > check.tolerance if found else not check.may_go):
            misses.append(disturbed(item, found, given))
    return Explanation(misses)


def _moved(given: Shape, found: Shape) -> float:
    return float(given.geometry.hausdorff_distance(found.geometry))


@explain.register
def _confirmation(check: Confirmation, evidence: Evidence) -> Explanation:
    misses = []
    for item, given, found in check.fates(evidence):
        true, confirmed = (bool(one and one.label == check.label) for one in (given, found))
        if isinstance(check, Precision):
            misses += (
                [(_fooled if given else _added)(item, found)] if found and confirmed and not true else []
            )
        elif given and true and not confirmed:
            why = f"This candidate marks a real object, and was to be confirmed as {quoted(check.label)}."
            misses.append(between(DROPPED_TRUE, why, item, found, given))
    return _sorted(check, evidence, misses)


@explain.register
def _rest_deleted(check: RestDeleted, evidence: Evidence) -> Explanation:
    why = f"This shape was neither confirmed as {quoted(check.label)} nor deleted."
    left = ((item, one) for item, _, one in check.fates(evidence) if one and one.label != check.label)
    return Explanation.of(between("undecided", why, item, one, None) for item, one in left)


def of_goal(check: Goal, evidence: Evidence, misses: Callable[[ShapesByItem], Iterable[Miss]]) -> Explanation:
    """`misses` is given the solver's shapes that the goal looks at."""
    work = check.answer.read(evidence)
    own = {item: work.get(item, NO_SHAPES).labelled(*check.labels) for item in check.gold}
    return Explanation.of(misses(own), check.gold, work)


def _left_over(check: Goal, found: ShapesByItem) -> Iterator[Miss]:
    return unmatched(found, check.gold, check.criterion, check.ignore)


@explain.register
def _recalled(check: objects.Recalled, evidence: Evidence) -> Explanation:
    judged = check.judged
    return of_goal(
        check,
        evidence,
        lambda found: (
            one for one in _left_over(check, found) if one.yours or (one.item, one.right[0].id) in judged
        ),
    )


@explain.register
def _precise(check: objects.Precise, evidence: Evidence) -> Explanation:
    return of_goal(check, evidence, lambda found: (one for one in _left_over(check, found) if one.yours))


@explain.register
def _unduplicated(check: objects.Unduplicated, evidence: Evidence) -> Explanation:
    return of_goal(
        check, evidence, lambda found: (one for one in _left_over(check, found) if one.what == DUPLICATE)
    )


@explain.register
def _in_all(check: objects.Counted | objects.AveragePrecision, evidence: Evidence) -> Explanation:
    """An attempt that is merely off changes no count."""

    def misses(found: ShapesByItem) -> Iterator[Miss]:
        for miss in _left_over(check, found):
            if isinstance(check, objects.AveragePrecision) or not (miss.right and miss.yours):
                yield miss.but(slight=True)

    return of_goal(check, evidence, misses)


@explain.register
def _tight(check: objects.Tight, evidence: Evidence) -> Explanation:
    judged = check.judged
    wanted = f"{'Each' if check.each else 'The mean'} must reach {check.mark:g}."

    def misses(found: ShapesByItem) -> Iterator[Miss]:
        for item, yours, right, iou in sorted(check.pairs(found), key=lambda pair: pair[3]):
            if (item, right.id) in judged and not reaches(iou, check.mark):
                yield misfit(item, yours, right, iou, wanted, slight=True)

    return of_goal(check, evidence, misses)


def _of_pairs(
    check: Goal, evidence: Evidence, miss: Callable[[str, Shape, Shape], Miss | None]
) -> Explanation:
    return of_goal(
        check, evidence, lambda found: filter(None, (miss(*pair[:3]) for pair in check.pairs(found)))
    )


@explain.register
def _aligned(check: objects.Aligned, evidence: Evidence) -> Explanation:
    def miss(item: str, yours: Shape, right: Shape) -> Miss | None:
        error = angle_error(yours.geometry, right.geometry)
        why = f"Your box is turned {error:.1f}° from its object, and must be within {check.degrees:g}°."
        return between("wrong angle", why, item, yours, right) if error > check.degrees else None

    return _of_pairs(check, evidence, miss)


@explain.register
def _hugged(check: objects.Hugged, evidence: Evidence) -> Explanation:
    def miss(item: str, yours: Shape, right: Shape) -> Miss | None:
        gap = contour_distance(yours.geometry, right.geometry)
        why = f"Your outline is {gap:.1f} px off on average, and must be within {check.pixels:g} px."
        return between("rough outline", why, item, yours, right) if gap > check.pixels else None

    return _of_pairs(check, evidence, miss)


@explain.register
def _unconfused(check: objects.Unconfused, evidence: Evidence) -> Explanation:
    return _of_pairs(
        check,
        evidence,
        lambda item, yours, right: wrong_value(item, yours, right) if yours.label != right.label else None,
    )


@explain.register
def _ticked(check: Ticked, evidence: Evidence) -> Explanation:
    def miss(item: str, yours: Shape, right: Shape) -> Miss | None:
        given, wanted = (one.attributes.get(check.attribute) is True for one in (yours, right))
        counts = given != wanted and (check.value or not wanted)
        return (
            wrong_value(item, yours, right.but(attributes={check.attribute: wanted}), check.attribute)
            if counts
            else None
        )

    return _of_pairs(check, evidence, miss)


@explain.register
def _numbered(check: objects.Numbered, evidence: Evidence) -> Explanation:
    def number(shape: Shape) -> str:
        return str(shape.attributes.get(check.attribute, "")).strip()

    def misses(found: ShapesByItem) -> Iterator[Miss]:
        uses = Counter((item, number(one)) for item, shapes in found.items() for one in shapes)
        for item, yours, _, _ in check.pairs(found):
            if not number(yours):
                yield between("no id", f"Your {named(yours)} has no {check.attribute}.", item, yours, None)
            elif uses[item, number(yours)] > 1:
                why = f"Another shape also has the {check.attribute} {quoted(number(yours))}."
                yield between("shared id", why, item, yours, None)

    return of_goal(check, evidence, misses)


@explain.register
def _empties(check: objects.EmptiesReviewed, evidence: Evidence) -> Explanation:
    work, misses = check.answer.read(evidence), list[Miss]()
    for item in (item for item, shapes in check.gold.items() if not shapes):
        if work.get(item):
            misses += (extra(item, one) for one in work[item])
        elif not check.but(gold={item: Shapes()}).measure(evidence).met:
            misses.append(Miss("not submitted", "This picture is empty, and was to be submitted so.", item))
    return Explanation(misses, check.gold, work)
