"""The catalogue, and one task's description."""

from __future__ import annotations

from goldseed.fixtures import build as building
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import all_ids, find_task
from goldseed.gold.errors import InputError, warn
from goldseed.gold.shapes import Record


class Listed(Record, frozen=True):
    id: str
    platform: str
    title: str
    platforms: tuple[str, ...]


class RubricLine(Record, frozen=True):
    name: str
    weight: float
    role: str
    required: bool


class Description(Listed, frozen=True):
    instruction: str
    needs: tuple[str, ...]
    """The gold that it needs of other images."""
    rubric: tuple[RubricLine, ...]
    rulings: tuple[str, ...]
    demands: tuple[str, ...]


def list_tasks(folders: Folders = Folders()) -> list[Listed]:
    """The built-in tasks, then the user's own. One whose task.toml is broken is left out, with a warning."""
    listed = []
    for name in all_ids(folders.tasks):
        try:
            task = find_task(name, folders.tasks)
        except InputError as error:
            warn(str(error))
        else:
            listed.append(Listed(task.id, task.platforms[0], task.title, task.platforms))
    return listed


def describe(name: str, folders: Folders = Folders(), *, platform: str | None = None) -> Description:
    task = find_task(name, folders.tasks, platform)
    context = building.context_as_built(task, folders, platform)
    exercise = task.compose(context)[1]
    rubric = building.key_of(task, exercise).rubric
    parts = tuple(
        RubricLine(
            one.name,
            rubric.weight(one),
            "gate" if one.gate else "guard" if one.guard else "progress",
            one.required,
        )
        for one in rubric.checks
    )
    return Description(
        task.id, context.platform.name, task.title, task.platforms, exercise.instruction.strip(),
        tuple(map(str, task.needs)), parts, task.rulings, rubric.not_checked,
    )  # fmt: skip
