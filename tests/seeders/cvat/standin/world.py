"""The stand-in's tables, who may do what with them, and how each row is shown."""

import itertools
from collections import defaultdict

from tests.seeders.cvat.standin.web import Reply

ROUTES = []
DATE = "2026-01-01T00:00:00Z"
ADMIN = ("admin", "a stand-in's password")


def route(method, pattern, *, anonymous=False):
    """Registers `handler(world, call, *parts of the path)`. A # in the pattern stands for an id."""

    def register(handler):
        ROUTES.append((method, f"/api/{pattern.replace('#', '([0-9]+)')}/?", handler, anonymous))
        return handler

    return register


def allow(condition):
    if not condition:
        raise Reply(403, {"detail": "You do not have permission to perform this action."})


def insist(condition, complaint):
    if not condition:
        raise Reply(400, complaint)


class World:
    """A row's keys that start with an underscore are never shown."""

    def __init__(self, share, version):
        self.share, self.version = share, version
        self.confirm_invitations = False
        self.tables = defaultdict(dict)
        self.keys = {}
        self._ids = defaultdict(lambda: itertools.count(1))
        self.add_user(ADMIN[0], "admin@example.com", ADMIN[1], "admin")

    def next_id(self, kind):
        return next(self._ids[kind])

    def add(self, kind, **fields):
        row = {"id": self.next_id(kind), **fields}
        self.tables[kind][row["id"]] = row
        return row

    def add_user(self, username, email, password, group):
        names = {"username": username, "first_name": "", "last_name": "", "email": email}
        return self.add("users", **names, groups=[group], is_staff=group == "admin", _password=password)

    def row(self, kind, id):
        if id not in self.tables[kind]:
            raise Reply(404, {"detail": "Not found."})
        return self.tables[kind][id]

    def rows(self, kind, **wanted):
        return [row for row in self.tables[kind].values() if all(row.get(k) == v for k, v in wanted.items())]

    def drop(self, kind, **wanted):
        for row in self.rows(kind, **wanted):
            del self.tables[kind][row["id"]]
            for child, key in _CHILDREN.get(kind, ()):
                self.drop(child, **{key: row["id"]})

    def lineage(self, kind, row):
        """The row, then all that it lies in, up to its project."""
        yield row
        for parent, key in _PARENTS.get(kind, ()):
            if row.get(key) is not None:
                yield from self.lineage(parent, self.row(parent, row[key]))
                return

    def organisation_of(self, kind, row):
        return row["id"] if kind == "organizations" else list(self.lineage(kind, row))[-1].get("organization")

    def role(self, user, organisation):
        found = self.rows("memberships", organization=organisation, user=user["id"], is_active=True)
        return found[0]["role"] if found else None

    def is_staff(self, user, kind, row):
        """Admins, an organisation's maintainers, and members who own or hold the row or what it lies in."""
        organisation = self.organisation_of(kind, row)
        role = self.role(user, organisation)
        if "admin" in user["groups"] or role in ("owner", "maintainer"):
            return True
        holders = {one.get(key) for one in self.lineage(kind, row) for key in ("owner", "assignee")}
        return user["id"] in holders and (organisation is None or role is not None)

    def can_see(self, user, kind, row):
        if kind == "users":
            return "admin" in user["groups"] or row is user
        if kind in ("organizations", "memberships") and self.role(user, self.organisation_of(kind, row)):
            return True
        if kind in ("labels", "guides"):
            jobs = self.rows("jobs", project_id=row["project_id"]) if row["project_id"] else ()
            if any(self.is_staff(user, "jobs", job) for job in jobs):
                return True
        return self.is_staff(user, kind, row)

    def check_assignable(self, user, assignee, organisation):
        """Outside an organisation, only an admin can assign anybody else."""
        allow(assignee in (None, user["id"]) or "admin" in user["groups"] or self.role(user, organisation))
        if assignee is not None and assignee not in self.tables["users"]:
            raise Reply(500, b"<h1>Server Error (500)</h1>")

    def shown(self, kind, row):
        view = {key: value for key, value in row.items() if not key.startswith("_")}
        view |= {key: self._brief(view[key]) for key in ("owner", "assignee", "user") if key in view}
        if kind in ("projects", "tasks"):
            view |= dict.fromkeys(("organization", "organization_id"), self.organisation_of(kind, row))
        if kind in ("projects", "tasks", "jobs"):
            view["labels"] = {"url": "http://127.0.0.1/api/labels"}
        if kind in _CHILDREN and kind != "organizations":
            child, key = _CHILDREN[kind][0]
            view[child] = {"count": len(self.rows(child, **{key: row["id"]})), "url": "http://127.0.0.1/api"}
        if kind == "tasks":
            states = [(job["stage"], job["state"]) for job in self.rows("jobs", task_id=row["id"])]
            validating = sum(stage == "validation" for stage, _ in states)
            view["jobs"] |= {"completed": states.count(("acceptance", "completed")), "validation": validating}
        return view

    def shown_to(self, user, kind, row):
        """Only staff are shown others' addresses and groups, whatever their own group."""
        return self._brief(row["id"]) if kind == "users" and not user["is_staff"] else self.shown(kind, row)

    def _brief(self, id):
        user = self.tables["users"].get(id)
        return user and {key: user[key] for key in ("id", "username", "first_name", "last_name")}


_SETTINGS, _REPORTS = "quality/settings", "quality/reports"
_CHILDREN = {
    "projects": [(kind, "project_id") for kind in ("tasks", "labels", "guides", _SETTINGS)],
    "tasks": [(kind, "task_id") for kind in ("jobs", "labels", _SETTINGS, _REPORTS)],
    "jobs": [("issues", "job")],
    "issues": [("comments", "issue")],
    "organizations": [("memberships", "organization")],
}
_PARENTS = {
    "tasks": [("projects", "project_id")],
    "jobs": [("tasks", "task_id")],
    "issues": [("jobs", "job")],
    "comments": [("issues", "issue")],
    **dict.fromkeys(
        ("labels", "guides", _SETTINGS, _REPORTS), (("tasks", "task_id"), ("projects", "project_id"))
    ),
}
