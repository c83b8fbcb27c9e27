"""All use of the SDK's client: where it points, how long it waits, and what its errors become.

Left alone, the SDK sends a mutation again after a 5xx, which makes twins, gives up at a 429, and waits
for some things for ever.
"""

from __future__ import annotations

import json
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeVar

import httpx

from goldseed.gold.environment import setting
from goldseed.gold.errors import GoldseedError, InputError, TransientError, UnreachableError
from goldseed.seeders import accounts
from goldseed.seeders.remote import Json, token_in
from goldseed.seeders.retrying import busy_error, poll, retried

T = TypeVar("T")

KEY, SANDBOX = "LABELBOX_API_KEY", "LABELBOX_SANDBOX"
DEADLINE = 600.0
"""Seconds for one of Labelbox's jobs: an upload, an import or an export."""
_REQUEST_SECONDS = 60.0
_UNSAFE = re.compile(rb'"query": "(?:\\n|\s)*mutation (?!UploadFile|exportDataRows)')


def endpoints() -> dict[str, str]:
    """The SDK's arguments for another Labelbox than the public one, or none."""
    names = {"endpoint": "LABELBOX_ENDPOINT", "rest_endpoint": "LABELBOX_REST_ENDPOINT"}
    given = {key: url for key, name in names.items() if (url := accounts.server_address(None, name))}
    if len(given) == 1:
        mend = "Set both or neither: the other would send your key to the public Labelbox."
        raise InputError(f"only one of {' and '.join(names.values())} is set", mend)
    if given and not given["endpoint"].endswith("/graphql"):
        raise InputError("LABELBOX_ENDPOINT does not end in /graphql", "Give the GraphQL endpoint.")
    return given


def app_url() -> str:
    """The web application's address. No request is sent there."""
    return accounts.server_address(None, "LABELBOX_APP_URL") or "https://app.labelbox.com"


def key_variable(member: str) -> str:
    return f"{KEY}_{re.sub(r'[^A-Z0-9]', '_', member.upper())}"


class LabelboxClient:
    """One member's client, in the sandbox unless it is only to read. Use it within `translated`."""

    def __init__(self, variable: str = KEY, *, read_only: bool = False) -> None:
        places, key, sandbox = endpoints(), token_in(variable), setting(SANDBOX)
        if key is None:
            raise InputError(f"{variable} is not set", "Set it to an API key from the workspace's settings.")
        if sandbox is None and not read_only:
            mend = "Set it to the name or id of the one organisation that goldseed may write to."
            raise InputError(f"{SANDBOX} is not set", mend)
        from labelbox import Client

        for name in ("labelbox", "lbox"):  # all that they log is reported here as errors, or is expected
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.client: Any = Client(key, **places)
        self.client.connection.send = partial(_send_with_retry, self.client.connection.send)
        self.organisation = self.client.get_organization()
        if not read_only and sandbox not in (self.organisation.name, self.organisation.uid):
            problem = f"{variable} is a key of {self.organisation.name!r}, and {SANDBOX} names {sandbox!r}"
            raise InputError(problem, "Use a key of the sandbox organisation.")

    @cached_property
    def user(self) -> Any:
        return self.client.get_user()

    @cached_property
    def users(self) -> dict[str, Any]:
        """The organisation's members, by id."""
        return {user.uid: user for user in self.organisation.users()}

    def assign(self, user: Any, project: Any, role: str) -> None:
        """Give a project-based member a role in a project."""
        found = self.client.get_roles().get(role)
        if found is None or user.org_role() is None:  # the SDK cannot assign a member whose role is null
            problem = f"{user.email} cannot be given the role {role} in a project"
            raise GoldseedError(problem, "Give that member a role in the whole workspace instead.")
        user.upsert_project_role(project, found)

    @cached_property
    def groups(self) -> dict[str, set[str]]:
        """The ids of each user group's members, by the group's id."""
        from labelbox.schema.user_group import UserGroup

        groups = UserGroup.get_user_groups(self.client)
        return {group.id: {member.user.uid for member in group.members} for group in groups}

    def group_of(self, size: int) -> str:
        for id, members in self.groups.items():
            if len(members) == size:
                return id
        problem = f"{self.organisation.name} has no user group whose members number exactly {size}"
        limits = "Groups take only project-based members, and may need a paid plan."
        raise GoldseedError(problem, f"Make one in the workspace's settings. {limits}")


def _send_with_retry(send: Callable[..., Any], request: Any, **options: Any) -> Any:
    """Send a request, and again after a 429 or, if that can make no twin, after a 5xx."""
    options["timeout"] = options.get("timeout") or _REQUEST_SECONDS
    safe = request.method in ("GET", "POST") and not _UNSAFE.search(request.body or b"")

    def attempt() -> Any:
        try:
            response = send(request, **options)
        except OSError as error:
            problem = f"Labelbox did not answer at {request.url.partition('?')[0]} ({type(error).__name__})"
            raise TransientError(problem, "Check the network and the endpoints.") from error
        status = response.status_code
        if status == 429 or status >= 500:
            raise busy_error(f"Labelbox answered {status}", status, response.headers)
        return response

    return retried(attempt, repeatable=safe)


@contextmanager
def translated() -> Iterator[None]:
    """Turn the SDK's errors into ours, and keep its remarks on alpha features to itself."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            yield
    except GoldseedError:
        raise
    except Exception as error:
        if (ours := _explained(error)) is None:
            raise
        raise ours from None


def _explained(error: BaseException | None) -> GoldseedError | None:
    """The SDK wraps errors in others, so the innermost one that is known speaks."""
    if error is None or isinstance(error, GoldseedError):
        return error
    if inner := _explained(error.__context__):
        return inner
    name, package = type(error).__name__, type(error).__module__.partition(".")[0]
    if name in ("AuthenticationError", "AuthorizationError"):
        return UnreachableError(f"Labelbox refused a key: {error}", "Check it, and its member's role.")
    if package == "requests" and isinstance(error, OSError) and not isinstance(error, ValueError):
        return TransientError(f"a file could not be fetched from Labelbox ({name})")  # its address is secret
    if package in ("lbox", "labelbox"):
        return UnreachableError(f"Labelbox said: {str(error)[:300]}")
    return None


def until(what: str, outcome: Callable[[], T | None]) -> T:
    """Wait for one of Labelbox's jobs, until the outcome is true."""
    too_late = UnreachableError(f"Labelbox took over {DEADLINE:g} seconds to {what}", "Try again later.")
    return poll(outcome, DEADLINE, too_late)


def finish(what: str, task: Any) -> None:
    """Wait for one of the SDK's tasks. Its own wait ends in silence, whatever became of the task."""

    def ended() -> bool:
        if task.status == "IN_PROGRESS":
            task.refresh()
        return bool(task.status != "IN_PROGRESS")

    until(what, ended)
    if task.status != "COMPLETE":
        raise UnreachableError(f"Labelbox failed to {what}", "Its notifications page says why.")


def download(url: str | None) -> list[Json]:
    """The lines of an NDJSON file whose address Labelbox gave. It takes no key."""
    if not url:
        return []
    try:
        reply = httpx.get(url, timeout=_REQUEST_SECONDS, follow_redirects=True).raise_for_status()
        return [json.loads(line) for line in reply.text.split("\n") if line.strip()]
    except (httpx.HTTPError, ValueError) as error:
        raise TransientError(f"a file could not be fetched from Labelbox ({type(error).__name__})") from None
