import numpy as np
import pytest

from goldseed.gold import Shape, Shapes, ShapeType, masks
from goldseed.gold.errors import collect_warnings
from goldseed.gold.formats.label_studio import brush
from goldseed.gold.formats.label_studio.annotation import from_results, to_results
from goldseed.gold.shapes import Relation
from tests.gold.formats.examples import EVERYTHING, LABELS, PHOTO, TEXT, VIDEO


def test_attributes_are_further_results_of_their_region():
    shape = EVERYTHING.all_shapes()[0].but(occluded=False, group=None)
    results = to_results([shape], PHOTO, LABELS)
    assert [(result.get("from_name"), result["type"]) for result in results] == [
        ("box", "rectanglelabels"),
        ("attribute_colour", "choices"),
        ("attribute_note", "textarea"),
        ("attribute_parked", "choices"),
        ("attribute_doors", "number"),
        ("attribute_age", "number"),
        (None, "relation"),
    ]
    assert from_results(results, PHOTO, LABELS) == Shapes([shape])


def test_tags_share_one_result_for_each_control():
    tags = [Shape.tag("day"), Shape.tag("wet"), Shape.tag("yes", attributes={"control": "sharp"})]
    results = to_results(tags, PHOTO)
    assert [(one["from_name"], one["value"]["choices"]) for one in results] == [
        ("tag", ["day", "wet"]),
        ("sharp", ["yes"]),
    ]
    assert from_results(results, PHOTO).but(id="") == Shapes(tags)


def test_whatever_the_editor_stores_is_skipped_with_a_warning():
    bad = [
        {"x": 1, "y": 1, "width": 0, "height": 0},
        {"points": [[1, 1], [2, 2]]},
        {"points": [[1, 1], [2, 2], [float("nan"), 0]]},
        {"x": "left", "y": 1},
        {"rle": [0, 1]},
        {"start": 2, "end": 2},
        {"selected": "left"},
    ]
    good = to_results([Shape.box((0, 0, 20, 10), id="kept")], PHOTO)
    with collect_warnings() as warnings:
        shapes = from_results([*({"type": "any", "value": value} for value in bad), None, *good], PHOTO)
    assert [(shape.id, shape.label) for shape in shapes] == [("kept", "")]
    assert all(any(f"result[{index}]" in line for line in warnings) for index in (0, 1, 2, 3, 5, 6, 7))


def test_relations_follow_their_direction():
    spans = [Shape.span(ShapeType.TEXT_SPAN, 2, 7, id="a"), Shape.span(ShapeType.TEXT_SPAN, 12, 17, id="b")]
    link = {"type": "relation", "from_id": "a", "to_id": "b", "direction": "left", "labels": ["of"]}
    results = to_results(spans, TEXT)
    assert [result["value"]["text"] for result in results] == ["stain", "liver"]
    assert [one.relations for one in from_results([*results, link], TEXT)] == [(), (Relation("a", "of"),)]


def test_a_video_box_that_is_switched_off_ends_its_track():
    key = {"x": 10, "y": 20, "width": 10, "height": -10}
    value = {"sequence": [key | {"frame": 1}, key | {"frame": 4, "enabled": False}], "labels": ["car"]}
    shapes = from_results([{"id": "t", "type": "videorectangle", "value": value}], VIDEO)
    assert [(shape.frame, shape.outside) for shape in shapes] == [(0, False), (3, False), (4, True)]
    assert shapes.bounds == (20, 10, 40, 20)


def test_brush_masks_are_the_sdks():
    sdk = pytest.importorskip("label_studio_sdk.converter.brush")
    pixels = np.zeros((150, 200), dtype=bool)
    pixels[120:130, 50:70] = np.random.default_rng(0).random((10, 20)) < 0.7
    alpha = sdk.decode_rle(brush.encode(masks.trace(pixels), 200, 150)).reshape(150, 200, 4)[..., 3]
    assert (alpha == pixels * 255).all()
    assert brush.decode(sdk.mask2rle(pixels.astype(np.uint8) * 255), 200, 150).equals(masks.trace(pixels))
