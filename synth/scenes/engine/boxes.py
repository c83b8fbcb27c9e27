"""Upright boxes as four plain numbers, which is far quicker than as geometry."""

from __future__ import annotations

from typing import TypeAlias

from goldseed.gold.geometry import Bounds

Window: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""


def slices(window: Window, within: Window = (0, 0, 0, 0)) -> tuple[slice, slice]:
    left, top, right, bottom = window
    return slice(top - within[1], bottom - within[1]), slice(left - within[0], right - within[0])


def intersection(a: Window, b: Window) -> Window:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def overlap(a: Bounds, b: Bounds) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def area(bounds: Bounds) -> float:
    return (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])


def longer_side(bounds: Bounds) -> float:
    return max(bounds[2] - bounds[0], bounds[3] - bounds[1])


def grown(bounds: Bounds, across: float, down: float) -> Bounds:
    left, top, right, bottom = bounds
    return left - across, top - down, right + across, bottom + down
