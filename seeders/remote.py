"""What the seeders of servers have in common."""

from __future__ import annotations

from typing import Any, TypeAlias

from goldseed.gold.environment import setting
from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Shape
from goldseed.gold.state import Project

Json: TypeAlias = dict[str, Any]

KEEPER = ""
"""How a state names the account that owns what a push makes."""


def token_in(variable: str) -> str | None:
    """A token from the environment. An HTTP library would quote a malformed one in its complaint."""
    token = setting(variable)
    if token and not (token.isascii() and token.isprintable()):
        raise InputError(f"{variable} has characters that no token has", "Copy it again.")
    return token


def page_on(server: str | None, address: str) -> str | None:
    """The rest of an address, if it is on that server.

    >>> page_on("http://host:80", "http://HOST:80/tasks/1"), page_on("http://host:80", "http://host:8080/")
    ('/tasks/1', None)
    """
    if server and f"{address}/".lower().startswith(f"{server}/".lower()):
        return address[len(server) :]
    return None


def all_shapes(project: Project) -> list[Shape]:
    """Those of every author's annotations, and of the predictions."""
    return [shape for work in (*project.annotations, *project.predictions) for shape in work.shapes]
