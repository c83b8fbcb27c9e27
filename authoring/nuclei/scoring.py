"""How much an outline looks like a nucleus, and which of several rivals for one place is kept."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from goldseed.authoring.nuclei.contours import BLUR, RADIUS, Plane, blur, fitted_ellipses, sample

WEIGHTS = {
    "bias": -10.7,
    "edge facing outwards": 14.4,
    "least such facing": -2.4,
    "weakest edge": 4.1,
    "palest inside": 0.8,
    "palest rim": 1.1,
    "unevenness": -4.2,
    "size": 0.8,
    "size squared": -0.9,
    "roughness": -7.8,
    "elongation": -2.1,
    "pinkness": -12.1,
}
"""A logistic regression. docs/benchmarks.md says which fields it was fitted on."""
_INSIDE = np.array([0.25, 0.5, 0.65, 0.8], np.float32)
_MOST_SHARED = 0.25
"""An outline is dropped if better ones cover more of it than this."""


def features(stain: Plane, pink: Plane, outlines: Plane) -> dict[str, Plane]:
    """For each name in `WEIGHTS`, a value for each outline. `pink` is 0 for the colour of a usual nucleus."""
    smooth = blur(stain, BLUR)
    centres, axes = fitted_ellipses(outlines)
    offsets = outlines - centres[:, None]
    along = np.roll(outlines, -1, axis=1) - np.roll(outlines, 1, axis=1)
    outwards = along[..., ::-1] * (1, -1) / np.linalg.norm(along, axis=2, keepdims=True).clip(1e-3)
    within = centres[:, None, None] + offsets[:, :, None] * _INSIDE[:, None]
    inside = sample(smooth, within).reshape(len(outlines), -1)
    level = inside.mean(axis=1, keepdims=True).clip(0.4)
    edge = (sample(smooth, outlines - outwards) - sample(smooth, outlines + outwards)) / level
    facing = _facing(stain, outlines, outwards)
    short, long = np.linalg.eigvalsh(axes).T
    size = np.log(short * long / RADIUS**2)
    return {
        "bias": np.ones(len(outlines), np.float32),
        "edge facing outwards": facing.mean(axis=1),
        "least such facing": _lowest(facing, 4),
        "weakest edge": _lowest(edge, 6),
        "palest inside": _lowest(inside, 20).clip(-0.5, 1),
        "palest rim": _lowest(sample(smooth, outlines - 1.5 * outwards) / level, 4).clip(-0.5, 1),
        "unevenness": (inside / level).std(axis=1),
        "size": size,
        "size squared": size**2,
        "roughness": np.linalg.norm(offsets @ np.linalg.inv(axes), axis=2).std(axis=1),
        "elongation": np.log(long / short),
        "pinkness": sample(pink, within).mean(axis=(1, 2)),
    }


def scores(stain: Plane, pink: Plane, outlines: Plane) -> Plane:
    """From 0 to 1: about how often such an outline is one that a person would draw."""
    odds = sum(WEIGHTS[name] * values for name, values in features(stain, pink, outlines).items())
    return np.asarray((1 + np.tanh(np.divide(odds, 2))) / 2, np.float32)


def best_apart(outlines: Plane, scored: Plane, shape: tuple[int, ...]) -> NDArray[np.intp]:
    """The indices of the outlines that no better one covers, best first. `shape` is the picture's."""
    centres = outlines.mean(axis=1, keepdims=True)
    rings = [
        centres + (outlines[:, start::3] - centres) * reach for start, reach in enumerate((0.4, 0.7, 0.9))
    ]
    probes = np.rint(np.concatenate(rings, axis=1)).astype(np.intp).clip(0, (shape[1] - 1, shape[0] - 1))
    vertices = np.rint(outlines * 16).astype(np.int32)
    taken, kept = np.zeros(shape, np.uint8), []
    for index in np.argsort(-scored, kind="stable"):
        if taken[probes[index, :, 1], probes[index, :, 0]].mean() <= _MOST_SHARED:
            cv2.fillPoly(taken, [vertices[index]], 1, cv2.LINE_8, 4)
            kept.append(index)
    return np.array(kept, np.intp)


def _facing(stain: Plane, outlines: Plane, outwards: Plane) -> Plane:
    """At each vertex, the cosine between the way out and the way in which the stain falls fastest."""
    smooth = blur(stain, 1.0)
    slopes = [sample(cv2.Sobel(smooth, cv2.CV_32F, *axis) / 8, outlines) for axis in ((1, 0), (0, 1))]
    slope = np.stack(slopes, axis=2)
    return np.asarray(-(slope * outwards).sum(axis=2) / (np.linalg.norm(slope, axis=2) + 0.01))


def _lowest(values: Plane, count: int) -> Plane:
    return np.asarray(np.sort(values, axis=1)[:, :count].mean(axis=1))
