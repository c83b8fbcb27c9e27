"""Checks of what the solver decided about shapes that it was given: their truth, class or flaws."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry, as_array, point_inside
from goldseed.gold.items import Item
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType, Value
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding, progress, reaches
from goldseed.grading.checks.shapes import ShapeCheck
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Pairs, assign, single_points
from goldseed.grading.metrics import count, matchings

FLAG = "flag-"
"""How the label of a reviewer's flag begins. The flaw's type follows."""


class Triaged(ShapeCheck, frozen=True, kw_only=True):
    """The true candidates (`gold`) are kept and the false ones are gone.

    Credit is the share of true ones kept less the share of false ones kept, so any constant answer earns 0.
    """

    false: dict[str, Shapes]

    def measure(self, evidence: Evidence) -> Finding:
        every = {item: shapes + self.false.get(item, NO_SHAPES) for item, shapes in self.gold.items()}
        kept = fooled = extra = 0
        for item, _, matching in matchings(self.answer.read(evidence), every, self.criterion):
            true = matching.pairs.gold < len(self.gold.get(item, NO_SHAPES))
            kept, fooled, extra = kept + true.sum(), fooled + (~true).sum(), extra + len(matching.extra)
        trues, falses = count(self.gold), count(self.false)
        right = (kept + falses - fooled - extra) / (trues + falses)
        reason = (
            f"kept {kept} of {trues} true candidates, {fooled} of {falses} false and {extra} other shapes"
        )
        return Finding(kept / trues - (fooled + extra) / falses, reaches(right, self.share), reason)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {**super().tricks(solved), "accept all": self.answer.lazily(solved, lambda item, given: given)}


class Classified(ShapeCheck, frozen=True, kw_only=True):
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

    def measure(self, evidence: Evidence) -> Finding:
        right = extra = 0
        for item, shapes, matching in matchings(self.answer.read(evidence), self.gold, self.criterion):
            extra += len(matching.extra)
            for found, index in zip(matching.pairs.found, matching.pairs.gold, strict=True):
                wanted, given = self._value(self.gold[item][index]), self._value(shapes[found])
                right += wanted is not None and (given == wanted or (wanted is False and given is None))
        values = self._values()
        net, total = right - extra, values.total()
        reason = f"{right} of {total} right" + (f", {extra} extra shapes" if extra else "")
        return Finding(progress(net, max(values.values()), total), reaches(net / total, self.share), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One of the rarest value given the commonest."""
        (common, _), *_, (rare, _) = self._values().most_common()
        sheets = self.answer.read(solved).items()
        item, slip = next(
            (item, one) for item, shapes in sheets for one in shapes if self._value(one) == rare
        )
        return self.answer.edited(
            solved, item, lambda shapes: (self._set(one, common) if one == slip else one for one in shapes)
        )

    def tricks(self, solved: Evidence) -> dict[str, State]:
        common = self._values().most_common(1)[0][0]
        constant = self.answer.lazily(solved, lambda item, given: (self._set(one, common) for one in given))
        return {**super().tricks(solved), f"one {self.attribute or 'class'} for all": constant}


def flag(on: Geometry, flaw_type: str, marker: ShapeType) -> Shape:
    """A reviewer's flag in the middle of some geometry: a point, or a small box."""
    x, y = point_inside(on)
    if marker is ShapeType.POINT:
        return Shape.point(x, y, FLAG + flaw_type)
    return Shape.box((x - 4, y - 4, x + 4, y + 4), FLAG + flaw_type)


class Flagged(Check, frozen=True, kw_only=True):
    """Each flaw has one flag on it and, if `named`, the flag gives its type. Stray flags count against."""

    flaws: tuple[Flaw, ...]
    named: bool = False
    reach: float = 0.0
    """How far outside a flawed shape a flag may lie, in pixels."""
    marker: ShapeType = ShapeType.POINT
    share: float = 1.0
    answer: Answer = Answer()

    def measure(self, evidence: Evidence) -> Finding:
        flagged = [(flaw, flag) for _, flaw, flag in self.pairs(evidence) if flag]
        right = sum(not self.named or flag.label == FLAG + flaw.type for flaw, flag in flagged if flaw)
        stray = sum(flaw is None for flaw, _ in flagged)
        total = len(self.flaws)
        reason = f"{right} of {total} flaws {'named' if self.named else 'flagged'}; stray flags: {stray}"
        return Finding(
            progress(right - stray, 0, total), reaches((right - stray) / total, self.share), reason
        )

    def pairs(self, evidence: Evidence) -> Iterator[tuple[str, Flaw | None, Shape | None]]:
        """On each item: every flaw with its flag, if it has one, and then the stray flags."""
        sheets = self.answer.read(evidence)
        for item in dict.fromkeys([*sheets, *(flaw.item for flaw in self.flaws)]):
            shapes, flaws = sheets.get(item, NO_SHAPES), [flaw for flaw in self.flaws if flaw.item == item]
            flags = single_points(shapes.where(lambda one: _is_flag(one) and not one.geometry.is_empty))
            placed = self._placed(flags, flaws)
            for index, flaw in enumerate(flaws):
                yield item, flaw, flags[placed[index]] if index in placed else None
            yield from ((item, None, flags[index]) for index in set(range(len(flags))) - set(placed.values()))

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
        others = [one.name for one in solved.start.project(self.answer.project).labels]
        other = next((name for name in others if name.startswith(FLAG) and name != slip.label), None)
        instead = [slip.but(label=other)] if self.named and other else []
        return self.answer.edited(solved, flaw.item, lambda shapes: shapes.where(slip.__ne__) + instead)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        common = Counter(flaw.type for flaw in self.flaws).most_common(1)[0][0]
        everywhere = self.answer.lazily(solved, partial(self._flag_all, common))
        return {**self.answer.tricks(solved), "flag all": everywhere}

    def _flag_all(self, flaw_type: str, item: Item, given: Shapes) -> Shapes:
        return (given + (flag(one.geometry, flaw_type, self.marker) for one in given)).identified(item.name)


def _is_flag(shape: Shape) -> bool:
    return shape.label.startswith(FLAG)
