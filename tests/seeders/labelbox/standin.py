"""A stateful stand-in for Labelbox on loopback, which the real SDK talks to.

It follows the SDK's requests and Labelbox's documentation. It has not been held against Labelbox.
"""

import json
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from statistics import fmean

import shapely

MEMBERS = ("admin", "solver", "ana", "ben", "chen", "stranger")


class Refusal(Exception):
    """A GraphQL error's code and message."""


def email(name):
    return f"{name}@sandbox.test"


def default_workflow():
    kinds = ("initial_labeling_task", "initial_rework_task", "review_task", "done", "send_to_rework")
    routes = ((0, "if", 2), (1, "if", 2), (2, "if", 3), (2, "else", 4))
    return {
        "nodes": [{"id": kind, "definitionId": kind, "position": {"x": 0, "y": 0}} for kind in kinds],
        "edges": [
            {
                "id": f"{a}-{b}",
                "source": kinds[a],
                "target": kinds[b],
                "sourceHandle": by,
                "targetHandle": "in",
            }
            for a, by, b in routes
        ],
    }


class Workspace:
    """Each method answers the GraphQL field, or the pair of fields, that it is named after."""

    def __init__(self):
        self.url, self.me, self._ids = "", None, count(1)
        self.things, self.files, self.rows, self.uploads = {}, {}, {}, 0
        self.members = {name: self.new("user", email=email(name)) for name in MEMBERS}
        self.org_roles = dict.fromkeys(MEMBERS, "None") | {"admin": "Admin", "stranger": "Admin"}
        self.memberships = {}
        """For project-based members, whose role in the organisation is None: their role by project and id."""
        self.moving = []
        self.groups = {"one": ["ana"], "two": ["ana", "ben"]}

    def new(self, kind, **fields):
        number = next(self._ids)
        time = f"{datetime.now(UTC) + timedelta(milliseconds=number):%Y-%m-%dT%H:%M:%S.%fZ}"
        thing = {"id": f"{kind}{number:06}", "kind": kind, "createdAt": time, "maker": self.me, **fields}
        self.things[thing["id"]] = thing
        return thing

    def every(self, kind, **fields):
        alike = (one for one in self.things.values() if one["kind"] == kind)
        return [one for one in alike if all(one.get(name) == value for name, value in fields.items())]

    def get(self, v, kind):
        id = v.get(f"{kind}Id") or next((one for one in v.values() if str(one).startswith(kind)), None)
        if id not in self.things:
            raise Refusal("RESOURCE_NOT_FOUND", f"no such {kind}")
        return self.things[id]

    def file(self, content):
        self.files[name := f"/files/{next(self._ids)}"] = content
        return self.url + name

    def read(self, url):
        return json.loads(self.files[url.removeprefix(self.url)])

    def task(self, **fields):
        done = {"status": "COMPLETE", "type": "task", "name": "task"}
        return self.new("task", **done | fields)

    def organization(self, v):
        return {"id": "org1", "name": "Sandbox"}

    def organization_users(self, v):
        return list(self.members.values())

    def user(self, v):
        return self.members[self.me]

    def user_createdTasks(self, v):
        return [one for one in self.every("task", maker=self.me) if one["id"] in v.values()]

    def user_orgRole(self, v):
        (name,) = (name for name, user in self.members.items() if user["id"] in v.values())
        return {"id": self.org_roles[name], "name": self.org_roles[name]}

    def setProjectMembership(self, v):
        self.memberships[v["projectId"], v["userId"]] = v["roleId"]
        return self.get(v, "user")

    def check_access(self, variables):
        """A project-based member sees only the projects that they are assigned to."""
        for project in re.findall(r"project\d{6}", str(variables)):
            if self.org_roles[self.me] == "None" and (project, self.user({})["id"]) not in self.memberships:
                raise Refusal("AUTHORIZATION_ERROR", "not a member of the project")

    def roles(self, v):
        return [{"id": name, "name": name} for name in ("None", "Labeler", "Reviewer", "Project lead")]

    def userGroupsV2(self, v):
        def group(id, names):
            users = [self.members[name] for name in names]
            members = {
                "nodes": users,
                "userGroupRoles": [{"userId": u["id"], "roleId": "Reviewer"} for u in users],
            }
            return {"id": id, "name": id, "color": "9EC5FF", "projects": {"nodes": []}, "members": members}

        return {"nodes": [group(*one) for one in self.groups.items()]}

    def datasets(self, v):
        return [one for one in self.every("dataset") if one["name"] in v.values()]

    def createDataset(self, v):
        return self.new("dataset", **v)

    def updateDataset(self, v):
        dataset = self.things.pop(self.get(v, "dataset")["id"])
        self.rows = {key: row for key, row in self.rows.items() if row["dataset_id"] != dataset["id"]}
        return dataset

    def uploadFile(self, v):
        self.uploads += 1
        return {"url": self.file(v["file"])}

    def upsertDataRows(self, v):
        for chunk in self.read(v["manifestUri"])["chunk_uris"]:
            for row in (one["payload"] for one in self.read(chunk)):
                if row["row_data"].startswith(self.url):
                    self.rows.setdefault(row["global_key"], row | {"id": f"row{next(self._ids)}"})
        return self.task(type="adv-upsert-data-rows") | {"status": "IN_PROGRESS"}

    def dataRowsForGlobalKeys(self, v):
        return {"jobId": self.new("job", keys=v["globalKeys"])["id"]}

    def dataRowsForGlobalKeysResult(self, v):
        keys = self.get(v, "job")["keys"]
        data = {
            "fetchedDataRows": [{"id": self.rows.get(key, {"id": ""})["id"]} for key in keys],
            "notFoundGlobalKeys": [key for key in keys if key not in self.rows],
            "accessDeniedGlobalKeys": [],
        }
        return {"jobStatus": "COMPLETE", "data": data}

    def queryAllDataRowsHaveBeenProcessed(self, v):
        return {"allDataRowsHaveBeenProcessed": True}

    def upsertOntology(self, v):
        return self.new("ontology", **v["data"] | {"normalized": json.loads(v["data"]["normalized"])})

    def ontologies(self, v):
        return {
            "nodes": [one for one in self.every("ontology") if v["search"].lower() in one["name"].lower()]
        }

    def ontology_createdBy(self, v):
        return self.members[self.get(v, "ontology")["maker"]]

    def ontology_projects(self, v):
        return self.every("project", attached=self.get(v, "ontology")["id"])

    def delete_ontology(self, id):
        if self.every("project", attached=id):
            return 400, {"message": "The ontology is in use"}
        return (204, None) if self.things.pop(id, None) else (404, {"message": "Not found"})

    def createProject(self, v):
        return self.new("project", workflow=default_workflow(), queued={}, **v)

    def projects(self, v):
        return self.every("project")

    def project(self, v):
        return self.get(v, "project")

    def updateProject(self, v):
        project = self.project(v)
        if v["deleting"]:
            return self.things.pop(project["id"])
        project.update({name: value for name, value in v.items() if name == "isConsensusEnabled"})
        return project

    def project_createdBy(self, v):
        return self.members[self.project(v)["maker"]]

    def project_labelCount(self, v):
        return len(self.project_labels(v))

    def project_labelingFrontend(self, v):
        return {"id": "editor", "name": "Editor"}

    def project_connectOntology(self, v):
        self.project(v)["attached"] = self.get(v, "ontology")["id"]
        return {}

    def project_ontology(self, v):
        return self.things.get(self.project(v).get("attached"))

    def project_createBatchV2(self, v):
        project, asked = self.project(v), v["batchInput"]
        keys, consensus = asked["globalKeys"], asked["consensusSettings"]
        if self.every("batch", parent=project["id"], name=asked["name"]):
            raise Refusal("RESOURCE_CONFLICT", "a batch has that name")
        if any(key in project["queued"] or key not in self.rows for key in keys):
            raise Refusal("MALFORMED_REQUEST", "rows are unknown, or in the project already")
        batch = self.new(
            "batch", parent=project["id"], name=asked["name"], size=len(keys), consensusSettingsJson=consensus
        )
        shared = sorted(keys)[: round(len(keys) * consensus["coveragePercentage"])] if consensus else ()
        for key in keys:
            project["queued"][key] = {
                "batch_id": batch["id"],
                "priority": asked["priority"],
                "workflow_status": "TO_LABEL",
                "consensus_expected_label_count": consensus["numberOfLabels"] if key in shared else 1,
            }
        return {"batch": batch, "failedDataRowIds": []}

    def project_batches(self, v):
        return {"nodes": self.every("batch", parent=self.project(v)["id"]), "pageInfo": {"endCursor": None}}

    def project_taskQueues(self, v):
        """A move shows only after the queues have been looked at, as Labelbox's own tests poll for it."""
        statuses = [row["workflow_status"] for row in self.project(v)["queued"].values()]
        while self.moving:
            row, row["workflow_status"] = self.moving.pop()
        return [
            {"id": name, "queueType": f"MANUAL_{name}_QUEUE", "dataRowCount": statuses.count(f"IN_{name}")}
            for name in ("REWORK", "REVIEW")
        ]

    def project_createBulkAddRowsToQueueTask(self, v):
        rows = self.project(v)["queued"]
        self.moving += [(rows[key], f"IN_{v['queueId']}") for key in v["dataRowIdentifiers"]["ids"]]
        return {"taskId": self.task()["id"]}

    def projectWorkflow(self, v):
        project = self.project(v)
        times = dict.fromkeys(("createdAt", "updatedAt"), project["createdAt"])
        return {"projectId": project["id"], "config": project["workflow"], **times}

    def updateProjectWorkflow(self, v):
        self.project(v["input"])["workflow"] = v["input"]["config"]
        return self.projectWorkflow(v["input"])

    def _import(self, kind, v):
        project, lines = self.project(v), [json.loads(line) for line in v["file"].splitlines()]
        scheme = self.project_ontology(v)["normalized"]
        names = {one["name"] for one in (*scheme["tools"], *scheme["classifications"])}
        bad = [one for one in lines if one["name"] not in names or _key(one) not in project["queued"]]
        errors = "\n".join(json.dumps({"errors": f"cannot import {one['name']}"}) for one in bad)
        urls = {"inputFileUrl": self.file(v["file"]), "errorFileUrl": self.file(errors.encode())}
        job = self.new(kind, parent=project["id"], name=v["name"], state="FINISHED", project=project, **urls)
        return job | {"state": "RUNNING"}, [one for one in lines if one not in bad]

    def _job(self, kind, v):
        if found := self.every(kind, parent=v["projectId"], name=v["name"]):
            return found[0]
        raise Refusal("RESOURCE_NOT_FOUND", "no such import")

    def createLabelImport(self, v):
        job, lines = self._import("import", v)
        for key in dict.fromkeys(map(_key, lines)):
            self.new(
                "label", parent=v["projectId"], key=key, lines=[one for one in lines if _key(one) == key]
            )
            self.project(v)["queued"][key]["workflow_status"] = "DONE"
        return job

    def labelImport(self, v):
        return self._job("import", v)

    def createModelAssistedLabelingPredictionImport(self, v):
        return self._import("prelabels", v)[0]

    def modelAssistedLabelingPredictionImport(self, v):
        return self._job("prelabels", v)

    def modelAssistedLabelingPredictionImports(self, v):
        return self.every("prelabels", parent=v["projectId"])

    def project_labels(self, v):
        labels = self.every("label", parent=self.project(v)["id"])
        return [one for one in labels if v["by"] in (None, self.members[one["maker"]]["id"])]

    def project_issues(self, v):
        issues = self.every("issue", parent=self.project(v)["id"], status=v["where"]["status"])
        return {"nodes": issues, "nextCursor": None}

    def review(self, key, action, reason="", by="solver", status="Open"):
        """What the web application records of Approve or Reject, for which the API has no call."""
        (project,), self.me = self.every("project"), by
        step = {"action": action, "created_at": self.new("step")["createdAt"], "created_by": email(by)}
        project["queued"][key].setdefault("workflow_history", []).insert(0, step)
        if reason:
            issue = self.new("issue", parent=project["id"], content=reason, status=status, friendlyId="I-1")
            issue.update(
                dataRowId=self.rows[key]["id"], createdBy=self.user({}), updatedAt=issue["createdAt"]
            )

    def createBenchmark(self, v):
        self.get(v, "label")["isBenchmarkReference"] = True
        return self.new("benchmark")

    def exportDataRowsInProject(self, v):
        project = self.project(v["input"]["filters"])
        labels, lines = self.every("label", parent=project["id"]), []
        for key, details in reversed(project["queued"].items()):
            own = [_exported(one, v["input"]["params"]) for one in labels if one["key"] == key]
            row = {name: self.rows[key][name] for name in ("id", "external_id", "global_key")}
            lines.append(
                {"data_row": row, "projects": {project["id"]: {"labels": own, "project_details": details}}}
            )
        text = "".join(json.dumps(line) + "\n" for line in lines).encode()
        task = self.task(type="export-data-rows", file=self.file(text), size=len(text), count=len(lines))
        return {"taskId": task["id"], "isStreamable": True}

    def task_exportMetadataHeader(self, v):
        task = self.things[v["where"]["id"]]
        return (
            {"totalSize": task["size"], "totalLines": task["count"]} if v["streamType"] == "RESULT" else None
        )

    def task_exportFileFromOffset(self, v):
        task = self.things[v["where"]["id"]]
        spans = {
            "offsets": {"start": 0, "end": task["size"] - 1},
            "lines": {"start": 0, "end": task["count"] - 1},
        }
        return {"file": task["file"], **spans}

    def performance(self, project):
        labels, queued = self.every("label", parent=project), self.things[project]["queued"]
        shared = [one for one in labels if queued[one["key"]]["consensus_expected_label_count"] > 1]
        rows = []
        for name in sorted({one["maker"] for one in labels}):
            pairs = [(a, b) for a in shared if a["maker"] == name for b in shared if a["key"] == b["key"]]
            scores = [_overlap(a, b) for a, b in pairs if a is not b]
            who = {"userId": self.members[name]["id"], "projectId": project, "email": "masked"}
            rows.append(dict.fromkeys(_FIGURES, 0) | who | {"avgConsensusAgreement": fmean(scores or [0])})
        return 200, {"total": len(rows), "data": rows}

    def graphql(self, query, variables):
        self.check_access(variables)
        bare = re.sub(r"\([^()]*\)", "", query)
        root, inner = re.search(r"\{\s*(\w+)\s*\{\s*(?:id\s+(?=batches))?(\w+)", bare).groups()
        nested = hasattr(self, f"{root}_{inner}")
        by = re.search(r'createdBy: \{id: "(\w+)"', query)
        extra = {"deleting": "deleted: true" in query, "by": by and by[1]} if "roject" in root else {}
        answer = getattr(self, f"{root}_{inner}" if nested else root)({**(variables or {}), **extra})
        if isinstance(answer, list) and (page := re.search(r"skip: (\d+),? first: (\d+)", query)):
            answer = answer[int(page[1]) :][: int(page[2])]
        answer = _selected(answer, dict.fromkeys(re.findall(r"\w+", bare)))
        return {root: {inner: answer} if nested else answer}


_FIGURES = (
    "labelsCreated", "labelsSkipped", "memberTotalTime", "labelingTimeSubmitted", "labelingTimeSkipped",
    "reviewsReceived", "reviewTimeAll", "reworkTimeAll", "avgTimePerLabel", "avgReviewTimeAll",
    "avgReworkTimeAll", "avgBenchmarkAgreement", "reworkPercentage", "approvalPercentage",
)  # fmt: skip
_JSON_FIELDS = ("normalized", "config", "consensusSettingsJson")


def _selected(value, asked):
    """The fields that a query names, as null where the stand-in keeps none."""
    if isinstance(value, list):
        return [_selected(one, asked) for one in value]
    if not isinstance(value, dict):
        return value
    kept = {name: value[name] for name in value if name in asked}
    return asked | {
        name: one if name in _JSON_FIELDS else _selected(one, asked) for name, one in kept.items()
    }


def _key(line):
    return line["dataRow"]["globalKey"]


def _feature(line):
    """An import's line as an export has it."""
    feature = {"feature_id": line.get("uuid", ""), "name": line["name"]}
    if answer := line.get("answer"):
        key = {str: "text_answer", dict: "radio_answer", list: "checklist_answers"}[type(answer)]
        return feature | {key: {"content": answer} if isinstance(answer, str) else answer}
    outline = {
        name.replace("bbox", "bounding_box"): line[name]
        for name in line.keys() & {"bbox", "polygon", "point"}
    }
    return feature | outline | {"classifications": [_feature(one) for one in line["classifications"]]}


def _exported(label, params):
    performance = {"performance_details": {"skipped": label.get("skipped", False)}}
    return {
        **(performance if params["includePerformanceDetails"] else {}),
        "id": label["id"],
        "label_details": {"created_at": label["createdAt"], "created_by": email(label["maker"])},
        "annotations": {
            "objects": [_feature(one) for one in label["lines"] if "answer" not in one],
            "classifications": [_feature(one) for one in label["lines"] if "answer" in one],
        },
    }


def _overlap(*labels):
    """The IoU of two labels' first boxes."""
    boxes = (next(line["bbox"] for line in label["lines"] if "bbox" in line) for label in labels)
    one, other = (
        shapely.box(b["left"], b["top"], b["left"] + b["width"], b["top"] + b["height"]) for b in boxes
    )
    return (one & other).area / (one | other).area


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            status, reply = self.outcome(self.server.workspace, body)
        content = reply if isinstance(reply, bytes) else b"" if reply is None else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer

    def outcome(self, space, body):
        if self.path.startswith("/files/"):
            return 200, space.files[self.path]
        space.me = self.headers["Authorization"].removeprefix("Bearer key-of-")
        if space.me not in space.members:
            return 401, {"errors": [{"message": "no", "extensions": {"code": "AUTHENTICATION_ERROR"}}]}
        if self.command == "GET":
            return space.performance(self.path.split("/")[-2])
        request = (
            _request(self.headers["Content-Type"], body) if body else {"query": "mutation deleteOntology"}
        )
        kind, name = re.match(r"\s*(\w+)\s+(\w+)", request["query"]).groups()
        fault = self.server.fault(kind, name)
        if fault == 429:
            return 429, {"message": "You have exceeded the rate limit"}
        try:
            if self.command == "DELETE":
                result = space.delete_ontology(self.path.split("/")[-1])
            else:
                result = 200, {"data": space.graphql(request["query"], request["variables"])}
        except Refusal as refusal:
            result = 200, {"errors": [{"message": refusal.args[1], "extensions": {"code": refusal.args[0]}}]}
        return (fault, b"Bad Gateway") if fault else result


def _request(content_type, body):
    if "boundary=" not in content_type:
        return json.loads(body)
    parts = body.split(b"--" + content_type.partition("boundary=")[2].encode())[1:-1]
    contents = [part.partition(b"\r\n\r\n")[2][:-2] for part in parts]
    request = json.loads(contents[0])
    request["variables"]["file"] = contents[-1]
    return request


@contextmanager
def stand_in(monkeypatch):
    """Yields the server, with both of the SDK's endpoints and every key set for it.

    `server.fault(kind, operation)` may return 429, which refuses a request, or a 5xx, which loses its reply.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
    server.request_queue_size = 64  # the SDK uploads on twenty threads
    server.server_bind()
    server.server_activate()
    server.workspace, server.lock, server.fault = Workspace(), threading.Lock(), lambda kind, name: None
    url = server.workspace.url = f"http://127.0.0.1:{server.server_port}"
    variables = {
        "ENDPOINT": f"{url}/graphql", "REST_ENDPOINT": f"{url}/api/v1", "APP_URL": url, "SANDBOX": "Sandbox",
        "SOLVER": email("solver"), "API_KEY": "key-of-admin",
        **{f"API_KEY_{name.upper()}": f"key-of-{name}" for name in MEMBERS},
    }  # fmt: skip
    for name, value in variables.items():
        monkeypatch.setenv(f"LABELBOX_{name}", value)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
