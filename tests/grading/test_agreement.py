import pytest

from goldseed.gold import Gold, Item, Shape
from goldseed.grading.agreement import DISPUTED, Tolerance, agreement, kappa


def compared(*curators, tolerance=Tolerance()):
    golds = {str(n): Gold.of([(Item("a", 1000, 1000), shapes)]) for n, shapes in enumerate(curators)}
    return agreement(golds, tolerance)


def box(x, label="tumor", width=10, **fields):
    return Shape.box((x, 0, x + width, 10), label, **fields)


def test_figures_worked_out_by_hand():
    first = [box(0), box(20), box(40, "stroma"), box(60, "stroma"), Shape.point(0, 50, "cell")]
    second = [box(2), box(20, "stroma"), box(40, "stroma"), box(60, "stroma")]
    result = compared(first, [*second, Shape.point(6, 58, "cell"), Shape.point(99, 99, "cell")])
    tumor, cell = result.classes["tumor"], result.classes["cell"]
    assert (tumor.counts, tumor.point_f1) == ((2, 1), None)
    assert tumor.dice == pytest.approx(2 * 80 / 300)
    assert (cell.dice, cell.point_f1) == (None, pytest.approx(2 / 3))
    assert tumor.kappa == pytest.approx((4 / 5 - 14 / 25) / (1 - 14 / 25))
    assert result.kappa == pytest.approx((4 / 5 - 9 / 25) / (1 - 9 / 25))
    assert [finding.difference for finding in result.disagreements] == ["outline", "class", "presence"]


def test_kappa_is_undefined_where_there_is_no_choice():
    assert kappa([]) is None and kappa([("a", "a")] * 3) is None
    assert kappa([("a", "b"), ("b", "a")]) == -1


def test_the_majority_decides_and_the_rest_is_marked():
    result = compared(
        [box(0, "stroma"), box(100), box(200, "a")],
        [box(0), box(200, "b"), box(300, width=30)],
        [box(0), box(200, "c"), box(300, width=12)],
    )
    assert [(s.bounds[0], s.label, s.attributes) for s in result.consensus.all_shapes()] == [
        (0, "tumor", {}),
        (200, "a", {DISPUTED: "class"}),
        (300, "tumor", {DISPUTED: "presence"}),
    ]
    assert [finding.decided for finding in result.disagreements] == [True, True, False, False]


def test_a_neighbour_of_another_class_does_not_come_between():
    first = [Shape.point(0, 0, "a"), Shape.point(5, 0, "b")]
    assert not compared(first, [Shape.point(4, 0, "a"), Shape.point(1, 0, "b")]).disagreements


def test_lines_tags_and_attributes_are_compared_too():
    line = Shape.line([(0, 100), (200, 100)], "edge")
    first = [line, Shape.tag("day"), box(0, attributes={"grade": 1, "only here": True})]
    result = compared(first, [line.shifted(0, 2), Shape.tag("night"), box(0, attributes={"grade": 2})])
    assert result.objects == 3
    assert [finding.difference for finding in result.disagreements] == ["class", "attributes"]


def region(x0, y0, x1, y1, label="dermis"):
    return Shape.polygon(Shape.box((x0, y0, x1, y1)).geometry, label)


@pytest.mark.parametrize(
    "other", [[region(0, 0, 500, 500)], [region(0, 0, 500, 250), region(0, 250, 500, 500)]]
)
def test_a_region_agrees_however_it_is_divided(other):
    halves = [region(0, 0, 100, 500), region(100, 0, 500, 500)]
    slide = Item("a", 1000, 1000, media="slide")
    for curators in ((halves, other), (other, halves)):
        result = agreement({str(n): Gold.of([(slide, shapes)]) for n, shapes in enumerate(curators)})
        assert not result.disagreements and result.objects == 1
        assert result.consensus.all_shapes().areas.sum() == 250_000


def test_two_cells_against_one_are_a_single_dispute_whose_versions_are_whole():
    (finding,) = compared([region(0, 0, 10, 10), region(10, 0, 20, 10)], [region(0, 0, 20, 10)]).disagreements
    assert finding.difference == "parts"
    assert [finding.shapes_of(curator).areas.tolist() for curator in (0, 1)] == [[100, 100], [200]]


def test_counting_fields_are_kept_and_never_disputed():
    result = compared([box(0, "field"), box(100, "field")], [box(0, "field"), box(104, "field")], [])
    assert not (result.disagreements or result.classes or result.objects)
    assert [shape.bounds[0] for shape in result.consensus.all_shapes()] == [0, 100, 104]
