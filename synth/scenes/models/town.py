"""Buildings, trees and street furniture."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial
from typing import Literal, TypeAlias

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import BACK, FRONT, LEFT, RIGHT, Material, Mesh, unit
from goldseed.synth.scenes.engine.solids import ball, block, column, hull, prism, rounded, tube
from goldseed.synth.scenes.engine.textures import Canvas, Span, Texture, Tint, about, divide, texture
from goldseed.synth.scenes.models.surfaces import CONCRETE, FOLIAGE, IRON, PLASTER, ROOFING, STEEL, TIMBER

Style: TypeAlias = Literal["brick", "stucco", "office"]
BAY, STOREY, SHOP_HEIGHT, BUILDING_DEPTH = 2.8, 3.1, 3.7, 11.2
BAYS_PER_SHOP = 3
SHOPS = ("BAKERY", "BOOKS", "CAFE", "MARKET", "FLOWERS", "HOTEL", "PHARMACY", "SHOES")
WALL_COLOURS: dict[Style, tuple[str, ...]] = {
    "brick": ("#b06a52", "#985846", "#c4966c", "#8d6a5c"),
    "stucco": ("#ead9b8", "#e3b998", "#c9d3cf", "#efe9de", "#dcc27e", "#c0cbdb", "#d9a9a0"),
    "office": ("#c9cbcd", "#9aa1a8", "#d8d2c4"),
}
_SHOPFRONT = BAYS_PER_SHOP * BAY
_WITH_AWNINGS = ("CAFE", "FLOWERS", "MARKET")


def _window(canvas: Canvas, u: Span, v: Span, panes: int) -> None:
    canvas.box((u[0] - 0.08, u[1] + 0.08), (v[0] - 0.08, v[1] + 0.08), "#dedbd3")
    blind = canvas.rng.choice([0, 0, 0.3, 0.6])
    for pane in divide(u, panes, 0.06):
        canvas.gradient(pane, v, "#232c34", ("#566d80", "#3c4a56", "#7690a4")[canvas.rng.integers(3)])
        canvas.box(pane, (v[1] - blind * (v[1] - v[0]), v[1]), "#b3ac9b")
    canvas.box(u, (v[1] - 0.09, v[1]), "#26282b")


def _facade(style: Style, canvas: Canvas) -> None:
    canvas.fill(Tint(0.93))
    if style == "brick":
        for course in divide(canvas.v, 40, 0.13):
            canvas.box(canvas.u, course, Tint(0.8))
        canvas.mottle(0.08, 0.04, stretch=3)
    for floor, _ in divide(canvas.v, 2):
        if style != "brick":
            canvas.box(canvas.u, (floor, floor + 0.14), Tint(0.78))
        for bay in divide(canvas.u, 4, 0.3 if style == "office" else 1.6):
            _window(canvas, bay, (floor + 0.9, floor + 2.6), panes=2)
            canvas.box((bay[0] - 0.15, bay[1] + 0.15), (floor + 0.72, floor + 0.82), Tint(0.6))
    canvas.mottle(4, 0.025, stretch=0.3)


def _shopfront(name: str, canvas: Canvas) -> None:
    canvas.fill("#b8b2a6")
    canvas.box((0.25, _SHOPFRONT - 0.25), (0, 3.5), Tint(0.85))
    canvas.text((_SHOPFRONT / 2, 3.12), name, 0.6, "#f3eedf")
    for number, bay in enumerate(divide((0.4, _SHOPFRONT - 0.4), 5, 0.14)):
        is_door = number == len(name) % 5
        canvas.gradient(bay, (0.2 if is_door else 0.65, 2.65), "#48525a", "#7c8e9a")
        for shelf in () if is_door else (0.75, 1.35):
            for ware in divide(bay, 4, 0.14):
                colour = f"hsl({canvas.rng.integers(360)}, 25%, {canvas.rng.integers(38, 60)}%)"
                canvas.box(ware, (shelf, shelf + canvas.rng.uniform(0.15, 0.4)), colour)


@cache
def _facade_material(style: Style) -> Material:
    windows = Texture(partial(_facade, style), (0, 4 * BAY), (0, 2 * STOREY), 512)
    return Material(texture=windows, name="wall")


@cache
def _shop_material(name: str) -> Material:
    front = Texture(partial(_shopfront, name), (0, _SHOPFRONT), (0, SHOP_HEIGHT), 256)
    return Material(texture=front, name="shop")


@texture((0, 0.6), (0, 0.6), 16)
def _canvas_stripes(canvas: Canvas) -> None:
    canvas.box(canvas.u, (0, 0.3), "#e8e4d8")


_AWNING = Material(texture=_canvas_stripes, name="shop")
_TILES = replace(ROOFING, colour="#9a5a44", name="tiles")


def _pitched_roof(x: Span, y: Span, eaves: float, rise: float) -> Mesh:
    gable = [(x[0], eaves), (x[1], eaves), (sum(x) / 2, eaves + rise)]
    return prism(gable, y, _TILES).decal(PLASTER, LEFT, RIGHT)


@cache
def _shop(name: str) -> Mesh:
    walls = block((-BUILDING_DEPTH, 0), (0, _SHOPFRONT), (0, SHOP_HEIGHT), PLASTER)
    parts = [walls.decal(_shop_material(name), FRONT)]
    if name in _WITH_AWNINGS:
        slope = [(0, 2.8), (1.0, 2.45), (1.0, 2.3), (0, 2.7)]
        parts.append(prism(slope, (0.4, _SHOPFRONT - 0.4), _AWNING))
    return Mesh.join(parts)


@cache
def _upper_floors(style: Style, bays: int, storeys: int) -> Mesh:
    deep, wide, top = (-BUILDING_DEPTH, 0.0), (0.0, bays * BAY), storeys * STOREY
    parts = [
        block(deep, wide, (0, top), _facade_material(style)),
        block((deep[0], 0.12), wide, (-0.1, 0.12), CONCRETE),
        block((deep[0] - 0.3, 0.3), wide, (top, top + 0.3), CONCRETE),
    ]
    if style == "office":
        parts.append(block((deep[0], -0.2), (0.4, wide[1] - 0.4), (top, top + 0.33), ROOFING))
        parts.append(block((-7, -4), (2, 5), (top, top + 1.6), CONCRETE))
    else:
        parts.append(_pitched_roof(deep, wide, top + 0.3, 2.8))
        parts.append(block((-4.4, -3.6), (1, 2), (top, top + 3.6), PLASTER))
    return Mesh.join(parts).at(z=SHOP_HEIGHT)


@cache
def building(style: Style, bays: int, storeys: int, shop: str) -> Mesh:
    """Shops, from the one named on, with storeys above.

    Its front runs from the origin along y. Colours: "wall" and "shop".
    """
    names = (SHOPS[(SHOPS.index(shop) + n) % len(SHOPS)] for n in range(bays // BAYS_PER_SHOP))
    shops = (_shop(name).at(y=n * _SHOPFRONT) for n, name in enumerate(names))
    return Mesh.join([*shops, _upper_floors(style, bays, storeys)])


def _leaves(rng: np.random.Generator, centre: Floats, radius: float, count: int) -> Mesh:
    """Loose sprays round a clump, lit as if they were part of it, which break up its outline."""
    outwards = unit(rng.normal(size=(count, 1, 3)))
    middles = outwards * rng.uniform(0.88, 1.06, (count, 1, 1))
    corners = centre + radius * (middles + rng.uniform(-0.2, 0.2, (count, 3, 3)))
    faces = np.arange(3 * count).reshape(-1, 3)
    sprays = Mesh.of(corners.reshape(-1, 3), np.vstack([faces, faces[:, ::-1]]), FOLIAGE, smooth=True)
    return replace(sprays, normals=np.repeat(outwards[:, 0], 3, axis=0))


@cache
def tree(variety: int) -> Mesh:
    """A street tree about 7 m tall, whose crown clears a bus. Its colour is "foliage"."""
    rng = np.random.default_rng(variety)
    parts = [
        column([(0, 0.2), (0.4, 0.14), (4.5, 0.09)], TIMBER, sides=6),
        ball((0, 0, 5.2), 1.0, FOLIAGE, sides=6),
    ]
    for x, y, z in unit(rng.normal(size=(8, 3))) * (0.95, 0.95, 1.05) + (0, 0, 5.4):
        radius = rng.uniform(0.75, 1.05)
        parts += [ball((x, y, z), radius, FOLIAGE, sides=6), _leaves(rng, np.array([x, y, z]), radius, 36)]
    return Mesh.join(parts)


@cache
def lamp_post() -> Mesh:
    post = column([(0, 0.1), (1, 0.09), (1.1, 0.06), (6.6, 0.045)], IRON, sides=6)
    arm = tube([(0, 0, 6.5), (0.3, 0, 7), (1.4, 0, 7.2)], 0.04, IRON, sides=4)
    return Mesh.join([post, arm, ball((1.6, 0, 7.18), (0.38, 0.16, 0.09), STEEL, sides=6)])


@cache
def litter_bin() -> Mesh:
    body = column([(0, 0.22), (0.05, 0.24), (0.8, 0.27), (0.85, 0.27)], Material("#35523f", gloss=0.3))
    return Mesh.join([body, ball((0, 0, 0.86), (0.29, 0.29, 0.12), IRON)])


@cache
def bench() -> Mesh:
    seat = block((-0.2, 0.25), about(0, 1.7), (0.4, 0.46), TIMBER)
    back = block((-0.26, -0.2), about(0, 1.7), (0.55, 0.88), TIMBER)
    legs = [block((-0.28, 0.2), about(y, 0.06), (0, 0.4), IRON) for y in (-0.7, 0.7)]
    stays = [block((-0.3, -0.25), about(y, 0.06), (0.4, 0.85), IRON) for y in (-0.7, 0.7)]
    return Mesh.join([seat, back, *legs, *stays])


@cache
def hedge(length: float, height: float = 1.1) -> Mesh:
    """In a planter, running along y."""
    outline = rounded([(-0.38, 0.3), (0.38, 0.3), (0.36, height), (-0.36, height)], 0.18)
    planter = block(about(0, 0.84), about(0, length), (0, 0.42), CONCRETE)
    return Mesh.join([planter, hull(outline, length / 2 - 0.03, 0.14, FOLIAGE)])


def _warning(canvas: Canvas) -> None:
    left, right = canvas.u
    canvas.fill("#eeeae0")
    for u in np.arange(left - 0.6, right, 0.6):
        canvas.polygon([(u, 0), (u + 0.3, 0), (u + 0.8, 0.55), (u + 0.5, 0.55)], "#d2401e")
    canvas.box(canvas.u, (0.55, canvas.v[1]), "#f0b81e")
    for line, words in zip(divide((0.6, canvas.v[1]), 2)[::-1], ("ROAD", "WORKS"), strict=True):
        canvas.text((0, sum(line) / 2), words, min(0.26 * (right - left), line[1] - line[0]), "#1d1d1d")


@cache
def hoarding(width: float, height: float) -> Mesh:
    """A road works board that faces along x."""
    face = Material(texture=Texture(_warning, about(0, width), (0, height)))
    board = block(about(0, 0.08), about(0, width), (0.08, height), STEEL).decal(face, FRONT, BACK)
    feet = (block(about(0, 0.6), about(y, 0.16), (0, 0.12), IRON) for y in about(0, width - 0.3))
    return Mesh.join([board, *feet])


def _speed_limit(canvas: Canvas) -> None:
    canvas.fill("#c8202a")
    canvas.disc((0, 0), 0.25, "#f2f2ee")
    canvas.text((0, 0), "30", 0.3, "#18181a")


@cache
def road_sign() -> Mesh:
    face = Material(texture=Texture(_speed_limit, about(0, 0.7), about(0, 0.7), 64))
    plate = tube([(0.04, 0, 0), (0.06, 0, 0)], 0.34, STEEL, sides=14).decal(face, FRONT)
    return Mesh.join([column([(0, 0.035), (2.9, 0.035)], STEEL, sides=5), plate.at(z=2.6)])
