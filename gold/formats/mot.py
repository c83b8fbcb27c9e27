"""MOTChallenge's rows: frame, identity, left, top, width, height, confidence, class and visibility.

Frames count from 1, unless a file has a frame 0. Coordinates are taken as they are written,
as CVAT and the usual scorers take them.

Names come from `labels.txt`, and the video's size and length from `seqinfo.ini`. The
frame rate written there is always 30. A file of ten columns has no classes.
"""

from __future__ import annotations

import posixpath
import re

from goldseed.gold import tracks
from goldseed.gold.formats.core import limits, markup, rows
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities
from goldseed.gold.formats.core.format import Format, stems
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import number, posix, whole
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import Shape, Shapes, ShapeType, Value

IGNORED, VISIBILITY = "ignored", "visibility"
"""The attributes for a box that scoring skips, and for the share of it that can be seen."""

_COLUMNS = range(6, 11)


def _cells(row: str) -> list[str]:
    """Commas part the cells, unless a spreadsheet has put semicolons or tabs there."""
    separator = next((mark for mark in ";\t," if mark in row), None)
    return [cell.strip(' "') for cell in row.rstrip(",; \t").split(separator)]


def _is_header(cells: list[str]) -> bool:
    return len(cells) in _COLUMNS and cells[0].lower().startswith("frame") and "id" in cells[1].lower()


def _recognises(document: Document) -> bool:
    row = rows.first_row(document)
    if not row:
        return posixpath.basename(document.name) == "gt.txt"
    cells = _cells(row)
    if _is_header(cells):
        return [cell.lower().removeprefix("bb_")[:1] for cell in cells[2:6]] in (list("xywh"), list("ltwh"))
    values = [number(cell) for cell in cells if re.fullmatch(rows.NUMBER, cell)]
    # One bad cell is let through, for the reader to name. YOLO's numbers after its first are shares.
    if len(cells) not in _COLUMNS or len(values) < len(cells) - 1:
        return False
    return max(values[2:6]) > 1 and (values[1].is_integer() or len(values) < len(cells))


def _read(document: Document, collector: ShapeCollector) -> None:
    listing = document.neighbour([r"labels\.txt"])
    names = dict(enumerate(rows.names_in(listing), 1)) if listing else {}
    collector.labels += map(Label, names.values())
    table = _table(document, collector)
    scored = any(row[6] not in (-1, 0, 1) for _, row in table if row[6:])
    shown = {(row[1], row[0]) for _, row in table}
    item = _item(document, collector, int(max((frame for _, frame in shown), default=0)))
    collector.start(item)
    if any(value != -1 for _, row in table if len(row) == 10 for value in row[7:]):
        collector.note("the last three of ten columns, MOT's place in the world, were left out", placed=False)
    for place, row in table:
        collector.place = place
        frame, id, left, top, width, height = row[:6]
        bounds, label = (left, top, left + width, top + height), _label(row, names)
        track, score = str(int(id)) if id >= 0 else None, row[6] if scored and row[6:] else None
        fields = {"track": track, "score": score, "attributes": _attributes(row, scored)}
        collector.box(bounds, label, 0.0, frame=int(frame) - 1, **fields)
        if track and (id, frame + 1) not in shown and frame != item.frames:
            collector.box(bounds, label, 0.0, frame=int(frame), outside=True, **fields)


def _table(document: Document, collector: ShapeCollector) -> list[tuple[str, list[float]]]:
    table: list[tuple[str, list[float]]] = []
    seen = set()
    for place, row in rows.numbered_rows(document.text):
        collector.place = place
        if _is_header(cells := _cells(row)):
            continue
        wanted = [len(table[0][1])] if table else _COLUMNS
        if len(cells) not in wanted:
            raise ValueError(f"the row has {len(cells)} values, and {wanted[0]} were expected")
        frame, id = whole(cells[0], "a frame"), whole(cells[1], "an identity")
        if frame < 0:
            raise ValueError(f"{frame} cannot be a frame")
        if id >= 0 and (frame, id) in seen:
            raise ValueError(f"the identity {id} appears twice in frame {frame}")
        seen.add((frame, id))
        table.append((place, [number(cell) for cell in cells]))
    if any(row[0] == 0 for _, row in table):
        collector.remark("it has a frame 0, so its frames were counted from 0 and not from 1")
        return [(place, [row[0] + 1, *row[1:]]) for place, row in table]
    return table


def _item(document: Document, collector: ShapeCollector, last_frame: int) -> Item:
    found = document.neighbour([r"seqinfo\.ini"], 1)
    text = found.text.replace("\r", "\n") if found else ""
    facts = dict(re.findall(r"^(\w+)[ \t]*=[ \t]*(.*)", text, re.MULTILINE))
    width, height, length = (
        whole(facts.get(key) or "0", key) for key in ("imWidth", "imHeight", "seqLength")
    )
    # Every sequence's file is gt/gt.txt, so the sequence's own name stands in for the file's.
    collector.stem = posix(facts.get("name", "").strip()) or re.sub(
        r"(?<=.)/(gt/gt|det/det)$", "", collector.stem
    )
    real = collector.real()
    frames = max(real.frames if real else 0, length, last_frame)
    limits.check(frames, limits.FRAMES, "frames in a video")
    return Item("", width, height, "video", frames=frames)


def _label(row: list[float], names: dict[int, str]) -> str:
    """A file of ten columns has a place in the world where one of nine has its class."""
    if len(row) not in (8, 9) or row[7] < 0:
        return ""
    return names.get(int(row[7]), f"{row[7]:g}")


def _attributes(row: list[float], scored: bool) -> dict[str, Value]:
    attributes: dict[str, Value] = {IGNORED: True} if row[6:7] == [0] and not scored else {}
    if len(row) == 9 and 0 <= row[8] < 1:
        attributes[VISIBILITY] = row[8]
    return attributes


def _classes(gold: Gold) -> list[str]:
    return [label.name for label in scheme(gold.labels, gold.all_shapes())]


def _text(item: Item, shapes: Shapes, classes: list[str]) -> bytes:
    ids = tracks.numbered(tracks.keyframes(shapes), first=1)
    numbers = {name: id for id, name in enumerate(classes, 1)}
    return "".join(
        _row(shape, -1 if shape.track is None else ids[shape.track], numbers.get(shape.label, -1))
        for shape in tracks.interpolate(shapes, item.frames)
    ).encode()


def _row(shape: Shape, id: int, label: int) -> str:
    x0, y0, x1, y1 = shape.bounds
    confidence = int(not shape.attributes.get(IGNORED)) if shape.score is None else shape.score
    given = shape.attributes.get(VISIBILITY, 1)
    visibility = 1 if isinstance(given, str | bool) else given
    place = markup.decimals([x0, y0, x1 - x0, y1 - y0], 6)
    cells = [tracks.frame_of(shape) + 1, id, *place, confidence, label, visibility]
    return ",".join(map(str, cells)) + "\n"


def _write(gold: Gold, notes: Notes) -> bytes:
    if classes := _classes(gold):
        notes.add("a lone file has only the numbers of its classes; a folder or a zip has their names too")
    return _text(*next(gold.sheets()), classes)


def _layout(gold: Gold, notes: Notes) -> dict[str, bytes]:
    classes, names, files = _classes(gold), stems(gold.items), {}
    for item, shapes in gold.sheets():
        folder = f"{names[item.name]}/" if len(gold.items) > 1 else ""
        files[f"{folder}gt/gt.txt"] = _text(item, shapes, classes)
        files[f"{folder}gt/labels.txt"] = rows.write_names(classes)
        files[f"{folder}seqinfo.ini"] = _sequence_info(names[item.name], item, shapes)
    return files


def _sequence_info(name: str, item: Item, shapes: Shapes) -> bytes:
    length = max(item.frames, 1 + max(map(tracks.frame_of, shapes), default=0))
    facts = {"name": name, "seqLength": length, "imWidth": item.width, "imHeight": item.height}
    # Datumaro refuses a file without these three. Gold does not know them, so they are the usual ones.
    facts |= {"imDir": "img1", "imExt": ".jpg", "frameRate": 30}
    return rows.write_names(["[Sequence]", *(f"{key}={value}" for key, value in facts.items())])


FORMAT = Format(
    "mot",
    "MOT",
    ".txt",
    _recognises,
    _read,
    _write,
    Capabilities(
        frozenset({ShapeType.BOX}),
        frozenset({"track", "score"}),
        own_attributes=frozenset({IGNORED, VISIBILITY}),
        video="only",
    ),
    one_image=True,
    layout=_layout,
)
