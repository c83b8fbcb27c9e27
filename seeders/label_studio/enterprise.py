"""Roles and project members, which Enterprise and Starter Cloud have and Community lacks.

There a new account can do nothing until it has a role, and only an administrator sees every project.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from goldseed.gold.errors import UnreachableError
from goldseed.gold.state import SOLVER
from goldseed.seeders.label_studio.session import LabelStudioClient
from goldseed.seeders.remote import KEEPER, Json

WORKSPACE = "goldseed"
_OWNER, _ADMINISTRATOR, _MANAGER, _ANNOTATOR = "OW", "AD", "MA", "AN"
_ROLES = {KEEPER: _ADMINISTRATOR, SOLVER: _MANAGER}
"""A manager can open the table, others' annotations and the settings, but only in their own projects."""


class Enterprise:
    def __init__(self, admin: LabelStudioClient) -> None:
        self._admin, self._account = admin, admin.whoami()

    def require_administrator(self) -> None:
        membership = self._account.organization_membership
        # The SDK types the role as free text, so both "AD" and "Administrator" are taken.
        if membership and membership.role[:2].upper() not in (_OWNER, _ADMINISTRATOR):
            problem = f"{self._account.email} cannot give roles to the accounts that a push makes"
            mend = "Set LABEL_STUDIO_API_KEY to the token of an owner or administrator."
            raise UnreachableError(problem, mend, path=self._admin.http.url)

    def give_role(self, name: str, user: int) -> None:
        members = self._admin.api.organizations.members
        members.update(self._account.active_organization, user_id=user, role=_ROLES.get(name, _ANNOTATOR))

    @cached_property
    def project_fields(self) -> Json:
        """What makes a project open to its members: it is published, and in a workspace."""
        workspaces = self._admin.api.workspaces
        ours = next((found for found in workspaces.list() if found.title == WORKSPACE), None)
        return {"workspace": (ours or workspaces.create(title=WORKSPACE)).id, "is_published": True}

    def add_members(self, project: int, users: Iterable[int]) -> None:
        for user in users:
            self._admin.api.projects.members.add(project, user=user)
