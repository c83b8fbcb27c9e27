"""The `<labels>` of CVAT's XML: attributes, and skeletons with their templates."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from typing import Any, get_args, get_type_hints

from goldseed.gold.formats import markup
from goldseed.gold.formats.fitting import with_joints
from goldseed.gold.formats.markup import Element, leaf
from goldseed.gold.formats.text import hex_color, number, spelled, typed
from goldseed.gold.labels import Attribute, Joint, Label, scheme
from goldseed.gold.shapes import Shape, ShapeType, Value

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
_INPUT_TYPES = get_args(get_type_hints(Attribute)["type"])


def read_labels(meta: Element) -> list[Label]:
    """A skeleton's joints are labels with a parent; here they become part of that parent."""
    elements = meta.findall(".//labels/label")
    joints: dict[str, list[str]] = {}
    for element in elements:
        if parent := element.findtext("parent"):
            joints.setdefault(parent, []).append(element.findtext("name", ""))
    return [
        _label(one, joints.get(one.findtext("name", ""), []))
        for one in elements
        if not one.findtext("parent")
    ]


def _label(element: Element, joints: list[str]) -> Label:
    declared = (one for one in element.iterfind("attributes/attribute") if one.findtext("name"))
    label = Label(
        element.findtext("name", ""),
        hex_color(element.findtext("color")),
        _TYPES.get(element.findtext("type", "")),
        attributes=tuple(map(_attribute, declared)),
    )
    return _with_template(label, joints, element.findtext("svg", "")) if joints else label


def _attribute(element: Element) -> Attribute:
    kind: Any = element.findtext("input_type", "text")
    kind = kind if kind in _INPUT_TYPES else "text"
    values = element.findtext("values", "").split("\n") if kind in ("select", "radio", "number") else []
    default = element.findtext("default_value")
    return Attribute(
        element.findtext("name", ""),
        kind,
        tuple(filter(None, map(str.strip, values))),
        typed(default, kind) if default else None,
        element.findtext("mutable", "").lower() == "true",
    )


def _with_template(label: Label, names: list[str], svg: str) -> Label:
    circles = {circle.get("data-label-name"): circle for circle in _svg_elements("circle", svg)}
    nodes = {circle.get("data-node-id"): name for name, circle in circles.items() if name in names}
    ends = ((line.get("data-node-from"), line.get("data-node-to")) for line in _svg_elements("line", svg))
    joints = (
        Joint(name, *(number(circles.get(name, {}).get(axis, "50")) / 100 for axis in ("cx", "cy")))
        for name in names
    )
    edges = tuple(
        (str(nodes[one]), str(nodes[other])) for one, other in ends if one in nodes and other in nodes
    )
    return label.but(joints=tuple(joints), edges=edges)


def _svg_elements(tag: str, svg: str) -> list[dict[str, str]]:
    # CVAT keeps whatever text it is sent here, so it need not be well-formed.
    return [
        {name: html.unescape(value) for name, value in re.findall(r'\s([\w-]+)="([^"]*)"', attributes)}
        for attributes in re.findall(rf"<{tag}(\s[^<>]*)>", svg)
    ]


def declared_labels(labels: Iterable[Label], shapes: Iterable[Shape]) -> list[Label]:
    """The labels, each with every attribute and joint that its shapes use. CVAT drops the undeclared."""
    shapes = list(shapes)
    found = {label.name: label for label in scheme(labels, shapes)}
    for shape in shapes:
        if shape.label and (shape.attributes or shape.keypoints or found[shape.label].type):
            found[shape.label] = _admitting(found[shape.label], shape)
    return list(found.values())


def _admitting(label: Label, shape: Shape) -> Label:
    known = {attribute.name for attribute in label.attributes}
    new = (_inferred(name, value, shape) for name, value in shape.attributes.items() if name not in known)
    label = label.but(attributes=(*label.attributes, *new))
    if shape.type is ShapeType.SKELETON:
        return with_joints(label, shape).but(type=shape.type)
    return label if label.type is shape.type else label.but(type=None)


def _inferred(name: str, value: Value, shape: Shape) -> Attribute:
    kind: Any = "checkbox" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"
    return Attribute(name, kind, mutable=shape.track is not None)


def write_labels(labels: Iterable[Label]) -> str:
    return f"      <labels>\n{''.join(map(_write_label, labels))}      </labels>\n"


def _write_label(label: Label) -> str:
    kind = TYPE_NAMES.get(label.type, "any") if label.type else "any"
    own = leaf("name", label.name) + leaf("color", label.color) + leaf("type", kind)
    own += f"<attributes>{''.join(map(_write_attribute, label.attributes))}</attributes>"
    rows = [own]
    if label.type is ShapeType.SKELETON:
        shared = leaf("color", label.color) + leaf("type", "points") + "<attributes></attributes>"
        joints = (leaf("name", joint.name) + shared + leaf("parent", label.name) for joint in label.joints)
        rows = [own + leaf("svg", _svg(label)), *joints]
    return "".join(f"        <label>{row}</label>\n" for row in rows)


def _write_attribute(attribute: Attribute) -> str:
    fields = {
        "name": attribute.name,
        "mutable": str(attribute.mutable),
        "input_type": attribute.type,
        "default_value": "" if attribute.default is None else spelled(attribute.default),
        "values": "\n".join(attribute.values) or ("false" if attribute.type == "checkbox" else ""),
    }
    return f"<attribute>{''.join(leaf(*field) for field in fields.items())}</attribute>"


def _svg(label: Label) -> str:
    nodes = {
        one.name: (id, round(one.x * 100, 6), round(one.y * 100, 6)) for id, one in enumerate(label.joints, 1)
    }
    lines = []
    for (start, x1, y1), (end, x2, y2) in ((nodes[one], nodes[other]) for one, other in label.edges):
        ends = {"data-type": "edge", "data-node-from": start, "data-node-to": end}
        lines.append(f"<line {markup.attributes(x1=x1, y1=y1, x2=x2, y2=y2, **ends)}></line>")
    for name, (id, x, y) in nodes.items():
        lines.append(
            f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" data-element-id="{id}" '
            f'data-node-id="{id}" data-label-name="{html.escape(name)}"></circle>'
        )
    return "\n".join(lines)
