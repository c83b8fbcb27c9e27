"""A city bus of any length."""

from __future__ import annotations

from functools import cache, partial

from goldseed.synth.scenes.engine.mesh import BACK, FLANKS, FRONT, Material, Mesh
from goldseed.synth.scenes.engine.solids import block, hull, rounded
from goldseed.synth.scenes.engine.textures import Canvas, Span, Tint, about, divide
from goldseed.synth.scenes.models.surfaces import IRON, RUBBER
from goldseed.synth.scenes.models.vehicles.parts import (
    AMBER,
    GLASS,
    HEADLAMP,
    PAINT,
    TAIL_LAMP,
    TRIM,
    arches,
    mirrored_box,
    mirrors,
    number_plate,
    painted_panel,
    wheels_on,
)

_HALF_WIDTH, _HEIGHT, _WINDOWS = 1.25, 3.0, (1.35, 2.5)


def _axles(length: float) -> Span:
    return 3.0 - length / 2, length / 2 - 2.5


def _flank(length: float, doors: bool, canvas: Canvas) -> None:
    canvas.box(canvas.u, (_WINDOWS[1], _HEIGHT), "#e9e9e6")
    canvas.box(canvas.u, (0, 0.45), Tint(0.6))
    canvas.box(canvas.u, (1.08, 1.2), "#e9e9e6")
    glazing = about(0, length - 0.5)
    canvas.box(glazing, _WINDOWS, TRIM, 0.1)
    for pane in divide(glazing, round(length / 1.45), 0.14):
        canvas.gradient(pane, (_WINDOWS[0] + 0.07, _WINDOWS[1] - 0.07), "#26323c", "#61798a")
        for seat in divide(pane, 2, 0.35):
            canvas.box(seat, (_WINDOWS[0] + 0.07, 1.72), "#2f4a7a", 0.06)
    for x in (length / 2 - 1.1, -0.4) if doors else ():
        canvas.box(about(x, 1.3), (0.4, _WINDOWS[1]), TRIM)
        for leaf in divide(about(x, 1.24), 2, 0.12):
            canvas.gradient(leaf, (0.55, _WINDOWS[1] - 0.1), "#26323c", "#61798a")
    arches(canvas, _axles(length), 0.48)


def _nose(canvas: Canvas) -> None:
    canvas.box(about(0, 2.3), (1.1, 2.88), TRIM, 0.12)
    canvas.gradient(about(0, 2.16), (1.2, 2.42), GLASS, "#61798a")
    canvas.text((0, 2.65), "24  CENTRE", 0.33, AMBER)
    for x in (-0.85, 0.15):
        canvas.line([(x, 1.2), (x + 0.6, 1.62)], TRIM, 0.03)
    canvas.box(canvas.u, (0, 0.5), TRIM)
    mirrored_box(canvas, (0.68, 1.12), (0.66, 0.86), HEADLAMP)
    number_plate(canvas, 0.58)


def _tail(canvas: Canvas) -> None:
    canvas.box(about(0, 2.1), (1.7, 2.85), TRIM, 0.1)
    canvas.gradient(about(0, 1.96), (1.77, 2.45), GLASS, "#61798a")
    canvas.text((0.55, 2.66), "24", 0.34, AMBER)
    for slat in divide((0.95, 1.5), 5, 0.06):
        canvas.box(about(0, 1.4), slat, Tint(0.45))
    canvas.box(canvas.u, (0, 0.55), TRIM)
    mirrored_box(canvas, (0.92, 1.13), (0.8, 1.25), TAIL_LAMP)
    mirrored_box(canvas, (0.92, 1.13), (1.28, 1.45), AMBER)
    number_plate(canvas, 0.72)


def _shell(length: float) -> Mesh:
    nose, across, top = length / 2, about(0, 2 * _HALF_WIDTH), _HEIGHT
    outline = [(-nose, 0.32), (nose, 0.3), (nose, 1.2), (nose - 0.18, top), (0.05 - nose, top)]
    shell = hull(rounded(outline, 0.22), _HALF_WIDTH, 0.12, Material("#dfe0de", gloss=0.4))
    for side, doors in zip(FLANKS, (True, False), strict=True):
        flank = painted_panel(partial(_flank, length, doors), about(0, length), top, 512)
        shell = shell.decal(flank, side)
    face, tail = (painted_panel(paint, across, top) for paint in (_nose, _tail))
    return shell.decal(face, FRONT).decal(tail, BACK)


@cache
def bus(length: float) -> Mesh:
    nose, roof = length / 2, _HEIGHT - 0.05
    cooler = rounded([(0, roof), (2.6, roof), (2.3, roof + 0.3), (0.1, roof + 0.3)], 0.1)
    return Mesh.join([
        _shell(length),
        hull(cooler, 0.85, 0.08, PAINT),
        *(block(about(x, 0.8), about(0, 0.7), (roof, roof + 0.1), IRON) for x in (-1.3, 1.6 - nose)),
        *wheels_on(_axles(length), _HALF_WIDTH, 0.48),
        *mirrors(nose - 0.1, _HALF_WIDTH, 2.2, 0.45, RUBBER),
    ])  # fmt: skip
