"""Between a project and the tasks that Label Studio imports and exports. Nothing here reaches a server."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any
from urllib.parse import unquote

from goldseed.gold.formats.label_studio.annotation import from_results, to_results
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.settings.label_studio import TYPED, LabelStudioProject
from goldseed.gold.shapes import Shapes
from goldseed.gold.state import SOLVER, Annotation, Project
from goldseed.seeders.label_studio.config import labels_in, labels_of, single_choice
from goldseed.seeders.remote import Json

ITEM = "item"
"""The field of a task's data that holds its item's name. The server's own ids are reused."""
MODEL = "model"
"""The author of predictions that name none."""

_UPLOADED = re.compile(r"/data/upload/\d+/(?:[0-9a-f]{8}-)?(.+)")
_STORED = "s3://"


def title_of(name: str) -> str:
    """Titles must have 3 to 50 characters."""
    return f"{name} project" if len(name.strip()) < 3 else name[:50].strip()


def annotation_fields(annotation: Annotation, item: Item, labels: Iterable[Label]) -> Json:
    # An imported annotation is ground truth unless it says otherwise.
    result = list(map(_as_text, to_results(annotation.shapes, item, labels)))
    return {"result": result, "lead_time": annotation.lead_time, "ground_truth": False}


def _as_text(result: Json) -> Json:
    control = result.get("from_name", "")
    if not control.startswith(TYPED):
        return result
    text = {"text": result["value"]["choices"]}
    return result | {"from_name": control.removeprefix(TYPED), "type": "textarea", "value": text}


def _as_tag(result: Any) -> Any:
    """Text that was typed about the whole item, in the form that reads as tags."""
    match result:
        case {"type": "textarea", "from_name": control, "value": {"text": lines, **place}} if not place:
            return result | {"from_name": f"{TYPED}{control}", "type": "choices", "value": {"choices": lines}}
    return result


def _shapes(fields: Json, item: Item, labels: tuple[Label, ...]) -> Shapes:
    return from_results(map(_as_tag, fields["result"] or []), item, labels)


def tasks_of(project: Project, urls: Mapping[str, str], ids: Mapping[str, int]) -> list[Json]:
    """A task for each item. `urls` is by item name, and `ids` by author."""
    items, labels = {item.name: item for item in project.items}, labels_of(project)
    tasks: dict[str, Json] = {
        name: {"data": _data(item, urls), "annotations": [], "predictions": []}
        for name, item in items.items()
    }
    for annotation in project.annotations:
        fields = annotation_fields(annotation, items[annotation.item], labels)
        tasks[annotation.item]["annotations"].append(fields | {"completed_by": ids[annotation.author]})
    for guess in project.predictions:
        result = to_results(guess.shapes, items[guess.item], labels)
        prediction = {"result": result, "model_version": guess.author or MODEL, "score": guess.score}
        tasks[guess.item]["predictions"].append(prediction)
    return list(tasks.values())


def _data(item: Item, urls: Mapping[str, str]) -> Json:
    content = {item.media: urls[item.name]} if item.name in urls else {}
    return {ITEM: item.name} | {key: value for key, value in item.data.items() if key != ITEM} | content


def configured(settings: LabelStudioProject, config: str) -> LabelStudioProject:
    return settings.but(config=config, single_choice=single_choice(config))


def project_of(
    known: Project, settings: LabelStudioProject, tasks: Iterable[Json], names: Mapping[int, str]
) -> Project:
    """What exported tasks stand for. `known` adds what the server does not keep; `names` is by user id."""
    declared = {label.name: label for label in labels_of(known)}
    labels = tuple(_completed(label, declared.get(label.name)) for label in labels_in(settings.config))
    pairs = _with_items(tasks, known)
    submitted = [
        (item, saved) for item, task in pairs for saved in task["annotations"] if not saved["was_cancelled"]
    ]
    submitted.sort(key=lambda pair: _age(pair[1], names))
    return known.but(
        labels=labels,
        items=tuple(item for item, _ in pairs),
        annotations=tuple(_annotation(annotation, item, labels, names) for item, annotation in submitted),
        predictions=tuple(
            _prediction(prediction, item, labels)
            for item, task in pairs
            for prediction in task["predictions"]
        ),
        label_studio=settings,
    )


def _completed(found: Label, declared: Label | None) -> Label:
    return declared.but(color=found.color or declared.color, hotkey=found.hotkey) if declared else found


def item_names(tasks: Iterable[Json], known: Project) -> dict[int, str]:
    """By task id."""
    return {task["id"]: item.name for item, task in _with_items(tasks, known)}


def _with_items(tasks: Iterable[Json], known: Project) -> list[tuple[Item, Json]]:
    """Each task with its item. One that repeats another's name is told apart by its id."""
    pushed = {item.name: item for item in known.items}
    pairs: dict[str, tuple[Item, Json]] = {}
    for task in tasks:
        item = _imported(task)
        item = pushed.get(item.name, item)
        while item.name in pairs:
            item = item.but(name=f"{item.name} (task {task['id']})")
        pairs[item.name] = item, task
    return list(pairs.values())


def _imported(task: Json) -> Item:
    """The item of a task that may be the solver's own."""
    data = {key: value for key, value in task["data"].items() if isinstance(value, str | int | float)}
    files = (match[1] for value in task["data"].values() if (match := _UPLOADED.search(unquote(str(value)))))
    objects = (str(value) for value in task["data"].values() if str(value).startswith(_STORED))
    name = str(data.pop(ITEM, "")) or next(chain(files, objects), f"task {task['id']}")
    return Item(name, media="text" if "text" in data else "audio" if "audio" in data else "image", data=data)


def _age(annotation: Json, names: Mapping[int, str]) -> tuple[str, int]:
    """Others' annotations in the order of their making, then the solver's in that of their last saving."""
    by_solver = SOLVER in (names.get(annotation["completed_by"]), names.get(annotation["updated_by"]))
    return annotation["updated_at"] if by_solver else "", annotation["id"]


def _annotation(fields: Json, item: Item, labels: tuple[Label, ...], names: Mapping[int, str]) -> Annotation:
    author, editor = fields["completed_by"], fields["updated_by"]
    return Annotation(
        item.name,
        _shapes(fields, item, labels),
        author=names.get(author, f"user {author}"),
        edited_by="" if editor in (None, author) else names.get(editor, f"user {editor}"),
        id=str(fields["id"]),
        lead_time=fields["lead_time"],
    )


def _prediction(fields: Json, item: Item, labels: tuple[Label, ...]) -> Annotation:
    shapes = _shapes(fields, item, labels)
    return Annotation(item.name, shapes, fields["model_version"] or MODEL, score=fields["score"])
