"""Checks of figures that the solver computes from an export."""

from __future__ import annotations

import json
from functools import reduce
from typing import Any

import numpy as np

from goldseed.gold.formats.answers import read_json
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding, reaches
from goldseed.grading.checks.label_studio.base import conditions


class FiguresInJson(Check, frozen=True, kw_only=True):
    """A JSON file holds these numbers."""

    file: str
    figures: dict[str, float]
    """By the keys that lead to each, joined by dots."""
    tolerance: float

    def measure(self, evidence: Evidence) -> Finding:
        report = read_json(evidence.file(self.file), self.file)
        return conditions(
            {f"{key} within {self.tolerance:g}": self._holds(report, key) for key in self.figures}
        )

    def _holds(self, report: Any, key: str) -> bool:
        given = _under(report, key.split("."))
        return type(given) in (int, float) and reaches(self.tolerance, abs(given - self.figures[key]))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One figure off by twice the tolerance."""
        report = json.loads(solved.file(self.file))
        *outer, last = next(iter(self.figures)).split(".")
        _under(report, outer)[last] += 2 * self.tolerance
        return solved.capture.with_files({self.file: json.dumps(report).encode()})


def _under(report: Any, keys: list[str]) -> Any:
    return reduce(lambda value, key: value.get(key) if isinstance(value, dict) else None, keys, report)
