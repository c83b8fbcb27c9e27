"""Label schemes: the classes that shapes may have, with their colours and attributes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

from goldseed.gold.shapes import Record, Shape, ShapeType, Value

Role: TypeAlias = Literal["class", "lookalike", "tissue", "ignore", "field"]
"""A class is what solvers mark. The other roles inform recipes and graders: structures that are easily
taken for a class, where there is tissue, and regions that are too small or too hidden to judge.
A field is where a curator counted."""

CROWD, DIFFICULT = "iscrowd", "difficult"
IGNORE_FLAGS = (CROWD, DIFFICULT, "ignore", "ignored")
"""Attributes that make a shape of any class an ignore region: COCO's, VOC's, detectors' and MOT's."""

PALETTE = (
    "#00b050", "#1f6feb", "#f5a300", "#e5243b", "#00b8d4", "#a040e0",
    "#d6d600", "#ff6fb5", "#8c5a2b", "#14857a", "#7f8cff", "#707070",
)  # fmt: skip


class Attribute(Record, frozen=True):
    name: str
    type: Literal["select", "radio", "checkbox", "text", "number"] = "select"
    values: tuple[str, ...] = ()
    default: Value | None = None
    mutable: bool = False
    """Whether it may change from frame to frame of a track."""

    @classmethod
    def like(cls, name: str, value: Value | None) -> Attribute:
        """What to make of one that a shape has and its label does not declare."""
        number = isinstance(value, int | float)
        return cls(name, "checkbox" if isinstance(value, bool) else "number" if number else "text")


class Joint(Record, frozen=True):
    """A point of a skeleton's template. x and y run from 0 to 1 across the template."""

    name: str
    x: float = 0.5
    y: float = 0.5


class Label(Record, frozen=True):
    name: str
    color: str = ""
    """As #rrggbb, or empty for no preference."""
    type: ShapeType | None = None
    """The one type of shape that may carry it, or None for any."""
    role: Role = "class"
    attributes: tuple[Attribute, ...] = ()
    hotkey: str = ""
    joints: tuple[Joint, ...] = ()
    edges: tuple[tuple[str, str], ...] = ()
    exclusive: bool = False
    """Regions of two exclusive classes are not meant to overlap."""
    supercategory: str = ""
    """COCO's name for a family of similar classes, such as "vehicle"."""

    @property
    def rgb(self) -> tuple[int, int, int]:
        red, green, blue = bytes.fromhex((self.color or PALETTE[0])[1:7])
        return red, green, blue


def is_ignored(shape: Shape) -> bool:
    """Whether a shape is flagged as a crowd or as too hard to judge. It keeps its class all the same."""
    if not shape.attributes:
        return False
    return any(shape.attributes.get(flag) in (True, "1", "true", "True") for flag in IGNORE_FLAGS)


def role_of(shape: Shape, roles: Mapping[str, Role]) -> Role:
    """A shape's role, given its labels' roles by name. Unlabelled shapes count as a class."""
    role = roles.get(shape.label, "class")
    return "ignore" if role == "class" and is_ignored(shape) else role


def class_names(declared: Iterable[Label], shapes: Iterable[Shape]) -> list[str]:
    """The names in `scheme`, and last "" if some shapes have no label. Formats number classes so."""
    names = dict.fromkeys(label.name for label in declared) | dict.fromkeys(shape.label for shape in shapes)
    return sorted(names, key=lambda name: not name)


def scheme(declared: Iterable[Label], shapes: Iterable[Shape] = ()) -> tuple[Label, ...]:
    """The declared labels, then any others that the shapes use, each once and each with a colour."""
    labels: dict[str, Label] = {}
    for label in declared:
        labels.setdefault(label.name, label)
    for shape in shapes:
        if shape.label and shape.label not in labels:
            labels[shape.label] = Label(shape.label)
    used = {label.color for label in labels.values()}
    free = [color for color in PALETTE if color not in used] or list(PALETTE)
    plain = [name for name, label in labels.items() if not label.color]
    labels |= {name: labels[name].but(color=free[index % len(free)]) for index, name in enumerate(plain)}
    return tuple(labels.values())
