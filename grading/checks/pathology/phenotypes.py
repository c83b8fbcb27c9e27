"""Checks of phenotyping in QuPath: the cells detected, the classifiers saved, and the counts exported."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import read_table, write_table
from goldseed.gold.shapes import Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.pathology.cells import DOUBLE, NEGATIVE, SavedCells
from goldseed.grading.checks.pathology.images import ImageCheck, settings_of, with_settings
from goldseed.grading.checks.reported import plain
from goldseed.grading.credit import Scale, exactly, reaches

COLUMNS = ("phenotype", "count")

_ALL = "Num Detections"
_NO_CREDIT = 0.5
"""How far off a count of cells earns nothing, as a share of the right one."""
_ON_THE_EDGE = 0.02
"""The share by which a table may differ from the saved cells, since some lie across the region's edge."""


class CellsDetected(ImageCheck, frozen=True, kw_only=True):
    """About `count` cells are saved with their centres in `region`."""

    region: Shapes
    count: int
    tolerance: float

    def measure(self, evidence: Evidence) -> Finding:
        image = self.image(evidence)
        centres = shapely.centroid((image.cells or image.detections).geometry)
        found = int(shapely.intersects(self.region.union(), centres).sum())
        off = abs(found / self.count - 1)
        reason = f"{found} cells are detected, and gold has {self.count} ± {self.tolerance:.0%}"
        return Scale(self.tolerance, baseline=_NO_CREDIT, bound="at most").judge(off, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Too strict a threshold."""
        kept = np.arange(int(self.count * (1 - 1.2 * self.tolerance)))
        return self.changed(solved.capture, cells=self.image(solved).cells.take(kept))


class ObjectClassifiersSaved(Check, frozen=True, kw_only=True):
    """For each marker a classifier that thresholds a measurement of it, and one composite of them all."""

    markers: tuple[str, ...]

    def _markers(self, saved: object) -> Iterator[str]:
        match saved:
            case {"object_classifier_type": "SimpleClassifier", "function": {"measurement": measurement}}:
                yield from (marker for marker in self.markers if plain(marker) in plain(measurement))

    def _kinds(self, text: str) -> Iterator[str]:
        try:
            saved = json.loads(text)
        except (ValueError, RecursionError):
            return
        yield from self._markers(saved)
        match saved:
            case {"object_classifier_type": "CompositeClassifier", "classifiers": [*parts]}:
                if {marker for part in parts for marker in self._markers(part)} == set(self.markers):
                    yield "composite"

    def measure(self, evidence: Evidence) -> Finding:
        saved = settings_of(evidence.capture.project()).object_classifiers
        kinds = {kind for text in saved.values() for kind in self._kinds(text)}
        return exactly("classifiers are saved", kinds, (*self.markers, "composite"))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The composite applied, but not saved."""
        saved = settings_of(solved.capture.project()).object_classifiers
        single = {name: text for name, text in saved.items() if "composite" not in self._kinds(text)}
        return solved.capture.changed(lambda project: with_settings(project, object_classifiers=single))


def read_phenotypes(data: bytes, name: str, markers: Sequence[str]) -> dict[str, float]:
    """Counts by phenotype, from a row for each or from QuPath's table of annotation measurements."""
    names = {plain(marker): marker for marker in (*markers, DOUBLE, NEGATIVE)}
    names |= {plain("".join(order)): DOUBLE for order in (markers, markers[::-1])}
    if _ALL.encode() in data:
        return _measured(data, name, names)
    counts: dict[str, float] = {}
    for row in read_table(data, name, COLUMNS):
        if phenotype := names.get(plain(row["phenotype"])):
            if phenotype in counts:
                raise InputError(f"it gives {phenotype} twice", "Keep one.", path=name)
            counts[phenotype] = row.number("count", whole=True)
    return counts


def _measured(data: bytes, name: str, names: dict[str, str]) -> dict[str, float]:
    """QuPath has a column for each class that occurs, and none for cells without one."""
    rows = read_table(data, name, [_ALL])
    if not rows:
        raise InputError("it has no rows", "Save the image's data before you export.", path=name)
    row = max(rows, key=lambda row: row.number(_ALL, whole=True))
    counts = dict.fromkeys(names.values(), 0.0)
    for column in row.cells:
        if column.startswith("Num ") and (phenotype := names.get(plain(column.removeprefix("Num ")))):
            counts[phenotype] += row.number(column, whole=True) if row[column] not in ("", "NaN") else 0
    positive = sum(counts.values()) - counts[NEGATIVE]
    return counts | {NEGATIVE: row.number(_ALL, whole=True) - positive}


class PhenotypeCounted(Check, frozen=True, kw_only=True):
    file: str
    markers: tuple[str, ...]
    phenotype: str
    count: int
    tolerance: float
    cells: SavedCells | None = None
    """If given, the table must also agree with these."""

    def _counts(self, evidence: Evidence) -> dict[str, float]:
        return read_phenotypes(evidence.file(self.file), self.file, self.markers)

    def measure(self, evidence: Evidence) -> Finding:
        if (given := self._counts(evidence).get(self.phenotype)) is None:
            raise InputError(f"it has no row for {self.phenotype}", path=self.file)
        if self.cells:
            saved = len(self.cells.centres(evidence).labelled(self.phenotype))
            if not reaches(_ON_THE_EDGE * saved, abs(given - saved)):
                return Finding.whether(False, f"{given:g} are reported, but {saved} such cells are saved")
        reason = f"{given:g} are reported, and gold has {self.count} ± {self.tolerance:.0%}"
        return Finding.whether(reaches(self.tolerance * self.count, abs(given - self.count)), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        counts = self._counts(solved) | {self.phenotype: int(self.count * (1 + self.tolerance) + 1e-9) + 1}
        return solved.capture.with_files({self.file: write_table(COLUMNS, counts.items())})
