"""What the checks of a Label Studio project share, and the check that its editor was used."""

from __future__ import annotations

from typing import Any

import numpy as np

from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.credit import no_faults


class LabelStudioCheck(ProjectCheck, frozen=True, kw_only=True):
    def settings(self, state: State) -> LabelStudioProject:
        return self.project_in(state).label_studio or LabelStudioProject()

    def with_settings(self, state: State, **changes: Any) -> State:
        return with_settings(state, self.project, **changes)


def with_settings(state: State, project: str = "", **changes: Any) -> State:
    """The state with some of one project's Label Studio settings changed."""
    settings = (state.project(project).label_studio or LabelStudioProject()).but(**changes)
    return state.changed(lambda own: own.but(label_studio=settings), project)


class Submitted(Check, frozen=True, kw_only=True):
    """The solver saved every task, and its lead time grew. This is weak evidence that the editor was used."""

    def measure(self, evidence: Evidence) -> Finding:
        project = evidence.capture.project()
        seeded = {
            (annotation.item, annotation.author): annotation.lead_time or 0
            for annotation in evidence.start.project().annotations
        }
        worked = {
            annotation.item
            for annotation in project.annotations
            if annotation.by_solver
            and (annotation.lead_time or 0) > seeded.get((annotation.item, annotation.author), 0)
        }
        left = [item.name for item in evidence.start.project().items if item.name not in worked]
        return no_faults((f"{item} was not submitted from the editor" for item in left), "all were submitted")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The same work, with no time spent on it."""
        return solved.capture.changed(lambda project: timed(project, 0))


def timed(project: Project, seconds: float) -> Project:
    """The project with that lead time on each of the solver's annotations."""
    annotations = (
        annotation.but(lead_time=seconds) if annotation.by_solver else annotation
        for annotation in project.annotations
    )
    return project.but(annotations=tuple(annotations))
