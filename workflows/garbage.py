"""Keeping Python's garbage collector from searching the same shapes over and over."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 100_000
"""Between two searches for cycles. With Python's own 700, the searches take up to a quarter of a proof."""


@contextmanager
def collected_rarely() -> Iterator[None]:
    """For work that makes very many small objects, and few cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
