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
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import sunshine
from goldseed.synth.scenes.engine.mesh import Mesh, Thing, shift
from goldseed.synth.scenes.engine.solids import patches
from goldseed.synth.scenes.models import town
from goldseed.synth.scenes.models.surfaces import PAVING
from goldseed.synth.scenes.pictures import Shot, album, shoot
from goldseed.synth.scenes.sites import EVERYWHERE, ground_colours, terrace, tree_at
from goldseed.synth.scenes.traffic import OCCLUDED

SIZE = (960, 640)
_OUTFITS = tuple(replace(outfit, sides=14) for outfit in OUTFITS)
_PASSERS_BY, _CROWD = 5, 10
_SMALLEST, _REACH = 70, 40
_FURNITURE: tuple[Callable[[], Mesh], ...] = (
    town.litter_bin,
    town.bench,
    partial(town.hedge, 1.8, 0.95),
    partial(town.hedge, 2.6, 0.85),
    partial(town.hoarding, 1.3, 1.1),
)


def passers_by(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Five "person" boxes a picture. Two or three are plainly `occluded`, and the others not at all.

    Furniture stands behind and beside the unhidden ones too, so that its nearness gives nothing away.
    """
    label = Label("person", type=ShapeType.BOX, attributes=(OCCLUDED,))
    return album(names, SIZE, (persist(lambda: _passers_by(rng)) for _ in names), (label,))


def _passers_by(rng: np.random.Generator) -> Shot | None:
    stage, hidden = _square(rng, height=rng.uniform(2, 2.8), pitch=7), pick(rng, (2, 3))

    def anywhere() -> Floats:
        y = rng.uniform(7, 12)
        return shift(y * rng.uniform(-0.36, 0.36), y)

    def joins(occluded: bool) -> bool:
        return stage.audition(lambda: _walker(rng, anywhere(), occluded))

    for _ in range(hidden + 2):
        furniture = Thing(pick(rng, _FURNITURE)(), anywhere() @ shift(heading=rng.uniform(-115, -65)))
        stage.admit_scenery(furniture)
    # The first to arrive has only furniture to hide behind.
    if not all(map(joins, [True] * 2 + [False] * (_PASSERS_BY - hidden) + [True] * (hidden - 2))):
        return None
    shapes = [shape.but(attributes={OCCLUDED.name: shape.occluded}) for shape in stage.shapes()]
    return shoot(rng, stage, sunshine(rng), _REACH, shapes)


def crowd(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Ten people close together, of whom six are plainly hidden by others.

    Each has a "person" box round what shows, with its own `group` from 1 to 10.
    """
    label = Label("person", type=ShapeType.BOX)
    return album(names, SIZE, (persist(lambda: _crowd(rng)) for _ in names), (label,))


def _crowd(rng: np.random.Generator) -> Shot | None:
    stage = _square(rng, height=rng.uniform(2.3, 2.7), pitch=10)

    def in_front() -> Subject:
        return _walker(rng, shift(rng.uniform(-2.1, 2.1), rng.uniform(6.2, 7.4)), occluded=False)

    def behind() -> Subject:
        return _walker(rng, shift(rng.uniform(-2.6, 2.6), rng.uniform(7.2, 10)), occluded=True)

    if not all(stage.audition(propose) for propose in [in_front] * 4 + [behind] * (_CROWD - 4)):
        return None
    shapes = [shape.but(group=number) for number, shape in enumerate(stage.shapes(), 1)]
    return shoot(rng, stage, sunshine(rng), _REACH, shapes)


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
