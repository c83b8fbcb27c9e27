"""What reading a server, reading a backup and rehearsing have in common: the form of a pulled project."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from goldseed.gold.formats.cvat.fit_to_platform import block_of, job_frames
from goldseed.gold.items import Item
from goldseed.gold.settings.cvat import SHARE, CvatTask
from goldseed.gold.shapes import Shapes
from goldseed.gold.state import Annotation, Project, State


class TaskContent(NamedTuple):
    task: CvatTask
    items: Sequence[Item]
    shapes: dict[str, Shapes]


def items_for(frames: Sequence[Item], start: State) -> list[Item]:
    """A task's files as `start` has them, or else by their bare names, whether shared or uploaded."""
    given = [item for project in start.projects for item in project.items]
    known = {item.path.removeprefix(f"{SHARE}/"): item for item in given if item.path.startswith(f"{SHARE}/")}
    known |= {item.name: item for item in given}
    bare = [frame.but(name=PurePosixPath(frame.name).name) for frame in frames]
    if len({item.name for item in bare}) < len({frame.name for frame in frames}):
        bare = list(frames)
    return [known.get(frame.name, other) for frame, other in zip(frames, bare, strict=True)]


def assembled(project: Project, contents: Iterable[TaskContent]) -> Project:
    """The project with these tasks, and their items and shapes."""
    tasks, items, annotations = [], dict[str, Item](), list[Annotation]()
    for task, own, shapes in contents:
        step = len(job_frames(task.jobs[0])) if task.jobs else 0
        tasks.append(task.but(items=tuple(item.name for item in own), segment_size=step))
        items |= {item.name: item for item in own}
        annotations += [Annotation(name, found) for name, found in shapes.items() if found]
    return project.but(
        labels=tuple(label for label in project.labels if label.name),
        items=tuple(items.values()),
        annotations=tuple(annotations),
        cvat=block_of(project).but(tasks=tuple(tasks)),
    )
