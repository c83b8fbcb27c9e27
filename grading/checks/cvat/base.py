"""Finding the project or task that a check speaks of."""

from __future__ import annotations

from typing import Any

from goldseed.gold.errors import InputError
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import CvatTask
from goldseed.gold.state import Project, State
from goldseed.grading.checks.base import ProjectCheck


def with_block(state: State, project: str, **changes: Any) -> State:
    """The state with some of one project's CVAT settings changed."""
    return state.changed(lambda own: own.but(cvat=block_of(own).but(**changes)), project)


class CvatTaskCheck(ProjectCheck, frozen=True, kw_only=True):
    task: str

    def task_in(self, state: State) -> CvatTask:
        return task_of(self.project_in(state), self.task)

    def with_task(self, state: State, **changes: Any) -> State:
        block = block_of(self.project_in(state)).changed(self.task, lambda task: task.but(**changes))
        return self.with_project(state, cvat=block)


def task_of(project: Project, name: str) -> CvatTask:
    if task := block_of(project).find(name):
        return task
    raise InputError(f"project {project.name!r} has no task {name!r}")


def label_of(project: Project, *names: str) -> Label:
    """The first of these labels that the project has."""
    labels = {label.name: label for label in project.labels}
    if found := next((labels[name] for name in names if name in labels), None):
        return found
    raise InputError(f"project {project.name!r} has no label {names[0]!r}")
