"""Organisations and their members."""

from __future__ import annotations

from collections.abc import Iterator

from goldseed.gold.errors import InputError
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.state import SOLVER, Organisation
from goldseed.seeders.accounts import email
from goldseed.seeders.cvat.people import CvatAccounts
from goldseed.seeders.cvat.session import CvatClient


def read_organisation(people: CvatAccounts, found: Json) -> Organisation:
    """Those who have yet to accept their invitation are not members."""
    members = {}
    for membership in people.admin.every("memberships", org=found["slug"]):
        if membership["is_active"] and membership["role"] != "owner":
            members[people.name(membership["user"])] = membership["role"]
    return Organisation(found["slug"], found["name"], people.name(found["owner"]), members)


def write_organisation(people: CvatAccounts, author: CvatClient, wanted: Organisation) -> None:
    """Create it if need be, and give each member the role. An admin cannot create one for another owner."""
    if not any(organisation["slug"] == wanted.slug for organisation in people.owned("organizations")):
        if people.admin.every("organizations", slug=wanted.slug):
            problem = f"somebody else has the organisation {wanted.slug}, which this task needs"
            raise InputError(problem, "Rename that one, or use another server.", path=author.url)
        author.post("organizations", {"slug": wanted.slug, "name": wanted.name})
    memberships = people.admin.every("memberships", org=wanted.slug)
    present = {people.name(membership["user"]): membership for membership in memberships}
    inside = author.within(wanted.slug)
    for name, role in wanted.members.items():
        if name not in present:
            inside.post("invitations", {"email": email(people.username(name)), "role": role})
        elif present[name]["role"] != role:
            inside.patch(f"memberships/{present[name]['id']}", {"role": role})
    list(accept_invitations(people, wanted.slug))


def accept_invitations(people: CvatAccounts, slug: str) -> Iterator[str]:
    """Have goldseed's own accounts accept, on a server that waits for that. Yields those who did."""
    for membership in people.admin.every("memberships", org=slug):
        name = people.name(membership["user"])
        if not membership["is_active"] and membership["invitation"] and people.find(name):
            people.session(name).post(f"invitations/{membership['invitation']}/accept")
            yield "the solver" if name == SOLVER else name
