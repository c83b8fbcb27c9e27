"""Grading attempts at an exercise with no application, and the trials that its own checks supply."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import TypeVar

from goldseed.fixtures.build import key_of
from goldseed.fixtures.flaws.honest import honestly
from goldseed.fixtures.task import Context, Task
from goldseed.gold.errors import collect_warnings
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.grading.check import TWICE, Check, Evidence
from goldseed.grading.rubric import Grade
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Target
from goldseed.workflows.audit import Variant
from goldseed.workflows.proving.figures import text_files
from goldseed.workflows.proving.results import (
    CAREFUL,
    Trial,
    careful_trial,
    failing_trial,
    solved_trial,
    trial_of,
)

T = TypeVar("T")

LAZY_CEILING = 0.25
_MAIN_STEPS = 6
"""For three states, a trip through the application's format and a grade."""


class OfflineRun:
    """A task's exercise with no application: attempts go through its file format and are graded."""

    def __init__(self, task: Task, context: Context, composed: Variant | None = None) -> None:
        self.task = task
        self.variant = composed or Variant(context, *task.compose(context))
        self.context, self.source, self.exercise = context, self.variant.source, self.variant.exercise
        self.rubric = key_of(task, self.exercise).as_stored().rubric
        self.seeder = seeder_for(context.platform.name)(Target(task.id, Path(), Path()))
        self._rehearsed: list[tuple[State, State]] = []

    @cached_property
    def _right(self) -> State:
        return self.capture(self.exercise.solved)

    @cached_property
    def figures(self) -> dict[str, bytes]:
        """The right answer's text files, such as a count, that take work of their own."""
        return text_files(self.exercise.answers(self._right))

    def _pulled(self, state: State) -> State:
        """Many trials differ in their files alone, and share one trip through the application's format."""
        for known, pulled in self._rehearsed:
            if known == state:
                return pulled
        del self._rehearsed[2:]  # the solved state and the start come up again
        self._rehearsed.append((state, self.seeder.rehearse(self.exercise.start, state)))
        return self._rehearsed[-1][1]

    def capture(self, state: State, *, answered: bool = True) -> State:
        """What a pull would find after a solver had left `state` and, unless lazy, worked out its answers."""
        with collect_warnings():
            pulled = self._pulled(state.but(files={})).with_files(state.files)
            made = self.exercise.outputs(pulled) if answered else self.exercise.saves(pulled)
        return pulled.with_files(made).with_files(state.files)

    def grade(self, capture: State) -> Grade:
        return self.rubric.grade(self._evidence(capture))

    def attempt(self, state: State, figures: Mapping[str, bytes] | None = None) -> Grade:
        """Grade work whose figures are typed as given or, with None, worked out from the work."""
        return self.grade(self.capture(state.with_files(figures or {}), answered=figures is None))

    def _evidence(self, capture: State) -> Evidence:
        return Evidence(capture, self.exercise.start, self.source.pixels)

    def _altered(self, state: State, *, answered: bool) -> Grade:
        """Grade a check's variation on the solution, keeping only those files that it changed itself."""
        own = {
            place: content
            for place, content in state.files.items()
            if self._right.files.get(place) != content
        }
        given = self.exercise.solved.files if answered else {}
        return self.grade(self.capture(state.but(files=given | own), answered=answered))

    def trials(self) -> Iterator[Trial]:
        """The trials of the grader itself: right work, a slip for each check, and the checks' lazy tricks."""
        yield from self.main_trials()
        if self.is_solved:
            yield from self.variations()

    @cached_property
    def _best(self) -> Grade:
        return self.grade(self._right)

    @property
    def is_solved(self) -> bool:
        """Whether the solution earns full marks. If not, no variation on it shows anything."""
        return solved_trial("solved", self._best).ok

    def main_trials(self, progress: Progress = silent) -> Iterator[Trial]:
        """The solution, the start, both as they are read back, and a careful solver's work."""
        exercise, finished = self.exercise, count(1)

        def step(result: T) -> T:
            progress(f"Proving {self.task.id}", next(finished), _MAIN_STEPS)
            return result

        progress(f"Proving {self.task.id}", 0, _MAIN_STEPS)
        untouched = step(self._pulled(exercise.start))
        step(self._right)
        yield (solved := solved_trial("solved", step(self._best)))
        yield failing_trial("start", step(self.grade(untouched)), 0)
        yield self._read_back("start", exercise.start)
        yield self._read_back("solved", exercise.solved)
        if not solved.ok:
            return  # the other trials are variations on a solution
        honest = honestly(
            exercise.start,
            exercise.another_route or exercise.solved,
            self.context.rng("honest"),
            exercise.steadiness,
        )
        capture = step(self.capture(honest))
        yield careful_trial(CAREFUL, step(self.grade(capture)))

    def variations(self, progress: Progress = silent) -> Iterator[Trial]:
        """The checks' own near misses and lazy tricks."""
        solved = self._evidence(self.exercise.solved.with_files(self._right.files))
        checked = {line.name for line in self._best.checks}
        trials = [
            partial(self._near_miss, check, solved) for check in self.rubric.checks if check.name in checked
        ]
        trials += [partial(self._trick, name, state) for name, state in self._tricks(solved).items()]
        for done, trial in enumerate(trials):
            progress(f"Trying tricks on {self.task.id}", done, len(trials))
            yield trial()

    def _read_back(self, name: str, state: State) -> Trial:
        """A push compares what it reads back with what it wrote, so a proof does too."""
        with collect_warnings():
            found = self._pulled(state.but(files={})).with_files(state.files)
            differences = tuple(self.seeder.differences(state, found))
        outcome = "fail" if differences else "pass"
        return Trial(
            f"read back: {name}", "pass with nothing lost", outcome, None, not differences, differences
        )

    def _near_miss(self, check: Check, solved: Evidence) -> Trial:
        result = self._altered(check.near_miss(solved, self.context.rng(check.name)), answered=True)
        line = next(line for line in result.checks if line.name == check.name)
        # A guard's credit falls whenever the work does, so it must say for itself that it is not met.
        lost = line.credit is not None and (not line.met if check.guard else line.credit < 1)
        return trial_of(f"near miss: {check.name}", "loses credit there", result, lost)

    def _tricks(self, solved: Evidence) -> dict[str, State]:
        start = self.exercise.start
        tricks = {"the start saved unchanged": start}
        if self._right.files:
            tricks["empty fields"] = start.with_files(dict.fromkeys(self._right.files, b""))
        for check in reversed(self.rubric.checks):
            tricks |= check.tricks(solved)
        return tricks

    def _trick(self, name: str, state: State) -> Trial:
        result = self._altered(state, answered=name == TWICE)
        return failing_trial(f"lazy: {name}", result, 1 if name == TWICE else LAZY_CEILING)
