"""The CSV that napari saves a points layer or a shapes layer as. Its axes end in y and x."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import TableRow, read_table, write_table
from goldseed.gold.formats.answers.tables import first_rows, heading_key
from goldseed.gold.formats.core.collector import Run, ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities, rings_of, shape_place
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.rectangles import rectangle_of
from goldseed.gold.formats.tables import cells
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import Plane
from goldseed.gold.shapes import Shapes, ShapeType

_SHAPE_COLUMNS = ["index", "shape-type", "vertex-index"]
_LABEL_COLUMNS = ("label", "class")
_TAKEN = re.compile(r"|index|shapetype|vertexindex|axis\d|label|class")
_TYPE_NAMES = {
    ShapeType.BOX: "rectangle",
    ShapeType.ELLIPSE: "ellipse",
    ShapeType.POLYGON: "polygon",
    ShapeType.LINE: "path",
}


def _keys(document: Document) -> list[str]:
    """The headings of a napari table, or none if this is not one."""
    if "axis" not in document.head.lower() or document.opening in (b"{", b"[", b"<"):
        return []
    rows = ([heading_key(cell) for cell in row] for row in first_rows(document.head))
    return next((keys for keys in rows if {"axis0", "axis1"} <= set(keys)), [])


def _read(document: Document, collector: ShapeCollector) -> None:
    keys = _keys(document)
    axes = [f"axis-{number}" for number in range(10) if f"axis{number}" in keys]
    if len(axes) > 4:
        raise InputError(f"it has {len(axes)} axes", "Save a layer with at most time, z, y and x.")
    own = [column for column in (*_SHAPE_COLUMNS, *_LABEL_COLUMNS) if heading_key(column) in keys]
    if "shape-type" in own or "vertex-index" in own:
        own = list(dict.fromkeys([*_SHAPE_COLUMNS, *own]))
    rows = read_table(document.data, document.where, [*own, *axes])
    collector.start(Item(""))
    if "shape-type" in own:
        rows.sort(key=lambda row: (cells.number(row, "index"), cells.number(row, "vertex-index")))
        shapes = [list(group) for _, group in groupby(rows, lambda row: cells.number(row, "index"))]
    else:
        shapes = [[row] for row in rows]
    for vertices in shapes:
        collector.place = f"line {vertices[0].line}"
        if collector.takes_plane(_plane(vertices, axes[:-2])):
            run = [cells.number(row, axis) for row in vertices for axis in (axes[-1], axes[-2])]
            _read_shape(vertices[0], run, {*own, *axes}, collector)


def _plane(vertices: list[TableRow], axes: list[str]) -> Plane | None:
    planes = {tuple(round(cells.number(row, axis)) for axis in reversed(axes)) for row in vertices}
    if len(planes) > 1:
        raise InputError("the shape passes through several planes", "Draw each shape on one plane.")
    return Plane(*planes.pop()) if axes else None


def _read_shape(row: TableRow, run: Run, taken: set[str], collector: ShapeCollector) -> None:
    label = next((row[column] for column in _LABEL_COLUMNS if column in taken), "")
    attributes = cells.attributes_of(row, taken)
    match row.cells.get("shape-type", "point").lower():
        case "point":
            collector.points(run, label, attributes=attributes)
        case "rectangle":
            collector.box_or_corners(run, label, attributes=attributes)
        case "ellipse":
            check_run(run)
            if (rectangle := rectangle_of(run)) is None:
                raise ValueError("an ellipse needs the four corners of its box")
            collector.ellipse(rectangle[0], label, rectangle[1], attributes=attributes)
        case "polygon":
            collector.outline(run, label, attributes=attributes)
        case "line" | "path":
            collector.line(run, label, attributes=attributes)
        case other:
            raise ValueError(f"{other!r} is not one of napari's types of shape")


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    if all(shape.type is ShapeType.POINT for shape in shapes):
        return _points(shapes, notes)
    rows: list[Sequence[object]] = []
    written = 0
    for index, (shape, ring) in enumerate(zip(shapes, rings_of(shapes), strict=True)):
        place = shape_place(item, index)
        if shape.type is ShapeType.POINT:
            notes.add("points are left out of a shapes layer", place)
            continue
        if shape.label:
            notes.add("labels are left out of a shapes layer", place)
        if shape.attributes:
            notes.add("attributes are left out of a shapes layer", place)
        if shape.type is ShapeType.ELLIPSE:
            ring = np.asarray(geo.box(shape.bounds, shape.angle).exterior.coords)[:4]
        for vertex, (x, y) in enumerate(ring.tolist()):
            rows.append([written, _TYPE_NAMES[shape.type], vertex, y, x])
        written += 1
    return write_table([*_SHAPE_COLUMNS, "axis-0", "axis-1"], rows)


def _points(shapes: Shapes, notes: Notes) -> bytes:
    extra = cells.attribute_columns(shapes, _TAKEN, notes)
    rows = []
    for index, shape in enumerate(shapes):
        x, y = shape.bounds[:2]
        rows.append([index, y, x, shape.label, *cells.attribute_cells(shape, extra)])
    return write_table(["index", "axis-0", "axis-1", "label", *extra], rows)


FORMAT = Format(
    "napari-csv",
    "napari CSV",
    ".csv",
    lambda document: bool(_keys(document)),
    _read,
    _write,
    Capabilities(frozenset({*_TYPE_NAMES, ShapeType.POINT}), frozenset({"attributes", "angle"})),
    one_image=True,
)
