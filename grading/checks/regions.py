"""Checks of outlined regions of a slide: which were found, how much is covered, and what was left alone."""

from __future__ import annotations

import math
from typing import Self

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import TWICE, Check, Evidence, Finding, progress, reaches
from goldseed.grading.matching import Criterion, Pairs, assign, match
from goldseed.grading.metrics import ShapesByItem, Tally, count, covered, share

LEAST_GAIN = 0.1
"""Full credit always lies this far above a baseline, even where the baseline would pass."""


def areas_of(shapes: Shapes) -> Shapes:
    return shapes.where(lambda shape: shape.type in AREAS and shape.geometry.area > 0)


def pooled_dice(found: ShapesByItem, gold: ShapesByItem) -> float:
    """The Dice coefficient over all of the gold's items together, on exact geometry."""
    pairs = [(covered(found.get(item, NO_SHAPES)), covered(shapes)) for item, shapes in gold.items()]
    shared = sum(ours.intersection(theirs).area for ours, theirs in pairs)
    return share(2 * shared, sum(ours.area + theirs.area for ours, theirs in pairs))


def lesion_tally(found: ShapesByItem, gold: ShapesByItem) -> Tally:
    """A lesion is hit by one outline whose centre lies in it, or in a hole of it. Others there are extras."""
    hits = 0
    for item, lesions in gold.items():
        centres = geo.as_array(shapely.Point(geo.point_inside(one.geometry)) for one in found.get(item, ()))
        i, j = shapely.STRtree([geo.filled(one.geometry) for one in lesions]).query(centres, "intersects")
        hits += len(assign(Pairs(i, j, np.ones(len(i)))).gold)
    return Tally(hits, count(found) - hits, count(gold) - hits)


def _mostly_on(shapes: Shapes, region: Geometry) -> np.typing.NDArray[np.bool_]:
    return np.asarray(2 * shapely.area(shapely.intersection(shapes.geometry, region)) > shapes.areas)


class RegionCheck(Check, frozen=True, kw_only=True):
    """Holds the solver's areas of one label against known ones."""

    label: str
    gold: dict[str, Shapes]
    answer: Answer = Answer()

    def found(self, evidence: Evidence) -> dict[str, Shapes]:
        sheets = self.answer.read(evidence)
        return {item: areas_of(sheets.get(item, NO_SHAPES).labelled(self.label)) for item in self.gold}

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.answer.tricks(solved)

    def redrawn(self, solved: Evidence, regions: ShapesByItem) -> State:
        """The solved state with other regions of this label."""
        sheets = self.answer.read(solved)
        work = {
            item: sheets[item].where(lambda one: one.label != self.label) + regions[item] for item in regions
        }
        return self.answer.written(solved, work, solved.capture)


class Scored(RegionCheck, frozen=True, kw_only=True):
    """A measure of agreement that must reach a mark."""

    mark: float
    baseline: float = 0.0
    """What takes no work, and so earns nothing."""

    def score(self, found: ShapesByItem) -> float:
        raise NotImplementedError

    def above(self, *free: ShapesByItem) -> Self:
        """The same check, earning only above the best of some answers that take no work."""
        return self.but(baseline=max(map(self.score, free)))

    def finding(self, score: float, reason: str) -> Finding:
        target = max(self.mark, min(1.0, self.baseline + LEAST_GAIN))
        shown = math.floor(score * 100 + 1e-7) / 100  # so that a fail never reads as the mark itself
        reason = f"{reason} {shown:.2f}; a pass needs {self.mark:.2f}"
        return Finding(progress(score, self.baseline, target), reaches(score, self.mark), reason)


class LesionsFound(Scored, frozen=True, kw_only=True):
    """Lesion-level F1, as `lesion_tally` counts it."""

    def score(self, found: ShapesByItem) -> float:
        return lesion_tally(found, self.gold).f1

    def measure(self, evidence: Evidence) -> Finding:
        result = lesion_tally(self.found(evidence), self.gold)
        return self.finding(result.f1, f"{result.hits} of {count(self.gold)} found, {result.extra} extra: F1")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The smallest lesions overlooked, one more than a pass allows."""
        found = self.found(solved)
        for least in np.sort(np.concatenate([shapes.areas for shapes in found.values()])):
            found = {item: shapes.take(shapes.areas > least) for item, shapes in found.items()}
            if not reaches(self.score(found), self.mark):
                break
        return self.redrawn(solved, found)


class Covered(Scored, frozen=True, kw_only=True):
    """The Dice coefficient of the area covered."""

    def score(self, found: ShapesByItem) -> float:
        return pooled_dice(found, self.gold)

    def measure(self, evidence: Evidence) -> Finding:
        return self.finding(self.score(self.found(evidence)), "Dice")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every outline drawn too far in, by just enough to fail."""
        found = self.found(solved)
        while reaches(self.score(found), self.mark):
            found = {item: areas_of(Shapes(map(_shrunk, shapes))) for item, shapes in found.items()}
        return self.redrawn(solved, found)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        """An area that is outlined twice is the same area, so that is no trick here."""
        return {name: state for name, state in super().tricks(solved).items() if name != TWICE}


def _shrunk(shape: Shape) -> Shape:
    """The shape less about a tenth of its area."""
    outline = shape.geometry.simplify(math.sqrt(shape.geometry.area) / 200)
    inner = outline.buffer(-0.1 * outline.area / outline.length, join_style="mitre")
    return shape.but(type=ShapeType.POLYGON, geometry=inner, angle=0.0)


class Intact(RegionCheck, frozen=True, kw_only=True):
    """Each region is still outlined where it was, and the outlines on it come to the same area."""

    tolerance: float = 0.01
    """As a share of the region's area."""
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        found = self.found(evidence)
        intact = sum(self._intact(one, found[item]) for item, shapes in self.gold.items() for one in shapes)
        total = count(self.gold)
        reason = f"{intact} of {total} within {self.tolerance:.0%} of their area"
        return Finding(share(intact, total), intact == total, reason)

    def _intact(self, region: Shape, found: Shapes) -> bool:
        there = found.take(_mostly_on(found, region.geometry))
        return bool(abs(shapely.area(there.geometry).sum() / region.geometry.area - 1) <= self.tolerance)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One of them trimmed."""
        item, region = next((item, shapes[0]) for item, shapes in self.gold.items() if shapes)
        found = self.found(solved)[item]
        on = _mostly_on(found, region.geometry)
        return self.redrawn(solved, {item: found.take(~on) + map(_shrunk, found.take(on))})


class Relabelled(RegionCheck, frozen=True, kw_only=True):
    """Each region has moved to `label` from the label `was`. Any other shape given `label` cancels one."""

    was: str

    def measure(self, evidence: Evidence) -> Finding:
        sheets, moved, stray = self.answer.read(evidence), 0, 0
        for item, found in self.found(evidence).items():
            regions = self.gold[item].but(label=self.label)
            matching = match(found, regions, Criterion())
            left_behind = covered(sheets.get(item, NO_SHAPES).labelled(self.was))
            moved += int(np.sum(~_mostly_on(regions.take(matching.pairs.gold), left_behind)))
            stray += len(matching.extra)
        total = count(self.gold)
        reason = f"{moved} of {total} moved to {self.label}" + (
            f", and {stray} that should not be" if stray else ""
        )
        return Finding(progress(moved - stray, 0, total), moved == total and not stray, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One left as it was."""
        item, (first, *rest) = next((item, shapes) for item, shapes in self.found(solved).items() if shapes)
        return self.redrawn(solved, {item: Shapes([first.but(label=self.was), *rest])})

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = self.answer.lazily(solved, lambda item, given: given.but(label=self.label))
        return {**super().tricks(solved), "relabel all": every}


class Labelled(Check, frozen=True, kw_only=True):
    """The answer holds areas, each with one of `labels`. Any shape will do, so it is a guard."""

    labels: tuple[str, ...]
    answer: Answer = Answer()
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        drawn = areas_of(Shapes(one for shapes in self.answer.read(evidence).values() for one in shapes))
        named = len(drawn.labelled(*self.labels))
        reason = f"{named} of {len(drawn)} outlines are labelled {' or '.join(self.labels)}"
        return Finding(named / max(len(drawn), 1), 0 < named == len(drawn), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One outline given a label that was not asked for."""
        item, (first, *rest) = next(sheet for sheet in self.answer.read(solved).items() if sheet[1])
        return self.answer.edited(solved, item, lambda _: [first.but(label=f"not {first.label}"), *rest])
