"""The VGG Image Annotator's projects and exports, of versions 1 and 2, as JSON or CSV.

VIA has attributes and no classes, so one attribute is taken for the class.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Any

import msgspec

from goldseed.gold.formats.answers import read_table
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.text import file_name_in, plain_values
from goldseed.gold.items import Item
from goldseed.gold.shapes import Value

_CLASS_NAMES = ("class", "label", "category", "class_name", "names", "name", "type", "object")
_CSV_COLUMNS = ("filename", "region_shape_attributes", "region_attributes")


class _Outline(msgspec.Struct):
    name: str = ""
    x: float = math.nan
    y: float = math.nan
    width: float = math.nan
    height: float = math.nan
    cx: float = math.nan
    cy: float = math.nan
    r: float = math.nan
    rx: float = math.nan
    ry: float = math.nan
    theta: float = 0.0
    all_points_x: list[float] = []
    all_points_y: list[float] = []


class _ViaRegion(msgspec.Struct):
    shape_attributes: _Outline
    region_attributes: dict[str, Any] = {}


class _ViaImage(msgspec.Struct):
    filename: str
    regions: list[_ViaRegion | None] | dict[str, _ViaRegion | None] = []
    file_attributes: dict[str, Any] = {}

    def listed_regions(self) -> list[_ViaRegion]:
        regions = self.regions.values() if isinstance(self.regions, dict) else self.regions
        return [region for region in regions if region and region.shape_attributes.name]


class _ViaProject(msgspec.Struct):
    images: dict[str, _ViaImage] = msgspec.field(name="_via_img_metadata")


def _recognises(document: Document) -> bool:
    if not document.keys:
        return "region_shape_attributes" in document.head.partition("\n")[0]
    is_export = re.search(r'"regions"\s*:', document.head) and '"filename"' in document.head
    return "_via_img_metadata" in document.keys or (bool(is_export) and "regions" not in document.keys)


def _images(document: Document) -> list[_ViaImage]:
    if "_via_img_metadata" in document.keys:
        return list(document.json(_ViaProject).images.values())
    if document.keys:
        return list(document.json(dict[str, _ViaImage]).values())
    regions: dict[str, list[_ViaRegion | None]] = {}
    for row in read_table(document.data, document.where, _CSV_COLUMNS, {"filename": ["#filename"]}):
        outline = msgspec.json.decode(row["region_shape_attributes"], type=_Outline, strict=False)
        attributes = msgspec.json.decode(row["region_attributes"], type=dict[str, Any])
        regions.setdefault(row["filename"], []).append(_ViaRegion(outline, attributes))
    return [_ViaImage(name, listed) for name, listed in regions.items()]


def _read(document: Document, collector: ShapeCollector) -> None:
    images = _images(document)
    class_key = _class_key(images, collector)
    for image in images:
        collector.place = image.filename
        collector.start(Item(file_name_in(image.filename), data=_values(image.file_attributes)))
        for number, region in enumerate(image.listed_regions(), 1):
            collector.place = f"{image.filename} region {number}"
            attributes = _values(region.region_attributes)
            label = str(attributes.pop(class_key, ""))
            _read_outline(region.shape_attributes, label, attributes, collector)


def _values(attributes: dict[str, Any]) -> dict[str, Value]:
    """A checkbox is saved as the options that are ticked, and an unanswered question as empty text."""
    values = {}
    for name, value in attributes.items():
        if isinstance(value, dict):
            value = ", ".join(option for option, ticked in value.items() if ticked)
        if value != "":
            values[name] = value
    return plain_values(values)


def _class_key(images: list[_ViaImage], collector: ShapeCollector) -> str:
    """The attribute that is named like a class, or else the one that most regions have."""
    uses: Counter[str] = Counter()
    for image in images:
        for region in image.listed_regions():
            uses.update(_values(region.region_attributes).keys())
    named = [key for name in _CLASS_NAMES for key in uses if key.lower() == name]
    key = max(named or uses, key=uses.__getitem__, default="")
    if len(uses) > 1 and len(named) != 1:
        collector.remark(f"the attribute {key!r} was read as the class")
    return key


def _read_outline(
    outline: _Outline, label: str, attributes: dict[str, Value], collector: ShapeCollector
) -> None:
    x, y = outline.cx, outline.cy
    match outline.name:
        case "rect":
            bounds = outline.x, outline.y, outline.x + outline.width, outline.y + outline.height
            collector.box(bounds, label, attributes=attributes)
        case "circle" | "ellipse":
            across, down = (outline.r, outline.r) if outline.name == "circle" else (outline.rx, outline.ry)
            angle = math.degrees(outline.theta) % 360
            collector.ellipse(
                (x - across, y - down, x + across, y + down), label, angle, attributes=attributes
            )
        case "point":
            collector.points([x, y], label, attributes=attributes)
        case "polygon" | "polyline":
            if len(outline.all_points_x) != len(outline.all_points_y):
                raise ValueError("all_points_x and all_points_y differ in length")
            vertices = zip(outline.all_points_x, outline.all_points_y, strict=True)
            run = [value for vertex in vertices for value in vertex]
            add = collector.outline if outline.name == "polygon" else collector.line
            add(run, label, attributes=attributes)
        case other:
            collector.note(f"shapes of the type {other!r} were left out")


FORMAT = Format("via", "VIA", ".json", _recognises, _read)
