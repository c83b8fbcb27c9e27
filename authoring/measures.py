"""Lengths, areas and counts, in microns where the image says how large a pixel is."""

from __future__ import annotations

import math
import re
from collections import Counter

import numpy as np
import shapely

from goldseed.authoring import reshaping
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.errors import InputError
from goldseed.gold.items import Item
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

MPP_AT_1X = 10.0
"""The scanners' convention: 0.25 microns to a pixel is 40x, and 0.5 is 20x."""
_LARGEST_OBJECT = 0.05
"""As a share of a field's area. A larger outline is a region, and is not counted."""


def length_text(pixels: float, mpp: float | None) -> str:
    """
    >>> length_text(300, 0.5), length_text(3000, 0.5), length_text(300, None)
    ('150.0 µm', '1.500 mm', '300.0 px')
    """
    if mpp is None:
        return f"{pixels:,.1f} px"
    microns = pixels * mpp
    return f"{microns:.1f} µm" if microns < 1000 else f"{microns / 1000:,.3f} mm"


def round_length(most: float, mpp: float | None) -> tuple[float, str]:
    """For a scale bar: the longest round length within `most` pixels, in pixels and in words.

    >>> round_length(300, 0.5), round_length(6000, 0.5), round_length(7, None)
    ((200.0, '100 µm'), (4000.0, '2 mm'), (5.0, '5 px'))
    """
    longest = most * (mpp or 1)
    power = 10.0 ** math.floor(math.log10(longest))
    length = power * max((digit for digit in (2, 5) if digit * power <= longest), default=1)
    if mpp is None:
        return length, f"{length:g} px"
    return length / mpp, f"{length:g} µm" if length < 1000 else f"{length / 1000:g} mm"


def area_text(pixels: float, mpp: float | None) -> str:
    """
    >>> area_text(400, 0.5), area_text(948_000, 0.5)
    ('100 µm²', '0.237 mm²')
    """
    if mpp is None:
        return f"{pixels:,.0f} px²"
    microns = pixels * mpp**2
    return f"{microns:,.0f} µm²" if microns < 100_000 else f"{microns / 1e6:,.3f} mm²"


def size_text(shape: Shape, mpp: float | None) -> str:
    if shape.type in AREAS:
        return area_text(Shapes([shape]).areas[0], mpp)
    if shape.type is ShapeType.LINE:
        return length_text(shape.geometry.length, mpp)
    return f"{len(shape.points):,} points" if len(shape.points) > 1 else ""


def parse_place(text: str, item: Item) -> tuple[float, float]:
    """The pixel that a curator means.

    >>> parse_place("1.5, 2 mm", Item("slide", 9000, 9000, mpp=0.5))
    (3000.0, 4000.0)
    """
    found = re.fullmatch(r"\s*\(?(\d+\.?\d*)[\s,;]+(\d+\.?\d*)\)?\s*(px|[uµμ]m|mm)?\s*", text)
    if found is None:
        raise InputError(f"{text!r} is not a place", "Give x and y, as in 4120, 1875 or 41.2, 18.75 mm.")
    scale = 1.0
    if found[3] not in (None, "px"):
        if item.mpp is None:
            raise InputError("This image does not say how large its pixels are", "Give pixels.")
        scale = (1000 if found[3] == "mm" else 1) / item.mpp
    x, y = float(found[1]) * scale, float(found[2]) * scale
    if x > item.width or y > item.height:
        raise InputError(f"That is outside the image, which is {item.width:,} × {item.height:,} pixels")
    return x, y


def counts_in(index: ShapeIndex, field: Shape) -> Counter[str]:
    """How many points and outlined objects of each class a field holds. An outline counts by its centre."""
    rows = index.rows[index.within(field.geometry.bounds)]
    is_object = (rows["area"] > 0) & (rows["area"] <= _LARGEST_OBJECT * field.geometry.area)
    rows = rows[is_object | rows["is_point"]]
    places = np.where(rows["is_point"], rows["geometry"], shapely.centroid(rows["geometry"]))
    xy, owners = shapely.get_coordinates(places, return_index=True)
    inside = shapely.intersects_xy(reshaping.region(field), xy)
    return Counter(index.names[code] for code in rows["label"][owners[inside]])


def counts_text(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name or 'unclassed'}" for name, count in sorted(counts.items()))
