"""Accounts of the checks of skeletons."""

from __future__ import annotations

import math
from collections.abc import Iterator

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import NO_SHAPES, Shape, ShapeType
from goldseed.grading.check import Evidence, reaches
from goldseed.grading.checks.cvat.skeletons import PosesDrawn
from goldseed.grading.checks.pictures.poses import AREA, JointsPlaced, PoseGoal, PosesAlike, VisibilityRight
from goldseed.grading.keypoints import oks
from goldseed.grading.matching import match_poses
from goldseed.grading.metrics import ShapesByItem
from goldseed.workflows.report.accounts import Explanation, Miss, explain, floored
from goldseed.workflows.report.explaining.diagnosis import EXTRA, between, missed
from goldseed.workflows.report.explaining.objects import of_goal

_VISIBILITY = ("not placed", "hidden", "visible")


def _pairs(check: PoseGoal, found: ShapesByItem) -> Iterator[tuple[str, Shape, Shape]]:
    for item, gold in check.gold.items():
        yield from ((item, *pair) for pair in check.but(gold={item: gold}).posed(found))


def _visibility(pose: Shape, name: str) -> int:
    return next((joint.visibility for joint in pose.keypoints if joint.name == name), 0)


def _spare(item: str, yours: Shape) -> Miss:
    return between(EXTRA, "This is on nobody, or on a person who has a skeleton already.", item, yours, None)


def _unlike(item: str, yours: Shape, right: Shape, likeness: float, wanted: str) -> Miss:
    placed = {joint.name: (joint.x, joint.y) for joint in yours.keypoints if joint.visibility}
    gaps = [
        (math.dist(placed[one.name], (one.x, one.y)), one.name)
        for one in right.keypoints
        if one.visibility and one.name in placed
    ]
    furthest = ", ".join(f"{name} ({gap:.0f} px)" for gap, name in sorted(gaps, reverse=True)[:3])
    why = f"Your skeleton has an OKS of {floored(likeness)}, {wanted}. Furthest off: {furthest or 'all'}."
    return between("joints off", why, item, yours, right, slight=True)


@explain.register
def _placed(check: JointsPlaced, evidence: Evidence) -> Explanation:
    def misses(found: ShapesByItem) -> Iterator[Miss]:
        pairs = list(_pairs(check, found))
        for item, yours, right in pairs:
            if lacking := [
                one.name for one in right.keypoints if one.visibility and not _visibility(yours, one.name)
            ]:
                why = f"Not placed: {truncated_list(lacking)}. A hidden joint is placed too."
                yield between("joints left out", why, item, yours, right)
        paired = {id(shape) for pair in pairs for shape in pair[1:]}
        for item, gold in check.gold.items():
            yield from (missed(item, one) for one in gold if id(one) not in paired)
            yield from (_spare(item, one) for one in found[item] if id(one) not in paired)

    return of_goal(check, evidence, misses)


@explain.register
def _alike(check: PosesAlike, evidence: Evidence) -> Explanation:
    def misses(found: ShapesByItem) -> Iterator[Miss]:
        for item, yours, right in _pairs(check, found):
            likeness = oks(yours, right, float(right.attributes.get(AREA, 0)) or None)
            if not reaches(likeness, check.mark):
                yield _unlike(item, yours, right, likeness, f"where the mean must reach {check.mark:g}")

    return of_goal(check, evidence, misses)


@explain.register
def _visible(check: VisibilityRight, evidence: Evidence) -> Explanation:
    def misses(found: ShapesByItem) -> Iterator[Miss]:
        for item, yours, right in _pairs(check, found):
            wrong = [
                f"{one.name} is {_VISIBILITY[one.visibility]}"
                for one in right.keypoints
                if one.visibility and one.visibility != _visibility(yours, one.name)
            ]
            if wrong:
                yield between(
                    "wrong visibility", f"In the gold, {truncated_list(wrong)}.", item, yours, right
                )

    return of_goal(check, evidence, misses)


@explain.register
def _drawn(check: PosesDrawn, evidence: Evidence) -> Explanation:
    item, standing = check.item, check.answer.read(evidence).get(check.item, NO_SHAPES)
    drawn = standing.where(lambda shape: shape.type is ShapeType.SKELETON).labelled(*check.gold.labels)
    pairs = match_poses(drawn, check.gold, check.mark)
    misses = [
        _unlike(item, drawn[ours], check.gold[theirs], likeness, f"where {check.mark:g} is needed")
        for ours, theirs, likeness in zip(*pairs, strict=True)
        if not reaches(likeness, check.mark)
    ]
    misses += (missed(item, one) for index, one in enumerate(check.gold) if index not in pairs.gold)
    misses += (_spare(item, one) for index, one in enumerate(drawn) if index not in pairs.found)
    return Explanation(misses, {item: check.gold}, {item: drawn})
