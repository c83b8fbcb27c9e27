"""Ontologies: made from a label scheme, and to and from Labelbox's "normalized" JSON."""

from __future__ import annotations

from goldseed.gold.labels import PALETTE, Attribute, Label
from goldseed.gold.settings.labelbox import Ontology, Question, Tool
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.state import Project
from goldseed.seeders.remote import Json, all_shapes

KINDS = {ShapeType.BOX: "rectangle", ShapeType.POLYGON: "polygon", ShapeType.POINT: "point"}
NOTHING = Question("empty image", "checklist", ("nothing to mark",))
"""A label with no annotation cannot be imported, so one with no shapes ticks this."""
_YES_NO = ("true", "false")
_UNLABELLED = "no label"
_NO_IDS: Json = {"schemaNodeId": None, "featureSchemaId": None}


def drawn_as(shape: Shape) -> ShapeType:
    return shape.type if shape.type in KINDS and not shape.angle else ShapeType.POLYGON


def tool_name(label: Label, type: ShapeType) -> str:
    """A tool draws one type of shape, so a label that allows several has a tool for each."""
    return label.name if label.type is type else f"{label.name or _UNLABELLED} ({type})"


def label_of(tool: str, type: ShapeType, labels: dict[str, Label]) -> Label:
    name = tool if tool in labels else tool.removesuffix(f" ({type})")
    return labels.get(name) or Label("" if name == _UNLABELLED else name)


def derived(project: Project) -> Ontology:
    """An ontology with a tool for each of a project's labels, and for each shape that it starts with."""
    labels = {label.name: label for label in project.labels}
    uses = [
        (label, type) for label in project.labels for type in KINDS if label.type not in KINDS.keys() - {type}
    ]
    given = all_shapes(project)
    uses += [(labels.get(shape.label) or Label(shape.label), drawn_as(shape)) for shape in given]
    named = {tool_name(label, type): (label, type) for label, type in uses}
    tools = (
        Tool(name, KINDS[type], tuple(map(question_for, label.attributes)), label.color)
        for name, (label, type) in named.items()
    )
    return Ontology(project.name, tuple(tools), (NOTHING,))


def question_for(attribute: Attribute) -> Question:
    if attribute.type in ("text", "number"):
        return Question(attribute.name, "text")
    return Question(attribute.name, "radio", attribute.values if attribute.type != "checkbox" else _YES_NO)


def to_wire(ontology: Ontology) -> Json:
    return {
        "tools": [_tool(tool, PALETTE[index % len(PALETTE)]) for index, tool in enumerate(ontology.tools)],
        "classifications": [_question(question) | {"scope": "global"} for question in ontology.questions],
    }


def _tool(tool: Tool, spare_color: str) -> Json:
    nested = [_question(question) for question in tool.questions]
    looks = {"name": tool.name, "color": tool.color or spare_color}
    return {"tool": tool.kind, **looks, "required": False, "classifications": nested, **_NO_IDS}


def _question(question: Question) -> Json:
    options: list[Json] = [
        {"label": option, "value": option, "options": [], **_NO_IDS} for option in question.options
    ]
    names = {"name": question.name, "instructions": question.name}
    return {"type": question.type, **names, "required": False, "options": options, **_NO_IDS}


def from_wire(name: str, normalized: Json) -> Ontology:
    tools = (
        Tool(tool["name"], tool["tool"], _questions(tool.get("classifications")), tool.get("color") or "")
        for tool in normalized.get("tools") or ()
    )
    return Ontology(name, tuple(tools), _questions(normalized.get("classifications")))


def _questions(found: list[Json] | None) -> tuple[Question, ...]:
    """By the words that the editor shows. The web application derives `name` and `value` from those."""
    return tuple(
        Question(
            question.get("instructions") or question["name"],
            question["type"],
            tuple(option["label"] for option in question.get("options") or ()),
            _questions(
                [inner for option in question.get("options") or () for inner in option.get("options") or ()]
            ),
        )
        for question in found or ()
    )
