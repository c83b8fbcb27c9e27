"""A lake with inlets, among fields and forest, from orbit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometry, is_one_ring
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import eased, largest
from goldseed.synth.scenes.chance import persist, pick
from goldseed.synth.scenes.flat.outlines import (
    blob,
    centre_of,
    frame,
    is_apart,
    limb,
    meander,
    ragged,
    towards,
)
from goldseed.synth.scenes.flat.painter import Layer, blurred, painted, ramp, slope_light
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (1024, 768)
WATER, CLOUD_SHADOW = Label("water", type=ShapeType.POLYGON), lookalike("cloud shadow", ShapeType.POLYGON)

_MOST_OF_HULL, _LEAST_IN_INLETS = 0.62, 0.24
"""Shares of area, so that neither a loop round everything nor the basin alone comes near the lake."""
_WIDEST_INLET = 90
_BASIN = (0, 0.25, 0.55, 0.8, 1), (60, 105, 80, 32, 9)
"""Shares of the way up the main valley, and its half width at each."""
_SUN, _CLOUD_OFFSET = 225.0, (-62.0, -54.0)
_CROPS = ("#6f7f48", "#8a8c58", "#a89a6c", "#55703e", "#7c6c50", "#b3a880", "#47623c", "#5e7448")
_FOREST, _CONIFERS = "#31462c", "#21393a"
_DEEP, _SHALLOW, _SILT = "#1d3844", "#3a5c56", "#626c50"


def lake(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """One "water" outline a picture, without islands. Its inlets hold a quarter of its area or more.

    The shadows of clouds are lookalikes. Forest is as dark as the deep water, and silt as pale as fields.
    """
    return album(names, SIZE, (_shot(rng) for _ in names), (WATER, CLOUD_SHADOW))


def _shot(rng: np.random.Generator) -> Shot:
    water = persist(lambda: _water(rng))
    shadows = [persist(lambda: _cloud_shadow(rng, water)) for _ in range(2)]
    shapes = [Shape.polygon(water, WATER.name)]
    shapes += [Shape.polygon(shadow, CLOUD_SHADOW.name) for shadow in shadows]
    return painted(rng, SIZE, partial(_paint, water, shadows), shapes)


def _water(rng: np.random.Generator) -> Geometry | None:
    """A drowned valley that winds across the picture, with side valleys on alternate banks."""
    heading = pick(rng, (0, 180)) + rng.uniform(-22, 22)
    course = meander(rng, (0, 0), heading, rng.uniform(720, 800), 19)
    course += np.divide(SIZE, 2) - course.mean(axis=0)
    basin = limb(np.column_stack([course, np.interp(np.linspace(0, 1, len(course)), *_BASIN)]))
    mouths = np.linspace(0.1, 0.66, pick(rng, (5, 6))) * len(course)
    inlets = [
        arm
        for number, mouth in enumerate(mouths.astype(int))
        for arm in _inlet(rng, course[mouth], heading + (-1) ** number * (115 - 11 * number))
    ]
    whole = eased(shapely.union_all([basin, *inlets]), -9)
    if not is_one_ring(whole):
        return None
    shore = largest(ragged(rng, ragged(rng, whole, 85, 3.4), 28, 1.1)).simplify(0.3)
    in_inlets = 1 - eased(shore, _WIDEST_INLET / 2).area / shore.area
    winding = shore.area <= _MOST_OF_HULL * shore.convex_hull.area and in_inlets >= _LEAST_IN_INLETS
    return shore if winding and frame(SIZE, 16).contains(shore) else None


def _inlet(rng: np.random.Generator, start: Floats, angle: float) -> Iterator[Geometry]:
    """A side valley, from the middle of the main one, and its fork."""
    valley = meander(rng, start, angle, rng.uniform(190, 310), 15)
    yield limb(np.column_stack([valley, np.linspace(44, 7, len(valley))]))
    fork = meander(rng, valley[len(valley) * 3 // 5], angle + pick(rng, (-55, 55)), rng.uniform(45, 80), 12)
    yield limb(np.column_stack([fork, np.linspace(16, 6, len(fork))]))


def _cloud_shadow(rng: np.random.Generator, water: Geometry) -> Geometry | None:
    shadow = largest(ragged(rng, blob(rng, rng.uniform(0, SIZE), (52, 34), 0.3), 30, 2))
    clear = is_apart(water, (shadow, geo.shifted(shadow, *_CLOUD_OFFSET)), 22)
    return shadow if clear and frame(SIZE).contains(shadow) else None


def _paint(water: Geometry, shadows: Sequence[Geometry], view: Layer) -> None:
    _paint_fields(view)
    _paint_forest(view, water)
    _paint_roads(view, water)
    view.light(0.55 * slope_light(blurred(24 * view.noise(190, octaves=4), 2), _SUN))
    view.within(water.buffer(2.5), soft=1).fill("#a39c7c", 0.3).stain("#a39c7c", 60, 0.8)
    _paint_water(view.within(water), water)
    for shadow in shadows:
        view.within(shadow, soft=3).fill(_DEEP, 0.6).light(-0.2)
    for shadow in shadows:
        cloud = view.within(geo.shifted(shadow, *_CLOUD_OFFSET), soft=7)
        cloud.fill("#f4f5f6", ramp(cloud.stencil + 0.14 * cloud.noise(14), 0.15, 0.9)).mottle(16, 0.03)
    view.fill("#8c9498", 0.07).soften(0.5).grain(0.009)


def _paint_fields(view: Layer) -> None:
    rng = view.rng
    view.fill(_CROPS[0])
    for estate in shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(view.scatter(22)))):
        for field in _divided(rng, estate.intersection(frame(SIZE, -5)), rng.uniform(0, 90)):
            crop = view.within(field).fill(view.inks(_CROPS, 1, 0.1)[0])
            crop.light(-0.3 * ramp(crop.depth(), 2, 0))
    view.mottle(40, 0.035).mottle(3, 0.03)


def _divided(rng: np.random.Generator, land: Geometry, angle: float) -> Iterator[Geometry]:
    """Land cut one way and then the other, until the pieces are the size of fields."""
    if land.area < rng.uniform(1500, 7000):
        yield land
        return
    x, y = centre_of(land) + rng.uniform(-8, 8, 2) + 1000 * towards(angle)
    half = geo.box((x - 1000, y - 1000, x + 1000, y + 1000), angle)
    for part in (land.intersection(half), land.difference(half)):
        yield from _divided(rng, geo.areal(part), angle + 90)


def _paint_forest(view: Layer, water: Geometry) -> None:
    by_the_shore = blurred(view.cover(water), 26)
    wooded = ramp(view.noise(170, octaves=5) + 1.6 * by_the_shore, 0.12, 0.22)
    view.fill(_FOREST, wooded).fill(_CONIFERS, wooded * ramp(view.noise(120), -0.5, 0.4))
    view.light(wooded * (0.13 * view.noise(3, octaves=2) + 0.08 * view.noise(50)))


def _paint_roads(view: Layer, water: Geometry) -> None:
    rng = view.rng
    ring = largest(ragged(rng, water.convex_hull.buffer(26), 260, 7)).exterior
    junctions = shapely.get_coordinates(ring.interpolate(rng.random(5), normalized=True))
    bearings = np.degrees(np.arctan2(*(junctions - centre_of(water)).T[::-1]))
    spokes = [
        meander(rng, start, bearing, 420, 14) for start, bearing in zip(junctions, bearings, strict=True)
    ]
    for roads in ([shapely.get_coordinates(ring)], spokes):
        view.strokes(roads, "#b5ae9c", opacity=0.85)
    houses = np.repeat(junctions, 45, axis=0) + rng.normal(0, 13, (45 * len(junctions), 2))
    view.flecks(houses, view.inks(("#c9c4b8", "#a8705a", "#8c8c8c"), len(houses)), 2)


def _paint_water(surface: Layer, water: Geometry) -> None:
    depth = blurred(surface.depth(), 3)
    surface.fill(_SHALLOW).fill(_DEEP, ramp(depth + 5 * surface.noise(60), 0, 42))
    x, y = centre_of(water)
    upstream = np.hypot(surface.x - x, surface.y - y) + 45 * surface.noise(150)
    surface.fill(_SILT, 0.8 * ramp(upstream, 190, 430))
    surface.stain("#3c5640", 90, 0.3, stretch=2).mottle(3, 0.012, stretch=4)
