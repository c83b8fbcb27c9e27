"""The stand-in's projects, labels, guides, tasks and uploads."""

import base64
import io
import uuid
import zipfile
from urllib.parse import quote

from PIL import Image

from tests.seeders.cvat.standin.reviews import add_job, add_quality_settings, background
from tests.seeders.cvat.standin.web import Reply
from tests.seeders.cvat.standin.world import allow, insist, route


def _may_create(world, call):
    role = world.role(call.user, call.organisation)
    allowed = "user" in call.user["groups"] and (call.organisation is None or role not in (None, "worker"))
    allow(allowed or "admin" in call.user["groups"])
    return {"owner": call.user["id"], "assignee": None, "organization": call.organisation, "guide_id": None}


@route("POST", "projects")
def create_project(world, call):
    names = [label["name"] for label in call.json.get("labels", ())]
    insist(len(set(names)) == len(names), ["All label names must be unique"])
    project = world.add("projects", name=call.json["name"], **_may_create(world, call))
    project["bug_tracker"] = call.json.get("bug_tracker", "")
    for label in call.json.get("labels", ()):
        _add_label(world, label, project_id=project["id"])
    add_quality_settings(world, task_id=None, project_id=project["id"])
    return Reply(201, world.shown("projects", project))


def _attribute(world, given):
    values = [part.strip() for value in given["values"] for part in value.split("\n")] or [""]
    return {"default_value": "", **given, "id": world.next_id("attributes"), "values": values}


def _label_fields(world, given):
    attributes = [_attribute(world, one) for one in given.get("attributes", ())]
    looks = {"color": given.get("color") or "#c06060", "type": given.get("type", "any")}
    return {"name": given["name"].strip(), "attributes": attributes, **looks}


def _add_label(world, given, **parent):
    insist(not world.rows("labels", name=given["name"], **parent), ["All label names must be unique"])
    label = world.add("labels", **_label_fields(world, given), **({"project_id": None} | parent))
    joints = given.get("sublabels", ())
    label["sublabels"] = [{"id": world.next_id("labels"), **_label_fields(world, one)} for one in joints]
    for joint in label["sublabels"]:
        svg = label.get("svg", given.get("svg", ""))
        label["svg"] = svg.replace(f'data-label-name="{joint["name"]}"', f'data-label-id="{joint["id"]}"')


@route("PATCH", "(projects|tasks)/#")
def change(world, call, kind, id):
    row, changes = world.row(kind, id), call.json
    allow(world.is_staff(call.user, kind, row))
    if "organization_id" in changes:
        allow(row["owner"] == call.user["id"] or "admin" in call.user["groups"])
        row["organization"] = changes["organization_id"]
        for job in world.rows("jobs", project_id=id):
            job["assignee"] = None
    if "assignee_id" in changes:
        world.check_assignable(call.user, changes["assignee_id"], world.organisation_of(kind, row))
        row["assignee"] = changes["assignee_id"]
    for label in changes.get("labels", ()):
        _add_label(world, label, project_id=id)
    row.update({key: changes[key] for key in ("name", "subset", "bug_tracker") if key in changes})
    return Reply(200, world.shown(kind, row))


@route("DELETE", "(projects|tasks)/#")
def delete(world, call, kind, id):
    row = world.row(kind, id)
    holder = kind == "projects" and row["owner"] != call.user["id"] and "admin" not in call.user["groups"]
    allow(world.is_staff(call.user, kind, row) and not holder)
    world.drop(kind, id=id)
    return Reply(204)


@route("PATCH", "labels/#")
def change_label(world, call, id):
    """Attributes are added and changed, but never removed."""
    label, changes = world.row("labels", id), call.json
    allow(world.is_staff(call.user, "labels", label))
    namesakes = world.rows("labels", project_id=label["project_id"], name=changes.get("name"))
    insist(namesakes in ([], [label]), ["All label names must be unique"])
    label.update({key: changes[key] for key in ("name", "color", "type") if key in changes})
    attributes = {one["name"]: one for one in label["attributes"]}
    for given in changes.get("attributes", ()):
        fresh = _attribute(world, given)
        attributes[given["name"]] = fresh | {"id": attributes.get(given["name"], fresh)["id"]}
    label["attributes"] = list(attributes.values())
    return Reply(200, world.shown("labels", label))


@route("DELETE", "labels/#")
def delete_label(world, call, id):
    """Its shapes go with it, with no warning."""
    allow(world.is_staff(call.user, "labels", world.row("labels", id)))
    world.drop("labels", id=id)
    for job in world.rows("jobs"):
        job["_data"] = {
            kind: [one for one in own if one["label_id"] != id] for kind, own in job["_data"].items()
        }
    return Reply(204)


@route("POST", "guides")
def create_guide(world, call):
    project = world.row("projects", call.json["project_id"])
    allow(world.is_staff(call.user, "projects", project) and "worker" not in call.user["groups"])
    if project["guide_id"]:
        raise Reply(500, b"<h1>Server Error (500)</h1>")
    guide = world.add(
        "guides", task_id=None, project_id=project["id"], markdown=call.json["markdown"].strip()
    )
    project["guide_id"] = guide["id"]
    return Reply(201, world.shown("guides", guide))


@route("PATCH", "guides/#")
def change_guide(world, call, id):
    """Pictures that the new text does not mention are deleted."""
    guide = world.row("guides", id)
    allow(world.is_staff(call.user, "guides", guide) and "worker" not in call.user["groups"])
    guide["markdown"] = call.json["markdown"].strip()
    for asset in world.rows("assets", guide_id=id):
        if asset["uuid"] not in guide["markdown"]:
            world.drop("assets", id=asset["id"])
    return Reply(200, world.shown("guides", guide))


@route("POST", "assets")
def create_asset(world, call):
    (name, content), guide = call.form["file"], world.row("guides", int(call.form["guide_id"][1]))
    allow(world.is_staff(call.user, "guides", guide))
    view = {"uuid": str(uuid.uuid4()), "filename": name, "guide_id": guide["id"]}
    world.add("assets", **view, _content=content)
    return Reply(201, view)


@route("GET", "assets/([0-9a-f-]{36})")
def get_asset(world, call, key):
    for asset in world.rows("assets", uuid=key):
        names = f"filename=\"picture\"; filename*=UTF-8''{quote(asset['filename'])}"
        return Reply(200, asset["_content"], [("Content-Disposition", f"inline; {names}")])
    raise Reply(404, {"detail": "Not found."})


@route("GET", "server/share")
def list_share(world, call):
    allow("worker" not in call.user["groups"])
    folder = world.share / call.query.get("directory", "/").lstrip("/")
    insist(folder.is_dir(), "It is an invalid directory")
    kinds = {path.name: "DIR" if path.is_dir() else "REG" for path in folder.iterdir()}
    return Reply(200, [{"name": name, "type": kind, "mime_type": kind} for name, kind in kinds.items()])


@route("POST", "tasks")
def create_task(world, call):
    given, fields = call.json, _may_create(world, call)
    if project := given.get("project_id"):
        allow(world.is_staff(call.user, "projects", world.row("projects", project)))
        home = world.row("projects", project)["organization"]
        insist(home == call.organisation, ["The task and its project should be in the same organization."])
    fields |= {"subset": given.get("subset", ""), "segment_size": given.get("segment_size", 0), "mode": ""}
    task = world.add("tasks", name=given["name"], project_id=project, **fields, _files={})
    for label in given.get("labels", ()):
        _add_label(world, label, task_id=task["id"])
    add_quality_settings(world, task_id=task["id"], project_id=None)
    return Reply(201, world.shown("tasks", task))


@route("POST", "tasks/#/data")
def add_data(world, call, id):
    task = world.row("tasks", id)
    allow(world.is_staff(call.user, "tasks", task))
    insist(not task["mode"], "Adding more data is not supported")
    if "upload-start" in call.headers:
        return Reply(202)
    if "upload-length" in call.headers:
        task["_upload"] = base64.b64decode(call.headers["upload-metadata"].split()[1]).decode()
        task["_files"][task["_upload"]] = b""
        return Reply(
            201, headers=[("Location", f"http://elsewhere.invalid/api/tasks/{id}/data/1_{uuid.uuid4()}")]
        )
    insist("image_quality" in call.json, {"image_quality": ["This field is required."]})
    return background(world, "create", task, lambda: _ingest(world, task, call.json.get("server_files", ())))


@route("PATCH", "tasks/#/data/1_[0-9a-f-]{36}")
def add_chunk(world, call, id):
    task = world.row("tasks", id)
    if int(call.headers["upload-offset"]) != len(task["_files"][task["_upload"]]):
        raise Reply(409)
    task["_files"][task["_upload"]] += call.body
    return Reply(204)


def _ingest(world, task, shared):
    files = task.pop("_files") | {name: (world.share / name).read_bytes() for name in shared}
    (name, content), *_ = files.items()
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = {member: archive.read(member) for member in archive.namelist()}
    if name.endswith(".mp4"):
        import av

        with av.open(io.BytesIO(content)) as video:
            stream = video.streams.video[0]
            codec = stream.codec_context
            sizes, size, mode = {name: (codec.width, codec.height)}, stream.frames, "interpolation"
    else:
        sizes = {name: Image.open(io.BytesIO(files[name])).size for name in sorted(files)}
        size, mode = len(sizes), "annotation"
    frames = [{"name": name, "width": w, "height": h, "related_files": 0} for name, (w, h) in sizes.items()]
    task.update(mode=mode, size=size, segment_size=task["segment_size"] or size, _frames=frames, _deleted=[])
    for first in range(0, size, task["segment_size"]):
        add_job(world, task, "annotation", first, min(first + task["segment_size"], size) - 1)


@route("GET", "tasks/#/data/meta")
def get_meta(world, call, id):
    task = world.row("tasks", id)
    allow(world.is_staff(call.user, "tasks", task))
    fields = {"size": task["size"], "frames": task["_frames"], "deleted_frames": task["_deleted"]}
    return Reply(
        200, fields | {"chapters": None, "image_quality": 70, "chunks_updated_date": "2026-01-01T00:00:00Z"}
    )


@route("PATCH", "tasks/#/data/meta")
def delete_frames(world, call, id):
    allow(world.is_staff(call.user, "tasks", world.row("tasks", id)))
    world.row("tasks", id)["_deleted"] = call.json["deleted_frames"]
    return get_meta(world, call, id)
