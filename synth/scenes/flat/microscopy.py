"""Living cells under phase contrast, where a cell is about as grey as the dish."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometry, shifted
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import eased, largest
from goldseed.synth.scenes.chance import persist
from goldseed.synth.scenes.flat.outlines import blob, centre_of, frame, is_apart, ripple, towards
from goldseed.synth.scenes.flat.painter import Layer, blurred, painted, ramp, slope_light
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (900, 700)
CELL, DEBRIS = Label("cell", type=ShapeType.POLYGON), lookalike("debris", ShapeType.POLYGON)

_COLONIES = (6, 5, 4, 3, 2, 1, 1, 1, 1)
"""The number of cells in each."""
_RADIUS, _SPACING, _DEBRIS = 45.0, (58.0, 70.0), 9
_MEDIUM = "#8b908c"


def cells(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Twenty-four "cell" outlines a picture, of which twenty share a border with another.

    They do not overlap, and none reaches the edge. Specks of debris are lookalikes.
    """
    return album(names, SIZE, (persist(lambda: _shot(rng)) for _ in names), (CELL, DEBRIS))


def _shot(rng: np.random.Generator) -> Shot | None:
    outlines: list[Geometry] = []
    for count in _COLONIES:
        colony = persist(partial(_colony, rng, count))
        if not _settle(rng, colony, outlines):
            return None
    taken = list(outlines)
    for _ in range(_DEBRIS):
        _settle(rng, [blob(rng, (0, 0), rng.uniform(4, 11, 2), 0.4)], taken)
    debris = taken[len(outlines) :]
    shapes = [Shape.polygon(outline, CELL.name) for outline in outlines]
    shapes += [Shape.polygon(speck, DEBRIS.name) for speck in debris]
    return painted(rng, SIZE, partial(_paint, outlines, debris), shapes)


def _settle(rng: np.random.Generator, group: Sequence[Geometry], placed: list[Geometry]) -> bool:
    """Add outlines that lie about the origin to those already placed, if there is room for them somewhere."""
    hull = shapely.GeometryCollection(list(group)).convex_hull
    for x, y in rng.uniform(0, SIZE, (60, 2)).tolist():
        moved = shifted(hull, x, y)
        if frame(SIZE, 12).contains(moved) and is_apart(moved, placed, 14):
            placed += (shifted(outline, x, y) for outline in group)
            return True
    return False


def _colony(rng: np.random.Generator, count: int) -> list[Geometry] | None:
    """Cells that press on each other, each kept to the ground that is nearest its own middle."""
    centres = _huddle(rng, count)
    sites = shapely.multipoints(centres)
    grounds = shapely.voronoi_polygons(sites, extend_to=frame((0, 0), -500), ordered=True)
    bodies = [blob(rng, centre, _RADIUS * rng.uniform((1, 0.75), (1.3, 1)), 0.16) for centre in centres]
    if count > 1:
        bodies = list(shapely.intersection(bodies, shapely.get_parts(grounds)))
    rounded = shapely.segmentize([largest(eased(body, 9)) for body in bodies], 4)
    bent = shapely.transform(rounded, lambda points: ripple(rng, points, 90, 1.6))
    shared = [
        sum(cell.exterior.intersection(other.buffer(0.3)).length for other in bent if other is not cell)
        for cell in bent
    ]
    return list(bent) if count == 1 or min(shared) > _RADIUS / 2 else None


def _huddle(rng: np.random.Generator, count: int) -> Floats:
    centres = np.zeros((1, 2))
    while len(centres) < count:
        newcomer = rng.choice(centres) + rng.uniform(*_SPACING) * towards(rng.uniform(0, 360))
        if np.linalg.norm(centres - newcomer, axis=1).min() >= _SPACING[0]:
            centres = np.vstack([centres, newcomer])
    return np.asarray(centres - centres.mean(axis=0))


def _paint(outlines: Sequence[Geometry], debris: Sequence[Geometry], dish: Layer) -> None:
    rng = dish.rng
    dish.fill(_MEDIUM).mottle(5, 0.016)
    for x, y in dish.scatter(7):  # dust in the optics, far out of focus
        dish.within(shapely.Point(x, y).buffer(rng.uniform(14, 30)).exterior.buffer(3), soft=3).light(-0.07)
    matter = dish.cover(shapely.union_all([*outlines, *debris]))
    dish.light((1 - matter) * blurred(matter, 4) * (1.0 + 0.25 * dish.noise(45)))
    for outline in outlines:
        _paint_cell(dish.within(outline), outline)
    for speck in debris:
        dish.within(speck).light(-0.35).mottle(3, 0.25)
    dish.flecks(dish.scatter(120), "#4c504c", rng.integers(1, 4, 120), opacity=0.5)
    dish.light(0.07 * dish.noise(520, octaves=2)).vignette(0.3).soften(0.8).grain(0.014)


def _paint_cell(cell: Layer, outline: Geometry) -> None:
    rng, depth = cell.rng, cell.depth()
    cell.light(rng.uniform(-0.1, 0.05) + 0.16 * slope_light(cell.dome(16), 225))
    cell.light(-0.2 * ramp(depth, 8, 2) + 0.5 * ramp(depth, 2.2, 0.8)).mottle(9, 0.035)
    middle = centre_of(outline) + rng.uniform(-5, 5, 2)
    granules = middle + rng.normal(0, 17, (70, 2))
    cell.flecks(granules, cell.inks(("#4a4e4a", "#4a4e4a", "#c4c8c2"), 70), rng.integers(1, 4, 70), 0.6)
    nucleus = blob(rng, middle, rng.uniform((14, 11), (18, 14)), 0.06)
    cell.within(nucleus.buffer(2), soft=1.2).fill("#a4a9a4", 0.7)
    inside = cell.within(nucleus, soft=0.7).fill("#6c716d").mottle(4, 0.06)
    inside.flecks(middle + rng.normal(0, 4.5, (2, 2)), "#383b38", 4)
