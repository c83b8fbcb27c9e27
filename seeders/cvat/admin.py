"""Reaching a server as its admin, and whether it is one that goldseed can use."""

from __future__ import annotations

import re

from goldseed.gold.environment import setting
from goldseed.gold.errors import InputError, UnreachableError
from goldseed.seeders.cvat.session import CvatClient, RefusedError
from goldseed.seeders.remote import token_in

OLDEST_SERVER = (2, 54)
SET_A_LOGIN = "Set CVAT_USERNAME and CVAT_PASSWORD to an admin's."


def admin_session(url: str) -> CvatClient:
    username, secret = setting("CVAT_USERNAME"), setting("CVAT_PASSWORD")
    token = None if username and secret else token_in("CVAT_ACCESS_TOKEN")
    if not token and not (username and secret):
        raise InputError(f"there is no login for {url}", SET_A_LOGIN)
    session = CvatClient(url, "the admin", token)
    try:
        if username and secret:
            session.log_in(username, secret)
        user = session.get("users/self")
    except RefusedError as error:
        given = "CVAT_ACCESS_TOKEN" if token else "CVAT_USERNAME and CVAT_PASSWORD"
        error.mend = "Check the address." if error.status in (404, 405) else f"Check {given}."
        raise
    if not isinstance(user, dict) or "groups" not in user:
        raise UnreachableError("it does not answer as CVAT does", "Check the address.", path=url)
    if "admin" not in user["groups"]:
        problem = f"{user['username']} is not an admin, and goldseed must make accounts and assign work"
        raise UnreachableError(problem, "Log in as a member of the group admin.", path=url)
    return session


def server_version(admin: CvatClient) -> str:
    """A server that is too old is refused."""
    version: str = admin.get("server/about")["version"]
    if release(version) < OLDEST_SERVER:
        raise UnreachableError(f"it runs CVAT {version}", "goldseed needs 2.54 or later.", path=admin.url)
    return version


def release(version: str) -> tuple[int, ...]:
    """The major and minor number of a version."""
    return tuple(int(number) for number in re.findall(r"\d+", version)[:2])
