"""Checks of counting in fields: the points that are marked, and the figures that are reported of them."""

from __future__ import annotations

import numpy as np
import shapely
import shapely.affinity

from goldseed.gold.formats.answers import read_table, write_table
from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.pathology.fields import FieldCheck, Fields
from goldseed.grading.checks.reported import ReportCheck, ValueFile, plain
from goldseed.grading.comparison import ShapeComparison
from goldseed.grading.credit import Scale, itemised, reaches, rows_agree
from goldseed.grading.matching import Criterion, single_points
from goldseed.grading.metrics import Tally
from goldseed.grading.misses import miss_at
from goldseed.grading.pathology.measures import budding_grade, count_in, lie_in, points_of


def _points(fields: Fields, label: str, evidence: Evidence) -> Shapes:
    found = fields.all_drawn(evidence).labelled(label)
    return single_points(found.where(lambda shape: shape.type is ShapeType.POINT))


class MarkCheck(FieldCheck, frozen=True, kw_only=True):
    """A check of the solver's points of one label."""

    label: str

    def points(self, evidence: Evidence) -> Shapes:
        return _points(self.fields, self.label, evidence)


class MarksFound(MarkCheck, frozen=True, kw_only=True):
    """The F1 of points in the fields. A pair across a field's edge counts where the gold point lies."""

    gold: Shapes
    radius: float
    scale: Scale

    def measure(self, evidence: Evidence) -> Finding:
        item, region, gold = self.fields.item, self.fields.interior(evidence), single_points(self.gold)

        def inside(points: Shapes) -> Shapes:
            return points.take(lie_in(points_of(points), region))

        criterion = Criterion(radius=self.radius, labels=False)
        comparison = ShapeComparison({item: self.points(evidence)}, {item: gold}, criterion)
        wanted, lacking = inside(gold), len(inside(comparison.missed[item]))
        tally = Tally(len(wanted) - lacking, len(inside(comparison.extra[item])), lacking)
        words = f"{tally.hits} of {len(wanted)} marked, {tally.extra} extra: F1"
        misses = (miss for miss in comparison.misses() if inside(miss.right + miss.yours))
        finding = self.scale.finding(tally.f1 if tally.hits else 0.0, words, misses)
        return self.fields.shown(finding, evidence, wanted)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more overlooked than a pass allows."""
        points, f1 = self.points(solved), self.scale.threshold
        kept = int(np.ceil(len(points) * f1 / (2 - f1) - 1e-9)) - 1
        return self.fields.redrawn(solved, self.label, points.take(rng.permutation(len(points))[:kept]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        if not (given := self.fields.given):
            return super().tricks(solved)
        grids = [shapely.MultiPoint(_grid(field, 1.5 * self.radius)) for field in given]
        sown = Shapes.from_arrays(ShapeType.POINT, grids, self.label)
        everywhere = self.fields.answer.lazily(solved, lambda item, shapes: shapes + sown)
        return {**super().tricks(solved), "points everywhere": everywhere}


def _grid(field: Shape, step: float) -> Floats:
    left, top, right, bottom = field.bounds
    columns, rows = np.meshgrid(np.arange(left, right, step), np.arange(top, bottom, step))
    return np.column_stack([columns.ravel(), rows.ravel()])


def counts_by_field(points: Shapes, fields: Shapes) -> dict[str, int]:
    """How many points lie in each field, by its name."""
    places = points_of(points)
    return {field.name: count_in(places, field.geometry) for field in fields}


class MarksCounted(MarkCheck, frozen=True, kw_only=True):
    """Each field holds about as many points as it should."""

    gold: Shapes
    tolerance: float
    """As a share of the right count."""
    slips: int = 0
    """However few a field holds, its count may be off by this many."""

    def _allowed(self, right: int) -> float:
        return max(self.tolerance * right, self.slips)

    def measure(self, evidence: Evidence) -> Finding:
        fields, points, wrong = self.fields.drawn(evidence), points_of(self.points(evidence)), []
        for field in fields:
            yours, right = count_in(points, field.geometry), count_in(points_of(self.gold), field.geometry)
            if not reaches(self._allowed(right), abs(yours - right)):
                why = f"You marked {yours} in this field, and the gold has {right}."
                wrong.append(miss_at(self.fields.item, field, None, "wrong count", why))
        return itemised(f"fields have a count within {self.tolerance:.0%} of gold's", len(fields), wrong)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Too few in the fullest field."""
        points = self.points(solved)
        there = max(
            (lie_in(points_of(points), field.geometry) for field in self.fields.drawn(solved)), key=sum
        )
        dropped = np.flatnonzero(there)[: int(self._allowed(there.sum()) + 1e-9) + 1]
        return self.fields.redrawn(
            solved, self.label, points.take(np.delete(np.arange(len(points)), dropped))
        )


COUNT_COLUMNS = ("roi", "count")


class CountsTabled(MarkCheck, frozen=True, kw_only=True):
    """A table gives the number of points that the solver saved in each field, whether right or not."""

    file: str
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        saved = counts_by_field(self.points(evidence), self.fields.drawn(evidence))
        rows = read_table(evidence.file(self.file), self.file, COUNT_COLUMNS)
        tabled = {(_field_key(row["roi"]), row.number("count", whole=True)) for row in rows}
        agreed = len(tabled & {(_field_key(name), count) for name, count in saved.items()})
        return rows_agree(agreed, rows, saved, "the points")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One miscounted."""
        (name, count), *rest = counts_by_field(self.points(solved), self.fields.drawn(solved)).items()
        return solved.capture.with_files({self.file: write_table(COUNT_COLUMNS, [(name, count + 1), *rest])})


def _field_key(name: str) -> str:
    """ROI 1, roi_01 and 1 are the same field."""
    return plain(name).removeprefix("roi").lstrip("0")


def _counts_marked(fields: Fields, label: str, evidence: Evidence) -> range:
    """Each count that the solver's own points bear out. Those outside the fields may be counted or not."""
    points = _points(fields, label, evidence)
    return range(fields.counts(points, evidence).start, len(points) + 1)


class CountReported(ReportCheck, frozen=True, kw_only=True):
    """The number of gold points in the fields that the solver chose."""

    fields: Fields
    gold: Shapes
    label: str = ""
    """If given, it must also be the number of the solver's own points with this label."""

    def right(self, evidence: Evidence) -> float:
        return count_in(points_of(self.gold), self.fields.region(evidence))

    def nearest_right(self, given: float, evidence: Evidence) -> float:
        fair = self.fields.counts(self.gold, evidence)
        return min(max(given, fair[0]), fair[-1])

    def contradiction(self, given: float, evidence: Evidence) -> str:
        if not self.label or int(given) in (marked := _counts_marked(self.fields, self.label, evidence)):
            return ""
        return f"{marked[-1]} points are marked"


class BuddingGraded(Check, frozen=True, kw_only=True):
    """The ITBCC grade of the gold's buds in the field that the solver chose."""

    report: ValueFile
    fields: Fields
    gold: Shapes
    label: str = ""
    """If given, it must also be the grade of the solver's own points with this label."""
    tolerance: int = 0
    """Where this many buds more or fewer would change the grade, either grade is right."""

    def right(self, evidence: Evidence) -> str:
        return budding_grade(count_in(points_of(self.gold), self.fields.region(evidence)))

    def measure(self, evidence: Evidence) -> Finding:
        given = str(self.report.value(evidence))[:40]
        grade = "Bd" + plain(given).removeprefix("bd")
        if self.label:
            marked = _counts_marked(self.fields, self.label, evidence)
            if grade not in map(budding_grade, marked):
                return Finding.whether(False, f"{given} is reported, but {marked[-1]} points are marked")
        fair = self.fields.counts(self.gold, evidence)
        counts = range(fair.start - self.tolerance, fair.stop + self.tolerance)
        right = sorted(set(map(budding_grade, counts)))
        return Finding.whether(grade in right, f"{given} is reported, and gold has {' or '.join(right)}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.report.altered(solved, "Bd3" if self.right(solved) == "Bd1" else "Bd1")
