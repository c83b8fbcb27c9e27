"""Checks of regions in a recording."""

from __future__ import annotations

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import TWICE, Evidence, Finding, progress, reaches
from goldseed.grading.checks.label_studio.base import ProjectCheck


class SegmentsMatch(ProjectCheck, frozen=True, kw_only=True):
    """The F1 of one recording's regions. One is right if it has a gold region's label and both its ends."""

    item: str
    gold: Shapes
    """Each is longer than twice the tolerance and none overlap, so no region can fit two."""
    tolerance: float
    """In seconds."""
    mark: float

    def measure(self, evidence: Evidence) -> Finding:
        standing = self.of(evidence.capture).current().get(self.item, NO_SHAPES)
        found = standing.where(lambda shape: shape.type is ShapeType.AUDIO_SPAN)
        hits = sum(any(self._fits(one, right) for one in found) for right in self.gold)
        f1 = 2 * hits / (len(found) + len(self.gold))
        reason = (
            f"{hits} of {len(self.gold)} regions found among {len(found)}: F1 {f1:.2f}, of {self.mark} needed"
        )
        return Finding(progress(f1, 0, self.mark), reaches(f1, self.mark), reason)

    def _fits(self, found: Shape, right: Shape) -> bool:
        error = float(np.abs(np.subtract(found.bounds, right.bounds)).max())
        return found.label == right.label and reaches(self.tolerance, error)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every third region a little too late."""
        late = (one.shifted(1.2 * self.tolerance * (turn % 3 == 0), 0) for turn, one in enumerate(self.gold))
        return solved.capture.with_work({self.item: late}, self.project)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        twice = (self.gold + self.gold).identified("twice")
        return {TWICE: solved.capture.with_work({self.item: twice}, self.project)}
