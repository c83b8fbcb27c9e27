"""Files that were packed, copied or produced in ways that the samples do not show."""

import io
import json
import zipfile
from pathlib import PurePosixPath

import numpy as np
import pytest
from PIL import Image

from goldseed import workflows
from goldseed.gold import InputError, Item, Shape, Shapes, formats
from goldseed.gold.formats.qupath.objects import ImageData, PathObject, Roi
from goldseed.gold.formats.qupath.project import dump_project
from goldseed.gold.formats.qupath.qpdata_writing import dump_qpdata
from tests.gold.formats.examples import PHOTO, dumps, loads, on_photo, read, zipped
from tests.gold.formats.fuzz import members, seeds
from tests.gold.qupath.samples import PROJECT

CAR = on_photo(Shape.box((10, 20, 50, 60), "a // car,]"))


def laid_out(path, files):
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
    for name, content in files.items() if not path.suffix else ():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def qpdata(ring):
    return dump_qpdata(
        ImageData(objects=(PathObject("annotation", "1", Roi("Polygon", np.array(ring))),)), "a"
    )


@pytest.mark.parametrize("packing", ["given", "given.zip"])
@pytest.mark.parametrize("top", ["", "study/"])
class TestProjectsPackedOrNot:
    def test_qupath(self, tmp_path, packing, top):
        files = dump_project(PROJECT, PurePosixPath("/work"))
        path = laid_out(tmp_path / packing, {top + name: content for name, content in files.items()})
        assert (formats.detect(path), len(read(path)[0].all_shapes())) == ("qupath-project", 14)

    def test_loose_qpdata_files(self, tmp_path, packing, top):
        files = {
            f"{top}{name}.qpdata": qpdata([(0, 0), (side, 0), (0, 2)]) for name, side in (("a", 4), ("b", 6))
        }
        gold, _ = read(laid_out(tmp_path / packing, files), [Item("b.svs"), Item("a.svs")])
        assert {name: shapes.areas.sum() for name, shapes in gold.shapes.items()} == {"a.svs": 4, "b.svs": 6}

    @pytest.mark.parametrize("part", ["", "task_0/"])
    def test_a_cvat_backup_of_a_project_or_a_task(self, tmp_path, packing, top, part):
        files = members(seeds()["cvat-backup"])
        labels = {"labels": json.loads(files["project.json"])["labels"]}
        files["task_0/task.json"] = json.dumps(json.loads(files["task_0/task.json"]) | labels).encode()
        files = {top + name.removeprefix(part): one for name, one in files.items() if name.startswith(part)}
        gold, _ = read(laid_out(tmp_path / packing, files))
        assert gold.shapes["a.png"].labels.tolist() == ["car", "car", "person"]


def test_a_qpdata_outline_is_repaired_aloud_and_a_scribble_refused(tmp_path):
    (path := tmp_path / "a.qpdata").write_bytes(qpdata([(0, 0), (10, 10), (10, 0), (0, 10)]))
    gold, warnings = read(path)
    assert (gold.all_shapes().areas.tolist(), "even-odd" in warnings) == ([50], True)
    path.write_bytes(qpdata(np.random.default_rng(0).uniform(0, 99, (600, 2))))
    with pytest.raises(InputError, match="cross themselves"):
        read(path)


def test_names_in_a_zip_from_macos():
    packed = zipped({"cafXX.xml": dumps(CAR, "asap")[0]}).replace(b"cafXX", "café".encode())
    assert not zipfile.ZipFile(io.BytesIO(packed)).infolist()[0].flag_bits
    assert loads(packed, "a.zip")[0].items[0].name == "café"


@pytest.mark.parametrize("format", ["qupath", "coco", "labelme", "label-studio"])
def test_json_with_a_fence_comments_and_a_trailing_comma(format):
    clean = dumps(CAR, format)[0].decode().strip()
    edited = f"```json\n// checked\n{clean[:-1]}, /* end */\n{clean[-1]}\n```"
    assert loads(edited)[0] == loads(clean)[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x89PNG\r\n\x1a\n", "is an image"),
        (b"7z\xbc\xaf\x27\x1c", "Unpack it"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "workbook"),
        (zipped({"inner.zip": ""}), "by itself: inner.zip"),
        ('{"images": [{"id": 1}], "annotations": [{"image_id": 1, "segments_info": []}]}', "panoptic"),
    ],
    ids=range(6),
)
def test_what_is_no_annotation_file_is_named(content, message):
    with pytest.raises(InputError, match=message):
        loads(content)


@pytest.mark.parametrize(
    ("shapes", "warning"),
    [
        ([Shape.box((0.1, 0.2, 0.5, 0.9))], "shares of the image's size"),
        ([Shape.box((1, 1, 5, 5)), Shape.box((300, 1, 305, 5))], "wholly outside"),
        ([Shape.point(1, 1, "café"), Shape.point(2, 2, "cafe\u0301")], "how an accent is stored"),
    ],
)
def test_likely_slips_are_pointed_out(shapes, warning):
    assert warning in loads(dumps(on_photo(*shapes), "labelme")[0])[1]


def test_yolo_with_a_named_data_set_and_a_trackers_ids(tmp_path):
    files = {"birds.yaml": b"names: [wren]", "labels/a.txt": b"0 0.5 0.5 0.2 0.2 17"}
    gold, warnings = read(laid_out(tmp_path / "set", files), [PHOTO])
    assert [(one.label, one.score, one.bounds) for one in gold.all_shapes()] == [
        ("wren", None, (80, 40, 120, 60))
    ]
    assert "tracker's ids" in warnings


@pytest.mark.parametrize("other", [{"item_index": 1}, {"to_name": "right"}])
def test_label_studio_regions_of_several_images_are_not_merged(other):
    (task,) = json.loads(dumps(CAR, "label-studio")[0])
    results = task["annotations"][0]["result"]
    results.append(results[0] | other | {"id": "other"})
    with pytest.raises(InputError, match="several images"):
        loads(json.dumps([task]))


def test_a_stretch_of_a_time_series_is_no_span_of_text():
    result = {"type": "timeserieslabels", "value": {"start": 1, "end": 5, "timeserieslabels": ["run"]}}
    gold, warnings = loads(json.dumps([{"data": {"csv": "a.csv"}, "annotations": [{"result": [result]}]}]))
    assert (gold.all_shapes(), "left out" in warnings) == (Shapes(), True)


def test_unlisted_colours_of_a_class_mask_are_reported():
    png = io.BytesIO()
    Image.fromarray(np.uint8([[(9, 0, 0), (8, 0, 0), (0, 0, 0)]])).save(png, "PNG")
    files = {"labelmap.txt": "road:9,0,0::", "SegmentationClass/a.png": png.getvalue()}
    gold, warnings = loads(zipped(files))
    assert (gold.all_shapes().areas.tolist(), "does not list" in warnings) == ([1], True)


@pytest.mark.parametrize(("source", "target"), [("a.geojson", ""), ("", "a.geojson"), ("", "")])
def test_a_conversion_never_overwrites_its_input(tmp_path, source, target):
    (path,) = formats.write(CAR, tmp_path, "geojson")
    before = path.read_bytes()
    with pytest.raises(InputError, match="overwrite the input"):
        workflows.convert(tmp_path / source, tmp_path / target, "qupath")
    assert path.read_bytes() == before
