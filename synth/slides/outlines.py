"""Organic outlines, in microns."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import ArrayLike

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Floats, Geometries, Geometry, areal, product, repair
from goldseed.synth.regions import eased, largest

_SHEARS = 6


def parts(geometry: Geometry | Geometries) -> Geometries:
    """The polygons in a geometry or in an array of them."""
    pieces = shapely.get_parts(shapely.get_parts(geometry))
    is_polygon = shapely.get_type_id(pieces) == shapely.GeometryType.POLYGON
    return np.asarray(pieces[is_polygon & ~shapely.is_empty(pieces)])


def rounded(geometry: Geometry, radius: float) -> Geometry:
    """A geometry without the corners and necks that a disc cannot enter."""
    return areal(eased(geometry, radius))


def sheared(rng: np.random.Generator, points: Floats, wavelength: float, strength: float) -> Floats:
    """Points moved by waves that run in several directions.

    Each wave is a shear, so areas are kept and outlines do not cross, however strong it is.
    """
    for turn in rng.uniform(0, math.pi) + rng.permutation(_SHEARS) * math.pi / _SHEARS:
        cos, sin = math.cos(turn), math.sin(turn)
        length = wavelength * rng.uniform(0.6, 1.6) / math.tau
        phase = (points[:, 0] * cos + points[:, 1] * sin) / length + rng.uniform(0, math.tau)
        points = points + np.outer(strength * length * np.sin(phase), (-sin, cos))
    return points


def wobbled(rng: np.random.Generator, polygons: Geometries, wavelength: float, strength: float) -> Geometries:
    """Polygons bent together, as by `sheared`. A strength of 0.1 is gentle, and 0.6 contorts them."""
    fine = shapely.segmentize(polygons, wavelength / 7)
    return valid(shapely.transform(fine, lambda points: sheared(rng, points, wavelength, strength)))


def valid(polygons: Geometries) -> Geometries:
    """The same array, with any polygon that crosses itself repaired."""
    for index in np.flatnonzero(~shapely.is_valid(polygons)):
        polygons[index] = repair(polygons[index])
    return polygons


def roughened(rng: np.random.Generator, geometry: Geometry, wavelength: float, strength: float) -> Geometry:
    """A geometry bent at every scale from `wavelength` down to that of a few cells."""
    polygons = parts(geometry)
    while wavelength > 28:
        polygons = wobbled(rng, polygons, wavelength, strength)
        wavelength, strength = wavelength / 2.7, strength * 0.85
    return areal(shapely.union_all(polygons))


def ovals(centres: ArrayLike, radii: ArrayLike, stretches: ArrayLike, angles: ArrayLike) -> Geometries:
    """Ellipses as large as circles of `radii`, `stretches` times as long as wide. Angles are radians."""
    around = np.linspace(0, math.tau, 48, endpoint=False)
    radius, stretch, angle = (np.reshape(values, (-1, 1)) for values in (radii, stretches, angles))
    rim = radius * (np.cos(around) * stretch**0.5 + 1j * np.sin(around) / stretch**0.5) * np.exp(1j * angle)
    return np.asarray(shapely.polygons(np.stack([rim.real, rim.imag], -1) + np.reshape(centres, (-1, 1, 2))))


def blob(
    rng: np.random.Generator,
    centre: ArrayLike,
    radius: float,
    stretch: float = 1.3,
    angle: float | None = None,
    roughness: float = 0.2,
) -> shapely.Polygon:
    """One irregular polygon, as large as a circle of `radius`."""
    [oval] = ovals(centre, radius, stretch, rng.uniform(0, math.pi) if angle is None else angle)
    return largest(roughened(rng, oval, max(2.4 * radius, 50), roughness))


def point_in(rng: np.random.Generator, region: Geometry) -> Floats:
    """A point drawn evenly from a region."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(region.simplify(20)))
    areas = shapely.area(triangles)
    corners = shapely.get_coordinates(triangles[rng.choice(len(areas), p=areas / areas.sum())])[:3]
    # Rounded, since a last digit that differs between processors can decide how an outline is simplified.
    return np.round(product(rng.dirichlet(np.ones(3)), corners), 3)


def tongue(root: ArrayLike, breadth: float, tip: ArrayLike, sharpness: float) -> Geometry:
    """A taper from a disc of radius `breadth` to one of radius `sharpness`."""
    return shapely.union(
        shapely.Point(np.asarray(root)).buffer(breadth), shapely.Point(np.asarray(tip)).buffer(sharpness)
    ).convex_hull


def band(x: Floats, top: Floats, bottom: Floats) -> Geometry:
    """What lies between two curves, given by their heights at each x."""
    return shapely.Polygon(np.r_[np.c_[x, top], np.c_[x, bottom][::-1]])


def undulation(rng: np.random.Generator, x: Floats, wavelength: float) -> Floats:
    """An uneven wave between -1 and 1."""
    lengths, phases = wavelength * rng.uniform(0.7, 1.5, (3, 1)), rng.uniform(0, math.tau, (3, 1))
    return np.asarray(np.sin(math.tau * x / lengths + phases).mean(axis=0))


def spaced(
    rng: np.random.Generator, region: Geometry, most: int, apart: float, others: ArrayLike = ()
) -> Floats:
    """Random points in a region, `apart` from each other and from `others`: as many as fit, up to `most`."""
    corners = np.reshape(region.bounds, (2, 2))
    darts = rng.uniform(corners[0], corners[1], (2000 + 30 * most, 2))
    shapely.prepare(region)
    taken: Floats = np.asarray(others, dtype=float).reshape(-1, 2)
    start = len(taken)
    for dart in darts[shapely.contains_xy(region, darts)]:
        if len(taken) - start == most:
            break
        if not len(taken) or np.hypot(*(taken - dart).T).min() >= apart:
            taken = np.vstack([taken, dart])
    return np.asarray(taken[start:], dtype=float)


class Room:
    """What is still free of a region, as structures are put into it."""

    def __init__(self, rng: np.random.Generator, region: Geometry, gap: float = 60.0) -> None:
        self._rng, self._gap = rng, gap
        self._region, self._free = region, region.simplify(5)

    def take(self, outline: Geometry) -> Geometry:
        """Reserve an outline, and a gap about it. Returns the outline."""
        self._free = self._free.difference(outline.simplify(8).buffer(self._gap, quad_segs=2))
        return outline

    @property
    def free(self) -> Geometry:
        return areal(self._free)

    def spot(self, radius: float, near: Geometry | None = None) -> Floats:
        """The centre of a free circle: in `near`, if it has room for one."""
        centres = self._free.simplify(15).buffer(-radius, quad_segs=2)
        if centres.is_empty:
            raise InputError(
                f"the specimen has no room for a structure {2 * radius:.0f} µm across", "Ask for fewer."
            )
        preferred = centres if near is None else areal(centres.intersection(near))
        return point_in(self._rng, centres if preferred.is_empty else preferred)

    def fit(self, outline: Geometry) -> Geometry:
        """Reserve as much of an outline as is free, in one piece."""
        free = areal(outline.intersection(self._free))
        size = math.sqrt(free.area)
        if free.area < 0.99 * outline.area:
            free = roughened(self._rng, rounded(free, size / 12), min(size / 3, 160), 0.2)
        return self.take(largest(free.intersection(self._region)))

    def blob(
        self, radius: float, stretch: float = 1.3, roughness: float = 0.2, near: Geometry | None = None
    ) -> Geometry:
        """Reserve a blob somewhere free."""
        return self.fit(blob(self._rng, self.spot(radius, near), radius, stretch, roughness=roughness))


def without(region: Geometry, others: Iterable[Geometry]) -> Geometry:
    return areal(region.difference(shapely.union_all(list(others))))
