"""Proof that a task's score rises with skill and with nothing else: trials whose outcome is known."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from goldseed.fixtures import baselines, cache_keys
from goldseed.fixtures.build import context_as_built
from goldseed.fixtures.cache import CacheEntry
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.fixtures.task import Context, Task
from goldseed.gold import store
from goldseed.gold.errors import warn
from goldseed.gold.source import Progress, silent
from goldseed.seeders.base import Options
from goldseed.workflows import audit as leaks
from goldseed.workflows.deployment import Capture
from goldseed.workflows.garbage import collected_rarely
from goldseed.workflows.proving.blind import blind_trials
from goldseed.workflows.proving.colour import colour_trials
from goldseed.workflows.proving.ladder import ladder_trials
from goldseed.workflows.proving.offline import OfflineRun
from goldseed.workflows.proving.results import Proof, Trial, baselines_of, failing_trial, solved_trial
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade, last_placement

__all__ = ["OfflineRun", "Proof", "Trial", "measure_baselines", "prove", "prove_offline"]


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
    The `audit` looks for leaks and for marks that need no looking. It plants the flaws many times over,
    which can take longer than all the rest.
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


@collected_rarely()
def prove_offline(task: Task, context: Context, folders: Folders, progress: Progress = silent) -> Proof:
    """The proof that a build of exactly this context must pass before it is pushed or exported.

    After `prove`, only the search for leaks is run again, since there are public files by now.
    """
    earlier = _cached_proof(task, context, folders).read(Proof)
    if earlier is None:
        return _offline(task, context, folders, progress, audit=True)[1]
    searched = leaks.audit_leaks(_plantings(task, context, folders, progress), folders)
    anew = {result.name: _audit_trial(result) for result in searched}
    trials = tuple(anew.get(trial.name, trial) for trial in earlier.trials)
    return earlier.but(ok=all(trial.ok for trial in trials), trials=trials)


@collected_rarely()
def measure_baselines(
    task: Task, context: Context, folders: Folders, progress: Progress = silent
) -> baselines.Baselines:
    """Only the trials that baselines come from. They are kept, as those of a whole proof are."""
    plantings = _plantings(task, context, folders, progress)
    sample = _solved_sample(plantings) or OfflineRun(task, context, plantings.actual)
    trials = list(sample.main_trials(progress))
    if sample.is_solved:
        trials += _skill_trials(sample, plantings, progress, blind=True)
    baselines.keep(measured := baselines_of(trials), task, context, folders)
    return measured


def _plantings(task: Task, context: Context, folders: Folders, progress: Progress) -> leaks.Plantings:
    progress(f"Composing {task.id}", 0, 0)
    return leaks.Plantings(task, leaks.Variant(context, *task.compose(context, folders, progress)), progress)


def _solved_sample(plantings: leaks.Plantings) -> OfflineRun | None:
    """The smallest sample whose solution passes, if there is one. On any other, all work would fail."""
    for sample in plantings.samples():
        if (run := OfflineRun(plantings.task, sample.context, sample)).is_solved:
            plantings.first = sample
            return run
        warn(f"the solution of {plantings.task.id} fails on a sample of its images, so the proof uses more")
    plantings.first = plantings.actual
    return None


def _cached_proof(task: Task, context: Context, folders: Folders) -> CacheEntry:
    return CacheEntry(folders, task.id, "proof", cache_keys.proof_stamp(task, context))


@collected_rarely()
def _offline(
    task: Task, context: Context, folders: Folders, progress: Progress, *, audit: bool
) -> tuple[leaks.Variant, Proof]:
    plantings = _plantings(task, context, folders, progress)
    sample = whole = OfflineRun(task, context, plantings.actual)
    trials = list(whole.main_trials(progress))
    solved, start = trials[:2]
    if solved.ok:
        sample = _solved_sample(plantings) or whole
        trials += (sample if plantings.actual.is_large else whole).variations(progress)
    if audit:
        trials += map(_audit_trial, leaks.audit(plantings, folders))
    if solved.ok:
        trials += _skill_trials(sample, plantings, progress, blind=audit)
    ok = all(trial.ok for trial in trials)
    proof = Proof(
        task.id, context.platform.name, ok, solved.score, start.score, tuple(trials), baselines_of(trials)
    )
    if audit and not task.built_in:
        _cached_proof(task, context, folders).write(proof)
    if audit:
        baselines.keep(proof.baselines, task, context, folders)
    return whole.variant, proof


def _skill_trials(
    run: OfflineRun, plantings: leaks.Plantings, progress: Progress, *, blind: bool
) -> Iterator[Trial]:
    task = plantings.task
    yield from ladder_trials(run, progress)
    if blind and task.skill != "set-up":
        yield from blind_trials(run, plantings, progress)
    if blind and task.skill == "judgement":
        progress(f"Trying a colour threshold on {task.id}", 0, 0)
        yield from colour_trials(run)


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
        yield solved_trial(name, result) if state == "solved" else failing_trial(name, result, 0)
    if audit and result.capture:
        pulled = store.load(Path(result.capture), "capture", Capture).state
        yield _audit_trial(leaks.audit_pushed(variant, pulled, folders))
