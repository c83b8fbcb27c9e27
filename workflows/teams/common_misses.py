"""The places that most of a team got "wrong". There the gold is often at fault."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from goldseed.gold.shapes import Shape, Shapes
from goldseed.grading.matching import Criterion
from goldseed.grading.misses import Miss
from goldseed.grading.silence import ATTEMPT, best_agreements
from goldseed.workflows.report.attempt import GradedAttempt


@dataclass
class CommonMiss:
    """One gold shape, one unmarked place or one whole item."""

    item: str
    subject: Shape
    misses: dict[int, Miss] = field(default_factory=dict)
    """By the number of each attempt that went wrong here."""
    out_of: int = 0
    """How many attempts could have."""


def common_misses(attempts: Sequence[GradedAttempt]) -> list[CommonMiss]:
    """Those of more than half of the people, and of two at least. The commonest come first.

    Whoever had a flaw of their own at a place is not counted there, since leaving it says nothing of the
    gold. Real errors, which everybody is given alike, may be no errors at all, and so they are counted.
    """
    flawed = [set(_flawed_places(attempt)) for attempt in attempts]
    if all(own == flawed[0] for own in flawed):
        flawed = []
    common = []
    for place in _places(attempts):
        name = place.item, place.subject.geometry.wkb
        excused = {number for number, own in enumerate(flawed) if name in own}
        place.misses = {number: miss for number, miss in place.misses.items() if number not in excused}
        place.out_of = len(attempts) - len(excused)
        if len(place.misses) > max(1, place.out_of / 2):
            common.append(place)
    return sorted(common, key=lambda place: (-len(place.misses) / place.out_of, -place.out_of, place.item))


def _flawed_places(attempt: GradedAttempt) -> Iterator[tuple[str, bytes]]:
    for flaw in attempt.key.flaws:
        yield flaw.item, Shape.tag("").geometry.wkb  # the item as a whole
        for shape in flaw.right or flaw.wrong:
            yield flaw.item, shape.geometry.wkb


def _places(attempts: Sequence[GradedAttempt]) -> list[CommonMiss]:
    exact: dict[tuple[str, bytes], CommonMiss] = {}
    unmarked: dict[str, list[CommonMiss]] = defaultdict(list)
    for number, attempt in enumerate(attempts):
        planted = {shape.geometry.wkb for flaw in attempt.key.flaws for shape in flaw.wrong}
        for miss in (note.miss for note in attempt.notes if note.miss.item and not note.miss.shaded):
            outline, new = miss.subject.geometry.wkb, CommonMiss(miss.item, miss.subject)
            if miss.right or not miss.yours or outline in planted:
                place = exact.setdefault((miss.item, outline), new)
            else:
                place = _nearby(new, unmarked[miss.item], _criterion(attempt))
            place.misses.setdefault(number, miss)
    return [*exact.values(), *(place for places in unmarked.values() for place in places)]


def _nearby(new: CommonMiss, known: list[CommonMiss], criterion: Criterion) -> CommonMiss:
    """The known place that a shape which matches no gold lies on, or else a new one."""
    agreements = best_agreements(Shapes(place.subject for place in known), Shapes([new.subject]), criterion)
    if known and agreements.max() >= ATTEMPT:
        return known[int(agreements.argmax())]
    known.append(new)
    return new


def _criterion(attempt: GradedAttempt) -> Criterion:
    criteria = (getattr(check, "criterion", None) for check in attempt.key.rubric.checks)
    return next((found for found in criteria if isinstance(found, Criterion)), Criterion())
