"""A truck with one of several cargoes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from goldseed.synth.scenes.engine.mesh import BACK, FLANKS, FRONT, LEFT, RIGHT, Material, Mesh
from goldseed.synth.scenes.engine.solids import ball, block, hull, rounded, tube
from goldseed.synth.scenes.engine.textures import Canvas, Tint, about, divide
from goldseed.synth.scenes.models.surfaces import IRON, RUBBER, STEEL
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

_CAB, _CAB_HALF_WIDTH, _CAB_HEIGHT, _CARGO, _DECK = (1.85, 3.7), 1.12, 2.6, (-3.7, 1.65), 1.1
_TRUCK_AXLES = (-2.5, -1.4, 2.6)
CARGOES = ("FREIGHT", "MOVERS", "gravel", "timber")
"""A word in capitals is written on a box body."""


def _cab_flank(canvas: Canvas) -> None:
    canvas.box(canvas.u, (0, 0.8), TRIM)
    canvas.line([(2.25, 1.05), (2.25, 2.42), (3.35, 2.42), (3.52, 1.5), (3.52, 1.05)], Tint(0.5), 0.02)
    canvas.polygon([(2.38, 1.7), (3.42, 1.55), (3.3, 2.34), (2.38, 2.34)], GLASS)
    canvas.box((2.35, 2.58), about(1.48, 0.05), TRIM)
    arches(canvas, _TRUCK_AXLES, 0.48)


def _cab_nose(canvas: Canvas) -> None:
    canvas.box(about(0, 2.04), (1.58, 2.42), TRIM, 0.08)
    canvas.gradient(about(0, 1.92), (1.64, 2.36), GLASS, GLASS_TOP)
    canvas.box(about(0, 1.3), (0.85, 1.42), TRIM, 0.06)
    for bar in divide((0.9, 1.38), 4, 0.09):
        canvas.box(about(0, 1.2), bar, "#9a9da1")
    canvas.box(canvas.u, (0, 0.8), "#303235")
    mirrored_box(canvas, (0.7, 1.04), (0.85, 1.06), HEADLAMP)
    number_plate(canvas, 0.62)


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
    mirrored_box(canvas, (0.75, 1.15), (_DECK, _DECK + 0.17), TAIL_LAMP)


def _cargo(kind: str) -> Iterator[Mesh]:
    length = _CARGO[1] - _CARGO[0]
    bed, across = about(0, length), about(0, 2.4)
    if kind.isupper():
        van = block(bed, across, (_DECK, 3.4), Material("#deddd8", gloss=0.2))
        van = van.decal(painted_panel(partial(_box_flank, kind), bed, 3.4, 256), LEFT, RIGHT)
        yield van.decal(painted_panel(_box_doors, across, 3.4), BACK)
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
    (back, nose), lamp = _CAB, Material(TAIL_LAMP)
    outline = [(back, 0.5), (nose, 0.42), (nose, 1.55), (nose - 0.2, _CAB_HEIGHT), (back, _CAB_HEIGHT)]
    cab = hull(rounded(outline, 0.18), _CAB_HALF_WIDTH, 0.1, PAINT)
    cab = cab.decal(painted_panel(_cab_flank, _CAB, _CAB_HEIGHT), *FLANKS)
    return Mesh.join([
        cab.decal(painted_panel(_cab_nose, about(0, 2 * _CAB_HALF_WIDTH), _CAB_HEIGHT), FRONT),
        block((_CARGO[0] + 0.1, back + 0.1), about(0, 1.1), (0.55, _DECK), RUBBER),
        block(about(_CARGO[0] + 0.1, 0.1), about(0, 2.2), (0.5, 0.65), STEEL),
        *(block(about(_CARGO[0] + 0.1, 0.14), about(y, 0.4), (0.65, 0.82), lamp) for y in (-0.85, 0.85)),
        *(tube([(-0.2, y, 0.72), (1.2, y, 0.72)], 0.28, STEEL, sides=8) for y in (-0.82, 0.82)),
        *(part.at(sum(_CARGO) / 2) for part in _cargo(cargo)),
        *wheels_on(_TRUCK_AXLES, _CAB_HALF_WIDTH + 0.02, 0.48),
        *mirrors(nose - 0.3, _CAB_HALF_WIDTH + 0.04, 2.0, 0.45, RUBBER),
    ])  # fmt: skip
