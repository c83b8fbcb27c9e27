"""Adjudicating with the mouse in Chromium, on the real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from goldseed.fixtures.folders import Folders
from goldseed.gold import store
from goldseed.grading.key import Key
from goldseed.seeders.compare import shape_difference
from goldseed.workflows import grade, new_task, push
from goldseed.workflows.deployment import Capture
from tests.material import write_material
from tests.seeders.label_studio.browser import open_task, save, solvers_page


@pytest.mark.live
def test_a_wholly_right_annotation_is_adopted_as_the_instruction_says(program, label_studio, task, tmp_path):
    folders = Folders(tmp_path / "tasks", tmp_path / "out")
    images, gold = write_material(tmp_path / "material", "box", images=1, count=6)
    new_task(task, [images], gold, folders, kind="adjudicate", platform="label-studio")
    pushed = push(task, "label-studio", folders, unproven=True)
    assert "*Duplicate Annotation*" in Path(pushed.instruction).read_text()
    with solvers_page(program("chromium"), pushed) as page:
        open_task(page)
        expect(page.get_by_role("button", name="submit")).to_be_disabled()
        page.locator(".lsf-annotation-button__trigger").first.click()
        page.get_by_text("Duplicate Annotation").click()
        save(page, "Submit")
    start = Key.load(folders.private(task) / "key.json").start.project()
    (verdict,) = (
        store.load(Path(grade(task, folders).capture), "capture", Capture).state.project().current().values()
    )
    assert any(shape_difference(each.shapes, verdict, 0.1) == "" for each in start.annotations)
