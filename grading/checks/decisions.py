"""Checks of what the solver decided about shapes that it was given: their truth, class or flaws."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial
from typing import Any

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry, as_array, point_inside
from goldseed.gold.items import Item
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType, Value
from goldseed.gold.state import State
from goldseed.grading.answer import FLAG, Answer
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.base import ShareCheck
from goldseed.grading.comparison import ShapeComparison, ShapePair, each_shape, without
from goldseed.grading.credit import Scale, informedness, itemised, reaches
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Pairs, assign, single_points
from goldseed.grading.metrics import ShapesByItem, count
from goldseed.grading.misses import Miss, added, miss_at, missed, quoted, wrong_value
from goldseed.grading.silence import Silence

_FLAG_SIZE = 4
"""Pixels from the middle of a flag that is a box to its edge."""


def false_kept(item: str, candidate: Shape) -> Miss:
    return miss_at(item, candidate, None, "false one kept", "This candidate is false, and had to be deleted.")


def true_rejected(item: str, candidate: Shape) -> Miss:
    why = "This candidate marks a real object, and had to be accepted."
    return miss_at(item, None, candidate, "true one rejected", why)


def _is_deleted(standing: list[ShapePair], flaw: Flaw) -> bool:
    outlines = [pair.right.geometry for pair in standing if pair.item == flaw.item]
    return not any(shape.geometry in outlines for shape in flaw.wrong)


class Triaged(ShareCheck, frozen=True, kw_only=True):
    """The true candidates (`gold`) are kept and the false ones are gone.

    The measure is the share of true ones kept less the share of false ones kept, so any constant answer
    gives 0. For a pass, the shares of true and of false ones that are right must average `share`.
    """

    false: dict[str, Shapes]
    baseline: float = 0.0
    """What the best threshold on the model's scores reaches. Credit starts there."""

    flaw_outcome = "mended"

    def judge(self, found: ShapesByItem) -> Finding:
        every = {
            item: shapes + self.false.get(item, NO_SHAPES) + self.silence.doubtful.get(item, NO_SHAPES)
            for item, shapes in self.gold.items()
        }
        comparison = ShapeComparison(found, every, self.criterion)
        true, false = ({id(shape) for _, shape in each_shape(side)} for side in (self.gold, self.false))
        standing = [pair for pair in comparison.pairs if id(pair.right) in false]
        fooled = [false_kept(pair.item, pair.yours) for pair in standing]
        lost = [
            true_rejected(item, shape) for item, shape in each_shape(comparison.missed) if id(shape) in true
        ]
        others = [added(item, shape) for item, shape in each_shape(comparison.extra)]
        trues, falses = count(self.gold), count(self.false)
        kept, wrong = trues - len(lost), len(fooled) + len(others)
        reason = f"kept {kept} of {trues} true candidates, {len(fooled)} of {falses} false"
        reason += f" and {len(others)} other shapes"
        value = informedness(kept, trues, wrong, falses)
        scale = Scale(2 * self.share - 1, self.scale.full, self.baseline)
        finding = scale.judge(value, reason, lost + fooled + others)
        met = finding.met and not reaches(self.baseline, value)
        return finding.but(met=met, resolved=partial(_is_deleted, standing))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {**super().tricks(solved), "accept all": self.answer.lazily(solved, lambda item, given: given)}


class Classified(ShareCheck, frozen=True, kw_only=True):
    """Each shape has the right class or, if one is named, the right value of an attribute.

    Credit runs from what the commonest value would earn. The criterion should ignore labels.
    """

    attribute: str = ""

    def _value(self, shape: Shape) -> Value | None:
        return shape.attributes.get(self.attribute) if self.attribute else shape.label

    def _set(self, shape: Shape, value: Any) -> Shape:
        if self.attribute:
            return shape.but(attributes={**shape.attributes, self.attribute: value})
        return shape.but(label=value)

    def _values(self) -> Counter[Value | None]:
        values = (self._value(shape) for shapes in self.gold.values() for shape in shapes)
        return Counter(value for value in values if value is not None)

    def _is_wrong(self, yours: Shape, right: Shape) -> bool:
        """A box that was never ticked counts as false."""
        wanted, given = self._value(right), self._value(yours)
        return wanted not in (None, given) and not (wanted is False and given is None)

    def judge(self, found: ShapesByItem) -> Finding:
        comparison, values = self.compare(found), self._values()
        wrong = []
        for item, yours, right, _ in comparison.pairs:
            if self._is_wrong(yours, right):
                wrong.append(wrong_value(item, yours, right, self.attribute))
        for item, right in each_shape(comparison.missed):
            if self._value(right) is not None:
                wrong.append(missed(item, right))
        extras = (added(item, shape) for item, shape in each_shape(comparison.extra))
        scale = self.scale.but(baseline=max(values.values()) / values.total())
        return itemised("right", values.total(), wrong, extras, scale=scale)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One of the rarest value given the commonest."""
        (common, _), *_, (rare, _) = self._values().most_common()
        pairs = self.compare(self.answer.read(solved)).pairs
        item, slip, _, _ = next(pair for pair in pairs if self._value(pair.right) == rare)
        return self.answer.replaced(solved, item, slip, self._set(slip, common))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        common = self._values().most_common(1)[0][0]
        constant = self.answer.lazily(
            solved, lambda item, given: (self._set(shape, common) for shape in given)
        )
        return {**super().tricks(solved), f"one {self.attribute or 'class'} for all": constant}


def flag(on: Geometry, flaw_type: str, marker: ShapeType) -> Shape:
    """A reviewer's flag in the middle of some geometry: a point, or a small box."""
    x, y = point_inside(on)
    if marker is ShapeType.POINT:
        return Shape.point(x, y, FLAG + flaw_type)
    return Shape.box((x - _FLAG_SIZE, y - _FLAG_SIZE, x + _FLAG_SIZE, y + _FLAG_SIZE), FLAG + flaw_type)


def overlooked(flaw: Flaw, words: str) -> Miss:
    return Miss("not flagged", f"You did not flag {words}.", flaw.item, flaw.right, flaw.wrong)


class Flagged(Check, frozen=True, kw_only=True):
    """Each flaw has one flag on it and, if `named`, the flag gives its type. Stray flags count against."""

    flaws: tuple[Flaw, ...]
    named: bool = False
    reach: float = 0.0
    """How far outside a flawed shape a flag may lie, in pixels."""
    marker: ShapeType = ShapeType.POINT
    share: float = 1.0
    target: float | None = 1.0
    answer: Answer = Answer()
    silence: Silence = Silence()
    """A flag on a doubtful shape is not stray. Nor is one for a missed object, in incomplete gold."""

    flaw_outcome = "found"

    def measure(self, evidence: Evidence) -> Finding:
        work = self.answer.read(evidence)
        flagged, wrong, stray = list[Flaw](), list[Miss](), list[Miss]()
        flaws_on = defaultdict(list)
        for flaw in self.flaws:
            flaws_on[flaw.item].append(flaw)
        for item in dict.fromkeys([*work, *flaws_on]):
            flags = single_points(work.get(item, NO_SHAPES).where(_is_flag))
            flaws = flaws_on[item]
            placed = self._placed(flags, flaws)
            flagged += (flaws[index] for index in placed)
            for index, flaw in enumerate(flaws):
                if index not in placed:
                    wrong.append(overlooked(flaw, f"this flaw of the type {quoted(flaw.type)}"))
                elif self.named and (own := flags[placed[index]]).label != FLAG + flaw.type:
                    why = f"This needs {quoted(FLAG + flaw.type)}, and you have {quoted(own.label)}."
                    wrong.append(Miss("misnamed", why, item, flaw.right, flaw.wrong + Shapes([own])))
            why = "Your flag is on no flaw, or on one that has a flag already."
            for spare in without(flags, np.array(list(placed.values()), dtype=int)):
                if not self._is_excused(item, spare):
                    stray.append(miss_at(item, spare, None, "stray flag", why))
        what = "flaws named" if self.named else "flaws flagged"
        finding = itemised(what, len(self.flaws), wrong, stray, scale=Scale(self.share, self.target))
        return finding.but(work=work, resolved=lambda flaw: flaw in flagged)

    def _is_excused(self, item: str, spare: Shape) -> bool:
        if spare.label == FLAG + "missed" and item in self.silence.incomplete:
            return True
        doubtful = self.silence.doubtful.get(item, NO_SHAPES).geometry
        return bool(shapely.dwithin(spare.geometry.centroid, doubtful, max(self.reach, _FLAG_SIZE)).any())

    def _placed(self, flags: Shapes, flaws: list[Flaw]) -> dict[int, int]:
        """The index of each flaw's flag. One that names it rightly is preferred."""
        zones = as_array((flaw.right + flaw.wrong).union() for flaw in flaws)
        i, j = shapely.STRtree(zones).query(shapely.centroid(flags.geometry), "dwithin", self.reach)
        agreed = [flags[a].label == FLAG + flaws[b].type for a, b in zip(i, j, strict=True)]
        pairs = assign(Pairs(i, j, 0.5 + 0.5 * np.array(agreed)))
        return dict(zip(pairs.gold.tolist(), pairs.found.tolist(), strict=True))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One flag left out, or given another type."""
        flaw = self.flaws[rng.integers(len(self.flaws))]
        slip = self.answer.read(solved)[flaw.item].labelled(FLAG + flaw.type)[0]
        others = [label.name for label in solved.start.project(self.answer.project).labels]
        other = next((name for name in others if name.startswith(FLAG) and name != slip.label), None)
        instead = [slip.but(label=other)] if self.named and other else []
        return self.answer.edited(solved, flaw.item, lambda shapes: shapes.where(slip.__ne__) + instead)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        common = Counter(flaw.type for flaw in self.flaws).most_common(1)[0][0]
        everywhere = self.answer.lazily(solved, partial(self._flag_all, common))
        return {**self.answer.tricks(solved), "flag all": everywhere}

    def _flag_all(self, flaw_type: str, item: Item, given: Shapes) -> Shapes:
        return (given + (flag(shape.geometry, flaw_type, self.marker) for shape in given)).identified(
            item.name
        )


def _is_flag(shape: Shape) -> bool:
    return shape.label.startswith(FLAG) and not shape.geometry.is_empty
