"""Where a Label Studio result lies: its figure, mask, track or span, in pixels or code points."""

from __future__ import annotations

from typing import Any

import msgspec
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.formats.core.collector import ShapeCollector, check_run
from goldseed.gold.formats.label_studio import brush
from goldseed.gold.items import Item
from goldseed.gold.shapes import Shape, ShapeType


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


class Result(msgspec.Struct):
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


def read_place(
    row: Result, item: Item, label: str, fields: dict[str, Any], collector: ShapeCollector
) -> None:
    at = msgspec.convert(row.value, _Place, strict=False)
    own_size = round(row.original_width or 0), round(row.original_height or 0)
    size = (item.width, item.height) if item.width and item.height else own_size
    type = None if row.type == "timeserieslabels" else _type_of(at)
    if type is ShapeType.TEXT_SPAN:
        _read_span(at, item, label, fields, collector)
    elif type is None:
        collector.note(f"results of the type {row.type!r} were left out")
    elif not all(size):
        collector.note("regions have no place, as the file does not give their image's size; give the images")
        collector.add(Shape(type, shapely.Polygon(), label, **fields))
    elif at.sequence is not None:
        _read_track(at.sequence, size, item.frames, label, fields, collector)
    elif at.rle is not None:
        collector.mask(brush.decode(at.rle, *size), label, **fields)
    else:
        _read_figure(type, at, size, label, fields, collector)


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
    type: ShapeType,
    at: _Place,
    size: tuple[int, int],
    label: str,
    fields: dict[str, Any],
    collector: ShapeCollector,
) -> None:
    def pixels(x: float | None, y: float | None) -> list[float]:
        return [(x or 0) * size[0] / 100, (y or 0) * size[1] / 100]

    (x, y), angle = pixels(at.x, at.y), at.rotation or 0.0
    if type is ShapeType.POLYGON:
        collector.outline([value for point in at.points or () for value in pixels(*point)], label, **fields)
    elif type is ShapeType.POINT:
        collector.points([x, y], label, **fields)
    elif type is ShapeType.ELLIPSE:
        across, down = pixels(at.radius_x, at.radius_y)
        collector.ellipse((x - across, y - down, x + across, y + down), label, angle, **fields)
    else:
        width, height = pixels(at.width, at.height)
        if angle:
            check_run((x, y, width, height, angle, 0))
            x, y = (
                geo.turn((x + width / 2, y + height / 2), angle, (x, y)) - (width / 2, height / 2)
            ).tolist()
        collector.box((x, y, x + width, y + height), label, angle, **fields)


def _read_track(
    keys: list[_Keyframe],
    size: tuple[int, int],
    frames: int,
    label: str,
    fields: dict[str, Any],
    collector: ShapeCollector,
) -> None:
    """Frames count from 1, and a keyframe that is not enabled is the last before a gap."""
    listed = {key.frame for key in keys}
    track = fields | {"id": "", "track": fields["id"] or collector.place}
    for key in keys:
        at = _Place(key.x, key.y, key.width, key.height, rotation=key.rotation)
        _read_figure(ShapeType.BOX, at, size, label, track | {"frame": key.frame - 1}, collector)
        if not key.enabled and key.frame + 1 not in listed and key.frame != frames:
            _read_figure(
                ShapeType.BOX, at, size, label, track | {"frame": key.frame, "outside": True}, collector
            )


def _read_span(at: _Place, item: Item, label: str, fields: dict[str, Any], collector: ShapeCollector) -> None:
    check_run((at.start, at.end))
    start, end = sorted((at.start, at.end))
    if start == end:
        collector.note("spans of no length were left out")
    elif item.media == "audio" or at.channel is not None:
        collector.add(Shape.span(ShapeType.AUDIO_SPAN, start, end, label, **fields))
    else:
        if isinstance(at.text, str) and "text" in item.data:
            start, end = _offsets(int(start), int(end), at.text, str(item.data["text"]), collector)
        collector.add(Shape.span(ShapeType.TEXT_SPAN, start, end, label, **fields))


def _offsets(start: int, end: int, quoted: str, text: str, collector: ShapeCollector) -> tuple[int, int]:
    """A span in code points, checked against the words that it quotes. Browsers count in UTF-16 units."""

    def agrees(first: int, stop: int) -> bool:
        return text[first:stop].replace("\\n", "\n").split() == quoted.replace("\\n", "\n").split()

    if agrees(start, end):
        return start, end
    units = text.encode("utf-16-le")
    first, stop = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
    if agrees(first, stop):
        collector.note("text offsets in UTF-16 units were changed to code points")
        return first, stop
    collector.note("spans do not cover the words that they quote; their offsets were kept")
    return start, end
