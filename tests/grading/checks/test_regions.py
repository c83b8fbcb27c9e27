import pytest
import shapely

from goldseed.gold.items import Item
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.grading.check import Evidence
from goldseed.grading.checks.detection import LesionsFound
from goldseed.grading.checks.given import Accuracy, Confirmation, RestDeleted, Unmoved
from goldseed.grading.checks.overlap import Covered
from goldseed.grading.checks.regions import EachOutlined, Intact, Labelled, Relabelled
from goldseed.grading.credit import Scale

START = State((Project("p", items=(Item("s", 2000, 200),)),))


def square(n, label="T", side=100, **fields):
    return Shape.box((200 * n, 0, 200 * n + side, side), label, **fields)


def sheet(*shapes):
    return {"s": Shapes(shapes)}


def measured(check, *shapes):
    finding = check.measure(Evidence(START.with_work(sheet(*shapes)), START, None))
    return round(finding.credit, 3), finding.met


def make(kind, *gold, **fields):
    return kind(name="n", weight=1, gold=sheet(*gold), **fields)


def test_a_lesion_is_found_once_by_the_centre_of_an_outline():
    check = make(LesionsFound, square(0), square(1), labels=("T",), scale=Scale(1))
    assert measured(check, square(0, side=10), square(1, side=190)) == (1, True)
    assert measured(check, square(0), square(0, side=10)) == (0.5, False)
    assert measured(check, square(0), square(1, "other"), Shape.point(250, 50, "T")) == (0.667, False)


def test_a_centroid_outside_its_outline_or_in_a_hole_still_finds_the_lesion():
    ring = shapely.box(0, 0, 100, 100).difference(shapely.box(20, 20, 80, 80))
    crescent = Shape.polygon(ring.difference(shapely.box(50, 20, 100, 80)), "T")
    assert not crescent.geometry.contains(crescent.geometry.centroid)
    assert measured(make(LesionsFound, crescent, labels=("T",), scale=Scale(1)), crescent) == (1, True)
    assert measured(make(LesionsFound, Shape.polygon(ring), labels=("T",), scale=Scale(1)), square(0)) == (
        1,
        True,
    )


def test_dice_earns_from_the_best_free_answer_to_the_mark():
    check = make(Covered, *map(square, range(3)), labels=("T",), scale=Scale(0.9)).above(
        sheet(), sheet(square(0))
    )
    assert measured(check, square(0)) == (0, False)
    assert measured(check, square(0), square(1), square(1)) == (0.75, False)


def test_a_free_answer_that_reaches_the_mark_earns_nothing():
    check = make(Covered, square(0), square(1), labels=("T",), scale=Scale(0.5)).above(sheet(square(0)))
    assert [measured(check, square(0))[0], measured(check, square(0), square(1))[0]] == [0, 1]


@pytest.mark.parametrize(
    ("found", "intact"),
    [
        ([square(0, side=100.4), square(1)], True),
        ([square(0, side=100.6)], False),
        ([square(0), square(0)], False),
        ([square(0, "other")], False),
        ([square(1)], False),
    ],
)
def test_intact_means_the_same_area_in_the_same_place(found, intact):
    assert measured(make(Intact, square(0), labels=("T",)), *found)[1] == intact


def test_relabelling_is_moving_the_right_regions_and_no_others():
    check = make(Relabelled, square(0), square(1), labels=("O",), was="T")
    assert measured(check, square(0, "O"), square(1, "O", 90)) == (1, True)
    assert measured(check, square(0, "O"), square(1, "O"), square(1)) == (0.5, False)
    assert measured(check, square(0, "O"), square(1, "O"), square(2, "O")) == (0.5, False)


def test_every_outline_needs_a_label_that_was_asked_for():
    check = Labelled(name="n", weight=1, labels=("T",))
    assert [measured(check), measured(check, square(0), square(1, ""))] == [(0, False), (0.5, False)]


TILES = [square(n, label, id=str(n)) for n, label in enumerate("AAAABBBCCC")]


def test_accuracy_earns_from_the_commonest_class_to_the_mark():
    check = make(Accuracy, *TILES, share=0.8)
    assert measured(check, *Shapes(TILES).but(label="A")) == (0, False)
    assert [measured(check, *TILES[:n]) for n in (6, 8)] == [(0.5, False), (1, True)]
    assert measured(check, *TILES[:8], square(0, "B")) == (0.75, False)


def test_a_dragged_tile_is_known_by_its_id_and_a_redrawn_one_by_its_place():
    found = [TILES[0].shifted(0, 500), TILES[1].but(id="new"), *TILES[2:]]
    assert measured(make(Accuracy, *TILES, share=1, by_id=True), *found) == (1, True)
    assert measured(make(Unmoved, *TILES, by_id=True), *found) == (0.9, False)


def test_rounding_to_whole_pixels_moves_nothing():
    assert measured(make(Unmoved, *TILES, may_go=True), TILES[0].shifted(0.5, 0.5)) == (1, True)


CANDIDATES = [square(n, "yes" if n < 5 else "") for n in range(10)]


@pytest.mark.parametrize(
    ("confirmed", "precision", "recall"),
    [
        (range(5), (1, True), (1, True)),
        (range(1, 6), (1, True), (1, True)),
        (range(10), (0, False), (0, True)),
        (range(1), (0.25, True), (0.25, False)),
        (range(5, 10), (0, False), (0, False)),
    ],
)
def test_precision_and_recall_earn_only_together(confirmed, precision, recall):
    found = [square(n, "yes") for n in confirmed]
    checks = (
        make(Confirmation, *CANDIDATES, label="yes", scale=Scale(0.8), by=by)
        for by in ("precision", "recall")
    )
    assert [measured(check, *found) for check in checks] == [precision, recall]


def test_a_candidate_that_was_copied_and_not_moved_is_left_over():
    check = make(RestDeleted, *CANDIDATES, label="yes")
    assert measured(check, square(0, "yes"), square(0, "AI")) == (0, False)


def test_each_region_is_judged_by_itself_however_it_was_drawn():
    check = make(EachOutlined, square(0), square(1, side=20), labels=("T",), ignore=sheet(square(3)))
    halves = Shape.box((0, 0, 60, 100), "T"), Shape.box((50, 0, 100, 102), "T")
    small, speck = square(1, side=20), square(2, side=5)
    assert measured(check, *halves, small, speck, square(3)) == (1, True)
    assert measured(check, square(0)) == (0.5, False)
    assert measured(check.but(mistakes=1), square(0)) == (0.5, True)
    assert measured(check, square(0), small, square(2)) == (0.5, False)
    assert measured(check, Shape.box((0, 0, 300, 100), "T")) == (0, False)
