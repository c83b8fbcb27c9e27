"""The checks of the six kinds, on answers small enough to score by hand."""

import pytest

from goldseed.gold import Item, Shape, Shapes, ShapeType
from goldseed.gold.state import Project, State
from goldseed.grading import Criterion, Evidence
from goldseed.grading.checks.decisions import Classified, Flagged, Triaged, flag
from goldseed.grading.checks.shapes import Drawn, Mended
from goldseed.grading.key import Flaw

A, B, C, D, STRAY = (Shape.box((50 * n, 0, 50 * n + 20, 20), "car", id=str(n)) for n in range(5))
LOOSE_A = Shape.box((0, 0, 40, 30), "car", id="loose")
FLAWS = (
    Flaw("loose", "a", Shapes([A]), Shapes([LOOSE_A]), 0.3),
    Flaw("missed", "a", Shapes([B]), Shapes(), 0.7),
)
COMMON = {"name": "check", "weight": 1, "criterion": Criterion(iou=0.7)}
GOLD = {"a": Shapes([A, B, C, D])}


def found(check, shapes):
    start = State((Project("p", items=(Item("a"),)),))
    finding = check.measure(Evidence(start.with_work({"a": shapes}), start, None))
    return pytest.approx(finding.credit), finding.met


@pytest.mark.parametrize(
    ("shapes", "credit"),
    [
        ([LOOSE_A, C, D], 0),
        ([A, C, D], 0.5),
        ([A, LOOSE_A, B, C, D], 0.5),  # drawn anew, but the wrong box was left
        ([A, B, C, D, STRAY], 0.5),
        ([A, B, C], 0.5),
        ([A, B, C, D.shifted(9, 0)], 0.5),  # one error, though it is both a miss and an extra
        ([A, B, C, D], 1),
    ],
)
def test_mending(shapes, credit):
    assert found(Mended(gold=GOLD, flaws=FLAWS, **COMMON), shapes) == (credit, credit == 1)


def test_drawing_earns_f1_up_to_its_target():
    assert found(Drawn(gold=GOLD, share=0.8, **COMMON), [A, B, STRAY, A]) == (0.5 / 0.8, False)
    assert found(Drawn(gold=GOLD, share=0.8, **COMMON), [A, B, C]) == (1, True)


@pytest.mark.parametrize(
    ("shapes", "credit"), [([A, B, C, D], 0), ([], 0), ([A, B, C], 0.5), ([A], 0.5), ([A, B], 1)]
)
def test_triage(shapes, credit):
    check = Triaged(gold={"a": Shapes([A, B])}, false={"a": Shapes([C, D])}, **COMMON)
    assert found(check, shapes) == (credit, credit == 1)


def test_classes_earn_from_the_commonest_upward():
    buses = [C.but(label="bus"), D.but(label="bus")]
    check = Classified(
        name="c", weight=1, gold={"a": Shapes([A, B, STRAY, *buses])}, criterion=Criterion(labels=False)
    )
    assert found(check, [A, B, STRAY, C, D]) == (0, False)
    assert found(check, [A, B, STRAY, C, buses[1]]) == (0.5, False)


def test_flags_are_judged_by_place_then_by_name():
    flags = [flag(A.geometry, "loose", ShapeType.POINT), flag(B.geometry, "loose", ShapeType.BOX)]
    placed = Flagged(name="c", weight=1, flaws=FLAWS)
    assert found(placed, flags) == (1, True)
    assert found(placed.but(named=True), flags) == (0.5, False)
    assert found(placed, [*flags, flag(C.geometry, "loose", ShapeType.POINT)]) == (0.5, False)


@pytest.mark.parametrize(("width", "credit"), [(100, 1), (80, 1), (60, 0.75)])
def test_a_drawing_that_only_just_matches_earns_less(width, credit):
    gold, found = ({"a": Shapes([Shape.box((0, 0, right, 50), "car")])} for right in (100, width))
    finding = Drawn(name="drawn", weight=1, gold=gold).judge(found)
    assert (finding.met, finding.credit) == (True, pytest.approx(credit))
