"""What solvers type: tables, JSON, and numbers in text, as any editor, spreadsheet or locale saves them.

Each reader takes a file's content and its name, and raises an InputError that says what to mend. A value
that could mean two things is refused, never guessed. No reader returns NaN or an infinity.
"""

from __future__ import annotations

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from goldseed.gold.errors import InputError, some
from goldseed.gold.formats import limits
from goldseed.gold.formats.documents import located
from goldseed.gold.formats.text import as_utf8, lines

__all__ = ["Row", "parse_number", "read_json", "read_number", "read_table", "read_text", "write_table"]

_SEPARATORS = ",;\t|"
_HEADER_LINES = 30
"""How far down a header is looked for, below titles and empty rows."""
_NUMBER = re.compile(
    r"""(?<![\w.,'^]) (?<![^\W\d]-) [-+]?               # not inside a name such as MEL_21 or CD-8
    (?: \d{1,3} (?:[ ]\d{3})+ (?!\d) (?:[.,]\d+)?          # thousands parted by spaces
      | \d+ (?:[.,']\d+)* | [.,]\d+ )
    (?: [eE][-+]?\d+ )?""",
    re.VERBOSE,
)
_LONGEST_TEXT = 20_000
_UNIT = re.compile(r"(?:\s?(?:[-–/±]|to|or)\s?\d[\d.,]*)?\s?(%|[^\W\d_]+(?:\^?2)?)")
_LENGTHS = {"nm": 1e-3, "um": 1.0, "mm": 1e3, "cm": 1e4, "m": 1e6}
_UNITS = (
    {name: ("length", size) for name, size in _LENGTHS.items()}
    | {f"{name}2": ("area", size**2) for name, size in _LENGTHS.items()}
    | {"px": ("pixels", 1.0), "px2": ("square pixels", 1.0), "%": ("share", 1.0)}
    | {"ms": ("time", 1e-3), "s": ("time", 1.0), "min": ("time", 60.0)}
)
_SPELLINGS = {
    r"\u03bcm|microns?|micromet(?:er|re)s?": "um",
    r"millimet(?:er|re)s?": "mm",
    r"centimet(?:er|re)s?": "cm",
    r"pixels?": "px",
    r"percent": "%",
    r"sec(?:ond)?s?": "s",
}


def read_text(data: bytes, name: str) -> str:
    """The text of a file in any usual encoding, with its line ends as \\n and no Markdown fence."""
    with located(name):
        limits.check(len(data), limits.ANSWER_BYTES, "bytes in an answer")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF")):
            raise InputError("it is a document or a workbook, not plain text", "Save it as text or CSV.")
        text = "\n".join(lines(as_utf8(data, lambda guess: None).decode()))
    if text.lstrip().startswith("```") and text.rstrip().endswith("\n```"):
        return "\n" + text.strip().partition("\n")[2].removesuffix("```")
    return text


def read_json(data: bytes, name: str) -> Any:
    """A JSON file's value. One that repeats a key, or holds NaN, is refused."""
    text = read_text(data, name)
    with located(name):
        try:
            value = json.loads(
                text,
                object_pairs_hook=_unique,
                parse_float=_finite,
                parse_int=_integer,
                parse_constant=_finite,
            )
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise InputError(
                f"it is not valid JSON ({error.msg.lower()})", "Mend it.", place=place
            ) from error
        _check_depth(value)
    return value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise InputError(f"it gives {key!r} two values", "Keep one.")
    return found


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise InputError(f"{text[:40]} is not a finite number", "Give a number.")
    return value


def _integer(text: str) -> int:
    _finite(text)
    return int(text)


def _check_depth(value: Any) -> None:
    level, depth = [value], 0
    while level := [one for one in level if isinstance(one, list | dict)]:
        depth += 1
        limits.check(depth, limits.NESTING, "levels of nesting")
        level = [inner for one in level for inner in (one.values() if isinstance(one, dict) else one)]


def read_number(data: bytes, name: str, unit: str = "", *, whole: bool = False) -> float:
    """`parse_number` for a whole file."""
    text = read_text(data, name)
    with located(name):
        return parse_number(text, unit, whole=whole)


def parse_number(text: str | float, unit: str = "", *, whole: bool = False, decimal: str = "") -> float:
    """The one number in some text, in `unit`. Among several, it is the only one that has such a unit.

    `whole` says that it is a count, and `decimal` which mark is the decimal one, if that is known. Either
    settles "1,250". A lone point is a decimal mark unless one of them says otherwise.

    >>> parse_number("Breslow: 1,25 mm", "mm"), parse_number("MEL_21 is 1250 µm deep", "mm")
    (1.25, 1.25)
    """
    plain = unicodedata.normalize("NFKC", str(text)).replace("\u2212", "-").replace("\u2019", "'")
    limits.check(len(plain), _LONGEST_TEXT, "characters around a number")
    found = [(one[0], _unit_at(plain, one.end())) for one in _NUMBER.finditer(plain)]
    wanted = _unit_at(unicodedata.normalize("NFKC", unit), 0)
    fitting = [one for one in found if wanted and one[1] and _UNITS[one[1]][0] == _UNITS[wanted][0]]
    if not found or "#DIV/0" in plain:
        raise InputError(f"{plain.strip()[:40]!r} holds no number", "Write one.")
    if wanted and not fitting and len(found) == 1 and found[0][1]:
        raise InputError(f"the number is in {found[0][1]}", f"Give it in {unit}.")
    scaled = ((digits, _UNITS[own][1] / _UNITS[wanted][1]) for digits, own in fitting)
    values = [
        _value(digits, whole, decimal) * scale
        for digits, scale in list(scaled) or [(one[0], 1) for one in found]
    ]
    if not all(math.isclose(value, values[0]) for value in values):
        raise InputError(
            f"it holds several numbers ({some(one[0] for one in fitting or found)})", "Give one."
        )
    if whole and not values[0].is_integer():
        raise InputError(f"{values[0]:g} is not a whole number", "Give a count.")
    return values[0]


def _unit_at(text: str, start: int) -> str:
    """The unit that follows a number. In "1 to 2 mm", both numbers have it."""
    found = _UNIT.match(text, start)
    word = found[1].lower().replace("^", "") if found else ""
    for spelling, unit in _SPELLINGS.items():
        word = re.sub(f"^(?:{spelling})(?=2?$)", unit, word)
    return word if word in _UNITS else ""


def _value(digits: str, whole: bool, decimal: str) -> float:
    mantissa, _, exponent = digits.lower().partition("e")
    marks = re.findall(r"[^-+\d]", mantissa)
    point = marks[-1] if marks and marks[-1] in ".," and marks.count(marks[-1]) == 1 else ""
    if point and re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", mantissa) and not exponent:
        if whole or decimal not in ("", point):
            point = ""
        elif point == "," and not decimal:
            mend = f"Write {digits.replace(',', '')} or {digits.replace(',', '.')}."
            raise InputError(f"{digits} could have a decimal comma or a thousands separator", mend)
    integer, _, fraction = mantissa.rpartition(point) if point else (mantissa, "", "")
    if not re.fullmatch(r"[-+]?(\d*|\d{1,3}([ .,'])\d{3}(\2\d{3})*)", integer):
        raise InputError(f"{digits[:40]} is not a number", "Write it with one decimal mark.")
    return _finite(f"{re.sub(r'[^-0-9]', '', integer)}.{fraction or 0}e{exponent or 0}")


@dataclass(frozen=True)
class Row:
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
    data: bytes, name: str, columns: Sequence[str], aliases: Mapping[str, Iterable[str]] | None = None
) -> list[Row]:
    """The rows of a CSV or TSV file that has these columns, in any order and among any others.

    Headings match whatever their case, spaces and punctuation, or by their `aliases`. Titles above the
    header and empty rows are skipped. A file with no header may give just the columns, in their order.
    """
    text = read_text(data, name)
    spellings = {_key(other): column for column, others in (aliases or {}).items() for other in others}
    spellings |= {_key(column): column for column in columns}
    with located(name):
        separator, start, header = _header(text, columns, spellings)
        rows = [(line, cells) for line, cells in _rows(text, separator) if line > start and cells != header]
        if text.count('"') % 2 and rows and "\n" in rows[-1][1][-1]:
            raise InputError("a quotation mark is never closed", "Close it, or remove it.")
        names = _column_names(header, spellings) if header else list(columns)
        decimal = _decimal_mark(cell for _, cells in rows for cell in cells)
        return [Row(_cells(cells, names, line), name, line, decimal) for line, cells in rows]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold().replace("\u03bc", "u"))


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, with their line numbers and without their empty cells at the end."""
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
        ({spellings.get(_key(cell)) for cell in cells} & set(columns), separator, line, cells)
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
        numeric = rows and any(_NUMBER.fullmatch(cell) for cell in rows[0][1])
        if not present and numeric and {len(cells) for _, cells in rows} == {len(columns)}:
            return separator, 0, []
    missing = ", ".join(column for column in columns if column not in present)
    raise InputError(f"it has no column {missing}", f"Start it with the header {','.join(columns)}.")


def _column_names(header: list[str], spellings: Mapping[str, str]) -> list[str]:
    names = [spellings.get(_key(cell), cell) for cell in header]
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
    plain = (re.fullmatch(r"[-+]?(?:\d+([.,])(?:\d\d?|\d{4,})|0([.,])\d+)", cell) for cell in cells)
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
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
