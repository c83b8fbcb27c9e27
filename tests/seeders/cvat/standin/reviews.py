"""The stand-in's jobs, annotations, issues, quality control and exports.

Reports and exports are worked out by goldseed's own code, so only a real server puts those to the test.
"""

import copy
from urllib.parse import unquote

from goldseed.gold.formats.cvat.annotations import KINDS, from_wire
from goldseed.gold.formats.cvat.quality import accuracy, random_frames
from goldseed.gold.formats.cvat.reading import TaskContent, assembled
from goldseed.gold.formats.cvat_exports import exported
from goldseed.gold.items import Item
from goldseed.gold.settings.cvat import CvatTask, Export
from goldseed.gold.state import Project
from goldseed.seeders.cvat.scheme import Scheme
from tests.seeders.cvat.standin.web import Reply
from tests.seeders.cvat.standin.world import allow, insist, route

_POINTS = {
    "rectangle": (4, 4),
    "ellipse": (4, 4),
    "polygon": (6, None),
    "polyline": (4, None),
    "points": (2, None),
}
_SHAPE_DEFAULTS = {"occluded": False, "outside": False, "z_order": 0, "rotation": 0.0}
_COUNTS = (
    "frame_count",
    "frame_share",
    "validation_frame_share",
    "valid_count",
    "ds_count",
    "gt_count",
    "total_count",
    "precision",
    "recall",
    "total_frames",
    "validation_frames",
    "conflict_count",
    "warning_count",
    "error_count",
)


def background(world, action, row, work):
    """The work is done at once, but the first look at its record finds it still under way."""
    key = f"action={action}&target_id={row['id']}&n={world.next_id('keys')}"
    try:
        outcome = {"status": "finished", "message": "", **(work() or {})}
    except OSError as error:
        outcome = {"status": "failed", "message": f"Traceback:\n{type(error).__name__}: {error}"}
    world.add("requests", key=key, _outcomes=[{"status": "started", "message": ""}, outcome])
    return Reply(202, {"rq_id": key})


@route("GET", "requests/([^/]+)")
def get_request(world, call, key):
    outcomes = world.rows("requests", key=unquote(key))[0]["_outcomes"]
    outcome = outcomes.pop(0) if len(outcomes) > 1 else outcomes[0]
    operation = {"type": "create:task", "target": "task"}
    return Reply(
        200, outcome | {"id": unquote(key), "operation": operation, "created_date": "2026-01-01T00:00:00Z"}
    )


def add_job(world, task, type, first, last):
    fields = {
        "task_id": task["id"],
        "project_id": task["project_id"],
        "start_frame": first,
        "stop_frame": last,
    }
    status = {"assignee": None, "stage": "annotation", "state": "new", "parent_job_id": None}
    return world.add("jobs", type=type, **fields, **status, _data={kind: [] for kind in KINDS})


@route("POST", "jobs")
def create_ground_truth(world, call):
    given, task = call.json, world.row("tasks", call.json["task_id"])
    role = world.role(call.user, world.organisation_of("tasks", task))
    allow(world.is_staff(call.user, "tasks", task) and "worker" not in (role, *call.user["groups"]))
    insist(given["type"] == "ground_truth", ["Unexpected job type"])
    insist("_truth" not in task, ["It cannot have more than 1 GT job"])
    task["_truth"] = given.get("frames") or random_frames(
        task["size"], given["frame_count"], given.get("random_seed")
    )
    return Reply(201, world.shown("jobs", add_job(world, task, "ground_truth", 0, task["size"] - 1)))


@route("GET", "tasks/#/validation_layout")
def get_layout(world, call, id):
    allow(world.is_staff(call.user, "tasks", world.row("tasks", id)))
    return Reply(200, {"mode": "gt", "validation_frames": world.row("tasks", id)["_truth"]})


@route("PATCH", "jobs/#")
def change_job(world, call, id):
    """Its assignee may set the state alone. A new stage resets the state."""
    job, changes = world.row("jobs", id), call.json
    allow(world.is_staff(call.user, "jobs", job) and changes.keys() <= {"assignee", "stage", "state"})
    allow(
        changes.keys() <= {"state"} or world.is_staff(call.user, "tasks", world.row("tasks", job["task_id"]))
    )
    world.check_assignable(call.user, changes.get("assignee"), world.organisation_of("jobs", job))
    states = ("new", "in progress", "completed", "rejected")
    insist(changes.get("state", "new") in states, {"state": ["It is not a valid choice."]})
    job.update(({"state": "new"} if changes.get("stage", job["stage"]) != job["stage"] else {}) | changes)
    return Reply(200, world.shown("jobs", job))


def _scope(world, call, kind, id):
    """The jobs whose annotations make up a job's, a task's or a project's."""
    row = world.row(kind, id)
    allow(world.is_staff(call.user, kind, row))
    return [row] if kind == "jobs" else world.rows("jobs", type="annotation", **{f"{kind[:-1]}_id": id})


def _labels(world, job):
    parent = "project_id" if job["project_id"] else "task_id"
    return world.rows("labels", **{parent: job[parent]})


def _stored(world, given, labels, kind, label=None):
    """As the server does, it checks ids and the number of points, and nothing else."""
    label = label or labels.get(given["label_id"])
    insist(label, [f"label_id `{given.get('label_id')}` is invalid"])
    specs = {spec["id"] for spec in label["attributes"]}
    values = [one | {"value": str(one["value"])} for one in given.get("attributes", ())]
    insist(all(one["spec_id"] in specs for one in values), ["A spec_id is invalid"])
    least, most = _POINTS.get(given.get("type"), (0, None))
    insist(least <= len(given.get("points", ())) <= (most or 1e9), {kind: [{"points": ["Invalid length."]}]})
    insist(given.get("rotation", 0) >= 0, {kind: [{"rotation": ["It must be 0 or more."]}]})
    stored = (_SHAPE_DEFAULTS if "type" in given else {}) | given | {"attributes": values}
    stored["id"] = given.get("id") or world.next_id("annotations")
    if "label_id" in given:
        stored = {"group": None, "source": "manual"} | stored
    if "shapes" in given:
        stored["shapes"] = [_stored(world, one, labels, kind, label) for one in given["shapes"]]
    if "label_id" in given and kind not in ("tags", "elements"):
        joints = {joint["id"]: joint for joint in label.get("sublabels", ())}
        stored["elements"] = [_stored(world, one, joints, "elements") for one in given.get("elements", ())]
    return stored


def _with_defaults(wire, labels):
    given = {value["spec_id"] for one in (wire, *wire.get("shapes", ())) for value in one["attributes"]}
    specs = (spec for spec in labels[wire["label_id"]]["attributes"] if spec["id"] not in given)
    return wire | {
        "attributes": [
            *({"spec_id": s["id"], "value": s["default_value"]} for s in specs),
            *wire["attributes"],
        ]
    }


def _annotations(world, jobs):
    labels = {label["id"]: label for job in jobs[:1] for label in _labels(world, job)}
    return {
        kind: [_with_defaults(one, labels) for job in jobs for one in job["_data"][kind]] for kind in KINDS
    }


@route("GET", "(tasks|jobs)/#/annotations")
def get_annotations(world, call, kind, id):
    return Reply(200, {"version": 0, **_annotations(world, _scope(world, call, kind, id))})


@route("PUT|PATCH", "(tasks|jobs)/#/annotations")
def write_annotations(world, call, kind, id):
    """Through a task, a shape that is on none of its frames is dropped without a word."""
    jobs, action, body = _scope(world, call, kind, id), call.query.get("action"), call.json
    labels = {label["id"]: label for label in _labels(world, jobs[0])}
    sent = {name: [_stored(world, one, labels, name) for one in body.get(name, ())] for name in KINDS}
    for job, name in ((job, name) for job in jobs for name in KINDS):
        ids = {one["id"] for one in sent[name]}
        kept = [one for one in job["_data"][name] if action and one["id"] not in ids]
        own = [
            one
            for one in sent[name]
            if kind == "jobs" or job["start_frame"] <= one["frame"] <= job["stop_frame"]
        ]
        job["_data"][name] = kept + own * (action != "delete")
    return Reply(200, {"version": 0, **sent})


@route("POST", "issues")
def create_issue(world, call):
    given = call.json
    allow(world.is_staff(call.user, "jobs", world.row("jobs", given["job"])))
    insist(given.get("message"), {"message": ["This field is required."]})
    place = {"job": given["job"], "frame": given["frame"], "position": [*map(float, given["position"])]}
    issue = world.add("issues", **place, owner=call.user["id"], assignee=None, resolved=False)
    world.add("comments", issue=issue["id"], owner=call.user["id"], message=given["message"].strip())
    return Reply(201, world.shown("issues", issue))


@route("PATCH", "issues/#")
def resolve_issue(world, call, id):
    issue = world.row("issues", id)
    allow(world.is_staff(call.user, "issues", issue))
    issue["resolved"] = call.json["resolved"]
    return Reply(200, world.shown("issues", issue))


@route("POST", "comments")
def create_comment(world, call):
    allow(world.is_staff(call.user, "issues", world.row("issues", call.json["issue"])))
    made = world.add(
        "comments", issue=call.json["issue"], owner=call.user["id"], message=call.json["message"].strip()
    )
    return Reply(201, world.shown("comments", made))


def add_quality_settings(world, **parent):
    """From 2.74, in the form that cvat-sdk's models describe."""
    if int(world.version.split(".")[1]) < 74:
        values = {"iou_threshold": 0.4, "low_overlap_threshold": 0.8}
        values |= {"target_metric": "accuracy", "target_metric_threshold": 0.7}
    else:
        base = {"enabled": False, "iou_threshold": 0.4, "metric": "accuracy", "required_score": 0.7}
        types = ("tag", "rectangle", "polygon")
        values = {"requirements": [world.add("requirements", annotation_type=one, **base) for one in types]}
    world.add("quality/settings", **parent, inherit=True, **values)


@route("PATCH", "quality/settings/#")
def change_quality(world, call, id):
    settings = world.row("quality/settings", id)
    allow(world.is_staff(call.user, "quality/settings", settings))
    settings.update({key: value for key, value in call.json.items() if key in settings})
    return Reply(200, settings)


@route("PATCH", "quality/settings/requirements/#")
def change_requirement(world, call, id):
    world.row("requirements", id).update(call.json)
    return Reply(200, world.row("requirements", id))


def _content(world, task, jobs):
    scheme = Scheme(_labels(world, jobs[0]))
    items = [Item(one["name"], one["width"], one["height"]) for one in task["_frames"]]
    if task["mode"] == "interpolation":
        items = [items[0].but(media="video", frames=task["size"])]
    wire = scheme.with_names(copy.deepcopy(_annotations(world, jobs)))
    return TaskContent(
        CvatTask(task["name"], subset=task["subset"]), items, from_wire(wire, items, scheme.labels)
    )


@route("POST", "quality/reports")
def create_report(world, call):
    task = world.row("tasks", call.json["task_id"])
    truth = world.rows("jobs", task_id=task["id"], type="ground_truth", stage="acceptance", state="completed")
    insist(truth, ["Quality reports require a Ground Truth job at the acceptance stage, completed"])
    right, done = (_content(world, task, jobs) for jobs in (truth, _scope(world, call, "tasks", task["id"])))
    (settings,) = world.rows("quality/settings", task_id=task["id"])
    if settings["inherit"] and task["project_id"]:
        (settings,) = world.rows("quality/settings", project_id=task["project_id"])
    boxes = settings["requirements"][1] if "requirements" in settings else settings
    names = [right.items[frame].name for frame in task["_truth"]]
    figure = accuracy(((right.shapes[name], done.shapes[name]) for name in names), boxes["iou_threshold"])
    summary = dict.fromkeys(_COUNTS, 0) | {"conflicts_by_type": {}, "accuracy": figure}
    if "requirements" in settings:
        summary = {
            "requirements": {"items": [{"metric": boxes["metric"], "score": figure}] * boxes["enabled"]}
        }
    world.add("quality/reports", task_id=task["id"], target="task", summary=summary)
    return background(world, "calculate", task, lambda: None)


@route("POST", "(projects|tasks|jobs)/#/dataset/export")
def export(world, call, kind, id):
    jobs = _scope(world, call, kind, id)
    tasks = {job["task_id"]: [one for one in jobs if one["task_id"] == job["task_id"]] for job in jobs}
    contents = [_content(world, world.row("tasks", task), own) for task, own in tasks.items()]
    project = assembled(Project("", Scheme(_labels(world, jobs[0])).labels), contents)
    wanted = Export("", call.query["format"], images=call.query.get("save_images", "").lower() == "true")
    file = world.add("exports", _content=exported(project, wanted))
    address = f"http://elsewhere.invalid/api/{kind}/{id}/dataset/download?rq_id={file['id']}"
    return background(world, "export", file, lambda: {"result_url": address})


@route("GET", "(projects|tasks|jobs)/#/dataset/download")
def download(world, call, kind, id):
    _scope(world, call, kind, id)
    return Reply(200, world.row("exports", int(call.query["rq_id"]))["_content"])
