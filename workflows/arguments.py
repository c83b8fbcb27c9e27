"""Checking a Python caller's arguments, as the command line checks its own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from types import NoneType
from typing import Any, Literal, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

from goldseed.gold.errors import unknown

P = ParamSpec("P")
T = TypeVar("T")


def checked_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """Going by the type hints, take text for a path and one path for several, and refuse a wrong choice."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        call, hints = signature.bind(*args, **kwargs), get_type_hints(function)
        for name, value in call.arguments.items():
            call.arguments[name] = _checked(name, value, hints[name])
        return function(*call.args, **call.kwargs)

    return checked


def _checked(name: str, value: Any, hint: Any) -> Any:
    if NoneType in get_args(hint):
        if value is None:
            return None
        hint = get_args(hint)[0]
    if hint is Path:
        return Path(value)
    if get_origin(hint) in (Sequence, Iterable):
        values = [value] if isinstance(value, str | PathLike) else value
        return [_checked(name, each, get_args(hint)[0]) for each in values]
    if get_origin(hint) is Literal and value not in get_args(hint):
        raise unknown(name, value, filter(None, get_args(hint)))
    return value
