"""Checks of a ground-truth job, of quality settings, and of the report that comes of them."""

from __future__ import annotations

from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import read_number
from goldseed.gold.settings.cvat import GroundTruth, Quality
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.check import TWICE, Evidence, Finding
from goldseed.grading.checks.cvat.base import CvatTaskCheck
from goldseed.grading.comparison import ShapeComparison, begun
from goldseed.grading.credit import Scale, all_settings, reaches
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import ShapesByItem, count
from goldseed.grading.misses import Setting, misfit

_ATTEMPT = Criterion(iou=0.2)
"""A box that overlaps an object by less is no attempt at it."""
_SETTINGS = {
    "iou": "IoU threshold",
    "low_overlap": "low-overlap threshold",
    "metric": "target metric",
    "threshold": "target metric threshold",
}


class TruthCheck(CvatTaskCheck, frozen=True, kw_only=True):
    def truth_in(self, state: State) -> GroundTruth:
        if truth := self.task_in(state).ground_truth:
            return truth
        raise InputError(f"task {self.task!r} has no ground-truth job")

    def with_truth(self, state: State, **changes: Any) -> State:
        return self.with_task(state, ground_truth=self.truth_in(state).but(**changes))


class TruthJobMade(TruthCheck, frozen=True, kw_only=True):
    """The ground-truth job has exactly the frames that a seed picks."""

    frames: tuple[int, ...]

    def measure(self, evidence: Evidence) -> Finding:
        found, total = self.truth_in(evidence.capture).frames, len(self.frames)
        return all_settings(
            f"a ground-truth job of the right {total} frames",
            Setting("the number of its frames", len(found), total),
            Setting("its choice of frames", list(found), list(self.frames)),
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A frame too few."""
        return self.with_truth(solved.capture, frames=self.frames[1:], seed=None)


def _mean_iou(comparison: ShapeComparison) -> float:
    tally = comparison.tally
    return tally.quality / (tally.hits + tally.missed + tally.extra) if tally.hits else 0.0


def _mean_iou_of_begun(work: ShapesByItem, gold: ShapesByItem) -> float:
    return _mean_iou(ShapeComparison(work, begun(gold, work), _ATTEMPT))


class TruthDrawn(TruthCheck, frozen=True, kw_only=True):
    """The mean IoU of the ground-truth job's boxes, on whichever frames it has.

    A box that is missing, extra or of the wrong label counts as 0. Too few frames earn in proportion.
    Where the scale has a baseline, so do frames that were left empty: else half of the work would earn 0.
    """

    gold: dict[str, Shapes]
    """For every frame of the task."""
    frames: int
    scale: Scale

    def measure(self, evidence: Evidence) -> Finding:
        truth, items = self.truth_in(evidence.capture), self.task_in(evidence.capture).items
        gold = {items[frame]: self.gold.get(items[frame], NO_SHAPES) for frame in truth.frames}
        comparison = ShapeComparison(truth.shapes, gold, _ATTEMPT)
        tally, mean = comparison.tally, _mean_iou(comparison)
        loose = (
            misfit(*pair).but(slight=True) for pair in comparison.pairs if not self.scale.passes(pair.quality)
        )
        words = (
            f"{len(truth.frames)} of {self.frames} frames, {tally.missed} boxes missing, {tally.extra} extra"
        )
        finding = self.scale.finding(mean, f"{words}: mean IoU", chain(comparison.misses(), loose))
        credit = finding.credit
        if self.scale.baseline:
            share = count(begun(gold, truth.shapes)) / max(count(gold), 1)
            credit = share * self.scale.credit(_mean_iou_of_begun(truth.shapes, gold))
        credit *= Scale(self.frames).credit(len(truth.frames))
        met = finding.met and len(truth.frames) == self.frames
        return finding.but(credit=credit, met=met, gold=gold, work=truth.shapes)

    def above(self, given: ShapesByItem) -> Self:
        """The check, earning only above what a copy of the given shapes reaches, if that would not pass."""
        copied = _mean_iou_of_begun(given, self.gold)
        if copied <= self.scale.baseline or self.scale.passes(copied):
            return self
        return self.but(scale=self.scale.but(baseline=copied))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every box off to one side, by just more than a pass allows."""
        iou = self.scale.threshold - 0.02
        slip = (1 - iou) / (1 + iou)

        def slipped(box: Shape) -> Shape:
            return box.shifted(slip * (box.bounds[2] - box.bounds[0]), 0)

        drawn = self.truth_in(solved.capture).shapes
        return self._drawn(solved, {item: Shapes(map(slipped, own)) for item, own in drawn.items()})

    def tricks(self, solved: Evidence) -> dict[str, State]:
        drawn = self.truth_in(solved.capture).shapes
        tricks = {TWICE: self._drawn(solved, {item: own + own for item, own in drawn.items()})}
        if solved.start.projects:
            sizes = {
                item.name: (0, 0, item.width, item.height) for item in self.project_in(solved.start).items
            }
            huge = {
                item: Shapes([Shape.box(sizes[item], own[0].label)]) for item, own in drawn.items() if own
            }
            frames = self.truth_in(solved.capture).frames
            tricks["an empty job"] = self.with_task(solved.start, ground_truth=GroundTruth(frames))
            tricks["one huge shape"] = self.with_task(solved.start, ground_truth=GroundTruth(frames, huge))
        return tricks

    def _drawn(self, solved: Evidence, shapes: ShapesByItem) -> State:
        return self.with_truth(solved.capture, shapes=dict(shapes))


class QualitySet(CvatTaskCheck, frozen=True, kw_only=True):
    """The settings in force for the task are these. One that is None is not asked for."""

    quality: Quality
    settings: tuple[str, ...] = tuple(_SETTINGS)
    """The fields of `quality` that count."""

    needs: ClassVar[tuple[str, ...]] = ("quality",)

    def measure(self, evidence: Evidence) -> Finding:
        found = self.task_in(evidence.capture).quality or Quality()
        settings = []
        for field in self.settings:
            yours, right = getattr(found, field), getattr(self.quality, field)
            yours = round(yours, 6) if isinstance(yours, float) else yours  # the interface divides by 100
            settings.append(Setting(f"the {_SETTINGS[field]} in force", yours, right, close=right is None))
        finding = all_settings("the settings in force are as asked", *settings)
        if not finding.met and found.but(low_overlap=None) == Quality(low_overlap=None):
            hint = "a task's own settings count only once it stops using its project's"
            return finding.but(reason=f"{finding.reason} ({hint})")
        return finding

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Still inheriting the defaults."""
        return self.with_task(solved.capture, quality=None)


class AccuracyReported(CvatTaskCheck, frozen=True, kw_only=True):
    """Half for a quality report, and half for a file with the latest one's accuracy to three decimals."""

    file: str

    needs: ClassVar[tuple[str, ...]] = ("quality",)

    def _accuracy(self, state: State) -> float | None:
        reports = self.task_in(state).reports
        return reports[-1].accuracy if reports else None

    def written(self, capture: State) -> dict[str, bytes]:
        """The file of a solver who reads the report rightly."""
        accuracy = self._accuracy(capture)
        return {} if accuracy is None else {self.file: f"{accuracy:.3f}\n".encode()}

    def measure(self, evidence: Evidence) -> Finding:
        accuracy = self._accuracy(evidence.capture)
        if accuracy is None:
            return Finding.whether(False, f"task {self.task!r} has no quality report with an accuracy")
        try:
            given = self._read(evidence.file(self.file))
        except InputError as error:
            return Finding(0.5, False, f"there is a report, but {error}")
        if reaches(0.0005, abs(given - accuracy)):
            return Finding.whether(True, f"{self.file} gives the report's accuracy, {accuracy:.3f}")
        return Finding(0.5, False, f"{self.file} gives {given:g}, and the latest report {accuracy:.3f}")

    def _read(self, content: bytes) -> float:
        number = read_number(content, self.file)
        return number / 100 if number > 1 or b"%" in content else number

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Off in the third decimal."""
        slip = abs(self._read(solved.file(self.file)) - 0.002)
        return solved.capture.with_files({self.file: f"{slip:.3f}".encode()})

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {"a guess with no report": solved.start.with_files({self.file: b"1.000"})}
