"""How the solver's set-up differs from a right one, for the checks that have no shapes to show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import Record, Shapes
from goldseed.gold.state import State

_UNTOLD = frozenset(
    {"id", "color", "annotations", "predictions", "files", "unavailable", "services", "assets", "exports"}
    | {"accounts", "period", "traffic", "owed", "parents", "desktop", "issues", "reports", "role"}
)
"""Fields that the application chooses, or that are no settings."""
_BY_NAME = frozenset({"items", "pixel_classifiers", "object_classifiers", "scripts"})
"""Fields of which only the members' names are compared."""
_WRAPPERS = frozenset({"cvat", "label_studio", "labelbox", "qupath"})
_FEW = 8
_LONGEST = 1500
_NOTHING = "–"


class SettingDifference(NamedTuple):
    place: str
    yours: str
    right: str


def differences(found: State, solved: State) -> list[SettingDifference]:
    return list(_compared((), _plain(found), _plain(solved)))


def _plain(value: Any) -> Any:
    """Nested dictionaries, in which a list of records is keyed by their names or numbers."""
    if isinstance(value, Record):
        fields = {
            name: member for name, member in msgspec.structs.asdict(value).items() if name not in _UNTOLD
        }
        inner = [_plain(fields.pop(name)) for name in _WRAPPERS & fields.keys()]
        parts = {
            name: _names(member) if name in _BY_NAME else _plain(member) for name, member in fields.items()
        }
        return parts | {name: member for block in inner if block for name, member in block.items()}
    if isinstance(value, dict):
        return _Members({str(name): _plain(member) for name, member in value.items()})
    if isinstance(value, tuple) and value and isinstance(value[0], Record):
        return _Members({_name(member, number): _plain(member) for number, member in enumerate(value, 1)})
    return f"{len(value):,} shapes" * bool(value) if isinstance(value, Shapes) else value


class _Members(dict[str, Any]):
    """Entries that the user named, unlike a record's fields."""


def _names(members: Iterable[Any]) -> frozenset[str]:
    return frozenset(getattr(member, "name", member) for member in members)


def _name(record: Record, number: int) -> str:
    names = (getattr(record, field, "") for field in ("slug", "name", "title"))
    return next(filter(None, names), str(number))


def _compared(path: tuple[str, ...], yours: Any, right: Any) -> Iterator[SettingDifference]:
    place = " / ".join(path[1:] if path[:1] == ("projects",) else path)
    if not isinstance(yours, dict) and not isinstance(right, dict):
        if (ours := _worded(yours, right)) != (theirs := _worded(right, yours)):
            yield SettingDifference(place, ours, theirs)
        return
    held = yours if isinstance(yours, dict) else right
    lone = not isinstance(held, _Members) and isinstance(yours, dict) != isinstance(right, dict)
    yours, right = (side if isinstance(side, dict) else {} for side in (yours, right))
    if lone:  # a record that one side lacks: its plain fields make one row
        yield SettingDifference(place, _summary(yours, path[-1]), _summary(right, path[-1]))
    for name in {**right, **yours}:
        if not lone or isinstance(held[name], dict):
            step = name if isinstance(held, _Members) else name.replace("_", " ")
            yield from _compared((*path, step), yours.get(name), right.get(name))


def _summary(fields: dict[str, Any], name: str) -> str:
    if not fields:
        return _NOTHING
    told = {
        key: member
        for key, member in fields.items()
        if member and member != name and not isinstance(member, dict)
    }
    return (
        "; ".join(f"{key.replace('_', ' ')}: {_worded(member)}" for key, member in told.items()) or "is there"
    )


def _worded(value: Any, other: Any = None) -> str:
    """A value or, if it is long, what it has that `other` lacks."""
    if value is None or value in ("", (), frozenset()):
        return _NOTHING
    if isinstance(value, tuple) and len(value) <= _FEW:
        return ", ".join(
            f"({_worded(member)})" if isinstance(member, tuple) else _worded(member) for member in value
        )
    if isinstance(value, tuple | frozenset):
        own = sorted(set(value) - set(other)) if other else []
        listed = truncated_list(
            _worded((member,)) for member in own or (sorted(value) if len(value) <= _FEW else ())
        )
        return f"{len(value):,} in all" + f", with {listed}" * bool(listed)
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    if isinstance(other, str) and "\n" in text and "\n" in other:
        shared = set(map(str.strip, other.splitlines()))
        text = "\n".join(line for line in map(str.strip, text.splitlines()) if line not in shared) or _NOTHING
    return text[:_LONGEST] + "…" * (len(text) > _LONGEST)
