"""YOLO's text files, as Darknet, Ultralytics and CVAT lay them out: boxes, polygons and poses.

A file holds shares of its image's size and numbers of classes, so the image and the class list are looked
for around it.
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
from goldseed.gold.formats.core.documents import Document, located
from goldseed.gold.formats.core.fitting import Capabilities, fit, rings_of, shape_place, unsized
from goldseed.gold.formats.core.format import Format, stems
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.core.text import numbers, posix, to_json, whole
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import Keypoint, Shapes, ShapeType

_ROW = re.compile(rf"\d+(\.0*)?(\s+{rows.NUMBER}){{4}}(\s|$)")
_CLASS_LISTS = r"_?classes\.(txt|names)|.*\.names|_darknet\.labels"
_DATA_SETS = r"data(set)?\.ya?ml"
_PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_LEVELS = 2
"""How far above a file its class list may lie: labels/train/a.txt has it two up."""
_MARGIN = 1.0
"""How far outside the image, in widths or heights, a value may lie before it is taken to be in pixels."""


class _DataSet(msgspec.Struct):
    names: list[str] | dict[int, str]
    kpt_shape: tuple[int, int] | None = None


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
    if rows.first_row(document):
        problem = "YOLO's numbers are shares of an image's size, and its image was not found"
        raise InputError(problem, "Give the images, or put each beside its file.")
    return Item("")


def _read(document: Document, collector: ShapeCollector) -> None:
    item, data_set = _item(document, collector), _data_set(document)
    collector.start(item)
    listed = data_set.names
    names = listed if isinstance(listed, dict) else dict(enumerate(listed))
    names = {id: "" if name == UNLABELLED else name for id, name in names.items()}
    collector.labels += (Label(names[id]) for id in sorted(names))
    for place, row in rows.numbered_rows(document.text):
        collector.place = place
        first, *rest = row.split(maxsplit=2 * limits.VERTICES + 2)
        limits.check(len(rest) // 2, limits.VERTICES, "vertices in a shape")
        if (id := whole(first, "a class")) not in names:
            collector.note(
                "classes that no classes.txt, obj.names or data.yaml lists are named by their numbers"
            )
        _read_row(numbers(rest), names.get(id, str(id)), item, data_set.kpt_shape, collector)


def _read_row(
    values: list[float], label: str, item: Item, pose: tuple[int, int] | None, collector: ShapeCollector
) -> None:
    if pose and pose[1] in (2, 3) and len(values) == 4 + pose[0] * pose[1] > 4:
        collector.skeleton(_keypoints(values[4:], pose[1], item), label)
    elif len(values) in (4, 5):
        if min(values[2:4]) < 0:
            raise InputError("its width or height is negative", "Give a class, a centre and a size.")
        if values[4:] and not 0 <= values[4] <= 1:
            collector.note("sixth numbers that are no confidence, such as a tracker's ids, were left out")
            values = values[:4]
        x, y, width, height = _in_pixels(values[:4], item)
        bounds = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        collector.box(bounds, label, score=values[4] if values[4:] else None)
    elif len(values) >= 6 and len(values) % 2 == 0:
        collector.box_or_outline(_in_pixels(values, item), label)
    else:
        problem = f"a class and {len(values)} numbers are neither a box nor a polygon"
        raise InputError(problem, "Mend the row. For poses, give kpt_shape in data.yaml.")


def _in_pixels(shares: list[float], item: Item) -> list[float]:
    for share in shares:
        if not -_MARGIN <= share < 1 + _MARGIN:
            raise InputError(f"{share:g} is not a share of the image's size", "Give numbers from 0 to 1.")
    return [share * (item.height if index % 2 else item.width) for index, share in enumerate(shares)]


def _keypoints(values: list[float], step: int, item: Item) -> list[Keypoint]:
    keypoints = []
    for number, start in enumerate(range(0, len(values), step), 1):
        x, y = _in_pixels(values[start : start + 2], item)
        seen = values[start + 2] if step == 3 else 2 * bool(x or y)
        keypoints.append(Keypoint(str(number), x, y, int(seen) if seen in (0, 1) else 2))
    return keypoints


def _classes(gold: Gold) -> list[str]:
    shapes = gold.all_shapes()
    return [label.name for label in scheme(gold.labels, shapes)] + ([""] if "" in shapes.labels else [])


def _of_one_kind(gold: Gold, notes: Notes) -> Gold:
    """All boxes or all polygons, since trainers misread a mixture."""
    outlined = any(shape.type in (ShapeType.POLYGON, ShapeType.MASK) for shape in gold.all_shapes())
    return fit(gold, Capabilities(frozenset({ShapeType.POLYGON if outlined else ShapeType.BOX})), notes)


def _text(item: Item, shapes: Shapes, classes: list[str], notes: Notes) -> bytes:
    if len(shapes) and not (item.width and item.height):
        raise unsized(item)
    lines = []
    for index, (shape, ring) in enumerate(zip(shapes, rings_of(shapes), strict=True)):
        shares: geo.Floats = ring / (item.width, item.height)
        if shares.min() < 0 or shares.max() > 1:
            notes.add("shapes pass the image's edge, which some trainers refuse", shape_place(item, index))
        if shape.type is ShapeType.BOX:
            shares = np.array([(shares.min(axis=0) + shares.max(axis=0)) / 2, np.ptp(shares, axis=0)])
        lines.append(f"{classes.index(shape.label)} {' '.join(f'{share:.6f}' for share in shares.ravel())}\n")
    return "".join(lines).encode()


def _write(gold: Gold, notes: Notes) -> bytes:
    fitted = _of_one_kind(gold, notes)
    if len(fitted.items) != 1:
        raise InputError("a YOLO file holds one image", "Write them to a folder.")
    notes.add("a lone file has only the numbers of its classes; a folder or a zip has their names too")
    return _text(*next(fitted.sheets()), _classes(fitted), notes)


def _layout(gold: Gold, notes: Notes) -> dict[str, bytes]:
    fitted = _of_one_kind(gold, notes)
    classes, names = _classes(fitted), stems(fitted.items)
    shown = [name or UNLABELLED for name in classes]
    listed = b"".join(b"  %d: %s\n" % (id, to_json(name)) for id, name in enumerate(shown))
    files = {
        f"labels/{names[item.name]}.txt": _text(item, shapes, classes, notes)
        for item, shapes in fitted.sheets()
    }
    data_set = b"train: images\nval: images\nnames:" + (b"\n" + listed if classes else b" []\n")
    return files | {"classes.txt": rows.write_names(shown), "data.yaml": data_set}


FORMAT = Format(
    "yolo", "YOLO", ".txt", _recognises, _read, _write, capabilities=None, one_image=True, layout=_layout
)
