"""Measures of agreement between found shapes and gold, over any number of items."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import shapely

from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shapes
from goldseed.grading.matching import Criterion, Matching, match, match_by_id, single_points

ShapesByItem: TypeAlias = Mapping[str, Shapes]
"""Shapes by item name."""


@dataclass(frozen=True)
class Tally:
    """The outcome of matching. With nothing to find and nothing found, every ratio is 1."""

    hits: int = 0
    extra: int = 0
    missed: int = 0
    quality: float = 0.0
    """Summed over the hits."""

    @property
    def precision(self) -> float:
        return share(self.hits, self.hits + self.extra)

    @property
    def recall(self) -> float:
        return share(self.hits, self.hits + self.missed)

    @property
    def f1(self) -> float:
        return share(2 * self.hits, 2 * self.hits + self.extra + self.missed)

    @property
    def mean_iou(self) -> float:
        """Over the matched pairs, and 0 if there are none."""
        return self.quality / self.hits if self.hits else 0.0


def share(part: float, whole: float) -> float:
    """A ratio in which all of nothing is 1."""
    return part / whole if whole else 1.0


def matchings(
    found: ShapesByItem,
    gold: ShapesByItem,
    criterion: Criterion,
    ignore: ShapesByItem | None = None,
    by_id: bool = False,
) -> Iterator[tuple[str, Shapes, Matching]]:
    """For each item: its name, the found shapes (sets of points split), and their matching to gold.

    A found shape that matches nothing, and lies mostly in a region to ignore, is not an extra.
    """
    for item in {**gold, **found}:
        shapes = single_points(found.get(item, NO_SHAPES))
        matching = (match_by_id if by_id else match)(shapes, gold.get(item, NO_SHAPES), criterion)
        if ignore and ignore.get(item):
            excused = mostly_in(shapes.take(matching.extra), ignore[item].union())
            matching = matching._replace(extra=matching.extra[~excused])
        yield item, shapes, matching


def mostly_in(shapes: Shapes, region: Geometry) -> np.typing.NDArray[np.bool_]:
    within = shapely.area(shapely.intersection(shapes.geometry, region))
    return np.asarray(shapely.intersects(shapes.geometry, region) & (2 * within >= shapes.areas))


def tally(
    found: ShapesByItem, gold: ShapesByItem, criterion: Criterion, ignore: ShapesByItem | None = None
) -> Tally:
    """Hits, extras and misses. With a radius in the criterion, its `f1` is the point F1."""
    every = [matching for _, _, matching in matchings(found, gold, criterion, ignore)]
    return Tally(
        hits=sum(len(matching.pairs.gold) for matching in every),
        extra=sum(len(matching.extra) for matching in every),
        missed=sum(len(matching.missed) for matching in every),
        quality=sum(float(matching.pairs.quality.sum()) for matching in every),
    )


def covered(shapes: Shapes) -> Geometry:
    """All the area that the shapes cover."""
    return shapes.where(lambda shape: shape.type in AREAS).union()


def dice(found: Shapes, gold: Shapes) -> float:
    """The Dice coefficient of the areas covered, on exact geometry."""
    ours, theirs = covered(found), covered(gold)
    return share(2 * ours.intersection(theirs).area, ours.area + theirs.area)


def count(by_item: ShapesByItem) -> int:
    return sum(len(shapes) for shapes in by_item.values())
