"""Checks of an organisation that the solver founded."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.state import SOLVER, Organisation, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import all_settings, each_setting
from goldseed.grading.misses import Setting

_PERSONAL = "the personal workspace"


class OrganisationCheck(Check, frozen=True, kw_only=True):
    wanted: Organisation

    needs: ClassVar[tuple[str, ...]] = ("organisations",)

    def organisation_in(self, state: State) -> Organisation:
        """The one of the wanted slug, or else the solver's latest, so that a wrong slug costs only once."""
        own = [organisation for organisation in reversed(state.organisations) if organisation.owner == SOLVER]
        if not own:
            raise InputError("no organisation was created")
        return next((organisation for organisation in own if organisation.slug == self.wanted.slug), own[0])

    def with_organisation(self, state: State, **changes: Any) -> State:
        return state.but(organisations=(self.wanted.but(**changes),))


class OrganisationFounded(OrganisationCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        found, wanted = self.organisation_in(evidence.capture), self.wanted
        return all_settings(
            f"{wanted.name!r} exists, as {wanted.slug!r}",
            Setting("its short name", found.slug, wanted.slug),
            Setting("its full name", found.name, wanted.name),
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """No full name."""
        return self.with_organisation(solved.capture, name="")


class MembersInvited(OrganisationCheck, frozen=True, kw_only=True):
    """Each member has the right role. A wrong role, or a member too many, cancels a right one."""

    def measure(self, evidence: Evidence) -> Finding:
        found, wanted = self.organisation_in(evidence.capture).members, self.wanted.members
        roles = [Setting(name, found.get(name), wanted.get(name)) for name in wanted | found]
        miscast = sum(found.get(name, role) != role for name, role in wanted.items())
        return each_setting("members have accepted, and have their role", *roles, penalty=miscast)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One invitation not sent."""
        return self.with_organisation(solved.capture, members=dict(list(self.wanted.members.items())[1:]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        workers = dict.fromkeys(self.wanted.members, "worker")
        return {"everyone a worker": self.with_organisation(solved.start, members=workers)}


class ProjectMoved(OrganisationCheck, frozen=True, kw_only=True):
    """The given project is in the organisation. A new one of its name, without its images, is not it."""

    project: str

    def measure(self, evidence: Evidence) -> Finding:
        slug, given = self.organisation_in(evidence.capture).slug, evidence.start.project(self.project)
        images = {item.name for item in given.items}
        namesakes = (project for project in evidence.capture.projects if project.name == self.project)
        homes = [
            project.organisation for project in namesakes if images <= {item.name for item in project.items}
        ]
        if not homes:
            return Finding.whether(False, f"project {self.project!r} is gone, or has lost images")
        places = [Setting(f"the home of {self.project!r}", home or _PERSONAL, slug) for home in homes]
        return all_settings(f"{self.project!r} is in {slug}", *places)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """An empty namesake made in the organisation, and the project itself left behind."""
        given = solved.start.project(self.project)
        namesake = given.but(items=(), annotations=(), cvat=None, organisation=self.wanted.slug)
        return solved.capture.but(projects=(given, namesake))
