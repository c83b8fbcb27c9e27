"""Checks of an organisation that the solver founded."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.state import SOLVER, Organisation, State
from goldseed.grading.check import Check, Evidence, Finding, progress
from goldseed.grading.checks.cvat.base import itemised, verdict


class OrganisationCheck(Check, frozen=True, kw_only=True):
    wanted: Organisation

    needs: ClassVar[tuple[str, ...]] = ("organisations",)

    def organisation_in(self, state: State) -> Organisation:
        """The one of the wanted slug, or else the solver's latest, so that a wrong slug costs only once."""
        own = [one for one in reversed(state.organisations) if one.owner == SOLVER]
        if not own:
            raise InputError("no organisation was created")
        return next((one for one in own if one.slug == self.wanted.slug), own[0])

    def instead(self, state: State, **changes: Any) -> State:
        return state.but(organisations=(self.wanted.but(**changes),))


class OrganisationFounded(OrganisationCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        found, wanted = self.organisation_in(evidence.capture), self.wanted
        names = {"short name": (found.slug, wanted.slug), "full name": (found.name, wanted.name)}
        faults = (
            f"its {what} is {ours!r}, not {theirs!r}"
            for what, (ours, theirs) in names.items()
            if ours != theirs
        )
        return verdict(faults, f"{wanted.name!r} exists, as {wanted.slug!r}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """No full name."""
        return self.instead(solved.capture, name="")


class MembersInvited(OrganisationCheck, frozen=True, kw_only=True):
    """Each member has the right role. A wrong role, or a member too many, cancels a right one."""

    def measure(self, evidence: Evidence) -> Finding:
        found, wanted = self.organisation_in(evidence.capture).members, self.wanted.members
        absent = [f"{name} was not invited, or has yet to accept" for name in wanted if name not in found]
        miscast = [
            f"{name} is a {found[name]}, not a {role}"
            for name, role in wanted.items()
            if found.get(name, role) != role
        ]
        extra = [f"{name} should not be a member" for name in found if name not in wanted]
        credit = progress(len(wanted) - len(absent) - 2 * len(miscast) - len(extra), 0, len(wanted))
        return itemised("members have their role", len(wanted), miscast + absent, extra).but(credit=credit)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One invitation not sent."""
        return self.instead(solved.capture, members=dict(list(self.wanted.members.items())[1:]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        workers = dict.fromkeys(self.wanted.members, "worker")
        return {"everyone a worker": self.instead(solved.start, members=workers)}


class ProjectMoved(OrganisationCheck, frozen=True, kw_only=True):
    """The given project is in the organisation. A new one of its name, without its images, is not it."""

    project: str

    def measure(self, evidence: Evidence) -> Finding:
        slug, given = self.organisation_in(evidence.capture).slug, evidence.start.project(self.project)
        images = {item.name for item in given.items}
        namesakes = (one for one in evidence.capture.projects if one.name == self.project)
        homes = [one.organisation for one in namesakes if images <= {item.name for item in one.items}]
        if not homes:
            return Finding.whether(False, f"project {self.project!r} is gone, or has lost images")
        if elsewhere := [home for home in homes if home != slug]:
            return Finding.whether(
                False, f"{self.project!r} is in {elsewhere[0] or 'the personal workspace'}"
            )
        return Finding.whether(True, f"{self.project!r} is in {slug}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """An empty namesake made in the organisation, and the project itself left behind."""
        given = solved.start.project(self.project)
        namesake = given.but(items=(), annotations=(), cvat=None, organisation=self.wanted.slug)
        return solved.capture.but(projects=(given, namesake))
