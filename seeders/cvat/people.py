"""Accounts: the task's keeper and solver, and the simulated people whom all tasks share.

An account is goldseed's if its e-mail address is, since that is the one thing that it cannot change.
"""

from __future__ import annotations

from collections.abc import Mapping

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.state import SOLVER, State
from goldseed.seeders.accounts import DOMAIN, email, keeper_of, password, solver_of
from goldseed.seeders.cvat.session import CvatClient, RefusedError, thread_map
from goldseed.seeders.remote import KEEPER

_SHORTEST_USERNAME = 5


def solver_group(start: State) -> str:
    """The least global group that serves: a `worker` annotates and edits labels, a `user` also creates."""
    creates = (
        not start.projects
        or any(SOLVER in (one.owner, *one.members) for one in start.organisations)
        or any(one.owner == SOLVER for one in start.projects)
        or any(task.assignee == SOLVER for one in start.projects for task in block_of(one).tasks)
    )
    return "user" if creates else "worker"


class CvatAccounts:
    """Its methods name accounts as a state does."""

    def __init__(self, admin: CvatClient, task: str) -> None:
        self.admin = admin
        self._usernames = {KEEPER: keeper_of(task), SOLVER: solver_of(task)}
        self._users: list[Json] = []
        self._sessions: dict[str, CvatClient] = {}

    def refresh(self) -> None:
        # Users cannot be searched by e-mail address.
        self._users = self.admin.every("users")

    def username(self, name: str) -> str:
        return self._usernames.get(name, name)

    def find(self, name: str) -> Json | None:
        address = email(self.username(name)).lower()
        return next((user for user in self._users if user["email"].lower() == address), None)

    def id(self, name: str) -> int:
        if user := self.find(name):
            return int(user["id"])
        raise InputError(f"the account {self.username(name)} is gone", "Push again, with --reset.")

    def assignee_id(self, name: str) -> int | None:
        return self.id(name) if name else None

    def name(self, user: Json | None) -> str:
        """The name of an account that the server has given in brief."""
        if user is None:
            return ""
        address = next((one["email"] for one in self._users if one["id"] == user["id"]), "")
        username, _, domain = address.partition("@")
        if domain != DOMAIN:
            # Brackets are not allowed in usernames, so a stranger is never taken for one of ours.
            return f"({user['username']})" if user["username"] == SOLVER else str(user["username"])
        return next((name for name, own in self._usernames.items() if own == username), str(username))

    def owned(self, kind: str) -> list[Json]:
        """The projects, tasks or organizations of the keeper and the solver, oldest first."""
        owners = [user["username"] for name in (KEEPER, SOLVER) if (user := self.find(name))]
        lists = thread_map(lambda owner: self.admin.every(kind, owner=owner), owners)
        return sorted((one for found in lists for one in found), key=lambda one: one["id"])

    def session(self, name: str) -> CvatClient:
        if name not in self._sessions:
            self._sessions[name] = self._log_in(name)
        return self._sessions[name]

    def _log_in(self, name: str) -> CvatClient:
        username = self.username(name)
        session = CvatClient(self.admin.url, username)
        try:
            session.log_in((self.find(name) or {}).get("username", username), password(username))
        except RefusedError as error:
            mend = "If another secret made it, set GOLDSEED_SECRET to that one, or delete the account."
            raise UnreachableError(f"cannot log in as {username}", mend, path=self.admin.url) from error
        return session

    def ensure(self, groups: Mapping[str, str]) -> None:
        """See that these accounts exist, each in its global group."""
        self.refresh()
        taken = {user["username"].lower(): user for user in self._users}
        for name in groups:
            if taken.get(self.username(name).lower()) not in (None, self.find(name)):
                problem = f"somebody else has the account {self.username(name)}, which this task needs"
                raise InputError(problem, "Rename that account, or use another server.", path=self.admin.url)
        if missing := [name for name in groups if not self.find(name)]:
            refusals = thread_map(self._register, missing)
            self.refresh()
            for name, refusal in zip(missing, refusals, strict=True):
                # Another task's push may have made a shared account in the meantime.
                if refusal and not self.find(name):
                    raise refusal
        thread_map(lambda name: self._settle(name, groups[name]), groups)

    def _register(self, name: str) -> RefusedError | None:
        username = self.username(name)
        session, secret = CvatClient(self.admin.url, username), password(username)
        # Only an admin can give a short name, and only to an account that exists.
        first = username if len(username) >= _SHORTEST_USERNAME else f"{username}-goldseed"
        form = {"username": first, "email": email(username), "password1": secret, "password2": secret}
        try:
            reply = session.post("auth/register", form)
        except RefusedError as refusal:
            refusal.mend = "goldseed needs a server that lets new accounts register."
            return refusal
        if reply.get("email_verification_required"):
            problem = "this server verifies e-mail addresses, and goldseed's accounts have no mailbox"
            raise UnreachableError(problem, "Set its ACCOUNT_EMAIL_VERIFICATION to none.", path=session.url)
        if session.signed_in:
            self._sessions[name] = session
        return None

    def _settle(self, name: str, group: str) -> None:
        user, wanted = self.find(name) or {}, {"username": self.username(name), "groups": [group]}
        if changes := {key: value for key, value in wanted.items() if user.get(key) != value}:
            user |= self.admin.patch(f"users/{self.id(name)}", changes)

    def delete(self, name: str) -> int:
        """Delete an account if it exists. Returns how many were deleted."""
        self._sessions.pop(name, None)
        if user := self.find(name):
            self.admin.delete(f"users/{user['id']}")
            self._users.remove(user)
        return int(user is not None)
