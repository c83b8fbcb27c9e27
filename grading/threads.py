"""Using every core for calls that release the GIL. Threads are safe in a notebook or an unguarded script."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_LIMIT: ContextVar[int | None] = ContextVar("cores", default=None)


def cores() -> int:
    """How many the caller may keep busy."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return _LIMIT.get() or usable


@contextmanager
def limited_to(count: int) -> Iterator[None]:
    """For a worker that shares the cores with others."""
    before = _LIMIT.set(count)
    try:
        yield
    finally:
        _LIMIT.reset(before)


def map_on_cores(work: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    """The results in order. A single part, or a single core, starts no thread."""
    if len(parts) < 2 or cores() == 1:
        return list(map(work, parts))
    with ThreadPoolExecutor(cores()) as threads:
        return list(threads.map(work, parts))
