"""The `<labels>` of CVAT's XML: attributes, and skeletons with their templates."""

from __future__ import annotations

from collections.abc import Iterable
from typing import get_args, get_type_hints

from goldseed.gold.formats.core.fitting import attributes_of, with_attributes, with_joints
from goldseed.gold.formats.core.markup import Element, leaf
from goldseed.gold.formats.core.placeholders import UNLABELLED_COLOR
from goldseed.gold.formats.core.text import hex_color
from goldseed.gold.formats.cvat.labels import Json, label_from_wire, label_to_wire
from goldseed.gold.labels import Attribute, Label, scheme
from goldseed.gold.shapes import Shape, ShapeType

_INPUT_TYPES = get_args(get_type_hints(Attribute)["type"])


def read_labels(meta: Element) -> list[Label]:
    """A skeleton's joints are labels with a parent; here they become part of that parent."""
    families: dict[str, list[Json]] = {}
    for element in meta.iterfind(".//labels/label"):
        families.setdefault(element.findtext("parent", ""), []).append(_label(element))
    return [
        label_from_wire(wire | {"sublabels": families.get(wire["name"])}) for wire in families.pop("", [])
    ]


def _label(element: Element) -> Json:
    declared = (spec for spec in element.iterfind("attributes/attribute") if spec.findtext("name"))
    texts = {key: element.findtext(key, "") for key in ("name", "type", "svg")}
    return texts | {"color": hex_color(element.findtext("color")), "attributes": [*map(_attribute, declared)]}


def _attribute(element: Element) -> Json:
    kind = element.findtext("input_type")
    return {
        "name": element.findtext("name"),
        "input_type": kind if kind in _INPUT_TYPES else "text",
        "values": [value.strip() for value in element.findtext("values", "").split("\n")],
        "default_value": element.findtext("default_value", ""),
        "mutable": element.findtext("mutable", "").lower() == "true",
    }


def declared_labels(labels: Iterable[Label], shapes: Iterable[Shape]) -> list[Label]:
    """The labels, each with every attribute and joint that its shapes use. CVAT drops the undeclared."""
    shapes = list(shapes)
    found = {label.name: label for label in scheme(labels, shapes)}
    for shape in shapes:
        if not shape.label:
            found.setdefault("", Label("", UNLABELLED_COLOR))
        if shape.attributes or shape.keypoints or found[shape.label].type:
            found[shape.label] = _admitting(found[shape.label], shape)
    return list(found.values())


def _admitting(label: Label, shape: Shape) -> Label:
    label = with_attributes(label, attributes_of(shape))
    if shape.type is ShapeType.SKELETON:
        return with_joints(label, shape).but(type=shape.type)
    return label if label.type is shape.type else label.but(type=None)


def write_labels(labels: Iterable[Label]) -> str:
    rows = []
    for label in map(label_to_wire, labels):
        rows.append(_write_label(label, leaf("svg", label["svg"]) if "svg" in label else ""))
        rows += (_write_label(joint, leaf("parent", label["name"])) for joint in label.get("sublabels", ()))
    return f"      <labels>\n{''.join(rows)}      </labels>\n"


def _write_label(label: Json, extra: str) -> str:
    own = "".join(leaf(key, label[key]) for key in ("name", "color", "type"))
    attributes = "".join(map(_write_attribute, label["attributes"]))
    return f"        <label>{own}<attributes>{attributes}</attributes>{extra}</label>\n"


def _write_attribute(attribute: Json) -> str:
    fields = attribute | {"values": "\n".join(attribute["values"])}
    return f"<attribute>{''.join(leaf(*field) for field in fields.items())}</attribute>"
