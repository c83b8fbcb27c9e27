"""Pictures taken of a slide: making them, finding where they were taken, and how like the slide they are."""

from __future__ import annotations

import io
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.rasters import encoded
from goldseed.gold.shapes import Record
from goldseed.gold.source import Pixels, Rgb

Grey: TypeAlias = NDArray[np.float32]

LARGEST = 8192
"""The longest side of a snapshot that is decoded."""
_TEMPLATE = 400
"""The side of the square, in a snapshot's middle, by which it is located."""
_RECOGNISED = 0.6
"""The least correlation at which that square is taken to be found."""
_CERTAIN = 0.95
"""Below this it may be a large gland that looks alike at another magnification, so those are tried too."""
_SSIM_WINDOW = 7


class SnapshotView(Record, frozen=True):
    """A square of `size` pixels at some downsample, whose centre is in full-resolution pixels."""

    x: float
    y: float
    size: int
    downsample: float

    def shown(self, slide: Pixels) -> Rgb:
        half = self.size * self.downsample / 2
        return slide.region(round(self.x - half), round(self.y - half), self.size, self.size, self.downsample)


def png(picture: Rgb) -> bytes:
    return encoded(picture, compress_level=1)


def read_snapshot(data: bytes, name: str) -> Grey:
    """A picture's brightness. Its format is known by its content, whatever its name."""
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "TIFF", "JPEG", "BMP")) as image:
            if max(image.size) > LARGEST:
                raise ValueError(f"it is {image.width} by {image.height} pixels")
            return grey(np.asarray(image.convert("RGB")))
    except Exception as error:  # each decoder has its own family of errors
        problem = "it is no PNG, TIFF, JPEG or BMP" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"cannot read it as a snapshot: {problem}", path=name) from error


def grey(picture: Rgb) -> Grey:
    return np.asarray(picture @ np.array([0.299, 0.587, 0.114]), dtype=np.float32)


def middle(picture: Grey, side: int) -> Grey:
    top, left = ((length - side) // 2 for length in picture.shape)
    return picture[top : top + side, left : left + side]


def locate(snapshot: Grey, slide: Pixels, near: SnapshotView, reach: float) -> SnapshotView | None:
    """The view that the snapshot's middle shows, if within `reach` full-resolution pixels each way."""
    side = min(*snapshot.shape, near.size)
    template = middle(snapshot, min(side, _TEMPLATE + side % 2))
    if side < 4 * _SSIM_WINDOW or template.std() < 1:
        return None
    likeness = _correlations(template, slide, near, reach)
    row, column = map(int, np.unravel_index(np.argmax(likeness), likeness.shape))
    best, margin = likeness[row, column], len(likeness) // 2
    rivals = [near.but(downsample=near.downsample * factor) for factor in (0.5, 2) if best < _CERTAIN]
    if best < _RECOGNISED or any(
        _correlations(template, slide, rival, reach).max() > best for rival in rivals
    ):
        return None
    dx, dy = _peak(likeness[row], column) - margin, _peak(likeness[:, column], row) - margin
    return SnapshotView(near.x + dx * near.downsample, near.y + dy * near.downsample, side, near.downsample)


def _correlations(template: Grey, slide: Pixels, near: SnapshotView, reach: float) -> Grey:
    """For each shift from the view's centre, with no shift in the middle."""
    import cv2

    around = grey(near.but(size=len(template) + 2 * round(reach / near.downsample)).shown(slide))
    return np.asarray(cv2.matchTemplate(around, template, cv2.TM_CCOEFF_NORMED), dtype=np.float32)


def _peak(values: Grey, at: int) -> float:
    """Where, between samples, the parabola through a maximum and its neighbours peaks."""
    if not 0 < at < len(values) - 1:
        return at
    before, top, after = values[at - 1 : at + 2].tolist()
    return float(at + (after - before) / (2 * max(2 * top - before - after, 1e-9)))


def ssim(first: Grey, second: Grey) -> float:
    """Mean structural similarity of two 8-bit pictures, in uniform windows of 7 pixels."""
    import cv2

    def mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
        edge = _SSIM_WINDOW // 2
        return np.asarray(cv2.blur(values, (_SSIM_WINDOW, _SSIM_WINDOW))[edge:-edge, edge:-edge])

    x, y = first.astype(float), second.astype(float)
    mean_x, mean_y = mean(x), mean(y)
    unbiased = _SSIM_WINDOW**2 / (_SSIM_WINDOW**2 - 1)
    variances = unbiased * (mean(x * x + y * y) - mean_x**2 - mean_y**2)
    covariance = unbiased * (mean(x * y) - mean_x * mean_y)
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    luminance = (2 * mean_x * mean_y + c1) / (mean_x**2 + mean_y**2 + c1)
    return float(np.mean(luminance * (2 * covariance + c2) / (variances + c2)))
