"""Files that other tools wrote, against values that were worked out without goldseed."""

import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import shapely

from goldseed.gold import InputError, Item, ShapeType, formats, masks, tracks
from tests.gold.formats.examples import dumps, loads, on_photo, read, seen, through

_EXPECTED = Path(__file__).parents[4] / "shared/samples/expected.json"
SAMPLES = json.loads(_EXPECTED.read_text())["files"] if _EXPECTED.is_file() else {}
NAMES = {"qupath_geojson": "qupath", "cvat_images": "cvat"}


def by_our_labels(values):
    """The samples call an unnamed layer layer:N, and we leave it unnamed."""
    merged = Counter()
    for label, value in values.items():
        merged["" if label.startswith("layer:") else label] += value
    return dict(merged)


@pytest.mark.parametrize("name", [name for name, facts in SAMPLES.items() if facts["format"] != "slide"])
def test_sample(shared, name):
    path, facts = shared / "samples" / name, SAMPLES[name]
    photo_is_absent = "labelformat_seg" in name
    gold, warnings = read(
        path, [Item(f"{path.stem}.jpg", *facts["image_size"])] if photo_is_absent else (), annotator="all"
    )
    shapes = seen(gold)

    assert formats.detect(path) == NAMES.get(facts["format"], facts["format"].replace("_", "-"))
    assert Counter(shapes.labels) == by_our_labels(facts["labels"])
    assert shapes.bounds == (facts["bbox"] and pytest.approx(facts["bbox"], abs=0.002))
    areas = {label: area for label in set(shapes.labels) if (area := shapes.labelled(label).areas.sum())}
    assert areas == pytest.approx(by_our_labels(facts["area_by_label"]), abs=0.002)
    assert shapely.is_valid(shapes.geometry).all()
    assert ("even-odd" in warnings) == ("self_intersecting_or_touching_shapes" in facts)
    assert sum(shape.occluded for shape in shapes) == facts.get("occluded", 0)
    assert len(tracks.keyframes(shapes)) == facts.get("tracks", 0)
    if facts["format"] != "qupath_geojson":  # whose upright rectangles are boxes, as in QuPath
        assert Counter(shape.type.value for shape in shapes) == facts["kinds"]
    if "mpp" in facts:
        assert gold.items[0].mpp == facts["mpp"]


@pytest.fixture
def cases(shared):
    return shared / "samples/cases"


def test_yolo_counts_in_the_upright_photograph(cases):
    for path in ("exif_rotated", "exif_rotated/labels", "exif_rotated/labels/photo.txt"):
        gold, _ = read(cases / path)
        assert gold.items == (Item("photo.jpg", 80, 120),)
        assert gold.all_shapes().labelled("patch").bounds == pytest.approx((10, 70, 40, 110))


def test_qupath_counts_from_the_scanned_area(cases):
    slide = Item("slide.mrxs", 90_000, 200_000, "slide", origin=(30_000, 100_000))
    gold, _ = read(cases / "slide_bounds_offset/from_qupath.geojson", [slide])
    assert gold.all_shapes().bounds == (30_100, 100_200, 30_400, 100_600)
    assert shapely.from_geojson(dumps(gold, "qupath")[0]).bounds == (100, 200, 400, 600)


def test_a_bowtie_becomes_two_triangles(cases):
    gold, warnings = read(cases / "bowtie/bowtie.geojson")
    (written,) = shapely.from_geojson(dumps(gold, "qupath")[0]).geoms
    assert written.is_valid and [part.area for part in written.geoms] == [2500, 2500]
    assert "even-odd" in warnings


def test_label_studio_turns_boxes_about_their_corner(cases):
    gold, _ = read(cases / "labelstudio_rotated_box/export.json")
    quarter, tilted = gold.shapes["wide.png"]
    assert quarter.points[:4] == pytest.approx(np.array([[100, 50], [100, 130], [80, 130], [80, 50]]))
    corners = np.array([[200, 50], [269.282, 90], [259.282, 107.321], [190, 67.321]])
    assert tilted.points[:4] == pytest.approx(corners, abs=0.001)
    assert (
        dumps(on_photo(quarter, item=gold.items[0]), "yolo")[0] == b"0 0.225000 0.450000 0.050000 0.400000\n"
    )


def test_a_two_point_polygon_is_reported(cases):
    gold, warnings = read(cases / "two_point_polygon/slip.json")
    assert gold.all_shapes().areas.tolist() == [600]
    assert "shapes[1]" in warnings


@pytest.mark.parametrize("file", ["coco.json", "cvat.xml"])
def test_run_lengths_go_the_way_of_their_format(cases, file):
    gold, _ = read(cases / "rle_order" / file)
    pixels = masks.rasterise(gold.all_shapes()[0].geometry, 0, 0, 6, 4)
    assert np.argwhere(pixels.T).tolist() == [[1, 1], [1, 2], [2, 2], [3, 2]]
    assert b'"counts":[5,2,3,1,3,1,9]' in dumps(gold, "coco")[0]
    assert b'rle="0, 1, 2, 3" left="1" top="1" width="3" height="2"' in dumps(gold, "cvat")[0]


def test_outside_keyframes_end_a_track(cases):
    gold, _ = read(cases / "cvat_outside/video.xml")
    rows = [line.split(",")[:3:2] for line in dumps(gold, "mot")[0].decode().split()]
    assert rows == [["1", "10.0"], ["2", "20.0"], ["6", "60.0"]]


def test_aperio_negatives_ellipses_and_rulers(cases):
    shapes = read(cases / "aperio_ellipse_negative/layers.xml")[0].all_shapes()
    tumour, mitosis, ruler, arrow = shapes
    assert shapes.areas == pytest.approx([9400, 1884.956, 0, 0], abs=0.001)
    assert not tumour.geometry.contains(shapely.Point(130, 130))
    assert (mitosis.type, mitosis.bounds) == (ShapeType.ELLIPSE, (300, 100, 360, 140))
    assert (ruler.geometry.length, ruler.attributes, arrow.attributes) == (50, {}, {"arrow": True})


def test_asap_exclusions_stay_a_label_until_they_are_cut_out(cases):
    gold, warnings = read(cases / "asap_exclusion_groups/lesions.xml")
    shapes = gold.all_shapes()
    assert dict(zip(shapes.labels, shapes.areas, strict=True)) == {"_0": 10_000, "_1": 2000, "_2": 600}
    assert "exclusions" in warnings
    tumour = formats.cut_out(gold, "_2").all_shapes()
    assert tumour.areas.sum() == 11_400 and not tumour.union().contains(shapely.Point(130, 130))


def test_text_offsets_are_code_points(cases):
    gold, warnings = read(cases / "text_offsets_emoji/export.json")
    assert [shape.bounds[::2] for shape in gold.all_shapes()] == [(13, 18), (13, 18)]
    assert "UTF-16" in warnings and "task 2" in warnings


@pytest.fixture
def exports(shared):
    return shared / "platforms/cvat/exports"


def test_cvat_exports_of_one_task_agree(exports):
    xml, _ = read(exports / "task_train_cvat_images_same_state_as_coco.zip")
    coco, _ = read(exports / "task_train_coco.zip", xml.items)
    yolo, _ = read(exports / "task_train_yolo.zip", xml.items)
    for name in ("tr_0.jpg", "tr_1.jpg", "tr_2.jpg", "tr_3.jpg"):
        own = xml.shapes[name].where(lambda shape: shape.type is not ShapeType.TAG)
        for one, other in zip(own, coco.shapes[name], strict=True):
            assert (one.type, one.label, one.angle) == (other.type, other.label, other.angle)
            assert one.geometry.hausdorff_distance(other.geometry) < 0.02
    assert yolo.items == xml.items
    assert list(yolo.shapes["tr_0.jpg"].labels) == ["person", "car"]
    assert yolo.shapes["tr_0.jpg"][1].bounds == pytest.approx(xml.shapes["tr_0.jpg"][1].bounds, abs=0.01)
    assert xml.shapes["tr_0.jpg"][1].attributes == {"color": "blue", "parked": False}


def test_cvat_skeletons_agree(exports, tmp_path):
    xml, _ = read(exports / "task_skeleton_cvat_images.zip")
    coco, warnings = read(exports / "task_skeleton_coco_keypoints.zip")
    assert xml.all_shapes()[0].keypoints == coco.all_shapes()[0].keypoints
    assert set(xml.labels[0].edges) == set(coco.labels[0].edges)
    assert "unnamed" in warnings
    assert through(xml, "cvat", tmp_path)[0].labels == xml.labels


def test_interpolation_is_that_of_a_real_cvat(exports):
    listed = zipfile.ZipFile(exports / "task_video_cvat_video.zip").read("annotations.xml")
    keys_only = re.sub(rb'(?s)<box frame="\d+" keyframe="0".*?</box>', b"", listed)
    every, keys = loads(listed, "v.xml")[0], loads(keys_only, "v.xml")[0]
    mot, _ = read(exports / "task_video_mot.zip", every.items)
    assert len(keys.all_shapes()) < 30

    def boxes(gold):
        return np.array(
            sorted((one.frame, *one.bounds) for one in tracks.interpolate(gold.all_shapes(), 400))
        )

    assert boxes(keys) == pytest.approx(boxes(every), abs=0.006)
    assert boxes(mot) == pytest.approx(boxes(every), abs=0.02)


def test_a_jobs_tracks_end_with_the_job(exports):
    gold, _ = read(exports / "job_video_cvat_video.zip", [Item("v.mp4", 320, 240, "video", frames=400)])
    assert max(tracks.by_frame(gold.all_shapes(), 400)) == 199


def test_yolo_without_its_images_is_refused(exports):
    with pytest.raises(InputError, match="image was not found"):
        formats.read(exports / "task_train_yolo.zip")


@pytest.mark.parametrize("version", ["v0.5.1", "v0.6.0", "v0.7.0"])
def test_each_layout_of_qupaths_export_reads_alike(shared, version):
    folder = shared / "platforms/qupath" / version
    whole = read(folder / "rois.geojson", plane="0")[0].all_shapes()
    assert {shape.type.value for shape in whole} == {"box", "ellipse", "polygon", "line", "point"}
    for name in ("rois.array.geojson", "rois.geojson.gz"):
        assert read(folder / name, plane="0")[0].all_shapes() == whole
