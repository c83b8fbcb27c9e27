"""Reported values: numbers that the solver typed into a file."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import parse_number, read_json, read_number
from goldseed.gold.formats.core.locating import located
from goldseed.gold.shapes import Record
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import itemised, reaches


def plain(text: object) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(text).casefold())


def entry(holder: object, key: str, file: str) -> Any:
    """What a JSON object holds under a key, however that is cased or spaced."""
    found = holder.items() if isinstance(holder, dict) else ()
    values = [value for name, value in found if plain(name) == plain(key)]
    if len(values) != 1:
        raise InputError(f'it does not give "{key}" once', "Follow the instruction's layout.", path=file)
    return values[0]


def as_json(values: Mapping[str, object]) -> bytes:
    return json.dumps(values, indent=2).encode() + b"\n"


class ValueFile(Record, frozen=True):
    """Where a value is written: under `key` in a JSON object or, with no key, in a file of its own."""

    file: str
    key: str = ""
    unit: str = ""
    """Empty for a count."""

    def value(self, evidence: Evidence) -> Any:
        return entry(read_json(evidence.file(self.file), self.file), self.key, self.file)

    def number(self, evidence: Evidence) -> float:
        if not self.key:
            return read_number(evidence.file(self.file), self.file, self.unit, whole=not self.unit)
        value = self.value(evidence)
        with located(self.file, lambda: self.key):
            return parse_number(str(value), self.unit, whole=not self.unit)

    def files(self, value: object) -> dict[str, bytes]:
        """The file, holding nothing else."""
        return {self.file: as_json({self.key: value}) if self.key else f"{value}\n".encode()}

    def altered(self, solved: Evidence, value: object) -> State:
        """The solved state with another value here."""
        if not self.key:
            return solved.capture.with_files(self.files(value))
        others = read_json(solved.file(self.file), self.file)
        return solved.capture.with_files({self.file: as_json(others | {self.key: value})})


class ReportCheck(Check, frozen=True, kw_only=True):
    """A number lies within `tolerance` of the right one."""

    report: ValueFile
    tolerance: float

    def right(self, evidence: Evidence) -> float:
        raise NotImplementedError

    def nearest_right(self, given: float, evidence: Evidence) -> float:
        """Where several numbers are right, the one that is nearest to the solver's."""
        return self.right(evidence)

    def contradiction(self, given: float, evidence: Evidence) -> str:
        """What the solver's own work says instead, if it does not bear the number out."""
        return ""

    def measure(self, evidence: Evidence) -> Finding:
        given = self.report.number(evidence)
        if instead := self.contradiction(given, evidence):
            return Finding.whether(False, f"{given:g} is reported, but {instead}")
        right = self.nearest_right(given, evidence)
        reason = f"{given:g} is reported, and gold has {round(right, 2):g}"
        allowed = f" ± {self.tolerance:g}" if self.tolerance else ""
        close = reaches(self.tolerance, abs(given - right))
        return Finding.whether(close, f"{reason}{allowed} {self.report.unit}".rstrip())

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        beyond = 1.1 * self.tolerance if self.report.unit else int(self.tolerance) + 1
        highest = self.nearest_right(math.inf, solved)
        return self.report.altered(solved, round(highest + beyond, 4))


class ValueReported(ReportCheck, frozen=True, kw_only=True):
    value: float
    borderline: tuple[float, ...] = ()
    """Other values that are right, where the gold lies on the boundary between two grades."""

    def right(self, evidence: Evidence) -> float:
        return self.value

    def nearest_right(self, given: float, evidence: Evidence) -> float:
        highest_first = sorted((self.value, *self.borderline), reverse=True)
        return min(highest_first, key=lambda value: abs(value - given))


class FiguresInJson(Check, frozen=True, kw_only=True):
    """A JSON file holds these numbers."""

    file: str
    figures: dict[str, float]
    """By the keys that lead to each, joined by dots."""
    tolerance: float

    def measure(self, evidence: Evidence) -> Finding:
        report = read_json(evidence.file(self.file), self.file)
        wrong = [f"{key} is wrong or missing" for key in self.figures if not self._holds(report, key)]
        return itemised(f"figures are within {self.tolerance:g}", len(self.figures), wrong)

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
