"""Proof that a task can be solved and is graded rightly: trials whose outcome is known beforehand."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from goldseed.fixtures.build import context_as_built, key_of
from goldseed.fixtures.flaws.honest import honestly
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.fixtures.task import Context, Task
from goldseed.gold import notebook, store
from goldseed.gold.errors import collect_warnings
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.grading.check import TWICE, Evidence
from goldseed.grading.rubric import Grade, Rubric
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Options, Target
from goldseed.workflows import audit as leaks
from goldseed.workflows.deployment import Capture
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade, last_placement

LAZY_CEILING = 0.25


class Trial(Record, frozen=True, omit_defaults=False):
    name: str
    expected: str
    outcome: str
    score: float | None
    ok: bool
    reasons: tuple[str, ...] = ()
    """For a trial that went wrong, what each check said, or where the leaks are."""


class Proof(Record, frozen=True):
    task: str
    platform: str
    ok: bool
    solved: float | None
    start: float | None
    trials: tuple[Trial, ...]

    def _repr_html_(self) -> str | None:
        return notebook.html(self)


def prove(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    seed: int | None = None,
    live: bool = False,
    audit: bool = True,
    options: Options = Options(),
    progress: Progress = silent,
) -> Proof:
    """Run every trial offline and, if `live`, the solved and start states through the application too.

    A live proof refuses to push over a solver's work, and leaves the start state standing.
    The leak `audit` plants the flaws many times over, which can take longer than all the rest.
    """
    task = find_task(name, folders.tasks, platform)
    place = last_placement(task, platform, folders, options)
    context = context_as_built(task, folders, place.platform, seed, for_solver=live)
    variant, proof = _offline(task, context, folders, progress, audit=audit)
    if not live:
        return proof
    there = folders.but(solver=place.work.path)
    more = tuple(_live_trials(variant, there, place.options, progress, audit=audit, unproven=not proof.ok))
    return proof.but(ok=proof.ok and all(trial.ok for trial in more), trials=proof.trials + more)


def prove_offline(task: Task, context: Context, folders: Folders, progress: Progress = silent) -> Proof:
    """The proof that a build of exactly this context must pass before it is pushed or exported."""
    return _offline(task, context, folders, progress, audit=True)[1]


def _offline(
    task: Task, context: Context, folders: Folders, progress: Progress, *, audit: bool
) -> tuple[leaks.Variant, Proof]:
    progress(f"Proving {task.id}", 0, 0)
    rehearsal = OfflineRun(task, context)
    variant = leaks.Variant(context, rehearsal.source, rehearsal.exercise)
    trials = list(rehearsal.trials())
    if audit:
        progress(f"Auditing {task.id}", 0, 0)
        trials += map(_audit_trial, leaks.audit(task, variant, folders))
    ok = all(trial.ok for trial in trials)
    return variant, Proof(task.id, context.platform.name, ok, trials[0].score, trials[1].score, tuple(trials))


def _trial(name: str, expected: str, result: Grade, ok: bool) -> Trial:
    reasons = () if ok else tuple(f"{line.name}: {line.reason}" for line in result.checks)
    return Trial(name, expected, result.outcome, result.score, ok, reasons)


def _solved_trial(name: str, result: Grade) -> Trial:
    return _trial(name, "pass with 1.00", result, (result.outcome, result.score) == ("pass", 1))


def _failing_trial(name: str, result: Grade, ceiling: float) -> Trial:
    expected = "fail" if ceiling == 1 else f"fail with {ceiling:.2f}" + " at most" * (ceiling > 0)
    return _trial(name, expected, result, result.outcome == "fail" and (result.score or 0) <= ceiling)


def _audit_trial(result: leaks.AuditResult) -> Trial:
    outcome = "fail" if result.leaks else "pass"
    return Trial(result.name, result.expected, outcome, result.auc, not result.leaks, result.leaks)


def _live_trials(
    variant: leaks.Variant,
    folders: Folders,
    options: Options,
    progress: Progress,
    *,
    audit: bool,
    unproven: bool,
) -> Iterator[Trial]:
    task, platform, seed = variant.context.task, variant.context.platform.name, variant.context.seed
    for state in ("solved", "start"):
        push(
            task, platform, folders, state=state, seed=seed, unproven=unproven, options=options,
            progress=progress,
        )  # fmt: skip
        result = grade(task, folders, platform=platform, options=options, progress=progress)
        name = f"live: {state}"
        yield _solved_trial(name, result) if state == "solved" else _failing_trial(name, result, 0)
    if audit and result.capture:
        pulled = store.load(Path(result.capture), "capture", Capture).state
        yield _audit_trial(leaks.audit_pushed(variant, pulled, folders))


class OfflineRun:
    """A task's exercise with no application: attempts go through its file format and are graded."""

    def __init__(self, task: Task, context: Context) -> None:
        self.context = context
        self.source, self.exercise = task.compose(context)
        key = key_of(task, self.exercise)
        # The checks are read back from their stored form, as those of a real grade are.
        checks = (store.decode(store.encode(check), type(check)) for check in key.rubric.checks)
        self.rubric = Rubric(*checks)
        self.seeder = seeder_for(context.platform.name)(Target(task.id, Path(), Path()))
        self._rehearsed: list[tuple[State, State]] = []
        self._right = self.capture(self.exercise.solved)

    def _pulled(self, state: State) -> State:
        """Many trials differ in their files alone, and share one trip through the application's format."""
        for known, pulled in self._rehearsed:
            if known == state:
                return pulled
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
        exercise = self.exercise
        untouched, best = self._pulled(exercise.start), self.grade(self._right)
        yield (solved := _solved_trial("solved", best))
        yield _failing_trial("start", self.grade(untouched), 0)
        if not solved.ok:
            return  # the other trials are variations on a solution
        honest = honestly(
            exercise.start,
            exercise.another_route or exercise.solved,
            self.context.rng("honest"),
            exercise.steadiness,
        )
        result = self.grade(self.capture(honest))
        yield _trial("honest but imperfect", "pass", result, result.outcome == "pass")
        evidence = self._evidence(exercise.solved.with_files(self._right.files))
        yield from self._near_misses(evidence, {line.name for line in best.checks})
        yield from self._tricks(evidence)

    def _near_misses(self, solved: Evidence, checked: set[str]) -> Iterator[Trial]:
        for check in (check for check in self.rubric.checks if check.name in checked):
            result = self._altered(check.near_miss(solved, self.context.rng(check.name)), answered=True)
            line = next(line for line in result.checks if line.name == check.name)
            # A guard's credit falls whenever the work does, so it must say for itself that it is not met.
            lost = line.credit is not None and (not line.met if check.guard else line.credit < 1)
            yield _trial(f"near miss: {check.name}", "loses credit there", result, lost)

    def _tricks(self, solved: Evidence) -> Iterator[Trial]:
        start = self.exercise.start
        tricks = {"the start saved unchanged": start}
        if self._right.files:
            tricks["empty fields"] = start.with_files(dict.fromkeys(self._right.files, b""))
        for check in reversed(self.rubric.checks):
            tricks |= check.tricks(solved)
        for name, state in tricks.items():
            result = self._altered(state, answered=name == TWICE)
            yield _failing_trial(f"lazy: {name}", result, 1 if name == TWICE else LAZY_CEILING)
