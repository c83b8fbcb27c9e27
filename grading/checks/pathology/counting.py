"""Checks of counting in fields: where the fields lie, the points marked in them, and what is reported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import shapely
import shapely.affinity

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import read_table, write_table
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.areas import areas_of
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.reported import ReportCheck, ValueFile, plain
from goldseed.grading.comparison import ShapeComparison
from goldseed.grading.credit import Scale, counted, itemised, reaches
from goldseed.grading.matching import Criterion, single_points
from goldseed.grading.metrics import Tally, mostly_in
from goldseed.grading.misses import Miss, miss_at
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

    def all_drawn(self, evidence: Evidence) -> Shapes:
        """All that the solver drew on the slide."""
        return self.answer.read(evidence).get(self.item, NO_SHAPES)

    def drawn(self, evidence: Evidence) -> Shapes:
        if fields := self.given or areas_of(self.all_drawn(evidence).labelled(self.label)):
            return fields
        raise InputError(f"no area has the class {self.label}")

    def region(self, evidence: Evidence) -> Geometry:
        return self.drawn(evidence).union()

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

    def measure(self, evidence: Evidence) -> Finding:
        fields, hot = self.fields.drawn(evidence), self.hotspot.union()
        inside, chosen = int(mostly_in(fields, hot).sum()), fields.union()
        placed = 2 * inside >= max(len(fields), self.size.count)
        # Against no less than the area that was asked for, so that a speck on the right spot earns little.
        part = chosen.intersection(hot).area / max(chosen.area, self.size.count * self.size.area)
        credit, reason = (
            Scale(0.5).credit(part),
            f"{inside} of {len(fields)} fields lie mostly in the hotspot",
        )
        why = "At least half of your fields must lie mostly in the gold's hotspot."
        misses = [] if placed else [Miss("off the hotspot", why, self.fields.item, self.hotspot, fields)]
        finding = Finding(credit, placed, reason, misses)
        if self.sized and not (size := self.size.finding(self.fields.item, fields)).met:
            finding = Finding(credit / 2, False, f"{reason}; {size.reason}", [*misses, *(size.misses or ())])
        return self.fields.shown(finding, evidence, self.hotspot)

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
        found = self.fields.all_drawn(evidence).labelled(self.label)
        return single_points(found.where(lambda shape: shape.type is ShapeType.POINT))


class MarksFound(MarkCheck, frozen=True, kw_only=True):
    """The F1 of points in the fields. A pair across a field's edge counts where the gold point lies."""

    gold: Shapes
    radius: float
    scale: Scale

    def measure(self, evidence: Evidence) -> Finding:
        item, region, gold = self.fields.item, self.fields.region(evidence), single_points(self.gold)

        def inside(points: Shapes) -> Shapes:
            return points.take(lie_in(points_of(points), region))

        criterion = Criterion(radius=self.radius, labels=False)
        comparison = ShapeComparison({item: self.marks(evidence)}, {item: gold}, criterion)
        wanted, lacking = inside(gold), len(inside(comparison.missed[item]))
        tally = Tally(len(wanted) - lacking, len(inside(comparison.extra[item])), lacking)
        words = f"{tally.hits} of {len(wanted)} marked, {tally.extra} extra: F1"
        misses = (miss for miss in comparison.misses() if inside(miss.right + miss.yours))
        finding = self.scale.finding(tally.f1 if tally.hits else 0.0, words, misses)
        return self.fields.shown(finding, evidence, wanted)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One more overlooked than a pass allows."""
        marks, f1 = self.marks(solved), self.scale.threshold
        kept = int(np.ceil(len(marks) * f1 / (2 - f1) - 1e-9)) - 1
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

    def measure(self, evidence: Evidence) -> Finding:
        fields, marks, wrong = self.fields.drawn(evidence), points_of(self.marks(evidence)), []
        for field in fields:
            yours, right = count_in(marks, field.geometry), count_in(points_of(self.gold), field.geometry)
            if not reaches(self.tolerance * right, abs(yours - right)):
                why = f"You marked {yours} in this field, and the gold has {right}."
                wrong.append(miss_at(self.fields.item, field, None, "wrong count", why))
        return itemised(f"fields have a count within {self.tolerance:.0%} of gold's", len(fields), wrong)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Too few in the fullest field."""
        marks = self.marks(solved)
        there = max(
            (lie_in(points_of(marks), field.geometry) for field in self.fields.drawn(solved)), key=sum
        )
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
        return counted(agreed, total, f"{agreed} of {total} rows agree with the points", ())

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

    report: ValueFile
    fields: Fields
    gold: Shapes

    def right(self, evidence: Evidence) -> str:
        return budding_grade(count_in(points_of(self.gold), self.fields.region(evidence)))

    def measure(self, evidence: Evidence) -> Finding:
        given, right = str(self.report.value(evidence))[:40], self.right(evidence)
        same = plain(given).removeprefix("bd") == right.removeprefix("Bd")
        return Finding.whether(same, f"{given} is reported, and gold has {right}", ())

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.report.altered(solved, "Bd1" if self.right(solved) == "Bd2" else "Bd2")
