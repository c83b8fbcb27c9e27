"""From an image's pixels to pictures of nuclear stain, at the size at which nuclei are looked for."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from goldseed.authoring import stains
from goldseed.authoring.nuclei.contours import Plane, blobs, blur, sample
from goldseed.authoring.stains import Staining
from goldseed.gold.geometry import Bounds
from goldseed.gold.images import ImageFile

_HAEMATOXYLIN = np.array([1.4, 0, -0.4], np.float32)
"""Weights on the densities in red, green and blue. They leave out most eosin, with little noise."""
_FAINTEST = 0.14
"""The least contrast that is taken for nuclei, as the square root of an optical density."""
_LEAST_SIGNAL_TO_NOISE = 4.0


class PixelWindow(NamedTuple):
    """Part of an image. Each of its pixels is `step` of the image's."""

    left: int
    top: int
    step: float
    planes: list[Plane]
    """Nuclei are bright in these: one for each stain that marks them."""
    pink: Plane
    dab: Plane | None = None
    """In optical density."""


class Levels(NamedTuple):
    """A plane's values between nuclei, and in a usual one."""

    low: float
    high: float
    pink: float

    def scaled(self, plane: Plane) -> Plane:
        return np.asarray((plane - self.low) / (self.high - self.low), np.float32)


def read_window(
    image: ImageFile, bounds: Bounds, step: float, staining: Staining, channel: int
) -> PixelWindow:
    """The part of `bounds` that lies in the image."""
    left, top = max(0, math.floor(bounds[0])), max(0, math.floor(bounds[1]))
    width = max(1, int((min(bounds[2], image.width) - left) / step))
    height = max(1, int((min(bounds[3], image.height) - top) / step))
    no_pink = np.zeros((height, width), np.float32)
    if staining is Staining.FLUORESCENCE:
        light = _channel(image, channel, (left, top, width, height), step)
        return PixelWindow(left, top, step, [np.sqrt(np.nan_to_num(light).clip(0))], no_pink)
    density = stains.densities(image.region(left, top, width, height, step))
    if staining is Staining.HDAB:
        blue = stains.amount(density, "haematoxylin", "DAB")
        dab = stains.amount(density, "DAB", "haematoxylin")
        return PixelWindow(left, top, step, [_root(blue), _root(dab)], no_pink, dab)
    pink = blur(density[..., 1] - density[..., 0], 1) / blur(density.sum(axis=2), 1).clip(0.2)
    return PixelWindow(left, top, step, [np.sqrt((density @ _HAEMATOXYLIN).clip(0))], pink)


def _root(density: Plane) -> Plane:
    """Near no stain at all, a plain square root would make much of the noise."""
    return np.asarray(np.sqrt(density + 0.05), np.float32)


def _channel(image: ImageFile, channel: int, block: tuple[int, int, int, int], step: float) -> Plane:
    """One channel at its full depth, which `region` would blend with the others into 8 bits."""
    left, top, width, height = block
    if not image.channels:
        return np.asarray(image.region(left, top, width, height, step)[..., channel], np.float32)
    level = max(n for n, size in enumerate(image.levels) if not n or image.width / size[0] <= step * 1.01)
    scale = image.width / image.levels[level][0]
    corner = np.minimum(np.rint(np.divide((left, top), scale)), np.subtract(image.levels[level], 1))
    size = np.rint(np.multiply((width, height), step / scale)).clip(1, image.levels[level] - corner)
    pixels = image.read_level(level, *map(int, corner), *map(int, size))[..., channel].astype(np.float32)
    method = cv2.INTER_AREA if step >= scale else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def levels_of(windows: list[PixelWindow], plane: int, staining: Staining) -> Levels:
    """They are taken from the plainest nuclei in some windows, so pale and dark slides are treated alike."""
    found, noise = [], []
    for window in windows:
        values = window.planes[plane]
        peaks = blobs(values, 1e-3 * float(np.ptp(values)), (5.0, 7.0, 10.0))
        noise.append(np.median(np.abs(values - blur(values, 1))))
        if len(peaks.centres):
            there = [sample(blur(picture, 2.5), peaks.centres) for picture in (values, window.pink)]
            found.append(np.c_[peaks.strengths, *there])
    faintest = _FAINTEST
    if staining is Staining.FLUORESCENCE:
        faintest = max(_LEAST_SIGNAL_TO_NOISE * float(np.median(noise)), 1e-6)
    if not found:
        return Levels(0.0, faintest, 0.0)
    table = np.vstack(found)
    plainest = table[table[:, 0] >= 0.6 * np.percentile(table[:, 0], 97)]
    contrast, high, pink = np.median(plainest, axis=0).tolist()
    low = high - 1.15 * contrast
    return Levels(low, max(high, low + faintest), pink)
