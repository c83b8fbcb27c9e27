"""Whole exports and data sets: annotators, splits, missing images and models' output."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldseed.gold import InputError, Item, Shape, ShapeType, formats
from tests.gold.formats.examples import PHOTO, dumps, loads, on_photo, read, zipped

OTHER = PHOTO.but(name="b.png")
BOX = Shape.box((10, 10, 50, 30), "car")


def labelbox_row(name, *labels, status="DONE"):
    project = {"labels": list(labels), "project_details": {"workflow_status": status}}
    return json.dumps({"data_row": {"id": name, "external_id": name}, "projects": {"p": project}})


def labelbox_label(author, left, skipped=False):
    box = {
        "name": "car",
        "bounding_box": {"left": left, "top": 0, "width": 5, "height": 5},
        "classifications": [{"name": "colour", "radio_answer": {"name": "red"}}],
    }
    return {
        "label_details": {"created_by": author},
        "performance_details": {"skipped": skipped},
        "annotations": {"objects": [box]},
    }


def test_labelbox_asks_whose_work_and_leaves_out_the_unfinished():
    rows = [
        labelbox_row("a.png", labelbox_label("first", 1), labelbox_label("second", 2)),
        labelbox_row("b.png", labelbox_label("second", 3, skipped=True)),
        labelbox_row("c.png", status="TO_LABEL"),
    ]
    with pytest.raises(InputError, match="by 'first', 'second'"):
        loads("\n".join(rows))
    with pytest.raises(InputError, match="unknown annotator 'third'"):
        loads("\n".join(rows), annotator="third")
    gold, _ = loads("\n".join(rows), annotator="second")
    (box,) = gold.all_shapes()
    assert (box.bounds[0], box.attributes, gold.unfinished) == (2, {"colour": "red"}, ("b.png", "c.png"))


def test_cvat_tasks_that_give_one_image_to_two_people():
    tasks = images = ""
    for id in (1, 2):
        tasks += f"<task><id>{id}</id><assignee><username>user{id}</username></assignee></task>"
        images += f'<image name="a.png" task_id="{id}"><points label="a" points="{id},0"/></image>'
    xml = f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{images}</annotations>"
    with pytest.raises(InputError, match="by 'user1', 'user2'"):
        loads(xml)
    gold, warnings = loads(xml, annotator="user2")
    assert (gold.shapes["a.png"].bounds, gold.unfinished, warnings) == ((2, 0, 2, 0), (), "")


def test_cvat_consensus_replicas_and_jobs_that_were_never_begun():
    def job(frame, type, *xs):
        shapes = [
            {"type": "points", "frame": frame, "label": "a", "points": [x, 0], "attributes": []} for x in xs
        ]
        head = {"start_frame": frame, "stop_frame": frame, "type": type, "status": "annotation"}
        return head, {"tags": [], "shapes": shapes, "tracks": []}

    jobs = [
        job(0, "annotation"),
        job(0, "consensus_replica", 1),
        job(0, "consensus_replica", 2),
        job(1, "annotation"),
    ]
    task = {"version": "1.0", "name": "t", "labels": [{"name": "a", "attributes": []}], "data": {}}
    backup = zipped(
        {
            "task.json": json.dumps(task | {"jobs": [head for head, _ in jobs]}),
            "annotations.json": json.dumps([content for _, content in jobs]),
            "data/a.png": "",
            "data/b.png": "",
        }
    )
    with pytest.raises(InputError, match="by 'replica-1', 'replica-2'"):
        loads(backup)
    gold, _ = loads(backup, annotator="replica-2")
    assert (gold.shapes["a.png"].bounds, gold.unfinished) == ((2, 0, 2, 0), ("b.png",))


@pytest.mark.parametrize("format", ["coco", "voc", "yolo", "csv", "label-studio"])
@pytest.mark.parametrize("uploaded", ["0118d84b-a.png", "images/7/0118d84b__a.png"])
def test_label_studios_upload_prefix(tmp_path, format, uploaded):
    formats.write(on_photo(BOX, item=PHOTO.but(name=uploaded)), tmp_path / "a.zip", format)
    assert read(tmp_path / "a.zip", [OTHER, PHOTO])[0].items == (PHOTO,)


def test_a_date_is_no_upload_prefix():
    with pytest.raises(InputError, match="not among the images"):
        loads(dumps(on_photo(BOX, item=PHOTO.but(name="20240131-a.png")), "coco")[0], items=[PHOTO, OTHER])


@pytest.mark.parametrize("format", ["coco", "voc", "csv"])
def test_one_name_in_two_splits(tmp_path, format):
    for split in ("train", "valid"):
        (tmp_path / split).mkdir()
        formats.write(on_photo(BOX.but(label=split)), tmp_path / split, format)
    for items in ([], [PHOTO.but(name=f"{split}/a.png") for split in ("valid", "train")]):
        found = {name: shapes[0].label for name, shapes in read(tmp_path, items)[0].shapes.items()}
        assert found == {"train/a.png": "train", "valid/a.png": "valid"}


@pytest.mark.parametrize("format", ["yolo", "voc"])
def test_label_files_without_images_can_be_passed_over(tmp_path, format):
    for item in (PHOTO, OTHER):
        formats.write(on_photo(BOX, item=item), tmp_path, format)
    with pytest.raises(InputError, match="--skip-missing"):
        read(tmp_path, [PHOTO])
    gold, warnings = read(tmp_path, [PHOTO], skip_missing=True)
    assert gold.items == (PHOTO,) and "not given are left out" in warnings


@pytest.mark.parametrize("row", ["0 .5 .5 .2 .2", "0 .1 .1 .5 .1 .1 .5", "0 .1 .1 .5 .1 .5 .5 .1 .5"])
def test_any_yolo_row_may_end_in_a_confidence(row):
    plain, scored = (loads(text, "a.txt", [PHOTO])[0].all_shapes()[0] for text in (row, f"{row} 0.75"))
    assert scored == plain.but(score=0.75)


@given(angle=st.floats(1, 89), turns=st.integers(0, 3), width=st.floats(2, 40), height=st.floats(2, 40))
def test_yolos_rotated_boxes_stay_rotated_boxes(angle, turns, width, height):
    box = Shape.box((80, 30, 80 + width, 30 + height), angle=angle + 90 * turns)
    (back,) = loads(dumps(on_photo(box), "yolo")[0], "a.txt", [PHOTO])[0].all_shapes()
    assert back.type is ShapeType.BOX
    assert (back.angle, *back.bounds) == pytest.approx((box.angle, *box.bounds), abs=0.01)


def test_mot_frames_may_count_from_0():
    gold, warnings = loads("0,1,0,0,9,9\n1,1,5,0,9,9", "gt.txt")
    assert [shape.frame for shape in gold.all_shapes()] == [0, 1] and "counted from 0" in warnings


def test_a_via_project():
    outline = {"name": "ellipse", "cx": 50, "cy": 40, "rx": 20, "ry": 10, "theta": 1.5707963267948966}
    region = {"shape_attributes": outline, "region_attributes": {"quality": "good", "type": {"pond": True}}}
    project = {"_via_img_metadata": {"a.png9": {"filename": "a.png", "regions": {"0": region}}}}
    (pond,) = loads(json.dumps(project))[0].shapes["a.png"]
    assert (pond.label, pond.attributes) == ("pond", {"quality": "good"})
    assert pond.geometry.bounds == pytest.approx((40, 20, 60, 60))


@pytest.mark.parametrize("name", ["v0.7.0/rois.geojson", "v0.7.0/rois.qpdata"])
def test_qupaths_planes_are_not_flattened(shared, name):
    path = shared / "platforms/qupath" / name
    with pytest.raises(InputError, match="1 on z=2,t=1"):
        read(path)
    (shape,) = read(path, plane="z=2,t=1")[0].all_shapes()
    assert not any("plane" in name for name in shape.attributes)


def test_shapes_of_one_plane_are_not_put_on_another():
    point = json.dumps({"type": "Point", "coordinates": [1, 2], "plane": {"c": -1, "z": 3, "t": 0}})
    with pytest.raises(InputError, match="--plane z=3"):
        loads(point, items=[Item("a.tif")])
    assert len(loads(point, items=[Item("a.tif")], plane="3")[0].all_shapes()) == 1


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (bytes(128) + b"DICM\xff\xfe", "DICOM"),
        (bytes(344) + b"n+1\0\xff", "NIfTI"),
        (b"NRRD0004\ntype: short\n", "NRRD"),
        (b"Car 0 0 1.8 387.6 181.5 423.8 203.1 1.6 1.8 3.6 -16.5 2.3 58.4 1.5\n", "KITTI"),
    ],
)
def test_other_formats_are_refused_by_name(content, name):
    with pytest.raises(InputError, match=f"{name}.*does not read"):
        loads(content, "given")
