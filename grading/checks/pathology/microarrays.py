"""Checks of a tissue microarray's grid in QuPath, position by position."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.qupath.tables import core_table, read_cores
from goldseed.gold.settings.qupath import Core, TmaGrid
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.pathology.images import ImageCheck
from goldseed.grading.credit import Scale, itemised, rows_agree
from goldseed.grading.misses import miss_at, quoted

_ENDINGS = ("", ".qptma", ".tsv", ".txt")
"""What QuPath's dialogs may add to a file's name, or put in place of its ending."""
_ROUNDING = 2.0
"""In pixels. QuPath exports whole ones."""


def _disc(core: Core) -> Shape:
    return Shape.ellipse(core.bounds, "missing core" if core.missing else "core", name=core.name)


class GridCheck(ImageCheck, frozen=True, kw_only=True):
    gold: TmaGrid

    def grid(self, evidence: Evidence) -> TmaGrid:
        if not (grid := self.image(evidence).tma):
            raise InputError("the saved image has no TMA grid")
        size, wanted = f"{grid.columns} by {grid.rows}", f"{self.gold.columns} by {self.gold.rows}"
        if size != wanted or len(grid.cores) != len(self.gold.cores):
            raise InputError(f"the grid is {size}, not {wanted}")
        return grid

    def fault(self, yours: Core, right: Core) -> str:
        """What is wrong with a saved core, if anything, as the end of a sentence."""
        raise NotImplementedError

    def each_core(self, evidence: Evidence, what: str, scale: Scale = Scale()) -> Finding:
        cores, wrong = self.grid(evidence).cores, []
        for yours, right in zip(cores, self.gold.cores, strict=True):
            if fault := self.fault(yours, right):
                why = f"Core {right.name} {fault}."
                wrong.append(miss_at(self.item, _disc(yours), _disc(right), "wrong core", why))
        gold, work = ({self.item: Shapes(map(_disc, side))} for side in (self.gold.cores, cores))
        return itemised(what, len(cores), wrong, scale=scale).but(gold=gold, work=work)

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

    def fault(self, yours: Core, right: Core) -> str:
        gap = math.dist(yours.centre, right.centre) * self.mpp
        return (
            "" if gap <= self.tolerance else f"is {gap:.0f} µm off, and must be within {self.tolerance:g} µm"
        )

    def measure(self, evidence: Evidence) -> Finding:
        free = list(map(self.fault, self.regular, self.gold.cores)).count("") / len(self.regular)
        return self.each_core(evidence, f"centres are within {self.tolerance:g} µm", Scale(baseline=free))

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

    def fault(self, yours: Core, right: Core) -> str:
        if yours.missing == right.missing:
            return ""
        return "is missing, and not marked so" if right.missing else "is there, but marked as missing"

    def measure(self, evidence: Evidence) -> Finding:
        unmarked = sum(not core.missing for core in self.gold.cores) / len(self.gold.cores)
        return self.each_core(
            evidence, "cores are rightly marked as present or missing", Scale(baseline=unmarked)
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        first, *rest = self.gold.cores
        return self.with_cores(solved, [first.but(missing=not first.missing), *rest])


class CoresIdentified(GridCheck, frozen=True, kw_only=True):
    def fault(self, yours: Core, right: Core) -> str:
        given = yours.case_id.strip()
        return "" if given == right.case_id else f"has the id {quoted(right.case_id)}, not {quoted(given)}"

    def measure(self, evidence: Evidence) -> Finding:
        return self.each_core(evidence, "ids are right")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Two swapped."""
        first, other, *rest = self.gold.cores
        return self.with_cores(
            solved, [first.but(case_id=other.case_id), other.but(case_id=first.case_id), *rest]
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
        return rows_agree(agreed, rows, cores)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Exported before the last mark was set."""
        first, *rest = self.gold.cores
        earlier = self.gold.but(cores=(first.but(missing=not first.missing), *rest))
        return solved.capture.with_files({self.file: core_table(earlier, self.item)})


def _agree(row: Core, core: Core) -> bool:
    """A table of measurements need not have the ids."""
    near = math.dist(row.centre, core.centre) <= _ROUNDING
    return near and row.missing == core.missing and row.case_id in ("", core.case_id.strip())
