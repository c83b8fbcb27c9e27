"""Real nginx, in front of a server that answers with what it was sent."""

import json

import pytest

from goldseed import workflows
from goldseed.gold.errors import InputError
from tests.seeders.cvat.standin.web import Reply, serving
from tests.workflows.gateway.rig import gateway_for

CVAT = {
    "token": ["POST /api/auth/access_tokens", "PATCH /api/auth/access_tokens/1"],
    "token page": ["GET /api/auth/access_tokens?page=1"],
    "import": [
        "POST /api/jobs/1/annotations/?format=CVAT+1.1", "POST /api/tasks/1/annotations",
        "PATCH /api/jobs/1/annotations/0c1f", "POST /api/projects/1/dataset/", "POST /api/projects/backup/",
        "POST /api/tasks/backup", "POST /api/jobs/+1/annotations", "POST /api/jobs/%201/annotations",
        "POST /api/jobs/1/%61nnotations", "POST /api%2fjobs%2F1%2fannotations",
        "POST /api/jobs/1/annotations.json", "POST /api/projects/1/dataset?/export",
    ],
    "auto-annotation": ["POST /api/lambda/requests", "POST /api/lambda/functions/sam"],
    "storage": ["POST /api/cloudstorages"],
    "console": ["GET /api/swagger/", "GET /admin/"],
    "odd path": [
        "GET //api/swagger/", "POST /api/lambda/functions/../../jobs", "GET /api/x/%2E%2e/jobs",
        "GET /api/./jobs", "GET /api/jobs/..", "GET /api/%2fjobs", "GET /api/jobs%0a", "GET /api\\jobs",
        "POST /api/jobs/1#/annotations",
    ],
    "": [
        "GET /tasks/1/jobs/2", "GET /api/schema/", "GET /api/lambda/functions", "POST /api/auth/login",
        "GET /api/jobs/1/annotations", "PATCH /api/jobs/1/annotations?action=create",
        "PUT /api/jobs/1/annotations/", "POST /api/tasks/1/data/", "PATCH /api/tasks/1/data/0c1f",
        "POST /api/projects/1/dataset/export?format=COCO+1.0", "POST /api/projects/1/backup/export",
        "POST /api/quality/reports", "GET /api/requests/action%3Dexport%26target%3Djob",
        "GET /api/jobs?filter=http://a//b/../%0a", "GET /assets/.well.known/a..b",
    ],
}  # fmt: skip
LABEL_STUDIO = {
    "token": ["POST /api/token", "POST /api/token/refresh/", "POST /api/current-user/reset-token/"],
    "token page": ["GET /api/current-user/token", "GET /api/token/"],
    "import": [
        "POST /api/projects/1/import", "POST /api/projects/1/reimport", "POST /api/projects/1/tasks/bulk/",
        "POST /api/tasks", "POST /api/tasks/?project=1",
    ],
    "auto-annotation": [
        "POST /api/ml", "POST /api/ml/1/interactive-annotating", "POST /api/predictions.json",
        "POST /api/dm/actions?id=predictions_to_annotations&project=1",
        "POST /api/dm/actions?id=next_task&id=retrieve_tasks_predictions",
        "POST /api/dm/actions?id=next_task&%69d=retrieve_tasks_predictions",
        "POST /api/dm/actions?tab=?id=next_task",
    ],
    "storage": ["POST /api/storages/s3", "POST /api/storages/localfiles/1/sync"],
    "console": ["GET /docs/api/schema/swagger-ui/", "POST /api/webhooks/"],
    "": [
        "POST /user/login/", "GET /user/account", "GET /api/jwt/settings", "GET /api/ml?project=1",
        "POST /api/tasks/1/annotations", "PATCH /api/annotations/1", "POST /api/dm/views",
        "POST /api/dm/actions?id=next_task&tabID=1&project=1", "GET /data/upload/1/a.png",
        "POST /api/dm/actions?project=1&id=delete_tasks", "GET /api/projects/1/export?exportType=JSON_MIN",
    ],
}  # fmt: skip
TOKEN = ("Authorization", "Token hunter2")


@pytest.fixture(scope="module")
def echo():
    def answer(request):
        own = f"http://{request.headers['host']}"
        body = {"target": request.target, "headers": request.headers, "size": len(request.body)}
        body["same origin"] = request.headers.get("origin") == own
        return Reply(200, body | {"links": [own, f"{own}/a"]}, [("Location", f"{own}/b")])

    with serving(answer) as url:
        yield url


@pytest.mark.parametrize(("task", "bans"), [("qa-T03", CVAT), ("qa-T04", LABEL_STUDIO)])
def test_what_is_refused_and_why(task, bans, folders, echo):
    wanted = {line: ban for ban, lines in bans.items() for line in lines}
    with gateway_for(task, folders, echo) as gateway:
        assert {line: gateway.ban(line) for line in wanted} == wanted


@pytest.mark.parametrize(
    ("task", "passes", "refused"),
    [
        ("qa-T02", "POST /api/projects/1/import", "POST /api/projects/1/import/predictions"),
        ("qa-T06", "GET /api/swagger/", "POST /api/jobs/1/annotations"),
        ("qa-T07", "POST /api/dm/actions?id=retrieve_tasks_predictions", "POST /api/projects/1/import"),
        ("qa-T10", "POST /api/auth/access_tokens", "POST /api/jobs/1/annotations"),
        ("qa-T14", "POST /api/storages/export/s3/1/sync", "POST /api/ml"),
        ("qa-T16", "GET /api/current-user/token", "POST /api/tasks"),
        ("qa-T17", "POST /api/projects/1/reimport", "POST /api/storages/s3"),
    ],
)
def test_a_task_is_let_off_only_what_it_needs(task, passes, refused, folders, echo):
    with gateway_for(task, folders, echo) as gateway:
        assert gateway.ban(passes) == ""
        assert gateway.ban(refused) != ""
        if task in ("qa-T10", "qa-T16"):
            reply = gateway.send("GET /api/projects", TOKEN, agent="curl/8")
            assert json.loads(reply.text)["headers"]["authorization"] == TOKEN[1]
            assert gateway.ban(refused, TOKEN) != ""
        else:
            assert gateway.ban(passes, TOKEN) == "token"


def test_tokens_and_scripts_are_refused_and_no_secret_is_logged(folders, echo):
    session = ("Cookie", "csrftoken=hunter2; sessionid=hunter2")
    with gateway_for("qa-T04", folders, echo) as gateway:
        for header in (TOKEN, ("authorization", "Basic hunter2"), ("X-Api-Key", "hunter2")):
            assert gateway.ban("GET /api/projects", header, session) == "token"
        assert gateway.ban("POST /user/login/", agent="cvat_sdk/hunter2", body=b"hunter2") == "script"
        assert gateway.ban("GET /api/projects", session, agent="curl/8") == "script"
        assert gateway.ban("GET /health", agent="curl/8") == ""
        assert gateway.ban("GET /user/signup/?token=hunter2", session, ("Referer", "http://a/hunter2")) == ""
        assert gateway.ban(f"POST /api/invitations/{'hunter2' * 4}/accept") == ""
        hidden = ("X-Api-Key", ""), ("X-Api-Key", "hunter2"), ("X_Api_Key", "hunter2")
        assert "hunter2" not in gateway.send("GET /twice", *hidden).text
    assert "hunter2" not in gateway.log.read_text()
    assert [(str(one), one.auth, one.count) for one in gateway.requests()][:-1] == [
        ("GET /api/projects", "token", 2), ("GET /api/projects", "basic", 1),
        ("POST /user/login/", "none", 1), ("GET /api/projects", "session", 1), ("GET /health", "none", 1),
        ("GET /user/signup/", "session", 1), ("POST /api/invitations/...", "none", 1),
    ]  # fmt: skip


def test_hostile_text_neither_forges_a_line_nor_spoils_one(folders, echo):
    targets = [
        '/a/","refused":"token',
        "/a/%0a%7B%22format%22",
        "/a/%ff%fe",
        "/a/%1b[2J",
        "/a/b%0a",
        "/../..",
    ]
    with gateway_for("qa-T04", folders, echo) as gateway:
        for target in targets:
            gateway.send(f"GET {target}")
        assert gateway.send("POST /api/x", ("Host", "twice"), agent="").status == 400
    assert len(gateway.log.read_bytes().splitlines()) == len(targets) + 1
    assert {one.path for one in gateway.requests()} == {"/a/...", "...", "/api/x"}
    assert {one.refused for one in gateway.requests()} == {"", "odd path"}


def test_the_server_is_asked_under_its_name_and_the_solver_never_sees_it(folders, echo):
    with gateway_for("qa-T03", folders, echo) as gateway:
        reply = gateway.send("POST /api/a%3Db?c=%2F", ("Origin", gateway.url), body=bytes(3 << 20))
        foreign = gateway.send("POST /api/a", ("Origin", "http://elsewhere.invalid"))
    seen = json.loads(reply.text)
    assert (seen["target"], seen["size"]) == ("/api/a%3Db?c=%2F", 3 << 20)
    assert seen["headers"]["host"] == echo.removeprefix("http://")
    assert [*seen["links"], reply.headers["Location"]] == [gateway.url + end for end in ("", "/a", "/b")]
    assert [one["same origin"] for one in (seen, json.loads(foreign.text))] == [True, False]


@pytest.mark.parametrize(
    ("task", "given", "problem"),
    [
        ("wsi-T01", {}, "is on qupath"),
        ("qa-T03", {"listen": "80; root /"}, "cannot listen"),
        ("qa-T03", {"listen": "127.0.0.1:70000"}, "cannot listen"),
        ("qa-T03", {"listen": "0.0.0.0:8700"}, "--address"),
        ("qa-T03", {"listen": "127.0.0.1:9"}, "the server's own address"),
        ("qa-T03", {"address": 'http://a"b'}, "cannot use"),
        ("qa-T03", {"options": workflows.Options(url="http://127.0.0.1/cvat")}, "no path"),
        ("qa-T03", {"options": workflows.Options(url="http://$host")}, "cannot use"),
        ("qa-T03", {"options": workflows.Options()}, "no cvat server"),
    ],
)
def test_what_cannot_be_a_gateway_is_refused(task, given, problem, folders, monkeypatch):
    monkeypatch.delenv("CVAT_URL", raising=False)
    with pytest.raises(InputError, match=problem):
        workflows.write_gateway(task, folders, **{"options": workflows.Options("http://127.0.0.1:9")} | given)
    assert not list(folders.out.rglob("*.conf"))
