"""Exercises done with the mouse in Chromium, on the real server."""

import pytest
from playwright.sync_api import expect

from goldseed.fixtures.folders import Folders
from goldseed.gold.shapes import ShapeType
from goldseed.grading.key import Key
from goldseed.seeders.compare import shape_difference
from goldseed.workflows.creating import new_task
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade
from goldseed.workflows.status import clean
from tests.seeders.label_studio.browser import Picture, open_task, save, solvers_page
from tests.seeders.label_studio.exercises import EVERY_TYPE, pictures

pytestmark = pytest.mark.live


@pytest.fixture
def chromium(program):
    return program("chromium")


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path / "tasks", tmp_path / "out")


def test_mending_one_of_two_flaws_on_a_photograph_earns_half(shared, chromium, label_studio, task, folders):
    sahi = shared / "samples" / "coco" / "sahi"
    photograph, gold = sahi / "terrain2.png", sahi / "terrain2_coco.json"
    new_task(task, [photograph], gold, folders, kind="fix", platform="label-studio", shape="box")
    with (folders.tasks / task / "task.toml").open("a") as settings:
        settings.write("\n[flaws]\nmissed = 1\nloose = 1\n")
    pushed = push(task, "label-studio", folders)
    key = Key.load(folders.private(task) / "key.json")
    (item,), (junior,) = key.start.project().items, key.start.project().annotations
    (missed,) = next(flaw.right for flaw in key.flaws if flaw.type == "missed")
    assert grade(task, folders).score == 0
    with solvers_page(chromium, pushed) as page:
        open_task(page)
        picture = Picture(page, (item.width, item.height))
        expect(picture.regions).to_have_count(len(junior.shapes))
        picture.draw(missed)
        save(page, "Update")
    result = grade(task, folders)
    assert (result.outcome, result.score) == ("fail", 0.5)


def test_the_editor_keeps_every_type_of_shape_and_can_label_and_flag_one(chromium, seeder, tmp_path):
    start = pictures(tmp_path).changed(lambda one: one.but(annotations=one.annotations[:1]))
    seeder.push(start)
    with solvers_page(chromium, seeder.access(start)) as page:
        open_task(page)
        picture = Picture(page, (200, 100))
        picture.choose("nail")
        page.keyboard.down("ControlOrMeta")
        picture.click(30, 30)
        page.keyboard.up("ControlOrMeta")
        expect(page.locator(".lsf-label").filter(has_text="$5 coin")).to_be_visible()
        picture.click(175, 25)
        picture.choose("car")
        page.get_by_role("radio", name="$2 blue").click()
        save(page, "Update")
    shapes = seeder.pull(start).project().current()["first.png"]
    flags = shapes.where(
        lambda one: one.id not in {given.id for given in EVERY_TYPE} and one.type is ShapeType.POINT
    )
    assert flags[0].points[0] == pytest.approx((30, 30), abs=1)
    wanted = [
        one if one.label else one.but(label="car", attributes={"colour": "$2 blue"}) for one in EVERY_TYPE
    ]
    assert shape_difference(flags + wanted, shapes, seeder.tolerance) == ""


def test_verdicts_and_the_export_of_qa_t04(chromium, label_studio, folders):
    pushed = push("qa-T04", "label-studio", folders, reset=True)
    key = Key.load(folders.private("qa-T04") / "key.json")
    project, right = key.start.project(), key.rubric.checks[1].gold
    rows = {item.name: row for row, item in enumerate(project.items)}
    shown = {one.item: one.shapes[0].label for one in project.annotations}  # the newest opens first
    edited = next(item for item in right if shown[item] != right[item])
    own = next(item for item in right if item != edited)
    with solvers_page(chromium, pushed) as page:
        open_task(page, rows[edited])
        page.get_by_role("radio", name=right[edited]).click()
        save(page, "Update")
        page.goto(pushed.url)
        open_task(page, rows[own])
        page.get_by_role("button", name="Create an annotation").click()
        page.get_by_role("radio", name=right[own]).click()
        save(page, "Submit")
        page.goto(pushed.url)
        page.get_by_text("Export", exact=True).click()
        page.get_by_text("JSON-MIN", exact=True).click()
        with page.expect_download() as download:
            page.get_by_text("Export", exact=True).last.click()
        download.value.save_as(folders.work("qa-T04") / "out" / "gt.json")
    _, accuracy, export = grade("qa-T04", folders).checks
    clean("qa-T04", folders)
    assert (accuracy.credit, export.credit) == pytest.approx((2 / 17, 2 / 17 * accuracy.credit))


def add_filter(page, button, column, value, operator=None):
    page.get_by_text(button).click()
    page.locator("[data-testid^='select-trigger-filter:']").last.click()
    page.get_by_test_id("select-search-field").fill(column)
    page.get_by_test_id("select-option-label").filter(has_text=column).first.click()
    if operator:
        page.locator("[data-testid^='select-trigger-']").last.click()
        page.get_by_text(operator, exact=True).last.click()
    with saving_a_tab(page, value):
        page.locator(".lsf-filters input:visible").last.fill(value)


def saving_a_tab(page, text):
    return page.expect_response(
        lambda reply: "/views" in reply.url and text in (reply.request.post_data or "")
    )


def test_the_tab_and_an_assignment_of_qa_t09(chromium, label_studio, folders):
    pushed = push("qa-T09", "label-studio", folders, reset=True)
    with solvers_page(chromium, pushed) as page:
        with saving_a_tab(page, "New Tab"):
            page.get_by_role("button", name="Open New Tab").click()
        page.get_by_role("button", name="Filters").first.click()
        add_filter(page, "Add Filter", "Annotation results", "negative")
        add_filter(page, "Add Another Filter", "Lead Time", "5", "<")
        page.get_by_role("button", name="Filters").first.click()
        page.get_by_text("Columns", exact=True).click()
        for column in ("Completed", "Annotations", "Cancelled", "Predictions", "Lead Time", "item"):
            page.locator("li:visible").get_by_text(column, exact=True).last.click()
        page.get_by_text("Columns", exact=True).click()
        page.get_by_text("Order by", exact=True).click()
        page.locator("li:visible").get_by_text("Lead Time", exact=True).last.click()
        page.get_by_role("button", name="Tab options").last.click()
        page.get_by_text("Rename", exact=True).click()
        page.locator(".lsf-tabs-dm input").fill("Fast negatives")
        with saving_a_tab(page, "Fast negatives"):
            page.keyboard.press("Enter")
        page.locator(".lsf-table-row").first.click(position={"x": 100, "y": 20})
        page.get_by_role("checkbox", name="rita").click()
        save(page, "Update")
    credits = [line.credit for line in grade("qa-T09", folders).checks]
    clean("qa-T09", folders)
    assert credits == pytest.approx([1, 1, 1 / 23])


def test_a_rejection_of_qa_t20(chromium, label_studio, folders):
    pushed = push("qa-T20", "label-studio", folders, reset=True)
    broken = Key.load(folders.private("qa-T20") / "key.json").rubric.checks[0].broken
    row, rule = next((row, rule) for row, rule in enumerate(broken.values()) if rule)
    with solvers_page(chromium, pushed) as page:
        open_task(page, row)
        Picture(page, (760, 600))
        page.get_by_role("radio", name="reject").click()
        page.locator(".lsf-main-view [name=reason]").fill(f"{rule}: see the rubric")
        page.keyboard.press("Enter")
        save(page, "Update")
    credits = [line.credit for line in grade("qa-T20", folders).checks]
    clean("qa-T20", folders)
    assert credits == pytest.approx([1 / 30, 1 / 12 * 1 / 30, 1 / 30])  # the rules earn with the verdicts
