"""Town roads, each made for one difficulty: cars cut by the edge, surfaces, and whole buildings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import ImageColor

from goldseed.gold import masks
from goldseed.gold.geometry import Floats, is_one_ring, polygons_of
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.cast import road_user
from goldseed.synth.scenes.chance import either_way, persist, pick
from goldseed.synth.scenes.engine.boxes import slices
from goldseed.synth.scenes.engine.builder import SceneBuilder, Sighting, Subject, survey
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import daylight, sunshine
from goldseed.synth.scenes.engine.mesh import Thing, shift
from goldseed.synth.scenes.engine.solids import patches
from goldseed.synth.scenes.engine.textures import divide
from goldseed.synth.scenes.models.surfaces import ASPHALT, GRASS, PAVING
from goldseed.synth.scenes.pictures import IGNORE, Shot, album, lookalike, shoot
from goldseed.synth.scenes.sites import (
    EVERYWHERE,
    KERB,
    LANE,
    PAVEMENT,
    Street,
    street_ground,
    terrace,
    tree_at,
)

SIZE = (960, 640)
CAR, PERSON = (Label(name, type=ShapeType.BOX) for name in ("car", "person"))
BUILDING = Label("building", type=ShapeType.POLYGON)
SURFACES = tuple(
    Label(name, colour, ShapeType.MASK, exclusive=True)
    for name, colour in {"road": "#804080", "sidewalk": "#f423e8", "background": "#4682b4"}.items()
)

_SMALLEST = 48
_CARS_PER_PICTURE = 4
_LEAST_SURFACE, _LEAST_BUILDING = 0.14, 0.025
"""Shares of the picture."""
_SPECK = 12
"""In square pixels."""


def edge_traffic(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Streets with four "car" boxes each. The picture's edge cuts one or two, and stays clear of the rest.

    Most pictures also hold a bus or a truck, which is a lookalike.
    """
    labels = CAR, lookalike("bus", ShapeType.BOX), lookalike("truck", ShapeType.BOX)
    return album(names, SIZE, (persist(lambda: _traffic(rng)) for _ in names), labels)


def _traffic(rng: np.random.Generator) -> Shot | None:
    street = Street.at_random(rng)
    scene = SceneBuilder(street.camera(rng, SIZE, crowd=6), street.scenery, _SMALLEST)

    def joins(label: str, cut: bool) -> bool:
        return scene.admit_any(lambda: _plain(rng, label, street.spot(rng, label, scene.camera, 3), cut))

    cut = pick(rng, (1, 1, 2))
    if not all(joins(CAR.name, number < cut) for number in range(_CARS_PER_PICTURE)):
        return None
    joins(pick(rng, ("bus", "truck")), cut=False)
    _add_extras(rng, street, scene, ["person"] * 6)
    return shoot(rng, scene, daylight(rng), street.reach, scene.shapes())


def _plain(rng: np.random.Generator, label: str, pose: Floats, cut: bool) -> Subject:
    return replace(road_user(rng, label, pose), attributes={}, cut=cut)


def _add_extras(rng: np.random.Generator, street: Street, scene: SceneBuilder, labels: Sequence[str]) -> None:
    """Road users that get no gold, where they have room and hide nothing that does."""
    for label in labels:
        scene.admit_scenery(road_user(rng, label, street.spot(rng, label, scene.camera, 6)).thing)


def street_surfaces(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Sunlit streets, each tiled exactly by three masks: "road", "sidewalk" and "background".

    Markings are road and kerbs are sidewalk. Whatever stands on either is background.
    """
    return album(names, SIZE, (persist(lambda: _surfaces(rng)) for _ in names), SURFACES)


def _surfaces(rng: np.random.Generator) -> Shot | None:
    street, side = Street.laid_out(rng, 2, pick(rng, (17.0, 22.0))), pick(rng, (-1, 1))
    # From the road or the pavement, and along the street or across it, so that neither has a usual place.
    beyond_kerb = rng.uniform(-3.5, PAVEMENT - 0.8)
    position = side * (street.kerb + beyond_kerb), rng.uniform(-3, 1), rng.uniform(2.6, 5)
    heading = side * (9 * beyond_kerb + rng.uniform(-28, 28))
    camera = Camera(SIZE, position, heading, rng.uniform(7, 20), 62)
    scene = SceneBuilder(camera, [*street.scenery, *_repairs(rng, street)])
    _add_extras(rng, street, scene, ["car"] * 4 + ["person"] * 3)
    seen = survey(scene, ("road", "sidewalk"))
    road, sidewalk = (_pixels_of(kind, seen) for kind in ("road", "sidewalk"))
    if min(road.mean(), sidewalk.mean()) < _LEAST_SURFACE:
        return None
    parts = zip(SURFACES, (road, sidewalk, ~(road | sidewalk)), strict=True)
    shapes = [Shape(ShapeType.MASK, masks.trace(mask), label.name) for label, mask in parts]
    return shoot(rng, scene, sunshine(rng), street.reach, shapes)


def _repairs(rng: np.random.Generator, street: Street) -> Iterator[Thing]:
    """Stretches of asphalt and of paving in one colour, half way between those of road and pavement."""
    colours = street.scenery[0].colours
    between = np.mean([ImageColor.getrgb(colours[name]) for name in ("asphalt", "paving")], axis=0)
    worn = dict.fromkeys(("asphalt", "paving"), "#" + between.astype(np.uint8).tobytes().hex())
    for side in (-1, 1):
        stretches = divide((rng.uniform(1, 5), 70), 10)[::2]
        lane = side * 0.1, side * LANE
        footway = side * (street.kerb + 0.25), side * (street.kerb + PAVEMENT)
        asphalt = patches([(lane, y) for y in stretches], 0.005, ASPHALT)
        slabs = patches([(footway, y) for y in stretches], KERB + 0.005, PAVING)
        yield from (Thing(asphalt, colours=worn, kind="road"), Thing(slabs, colours=worn, kind="sidewalk"))


def _pixels_of(kind: str, sightings: Sequence[Sighting]) -> masks.Mask:
    mask = np.zeros(SIZE[::-1], bool)
    for seen in sightings:
        mask[slices(seen.window)] |= seen.mask & (seen.subject.label == kind)
    return mask


def city_blocks(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Views across a road: two "car" boxes, two "person" boxes, and two to four "building" outlines.

    The buildings stand apart, and each shows in one piece. Slivers of others are ignore regions.
    """
    return album(names, SIZE, (persist(lambda: _block(rng)) for _ in names), (CAR, PERSON, BUILDING, IGNORE))


def _block(rng: np.random.Generator) -> Shot | None:
    street = Street(4, pick(rng, (42.0, 50.0, 58.0)), ())
    position = street.kerb + rng.uniform(15, 18), 50, rng.uniform(4, 5.5)
    camera = Camera(SIZE, position, 90 + either_way(rng, 4, 22), rng.uniform(-2, 1), 60)
    scene = SceneBuilder(camera, _detached_buildings(rng, street), _SMALLEST)

    def driver() -> Subject:
        side = pick(rng, (-1, 1))
        x = side * LANE * pick(rng, (0.5, 1.5))
        return _plain(rng, CAR.name, shift(x, rng.uniform(28, 72), 0, 90 * side), cut=False)

    def walker() -> Subject:
        pose = shift(street.kerb + rng.uniform(0.5, 4), rng.uniform(36, 64), KERB, rng.uniform(0, 360))
        return _plain(rng, PERSON.name, pose, cut=False)

    if not all(scene.admit_any(propose) for propose in (driver, driver, walker, walker)):
        return None
    outlines = [shape for seen in survey(scene, (BUILDING.name,)) if (shape := _building(seen))]
    buildings = [shape.geometry for shape in outlines if shape.label == BUILDING.name]
    if not 2 <= len(buildings) <= 4 or not all(map(is_one_ring, buildings)):
        return None
    return shoot(rng, scene, daylight(rng), 90, [*scene.shapes(), *outlines])


def _detached_buildings(rng: np.random.Generator, street: Street) -> Iterator[Thing]:
    """A road whose far side has buildings, with a park behind them."""
    front = -street.kerb - PAVEMENT
    yield from street_ground(rng, street.lanes, street.crossing)
    yield from terrace(rng, shift(front, rng.uniform(-8, 4)), 110, tallest=3, gap=rng.uniform(5, 8))
    yield Thing(patches([((EVERYWHERE[0], front - 3), EVERYWHERE)], KERB + 0.02, GRASS))
    for y in np.arange(-20, 120, 3.5).tolist():
        yield tree_at(rng, front - rng.uniform(17, 34), y)


def _building(sighting: Sighting) -> Shape | None:
    shape = sighting.shape(outline=True)
    parts = [part for part in polygons_of(shape.geometry) if part.area > _SPECK] if shape else []
    if not (shape and parts):
        return None
    outline = parts[0] if len(parts) == 1 else shape.geometry
    is_large = outline.area >= _LEAST_BUILDING * np.prod(SIZE)
    return Shape.polygon(outline, BUILDING.name if is_large else IGNORE.name)
