"""The accounts on a server. goldseed's own are in its reserved domain, and known by their short names."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from goldseed.gold.errors import GoldseedError, UnreachableError, truncated_list, unknown, warn
from goldseed.gold.state import SOLVER, Project, State
from goldseed.seeders import accounts
from goldseed.seeders.label_studio.enterprise import Enterprise
from goldseed.seeders.label_studio.session import BrokenError, LabelStudioClient
from goldseed.seeders.remote import KEEPER

_ALLOW_SIGN_UP = "Use a server that lets invited people sign up with a password."


class LabelStudioAccounts:
    """Its methods name accounts as states do: KEEPER, SOLVER, or a simulated person's name."""

    def __init__(self, admin: LabelStudioClient, task: str, saved_by: str | None = None) -> None:
        self._admin, self._saved_by = admin, saved_by
        self._accounts = {KEEPER: accounts.keeper_of(task), SOLVER: accounts.solver_of(task)}
        self._sessions: dict[str, LabelStudioClient] = {}
        self._members: dict[str, Any] = {}

    def email(self, name: str) -> str:
        return accounts.email(self._accounts.get(name, name))

    def password(self, name: str) -> str:
        return accounts.password(self._accounts.get(name, name))

    def refresh(self) -> dict[str, Any]:
        """The user records as they now stand. An account that is not goldseed's goes by its address."""
        names = {self.email(name): name for name in self._accounts}
        suffix = accounts.email("")
        users = [user for user in self._admin.api.users.list() if "@" in user.email]  # not removed ones
        self._members = {names.get(user.email, user.email.removesuffix(suffix)): user for user in users}
        return self._members

    def ids(self) -> dict[str, int]:
        """As of the last `refresh`, since a server is slow to list its users."""
        return {name: user.id for name, user in (self._members or self.refresh()).items()}

    def names(self) -> dict[int, str]:
        """By user id. The account that a grade names with `saved_by` goes by SOLVER too."""
        names = {id: name for name, id in self.ids().items()}
        if self._saved_by:
            users = {user.email.lower(): user.id for user in self._members.values()}
            if self._saved_by.lower() not in users:
                raise unknown("account", self._saved_by, sorted(users))
            names[users[self._saved_by.lower()]] = SOLVER
        return names

    def warn_of_strangers(self, pulled: Iterable[Project], start: State) -> None:
        """Name each account that saved work and is neither the solver's nor a simulated person's."""
        given = {work.author for project in start.projects for work in project.annotations}
        expected = {KEEPER, SOLVER, *start.accounts, *given}
        items: dict[str, set[str]] = {}
        for project in pulled:
            for work in project.annotations:
                if (saver := work.edited_by or work.author) not in expected:
                    items.setdefault(saver, set()).add(work.item)
        for saver, names in items.items():
            address = self._members[saver].email if saver in self._members else saver
            warn(
                f"{address} saved work on {truncated_list(sorted(names), 3)}, and is not the solver's "
                f"account. To count it as the solver's, grade with --saved-by {address}"
            )

    @cached_property
    def enterprise(self) -> Enterprise | None:
        """None on Community."""
        edition = self._admin.api.versions.get().edition
        return None if edition in (None, "Community") else Enterprise(self._admin)

    def require_able(self) -> None:
        """Refuse a token or a server that could not make our accounts."""
        if self.enterprise:
            self.enterprise.require_administrator()
        self.refresh()
        visitor = LabelStudioClient(self._admin.http.url)
        form = visitor.http.get("/user/signup/", params={"token": self._invitation})
        if 'name="password"' not in form.text:  # single sign-on redirects, or shows a button
            raise UnreachableError(f"{visitor.http.url} has no sign-up form with a password", _ALLOW_SIGN_UP)

    def enrol(self, names: Iterable[str]) -> None:
        """See that these people have accounts of ours, which show their names and not their addresses."""
        sessions = {name: self.session(name) for name in names}
        members = self._members if sessions.keys() <= self._members.keys() else self.refresh()
        for name, session in sessions.items():
            if name not in members:
                mend = "Use a token of the server's first organisation, which is the one that sign-ups join."
                raise UnreachableError(f"{self.email(name)} is not in the token's organisation", mend)
            if self.enterprise:
                self.enterprise.give_role(name, members[name].id)
            if name not in self._accounts and not members[name].first_name:
                session.api.users.update(members[name].id, first_name=name)

    def session(self, name: str) -> LabelStudioClient:
        """Logged in to the account, which is made if need be. Only ours has the password that we derive."""
        if name not in self._sessions:
            self._sessions[name] = self._enter(name)
        return self._sessions[name]

    def _enter(self, name: str) -> LabelStudioClient:
        session = LabelStudioClient(self._admin.http.url)
        fields = {"email": self.email(name), "password": self.password(name)}
        if session.submit("/user/login/", fields) or self._sign_up(session, fields):
            return session
        if name in self.refresh():
            mend = "Set GOLDSEED_SECRET to the secret that it was made with, or use another server."
            raise GoldseedError(f"the account {self.email(name)} exists and is someone else's", mend)
        raise UnreachableError(
            f"{session.http.url} would not make the account {self.email(name)}", _ALLOW_SIGN_UP
        )

    def _sign_up(self, session: LabelStudioClient, fields: dict[str, str]) -> bool:
        """As a person would, since an account made through the API could never log in.

        If another command has just made the account, the server refuses the form or answers 500.
        """
        try:
            accepted = session.submit("/user/signup/", fields, {"token": self._invitation})
        except BrokenError:
            if session.submit("/user/login/", fields):
                return True
            raise
        return accepted or session.submit("/user/login/", fields)

    @cached_property
    def _invitation(self) -> str:
        return str(self._admin.api.organizations.invites.get_invite_link().token)
