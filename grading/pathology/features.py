"""QuPath's multiscale features of one channel. Widths are in the channel's own pixels."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from goldseed.gold.geometry import Floats


def reach(sigma: float) -> int:
    """How many pixels around it a feature looks at."""
    return int(4 * sigma) + 1


def _kernel(sigma: float, order: int) -> Floats:
    """A Gaussian density or a derivative of it, sampled, cut at 4 sigma and not scaled to sum to 1."""
    x = np.arange(-int(4 * sigma), int(4 * sigma) + 1)
    density = np.exp(-(x**2) / (2 * sigma**2)) / (sigma * math.sqrt(math.tau))
    return np.asarray(density * (1, -x / sigma**2, (x**2 - sigma**2) / sigma**4)[order])


def _eigenvalues(xx: Floats, xy: Floats, yy: Floats) -> tuple[Floats, Floats]:
    """Of a symmetric matrix at each pixel: the lesser, then the greater."""
    middle, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return middle - spread, middle + spread


class GaussianScale:
    """A channel, seen at one scale."""

    def __init__(self, channel: Floats, sigma_x: float, sigma_y: float) -> None:
        self.channel, self._sigmas = channel, (sigma_x, sigma_y)

    def filtered(self, plane: Floats | None = None, dx: int = 0, dy: int = 0) -> Floats:
        from scipy.ndimage import correlate1d

        across, down = (_kernel(sigma, order) for sigma, order in zip(self._sigmas, (dx, dy), strict=True))
        rows = correlate1d(self.channel if plane is None else plane, across, axis=1, mode="nearest")
        return np.asarray(correlate1d(rows, down, axis=0, mode="nearest"))

    @cached_property
    def hessian(self) -> tuple[Floats, Floats]:
        return _eigenvalues(self.filtered(dx=2), self.filtered(dx=1, dy=1), self.filtered(dy=2))

    @cached_property
    def structure(self) -> tuple[Floats, Floats]:
        from scipy.ndimage import sobel

        dx, dy = (sobel(self.channel, axis, mode="mirror") for axis in (1, 0))
        return _eigenvalues(self.filtered(dx * dx), self.filtered(dx * dy), self.filtered(dy * dy))

    def deviation(self) -> Floats:
        variance: Floats = self.filtered(self.channel**2) - self.filtered() ** 2
        return np.asarray(np.sqrt(np.maximum(variance, 0)))

    def coherence(self) -> Floats:
        least, most = self.structure
        ratio = np.divide(most - least, most + least, out=np.zeros_like(most), where=most + least != 0)
        return np.asarray(ratio**2)


FEATURES: dict[str, Callable[[GaussianScale], Floats]] = {
    "GAUSSIAN": GaussianScale.filtered,
    "WEIGHTED_STD_DEV": GaussianScale.deviation,
    "GRADIENT_MAGNITUDE": lambda scale: np.hypot(scale.filtered(dx=1), scale.filtered(dy=1)),
    "LAPLACIAN": lambda scale: scale.hessian[0] + scale.hessian[1],
    "HESSIAN_DETERMINANT": lambda scale: scale.hessian[0] * scale.hessian[1],
    "HESSIAN_EIGENVALUE_MIN": lambda scale: scale.hessian[0],
    "HESSIAN_EIGENVALUE_MAX": lambda scale: scale.hessian[1],
    "STRUCTURE_TENSOR_EIGENVALUE_MIN": lambda scale: scale.structure[0],
    "STRUCTURE_TENSOR_EIGENVALUE_MAX": lambda scale: scale.structure[1],
    "STRUCTURE_TENSOR_COHERENCE": GaussianScale.coherence,
}
