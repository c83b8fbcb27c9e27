"""Pascal VOC, COCO's results, and the regions that both mark as not to be judged."""

import json

import pytest

from goldseed.gold import InputError, Item, Shape, formats
from goldseed.gold.read_options import ReadOptions
from tests.gold.formats.examples import PHOTO, dumps, loads, on_photo, read, through


def voc(objects, filename="a.png"):
    return f"<annotation><filename>{filename}</filename>{objects}</annotation>"


BOX = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>11.5</xmax><ymax>22</ymax></bndbox>"


def boxes(gold):
    return {item.name: sorted((s.label, s.bounds) for s in shapes) for item, shapes in gold.sheets()}


def test_vocs_gold_equals_its_coco_copy(shared):
    gold, warnings = read(shared / "datasets/voc/gold")
    assert (boxes(gold), warnings) == (boxes(read(shared / "datasets/voc/gold.coco.json")[0]), "")
    assert [len(gold.with_role(role).all_shapes()) for role in ("class", "ignore")] == [235, 38]


def test_voc_dialects():
    gold, warnings = loads(
        voc(
            f"<object><name>man</name><part><name>hand</name>{BOX.replace('22', '5')}</part>{BOX}</object>"
            "<object><name>ship</name><robndbox><cx>50</cx><cy>50</cy><w>20</w><h>10</h>"
            "<angle>1.5707963267948966</angle></robndbox></object>"
            f"<object><name>sail</name>{BOX}<polygon><x1>0</x1><y1>0</y1><x2>4</x2><y2>0</y2>"
            "<x3>0</x3><y3>3</y3></polygon></object>"
        ),
        "a.xml",
    )
    man, ship, sail = gold.all_shapes()
    assert (man.bounds, ship.angle, sail.geometry.area) == ((1, 2, 11.5, 22), 90, 6)
    assert "parts of objects" in warnings


def test_a_stale_voc_filename_gives_way_to_the_files_stem(tmp_path):
    for stem in "ab":
        (tmp_path / f"{stem}.xml").write_text(voc(f"<object><name>{stem}</name>{BOX}</object>", "old.png"))
    for items in ([], [PHOTO, PHOTO.but(name="b.png")]):
        gold, _ = read(tmp_path, items)
        assert {name: shapes[0].label for name, shapes in gold.shapes.items()} == {"a.png": "a", "b.png": "b"}


@pytest.mark.parametrize("format", ["voc", "coco", "cvat", "geojson", "label-studio"])
@pytest.mark.parametrize("flag", ["iscrowd", "difficult"])
def test_ignore_regions_are_written_back(tmp_path, format, flag):
    gold = on_photo(Shape.box((0, 0, 9, 9), "man", attributes={flag: True}), Shape.box((9, 9, 20, 20), "man"))
    back, _ = through(gold, format, tmp_path)
    (ignored,) = back.with_role("ignore").all_shapes()
    assert (ignored.label, ignored.attributes[flag]) == ("man", True)
    assert len(back.with_role("class").all_shapes()) == 1
    assert "ignore regions become ordinary shapes" in dumps(gold, "yolo")[1]


DATA_SET = {
    "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100}],
    "categories": [{"id": 3, "name": "car", "supercategory": "vehicle"}],
}
RESULTS = [{"image_id": 7, "category_id": 3, "bbox": [1, 2, 3, 4], "score": 0.5}]


def test_supercategories_are_kept(tmp_path):
    gold, _ = loads(json.dumps(DATA_SET))
    for format in ("coco", "geojson"):
        assert through(gold, format, tmp_path)[0].labels[0].supercategory == "vehicle"


def test_results_take_their_names_from_the_data_set_beside_them_or_named(tmp_path):
    results = tmp_path / "results.json"
    results.write_text(json.dumps(RESULTS))
    with pytest.raises(InputError, match="which image has the id 7"):
        formats.read(results)
    (tmp_path / "gold.json").write_text(json.dumps(DATA_SET))
    (shape,) = formats.read(results).shapes["a.png"]
    assert (shape.label, shape.bounds, shape.score) == ("car", (1, 2, 4, 6), 0.5)

    (tmp_path / "other.json").write_text(json.dumps(DATA_SET).replace("car", "bus"))
    with pytest.raises(InputError, match="disagree"):
        formats.read(results)
    named = formats.read(results, options=ReadOptions(ids_from=str(tmp_path / "other.json")))
    assert named.all_shapes()[0].label == "bus"


def test_results_find_images_that_are_named_after_their_ids():
    gold, warnings = loads(json.dumps(RESULTS), items=[PHOTO, Item("000000000007.jpg", 20, 20)])
    assert [item.name for item in gold.items] == ["000000000007.jpg"]
    assert "named by their ids" in warnings
