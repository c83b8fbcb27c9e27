"""Project backups: the zip files that CVAT writes, and restores with "Create from backup"."""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from goldseed.gold import store, tracks
from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_path, explained, inside, read_bytes
from goldseed.gold.formats.core import annotators, limits
from goldseed.gold.formats.core.annotators import Work
from goldseed.gold.formats.core.folders import Folder, ZipFolder
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.cvat.annotations import is_video, on_frames, shapes_on
from goldseed.gold.formats.cvat.backup_json import Head, JobContent, ManifestRow, TaskHead
from goldseed.gold.formats.cvat.fit_to_platform import block_of, items_of, job_frames, relinked, wire_of
from goldseed.gold.formats.cvat.labels import Json, label_from_wire, label_to_wire
from goldseed.gold.formats.cvat.reading import TaskContent, assembled, items_for
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.read_options import ReadOptions
from goldseed.gold.settings.cvat import LOST_IN_BACKUPS, CvatProject, CvatTask, GroundTruth, Job
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.state import Project, State

_VERSION = "1.0"
_GUIDE = "annotation_guide.md"
_ASSETS = "assets/"
IMAGE_QUALITY = 95
"""Of the JPEG that the editor shows. CVAT's usual 70 blurs the edges that a solver must find."""


def write_backup(project: Project, folder: Path, path: Path, tracker: str = "") -> None:
    """Write a hosted project, whose items' paths start at `folder`. Ground-truth jobs are left out.

    `tracker` is any text for its issue tracker, which CVAT keeps through a restore and the next backup.
    """
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in _members(project, folder, tracker):
            packing = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content, packing)


def _members(project: Project, folder: Path, tracker: str) -> Iterator[tuple[str, bytes]]:
    block, labels = block_of(project), [label_to_wire(label) for label in project.labels]
    head = {"version": _VERSION, "name": project.name, "bug_tracker": tracker, "labels": labels}
    yield "project.json", store.encode(head)
    if project.guide:
        yield _GUIDE, relinked(project.guide, lambda link: _ASSETS * (link in block.assets) + link).encode()
        yield from ((_ASSETS + name, content) for name, content in block.assets.items())
    for index, task in enumerate(block.tasks):
        wire = wire_of(project, task)
        jobs = [{"version": 0, **on_frames(wire, job_frames(job))} for job in task.jobs]
        yield f"task_{index}/task.json", store.encode(_manifest(task))
        yield f"task_{index}/annotations.json", store.encode(jobs)
        for item in items_of(project, task):
            yield f"task_{index}/data/{item.name}", read_bytes(inside(folder, item.path))


def _manifest(task: CvatTask) -> Json:
    spans = (job_frames(job) for job in task.jobs)
    jobs = [{"status": "annotation", "start_frame": span[0], "stop_frame": span[-1]} for span in spans]
    data = {
        "image_quality": IMAGE_QUALITY,
        "chunk_type": "imageset",
        "storage": "local",
        "storage_method": "cache",
    }
    fields = {"version": _VERSION, "name": task.name, "subset": task.subset}
    return fields | {"labels": [], "data": data, "jobs": jobs}


def read_backup(path: Path, start: State) -> State:
    """The capture that a project backup stands for. Items that `start` has are given as it has them."""
    with _opened(path) as backup:
        return State((_project(backup, start),), unavailable=LOST_IN_BACKUPS)


def read_tracker(path: Path) -> str:
    with _opened(path) as backup:
        return str(backup.json("project.json", Head).get("bug_tracker", ""))


@contextmanager
def _opened(path: Path) -> Iterator[_Backup]:
    with explained(path, "read"), path.open("rb") as stream, located(str(path)), _whole():
        yield _Backup(ZipFolder(stream, str(path)), "")


def read_gold(folder: Folder, head: str, items: Sequence[Item], options: ReadOptions) -> Gold:
    """The finished work in a project's or a task's backup, packed or not, without ground-truth jobs."""
    top, start = posixpath.join(posixpath.dirname(head), ""), State((Project("", items=tuple(items)),))
    backup = _Backup(folder, top)
    with _whole():
        labels = _labels(backup.json(posixpath.basename(head), Head))
        folders = _task_folders(backup) if head.endswith("project.json") else [""]
        tasks = [_task(backup, name, labels, start) for name in folders]
        works: dict[str, list[Work[Shapes]]] = {}
        for name, task in zip(folders, tasks, strict=True):
            for image, work in _works(backup, name, task, labels):
                works.setdefault(image, []).append(work)
        gold = assembled(Project("", labels, cvat=CvatProject()), tasks).as_gold()
    if not works:
        return gold
    chosen = annotators.choose([works.get(item.name, []) for item in gold.items], options.annotator)
    finished = {
        item.name: Shapes(shape for work in own for shape in work.content)
        for item, own in zip(gold.items, chosen, strict=True)
        if own
    }
    unfinished = tuple(item.name for item in gold.items if item.name not in finished)
    kept = tuple(item for item in gold.items if item.name in finished)
    return gold.but(items=kept, shapes=finished, unfinished=unfinished)


def _works(
    backup: _Backup, folder: str, task: TaskContent, labels: tuple[Label, ...]
) -> Iterator[tuple[str, Work[Shapes]]]:
    """By image, who worked on it. A backup names no people, so tasks and consensus replicas stand for them.

    A job with no shapes that is still in its first stage was never begun. If it has replicas, they have not
    been merged into it.
    """
    jobs = backup.json(folder + "task.json", TaskHead)["jobs"]
    contents = backup.json(folder + "annotations.json", list[JobContent])
    done: set[str] = set()
    replicas: Counter[str] = Counter()
    unmerged = []
    for job, wire in zip(jobs, contents, strict=True):
        if not (any(wire.values()) or job.get("status", "annotation") != "annotation"):
            continue
        frames = range(job["start_frame"], job["stop_frame"] + 1)
        own = task.items if is_video(task.items) else task.items[frames.start : frames.stop]
        if job.get("type", "annotation") == "annotation":
            done.update(item.name for item in own)
        elif job["type"] == "consensus_replica":
            shapes = shapes_on(frames, wire, task.items, labels)
            for name in (item.name for item in own):
                replicas[name] += 1
                unmerged.append((name, Work(f"replica-{replicas[name]}", shapes.get(name, NO_SHAPES))))
    yield from ((name, Work(task.task.name, shapes)) for name, shapes in task.shapes.items() if name in done)
    yield from ((name, work) for name, work in unmerged if name not in done)


def _task_folders(backup: _Backup) -> list[str]:
    heads = (re.fullmatch(r"task_(\d+)/task\.json", name) for name in backup.names)
    return [f"task_{number}/" for number in sorted(int(head[1]) for head in heads if head)]


@contextmanager
def _whole() -> Iterator[None]:
    try:
        yield
    except (LookupError, ValueError, msgspec.DecodeError) as error:
        problem = f"it is not a whole CVAT project backup ({type(error).__name__}: {error})"
        mend = "Give the file from the project's menu, Backup project. A dataset export will not do."
        raise InputError(problem, mend) from error


class _Backup:
    """A backup's files, by their names below its top."""

    def __init__(self, folder: Folder, top: str) -> None:
        self._folder, self._top = folder, top
        self.names = [name.removeprefix(top) for name in folder.names()]

    def read(self, name: str) -> bytes:
        return self._folder.read(self._top + name)

    def json(self, name: str, kind: Any) -> Any:
        limits.check_lists(content := self.read(name))
        return msgspec.json.decode(content, type=kind)


def _labels(head: Json) -> tuple[Label, ...]:
    return tuple(label_from_wire(label) for label in head["labels"])


def _project(backup: _Backup, start: State) -> Project:
    head, names = backup.json("project.json", Head), backup.names
    labels = _labels(head)
    tasks = [_task(backup, folder, labels, start) for folder in _task_folders(backup)]
    pictures = [name for name in names if name.startswith(_ASSETS)]
    assets = {name.removeprefix(_ASSETS): backup.read(name) for name in pictures}
    guide = backup.read(_GUIDE).decode() if _GUIDE in names else ""
    guide = relinked(guide, lambda link: link.removeprefix(_ASSETS) if link in pictures else link)
    return assembled(Project(head["name"], labels, guide=guide, cvat=CvatProject(assets=assets)), tasks)


def _task(backup: _Backup, folder: str, labels: tuple[Label, ...], start: State) -> TaskContent:
    head = backup.json(folder + "task.json", TaskHead)
    size = max(job["stop_frame"] for job in head["jobs"]) + 1
    items = items_for(_frames(backup, folder + "data/", size), start)
    deleted = head["data"].get("deleted_frames", ())
    jobs: list[Job] = []
    shapes, truth, first = dict.fromkeys((item.name for item in items), NO_SHAPES), None, 0
    for job, wire in zip(
        head["jobs"], backup.json(folder + "annotations.json", list[JobContent]), strict=True
    ):
        if job.get("type") == "ground_truth":
            own = shapes_on(job["frames"], wire, items, labels)
            truth = GroundTruth(tuple(sorted(job["frames"])), own)
        elif job.get("type", "annotation") == "annotation":
            jobs.append(Job(frames=(job["start_frame"], job["stop_frame"])))
            frames = range(first, job["stop_frame"] + 1)  # what overlaps the job before is there too
            for name, found in shapes_on(set(frames) - set(deleted), wire, items, labels).items():
                shapes[name] += _cut(found, frames, size) if is_video(items) and len(frames) < size else found
            first = frames.stop
    task = CvatTask(head["name"], subset=head.get("subset", ""), jobs=tuple(jobs), ground_truth=truth)
    return TaskContent(task, items, {name: own.identified(name) for name, own in shapes.items()})


def _cut(shapes: Shapes, frames: range, size: int) -> Shapes:
    """One job's part of a video. Its tracks stop where the job does, though no keyframe says so."""
    shown = (shape for shape in tracks.interpolate(shapes, frames.stop) if shape.frame in frames)
    return tracks.closed(
        (shape.but(track=shape.track and f"{frames.start}-{shape.track}") for shape in shown), size
    )


def _frames(backup: _Backup, folder: str, size: int) -> list[Item]:
    if folder + "manifest.jsonl" not in backup.names:
        names = sorted(name.removeprefix(folder) for name in backup.names if name.startswith(folder))
        return [Item(names[0], media="video", frames=size)] if len(names) < size else [*map(Item, names)]
    _, kind, *rows = msgspec.json.Decoder(ManifestRow).decode_lines(backup.read(folder + "manifest.jsonl"))
    if kind["type"] == "video":
        video = rows[0]["properties"]
        width, height = video["resolution"]
        return [Item(video["name"], width, height, "video", frames=size)]
    return [Item(row["name"] + row["extension"], row.get("width", 0), row.get("height", 0)) for row in rows]
