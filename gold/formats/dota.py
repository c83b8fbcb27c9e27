"""DOTA's text files: on each line four corners in pixels, a class, and whether the object is difficult."""

from __future__ import annotations

import re

from goldseed.gold.formats.core import rows
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.text import numbers
from goldseed.gold.items import Item
from goldseed.gold.labels import DIFFICULT

_HEADER = ("imagesource:", "gsd:")
_ROW = re.compile(rf"({rows.NUMBER}\s+){{8}}(?!nan\b|inf)[^\W\d]\S*(\s+\d)?", re.IGNORECASE)


def _recognises(document: Document) -> bool:
    row = rows.first_row(document)
    return row.startswith(_HEADER) or _ROW.fullmatch(row) is not None


def _read(document: Document, collector: ShapeCollector) -> None:
    collector.start(Item(""))
    for collector.place, row in rows.numbered_rows(document.text):
        if row.startswith(_HEADER):
            continue
        cells = row.split(maxsplit=10)
        if len(cells) not in (9, 10):
            raise ValueError("a row of DOTA has eight coordinates, a class and a difficulty")
        attributes = {DIFFICULT: True} if cells[9:] not in ([], ["0"]) else {}
        collector.box_or_corners(numbers(cells[:8]), cells[8], attributes=attributes)


FORMAT = Format("dota", "DOTA", ".txt", _recognises, _read)
