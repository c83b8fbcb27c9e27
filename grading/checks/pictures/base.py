"""What the checks of drawn shapes share: a figure that must reach a mark, and slips that lower it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
from shapely.affinity import scale

from goldseed.gold import geometry as geo
from goldseed.gold.masks import pixel_bounds, rasterise, trace
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding, progress, reaches
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import ShapesByItem, Tally, matchings, tally


class Goal(Check, frozen=True, kw_only=True):
    """Holds the solver's shapes of some labels against gold."""

    labels: tuple[str, ...]
    gold: dict[str, Shapes]
    ignore: dict[str, Shapes] = {}
    answer: Answer = Answer()
    criterion: Criterion = Criterion()
    mark: float = 1.0
    sharp: bool = False
    """All or nothing, for a part that states its own threshold."""
    among: dict[str, Shapes] | None = None
    """The part of the gold that is judged, if not all. Matching still goes by all of it."""

    @property
    def applies(self) -> bool:
        """Whether the gold holds anything for it to judge."""
        return self.among != {}

    @property
    def judged(self) -> dict[tuple[str, str], Shape]:
        """The gold that is judged, by item and id."""
        return {(item, one.id): one for item, shapes in (self.among or self.gold).items() for one in shapes}

    def judge(self, found: ShapesByItem) -> Finding:
        raise NotImplementedError

    def slip(self, shape: Shape) -> Iterable[Shape]:
        """What a careless solver leaves in a right shape's place. By default, nothing."""
        return ()

    def measure(self, evidence: Evidence) -> Finding:
        return self.judge(self._own(self.answer.read(evidence)))

    def _own(self, sheets: ShapesByItem) -> dict[str, Shapes]:
        return {item: sheets.get(item, NO_SHAPES).labelled(*self.labels) for item in self.gold}

    def tally(self, found: ShapesByItem) -> Tally:
        return tally(found, self.gold, self.criterion, self.ignore)

    def pairs(self, found: ShapesByItem) -> Iterator[tuple[str, Shape, Shape, float]]:
        """Each match: its item, the solver's shape, the gold one, and their IoU."""
        for item, shapes, matching in matchings(found, self.gold, self.criterion):
            for ours, theirs, quality in zip(*matching.pairs, strict=True):
                yield item, shapes[ours], self.gold[item][theirs], float(quality)

    def reached(self, figure: float, words: str, *, earned: float | None = None, start: float = 0) -> Finding:
        """The finding for a figure. Credit goes by `earned` instead, where something counts against it."""
        met = reaches(figure, self.mark)
        credit = (
            float(met) if self.sharp else progress(figure if earned is None else earned, start, self.mark)
        )
        shown = math.floor(figure * 100 + 1e-7) / 100  # so that a fail never reads as the mark itself
        return Finding(credit, met, f"{words} {shown:.2f}; the mark is {self.mark:.2f}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The same slip on more and more shapes, until the check is no longer met."""
        sheets = self.answer.read(solved)
        places = [(item, shape.id) for item, shapes in self._own(sheets).items() for shape in shapes]
        order = rng.permutation(len(places))
        for number in (2**power for power in count()):
            chosen = {places[index] for index in order[:number]}
            work = {item: self._slipped(item, shapes, chosen) for item, shapes in sheets.items()}
            if number >= len(places) or not self.judge(self._own(work)).met:
                break
        return self.answer.written(solved, work, solved.capture)

    def _slipped(self, item: str, shapes: Shapes, chosen: set[tuple[str, str]]) -> Shapes:
        left = (self.slip(shape) if (item, shape.id) in chosen else [shape] for shape in shapes)
        return Shapes(one for some in left for one in some).identified(item)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        first = next(
            (item, shapes[0]) for item, shapes in self._own(self.answer.read(solved)).items() if shapes
        )
        tricks = self.answer.tricks(solved)
        if sum(map(len, self.gold.values())) >= 8:
            sheets = {item: Shapes([first[1]] * (item == first[0])) for item in self.gold}
            tricks["one right shape"] = self.answer.written(solved, sheets, solved.capture)
        return tricks


def shrunk(shape: Shape, share: float) -> Shape:
    """The shape drawn too small, with that share of its area."""
    factor = math.sqrt(share)
    if shape.type is ShapeType.BOX:
        corners = np.reshape(shape.bounds, (2, 2))
        x0, y0, x1, y1 = ((corners - corners.mean(axis=0)) * factor + corners.mean(axis=0)).flat
        return shape.but(geometry=geo.box((x0, y0, x1, y1), shape.angle))
    outline = scale(shape.geometry, factor, factor, origin="centroid")
    if shape.type is ShapeType.MASK:
        window = pixel_bounds(outline)
        outline = trace(rasterise(outline, *window), *window[:2])
    return shape.but(geometry=outline)
