"""Ways of laying out small structures in a region. Lengths are in microns."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Protocol

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometries, Geometry, areal, as_array
from goldseed.gold.masks import rasterise
from goldseed.synth.slides.outlines import ovals, parts, sheared, valid, wobbled

_OCTAVES = ((1, 0.93), (2.5, 0.35), (6, 0.11))
"""How many times finer each noise in a branching pattern is, and its weight. Their squares sum to 1."""


class Pattern(Protocol):
    def outlines(self, rng: np.random.Generator, region: Geometry, taken: Geometries) -> Geometries:
        """Structures inside a polygon, where earlier patterns have put those that are `taken`."""


def _sites(rng: np.random.Generator, region: Geometry, spacing: float, jitter: float) -> Floats:
    """A jittered hexagonal lattice that covers a region's bounds, with a border."""
    x0, y0, x1, y1 = np.add(region.bounds, np.array([-2, -2, 2, 2]) * spacing)
    x, y = np.meshgrid(np.arange(x0, x1, spacing), np.arange(y0, y1, spacing * math.sqrt(3) / 2))
    x[::2] += spacing / 2
    points = np.c_[x.ravel(), y.ravel()] + rng.uniform(0, spacing, 2)
    return np.asarray(points + rng.normal(0, jitter * spacing, points.shape))


def _clear_of(outlines: Geometries, taken: Geometries) -> Geometries:
    return np.delete(outlines, shapely.STRtree(taken).query(outlines, "intersects")[0])


@dataclass(frozen=True)
class Scattered:
    """Separate, whole ovals: vessels, small glands, concretions."""

    spacing: float
    radius: tuple[float, float]
    stretch: float = 2.0
    """The most by which one is longer than wide."""
    wobble: float = 0.2

    def outlines(self, rng: np.random.Generator, region: Geometry, taken: Geometries) -> Geometries:
        centres = _sites(rng, region, self.spacing, jitter=0.3)
        centres = centres[shapely.contains_xy(region, centres)]
        count, (least, most) = len(centres), self.radius
        radii = least * (most / least) ** rng.random(count) ** 1.5
        shapes = ovals(centres, radii, self.stretch ** rng.random(count), rng.uniform(0, math.pi, count))
        shapes = wobbled(rng, shapes, 2 * (least + most), self.wobble)
        first, second = shapely.STRtree(shapes).query(shapes, "intersects")
        shapes = np.delete(shapes, first[first > second])
        return _clear_of(shapes[shapely.contains(region, shapes)], taken)


@dataclass(frozen=True)
class Packed:
    """Compartments that share walls: fat cells, alveoli, crypts, nests."""

    spacing: float
    wall: tuple[float, float]
    """The thinnest and thickest."""
    rounding: float = 0.2
    """The radius of corners, as a share of the spacing. Narrower compartments vanish."""
    wobble: float = 0.15
    folds: float = 0.0
    """The strength of the small waves that make papillary infoldings."""
    share: float = 1.0
    """Of compartments that are there."""

    def outlines(self, rng: np.random.Generator, region: Geometry, taken: Geometries) -> Geometries:
        cells = self._compartments(rng, region)
        radius = self.rounding * self.spacing
        inset = rng.uniform(*self.wall, len(cells)) / 2 + radius
        shapes = shapely.buffer(shapely.buffer(cells, -inset, quad_segs=2), radius, quad_segs=5)
        shapes = wobbled(rng, parts(shapes), 80, self.folds) if self.folds else shapes
        return _clear_of(parts(shapes), taken)

    def _compartments(self, rng: np.random.Generator, region: Geometry) -> Geometries:
        sites = _sites(rng, region, 0.9 * self.spacing, jitter=0.22)
        sites = sheared(rng, sites[rng.random(len(sites)) < 0.8], 9 * self.spacing, 0.2)
        near = shapely.dwithin(region, shapely.points(sites), 2 * self.spacing)
        cells = parts(shapely.voronoi_polygons(shapely.multipoints(sites[near]), extend_to=region))
        cells = cells[shapely.intersects(region, cells) & (rng.random(len(cells)) < self.share)]
        cells = wobbled(rng, cells, 2 * self.spacing, self.wobble)
        cut = ~shapely.contains(region, cells)
        cells[cut] = shapely.intersection(cells[cut], region.simplify(2))
        return parts(cells)


@dataclass(frozen=True)
class Branching:
    """Irregular islands that merge as their share grows: infiltrating tumour, papillae, sinuses."""

    width: float
    share: float
    """Of the area, before specks and the thinnest parts are smoothed away."""
    margin: float = 0.0
    """How far they keep from the region's edge."""
    channels: bool = False
    """Make winding channels, such as slits between papillae, instead of islands."""

    def outlines(self, rng: np.random.Generator, region: Geometry, taken: Geometries) -> Geometries:
        import cv2

        step = min(self.width / 10, 5.0)
        left, top, right, bottom = np.add(region.bounds, np.array([-3, -3, 3, 3]) * step)
        width, height = math.ceil((right - left) / step), math.ceil((bottom - top) / step)
        inside = rasterise(region, left, top, width, height, step).astype(np.uint8)
        depth = cv2.distanceTransform(inside, cv2.DIST_L2, 5) * step
        chosen = (self._level(rng, width, height, self.width / step) > 0) & (depth > self.margin)
        smooth = cv2.GaussianBlur(chosen.astype(np.uint8) * 255, (0, 0), 1.2) > 115
        return valid(shapely.transform(_traced(smooth), lambda xy: (xy + 0.5) * step + (left, top)))

    def drawn(self, rng: np.random.Generator, region: Geometry) -> Geometry:
        """The islands in a region as one geometry, for specimens whose gold depends on where they lie."""
        return areal(shapely.union_all(self.outlines(rng, region, as_array([]))).simplify(0.4))

    def _level(self, rng: np.random.Generator, width: int, height: int, wavelength: float) -> Floats:
        """A field that is positive on the pattern's share of a grid."""
        field = sum(weight * _noise(rng, width, height, wavelength / finer) for finer, weight in _OCTAVES)
        if self.channels:
            breadth = NormalDist().inv_cdf(0.5 + self.share / 2)
            return np.asarray(breadth * (1 + 0.7 * _noise(rng, width, height, wavelength)) - np.abs(field))
        return np.asarray(field - NormalDist().inv_cdf(1 - self.share))


def _noise(rng: np.random.Generator, width: int, height: int, scale: float) -> Floats:
    """Smooth noise of unit variance, with features about `scale` pixels wide."""
    import cv2

    step = max(scale / 3, 1)
    white = rng.standard_normal((int(height / step) + 16, int(width / step) + 16), dtype=np.float32)
    band = cv2.GaussianBlur(white, (0, 0), 1.2) - 0.8 * cv2.GaussianBlur(white, (0, 0), 2.6)
    field = cv2.resize(band / band.std(), None, fx=step, fy=step, interpolation=cv2.INTER_CUBIC)
    return np.asarray(field[:height, :width])


def _traced(mask: np.typing.NDArray[np.bool_]) -> Geometries:
    """Smooth polygons about a mask's true pixels, in pixel indices. Specks are left out."""
    import cv2

    contours, hierarchy = cv2.findContours(mask.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    rings: dict[int, list[Floats]] = {}
    for index, contour in enumerate(contours):
        parent = hierarchy[0, index, 3]
        if len(contour) >= 12:
            ring = np.mean([np.roll(contour[:, 0], shift, axis=0) for shift in range(-2, 3)], axis=0)
            rings.setdefault(index if parent < 0 else parent, []).append(ring)
    return as_array(shapely.Polygon(shell, holes) for shell, *holes in rings.values())
