"""Logging in to a server, and whether it is one that goldseed can use."""

from __future__ import annotations

import re

from goldseed.gold.environment import setting
from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.formats.cvat.labels import Json
from goldseed.seeders.cvat.session import CvatClient, RefusedError
from goldseed.seeders.remote import token_in

OLDEST_SERVER = (2, 54)
SET_AN_ADMIN = "Set CVAT_USERNAME and CVAT_PASSWORD to an admin's."


def log_in(url: str) -> tuple[CvatClient, Json]:
    """A session of the account that the environment names, and that account."""
    username, secret = setting("CVAT_USERNAME"), setting("CVAT_PASSWORD")
    token = None if username and secret else token_in("CVAT_ACCESS_TOKEN")
    if not token and not (username and secret):
        raise InputError(f"there is no login for {url}", "Set CVAT_USERNAME and CVAT_PASSWORD.")
    session = CvatClient(url, username or "the token's account", token)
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
    return session, user


def server_version(admin: CvatClient) -> str:
    """A server that is too old is refused."""
    version: str = admin.get("server/about")["version"]
    if release(version) < OLDEST_SERVER:
        raise UnreachableError(f"it runs CVAT {version}", "goldseed needs 2.54 or later.", path=admin.url)
    return version


def release(version: str) -> tuple[int, ...]:
    """The major and minor number of a version."""
    return tuple(int(number) for number in re.findall(r"\d+", version)[:2])
