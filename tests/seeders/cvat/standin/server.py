"""A stateful stand-in for a CVAT server: the endpoints that goldseed and a solver use, with their rights."""

import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookies import SimpleCookie

from tests.seeders.cvat.standin import accounts, projects, reviews  # noqa: F401 (they register their routes)
from tests.seeders.cvat.standin.web import Reply, Request, serving
from tests.seeders.cvat.standin.world import ROUTES, World, allow, route

_KINDS = (
    "(users|organizations|memberships|projects|tasks|jobs|labels|issues|comments|guides"
    "|quality/settings|quality/reports)"
)
_PLAIN_FILTERS = {"name", "slug", "username", "target", "type", "stage", "state"}


@dataclass
class Call(Request):
    user: dict | None = None
    organisation: int | None = None


@route("GET", _KINDS + "/#")
def get_one(world, call, kind, id):
    allow(world.can_see(call.user, kind, world.row(kind, id)))
    return Reply(200, world.shown_to(call.user, kind, world.row(kind, id)))


@route("GET", _KINDS)
def get_list(world, call, kind):
    """Ten to a page and newest first, unless told otherwise."""
    query = call.query
    rows = [row for row in world.rows(kind) if _listed(world, call, kind, row)]
    rows = [row for row in rows if all(_passes(world, kind, row, key, value) for key, value in query.items())]
    if kind != "labels" and query.get("sort") != "id":
        rows.reverse()
    page, size = int(query.get("page", 1)), int(query.get("page_size", "10").replace("all", "100000"))
    results = [world.shown_to(call.user, kind, row) for row in rows[(page - 1) * size : page * size]]
    if page > 1 and not results:
        raise Reply(404, {"detail": "Invalid page."})
    more = f"http://127.0.0.1{call.path}?page={page + 1}" if page * size < len(rows) else None
    return Reply(200, {"count": len(rows), "next": more, "previous": None, "results": results})


def _listed(world, call, kind, row):
    if call.organisation is None:
        return world.can_see(call.user, kind, row)
    if kind == "users":
        return world.role(row, call.organisation) and world.role(call.user, call.organisation)
    return world.organisation_of(kind, row) == call.organisation and world.can_see(call.user, kind, row)


def _passes(world, kind, row, key, value):
    if key in ("owner", "assignee"):
        return world.tables["users"].get(row[key], {}).get("username") == value
    if kind == "labels" and key in ("task_id", "job_id"):
        parent = world.row(key.replace("_id", "s"), int(value))
        return (
            row["project_id"] == parent["project_id"] if row["project_id"] else row["task_id"] == parent["id"]
        )
    if key.endswith("_id"):
        return any(int(value) in (one.get(key), one.get(key[:-3])) for one in world.lineage(kind, row))
    return key not in _PLAIN_FILTERS or row[key] == value


def _user(world, request):
    if "authorization" in request.headers:
        key = request.headers["authorization"].split()[-1]
    else:
        cookies = SimpleCookie(request.headers.get("cookie", ""))
        key = cookies["sessionid"].value if "sessionid" in cookies else None
        if key in world.keys and request.method != "GET" and request.headers.get("x-csrftoken") != key:
            raise Reply(403, {"detail": "CSRF Failed: CSRF token missing."})
    return world.tables["users"].get(world.keys.get(key))


def _organisation(world, request):
    slug = request.query.get("org") or request.headers.get("x-organization")
    if slug and not world.rows("organizations", slug=slug):
        raise Reply(404, {"detail": f"{slug} organization does not exist."})
    return world.rows("organizations", slug=slug)[0]["id"] if slug else None


def _answer(world, request):
    if request.headers.get("accept") == "application/json":
        raise Reply(406, {"detail": "Could not satisfy the request Accept header."})
    for methods, pattern, handler, anonymous in ROUTES:
        if request.method in methods.split("|") and (found := re.fullmatch(pattern, request.path)):
            user = None if anonymous else _user(world, request)
            if user is None and not anonymous:
                raise Reply(401, {"detail": "Authentication credentials were not provided."})
            call = Call(**vars(request), user=user, organisation=_organisation(world, request))
            return handler(world, call, *(int(part) if part.isdigit() else part for part in found.groups()))
    raise Reply(404, {"detail": f"The stand-in has no {request.method} {request.path}."})


@contextmanager
def standing_in(share, version="2.54.1"):
    """Yields the stand-in's address and its world."""
    world, lock = World(share, version), threading.Lock()

    def answer(request):
        with lock:
            try:
                return _answer(world, request)
            except Reply as refusal:
                return refusal

    with serving(answer) as url:
        yield url, world
