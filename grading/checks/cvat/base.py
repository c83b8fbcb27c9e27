"""Finding the project or task that a check speaks of."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from goldseed.gold.errors import InputError
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import CvatTask
from goldseed.gold.state import Project, State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence


class CvatProjectCheck(Check, frozen=True, kw_only=True):
    project: str

    @property
    def answer(self) -> Answer:
        return Answer(self.project)

    def project_in(self, state: State) -> Project:
        return state.project(self.project)

    def with_project(self, state: State, **changes: Any) -> State:
        return state.changed(lambda project: project.but(**changes), self.project)

    def with_block(self, state: State, **changes: Any) -> State:
        return self.with_project(state, cvat=block_of(self.project_in(state)).but(**changes))

    def with_label(self, state: State, name: str, change: Callable[[Label], Label]) -> State:
        labels = self.project_in(state).labels
        return self.with_project(
            state, labels=tuple(change(label) if label.name == name else label for label in labels)
        )

    def bare_project(self, solved: Evidence) -> dict[str, State]:
        """The lazy answer to a task that asks for a new project: its name and nothing more."""
        made = self.project_in(solved.capture)
        bare = Project(made.name, organisation=made.organisation, owner=made.owner)
        return {"an empty project": solved.start.but(projects=(bare,))}


class CvatTaskCheck(CvatProjectCheck, frozen=True, kw_only=True):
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
