"""Files as people save them, dialects, and finding the image that a file speaks of."""

import codecs
import gzip
import json
import re

import pytest
from PIL import Image

from goldseed.gold import Gold, InputError, Item, Shape, ShapeType, formats
from goldseed.gold.read_options import ReadOptions
from tests.gold.formats.examples import PHOTO, TEXT_FORMATS, VIDEO, dumps, loads, on_photo, read, seen

BOX = Shape.box((1.5, 2.25, 30, 40), "Gewebe ä")
SAVED = {
    "utf-8 with a mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian, no mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def shapes_of(data, name="a.json", items=()):
    return loads(data if isinstance(data, str | bytes) else json.dumps(data), name, items)[0].all_shapes()


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize("saved", SAVED)
def test_encodings_and_line_ends(format, saved):
    data = dumps(on_photo(BOX, BOX), format)[0]
    clean = shapes_of(data, items=[PHOTO])
    assert len(clean) >= 2
    assert shapes_of(SAVED[saved](data.decode()), items=[PHOTO]) == clean


@pytest.mark.parametrize(
    ("encoding", "label"), [("GBK", "猫"), ("Shift_JIS", "腫瘍"), ("windows-1252", "ä€")]
)
def test_xml_is_read_in_the_encoding_that_it_declares(encoding, label):
    text = dumps(on_photo(BOX.but(label=label)), "asap")[0].decode()
    declared = text.replace('"1.0"', f'"1.0" encoding="{encoding}"', 1)
    assert shapes_of(declared.encode(encoding))[0].label == label


@pytest.mark.parametrize("format", ["asap", "voc", "labelme", "coco", "csv"])
def test_an_encoding_is_never_guessed(format):
    data = dumps(on_photo(BOX.but(label="红细胞")), format)[0].decode().encode("gbk")
    with pytest.raises(InputError, match=r"encoding is not UTF-8.*--encoding"):
        formats.loads(data, "a")
    assert formats.loads(data, "a", options=ReadOptions(encoding="gbk")).all_shapes()[0].label == "红细胞"
    assert formats.loads(data, "a", answer=True).all_shapes().bounds == BOX.bounds
    with pytest.raises(InputError, match="not a known encoding"):
        formats.loads(data, "a", options=ReadOptions(encoding="chinese-ish"))


@pytest.mark.parametrize("format", ["asap", "aperio", "yolo", "cvat"])
def test_decimal_commas(format):
    data = dumps(on_photo(BOX), format)[0]
    commas = re.sub(rb'(?<!version="1)\.(?=\d)', b",", data)
    assert shapes_of(commas, items=[PHOTO]) == shapes_of(data, items=[PHOTO])


def test_mot_from_a_spreadsheet():
    shapes = shapes_of("frame;id;x;y;w;h;conf\n1;4;1,5;2;10;20;0,9\n", "a.csv")
    assert [(one.bounds, one.frame, one.track, one.score) for one in shapes] == [
        ((1.5, 2, 11.5, 22), 0, "4", 0.9)
    ]


def coco(*names, **annotation):
    return {
        "images": [
            {"id": id, "file_name": name, "width": 200, "height": 100} for id, name in enumerate(names)
        ],
        "categories": [{"id": 1, "name": "a"}],
        "annotations": [
            {"image_id": id, "category_id": 1, "bbox": [0, 0, 5, 5]} | annotation for id in range(len(names))
        ],
    }


def bound_names(names, real):
    gold, _ = loads(json.dumps(coco(*names)), items=[Item(name, 200, 100) for name in real])
    return [item.name for item in gold.items]


@pytest.mark.parametrize(
    ("name", "real"),
    [
        (r"C:\photos\day 1\a.png", ["day 1/a.png", "day 2/a.png"]),
        ("../a.png", ["x/a.png", "a.jpg"]),
        ("a.jpg", ["a.png", "b.jpg"]),
        ("MY_É.PNG", ["my e\u0301.png", "b.png"]),
        ("slide.2", ["slide.2.svs", "slide.1.svs", "slide.svs"]),
    ],
)
def test_binding_finds_the_image(name, real):
    assert bound_names([name], real) == real[:1]


@pytest.mark.parametrize(
    ("names", "real", "message"),
    [
        (["c.png"], ["a.png"], "not among the images"),
        (["a.png"], ["x/a.png", "y/a.png"], "could be any of"),
        (["x/a.png", "y/a.png"], ["a.png"], "annotated twice"),
        (["train/a.png"], ["val/a.png", "train/b.png"], "not among the images"),
    ],
)
def test_binding_does_not_guess(names, real, message):
    with pytest.raises(InputError, match=message):
        bound_names(names, real)


@pytest.mark.parametrize(("size", "message"), [((400, 200), "200 × 100 pixels"), ((100, 200), "EXIF")])
def test_a_size_that_disagrees_is_refused(size, message):
    with pytest.raises(InputError, match=message):
        formats.loads(json.dumps(coco("a.png")), "a.json", [Item("a.png", *size)])


def test_a_file_that_names_no_image(tmp_path):
    data, slides = dumps(on_photo(BOX), "asap")[0], [Item("s1.svs"), Item("s2.ome.tif")]
    assert loads(data, "s2.xml")[0].items[0].name == "s2"
    assert loads(data, "s2.xml", slides)[0].items == (slides[1],)
    assert loads(data, "mine.xml", slides[:1])[0].items == (slides[0],)
    with pytest.raises(InputError, match="'mine'"):
        formats.loads(data, "mine.xml", slides)
    for name in ("s1.xml", "s3.xml"):
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match="'s3'"):
        formats.read(tmp_path, slides[:1])


def test_a_changed_image_is_reported():
    data = formats.dumps(on_photo(BOX, item=PHOTO.but(digest="old")), "geojson")
    assert "have changed" in loads(data, items=[PHOTO.but(digest="new")])[1]


def test_a_folder_reports_strangers_and_refuses_damage(tmp_path):
    (written,) = formats.write(on_photo(BOX), tmp_path, "geojson")
    (tmp_path / "settings.json").write_text('{"theme": "dark"}')
    (tmp_path / "notes.txt").write_bytes("说明".encode("gbk"))
    gold, warnings = read(tmp_path)
    assert len(gold.all_shapes()) == 1 and "settings.json" in warnings
    (tmp_path / "b.geojson").write_bytes(written.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"b\.geojson, line \d+.*cut short"):
        formats.read(tmp_path)


def test_a_wanted_format_is_insisted_on():
    with pytest.raises(InputError, match="is ASAP XML, not Aperio XML"):
        formats.loads(dumps(on_photo(BOX), "asap")[0], "a.xml", format="aperio")


def test_our_own_file_edited_by_hand_or_from_the_future():
    data = formats.dumps(on_photo(BOX), "geojson")
    gold, warnings = loads(data.replace(b"[30.0,40.0]", b"[35.0,45.0]"))
    assert gold.all_shapes()[0].type is ShapeType.POLYGON and "edited" in warnings
    with pytest.raises(InputError, match="Upgrade"):
        formats.loads(data.replace(b'"version":1', b'"version":2'), "a.geojson")


def aperio(*layers):
    return f"<Annotations>{''.join(layers)}</Annotations>"


def layer(*regions, **attributes):
    listed = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"<Annotation {listed}><Regions>{''.join(regions)}</Regions></Annotation>"


def region(*points, type="0", negative=0, vertex="Vertex"):
    vertices = "".join(f'<{vertex} X="{x}" Y="{y}"/>' for x, y in points)
    return f'<Region Type="{type}" NegativeROA="{negative}"><Vertices>{vertices}</Vertices></Region>'


TRIANGLE = ((0, 0), (10, 0), (0, 10))


def test_an_analysis_layer_does_not_double_an_outline():
    gold, warnings = loads(
        aperio(layer(region(*TRIANGLE), Type=3), layer(region(*TRIANGLE), Name="a", Type=4))
    )
    assert list(gold.all_shapes().labels) == ["a"] and "analysis" in warnings


def test_negatives_cut_only_their_own_layer():
    hole = region((1, 1), (3, 3), type="1", negative=1)
    gold, warnings = loads(aperio(layer(region(*TRIANGLE), Name="a"), layer(hole, Name="b", LineColor=255)))
    assert gold.all_shapes().areas.tolist() == [50] and "negative regions outside" in warnings
    assert gold.labels[1].color == "#ff0000"


def test_halos_dialect():
    shapes = shapes_of(aperio(layer(region((0, 0), (4, 2), type="Rectangle", vertex="V"), Name="a")))
    assert [(shape.type, shape.bounds) for shape in shapes] == [(ShapeType.BOX, (0, 0, 4, 2))]


def test_asap_coordinates_follow_their_order():
    corners = [(0, 0, 0), (2, 4, 4), (1, 4, 0), (3, 0, 4)]
    rows = "".join(f'<Coordinate Order="{order}" X="{x}" Y="{y}"/>' for order, x, y in corners)
    xml = f"<ASAP_Annotations><Annotation><Coordinates>{rows}</Coordinates></Annotation></ASAP_Annotations>"
    assert shapes_of(xml).areas.tolist() == [16]


@pytest.mark.parametrize(
    "xml",
    [
        "<Annotations><ndpviewstate id='1'/></Annotations>",
        "<annotation><object><bndbox/></object></annotation>",
        "<annotations><ndpviewstate id='1'/></annotations>",
        "<Annotations><Annotation><Coordinates/></Annotation></Annotations>",
    ],
)
def test_look_alikes_are_not_read_as_empty(xml):
    with pytest.raises(InputError, match=r"a\.xml"):
        formats.loads(xml, "a.xml")


def test_old_and_foreign_geojson():
    point = '{"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2, 3]}, "properties": %s}'
    old = """{"classification": {"name": "Positive", "colorRGB": -1, "parentClass": {"name": "Tumor"}},
        "object_type": "detection",
        "measurements": [{"name": "a", "value": NaN}, {"name": "b", "value": 2}]}"""
    first, second = shapes_of(point % old + "\n" + point % '{"label": "gland", "grade": 3}')
    assert (first.label, first.attributes) == ("Tumor: Positive", {"b": 2, "objectType": "detection"})
    assert (second.label, second.attributes, second.bounds) == ("gland", {"grade": 3}, (1, 2, 1, 2))


def test_coco_with_numbers_in_quotes_and_a_bare_ring():
    assert shapes_of(coco("a", category_id="1", bbox=["1", "2", "3", "4"]))[0].bounds == (1, 2, 4, 6)
    assert shapes_of(coco("a", segmentation=[0, 0, 4, 0, 0, 4])).areas.tolist() == [8]


def test_labelme_rotated_boxes_and_a_stale_path():
    turned = Shape.box((10, 10, 50, 30), angle=25)
    row = {"label": "a", "shape_type": "oriented_rectangle", "points": turned.points[:4].tolist()}
    gold, warnings = loads(json.dumps({"shapes": [row], "imagePath": r"..\old.png"}), "a.json", [PHOTO])
    (box,) = gold.shapes["a.png"]
    assert (box.angle, *box.bounds) == pytest.approx((25, 10, 10, 50, 30)) and "imagePath" in warnings


def test_an_ultralytics_data_set(tmp_path):
    for split, row in (("train", "1 0.5 0.5 0.5 0.5"), ("val", "0 0.5 0.5 0.2 0.2 0.1 0.2 2 0 0 0")):
        for folder in ("images", "labels"):
            (tmp_path / folder / split).mkdir(parents=True)
        Image.new("RGB", (40, 20)).save(tmp_path / f"images/{split}/a.png")
        (tmp_path / f"labels/{split}/a.txt").write_text(row)
    (tmp_path / "data.yaml").write_text("names: [no, 007]\nkpt_shape: [2, 3]")
    gold, warnings = read(tmp_path)
    (box,), (pose,) = gold.shapes["train/a.png"], gold.shapes["val/a.png"]
    assert (box.label, box.bounds, pose.label, pose.bounds) == ("007", (10, 5, 30, 15), "no", (4, 4, 4, 4))
    assert not warnings


def test_yolo_in_pixels_is_refused():
    with pytest.raises(InputError, match="line 2: 50 is not a share"):
        formats.loads("0 .5 .5 .1 .1\n0 50 50 10 10", "a.txt", [PHOTO])


def test_label_studio_regions_wait_for_their_images_size():
    result = {
        "type": "rectanglelabels",
        "from_name": "a",
        "value": {"x": 10, "y": 10, "width": 10, "height": 10},
    }
    data = json.dumps(
        [{"data": {"image": "/data/upload/3/0a1b2c3d-a.png"}, "annotations": [{"result": [result]}]}]
    )
    assert shapes_of(data, items=[PHOTO]).bounds == (20, 10, 40, 20)
    gold, warnings = loads(data)
    assert seen(gold).bounds is None and "give the images" in warnings
    with pytest.raises(InputError, match="size of"):
        formats.dumps(gold, "coco")


@pytest.mark.parametrize("format", [name for name in TEXT_FORMATS if name not in ("yolo", "mot")])
def test_a_file_with_no_shapes(format):
    gold = formats.loads(dumps(Gold.of([(PHOTO, [])]), format)[0], "a.x", [PHOTO], format)
    assert [(item.name, len(shapes)) for item, shapes in gold.sheets()] == [("a.png", 0)]


def test_a_spreadsheets_error_is_not_a_comment():
    with pytest.raises(InputError, match="line 4: '#N/A'"):
        formats.loads("# boxes\n1,1,0,0,9,9\n,,,,,\n#N/A,1,0,0,9,9", "a.csv")


def test_labels_that_are_nearly_the_same_are_reported():
    assert (
        "'Tumor' and 'tumor '"
        in loads(dumps(on_photo(BOX.but(label="Tumor"), BOX.but(label="tumor ")), "asap")[0])[1]
    )


def test_qupaths_children_are_read():
    child = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}}
    assert len(shapes_of(child | {"properties": {"childObjects": [child, child]}})) == 3


def test_signs_of_another_slide_or_video():
    scanned_at_20x = Item("a.svs", mpp=0.5)
    assert "microns" in loads('<Annotations MicronsPerPixel="0.25"/>', "a.xml", [scanned_at_20x])[1]
    with pytest.raises(InputError, match="beyond the 9 frames"):
        formats.loads("10,1,0,0,9,9", "gt.txt", [VIDEO])
