"""Gold with every awkward kind of shape, and ways to pass it through a format."""

import io
import zipfile

import numpy as np
import shapely

from goldseed.gold import Attribute, Gold, Item, Label, Shape, ShapeType, formats, masks
from goldseed.gold.errors import collect_warnings
from goldseed.gold.labels import Joint
from goldseed.gold.read_options import ReadOptions
from goldseed.gold.shapes import Keypoint, Relation

PHOTO = Item("a.png", 200, 100)
VIDEO = Item("v.mp4", 200, 100, "video", frames=9)
TEXT = Item("note", media="text", data={"text": "🔬 stain the liver"})
AUDIO = Item("call.wav", media="audio")

RING = shapely.box(10, 10, 60, 60).difference(shapely.box(20, 20, 40, 45))
ISLANDS = shapely.MultiPolygon([shapely.box(70, 10, 80, 20), shapely.Polygon([(85, 10), (95, 10), (90, 30)])])
BLOB = masks.trace(np.array([[1, 1, 1, 0, 1], [1, 0, 1, 0, 0], [1, 1, 1, 1, 0]], dtype=bool), 100, 50)
JOINTS = (Keypoint("head", 150, 10), Keypoint("hip", 152, 30, 1), Keypoint("foot", 0, 0, 0))

LABELS = (
    Label(
        "car",
        "#102030",
        attributes=(Attribute("colour", values=("red", "blue"), default="red"), Attribute("note", "text")),
    ),
    Label(
        "person",
        "#aa0000",
        ShapeType.SKELETON,
        joints=(Joint("head", 0.5, 0.1), Joint("hip"), Joint("foot", 0.25, 1)),
        edges=(("head", "hip"), ("hip", "foot")),
    ),
    Label("unused", "#00aa00"),
)
EVERYTHING = Gold.of(
    [
        (
            PHOTO,
            [
                Shape.box(
                    (1.5, 2.25, 30, 40),
                    "car",
                    id="first",
                    attributes={"colour": "blue", "note": "a dent", "parked": True, "doors": 4, "age": 1.5},
                    score=0.25,
                    name="mine",
                    occluded=True,
                    locked=True,
                    group=3,
                    relations=(Relation("second", "tows"),),
                ),
                Shape.tag("day"),
                Shape.box((100, 10, 140, 30), "car", angle=30, id="second"),
                Shape.ellipse((110, 60, 150, 80), "pond"),
                Shape.ellipse((150, 60, 190, 80), "pond", angle=20),
                Shape.polygon(RING, "Tumor: Positive"),
                Shape.polygon(ISLANDS),
                Shape(ShapeType.MASK, BLOB, "pond"),
                Shape.line([(5, 90), (25, 95), (45, 90)], "road"),
                Shape.point(7, 8, "mark"),
                Shape(ShapeType.POINT, shapely.MultiPoint([(1, 1), (2, 3)]), "mark"),
                Shape.skeleton(JOINTS, "person"),
            ],
        )
    ],
    LABELS,
    author="a curator",
)
MOVING = Gold.of(
    [
        (
            VIDEO,
            [
                Shape.box((0, 0, 10, 20), "person", frame=1, track="7"),
                Shape.box((40, 0, 50, 20), "person", frame=5, track="7", outside=True),
                Shape.box((90, 40, 100, 60), "cart", frame=6, track="9"),
            ],
        )
    ]
)


TEXT_FORMATS = [name for name in formats.FORMATS if not name.endswith("-mask")]


def on_photo(*shapes, item=PHOTO):
    return Gold.of([(item, shapes)])


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def read(path, items=(), **options):
    with collect_warnings() as warnings:
        return formats.read(path, items, ReadOptions(**options)), " ".join(warnings)


def loads(data, name="a.json", items=(), **options):
    with collect_warnings() as warnings:
        return formats.loads(data, name, items, options=ReadOptions(**options)), " ".join(warnings)


def dumps(gold, format):
    with collect_warnings() as warnings:
        return formats.dumps(gold, format), " ".join(warnings)


def through(gold, format, folder):
    """The gold after writing and reading it, and the warnings of the writing."""
    with collect_warnings() as warnings:
        formats.write(gold, folder / "gold.zip", format)
    assert formats.detect(folder / "gold.zip") == format
    items = () if format in ("mot", "cvat-video") else gold.items
    return read(folder / "gold.zip", items)[0], " ".join(warnings)


def seen(gold):
    """The shapes that stand somewhere."""
    return gold.all_shapes().where(lambda shape: shape.type is not ShapeType.TAG and not shape.outside)
