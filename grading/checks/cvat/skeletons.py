"""Checks of a skeleton label's template, and of the poses that were drawn with it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from goldseed.gold.labels import Label
from goldseed.gold.shapes import NO_SHAPES, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import TWICE, Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.checks.cvat.base import label_of
from goldseed.grading.checks.poses import joints_off
from goldseed.grading.comparison import ShapePair, without
from goldseed.grading.credit import Scale, each_setting, exactly, itemised, reaches
from goldseed.grading.matching import match_poses
from goldseed.grading.misses import Setting, extra, missed

_AT = "{:.0%} across and {:.0%} down"


class TemplateCheck(ProjectCheck, frozen=True, kw_only=True):
    """Points are known by their names, in whichever order they were made."""

    template: Label

    def label_in(self, state: State) -> Label:
        return label_of(self.project_in(state), self.template.name)

    def with_template(self, state: State, **changes: Any) -> State:
        return self.with_label(state, self.template.name, lambda label: label.but(**changes))


class PointsNamed(TemplateCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        found = [joint.name for joint in self.label_in(evidence.capture).joints]
        return exactly(
            "points are named", found, (joint.name for joint in self.template.joints), lenient=True
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One point left with the constructor's number for a name."""
        *named, last = self.template.joints
        edges = tuple(edge for edge in self.template.edges if last.name not in edge)
        return self.with_template(solved.capture, joints=(*named, last.but(name="17")), edges=edges)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        joints = tuple(joint.but(name=str(n)) for n, joint in enumerate(self.template.joints, 1))
        labels = (*self.project_in(solved.start).labels, self.template.but(joints=joints, edges=()))
        return {"points with no names": self.with_project(solved.start, labels=labels)}


class PointsJoined(TemplateCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        found = {" to ".join(sorted(edge)) for edge in self.label_in(evidence.capture).edges}
        return exactly("edges", found, {" to ".join(sorted(edge)) for edge in self.template.edges})

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One edge left out."""
        return self.with_template(solved.capture, edges=self.template.edges[1:])


class PointsLaidOut(TemplateCheck, frozen=True, kw_only=True):
    tolerance: float
    """A distance, as a share of the canvas's side."""

    def measure(self, evidence: Evidence) -> Finding:
        found = {joint.name: (joint.x, joint.y) for joint in self.label_in(evidence.capture).joints}
        places = []
        for joint in self.template.joints:
            yours, right = found.get(joint.name), (joint.x, joint.y)
            close = yours is not None and reaches(self.tolerance, math.dist(yours, right))
            places.append(Setting(joint.name, yours and _AT.format(*yours), _AT.format(*right), close))
        return each_setting(f"points are within {self.tolerance:.0%} of their place", *places)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One point just too far off."""
        first, *rest = self.template.joints
        return self.with_template(solved.capture, joints=(first.but(x=first.x + 1.1 * self.tolerance), *rest))


class PosesDrawn(ProjectCheck, frozen=True, kw_only=True):
    """Each gold pose on one item has a skeleton whose OKS passes the scale. Each extra cancels one.

    If the scale has a target, each skeleton earns by its OKS. Otherwise it earns all or nothing.
    """

    item: str
    gold: Shapes
    scale: Scale

    def _drawn(self, state: State) -> Shapes:
        shapes = self.project_in(state).current().get(self.item, NO_SHAPES)
        return shapes.where(lambda shape: shape.type is ShapeType.SKELETON).labelled(*self.gold.labels)

    def measure(self, evidence: Evidence) -> Finding:
        item, drawn = self.item, self._drawn(evidence.capture)
        pairs = match_poses(drawn, self.gold, self.scale.threshold)
        wrong = [missed(item, pose) for pose in without(self.gold, pairs.gold)]
        for yours, right, quality in zip(*pairs, strict=True):
            if not self.scale.passes(quality):
                wrong.append(joints_off(ShapePair(item, drawn[yours], self.gold[right], quality)))
        spare = [extra(item, pose) for pose in without(drawn, pairs.found)]
        finding = itemised(
            f"people have an OKS of {self.scale.threshold:g} or more", len(self.gold), wrong, spare
        )
        if self.scale.target is not None:
            credit = self.scale.mean_credit(pairs.quality.tolist(), len(self.gold), against=len(spare))
            finding = finding.but(credit=credit)
        return finding.but(gold={item: self.gold}, work={item: drawn})

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One skeleton a tenth of its height too low."""
        first, *rest = self._drawn(solved.capture)
        low = first.shifted(0, (first.bounds[3] - first.bounds[1]) / 10)
        return solved.capture.with_work({self.item: [low, *rest]}, self.project)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        drawn = self._drawn(solved.capture)
        return {TWICE: solved.capture.with_work({self.item: drawn + drawn}, self.project)}
