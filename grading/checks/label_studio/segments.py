"""Checks of regions in a recording."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import TWICE, Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.credit import Scale, reaches
from goldseed.grading.metrics import Tally
from goldseed.grading.misses import Miss, extra, miss_at, missed, quoted


class SegmentsMatch(ProjectCheck, frozen=True, kw_only=True):
    """The F1 of one recording's regions. One is right if it has a gold region's label and both its ends."""

    item: str
    gold: Shapes
    """Each is longer than twice the tolerance and none overlap, so no region can fit two."""
    tolerance: float
    """In seconds."""
    scale: Scale

    def measure(self, evidence: Evidence) -> Finding:
        standing = self.project_in(evidence.capture).current().get(self.item, NO_SHAPES)
        found = standing.where(lambda shape: shape.type is ShapeType.AUDIO_SPAN)
        lacking, spare = [], list(found)
        for right in self.gold:
            if fitting := [region for region in spare if self._fits(region, right)]:
                spare.remove(fitting[0])
            else:
                lacking.append(right)
        tally = Tally(len(self.gold) - len(lacking), len(spare), len(lacking))
        words = f"{tally.hits} of {len(self.gold)} regions found, {tally.extra} extra: F1"
        finding = self.scale.finding(tally.f1, words, self._misses(lacking, spare))
        return finding.but(gold={self.item: self.gold}, work={self.item: found})

    def _misses(self, lacking: list[Shape], spare: list[Shape]) -> Iterator[Miss]:
        for right in lacking:
            if yours := next(
                (region for region in spare if region.geometry.intersection(right.geometry).length), None
            ):
                spare.remove(yours)
                why = f"The gold has {_timed(right)}, and you have {_timed(yours)}."
                needed = f"Each end must be within {self.tolerance:g} s."
                yield miss_at(self.item, yours, right, "wrong region", why).but(needed=needed)
            else:
                yield missed(self.item, right)
        yield from (extra(self.item, region) for region in spare)

    def _fits(self, found: Shape, right: Shape) -> bool:
        error = float(np.abs(np.subtract(found.bounds, right.bounds)).max())
        return found.label == right.label and reaches(self.tolerance, error)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every third region a little too late."""
        late = (
            region.shifted(1.2 * self.tolerance * (turn % 3 == 0), 0) for turn, region in enumerate(self.gold)
        )
        return solved.capture.with_work({self.item: late}, self.project)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        twice = (self.gold + self.gold).identified("twice")
        return {TWICE: solved.capture.with_work({self.item: twice}, self.project)}


def _timed(region: Shape) -> str:
    return f"{quoted(region.label)} from {region.bounds[0]:.2f} to {region.bounds[2]:.2f} s"
