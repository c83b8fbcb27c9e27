"""An image as the lazy arrays that napari shows: levels that halve, read by the tile, with a cache."""

from __future__ import annotations

import math
import threading
from collections import OrderedDict
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from goldseed.gold.errors import InputError, warn
from goldseed.gold.images import ImageFile
from goldseed.gold.images.colours import WHITE

TILE = 512
SMALLEST = 1024
"""Levels are added until one is no larger than this."""
CACHE_BYTES = 192 << 20


class Level(NamedTuple):
    width: int
    height: int
    stored: int | None
    """Its number in the file, or None if it is made by halving the level before."""


def plan_levels(sizes: list[tuple[int, int]]) -> list[Level]:
    """The file's levels with halves between. Where levels are 4x apart, napari would fetch 16 screens' worth.

    >>> [level.width for level in plan_levels([(8000, 4000), (2000, 1000)])]
    [8000, 4000, 2000, 1000]
    """
    levels = []
    for number, (width, height) in enumerate(sizes):
        levels.append(Level(width, height, number))
        below = sizes[number + 1][0] if number + 1 < len(sizes) else 0
        while min(width, height) > 1 and (width > 3 * below if below else max(width, height) > SMALLEST):
            width, height = (width + 1) // 2, (height + 1) // 2
            levels.append(Level(width, height, None))
    return levels


class Pyramid:
    def __init__(self, image: ImageFile) -> None:
        self.image = image
        self.levels = plan_levels(image.levels)
        self._tiles: OrderedDict[tuple[int, int, int], NDArray[Any]] = OrderedDict()
        self._lock = threading.RLock()  # napari reads the value under the cursor from another thread
        self.depth = len(image.channels) or 3
        self.dtype: np.dtype[Any] = np.dtype(np.uint8)
        # A photograph is decoded whole however little is asked for, so it is asked for once.
        self._whole = self._stored(0, 0, 0, *image.levels[0]) if image.media == "image" else None
        sample = self._stored(0, 0, 0, 1, 1) if self._whole is None else self._whole
        self.dtype = sample.dtype

    def read(self, level: int, left: int, top: int, right: int, bottom: int) -> NDArray[Any]:
        """Rows, columns and channels of a window inside a level."""
        window = np.empty((bottom - top, right - left, self.depth), self.dtype)
        for y in range(top - top % TILE, bottom, TILE):
            for x in range(left - left % TILE, right, TILE):
                part = self._tile(level, x, y)[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
                row, column = max(y - top, 0), max(x - left, 0)
                window[row : row + part.shape[0], column : column + part.shape[1]] = part
        return window

    def _tile(self, level: int, x: int, y: int) -> NDArray[Any]:
        with self._lock:
            if (level, x, y) not in self._tiles:
                self._tiles[level, x, y] = self._make_tile(level, x, y)
                while len(self._tiles) * TILE**2 * self.depth * self.dtype.itemsize > CACHE_BYTES:
                    self._tiles.popitem(last=False)
            self._tiles.move_to_end((level, x, y))
            return self._tiles[level, x, y]

    def _make_tile(self, level: int, x: int, y: int) -> NDArray[Any]:
        width, height, stored = self.levels[level]
        width, height = min(TILE, width - x), min(TILE, height - y)
        if stored is None:
            above = self.levels[level - 1]
            right, bottom = min(2 * (x + width), above.width), min(2 * (y + height), above.height)
            return _halved(self.read(level - 1, 2 * x, 2 * y, right, bottom))
        if self._whole is not None and stored == 0:
            return self._whole[y : y + height, x : x + width]
        return self._stored(stored, x, y, width, height)

    def _stored(self, level: int, x: int, y: int, width: int, height: int) -> NDArray[Any]:
        try:
            return self.image.read_level(level, x, y, width, height)
        except Exception as error:  # each decoder has its own errors, and one bad tile must not end the day
            warn(f"{self.image.path}: some of it cannot be read, and is shown black ({error})")
            return np.zeros((height, width, self.depth), self.dtype)

    def layers(self) -> list[tuple[Any, dict[str, Any], str]]:
        """napari's layer data: one layer in colour, or one for each channel.

        They keep napari's scale of 1, so that a mask or any other array of the image's size lies on it.
        """
        image = self.image
        shared: dict[str, Any] = {"multiscale": len(self.levels) > 1}
        shared["metadata"] = {"goldseed": {"path": str(image.path)}}
        if not image.channels:
            return [(self._arrays(None), {**shared, "name": image.path.name, "rgb": True}, "image")]
        return [
            (self._arrays(index), {**shared, "name": name, **self._looks(index)}, "image")
            for index, name in enumerate(image.channels)
        ]

    def _arrays(self, channel: int | None) -> Any:
        arrays = [LevelArray(self, level, channel) for level in range(len(self.levels))]
        return arrays if len(arrays) > 1 else np.asarray(arrays[0])

    def _looks(self, channel: int) -> dict[str, Any]:
        """The colour and the contrast that previews and solvers get too."""
        color = self.image.colours.channel_colors[channel]
        try:
            low, high = self.image.ranges[:, channel].tolist()
        except InputError:  # a bad tile, of which `_stored` warns when it is shown
            low, high = 0, 2**self.image.colours.bits - 1
        return {
            "colormap": "gray" if color == WHITE else f"#{bytes(color).hex()}",
            "contrast_limits": (low, high),
            "blending": "additive",
            "rgb": False,
        }


def _halved(pixels: NDArray[Any]) -> NDArray[Any]:
    even = np.pad(pixels, ((0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)), mode="edge")
    height, width, depth = even.shape[0] // 2, even.shape[1] // 2, even.shape[2]
    if even.dtype in (np.uint8, np.uint16) and depth <= 4:
        return np.reshape(
            cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), (height, width, -1)
        )
    return np.asarray(even.reshape(height, 2, width, 2, depth).mean(axis=(1, 3)), even.dtype)


class LevelArray:
    """One level, with as much of an array's manner as napari needs. Slicing it reads pixels."""

    def __init__(self, pyramid: Pyramid, level: int, channel: int | None) -> None:
        self._pyramid, self._level, self._channel = pyramid, level, channel
        width, height, _ = pyramid.levels[level]
        self.shape = (height, width, 3) if channel is None else (height, width)
        self.dtype, self.ndim, self.size = pyramid.dtype, len(self.shape), math.prod(self.shape)

    def __getitem__(self, key: Any) -> NDArray[Any]:
        keys = (*(key if isinstance(key, tuple) else (key,)), slice(None), slice(None))[: self.ndim]
        (top, bottom, rows), (left, right, columns) = map(_span, keys[:2], self.shape)
        window = self._pyramid.read(self._level, left, top, right, bottom)
        return np.asarray(window[rows, columns, keys[2] if self._channel is None else self._channel])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype=dtype)


def _span(key: slice | int, length: int) -> tuple[int, int, slice | int]:
    """Where to start and stop reading along an axis, and the key into what is read."""
    if isinstance(key, slice):
        start, stop, step = key.indices(length)
        return start, max(start, stop), slice(None, None, step)
    return key % length, key % length + 1, 0
