"""A motorway whose signs run from large to a dozen pixels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from goldseed.gold.labels import Label
from goldseed.gold.shapes import ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.cast import road_user
from goldseed.synth.scenes.chance import persist, pick
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import sunshine
from goldseed.synth.scenes.engine.mesh import Material, Mesh, Thing, shift
from goldseed.synth.scenes.engine.solids import ball, block, patches
from goldseed.synth.scenes.engine.textures import Span, about
from goldseed.synth.scenes.models import signs
from goldseed.synth.scenes.models.signs import Design
from goldseed.synth.scenes.models.surfaces import ASPHALT, GRASS, ROAD_PAINT, STEEL
from goldseed.synth.scenes.pictures import IGNORE, Shot, album, lookalike, shoot
from goldseed.synth.scenes.sites import ground_colours, tree_at

SIZE = (1920, 1080)
SIGN, BILLBOARD = Label("sign", type=ShapeType.BOX), lookalike("billboard", ShapeType.BOX)

_LANE, _LENGTH = 3.7, (-10.0, 1500.0)
_OURS, _THEIRS = (-5.55, 5.55), (-20.65, -9.55)
"""The two carriageways, of three lanes each."""
_MEDIAN, _VERGE = (-8.0, -7.1), (9.3, 13.0)
_GANTRY_HEIGHT, _GANTRY_SPAN = 7.0, 16.0
_GANTRIES = (42, 55), (150, 190)
"""How far off each may stand."""
_ROADSIDE_SIGNS = {(38, 75): 2, (20, 29): 4, (13, 19): 4}
"""How many there are, by the pixels along their longer side."""
_TOO_SMALL = (6, 8)


def highway(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Fourteen "sign" boxes a picture, round the plate alone. At least eight are under 32 pixels a side.

    Billboards are lookalikes, and signs under 10 pixels are ignore regions.
    """
    return album(names, SIZE, (persist(lambda: _shot(rng)) for _ in names), (SIGN, BILLBOARD, IGNORE))


def _shot(rng: np.random.Generator) -> Shot | None:
    camera = Camera(SIZE, (rng.uniform(-2, 2), 0, rng.uniform(3, 4)), rng.uniform(-3, 3), -2, 48)
    near, far = (shift(0.8, rng.uniform(*y), heading=-90) for y in _GANTRIES)
    gantries = (Thing(signs.gantry(_GANTRY_SPAN, _GANTRY_HEIGHT), pose) for pose in (near, far))
    scene = SceneBuilder(camera, [*_landscape(rng), *gantries])
    places = [pose @ shift(y=y) for pose in (near, far) for y in about(0, 6.4)]
    for pose, index in zip(places, rng.permutation(len(signs.OVERHEAD)), strict=True):
        plate = Thing(signs.plate(signs.OVERHEAD[index], _GANTRY_HEIGHT), pose)
        if not scene.admit(Subject(plate, SIGN.name, alone=True, occluded=False)):
            return None
    for design, x in zip(signs.BILLBOARDS, rng.permutation([-28, 23]).tolist(), strict=True):
        _erect(scene, design, BILLBOARD.name, (x, rng.uniform(85, 110), 7.5))
    wanted = [pixels for pixels, count in _ROADSIDE_SIGNS.items() for _ in range(count)]
    if not all(_add_roadside_sign(rng, scene, pixels, SIGN.name) for pixels in wanted):
        return None
    _add_roadside_sign(rng, scene, _TOO_SMALL, IGNORE.name)
    for thing in (*_vehicles(rng), *_woods(rng)):
        scene.admit_scenery(thing)
    return shoot(rng, scene, replace(sunshine(rng), visibility=700), 170, scene.shapes())


def _add_roadside_sign(rng: np.random.Generator, scene: SceneBuilder, pixels: Span, label: str) -> bool:
    for _ in range(30):
        design, x = pick(rng, signs.ROADSIDE), rng.uniform(*pick(rng, (_MEDIAN, _VERGE, _VERGE)))
        distance = scene.camera.focal_length * max(design.size) / rng.uniform(*pixels)
        if _erect(scene, design, label, (x, distance, pick(rng, (2.8, 3.3, 3.8)))):
            return True
    return False


def _erect(scene: SceneBuilder, design: Design, label: str, centre: tuple[float, float, float]) -> bool:
    """Put up a sign, if neither it nor its posts come in the way of another."""
    x, y, height = centre
    pose = shift(x, y, heading=-90)
    posts = Thing(signs.posts(design, height), pose)
    plate = Subject(Thing(signs.plate(design, height), pose), label, alone=True, occluded=False)
    return scene.is_harmless(posts) and scene.admit(plate) and scene.admit_scenery(posts)


@cache
def _carriageways() -> Mesh:
    dashes = [(y, y + 4) for y in np.arange(0, 400, 12.0)]
    lines: list[tuple[Span, Span]] = [(about(x, 0.22), _LENGTH) for x in (*_OURS, *_THEIRS)]
    lines += [
        (about(left + n * _LANE, 0.15), y) for left, _ in (_OURS, _THEIRS) for n in (1, 2) for y in dashes
    ]
    tarmac = [((_OURS[0] - 0.7, _OURS[1] + 2.6), _LENGTH), ((_THEIRS[0] - 2.6, _THEIRS[1] + 0.7), _LENGTH)]
    return Mesh.join([
        patches([(about(0, 4000), _LENGTH)], -0.03, GRASS),
        patches(tarmac, 0, ASPHALT),
        patches(lines, 0.01, ROAD_PAINT),
    ])  # fmt: skip


@cache
def _crash_barrier() -> Mesh:
    posts = [block(about(0, 0.1), about(y, 0.1), (0, 0.6), STEEL) for y in np.arange(4, 200, 4.0)]
    return Mesh.join([block(about(0, 0.14), _LENGTH, (0.45, 0.75), STEEL), *posts])


def _landscape(rng: np.random.Generator) -> Iterator[Thing]:
    yield Thing(_carriageways(), colours=ground_colours(rng))
    for x in (_THEIRS[0] - 2.8, _THEIRS[1] + 0.9, _OURS[0] - 0.9, _OURS[1] + 2.8):
        yield Thing(_crash_barrier(), shift(x))
    for x in np.arange(-900, 900, 190.0).tolist():
        radii = rng.uniform(200, 380), 150, rng.uniform(30, 85)
        yield Thing(ball((x, rng.uniform(1100, 1400), -8), radii, Material("#4c6a48"), sides=28))


def _vehicles(rng: np.random.Generator) -> Iterator[Thing]:
    for _ in range(18):
        (left, _), heading = pick(rng, ((_OURS, 90), (_THEIRS, -90)))
        pose = shift(left + _LANE * pick(rng, (0.5, 1.5, 2.5)), rng.uniform(18, 170), 0, heading)
        yield road_user(rng, pick(rng, ("car", "car", "car", "truck")), pose).thing


def _woods(rng: np.random.Generator) -> Iterator[Thing]:
    for _ in range(130):
        x = pick(rng, (_VERGE[1] + 3 + rng.exponential(14), _THEIRS[0] - 7 - rng.exponential(14)))
        tree = tree_at(rng, x, 35 + 380 * rng.random() ** 1.6)
        # Sunk to its crown, a street tree makes a bush.
        yield replace(tree, pose=tree.pose @ shift(z=-pick(rng, (1, 2, 5.5)), scale=rng.uniform(1.1, 1.5)))
