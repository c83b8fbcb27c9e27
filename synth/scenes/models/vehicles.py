"""Cars, buses, trucks and bicycles. Each takes a colour for its material "paint"."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import BACK, FLANKS, FRONT, LEFT, RIGHT, Material, Mesh, turn
from goldseed.synth.scenes.engine.solids import ball, block, column, hull, rounded, tube
from goldseed.synth.scenes.engine.textures import Canvas, Point, Span, Texture, Tint, about, divide, texture
from goldseed.synth.scenes.models.surfaces import IRON, RUBBER, STEEL

PAINT = Material(gloss=1.0, name="paint")
_GLASS, _GLASS_TOP, _TRIM = "#1b242c", "#4a5c6b", "#1c1d1f"
_HEADLAMP, _TAIL_LAMP, _AMBER, _PLATE = "#f4f6f0", "#c4161c", "#ffae1a", "#ecebe0"


def _panel(paint: Callable[[Canvas], None], u: Span, height: float, detail: int = 128) -> Material:
    return Material(texture=Texture(paint, u, (0, height + 0.1), detail), gloss=1.0, name="paint")


@texture((-1, 1), (-1, 1), 64)
def _wheel_face(canvas: Canvas) -> None:
    canvas.fill("#202022")
    canvas.disc((0, 0), 0.66, "#c3c6ca")
    for angle in np.linspace(0, 2 * np.pi, 5, endpoint=False):
        canvas.disc((0.4 * np.cos(angle), 0.4 * np.sin(angle)), 0.16, "#2c2d30")


_WHEEL_FACE = Material(texture=_wheel_face)


def _wheels(axles: Sequence[float], half_width: float, radius: float) -> Iterator[Mesh]:
    tyre = column([(-0.36, 0.88), (-0.28, 1), (0.28, 1), (0.36, 0.88)], RUBBER, sides=14)
    wheel = tyre.moved(turn("x", 90)).decal(_WHEEL_FACE, *FLANKS, within=20)
    wheel = wheel.moved(np.diag([radius, radius, radius, 1]))
    for x in axles:
        for side in (-1, 1):
            yield wheel.at(x, side * (half_width + 0.02 - 0.36 * radius), radius)


def _mirrors(x: float, half_width: float, z: float, height: float, material: Material) -> Iterator[Mesh]:
    for side in (-1, 1):
        yield ball((x, side * (half_width + 0.05), z), (0.06, 0.11, height / 2), material, sides=6)


def _both(canvas: Canvas, u: Span, v: Span, ink: str, radius: float = 0.04) -> None:
    """A box and its mirror image."""
    canvas.box(u, v, ink, radius)
    canvas.box((-u[1], -u[0]), v, ink, radius)


def _number_plate(canvas: Canvas, z: float) -> None:
    canvas.box(about(0, 0.5), about(z, 0.12), _PLATE)
    canvas.text((0, z), "GS 482", 0.11, _TRIM)


def _arches(canvas: Canvas, axles: Sequence[float], radius: float) -> None:
    for x in axles:
        canvas.disc((x, radius), 1.2 * radius, "#101011")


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


def _car_flank(body: CarBody, canvas: Canvas) -> None:
    (back, front), (roof_back, roof_front) = body.cabin, body.roof
    sill, lintel, nose = body.waist + 0.03, body.height - 0.1, body.length / 2
    canvas.box(canvas.u, (0, body.waist - 0.18), Tint(0.93))
    canvas.box(canvas.u, (0, 0.45), Tint(0.82))
    canvas.box(canvas.u, (0, 0.27), _TRIM)
    windows = [
        (back + 0.35, sill),
        (front - 0.25, sill),
        (roof_front - 0.05, lintel),
        (roof_back + 0.12, lintel),
    ]
    canvas.polygon(rounded(windows, 0.08).tolist(), _GLASS)
    pillar = roof_front - 0.62
    for x in (pillar, pillar - 0.95):
        canvas.line([(x + 0.03, sill), (x, lintel)], Tint(0.5), 0.07)
        canvas.box((x + 0.12, x + 0.3), about(body.waist - 0.13, 0.035), Tint(0.5))
    for x in (front - 0.2, pillar, pillar - 0.95):
        canvas.line([(x, 0.3), (x, body.waist)], Tint(0.45), 0.015)
    canvas.box((nose - 0.36, nose), (body.waist - 0.33, body.waist - 0.23), _HEADLAMP, 0.04)
    canvas.box((-nose, 0.3 - nose), (body.waist - 0.25, body.waist - 0.12), _TAIL_LAMP, 0.04)
    _arches(canvas, body.axles, body.wheel_radius)


def _car_screen(body: CarBody, canvas: Canvas) -> None:
    sill, lintel, half = body.waist + 0.02, body.height - 0.07, body.width / 2
    canvas.gradient(canvas.u, (sill, lintel), _GLASS, _GLASS_TOP)
    for side in (-1, 1):
        inner_edge = [(side * (half - 0.17), sill), (side * (half - 0.34), lintel)]
        canvas.polygon([*inner_edge, (side * half, lintel), (side * half, sill)], Tint())


def _car_nose(body: CarBody, canvas: Canvas) -> None:
    lamps = body.waist - 0.36, body.waist - 0.22
    canvas.box(canvas.u, (0, 0.26), _TRIM)
    canvas.box(about(0, 1.15), (0.3, 0.43), _TRIM, 0.05)
    canvas.box(about(0, 0.74), (lamps[0] - 0.03, lamps[1] - 0.01), _TRIM, 0.05)
    _both(canvas, (0.4, body.width / 2), (lamps[0] - 0.015, lamps[1] + 0.015), _TRIM)
    _both(canvas, (0.43, body.width / 2 - 0.04), lamps, _HEADLAMP)
    _number_plate(canvas, 0.44)
    _car_screen(body, canvas)


def _car_tail(body: CarBody, canvas: Canvas) -> None:
    canvas.box(canvas.u, (0, 0.36), _TRIM)
    canvas.box(canvas.u, about(0.55, 0.02), Tint(0.55))
    _both(canvas, (0.42, body.width / 2), (body.waist - 0.27, body.waist - 0.11), _TAIL_LAMP)
    _number_plate(canvas, body.waist - 0.27)
    _car_screen(body, canvas)


@cache
def car(body: CarBody) -> Mesh:
    nose, half, waist = body.length / 2, body.width / 2, body.waist
    (back, front), (roof_back, roof_front) = body.cabin, body.roof

    def tapering(x: Floats, z: Floats) -> Floats:
        return half * (1 - 0.09 * (x / nose) ** 6)

    def leaning_in(x: Floats, z: Floats) -> Floats:
        return half - 0.06 - 0.19 * (z - waist) / (body.height - waist)

    underside = [(0.1 - nose, 0.24), (-0.6 * nose, 0.19), (0.6 * nose, 0.19), (nose - 0.05, 0.2)]
    bonnet = [(nose, 0.5), (nose - 0.1, waist - 0.17), (front, waist + 0.01)]
    boot = [(-0.5 * nose, waist + 0.02), (0.06 - nose, waist), (-nose, 0.5)]
    roof = [
        (roof_front, body.height - 0.02),
        (sum(body.roof) / 2, body.height + 0.02),
        (roof_back, body.height - 0.03),
    ]
    lower = hull(rounded([*underside, *bonnet, *boot], 0.14), tapering, 0.09, PAINT)
    cabin = hull(
        rounded([(back, waist - 0.08), (front + 0.12, waist - 0.08), *roof], 0.12), leaning_in, 0.06, PAINT
    )
    flank = _panel(partial(_car_flank, body), about(0, body.length + 0.1), body.height, 256)
    face, tail = [
        _panel(partial(paint, body), about(0, body.width), body.height) for paint in (_car_nose, _car_tail)
    ]
    return Mesh.join([
        lower.decal(face, FRONT, within=62).decal(tail, BACK, within=62).decal(flank, *FLANKS),
        cabin.decal(face, FRONT, within=72).decal(tail, BACK, within=72).decal(flank, *FLANKS, within=40),
        *_wheels(body.axles, half, body.wheel_radius),
        *_mirrors(front - 0.32, half - 0.02, waist + 0.07, 0.13, PAINT),
    ])  # fmt: skip


_BUS_HALF_WIDTH, _BUS_HEIGHT, _BUS_WINDOWS = 1.25, 3.0, (1.35, 2.5)


def _bus_axles(length: float) -> Span:
    return 3.0 - length / 2, length / 2 - 2.5


def _bus_flank(length: float, doors: bool, canvas: Canvas) -> None:
    canvas.box(canvas.u, (_BUS_WINDOWS[1], _BUS_HEIGHT), "#e9e9e6")
    canvas.box(canvas.u, (0, 0.45), Tint(0.6))
    canvas.box(canvas.u, (1.08, 1.2), "#e9e9e6")
    glazing = about(0, length - 0.5)
    canvas.box(glazing, _BUS_WINDOWS, _TRIM, 0.1)
    for pane in divide(glazing, round(length / 1.45), 0.14):
        canvas.gradient(pane, (_BUS_WINDOWS[0] + 0.07, _BUS_WINDOWS[1] - 0.07), "#26323c", "#61798a")
        for seat in divide(pane, 2, 0.35):
            canvas.box(seat, (_BUS_WINDOWS[0] + 0.07, 1.72), "#2f4a7a", 0.06)
    for x in (length / 2 - 1.1, -0.4) if doors else ():
        canvas.box(about(x, 1.3), (0.4, _BUS_WINDOWS[1]), _TRIM)
        for leaf in divide(about(x, 1.24), 2, 0.12):
            canvas.gradient(leaf, (0.55, _BUS_WINDOWS[1] - 0.1), "#26323c", "#61798a")
    _arches(canvas, _bus_axles(length), 0.48)


def _bus_nose(canvas: Canvas) -> None:
    canvas.box(about(0, 2.3), (1.1, 2.88), _TRIM, 0.12)
    canvas.gradient(about(0, 2.16), (1.2, 2.42), _GLASS, "#61798a")
    canvas.text((0, 2.65), "24  CENTRE", 0.33, _AMBER)
    for x in (-0.85, 0.15):
        canvas.line([(x, 1.2), (x + 0.6, 1.62)], _TRIM, 0.03)
    canvas.box(canvas.u, (0, 0.5), _TRIM)
    _both(canvas, (0.68, 1.12), (0.66, 0.86), _HEADLAMP)
    _number_plate(canvas, 0.58)


def _bus_tail(canvas: Canvas) -> None:
    canvas.box(about(0, 2.1), (1.7, 2.85), _TRIM, 0.1)
    canvas.gradient(about(0, 1.96), (1.77, 2.45), _GLASS, "#61798a")
    canvas.text((0.55, 2.66), "24", 0.34, _AMBER)
    for slat in divide((0.95, 1.5), 5, 0.06):
        canvas.box(about(0, 1.4), slat, Tint(0.45))
    canvas.box(canvas.u, (0, 0.55), _TRIM)
    _both(canvas, (0.92, 1.13), (0.8, 1.25), _TAIL_LAMP)
    _both(canvas, (0.92, 1.13), (1.28, 1.45), _AMBER)
    _number_plate(canvas, 0.72)


@cache
def bus(length: float) -> Mesh:
    nose, across = length / 2, about(0, 2 * _BUS_HALF_WIDTH)
    outline = [
        (-nose, 0.32),
        (nose, 0.3),
        (nose, 1.2),
        (nose - 0.18, _BUS_HEIGHT),
        (0.05 - nose, _BUS_HEIGHT),
    ]
    roof = Material("#dfe0de", gloss=0.4)
    shell = hull(rounded(outline, 0.22), _BUS_HALF_WIDTH, 0.12, roof)
    for side, doors in zip(FLANKS, (True, False), strict=True):
        shell = shell.decal(
            _panel(partial(_bus_flank, length, doors), about(0, length), _BUS_HEIGHT, 512), side
        )
    shell = shell.decal(_panel(_bus_nose, across, _BUS_HEIGHT), FRONT)
    shell = shell.decal(_panel(_bus_tail, across, _BUS_HEIGHT), BACK)
    on_roof = _BUS_HEIGHT - 0.05
    cooler = hull(
        rounded([(0, on_roof), (2.6, on_roof), (2.3, on_roof + 0.3), (0.1, on_roof + 0.3)], 0.1),
        0.85,
        0.08,
        PAINT,
    )
    hatches = (
        block(about(x, 0.8), about(0, 0.7), (on_roof, on_roof + 0.1), IRON) for x in (-1.3, 1.6 - nose)
    )
    wheels = _wheels(_bus_axles(length), _BUS_HALF_WIDTH, 0.48)
    return Mesh.join(
        [shell, cooler, *hatches, *wheels, *_mirrors(nose - 0.1, _BUS_HALF_WIDTH, 2.2, 0.45, RUBBER)]
    )


_CAB, _CAB_HALF_WIDTH, _CAB_HEIGHT, _CARGO, _DECK = (1.85, 3.7), 1.12, 2.6, (-3.7, 1.65), 1.1
_TRUCK_AXLES = (-2.5, -1.4, 2.6)
CARGOES = ("FREIGHT", "MOVERS", "gravel", "timber")
"""A word in capitals is written on a box body."""


def _cab_flank(canvas: Canvas) -> None:
    canvas.box(canvas.u, (0, 0.8), _TRIM)
    canvas.line([(2.25, 1.05), (2.25, 2.42), (3.35, 2.42), (3.52, 1.5), (3.52, 1.05)], Tint(0.5), 0.02)
    canvas.polygon([(2.38, 1.7), (3.42, 1.55), (3.3, 2.34), (2.38, 2.34)], _GLASS)
    canvas.box((2.35, 2.58), about(1.48, 0.05), _TRIM)
    _arches(canvas, _TRUCK_AXLES, 0.48)


def _cab_nose(canvas: Canvas) -> None:
    canvas.box(about(0, 2.04), (1.58, 2.42), _TRIM, 0.08)
    canvas.gradient(about(0, 1.92), (1.64, 2.36), _GLASS, _GLASS_TOP)
    canvas.box(about(0, 1.3), (0.85, 1.42), _TRIM, 0.06)
    for bar in divide((0.9, 1.38), 4, 0.09):
        canvas.box(about(0, 1.2), bar, "#9a9da1")
    canvas.box(canvas.u, (0, 0.8), "#303235")
    _both(canvas, (0.7, 1.04), (0.85, 1.06), _HEADLAMP)
    _number_plate(canvas, 0.62)


def _box_flank(words: str, canvas: Canvas) -> None:
    canvas.fill("#e8e7e2")
    for panel in divide(canvas.u, 6):
        canvas.box(about(panel[0], 0.025), canvas.v, "#c9c8c3")
    canvas.box(canvas.u, (_DECK + 0.3, _DECK + 0.9), Tint())
    canvas.box(canvas.u, (0, _DECK + 0.1), "#77797c")
    canvas.text((0, 2.65), words, 0.95, "#2b3442")
    canvas.mottle(2, 0.02)


def _box_doors(canvas: Canvas) -> None:
    canvas.fill("#8b8d90")
    for door in divide(about(0, 2.3), 2, 0.04):
        canvas.box(door, (_DECK + 0.2, 3.3), "#e2e1dc")
        canvas.box(door, (_DECK + 0.3, _DECK + 0.9), Tint())
        for bar in divide(door, 2, 0.51):
            canvas.box(bar, (_DECK + 0.15, 3.35), "#77797c")
    _both(canvas, (0.75, 1.15), (_DECK, _DECK + 0.17), _TAIL_LAMP)


def _cargo(kind: str) -> Iterator[Mesh]:
    length = _CARGO[1] - _CARGO[0]
    bed, across = about(0, length), about(0, 2.4)
    if kind.isupper():
        van = block(bed, across, (_DECK, 3.4), Material("#deddd8", gloss=0.2))
        van = van.decal(_panel(partial(_box_flank, kind), bed, 3.4, 256), LEFT, RIGHT)
        yield van.decal(_panel(_box_doors, across, 3.4), BACK)
    elif kind == "gravel":
        yield block(bed, about(0, 2.26), (_DECK, 2.2), PAINT)
        yield from (
            block(rib, across, (_DECK, 2.24), PAINT) for rib in divide(about(0, length + 0.7), 7, 0.76)
        )
        for rib in divide(about(0, 2.9), 4, 0.62):
            yield block(about(0, length + 0.14), rib, (_DECK, 2.18), IRON)
        yield ball((0, 0, 2.2), (2.6, 1.1, 0.55), Material("#9b8d78"))
    else:
        yield block(bed, across, (_DECK - 0.15, _DECK + 0.15), PAINT)
        logs = [(y, 1.5) for y in (-0.84, -0.28, 0.28, 0.84)] + [(y, 1.98) for y in (-0.56, 0, 0.56)]
        for y, z in logs:
            log = tube([(bed[0], y, z), (bed[1], y, z)], 0.28, Material("#6f5238"), sides=8)
            yield log.decal(Material("#d9b983"), FRONT, BACK)
        for x in (-2, 0, 2):
            yield from (block(about(x, 0.1), about(y, 0.08), (_DECK, 2.4), PAINT) for y in (-1.16, 1.16))


@cache
def truck(cargo: str) -> Mesh:
    (back, nose), lamp = _CAB, Material(_TAIL_LAMP)
    outline = [(back, 0.5), (nose, 0.42), (nose, 1.55), (nose - 0.2, _CAB_HEIGHT), (back, _CAB_HEIGHT)]
    cab = hull(rounded(outline, 0.18), _CAB_HALF_WIDTH, 0.1, PAINT)
    cab = cab.decal(_panel(_cab_flank, _CAB, _CAB_HEIGHT), *FLANKS)
    return Mesh.join([
        cab.decal(_panel(_cab_nose, about(0, 2 * _CAB_HALF_WIDTH), _CAB_HEIGHT), FRONT),
        block((_CARGO[0] + 0.1, back + 0.1), about(0, 1.1), (0.55, _DECK), RUBBER),
        block(about(_CARGO[0] + 0.1, 0.1), about(0, 2.2), (0.5, 0.65), STEEL),
        *(block(about(_CARGO[0] + 0.1, 0.14), about(y, 0.4), (0.65, 0.82), lamp) for y in (-0.85, 0.85)),
        *(tube([(-0.2, y, 0.72), (1.2, y, 0.72)], 0.28, STEEL, sides=8) for y in (-0.82, 0.82)),
        *(part.at(sum(_CARGO) / 2) for part in _cargo(cargo)),
        *_wheels(_TRUCK_AXLES, _CAB_HALF_WIDTH + 0.02, 0.48),
        *_mirrors(nose - 0.3, _CAB_HALF_WIDTH + 0.04, 2.0, 0.45, RUBBER),
    ])  # fmt: skip


def _bicycle_wheel(hub: Point, radius: float) -> Iterator[Mesh]:
    angles = np.linspace(0, 2 * np.pi, 19)
    circle = np.column_stack([np.cos(angles), np.zeros_like(angles), np.sin(angles)])
    centre = np.array([hub[0], 0, hub[1]])
    yield tube(centre + (radius - 0.03) * circle, 0.03, RUBBER, sides=4)
    yield tube(centre + (radius - 0.065) * circle, 0.013, STEEL, sides=3)
    for spoke in (radius - 0.06) * circle[:9:2]:
        yield tube([centre - spoke, centre + spoke], 0.004, STEEL, sides=3)


@cache
def bicycle() -> Mesh:
    """Riderless, and leaning a little on its stand."""
    radius = 0.35
    rear_hub, front_hub, crank = (-0.53, radius), (0.55, radius), (-0.1, 0.3)
    seat_lug, saddle, head, stem = (-0.25, 0.8), (-0.3, 0.96), (0.38, 0.83), (0.32, 1.04)
    frame = [
        (rear_hub, crank), (rear_hub, seat_lug), (crank, saddle),
        (crank, head), (seat_lug, head), (front_hub, stem),
    ]  # fmt: skip
    handlebar = [(stem[0] - back, y, stem[1]) for back, y in ((0.1, -0.3), (0, -0.15), (0, 0.15), (0.1, 0.3))]
    parts = [
        *_bicycle_wheel(rear_hub, radius),
        *_bicycle_wheel(front_hub, radius),
        *(tube([(x, 0, z) for x, z in ends], 0.028, PAINT, sides=5) for ends in frame),
        tube(handlebar, 0.022, RUBBER, sides=4),
        ball((saddle[0], 0, saddle[1]), (0.15, 0.085, 0.045), RUBBER, sides=6),
        ball((crank[0], -0.04, crank[1]), (0.1, 0.02, 0.1), IRON, sides=8),
        tube([(crank[0] - 0.1, 0, crank[1]), (crank[0] - 0.15, 0.18, 0.02)], 0.012, IRON, sides=3),
    ]
    return Mesh.join(parts).moved(turn("x", -6))
