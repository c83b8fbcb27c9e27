"""Smooth and irregular outlines."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometry
from goldseed.synth.regions import largest
from goldseed.synth.scenes.engine.camera import Size


def towards(angle: float) -> Floats:
    """The unit vector at an angle in degrees, clockwise from x."""
    return np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])


def frame(size: Size, margin: float = 0.0) -> Geometry:
    """A picture's rectangle, less a margin."""
    return shapely.box(margin, margin, size[0] - margin, size[1] - margin)


def centre_of(geometry: Geometry) -> Floats:
    return np.array(geometry.centroid.coords[0])


def oval(centre: ArrayLike, radii: ArrayLike, angle: float = 0.0) -> Geometry:
    (left, top), (right, bottom) = np.subtract(centre, radii), np.add(centre, radii)
    return geo.ellipse((left, top, right, bottom), angle)


def curve(points: ArrayLike, steps: int = 8) -> Floats:
    """A smooth path through points, which may have any number of columns."""
    knots = np.asarray(points, dtype=float)
    spline = CubicSpline(range(len(knots)), knots)
    return np.asarray(spline(np.linspace(0, len(knots) - 1, steps * len(knots))))


def loop(points: ArrayLike, steps: int = 8) -> Geometry:
    """The polygon within a smooth closed curve through points."""
    knots = np.asarray(points, dtype=float)
    spline = CubicSpline(range(len(knots) + 1), np.vstack([knots, knots[:1]]), bc_type="periodic")
    return geo.repair(shapely.Polygon(spline(np.arange(steps * len(knots)) / steps)))


def blob(
    rng: np.random.Generator, centre: ArrayLike, radii: ArrayLike, roughness: float = 0.15, lobes: int = 9
) -> Geometry:
    """An oval at any angle, whose radius strays by up to `roughness` of itself at each of its lobes."""
    rim = np.array([towards(360 * lobe / lobes) for lobe in range(lobes)]) * np.asarray(radii)
    rim *= 1 + rng.uniform(-roughness, roughness, (lobes, 1))
    return largest(loop(geo.turn(rim, rng.uniform(0, 360), (0, 0)) + np.asarray(centre)))


def meander(rng: np.random.Generator, start: ArrayLike, angle: float, length: float, wander: float) -> Floats:
    """A smooth path that sets off at an angle, and turns by about `wander` degrees at each of five bends."""
    steps = [towards(heading) * length / 5 for heading in angle + rng.normal(0, wander, 5).cumsum()]
    return curve(np.cumsum([np.asarray(start, dtype=float), *steps], axis=0), 4)


def limb(joints: ArrayLike) -> Geometry:
    """The shape that a disc sweeps as it passes through (x, y, radius) joints."""
    rows = np.asarray(joints, dtype=float)
    discs = shapely.buffer(shapely.points(rows[:, :2]), rows[:, 2], quad_segs=5)
    return shapely.union_all([shapely.MultiPolygon(pair).convex_hull for pair in pairwise(discs)])


def ripple(rng: np.random.Generator, points: Floats, wavelength: float, height: float) -> Floats:
    """Points moved by a few waves that run in random directions. Near points move together."""
    directions = np.array([towards(angle) for angle in rng.uniform(0, 360, 6)])
    phases = geo.product(points, directions.T) * math.tau / (wavelength * rng.uniform(0.7, 1.4, 6))
    heights = height * np.sin(phases + rng.uniform(0, math.tau, 6))
    return points + geo.product(heights, directions[:, ::-1] * (1, -1))


def ragged(rng: np.random.Generator, geometry: Geometry, wavelength: float, height: float) -> Geometry:
    """A geometry with a rippled edge."""
    fine = geometry.segmentize(wavelength / 6)
    return geo.repair(shapely.transform(fine, lambda points: ripple(rng, points, wavelength, height)))


def is_apart(geometry: Geometry, others: Iterable[Geometry], gap: float) -> bool:
    return not any(geometry.dwithin(other, gap) for other in others)
