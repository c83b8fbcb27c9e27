"""Groceries and shop fittings. A pack faces along x, and takes a colour for "pack"."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np

from goldseed.synth.scenes.engine.mesh import BACK, FRONT, Material, Mesh
from goldseed.synth.scenes.engine.solids import block, column, prism, wrapped
from goldseed.synth.scenes.engine.textures import Canvas, Span, Texture, Tint, about, divide, texture
from goldseed.synth.scenes.models.surfaces import STEEL

SHELF_DEPTH, SHELF_PITCH, RAIL_HEIGHT = 0.3, 0.35, 0.056
TAG_SIZE = (0.1, 0.048)
_PAPER, _PRINT = "#f3f0e6", "#232323"


class Brand(NamedTuple):
    name: str
    band: str
    lettering: str


BRANDS = (
    Brand("Acme", "#c81e24", "#ffffff"),
    Brand("Zeta", "#183c8c", "#ffd83a"),
    Brand("Nova", "#1e6b3c", "#ffffff"),
    Brand("Kibo", "#26262a", "#f5a623"),
    Brand("Orla", "#faf6ea", "#6a2c82"),
)


class Pack(NamedTuple):
    form: Literal["carton", "gable", "tin", "jar", "bottle"]
    contents: str
    food: str
    """The colour of the serving on its label."""
    width: float
    height: float


PACKS = (
    Pack("carton", "Corn Flakes", "#e0a23a", 0.18, 0.255),
    Pack("carton", "Pasta", "#ecc964", 0.125, 0.2),
    Pack("carton", "Cookies", "#96602e", 0.15, 0.165),
    Pack("gable", "Juice", "#f58a1e", 0.1, 0.25),
    Pack("tin", "Beans", "#c2572a", 0.105, 0.135),
    Pack("tin", "Coffee", "#4a2c1a", 0.125, 0.18),
    Pack("jar", "Jam", "#9c1830", 0.105, 0.16),
    Pack("bottle", "Soda", "#b6cc3a", 0.095, 0.265),
)


def _front(brand: Brand, pack: Pack, v: Span, canvas: Canvas) -> None:
    width, height = pack.width, v[1] - v[0]
    band = about(v[0] + 0.77 * height, 0.36 * width)
    canvas.oval(about(0, 1.1 * width), about(v[0] + 0.2 * height, 0.75 * height), Tint(0.85))
    canvas.box(about(0, 1.3 * width), band, brand.band)
    canvas.text((0, sum(band) / 2), brand.name.upper(), 0.29 * width, brand.lettering)
    size = min(0.2, 1.5 / len(pack.contents)) * width
    canvas.text((0, band[0] - 0.7 * size), pack.contents, size, _PRINT)
    bowl, radius = v[0] + 0.2 * height, min(0.33 * width, 0.24 * height)
    canvas.oval(about(0, 2 * radius), about(bowl, 1.4 * radius), _PAPER)
    for u, up in canvas.rng.uniform((-0.55, -0.1), (0.55, 0.5), (16, 2)) * radius:
        canvas.disc((u, bowl + up), 0.22 * radius, "#5a4630")
        canvas.disc((u, bowl + up), 0.19 * radius, pack.food)


def _back(brand: Brand, pack: Pack, v: Span, canvas: Canvas, centre: float = 0.0) -> None:
    """Small print and a bar code. The brand is named here too, so that a turned pack can still be told."""
    u, height = about(centre, 0.82 * pack.width), v[1] - v[0]
    canvas.box(u, about(sum(v) / 2, 0.92 * height), _PAPER)
    canvas.text((centre, v[1] - 0.15 * height), brand.name.upper(), 0.23 * pack.width, _PRINT)
    for line in divide((v[0] + 0.4 * height, v[0] + 0.7 * height), 5, 0.04 * height):
        canvas.box((u[0] + 0.008, u[1] - canvas.rng.uniform(0.008, 0.03)), line, "#6c6a66")
    for left, right in divide(about(centre, 0.58 * pack.width), 11):
        thickness = canvas.rng.uniform(0.25, 0.7) * (right - left)
        canvas.box((left, left + thickness), (v[0] + 0.1 * height, v[0] + 0.33 * height), _PRINT)


def _label(paint: Callable[[Canvas], None], width: float, v: Span, detail: int) -> Material:
    return Material(texture=Texture(paint, about(0, width), v, detail), gloss=0.3, name="pack")


def _boxed(brand: Brand, pack: Pack) -> Mesh:
    card, across = Material(gloss=0.3, name="pack"), about(0, pack.width)
    deep = 0.065 if pack.form == "carton" else 0.08
    v = (0.0, pack.height - (0.05 if pack.form == "gable" else 0))
    body = block(about(0, deep), across, v, card)
    for side, paint in ((FRONT, _front), (BACK, _back)):
        body = body.decal(_label(partial(paint, brand, pack, v), pack.width, v, 256), side)
    if pack.form == "carton":
        return body
    gable = [(-deep / 2, v[1]), (deep / 2, v[1]), (0, pack.height - 0.012)]
    roof = prism(gable, across, card)
    return Mesh.join([body, roof, block(about(0, 0.004), across, (v[1], pack.height), Material(_PAPER))])


def _round(brand: Brand, pack: Pack) -> Mesh:
    radius, top, girth = pack.width / 2, pack.height, np.pi * pack.width
    v = {"tin": (0.005, top - 0.005), "jar": (0.012, top - 0.045), "bottle": (0.025, 0.15)}[pack.form]

    def paint(canvas: Canvas) -> None:
        _front(brand, pack, v, canvas)
        for seam in about(0, girth):
            _back(brand, pack, v, canvas, seam)

    label = wrapped(column([(z, radius + 0.001) for z in v], STEEL, 18), _label(paint, girth, v, 256), girth)
    if pack.form == "tin":
        rims = [column([(z, radius + 0.002) for z in rim], STEEL, 18) for rim in ((0, v[0]), (v[1], top))]
        return Mesh.join([label, *rims])
    neck = radius * (0.82 if pack.form == "jar" else 0.32)
    shoulder = v[1] + 0.3 * (top - v[1])
    outline = [
        (0, 0.85 * radius),
        (0.01, radius),
        (v[1], radius),
        (shoulder, 0.93 * radius),
        (top - 0.028, neck),
        (top - 0.02, neck),
    ]
    lid = column([(top - 0.022, neck + 0.003), (top, neck + 0.003)], Material(brand.band, gloss=0.5), 18)
    return Mesh.join([label, column(outline, Material(pack.food, gloss=1.0), 18), lid])


@cache
def product(brand: Brand, pack: Pack) -> Mesh:
    return _boxed(brand, pack) if pack.form in ("carton", "gable") else _round(brand, pack)


def _ticket(price: str, canvas: Canvas) -> None:
    width, height = TAG_SIZE
    canvas.text((0.12 * width, 0), price, 0.68 * height, _PRINT)
    canvas.box((-width / 2, -0.3 * width), canvas.v, "#d23a2a")


@cache
def price_tag(price: str) -> Mesh:
    """Centred on the origin, which lies on its face. Its colour is "paper"."""
    across, tall = about(0, TAG_SIZE[0]), about(0, TAG_SIZE[1])
    face = Material(texture=Texture(partial(_ticket, price), across, tall, 64), name="paper")
    return block((-0.001, 0), across, tall, Material(name="paper")).decal(face, FRONT)


@texture((0, 0.04), (0, 0.04), 16)
def _pegboard(canvas: Canvas) -> None:
    canvas.fill(Tint(0.85))
    canvas.disc((0.02, 0.02), 0.004, Tint(0.4))


_BACKBOARD, _SHELF = Material(texture=_pegboard, name="board"), Material("#dcdcd8", gloss=0.3)
_RAIL = Material(gloss=0.4, name="rail")


def shelving(width: float, rows: int) -> Mesh:
    """The lowest shelf's front edge is centred on the origin. Colours: "board" and "rail"."""
    across, tall = about(0, width), (-0.3, rows * SHELF_PITCH + 0.3)
    parts = [block((-SHELF_DEPTH - 0.01, -SHELF_DEPTH), across, tall, _BACKBOARD)]
    parts += [block((-SHELF_DEPTH, 0.03 - SHELF_DEPTH), about(y, 0.035), tall, STEEL) for y in across]
    for z in SHELF_PITCH * np.arange(rows + 1):
        parts.append(block((-SHELF_DEPTH, -0.005), across, (z - 0.025, z), _SHELF))
        parts.append(block((-0.005, 0), across, (z - RAIL_HEIGHT, z), _RAIL))
    return Mesh.join(parts)
