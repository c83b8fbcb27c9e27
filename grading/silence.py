"""Where the gold says nothing certain, so that a solver who is right there loses nothing."""

from __future__ import annotations

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import NO_SHAPES, Record, Shapes
from goldseed.grading.matching import Criterion, candidates

ATTEMPT = 0.3
"""From this agreement up, a shape is taken for an attempt at a known object, and not for another object."""
_TOUCH = 0.05


class Silence(Record, frozen=True):
    incomplete: tuple[str, ...] = ()
    """The items that hold objects which the gold does not mark."""
    doubtful: dict[str, Shapes] = {}
    """By item, shapes that count neither way: too small to judge, or too near a threshold to call."""

    def unexcused(
        self, item: str, extras: Shapes, gold: Shapes, wrong: Shapes, criterion: Criterion
    ) -> Shapes:
        """Those of some unmatched shapes that count against the solver.

        A shape that was given as `wrong`, and still stands, always does.
        """
        doubtful = self.doubtful.get(item, NO_SHAPES)
        if not extras or not (doubtful or item in self.incomplete):
            return extras
        on_gold = best_agreements(extras, gold, criterion)
        excused = best_agreements(extras, doubtful, criterion) > on_gold
        if item in self.incomplete:
            excused |= on_gold < ATTEMPT
        return extras.take(~excused | (best_agreements(extras, wrong, criterion) >= max(criterion.iou, 0.8)))


def best_agreements(shapes: Shapes, known: Shapes, criterion: Criterion) -> Floats:
    """How well each shape agrees with the known one that it is most like, whatever their labels."""
    best = np.zeros(len(shapes))
    if shapes and known:
        pairs = candidates(shapes, known, criterion.but(labels=False, attributes=()), _TOUCH)
        np.maximum.at(best, pairs.found, pairs.quality)
    return best
