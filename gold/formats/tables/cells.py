"""What both kinds of table share: numbers in cells, and columns that become attributes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import TableRow
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import inferred, spelled
from goldseed.gold.shapes import Shape, Value

_PLAIN = re.compile(r"-?\d+(\.\d+)?")
_ONE_NUMBER = re.compile(r"[-+\u2212\u2013]?[\d.,'\u2019\s]+([eE][-+]?\d+)?\s?(px)?")


def number(row: TableRow, column: str) -> float:
    """A cell that holds a number and nothing else, with the table's own decimal mark."""
    cell = row[column]
    if row.decimal != "," and _PLAIN.fullmatch(cell):
        return float(cell)
    if not _ONE_NUMBER.fullmatch(cell):
        problem = f"{cell[:40]!r} is not a number" if cell else "the cell is empty"
        place = f"line {row.line}, column {column}"
        raise InputError(problem, "Write a plain number there.", path=row.file, place=place)
    return row.number(column)


def attributes_of(row: TableRow, taken: Collection[str]) -> dict[str, Value]:
    """The cells of all other columns that have a heading."""
    attributes = {}
    for column, cell in row.cells.items():
        if column and cell and column not in taken:
            attributes[column] = inferred(cell)
    return attributes


def attribute_columns(shapes: Iterable[Shape], is_taken: re.Pattern[str], notes: Notes) -> list[str]:
    """The attributes in use, but for any whose name would be read back as one of the table's own columns."""
    columns = []
    for name in dict.fromkeys(name for shape in shapes for name in shape.attributes):
        if is_taken.fullmatch(re.sub(r"[\W_]", "", name.lower())):
            notes.add("attributes that are named like one of the table's own columns are left out", name)
        else:
            columns.append(name)
    return columns


def attribute_cells(shape: Shape, columns: list[str]) -> list[str]:
    return [spelled(shape.attributes.get(name, "")) for name in columns]
