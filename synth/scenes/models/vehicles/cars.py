"""Cars of five builds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import BACK, FLANKS, FRONT, Mesh
from goldseed.synth.scenes.engine.solids import hull, rounded
from goldseed.synth.scenes.engine.textures import Canvas, Span, Tint, about
from goldseed.synth.scenes.models.vehicles.parts import (
    GLASS,
    GLASS_TOP,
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


@dataclass(frozen=True)
class CarBody:
    length: float
    width: float
    waist: float
    """The height at which the windows start."""
    height: float
    cabin: Span
    """Where the rear window and the windscreen meet the waist."""
    roof: Span
    wheel_radius: float = 0.32

    @property
    def axles(self) -> Span:
        return about(0.03, 0.61 * self.length)


CAR_BODIES = (
    CarBody(4.6, 1.8, waist=0.95, height=1.44, cabin=(-1.65, 1.1), roof=(-0.95, 0.3)),  # saloon
    CarBody(4.05, 1.76, waist=0.96, height=1.48, cabin=(-1.95, 1.05), roof=(-1.45, 0.25)),  # hatchback
    CarBody(4.7, 1.8, waist=0.95, height=1.48, cabin=(-2.28, 1.1), roof=(-1.9, 0.32)),  # estate
    CarBody(4.5, 1.88, waist=1.1, height=1.7, cabin=(-2.18, 1.0), roof=(-1.88, 0.38), wheel_radius=0.37),
    CarBody(3.6, 1.66, waist=0.95, height=1.5, cabin=(-1.74, 1.0), roof=(-1.4, 0.3), wheel_radius=0.29),
)


def _flank(body: CarBody, canvas: Canvas) -> None:
    (back, front), (roof_back, roof_front) = body.cabin, body.roof
    sill, lintel, nose = body.waist + 0.03, body.height - 0.1, body.length / 2
    canvas.box(canvas.u, (0, body.waist - 0.18), Tint(0.93))
    canvas.box(canvas.u, (0, 0.45), Tint(0.82))
    canvas.box(canvas.u, (0, 0.27), TRIM)
    windows = [
        (back + 0.35, sill),
        (front - 0.25, sill),
        (roof_front - 0.05, lintel),
        (roof_back + 0.12, lintel),
    ]
    canvas.polygon(rounded(windows, 0.08).tolist(), GLASS)
    pillar = roof_front - 0.62
    for x in (pillar, pillar - 0.95):
        canvas.line([(x + 0.03, sill), (x, lintel)], Tint(0.5), 0.07)
        canvas.box((x + 0.12, x + 0.3), about(body.waist - 0.13, 0.035), Tint(0.5))
    for x in (front - 0.2, pillar, pillar - 0.95):
        canvas.line([(x, 0.3), (x, body.waist)], Tint(0.45), 0.015)
    canvas.box((nose - 0.36, nose), (body.waist - 0.33, body.waist - 0.23), HEADLAMP, 0.04)
    canvas.box((-nose, 0.3 - nose), (body.waist - 0.25, body.waist - 0.12), TAIL_LAMP, 0.04)
    arches(canvas, body.axles, body.wheel_radius)


def _screen(body: CarBody, canvas: Canvas) -> None:
    sill, lintel, half = body.waist + 0.02, body.height - 0.07, body.width / 2
    canvas.gradient(canvas.u, (sill, lintel), GLASS, GLASS_TOP)
    for side in (-1, 1):
        inner_edge = [(side * (half - 0.17), sill), (side * (half - 0.34), lintel)]
        canvas.polygon([*inner_edge, (side * half, lintel), (side * half, sill)], Tint())


def _nose(body: CarBody, canvas: Canvas) -> None:
    lamps = body.waist - 0.36, body.waist - 0.22
    canvas.box(canvas.u, (0, 0.26), TRIM)
    canvas.box(about(0, 1.15), (0.3, 0.43), TRIM, 0.05)
    canvas.box(about(0, 0.74), (lamps[0] - 0.03, lamps[1] - 0.01), TRIM, 0.05)
    mirrored_box(canvas, (0.4, body.width / 2), (lamps[0] - 0.015, lamps[1] + 0.015), TRIM)
    mirrored_box(canvas, (0.43, body.width / 2 - 0.04), lamps, HEADLAMP)
    number_plate(canvas, 0.44)
    _screen(body, canvas)


def _tail(body: CarBody, canvas: Canvas) -> None:
    canvas.box(canvas.u, (0, 0.36), TRIM)
    canvas.box(canvas.u, about(0.55, 0.02), Tint(0.55))
    mirrored_box(canvas, (0.42, body.width / 2), (body.waist - 0.27, body.waist - 0.11), TAIL_LAMP)
    number_plate(canvas, body.waist - 0.27)
    _screen(body, canvas)


def _lower(body: CarBody) -> Mesh:
    nose, half, waist, front = body.length / 2, body.width / 2, body.waist, body.cabin[1]

    def tapering(x: Floats, z: Floats) -> Floats:
        return half * (1 - 0.09 * (x / nose) ** 6)

    underside = [(0.1 - nose, 0.24), (-0.6 * nose, 0.19), (0.6 * nose, 0.19), (nose - 0.05, 0.2)]
    bonnet = [(nose, 0.5), (nose - 0.1, waist - 0.17), (front, waist + 0.01)]
    boot = [(-0.5 * nose, waist + 0.02), (0.06 - nose, waist), (-nose, 0.5)]
    return hull(rounded([*underside, *bonnet, *boot], 0.14), tapering, 0.09, PAINT)


def _cabin(body: CarBody) -> Mesh:
    (back, front), (roof_back, roof_front), waist, top = body.cabin, body.roof, body.waist, body.height

    def leaning_in(x: Floats, z: Floats) -> Floats:
        return body.width / 2 - 0.06 - 0.19 * (z - waist) / (top - waist)

    roof = [(roof_front, top - 0.02), (sum(body.roof) / 2, top + 0.02), (roof_back, top - 0.03)]
    profile = [(back, waist - 0.08), (front + 0.12, waist - 0.08), *roof]
    return hull(rounded(profile, 0.12), leaning_in, 0.06, PAINT)


@cache
def car(body: CarBody) -> Mesh:
    lower, cabin, half = _lower(body), _cabin(body), body.width / 2
    flank = painted_panel(partial(_flank, body), about(0, body.length + 0.1), body.height, 256)
    face, tail = [
        painted_panel(partial(paint, body), about(0, body.width), body.height) for paint in (_nose, _tail)
    ]
    return Mesh.join([
        lower.decal(face, FRONT, within=62).decal(tail, BACK, within=62).decal(flank, *FLANKS),
        cabin.decal(face, FRONT, within=72).decal(tail, BACK, within=72).decal(flank, *FLANKS, within=40),
        *wheels_on(body.axles, half, body.wheel_radius),
        *mirrors(body.cabin[1] - 0.32, half - 0.02, body.waist + 0.07, 0.13, PAINT),
    ])  # fmt: skip
