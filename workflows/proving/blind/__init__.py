"""Solvers who never look at the picture. None may earn more than 0.30, or pass.

Any one planting can be lucky, so each solver is graded on several, and on more while it looks promising.
What a curator's gold gives away by itself is reported as a baseline, and refuses nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from statistics import fmean, stdev
from typing import TypeAlias

import numpy as np

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import Shapes
from goldseed.gold.source import Progress
from goldseed.gold.state import State
from goldseed.grading.rubric import Grade
from goldseed.workflows.audit import Plantings
from goldseed.workflows.proving import distortions, figures
from goldseed.workflows.proving.blind.actions import KEEP, RESHAPE, Action, Example, examples_of
from goldseed.workflows.proving.blind.learner import FOLDS, STYLES, Learner
from goldseed.workflows.proving.offline import OfflineRun
from goldseed.workflows.proving.results import BLIND, NO_DEMAND, Trial, baseline_trial, failing_trial
from goldseed.workflows.proving.work import ExerciseWork, ShapesByPlace, is_tag, likeness

CEILING = 0.30
_FEWEST, _MOST = 3, 8
"""Plantings on which a solver is graded."""
_PROMISING = 0.15
_ENOUGH_STEPS = 200
"""To learn from, and to take a score from without luck."""
_NOTHING = Grade("fail", 0.0, (), ())

Solver: TypeAlias = Callable[[int], Grade]
"""Answers the planting of that number, and gives its grade."""


def blind_trials(run: OfflineRun, plantings: Plantings, progress: Progress) -> Iterator[Trial]:
    if any(item.media == "video" for item in run.source.gold.items):
        return  # none of them can edit tracks
    solvers = BlindSolvers(run, plantings)
    groups = (solvers.learning, solvers.moving_everything, solvers.copying, solvers.guessing)
    for done, group in enumerate(groups):
        progress(f"Solving {run.context.task} without looking", done, len(groups))
        yield from group()


class BlindSolvers:
    def __init__(self, run: OfflineRun, plantings: Plantings) -> None:
        self.plantings, self.generated = plantings, plantings.generated
        self.runs, self.works = [run], [ExerciseWork(run.exercise)]
        self.planted = bool(run.exercise.flaws) and not run.exercise.real_errors
        if not self.generated and run.variant.size < FOLDS:
            self.planted = False  # so few objects can only be learnt by heart

    def _available(self, wanted: int) -> int:
        """Make that many plantings ready, or all there are. Gold with nothing planted in it has one."""
        if self.generated or self.planted:
            for variant in islice(self.plantings, len(self.runs), wanted):
                self.runs.append(OfflineRun(self.plantings.task, variant.context, variant))
                self.works.append(ExerciseWork(variant.exercise))
        return min(wanted, len(self.runs))

    def _graded(self, number: int, state: State, typed: dict[str, bytes] | None = None) -> Grade:
        try:
            return self.runs[number].attempt(state, self._commonest(number) if typed is None else typed)
        except InputError:
            return _NOTHING  # the application would not take such an answer

    def _graded_work(self, number: int, changed: ShapesByPlace) -> Grade:
        work = self.works[number]
        return self._graded(number, work.state(work.given | dict(changed)))

    def _commonest(self, number: int) -> dict[str, bytes]:
        """The figures that the other plantings suggest."""
        others = (
            [run.figures for run in self.runs if run is not self.runs[number]] if self.runs[0].figures else []
        )
        return figures.commonest(others) if others else {}

    def _trial(
        self, name: str, solvers: Sequence[Solver], *, binding: bool = True, advice: str = ""
    ) -> Trial:
        """The best of some solvers on a few plantings and then, if it looks promising, on more."""
        enough = math.ceil(_ENOUGH_STEPS / max(1, len(self.works[0].steps)))
        few = self._available(_FEWEST if self.generated else min(_FEWEST, enough))
        if len(solvers) == 1:  # with none to choose among, it can afford all that are ready
            few = len(self.runs)
        tried = [(solver, [solver(number) for number in range(few)]) for solver in solvers]
        solver, results = max(tried, key=lambda pair: fmean(_scores(pair[1])))
        if binding and fmean(_scores(results)) > _PROMISING:
            more = self._available(_MOST if self.generated else min(_MOST, enough))
            results += [solver(number) for number in range(few, more)]
        mean, passes = round(fmean(_scores(results)), 3), sum(result.outcome == "pass" for result in results)
        outcome = "pass" if passes else "fail"
        if not binding:
            return Trial(BLIND + name, NO_DEMAND, outcome, mean, True)
        expected = f"fail with {CEILING:.2f} at most, on average over {len(results)} plantings"
        if not self._beyond_luck(_scores(results), passes):
            return Trial(BLIND + name, expected, outcome, mean, True)
        scores = ", ".join(f"{score:.2f}" for score in _scores(results))
        reason = f"without looking it earned {scores}, and passed {passes} times. {advice}"
        return Trial(BLIND + name, expected, outcome, mean, False, (reason.strip(),))

    def _beyond_luck(self, scores: list[float], passes: int) -> bool:
        """A curator's task may be so small that a coin passes it now and then, so it has more margin."""
        error = stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else 0.0
        if self.generated:
            return fmean(scores) - error > CEILING or passes > 1
        return fmean(scores) - 2 * error > CEILING

    @cached_property
    def _examples(self) -> list[Example]:
        """None, if the solution does nothing to the given shapes."""
        first = list(examples_of(self.runs[0].variant, self.works[0]))
        if all(action == KEEP for example in first for action in example.actions):
            return []
        enough = math.ceil(_ENOUGH_STEPS / max(1, len(self.works[0].steps)))
        graded = self._available(_MOST if self.generated else min(_MOST, enough))
        examples = first
        for run, work in zip(self.runs[1:graded], self.works[1:graded], strict=True):
            examples += examples_of(run.variant, work)
        for variant in self.plantings.pool()[graded:] if self.planted else ():
            examples += examples_of(variant, ExerciseWork(variant.exercise))
        return examples

    def learning(self) -> Iterator[Trial]:
        if not self._examples:
            return
        actions = [action for example in self._examples for action in example.actions]
        if self.generated:
            yield self._learnt("learnt from other seeds", actions, binding=True)
            return
        # That small cells are platelets is a fact about the gold, and no fault of the planting.
        planted = self._without_classes() if self.planted else []
        if planted:
            yield self._learnt("learnt from other seeds", planted, binding=True)
        if planted != actions:
            yield self._learnt("learnt from the gold", actions, binding=False)

    def _without_classes(self) -> list[Action]:
        """The actions, but none that mends or flags a shape whose only fault is its class or attributes."""
        actions = []
        for example in self._examples:
            misnamed = example.misnamed()
            actions += [KEEP if index in misnamed else action for index, action in enumerate(example.actions)]
        return actions

    def _learnt(self, name: str, actions: list[Action], *, binding: bool) -> Trial:
        learner = Learner(self._examples, actions, self.runs[0].context.rng("learner"))

        def solver(style: str, number: int) -> Grade:
            return self._graded_work(number, learner.answer(self.runs[number].variant, style))

        advice = f"It went by: {truncated_list(learner.clues)}. Plant other flaws, or fewer."
        return self._trial(name, [partial(solver, style) for style in STYLES], binding=binding, advice=advice)

    def moving_everything(self) -> Iterator[Trial]:
        """Every given shape scaled, or shifted, by as much as mends the typical flaw."""
        offsets = [
            example.offsets[index]
            for example in self._examples
            for index, action in enumerate(example.actions)
            if action == RESHAPE
        ]
        if not offsets:
            return
        left, top, right, bottom = np.transpose(offsets)
        growth = np.median(right - left + bottom - top) / 4
        across, down = np.median(left + right) / 2, np.median(top + bottom) / 2
        moves = {
            "everything scaled": growth * np.array([-1, -1, 1, 1]),
            "everything shifted": np.array([across, down, across, down]),
        }
        for name, move in moves.items():
            if np.abs(move).max() > 0.02:
                advice = "Let the flaws differ in size and direction."
                yield self._trial(
                    name, [partial(self._moved, move)], binding=self.generated or self.planted, advice=advice
                )

    def _moved(self, move: Floats, number: int) -> Grade:
        moved = {
            place: Shapes(distortions.with_edges_moved(shape, move) for shape in shapes)
            for place, shapes in self.works[number].given.items()
        }
        return self._graded_work(number, moved)

    def copying(self) -> Iterator[Trial]:
        if self._examples:
            return  # the work is on the given shapes, which the learner has tried
        if self.generated and self._available(_FEWEST) > 1:
            if likeness(self.works).max() > _PROMISING:
                self._available(_MOST)
            advice = "Let the answer differ more from seed to seed."
            yield self._trial("another seed's answer", [self._copied], advice=advice)
        elif len(self.works[0].done) > 1:
            work = self.works[0]
            places = list(work.done)
            copied = {
                place: work.given[place] + work.added(places[at - 1]) for at, place in enumerate(places)
            }
            yield baseline_trial(BLIND + "another image's answer", self._graded_work(0, copied))

    def _copied(self, number: int) -> Grade:
        """What the most typical of the other seeds' solutions drew and set up."""
        own, others = self.works[number], self.works[:number] + self.works[number + 1 :]
        other = others[likeness(others).sum(axis=1).argmax()]
        drawn = {place: own.given.get(place, Shapes()) + other.added(place) for place in other.done}
        state = other.state(drawn)
        items = {project.name: project.items for project in own.exercise.solved.projects}
        projects = tuple(
            project.but(items=items.get(project.name, project.items)) for project in state.projects
        )
        return self._graded(number, state.but(projects=projects))

    def guessing(self) -> Iterator[Trial]:
        """Figures that are typed with no drawing, or with one that lies anywhere."""
        run, work = self.runs[0], self.works[0]
        if not run.figures or run.exercise.solved == run.exercise.start:
            return
        if self.generated:
            yield self._trial(
                "the commonest figures",
                [lambda number: self._graded(number, self.runs[number].exercise.start)],
            )
        moved = [
            (shape, distortions.cornered(shape, work.items[place]))
            for place in work.done
            for shape in work.added(place)
            if not is_tag(shape)
        ]
        state = work.state(work.replacing(moved)) if moved else run.exercise.start
        name, result = BLIND + "a lucky guess, drawn anywhere", self._graded(0, state, run.figures)
        yield failing_trial(name, result, CEILING) if self.generated else baseline_trial(name, result)


def _scores(results: Sequence[Grade]) -> list[float]:
    return [result.score or 0.0 for result in results]
