"""TIFF, OME-TIFF included, through tifffile."""

from __future__ import annotations

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import tifffile
from numpy.typing import NDArray
from tifffile import PLANARCONFIG

from goldseed.gold.errors import warn
from goldseed.gold.images import tiff_tags
from goldseed.gold.images.base import ImageFile, WholeImage, is_sideways, upright, valid_orientation
from goldseed.gold.images.colours import ColourModel
from goldseed.gold.images.stacks import StackImage
from goldseed.gold.read_options import Plane

_LARGEST_WHOLE = 32_000_000
"""A TIFF in strips with no more pixels is decoded at once, and keeps no file open."""


def open_tiff(path: Path, plane: Plane | None) -> ImageFile:
    with tifffile.TiffFile(path) as file:
        image, page = TiffImage(path, file, plane), file.series[0].keyframe
        orientation, libtiff = image.orientation, tiff_tags.needs_libtiff(page)
        small = image.width * image.height <= _LARGEST_WHOLE and len(image.levels) == 1
        if libtiff or (image.media == "image" and (small or orientation != 1)):
            return WholeTiff(image, libtiff)
    if orientation != 1:
        warn(f"{path.name} is tagged as turned or mirrored; like slide viewers, goldseed takes it as stored")
    return image


class TiffImage(StackImage):
    """The first image in the file, as it is stored, read by the tile or strip."""

    def __init__(self, path: Path, file: Any, plane: Plane | None) -> None:
        series, page = file.series[0], file.series[0].keyframe
        axes = _stack_axes(series.axes)
        count = series.shape[axes.index("C")] if "C" in axes else 1
        colours, size = tiff_tags.colour_model(file, count, path), tiff_tags.stated_pixel_size(file)
        super().__init__(path, axes, [level.shape for level in series.levels], colours, size, plane)
        self.is_ome = file.is_ome
        self.media = "slide" if file.is_ome or page.is_tiled else "image"
        self.orientation = valid_orientation(page.tags.valueof("Orientation"))

        flat = math.prod(series.shape) == self.width * self.height * count
        as_stored = flat and not series.is_multifile and (self.orientation == 1 or self.media == "slide")
        self.is_plain = as_stored and _is_plain(page, colours, count)
        self.is_plain_channels = as_stored and colours.space == "channels" and colours.bits >= 8

    @cached_property
    def _arrays(self) -> list[Any]:
        import zarr

        self._file = tifffile.TiffFile(self.path)
        series = self._file.series[0]
        return [zarr.open(series.aszarr(level=level), mode="r") for level in range(len(self.levels))]

    def _array(self, level: int) -> Any:
        return self._arrays[level]

    def read_whole(self) -> NDArray[Any]:
        """All of the first level, leaving no file open."""
        pixels = self.read_stored(0, 0, 0, self.width, self.height)
        self._file.close()
        del self._arrays
        return pixels


class WholeTiff(WholeImage):
    """A photograph, which is turned upright, or an image in a coding that only libtiff reads."""

    def __init__(self, stored: TiffImage, libtiff: bool) -> None:
        self._stored, self._libtiff = stored, libtiff
        sides, size = (stored.width, stored.height), stored.pixel_size
        if is_sideways(stored.orientation):
            sides, size = sides[::-1], size and size._replace(width=size.height, height=size.width)
        super().__init__(stored.path, [sides], size)
        self.media, self.last_plane = stored.media, stored.last_plane
        self.is_plain, self.is_plain_channels = stored.is_plain, stored.is_plain_channels

    @cached_property
    def colours(self) -> ColourModel:
        return self._stored.colours

    def decode(self) -> NDArray[Any]:
        orientation = self._stored.orientation
        if not self._libtiff:
            return upright(self._stored.read_whole(), orientation)
        import imagecodecs

        pixels = imagecodecs.tiff_decode(self.path.read_bytes(), asrgb=True)[..., :3]
        as_stored = upright(pixels, (orientation - 1) % 4 + 1)  # libtiff mirrors, but does not turn
        return upright(as_stored, orientation)


def _stack_axes(axes: str) -> str:
    """tifffile's axes as a stack's. Samples are the colours, and pages of no stated meaning are depth.

    >>> _stack_axes("QYXS"), _stack_axes("TCYXS")
    ('ZYXC', 'T?YXC')
    """
    if "S" in axes:
        axes = axes.replace("C", "?").replace("S", "C")
    unnamed = next((axis for axis in axes if axis in "QI"), None)
    return axes.replace(unnamed, "Z", 1) if unnamed and "Z" not in axes else axes


def _is_plain(page: Any, colours: ColourModel, count: int) -> bool:
    if page.dtype != "uint8" or page.bitspersample != 8 or tiff_tags.needs_libtiff(page):
        return False
    grey = colours.space == "channels" and count == 1 and not colours.channels[0].color
    interleaved = count == page.samplesperpixel == 3 and page.planarconfig == PLANARCONFIG.CONTIG
    rgb = interleaved and (page.photometric == tifffile.PHOTOMETRIC.RGB or tiff_tags.decodes_to_rgb(page))
    # A slide is too large to write again for its compression alone, and slide viewers read most.
    return (grey or rgb) and (page.is_tiled or page.compression in tiff_tags.COMMON_COMPRESSIONS)
