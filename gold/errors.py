"""Errors that a user can act on, and warnings about what was changed or left out."""

from __future__ import annotations

import difflib
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike

_log = logging.getLogger("goldseed")
_collected: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class GoldseedError(Exception):
    """Says what is wrong, in which file and place, and how to mend it."""

    exit_status = 1

    def __init__(
        self, problem: str, mend: str = "", *, path: str | PathLike[str] | None = None, place: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem, self.mend, self.path, self.place = problem, mend, path, place

    def __str__(self) -> str:
        where = ", ".join(str(part) for part in (self.path, self.place) if part)
        text = f"{where}: {self.problem}" if where else self.problem
        return f"{text.rstrip('.')}. {self.mend}".rstrip()


class InputError(GoldseedError):
    """A file, name or option cannot be used as it is."""

    exit_status = 2


class UnreachableError(GoldseedError):
    """An application cannot be reached, or will not let us in."""

    exit_status = 3


class TransientError(UnreachableError):
    """A server was busy or its reply was lost. The request may or may not have taken effect."""

    retry_after = 0.0


class CannotGradeError(GoldseedError):
    """The evidence that a check needs is out of reach, through no fault of the solver's."""

    exit_status = 3


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is none of `choices`: it lists them or, if there are many, the nearest."""
    choices = list(choices)
    if len(choices) > 12:
        nearest = difflib.get_close_matches(name, choices, n=5, cutoff=0)
        return InputError(f"unknown {what} {name!r}", f"The nearest are: {', '.join(nearest)}.")
    return InputError(f"unknown {what} {name!r}", f"Choose from: {', '.join(choices)}.")


def truncated_list(names: Iterable[object], most: int = 5) -> str:
    """A list short enough for a message.

    >>> truncated_list("abcd", most=2)
    'a, b and 2 more'
    """
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def warn(message: str) -> None:
    """Tell the user that something was repaired, simplified or left out."""
    collected = _collected.get()
    if collected is None:
        _log.warning(message)
    elif message not in collected:
        collected.append(message)


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Gather the warnings of a block in a list, instead of logging them."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)
