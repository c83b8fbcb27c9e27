"""Dealing exact numbers of objects out to pictures. It draws nothing, so it is quick to import."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from goldseed.gold.errors import InputError, unknown

ROAD_USERS = ("bus", "truck", "car", "bicycle", "person")
"""Largest first."""


class RequiredObject(NamedTuple):
    """An object that a picture must have. See `Subject`."""

    label: str
    alone: bool = False
    occluded: bool | None = None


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


def casts(
    rng: np.random.Generator,
    pictures: int,
    counts: Mapping[str, int],
    most: int | None,
    clear: int = 0,
    screened: int = 0,
) -> list[list[RequiredObject]]:
    """Deals the objects out to the pictures. The lone ones are spread as evenly as they can be."""
    check_counts(counts, ROAD_USERS)
    labels = [label for label in ROAD_USERS for _ in range(counts.get(label, 0))]
    if min(clear, screened) < 0 or clear + screened > len(labels):
        raise InputError(f"cannot have {clear} clear and {screened} screened among {len(labels)} objects")
    deck = (RequiredObject(labels[index]) for index in rng.permutation(len(labels)))
    dealt = [list(islice(deck, share)) for share in share_out(rng, len(labels), pictures, most)]
    seats = sorted((seat, rng.random(), n) for n, cast in enumerate(dealt) for seat in range(len(cast)))
    for (seat, _, picture), occluded in zip(seats, [True] * screened + [False] * clear, strict=False):
        dealt[picture][seat] = RequiredObject(dealt[picture][seat].label, alone=True, occluded=occluded)
    return dealt
