"""What the checks of a Label Studio project share."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from goldseed.gold.errors import truncated_list
from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Finding


class ProjectCheck(Check, frozen=True, kw_only=True):
    project: str = ""
    """Its title, if the solver makes it. By default, the first project."""

    def of(self, state: State) -> Project:
        return state.project(self.project)

    def settings(self, state: State) -> LabelStudioProject:
        return self.of(state).label_studio or LabelStudioProject()

    def reset(self, state: State, **changes: Any) -> State:
        return with_settings(state, self.project, **changes)


def with_settings(state: State, project: str = "", **changes: Any) -> State:
    """The state with some of one project's Label Studio settings changed."""
    settings = (state.project(project).label_studio or LabelStudioProject()).but(**changes)
    return state.changed(lambda one: one.but(label_studio=settings), project)


def exactly(found: Collection[str], wanted: Collection[str], what: str) -> Finding:
    """How nearly `found` is `wanted`. Each extra cancels a right one."""
    hits, extra = len(set(found) & set(wanted)), sorted(set(found) - set(wanted))
    reason = f"{hits} of the {len(wanted)} {what}" + (
        f", and also {truncated_list(extra, 3)}" if extra else ""
    )
    return Finding((hits - len(extra)) / len(wanted), hits == len(wanted) and not extra, reason)


def conditions(held: Mapping[str, bool]) -> Finding:
    """Equal credit for each condition, which is named by what it asks for."""
    unmet = [name for name, holds in held.items() if not holds]
    reason = f"still wanted: {'; '.join(unmet)}" if unmet else "; ".join(held)
    return Finding(1 - len(unmet) / len(held), not unmet, reason)
