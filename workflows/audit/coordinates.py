"""Recognising shapes: as copies of one another, and as numbers in any text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats, as_array
from goldseed.gold.items import Item
from goldseed.gold.shapes import SPANS, Shape, ShapeType

Indices: TypeAlias = NDArray[np.intp]

_NUMBER = re.compile(r"(?<![\w.])\d{1,9}(?:\.\d+)?(?!\w|\.\d)", re.ASCII)
_GAPS = range(4)
"""How many other numbers may stand between two corners, as `Z` and `Order` do in XML."""
_SCALES = (1, 10, 1000)
"""Numbers are tried as pixels, as percentages of the image and as fractions of it."""
_ROUNDING = 0.51
_COPY = 0.011
"""In pixels. A copy may have been rounded to two decimals."""
_FEW_TRIES = 10_000
"""Among more pairs of a run of numbers and a shape than this, one or two matches may be chance."""
_TRIES_TO_A_FLUKE = 3e7
"""Among very many, one more match is asked for each so many."""


def copies(shapes: Sequence[Shape], originals: Sequence[Shape]) -> tuple[Indices, Indices]:
    """The indices of each pair of a shape and an original that lie on one another."""
    ours, theirs = (as_array(shape.geometry for shape in side) for side in (shapes, originals))
    placed = [np.flatnonzero(~shapely.is_empty(side)) for side in (ours, theirs)]
    i, j = _close(shapely.bounds(ours[placed[0]]), shapely.bounds(theirs[placed[1]]), _COPY)
    i, j = placed[0][i], placed[1][j]
    same = shapely.equals_exact(ours[i], theirs[j], 2 * _COPY)
    unsure = ~same & (
        np.abs(shapely.area(ours[i]) - shapely.area(theirs[j])) <= _COPY * shapely.length(ours[i])
    )
    same[unsure] = shapely.hausdorff_distance(ours[i[unsure]], theirs[j[unsure]]) <= 2 * _COPY
    return i[same], j[same]


def _close(first: Floats, second: Floats, tolerance: float) -> tuple[Indices, Indices]:
    """The pairs of rows, of four numbers each, that differ nowhere by more than the tolerance."""
    corners = shapely.box(*(first[:, :2] - tolerance).T, *(first[:, :2] + tolerance).T)
    i, j = shapely.STRtree(np.asarray(shapely.points(second[:, :2]))).query(corners)
    near = (np.abs(first[i] - second[j]) <= tolerance).all(axis=1)
    return i[near], j[near]


def runs(texts: Iterable[str]) -> Floats:
    """Each two pairs of numbers that follow closely on one another in a text, at every scale."""
    found = (numbers for text in texts if len(numbers := _NUMBER.findall(text)) >= 4)
    padding = ["nan"] * len(_GAPS)
    every = np.array([number for numbers in found for number in (*numbers, *padding)], dtype=float)
    windows = [every[np.arange(len(every) - 3 - gap)[:, None] + (0, 1, 2 + gap, 3 + gap)] for gap in _GAPS]
    rows = np.unique(np.concatenate(windows), axis=0)
    rows = rows[~np.isnan(rows).any(axis=1)]
    return np.concatenate([rows * scale for scale in _SCALES])


class Signatures:
    """For each of some shapes, the runs of four numbers by which it would be written down."""

    def __init__(self, shapes: Sequence[tuple[Item, Shape]]) -> None:
        following = [*(shape for _, shape in shapes[1:]), None]
        rows = [
            (index, *row)
            for index, ((item, shape), after) in enumerate(zip(shapes, following, strict=False))
            for row in _spellings(item, shape, after)
            if len({round(number) for number in row if number >= 5}) >= 3  # not 0, 0, 1, 1
        ]
        table = np.array(rows, dtype=float).reshape(-1, 5)
        self._owners, self._rows = table[:, 0].astype(np.intp), table[:, 1:]

    def found(self, numbers: Floats) -> tuple[Indices, Indices]:
        """The indices of each run of numbers and a shape that it spells, unless chance would explain them."""
        runs, rows = _close(numbers, self._rows, _ROUNDING)
        owners = self._owners[rows]
        tries = len(numbers) * len(self._rows)
        sure = tries < _FEW_TRIES or len(np.unique(owners)) >= 3 + tries // _TRIES_TO_A_FLUKE
        return (runs, owners) if sure else (runs[:0], owners[:0])


def _spellings(item: Item, shape: Shape, after: Shape | None) -> list[tuple[float, ...]]:
    points = shape.points
    if not len(points):
        return []
    if shape.type in SPANS or len(points) == 1:  # two numbers say too little, so the next shape's join them
        if after is None or after.type is not shape.type or after.geometry.is_empty:
            return []
        both = (points[:, 0], after.points[:, 0]) if shape.type in SPANS else (points[0], after.points[0])
        return [tuple(np.concatenate(both) * (1000 if shape.type is ShapeType.AUDIO_SPAN else 1))]
    left, top, right, bottom = shape.bounds
    wide, high = right - left, bottom - top
    rows = [(left, top, right, bottom), (left, top, wide, high), tuple(points[:2].ravel())]
    if item.width and item.height:
        across, down = 1000 / item.width, 1000 / item.height
        corners = (left, top), (left + wide / 2, top + high / 2)
        rows += [(x * across, y * down, wide * across, high * down) for x, y in corners]
    return rows
