"""Tells: traits that say nothing about an image, and yet might pick out the flawed shapes on it.

A trait's AUC is the chance that a flawed shape ranks above a sound one of the same planting. It is a
giveaway if that lies outside the band, by more than chance explains.

Plantings are pooled until there are 200 flawed shapes and 200 sound ones, within the
limits in `variants.py`. Generated images are renewed on the way, and a curator's stay.
An image counts once however often it is replanted, so among a few images no order can
be told from chance. A trial's score is its worst AUC.

A task with no flawed shapes among sound ones has no such trials, and a missed object
has no traits.
"""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.workflows.audit.variants import Suspect, Variant

BAND, BAND_OF_SCORES = (0.35, 0.65), (0.25, 0.75)
"""A model's scores are meant to be a poor guide, and not a useless one."""
_SURE = 4.5
"""Standard errors, which chance exceeds once in 150,000 times. A full pool's band is 5 or more."""


@dataclass(frozen=True)
class Trait:
    family: str
    name: str
    value: Callable[[Suspect], Any]
    """Anything that sorts, or None where it does not apply."""
    of: Literal["shape", "annotation", "item"] = "shape"
    """Shapes that owe their value to one item are one piece of evidence, however often it is replanted."""
    among: Callable[[Suspect], Hashable] = lambda suspect: None
    """Only shapes for which this is equal are compared."""


class Measure(NamedTuple):
    feature: str
    auc: float
    error: float
    """The standard error that the AUC would have if the trait told nothing."""


@dataclass(frozen=True)
class Tell:
    family: str
    flawed: int
    measures: tuple[Measure, ...]

    @property
    def band(self) -> tuple[float, float]:
        return BAND_OF_SCORES if self.family == "score" else BAND

    @property
    def giveaways(self) -> list[Measure]:
        low, high = self.band
        outside = (measure for measure in self.measures if not low <= measure.auc <= high)
        return [measure for measure in outside if abs(measure.auc - 0.5) > _SURE * measure.error]

    @property
    def worst(self) -> Measure:
        """The farthest from 0.5, of the giveaways or else of those that are precise enough to judge by."""
        precise = [measure for measure in self.measures if _SURE * measure.error <= self.band[1] - 0.5]
        return max(self.giveaways or precise or self.measures, key=lambda measure: abs(measure.auc - 0.5))


def _natural(text: str) -> list[tuple[int, str]]:
    """Sorts `Candidate 9` before `Candidate 10`."""
    return [(int(digits or -1), rest) for digits, rest in re.findall(r"(\d{1,40})|(\D+)", text)]


def _decimals(shape: Shape) -> int | None:
    """The most decimals, up to 7, in any of the numbers that an application shows for a shape."""
    if shape.geometry.is_empty:
        return None
    numbers = np.array(shape.bounds) if shape.type in (ShapeType.BOX, ShapeType.ELLIPSE) else shape.points
    return next((count for count in range(7) if np.abs(numbers - numbers.round(count)).max() < 1e-8), 7)


def _vertices(shape: Shape) -> int | None:
    return len(shape.points) if shape.type in (ShapeType.POLYGON, ShapeType.LINE) else None


def _unset(suspect: Suspect) -> int:
    declared = suspect.label.attributes if suspect.label else ()
    return sum(attribute.name not in suspect.shape.attributes for attribute in declared)


def _lock_and_group(suspect: Suspect) -> tuple[bool, bool]:
    return suspect.shape.locked, suspect.shape.group is not None


def _type(suspect: Suspect) -> ShapeType:
    return suspect.shape.type


TRAITS = (
    Trait("id", "their ids", lambda suspect: suspect.shape.id),
    Trait("id", "the numbers in their ids", lambda suspect: _natural(suspect.shape.id)),
    Trait("id", "the length of their ids", lambda suspect: len(suspect.shape.id)),
    Trait("id", "the version of their UUIDs", lambda suspect: suspect.shape.id[14:15]),
    Trait("order", "their order on an item", attrgetter("position"), among=attrgetter("item.name")),
    Trait("order", "the order of their items", lambda suspect: suspect.frame, "item"),
    Trait("name", "their names", lambda suspect: _natural(suspect.shape.name)),
    Trait("name", "the length of their names", lambda suspect: len(suspect.shape.name)),
    Trait("name", "the names of their items", lambda suspect: _natural(suspect.item.name), "item"),
    Trait("precision", "their decimals", lambda suspect: _decimals(suspect.shape), among=_type),
    Trait("vertex count", "their vertex counts", lambda suspect: _vertices(suspect.shape), among=_type),
    Trait("score", "their scores", lambda suspect: suspect.shape.score),
    Trait("score", "their annotations' scores", lambda suspect: suspect.annotation.score, "annotation"),
    Trait("metadata", "having a score", lambda suspect: suspect.shape.score is not None),
    Trait("metadata", "their locks and groups", _lock_and_group),
    Trait("metadata", "their unset attributes", _unset),
    Trait("metadata", "their authors", lambda suspect: suspect.annotation.author, "annotation"),
    Trait("metadata", "their lead times", lambda suspect: suspect.annotation.lead_time, "annotation"),
    Trait("metadata", "their items' data", lambda suspect: str(suspect.item.data | {"text": ""}), "item"),
)


def tells(variants: Sequence[Variant]) -> Iterator[Tell]:
    """One for each family of traits that the task's shapes have."""
    families: dict[str, list[Measure]] = defaultdict(list)
    for trait in TRAITS:
        if found := measure(trait, variants):
            families[trait.family].append(found)
    flawed = sum(variant.flawed for variant in variants)
    return (Tell(family, flawed, tuple(measures)) for family, measures in families.items())


def measure(trait: Trait, variants: Sequence[Variant]) -> Measure | None:
    """Mann and Whitney's U over all groups, as a share of their pairs of a flawed and a sound shape."""
    pairs = wins = 0.0
    sway: dict[Hashable, float] = defaultdict(float)
    for variant, group, values in _groups(trait, variants):
        flawed = np.array([suspect.flawed for suspect in group])
        bad, good = int(flawed.sum()), int((~flawed).sum())
        pairs += bad * good
        wins += float(_ranks(values)[flawed].sum()) - bad * (bad + 1) / 2
        # How far U moves with each shape's rank. The factor makes the variance exact for small groups.
        for suspect, weight in zip(
            group, np.where(flawed, good, -bad) * math.sqrt(1 + 1 / len(group)), strict=True
        ):
            sway[_evidence(trait, variant, suspect)] += weight
    if not pairs:
        return None
    return Measure(trait.name, wins / pairs, math.sqrt(sum(pull**2 for pull in sway.values()) / 12) / pairs)


def _groups(trait: Trait, variants: Sequence[Variant]) -> Iterator[tuple[Variant, list[Suspect], list[Any]]]:
    for variant in variants:
        groups: dict[Hashable, tuple[list[Suspect], list[Any]]] = defaultdict(lambda: ([], []))
        for suspect in variant.suspects:
            if (value := trait.value(suspect)) is not None:
                group, values = groups[trait.among(suspect)]
                group.append(suspect)
                values.append(value)
        yield from ((variant, group, values) for group, values in groups.values())


def _evidence(trait: Trait, variant: Variant, suspect: Suspect) -> Hashable:
    if trait.of == "item":
        return id(variant.source), suspect.item.name
    return id(variant), id(suspect.annotation) if trait.of == "annotation" else -suspect.position


def _ranks(values: list[Any]) -> Floats:
    """From 1, with ties sharing the mean of their ranks."""
    ordered = sorted(values)
    doubled = [bisect_left(ordered, value) + bisect_right(ordered, value) + 1 for value in values]
    return np.asarray(np.divide(doubled, 2), dtype=float)
