"""What part of the image is on screen, and how large."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from goldseed.gold.geometry import Bounds, Floats


class Viewport(NamedTuple):
    left: float
    top: float
    """The image coordinates of the screen's top-left corner."""
    step: float
    """Image pixels to one screen pixel."""
    width: int
    height: int
    """In screen pixels."""

    @property
    def bounds(self) -> Bounds:
        return self.left, self.top, self.left + self.width * self.step, self.top + self.height * self.step

    def to_image(self, x: float, y: float) -> tuple[float, float]:
        return self.left + x * self.step, self.top + y * self.step

    def to_screen(self, points: ArrayLike) -> Floats:
        return np.asarray(np.subtract(points, (self.left, self.top)) / self.step, dtype=float)

    def crop(self, x: int, y: int, width: int, height: int) -> Viewport:
        """A block of its screen pixels, which may reach beyond it."""
        return Viewport(*self.to_image(x, y), self.step, width, height)

    def padded(self, margin: int) -> Viewport:
        return self.crop(-margin, -margin, self.width + 2 * margin, self.height + 2 * margin)

    def block(self, bounds: ArrayLike, margin: int = 0) -> tuple[int, int, int, int]:
        """Left, top, width and height of its screen pixels that cover some bounds. It may be empty."""
        corners = self.to_screen(np.reshape(bounds, (2, 2)))
        size = (self.width, self.height)
        x0, y0 = np.clip(np.floor(corners[0]) - margin, 0, size).astype(int).tolist()
        x1, y1 = np.clip(np.ceil(corners[1]) + margin, 0, size).astype(int).tolist()
        return x0, y0, x1 - x0, y1 - y0
