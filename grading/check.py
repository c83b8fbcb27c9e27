"""A check: one line of a rubric. It is plain data, so a key holds it whole and grades with no recipe."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from goldseed.gold.errors import CannotGradeError, InputError
from goldseed.gold.shapes import Record
from goldseed.gold.source import Pixels
from goldseed.gold.state import State
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import LazyMisses, Miss, Setting

if TYPE_CHECKING:
    from goldseed.grading.key import Flaw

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
    """What a check found. From `misses` to `settings` is its evidence, which a report words and draws."""

    credit: float
    met: bool
    """Whether the condition for a pass holds."""
    reason: str
    misses: Iterable[Miss] = ()
    """Each place where the work is wrong."""
    gold: ShapesByItem = {}
    work: ShapesByItem = {}
    resolved: Callable[[Flaw], bool] | None = None
    """Tells whether a planted flaw was dealt with."""
    settings: tuple[Setting, ...] = ()
    """Each setting that is wrong."""
    condition: str = ""
    """What it takes to be met, such as "at least 0.7". A grade states it only if a pass needs the check."""

    @classmethod
    def whether(cls, met: bool, reason: str, misses: Iterable[Miss] = ()) -> Finding:
        """All or nothing."""
        return cls(float(met), met, reason, LazyMisses(misses) if misses else ())


class NotChecked(Exception):
    """Raised by a gate whose evidence was not supplied. It is reported, and does not block a pass."""


class Check(Record, frozen=True, kw_only=True, tag_field="check", tag=True):
    """Subclasses add their own fields, and have names that no other check of their package has."""

    name: str
    weight: float
    required: bool = True
    """Whether a pass needs it."""
    guard: bool = False
    """The start already satisfies a guard, so it earns only in proportion to the parts that take work."""
    gate: bool = False
    """A gate that is not met makes the score 0."""
    within: str | tuple[str, ...] = ""
    """The checks that this one rests on, such as where its field lies. Their own credits multiply its."""

    needs: ClassVar[tuple[str, ...]] = ()
    """Evidence that a capture may list as unavailable."""
    flaw_outcome: ClassVar[Literal["mended", "found"] | None] = None
    """What a flaw is called once its finding has `resolved` it. None if flaws are not its business."""

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The names in `within`."""
        return tuple(filter(None, [self.within] if isinstance(self.within, str) else self.within))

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
