"""Checks of the fields that a solver places to count in: their size, and whether they lie on the hotspot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import shapely
import shapely.affinity

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.areas import areas_of
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import Scale, counted, reaches
from goldseed.grading.metrics import mostly_in
from goldseed.grading.misses import Miss, miss_at
from goldseed.grading.pathology.measures import count_in, points_of

_OVERLAP = 0.05
"""The share of a field that may lie on others. Fields that are laid side by side by hand overlap a little."""
_ROUNDNESS = 0.9
"""The share of its enclosing circle that a round field fills. A square fills 0.64."""
AS_HOT = 0.9
"""Fields that reach this share of the hotspot's count, or index, are as good a choice as the hotspot."""


class Fields(Record, frozen=True):
    """The fields to count in: those that the solver labelled `label`, unless they were `given`."""

    item: str
    label: str
    answer: Answer = Answer()
    given: Shapes = NO_SHAPES
    edge: float = 0.0
    """An object that lies within this many pixels of the edge may be counted or left out."""

    def all_drawn(self, evidence: Evidence) -> Shapes:
        """All that the solver drew on the slide."""
        return self.answer.read(evidence).get(self.item, NO_SHAPES)

    def drawn(self, evidence: Evidence) -> Shapes:
        if fields := self.given or areas_of(self.all_drawn(evidence).labelled(self.label)):
            return fields
        raise InputError(f"no area has the class {self.label}")

    def region(self, evidence: Evidence) -> Geometry:
        return self.drawn(evidence).union()

    def interior(self, evidence: Evidence) -> Geometry:
        """The region, without its doubtful edge."""
        region = self.region(evidence)
        return region.buffer(-self.edge) if self.edge else region

    def counts(self, points: Shapes, evidence: Evidence) -> range:
        """Each number of these points that can fairly be said to lie in the fields."""
        places, region = points_of(points), self.region(evidence)
        widest = region.buffer(self.edge) if self.edge else region
        return range(count_in(places, self.interior(evidence)), count_in(places, widest) + 1)

    def shown(self, finding: Finding, evidence: Evidence, gold: Shapes = NO_SHAPES) -> Finding:
        """The finding, with what a report draws on the slide."""
        return finding.but(gold={self.item: gold}, work={self.item: self.all_drawn(evidence)})

    def redrawn(self, solved: Evidence, label: str, shapes: Iterable[Shape]) -> State:
        """The solved state with other shapes of one label."""
        return self.answer.edited(
            solved, self.item, lambda own: own.where(lambda shape: shape.label != label) + shapes
        )


class FieldSize(Record, frozen=True):
    count: int
    area: float
    """Of each, in square pixels."""
    tolerance: float
    """As a share of that."""
    round: bool = False

    def _faults(self, item: str, fields: Shapes) -> Iterator[Miss]:
        """A miss for each field of the wrong size or shape, or that lies on others."""
        circles = np.pi * shapely.minimum_bounding_radius(fields.geometry) ** 2
        i, j = shapely.STRtree(fields.geometry).query(fields.geometry)
        shared = shapely.area(shapely.intersection(fields.geometry[i], fields.geometry[j])) * (i != j)
        overlaps = np.bincount(i, shared, len(fields))
        for field, area, circle, overlap in zip(fields, fields.areas, circles, overlaps, strict=True):
            if not reaches(self.tolerance, abs(area / self.area - 1)):
                why = f"This field has {area / self.area:.0%} of the area that was asked for."
                yield miss_at(item, field, None, "wrong field", why)
            elif self.round and area < _ROUNDNESS * circle:
                yield miss_at(item, field, None, "wrong field", "This field is not round.")
            elif overlap > _OVERLAP * area:
                yield miss_at(item, field, None, "fields overlap", "This field lies partly on another.")

    def finding(self, item: str, fields: Shapes) -> Finding:
        misses = list(self._faults(item, fields))
        sound, rule = (
            len(fields) - len(misses),
            "round, " * self.round + f"within {self.tolerance:.0%} of the area",
        )
        reason = f"{sound} of {len(fields)} fields are {rule} and overlap no other; a pass needs {self.count}"
        return counted(min(sound, self.count), max(len(fields), self.count), reason, misses)


class FieldCheck(Check, frozen=True, kw_only=True):
    fields: Fields

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.fields.answer.tricks(solved)


class FieldsSized(FieldCheck, frozen=True, kw_only=True):
    size: FieldSize

    def measure(self, evidence: Evidence) -> Finding:
        return self.fields.shown(self.size.finding(self.fields.item, self.fields.drawn(evidence)), evidence)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One a little too small."""
        first, *rest = self.fields.drawn(solved)
        factor = (1 - 1.5 * self.size.tolerance) ** 0.5
        smaller = first.but(geometry=shapely.affinity.scale(first.geometry, factor, factor))
        return self.fields.redrawn(solved, self.fields.label, [smaller, *rest])


class HotspotFound(FieldCheck, frozen=True, kw_only=True):
    """Half of the fields or more lie mostly in the hotspot. Credit goes by their area there.

    If `sized`, their size is judged here too, and a wrong one halves the credit.
    """

    hotspot: Shapes
    size: FieldSize
    sized: bool = True
    scale: Scale = Scale(0.5)
    """Of the share of the fields' area that lies in the hotspot."""
    points: Shapes = NO_SHAPES
    """What is counted. If given, fields elsewhere that are `AS_HOT` count as lying in the hotspot."""
    negative: Shapes = NO_SHAPES
    """If given, heat is the share of all cells that are `points`, and not their number."""

    def _is_as_hot(self, fields: Shapes) -> bool:
        if not self.points or not self.size.finding(self.fields.item, fields).met:
            return False
        regions = fields.union(), self.hotspot.union()
        yours, best = (count_in(points_of(self.points), region) for region in regions)
        if not self.negative:
            return reaches(yours, AS_HOT * best)
        your_rest, best_rest = (count_in(points_of(self.negative), region) for region in regions)
        your_cells, best_cells = yours + your_rest, best + best_rest
        return 2 * your_cells >= best_cells and reaches(yours * best_cells, AS_HOT * best * your_cells)

    def measure(self, evidence: Evidence) -> Finding:
        fields, hot = self.fields.drawn(evidence), self.hotspot.union()
        inside, chosen = int(mostly_in(fields, hot).sum()), fields.union()
        placed = 2 * inside >= max(len(fields), self.size.count)
        # Against no less than the area that was asked for, so that a speck on the right spot earns little.
        part = chosen.intersection(hot).area / max(chosen.area, self.size.count * self.size.area)
        credit = self.scale.credit(part)
        reason = f"{inside} of {len(fields)} fields lie mostly in the hotspot"
        if not (placed and credit == 1) and self._is_as_hot(fields):
            credit, placed, reason = 1.0, True, "the chosen place is as active as the gold's hotspot"
        why = "At least half of your fields must lie mostly in the gold's hotspot."
        misses = [] if placed else [Miss("off the hotspot", why, self.fields.item, self.hotspot, fields)]
        finding = Finding(credit, placed, reason, misses)
        if self.sized and not (size := self.size.finding(self.fields.item, fields)).met:
            finding = Finding(credit / 2, False, f"{reason}; {size.reason}", [*misses, *size.misses])
        return self.fields.shown(finding, evidence, self.hotspot)

    def _aside(self, solved: Evidence, widths: float) -> Shapes:
        """The fields moved by that many widths of the hotspot, or further, to where it is cooler."""
        left, _, right, _ = self.hotspot[0].bounds
        step = widths * (right - left)
        moved = self.fields.drawn(solved).shifted(step, 0)
        while self._is_as_hot(moved):
            moved = moved.shifted(step, 0)
        return moved

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """At the hotspot's edge."""
        return self.fields.redrawn(solved, self.fields.label, self._aside(solved, 0.6))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        anywhere = self.fields.answer.lazily(solved, lambda item, given: self._aside(solved, 2))
        return {**super().tricks(solved), "fields placed anywhere": anywhere}
