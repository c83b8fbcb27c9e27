"""Reading Label Studio's results, whichever labelling configuration made them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats import brush
from goldseed.gold.formats.sheets import Sheets, check_run
from goldseed.gold.formats.text import typed
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Relation, Shape, ShapeType, Value

ATTRIBUTE_PREFIX = "attribute_"
CONTROL = "control"
"""The attribute that names a tag's control, where that is not the usual one."""

_ANSWERS = ("choices", "textarea", "number", "rating", "taxonomy", "datetime")


class _Keyframe(msgspec.Struct):
    frame: int
    x: float
    y: float
    width: float
    height: float
    rotation: float = 0.0
    enabled: bool = True


class _Place(msgspec.Struct, rename="camel"):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    radius_x: float | None = None
    radius_y: float | None = None
    rotation: float | None = None
    points: list[tuple[float, float]] | None = None
    rle: list[int] | None = None
    sequence: list[_Keyframe] | None = None
    start: Any = None
    end: Any = None
    start_offset: Any = None
    text: Any = None
    channel: int | None = None


class _Result(msgspec.Struct):
    type: str = ""
    id: str | int | None = None
    from_name: str = ""
    to_name: str = ""
    item_index: int | None = None
    value: dict[str, Any] = {}
    original_width: float | None = None
    original_height: float | None = None
    score: float | None = None
    readonly: bool | None = None
    meta: dict[str, Any] | None = None
    from_id: str | int = ""
    to_id: str | int = ""
    direction: str = "right"
    labels: list[str] | None = None
    parent: str | None = msgspec.field(default=None, name="parentID")


def read_results(
    results: list[Any],
    item: Item,
    labels: tuple[Label, ...],
    sheets: Sheets,
    *,
    lenient: bool = False,
    attributes: dict[str, Value] | None = None,
) -> None:
    """Add the shapes of one result list, each with these `attributes` beside its own."""
    outer = sheets.place
    regions: dict[str, list[_Result]] = {}
    places: dict[str, str] = {}
    links: dict[str, list[Relation]] = {}
    for index, given in enumerate(results):
        sheets.place = f"{outer} result[{index}]".strip()
        with _skipping(sheets, lenient):
            result = msgspec.convert(given, _Result, strict=False)
            if result.type == "relation":
                _add_links(result, links)
            else:
                key = _region_key(result, regions, index)
                regions.setdefault(key, []).append(result)
                places.setdefault(key, sheets.place)
    if not lenient:
        sheets.place = outer
        _require_one_image(row for rows in regions.values() for row in rows)
    kinds = {one.name: str(one.type) for label in labels for one in label.attributes}
    for key, rows in regions.items():
        sheets.place = places[key]
        with _skipping(sheets, lenient):
            _read_region(rows, item, kinds, links, attributes or {}, sheets)
            if lenient:
                sheets.flush()


def _require_one_image(results: Iterable[_Result]) -> None:
    images = {(one.to_name, one.item_index or 0) for one in results if one.original_width}
    if len(images) > 1 or any(index for _, index in images):
        problem = "its regions lie on several images of one task, or on a later one of a list"
        raise InputError(problem, "Export a project that has one image in each task.")


@contextmanager
def _skipping(sheets: Sheets, lenient: bool) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, InputError, msgspec.ValidationError):
        if not lenient:
            raise
        sheets.note("malformed results were left out")


def _region_key(result: _Result, regions: dict[str, list[_Result]], index: int) -> str:
    """Results that share an id are one region, unless one control made both: scripts do repeat ids."""
    key = str(result.id or "")
    repeated = any(
        (row.from_name, row.type) == (result.from_name, result.type) for row in regions.get(key, ())
    )
    return f"{key}#{index}" if repeated or not key else key


def _add_links(result: _Result, links: dict[str, list[Relation]]) -> None:
    ends = str(result.from_id), str(result.to_id)
    pairs = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(result.direction, [ends])
    for source, target in pairs:
        links.setdefault(source, []).extend(Relation(target, label) for label in result.labels or [""])


def _read_region(
    rows: list[_Result],
    item: Item,
    kinds: dict[str, str],
    links: dict[str, list[Relation]],
    attributes: dict[str, Value],
    sheets: Sheets,
) -> None:
    first = next((row for row in rows if row.type not in _ANSWERS), None)
    if first is None and not rows[0].value.keys() & {"x", "points", "start", "rle"}:
        for row in rows:
            _read_tags(row, attributes, sheets)
        return
    first = first or rows[0]
    names = [
        name for row in rows for key in row.value if key.endswith("labels") for name in _texts(row.value[key])
    ]
    if len(set(names)) > 1:
        sheets.note("several labels on one region were joined by +")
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
    _read_place(first, item, "+".join(dict.fromkeys(names)), fields, sheets)


def _texts(value: object) -> list[str]:
    """Labels, choices or lines of text. A path through a taxonomy is joined by slashes."""
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return ["/".join(map(str, one)) if isinstance(one, list) else str(one) for one in listed]


def _attribute_name(row: _Result) -> str:
    return row.from_name.removeprefix(ATTRIBUTE_PREFIX)


def _answer(row: _Result, kinds: dict[str, str]) -> Value | None:
    given = row.value.get("text" if row.type == "textarea" else row.type)
    if isinstance(given, int | float):
        return given
    if not (texts := _texts(given)):
        return None
    guess = "checkbox" if texts[0] in ("true", "false") and row.type == "choices" else "text"
    return typed(
        ("\n" if row.type == "textarea" else ", ").join(texts), kinds.get(_attribute_name(row), guess)
    )


def _read_tags(row: _Result, attributes: dict[str, Value], sheets: Sheets) -> None:
    if row.type not in ("choices", "taxonomy"):
        sheets.note(f"answers of the type {row.type!r} that belong to no region were left out")
        return
    control = {} if row.from_name == ShapeType.TAG else {CONTROL: row.from_name}
    for index, label in enumerate(_texts(row.value.get(row.type))):
        id = f"{row.id}-{index + 1}" if row.id and index else str(row.id or "")
        sheets.add(Shape.tag(label, id=id, score=row.score, attributes=attributes | control))


def _read_place(row: _Result, item: Item, label: str, fields: dict[str, Any], sheets: Sheets) -> None:
    at = msgspec.convert(row.value, _Place, strict=False)
    own_size = round(row.original_width or 0), round(row.original_height or 0)
    size = (item.width, item.height) if item.width and item.height else own_size
    type = None if row.type == "timeserieslabels" else _type_of(at)
    if type is ShapeType.TEXT_SPAN:
        _read_span(at, item, label, fields, sheets)
    elif type is None:
        sheets.note(f"results of the type {row.type!r} were left out")
    elif not all(size):
        sheets.note("regions have no place, as the file does not give their image's size; give the images")
        sheets.add(Shape(type, shapely.Polygon(), label, **fields))
    elif at.sequence is not None:
        _read_track(at.sequence, size, item.frames, label, fields, sheets)
    elif at.rle is not None:
        sheets.mask(brush.decode(at.rle, *size), label, **fields)
    else:
        _read_figure(type, at, size, label, fields, sheets)


def _type_of(at: _Place) -> ShapeType | None:
    """What a result is, by its fields: its `type` is just "labels" where a separate control names it."""
    if at.rle is not None:
        return ShapeType.MASK
    if at.points is not None:
        return ShapeType.POLYGON
    if at.sequence is not None:
        return ShapeType.BOX
    if at.x is not None and at.y is not None:
        if at.radius_x is not None:
            return ShapeType.ELLIPSE
        return ShapeType.POINT if at.height is None else ShapeType.BOX
    is_span = at.start_offset is None and all(type(end) in (int, float) for end in (at.start, at.end))
    return ShapeType.TEXT_SPAN if is_span else None


def _read_figure(
    type: ShapeType, at: _Place, size: tuple[int, int], label: str, fields: dict[str, Any], sheets: Sheets
) -> None:
    def pixels(x: float | None, y: float | None) -> list[float]:
        return [(x or 0) * size[0] / 100, (y or 0) * size[1] / 100]

    (x, y), angle = pixels(at.x, at.y), at.rotation or 0.0
    if type is ShapeType.POLYGON:
        sheets.outline([value for point in at.points or () for value in pixels(*point)], label, **fields)
    elif type is ShapeType.POINT:
        sheets.points([x, y], label, **fields)
    elif type is ShapeType.ELLIPSE:
        across, down = pixels(at.radius_x, at.radius_y)
        sheets.ellipse((x - across, y - down, x + across, y + down), label, angle, **fields)
    else:
        width, height = pixels(at.width, at.height)
        if angle:
            check_run((x, y, width, height, angle, 0))
            x, y = (
                geo.turn((x + width / 2, y + height / 2), angle, (x, y)) - (width / 2, height / 2)
            ).tolist()
        sheets.box((x, y, x + width, y + height), label, angle, **fields)


def _read_track(
    keys: list[_Keyframe],
    size: tuple[int, int],
    frames: int,
    label: str,
    fields: dict[str, Any],
    sheets: Sheets,
) -> None:
    """Frames count from 1, and a keyframe that is not enabled is the last before a gap."""
    listed = {key.frame for key in keys}
    track = fields | {"id": "", "track": fields["id"] or sheets.place}
    for key in keys:
        at = _Place(key.x, key.y, key.width, key.height, rotation=key.rotation)
        _read_figure(ShapeType.BOX, at, size, label, track | {"frame": key.frame - 1}, sheets)
        if not key.enabled and key.frame + 1 not in listed and key.frame != frames:
            _read_figure(
                ShapeType.BOX, at, size, label, track | {"frame": key.frame, "outside": True}, sheets
            )


def _read_span(at: _Place, item: Item, label: str, fields: dict[str, Any], sheets: Sheets) -> None:
    check_run((at.start, at.end))
    start, end = sorted((at.start, at.end))
    if start == end:
        sheets.note("spans of no length were left out")
    elif item.media == "audio" or at.channel is not None:
        sheets.add(Shape.span(ShapeType.AUDIO_SPAN, start, end, label, **fields))
    else:
        if isinstance(at.text, str) and "text" in item.data:
            start, end = _offsets(int(start), int(end), at.text, str(item.data["text"]), sheets)
        sheets.add(Shape.span(ShapeType.TEXT_SPAN, start, end, label, **fields))


def _offsets(start: int, end: int, quoted: str, text: str, sheets: Sheets) -> tuple[int, int]:
    """A span in code points, checked against the words that it quotes. Browsers count in UTF-16 units."""

    def agrees(first: int, stop: int) -> bool:
        return text[first:stop].replace("\\n", "\n").split() == quoted.replace("\\n", "\n").split()

    if agrees(start, end):
        return start, end
    units = text.encode("utf-16-le")
    first, stop = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
    if agrees(first, stop):
        sheets.note("text offsets in UTF-16 units were changed to code points")
        return first, stop
    sheets.note("spans do not cover the words that they quote; their offsets were kept")
    return start, end
