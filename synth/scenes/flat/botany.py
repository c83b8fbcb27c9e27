"""Fallen leaves with toothed edges, on mossy boards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.scenes.chance import persist
from goldseed.synth.scenes.engine.mesh import unit
from goldseed.synth.scenes.engine.textures import divide
from goldseed.synth.scenes.flat.outlines import curve, frame, is_apart, limb, towards
from goldseed.synth.scenes.flat.painter import Layer, blurred, painted, ramp, slope_light
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (1200, 900)
LEAF, SHADOW = Label("leaf", type=ShapeType.POLYGON), lookalike("shadow", ShapeType.POLYGON)

_TEETH, _TOOTH_DEPTH, _VEINS = 15, 17.0, 8
_REACH = (330, 210)
"""The leaves lie about a ring with these radii, anywhere along it."""
_SUN, _SHADOW_OFFSET = 235.0, (13.0, 18.0)


class Season(NamedTuple):
    blade: str
    blotches: str
    veins: str


_SEASONS = (
    Season("#587444", "#728848", "#a9b87c"),
    Season("#a89650", "#74843e", "#d2c68c"),
    Season("#845a40", "#a07a48", "#c4a478"),
)


class Leaf(NamedTuple):
    blade: Geometry
    midrib: Floats
    veins: Sequence[Floats]

    @property
    def shadow(self) -> Geometry:
        return geo.shifted(self.blade, *_SHADOW_OFFSET)


def leaves(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Three separate "leaf" outlines a picture, each with thirty teeth. Their shadows are lookalikes."""
    return album(names, SIZE, (_shot(rng) for _ in names), (LEAF, SHADOW))


def _shot(rng: np.random.Generator) -> Shot:
    fallen = persist(lambda: _fallen(rng))
    shapes = [Shape.polygon(leaf.blade, LEAF.name) for leaf in fallen]
    shapes += [Shape.polygon(geo.areal(leaf.shadow.difference(leaf.blade)), SHADOW.name) for leaf in fallen]
    return painted(rng, SIZE, partial(_paint, fallen), shapes)


def _fallen(rng: np.random.Generator) -> list[Leaf] | None:
    fallen: list[Leaf] = []
    for bearing in rng.uniform(0, 120) + np.array([0, 120, 240]):
        leaf = _leaf(rng, np.divide(SIZE, 2) + _REACH * towards(bearing) + rng.uniform(-40, 40, 2))
        others = [other.blade for other in fallen]
        if not (frame(SIZE, 25).contains(leaf.blade) and is_apart(leaf.blade, others, 30)):
            return None
        fallen.append(leaf)
    return fallen


def _leaf(rng: np.random.Generator, centre: Floats) -> Leaf:
    """Made along x, from its base at 0 to its tip at 1, and then bent and laid down."""
    length, half_width, fullness = rng.uniform(450, 520), rng.uniform(115, 145), rng.uniform(0.68, 0.9)
    bend, angle = rng.uniform(-110, 110), rng.uniform(0, 360)

    def margin(along: Floats, side: int) -> Floats:
        width = np.sin(np.pi * along**fullness).clip(0) ** 0.8 * (1 - 0.35 * along**4)
        return np.column_stack([along * length, side * half_width * width])

    def laid(points: Floats) -> Floats:
        x, y = points.T
        bent = np.column_stack([x - length / 2, y + bend * (x / length - 0.5) ** 2])
        return np.asarray(geo.turn(bent, angle, (0, 0)) + centre)

    left, right = (_toothed(rng, margin(np.linspace(0, 1, 200, dtype=float), side), side) for side in (-1, 1))
    veins = [
        laid(curve([(start * length, 0), (start * length + 45, 0.5 * end[1]), end], 4))
        for side in (-1, 1)
        for start in np.linspace(0.03, 0.76, _VEINS) + rng.uniform(-0.015, 0.015, _VEINS)
        for end in margin(np.array([start + 0.19]), side)
    ]
    blade = largest(geo.repair(shapely.Polygon(laid(np.vstack([left, right[-2:0:-1]])))))
    return Leaf(blade, laid(np.linspace((0, 0), (length, 0), 24, dtype=float)), veins)


def _toothed(rng: np.random.Generator, margin: Floats, side: int) -> Floats:
    """A smooth margin with saw teeth that lean towards the tip."""
    line = shapely.LineString(margin)
    notches = np.linspace(0.1, 0.95, _TEETH + 1) + rng.uniform(-0.007, 0.007, _TEETH + 1)
    stations = [(share, 0.0) for share in np.linspace(0, notches[0], 5)]
    for start, stop in pairwise(notches):
        depth = _TOOTH_DEPTH * rng.uniform(0.8, 1.15) * min(1.0, 0.55 + 2 * (1 - stop))
        stations += [
            (start + 0.45 * (stop - start), 0.68 * depth),
            (start + 0.95 * (stop - start), depth),
            (stop, 0.0),
        ]
    shares, heights = np.array([*stations, (1.0, 0.0)]).T
    here, ahead = (
        shapely.get_coordinates(line.interpolate(shares + step, normalized=True)) for step in (0, 1e-3)
    )
    return np.asarray(here + heights[:, None] * unit(ahead - here)[:, ::-1] * (-side, side))


def _paint(fallen: Sequence[Leaf], ground: Layer) -> None:
    _paint_boards(ground)
    for leaf, season in zip(fallen, ground.rng.permutation(len(_SEASONS)), strict=True):
        ground.within(leaf.shadow, soft=5).light(-0.5)
        _paint_leaf(ground.within(leaf.blade), leaf, _SEASONS[season])
    ground.light(0.08 * ground.noise(420, octaves=2)).vignette(0.25).soften(0.6).grain(0.01)


def _paint_boards(ground: Layer) -> None:
    rng = ground.rng
    ground.fill("#1e1a14")
    for top, bottom in divide((-rng.uniform(0, 120), SIZE[1] + 60), 5, 9):
        board = ground.within(shapely.box(-9, top, SIZE[0] + 9, bottom))
        rings = np.sin(board.y / 2.6 + 5 * board.noise(60, stretch=7, octaves=2))
        board.fill(board.inks(("#8a7452", "#86765c"), 1, 0.1)[0]).stain("#7c5430", 70, 0.9, stretch=6)
        board.light(0.07 * rings).mottle(3, 0.08, stretch=24).light(-0.3 * ramp(board.depth(), 5, 0))
    moss = ramp(ground.noise(210, octaves=5) + 0.3 * ground.noise(4), 0.35, 1.1)
    ground.fill("#5c7632", 0.9 * moss).light(0.2 * moss * ground.noise(3, octaves=2))
    litter, inks = ground.scatter(260), ground.inks(("#3c2e1c", "#b09a58", "#8c5230"), 260)
    ground.flecks(litter, inks, rng.integers(2, 7, 260))
    starts = ground.scatter(40)
    needles = np.stack([starts, starts + rng.normal(0, 40, starts.shape)], axis=1)
    ground.strokes(needles, ground.inks(("#a8783a", "#5a3c20"), len(needles)), 2)


def _paint_leaf(blade: Layer, leaf: Leaf, season: Season) -> None:
    rng = blade.rng
    ribs = blade.cover(shapely.MultiLineString([leaf.midrib, *leaf.veins]).buffer(2, quad_segs=2))
    blade.fill(season.blade).stain(season.blotches, 110, 0.85).mottle(4, 0.035)
    network = shapely.voronoi_polygons(shapely.multipoints(blade.scatter(1100)), only_edges=True)
    blade.strokes(shapely.get_coordinates(network).reshape(-1, 2, 2), season.veins, opacity=0.16)
    blade.strokes(leaf.veins, season.veins, 2, 0.7)
    taper = np.linspace(4.5, 1, len(leaf.midrib))
    blade.within(limb(np.column_stack([leaf.midrib, taper]))).fill(season.veins, 0.9)
    blade.flecks(blade.scatter(26), "#4a3018", rng.integers(2, 8, 26), opacity=0.55)
    relief = 0.25 * blade.dome(60) - 22 * blurred(ribs, 7) + 7 * blade.noise(150, octaves=1)
    blade.light(0.55 * slope_light(relief, _SUN) + 0.16 * ramp(blade.depth(), 3, 1))
