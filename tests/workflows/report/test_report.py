"""Reports of a user's own tasks, from a push to the page."""

import re
from collections import Counter
from pathlib import Path

import lxml.html
import pytest

from goldseed import gold, workflows
from goldseed.gold import GoldseedError, Shape
from goldseed.grading.display import figure
from tests.material import write_material

MARKUP = '<img src=x onerror="alert(1)"> & {{ 7 * 7 }}'


class Desk:
    """A task of one kind, pushed as files, with two images of nine shapes."""

    def __init__(self, folder, kind, type="box"):
        self.folders, self.page = workflows.Folders(folder / "tasks", folder / "out"), folder / "report.html"
        images, truth = write_material(folder, type)
        workflows.new_task(
            "mine", [images], truth, self.folders, kind=kind, platform="files", labels={"cell": MARKUP}
        )
        self.work = Path(workflows.push("mine", "files", self.folders, state="solved").work)

    def edit(self, change):
        path = self.work / "output/field 0.geojson"
        gold.write(gold.read(path).mapped(change), path, "geojson")

    def undo(self):
        """Only the second image is left solved."""
        (self.work / "output/field 0.geojson").unlink()

    def report(self, graded=None):
        self.graded = graded or workflows.grade("mine", self.folders)
        return lxml.html.parse(workflows.report(self.graded, self.page, self.folders)).getroot()


def titles(page):
    return [re.sub(r"^\d+\. ", "", one.text).strip() for one in page.xpath("//article/h3")]


def figures_in(reason):
    return [int(one) for one in re.findall(r"\d+", reason)]


@pytest.mark.parametrize(("kind", "done"), [("fix", "mended"), ("adjudicate", "mended"), ("review", "found")])
def test_the_flaws_that_were_dealt_with_are_those_that_the_grade_counts(tmp_path, kind, done):
    desk = Desk(tmp_path, kind)
    assert not titles(desk.report())
    desk.undo()
    page, fates = desk.report(), workflows.flaw_fates(desk.graded, desk.folders)
    right, total = figures_in(desk.graded.checks[0].reason)[:2]
    assert 0 < right < total and Counter(fate.outcome for fate in fates) == {
        done: right,
        "left": total - right,
    }
    assert {fate.item for fate in fates if fate.outcome == "left"} == {"field 0.jpg"}
    assert sum(map(int, page.xpath("//table[@id='flaws']//td[4]/text()"))) == total - right
    assert len(titles(page)) >= total - right


def test_each_false_candidate_that_was_kept_has_a_card(tmp_path):
    desk = Desk(tmp_path, "triage")
    desk.undo()
    page = desk.report()
    fooled = figures_in(desk.graded.checks[0].reason)[2]
    assert fooled and titles(page) == ["False one kept"] * fooled
    assert sum(fate.outcome == "left" for fate in workflows.flaw_fates(desk.graded, desk.folders)) == fooled


def test_the_page_stands_alone_gives_the_grade_and_keeps_text_as_text(tmp_path):
    desk = Desk(tmp_path, "draw")
    vast = Shape.box((-1e7, -1e7, 1e7, 1e7), "</svg><script>\x01")
    desk.edit(lambda shapes: [*shapes.labelled("debris"), vast])
    (desk.work / "output/<i>.txt").write_text("</pre><script>")
    page = desk.report()
    assert Counter(titles(page)) == {"Missed": 5, "Extra": 1}
    assert all(line.reason in page.text_content() for line in desk.graded.checks)
    assert f"Fail, with a score of {figure(desk.graded.score)}" in page.text_content()
    assert MARKUP in page.xpath("string(//article)") + page.xpath("string(//article[2])")
    assert not page.xpath("//script | //img | //@onerror | //link | //@src")
    assert all(link.startswith("data:image/jpeg") for link in page.xpath("//@href"))
    assert str(tmp_path) not in desk.page.read_text()


def test_a_slip_within_a_pass_is_shown_as_allowed(tmp_path):
    desk = Desk(tmp_path, "draw", "point")
    desk.edit(lambda shapes: list(shapes)[1:])
    page = desk.report()
    assert desk.graded.outcome == "pass" and "not enough to fail" in page.xpath("string(//article/h3)")


def test_an_unreadable_answer_gets_its_reason_and_the_gold(tmp_path):
    desk = Desk(tmp_path, "draw")
    (desk.work / "output/field 0.geojson").write_text("{")
    page = desk.report()
    assert "field 0.geojson" in page.xpath("string(//table[@id='checks'])") and not titles(page)
    assert len(page.xpath("//path[@class='gold']")) == 18


def test_work_on_an_earlier_build_is_not_drawn_over_the_images_of_a_later_one(tmp_path):
    desk = Desk(tmp_path, "fix")
    desk.undo()
    before = desk.report()
    workflows.build("mine", desk.folders, seed=1)
    page = desk.report(desk.graded)
    assert titles(page) == titles(before) and page.xpath("//@href") == before.xpath("//@href")


def test_a_grade_that_its_capture_does_not_give_is_refused(tmp_path):
    desk = Desk(tmp_path, "draw")
    passed = workflows.grade("mine", desk.folders)
    desk.undo()
    other = workflows.grade("mine", desk.folders).capture
    for graded, words in (
        (passed.but(capture=other), "no longer gives"),
        (passed.but(capture=None), "no grade"),
    ):
        with pytest.raises(GoldseedError, match=words):
            desk.report(graded)
    assert not desk.page.exists()
