"""Label Studio's JSON export, which it also imports: a list of tasks with their annotations."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import msgspec

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import annotators, features
from goldseed.gold.formats.core.annotators import Work
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import plain_values, posix, to_json
from goldseed.gold.formats.label_studio.annotation import CAPABILITIES, fitted_results, object_name
from goldseed.gold.formats.label_studio.results import read_results
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import ALL
from goldseed.gold.shapes import Value

_ENDINGS: dict[Any, re.Pattern[str]] = {
    "image": re.compile(r"^data:image|\.(png|jpe?g|bmp|webp|gif|tiff?|svg)($|\?)", re.IGNORECASE),
    "audio": re.compile(r"^data:audio|\.(wav|mp3|flac|ogg|m4a)($|\?)", re.IGNORECASE),
    "video": re.compile(r"^data:video|\.(mp4|webm|mov|avi)($|\?)", re.IGNORECASE),
}
_UPLOADED = re.compile(r".*upload/(\d+/)?([0-9a-f]{8}-)?")
_NAME = "item"
"""The key, in a task's `meta`, of a text's name."""


class _Annotation(msgspec.Struct):
    result: list[Any] | None = None
    completed_by: Any = None
    model_version: Any = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None


class _Task(msgspec.Struct):
    id: str | int | None = None
    data: dict[str, Any] = {}
    meta: dict[str, Any] | None = None
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    """What annotations were called before version 1."""
    predictions: list[Any] = []


def _recognises(document: Document) -> bool:
    keys = document.keys
    if keys & {"annotations", "completions", "predictions"}:
        return "data" in keys or b'"from_name"' in document.data
    return {"annotator", "annotation_id"} <= keys or (document.opening == b"[" and "data" in keys)


def _read(document: Document, collector: ShapeCollector) -> None:
    if "annotation_id" in document.keys:
        raise InputError("it is Label Studio's JSON-MIN, which drops too much", "Export the project as JSON.")
    tasks = document.records(_Task)
    chosen = annotators.choose(_finished(tasks, collector), collector.options.annotator)
    keeps_all = collector.options.annotator == ALL or not any(chosen)
    collector.omits_unfinished = not keeps_all
    for index, (task, item, works) in enumerate(zip(tasks, _items(tasks), chosen, strict=True)):
        collector.place = place = f"task {task.id or index + 1}"
        if not works and not keeps_all:
            collector.unfinished.append(item.name)
            continue
        item = _sized(item, [work.content for work in works])
        collector.start(item)
        real = collector.real(item.name) or item
        known = real.but(
            width=real.width or item.width, height=real.height or item.height, data=item.data | real.data
        )
        for annotator, annotation in works:
            collector.place = place
            who: dict[str, Value] = {"annotator": annotator} if len(works) > 1 else {}
            read_results(annotation.result or [], known, (), collector, attributes=who)


def _finished(tasks: list[_Task], collector: ShapeCollector) -> list[list[Work[_Annotation]]]:
    """Each task's annotations that were not skipped. A file with no annotation gives its predictions."""
    if not any(task.annotations or task.completions for task in tasks):
        if collector.options.annotator == ALL or not any(task.predictions for task in tasks):
            return [[] for _ in tasks]
        collector.remark("it has no annotations, so its predictions were read")
        return [_predictions(task) for task in tasks]
    finished = []
    for task in tasks:
        done = [entry for entry in task.annotations or task.completions if not entry.was_cancelled]
        truths = [entry for entry in done if entry.ground_truth]
        if len(done) > 1 and len(truths) == 1 and collector.options.annotator in ("", ALL):
            collector.remark("of several annotations, only the ground truth was read")
            done = truths
        finished.append([Work(_annotator(entry), entry) for entry in done])
    return finished


def _predictions(task: _Task) -> list[Work[_Annotation]]:
    # An export may list only the ids of predictions.
    whole = [entry for entry in task.predictions if isinstance(entry, dict)]
    return [Work(_annotator(entry), entry) for entry in msgspec.convert(whole, list[_Annotation])]


def _annotator(annotation: _Annotation) -> str:
    who = annotation.completed_by
    who = who.get("email") or who.get("id") if isinstance(who, dict) else who
    return str(who or annotation.model_version or "unknown")


def _items(tasks: list[_Task]) -> list[Item]:
    """An item for each task, named by as little of its address as tells it from the others."""
    items = [_item(task, index, alone=len(tasks) == 1) for index, task in enumerate(tasks)]
    uses = Counter(item.name for item in items)
    return [
        item if uses[item.name] == 1 else item.but(name=f"task-{task.id or index + 1}/{item.name}")
        for index, (task, item) in enumerate(zip(tasks, items, strict=True))
    ]


def _item(task: _Task, index: int, *, alone: bool) -> Item:
    texts = {key: value for key, value in task.data.items() if isinstance(value, str)}
    unnamed = str((task.meta or {}).get(_NAME) or ("" if alone else f"task-{task.id or index + 1}"))
    by_key = ((key, media) for media in _ENDINGS for key in texts if key == media)
    by_ending = ((key, media) for key in texts for media in _ENDINGS if _is_address(texts[key], media))
    media: Any
    key, media = next(by_key, None) or next(by_ending, None) or (None, "text" if task.data else "image")
    data = plain_values({name: value for name, value in task.data.items() if name != key})
    if media == "text" and "text" not in data and len(texts) == 1:
        data["text"] = data.pop(next(iter(texts)))
    return Item(_file_name("" if key is None else texts[key]) or unnamed, media=media, data=data)


def _is_address(text: str, media: str) -> bool:
    return ("/" in text[:12] or " " not in text) and _ENDINGS[media].search(text) is not None


def _file_name(address: str) -> str:
    if address.startswith("data:"):
        return ""
    if not re.match(r"/data/|\w\w+://", address):
        return posix(address)
    url = urlsplit(address)
    if local := parse_qs(url.query).get("d"):
        return posix(local[0])
    path = unquote(url.path)
    return posix(posixpath.basename(_UPLOADED.sub("", path)) if "upload/" in url.path else path)


def _sized(item: Item, annotations: list[_Annotation]) -> Item:
    results = (result for annotation in annotations for result in annotation.result or ())
    for result in (result for result in results if isinstance(result, dict)):
        size = result.get("original_width"), result.get("original_height")
        if all(size):
            width, height = msgspec.convert(size, tuple[float, float], strict=False)
            return item.but(
                width=round(width), height=round(height), media="video" if item.media == "video" else "image"
            )
    return item


def _write(gold: Gold, notes: Notes) -> bytes:
    tasks = []
    for item, shapes in gold.sheets():
        task: dict[str, Any] = {"data": item.data, "meta": {_NAME: item.name}}
        if item.media != "text":
            task = {"data": item.data | {object_name(item): item.name}}
        # An annotation that does not say otherwise is imported as ground truth.
        annotation = {"result": fitted_results(shapes, item, gold.labels, notes), "ground_truth": False}
        tasks.append(to_json(task | {"annotations": [annotation]}))
    return features.line_by_line(tasks) + b"\n"


FORMAT = Format("label-studio", "Label Studio JSON", ".json", _recognises, _read, _write, CAPABILITIES)
