"""Building without pushing: one task or thousands of variants, and holding them against their locks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, TypeAlias

from goldseed.fixtures import build as building
from goldseed.fixtures import lock as locks
from goldseed.fixtures import own
from goldseed.fixtures.catalogue import TASK_FILE
from goldseed.fixtures.contexts import context_for, default_seed, lock_seed, private_seed
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.inventory import drift, inventory
from goldseed.fixtures.own import all_ids, find_task
from goldseed.fixtures.task import Context, Task
from goldseed.gold import notebook
from goldseed.gold.errors import GoldseedError, InputError, UnreachableError
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.batch import Failed, Shard, run_jobs, share_of
from goldseed.workflows.garbage import collected_rarely

Locking: TypeAlias = Literal["check", "update"] | None
NOT_LOCKED = "it had no entry in the lock"
"""The drift of such a task. A check fails on it, or CI would pass a task that nothing holds."""


class Built(Record, frozen=True, omit_defaults=False):
    task: str
    built: bool
    """False if the last build was up to date."""
    public: str
    private: str
    flaws: int
    revision: int | None = None
    drift: tuple[str, ...] = ()
    """How it differed from its lock, if that was checked or updated."""

    def _repr_html_(self) -> str | None:
        return notebook.html(self)


@collected_rarely()
@checked_arguments
def build(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    seed: int | None = None,
    lock: Locking = None,
    accept_images: bool = False,
    progress: Progress = silent,
) -> Built:
    """Write the task's `public/` and `private/`, unless they are up to date.

    Without a `seed` it has the user's private one or, for a `lock`, the public one.
    `lock="check"` says how it has drifted from its lock. `"update"` accepts that too, as a new revision.
    With `accept_images`, image files that have changed since the gold was drawn are taken to show the same.
    """
    task = find_task(name, folders.tasks, platform)
    if accept_images and (folders.tasks / task.id / TASK_FILE).exists():
        own.accept_images(folders.tasks / task.id)
    context = context_for(task, platform, seed) if lock else _context(task, folders, platform, seed)
    if lock and (context.seed, context.platform.name) != (lock_seed(task), task.platforms[0]):
        raise InputError(
            f"{task.id} is locked as built with its usual seed and platform", "Leave out --seed."
        )
    with folders.locked(task.id):
        result = building.build(task, context, folders, progress)
        changes = _against_lock(task, result, folders, lock, progress) if lock else []
        manifest = (building.build(task, context, folders) if changes else result).manifest
    places = str(result.public), str(result.private)
    return Built(task.id, result.fresh, *places, manifest.flaws, manifest.revision, tuple(changes))


def _context(task: Task, folders: Folders, platform: str | None, seed: int | None) -> Context:
    context = context_for(task, platform, default_seed(task) if seed is None else seed)
    return building.as_redrawn(task, context, building.Build.find(task.id, folders))


def _against_lock(
    task: Task, built: building.Build, folders: Folders, lock: Locking, progress: Progress
) -> list[str]:
    if built.fresh:
        progress(f"Fingerprinting {task.id}", 0, 0)
    entry, parts = locks.entry_of(task, folders), inventory(built)
    changes = drift(entry.parts, parts) if entry else [NOT_LOCKED]
    if changes and lock == "update":
        locks.accept(task, parts, folders)
    return changes


def build_many(
    names: Sequence[str],
    folders: Folders = Folders(),
    *,
    seed: int | None = None,
    variants: int = 0,
    lock: Locking = None,
    accept_images: bool = False,
    prune: bool = False,
    jobs: int | None = 1,
    shard: Shard = (1, 1),
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Iterator[Built | Failed]:
    """Build tasks in `jobs` processes, or on the Dask cluster at `scheduler`, yielding each as it is done.

    Variant K of a task has the seed plus K, from 1 up, and lies in `out/variant-K/`. A cluster's workers must
    see `folders` at the same paths. With `prune`, a locked task that no longer exists counts as drift.
    """
    folders = folders.but(tasks=folders.tasks.absolute(), out=folders.out.absolute())
    if lock and (variants or scheduler):
        raise InputError("a lock is checked on this machine, with no variants", "Leave out one or the other.")
    orders: list[tuple[str, Folders, int | None]] = []
    for name in names:
        if variants:
            base = private_seed() if seed is None else seed
            orders += [(name, folders.variant(number), base + number) for number in range(1, variants + 1)]
        else:
            orders.append((name, folders, _seed_here(name, folders) if seed is None and not lock else seed))
    orders = list(share_of(orders, shard))
    each = partial(build, lock=lock, accept_images=accept_images)
    errands = [partial(each, name, there, seed=number) for name, there, number in orders]
    if not lock and all(_is_here(*order) for order in orders):
        jobs = 1  # starting workers would be most of the work
    outcomes = run_jobs(errands, "Building", jobs, scheduler, progress)
    for (name, there, number), outcome in zip(orders, outcomes, strict=True):
        if scheduler and isinstance(outcome, Built) and not _is_here(outcome.task, there, number):
            mend = f"Give the workers this goldseed, its libraries, and {folders.out} at that path."
            raise UnreachableError(f"a worker's build of {name} is not here, or not as ours would be", mend)
        yield Failed(name, outcome) if isinstance(outcome, GoldseedError) else outcome
    if lock and prune and shard[0] == 1:
        yield from _departed(folders, lock)


def _seed_here(name: str, folders: Folders) -> int | None:
    """The task's default seed on this machine. A worker on another would have another private seed."""
    try:
        task = find_task(name, folders.tasks)
    except InputError:  # building it will say what is wrong
        return None
    return default_seed(task)


def _is_here(name: str, folders: Folders, seed: int | None) -> bool:
    try:
        task = find_task(name, folders.tasks)
        return building.up_to_date(task, _context(task, folders, None, seed), folders) is not None
    except InputError:  # building it will say what is wrong
        return False


def _departed(folders: Folders, lock: Locking) -> list[Built]:
    """The tasks that are in the user's lock and no longer exist. An update takes them out."""
    names = locks.departed(all_ids(folders.tasks), folders)
    for name in names if lock == "update" else ():
        locks.forget(name, folders)
    return [Built(name, False, "", "", 0, drift=("the task is gone",)) for name in names]
