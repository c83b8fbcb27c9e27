"""Checks of a report of Gleason patterns, core by core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import parse_number
from goldseed.gold.formats.core.locating import located
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.reported import ValueFile, entry
from goldseed.grading.credit import Scale, itemised, reaches
from goldseed.grading.misses import Miss
from goldseed.grading.pathology.measures import Gleason


def core_rows(cores: Sequence[Gleason]) -> list[dict[str, float | None]]:
    """The cores as a report lists them."""
    return [
        {
            "core": number,
            "primary": core.primary or None,
            "secondary": core.secondary or None,
            "percent_pattern_4": round(core.percent_4, 1),
        }
        for number, core in enumerate(cores, 1)
    ]


class CoresCheck(Check, frozen=True, kw_only=True):
    """Credit runs from what the best answer for all the cores alike would earn."""

    report: ValueFile
    gold: tuple[Gleason, ...]
    borderline: dict[int, tuple[Gleason, ...]] = {}
    """By a core's number, the other scores that are right, since it lies on the boundary between them."""

    def accepts(self, number: int, given: Gleason) -> bool:
        scores = self.gold[number - 1], *self.borderline.get(number, ())
        return any(self.agree(given, right) for right in scores)

    def agree(self, given: Gleason, right: Gleason) -> bool:
        raise NotImplementedError

    def _reported(self, evidence: Evidence) -> dict[float, Gleason]:
        rows, cores = self.report.value(evidence), dict[float, Gleason]()
        if not isinstance(rows, list):
            raise InputError(f'"{self.report.key}" is not a list', "List the cores.", path=self.report.file)
        for row in rows:
            core, primary, secondary, percent = (
                self._number(row, key) for key in ("core", "primary", "secondary", "percent_pattern_4")
            )
            if core in cores:
                raise InputError(f"it gives core {core:g} twice", "Keep one.", path=self.report.file)
            cores[core] = Gleason(int(primary), int(secondary), percent)
        return cores

    def _number(self, row: object, key: str) -> float:
        value, is_share = entry(row, key, self.report.file), key.startswith("percent")
        with located(self.report.file, lambda: key):
            return parse_number(str(value or 0), "%" if is_share else "", whole=not is_share)

    def finding(self, evidence: Evidence, constants: Sequence[Gleason], what: str) -> Finding:
        given, total = self._reported(evidence), len(self.gold)
        wrong = []
        for number, core in enumerate(self.gold, 1):
            if number not in given or not self.accepts(number, given[number]):
                score = f"{core.primary}+{core.secondary}, with {core.percent_4:.0f}% pattern 4"
                wrong.append(
                    Miss("wrong report", f"Core {number} is {score if core.primary else 'benign'}.", "")
                )
        free = max(sum(self.agree(constant, core) for core in self.gold) for constant in constants)
        return itemised(f"cores {what}", total, wrong, scale=Scale(baseline=free / total))

    def first_as(self, solved: Evidence, **changes: Any) -> State:
        return self.report.altered(solved, core_rows([self.gold[0].but(**changes), *self.gold[1:]]))


class PatternsReported(CoresCheck, frozen=True, kw_only=True):
    def agree(self, given: Gleason, right: Gleason) -> bool:
        return (given.primary, given.secondary) == (right.primary, right.secondary)

    def measure(self, evidence: Evidence) -> Finding:
        return self.finding(evidence, self.gold, "have both patterns right")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        wrong = (pattern for pattern in (4, 3, 5) if not self.accepts(1, self.gold[0].but(secondary=pattern)))
        return self.first_as(solved, secondary=next(wrong))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        guess = self.report.altered(solved, core_rows([Gleason(3, 4, 30)] * len(self.gold)))
        return {
            "one score for all": solved.start.with_files({self.report.file: guess.files[self.report.file]})
        }


class Pattern4Reported(CoresCheck, frozen=True, kw_only=True):
    tolerance: float
    """In percentage points."""

    def agree(self, given: Gleason, right: Gleason) -> bool:
        return reaches(self.tolerance, abs(given.percent_4 - right.percent_4))

    def measure(self, evidence: Evidence) -> Finding:
        constants = [Gleason(percent_4=percent) for percent in range(101)]
        return self.finding(evidence, constants, f"are within {self.tolerance:g} points")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        right = self.gold[0].percent_4
        return self.first_as(solved, percent_4=right + (1.2 if right < 50 else -1.2) * self.tolerance)
