import json

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from goldseed.gold import masks, store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.formats.cvat.annotations import from_wire
from goldseed.gold.formats.cvat.checking import check
from goldseed.gold.formats.cvat.fit_to_platform import hosted, hosted_state, wire_of
from goldseed.gold.formats.cvat.labels import label_from_wire, label_to_wire
from goldseed.gold.formats.cvat.outlines import from_points, to_points
from goldseed.gold.formats.cvat.quality import accuracy, random_frames
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.cvat import GroundTruth, Job, Report
from goldseed.gold.shapes import Keypoint, Shape, Shapes, ShapeType
from goldseed.gold.state import Annotation
from tests.seeders.cvat import exercises
from tests.seeders.cvat.exercises import CAR, EVERY_SHAPE, POSE, with_task

coordinates, sides = st.floats(0, 4000), st.floats(0.5, 500)


def recorded(shared, name):
    return json.loads((shared / f"platforms/cvat/exchanges/{name}.json").read_text())["response"]["body"]


def through_the_wire(project):
    project = hosted(project)
    task = project.cvat.tasks[0]
    wire = json.loads(store.encode(wire_of(project, task)))
    return from_wire(wire, sorted(project.items, key=lambda item: item.name), project.labels)


@given(
    coordinates, coordinates, sides, sides, st.floats(-360, 360), st.sampled_from(["rectangle", "ellipse"])
)
def test_turned_boxes_and_ellipses_survive(x, y, width, height, angle, type):
    shape = (Shape.box if type == "rectangle" else Shape.ellipse)((x, y, x + width, y + height), angle=angle)
    assert np.allclose(from_points(type, to_points(shape), angle % 360).points, shape.points, atol=1e-6)


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))).filter(np.any))
def test_masks_survive(pixels):
    outline = masks.trace(pixels, 3, 5)
    assert from_points("mask", to_points(Shape(ShapeType.MASK, outline)), 0).geometry.equals(outline)


def test_a_masks_runs_start_with_background_and_its_edges_are_inclusive():
    mask = Shape(ShapeType.MASK, masks.trace(np.array([[1, 1, 0], [0, 1, 1]], bool), 10, 20))
    assert to_points(mask) == [0, 2, 2, 2, 10, 20, 12, 21]


def test_an_ellipse_is_its_centre_its_right_edge_and_its_top():
    assert to_points(Shape.ellipse((10, 20, 50, 40))) == [30, 30, 50, 20]


def test_every_type_of_shape_comes_back_with_all_that_it_carried():
    back = through_the_wire(exercises.drawing().start.project())["a/x.png"]
    for sent, found in zip(EVERY_SHAPE, back, strict=True):
        kept = ("type", "label", "angle", "occluded", "keypoints")
        assert [getattr(found, name) for name in kept] == [getattr(sent, name) for name in kept]
        assert sent.attributes.items() <= found.attributes.items()
        assert shapely.equals_exact(found.geometry.normalize(), sent.geometry.normalize(), 1e-9)
    assert back[0].attributes == {"brand": "Zeta", "parked": False}
    assert back[1].attributes == {"parked": False}
    assert back[6].attributes == {"score": 0.875}


def test_a_tracks_mutable_attributes_go_by_keyframe_and_the_others_by_track():
    project = hosted(exercises.tracking().start.project())
    track = wire_of(project, project.cvat.tasks[0])["tracks"][0]
    assert track["attributes"] == [{"name": "brand", "value": "Acme"}]
    assert [one["attributes"][0]["value"] for one in track["shapes"]] == ["false", "true", "true"]
    back = through_the_wire(project)["cam.mp4"].where(lambda shape: shape.track == "1")
    assert [(one.frame, one.outside, one.attributes["parked"]) for one in back] == [
        (0, False, False),
        (9, False, True),
        (15, True, True),
    ]


def test_predictions_stand_where_nobody_has_annotated():
    project = exercises.skeletons().start.project()
    guess = Annotation("f00.jpg", Shapes([Shape.box((1, 1, 9, 9), "car", score=0.61234)]), "model")
    assert through_the_wire(project.but(predictions=(guess,)))["f00.jpg"][0].attributes["score"] == 0.612


def test_a_solver_has_only_the_attributes_that_the_start_declared():
    start = hosted(exercises.skeletons().start.project())
    work = start.with_work({"f00.jpg": [Shape.box((1, 1, 9, 9), "car", attributes={"colour": "red"})]})
    with collect_warnings() as warnings:
        assert hosted(work, start).labels == start.labels
    assert warnings == ["the label 'car' has no attribute colour, so that was left out"]


@pytest.mark.parametrize(
    "label",
    [
        CAR,
        POSE,
        Label(
            "n", "#000000", attributes=(Attribute("a", "number", ("0", "9", "1"), 3), Attribute("b", "text"))
        ),
        Label(
            "r", "#000000", attributes=(Attribute("a", "radio", ("x", "y"), "y"), Attribute("b", "number"))
        ),
    ],
)
def test_labels_survive(label):
    assert label_from_wire(label_to_wire(label)) == label


def test_a_real_servers_skeleton_is_read_by_label_id_and_junk_has_no_edges(shared):
    wire = recorded(shared, "labels_list_skeleton")["results"][0]
    label = label_from_wire(wire)
    assert (len(label.joints), label.joints[0].x, label.joints[0].y) == (17, 0.5, 0.05)
    assert (len(label.edges), label.edges[0]) == (wire["svg"].count("<line"), ("nose", label.joints[1].name))
    assert label_from_wire(wire | {"svg": "<circle cx=>>junk<line"}).edges == ()


def test_random_frames_are_the_ones_that_a_real_server_picked(shared):
    assert list(random_frames(500, 50, 7)) == recorded(shared, "gt_job_meta")["included_frames"]


def test_accuracy_is_right_pairs_over_the_union():
    truth = Shapes(Shape.box((20 * n, 0, 20 * n + 10, 10), "car") for n in range(4))
    drawn = Shapes([truth[0], truth[1].but(label="bus"), truth[2].shifted(3, 0), truth[3].shifted(0, 50)])
    assert accuracy([(truth, drawn)], 0.5) == 2 / 5
    assert accuracy([(truth, drawn)], 0.6) == 1 / 6
    assert accuracy([(Shapes(), Shapes())], 0.5) == 0


def drawn(*shapes):
    return lambda project: project.with_work({project.items[0].name: shapes})


@pytest.mark.parametrize(
    ("exercise", "change", "complaint"),
    [
        ("review", drawn(Shape.box((200, 0, 210, 9), "car")), "lies outside the image"),
        ("review", drawn(Shape.box((0, 0, np.inf, 9), "car")), "lies outside the image"),
        ("review", drawn(Shape.point(1, 1, "car")), "is not the box that its label asks for"),
        ("review", drawn(Shape.box((0, 0, 9, 9), "car", attributes={"brand": "Nix"})), "none of Acme, Zeta"),
        ("review", drawn(Shape.span(ShapeType.TEXT_SPAN, 0, 1, "word")), "a type that CVAT lacks"),
        ("review", drawn(Shape.tag("x" * 65)), "cannot keep the name"),
        ("review", lambda one: one.with_work({"gone.jpg": [Shape.tag("t")]}), "no such item"),
        ("review", lambda one: with_task(one, jobs=(Job("zoe"),)), "it names zoe"),
        ("review", lambda one: with_task(one, jobs=(Job(),) * 4), "describes 4 jobs, and has only 3"),
        ("review", lambda one: with_task(one, ground_truth=GroundTruth((6,))), "off its frames"),
        ("review", lambda one: with_task(one, ground_truth=GroundTruth((0, 1, 2), seed=7)), "picks other"),
        ("review", lambda one: with_task(one, reports=(Report(),)), "can have no report"),
        ("routing", lambda one: one.but(organisation="other"), "there is no organisation other"),
        ("tracking", drawn(Shape.box((0, 0, 9, 9), "car", frame=20)), "is on frame 20 of 20"),
        ("tracking", drawn(Shape.skeleton([Keypoint("tail", 1, 1)], "pose")), "has the joints tail"),
        ("tracking", lambda one: with_task(hosted(one), segment_size=10), "would cut track a"),
    ],
)
def test_what_the_server_would_mangle_is_refused(exercise, change, complaint):
    with pytest.raises(InputError, match=complaint):
        check(hosted_state(getattr(exercises, exercise)().start.changed(change)))


def test_an_assignee_outside_the_organisation_is_refused():
    start = exercises.routing().start
    start = start.but(accounts=(*start.accounts, "ben")).changed(lambda one: with_task(one, assignee="ben"))
    with pytest.raises(InputError, match="ben could not open it"):
        check(hosted_state(start))
