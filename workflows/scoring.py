"""Grading a task: pull what the solver did, save it as a capture, and score the capture."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path

from goldseed.fixtures.build import Build, build
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.fixtures.task import Task
from goldseed.gold import store
from goldseed.gold.errors import CannotGradeError, InputError, warn
from goldseed.gold.files import explained
from goldseed.gold.images import open_image
from goldseed.gold.source import Pixels, Progress, silent
from goldseed.gold.traffic import Period
from goldseed.grading.check import Evidence
from goldseed.grading.checks.gateway import GATE
from goldseed.grading.key import Key
from goldseed.grading.rubric import Grade
from goldseed.seeders.base import Options
from goldseed.seeders.retrying import retried
from goldseed.workflows.deployment import Capture, Deployment, receipts
from goldseed.workflows.gateway.log import read_log


class Graded(Grade, frozen=True, omit_defaults=False):
    task: str
    adapted: tuple[str, ...] = ()
    """Where the task departs from its specification."""
    capture: str | None = None
    revision: int | None = None
    """The task's revision in its lock. Compare only grades of one revision."""
    instance: str | None = None


def last_placement(
    task: Task, platform: str | None, folders: Folders, options: Options, progress: Progress = silent
) -> Deployment:
    """The task on a platform, by default that of its last push."""
    pushed = [receipt.platform for receipt in receipts(task.id, folders)]
    chosen = context_for(task, platform).platform.name if platform or not pushed else pushed[-1]
    return Deployment.as_pushed(task.id, chosen, folders, options, progress)


def grade(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    capture: Path | None = None,
    access_log: Path | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> Graded:
    """Score what stands in the application or, offline, a saved capture or the application's own backup.

    What `access_log` shows of this attempt decides the gateway's gate, and is kept in the capture.
    """
    task = find_task(name, folders.tasks, platform)
    place = last_placement(task, platform, folders, options, progress)
    built = Build.find(task.id, folders) or build(task, context_for(task, place.platform), folders, progress)
    with folders.locked(task.id):
        key, found = read_capture(capture, place, built) if capture else _pulled(place, built)
        if access_log:
            found = _with_log(found, access_log, key, folders)
        path = capture if capture and not access_log else _save(found, folders)
    return score(key, found, built.public).but(capture=str(path))


def score(key: Key, capture: Capture, public: Path) -> Graded:
    """The pure part of a grade. `public` holds the images as they were built."""
    evidence = Evidence(capture.state, key.start, lambda item: _public_image(item, key, public))
    result = key.rubric.grade(evidence)
    return Graded(
        result.outcome, result.score, result.checks, result.not_checked, capture.task, key.rulings,
        revision=key.revision, instance=capture.instance or None,
    )  # fmt: skip


def _with_log(capture: Capture, log: Path, key: Key, folders: Folders) -> Capture:
    if GATE not in key.rubric.checks:
        warn(f"{capture.task} has no gate that an access log decides")
    attempt = folders.but(instance=capture.instance).attempt(capture.task)
    traffic = read_log(log, attempt, capture.state.period or Period())
    return capture.but(state=capture.state.but(traffic=traffic))


def _save(capture: Capture, folders: Folders) -> Path:
    place = Deployment(capture.task, capture.platform, folders.but(instance=capture.instance), Options())
    return place.save_capture(capture.state, capture.start)


def _pulled(place: Deployment, built: Build) -> tuple[Key, Capture]:
    seeder = place.seeder
    if seeder.archives():
        mend = "Give its address with --url, or grade a backup with --from FILE."
        raise CannotGradeError(f"no {place.platform} server is set", mend)
    mark = None
    if not place.never_used():
        retried(seeder.connect)
        mark = retried(seeder.mark)
    # A solver's folder that was copied back from another machine may have lost its hidden files.
    if mark is None and not (seeder.in_work_folder and (place.work.path / "access.md").exists()):
        mend = f"Run `seed {place.platform} --task {place.task}` first."
        raise CannotGradeError(f"{place.task} has no finished push on {place.platform}", mend)
    start = mark.start if mark else built.manifest.start
    key = _key_for(start, place, built)
    state = place.capture(key.start).but(period=Period(place.since(), datetime.now(UTC)))
    return key, place.captured(state, start)


def read_capture(path: Path, place: Deployment, built: Build) -> tuple[Key, Capture]:
    """A saved capture or an application's backup, with the key that grades it."""
    with explained(path, "read"), path.open("rb") as stream:
        is_ours = stream.read(64).lstrip().startswith(b"{")
    if not is_ours:
        key = Key.load(built.key_path)
        state = place.seeder.read_archive(path, key.start).with_files(place.work.outputs())
        return key, place.captured(state, built.manifest.start)
    capture = store.load(path, "capture", Capture)
    if capture.task != place.task:
        raise InputError(f"it is a capture of {capture.task}", f"Use --task {capture.task}.", path=path)
    return _key_for(capture.start, place, built), capture


def _key_for(start: str, place: Deployment, built: Build) -> Key:
    if start == built.manifest.start:
        return Key.load(built.key_path)
    if key := place.kept_key(start):
        warn(f"{place.task} was built again since this push, so it is graded by the key that was pushed")
        return key
    mend = "Build it again with the seed and gold of that push."
    raise CannotGradeError(f"the solver was given another build of {place.task} than the one here", mend)


def _public_image(name: str, key: Key, public: Path) -> Pixels:
    """The image as built, not the solver's copy of it."""
    paths = [item.path for project in key.start.projects for item in project.items if item.name == name]
    try:
        return open_image(public / next(iter(paths), name))
    except InputError as error:
        raise CannotGradeError(error.problem, "Build the task again.", path=error.path) from error
