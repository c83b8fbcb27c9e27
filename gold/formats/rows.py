"""Text files with a row of numbers on each line, as YOLO's and MOT's are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from goldseed.gold.formats.documents import Document
from goldseed.gold.formats.text import lines

_FIRST_ROW = re.compile(rb"^[ \t]*([^#\s][^\r\n]*)", re.MULTILINE)
NUMBER = r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"


def first_row(document: Document) -> str:
    found = _FIRST_ROW.search(document.data[:65536].replace(b"\r", b"\n"))
    return found[1].decode(errors="ignore").strip() if found else ""


def numbered_rows(document: Document) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is neither empty nor a comment."""
    for number, line in enumerate(lines(document.text), 1):
        if (row := line.strip()) and not row.startswith("#"):
            yield f"line {number}", row


def names_in(document: Document) -> list[str]:
    """A list of classes, one a line. An empty line among them is a class with no name."""
    return [line.strip() for line in lines(document.text.rstrip())] if document.opening else []


def write_names(names: list[str]) -> bytes:
    return "".join(" ".join(lines(name)) + "\n" for name in names).encode()
