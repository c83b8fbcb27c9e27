"""The colours of a slide's two stains, estimated from its pixels as QuPath's "Auto" button does."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Floats
from goldseed.gold.settings.qupath import Stain, Stains
from goldseed.gold.source import Rgb

DEFAULT_H_DAB = Stains(
    "H-DAB default",
    (Stain("Hematoxylin", (0.65111, 0.70119, 0.29049)), Stain("DAB", (0.26917, 0.56824, 0.77759))),
)
PIXEL_NOISE = 0.06
"""Three standard deviations of a faint pixel's colour, in a JPEG of quality 80."""

_FAINTEST, _DARKEST = 0.05, 1.0
"""Optical densities: the least in each channel, and the most in all three together."""
_EXTREMES = np.array([[0.005, 0.015], [0.985, 0.995]])
"""QuPath takes the one pixel at the 1st and 99th percentile of hue. The mean of those around is steadier."""
_FEWEST = 1000


def vectors_of(stains: Stains) -> Floats:
    """The first two stains' vectors, each of length 1."""
    return _unit(np.array([stain.vector for stain in stains.stains[:2]]))


def stain_distance(first: Stains, second: Stains) -> float:
    """The largest difference in any component of their two vectors."""
    return float(np.abs(vectors_of(first) - vectors_of(second)).max())


def estimate_error(estimate: Stains, reference: Stains) -> float:
    """As `stain_distance`, but forgiving the noise of the one pixel that QuPath takes each vector from.

    That pixel is chosen by its hue within the plane of the two stains, so its noise lies across that plane.
    """
    found, right = vectors_of(estimate), vectors_of(reference)
    normal = _unit(np.cross(right[:1], right[1:]).astype(float))
    noise = np.clip(found @ normal.T, -PIXEL_NOISE, PIXEL_NOISE)
    return float(np.abs(_unit(found - noise * normal) - right).max())


def optical_density(picture: Rgb | Floats, background: tuple[float, float, float]) -> Floats:
    return np.asarray(np.maximum(-np.log10(np.maximum(picture, 1) / np.array(background)), 0))


def estimate_h_dab(picture: Rgb) -> Stains:
    """Haematoxylin and DAB against a white background, by Macenko's method: the extremes of hue."""
    from scipy.ndimage import uniform_filter

    smooth = uniform_filter(uniform_filter(picture.astype(float), (3, 3, 1)), (3, 3, 1))
    density = optical_density(smooth, DEFAULT_H_DAB.background).reshape(-1, 3)
    density = density[(density.min(axis=1) >= _FAINTEST) & (np.linalg.norm(density, axis=1) <= _DARKEST)]
    if len(density) < _FEWEST:
        raise InputError("the region holds too little stain", "Draw it on nuclei and on DAB.")
    _, second, first = np.linalg.eigh(np.cov(density.T)).eigenvectors.T
    hue = np.arctan2(density @ second, np.abs(density @ first))
    bands = np.quantile(hue, _EXTREMES)
    ends = _unit(np.array([_unit(density[(low <= hue) & (hue <= high)]).mean(axis=0) for low, high in bands]))
    blue, brown = sorted(ends.round(5).tolist(), key=lambda vector: vector[2])
    return Stains("H-DAB estimated", (Stain("Hematoxylin", tuple(blue)), Stain("DAB", tuple(brown))))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
