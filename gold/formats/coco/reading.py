"""Reading COCO's JSON, as its authors and as other tools write it."""

from __future__ import annotations

import re
from typing import Any

import msgspec
import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.coco.results import index_for
from goldseed.gold.formats.coco.schema import (
    CocoAnnotation,
    CocoCategory,
    CocoFile,
    CocoImage,
    CocoResult,
    RunLengths,
)
from goldseed.gold.formats.core import limits, runs
from goldseed.gold.formats.core.collector import Run, ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.placeholders import UNLABELLED, UNSET
from goldseed.gold.formats.core.poses import keypoints_from
from goldseed.gold.formats.core.text import hex_color, plain_values, posix
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.items import Item
from goldseed.gold.labels import CROWD, Joint, Label
from goldseed.gold.shapes import Keypoint

_NO_SUPERCATEGORY = ("", "none", "None")
_SEGMENTATION = msgspec.json.Decoder(list[Run | float] | RunLengths | None, strict=False)


def recognises(document: Document) -> bool:
    keys = document.keys
    is_data_set = "images" in keys and bool(keys & {"annotations", "categories"})
    return is_data_set or {"image_id", "category_id"} <= keys


def read(document: Document, collector: ShapeCollector) -> None:
    file = _file(document) if "images" in document.keys else _results(document, collector)
    images, labels = _read_images(file.images, collector), _read_categories(file.categories, collector)
    for index, annotation in enumerate(file.annotations):
        collector.place = f"annotations[{index}]"
        item = images.get(str(annotation.image_id))
        if item is None:
            raise ValueError(f"no image has its image_id, {annotation.image_id}")
        label = labels.get(str(annotation.category_id))
        if label is None:
            collector.remark("categories that the file does not list are named by their ids")
            label = Label("" if annotation.category_id is None else str(annotation.category_id))
        collector.turn_to(item.name)
        _read_annotation(annotation, item, label, collector)


def _results(document: Document, collector: ShapeCollector) -> CocoFile:
    results = document.records(CocoResult)
    index = index_for(results, document, collector)
    return CocoFile(index.images, index.categories, list(results))


def _file(document: Document) -> CocoFile:
    try:
        return document.json(CocoFile)
    except msgspec.ValidationError as error:
        if "`category_id`" in str(error) and re.search(rb'"(segments_info|caption)"', document.data):
            problem = "it holds COCO's captions or panoptic segments, which have no outlines"
            raise InputError(problem, "Give the file of instances or of keypoints by itself.") from error
        raise


def _read_images(images: list[CocoImage], collector: ShapeCollector) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for index, image in enumerate(images):
        collector.place = f"images[{index}]"
        if str(image.id) in items:
            raise ValueError(f"two images have the id {image.id}")
        name = posix(image.file_name) or (image.coco_url or "").rpartition("/")[2] or str(image.id)
        items[str(image.id)] = Item(name, image.width or 0, image.height or 0)
        collector.start(items[str(image.id)])
    return items


def _read_categories(categories: list[CocoCategory], collector: ShapeCollector) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for index, category in enumerate(categories):
        collector.place = f"categories[{index}]"
        names, links = category.keypoints or [], category.skeleton or []
        # COCO numbers its joints from 1, and some tools from 0.
        numbered = dict(enumerate(names, 0 if any(0 in link for link in links) else 1))
        edges = tuple(
            (numbered[start], numbered[end]) for start, end in links if {start, end} <= numbered.keys()
        )
        color = hex_color(category.color) if isinstance(category.color, str) else ""
        name = "" if category.name == UNLABELLED else str(category.name)
        label = Label(name, color, joints=tuple(map(Joint, names)), edges=edges)
        if isinstance(category.supercategory, str) and category.supercategory not in _NO_SUPERCATEGORY:
            label = label.but(supercategory=category.supercategory)
        if labels.setdefault(str(category.id), label).name != label.name:
            raise ValueError(f"two categories have the id {category.id}")
    collector.labels += labels.values()
    return labels


def _read_annotation(annotation: CocoAnnotation, item: Item, label: Label, collector: ShapeCollector) -> None:
    fields, angle = _fields(annotation)
    keypoints = _keypoints(annotation, label, collector) if annotation.keypoints else ()
    outline = _outline(annotation, collector)
    if keypoints and not outline and (any(joint.visibility for joint in keypoints) or not annotation.bbox):
        box = _box(annotation.bbox) if annotation.bbox and all(annotation.bbox[2:]) else None
        collector.skeleton(keypoints, label.name, pose_box=box, **fields)
        return
    if keypoints:
        fields["keypoints"] = keypoints
    if isinstance(outline, RunLengths):
        collector.mask(_mask(outline, item), label.name, **fields)
    elif outline and len(outline) == 1:
        collector.outline(outline[0], label.name, **fields)
    elif outline:
        collector.polygon([[ring] for ring in outline], label.name, **fields)
    elif annotation.bbox:
        collector.box(_box(annotation.bbox), label.name, angle, **fields)
    else:
        collector.note("annotations with no outline, keypoints or box were left out")


def _box(bbox: list[float]) -> Bounds:
    if len(bbox) != 4:
        raise ValueError("its bbox is not four numbers")
    x, y, width, height = bbox
    return x, y, x + width, y + height


def _outline(annotation: CocoAnnotation, collector: ShapeCollector) -> list[Run] | RunLengths | None:
    found: Any = _SEGMENTATION.decode(annotation.segmentation)
    if not found or isinstance(found, RunLengths):
        return found or None
    if float in map(type, found):
        found = [msgspec.convert(found, Run)]
    if len(found[0]) < 6 and annotation.bbox and max(map(len, found)) < 6:
        if any(found):
            collector.note("outlines of fewer than three points gave way to their boxes")
        return None
    rings: list[Run] = found
    return rings


def _fields(annotation: CocoAnnotation) -> tuple[dict[str, Any], float]:
    """A shape's fields and its angle, some of which CVAT keeps among the attributes."""
    fields: dict[str, Any] = {} if annotation.score is None else {"score": annotation.score}
    if not (annotation.attributes or annotation.iscrowd or annotation.ignore):
        return fields, 0.0
    attributes = plain_values(annotation.attributes or {})
    if annotation.iscrowd or annotation.ignore:
        attributes[CROWD if annotation.iscrowd else "ignore"] = True
    attributes = {name: value for name, value in attributes.items() if name != "keyframe" and value != UNSET}
    if isinstance(attributes.get("occluded"), bool):
        fields["occluded"] = attributes.pop("occluded")
    angle = float(attributes.pop("rotation")) if type(attributes.get("rotation")) in (int, float) else 0.0
    return fields | {"attributes": attributes}, angle


def _keypoints(annotation: CocoAnnotation, label: Label, collector: ShapeCollector) -> tuple[Keypoint, ...]:
    values = annotation.keypoints or []
    if len(values) % 3:
        raise ValueError("its keypoints do not come in threes")
    names, count = [joint.name for joint in label.joints], len(values) // 3
    if len(names) != count:
        # CVAT leaves out the joints that a skeleton never had, and does not say which.
        collector.note("keypoints that do not match their category's joints were left unnamed")
        names = [f"unnamed {number + 1}" for number in range(count)]
    return keypoints_from(names, values, collector, predicted=isinstance(annotation, CocoResult))


def _mask(code: RunLengths, item: Item) -> Geometry:
    height, width = code.size
    if item.width and item.height and (width, height) != (item.width, item.height):
        raise ValueError(f"its mask is {width} × {height}, and its image {item.width} × {item.height}")
    counts = _unpacked(code.counts) if isinstance(code.counts, str) else code.counts
    return runs.transposed(runs.from_runs(counts, height, width))


def _unpacked(text: str) -> list[int]:
    """Run lengths from their compressed form: five bits a character, and each less the last but one."""
    last_characters = np.count_nonzero(np.frombuffer(text.encode(), np.uint8) < ord("0") + 0b100000)
    limits.check(last_characters // 2, limits.MASK_STRETCHES, "stretches of pixels in a mask")
    counts: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 64 or shift > 60:
            raise ValueError("its compressed run lengths are damaged")
        value, shift = value | (code & 0b11111) << shift, shift + 5
        if not code & 0b100000:
            if code & 0b10000:
                value -= 1 << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
