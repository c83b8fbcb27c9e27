"""The ladder: work that gets worse step by step. Scores must fall, and undone work must not pass.

On generated material each rung is the hardest for the grader to notice, such as leaving out the smallest
objects. A curator's gold may hold specks that do not matter, so there it is a fair share of all sizes.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import shapely

from goldseed.fixtures.flaws import jitter
from goldseed.gold import geometry as geo
from goldseed.gold.errors import warn
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.source import Progress
from goldseed.grading.rubric import Grade
from goldseed.workflows.proving import distortions
from goldseed.workflows.proving.figures import text_files
from goldseed.workflows.proving.offline import OfflineRun
from goldseed.workflows.proving.results import (
    CAREFUL_FLOOR,
    ROUGH,
    Trial,
    baseline_trial,
    careful_trial,
    failing_trial,
    trial_of,
)
from goldseed.workflows.proving.work import ExerciseWork, Place, ShapesByPlace, WorkStep

_ROUGH_IOU = 0.8
"""A box or hull that fits a shape better than this is simply a good drawing of it."""
_SLIPS, _PLACES_TO_SLIP = 0.02, 5
_MOST_FLAWS, _MOST_CLASSES = 8, 4
_MANY_STEPS = 1000
"""With more, each grade is slow, and only the main rungs are tried."""


def ladder_trials(run: OfflineRun, progress: Progress) -> Iterator[Trial]:
    ladder = Ladder(run)
    rungs = [ladder.rough, ladder.partly_done, ladder.contradicted]
    if len(ladder.steps) <= _MANY_STEPS:
        rungs += [ladder.slips, ladder.classes_half_done, ladder.flaws_left, ladder.lookalikes_marked]
    elif run.exercise.flaws and not ladder.generated:
        warn(f"the proof of {run.context.task} leaves no single flaw in turn, since its images have too many")
    for done, rung in enumerate(rungs if ladder.steps else ()):
        progress(f"Grading worse work on {run.context.task}", done, len(rungs))
        yield from rung()


class Ladder:
    def __init__(self, run: OfflineRun) -> None:
        self.run, self.work = run, ExerciseWork(run.exercise)
        self.generated, self.allowance = run.context.built_in, run.exercise.allowance
        self.steps = self._in_order_of_neglect(self.work.steps)
        self.drawn = [(step.place, shape) for step in self.steps for shape in step.drawn]

    def _in_order_of_neglect(self, steps: Sequence[WorkStep]) -> list[WorkStep]:
        shuffled = [steps[index] for index in self.run.context.rng("ladder").permutation(len(steps))]
        if self.generated:
            return sorted(shuffled, key=lambda step: (_is_ruler(step), step.area))
        by_size = sorted(shuffled, key=lambda step: -step.area)
        return by_size[::4] + by_size[2::4] + by_size[1::2]

    def _graded(self, work: ShapesByPlace) -> Grade:
        return self.run.attempt(self.work.state(work))

    def _undone(self, name: str, result: Grade, share: float) -> Trial:
        """Work of which that share is missing or wrong."""
        if share > self.allowance.undone:
            return failing_trial(name, result)
        return baseline_trial(name, result)

    def slips(self) -> Iterator[Trial]:
        """A careful person misses one object in fifty, and the misses may lie together."""
        steps = [step for step in self.steps if step.drawn and not step.flaw]
        if _SLIPS * len(steps) < 1 or self.allowance.undone < _SLIPS:
            return
        if not self.generated or self.run.task.skill == "set-up":
            return
        missed = round(_SLIPS * len(steps))
        centres = np.array([step.drawn[0].geometry.centroid.coords[0] for step in steps])
        from_tried = np.full(len(steps), np.inf)
        results = []
        for _ in range(_PLACES_TO_SLIP):
            distances = np.hypot(*(centres - centres[from_tried.argmax()]).T)
            from_tried = np.minimum(from_tried, distances)
            results.append(self._graded(self.work.leaving(steps[at] for at in distances.argsort()[:missed])))
        worst = min(results, key=lambda result: (result.outcome == "pass", result.score or 0))
        yield careful_trial(f"careful: {missed} of {len(steps)} missed, side by side", worst)

    def rough(self) -> Iterator[Trial]:
        if not self.allowance.iou:
            return  # any shape will do, as for a scribble, so none is rough
        every = [shape for _, shape in self.drawn if shape.type in AREAS]
        smaller = sorted(every, key=lambda shape: shape.geometry.area)[:-1]
        yield from self._roughly("boxes for outlines", every, distortions.boxed, must_fail=True)
        yield from self._roughly("hulls for outlines", every, distortions.hulled, must_fail=False)
        yield from self._roughly(
            "dots for all regions but the largest", smaller, distortions.dotted, must_fail=True
        )
        yield from self._roughly("sloppy boxes", every, distortions.sloppy, must_fail=False)

    def _roughly(
        self, name: str, shapes: list[Shape], distort: Callable[[Shape], Shape], *, must_fail: bool
    ) -> Iterator[Trial]:
        changes, too_rough = [], []
        for shape in shapes:
            rough = distort(shape)
            iou = 1.0 if rough is shape else jitter.overlap(rough.geometry, shape.geometry)
            if iou <= _ROUGH_IOU:
                changes.append((shape, rough))
            if iou < min(_ROUGH_IOU, self.allowance.iou):
                too_rough.append(shape)
        if not changes:
            return
        share = self._share(too_rough)
        if share < (0.25 if must_fail else 0.5) or share <= self.allowance.undone:
            # Too few are rough to demand anything. A baseline is of a solver who draws them all so.
            every = [(shape, distort(shape)) for shape in shapes]
            yield baseline_trial(ROUGH + name, self._graded(self.work.replacing(every)))
            return
        result = self._graded(self.work.replacing(changes))
        if must_fail:
            yield failing_trial(ROUGH + name, result)
        else:
            lost = result.score is not None and result.score < CAREFUL_FLOOR
            yield trial_of(ROUGH + name, f"less than {CAREFUL_FLOOR}", result, lost)

    def _share(self, shapes: list[Shape]) -> float:
        """Of the whole work, by number and, on a curator's gold, by area too."""
        by_number = min(1.0, len(shapes) / len(self.steps))
        area = sum(step.area for step in self.steps)
        return by_number if self.generated else min(by_number, Shapes(shapes).areas.sum() / area)

    def partly_done(self) -> Iterator[Trial]:
        above, last = 1.0, 0.0
        for name, wanted in {"three quarters done": 0.25, "half done": 0.5}.items():
            work, share = self._part(wanted)
            if not last < share < 1:
                continue
            result = self._graded(work)
            trial = self._undone(f"partial: {name}", result, share)
            if share > self.allowance.undone:
                falls = result.score is not None and (result.score < above or result.score == 0)
                trial = trial_of(trial.name, f"fail with less than {above:.2f}", result, trial.ok and falls)
            yield trial
            above, last = result.score or 0.0, share

    def _part(self, undone: float) -> tuple[ShapesByPlace, float]:
        """The work with about that share left out, and the exact share. A few outlines are each cut short."""
        outlines = [shape for _, shape in self.drawn if shape.type in (ShapeType.POLYGON, ShapeType.MASK)]
        if len(outlines) == len(self.steps) < 4 and not self.run.exercise.flaws:
            return self.work.replacing(
                (shape, distortions.cut_to(shape, 1 - undone)) for shape in outlines
            ), undone
        count = math.ceil(undone * len(self.steps))
        return self.work.leaving(self.steps[:count]), count / len(self.steps)

    def classes_half_done(self) -> Iterator[Trial]:
        by_label = defaultdict(list)
        for step in self.steps:
            if step.drawn and not step.flaw and step.drawn[0].label:
                by_label[step.drawn[0].label].append(step)
        if len(by_label) < 2 or not self.generated:
            return
        for label, steps in sorted(by_label.items())[:_MOST_CLASSES]:
            if len(steps) > 1:
                left = steps[: math.ceil(len(steps) / 2)]
                name = f"partial: {len(left)} of {len(steps)} {label} left out"
                yield self._undone(name, self._graded(self.work.leaving(left)), len(left) / len(self.steps))

    def flaws_left(self) -> Iterator[Trial]:
        """Each planted flaw in turn or, of many, one of every type."""
        must_fail = 1 / len(self.steps) > self.allowance.undone
        seen = Counter[str]()
        turns = []
        for step in self.steps:
            if step.flaw and (must_fail or not seen[step.flaw.type]):
                seen[step.flaw.type] += 1
                turns.append((seen[step.flaw.type], step.flaw.type, step))
        for number, flaw_type, step in sorted(turns, key=lambda turn: turn[:2])[:_MOST_FLAWS]:
            name, result = f"flaw left: {flaw_type} {number}", self._graded(self.work.leaving([step]))
            if must_fail:
                yield failing_trial(name, result)
            else:
                yield trial_of(name, "less than 1.00", result, result.score is not None and result.score < 1)

    def lookalikes_marked(self) -> Iterator[Trial]:
        """All the work, and a third as many look-alikes as well."""
        if not self.drawn or not self.generated or self.run.exercise.flaws:
            return
        label = Counter(shape.label for _, shape in self.drawn).most_common(1)[0][0]
        examples = {place: shape for place, shape in self.drawn if shape.label == label}
        extras = [extra for place, example in examples.items() for extra in self._lookalikes(place, example)]
        chosen = self.run.context.rng("look-alikes").permutation(len(extras))[
            : math.ceil(len(self.steps) / 3)
        ]
        if len(chosen):
            result = self._graded(self._adding([extras[index] for index in chosen]))
            yield self._undone(
                f"wrong: {len(chosen)} look-alikes marked too", result, len(chosen) / len(self.steps)
            )

    def _lookalikes(self, place: Place, example: Shape) -> Iterator[tuple[Place, Shape]]:
        """Each marked as the example is. Points count only inside the fields, if there are any."""
        lookalikes = self.run.source.gold.with_role("lookalike").shapes.get(place.item, NO_SHAPES)
        fields = self.work.done[place].where(lambda shape: shape.type in AREAS)
        counted = fields.union() if example.type is ShapeType.POINT and fields else None
        for lookalike in lookalikes:
            if example.type in AREAS and lookalike.type in AREAS:
                yield place, jitter.recast(example, lookalike.geometry)
            elif example.type is ShapeType.POINT and not lookalike.geometry.is_empty:
                point = shapely.Point(geo.point_inside(lookalike.geometry))
                if counted is None or counted.contains(point):
                    yield place, example.but(geometry=point)

    def _adding(self, extras: Sequence[tuple[Place, Shape]]) -> ShapesByPlace:
        work = dict(self.work.done)
        for place, shape in extras:
            work[place] += [shape]
        return work

    def contradicted(self) -> Iterator[Trial]:
        """The right figures, beside a drawing that says otherwise."""
        if not self.run.figures:
            return
        for name, work in self._other_counts():
            state = self.work.state(work)
            if text_files(self.run.exercise.answers(self.run.capture(state))) != self.run.figures:
                yield failing_trial(f"contradiction: {name}", self.run.attempt(state, self.run.figures))
        rulers = [
            (shape, distortions.lengthened(shape, self.work.done[place]))
            for place, shape in self.drawn
            if shape.type is ShapeType.LINE
        ]
        if rulers:
            result = self.run.attempt(self.work.state(self.work.replacing(rulers)), self.run.figures)
            yield failing_trial("contradiction: a longer line than is reported", result)

    def _other_counts(self) -> Iterator[tuple[str, ShapesByPlace]]:
        points = [(place, shape) for place, shape in self.drawn if shape.type is ShapeType.POINT]
        if len(points) < 2:
            return
        extras = []
        for place, point in points[: max(3, len(points) // 3)]:
            distances = shapely.distance(point.geometry, Shapes(shape for _, shape in points).geometry)
            neighbour = points[int(distances.argsort()[1])][1]
            dx, dy = 0.4 * (neighbour.points[0] - point.points[0])
            extras.append((place, point.shifted(dx, dy)))
        yield "more points than are reported", self._adding(extras)
        yield "fewer points than are reported", self._part(0.25)[0]


def _is_ruler(step: WorkStep) -> bool:
    return any(shape.type is ShapeType.LINE for shape in step.added)
