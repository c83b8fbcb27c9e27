"""Random choices that several scenes make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from goldseed.gold.errors import GoldseedError

_Option = TypeVar("_Option")
_ATTEMPTS = 400


def pick(rng: np.random.Generator, options: Sequence[_Option]) -> _Option:
    return options[int(rng.random() * len(options))]


def either_way(rng: np.random.Generator, least: float, most: float) -> float:
    """An amount of either sign."""
    return pick(rng, (-1, 1)) * rng.uniform(least, most)


def persist(attempt: Callable[[], _Option | None]) -> _Option:
    """The first result of a random attempt that gives None whenever it misses what it is after."""
    for _ in range(_ATTEMPTS):
        if (result := attempt()) is not None:
            return result
    raise GoldseedError(f"found no layout for this scene in {_ATTEMPTS} attempts", "Try another seed.")
