"""Checks of a tissue microarray's grid in QuPath, position by position."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.qupath.tables import core_table, read_cores
from goldseed.gold.settings.qupath import Core, TmaGrid
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding, progress
from goldseed.grading.checks.pathology.images import ImageCheck

_ENDINGS = ("", ".qptma", ".tsv", ".txt")
"""What QuPath's dialogs may add to a file's name, or put in place of its ending."""
_ROUNDING = 2.0
"""In pixels. QuPath exports whole ones."""


class GridCheck(ImageCheck, frozen=True, kw_only=True):
    gold: TmaGrid

    def grid(self, evidence: Evidence) -> TmaGrid:
        if not (grid := self.image(evidence).tma):
            raise InputError("the saved image has no TMA grid")
        if (grid.columns, grid.rows, len(grid.cores)) != (
            self.gold.columns,
            self.gold.rows,
            len(self.gold.cores),
        ):
            raise InputError(
                f"the grid is {grid.columns} by {grid.rows}, not {self.gold.columns} by {self.gold.rows}"
            )
        return grid

    def pairs(self, evidence: Evidence) -> list[tuple[Core, Core]]:
        """Each saved core, with the right one for its position."""
        return list(zip(self.grid(evidence).cores, self.gold.cores, strict=True))

    def with_cores(self, solved: Evidence, cores: Iterable[Core]) -> State:
        return self.changed(solved.capture, tma=self.gold.but(cores=tuple(cores)))


class Dearrayed(GridCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        grid = self.grid(evidence)
        return Finding.whether(True, f"the grid is {grid.columns} by {grid.rows}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Rows and columns mistaken for one another, or in a square grid a row left out."""
        columns, rows, cores = self.gold.columns, self.gold.rows, self.gold.cores
        wrong = (
            TmaGrid(rows, columns, cores) if rows != columns else TmaGrid(columns, rows - 1, cores[:-columns])
        )
        return self.changed(solved.capture, tma=wrong)


class CoresPlaced(GridCheck, frozen=True, kw_only=True):
    """Each centre lies within `tolerance` microns. Those that a `regular` grid has right earn nothing."""

    regular: tuple[Core, ...]
    tolerance: float
    mpp: float

    def _placed(self, cores: Iterable[Core]) -> int:
        gaps = (
            math.dist(one.centre, right.centre) for one, right in zip(cores, self.gold.cores, strict=True)
        )
        return sum(gap * self.mpp <= self.tolerance for gap in gaps)

    def measure(self, evidence: Evidence) -> Finding:
        placed, total = self._placed(self.grid(evidence).cores), len(self.gold.cores)
        reason = f"{placed} of {total} centres are within {self.tolerance:g} µm"
        return Finding(progress(placed, self._placed(self.regular), total), placed == total, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        first, *rest = self.gold.cores
        (left, top, right, bottom), slip = first.bounds, 1.2 * self.tolerance / self.mpp
        return self.with_cores(solved, [first.but(bounds=(left + slip, top, right + slip, bottom)), *rest])

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {
            "a regular grid": self.with_cores(solved, self.regular),
            "flag all": self.with_cores(solved, (core.but(missing=True) for core in self.regular)),
        }


class CoresFlagged(GridCheck, frozen=True, kw_only=True):
    """Just the missing cores are marked so. Each other mark cancels one."""

    def measure(self, evidence: Evidence) -> Finding:
        flagged = [right.missing for core, right in self.pairs(evidence) if core.missing]
        hits, wrong, total = sum(flagged), flagged.count(False), sum(one.missing for one in self.gold.cores)
        reason = f"{hits} of {total} missing cores are marked, and {wrong} others"
        return Finding(progress(hits - wrong, 0, total), hits == total and not wrong, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        first, *rest = self.gold.cores
        return self.with_cores(solved, [first.but(missing=not first.missing), *rest])


class CoresIdentified(GridCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        right = [core.case_id.strip() == gold.case_id for core, gold in self.pairs(evidence)]
        return Finding(sum(right) / len(right), all(right), f"{sum(right)} of {len(right)} ids are right")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Two swapped."""
        one, other, *rest = self.gold.cores
        return self.with_cores(
            solved, [one.but(case_id=other.case_id), other.but(case_id=one.case_id), *rest]
        )


class GridExported(GridCheck, frozen=True, kw_only=True):
    """Either of QuPath's tables of cores says what the saved grid does."""

    file: str
    mpp: float
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        cores = self.grid(evidence).cores
        names = [stem + ending for ending in _ENDINGS for stem in (self.file, self.file.rpartition(".")[0])]
        file = next((name for name in names if name in evidence.capture.files), self.file)
        rows = {row.name: row for row in read_cores(evidence.file(file), file, self.mpp)}
        agreed = sum(_agree(rows[core.name], core) for core in cores if core.name in rows)
        total = max(len(cores), len(rows))
        return Finding(agreed / total, agreed == total, f"{agreed} of {total} rows agree with the project")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Exported before the last mark was set."""
        first, *rest = self.gold.cores
        earlier = self.gold.but(cores=(first.but(missing=not first.missing), *rest))
        return solved.capture.with_files({self.file: core_table(earlier, self.item)})


def _agree(row: Core, core: Core) -> bool:
    """A table of measurements need not have the ids."""
    near = math.dist(row.centre, core.centre) <= _ROUNDING
    return near and row.missing == core.missing and row.case_id in ("", core.case_id.strip())
