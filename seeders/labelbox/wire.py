"""Shapes as the lines of an import, and from those of an export. Labelbox's frame is ours."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, warn
from goldseed.gold.formats.core.text import spelled
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType, Value, stable_id
from goldseed.gold.state import Annotation
from goldseed.seeders.labelbox import ontologies
from goldseed.seeders.labelbox.ontologies import NOTHING
from goldseed.seeders.remote import Json


def lines_of(
    annotations: Iterable[Annotation], labels: Iterable[Label], keys: Mapping[str, str]
) -> list[Json]:
    """One line for each shape. `keys` gives each item's global key."""
    scheme = {label.name: label for label in labels}
    nothing = {"name": NOTHING.name, "answer": [{"name": NOTHING.options[0]}]}
    lines = []
    for annotation in annotations:
        key = keys[annotation.item]
        bodies = [body for shape in annotation.shapes for body in _bodies(shape, scheme)] or [nothing]
        for index, body in enumerate(bodies):
            lines.append(
                {"uuid": stable_id(key, annotation.author, index), "dataRow": {"globalKey": key}, **body}
            )
    return lines


def ndjson(lines: Iterable[Json]) -> str:
    return "".join(json.dumps(line) + "\n" for line in lines)


def _bodies(shape: Shape, scheme: dict[str, Label]) -> Iterator[Json]:
    label = scheme.get(shape.label) or Label(shape.label)
    declared = {attribute.name: attribute for attribute in label.attributes}
    answers = [
        _answer(declared.get(name) or Attribute(name, "text"), value)
        for name, value in shape.attributes.items()
        if value != ""
    ]
    name = ontologies.tool_name(label, ontologies.drawn_as(shape))
    return ({"name": name, "classifications": answers, **outline} for outline in _outlines(shape))


def _answer(attribute: Attribute, value: Value) -> Json:
    text = spelled(value)
    typed = ontologies.question_for(attribute).type == "text"
    return {"name": attribute.name, "answer": text if typed else {"name": text}}


def _outlines(shape: Shape) -> list[Json]:
    if shape.type is ShapeType.POINT:
        return [{"point": {"x": x, "y": y}} for x, y in shape.points.tolist()]
    if shape.type not in AREAS:
        raise InputError(
            f"goldseed cannot put a {shape.type} into Labelbox", "Use boxes, polygons or points."
        )
    if ontologies.drawn_as(shape) is ShapeType.BOX:
        left, top, right, bottom = shape.bounds
        return [{"bbox": {"top": top, "left": left, "height": bottom - top, "width": right - left}}]
    rings = [geo.keyhole(part).tolist() for part in geo.polygons_of(shape.geometry)]
    if len(rings) > 1:
        warn("shapes of several parts are split: Labelbox's polygons have one")
    return [{"polygon": [{"x": x, "y": y} for x, y in (*ring, ring[0])]} for ring in rings]


def shapes_of(features: Iterable[Json], labels: Iterable[Label]) -> Shapes:
    """The shapes among the lines of an import, or the objects and classifications of an exported label."""
    scheme = {label.name: label for label in labels}
    return Shapes(_shape(feature, scheme) for feature in features if feature["name"] != NOTHING.name)


def _shape(feature: Json, scheme: dict[str, Label]) -> Shape:
    shape = _outline(feature).but(id=feature.get("feature_id") or feature.get("uuid") or "")
    if shape.type is ShapeType.TAG:
        return shape.but(label=feature["name"], name=_said(feature))
    label = ontologies.label_of(feature["name"], shape.type, scheme)
    types = {attribute.name: attribute.type for attribute in label.attributes}
    answers = {answer["name"]: _said(answer) for answer in feature.get("classifications") or ()}
    values = {name: _value(text, types.get(name, "text")) for name, text in sorted(answers.items())}
    return shape.but(label=label.name, attributes=values)


def _outline(feature: Json) -> Shape:
    if box := feature.get("bbox") or feature.get("bounding_box"):
        return Shape.box((box["left"], box["top"], box["left"] + box["width"], box["top"] + box["height"]))
    if point := feature.get("point"):
        return Shape.point(point["x"], point["y"])
    if len(ring := feature.get("polygon") or ()) >= 3:
        return Shape.polygon([(vertex["x"], vertex["y"]) for vertex in ring])
    return Shape.tag("")


def _said(classification: Json) -> str:
    """The answer as text. An import has one key for it, and an export one for each type."""
    keys = ("answer", "radio_answer", "checklist_answers", "text_answer")
    answer = next((classification[key] for key in keys if classification.get(key)), "")
    if isinstance(answer, str):
        return answer
    parts = answer if isinstance(answer, list) else [answer]
    return ", ".join(sorted(part.get("name") or part.get("content") or "" for part in parts))


def _value(text: str, type: str) -> Value:
    if type == "checkbox":
        return text == "true"
    if type == "number":
        with suppress(ValueError):
            return float(text)
    return text
