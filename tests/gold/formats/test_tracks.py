import pytest

from goldseed.gold import Shape, tracks
from goldseed.gold.shapes import Keypoint
from tests.gold.formats.examples import MOVING


def test_a_track_moves_towards_its_outside_keyframe_and_an_open_one_runs_on():
    shown = tracks.interpolate(MOVING.all_shapes(), frames=9)
    assert [(shape.frame, shape.bounds[0]) for shape in shown] == [
        (1, 0), (2, 10), (3, 20), (4, 30), (6, 90), (7, 90), (8, 90),
    ]  # fmt: skip
    assert max(tracks.by_frame(MOVING.all_shapes())) == 6


def test_closing_marks_each_break():
    shown = [Shape.point(0, 0, frame=frame, track="a") for frame in (0, 1, 4, 7)]
    keys = tracks.closed(shown, frames=8)
    assert [shape.frame for shape in keys if shape.outside] == [2, 5]
    assert list(tracks.interpolate(keys, 8)) == shown


def test_a_box_turns_the_short_way_and_keeps_the_earlier_attributes():
    start, end = Shape.box((0, 0, 4, 2), angle=350, occluded=True), Shape.box((4, 0, 8, 2), angle=30)
    halfway = tracks.between(start, end, 0.5)
    assert (halfway.angle, *halfway.bounds) == pytest.approx((10, 2, 0, 6, 2)) and halfway.occluded


def test_outlines_of_unequal_length_and_skeletons():
    square = [(0, 0), (4, 0), (4, 4), (0, 4)]
    moved = Shape.polygon([(0, 0), (2, 0), *square[1:]]).shifted(10, 0)
    halfway = tracks.between(Shape.polygon(square), moved, 0.5)
    assert (halfway.bounds, halfway.geometry.area) == ((5, 0, 9, 4), 16)
    start, end = (Shape.skeleton([Keypoint("head", x, 2)]) for x in (0, 8))
    assert tracks.between(start, end, 0.25).keypoints == (Keypoint("head", 2, 2),)


def test_numbers_are_kept_where_they_can_be():
    assert tracks.numbered(["7", "3"], first=1) == {"7": 7, "3": 3}
    assert tracks.numbered(["0", "1"], first=1) == {"0": 1, "1": 2}
