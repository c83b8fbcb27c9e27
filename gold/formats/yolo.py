"""YOLO's text files, as Darknet, Ultralytics and CVAT lay them out: boxes, rotated boxes, polygons and poses.

A file holds shares of its image's size and numbers of classes, so the image and the class list are looked
for around it.

Names come from `data.yaml`, `classes.txt`, `*.names` or another YAML file with `names`,
up to two folders above. Poses are read where `data.yaml` gives `kpt_shape`. Any row may
end in a confidence. Gold with any polygon is written wholly as polygons, and gold with
any rotated box as corners.
"""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

import msgspec
import numpy as np

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits, rows
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities, fit, rings_of, shape_place, unsized
from goldseed.gold.formats.core.format import Format, stems
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.core.poses import keypoints_from
from goldseed.gold.formats.core.text import numbers, posix, to_json, whole
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Joint, Label, class_names
from goldseed.gold.shapes import Shapes, ShapeType

_ROW = re.compile(rf"\d+(\.0*)?(\s+{rows.NUMBER}){{4}}(\s|$)")
_CLASS_LISTS = r"_?classes\.(txt|names)|.*\.names|_darknet\.labels"
_DATA_SETS = r"data(set)?\.ya?ml"
_PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_FIX_ROW = "Correct the row. For poses, give kpt_shape in data.yaml."
_LEVELS = 2
"""How far above a file its class list may lie: labels/train/a.txt has it two up."""
_MARGIN = 1.0
"""How far outside the image, in widths or heights, a value may lie before it is taken to be in pixels."""


class _DataSet(msgspec.Struct):
    names: list[str] | dict[int, str]
    kpt_shape: tuple[int, int] | None = None
    kpt_names: dict[str, list[str]] | list[str] = []

    def joints(self, id: int, label: str) -> list[str]:
        """The names of a class's keypoints. They are numbers if the data set gives none."""
        names, count = self.kpt_names, self.kpt_shape[0] if self.kpt_shape else 0
        if isinstance(names, dict):
            names = names.get(str(id)) or names.get(label) or []
        limits.check(count, limits.JOINTS, "keypoints in a pose")
        return names if len(names) == count else [str(number + 1) for number in range(count)]


def _recognises(document: Document) -> bool:
    if row := rows.first_row(document):
        return _ROW.match(row) is not None
    is_text = document.name.lower().endswith(".txt") and not re.search(
        r"(train|val\w*|test|classes|labels)\.txt$", document.name
    )
    return is_text and (_class_file(document) is not None or _photo(document) is not None)


def _class_file(document: Document) -> Document | None:
    if found := document.neighbour([_DATA_SETS, _CLASS_LISTS], _LEVELS):
        return found
    # Ultralytics names the file after its data set, as in coco8.yaml.
    found = document.neighbour([r".*\.ya?ml"], _LEVELS)
    return found if found and re.search(rb"(?m)^names\s*:", found.data) else None


@lru_cache(maxsize=4)
def _parse_yaml(data: bytes) -> _DataSet:
    import yaml

    try:
        # The base loader keeps a class called "no" or "007" as it is written.
        return msgspec.convert(yaml.load(data, yaml.BaseLoader), _DataSet, strict=False)
    except yaml.YAMLError as error:
        raise ValueError(f"it is not valid YAML ({' '.join(str(error).split())})") from error


def _data_set(document: Document) -> _DataSet:
    found = _class_file(document)
    if found is None or not re.search(r"\.ya?ml$", found.name, re.IGNORECASE):
        return _DataSet(rows.names_in(found) if found else [])
    with located(found.where):
        return _parse_yaml(found.data)


def _photo(document: Document) -> str | None:
    """The image beside a file, or in the same place under images/ as the file is under labels/."""
    for stem in (document.stem, document.mirrored("labels", "images")):
        folder, name = posixpath.split(stem)
        listed = document.folder.listing(posixpath.normpath(folder))
        for ending in (*_PHOTO_ENDINGS, *map(str.upper, _PHOTO_ENDINGS)):
            if name + ending in listed:
                return stem + ending
    return None


def _item(document: Document, collector: ShapeCollector) -> Item:
    real = collector.real()
    if real and real.width and real.height:
        return Item("", real.width, real.height)
    if photo := _photo(document):
        name = re.sub(r"^(.*/)?(images|obj_\w+_data)/", "", posix(photo))
        return Item(name, *document.folder.image_size(photo))
    if rows.first_row(document) and not collector.options.skip_missing:
        problem = "YOLO's numbers are shares of an image's size, and its image was not found"
        raise InputError(problem, "Give --images, or leave such files out with --skip-missing.")
    return Item("")


def _read(document: Document, collector: ShapeCollector) -> None:
    item, data_set = _item(document, collector), _data_set(document)
    if not item.width and rows.first_row(document):
        collector.remark("the shapes of images that were not given are left out")
        return
    collector.start(item)
    listed = data_set.names
    names = listed if isinstance(listed, dict) else dict(enumerate(listed))
    names = {id: "" if name == UNLABELLED else name for id, name in names.items()}
    for id, name in sorted(names.items()):
        collector.labels.append(Label(name, joints=tuple(map(Joint, data_set.joints(id, name)))))
    for place, row in rows.numbered_rows(document.text):
        collector.place = place
        first, *rest = row.split(maxsplit=2 * limits.VERTICES + 2)
        limits.check(len(rest) // 2, limits.VERTICES, "vertices in a shape")
        if (id := whole(first, "a class")) not in names:
            collector.remark(
                "classes that no classes.txt, obj.names or data.yaml lists are named by their numbers"
            )
        label, values = names.get(id, str(id)), numbers(rest)
        count, step = data_set.kpt_shape or (0, 0)
        if count and step in (2, 3) and len(values) - count * step in (4, 5):
            _read_pose(values, label, data_set.joints(id, label), step, item, collector)
        else:
            _read_row(values, label, item, collector)


def _score(extra: list[float], collector: ShapeCollector) -> float | None:
    """The number that a model's output has at the end of any row."""
    if extra and not 0 <= extra[0] <= 1:
        collector.note("last numbers that are no confidence, such as a tracker's ids, were left out")
        return None
    return extra[0] if extra else None


def _box(values: list[float], item: Item) -> geo.Bounds:
    if min(values[2:4]) < 0:
        raise InputError("its width or height is negative", "Give a class, a centre and a size.")
    x, y, width, height = _in_pixels(values[:4], item)
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _read_row(values: list[float], label: str, item: Item, collector: ShapeCollector) -> None:
    is_tracked_box = len(values) == 6 and values[5] >= 2 and values[5].is_integer()
    if len(values) in (4, 5) or is_tracked_box:
        collector.box(_box(values, item), label, score=_score(values[4:5], collector))
        _score(values[5:], collector)
        return
    if len(values) < 6:
        raise InputError(f"a class and {len(values)} numbers are neither a box nor a polygon", _FIX_ROW)
    if 2 in values[6::3] and len(values) % 3 != 0:
        raise InputError("it looks like a pose, and no kpt_shape says how many keypoints it has", _FIX_ROW)
    paired = len(values) - len(values) % 2
    rounding = max(0.05, 1e-4 * max(item.width, item.height))  # files have four decimals or more
    score = _score(values[paired:], collector)
    collector.box_or_corners(_in_pixels(values[:paired], item), label, rounding, score=score)


def _read_pose(
    values: list[float], label: str, joints: list[str], step: int, item: Item, collector: ShapeCollector
) -> None:
    end = 4 + step * len(joints)
    triples = []
    for start in range(4, end, step):
        x, y = _in_pixels(values[start : start + 2], item)
        triples += [x, y, values[start + 2] if step == 3 else 2 * bool(x or y)]
    score = _score(values[end:], collector)
    keypoints = keypoints_from(joints, triples, collector, predicted=score is not None)
    collector.skeleton(keypoints, label, pose_box=_box(values, item), score=score)


def _in_pixels(shares: list[float], item: Item) -> list[float]:
    for share in shares:
        if not -_MARGIN <= share < 1 + _MARGIN:
            raise InputError(f"{share:g} is not a share of the image's size", "Give numbers from 0 to 1.")
    return [share * (item.height if index % 2 else item.width) for index, share in enumerate(shares)]


def _classes(gold: Gold) -> list[str]:
    return class_names(gold.labels, gold.all_shapes())


def _of_one_kind(gold: Gold, notes: Notes) -> tuple[Gold, bool]:
    """All boxes, all rotated boxes or all polygons, since trainers misread a mixture.

    With it comes whether boxes are to be written as their four corners.
    """
    shapes = gold.all_shapes()
    outlined = any(shape.type in (ShapeType.POLYGON, ShapeType.MASK) for shape in shapes)
    rotated = any(shape.type is ShapeType.BOX and shape.angle % 90 for shape in shapes)
    types = frozenset({ShapeType.POLYGON if outlined else ShapeType.BOX})
    return fit(gold, Capabilities(types, frozenset({"angle"} if rotated else ())), notes), rotated


def _text(item: Item, shapes: Shapes, classes: list[str], notes: Notes, as_corners: bool) -> bytes:
    if len(shapes) and not (item.width and item.height):
        raise unsized(item)
    lines = []
    for index, (shape, ring) in enumerate(zip(shapes, rings_of(shapes), strict=True)):
        shares: geo.Floats = ring / (item.width, item.height)
        if shares.min() < 0 or shares.max() > 1:
            notes.add("shapes pass the image's edge, which some trainers refuse", shape_place(item, index))
        if shape.type is ShapeType.BOX and not as_corners:
            shares = np.array([(shares.min(axis=0) + shares.max(axis=0)) / 2, np.ptp(shares, axis=0)])
        lines.append(f"{classes.index(shape.label)} {' '.join(f'{share:.6f}' for share in shares.ravel())}\n")
    return "".join(lines).encode()


def _write(gold: Gold, notes: Notes) -> bytes:
    fitted, rotated = _of_one_kind(gold, notes)
    if len(fitted.items) != 1:
        raise InputError("a YOLO file holds one image", "Write them to a folder.")
    notes.add("a lone file has only the numbers of its classes; a folder or a zip has their names too")
    return _text(*next(fitted.sheets()), _classes(fitted), notes, rotated)


def _layout(gold: Gold, notes: Notes) -> dict[str, bytes]:
    fitted, rotated = _of_one_kind(gold, notes)
    classes, names = _classes(fitted), stems(fitted.items)
    shown = [name or UNLABELLED for name in classes]
    listed = b"".join(b"  %d: %s\n" % (id, to_json(name)) for id, name in enumerate(shown))
    files = {
        f"labels/{names[item.name]}.txt": _text(item, shapes, classes, notes, rotated)
        for item, shapes in fitted.sheets()
    }
    data_set = b"train: images\nval: images\nnames:" + (b"\n" + listed if classes else b" []\n")
    return files | {"classes.txt": rows.write_names(shown), "data.yaml": data_set}


FORMAT = Format(
    "yolo", "YOLO", ".txt", _recognises, _read, _write, capabilities=None, one_image=True, layout=_layout
)
