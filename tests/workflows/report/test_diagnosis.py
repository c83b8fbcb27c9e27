import lxml.html
import pytest

from goldseed.gold import Item, Shape, Shapes, ShapeType
from goldseed.grading.comparison import ShapeComparison
from goldseed.grading.matching import Criterion
from goldseed.workflows.report.spans import marked_text

CAR = Shape.box((0, 0, 10, 10), "car", attributes={"colour": "red"})
CRITERION = Criterion(iou=0.7, radius=4, attributes=("colour",))


def told(found, gold):
    return [
        (miss.what, f"{miss.why} {miss.needed}")
        for miss in ShapeComparison({"a": Shapes(found)}, {"a": Shapes(gold)}, CRITERION).misses()
    ]


def boxed(*bounds):
    return CAR.but(geometry=Shape.box(bounds).geometry)


@pytest.mark.parametrize(
    ("found", "what", "words"),
    [
        ([], "missed", "“car” box"),
        ([CAR, CAR], "duplicate", "second “car” box"),
        ([CAR, CAR.shifted(50, 0)], "extra", "matches nothing"),
        ([CAR.but(label="bus")], "wrong class", "is “car”, and you have “bus”"),
        ([CAR.but(attributes={})], "wrong attribute", "colour should be “red”, and you have nothing"),
        ([boxed(0, 0, 20, 10)], "too large", "2.0 times the size of its object: IoU 0.50. A match needs 0.7"),
        ([boxed(0, 0, 6.999, 10)], "too small", "leaves out 30% of its object: IoU 0.69. A match needs 0.7"),
        ([CAR.shifted(5, 0)], "off its object", "IoU 0.33"),
    ],
)
def test_each_sort_of_miss_is_named_and_measured(found, what, words):
    ((sort, why),) = told(found, [CAR])
    assert sort == what and words in why


def test_a_point_is_told_its_distance():
    ((_, why),) = told([Shape.point(6, 0, "cell")], [Shape.point(0, 0, "cell")])
    assert "6.0 px" in why and "within 4.0 px" in why


def test_spans_are_marked_in_their_text_which_stays_text():
    item = Item("a", media="text", data={"text": "<b>Acme</b> & Sons Ltd pays"})
    right, yours = (Shapes([Shape.span(ShapeType.TEXT_SPAN, *ends, "PARTY")]) for ends in ((0, 22), (14, 99)))
    shown = lxml.html.fragment_fromstring(marked_text(item, right, yours), create_parent=True)
    assert shown.text_content() == item.data["text"]
    assert "".join(shown.xpath("//mark//text()")) == "<b>Acme</b> & Sons Ltd"
    assert "".join(shown.xpath("//u//text()")) == "Sons Ltd pays"
    assert [what for what, _ in told(yours, right)] == ["wrong extent"]
