"""Outlines of the round, bright things in a picture of nuclear stain.

Every blob is a seed. Rays go out from it, and the closed path across them that follows the steepest fall in
stain is its outline. The rays are then laid anew on the ellipse that fits that outline, so long nuclei are
found as well as round ones. All lengths are pixels of a picture in which a usual nucleus has `RADIUS`.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]

RADIUS = 7.0
SEED_RADII = (3.5, 5.0, 7.0, 10.0, 14.0)
RAYS = 24
_REACH = np.linspace(0.4, 1.7, 14, dtype=np.float32)
"""Where an outline may cross a ray, as a multiple of the guiding ellipse's radius."""
_ROUNDS = 3
BLUR = 0.6
_STIFFNESS = 0.003
"""What a path pays for the square of each jump between two rays."""
_FILL, _LEVEL = 0.1, 0.4
"""A path earns `_FILL` times the stain above `_LEVEL` that it encloses, and pays for what is below."""
_ANGLES = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
_DIRECTIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)].astype(np.float32)
_MOST_ROWS = 30_000
"""OpenCV samples fewer than 32,768 rows at once."""


class Blobs(NamedTuple):
    centres: Plane
    """(n, 2), as x and y from the first pixel's centre."""
    radii: Plane
    strengths: Plane
    """About how much brighter each is than what is around it."""


def blur(plane: Plane, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32)


def blobs(stain: Plane, least: float, radii: tuple[float, ...] = SEED_RADII) -> Blobs:
    """The peaks of the Laplacian of Gaussian at each size. One nucleus may give several."""
    found = []
    for radius in radii:
        sigma = radius / np.sqrt(2)
        response = cv2.Laplacian(blur(stain, sigma), cv2.CV_32F) * np.float32(-(sigma**2) * np.e / 2)
        rows, columns = np.nonzero((response == cv2.dilate(response, np.ones((5, 5)))) & (response > least))
        found.append(np.c_[columns, rows, np.full(len(rows), radius), response[rows, columns]])
    table = np.vstack(found).astype(np.float32)
    return Blobs(table[:, :2], table[:, 2], table[:, 3])


def sample(plane: Plane, places: Plane) -> Plane:
    """A plane's values at (n, ..., 2) places."""
    flat = np.ascontiguousarray(places, np.float32).reshape(len(places), -1, 2)
    bands = [
        cv2.remap(plane, flat[start : start + _MOST_ROWS], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        for start in range(0, len(flat), _MOST_ROWS)
    ]
    return np.asarray(np.concatenate(bands), np.float32).reshape(places.shape[:-1])


def outlines_around(stain: Plane, centres: Plane, radii: Plane) -> Plane:
    """An outline for each seed, as (n, rays, 2). `stain` is 0 between nuclei, and 1 in a usual one."""
    smooth = blur(stain, BLUR)
    axes = radii[:, None, None] * np.eye(2, dtype=np.float32)
    for _ in range(_ROUNDS):
        rays = _DIRECTIONS @ axes
        values = sample(smooth, centres[:, None, None] + rays[:, :, None] * _REACH[:, None])
        steps = _best_closed_path(_gains(values))
        reach = _smoothed(_REACH[steps])
        outlines = centres[:, None] + rays * reach[..., None]
        centres, axes = fitted_ellipses(outlines)
    return np.asarray(outlines, np.float32)


def _gains(values: Plane) -> Plane:
    """How good each place on each ray is for the outline: a steep fall, with stain all the way to it."""
    inner = values[..., :3].mean(axis=(1, 2), keepdims=True).clip(0.4)
    values = values / inner
    fall = -np.gradient(values, axis=2)
    enclosed = np.cumsum(np.minimum(values - _LEVEL, 0.1), axis=2)
    return np.asarray(np.tanh(fall * 4) / 4 + _FILL * enclosed, np.float32)


def _best_closed_path(gains: Plane) -> NDArray[np.intp]:
    """The step on each ray, by dynamic programming. It goes round more than once, so the ends meet."""
    count, rays, steps = gains.shape
    lead = rays // 4
    order = np.arange(-lead, rays + lead) % rays
    gains = np.ascontiguousarray(gains.transpose(1, 2, 0))
    totals = np.empty((len(order), steps, count), np.float32)
    totals[0] = gains[order[0]]
    for turn in range(1, len(order)):
        before, best = totals[turn - 1], totals[turn - 1].copy()
        for jump in (1, 2):
            cost = np.float32(_STIFFNESS * jump**2)
            np.maximum(best[jump:], before[:-jump] - cost, out=best[jump:])
            np.maximum(best[:-jump], before[jump:] - cost, out=best[:-jump])
        totals[turn] = best + gains[order[turn]]
    jumps = np.abs(np.arange(steps)[:, None] - np.arange(steps))
    costs = np.where(jumps <= 2, _STIFFNESS * jumps**2, np.inf).astype(np.float32)
    path = [totals[-1].argmax(axis=0)]
    for total in totals[-2::-1]:
        path.append((total - costs[:, path[-1]]).argmax(axis=0))
    return np.array(path[::-1][lead : lead + rays]).T


def _smoothed(reach: Plane) -> Plane:
    return np.asarray((np.roll(reach, 1, axis=1) + 2 * reach + np.roll(reach, -1, axis=1)) / 4)


def fitted_ellipses(outlines: Plane) -> tuple[Plane, Plane]:
    """The centre of each, and the symmetric matrix that takes a circle of radius 1 to it."""
    centres = outlines.mean(axis=1)
    offsets = outlines - centres[:, None]
    variances, turns = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets * (2 / RAYS))
    lengths = np.sqrt(variances.clip(4))
    return centres, (turns * lengths[:, None]) @ turns.transpose(0, 2, 1)
