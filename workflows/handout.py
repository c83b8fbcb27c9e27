"""The build that goes to a solver: proven first, and drawn again if its seed is unlucky."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from goldseed.fixtures import cache_keys, own
from goldseed.fixtures.build import Build, build
from goldseed.fixtures.contexts import PUBLIC_SEED
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.task import Context, Task
from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, InputError, collect_warnings, warn
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress

DRAWS = 6
"""How often one seed is drawn, before the fault is taken to lie in the task."""
_MOST_FAILURES_SHOWN = 4


class _Verdict(Record, frozen=True):
    draw: int | None
    """The first draw that passed its proof. None if none did."""
    failures: tuple[str, ...] = ()
    """If none did: what was wrong with the first."""


def handout(
    task: Task, context: Context, folders: Folders, progress: Progress, *, unproven: bool = False
) -> tuple[Context, Build]:
    """Build the first draw of the context's seed that passes the offline proof, or refuse.

    The verdict is kept, so the same inputs are proven once, for all instances. For a team, the draw that is
    nobody's has the whole proof, and each person's has only the trials of its own grader.
    """
    if not task.built_in:
        own.require_no_new_images(folders.tasks / task.id)
    if task.seed == PUBLIC_SEED:
        warn(
            f"{task.id} was edited on the images of the public seed, whose gold anyone can rebuild; "
            f"for a score that counts, move tasks/{task.id} away and edit it again"
        )
    if not unproven:
        for person in dict.fromkeys(("", context.person)):
            verdict = _verdict(task, replace(context, draw=0, person=person), folders, progress)
            if verdict.draw is None:
                raise _refusal(task, verdict.failures, folders)
            context = replace(context, draw=verdict.draw)
    return context, build(task, context, folders, progress)


def _verdict(task: Task, context: Context, folders: Folders, progress: Progress) -> _Verdict:
    name = Path("proofs", f"{cache_keys.proof_stamp(task, context)}.json")
    for instance in folders.instances(task.id):
        if (path := instance.private(task.id) / name).exists():
            return store.load(path, "verdict", _Verdict)
    verdict = _try_draws(task, context, folders, progress)
    store.save(folders.make_private(task.id) / name, "verdict", verdict)
    return verdict


def _try_draws(task: Task, context: Context, folders: Folders, progress: Progress) -> _Verdict:
    first: tuple[str, ...] | InputError
    try:
        build(task, context, folders, progress)  # so that the leak audit reads its public files too
        with collect_warnings():  # the build gave them
            first = proof_failures(task, context, folders, progress)
    except InputError as error:  # gold that has barely room for its flaws is refused on some draws
        first = error
    if not first:
        return _Verdict(0)
    for draw in range(1, DRAWS):
        if _passes(task, replace(context, draw=draw), folders, progress):
            return _Verdict(draw)
    if isinstance(first, InputError):
        raise first
    return _Verdict(None, first)


def _passes(task: Task, context: Context, folders: Folders, progress: Progress) -> bool:
    try:
        with collect_warnings():
            return not proof_failures(task, context, folders, progress)
    except InputError:
        return False


def proof_failures(task: Task, context: Context, folders: Folders, progress: Progress) -> tuple[str, ...]:
    """A line for each offline trial that went wrong."""
    # A live proof pushes, so that package imports this module.
    from goldseed.workflows.audit import Variant
    from goldseed.workflows.proving import OfflineRun, prove_offline

    failures = []
    if context.person:
        composed = Variant(context, *task.compose(context, folders, progress))
        trials = tuple(OfflineRun(task, context, composed).trials())
    else:
        trials = prove_offline(task, context, folders, progress).trials
    for trial in trials:
        if not trial.ok:
            got = trial.outcome if trial.score is None else f"{trial.outcome} with {trial.score:.2f}"
            reasons = f" ({'; '.join(trial.reasons)})" if trial.reasons else ""
            failures.append(f"{trial.name}: expected {trial.expected}, got {got}{reasons}")
    return tuple(failures)


def _refusal(task: Task, failures: tuple[str, ...], folders: Folders) -> GoldseedError:
    listed = "".join(f"\n  - {failure}" for failure in failures[:_MOST_FAILURES_SHOWN])
    if task.built_in:
        change = "Try another --seed"
    else:
        change = (
            "Add gold, above all of its rare labels, or change the kind, flaws or thresholds in "
            f"{folders.tasks / task.id / 'task.toml'}"
        )
    return GoldseedError(
        f"{task.id} would not be graded fairly: it failed its proof on all {DRAWS} draws{listed}",
        f"\n{change}. `seed prove --task {task.id}` shows every trial. "
        "With --unproven it is handed out as it is, and its grades say so.",
    )
