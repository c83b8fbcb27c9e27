"""The members who take part in a task. Labelbox's API cannot make accounts, so they must exist already."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from goldseed.gold.environment import setting
from goldseed.gold.errors import GoldseedError, InputError, warn
from goldseed.gold.state import SOLVER, Project
from goldseed.seeders.labelbox.plans import settings_of
from goldseed.seeders.labelbox.session import LabelboxClient, key_variable

SOLVER_VARIABLE = "LABELBOX_SOLVER"


def labelers_of(project: Project) -> set[str]:
    """The simulated people whose labels are imported, each with a key of their own."""
    authors = {work.author for work in project.annotations}
    return (authors | settings_of(project).owed.keys()) - {"", SOLVER}


def role_of(user: Any) -> str:
    """A member's role in the organisation. Empty for one who is project-based."""
    role = user.org_role()
    return "" if role is None or role.name.upper() == "NONE" else str(role.name)


class Members:
    def __init__(self, admin: LabelboxClient) -> None:
        self._admin = admin
        self._clients: dict[str, LabelboxClient] = {}

    @cached_property
    def solver(self) -> Any:
        email = (setting(SOLVER_VARIABLE) or "").lower()
        found = (user for user in self._admin.users.values() if user.email.lower() == email)
        if (user := next(found, None)) is None or user.uid == self._admin.user.uid:
            mend = "Set it to the e-mail address of a member other than the API key's own."
            raise InputError(f"{SOLVER_VARIABLE} names no solver in {self._admin.organisation.name}", mend)
        return user

    @property
    def solver_email(self) -> str:
        return str(self.solver.email.lower())

    def client(self, name: str) -> LabelboxClient:
        if name not in self._clients:
            member = LabelboxClient(key_variable(name))
            if (name == SOLVER) != (member.user.uid == self.solver.uid):
                mend = f"Only {key_variable(SOLVER)} may be, and must be, a key of {self.solver_email}."
                raise InputError(f"{key_variable(name)} is a key of {member.user.email}", mend)
            self._clients[name] = member
        return self._clients[name]

    def author(self, name: str) -> LabelboxClient:
        """An import cannot name its author, who is always the key's member."""
        if name == SOLVER or (name and setting(key_variable(name))):
            return self.client(name)
        if name:
            warn(f"{name}'s labels go under the API key's own member, since {key_variable(name)} is not set")
        return self._admin

    def labelers(self, names: list[str]) -> dict[str, LabelboxClient]:
        """For consensus, which counts members and not keys."""
        clients = {name: self.client(name) for name in names}
        if len({client.user.uid for client in (self._admin, *clients.values())}) <= len(clients):
            variables = ", ".join(map(key_variable, names))
            raise GoldseedError(
                "two of the keys are one member's", f"{variables} each need a member of their own."
            )
        return clients

    def assign(self, found: Any, project: Project) -> None:
        """Let the project-based members into a project. All others see every project already."""
        sets_it_up = bool(settings_of(project).owed)
        roles = [(self.solver, "PROJECT_LEAD" if sets_it_up else "REVIEWER")]
        for name in sorted(labelers_of(project)):
            if setting(key_variable(name)):
                roles.append((self._admin.users[self.client(name).user.uid], "LABELER"))
        for user, role in roles:
            if not role_of(user):
                self._admin.assign(user, found, role)
