"""The catalogue, and one task's description."""

from __future__ import annotations

from dataclasses import replace

from goldseed.fixtures import baselines
from goldseed.fixtures import build as building
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import all_ids, find_task
from goldseed.fixtures.task import Context, Task
from goldseed.gold.errors import InputError, warn
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.workflows.garbage import collected_rarely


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
    baselines: baselines.Baselines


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


@collected_rarely()
def describe(
    name: str, folders: Folders = Folders(), *, platform: str | None = None, progress: Progress = silent
) -> Description:
    task = find_task(name, folders.tasks, platform)
    context = building.context_as_built(task, folders, platform)
    sketched = replace(task, source=task.sketch) if task.sketch and task.built_in else task
    exercise = sketched.compose(context, folders, progress)[1]
    rubric = building.key_of(task, exercise).rubric
    parts = []
    for check in rubric.checks:
        role = "gate" if check.gate else "guard" if check.guard else "progress"
        parts.append(RubricLine(check.name, rubric.weight(check), role, check.required))
    return Description(
        task.id, context.platform.name, task.title, task.platforms, exercise.instruction.strip(),
        tuple(map(str, task.needs)), tuple(parts), task.rulings, rubric.not_checked,
        baselines_for(task, context, folders, progress),
    )  # fmt: skip


def baselines_for(task: Task, context: Context, folders: Folders, progress: Progress) -> baselines.Baselines:
    """Those of a task that has not been proven as it stands are measured now."""
    if known := baselines.known(task, context, folders):
        return known
    from goldseed.workflows.proving import measure_baselines  # it imports the task's seeder

    return measure_baselines(task, context, folders, progress)
