"""Tasks, flaws and platforms that other packages add, as entry points in the groups `goldseed.*`."""

from __future__ import annotations

import re
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar, get_args

from goldseed.gold.errors import InputError, warn

T = TypeVar("T")
Group: TypeAlias = Literal["tasks", "flaws", "platforms"]

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
"""Fit for a folder and for a command."""


@cache
def _installed() -> EntryPoints:
    groups = (entry_points(group=f"goldseed.{group}") for group in get_args(Group))
    return EntryPoints(entry for group in groups for entry in group)


def names(group: Group) -> list[str]:
    """What is installed in a group. Nothing is imported."""
    found = sorted(_installed().select(group=f"goldseed.{group}").names)
    for name in found:
        if not _NAME.fullmatch(name):
            warn(f"{name!r} in goldseed.{group} is left out: a name holds only letters, digits, - and _")
    return [name for name in found if _NAME.fullmatch(name)]


def load(group: Group, name: str, kind: type[T]) -> T:
    point = _point(group, name)
    try:
        loaded = point.load()
    except Exception as error:  # another package's code can raise anything
        raise refusal(group, name, f"it cannot be imported ({type(error).__name__}: {error})") from error
    if not isinstance(loaded, kind):
        raise refusal(group, name, f"it is a {type(loaded).__name__}, not a {kind.__name__}")
    return loaded


def refusal(group: Group, name: str, problem: str) -> InputError:
    point = _point(group, name)
    mend = f"Mend or uninstall {point.dist.name if point.dist else 'its package'}."
    return InputError(problem, mend, path=point.value, place=f"{name} in goldseed.{group}")


def _point(group: Group, name: str) -> EntryPoint:
    return _installed().select(group=f"goldseed.{group}")[name]


def code() -> list[Path]:
    """The top package or module of every extension."""
    specs = filter(None, map(find_spec, sorted({point.module.split(".")[0] for point in _installed()})))
    return [Path(place) for spec in specs for place in spec.submodule_search_locations or [str(spec.origin)]]
