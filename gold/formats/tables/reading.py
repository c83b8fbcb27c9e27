"""Reading a table with a point, a box or an outline on each row."""

from __future__ import annotations

import math
import re
from typing import Any

import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import TableRow, read_table
from goldseed.gold.formats.answers.tables import first_rows, heading_key
from goldseed.gold.formats.core.collector import Run, ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.text import file_name_in
from goldseed.gold.formats.tables import cells
from goldseed.gold.formats.tables.columns import columns_in, layout_of
from goldseed.gold.items import Item
from goldseed.gold.read_options import Plane

_RETINANET = ["image", "xmin", "ymin", "xmax", "ymax", "label"]
"""The one layout that is usual without a header."""
_RETINANET_ROW = re.compile(r"[^,\n]+\.(jpe?g|png|tiff?|bmp)(,[\d.]*){4},[^,\n]*$", re.I | re.MULTILINE)
_PLANE_COLUMNS = ("z", "t", "slice", "frame")


def _headings(document: Document) -> list[str]:
    if document.opening in (b"{", b"[", b"<"):
        return []
    if _RETINANET_ROW.match(document.head):
        return _RETINANET
    return next((row for row in first_rows(document.head) if layout_of(columns_in(row))), [])


def recognises(document: Document) -> bool:
    return bool(_headings(document))


def read(document: Document, collector: ShapeCollector) -> None:
    headings = _headings(document)
    columns = columns_in(headings)
    if {"x3", "y3"} <= set(map(heading_key, headings)):
        raise InputError("it has a column for each corner", "Give each outline as WKT, in a column `wkt`.")
    wanted = headings if headings is _RETINANET else list(columns.values())
    rows = read_table(document.data, document.where, wanted, keep_total=True)
    _Table(columns, rows, collector).read()


class _Table:
    def __init__(self, columns: dict[str, str], rows: list[TableRow], collector: ShapeCollector) -> None:
        self.columns, self.layout, self.collector = columns, layout_of(columns), collector
        self.rows = rows[:-1] if self._ends_in_totals(rows) else rows
        if self._gives_image_sizes():
            columns["image_width"], columns["image_height"] = columns.pop("width"), columns.pop("height")
            self.layout = layout_of(columns)
        used = [*self.layout, "image", "label", "score", "image_width", "image_height", *_PLANE_COLUMNS]
        used += ["shape", "angle"] if self.layout == ("wkt",) else []
        self.taken = {columns[column] for column in used if column in columns}

    def _text(self, row: TableRow, column: str) -> str:
        return row[self.columns[column]] if column in self.columns else ""

    def _number(self, row: TableRow, column: str) -> float:
        return cells.number(row, self.columns[column])

    def _optional(self, row: TableRow, column: str) -> float | None:
        return self._number(row, column) if self._text(row, column) else None

    def _ends_in_totals(self, rows: list[TableRow]) -> bool:
        """ "Total" may also be a class, as on a receipt. Then its numbers are not the others' sums."""
        if len(rows) < 2:
            return False
        heading, first = next(iter(rows[-1].cells.items()))
        if heading_key(first) not in ("total", "totals", "sum"):
            return False
        column = self.layout[-1]
        if heading != self.columns.get("label") or not self._text(rows[-1], column):
            return True
        *others, last = (self._optional(row, column) or 0 for row in rows) if column != "wkt" else (0, 1)
        return math.isclose(sum(others), last, rel_tol=1e-4)

    def _gives_image_sizes(self) -> bool:
        """Whether `width` and `height` are the image's. Beside two corners they may also be the box's."""
        named = [heading_key(self.columns.get(side, "")) for side in ("width", "height")]
        if named != ["width", "height"] or "image_width" in self.columns or "wkt" in self.layout:
            return False
        sizes: dict[str, tuple[float | None, ...]] = {}
        for row in self.rows:
            size = self._optional(row, "width"), self._optional(row, "height")
            if sizes.setdefault(self._text(row, "image"), size) != size:
                return False
        if "width" not in self.layout:
            return not all(self._is_box_size(row) for row in self.rows)
        images = {name: self.collector.real(file_name_in(name)) for name in sizes}
        is_whole = (real and (real.width, real.height) == sizes[name] for name, real in images.items())
        return "xmin" not in self.layout and all(is_whole)

    def _is_box_size(self, row: TableRow) -> bool:
        x0, x1, width = (self._optional(row, column) or 0 for column in ("xmin", "xmax", "width"))
        return abs(x1 - x0 - width) <= 1

    def read(self) -> None:
        started: dict[str, Item] = {}
        if "image" not in self.columns:
            started[""] = Item("")
            self.collector.start(started[""])
        in_shares = self._is_in_shares()
        for row in self.rows:
            self.collector.place = f"line {row.line}"
            name = file_name_in(self._text(row, "image"))
            if name not in started:
                if not name and started:
                    raise InputError("the row names no image", "Give the image's name on every row.")
                width, height = (self._optional(row, side) or 0 for side in ("image_width", "image_height"))
                started[name] = Item(name, round(width), round(height))
                self.collector.start(started[name])
            self.collector.turn_to(name)
            # A row with only an image's name says that the image is empty.
            is_empty = not any(self._text(row, column) for column in (*self.layout, "label"))
            if not is_empty and self.collector.takes_plane(self._plane(row)):
                self._read_row(row, started[name], in_shares)

    def _is_in_shares(self) -> bool:
        """Whether boxes are given from 0 to 1 across the image, as in Open Images."""
        if self.layout[0] in ("wkt", "x_um"):
            return False
        fractions = False
        for row in self.rows:
            for column in self.layout:
                value = self._optional(row, column) or 0
                if abs(value) > 1:
                    return False
                fractions |= value % 1 != 0
        return fractions

    def _plane(self, row: TableRow) -> Plane | None:
        """ImageJ's column Slice counts from 1."""
        z, t, slice, frame = (self._optional(row, column) for column in _PLANE_COLUMNS)
        if (z, t, slice, frame) == (None,) * 4:
            return None
        first = 1 if slice else 0
        return Plane(round(slice - 1 if slice else z or 0), round(frame - first if frame else t or 0))

    def _read_row(self, row: TableRow, item: Item, in_shares: bool) -> None:
        label = self._text(row, "label")
        fields: dict[str, Any] = {
            "score": self._optional(row, "score"),
            "attributes": cells.attributes_of(row, self.taken),
        }
        if self.layout == ("wkt",):
            self._read_wkt(row, label, fields)
            return
        across, down = self._scale(item, in_shares)
        values = [self._number(row, column) for column in self.layout]
        x, y, *size = (value * (down if index % 2 else across) for index, value in enumerate(values))
        if not size:
            self.collector.points([x, y], label, **fields)
        elif "xmax" in self.layout:
            self.collector.box((x, y, size[0], size[1]), label, **fields)
        else:
            left, top = (x - size[0] / 2, y - size[1] / 2) if "cx" in self.layout else (x, y)
            self.collector.box((left, top, left + size[0], top + size[1]), label, **fields)

    def _scale(self, item: Item, in_shares: bool) -> tuple[float, float]:
        """Pixels to each unit of the table, across and down."""
        if not in_shares and "x_um" not in self.layout:
            return 1.0, 1.0
        real = self.collector.real(item.name) or item
        if in_shares:
            if not real.width:
                raise InputError("its numbers are shares of an image's size", "Give the images too.")
            return real.width, real.height
        if not real.mpp:
            raise InputError("its numbers are in microns", "Give an image that has a scale, or use pixels.")
        return 1 / real.mpp, 1 / real.mpp

    def _read_wkt(self, row: TableRow, label: str, fields: dict[str, Any]) -> None:
        geometry, collector = shapely.from_wkt(self._text(row, "wkt")), self.collector
        check_run(_run(geometry))
        kind, angle = self._text(row, "shape").lower(), self._optional(row, "angle") or 0.0
        if geometry.geom_type in ("Point", "MultiPoint"):
            collector.points(_run(geometry), label, **fields)
        elif geometry.geom_type in ("LineString", "MultiLineString"):
            for part in shapely.get_parts(geometry):
                collector.line(_run(part), label, **fields)
        elif geometry.geom_type not in ("Polygon", "MultiPolygon") or geometry.is_empty:
            collector.note(f"shapes of the type {geometry.geom_type!r} with no outline were left out")
        elif kind in ("box", "ellipse"):
            add = collector.box if kind == "box" else collector.ellipse
            add(geo.unturned_bounds(geometry, angle), label, angle, **fields)
        else:
            parts = [list(map(_run, shapely.get_rings(part))) for part in shapely.get_parts(geometry)]
            collector.polygon(parts, label, **fields)


def _run(geometry: geo.Geometry) -> Run:
    run: Run = shapely.get_coordinates(geometry).ravel().tolist()
    return run
