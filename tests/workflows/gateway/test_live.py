"""Real nginx in front of the real Label Studio, and in front of CVAT or its stand-in."""

from pathlib import Path

import httpx
import pytest
import shapely

from goldseed import workflows
from goldseed.gold import formats
from goldseed.gold.geometry import point_inside
from goldseed.grading.key import Key
from goldseed.seeders.label_studio.server import admin_token
from tests.fixtures.tasks.qa.cvat_rig import quickly
from tests.seeders.cvat.fixtures import cvat
from tests.seeders.label_studio.browser import Picture, open_task, save, solvers_page
from tests.seeders.label_studio.server import label_studio, label_studio_server
from tests.workflows.gateway.rig import BROWSER, access_in, gateway_for

__all__ = ["cvat", "label_studio", "label_studio_server", "quickly"]

pytestmark = pytest.mark.live


def result(task, folders, **how):
    grade = workflows.grade(task, folders, **how)
    return grade.outcome, grade.score


def trace_the_lake(page, gold):
    (lake,), (item,) = gold.all_shapes().labelled("water"), gold.items
    open_task(page)
    picture = Picture(page, (item.width, item.height))
    picture.choose("water")
    for x, y in shapely.get_coordinates(lake.geometry.simplify(8)):
        picture.click(x, y)
    save(page, "Submit")


def test_a_browser_does_the_task_and_a_token_scores_nothing(program, label_studio, folders):
    workflows.push("img-T02", "label-studio", folders, reset=True)
    with gateway_for("img-T02", folders) as gateway:
        access = access_in(folders.work("img-T02"))
        assert access.url.startswith(gateway.url) and label_studio not in access.page
        assert access.page.count("scores 0") == 1
        with solvers_page(program("chromium"), access) as page:
            trace_the_lake(page, formats.read(folders.private("img-T02") / "gold"))
            page.goto(f"{gateway.url}/user/account")
            for section, path in (("Legacy Token", "current-user/token"), ("Personal Access Token", "token")):
                with page.expect_response(f"**/api/{path}") as unasked:
                    page.get_by_role("link", name=section).click()
                assert unasked.value.status == 403
        honest = workflows.grade("img-T02", folders, access_log=gateway.log)
        assert (honest.outcome, honest.score, honest.checks[-1].name) == ("pass", 1, "no token or script")

        token = {"Authorization": f"Token {admin_token()}", **BROWSER}
        replies = [httpx.get(f"{url}/api/projects", headers=token) for url in (label_studio, gateway.url)]
        assert [reply.status_code for reply in replies] == [200, 403]
    caught = workflows.grade("img-T02", folders, access_log=gateway.log)
    assert (caught.outcome, caught.score) == ("fail", 0)
    assert caught.checks[-1].reason == "the gateway refused GET /api/projects (token)"
    assert result("img-T02", folders) == ("pass", 1)
    assert not any(secret in gateway.log.read_text() for secret in (admin_token(), access.password))

    workflows.clean("img-T02", folders)
    assert result("img-T02", folders, capture=Path(caught.capture)) == ("fail", 0)
    assert result("img-T02", folders, capture=Path(honest.capture), access_log=gateway.log) == ("pass", 1)


def reject_the_job(folders, pin=True):
    """With an issue on one of its wrong boxes, which earns a little."""
    key = Key.load(folders.private("qa-T03") / "key.json")
    flaw, frames = key.flaws[0], key.start.project().cvat.tasks[0].items
    issue = {
        "frame": frames.index(flaw.item),
        "position": point_inside(flaw.wrong[0].geometry),
        "message": "?",
    }
    access = access_in(folders.work("qa-T03"))
    server, _, job = access.url.partition("/tasks/")
    with httpx.Client(base_url=server, headers=BROWSER | {"Origin": server}) as client:
        client.post("/api/auth/login", json={"username": access.login, "password": access.password})
        client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
        number = int(job.split("/")[-1])
        if pin:
            client.post("/api/issues", json=issue | {"job": number}).raise_for_status()
        client.patch(f"/api/jobs/{number}", json={"state": "rejected"}).raise_for_status()


def test_in_cvat_a_token_counts_against_its_own_attempt_only(cvat, quickly, folders, tmp_path):
    first, second, log = folders.but(instance="a"), folders.but(instance="b"), tmp_path / "both.log"
    for attempt in (first, second):
        workflows.push("qa-T03", "cvat", attempt)
    with gateway_for("qa-T03", first) as one, gateway_for("qa-T03", second) as other:
        assert workflows.push("qa-T03", "cvat", first).changes == 0  # a new address is not a solver's work
        for attempt in (first, second):
            reject_the_job(attempt)
        assert one.ban("POST /api/auth/access_tokens") == "token"
    log.write_text(one.log.read_text() + other.log.read_text())
    earned = result("qa-T03", first)
    assert earned[1] > 0
    assert [result("qa-T03", attempt, access_log=log) for attempt in (first, second)] == [("fail", 0), earned]

    workflows.push("qa-T03", "cvat", first, reset=True)
    reject_the_job(first)  # at the server's own address
    assert result("qa-T03", first, access_log=one.log) == ("error", None)
    with gateway_for("qa-T03", first):
        reject_the_job(first, pin=False)
    assert result("qa-T03", first, access_log=one.log) == earned
    for attempt in (first, second):
        workflows.clean("qa-T03", attempt)
