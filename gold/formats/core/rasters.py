"""From an image of numbers to the outline of each number's pixels."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goldseed.gold import masks
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.folders import photo_size
from goldseed.gold.geometry import Geometry

Raster: TypeAlias = NDArray[np.integer[Any]]
"""Rows and columns of whole numbers. 0 is the background."""


def packed_colors(rgb: NDArray[Any]) -> Raster:
    """Each pixel as 0xRRGGBB."""
    packed = np.zeros(rgb.shape[:2], np.uint32)
    for channel in range(3):
        packed <<= 8
        packed |= rgb[..., channel]
    return packed


def png_pixels(content: bytes, mode: str = "") -> tuple[NDArray[Any], str]:
    """A PNG's pixels as stored, or else in one of Pillow's modes, and the mode that it is stored in."""
    from PIL import Image

    width, height = photo_size(content)
    limits.check(width * height, limits.PNG_MASK_PIXELS, "pixels in a mask")
    try:
        with Image.open(io.BytesIO(content)) as image:
            return np.asarray(image.convert(mode) if mode else image), image.mode
    except (OSError, SyntaxError) as error:
        raise ValueError(f"its image cannot be read ({error})") from error


def encoded(pixels: NDArray[Any], format: str = "PNG", **options: Any) -> bytes:
    """The content of an image file. The format and the options are Pillow's."""
    from PIL import Image

    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, format, **options)
    return stream.getvalue()


def count_stretches(raster: Raster) -> int:
    """How many unbroken stretches of one number, other than 0, lie along the rows."""
    starts = (raster[:, 1:] != raster[:, :-1]) & (raster[:, 1:] != 0)
    return int(np.count_nonzero(starts) + np.count_nonzero(raster[:, :1]))


def outlines(raster: Raster) -> Iterator[tuple[int, Geometry]]:
    """Each number but 0, in rising order, with the outline of its pixels."""
    limits.check(count_stretches(raster), limits.RASTER_STRETCHES, "stretches of pixels in a label image")
    padded = np.pad(raster, ((0, 0), (1, 1)))
    rows, columns = np.nonzero(padded[:, 1:] != padded[:, :-1])
    values = padded[rows, columns + 1]
    # A stretch stops at the next change, which the padding puts in the same row.
    painted = np.flatnonzero(values)
    painted = painted[np.argsort(values[painted], kind="stable")]
    numbers, firsts = np.unique(values[painted], return_index=True)
    limits.check(len(numbers), limits.RASTER_OBJECTS, "objects in a label image")
    for number, stretches in zip(numbers.tolist(), np.split(painted, firsts[1:]), strict=False):
        limits.check(len(stretches), limits.MASK_STRETCHES, "stretches of pixels in a mask")
        yield number, masks.outline(rows[stretches], columns[stretches], columns[stretches + 1])


def pieces(mask: masks.Mask) -> Raster:
    """A number for each connected piece. Pixels that meet at a corner are connected."""
    from scipy import ndimage

    numbered: Raster = ndimage.label(mask, np.ones((3, 3)))[0]
    return numbered
