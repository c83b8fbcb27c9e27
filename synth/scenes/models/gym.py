"""A gym's room and equipment. Equipment faces along x, and takes a colour for "gear"."""

from __future__ import annotations

from functools import cache

import numpy as np

from goldseed.synth.scenes.engine.mesh import FRONT, Material, Mesh
from goldseed.synth.scenes.engine.solids import ball, block, column, hull, patches, rounded, tube
from goldseed.synth.scenes.engine.textures import Canvas, about, divide, texture
from goldseed.synth.scenes.models.surfaces import BRICKWORK, IRON, PLANKS, RUBBER, STEEL

_GEAR, _BEECH = Material(gloss=0.5, name="gear"), Material("#d2ac74", gloss=0.2)


@texture((-0.9, 0.9), (1.5, 3.1), 256)
def _window(canvas: Canvas) -> None:
    canvas.gradient(canvas.u, canvas.v, "#f4f8fa", "#a9cdf0", steps=32)
    for u, v, radius in canvas.rng.uniform((-0.9, 1.4, 0.1), (0.9, 1.8, 0.22), (24, 3)):
        canvas.disc((u, v), radius, "#9cbc88" if radius > 0.16 else "#86aa78")
    for u in np.linspace(*canvas.u, 4):
        canvas.box(about(u, 0.07), canvas.v, "#3a3e42")
    for v in np.linspace(*canvas.v, 3):
        canvas.box(canvas.u, about(v, 0.07), "#3a3e42")


@cache
def room() -> Mesh:
    """A floor before a wall that faces along x. Colours: "floor", "wall" and "gear"."""
    across = about(0, 60)
    window = block((0, 0.04), _window.u, _window.v, IRON).decal(Material(texture=_window), FRONT)
    return Mesh.join([
        patches([((0, 40), across)], 0, PLANKS),
        block((-0.3, 0), across, (0, 12), BRICKWORK),
        block((0, 0.03), across, (0, 0.14), _BEECH),
        block((0, 0.01), across, (1.1, 1.3), _GEAR),
        *(window.at(y=y) for y in np.arange(-16, 17, 3.2)),
    ])  # fmt: skip


@cache
def wall_bars() -> Mesh:
    posts = [block((-0.45, -0.33), about(y, 0.05), (0, 2.5), _BEECH) for y in (-0.45, 0.45)]
    rungs = [tube([(-0.36, -0.45, z), (-0.36, 0.45, z)], 0.018, _BEECH) for z in np.linspace(0.2, 2.4, 14)]
    return Mesh.join([*posts, *rungs])


@cache
def dumbbell_rack() -> Mesh:
    parts = [block((-0.15, 0.15), about(y, 0.05), (0, 0.9), IRON) for y in (-0.7, 0.7)]
    for z in (0.4, 0.8):
        parts.append(block((-0.15, 0.15), about(0, 1.4), (z - 0.04, z), IRON))
        for left, right in divide(about(0, 1.3), 4, 0.06):
            parts.append(tube([(0.08, left, z + 0.07), (0.08, right, z + 0.07)], 0.016, STEEL))
            parts += [
                ball((0.08, y, z + 0.07), (0.07, 0.045, 0.07), _GEAR) for y in (left + 0.04, right - 0.04)
            ]
    return Mesh.join(parts)


@cache
def exercise_ball() -> Mesh:
    return ball((0, 0, 0.33), 0.33, _GEAR, sides=24)


@cache
def weight_bench() -> Mesh:
    pad = hull(rounded([(-0.16, 0.4), (0.16, 0.4), (0.16, 0.49), (-0.16, 0.49)], 0.03), 0.62, 0.02, _GEAR)
    return Mesh.join([pad, *(block(about(0, 0.26), about(y, 0.05), (0, 0.4), STEEL) for y in (-0.48, 0.48))])


@cache
def vaulting_box() -> Mesh:
    tiers = [
        block(about(0, 0.4), about(0, 0.62 - 0.1 * z[0]), z, _BEECH) for z in divide((0, 0.72), 3, 0.012)
    ]
    pad = hull(rounded([(-0.22, 0.71), (0.22, 0.71), (0.22, 0.82), (-0.22, 0.82)], 0.04), 0.31, 0.03, _GEAR)
    return Mesh.join([*tiers, pad, block(about(0, 0.38), about(0, 0.5), (0, 0.72), IRON)])


@cache
def punch_bag() -> Mesh:
    bag = column([(0.75, 0.12), (0.8, 0.19), (1.75, 0.19), (1.8, 0.12)], _GEAR, sides=16)
    return Mesh.join([bag, column([(0, 0.3), (0.16, 0.28), (0.2, 0.05), (0.8, 0.05)], RUBBER, sides=16)])


@cache
def mat() -> Mesh:
    return patches([(about(0, 0.9), about(0, 1.3))], 0.004, Material(name="gear"))
