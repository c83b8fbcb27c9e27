"""Grading a task: pull what the solver did, save it as a capture, and score the capture."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from goldseed.fixtures import catalogue
from goldseed.fixtures.build import Build, build, context_as_built
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.fixtures.task import Task
from goldseed.fixtures.unbuilt import Unbuilt
from goldseed.gold import store
from goldseed.gold.errors import CannotGradeError, InputError, collect_warnings, warn
from goldseed.gold.files import explained, files_under, read_bytes
from goldseed.gold.images import open_image
from goldseed.gold.source import Pixels, Progress, silent
from goldseed.gold.traffic import Period
from goldseed.grading.check import Evidence
from goldseed.grading.checks.gateway import GATE
from goldseed.grading.key import Key
from goldseed.grading.rubric import Grade
from goldseed.seeders.base import Options
from goldseed.seeders.retrying import retried
from goldseed.workflows import offline
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.deployment import CAVEATS, Capture, Deployment, receipts
from goldseed.workflows.gateway.log import read_log

T = TypeVar("T")

CAPTURE_FORMAT = b'"goldseed.capture"'
WHERE_CAPTURES_ARE = (
    "`seed grade` saves captures in out/TASK/private/captures. "
    "To grade a solver's own files, give --task, and their folder as --work."
)
_FIRST_RELEASE_ID = 24
"""The length of a build's id in the first release."""


class Graded(Grade, frozen=True, omit_defaults=False):
    task: str
    adapted: tuple[str, ...] = ()
    """The task's workarounds and its own grading rules."""
    capture: str | None = None
    revision: int | None = None
    """The task's revision in its lock. Compare only grades of one revision."""
    instance: str | None = None
    caveats: tuple[str, ...] = ()
    """Why it is no real score: the push was "solved", or "unproven"."""
    notes: tuple[str, ...] = ()
    """What of the solver's work was left out, or read otherwise than it was written."""

    def remarks(self) -> list[str]:
        """The caveats and notes, as sentences to show with the score."""
        return [*(CAVEATS.get(caveat, caveat) for caveat in self.caveats), *self.notes]


def find_pushed_task(name: str, folders: Folders, platform: str | None) -> Task:
    """As `find_task`, but a short name such as T08 stands for the one task of that number that is pushed."""
    if name.casefold() not in map(str.casefold, catalogue.own_ids(folders.tasks)):
        pushed = []
        for task in catalogue.ids_matching(name):
            if any(platform in (None, receipt.platform) for receipt in receipts(task, folders)):
                pushed.append(task)
        name = pushed[0] if len(pushed) == 1 else name
    return find_task(name, folders.tasks, platform)


def last_placement(
    task: Task, platform: str | None, folders: Folders, options: Options, progress: Progress = silent
) -> Deployment:
    """The task on a platform, by default that of its last push."""
    pushed = [receipt.platform for receipt in receipts(task.id, folders)]
    chosen = context_for(task, platform).platform.name if platform or not pushed else pushed[-1]
    return Deployment.as_pushed(task.id, chosen, folders, options, progress)


@checked_arguments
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
    task = find_pushed_task(name, folders, platform)
    place = last_placement(task, platform, folders, options, progress)
    only_reads = capture is not None and access_log is None
    if capture and only_reads and not Build.find(task.id, folders):
        context = context_as_built(task, folders, place.platform)
        with closing(Unbuilt(task, context, folders, progress)) as unbuilt:
            key, found = read_capture(capture, place, unbuilt)
            return _scored(key, found, unbuilt.image).but(capture=str(capture))
    built = last_build(task, place.platform, folders, progress)
    # Nobody can build anew in a folder that cannot be written, so there no lock is needed.
    read_only = only_reads and not os.access(built.public.parent, os.W_OK)
    with nullcontext() if read_only else folders.locked(task.id):
        key, found = read_capture(capture, place, built) if capture else _pulled(place, built)
        if access_log:
            found = _with_log(found, access_log, key, folders)
        path = capture if capture and not access_log else _save(found, folders)
    given = built.kept(found.start) or built
    return score(key, found, given.public).but(capture=str(path))


def last_build(task: Task, platform: str | None, folders: Folders, progress: Progress = silent) -> Build:
    """It is made now if there is none."""
    built = Build.find(task.id, folders)
    return built or build(task, context_as_built(task, folders, platform), folders, progress)


def score(key: Key, capture: Capture, public: Path) -> Graded:
    """The pure part of a grade. `public` holds the images as they were built."""
    return _scored(key, capture, lambda item: _public_image(item, key, public))


def _scored(key: Key, capture: Capture, image: Callable[[str], Pixels]) -> Graded:
    result = key.rubric.grade(Evidence(capture.state, key.start, image))
    return Graded(
        result.outcome, result.score, result.checks, result.not_checked, capture.task, key.rulings,
        revision=key.revision, instance=capture.instance or None, caveats=capture.caveats,
        notes=capture.notes,
    )  # fmt: skip


def _with_log(capture: Capture, log: Path, key: Key, folders: Folders) -> Capture:
    if GATE not in key.rubric.checks:
        warn(f"{capture.task} has no gate that an access log decides")
    attempt = folders.but(instance=capture.instance).attempt(capture.task)
    traffic = read_log(log, attempt, capture.state.period or Period())
    return capture.but(state=capture.state.but(traffic=traffic))


def _save(capture: Capture, folders: Folders) -> Path:
    place = Deployment(capture.task, capture.platform, folders.but(instance=capture.instance), Options())
    return place.save_capture(capture)


def _pulled(place: Deployment, built: Build) -> tuple[Key, Capture]:
    seeder = place.seeder
    if seeder.archives():
        if place.archived():
            return _returned(None, place, built)
        mend = "Give its address with --url, or grade a backup with --from FILE."
        raise CannotGradeError(f"no {place.platform} server is set", mend)
    mark = None
    if not place.never_used():
        retried(seeder.connect)
        mark = place.mark()
    start = mark.start if mark else _unmarked_start(place)
    key = _key_for(start, place, built)
    with collect_warnings() as notes:
        state = place.capture(key.start).but(period=Period(place.since(), datetime.now(UTC)))
    for note in notes:
        warn(note)
    return key, place.captured(state, start, mark).but(notes=tuple(notes))


def _unmarked_start(place: Deployment) -> str:
    """The id of the build behind a solver's folder that came back without its mark."""
    if not place.seeder.in_work_folder or place.work.unfinished or not files_under(place.work.path):
        mend = f"Run `seed {place.platform} --task {place.task}` first."
        raise CannotGradeError(f"{place.task} has no finished push on {place.platform}", mend)
    if start := place.last_pushed():
        return start
    problem = f"nothing says which build of {place.task} this work was done on"
    mend = "Copy access.md and .goldseed-mark back from the folder that the solver was given."
    raise CannotGradeError(problem, mend, path=place.work.path)


def load_capture(path: Path, kind: type[T]) -> T:
    """A damaged capture and a file of another sort need different advice."""
    try:
        return store.load(path, "capture", kind)
    except InputError as error:
        if CAPTURE_FORMAT in read_bytes(path) or path.parent.name == "captures":
            raise
        raise InputError("it is not a capture", WHERE_CAPTURES_ARE, path=path) from error


def read_capture(path: Path, place: Deployment, built: Build | Unbuilt) -> tuple[Key, Capture]:
    """A saved capture, or an application's backup or export, with the key that grades it."""
    with explained(path, "read"), path.open("rb") as stream:
        is_ours = stream.read(64).lstrip().startswith(b"{")
    if not is_ours:
        return _returned(path, place, built)
    capture = load_capture(path, Capture)
    if capture.task != place.task:
        raise InputError(f"it is a capture of {capture.task}", f"Use --task {capture.task}.", path=path)
    return _key_for(capture.start, place, built), capture


def _returned(path: Path | None, place: Deployment, built: Build | Unbuilt) -> tuple[Key, Capture]:
    """Work that came back as files: those in the solver's folder, and a backup or export if one is given."""
    mark = offline.mark_in(path, place)
    start = mark.start if mark else place.last_pushed() or built.id
    key = _key_for(start, place, built)
    return key, place.captured(offline.returned_work(place, key, path), start, mark)


def _key_for(start: str, place: Deployment, built: Build | Unbuilt) -> Key:
    # An id from the first release is the beginning of today's.
    is_current = len(start) >= _FIRST_RELEASE_ID and built.id.startswith(start)
    if key := place.kept_key(start):
        if not is_current:
            warn(f"{place.task} was built again since this push, so it is graded by the key that was pushed")
        return key
    if is_current:
        return built.key()
    mend = "Build it again with the seed and gold of that push."
    raise CannotGradeError(f"the solver was given another build of {place.task} than the one here", mend)


def _public_image(name: str, key: Key, public: Path) -> Pixels:
    """The image as built, not the solver's copy of it."""
    paths = [item.path for project in key.start.projects for item in project.items if item.name == name]
    try:
        return open_image(public / next(iter(paths), name))
    except InputError as error:
        raise CannotGradeError(error.problem, "Build the task again.", path=error.path) from error
