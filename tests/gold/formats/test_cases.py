"""Files modelled on public bug reports, and real data sets, each with its right value."""

import json

import pytest

from goldseed import workflows
from goldseed.gold import InputError, Item, formats
from goldseed.gold.errors import collect_warnings
from tests.gold.formats.examples import read

SUMMARIES = [
    # The file, its images, and the number of images, the number of shapes and their area.
    ("cvat-mask-instances/export", "", 1, 6, 28200),
    ("roboflow-splits/yolo", "", 2, 10, 45100),
    ("roboflow-splits/yolo", "roboflow-splits/yolo", 2, 10, 45100),
    ("roboflow-splits/coco", "", 2, 10, 45100),
    ("roboflow-splits/coco", "roboflow-splits/coco", 2, 10, 45100),
    ("pascal-voc/a.xml", "pascal-voc/a.png", 1, 6, 28200),
    ("labelbox-ndjson/export.ndjson", "", 2, 6, 24000),
    ("label-image/a_masks.tif", "label-image/a.png", 1, 6, 28200),
    ("label-image", "", 1, 6, 28200),
    ("imagej-roi-zip/RoiSet.zip", "", 1, 6, 28200),
    ("imagej-roi-zip", "label-image/a.png", 1, 6, 28200),
    ("dota-text/a.txt", "", 1, 1, 3000),
]
PLACES = {
    "napari-csv/points.csv": [(50, 45, 50, 45), (175, 60, 175, 60), (320, 70, 320, 70)],
    "napari-csv/shapes.csv": [(20, 20, 80, 70)],
    "via-json/via.json": [(20, 20, 80, 70)],
    "points-csv/a.csv": [(50, 45, 50, 45), (175, 60, 175, 60)],
}


@pytest.fixture
def cases(shared):
    return shared / "faults/files"


@pytest.mark.parametrize(("file", "images", "image_count", "shape_count", "area"), SUMMARIES)
def test_summaries(cases, file, images, image_count, shape_count, area):
    summary = workflows.inspect(cases / file, [cases / images] if images else [])
    assert (summary.images, summary.shapes, summary.warnings) == (image_count, shape_count, ())
    assert sum(label.area for label in summary.labels.values()) == pytest.approx(area, abs=0.5)


@pytest.mark.parametrize("file", PLACES)
def test_places(cases, file):
    assert [shape.bounds for shape in formats.read(cases / file).all_shapes()] == PLACES[file]


@pytest.mark.parametrize(
    ("file", "name"), [("hamamatsu-ndpa/a.ndpi.ndpa", "NDPA"), ("dsa-json/a.json", "DSA")]
)
def test_what_is_not_read_is_refused_by_its_name(cases, file, name):
    for path in (cases / file, (cases / file).parent):
        with pytest.raises(InputError, match=f"{name}.*does not read"):
            formats.read(path)


@pytest.mark.parametrize("file", ["yolo-pose-box/labels", "coco-pose-box/gold.json"])
def test_a_pose_keeps_its_box_and_the_names_of_its_joints(cases, tmp_path, file):
    workflows.convert(cases / file, tmp_path / "own.geojson", "geojson", strict=True)
    workflows.convert(tmp_path / "own.geojson", tmp_path / "coco.json", "coco", strict=True)
    coco = json.loads((tmp_path / "coco.json").read_text())
    (pose,) = coco["annotations"]
    assert [*pose["bbox"], pose["area"]] == pytest.approx([80, 45, 120, 135, 16200])
    assert coco["categories"][0]["keypoints"] == ["snout", "fin", "tail"]


def test_a_keypoints_confidence_is_not_its_visibility(cases, tmp_path):
    labels = cases / "yolo-pose-confidences/labels"
    (pose,) = read(labels)[0].all_shapes()
    assert [joint.visibility for joint in pose.keypoints] == [2, 2, 0]
    with pytest.raises(InputError, match="confidences were dropped"):
        workflows.convert(labels, tmp_path / "coco.json", "coco", strict=True)


def test_a_qupath_class_that_was_saved_as_text(cases):
    (label,) = formats.read(cases / "qupath-class-as-text/gold.geojson").labels
    assert (label.name, label.rgb) == ("Tumor", (200, 0, 0))


@pytest.mark.parametrize(
    ("gold", "images", "count"),
    [("bccd/voc", 40, None), ("voc/detections.json", 98, 452), ("coco/boxes", 40, None),
     ("coco/polygons", 40, None), ("monuseg/gold", 4, 1289)],
)  # fmt: skip
def test_real_data_sets(shared, gold, images, count):
    path = shared / "datasets" / gold
    if count is None:
        files = path.rglob("*.*")
        count = sum(
            f.read_text().count("<object>" if f.suffix == ".xml" else "\n")
            for f in files
            if f.suffix != ".yaml"
        )
    summary = workflows.inspect(path, [path.parent / "images"])
    assert (summary.images, summary.shapes) == (images, count)


def test_two_annotators_are_never_pooled_and_skipped_tasks_are_not_empty(shared, tmp_path):
    export = shared / "faults/bccd12/label-studio-export.json"
    with pytest.raises(InputError, match="--annotator NAME"):
        formats.read(export)
    images = [Item(path.name) for path in sorted((export.parent / "images").iterdir())]
    gold, _ = read(export, images, annotator="3")
    assert (len(gold.items), gold.unfinished) == (10, ("BloodImage_00010.jpg", "BloodImage_00011.jpg"))
    assert len(gold.shapes["BloodImage_00000.jpg"]) == 20
    with collect_warnings():
        consensus = workflows.compare([export], tmp_path).agreement.consensus
    assert {item.name for item in consensus.items} == set(gold.shapes)
    assert consensus.shapes["BloodImage_00005.jpg"] == gold.shapes["BloodImage_00005.jpg"]
