"""The review queue, done in each application's own way."""

import os
import re
import secrets

import pytest
from playwright.sync_api import sync_playwright

from goldseed import workflows
from goldseed.gold.errors import InputError
from goldseed.grading.key import Key
from tests.material import SIZE, write_material
from tests.seeders.cvat.fixtures import cvat, needs_real_server
from tests.seeders.label_studio.browser import PATIENCE_MS, Picture, open_task, save, solvers_page
from tests.seeders.label_studio.server import label_studio, label_studio_server, own_cache
from tests.seeders.labelbox.conftest import labelbox

__all__ = ["cvat", "label_studio", "label_studio_server", "labelbox", "own_cache"]


class Queue:
    """Four images, of which two are faulty."""

    def __init__(self, folder, platform):
        self.task = f"queue-{secrets.token_hex(4)}"
        self.folders = workflows.Folders(folder / "tasks", folder / "out")
        images, gold = write_material(folder / "data", "box", images=4, count=4)
        workflows.new_task(self.task, [images], gold, self.folders, kind="queue", platform=platform)
        self.pushed = workflows.push(self.task, platform, self.folders)
        key = Key.load(self.folders.private(self.task) / "key.json")
        flaws = {flaw.item: flaw for flaw in key.flaws}
        self.flaws = {item.name: flaws.get(item.name) for item in key.start.project().items}

    def grade(self):
        graded = workflows.grade(self.task, self.folders)
        return graded.outcome, graded.score


@pytest.mark.live
def test_in_label_studios_editor(label_studio, program, tmp_path):
    queue = Queue(tmp_path, "label-studio")
    with solvers_page(program("chromium"), queue.pushed) as page:
        for row, flaw in enumerate(queue.flaws.values()):
            page.goto(queue.pushed.url)
            open_task(page, row)
            Picture(page, SIZE)
            page.get_by_role("radio", name="reject" if flaw else "accept").click()
            if flaw:
                page.get_by_role("radio", name=flaw.type).click()
            save(page, "Update")
    assert queue.grade() == ("pass", 1)


def review_in_cvat(page, address, flaw):
    page.goto(address)
    canvas = page.locator("#cvat_canvas_background")
    page.locator(".cvat_canvas_shape").first.wait_for(state="attached")
    if flaw:
        box, (left, top, right, bottom) = canvas.bounding_box(), (flaw.wrong or flaw.right).bounds
        scale = box["width"] / SIZE[0]
        page.locator(".cvat-issue-control").click()
        page.mouse.move(box["x"] + left * scale, box["y"] + top * scale)
        page.mouse.down()
        page.mouse.move(box["x"] + right * scale, box["y"] + bottom * scale, steps=3)
        page.mouse.up()
        page.fill("#issue_description", f"This one is {flaw.type.replace('-', ' ')}.")
        with page.expect_response(
            lambda reply: "/api/issues" in reply.url and reply.request.method == "POST"
        ):
            page.locator(".cvat-create-issue-dialog").get_by_role("button", name="Submit").click()
    page.get_by_role("button", name="Menu").click()
    page.get_by_text("Change job state").click()
    states = page.locator(".cvat-annotation-menu-job-state-submenu")
    states.get_by_text("rejected" if flaw else "completed").click()
    with page.expect_response(lambda reply: "/api/jobs/" in reply.url and reply.request.method == "PATCH"):
        page.get_by_role("button", name="Continue").click()


@pytest.mark.live
@needs_real_server
def test_in_cvats_web_interface(cvat, program, tmp_path, request):
    queue = Queue(tmp_path, "cvat")
    request.addfinalizer(lambda: cvat.clean(queue.task))
    jobs = re.findall(r"http\S+/jobs/\d+", "\n".join(queue.pushed.notes))
    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"),
            args=[*offline, "--no-proxy-server"],
            chromium_sandbox=os.geteuid() != 0,
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(queue.pushed.url)
        page.fill("#credential", queue.pushed.login)
        page.fill("#password", queue.pushed.password)
        page.keyboard.press("Enter")
        page.locator(".cvat-header").wait_for()
        for address, flaw in zip(jobs, queue.flaws.values(), strict=True):
            review_in_cvat(page, address, flaw)
    assert queue.grade() == ("pass", 1)


def test_through_cvats_api(cvat, tmp_path, request):
    queue = Queue(tmp_path, "cvat")
    request.addfinalizer(lambda: cvat.clean(queue.task))
    assert queue.grade() == ("fail", 0)
    workflows.push(queue.task, "cvat", queue.folders, state="solved")
    assert queue.grade() == ("pass", 1)


def test_labelboxs_approve_reject_and_issues(labelbox, tmp_path):
    queue, space = Queue(tmp_path, "labelbox"), labelbox.workspace
    assert queue.grade() == ("fail", 0)
    for key, row in space.rows.items():
        flaw = queue.flaws[row["external_id"]]
        space.review(key, "Approve" if flaw else "Reject", "wrong class, shifted", status="Resolved")
        space.review(key, "Reject" if flaw else "Approve", flaw.type if flaw else "")
        space.review(key, "Reject", "loose and clipped", by="admin")
    assert queue.grade() == ("pass", 1)
    with pytest.raises(InputError, match="cannot approve or reject"):
        workflows.push(queue.task, "labelbox", queue.folders, state="solved", reset=True)
