"""Text files with a row of numbers on each line, as YOLO's and MOT's are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.text import lines

NUMBER = r"[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
_NOT_A_ROW = re.compile(r"[,;\s]*$|sep=.$|#(?![A-Z/0]+[!?]|N/A)")
"""Empty rows, Excel's hint at the separator, and comments, which a spreadsheet's #REF! is not."""


def first_row(document: Document) -> str:
    return next((row for _, row in numbered_rows(document.head)), "")


def numbered_rows(text: str) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that holds anything."""
    for number, line in enumerate(lines(text), 1):
        if not _NOT_A_ROW.match(row := line.strip()):
            yield f"line {number}", row


def names_in(document: Document) -> list[str]:
    """A list of classes, one a line. An empty line among them is a class with no name."""
    return [line.strip() for line in lines(document.text.rstrip())] if document.opening else []


def write_names(names: list[str]) -> bytes:
    return "".join(" ".join(lines(name)) + "\n" for name in names).encode()
