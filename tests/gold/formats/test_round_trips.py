"""Writing and then reading gives the same shapes, or a warning that says why not."""

import json

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from goldseed.gold import Gold, InputError, Item, Label, Shape, ShapeType, formats, masks, tracks
from tests.gold.formats.examples import (
    AUDIO,
    EVERYTHING,
    MOVING,
    PHOTO,
    RING,
    TEXT,
    TEXT_FORMATS,
    dumps,
    loads,
    on_photo,
    read,
    seen,
    through,
)  # fmt: skip

PRECISION = dict.fromkeys(TEXT_FORMATS, 1e-5) | {"geojson": 0, "asap": 0, "qupath": 0.008, "yolo": 0.001}
HOLDS_POLYGONS = [name for name in TEXT_FORMATS if name not in ("mot", "voc")]

labels = st.sampled_from(["car", "", "Tumör 腫瘍 🔬", "=1+1", "<b>&\"'</b>", "a: b", "007", "no"])
xs, ys, sizes = st.floats(30, 150), st.floats(30, 60), st.floats(2, 25)
bounds = st.builds(lambda x, y, width, height: (x, y, x + width, y + height), xs, ys, sizes, sizes)
boxes = st.builds(Shape.box, bounds, labels)
bitmaps = arrays(bool, (7, 9)).filter(np.any)


@st.composite
def stars(draw):
    radii = np.array(draw(st.lists(st.floats(8, 25), min_size=7, max_size=12)))
    steps, centre = np.linspace(0, 2 * np.pi, len(radii), endpoint=False), np.array([draw(xs), draw(ys)])
    shell = centre + radii[:, None] * np.c_[np.cos(steps), np.sin(steps)]
    offsets = draw(st.sets(st.sampled_from([-4, -1, 2])))
    holes = [centre + np.array([(x, 0), (x + 2, 0), (x + 1, 2)]) for x in sorted(offsets)]
    return Shape.polygon(shapely.Polygon(shell, holes), draw(labels))


def assert_same_shapes(sent, back, tolerance, labelled=True):
    sent = sent if labelled else [shape.but(label="") for shape in sent]
    assert len(back) == len(sent)
    for one, other in zip(*(sorted(shapes, key=lambda s: s.label) for shapes in (sent, back)), strict=True):
        assert (other.type, other.label) == (one.type, one.label)
        assert one.geometry.hausdorff_distance(other.geometry) <= tolerance + 1e-12
        assert abs(one.geometry.area - other.geometry.area) <= (tolerance + 1e-12) * one.geometry.length


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


@pytest.mark.parametrize("format", TEXT_FORMATS)
@given(shapes=st.lists(boxes, min_size=1, max_size=4))
def test_boxes(folder, format, shapes):
    assert_same_shapes(
        shapes, seen(through(on_photo(*shapes), format, folder)[0]), PRECISION[format], format != "napari-csv"
    )


@pytest.mark.parametrize("format", HOLDS_POLYGONS)
@given(shapes=st.lists(stars(), min_size=1, max_size=3))
def test_polygons_with_holes(folder, format, shapes):
    assert_same_shapes(
        shapes, seen(through(on_photo(*shapes), format, folder)[0]), PRECISION[format], format != "napari-csv"
    )


@pytest.mark.parametrize("format", ["geojson", "coco", "cvat", "label-studio", "csv"])
@given(bounds=bounds, angle=st.floats(0, 359), oval=st.booleans())
def test_rotation(format, bounds, angle, oval):
    shape = (Shape.ellipse if oval and format != "coco" else Shape.box)(bounds, "a", angle=angle)
    back = loads(formats.dumps(on_photo(shape), format, strict=True))[0].all_shapes()
    assert_same_shapes([shape], back, 1e-5)
    assert back[0].angle == pytest.approx(angle)


@pytest.mark.parametrize("format", ["geojson", "coco", "cvat", "label-studio", "labelme"])
@given(pixels=bitmaps)
def test_masks_that_reach_every_edge(format, pixels):
    gold = on_photo(Shape(ShapeType.MASK, masks.trace(pixels), "a"), item=Item("a.png", 9, 7))
    (back,) = loads(formats.dumps(gold, format, strict=True))[0].all_shapes()
    assert back.type is ShapeType.MASK
    assert (masks.rasterise(back.geometry, 0, 0, 9, 7) == pixels).all()


@given(pixels=bitmaps)
def test_coco_run_lengths_are_pycocotools(pixels):
    from pycocotools import mask as oracle

    file = json.loads(
        formats.dumps(on_photo(Shape(ShapeType.MASK, masks.trace(pixels)), item=Item("a", 9, 7)), "coco")
    )
    theirs = oracle.encode(np.asfortranarray(pixels, np.uint8))
    assert oracle.frPyObjects(file["annotations"][0]["segmentation"], 7, 9) == theirs
    file["annotations"][0]["segmentation"]["counts"] = theirs["counts"].decode()
    assert (masks.rasterise(loads(json.dumps(file))[0].all_shapes()[0].geometry, 0, 0, 9, 7) == pixels).all()


SLIDE = Item(
    "d/s.svs", 9000, 8000, "slide", 0.25, (10, 20), path="input/s.svs", digest="ab", data={"case": 7}
)
SPANS = [
    Gold.of([(TEXT, [Shape.span(ShapeType.TEXT_SPAN, 12, 17, "organ", attributes={"sure": False})])]),
    Gold.of([(AUDIO, [Shape.span(ShapeType.AUDIO_SPAN, 0.5, 1.75, "agent"), Shape.tag("angry")])]),
]


@pytest.mark.parametrize(
    "gold",
    [EVERYTHING, MOVING, *SPANS, Gold.of([(SLIDE, [])], [Label("fold", role="lookalike", hotkey="f")])],
)
def test_our_own_format_loses_nothing(gold):
    assert loads(formats.dumps(gold, "geojson", strict=True)) == (gold, "")


def test_our_own_format_is_a_feature_a_line_as_qupath_wants_them():
    data = formats.dumps(EVERYTHING, "geojson")
    features = json.loads(data)["features"]
    assert [json.loads(line.rstrip(b",")) for line in data.splitlines() if b'"Feature"' in line] == features
    assert shapely.is_valid(shapely.from_geojson(data).geoms).all()
    for feature in features:
        assert len(feature["id"]) == 36 and None not in feature["properties"].values()
        assert len(feature["properties"].get("classification", {"color": "rgb"})["color"]) == 3
    assert "type" not in json.loads(formats.dumps(SPANS[0], "geojson"))


@pytest.mark.parametrize("gold", SPANS)
def test_label_studio_holds_spans(gold):
    assert loads(formats.dumps(gold, "label-studio", strict=True))[0] == gold


LOSSES = {
    "attributes": "attributes",
    "score": "scores",
    "name": "names",
    "occluded": "occlusion",
    "locked": "locks",
    "group": "groups",
    "relations": "relations",
}


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize("field", LOSSES)
def test_a_field_is_kept_or_its_loss_reported(tmp_path, format, field):
    first, _, second, *_ = EVERYTHING.all_shapes()
    shape = Shape.box(first.bounds, "car", id="first", **{field: getattr(first, field)})
    back, warnings = through(Gold.of([(PHOTO, [shape, second])], EVERYTHING.labels), format, tmp_path)
    assert (getattr(seen(back)[0], field) == getattr(shape, field)) != (LOSSES[field] in warnings)


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize("shape", list(EVERYTHING.all_shapes())[1:], ids=lambda shape: shape.type)
def test_a_shape_is_kept_or_its_change_reported(tmp_path, format, shape):
    gold = on_photo(shape) if format not in ("mot", "cvat-video") else _filmed(shape)
    with_warning = False
    try:
        formats.write(gold, tmp_path / "a.zip", format, strict=True)
    except InputError:
        with_warning = True
        assert not list(tmp_path.iterdir())
    back, warnings = through(gold, format, tmp_path)
    assert bool(warnings) == with_warning
    if not warnings:
        (kept,) = back.all_shapes()
        assert (kept.type, kept.label, kept.keypoints) == (shape.type, shape.label, shape.keypoints)
        assert kept.geometry.normalize().equals_exact(shape.geometry.normalize(), 0.01)
    elif format in HOLDS_POLYGONS and shape.geometry.area and (format, shape.type) not in BOXED_BY_YOLO:
        assert seen(back).union().symmetric_difference(shape.geometry).area < 0.5


BOXED_BY_YOLO = {("yolo", ShapeType.ELLIPSE)}


def _filmed(shape):
    return on_photo(shape.but(frame=0, track="1"), item=PHOTO.but(media="video", frames=1))


@pytest.mark.parametrize("format", ["cvat-video", "mot"])
def test_tracks(tmp_path, format):
    def frames(gold):
        shown = tracks.interpolate(gold.all_shapes(), gold.items[0].frames)
        return [(one.frame, one.track, one.label, one.bounds) for one in shown]

    back, warnings = through(MOVING, format, tmp_path)
    assert (frames(back), warnings) == (frames(MOVING), "")


def test_a_video_becomes_stills_where_there_are_no_frames():
    data, warnings = dumps(MOVING, "coco")
    gold, _ = loads(data)
    assert [item.name[-5] for item in gold.items] == list("1234678")
    assert gold.shapes["v/frame_000003.png"].bounds == (20, 0, 30, 20)
    assert "becomes an image" in warnings


def test_an_island_in_a_hole_survives_aperio(tmp_path):
    gold = on_photo(Shape.polygon(RING, "a"), Shape.box((25, 25, 30, 30), "a"), Shape.polygon(RING, "b"))
    assert through(gold, "aperio", tmp_path)[0].all_shapes().areas.tolist() == [2000, 25, 2000]
    assert dumps(gold, "aperio")[0].count(b'NegativeROA="1"') == 1


@pytest.mark.parametrize("format", ["asap", "aperio", "coco", "cvat", "yolo", "geojson"])
def test_unused_labels_are_declared(tmp_path, format):
    assert "unused" in {label.name for label in through(EVERYTHING, format, tmp_path)[0].labels}


def test_qupath_gets_outlines_that_are_valid_on_its_grid():
    sliver = Shape.polygon([(0, 0), (10, 0), (10, 10), (5, 0.001), (0, 10)])
    assert shapely.is_valid(shapely.from_geojson(dumps(on_photo(sliver), "qupath")[0]).geoms).all()


@pytest.mark.parametrize("format", [name for name in TEXT_FORMATS if name != "geojson"])
def test_other_tools_get_no_author_or_digest(format):
    gold = on_photo(Shape.box((0, 0, 5, 5), "a"), item=PHOTO.but(digest="SECRET")).but(author="SECRET")
    assert b"SECRET" not in dumps(gold, format)[0]


def test_several_images_make_a_folder_and_leave_its_other_files(tmp_path):
    names = ["a.png", "a.jpg", "deep/b.ome.tif", "../../c.png"]
    gold = Gold.of((Item(name, 20, 20), [Shape.point(1, index)]) for index, name in enumerate(names))
    (tmp_path / "photo.png").write_bytes(b"mine")
    written = [path.relative_to(tmp_path).as_posix() for path in formats.write(gold, tmp_path, "asap")]
    assert written == ["a.png.xml", "a.jpg.xml", "deep/b.xml", "c.xml"]
    assert (tmp_path / "photo.png").read_bytes() == b"mine"
    back, _ = read(tmp_path, gold.items)
    assert [back.shapes[name].bounds[1] for name in names] == [0, 1, 2, 3]
    with pytest.raises(InputError, match="holds one image"):
        formats.dumps(gold, "asap")


def test_what_no_file_should_hold_is_refused():
    with pytest.raises(InputError, match="not a number"):
        formats.dumps(on_photo(Shape.point(float("inf"), 0)), "geojson")
    with pytest.raises(InputError, match="control character"):
        formats.dumps(on_photo(Shape.point(0, 0, "a\x01")), "asap")
    with pytest.raises(InputError, match=r"size of a\.png"):
        formats.dumps(on_photo(Shape.point(0, 0), item=Item("a.png")), "label-studio")
