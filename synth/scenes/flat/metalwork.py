"""Brushed steel plates on an inspection bench, with scratches, dents and harmless marks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold import masks
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import eased
from goldseed.synth.scenes.chance import persist, pick
from goldseed.synth.scenes.engine.mesh import unit
from goldseed.synth.scenes.flat.lettering import TextLine
from goldseed.synth.scenes.flat.outlines import blob, is_apart, limb, meander, oval, towards
from goldseed.synth.scenes.flat.painter import Layer, blurred, painted, slope_light
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (900, 700)
DEFECT = Label("defect", type=ShapeType.MASK)
STAIN, HOLE = (lookalike(name, ShapeType.POLYGON) for name in ("stain", "hole"))

SMALL = (320, 240)
SCRATCH = Label(
    "scratch", type=ShapeType.BOX, attributes=(Attribute("severity", "radio", ("minor", "major")),)
)
DENT = Label("dent", type=ShapeType.POLYGON)

_MIDDLE, _LAMP = np.divide(SIZE, 2), 240.0
_SCRATCH_RADII = (6.0, 11.0)
"""At the ends, and half way along."""
_SOLIDITY = (0.35, 0.55)
"""The share of its convex hull that a scratch fills. It is curved, so that a brush must follow it."""
_FURROWS = 220


class Scratch(NamedTuple):
    path: Floats
    outline: Geometry


class MetalPart(NamedTuple):
    plate: Geometry
    holes: Sequence[Geometry]
    number: TextLine
    scratches: Sequence[Scratch]
    dents: Sequence[Geometry]
    stains: Sequence[Geometry]


def metal_parts(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Four separate "defect" masks a picture: two named scratch and two named dent.

    A scratch is curved, and 12 pixels wide or more. Oil stains and drilled holes are lookalikes.
    """
    return album(names, SIZE, (_shot(rng) for _ in names), (DEFECT, STAIN, HOLE))


def small_parts(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Small plates, quick by the hundred: a "scratch" box, major if it is long, and a "dent" polygon each."""
    return album(names, SMALL, (_small_shot(rng) for _ in names), (SCRATCH, DENT))


def _small_shot(rng: np.random.Generator) -> Shot:
    """The scratch keeps to one half of the plate and the dent to the other, so neither needs a search."""
    scratched, dented = rng.permutation([95.0, 225.0])
    severity, length = pick(rng, (("minor", 45), ("major", 90)))
    path = meander(rng, (0, 0), rng.uniform(0, 360), length, 7)
    path += rng.uniform(-10, 10, 2) + np.array([scratched, 112]) - path.mean(axis=0)
    scratch = Scratch(path, shapely.LineString(path).buffer(4, quad_segs=2))
    centre = rng.uniform(-22, 22, 2) + np.array([dented, 112])
    dent = blob(rng, centre, rng.uniform(15, 26, 2), 0.05).simplify(0.5)
    plate = eased(geo.box((22, 22, 298, 218), rng.uniform(-3, 3)), 18)
    number = TextLine(f"PN {rng.integers(1000, 10000)}-B", 14, "VeraBd", (160, 196), 0)
    part = MetalPart(plate, [oval((x, 192), 9) for x in (50, 270)], number, [scratch], [dent], [])
    shapes = [
        Shape.box(scratch.outline.bounds, SCRATCH.name, attributes={"severity": severity}),
        Shape.polygon(dent, DENT.name),
    ]
    return painted(rng, SMALL, partial(_paint, part), shapes)


def _shot(rng: np.random.Generator) -> Shot:
    part = _part(rng)
    shapes = [
        *(_defect(scratch.outline, "scratch") for scratch in part.scratches),
        *(_defect(dent, "dent") for dent in part.dents),
        *(Shape.polygon(stain, STAIN.name) for stain in part.stains),
        *(Shape.polygon(hole, HOLE.name) for hole in part.holes),
    ]
    return painted(rng, SIZE, partial(_paint, part), shapes)


def _defect(outline: Geometry, name: str) -> Shape:
    window = masks.pixel_bounds(outline)
    pixels = masks.trace(masks.rasterise(outline, *window), *window[:2])
    return Shape(ShapeType.MASK, pixels, DEFECT.name, name=name)


def _part(rng: np.random.Generator) -> MetalPart:
    angle = rng.uniform(-5, 5)
    plate, holes = pick(rng, (_cover_plate, _flange))(angle)
    x, y = (_MIDDLE + 235 * towards(angle + 90)).tolist()
    number = TextLine(f"PN {rng.integers(1000, 10000)}-B", 22, "VeraBd", (x, y), angle)
    taken, surface = [*holes, geo.box(number.bounds, angle)], plate.buffer(-22)

    def claim(outline: Geometry) -> Geometry | None:
        if not (surface.contains(outline) and is_apart(outline, taken, 16)):
            return None
        taken.append(outline)
        return outline

    def scratch() -> Scratch | None:
        path = meander(rng, rng.uniform(0, SIZE), rng.uniform(0, 360), rng.uniform(170, 270), 25)
        if not surface.contains(shapely.LineString(path)):
            return None
        radii = np.interp(np.sin(np.linspace(0, np.pi, len(path))), (0, 1), _SCRATCH_RADII)
        outline = limb(np.column_stack([path, radii]))
        is_bowed = _SOLIDITY[0] < outline.area / outline.convex_hull.area < _SOLIDITY[1]
        return Scratch(path, outline) if is_bowed and claim(outline) else None

    def patch(radius: float, roughness: float) -> Geometry:
        return persist(
            lambda: claim(blob(rng, rng.uniform(0, SIZE), radius * rng.uniform(0.75, 1.2, 2), roughness))
        )

    scratches, dents = [persist(scratch) for _ in range(2)], [patch(38, 0.05) for _ in range(2)]
    return MetalPart(plate, holes, number, scratches, dents, [patch(30, 0.4) for _ in range(3)])


def _cover_plate(angle: float) -> tuple[Geometry, list[Geometry]]:
    corners = geo.turn(_MIDDLE + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (325, 220), angle, _MIDDLE)
    slot = limb([(*(_MIDDLE + reach * towards(angle)), 26) for reach in (-70, 70)])
    return eased(geo.box((65, 70, 835, 630), angle), 45), [slot, *(oval(corner, 22) for corner in corners)]


def _flange(angle: float) -> tuple[Geometry, list[Geometry]]:
    bolts = [oval(_MIDDLE + 345 * towards(angle + side), 26) for side in (0, 180)]
    plate = shapely.union_all([oval(_MIDDLE, 315), *(bolt.buffer(52) for bolt in bolts)]).convex_hull
    return plate, [oval(_MIDDLE, 72), *bolts]


def _paint(part: MetalPart, bench: Layer) -> None:
    bench.fill("#45504e").mottle(3, 0.08).mottle(160, 0.06)
    metal = part.plate.difference(shapely.union_all(part.holes))
    bench.within(geo.shifted(metal, 7, 11), soft=6).light(-0.65)
    steel = bench.within(metal)
    _paint_steel(steel)
    part.number.write(steel, "#45484c", wear=0.5)
    for stain in part.stains:
        steel.within(stain, soft=3.5).tint("#e0d8c6")
    for dent in part.dents:
        _paint_dent(steel.within(dent, soft=1.5))
    for scratch in part.scratches:
        _paint_scratch(steel.within(scratch.outline, soft=0.6), scratch.path)
    bench.vignette(0.25).soften(0.55).grain(0.012)


def _paint_steel(steel: Layer) -> None:
    rng = steel.rng
    sheen = np.cos((steel.x + 0.35 * steel.y) / rng.uniform(95, 130) + rng.uniform(0, 6))
    steel.fill("#9a9ea3").light(0.24 * sheen).mottle(1.5, 0.04, stretch=70).mottle(110, 0.025, stretch=2)
    steel.light(0.7 * slope_light(blurred(np.minimum(steel.depth(), 7), 1), _LAMP))


def _paint_dent(dent: Layer) -> None:
    """A hollow, through which the brushing runs on: dark on the lamp's side, and bright on the other."""
    bowl = -0.42 * dent.dome(dent.depth().max()) + 0.7 * dent.noise(26, octaves=2)
    dent.light(0.62 * slope_light(bowl, _LAMP) - 0.07).mottle(2, 0.025)


def _paint_scratch(gouge: Layer, path: Floats) -> None:
    """A band of fine, broken furrows, bright and dark."""
    rng = gouge.rng
    along = unit(np.gradient(path, axis=0))
    places = rng.integers(len(path), size=_FURROWS)
    middles = path[places] + rng.uniform(-1, 1, (_FURROWS, 2)) * _SCRATCH_RADII[1]
    reach = (along[places] + rng.normal(0, 0.04, (_FURROWS, 2))) * rng.uniform(5, 22, (_FURROWS, 1))
    inks = gouge.inks(("#f2f4f6", "#dcdfe2", "#55585c"), _FURROWS, 0.05)
    gouge.light(-0.12).strokes(np.stack([middles - reach, middles + reach], axis=1), inks, opacity=0.8)
