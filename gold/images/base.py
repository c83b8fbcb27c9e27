"""What all image files have in common: levels, colours, scale, and windows at any downsample."""

from __future__ import annotations

import hashlib
import math
import os
import shutil
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goldseed.gold.errors import GoldseedError, InputError
from goldseed.gold.files import explained
from goldseed.gold.images.colours import ColourModel
from goldseed.gold.images.companions import files_of
from goldseed.gold.images.scale import PixelSize
from goldseed.gold.items import Item
from goldseed.gold.read_options import Plane
from goldseed.gold.source import Pixels, Progress, Rgb, silent

_BAND_PIXELS = 4_000_000
"""How much of a level is held at once while it is scaled down."""
_SAMPLE_SIDE, _SAMPLE_WINDOWS = 2048, 4
"""A level that is larger is sampled in so many windows each way."""


class ImageFile(Pixels):
    """One plane of an image on disk, as a pyramid of one or more levels."""

    media: Literal["image", "slide"] = "slide"
    origin: tuple[int, int] = (0, 0)
    pixel_size: PixelSize | None = None
    """As the file states it. `mpp` is None if the pixels are not square, as no one number is right."""
    last_plane = Plane()
    """Of a stack in depth or time."""
    is_plain = False
    """Whether any program that opens such files shows it as goldseed does: 8-bit, opaque, upright, flat."""
    is_plain_channels = False
    """Whether it is not plain only for its channels or its deep greys, which slide viewers can show."""
    is_ome = False

    def __init__(self, path: Path, levels: list[tuple[int, int]], size: PixelSize | None = None) -> None:
        self.path = path
        self.levels = levels
        """Width and height of each level, largest first."""
        self.width, self.height = levels[0]
        self.pixel_size = size
        self.mpp = size.width if size and size.is_square else None

    @abstractmethod
    def read_stored(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        """Rows, columns and stored numbers of a window that lies inside a level, in that level's pixels."""

    @cached_property
    def colours(self) -> ColourModel:
        return ColourModel("RGB")

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of a multi-channel image's channels. Empty for one in plain colour."""
        return tuple(channel.name for channel in self.colours.channels)

    @cached_property
    def ranges(self) -> NDArray[np.float32]:
        """The lowest and highest values to show, the same for every window."""
        with decoding(self.path):
            sample = self.sample() if self.colours.needs_sample else self.read_stored(0, 0, 0, 1, 1)[0]
        return self.colours.ranges(sample)

    def sample(self) -> NDArray[Any]:
        """Stored pixels from all over the smallest level, one to a row."""
        level, (width, height) = len(self.levels) - 1, self.levels[-1]
        windows = []
        for top, rows in _sampled_spans(height):
            for left, columns in _sampled_spans(width):
                windows.append(self.read_stored(level, left, top, columns, rows).reshape(rows * columns, -1))
        return np.concatenate(windows)

    def read_level(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        """A window inside a level: its `channels` as they are stored or, if it has none, its colours."""
        stored = self.read_stored(level, left, top, width, height)
        return stored if self.channels else self.colours.rgb(stored, self.ranges)

    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        fine = [n for n, size in enumerate(self.levels) if self.width / size[0] <= downsample * 1.01]
        level = max(fine, default=0)
        scale = self.width / self.levels[level][0]
        step = downsample / scale
        rows = max(1, int(_BAND_PIXELS / (width * max(step, 1) ** 2)))
        bands = [
            self._scaled(level, left / scale, top / scale + row * step, width, min(rows, height - row), step)
            for row in range(0, height, rows)
        ]
        return np.vstack(bands)

    def _scaled(self, level: int, x: float, y: float, width: int, height: int, step: float) -> Rgb:
        x0, y0 = math.floor(x), math.floor(y)
        x1, y1 = math.ceil(x + width * step), math.ceil(y + height * step)
        window = self._window(level, x0, y0, x1, y1)
        wanted = (x - x0, y - y0, x - x0 + width * step, y - y0 + height * step)
        method = Image.Resampling.BOX if step >= 1 else Image.Resampling.BICUBIC
        return np.asarray(window.resize((width, height), method, box=wanted))

    def _window(self, level: int, x0: int, y0: int, x1: int, y1: int) -> Image.Image:
        """White where it passes the level's edge."""
        size, left, top = (x1 - x0, y1 - y0), max(x0, 0), max(y0, 0)
        right, bottom = min(x1, self.levels[level][0]), min(y1, self.levels[level][1])
        if right <= left or bottom <= top:
            return Image.new("RGB", size, "white")
        with decoding(self.path):
            stored = self.read_stored(level, left, top, right - left, bottom - top)
            inner = Image.fromarray(self.colours.rgb(stored, self.ranges))
        if inner.size == size:
            return inner
        window = Image.new("RGB", size, "white")
        window.paste(inner, (left - x0, top - y0))
        return window

    def save(self, path: Path, progress: Progress = silent) -> None:
        """Copy the file, and beside it all other files that are part of the image."""
        for file in files_of(self.path):
            copy = path if file == self.path else path.parent / file.relative_to(self.path.parent)
            with explained(file, "copy"):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)

    @cached_property
    def identity(self) -> str:
        """A digest of the file's size and both its ends, which is quick even for a slide."""
        with explained(self.path, "read"), self.path.open("rb") as stream:
            head = stream.read(1 << 16)
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, size - (1 << 16)))
            return hashlib.sha256(b"%d" % size + head + stream.read()).hexdigest()[:32]

    def item(self, name: str = "") -> Item:
        name = name or self.path.name
        return Item(name, self.width, self.height, self.media, self.mpp, self.origin, digest=self.identity)


class WholeImage(ImageFile):
    """An image that is decoded whole, however little of it is asked for."""

    media: Literal["image", "slide"] = "image"

    @abstractmethod
    def decode(self) -> NDArray[Any]:
        """Rows, columns and stored numbers, upright."""

    def read_stored(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        return _decoded(self)[top : top + height, left : left + width]


@lru_cache(maxsize=1)
def _decoded(image: WholeImage) -> NDArray[Any]:
    """Only the last is kept, since a task may have thousands of images open."""
    return image.decode()


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Stored rows and columns, turned and mirrored as an EXIF or TIFF orientation says."""
    if orientation in (3, 4, 6, 7):
        pixels = pixels[::-1]
    if orientation in (2, 3, 7, 8):
        pixels = pixels[:, ::-1]
    return pixels.swapaxes(0, 1) if is_sideways(orientation) else pixels


def valid_orientation(tag: Any) -> int:
    """1, which means as stored, for a tag that is missing or is nonsense."""
    return int(tag) if tag in range(1, 9) else 1


def is_sideways(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)


def _sampled_spans(length: int) -> list[tuple[int, int]]:
    """The start and length of each window along one side."""
    if length <= _SAMPLE_SIDE:
        return [(0, length)]
    side = _SAMPLE_SIDE // _SAMPLE_WINDOWS
    return [(int((n + 0.5) * length / _SAMPLE_WINDOWS - side / 2), side) for n in range(_SAMPLE_WINDOWS)]


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises into an error that names the file."""
    try:
        yield
    except GoldseedError:
        raise
    except Exception as error:  # each decoder has its own family of errors
        mend = "Give a whole PNG, JPEG, TIFF, OME-TIFF or OME-Zarr, or a slide that OpenSlide opens."
        raise InputError(f"cannot read it as an image ({error})", mend, path=path) from error
