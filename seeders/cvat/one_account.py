"""Pushing with an ordinary account, as on the hosted service. It is both the keeper and the solver.

Its projects are known by their issue tracker's address, which also holds the mark of a finished push.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.state import SOLVER, State
from goldseed.seeders.accounts import DOMAIN, slug
from goldseed.seeders.cvat.admin import SET_AN_ADMIN
from goldseed.seeders.cvat.people import CvatAccounts
from goldseed.seeders.cvat.session import CvatClient
from goldseed.seeders.remote import KEEPER


class OneAccount(CvatAccounts):
    def __init__(self, session: CvatClient, task: str, user: Json) -> None:
        super().__init__(session, task)
        self._task, self._user = task, user
        self._tag = f"https://{DOMAIN}/{slug(task)}#"

    def rights(self) -> str:
        self.require_writer()
        return "an ordinary account: can push only tasks that need no other accounts, and is their solver"

    def require_writer(self) -> None:
        if "user" not in self._user["groups"]:
            problem = f"{self._user['username']} may not create projects"
            raise UnreachableError(problem, "Log in as a member of the group user.", path=self.admin.url)
        if not self.admin.signed_in and self.admin.get("auth/access_tokens/self")["read_only"]:
            raise InputError(
                "CVAT_ACCESS_TOKEN is read-only, so it can only grade", "Make one that can write."
            )

    def require_able(self, start: State) -> None:
        self.require_writer()
        if need := next(self._needs(start), None):
            problem = f"{self._task} needs {need}, and {self._user['username']} is not an admin"
            raise UnreachableError(problem, SET_AN_ADMIN, path=self.admin.url)

    def _needs(self, start: State) -> Iterator[str]:
        """What the task needs that one account cannot give."""
        tasks = [task for project in start.projects for task in block_of(project).tasks]
        holders = {block_of(project).assignee for project in start.projects}
        for task in tasks:
            holders |= {task.assignee, *(job.assignee for job in task.jobs)}
        if others := sorted(holders - {KEEPER, SOLVER}):
            yield f"accounts for {', '.join(others)}"
        if "@" in self._task:
            yield "an account for each instance"
        if start.organisations or not start.projects or any(made.owner for made in start.projects):
            yield "an account of its own for the solver"
        if any(task.ground_truth or task.issues for task in tasks):
            yield "another account to own its ground truth or issues"

    def refresh(self, *others: str) -> None:
        """It can see no other account."""

    def find(self, name: str) -> Json | None:
        return self._user if name in (KEEPER, SOLVER) else None

    def present(self, names: Iterable[str]) -> tuple[str, ...]:
        """CVAT keeps no authors of shapes, so a simulated person who holds nothing needs no account."""
        return tuple(names)

    def name(self, user: Json | None) -> str:
        return SOLVER if user and user["id"] == self._user["id"] else super().name(user)

    def owner_name(self, user: Json | None) -> str:
        return KEEPER

    def login(self) -> tuple[str, str | None]:
        return self._user["username"], None

    def project_fields(self) -> Json:
        return {"bug_tracker": self._tag}

    def owned(self, kind: str) -> list[Json]:
        """Only tagged projects: all else that the account owns is its holder's real work."""
        projects = self.admin.every(kind, owner=self._user["username"]) if kind == "projects" else []
        return [project for project in projects if (project["bug_tracker"] or "").startswith(self._tag)]

    def read_mark(self) -> str:
        trackers = (project["bug_tracker"] for project in self.owned("projects"))
        return str(next(trackers, "")).removeprefix(self._tag)

    def write_mark(self, text: str) -> None:
        first = self.owned("projects")[0]
        self.admin.patch(f"projects/{first['id']}", {"bug_tracker": self._tag + text})

    def session(self, name: str) -> CvatClient:
        return self.admin

    def ensure(self, groups: Mapping[str, str]) -> None:
        """It makes no account."""

    def delete(self, name: str) -> int:
        return 0
