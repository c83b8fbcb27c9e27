"""Tables: CSV as any spreadsheet saves it, and CSV that is safe to open in one."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers.contents import read_text
from goldseed.gold.formats.answers.quantities import NUMBER, is_unit, parse_number
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.locating import located

_SEPARATORS = ",;\t|"
_HEADER_LINES = 30
"""How far down a header is looked for, below titles and empty rows."""


@dataclass(frozen=True)
class TableRow:
    """A table's row. `row[column]` is a cell's text, without the spaces around it."""

    cells: Mapping[str, str]
    file: str
    line: int
    decimal: str = ""

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def number(self, column: str, unit: str = "", *, whole: bool = False) -> float:
        with located(self.file, lambda: f"line {self.line}, column {column}"):
            return parse_number(self[column], unit, whole=whole, decimal=self.decimal)


def read_table(
    data: bytes,
    name: str,
    columns: Sequence[str],
    aliases: Mapping[str, Iterable[str]] | None = None,
    *,
    keep_total: bool = False,
) -> list[TableRow]:
    """The rows of a CSV or TSV file that has these columns, in any order and among any others.

    Headings match whatever their case, spaces and punctuation, or by their `aliases`. Titles, units, totals
    and empty rows are skipped. A file with no header may give just the columns, in their order.
    """
    text = read_text(data, name)
    spellings = {heading_key(other): column for column, others in (aliases or {}).items() for other in others}
    spellings |= {heading_key(column): column for column in columns}
    with located(name):
        limits.check(text.count("\n"), limits.TABLE_LINES, "lines in a table")
        limits.check(max(map(text.count, _SEPARATORS)), limits.TABLE_CELLS, "cells in a table")
        separator, start, header = _header(text, columns, spellings)
        rows = [(line, cells) for line, cells in _rows(text, separator) if line > start and cells != header]
        if text.count('"') % 2 and rows and "\n" in rows[-1][1][-1]:
            raise InputError("a quotation mark is never closed", "Close it, or remove it.")
        rows = _without_units(rows)
        if rows[1:] and heading_key(rows[-1][1][0]) in ("total", "totals", "sum") and not keep_total:
            rows.pop()
        names = _column_names(header, spellings) if header else list(columns)
        decimal = _decimal_mark(cell for _, cells in rows for cell in cells)
        return [TableRow(_cells(cells, names, line), name, line, decimal) for line, cells in rows]


def first_rows(text: str) -> Iterator[list[str]]:
    """The rows among which a header may be, as each separator would split them."""
    head = "\n".join(line[:10_000] for line in text.split("\n", _HEADER_LINES)[:_HEADER_LINES])
    for separator in _SEPARATORS:
        with suppress(InputError):
            yield from (cells for _, cells in _rows(head, separator))


def heading_key(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold().replace("\u03bc", "u"))


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, with their line numbers and without their empty cells at the end."""
    csv.field_size_limit(limits.ANSWER_BYTES)  # a cell may hold a whole outline
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.replace("\xa0", " ").strip().strip("\0") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _is_decoration(cells):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise InputError(
            f"it is not a table ({error})", "Save it as CSV.", place=f"line {reader.line_num}"
        ) from error
    return rows


def _without_units(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """The rows, less one of units at the top."""
    first = rows[0][1] if rows else []
    is_units = any(map(is_unit, first)) and all(is_unit(cell) or cell in "-" for cell in first)
    return rows[1:] if is_units else rows


def _is_decoration(cells: list[str]) -> bool:
    """Whether a row is a comment, Excel's hint at the separator, or the rule under a heading."""
    if len(cells) == 1 and cells[0].startswith(("sep=", "# ")):
        return True
    return all(re.fullmatch(r"(:?-{3,}:?)?", cell) for cell in cells)


def _header(text: str, columns: Sequence[str], spellings: Mapping[str, str]) -> tuple[str, int, list[str]]:
    """The separator, the header's line and its cells; 0 and none if the file is plainly without one."""
    head = "\n".join(text.split("\n", _HEADER_LINES)[:_HEADER_LINES])
    tables = {separator: _rows(head, separator) for separator in _SEPARATORS}
    candidates = [
        ({spellings.get(heading_key(cell)) for cell in cells} & set(columns), separator, line, cells)
        for separator, rows in tables.items()
        for line, cells in rows
    ]
    if not candidates:
        raise InputError("it is empty", f"Give a table with the columns {', '.join(columns)}.")
    present, separator, line, cells = max(candidates, key=lambda candidate: len(candidate[0]))
    if len(present) == len(columns):
        # A lone column has no separator, and its commas are decimal marks.
        return "\t" if len(cells) == 1 else separator, line, cells
    for separator in "\t;|,":
        rows = tables[separator]
        numeric = rows and any(NUMBER.fullmatch(cell) for cell in rows[0][1])
        if not present and numeric and {len(cells) for _, cells in rows} == {len(columns)}:
            return separator, 0, []
    missing = ", ".join(column for column in columns if column not in present)
    raise InputError(f"it has no column {missing}", f"Start it with the header {','.join(columns)}.")


def _column_names(header: list[str], spellings: Mapping[str, str]) -> list[str]:
    names = [spellings.get(heading_key(cell), cell) for cell in header]
    for column in dict.fromkeys(spellings.values()):
        if names.count(column) > 1:
            raise InputError(f"it has the column {column} twice", "Keep one.")
    return names


def _cells(cells: list[str], names: list[str], line: int) -> dict[str, str]:
    if len(cells) > len(names):
        mend = "Put quotes around a value that holds the separator, or use a decimal point."
        raise InputError(
            f"the row has {len(cells)} cells, and the header {len(names)}", mend, place=f"line {line}"
        )
    return dict.fromkeys(names, "") | dict(zip(names, map(_unguarded, cells), strict=False))


def _decimal_mark(cells: Iterable[str]) -> str:
    """The mark that a table's unambiguous numbers use, or "" if they use both or neither."""
    plain = (
        re.fullmatch(r"[-+]?(?:\d+([.,])(?:\d\d?|\d{4,})|(?:0|\d{4,})([.,])\d+)", cell) for cell in cells
    )
    marks = {found[1] or found[2] for found in plain if found}
    return marks.pop() if len(marks) == 1 else ""


_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file. Text that a spreadsheet would run as a formula gets a quote, which `read_table` removes."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_guarded, row) for row in (columns, *rows))
    return stream.getvalue().encode()


def _guarded(cell: object) -> object:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
