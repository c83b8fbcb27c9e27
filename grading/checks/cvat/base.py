"""Finding the project or task that a check speaks of, and wording what was found there."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import Task
from goldseed.gold.state import Project, State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding, progress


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
            state, labels=tuple(change(one) if one.name == name else one for one in labels)
        )

    def bare_project(self, solved: Evidence) -> dict[str, State]:
        """The lazy answer to a task that asks for a new project: its name and nothing more."""
        made = self.project_in(solved.capture)
        bare = Project(made.name, organisation=made.organisation, owner=made.owner)
        return {"an empty project": solved.start.but(projects=(bare,))}


class CvatTaskCheck(CvatProjectCheck, frozen=True, kw_only=True):
    task: str

    def task_in(self, state: State) -> Task:
        return task_of(self.project_in(state), self.task)

    def with_task(self, state: State, **changes: Any) -> State:
        block = block_of(self.project_in(state)).changed(self.task, lambda task: task.but(**changes))
        return self.with_project(state, cvat=block)


def task_of(project: Project, name: str) -> Task:
    if task := block_of(project).find(name):
        return task
    raise InputError(f"project {project.name!r} has no task {name!r}")


def label_of(project: Project, *names: str) -> Label:
    """The first of these labels that the project has."""
    labels = {label.name: label for label in project.labels}
    if found := next((labels[name] for name in names if name in labels), None):
        return found
    raise InputError(f"project {project.name!r} has no label {names[0]!r}")


def verdict(faults: Iterable[str], sound: str) -> Finding:
    """All or nothing. `sound` is the reason if there are no faults."""
    listed = list(faults)
    return Finding.whether(not listed, _listed(listed) or sound)


def itemised(what: str, total: int, lacking: Iterable[str], extra: Iterable[str] = ()) -> Finding:
    """Credit for each of `total` items that is not lacking. Each wrong extra cancels one.

    >>> itemised("edges", 4, ["a-b is missing"], ["a-c is extra"])
    Finding(credit=0.5, met=False, reason='3 of 4 edges: a-b is missing; a-c is extra')
    """
    lacking, extra = list(lacking), list(extra)
    right, faults = total - len(lacking), _listed(lacking + extra)
    reason = f"{right:,} of {total:,} {what}" + (f": {faults}" if faults else "")
    return Finding(progress(right - len(extra), 0, total), not faults, reason)


def _listed(faults: list[str], most: int = 3) -> str:
    return "; ".join(faults[:most]) + (f"; and {len(faults) - most:,} more" if faults[most:] else "")


def quoted(names: Iterable[str]) -> str:
    return truncated_list(map(repr, names))
