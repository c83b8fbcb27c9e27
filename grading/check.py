"""A check: one line of a rubric. It is plain data, so a key holds it whole and grades with no recipe."""

from __future__ import annotations

import importlib
import math
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from goldseed.gold.errors import CannotGradeError, InputError
from goldseed.gold.shapes import Record
from goldseed.gold.source import Pixels
from goldseed.gold.state import State

TWICE = "every shape twice"
"""The one trick that holds all the honest work. It must fail, but may score well."""


@dataclass(frozen=True)
class Evidence:
    """All that grading may look at, besides the check's own fields."""

    capture: State
    start: State
    pixels: Callable[[str], Pixels]
    """Opens an item's image by the item's name."""

    def file(self, path: str) -> bytes:
        """A file that the solver saved."""
        if path not in self.capture.files:
            raise InputError("the file is missing", path=path)
        return self.capture.files[path]


class Finding(Record, frozen=True):
    credit: float
    met: bool
    """Whether the condition for a pass holds."""
    reason: str

    @classmethod
    def whether(cls, met: bool, reason: str) -> Finding:
        """All or nothing."""
        return cls(float(met), met, reason)


class NotChecked(Exception):
    """Raised by a gate whose evidence was not supplied. It is reported, and does not block a pass."""


class Check(Record, frozen=True, kw_only=True, tag_field="check", tag=True):
    """Subclasses add their own fields, and have names that no other check of their package has."""

    name: str
    weight: float
    required: bool = True
    """Whether a pass needs it."""
    guard: bool = False
    """The start already satisfies a guard, so it earns only in step with the parts that take work."""
    gate: bool = False
    """A gate that is not met makes the score 0."""
    within: str = ""
    """The check that locates the field in which this one measures. Its credit multiplies this one's."""

    needs: ClassVar[tuple[str, ...]] = ()
    """Evidence that a capture may list as unavailable."""

    def measure(self, evidence: Evidence) -> Finding:
        """Raises InputError for a missing or malformed answer, and CannotGradeError if the fault is ours."""
        raise NotImplementedError

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """`solved.capture` with one slip that must cost credit here.

        Output files are computed again from the result, except those that the slip itself changed.
        """
        raise NotImplementedError

    def tricks(self, solved: Evidence) -> dict[str, State]:
        """Lazy answers that might fool this check, by name. Each must fail with 0.25 at most."""
        return {}


def progress(now: float, start: float, target: float) -> float:
    """How far a measure has come from the start to its target, from 0 to 1.

    >>> progress(0.6, start=0.5, target=0.9)
    0.25
    """
    if target == start:
        return float(now >= target)
    earned = (now - start) / (target - start)
    return round(min(max(0.0, earned), 1.0), 12) if math.isfinite(earned) else 0.0


def reaches(value: float, mark: float) -> bool:
    """Whether a measure reaches its mark, allowing for rounding in floating point."""
    return value >= mark - 1e-9


def origin(kind: type[Check]) -> str:
    """The module of a check from another package, whose name may be that of one of ours. Else empty."""
    return "" if kind.__module__.startswith("goldseed.") else kind.__module__


def check_types() -> dict[tuple[str, str], type[Check]]:
    """Every type of check, built in or imported from elsewhere, by its origin and name."""
    package = importlib.import_module("goldseed.grading.checks")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    types: dict[tuple[str, str], type[Check]] = {}
    for kind in _descendants(Check):
        if types.get(name := (origin(kind), kind.__name__), kind) is not kind and not origin(kind):
            raise CannotGradeError(f"two types of check are named {kind.__name__}", "Rename one.")
        types[name] = kind
    return types


def _descendants(kind: type[Check]) -> Iterator[type[Check]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
