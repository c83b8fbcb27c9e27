"""Checks of counting in fields: where the fields lie, the points marked in them, and what is reported."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import shapely
import shapely.affinity

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import read_table, write_table
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding, progress, reaches
from goldseed.grading.checks.pathology.reports import Report, ReportCheck, plain
from goldseed.grading.checks.regions import areas_of
from goldseed.grading.matching import Criterion, match, single_points
from goldseed.grading.metrics import Tally, share
from goldseed.grading.pathology.measures import budding_grade, count_in, lie_in, points_of, positive_percent

_OVERLAP = 0.05
"""The share of a field that may lie on others. Fields that are laid side by side by hand overlap a little."""
_ROUNDNESS = 0.9
"""The share of its enclosing circle that a round field fills. A square fills 0.64."""


class Fields(Record, frozen=True):
    """The fields to count in: those that the solver labelled `label`, unless they were `given`."""

    item: str
    label: str
    answer: Answer = Answer()
    given: Shapes = NO_SHAPES

    def sheet(self, evidence: Evidence) -> Shapes:
        """All that the solver drew on the slide."""
        return self.answer.read(evidence).get(self.item, NO_SHAPES)

    def drawn(self, evidence: Evidence) -> Shapes:
        if fields := self.given or areas_of(self.sheet(evidence).labelled(self.label)):
            return fields
        raise InputError(f"no area has the class {self.label}")

    def region(self, evidence: Evidence) -> Geometry:
        return self.drawn(evidence).union()

    def redrawn(self, solved: Evidence, label: str, shapes: Iterable[Shape]) -> State:
        """The solved state with other shapes of one label."""
        return self.answer.edited(
            solved, self.item, lambda sheet: sheet.where(lambda one: one.label != label) + shapes
        )


class FieldSize(Record, frozen=True):
    count: int
    area: float
    """Of each, in square pixels."""
    tolerance: float
    """As a share of that."""
    round: bool = False

    def sound(self, fields: Shapes) -> int:
        """How many are of this size and shape, and clear of the others."""
        right = np.abs(fields.areas / self.area - 1) <= self.tolerance + 1e-9
        if self.round:
            right &= (
                fields.areas >= _ROUNDNESS * np.pi * shapely.minimum_bounding_radius(fields.geometry) ** 2
            )
        return int(np.sum(right & self.clear(fields)))

    def clear(self, fields: Shapes) -> np.typing.NDArray[np.bool_]:
        """Whether each overlaps the others by no more than is allowed."""
        i, j = shapely.STRtree(fields.geometry).query(fields.geometry)
        shared = shapely.area(shapely.intersection(fields.geometry[i], fields.geometry[j])) * (i != j)
        return np.asarray(np.bincount(i, shared, len(fields)) <= _OVERLAP * fields.areas)

    def finding(self, fields: Shapes) -> Finding:
        sound, total = self.sound(fields), max(len(fields), self.count)
        rule = "round and " * self.round + f"within {self.tolerance:.0%} of the area"
        reason = (
            f"{sound} of {len(fields)} fields are {rule}, and overlap no other; a pass needs {self.count}"
        )
        return Finding(min(sound, self.count) / total, sound == total == self.count, reason)


class FieldCheck(Check, frozen=True, kw_only=True):
    fields: Fields

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.fields.answer.tricks(solved)


class FieldsSized(FieldCheck, frozen=True, kw_only=True):
    size: FieldSize

    def measure(self, evidence: Evidence) -> Finding:
        return self.size.finding(self.fields.drawn(evidence))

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

    def measure(self, evidence: Evidence) -> Finding:
        fields, hot = self.fields.drawn(evidence), self.hotspot.union()
        inside = int(np.sum(2 * shapely.area(shapely.intersection(fields.geometry, hot)) >= fields.areas))
        placed = 2 * inside >= max(len(fields), self.size.count)
        covered = fields.union()
        # Against no less than the area that was asked for, so that a speck on the right spot earns little.
        credit = progress(
            covered.intersection(hot).area / max(covered.area, self.size.count * self.size.area), 0, 0.5
        )
        reason = f"{inside} of {len(fields)} fields lie mostly in the hotspot"
        if self.sized and not (size := self.size.finding(fields)).met:
            return Finding(credit / 2, False, f"{reason}; {size.reason}")
        return Finding(credit, placed, reason)

    def _moved(self, solved: Evidence, widths: float) -> Shapes:
        left, _, right, _ = self.hotspot[0].bounds
        return self.fields.drawn(solved).shifted(widths * (right - left), 0)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """At the hotspot's edge."""
        return self.fields.redrawn(solved, self.fields.label, self._moved(solved, 0.6))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        anywhere = self.fields.answer.lazily(solved, lambda item, given: self._moved(solved, 2))
        return {**super().tricks(solved), "fields placed anywhere": anywhere}


class MarkCheck(FieldCheck, frozen=True, kw_only=True):
    """A check of the solver's points of one label."""

    label: str

    def marks(self, evidence: Evidence) -> Shapes:
        found = self.fields.sheet(evidence).labelled(self.label)
        return single_points(found.where(lambda one: one.type is ShapeType.POINT))


class MarksFound(MarkCheck, frozen=True, kw_only=True):
    """The F1 of points in the fields. A pair across a field's edge counts where the gold point lies."""

    gold: Shapes
    radius: float
    mark: float

    def tally(self, found: Shapes, region: Geometry) -> Tally:
        gold = single_points(self.gold)
        pairs, extra, missed = match(found, gold, Criterion(radius=self.radius, labels=False))
        found_in, gold_in = (lie_in(points_of(side), region) for side in (found, gold))
        return Tally(int(gold_in[pairs.gold].sum()), int(found_in[extra].sum()), int(gold_in[missed].sum()))

    def measure(self, evidence: Evidence) -> Finding:
        result = self.tally(self.marks(evidence), self.fields.region(evidence))
        f1 = result.f1 if result.hits else 0.0
        reason = f"{result.hits} of {result.hits + result.missed} marked, {result.extra} extra"
        reason += f": F1 {int(f1 * 100 + 1e-7) / 100:.2f}; a pass needs {self.mark:.2f}"
        return Finding(progress(f1, 0, self.mark), reaches(f1, self.mark), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more overlooked than a pass allows."""
        marks = self.marks(solved)
        kept = int(np.ceil(len(marks) * self.mark / (2 - self.mark) - 1e-9)) - 1
        return self.fields.redrawn(solved, self.label, marks.take(rng.permutation(len(marks))[:kept]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        if not (given := self.fields.given):
            return super().tricks(solved)
        grids = [shapely.MultiPoint(_grid(field, 1.5 * self.radius)) for field in given]
        sown = Shapes.from_arrays(ShapeType.POINT, grids, self.label)
        everywhere = self.fields.answer.lazily(solved, lambda item, shapes: shapes + sown)
        return {**super().tricks(solved), "points everywhere": everywhere}


def _grid(field: Shape, step: float) -> Floats:
    left, top, right, bottom = field.bounds
    return np.stack(np.meshgrid(np.arange(left, right, step), np.arange(top, bottom, step)), -1).reshape(
        -1, 2
    )


def counts_by_field(points: Shapes, fields: Shapes) -> dict[str, int]:
    """How many points lie in each field, by its name."""
    places = points_of(points)
    return {field.name: count_in(places, field.geometry) for field in fields}


class MarksCounted(MarkCheck, frozen=True, kw_only=True):
    """Each field holds about as many points as it should."""

    gold: Shapes
    tolerance: float
    """As a share of the right count."""

    def measure(self, evidence: Evidence) -> Finding:
        fields = self.fields.drawn(evidence)
        found, right = (counts_by_field(side, fields) for side in (self.marks(evidence), self.gold))
        close = sum(reaches(self.tolerance * right[name], abs(found[name] - right[name])) for name in right)
        reason = f"{close} of {len(right)} fields have a count within {self.tolerance:.0%} of gold's"
        return Finding(share(close, len(right)), close == len(right), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Too few in the fullest field."""
        marks = self.marks(solved)
        there = max((lie_in(points_of(marks), one.geometry) for one in self.fields.drawn(solved)), key=sum)
        dropped = np.flatnonzero(there)[: int(self.tolerance * there.sum() + 1e-9) + 1]
        return self.fields.redrawn(solved, self.label, marks.take(np.delete(np.arange(len(marks)), dropped)))


COUNT_COLUMNS = ("roi", "count")


class CountsTabled(MarkCheck, frozen=True, kw_only=True):
    """A table gives the number of points that the solver saved in each field, whether right or not."""

    file: str
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        saved = counts_by_field(self.marks(evidence), self.fields.drawn(evidence))
        rows = read_table(evidence.file(self.file), self.file, COUNT_COLUMNS)
        tabled = {(_field_key(row["roi"]), row.number("count", whole=True)) for row in rows}
        agreed = len(tabled & {(_field_key(name), count) for name, count in saved.items()})
        total = max(len(rows), len(saved))
        return Finding(agreed / total, agreed == total, f"{agreed} of {total} rows agree with the points")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One miscounted."""
        (name, count), *rest = counts_by_field(self.marks(solved), self.fields.drawn(solved)).items()
        return solved.capture.with_files({self.file: write_table(COUNT_COLUMNS, [(name, count + 1), *rest])})


def _field_key(name: str) -> str:
    """ROI 1, roi_01 and 1 are the same field."""
    return plain(name).removeprefix("roi").lstrip("0")


class CountReported(ReportCheck, frozen=True, kw_only=True):
    """The number of gold points in the fields that the solver chose."""

    fields: Fields
    gold: Shapes

    def right(self, evidence: Evidence) -> float:
        return count_in(points_of(self.gold), self.fields.region(evidence))


class IndexReported(ReportCheck, frozen=True, kw_only=True):
    """The percentage of the gold's cells that are positive, in the field that the solver chose."""

    fields: Fields
    positive: Shapes
    negative: Shapes

    def right(self, evidence: Evidence) -> float:
        region = self.fields.region(evidence)
        return positive_percent(points_of(self.positive), points_of(self.negative), region)


class BuddingGraded(Check, frozen=True, kw_only=True):
    """The ITBCC grade of the gold's buds in the field that the solver chose."""

    report: Report
    fields: Fields
    gold: Shapes

    def right(self, evidence: Evidence) -> str:
        return budding_grade(count_in(points_of(self.gold), self.fields.region(evidence)))

    def measure(self, evidence: Evidence) -> Finding:
        given, right = str(self.report.value(evidence))[:40], self.right(evidence)
        same = plain(given).removeprefix("bd") == right.removeprefix("Bd")
        return Finding.whether(same, f"{given} is reported, and gold has {right}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.report.altered(solved, "Bd1" if self.right(solved) == "Bd2" else "Bd2")
