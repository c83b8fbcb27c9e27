"""What records draw of themselves in a notebook."""

import base64

import lxml.etree
import lxml.html
import pytest

from goldseed import gold, workflows
from goldseed.gold import Gold, Item, Shape, Shapes, ShapeType
from goldseed.grading.rubric import CheckResult, Grade
from tests.material import pose, write_material

MARKUP = "<script>&\x01"


def shown(record):
    return lxml.html.fragment_fromstring(record._repr_html_(), create_parent=True)


def paths(record):
    """Those of each figure, which must be well-formed XML for a browser to show it at all."""
    sources = (base64.b64decode(one.partition(",")[2]) for one in shown(record).xpath("//img/@src"))
    return [lxml.etree.fromstring(svg).findall(".//{*}path") for svg in sources]


@pytest.mark.parametrize(
    "shape",
    [
        Shape.box((5, 5, 50, 20), MARKUP, angle=30),
        Shape.point(-3, 1e6, MARKUP),
        Shape.line([(0, 0), (9, 0)], MARKUP),
        Shape.skeleton(pose(60, 60), MARKUP),
        Shape.box((0, 0, 9, 9), MARKUP, frame=4, track="a"),
    ],
)
def test_a_shape_is_drawn_and_its_label_stays_text(shape):
    ((path,),) = paths(shape)
    assert path.get("d").startswith("M") and "<script>&" in shown(shape).text_content()
    assert not shown(shape).xpath("//script")


def test_tags_and_spans_are_written_out():
    span = Shape.span(ShapeType.TEXT_SPAN, 0, 4, "PARTY")
    texts = Gold.of([(Item("a", media="text", data={"text": "Acme <pays>"}), [span, Shape.tag("contract")])])
    assert shown(texts).xpath("//td/text()") == ["Acme <pays>", "PARTY “Acme”, contract"]
    assert "PARTY 0–4" in shown(span).text_content() and "0 shapes" in shown(Shapes()).text_content()


def test_a_grade_gives_its_outcome_and_each_line():
    grade = Grade(
        "fail", 0.99, (CheckResult(MARKUP, 1, -0.0, False, "<b>"), CheckResult("b", 0, None, False, "")), ()
    )
    text = shown(grade).text_content()
    assert "fail, score 0.99" in text and "\u00a00.00<b>" in text and not shown(grade).xpath("//script")


def test_gold_a_build_and_a_proof(tmp_path):
    folders, (images, truth) = (
        workflows.Folders(tmp_path / "tasks", tmp_path),
        write_material(tmp_path, "box"),
    )
    assert [len(one) for one in paths(gold.read(truth))] == [9, 9]
    workflows.new_task("mine", [images], truth, folders, kind="fix", platform="files")
    assert [len(one) for one in paths(workflows.curate("mine", folders))] == [9, 9]
    built = workflows.build("mine", folders)
    assert f"{built.flaws} flaws" in shown(built).text_content() and len(paths(built)) > 2
    proof = workflows.prove("mine", folders, audit=False)
    assert shown(proof).xpath("//td[2]/text()") == [trial.name for trial in proof.trials]
