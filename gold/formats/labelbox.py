"""Labelbox's NDJSON export of images: a line for each data row, with the labels of each project.

Masks are left out, since the export holds only their addresses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import annotators
from goldseed.gold.formats.core.annotators import Work
from goldseed.gold.formats.core.collector import Run, ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.text import file_name_in
from goldseed.gold.items import Item
from goldseed.gold.shapes import Relation, Shape, Value

_UNFINISHED = ("TO_LABEL", "IN_REWORK")


class _Answer(msgspec.Struct):
    name: str = ""
    content: str = ""
    classifications: list[_Classification] = []


class _Classification(msgspec.Struct):
    name: str
    radio_answer: _Answer | None = None
    checklist_answers: list[_Answer] = []
    text_answer: _Answer | None = None

    @property
    def answers(self) -> list[_Answer]:
        return [answer for answer in (self.radio_answer, *self.checklist_answers, self.text_answer) if answer]


class _Vertex(msgspec.Struct):
    x: float
    y: float


class _Box(msgspec.Struct):
    left: float
    top: float
    width: float
    height: float


class _Object(msgspec.Struct):
    name: str = ""
    feature_id: str = ""
    annotation_kind: str = ""
    classifications: list[_Classification] = []
    bounding_box: _Box | None = None
    polygon: list[_Vertex] | None = None
    line: list[_Vertex] | None = None
    point: _Vertex | None = None


class _Link(msgspec.Struct):
    source: str
    target: str


class _Relationship(msgspec.Struct):
    name: str = ""
    unidirectional_relationship: _Link | None = None


class _Features(msgspec.Struct):
    objects: list[_Object] = []
    classifications: list[_Classification] = []
    relationships: list[_Relationship] = []
    frames: dict[str, msgspec.Raw] = {}


class _Submission(msgspec.Struct):
    """What Labelbox calls a label: one person's work on one data row."""

    annotations: _Features = msgspec.field(default_factory=_Features)
    label_details: dict[str, Any] | None = None
    performance_details: dict[str, Any] | None = None


class _RowInProject(msgspec.Struct):
    labels: list[_Submission] = []
    project_details: dict[str, Any] | None = None


class _DataRow(msgspec.Struct):
    id: str = ""
    external_id: str | None = None
    global_key: str | None = None
    row_data: str | None = None


class _Media(msgspec.Struct):
    width: int | None = None
    height: int | None = None


class _Line(msgspec.Struct):
    data_row: _DataRow
    media_attributes: _Media | None = None
    projects: dict[str, _RowInProject] = {}


def _recognises(document: Document) -> bool:
    return "data_row" in document.keys


def _read(document: Document, collector: ShapeCollector) -> None:
    lines = document.records(_Line)
    if not any(line.projects for line in lines):
        raise InputError("it is a Labelbox export with no project's labels", "Export from the project.")
    chosen = annotators.choose([list(_finished(line)) for line in lines], collector.options.annotator)
    collector.omits_unfinished = True
    names = [_name(line.data_row, collector) for line in lines]
    uses = Counter(names)
    for number, (line, name, works) in enumerate(zip(lines, names, chosen, strict=True), 1):
        collector.place = f"line {number}"
        name = name if uses[name] == 1 else f"{line.data_row.id}/{name}"
        if not works:
            collector.unfinished.append(name)
            continue
        media = line.media_attributes or _Media()
        collector.start(Item(name, media.width or 0, media.height or 0))
        for annotator, features in works:
            _read_features(features, {"annotator": annotator} if len(works) > 1 else {}, collector)


def _name(row: _DataRow, collector: ShapeCollector) -> str:
    """Any of three fields may hold the file's name."""
    names = [file_name_in(text) for text in (row.external_id, row.global_key, row.row_data) if text]
    return next((name for name in names if collector.real(name)), names[0] if names else row.id)


def _finished(line: _Line) -> Iterator[Work[_Features]]:
    for project in line.projects.values():
        if (project.project_details or {}).get("workflow_status") in _UNFINISHED:
            continue
        for label in project.labels:
            if not (label.performance_details or {}).get("skipped"):
                author = (label.label_details or {}).get("created_by") or "unknown"
                yield Work(str(author), label.annotations)


def _read_features(features: _Features, common: dict[str, Value], collector: ShapeCollector) -> None:
    if features.frames:
        raise InputError("it is a Labelbox export of videos, which goldseed does not read", "Export images.")
    relations: dict[str, list[Relation]] = {}
    for relationship in features.relationships:
        if link := relationship.unidirectional_relationship:
            relations.setdefault(link.source, []).append(Relation(link.target, relationship.name))
    for feature in features.objects:
        fields = {
            "id": feature.feature_id,
            "attributes": common | _attributes(feature.classifications),
            "relations": tuple(relations.get(feature.feature_id, ())),
        }
        _read_object(feature, fields, collector)
    for question in features.classifications:
        for answer in question.answers:
            attributes = common | _attributes(answer.classifications)
            collector.add(Shape.tag(answer.name or question.name, name=answer.content, attributes=attributes))


def _attributes(classifications: list[_Classification]) -> dict[str, Value]:
    attributes: dict[str, Value] = {}
    for question in classifications:
        attributes[question.name] = ", ".join(answer.name or answer.content for answer in question.answers)
        for answer in question.answers:
            attributes |= _attributes(answer.classifications)
    return attributes


def _run(vertices: list[_Vertex]) -> Run:
    return [value for vertex in vertices for value in (vertex.x, vertex.y)]


def _read_object(feature: _Object, fields: dict[str, Any], collector: ShapeCollector) -> None:
    if box := feature.bounding_box:
        collector.box((box.left, box.top, box.left + box.width, box.top + box.height), feature.name, **fields)
    elif feature.polygon is not None:
        collector.outline(_run(feature.polygon), feature.name, **fields)
    elif feature.line is not None:
        collector.line(_run(feature.line), feature.name, **fields)
    elif feature.point:
        collector.points(_run([feature.point]), feature.name, **fields)
    elif "Mask" in feature.annotation_kind:
        collector.note("masks were left out, as the export has only their addresses; download them as PNG")
    else:
        collector.note(f"objects of the kind {feature.annotation_kind!r} were left out")


FORMAT = Format("labelbox", "Labelbox NDJSON", ".ndjson", _recognises, _read)
