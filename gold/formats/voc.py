"""Pascal VOC's XML, with what LabelImg, roLabelImg, CVAT and Roboflow add to it.

Coordinates are taken as written, as those tools take them. VOC's own data sets count pixels from 1.

The file's own stem outranks a stale `<filename>`. Polygons and roLabelImg's rotated
boxes are read; an object's parts are not.
"""

from __future__ import annotations

import math
import posixpath
import re
from typing import Any

from goldseed.gold.formats.core import markup
from goldseed.gold.formats.core.collector import Run, ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.markup import Element
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.placeholders import UNLABELLED, UNSET
from goldseed.gold.formats.core.text import inferred, number, posix, spelled
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import DIFFICULT, is_ignored
from goldseed.gold.shapes import Shape, ShapeType, Value

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_NO_POSE = "Unspecified"


def _recognises(document: Document) -> bool:
    is_labelme_web = b"<pt>" in document.data and b"<bndbox>" not in document.data
    return markup.root_tag(document) == "annotation" and not is_labelme_web


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _numbers(element: Element, *tags: str) -> list[float]:
    return [number(element.findtext(tag), f"its <{tag}>") for tag in tags]


def _read(document: Document, collector: ShapeCollector) -> None:
    *_, root = markup.elements(document, "annotation")
    width, height = (round(number(_text(root, f"size/{side}") or "0")) for side in ("width", "height"))
    collector.start(Item(_image_name(posix(_text(root, "filename")), collector), width, height))
    for element in root.iterfind("object"):
        collector.place = markup.place_of(element)
        _read_object(element, collector)


def _image_name(declared: str, collector: ShapeCollector) -> str:
    """VOC pairs a file with the image of its own stem. `<filename>` is often left stale by renaming."""
    own_stem, file_name = posixpath.basename(collector.stem), posixpath.basename(declared)
    if own_stem in (file_name, Item(file_name).stem):
        return declared
    if real := collector.real(collector.stem):
        return real.name
    if collector.alone or collector.real(declared):
        return declared
    return own_stem + posixpath.splitext(declared)[1]


def _read_object(element: Element, collector: ShapeCollector) -> None:
    label = _text(element, "name")
    label = "" if label == UNLABELLED else label
    attributes = _attributes(element)
    fields: dict[str, Any] = {"attributes": attributes, "occluded": _flag(element, "occluded")}
    if score := _text(element, "score") or _text(element, "confidence"):
        fields["score"] = number(score, "a score")
    if element.find("part") is not None:
        collector.note("parts of objects, such as heads and hands, were left out")

    if (polygon := element.find("polygon")) is not None and len(polygon):
        collector.outline(_vertices(polygon), label, **fields)
    elif (rotated := element.find("robndbox")) is not None:
        x, y, width, height, radians = _numbers(rotated, "cx", "cy", "w", "h", "angle")
        bounds = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        collector.box(bounds, label, math.degrees(radians) % 360, **fields)
    elif (box := element.find("bndbox")) is not None:
        x0, y0, x1, y1 = _numbers(box, *_EDGES)
        angle = number(str(attributes.pop("rotation", 0)), "a rotation")
        collector.box((x0, y0, x1, y1), label, angle, **fields)
    else:
        collector.note("objects with no box were left out")


def _vertices(polygon: Element) -> Run:
    """From `<x1><y1><x2>...`, or from a `<pt>` with an `<x>` and a `<y>` for each vertex."""
    coordinates = (child for child in polygon.iter() if re.fullmatch(r"[xy]\d*", str(child.tag)))
    return [number(child.text, "a coordinate") for child in coordinates]


def _flag(element: Element, tag: str) -> bool:
    return _text(element, tag).lower() in ("1", "true")


def _attributes(element: Element) -> dict[str, Value]:
    attributes: dict[str, Value] = {}
    for attribute in element.iterfind("attributes/attribute"):
        value = attribute.findtext("value", "")
        if value not in ("", UNSET):
            attributes[_text(attribute, "name")] = inferred(value)
    for action in element.iterfind("actions/*"):
        if (action.text or "").strip() == "1":
            attributes[str(action.tag)] = True
    if _text(element, "pose") not in ("", _NO_POSE):
        attributes["pose"] = _text(element, "pose")
    for flag in ("truncated", DIFFICULT):
        if _flag(element, flag):
            attributes[flag] = True
    return attributes


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    size = markup.leaf("width", item.width) + markup.leaf("height", item.height) + markup.leaf("depth", 3)
    lines = ["<annotation>", f"  {markup.leaf('filename', item.name)}", f"  <size>{size}</size>"]
    for shape in shapes:
        lines += ["  <object>", *(f"    {line}" for line in _object(shape)), "  </object>"]
    return "\n".join([*lines, "</annotation>", ""]).encode()


def _object(shape: Shape) -> list[str]:
    attributes = dict(shape.attributes)
    attributes.pop(DIFFICULT, None)
    # Many trainers parse these with int(), so a whole number has no ".0".
    edges = [text.removesuffix(".0") for text in markup.decimals(shape.bounds, 6)]
    lines = [
        markup.leaf("name", shape.label or UNLABELLED),
        markup.leaf("pose", attributes.pop("pose", _NO_POSE)),
        markup.leaf("truncated", int(attributes.pop("truncated", False) in (True, "1", "true"))),
        markup.leaf("occluded", int(shape.occluded)),
        markup.leaf(DIFFICULT, int(is_ignored(shape))),
        f"<bndbox>{''.join(map(markup.leaf, _EDGES, edges))}</bndbox>",
    ]
    if attributes:
        lines.append("<attributes>")
        for name, value in attributes.items():
            pair = markup.leaf("name", name) + markup.leaf("value", spelled(value))
            lines.append(f"  <attribute>{pair}</attribute>")
        lines.append("</attributes>")
    return lines


FORMAT = Format(
    "voc",
    "Pascal VOC XML",
    ".xml",
    _recognises,
    _read,
    _write,
    Capabilities(frozenset({ShapeType.BOX}), frozenset({"attributes", "occluded"})),
    one_image=True,
)
