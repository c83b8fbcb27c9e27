"""A roster: the people who sit an exam, as a spreadsheet saves them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.errors import InputError, warn
from goldseed.gold.files import read_bytes
from goldseed.gold.formats.answers import TableRow, read_table
from goldseed.gold.formats.answers.tables import first_rows, heading_key
from goldseed.gold.formats.core.decoding import decode
from goldseed.gold.formats.core.locating import located
from goldseed.gold.shapes import Record

_HEADINGS = {
    "name": ("name", "names", "full name", "display name", "person", "people", "annotator", "participant"),
    "first name": ("first name", "given name", "forename"),
    "last name": ("last name", "family name", "surname"),
    "email": ("email", "email address", "mail"),
}
_NAMING_COLUMNS = (("first name", "last name"), ("name", "last name"), ("name",), ("email",), ("first name",))
"""The first of these that a table has gives each person's name."""
_LONGEST_INSTANCE = 32


class TeamMember(Record, frozen=True):
    name: str
    email: str = ""
    """Only copied into the tables. Nothing is sent, and no account has it."""

    @property
    def instance(self) -> str:
        """It depends on the name alone, so rows may be sorted, added and removed.

        >>> TeamMember("Pérson  01").instance, TeamMember("受験者 1").instance[:2]
        ('person-01', '1-')
        """
        letters = unicodedata.normalize("NFKD", self.name.casefold())
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        words = "-".join(re.findall(r"[a-z0-9]+", plain))
        if words and len(words) <= _LONGEST_INSTANCE and re.sub(r"\W", "", plain).isascii():
            return words
        return f"{words[:_LONGEST_INSTANCE].strip('-') or 'person'}-{store.digest(letters)[:6]}"


def read_roster(path: str | PathLike[str]) -> list[TeamMember]:
    """The people in a CSV file with a column of names or e-mail addresses, or in a plain list."""
    path, lines = Path(path), dict[str, int]()
    with located(str(path)):
        text = decode(read_bytes(path), fix='Save it as "CSV UTF-8".')
        people = []
        for line, person in _people(re.sub(r"\r\n?", "\n", text), str(path)):
            if not any(letter.isalnum() for letter in person.name):
                raise InputError("this row has no name", "Fill it in, or remove it.", place=f"line {line}")
            if lines.setdefault(person.instance, line) != line:
                problem = f"{person.name} cannot be told from the name on line {lines[person.instance]}"
                raise InputError(problem, "Remove one, or add an initial or a number.", place=f"line {line}")
            people.append(person)
        if not people:
            raise InputError("it lists nobody", "Give a row for each person, under the heading name.")
    return people


def _people(text: str, file: str) -> Iterator[tuple[int, TeamMember]]:
    """Each with the number of their line."""
    columns = _naming_columns(text)
    if columns:
        rows, added_lines = read_table(text.encode(), file, columns, _HEADINGS), 0
    else:
        columns = ("name",)
        rows, added_lines = _plain_list(text, file), 1
    for row in rows:
        name = " ".join(word for column in columns for word in row[column].split())
        yield row.line - added_lines, TeamMember(name, row.cells.get("email", ""))


def _naming_columns(text: str) -> tuple[str, ...]:
    known = {heading_key(name): column for column, names in _HEADINGS.items() for name in names}
    headers = [{known.get(heading_key(cell)) for cell in cells} for cells in first_rows(text)]
    for columns in _NAMING_COLUMNS:
        if any(header.issuperset(columns) for header in headers):
            return columns
    return ()


def _plain_list(text: str, file: str) -> list[TableRow]:
    if any(cells[1:] for cells in first_rows(text)):
        mend = "Give the column of names the heading name, or else email."
        raise InputError("it has several columns, and no heading says which holds the names", mend)
    rows = read_table(f"name\n{text}".encode(), file, ["name"])
    if rows:
        warn(f"{file} has no heading `name`, so its first line is taken for a person: {rows[0]['name']}")
    return rows
