"""People in a town square, hidden in part by street furniture or by one another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.gold.labels import Label
from goldseed.gold.shapes import ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.cast import OUTFITS, pedestrian
from goldseed.synth.scenes.chance import either_way, persist, pick
from goldseed.synth.scenes.engine.builder import PLAINLY_HIDDEN, SceneBuilder, Sighting, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import sunshine
from goldseed.synth.scenes.engine.mesh import Mesh, Thing, shift
from goldseed.synth.scenes.engine.solids import patches
from goldseed.synth.scenes.engine.textures import divide
from goldseed.synth.scenes.models import signs, town
from goldseed.synth.scenes.models.surfaces import PAVING
from goldseed.synth.scenes.pictures import Shot, album, shoot
from goldseed.synth.scenes.sites import EVERYWHERE, ground_colours, terrace, tree_at
from goldseed.synth.scenes.traffic import OCCLUDED

SIZE = (960, 640)
_OUTFITS = tuple(replace(outfit, sides=14) for outfit in OUTFITS)
_PASSERS_BY, _CROWD = 5, 10
_SMALLEST, _REACH = 70, 40
_SCREEN_TRIES, _DECOY_TRIES = 80, 8
_LEAST_OF_BOX = (0.88, 0.97)
"""The shares of its width and height that the box of a hidden passer-by keeps."""
_FURNITURE: tuple[Callable[[], Mesh], ...] = (
    town.litter_bin,
    town.bench,
    partial(town.hedge, 1.8, 0.95),
    partial(town.hedge, 2.6, 0.85),
    partial(town.hoarding, 1.3, 1.1),
)


def passers_by(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Five "person" boxes a picture. Two or three are plainly `occluded`, and the others not at all.

    The people are placed before it is drawn who is hidden, and furniture hides neither head nor both feet,
    so a box says nothing of its person. The same furniture stands behind and beside the unhidden ones.
    """
    label = Label("person", type=ShapeType.BOX, attributes=(OCCLUDED,))
    return album(names, SIZE, (persist(lambda: _passers_by(rng)) for _ in names), (label,))


def _passers_by(rng: np.random.Generator) -> Shot | None:
    scene = _square(rng, height=rng.uniform(2, 2.8), pitch=7)
    for lane in divide((-0.4, 0.4), _PASSERS_BY, 0.1):
        y = rng.uniform(7, 11)
        scene.put(_walker(rng, shift(y * rng.uniform(*lane), y), occluded=False))
    people = list(scene.sightings)
    if any(person.occluded or person.whole != scene.clipped(person.whole) for person in people):
        return None
    hidden = rng.permutation(_PASSERS_BY) < pick(rng, (2, 3))
    for number in np.flatnonzero(hidden).tolist():
        if not (screened := _screened(rng, scene, number)):
            return None
        scene = screened
    for number in np.flatnonzero(~hidden).tolist():
        for _ in range(_DECOY_TRIES):
            if scene.admit_scenery(_furniture_by(rng, people[number], rng.uniform(-0.2, 1.2))):
                break
    boxes = scene.shapes()[:_PASSERS_BY]
    shapes = [box.but(attributes={OCCLUDED.name: box.occluded}) for box in boxes]
    return shoot(rng, scene, sunshine(rng), _REACH, shapes)


def _furniture_by(rng: np.random.Generator, person: Sighting, behind: float) -> Thing:
    """Something that stands some metres behind a person, near the camera's line of sight."""
    x, y = person.subject.thing.pose[:2, 3].tolist()
    if rng.random() < 0.5:
        design, height = pick(rng, signs.ROADSIDE), pick(rng, (0.8, 1.0))
        mesh = Mesh.join([signs.plate(design, height), signs.posts(design, height)])
        aside = rng.uniform(-0.5, 0.5)
    else:
        mesh, aside = pick(rng, _FURNITURE)(), rng.uniform(-1.1, 1.1)
    return Thing(mesh, shift(x * (y + behind) / y + aside, y + behind, heading=rng.uniform(-105, -75)))


def _screened(rng: np.random.Generator, scene: SceneBuilder, number: int) -> SceneBuilder | None:
    """The scene with furniture that plainly hides one person, yet hardly changes that person's box."""
    before = scene.sightings[:_PASSERS_BY]
    for _ in range(_SCREEN_TRIES):
        furniture = _furniture_by(rng, before[number], -rng.uniform(0.7, 1.3))
        if not scene.has_room(furniture):
            continue
        trial = scene.copy()
        trial.put(Subject(furniture, "furniture"))
        after = trial.sightings[:_PASSERS_BY]
        affected = [index for index, person in enumerate(after) if person is not before[index]]
        is_plain = PLAINLY_HIDDEN[0] <= after[number].hidden <= PLAINLY_HIDDEN[1]
        if affected == [number] and is_plain and _keeps_box(before[number], after[number]):
            return trial
    return None


def _keeps_box(before: Sighting, after: Sighting) -> bool:
    old, new = (np.ptp(np.reshape(person.bounds() or (0,) * 4, (2, 2)), axis=0) for person in (before, after))
    return bool((new >= old * _LEAST_OF_BOX).all())


def crowd(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Ten people close together, of whom six are plainly hidden by others.

    Each has a "person" box round what shows, with its own `group` from 1 to 10.
    """
    label = Label("person", type=ShapeType.BOX)
    return album(names, SIZE, (persist(lambda: _crowd(rng)) for _ in names), (label,))


def _crowd(rng: np.random.Generator) -> Shot | None:
    scene = _square(rng, height=rng.uniform(2.3, 2.7), pitch=10)

    def in_front() -> Subject:
        return _walker(rng, shift(rng.uniform(-2.1, 2.1), rng.uniform(6.2, 7.4)), occluded=False)

    def behind() -> Subject:
        return _walker(rng, shift(rng.uniform(-2.6, 2.6), rng.uniform(7.2, 10)), occluded=True)

    if not all(scene.admit_any(propose) for propose in [in_front] * 4 + [behind] * (_CROWD - 4)):
        return None
    shapes = [shape.but(group=number) for number, shape in enumerate(scene.shapes(), 1)]
    return shoot(rng, scene, sunshine(rng), _REACH, shapes)


def _walker(rng: np.random.Generator, place: Floats, occluded: bool) -> Subject:
    heading = -90 + either_way(rng, 0, 125)
    return replace(pedestrian(rng, place @ shift(heading=heading), _OUTFITS), occluded=occluded, cut=False)


def _square(rng: np.random.Generator, height: float, pitch: float) -> SceneBuilder:
    return SceneBuilder(Camera(SIZE, (0, 0, height), 0, pitch, 46), _backdrop(rng), _SMALLEST)


def _backdrop(rng: np.random.Generator) -> Iterator[Thing]:
    """Paving, and a row of shops and trees that lies behind everybody."""
    far_side = shift(y=rng.uniform(24, 28), heading=rng.uniform(-18, 18))
    yield Thing(patches([(EVERYWHERE, EVERYWHERE)], 0, PAVING), far_side, ground_colours(rng))
    yield from terrace(rng, far_side @ shift(-rng.uniform(22, 30), heading=-90), 56, tallest=2)
    for x in np.arange(-rng.uniform(12, 18), 14, 6.5).tolist():
        thing = pick(rng, (tree_at(rng, x, -3.5), Thing(town.lamp_post(), shift(x, -3.5, heading=-90))))
        yield replace(thing, pose=far_side @ thing.pose)
