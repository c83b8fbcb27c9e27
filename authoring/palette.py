"""Changes to the classes, which reach the shapes of every image."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import pairwise
from typing import Literal

from goldseed.authoring.colors import free_color
from goldseed.authoring.document import GoldDocument
from goldseed.authoring.edits import Edit, ShapeChange
from goldseed.gold.errors import InputError
from goldseed.gold.labels import Attribute, Joint, Label, scheme
from goldseed.gold.shapes import Shape, Value

DIGITS = "1234567890"
FIELD = Label("field", "#0088aa", role="field")
_USUAL_COLORS = {"positive": "#e5243b", "negative": "#1f6feb"}
_FREE: tuple[Literal["checkbox", "text", "number"], ...] = ("checkbox", "text", "number")
"""The types of attribute that have no list of values."""

_BODY = {
    "eye": (0.56, 0.0), "ear": (0.63, 0.03), "shoulder": (0.76, 0.18), "elbow": (0.92, 0.35),
    "wrist": (1.0, 0.51), "hip": (0.67, 0.53), "knee": (0.69, 0.77), "ankle": (0.7, 1.0),
}  # fmt: skip
"""The left side of someone who faces the viewer, in COCO's order."""
PERSON_JOINTS = (
    Joint("nose", 0.5, 0.05),
    *(
        Joint(f"{side}_{part}", x if side == "left" else round(1 - x, 2), y)
        for part, (x, y) in _BODY.items()
        for side in ("left", "right")
    ),
)
PERSON_BONES = """\
left_ear > left_eye > nose > right_eye > right_ear
left_wrist > left_elbow > left_shoulder > right_shoulder > right_elbow > right_wrist
left_ankle > left_knee > left_hip > right_hip > right_knee > right_ankle
left_shoulder > left_hip
right_shoulder > right_hip"""


def classed(shape: Shape, label: Label) -> Shape:
    """The shape in a class, with the defaults of the attributes that it has no value for."""
    defaults = {
        attribute.name: attribute.default for attribute in label.attributes if attribute.default is not None
    }
    return shape.but(label=label.name, attributes=defaults | shape.attributes)


def with_classes(labels: Iterable[Label], names: Iterable[str]) -> tuple[Label, ...]:
    """The labels, and a new class with a colour and a key for each name that they lack."""
    labels = list(labels)
    for name in sorted(set(names) - {"", *(label.name for label in labels)}):
        taken = [label.color for label in labels]
        usual = _USUAL_COLORS.get(name)
        color = usual if usual and usual not in taken else free_color(taken)
        labels.append(with_hotkeys([*labels, Label(name, color)])[-1])
    return tuple(labels)


def with_hotkeys(labels: Iterable[Label]) -> tuple[Label, ...]:
    """The labels, where those without a key get the free digits in order, for as long as they last."""
    labels = tuple(labels)
    free = iter([digit for digit in DIGITS if all(label.hotkey != digit for label in labels)])
    return tuple(
        label if label.hotkey or label.role == "field" else label.but(hotkey=next(free, ""))
        for label in labels
    )


def with_bones(label: Label, text: str) -> Label:
    """The label with the skeleton that lines such as "head > neck > tail" describe.

    Joints that it has keep their order and place, as do a person's. New ones are laid out in a ring.
    """
    if text == bones_text(label):
        return label
    chains = [[name.strip() for name in line.split(">") if name.strip()] for line in text.splitlines()]
    names = list(dict.fromkeys(name for chain in chains for name in chain))
    known = {joint.name: joint for joint in label.joints or PERSON_JOINTS if joint.name in names}
    for index, name in enumerate(names):
        turn = math.tau * index / len(names)
        known.setdefault(name, Joint(name, (1 + math.sin(turn)) / 2, (1 - math.cos(turn)) / 2))
    edges = tuple(edge for chain in chains for edge in pairwise(chain))
    return label.but(joints=tuple(known.values()), edges=edges)


def bones_text(label: Label) -> str:
    linked = {name for edge in label.edges for name in edge}
    lone = [joint.name for joint in label.joints if joint.name not in linked]
    return "\n".join([*(" > ".join(edge) for edge in label.edges), *lone])


def attributes_text(label: Label) -> str:
    return "\n".join(map(_attribute_line, label.attributes))


def _attribute_line(attribute: Attribute) -> str:
    return f"{attribute.name}: {attribute.type if attribute.type in _FREE else ', '.join(attribute.values)}"


def with_attributes(label: Label, text: str) -> Label:
    """The label with the attributes that lines such as "grade: low, high" or "note: text" describe.

    A line that is unchanged keeps what the text cannot say, such as a default.
    """
    known = {_attribute_line(attribute): attribute for attribute in label.attributes}
    attributes = [known.get(line) or _parse_attribute(line) for line in text.splitlines() if line.strip()]
    return label.but(attributes=tuple({attribute.name: attribute for attribute in attributes}.values()))


def _parse_attribute(line: str) -> Attribute:
    name, _, rest = (part.strip() for part in line.partition(":"))
    values = tuple(dict.fromkeys(value.strip() for value in rest.split(",") if value.strip()))
    if not (name and values):
        mend = "Write a name, a colon, and then its values or one of checkbox, text and number."
        raise InputError(f"{line!r} is not an attribute", mend)
    return next((Attribute(name, type) for type in _FREE if type == rest), Attribute(name, "select", values))


def parse_value(attribute: Attribute, text: str) -> Value | None:
    if attribute.type != "number" or not text.strip():
        return text.strip() or None
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return int(number) if number.is_integer() else number
    raise InputError(f"{attribute.name} takes a number, and {text!r} is none")


def put_label(
    document: GoldDocument, label: Label, replacing: str = "", reserved: Collection[str] = ()
) -> None:
    """Add a class, or put it in the place of another, whose shapes it takes over."""
    others = [other for other in document.labels if other.name != replacing]
    if not label.name.strip():
        raise InputError("a class needs a name")
    if any(other.name == label.name for other in others):
        raise InputError(f"there is a class {label.name!r} already", "Choose another name.")
    if label.hotkey.upper() in reserved:
        raise InputError(f"the key {label.hotkey.upper()} is a command's", "Choose a digit or a free letter.")
    labels = [label if old.name == replacing else _without_key(old, label.hotkey) for old in document.labels]
    renamed = _relabelled(document, replacing, label.name) if replacing not in ("", label.name) else ()
    if (palette := scheme([*labels, label])) != document.labels:
        document.do(Edit(f"{'Change' if replacing else 'Add'} class {label.name}", renamed, palette))


def remove_label(document: GoldDocument, name: str) -> None:
    """Its shapes stay, without a class."""
    labels = tuple(label for label in document.labels if label.name != name)
    document.do(Edit(f"Remove class {name}", _relabelled(document, name, ""), labels))


def _without_key(label: Label, key: str) -> Label:
    return label.but(hotkey="") if key and label.hotkey.upper() == key.upper() else label


def _relabelled(document: GoldDocument, old: str, new: str) -> tuple[ShapeChange, ...]:
    changes = []
    for item in document.items:
        for layer in ("gold", "proposed"):
            if shapes := document.shapes(item, layer).labelled(old):
                changes.append(ShapeChange(item, shapes.but(label=new), layer=layer))
    return tuple(changes)
