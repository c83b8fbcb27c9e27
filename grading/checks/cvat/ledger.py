"""Shapes as exact entries, for telling which were kept. CVAT's ids do not survive a save of a whole job."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import shapely

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.grading.check import Finding
from goldseed.grading.comparison import each_shape
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import Miss, added, changed

_DECIMALS = 2
_SAME_OBJECT = Criterion(iou=0.2, labels=False)


class LedgerEntry(NamedTuple):
    item: str
    frame: int | None
    label: str
    outline: str
    occluded: bool

    @property
    def shape(self) -> Shape:
        return Shape(ShapeType.BOX, shapely.from_wkt(self.outline), self.label, frame=self.frame)


Ledger: TypeAlias = Counter[LedgerEntry]


def ledger(work: ShapesByItem, labels: Iterable[str] | None = None) -> Ledger:
    """An entry for each shape, or for each with one of some labels."""
    wanted = None if labels is None else set(labels)
    kept = [(item, shape) for item, shape in each_shape(work) if wanted is None or shape.label in wanted]
    outlines = shapely.to_wkt(shapely.normalize(Shapes(shape for _, shape in kept).geometry), _DECIMALS)
    return Counter(
        LedgerEntry(item, shape.frame, shape.label, outline, shape.occluded)
        for (item, shape), outline in zip(kept, outlines, strict=True)
    )


def relabelled(entries: Ledger, label: str) -> Ledger:
    return Counter(entry._replace(label=label) for entry in entries.elements())


def changes(given: Ledger, found: Ledger) -> Iterator[Miss]:
    """How two ledgers differ, frame by frame. A new shape on one that is gone counts as a change."""
    frames: dict[tuple[str, int | None], tuple[list[Shape], list[Shape]]] = defaultdict(lambda: ([], []))
    for side, entries in enumerate((given - found, found - given)):
        for entry in entries.elements():
            frames[entry.item, entry.frame][side].append(entry.shape)
    for (item, _), (gone, new) in frames.items():
        pairs, spare, deleted = match(Shapes(new), Shapes(gone), _SAME_OBJECT)
        yield from (changed(item, new[i], gone[j]) for i, j in zip(pairs.found, pairs.gold, strict=True))
        yield from (changed(item, None, gone[index]) for index in deleted)
        yield from (added(item, new[index]) for index in spare)


def unchanged(what: str, given: Ledger, found: Ledger) -> Finding:
    """All or nothing."""
    gone, new = given - found, found - given
    if not (gone or new):
        return Finding.whether(True, f"the {given.total():,} {what} are unchanged")
    reason = f"{what}: {max(gone.total(), new.total()):,} changed, deleted or added, on {places(gone + new)}"
    return Finding.whether(False, reason, changes(given, found))


def places(entries: Ledger) -> str:
    names = (entry.item if entry.frame is None else f"frame {entry.frame}" for entry in entries)
    return truncated_list(dict.fromkeys(names), 3)
