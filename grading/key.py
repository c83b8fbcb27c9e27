"""The answer key: all that is needed to grade an exercise, and nothing that a solver may see."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from goldseed.gold import store
from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Record, Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Check, check_types, origin
from goldseed.grading.migration import from_version_1
from goldseed.grading.rubric import Rubric


class Flaw(Record, frozen=True):
    """One planted flaw."""

    type: str
    item: str
    right: Shapes
    """The gold that it spoils. Empty for a spurious shape."""
    wrong: Shapes
    """What the solver finds in its place. Empty for a missed one."""
    margin: float
    """By how much the wrong shapes, at their best, fall short of the pass threshold."""

    @property
    def place(self) -> str:
        x0, y0, x1, y1 = (self.right + self.wrong).bounds or (0, 0, 0, 0)
        return f"{self.type} at ({(x0 + x1) / 2:.0f}, {(y0 + y1) / 2:.0f}) in {self.item}"


@dataclass(frozen=True)
class Key:
    task: str
    start: State
    rubric: Rubric
    flaws: tuple[Flaw, ...] = ()
    rulings: tuple[str, ...] = ()
    """Where the task works around a feature that the application lacks, or has grading rules of its own."""
    revision: int | None = None
    """The task's revision in its lock. None if it is not locked."""

    def as_stored(self) -> Key:
        """With its checks read back from their stored form, as those of a build are."""
        checks = (store.decode(store.encode(check), type(check)) for check in self.rubric.checks)
        return replace(self, rubric=Rubric(*checks, not_checked=self.rubric.not_checked))

    def save(self, path: Path) -> None:
        checks = tuple(msgspec.Raw(store.encode(check)) for check in self.rubric.checks)
        unchecked = self.rubric.not_checked
        stored = _Stored(self.task, self.start, checks, unchecked, self.flaws, self.rulings, self.revision)
        origins = {other.name: module for other in self.rubric.checks if (module := origin(type(other)))}
        store.save(path, "key", stored.but(origins=origins))

    @staticmethod
    def revise(path: Path, revision: int | None) -> None:
        """Change a saved key's revision, and nothing besides."""
        fields = {**store.load(path, "key", dict[str, msgspec.Raw], _migrated), "revision": revision}
        kept = (name for name in _Stored.__struct_fields__ if fields.get(name) is not None)
        store.save(path, "key", {name: fields[name] for name in kept})

    @classmethod
    def load(cls, path: Path) -> Key:
        stored, types = store.load(path, "key", _Stored, _migrated), check_types()
        checks = (_decoded(check, types, stored.origins, path) for check in stored.checks)
        rubric = Rubric(*checks, not_checked=stored.not_checked)
        return cls(stored.task, stored.start, rubric, stored.flaws, stored.rulings, stored.revision)


class _Stored(Record, frozen=True):
    task: str
    start: State
    checks: tuple[msgspec.Raw, ...]
    not_checked: tuple[str, ...]
    flaws: tuple[Flaw, ...]
    rulings: tuple[str, ...]
    revision: int | None = None
    origins: dict[str, str] = {}
    """The modules of checks from other packages, by their names in the rubric."""


def _migrated(key: dict[str, Any]) -> dict[str, Any]:
    """Checks from other packages are their authors' to migrate."""
    foreign = key.get("origins", {})
    checks = [check if check["name"] in foreign else from_version_1(check) for check in key["checks"]]
    return key | {"checks": checks}


class _Tagged(Record, frozen=True):
    check: str
    name: str


def _decoded(
    raw: msgspec.Raw, types: dict[tuple[str, str], type[Check]], origins: dict[str, str], path: Path
) -> Check:
    try:
        tag = store.decode(raw, _Tagged)
        return store.decode(raw, types[origins.get(tag.name, ""), tag.check])
    except (KeyError, msgspec.DecodeError) as error:
        mend = "Install the package that defines it, or build the task again."
        raise InputError(f"it holds a check that cannot be read ({error})", mend, path=path) from error
