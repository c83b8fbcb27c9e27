"""What a camera trap sees of a wood, by day and by infrared flash."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.scenes.chance import persist, pick
from goldseed.synth.scenes.flat.animals import SPECIES, Animal
from goldseed.synth.scenes.flat.lettering import TextLine
from goldseed.synth.scenes.flat.outlines import frame, is_apart, limb, oval, ragged
from goldseed.synth.scenes.flat.painter import Layer, painted, ramp, slope_light
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (800, 600)
ANIMAL = Label("animal", type=ShapeType.BOX)
ROCK, STUMP = (lookalike(name, ShapeType.BOX) for name in ("rock", "stump"))

_HORIZON, _TREE_LINE, _CAPTION = 190.0, 345.0, 24
"""Rows of the picture. Trees stand behind the tree line, and animals before it."""
_CAMERA_HEIGHT = 1.25
_CUT = (0.55, 0.8)
"""How much of an animal at the edge is in the picture."""
_PROP_OUTLINES = {
    ROCK.name: (
        (-0.26, 0), (-0.24, -0.12), (-0.16, -0.2), (-0.04, -0.24), (0.13, -0.2),
        (0.26, -0.07), (0.21, 0.02), (0, 0.03),
    ),
    STUMP.name: (
        (-0.23, 0), (-0.14, -0.09), (-0.13, -0.39), (0, -0.35), (0.05, -0.45),
        (0.13, -0.37), (0.14, -0.09), (0.23, 0), (0, 0.04),
    ),
}  # fmt: skip
"""In metres, from the foot."""
_LITTER = ("#7a5c38", "#5c452c", "#96784a", "#3e3222", "#6a6a3a", "#a08a5c")
_GREENS = ("#4a6630", "#35502a", "#6c8440", "#26381f", "#8a9c52")
_Rows = TypeVar("_Rows", float, Floats)


class Event(NamedTuple):
    """What set the camera off."""

    animals: int
    night: bool = False
    blurred: bool = False
    at_edge: bool = False


_EVENTS = (
    Event(1, blurred=True), Event(0), Event(1, night=True, at_edge=True), Event(2), Event(0, night=True),
    Event(2, at_edge=True), Event(1, night=True, blurred=True), Event(3), Event(1), Event(0),
    Event(2, night=True), Event(1, blurred=True, at_edge=True), Event(2, blurred=True), Event(0, night=True),
    Event(1, at_edge=True),
)  # fmt: skip
"""Taken in turn, so that even five pictures have every difficulty."""


class Prop(NamedTuple):
    label: str
    outline: Geometry


def camera_traps(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Up to three "animal" boxes a picture, each named for its species and with the attribute "blurred".

    Of every fifteen pictures four are empty, five are at night, four have a blurred animal and four an animal
    cut by the edge. A blurred animal is boxed where it was half way through the exposure. Rocks and stumps
    are lookalikes.
    """
    events = (_EVENTS[number % len(_EVENTS)] for number in rng.permutation(len(names)))
    shots = (persist(partial(_shot, rng, event)) for event in events)
    return album(names, SIZE, shots, (ANIMAL, ROCK, STUMP))


def _pixels_per_metre(row: _Rows) -> _Rows:
    return (row - _HORIZON) / _CAMERA_HEIGHT


def _shot(rng: np.random.Generator, event: Event) -> Shot | None:
    animals: list[Animal] = []
    for number in range(event.animals):
        animal = persist(partial(_animal, rng, event, first=number == 0))
        if not is_apart(animal.outline.envelope, (other.outline.envelope for other in animals), 6):
            return None
        animals.append(animal)
    props = _props(rng, [animal.outline.envelope for animal in animals])
    shapes = [_animal_box(animal, event.blurred and animal is animals[0]) for animal in animals]
    shapes += [_box(prop.outline, prop.label) for prop in props]
    return painted(rng, SIZE, partial(_paint, event, animals, props), shapes)


def _animal_box(animal: Animal, blurred: bool) -> Shape:
    return _box(animal.outline, ANIMAL.name).but(name=animal.species.name, attributes={"blurred": blurred})


def _box(outline: Geometry, label: str) -> Shape:
    return Shape.box(outline.intersection(frame(SIZE)).bounds, label)


def _animal(rng: np.random.Generator, event: Event, *, first: bool) -> Animal | None:
    species, cut = pick(rng, SPECIES), event.at_edge and first
    row = rng.uniform(_TREE_LINE + 75 - 15 * event.animals, 570 - 35 * event.animals)
    x = pick(rng, (0, SIZE[0])) + rng.uniform(-70, 70) if cut else rng.uniform(0, SIZE[0])
    scale = species.height * _pixels_per_metre(row) * rng.uniform(0.75, 0.95) / 100
    stride = rng.uniform(22, 32) if event.blurred and first else rng.uniform(5, 15)
    animal = Animal(species, (x, row), scale, pick(rng, (-1, 1)), stride, rng.uniform(-8, 24))
    if not cut:
        return animal if frame(SIZE, 12).contains(animal.outline) else None
    in_frame = animal.outline.intersection(frame(SIZE)).area / animal.outline.area
    return animal if _CUT[0] <= in_frame <= _CUT[1] else None


def _props(rng: np.random.Generator, boxes: Sequence[Geometry]) -> list[Prop]:
    """Up to three, clear of each other and of some boxes."""
    props: list[Prop] = []
    for label in (ROCK.name, STUMP.name, ROCK.name) * 4:
        prop = _prop(rng, label)
        if len(props) < 3 and is_apart(prop.outline, [*boxes, *(other.outline for other in props)], 10):
            props.append(prop)
    return props


def _prop(rng: np.random.Generator, label: str) -> Prop:
    foot = rng.uniform((40, _TREE_LINE + 10), (SIZE[0] - 40, 550))
    corners = _PROP_OUTLINES[label] + rng.uniform(-0.025, 0.025, (len(_PROP_OUTLINES[label]), 2))
    outline = shapely.Polygon(foot + _pixels_per_metre(foot[1]) * corners)
    return Prop(label, largest(ragged(rng, outline, 22, 0.8)))


def _paint(event: Event, animals: Sequence[Animal], props: Sequence[Prop], view: Layer) -> None:
    _paint_wood(view)
    for prop in props:
        _paint_prop(view, prop)
    if event.night:
        view.light(0.85 * ramp(view.y, _HORIZON, 520) ** 1.3 - 0.85)
    for number, animal in enumerate(animals):
        _paint_animal(view, animal, event.night, running=event.blurred and number == 0)
    _paint_grass(view, view.rng.uniform((0, _TREE_LINE + 60), SIZE, (26, 2)), 0.55 if event.night else 1.0)
    if event.night:
        view.fill(1.45 * (view.pixels @ np.array([0.5, 0.4, 0.1], np.float32))[..., None]).vignette(0.65)
    else:
        view.light(0.22 + 0.2 * np.tanh(2 * view.noise(60, stretch=2.5))).vignette(0.25)
    view.soften(0.7).grain(0.028 if event.night else 0.012)
    _paint_caption(view, event.night)


def _paint_wood(view: Layer) -> None:
    rng = view.rng
    thicket = view.within(frame((SIZE[0], round(_TREE_LINE)))).fill("#34452c").stain("#7c8f68", 60, 0.8)
    stems = np.repeat(thicket.scatter(60)[:, None], 2, axis=1) * (1, 0)
    stems += rng.normal(((0, 0), (0, _TREE_LINE)), 9, stems.shape)
    thicket.strokes(stems, thicket.inks(("#3a3c2c", "#5c6048"), 60), rng.integers(1, 7, 60), 0.8)
    sprays = np.repeat(thicket.scatter(70), 30, axis=0) + rng.normal(0, (20, 9), (2100, 2))
    thicket.flecks(sprays, thicket.inks(_GREENS, len(sprays)), rng.integers(2, 4, len(sprays))).soften(0.9)
    thicket.light(-0.45 * ramp(thicket.y, _HORIZON - 50, _HORIZON + 50))
    ground = ragged(rng, shapely.box(-40, _HORIZON + 50, SIZE[0] + 40, SIZE[1] + 40), 160, 4)
    floor = view.within(ground, soft=5).fill("#5c4a30").mottle(5, 0.16, stretch=2.5)
    fallen = floor.scatter(4200)
    inks, sizes = floor.inks(_LITTER, len(fallen)), rng.uniform(0.008, 0.022, len(fallen))
    floor.flecks(fallen, inks, _pixels_per_metre(fallen[:, 1]) * sizes)
    floor.stain("#506632", 55, 0.6, stretch=4).mottle(3, 0.08)
    for row in np.sort(rng.uniform(_HORIZON + 52, _TREE_LINE, 13)).tolist():
        _paint_tree(view, rng.uniform(0, SIZE[0]), row)
    _paint_grass(view, rng.uniform((0, _HORIZON + 60), (SIZE[0], _TREE_LINE + 50), (70, 2)), 1.0)


def _paint_tree(view: Layer, x: float, row: float) -> None:
    rng = view.rng
    radius = _pixels_per_metre(row) * rng.uniform(0.07, 0.2)
    roots, bole = (x, row, 1.5 * radius), (x, row - 2 * radius, 1.05 * radius)
    middle = x + rng.normal(0, 8), row / 2, radius
    top = x + rng.normal(0, 20), -40, 0.85 * radius
    stem = limb([roots, bole, middle, top])
    trunk = view.within(stem.intersection(frame((SIZE[0], round(row + 0.3 * radius)))), soft=0.6)
    trunk.fill(pick(rng, ("#5c5040", "#6e6654", "#463c30"))).stain("#56643a", 40, 0.5)
    trunk.mottle(16, 0.16, stretch=0.2)
    trunk.light(0.5 * slope_light(trunk.dome(radius), 190)).fill("#6c8060", 0.5 * (_TREE_LINE - row) / 105)
    trunk.light(-0.3 * ramp(trunk.y, row - radius, row))


def _paint_grass(view: Layer, tufts: Floats, brightness: float) -> None:
    rng = view.rng
    roots = np.repeat(tufts, 9, axis=0) + rng.normal(0, (5, 1.5), (9 * len(tufts), 2))
    reach = _pixels_per_metre(roots[:, 1:]) * rng.uniform((-0.07, -0.15), (0.07, -0.05), roots.shape)
    blades = np.stack([roots, roots + reach * (0.3, 0.6), roots + reach], axis=1)
    view.strokes(blades, brightness * view.inks(_GREENS, len(blades)))


def _paint_shadow(view: Layer, outline: Geometry) -> None:
    left, _, right, bottom = outline.bounds
    width = right - left
    view.within(oval(((left + right) / 2, bottom - 4), (0.5 * width, 0.07 * width)), soft=5).light(-0.45)


def _paint_prop(view: Layer, prop: Prop) -> None:
    _paint_shadow(view, prop.outline)
    solid = view.within(prop.outline)
    if prop.label == ROCK.name:
        solid.fill("#807868").stain("#566436", 22, 0.6).mottle(4, 0.08)
    else:
        solid.fill("#70543a").mottle(18, 0.2, stretch=0.15)
    solid.light(0.5 * slope_light(solid.dome(20) + 2.5 * solid.noise(18), 255))


def _paint_animal(view: Layer, animal: Animal, night: bool, running: bool) -> None:
    _paint_shadow(view, animal.outline)
    smear = round(16 * animal.scale) if running else 0
    body = view.within(animal.outline, soft=0.6, margin=smear + 2)
    with body.moving(smear):
        animal.paint(body, night=night)


def _paint_caption(view: Layer, night: bool) -> None:
    rng = view.rng
    hour = pick(rng, (22, 23, 1, 2, 3)) if night else rng.integers(8, 17)
    day, degrees = rng.integers(1, 32), rng.integers(3, 8) if night else rng.integers(10, 15)
    words = f"CAM 04      OCT {day:02}      {hour:02}:{rng.integers(60):02}      {degrees} °C"
    strip = view.within(shapely.box(0, 0, SIZE[0], _CAPTION)).fill("#0c0c0c")
    TextLine(words, 14, "VeraBd", (SIZE[0] / 2, _CAPTION / 2)).write(strip, "#e8e8e8")
