"""Each rung catches a grader that is too lenient there, and passes one that is not."""

import dataclasses

import numpy as np
import pytest

from goldseed.fixtures.task import Allowance
from goldseed.gold import Shape
from goldseed.gold.source import silent
from goldseed.workflows.proving.ladder import ladder_trials
from tests.workflows.proving.faulty import (
    Typed,
    counted,
    exercise_of,
    failed,
    flaw,
    places,
    run_of,
    square,
    star,
)  # fmt: skip

CENTRES = places(np.random.default_rng(0), 64)
STARS = [star(centre) for centre in CENTRES[:8]]
BOXES = [square(centre, 30) for centre in CENTRES[:8]]
POINTS = [Shape.point(*centre, "cell") for centre in CENTRES]


def faults(exercise, **more):
    return failed(ladder_trials(run_of(lambda rng: exercise, **more)[0], silent))


@pytest.mark.parametrize("right", [STARS, STARS[:1], BOXES, POINTS])
def test_a_strict_grader_passes(right):
    assert faults(exercise_of(right)) == set()


@pytest.mark.parametrize(
    ("right", "iou", "expected"),
    [
        (STARS, 0.5, {"hulls for outlines"}),
        (STARS, 0.3, {"hulls for outlines", "boxes for outlines"}),
        (STARS, 0.001, {"hulls for outlines", "boxes for outlines", "dots for all regions but the largest"}),
        (BOXES, 0.5, {"sloppy boxes"}),
    ],
)
def test_rough_work_must_not_earn_full_marks(right, iou, expected):
    assert faults(exercise_of(right, iou=iou)) == {f"rough: {name}" for name in expected}


def test_a_box_is_not_rough_for_a_rectangular_outline():
    assert faults(exercise_of([Shape.polygon(box.geometry, "cell") for box in BOXES], iou=0.3)) == set()


def test_undone_work_must_not_pass_unless_the_task_allows_it():
    lenient = exercise_of(BOXES, share=0.7)
    assert faults(lenient) == {"partial: three quarters done"}
    assert faults(dataclasses.replace(lenient, allowance=Allowance(undone=0.3))) == set()
    assert "partial: half done" in faults(exercise_of(BOXES, share=0.5))


def test_half_of_a_rare_class_is_left_out():
    right = [*BOXES, *(square(centre, 30, "debris") for centre in CENTRES[8:11])]
    assert faults(exercise_of(right, share=0.8)) == {"partial: 2 of 3 debris left out"}


def test_each_flaw_is_left_in_turn():
    right = [square(centre, 30) for centre in CENTRES[:12]]
    flaws = [flaw("missed", [shape]) for shape in right[:6]]
    assert faults(exercise_of(right, right[6:], flaws)) == set()
    found = faults(exercise_of(right, right[6:], flaws, share=0.9))
    assert found == {f"flaw left: missed {number}" for number in range(1, 7)}


def test_look_alikes_must_not_pass_as_objects():
    mimics = [star(centre, "mimic") for centre in CENTRES[8:12]]
    assert faults(exercise_of(STARS), gold=mimics) == set()
    assert "wrong: 3 look-alikes marked too" in faults(exercise_of(STARS, share=0.6), gold=mimics)


def test_careful_work_has_slack():
    assert faults(exercise_of(POINTS, share=1)) == {"careful: 1 of 64 missed, side by side"}


@pytest.mark.parametrize("as_drawn", [False, True])
def test_a_figure_must_agree_with_the_drawing(as_drawn):
    typed = Typed(name="count", weight=1, value=12, as_drawn=as_drawn)
    found = faults(exercise_of(POINTS[:12], checks=[typed], answers=counted, share=0.6))
    wanted = {f"contradiction: {word} points than are reported" for word in ("more", "fewer")}
    assert found == (set() if as_drawn else wanted)


def test_a_ruler_must_have_the_reported_length():
    ruler, typed = Shape.line([(100, 100), (200, 100)], "cell"), Typed(name="length", weight=1, value=1)
    found = faults(exercise_of([ruler], checks=[typed], answers=counted))
    assert found == {"contradiction: a longer line than is reported"}
