"""Zip files laid out as CVAT's exports are, for rehearsing a task that ends in one with no server."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from goldseed.gold import formats, masks
from goldseed.gold.formats.core.folders import zipped
from goldseed.gold.formats.core.rasters import encoded
from goldseed.gold.formats.cvat.fit_to_platform import block_of, items_of
from goldseed.gold.items import Gold, Item
from goldseed.gold.settings.cvat import Export
from goldseed.gold.shapes import AREAS, ShapeType
from goldseed.gold.state import Project

Members = Iterator[tuple[str, bytes]]

_SINGLE_FILES = {
    "CVAT for images 1.1": ("annotations.xml", "cvat"),
    "CVAT for video 1.1": ("annotations.xml", "cvat-video"),
    "MOT 1.1": ("gt/gt.txt", "mot"),
}
_IMAGE_FOLDERS = {
    "COCO 1.0": "images/{subset}",
    "COCO Keypoints 1.0": "images/{subset}",
    "YOLO 1.1": "obj_{subset}_data",
    "Segmentation mask 1.1": "JPEGImages",
}


def exported(project: Project, export: Export) -> bytes:
    """An export of a pulled project. Its images, if it has any, are blank ones of the right size."""
    subsets = _subsets(project, export)
    return zipped([*_annotations(project, subsets, export), *_images(subsets, export)])


def _subsets(project: Project, export: Export) -> dict[str, Gold]:
    block, shapes = block_of(project), project.current()
    items: dict[str, list[Item]] = {}
    for task in [block.task(export.task)] if export.task else block.tasks:
        unnamed = "train" if export.format == "YOLO 1.1" else "default"
        items.setdefault(task.subset or unnamed, []).extend(items_of(project, task))
    return {
        subset: Gold(project.labels, tuple(own), {item.name: shapes[item.name] for item in own})
        for subset, own in items.items()
    }


def _annotations(project: Project, subsets: Mapping[str, Gold], export: Export) -> Members:
    names = "".join(f"{label.name}\n" for label in project.labels).encode()
    if export.format in _SINGLE_FILES:
        member, format = _SINGLE_FILES[export.format]
        whole = Gold.of((pair for gold in subsets.values() for pair in gold.sheets()), project.labels)
        yield member, formats.dumps(whole, format)
        if format == "mot":
            yield "gt/labels.txt", names
    elif export.format == "YOLO 1.1":
        lists = "".join(f"{subset} = data/{subset}.txt\n" for subset in subsets)
        yield "obj.data", f"classes = {len(project.labels)}\n{lists}names = data/obj.names\n".encode()
        yield "obj.names", names
        yield from (member for subset, gold in subsets.items() for member in _yolo(subset, gold))
    elif export.format == "Segmentation mask 1.1":
        colors = {"background": (0, 0, 0)} | {label.name: label.rgb for label in project.labels}
        rows = "".join(f"{name}:{red},{green},{blue}::\n" for name, (red, green, blue) in colors.items())
        yield "labelmap.txt", f"# label:color_rgb:parts:actions\n{rows}".encode()
        yield from (member for subset, gold in subsets.items() for member in _class_masks(subset, gold))
    else:
        kind = "instances" if export.format == "COCO 1.0" else "person_keypoints"
        for subset, gold in subsets.items():
            yield f"annotations/{kind}_{subset}.json", formats.dumps(gold, "coco")


def _yolo(subset: str, gold: Gold) -> Members:
    classes = {label.name: index for index, label in enumerate(gold.labels)}
    yield f"{subset}.txt", "".join(f"data/obj_{subset}_data/{item.name}\n" for item in gold.items).encode()
    for item, shapes in gold.sheets():
        rows = []
        for box in shapes.where(lambda shape: shape.type is ShapeType.BOX and not shape.angle):
            x0, y0, x1, y1 = np.divide(box.bounds, (item.width, item.height) * 2)
            numbers = ((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0)
            rows.append(f"{classes[box.label]} {' '.join(f'{number:.6f}' for number in numbers)}\n")
        yield f"obj_{subset}_data/{item.stem}.txt", "".join(rows).encode()


def _class_masks(subset: str, gold: Gold) -> Members:
    colors = {label.name: label.rgb for label in gold.labels}
    yield f"ImageSets/Segmentation/{subset}.txt", "".join(f"{item.stem}\n" for item in gold.items).encode()
    for item, shapes in gold.sheets():
        if areas := shapes.where(lambda shape: shape.type in AREAS and shape.label):
            pixels = np.zeros((item.height, item.width, 3), np.uint8)
            for shape in areas:
                pixels[masks.rasterise(shape.geometry, 0, 0, item.width, item.height)] = colors[shape.label]
            yield f"SegmentationClass/{item.stem}.png", encoded(pixels, compress_level=1)


def _images(subsets: Mapping[str, Gold], export: Export) -> Members:
    for subset, gold in subsets.items() if export.images else ():
        folder = _IMAGE_FOLDERS.get(export.format, "images").format(subset=subset)
        for item in (item for item in gold.items if item.media == "image"):
            yield f"{folder}/{item.name}", _blank(item.width, item.height, PurePosixPath(item.name).suffix)


@functools.lru_cache(maxsize=8)
def _blank(width: int, height: int, ending: str) -> bytes:
    format = Image.registered_extensions().get(ending.lower(), "PNG")
    return encoded(np.full((height, width, 3), 128, np.uint8), format, compress_level=1)
