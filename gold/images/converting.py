"""Images that are written anew, for an application that cannot show them as they are."""

from __future__ import annotations

import math
import uuid
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goldseed.gold.images.base import ImageFile, decoding
from goldseed.gold.images.colours import Color, ColourModel
from goldseed.gold.images.endings import PHOTO_ENDINGS
from goldseed.gold.images.scale import PixelSize
from goldseed.gold.source import Progress, silent

_TILE = 512
_TILES_READ_AT_ONCE = 16
_LEVEL_STEP, _SMALLEST_LEVEL = 4, 2048
_LARGEST_LOSSLESS = 100_000_000
"""In pixels. A larger slide in colour is written as scanners write them, with JPEG tiles."""
_PHOTO_OPTIONS: dict[str, Any] = {"quality": 95, "subsampling": 0, "lossless": True, "compress_level": 3}
"""Each of Pillow's writers takes those that it knows."""


class ConvertedImage(ImageFile):
    """One plane of another image, upright, which is saved in the format that the file's ending names.

    With `as_slide`, a TIFF is tiled and has levels. With `keep_channels`, a TIFF keeps the stored values of
    its channels; otherwise it has the colours that goldseed shows. With `square`, the coarser side of each
    pixel is divided until it is as fine as the other.
    """

    def __init__(
        self, source: ImageFile, *, as_slide: bool, keep_channels: bool, square: bool = False
    ) -> None:
        self._source, self._as_slide, self._keep_channels = source, as_slide, keep_channels
        size = PixelSize(source.mpp, source.mpp) if source.mpp else source.pixel_size
        self.stretch = 1.0, 1.0
        """By how much its width and height exceed the source's."""
        if square and size:
            self.stretch = size.width / min(size), size.height / min(size)
            size = PixelSize(min(size), min(size))
        across, down = self.stretch
        super().__init__(source.path, [(round(w * across), round(h * down)) for w, h in source.levels], size)

    @cached_property
    def colours(self) -> ColourModel:
        return self._source.colours

    @cached_property
    def ranges(self) -> NDArray[np.float32]:
        return self._source.ranges

    def read_stored(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        if self.levels == self._source.levels:
            return self._source.read_stored(level, left, top, width, height)
        (full_width, full_height), (old_width, old_height) = self.levels[level], self._source.levels[level]
        columns = ((np.arange(left, left + width) + 0.5) * old_width / full_width).astype(int)
        rows = ((np.arange(top, top + height) + 0.5) * old_height / full_height).astype(int)
        x, y = int(columns[0]), int(rows[0])
        window = self._source.read_stored(level, x, y, int(columns[-1]) - x + 1, int(rows[-1]) - y + 1)
        return np.asarray(window[np.ix_(rows - y, columns - x)])

    def save(self, path: Path, progress: Progress = silent) -> None:
        if path.suffix.lower() in PHOTO_ENDINGS:
            Image.fromarray(self.region(0, 0, self.width, self.height)).save(path, **_PHOTO_OPTIONS)
            return
        import tifffile

        channels = self._keep_channels and bool(self.channels) and self.colours.bits >= 8
        ome = channels or (self._keep_channels and ".ome." in path.name.lower())
        most_bytes = self.width * self.height * (4 * len(self.channels) if channels else 3)
        with tifffile.TiffWriter(path, bigtiff=most_bytes > 2e9, ome=ome) as tiff:
            if channels:
                self._write_channels(tiff)
            else:
                self._write_colours(tiff, ome, progress)

    def _write_colours(self, tiff: Any, ome: bool, progress: Progress) -> None:
        codec = "jpeg" if self.width * self.height > _LARGEST_LOSSLESS else "lzw"
        options = {"photometric": "rgb", "compression": codec, "metadata": None}
        if not self._as_slide:
            tiff.write(self.region(0, 0, self.width, self.height), **options, **self._resolution(1))
            return
        downsamples = [1]
        while max(self.width, self.height) / downsamples[-1] > _SMALLEST_LEVEL:
            downsamples.append(downsamples[-1] * _LEVEL_STEP)
        for done, downsample in enumerate(downsamples):
            progress(f"Converting {self.path.name}", done, len(downsamples))
            width, height = math.ceil(self.width / downsample), math.ceil(self.height / downsample)
            own = self._resolution(downsample) | {"subfiletype": int(downsample > 1)}
            if ome and downsample == 1:
                own |= {"subifds": len(downsamples) - 1, "metadata": self._ome_notes("YXS")}
            windows = (
                self.region(left * downsample, top * downsample, columns, rows, downsample)
                for left, top, columns, rows in _windows(width, height)
            )
            tiles = _tiles(windows)
            tiff.write(tiles, shape=(height, width, 3), dtype="uint8", tile=(_TILE, _TILE), **options | own)

    def _write_channels(self, tiff: Any) -> None:
        """An OME-TIFF with the levels that the source has."""
        with decoding(self.path):
            dtype = self.read_stored(0, 0, 0, 1, 1).dtype
        dtype = dtype if dtype.name in ("int8", "uint8", "int16", "uint16", "int32") else np.dtype("float32")
        notes = self._ome_notes("CYX")
        notes["Channel"] = {
            "Name": self.channels,
            "Color": list(map(_ome_color, self.colours.channel_colors)),
        }
        options = {"dtype": dtype, "tile": (_TILE, _TILE), "photometric": "minisblack", "compression": "zlib"}
        for level, (width, height) in enumerate(self.levels):
            first = {"subifds": len(self.levels) - 1, "metadata": notes}
            own = first if level == 0 else {"subfiletype": 1, "metadata": None}
            tiles = _tiles(window.astype(dtype) for window in self._channel_windows(level))
            tiff.write(tiles, shape=(len(self.channels), height, width), **options | own)

    def _channel_windows(self, level: int) -> Iterator[NDArray[Any]]:
        for channel in range(len(self.channels)):
            for window in _windows(*self.levels[level]):
                with decoding(self.path):
                    pixels = self.read_stored(level, *window)
                yield pixels[..., channel]

    def _resolution(self, downsample: int) -> dict[str, Any]:
        if self.pixel_size is None:
            return {}
        per_centimetre = tuple(10_000 / (side * downsample) for side in self.pixel_size)
        return {"resolution": per_centimetre, "resolutionunit": "CENTIMETER"}

    def _ome_notes(self, axes: str) -> dict[str, Any]:
        # A fixed UUID makes the same image the same bytes.
        notes: dict[str, Any] = {"axes": axes, "UUID": f"urn:uuid:{uuid.UUID(self._source.identity)}"}
        if self.pixel_size:
            notes |= {"PhysicalSizeX": self.pixel_size.width, "PhysicalSizeY": self.pixel_size.height}
        return notes


def _windows(width: int, height: int) -> Iterator[tuple[int, int, int, int]]:
    """The left, top, width and height of runs of tiles that cover a level, in the order of a TIFF's."""
    run = _TILE * _TILES_READ_AT_ONCE
    for top in range(0, height, _TILE):
        for left in range(0, width, run):
            yield left, top, min(run, width - left), min(_TILE, height - top)


def _tiles(windows: Iterator[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    for window in windows:
        for left in range(0, window.shape[1], _TILE):
            yield window[:, left : left + _TILE]


def _ome_color(color: Color) -> int:
    return int.from_bytes(bytes([*color, 255]), signed=True)
