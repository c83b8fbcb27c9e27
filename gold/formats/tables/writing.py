"""Writing a table of shapes: as points or boxes if they all are, or else as WKT."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import shapely

from goldseed.gold.formats.answers import write_table
from goldseed.gold.formats.core.fitting import Capabilities
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.tables import cells
from goldseed.gold.formats.tables.columns import SPELLINGS
from goldseed.gold.formats.tables.reading import read, recognises
from goldseed.gold.items import Gold
from goldseed.gold.shapes import Shape, Shapes, ShapeType

_TAKEN = re.compile("|".join(["", "[xy]3", *(key for keys in SPELLINGS.values() for key in keys)]))


def _layout(shapes: Shapes) -> tuple[list[str], Callable[[Shape], Sequence[object]]]:
    """The columns that place a shape, and what fills them."""
    if all(shape.geometry.geom_type == "Point" for shape in shapes):
        return ["x", "y"], lambda shape: shape.bounds[:2]
    if all(shape.type is ShapeType.BOX and not shape.angle for shape in shapes):
        return ["xmin", "ymin", "xmax", "ymax"], lambda shape: shape.bounds
    return ["shape", "angle", "wkt"], _as_wkt


def _as_wkt(shape: Shape) -> Sequence[object]:
    return shape.type.value, shape.angle or "", shapely.to_wkt(shape.geometry, rounding_precision=-1)


def _write(gold: Gold, notes: Notes) -> bytes:
    every = gold.all_shapes()
    placing, place = _layout(every)
    extra = cells.attribute_columns(every, _TAKEN, notes)
    rows: list[Sequence[object]] = []
    for item, shapes in gold.sheets():
        image = [item.name, item.width or "", item.height or ""]
        for shape in shapes:
            score = "" if shape.score is None else shape.score
            rows.append([*image, shape.label, *place(shape), score, *cells.attribute_cells(shape, extra)])
        if not shapes:
            rows.append(image + [""] * (len(placing) + 2 + len(extra)))
    return write_table(["image", "image_width", "image_height", "label", *placing, "score", *extra], rows)


FORMAT = Format(
    "csv",
    "CSV",
    ".csv",
    recognises,
    read,
    _write,
    Capabilities(
        frozenset({ShapeType.BOX, ShapeType.ELLIPSE, ShapeType.POLYGON, ShapeType.LINE, ShapeType.POINT}),
        frozenset({"attributes", "score", "angle"}),
        holes=True,
        parts=True,
        point_sets=True,
    ),
)
