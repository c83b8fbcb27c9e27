"""Shapes as exact entries, for telling which were kept. CVAT's ids do not survive a save of a whole job."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import shapely

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import Shapes
from goldseed.grading.metrics import ShapesByItem

_DECIMALS = 2


class Entry(NamedTuple):
    item: str
    frame: int | None
    label: str
    outline: str
    occluded: bool


Ledger: TypeAlias = Counter[Entry]


def ledger(sheets: ShapesByItem, labels: Iterable[str] | None = None) -> Ledger:
    """An entry for each shape, or for each with one of some labels."""
    wanted = None if labels is None else set(labels)
    kept = [
        (item, one) for item, own in sheets.items() for one in own if wanted is None or one.label in wanted
    ]
    outlines = shapely.to_wkt(shapely.normalize(Shapes(one for _, one in kept).geometry), _DECIMALS)
    return Counter(
        Entry(item, shape.frame, shape.label, outline, shape.occluded)
        for (item, shape), outline in zip(kept, outlines, strict=True)
    )


def relabelled(entries: Ledger, label: str) -> Ledger:
    return Counter(entry._replace(label=label) for entry in entries.elements())


def places(entries: Ledger) -> str:
    """Where some entries are, in a few words."""
    found = sorted({(entry.item, entry.frame or 0, entry.frame is None) for entry in entries})
    return truncated_list((item if still else f"frame {frame}" for item, frame, still in found), 3)


def changes(given: Ledger, found: Ledger) -> list[str]:
    """How two ledgers differ. A shape that was edited is both gone and new."""
    gone, new = given - found, found - given
    if gone:
        return [f"{max(gone.total(), new.total()):,} changed, deleted or added, on {places(gone + new)}"]
    return [f"{new.total():,} added, on {places(new)}"] if new else []
