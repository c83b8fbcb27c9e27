"""The stand-in's accounts and organisations."""

import secrets

from tests.seeders.cvat.standin.web import Reply
from tests.seeders.cvat.standin.world import DATE, allow, insist, route


def _signed_in(world, user, status, body):
    key = secrets.token_hex(8)
    world.keys[key] = user["id"]
    cookies = [("Set-Cookie", f"{name}={key}; Path=/") for name in ("sessionid", "csrftoken")]
    return Reply(status, body | {"key": key}, cookies)


@route("POST", "auth/login", anonymous=True)
def log_in(world, call):
    name = {key: call.json[key] for key in ("username", "email") if key in call.json}
    users = world.rows("users", **name, _password=call.json["password"])
    insist(users, {"non_field_errors": ["Unable to log in with provided credentials."]})
    return _signed_in(world, users[0], 200, {})


@route("POST", "auth/register", anonymous=True)
def register(world, call):
    insist("username" in call.json, {"username": ["This field is required."]})
    username, email = call.json["username"], call.json["email"]
    insist(len(username) >= 5, {"username": ["Ensure this field has at least 5 characters."]})
    insist(not world.rows("users", username=username), {"username": ["That username exists already."]})
    insist(not world.rows("users", email=email), {"email": ["That address is registered already."]})
    user = world.add_user(username, email, call.json["password1"], "user")
    return _signed_in(
        world, user, 201, {"username": username, "email": email, "email_verification_required": False}
    )


@route("POST", "auth/access_tokens")
def create_token(world, call):
    key = secrets.token_hex(8)
    world.keys[key] = call.user["id"]
    return Reply(201, {"id": world.next_id("tokens"), "name": call.json["name"], "value": key})


@route("GET", "server/about", anonymous=True)
def about(world, call):
    texts = dict.fromkeys(("name", "description", "subtitle", "logo_url"), "stand-in")
    return Reply(200, texts | {"version": world.version})


@route("GET", "users/self")
def own_user(world, call):
    return Reply(200, world.shown("users", call.user))


@route("PATCH", "users/#")
def change_user(world, call, id):
    user, changes = world.row("users", id), call.json
    allow("admin" in call.user["groups"] or (user is call.user and "groups" not in changes))
    insist(call.user["is_staff"] or "groups" not in changes, ["Got unknown fields: {'groups'}"])
    insist("email" not in changes, {"email": ["It cannot be changed."]})
    insist(
        world.rows("users", username=changes.get("username")) in ([], [user]), {"username": ["It is taken."]}
    )
    fields = ("username", "first_name", "last_name", "groups", "is_staff")
    user.update({key: changes[key] for key in fields if key in changes})
    return Reply(200, world.shown_to(call.user, "users", user))


@route("DELETE", "users/#")
def delete_user(world, call, id):
    """What the account made stays behind, with no owner."""
    allow(world.can_see(call.user, "users", world.row("users", id)))
    world.drop("users", id=id)
    world.drop("memberships", user=id)
    return Reply(204)


@route("POST", "organizations")
def create_organisation(world, call):
    slug = call.json["slug"]
    allow("worker" not in call.user["groups"])
    insist(len(slug) <= 16, {"slug": ["Ensure this field has no more than 16 characters."]})
    insist(not world.rows("organizations", slug=slug), {"slug": ["That slug exists already."]})
    made = world.add("organizations", slug=slug, name=call.json.get("name", ""), owner=call.user["id"])
    _add_member(world, made["id"], call.user, "owner", None)
    return Reply(201, world.shown("organizations", made))


def _add_member(world, organisation, user, role, key):
    active = key is None or not world.confirm_invitations
    fields = {"organization": organisation, "user": user["id"], "role": role, "invitation": key}
    return world.add("memberships", **fields, is_active=active)


@route("DELETE", "organizations/#")
def delete_organisation(world, call, id):
    """Its projects stay behind, as personal ones."""
    allow("admin" in call.user["groups"] or world.row("organizations", id)["owner"] == call.user["id"])
    world.drop("organizations", id=world.row("organizations", id)["id"])
    for row in (*world.rows("projects", organization=id), *world.rows("tasks", organization=id)):
        row["organization"] = None
    return Reply(204)


@route("POST", "invitations")
def invite(world, call):
    users, organisation = world.rows("users", email=call.json["email"]), call.organisation
    if not users or organisation is None:
        raise Reply(500, "Email backend is not configured.")
    allow(world.is_staff(call.user, "organizations", world.row("organizations", organisation)))
    insist(
        not world.rows("memberships", organization=organisation, user=users[0]["id"]), ["A member already."]
    )
    made = _add_member(world, organisation, users[0], call.json["role"], secrets.token_hex(32))
    about = {"id": organisation, "slug": world.row("organizations", organisation)["slug"]}
    view = {"key": made["invitation"], "role": made["role"], "user": made["user"], "owner": call.user["id"]}
    return Reply(
        201,
        world.shown(
            "", view | {"organization": organisation, "organization_info": about, "created_date": DATE}
        ),
    )


@route("POST", "invitations/([0-9a-f]{64})/accept")
def accept(world, call, key):
    (membership,) = world.rows("memberships", invitation=key)
    allow(membership["user"] == call.user["id"])
    insist(not membership["is_active"], "Your invitation is already accepted.")
    membership["is_active"] = True
    return Reply(200, {"organization_slug": world.row("organizations", membership["organization"])["slug"]})


@route("PATCH", "memberships/#")
def change_role(world, call, id):
    membership = world.row("memberships", id)
    allow(world.is_staff(call.user, "memberships", membership))
    membership["role"] = call.json["role"]
    return Reply(200, world.shown("memberships", membership))
