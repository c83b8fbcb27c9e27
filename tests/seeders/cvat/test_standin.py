"""Holding the stand-in, and the seeder's requests, against the real server's schema and recorded answers."""

import json
import re

import jsonschema
import pytest
import yaml

from goldseed.seeders.accounts import password
from tests.seeders.cvat import exercises
from tests.seeders.cvat.fixtures import stand_in
from tests.seeders.cvat.relay import relaying
from tests.seeders.cvat.rig import Rig, listed
from tests.seeders.cvat.test_faults import everything

# The schema leaves out the chunks of an upload, and the download that an export's record points to.
UNLISTED = re.compile(r"/data/1_[0-9a-f-]{36}$|/dataset/download$")


def as_json_schema(node, closed):
    """OpenAPI 3.0's dialect as JSON Schema. If `closed`, a field that it does not declare is an error."""
    if isinstance(node, list):
        return [as_json_schema(one, closed) for one in node]
    if not isinstance(node, dict):
        return node
    plain = {key: as_json_schema(value, closed) for key, value in node.items()}
    if closed and "properties" in node and node.get("type") == "object":
        plain["additionalProperties"] = False
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") is True else plain


class Contract:
    def __init__(self, path):
        self.api = yaml.load(path.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.components = as_json_schema(self.api["components"], closed=True)

    def operation(self, request):
        for template in sorted(self.api["paths"], key=lambda path: path.count("{")):
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template.rstrip("/")), request.path.rstrip("/")):
                return self.api["paths"][template][request.method.lower()]
        raise AssertionError(f"the schema has no {request.path}")

    def complaints(self, content, body):
        schemas = [one["schema"] for kind, one in content.get("content", {}).items() if "json" in kind]
        schema = {**as_json_schema(schemas[0], closed=True), "components": self.components} if schemas else {}
        best = jsonschema.exceptions.best_match(jsonschema.Draft7Validator(schema).iter_errors(body))
        return [f"{best.json_path}: {best.message[:200]}"] if best else []

    def breaches(self, request, reply):
        operation, found = self.operation(request), []
        declared = {parameter["name"] for parameter in operation.get("parameters", ())}
        found += [f"no parameter {name}" for name in request.query.keys() - declared]
        if request.body.startswith(b"{"):
            found += self.complaints(operation["requestBody"], request.json)
        if "json" in reply.headers.get("content-type", ""):
            found += self.complaints(operation["responses"][str(reply.status_code)], reply.json())
        return [f"{request.method} {re.sub('[0-9]+', '#', request.path)}: {one}" for one in found]


def test_every_exchange_of_every_exercise_fits_the_schema(shared, tmp_path):
    contract = Contract(shared / "platforms/cvat/schema.yml")
    with stand_in(tmp_path) as server, relaying(server.url) as relay:
        for exercise in (*exercises.ALL, everything):
            rig = Rig(exercise(), exercise.__name__, tmp_path / exercise.__name__, relay.url).push()
            rig.seeder.solve(rig.start, rig.solved)
            rig.pull()
            rig.seeder.remove()
    listed_ones = [one for one in relay.exchanges if not UNLISTED.search(one[0].path)]
    assert len(listed_ones) > 500
    breaches = sorted({breach for one in listed_ones for breach in contract.breaches(*one)})
    assert not breaches, "\n".join(breaches)


# Each recorded request is sent again, with the stand-in's ids, by the admin or a job's assignee. In order.
REPLAYED = """
auth_register user_rename err_register_duplicate err_register_short_username err_login_bad
user_set_group_worker users_list org_create err_org_duplicate err_org_slug_long invitation_create
err_invitation_duplicate err_invitation_no_org memberships_list err_not_found server_about
err_accept_header_json project_create project_create_duplicate_name err_project_duplicate_label
project_create_skeleton project_patch_add_label labels_list label_add_attribute label_omit_attributes
task_create task_get task_data_meta err_task_data_twice jobs_list paging_default paging_page_99
annotations_put_job annotations_get_job annot_inverted annot_out_of_image annot_mask_bad_rle
annot_frame_outside_job annot_frame_past_end_task annot_three_numbers annot_rotation_negative
annot_rotation_360 worker_get_own_job worker_get_task worker_put_annotations issue_create worker_create_issue
worker_set_state worker_set_stage worker_set_assignee worker_rename_label worker_global_create_project
worker_global_create_org err_issue_no_message issues_list comment_create comments_list_by_job
issue_resolve job_state_completed job_stage_only job_stage_and_state err_job_bad_state job_unassign
err_job_bad_assignee err_job_create_annotation err_quality_report_no_gt gt_job_create_manual err_gt_second
guide_create err_guide_second guide_update guide_get quality_settings_get quality_settings_patch
label_rename label_delete project_delete
""".split()  # noqa: SIM905
SENT_TWICE = {"err_register_duplicate", "err_invitation_duplicate"}
SAME_VALUE = {"stage", "state", "resolved", "role", "points", "position", "rotation", "markdown"}


def assert_alike(ours, theirs, echoed, place):
    """The stand-in may leave fields out, but has none of its own and none of another type."""
    if ours is None or theirs is None:
        return
    if isinstance(ours, dict):
        assert ours.keys() <= theirs.keys(), place
        for key, value in ours.items():
            assert not (echoed and key in SAME_VALUE) or value == theirs[key], f"{place}.{key}"
            assert_alike(value, theirs[key], False, f"{place}.{key}")
    elif isinstance(ours, list):
        assert isinstance(theirs, list), place
        for one, other in zip(ours[:1], theirs[:1], strict=False):
            assert_alike(one, other, False, place)
    else:
        assert isinstance(ours, str) == isinstance(theirs, str), place


def with_our_ids(node, secret):
    if isinstance(node, list):
        return [with_our_ids(one, secret) for one in node]
    if not isinstance(node, dict):
        return secret if node == "<removed>" else node
    ours = {key: 1 for key in ("label_id", "task_id", "project_id", "job", "issue") if key in node}
    ours |= {"spec_id": 1} if "spec_id" in node else {}
    return {key: with_our_ids(value, secret) for key, value in node.items()} | ours


def test_recorded_requests_get_the_recorded_answers(shared, tmp_path):
    with stand_in(tmp_path) as server:
        rig = Rig(exercises.drawing(), "replay", tmp_path / "task").push()
        clients = {False: server.client(), True: rig.solver(server)}
        for name in REPLAYED:
            recorded = json.loads((shared / f"platforms/cvat/exchanges/{name}.json").read_text())
            request, response = recorded["request"], recorded["response"]
            path = request["path"].removeprefix("/api/")
            if name.startswith("user_"):
                path = f"users/{listed(clients[False], 'users')[-1]['id']}"
            elif name != "err_not_found":
                path = re.sub(r"(?<=/)[0-9]+|(?<=_id=)[0-9]+", "1", path)
            body = with_our_ids(request.get("body"), password(name))
            for _ in range(1 + (name in SENT_TWICE)):
                client = server.client() if "auth/" in path else clients[name.startswith("worker_")]
                headers = {"Accept": request["headers"]["Accept"]}
                reply = client.request(request["method"], path, json=body, headers=headers)
            assert reply.status_code == response["status"], name
            if reply.content.startswith((b"{", b"[")):
                assert_alike(
                    reply.json(), response["body"], request["method"] != "GET" and reply.is_success, name
                )


@pytest.mark.parametrize("path", ["projects", "jobs/1/annotations"])
def test_the_stand_in_lets_nobody_in_without_a_login(tmp_path, path):
    with stand_in(tmp_path) as server:
        client = server.client()
        client.cookies.clear()
        assert client.get(path).status_code == 401
