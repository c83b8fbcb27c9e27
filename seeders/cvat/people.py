"""Accounts: the task's keeper and solver, and the simulated people whom all tasks share.

An account is goldseed's if its e-mail address is, since that is the one thing that it cannot change.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from operator import itemgetter

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.state import SOLVER, State
from goldseed.seeders.accounts import DOMAIN, email, keeper_of, password, solver_of
from goldseed.seeders.cvat.admin import SET_AN_ADMIN
from goldseed.seeders.cvat.session import CvatClient, RefusedError, thread_map
from goldseed.seeders.remote import KEEPER

_SHORTEST_USERNAME = 5
_OPEN_REGISTRATION = "goldseed needs a server that lets new accounts register."


def solver_group(start: State) -> str:
    """The least global group that serves: a `worker` annotates and edits labels, a `user` also creates."""
    creates = (
        not start.projects
        or any(SOLVER in (organisation.owner, *organisation.members) for organisation in start.organisations)
        or any(project.owner == SOLVER for project in start.projects)
        or any(task.assignee == SOLVER for project in start.projects for task in block_of(project).tasks)
    )
    return "user" if creates else "worker"


class CvatAccounts:
    """Its methods name accounts as a state does."""

    def __init__(self, admin: CvatClient, task: str) -> None:
        self.admin = admin
        self._usernames = {KEEPER: keeper_of(task), SOLVER: solver_of(task)}
        self._names = {KEEPER, SOLVER}
        self._users: list[Json] = []
        self._is_staff = True
        self._sessions: dict[str, CvatClient] = {}

    def rights(self) -> str:
        """In words, for `seed doctor`. It raises an error if they are too few for any push."""
        if not self.admin.signed_in:
            return "admin's token: can grade, cannot push"
        try:
            CvatClient(self.admin.url).post("auth/register", {})
        except RefusedError as refusal:
            if refusal.status != 400:  # which is the answer to an empty form where anybody may register
                refusal.mend = _OPEN_REGISTRATION
                raise
        self.refresh()
        return "admin" if self._is_staff else "admin, but not staff: solvers get the group user, not worker"

    def require_writer(self) -> None:
        if not self.admin.signed_in:  # even a token that may write
            raise InputError("CVAT lets no access token change accounts, so one can only grade", SET_AN_ADMIN)

    def require_able(self, start: State) -> None:
        """Refuse a task that this login cannot push."""
        self.require_writer()

    def refresh(self, *others: str) -> None:
        """List the users again, since they cannot be searched by address. `others` are simulated people."""
        users = self.admin.every("users")
        self._is_staff = all("email" in user for user in users)
        self._names.update(others)
        if not self._is_staff:  # only staff are shown addresses and groups
            addresses = self._addresses_by_login()
            users = [user | {"email": addresses.get(user["id"], "")} for user in users]
        self._users = users

    def _addresses_by_login(self) -> dict[int, str]:
        """Those of our accounts that exist, by id. Nobody else has the passwords that goldseed derives."""
        addresses = {}
        for name in self._names:
            with suppress(RefusedError):
                addresses[self._signed_in(name).get("users/self")["id"]] = email(self.username(name))
        return addresses

    def username(self, name: str) -> str:
        return self._usernames.get(name, name)

    def find(self, name: str) -> Json | None:
        address = email(self.username(name)).lower()
        return next((user for user in self._users if user["email"].lower() == address), None)

    def present(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if self.find(name))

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
        address = next((known["email"] for known in self._users if known["id"] == user["id"]), "")
        username, _, domain = address.partition("@")
        if domain != DOMAIN:
            # Brackets are not allowed in usernames, so a stranger is never taken for one of ours.
            return f"({user['username']})" if user["username"] == SOLVER else str(user["username"])
        return next((name for name, own in self._usernames.items() if own == username), str(username))

    def owned(self, kind: str) -> list[Json]:
        """The projects, tasks or organizations of the keeper and the solver, oldest first."""
        owners = [user["username"] for name in (KEEPER, SOLVER) if (user := self.find(name))]
        lists = thread_map(lambda owner: self.admin.every(kind, owner=owner), owners)
        return sorted(chain(*lists), key=itemgetter("id"))

    def owner_name(self, user: Json | None) -> str:
        return self.name(user)

    def login(self) -> tuple[str, str | None]:
        """The solver's username and password."""
        return self.username(SOLVER), password(self.username(SOLVER))

    def project_fields(self) -> Json:
        """What a new project needs, besides its owner, for `owned` to find it."""
        return {}

    def read_mark(self) -> str:
        self.refresh()
        keeper = self.find(KEEPER)
        return keeper["last_name"] if keeper else ""

    def write_mark(self, text: str) -> None:
        self.admin.patch(f"users/{self.id(KEEPER)}", {"last_name": text})

    def session(self, name: str) -> CvatClient:
        try:
            return self._signed_in(name)
        except RefusedError as error:
            problem = f"cannot log in as {self.username(name)}"
            mend = "If another secret made it, set GOLDSEED_SECRET to that one, or delete the account."
            raise UnreachableError(problem, mend, path=self.admin.url) from error

    def _signed_in(self, name: str) -> CvatClient:
        if name not in self._sessions:
            username = self.username(name)
            session = CvatClient(self.admin.url, username)
            session.log_in(email(username), password(username), by="email")  # it may have been renamed
            self._sessions[name] = session
        return self._sessions[name]

    def ensure(self, groups: Mapping[str, str]) -> None:
        """See that these accounts exist, each in its global group."""
        self.refresh(*groups)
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
            refusal.mend = _OPEN_REGISTRATION
            return refusal
        if reply.get("email_verification_required"):
            problem = "this server verifies e-mail addresses, and goldseed's accounts have no mailbox"
            raise UnreachableError(problem, "Set its ACCOUNT_EMAIL_VERIFICATION to none.", path=session.url)
        if session.signed_in:
            self._sessions[name] = session
        return None

    def _settle(self, name: str, group: str) -> None:
        user = self.find(name) or {}
        wanted: Json = {"username": self.username(name)} | ({"groups": [group]} if self._is_staff else {})
        if changes := {key: value for key, value in wanted.items() if user.get(key) != value}:
            user |= self.admin.patch(f"users/{self.id(name)}", changes)

    def delete(self, name: str) -> int:
        """Delete an account if it exists. Returns how many were deleted."""
        self._sessions.pop(name, None)
        if user := self.find(name):
            self.admin.delete(f"users/{user['id']}")
            self._users.remove(user)
        return int(user is not None)
