"""A pinhole camera."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import Vector, apply, shift, turn

Size: TypeAlias = tuple[int, int]
"""Width and height in pixels."""


@dataclass(frozen=True)
class Camera:
    """Unturned, it looks along y with x to its right."""

    size: Size
    position: Vector
    heading: float = 0.0
    """To the left."""
    pitch: float = 0.0
    """Downwards."""
    field_of_view: float = 55.0
    """Across the picture's width."""

    @property
    def focal_length(self) -> float:
        """In pixels."""
        return self.size[0] / 2 / math.tan(math.radians(self.field_of_view / 2))

    @cached_property
    def matrix(self) -> Floats:
        """From the world to (x d, y d, 1, d), for the pixel (x, y) and the distance d along the axis."""
        (width, height), focal = self.size, self.focal_length
        lens = np.array([[focal, width / 2, 0, 0], [0, height / 2, -focal, 0], [0, 0, 0, 1], [0, 1, 0, 0]])
        x, y, z = self.position
        return np.asarray(lens @ turn("x", self.pitch) @ turn("z", -self.heading) @ shift(-x, -y, -z))

    def project(self, points: ArrayLike) -> Floats:
        """For each of (n, 3) points: its x and y in the picture, and its distance along the axis."""
        x, y, _, distance = (np.asarray(points) @ self.matrix[:, :3].T + self.matrix[:, 3]).T
        return np.column_stack([x / distance, y / distance, distance])

    def rays(self, pixels: ArrayLike) -> Floats:
        """The directions in which (..., 2) points of the picture lie."""
        offsets = (np.asarray(pixels) - np.divide(self.size, 2)) / self.focal_length
        ahead = np.stack([offsets[..., 0], np.ones(offsets.shape[:-1]), -offsets[..., 1]], axis=-1)
        return apply(turn("z", self.heading) @ turn("x", -self.pitch), ahead)

    def ground(self, pixels: ArrayLike, reach: float) -> Floats:
        """The x and y at which (n, 2) points of the picture meet the ground, or give up at `reach`."""
        rays = self.rays(pixels)
        lengths = np.minimum(self.position[2] / np.maximum(-rays[:, 2], 1e-9), reach)
        return np.asarray(self.position[:2] + rays[:, :2] * lengths[:, None])
