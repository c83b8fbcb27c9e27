"""Labels and attribute values, to and from the JSON of CVAT's API and backups."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from goldseed.gold.formats.core.placeholders import UNLABELLED, UNSET
from goldseed.gold.labels import Attribute, Joint, Label
from goldseed.gold.shapes import ShapeType, Value

Json: TypeAlias = dict[str, Any]

TYPE_NAMES = {
    ShapeType.BOX: "rectangle",
    ShapeType.ELLIPSE: "ellipse",
    ShapeType.POLYGON: "polygon",
    ShapeType.MASK: "mask",
    ShapeType.LINE: "polyline",
    ShapeType.POINT: "points",
    ShapeType.SKELETON: "skeleton",
    ShapeType.TAG: "tag",
}
_TYPES = {name: type for type, name in TYPE_NAMES.items()}
_CHOICES = ("select", "radio")
_ANY_NUMBER = ("-1000000", "1000000", "0.001")
"""The least value, the greatest and the step, which CVAT's editor needs for a number."""
_CANVAS = 100
"""The side of the skeleton constructor's canvas."""


def value_to_wire(value: Value) -> str:
    # Sent as JSON's true, a checkbox would be stored as "True", which the editor shows unticked.
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def value_from_wire(text: str, type: str) -> Value | None:
    """The value of an attribute of that type, or None if it is not set."""
    if text in ("", UNSET):
        return None
    if type == "checkbox":
        return text.lower() == "true"
    if type == "number" and (number := _number(text)) is not None:
        return int(number) if number.is_integer() else number
    return text


def _number(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


def _attribute_to_wire(attribute: Attribute) -> Json:
    if attribute.default is not None:
        default = value_to_wire(attribute.default)
    else:
        default = {"checkbox": "false", "select": UNSET, "radio": UNSET}.get(attribute.type, "")
    if attribute.type in _CHOICES:
        values = [UNSET] * (default == UNSET) + list(attribute.values)
    else:
        values = list(attribute.values or _ANY_NUMBER) if attribute.type == "number" else [default]
    fields = {"name": attribute.name, "input_type": attribute.type, "mutable": attribute.mutable}
    return fields | {"values": values, "default_value": default}


def _attribute_from_wire(wire: Json) -> Attribute:
    type, values = wire["input_type"], tuple(value for value in wire["values"] if value not in ("", UNSET))
    default = wire.get("default_value", "")
    if type == "checkbox" and not default:  # older editors keep it only among the values
        default = values[0] if values else "false"
    if type in ("checkbox", "text") or values == _ANY_NUMBER:
        values = ()
    return Attribute(wire["name"], type, values, value_from_wire(default, type), wire["mutable"])


def label_to_wire(label: Label) -> Json:
    type = ShapeType.SKELETON if label.joints else label.type
    wire: Json = {
        "name": label.name or UNLABELLED,
        "color": label.color,
        "type": TYPE_NAMES[type] if type else "any",
        "attributes": [_attribute_to_wire(attribute) for attribute in label.attributes],
    }
    if label.joints:
        joints = (Label(joint.name, label.color, ShapeType.POINT) for joint in label.joints)
        wire |= {"sublabels": [label_to_wire(joint) for joint in joints], "svg": "\n".join(_svg(label))}
    return wire


def label_from_wire(wire: Json) -> Label:
    attributes = tuple(_attribute_from_wire(attribute) for attribute in wire.get("attributes", ()))
    name = "" if wire["name"] == UNLABELLED else wire["name"]
    label = Label(name, wire.get("color", ""), _TYPES.get(wire.get("type", "")), attributes=attributes)
    return _with_template(label, wire) if wire.get("sublabels") else label


def _svg(label: Label) -> Iterator[str]:
    nodes = {joint.name: (n, joint.x * _CANVAS, joint.y * _CANVAS) for n, joint in enumerate(label.joints, 1)}
    for first, second in label.edges:
        (start, x1, y1), (end, x2, y2) = nodes[first], nodes[second]
        yield (
            f'<line x1="{x1:g}" y1="{y1:g}" x2="{x2:g}" y2="{y2:g}" data-type="edge" '
            f'data-node-from="{start}" data-node-to="{end}"></line>'
        )
    for name, (node, x, y) in nodes.items():
        yield (
            f'<circle r="0.75" cx="{x:g}" cy="{y:g}" data-type="element node" data-element-id="{node}" '
            f'data-node-id="{node}" data-label-name="{html.escape(name)}"></circle>'
        )


def _elements(svg: str, tag: str) -> list[dict[str, str]]:
    # The server stores any text here, so an XML parser would fail where a grade is due.
    found = re.findall(rf"<{tag}\b([^>]*)>", svg)
    return [
        {key: html.unescape(text) for key, text in re.findall(r'([\w-]+)="([^"]*)"', markup)}
        for markup in found
    ]


def _with_template(label: Label, wire: Json) -> Label:
    """A skeleton's joints and edges. The API names its circles by label id, and backups by label name."""
    names = {str(sublabel.get("id")): sublabel["name"] for sublabel in wire["sublabels"]}
    joints = {sublabel["name"]: Joint(sublabel["name"]) for sublabel in wire["sublabels"]}
    nodes: dict[str | None, str] = {}
    for circle in _elements(wire.get("svg", ""), "circle"):
        name = circle.get("data-label-name") or names.get(circle.get("data-label-id", ""), "")
        if name in joints:
            x, y = (round((_number(circle.get(axis, "")) or 0) / _CANVAS, 6) for axis in ("cx", "cy"))
            joints[name] = Joint(name, x, y)
            nodes[circle.get("data-node-id")] = name
    lines = _elements(wire.get("svg", ""), "line")
    ends = ((line.get("data-node-from"), line.get("data-node-to")) for line in lines)
    edges = tuple((nodes[start], nodes[end]) for start, end in ends if start in nodes and end in nodes)
    return label.but(joints=tuple(joints.values()), edges=edges)
