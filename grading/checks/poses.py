"""Checks of skeletons drawn on people."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import numpy as np

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import Keypoint, Shape, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ShapeMetricCheck
from goldseed.grading.comparison import ShapePair, each_shape
from goldseed.grading.credit import counted
from goldseed.grading.keypoints import oks
from goldseed.grading.matching import match_poses
from goldseed.grading.metrics import ShapesByItem, count
from goldseed.grading.misses import Miss, extra, floored, miss_at, missed

AREA = "area"
"""The gold attribute that gives a person's area in square pixels, where it is known."""
_ON_THE_PERSON = 0.3
"""The least OKS at which a skeleton is taken to be on a person at all."""
_VISIBILITY = ("not placed", "hidden", "visible")


def joints_off(pair: ShapePair) -> Miss:
    """The evidence for a skeleton whose OKS, the pair's quality, is too low."""
    placed = {joint.name: (joint.x, joint.y) for joint in pair.yours.keypoints if joint.visibility}
    joints = (joint for joint in pair.right.keypoints if joint.visibility and joint.name in placed)
    gaps = sorted((math.dist(placed[joint.name], (joint.x, joint.y)), joint.name) for joint in joints)
    furthest = ", ".join(f"{name} ({gap:.0f} px)" for gap, name in gaps[::-1][:3])
    why = f"Your skeleton has an OKS of {floored(pair.quality)}. Furthest off: {furthest or 'all'}."
    return miss_at(*pair[:3], "joints off", why, slight=True)


def _joints(pair: ShapePair) -> list[tuple[Keypoint, int]]:
    """Each joint that the gold has placed, with the visibility that the solver gave it."""
    given = {joint.name: joint.visibility for joint in pair.yours.keypoints}
    return [(joint, given.get(joint.name, 0)) for joint in pair.right.keypoints if joint.visibility]


class PoseCheck(ShapeMetricCheck, frozen=True, kw_only=True):
    def posed(self, found: ShapesByItem) -> Iterator[ShapePair]:
        """The solver's skeleton for each person that has one, and the gold."""
        for item, gold in self.gold.items():
            drawn = found[item].where(lambda shape: shape.type is ShapeType.SKELETON)
            for yours, right, quality in zip(*match_poses(drawn, gold), strict=True):
                if quality >= _ON_THE_PERSON:
                    yield ShapePair(item, drawn[yours], gold[right], quality)

    @property
    def flags(self) -> list[int]:
        every = (joint for _, pose in each_shape(self.gold) for joint in pose.keypoints)
        return [joint.visibility for joint in every if joint.visibility]

    def tricks(self, solved: Evidence) -> dict[str, State]:
        tricks = super().tricks(solved)
        del tricks["one huge shape"]  # the label takes skeletons only
        return tricks


class JointsPlaced(PoseCheck, frozen=True, kw_only=True):
    """Every joint is placed, hidden ones too, and there is no extra skeleton."""

    def judge(self, found: ShapesByItem) -> Finding:
        pairs, placed, misses = list(self.posed(found)), 0, []
        for pair in pairs:
            placed += sum(given > 0 for _, given in _joints(pair))
            if lacking := [joint.name for joint, given in _joints(pair) if not given]:
                why = f"Not placed: {truncated_list(lacking)}. A hidden joint is placed too."
                misses.append(miss_at(*pair[:3], "joints left out", why))
        paired = {id(shape) for pair in pairs for shape in (pair.yours, pair.right)}
        misses += (missed(item, pose) for item, pose in each_shape(self.gold) if id(pose) not in paired)
        spare = [extra(item, pose) for item, pose in each_shape(found) if id(pose) not in paired]
        words = f"{placed} of {len(self.flags)} joints placed, {len(spare)} extra skeletons:"
        value = placed / len(self.flags) - len(spare) / count(self.gold)
        return self.scale.finding(value, words, misses + spare)

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [Shape.skeleton([shape.keypoints[0].but(visibility=0), *shape.keypoints[1:]], shape.label)]


class MeanOks(PoseCheck, frozen=True, kw_only=True):
    """The mean OKS over all the people. Unless it is all or nothing, each person earns separately."""

    def judge(self, found: ShapesByItem) -> Finding:
        pairs = []
        for item, yours, right, _ in self.posed(found):
            area = float(right.attributes.get(AREA, 0)) or None
            pairs.append(ShapePair(item, yours, right, oks(yours, right, area)))
        misses = (joints_off(pair) for pair in pairs if not self.scale.passes(pair.quality))
        qualities, people = [pair.quality for pair in pairs], count(self.gold)
        finding = self.scale.finding(sum(qualities) / people, "mean OKS", misses)
        if self.scale.all_or_nothing:
            return finding
        return finding.but(credit=self.scale.mean_credit(qualities, people))

    def slip(self, shape: Shape) -> Iterable[Shape]:
        return [shape.shifted(0.06 * float(np.ptp(shape.points[:, 1])), 0)]


class VisibilityRight(PoseCheck, frozen=True, kw_only=True):
    """The share of joints with the right visibility. Credit runs from what "all visible" would earn."""

    in_proportion: bool = False
    """Whether a person with no skeleton neither earns nor costs. Otherwise all their flags are wrong."""

    def judge(self, found: ShapesByItem) -> Finding:
        right, posed, flags, misses = 0, 0, self.flags, []
        for pair in self.posed(found):
            wrong = [joint for joint, given in _joints(pair) if given != joint.visibility]
            posed += len(_joints(pair))
            right += len(_joints(pair)) - len(wrong)
            if words := truncated_list(f"{joint.name} is {_VISIBILITY[joint.visibility]}" for joint in wrong):
                misses.append(miss_at(*pair[:3], "wrong visibility", f"In the gold, {words}."))
        scale = self.scale.but(baseline=min(flags.count(2) / len(flags), self.scale.threshold))
        done = posed / len(flags) if self.in_proportion else 1.0
        return counted(
            right, len(flags), f"{right} of {len(flags)} flags right", misses, done=done, scale=scale
        )

    def slip(self, shape: Shape) -> Iterable[Shape]:
        joints = [joint.but(visibility=(3 - joint.visibility) % 3) for joint in shape.keypoints]
        return [Shape.skeleton(joints, shape.label)]
