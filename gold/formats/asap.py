"""ASAP's XML. A group is a label, and coordinates are pixels of the whole slide.

A spline is read as straight lines between its control points, and the default name
`Annotation N` as no name. CAMELYON's exclusion groups (`_2`, `Exclusion`) stay labels
unless they are cut out.
"""

from __future__ import annotations

import re
from functools import lru_cache

from goldseed.gold.formats.core import markup
from goldseed.gold.formats.core.collector import Run, ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities, rings_of, shape_place
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.markup import Element
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import hex_color, numbers
from goldseed.gold.geometry import Floats
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import Shape, ShapeType

_XS, _YS, _ORDER = (markup.finder(f"descendant::Coordinate/@{name}") for name in ("X", "Y", "Order"))
_NO_GROUP = "None"
_DEFAULT_NAME = re.compile(r"Annotation \d+")
_DEFAULT_COLOR = "#F4FA58"
_EXCLUSION_GROUPS = ("_2", "Exclusion")
"""What the CAMELYON challenges call the normal tissue inside a tumour's outline."""


def _read(document: Document, collector: ShapeCollector) -> None:
    collector.start(Item("", media="slide"))
    for element in markup.elements(document, "Annotation", "Group"):
        collector.place = markup.place_of(element)
        if element.tag == "Group":
            _read_group(element, collector)
        else:
            _read_annotation(element, collector)
        element.clear()


def _read_group(group: Element, collector: ShapeCollector) -> None:
    if (name := group.get("Name", "")) != _NO_GROUP:
        collector.labels.append(Label(name, hex_color(group.get("Color"))))
    if group.get("PartOfGroup", _NO_GROUP) not in (_NO_GROUP, ""):
        collector.note("groups inside other groups were read as labels of their own")


def _read_annotation(annotation: Element, collector: ShapeCollector) -> None:
    group, name = annotation.get("PartOfGroup", ""), annotation.get("Name", "")
    label, name = "" if group == _NO_GROUP else group, "" if _DEFAULT_NAME.fullmatch(name) else name
    if label in _EXCLUSION_GROUPS:
        collector.note(f"the group {label!r} may mark exclusions; it was read as a label, and not cut out")
    run = _coordinates(annotation)
    match annotation.get("Type", "Polygon").lower():
        case "rectangle" if len(run) == 4:
            collector.box((run[0], run[1], run[2], run[3]), label, name=name)
        case "rectangle":
            collector.box_or_outline(run, label, name=name)
        case "polygon":
            collector.outline(run, label, name=name)
        case "spline":
            collector.note("splines were read as straight lines between their control points")
            collector.outline(run, label, name=name)
        case "dot" | "pointset" as kind:
            if kind == "dot" and len(run) > 2:
                collector.note("dots with several coordinates were read as sets of points")
            collector.points(run, label, name=name)
        case "measurement":
            collector.line(run, label, name=name)
        case other:
            collector.note(f"annotations of the type {other!r} were left out")


def _coordinates(annotation: Element) -> Run:
    xs, ys, order = _XS(annotation), _YS(annotation), _ORDER(annotation)
    run = markup.vertices(xs, ys)
    if len(order) > len(xs) or (not xs and annotation.find(".//Coordinate") is not None):
        raise ValueError("one of its coordinates has no X and Y")
    if len(order) < len(xs) or order == _counting(len(order)):
        return run
    ranks = numbers(order)
    return [run[2 * at + axis] for at in sorted(range(len(xs)), key=ranks.__getitem__) for axis in (0, 1)]


@lru_cache(maxsize=256)
def _counting(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    labels = scheme(gold.labels, shapes)
    colors = {label.name: label.color for label in labels}
    if _NO_GROUP in colors:
        notes.add(f"the label {_NO_GROUP!r} stands for no group, and its shapes lose it")
    rows: list[str] = []
    for index, (shape, xy) in enumerate(zip(shapes, rings_of(shapes), strict=True)):
        pieces = [xy]
        if shape.type is ShapeType.LINE and len(xy) > 2:
            notes.add("lines with bends are split into straight measurements", shape_place(item, index))
            pieces = [xy[start : start + 2] for start in range(len(xy) - 1)]
        for piece in pieces:
            rows.append(_annotation(shape, piece, len(rows), colors.get(shape.label, _DEFAULT_COLOR)))
    groups = "".join(_group(label) for label in labels if label.name != _NO_GROUP)
    return (
        '<?xml version="1.0"?>\n<ASAP_Annotations>\n'
        f"\t<Annotations>\n{''.join(rows)}\t</Annotations>\n"
        f"\t<AnnotationGroups>\n{groups}\t</AnnotationGroups>\n"
        "</ASAP_Annotations>\n"
    ).encode()


def _annotation(shape: Shape, xy: Floats, index: int, color: str) -> str:
    kinds = {ShapeType.BOX: "Rectangle", ShapeType.POLYGON: "Polygon", ShapeType.LINE: "Measurement"}
    kind = kinds.get(shape.type, "Dot" if len(xy) == 1 else "PointSet")
    name, group = shape.name or f"Annotation {index}", shape.label or _NO_GROUP
    values = markup.decimals(xy)
    coordinates = "".join(
        f'\t\t\t\t<Coordinate Order="{order}" X="{x}" Y="{y}" />\n'
        for order, (x, y) in enumerate(zip(values[::2], values[1::2], strict=True))
    )
    return (
        f"\t\t<Annotation {markup.attributes(Name=name, Type=kind, PartOfGroup=group, Color=color)}>\n"
        f"\t\t\t<Coordinates>\n{coordinates}\t\t\t</Coordinates>\n\t\t</Annotation>\n"
    )


def _group(label: Label) -> str:
    attributes = markup.attributes(Name=label.name, PartOfGroup=_NO_GROUP, Color=label.color)
    return f"\t\t<Group {attributes}>\n\t\t\t<Attributes />\n\t\t</Group>\n"


FORMAT = Format(
    "asap",
    "ASAP XML",
    ".xml",
    lambda document: markup.root_tag(document) == "ASAP_Annotations",
    _read,
    _write,
    Capabilities(
        frozenset({ShapeType.BOX, ShapeType.POLYGON, ShapeType.LINE, ShapeType.POINT}),
        frozenset({"name"}),
        point_sets=True,
    ),
    one_image=True,
)
