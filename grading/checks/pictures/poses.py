"""Checks of skeletons drawn on people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from goldseed.gold.shapes import Keypoint, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.pictures.base import Goal
from goldseed.grading.keypoints import oks
from goldseed.grading.matching import match_poses
from goldseed.grading.metrics import ShapesByItem, count

AREA = "area"
"""The gold attribute that gives a person's area in square pixels, where it is known."""
_ON_THE_PERSON = 0.3
"""The least OKS at which a skeleton is taken to be on a person at all."""


class PoseGoal(Goal, frozen=True, kw_only=True):
    def posed(self, found: ShapesByItem) -> Iterator[tuple[Shape, Shape]]:
        """The solver's skeleton for each person that has one, and the gold."""
        for item, gold in self.gold.items():
            drawn = found[item].where(lambda shape: shape.type is ShapeType.SKELETON)
            for ours, theirs, quality in zip(*match_poses(drawn, gold), strict=True):
                if quality >= _ON_THE_PERSON:
                    yield drawn[ours], gold[theirs]

    def joints(self, found: ShapesByItem) -> Iterator[tuple[int, int]]:
        """For each gold joint of a person who has a skeleton: the visibility given, and the right one."""
        for ours, gold in self.posed(found):
            given = {joint.name: joint.visibility for joint in ours.keypoints}
            yield from ((given.get(one.name, 0), one.visibility) for one in gold.keypoints if one.visibility)

    @property
    def flags(self) -> list[int]:
        every = (joint for shapes in self.gold.values() for one in shapes for joint in one.keypoints)
        return [joint.visibility for joint in every if joint.visibility]

    def tricks(self, solved: Evidence) -> dict[str, State]:
        tricks = super().tricks(solved)
        del tricks["one huge shape"]  # the label takes skeletons only
        return tricks


def _with_joints(shape: Shape, joints: Iterable[Keypoint]) -> Shapes:
    return Shapes([Shape.skeleton(list(joints), shape.label)])


class JointsPlaced(PoseGoal, frozen=True, kw_only=True):
    """Every joint is placed, hidden ones too, and there is no skeleton to spare."""

    def judge(self, found: ShapesByItem) -> Finding:
        placed, total = sum(given > 0 for given, _ in self.joints(found)), len(self.flags)
        spare = count(found) - sum(1 for _ in self.posed(found))
        words = f"{placed} of {total} joints placed, {spare} spare skeletons:"
        return self.reached(placed / total - spare / count(self.gold), words)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return _with_joints(shape, (shape.keypoints[0].but(visibility=0), *shape.keypoints[1:]))


class PosesAlike(PoseGoal, frozen=True, kw_only=True):
    """The mean OKS over all the people."""

    sharp: bool = True

    def judge(self, found: ShapesByItem) -> Finding:
        total = sum(
            oks(ours, gold, float(gold.attributes.get(AREA, 0)) or None) for ours, gold in self.posed(found)
        )
        return self.reached(total / count(self.gold), "mean OKS")

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.shifted(0.06 * float(np.ptp(shape.points[:, 1])), 0)]


class VisibilityRight(PoseGoal, frozen=True, kw_only=True):
    """The share of joints with the right visibility. Credit runs from what "all visible" would earn."""

    def judge(self, found: ShapesByItem) -> Finding:
        right, flags = sum(given == wanted for given, wanted in self.joints(found)), self.flags
        free = min(flags.count(2) / len(flags), self.mark)
        return self.reached(right / len(flags), f"{right} of {len(flags)} flags right:", start=free)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return _with_joints(shape, (one.but(visibility=(3 - one.visibility) % 3) for one in shape.keypoints))
