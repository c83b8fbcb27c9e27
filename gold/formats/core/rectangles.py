"""Telling whether a ring of corners is a box."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Bounds


def upright(ring: list[float]) -> Bounds | None:
    """The bounds of a ring, open or closed, if it is an upright rectangle."""
    if len(ring) != 8 and (len(ring) != 10 or ring[:2] != ring[8:]):
        return None
    x0, y0, x1, y1, x2, y2, x3, y3 = ring[:8]
    if (y0, x1, y2, x3) == (y1, x2, y3, x0) or (x0, y1, x2, y3) == (x1, y2, x3, y0):
        return x0, y0, x2, y2
    return None


def rectangle_of(ring: list[float], tolerance: float = 0.05) -> tuple[Bounds, float] | None:
    """If four corners make a rectangle, to within some pixels: its bounds before turning, and its angle."""
    if bounds := upright(ring):
        x0, y0, x1, y1 = bounds
        return (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), 0.0
    if len(ring) != 8:
        return None
    corners = np.reshape(ring, (4, 2))
    centre = corners.mean(axis=0)
    along = corners[1] - corners[0] + corners[2] - corners[3]
    across = corners[3] - corners[0] + corners[2] - corners[1]
    # Rounding disturbs the direction of the longer sides least.
    if np.hypot(*across) > np.hypot(*along):
        along = np.array([across[1], -across[0]]) * np.sign(along[0] * across[1] - along[1] * across[0])
    angle = math.degrees(math.atan2(along[1], along[0])) % 360
    offsets = np.abs(geo.turn(corners, -angle, centre) - centre)
    half = offsets.mean(axis=0)
    if np.abs(offsets - half).max() > tolerance or not shapely.Polygon(corners).is_valid:
        return None
    x0, y0, x1, y1 = np.r_[centre - half, centre + half].tolist()
    return (x0, y0, x1, y1), angle
