"""Masks as run lengths. At most the box around a mask is held as pixels, however large its image."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from goldseed.gold import masks
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.rasters import count_stretches
from goldseed.gold.geometry import Geometry
from goldseed.gold.masks import Ints


def transposed(geometry: Geometry) -> Geometry:
    """With x and y exchanged, for runs that go down the columns."""
    return shapely.transform(geometry, lambda xy: xy[:, ::-1])


def from_runs(runs: Sequence[int], width: int, height: int) -> Geometry:
    """The outline of a mask from runs along its rows, which alternate and begin with the background."""
    if min(width, height) <= 0 or min(runs, default=0) < 0 or sum(runs) != width * height:
        raise ValueError(f"its runs do not add up to the {width * height:,} pixels of its mask")
    edges = np.cumsum(np.array(runs, dtype=np.int64))
    return from_stretches(edges[:-1:2], edges[1::2], width)


def from_stretches(starts: Ints, stops: Ints, width: int) -> Geometry:
    """The outline of the pixels from each start up to its stop, counted along the rows of an image."""
    starts, stops = starts[stops > starts], stops[stops > starts]
    if not len(starts):
        return shapely.Polygon()
    apart = starts[1:] != stops[:-1]
    starts, stops = starts[np.r_[True, apart]], stops[np.r_[apart, True]]
    counts = (stops - 1) // width - starts // width + 1
    limits.check(int(counts.sum()), limits.MASK_STRETCHES, "stretches of pixels in a mask")
    owner = np.repeat(np.arange(len(counts)), counts)
    rows = starts[owner] // width + np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    x0, x1 = (np.clip(edge[owner] - rows * width, 0, width) for edge in (starts, stops))
    limits.check(int(np.ptp(rows) + 1) * int(x1.max() - x0.min()), limits.MASK_PIXELS, "pixels in a mask")
    return masks.outline(rows, x0, x1)


def from_pixels(mask: masks.Mask, left: int, top: int) -> Geometry:
    limits.check(count_stretches(mask.view(np.uint8)), limits.MASK_STRETCHES, "stretches of pixels in a mask")
    return masks.trace(mask, left, top)


def pixels(geometry: Geometry) -> tuple[masks.Mask, int, int]:
    """A mask's pixels in the box around it, and that box's left and top."""
    left, top, width, height = masks.pixel_bounds(geometry)
    limits.check(width * height, limits.MASK_PIXELS, "pixels in a mask")
    return masks.rasterise(geometry, left, top, width, height), left, top


def to_runs(geometry: Geometry, left: int, top: int, width: int, height: int) -> list[int]:
    """What `from_runs` reads, for the part of a mask that lies in a window."""
    mask, x, y = pixels(geometry)
    x, y = x - left, y - top
    mask = mask[max(0, -y) : max(0, height - y), max(0, -x) : max(0, width - x)]
    rows, columns = masks.flips(mask)
    flips, counts = np.unique((rows + max(0, y)) * width + columns + max(0, x), return_counts=True)
    # A stretch that ends a row and one that starts the next are a single run.
    flips = flips[(counts == 1) & (flips < width * height)]
    runs: list[int] = np.diff(np.r_[0, flips, width * height]).tolist()
    return runs


def overhangs(geometry: Geometry, width: int, height: int) -> bool:
    x0, y0, x1, y1 = geometry.bounds
    return bool(min(x0, y0) < 0 or x1 > width or y1 > height)
