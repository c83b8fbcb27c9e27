"""What vehicles have in common: paint, wheels, mirrors, lamps and plates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from goldseed.synth.scenes.engine.mesh import FLANKS, Material, Mesh, turn
from goldseed.synth.scenes.engine.solids import ball, column
from goldseed.synth.scenes.engine.textures import Canvas, Span, Texture, about, texture
from goldseed.synth.scenes.models.surfaces import RUBBER

PAINT = Material(gloss=1.0, name="paint")
GLASS, GLASS_TOP, TRIM = "#1b242c", "#4a5c6b", "#1c1d1f"
HEADLAMP, TAIL_LAMP, AMBER, _PLATE = "#f4f6f0", "#c4161c", "#ffae1a", "#ecebe0"


def painted_panel(paint: Callable[[Canvas], None], u: Span, height: float, detail: int = 128) -> Material:
    return Material(texture=Texture(paint, u, (0, height + 0.1), detail), gloss=1.0, name="paint")


@texture((-1, 1), (-1, 1), 64)
def _wheel_face(canvas: Canvas) -> None:
    canvas.fill("#202022")
    canvas.disc((0, 0), 0.66, "#c3c6ca")
    for angle in np.linspace(0, 2 * np.pi, 5, endpoint=False):
        canvas.disc((0.4 * np.cos(angle), 0.4 * np.sin(angle)), 0.16, "#2c2d30")


_WHEEL_FACE = Material(texture=_wheel_face)


def wheels_on(axles: Sequence[float], half_width: float, radius: float) -> Iterator[Mesh]:
    tyre = column([(-0.36, 0.88), (-0.28, 1), (0.28, 1), (0.36, 0.88)], RUBBER, sides=14)
    wheel = tyre.moved(turn("x", 90)).decal(_WHEEL_FACE, *FLANKS, within=20)
    wheel = wheel.moved(np.diag([radius, radius, radius, 1]))
    for x in axles:
        for side in (-1, 1):
            yield wheel.at(x, side * (half_width + 0.02 - 0.36 * radius), radius)


def mirrors(x: float, half_width: float, z: float, height: float, material: Material) -> Iterator[Mesh]:
    for side in (-1, 1):
        yield ball((x, side * (half_width + 0.05), z), (0.06, 0.11, height / 2), material, sides=6)


def mirrored_box(canvas: Canvas, u: Span, v: Span, ink: str, radius: float = 0.04) -> None:
    """A box and its mirror image."""
    canvas.box(u, v, ink, radius)
    canvas.box((-u[1], -u[0]), v, ink, radius)


def number_plate(canvas: Canvas, z: float) -> None:
    canvas.box(about(0, 0.5), about(z, 0.12), _PLATE)
    canvas.text((0, z), "GS 482", 0.11, TRIM)


def arches(canvas: Canvas, axles: Sequence[float], radius: float) -> None:
    for x in axles:
        canvas.disc((x, radius), 1.2 * radius, "#101011")
