"""A bottle on a kitchen table, with a long shadow as dark as its glass.

Lengths here are decimetres: the renderer's shadows are made for things of a metre or more.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.scenes.chance import pick
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import Light
from goldseed.synth.scenes.engine.mesh import Material, Mesh, Thing, shift
from goldseed.synth.scenes.engine.solids import block, column, patches, wrapped
from goldseed.synth.scenes.engine.textures import Canvas, Point, Texture, Tint, about, divide, texture
from goldseed.synth.scenes.pictures import Shot, album, lookalike, shoot

SIZE = (960, 720)
BOTTLE, SHADOW = Label("bottle", type=ShapeType.POLYGON), lookalike("shadow", ShapeType.POLYGON)
_WINDOW_LIGHT = Light(38, (1.5, 1.32, 1.05), (0.3, 0.31, 0.35), (0.5, 0.42, 0.34), visibility=1e4)
_PAPER, _LABEL, _CAP_HEIGHT, _FACETS = "#e9dcbc", (0.4, 1.25), 0.2, 48


class Bottle(NamedTuple):
    contents: str
    glass: str
    trim: str
    profile: tuple[Point, ...]
    """Heights, each with its radius."""


_LONG_NECKED = ((0, 0.36), (0.08, 0.42), (1.4, 0.42), (1.9, 0.19), (2.6, 0.14))
_SHOULDERED = ((0, 0.38), (0.06, 0.42), (1.65, 0.42), (2.05, 0.16), (2.6, 0.15))
_WAISTED = ((0, 0.4), (0.1, 0.47), (1.3, 0.47), (1.55, 0.36), (1.8, 0.39), (2.2, 0.17), (2.5, 0.16))
_BOTTLES = (
    Bottle("Cider", "#5a3416", "#a8281e", _LONG_NECKED),
    Bottle("Olive Oil", "#4a4418", "#27502e", _SHOULDERED),
    Bottle("Syrup", "#66381c", "#27436e", _WAISTED),
)


def bottle(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """One "bottle" outline a picture. What shows of its "shadow" is a lookalike."""
    return album(names, SIZE, (_shot(rng) for _ in names), (BOTTLE, SHADOW))


def _shot(rng: np.random.Generator) -> Shot:
    side = pick(rng, (-1, 1))
    light = replace(_WINDOW_LIGHT, elevation=rng.uniform(31, 35), azimuth=270 - side * rng.uniform(42, 56))
    camera = Camera(SIZE, (0, -7.1, rng.uniform(5.9, 6.2)), 0, 33, rng.uniform(38, 46))
    x, y = side * rng.uniform(-2.1, 0.9), rng.uniform(-0.9, 0.5)
    thing = Thing(_model(pick(rng, _BOTTLES)), shift(x, y, heading=-90 + rng.uniform(-15, 15)))
    room = Thing(_kitchen(), shift(rng.uniform(-2, 2), heading=rng.uniform(-14, 14)))
    cloth = Thing(_tea_towel(), shift(x - side * rng.uniform(0.2, 0.9), y + 0.6, heading=rng.uniform(15, 75)))
    scene = SceneBuilder(camera, [room, cloth])
    outline = scene.put(Subject(thing, BOTTLE.name)).outline()
    shadow = SceneBuilder(camera).put(Subject(_flattened(thing, light), SHADOW.name)).outline()
    shapes = (
        Shape.polygon(outline, BOTTLE.name),
        Shape.polygon(largest(shadow.difference(outline)), SHADOW.name),
    )
    return shoot(rng, scene, light, 16, shapes)


def _flattened(thing: Thing, light: Light) -> Thing:
    """A thing pressed onto the ground along the sun's rays: the shape of its shadow."""
    x, y, z = light.to_sun
    press = np.array([[1, 0, -x / z, 0], [0, 1, -y / z, 0], [0, 0, 0, 0], [0, 0, 0, 1]])
    return replace(thing, pose=press @ thing.pose)


def _glass_and_label(design: Bottle, canvas: Canvas) -> None:
    canvas.gradient(canvas.u, canvas.v, design.glass, "#7c6234", steps=48)
    for u, width in ((-0.3, 0.07), (-0.21, 0.025), (0.42, 0.03)):  # a window, mirrored
        canvas.box(about(u, width), (0.12, canvas.v[1]), "#b9ab92")
    canvas.box(canvas.u, _LABEL, _PAPER)
    for v in _LABEL:
        canvas.box(canvas.u, about(v, 0.07), design.trim)
    canvas.oval(about(0, 0.62), about(0.98, 0.3), design.trim)
    canvas.text((0, 0.98), "ORLA", 0.17, _PAPER)
    canvas.text((0, 0.7), design.contents, 0.16, "#2a2018")
    canvas.text((0, 0.54), "750 ml", 0.08, "#2a2018", bold=False)
    canvas.mottle(0.5, 0.03, stretch=0.2)


@cache
def _model(design: Bottle) -> Mesh:
    heights, radii = zip(*design.profile, strict=True)
    levels, girth = np.linspace(0, heights[-1], 56), 2 * np.pi * max(radii)
    surface = Texture(partial(_glass_and_label, design), about(0, girth), (0, heights[-1]), 512)
    skin = Material(texture=surface, gloss=1)
    sections = np.column_stack([levels, PchipInterpolator(heights, radii)(levels)])
    body = column(sections.tolist(), skin, _FACETS)
    rim = radii[-1] + 0.025
    cap = [(-_CAP_HEIGHT, rim), (0.01 - _CAP_HEIGHT, rim), (0.02, rim), (0.04, rim - 0.02), (0.04, 0.01)]
    lid = column(cap, Material(design.trim, gloss=0.8), _FACETS).at(z=heights[-1])
    return Mesh.join([wrapped(body, skin, girth), lid])


@texture((0, 12), (0, 6), 1024)
def _boards(canvas: Canvas) -> None:
    canvas.fill(Tint(0.35))
    for board in divide(canvas.v, 5, 0.025):
        canvas.box(canvas.u, board, Tint(canvas.rng.uniform(0.7, 0.92)))
    canvas.mottle(0.07, 0.07, stretch=30)
    canvas.mottle(1.5, 0.05, stretch=4)


@texture((0, 4), (0, 4), 256)
def _tiles(canvas: Canvas) -> None:
    canvas.fill("#a09a8c")
    for u in divide(canvas.u, 4, 0.04):
        for v in divide(canvas.v, 4, 0.04):
            canvas.box(u, v, pick(canvas.rng, (_PAPER, _PAPER, "#dcd4bc", "#6c7448")), 0.04)


@texture((0, 0.8), (0, 0.8), 128)
def _checks(canvas: Canvas) -> None:
    canvas.fill("#d9d0b8")
    canvas.box(canvas.u, (0, 0.25), "#a8705c")
    canvas.box((0, 0.25), canvas.v, "#a8705c")
    canvas.box((0, 0.25), (0, 0.25), "#7c3a2c")
    canvas.mottle(0.01, 0.05)


@cache
def _kitchen() -> Mesh:
    table = patches([(about(0, 30), (-10, 4.2))], -0.004, Material("#b08454", _boards, gloss=0.2))
    return Mesh.join([table, block(about(0, 30), (4.2, 4.4), (0, 8), Material(texture=_tiles, gloss=0.4))])


@cache
def _tea_towel() -> Mesh:
    return patches([(about(0, 3.2), about(0, 2.4))], -0.002, Material(texture=_checks))
