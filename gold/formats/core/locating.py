"""Errors that say in which file, and where in it, something is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from shapely.errors import GEOSException

from goldseed.gold.errors import GoldseedError, InputError


@contextmanager
def located(where: str, place: Callable[[], str] = str) -> Iterator[None]:
    """Give each complaint about a file's content the file's name, and the place that was being read."""
    try:
        yield
    except GoldseedError as error:
        if error.path is None:
            error.path, error.place = where, error.place or place()
        raise
    except MemoryError as error:
        raise InputError("it does not fit in memory", "Split it, or free some memory.", path=where) from error
    except RecursionError as error:
        raise InputError("it is nested too deeply", "Check that it is the right file.", path=where) from error
    except (ValueError, OverflowError, msgspec.DecodeError, GEOSException) as error:
        mend = "Correct it there, or export it again."
        raise InputError(str(error), mend, path=where, place=place()) from error
