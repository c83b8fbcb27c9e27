"""Telling how an image is stained, and separating its stains by colour deconvolution."""

from __future__ import annotations

import re
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.images import ImageFile
from goldseed.gold.source import Rgb

VECTORS = {
    "haematoxylin": (0.651, 0.701, 0.290),
    "eosin": (0.216, 0.801, 0.558),
    "DAB": (0.269, 0.568, 0.778),
}
"""Each stain's optical density in red, green and blue. They are QuPath's defaults."""
_DENSITIES = -np.log10(np.arange(1, 257, dtype=np.float32) / 256)
_NUCLEAR_DYES = re.compile(r"dapi|hoechst|draq|syto|h2b|dna|nuc", re.IGNORECASE)


class Staining(StrEnum):
    HE = "he"
    HDAB = "hdab"
    FLUORESCENCE = "fluorescence"

    @property
    def words(self) -> str:
        return {"he": "H&E", "hdab": "H-DAB"}.get(self, self.value)


def densities(picture: Rgb) -> NDArray[np.float32]:
    """The optical density of each pixel in red, green and blue."""
    return np.asarray(_DENSITIES[picture])


def amount(density: NDArray[np.float32], stain: str, other: str) -> NDArray[np.float32]:
    """How much of one stain each pixel has, where it is mixed with another.

    >>> mixed = np.add(np.multiply(VECTORS["DAB"], 0.5), VECTORS["haematoxylin"])
    >>> round(float(amount(mixed, "DAB", "haematoxylin")), 3)
    0.5
    """
    weights = np.linalg.pinv(np.array([VECTORS[stain], VECTORS[other]], np.float32))[:, 0]
    return np.asarray(np.maximum(density @ weights, 0), np.float32)


def alone(picture: Rgb, stain: str, other: str) -> Rgb:
    """The picture as it would be with just one of its two stains."""
    density = amount(densities(picture), stain, other)[..., None] * np.array(VECTORS[stain], np.float32)
    return np.asarray(255 * 10**-density, np.uint8)


class StainArray:
    """A lazy array of colours, in which napari sees just one of two stains."""

    def __init__(self, colours: Any, stain: str, other: str) -> None:
        self._colours, self._stains = colours, (stain, other)
        self.shape, self.dtype = colours.shape, colours.dtype
        self.ndim, self.size = colours.ndim, colours.size

    def __getitem__(self, key: Any) -> Rgb:
        keys = (*(key if isinstance(key, tuple) else (key,)), slice(None), slice(None))
        return np.asarray(alone(self._colours[keys[:2]], *self._stains)[..., keys[2]])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype=dtype)


def guess_staining(image: ImageFile, picture: Rgb) -> Staining:
    """`picture` is some of the image's tissue, near enough to see nuclei."""
    grey = picture.mean(axis=2)
    dark_ground = np.median(grey) < 80 and np.median(grey) < grey.mean()
    if len(image.channels) > 1 or dark_ground:
        return Staining.FLUORESCENCE
    red, green, blue = densities(picture)[grey < 215].T
    brown = np.count_nonzero((blue > 1.1 * green) & (green > red))
    pink = np.count_nonzero((green > 1.15 * red) & (green > 1.1 * blue))
    bluish = np.count_nonzero((red > green) & (green > 1.1 * blue))
    return Staining.HDAB if 10 * brown + bluish / 4 > pink else Staining.HE


def nuclear_channel(image: ImageFile, picture: Rgb) -> int:
    """The channel named for a nuclear dye, or else the first. Of a colour picture, blue if it is lit."""
    if image.channels:
        return next((n for n, name in enumerate(image.channels) if _NUCLEAR_DYES.search(name)), 0)
    spread = picture.std(axis=(0, 1))
    return 2 if spread[2] > spread.max() / 4 else int(spread.argmax())
