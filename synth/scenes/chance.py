"""Random choices that several scenes make."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from goldseed.gold.errors import GoldseedError, InputError, unknown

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


def check_counts(counts: Mapping[str, int], labels: Sequence[str]) -> None:
    for label, count in counts.items():
        if label not in labels:
            raise unknown("label for this scene", label, labels)
        if count < 0:
            raise InputError(f"the count of {label} is {count}", "Give 0 or more.")


def share_out(rng: np.random.Generator, total: int, pictures: int, most: int | None = None) -> list[int]:
    """Uneven shares that add up to `total`: from half the mean to `most`, or to 1.4 times the mean.

    No picture is left empty if there is enough to go round.
    """
    mean = total / max(pictures, 1)
    most = math.ceil(1.4 * mean) if most is None else most
    if total > most * pictures:
        raise InputError(
            f"{total} objects do not fit in {pictures} pictures with at most {most} in each",
            "Ask for more pictures or fewer objects.",
        )
    least = max(int(mean / 2), min(int(mean), 1))
    spare_places = np.full(pictures, min(most, total) - least)
    return (least + rng.multivariate_hypergeometric(spare_places, total - least * pictures)).tolist()  # type: ignore[no-any-return]
