"""Reading Label Studio's results, whichever labelling configuration made them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.text import typed
from goldseed.gold.formats.label_studio.places import Result, read_place
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Relation, Shape, ShapeType, Value

ATTRIBUTE_PREFIX = "attribute_"
CONTROL = "control"
"""The attribute that names a tag's control, where that is not the usual one."""

_ANSWERS = ("choices", "textarea", "number", "rating", "taxonomy", "datetime")


def read_results(
    results: list[Any],
    item: Item,
    labels: tuple[Label, ...],
    collector: ShapeCollector,
    *,
    lenient: bool = False,
    attributes: dict[str, Value] | None = None,
) -> None:
    """Add the shapes of one result list, each with these `attributes` beside its own."""
    outer = collector.place
    regions: dict[str, list[Result]] = {}
    places: dict[str, str] = {}
    links: dict[str, list[Relation]] = {}
    for index, given in enumerate(results):
        collector.place = f"{outer} result[{index}]".strip()
        with _skipping(collector, lenient):
            result = msgspec.convert(given, Result, strict=False)
            if result.type == "relation":
                _add_links(result, links)
            else:
                key = _region_key(result, regions, index)
                regions.setdefault(key, []).append(result)
                places.setdefault(key, collector.place)
    if not lenient:
        collector.place = outer
        _require_one_image(row for rows in regions.values() for row in rows)
    kinds = {spec.name: str(spec.type) for label in labels for spec in label.attributes}
    for key, rows in regions.items():
        collector.place = places[key]
        with _skipping(collector, lenient):
            _read_region(rows, item, kinds, links, attributes or {}, collector)
            if lenient:
                collector.flush()


def _require_one_image(results: Iterable[Result]) -> None:
    images = {(result.to_name, result.item_index or 0) for result in results if result.original_width}
    if len(images) > 1 or any(index for _, index in images):
        problem = "its regions lie on several images of one task, or on a later one of a list"
        raise InputError(problem, "Export a project that has one image in each task.")


@contextmanager
def _skipping(collector: ShapeCollector, lenient: bool) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, InputError, msgspec.ValidationError):
        if not lenient:
            raise
        collector.note("malformed results were left out")


def _region_key(result: Result, regions: dict[str, list[Result]], index: int) -> str:
    """Results that share an id are one region, unless one control made both: scripts do repeat ids."""
    key = str(result.id or "")
    repeated = any(
        (row.from_name, row.type) == (result.from_name, result.type) for row in regions.get(key, ())
    )
    return f"{key}#{index}" if repeated or not key else key


def _add_links(result: Result, links: dict[str, list[Relation]]) -> None:
    ends = str(result.from_id), str(result.to_id)
    pairs = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(result.direction, [ends])
    for source, target in pairs:
        links.setdefault(source, []).extend(Relation(target, label) for label in result.labels or [""])


def _read_region(
    rows: list[Result],
    item: Item,
    kinds: dict[str, str],
    links: dict[str, list[Relation]],
    attributes: dict[str, Value],
    collector: ShapeCollector,
) -> None:
    first = next((row for row in rows if row.type not in _ANSWERS), None)
    if first is None and not rows[0].value.keys() & {"x", "points", "start", "rle"}:
        for row in rows:
            _read_tags(row, attributes, collector)
        return
    first = first or rows[0]
    names = [
        name for row in rows for key in row.value if key.endswith("labels") for name in _texts(row.value[key])
    ]
    if len(set(names)) > 1:
        collector.note("several labels on one region were joined by +")
    answers = {_attribute_name(row): _answer(row, kinds) for row in rows if row.type in _ANSWERS}
    parent = [Relation(first.parent, "parent")] if first.parent else []
    fields = {
        "id": str(first.id or ""),
        "attributes": attributes | {name: value for name, value in answers.items() if value is not None},
        "score": next((row.score for row in rows if row.score is not None), None),
        "name": "\n".join(_texts((first.meta or {}).get("text"))),
        "locked": bool(first.readonly),
        "relations": (*links.get(str(first.id), ()), *parent),
    }
    read_place(first, item, "+".join(dict.fromkeys(names)), fields, collector)


def _texts(value: object) -> list[str]:
    """Labels, choices or lines of text. A path through a taxonomy is joined by slashes."""
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return ["/".join(map(str, answer)) if isinstance(answer, list) else str(answer) for answer in listed]


def _attribute_name(row: Result) -> str:
    return row.from_name.removeprefix(ATTRIBUTE_PREFIX)


def _answer(row: Result, kinds: dict[str, str]) -> Value | None:
    given = row.value.get("text" if row.type == "textarea" else row.type)
    if isinstance(given, int | float):
        return given
    if not (texts := _texts(given)):
        return None
    guess = "checkbox" if texts[0] in ("true", "false") and row.type == "choices" else "text"
    return typed(
        ("\n" if row.type == "textarea" else ", ").join(texts), kinds.get(_attribute_name(row), guess)
    )


def _read_tags(row: Result, attributes: dict[str, Value], collector: ShapeCollector) -> None:
    if row.type not in ("choices", "taxonomy"):
        collector.note(f"answers of the type {row.type!r} that belong to no region were left out")
        return
    control = {} if row.from_name == ShapeType.TAG else {CONTROL: row.from_name}
    for index, label in enumerate(_texts(row.value.get(row.type))):
        id = f"{row.id}-{index + 1}" if row.id and index else str(row.id or "")
        collector.add(Shape.tag(label, id=id, score=row.score, attributes=attributes | control))
