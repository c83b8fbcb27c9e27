"""Shop shelves with branded products and price tags."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.dealing import check_counts, share_out
from goldseed.synth.scenes.chance import either_way, pick
from goldseed.synth.scenes.engine.builder import PLAINLY_HIDDEN, SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera, Size
from goldseed.synth.scenes.engine.light import lamplight
from goldseed.synth.scenes.engine.mesh import Thing, apply, shift, turn
from goldseed.synth.scenes.engine.solids import block
from goldseed.synth.scenes.engine.textures import about, divide
from goldseed.synth.scenes.models import goods
from goldseed.synth.scenes.models.goods import SHELF_DEPTH, SHELF_PITCH, TAG_SIZE, Brand, Pack
from goldseed.synth.scenes.models.surfaces import PLASTER
from goldseed.synth.scenes.pictures import IGNORE, Shot, album, lookalike, shoot

BRAND = Attribute("brand", "select", ("Acme", "Zeta", "Other"))
FACING = Attribute("facing", "checkbox", default=False)
PRODUCT = Label("product", type=ShapeType.BOX, attributes=(BRAND, FACING))
PRICE_TAG = Label("price_tag", type=ShapeType.POLYGON)

_UNIT = shift(z=1.3, heading=-90)
"""Where the shelving hangs: facing a camera that looks along y."""
_WALL = Thing(block((-SHELF_DEPTH - 0.2, -SHELF_DEPTH - 0.01), (-30, 30), (-1.3, 30), PLASTER), _UNIT)
_BRANDS = (*goods.BRANDS, *goods.BRANDS[:2] * 2)
_PACKED_SIZE, _PACKED_WIDTH, _PACKED_SHELVES = (1280, 960), 1.85, 4
_FRONT_ROW, _SECOND_ROW = -0.075, -0.215
"""How far behind a shelf's edge the middle of a pack stands."""
_SHARE_SOLD, _NOTICEABLE = 0.1, 0.15
_PACK_COLOURS = ("#f2c84a", "#f09a4a", "#8cc8e8", "#9ed07a", "#f0ece0", "#eaa0b0", "#c8a8e0", "#6fcab8")
_RAIL_COLOURS = ("#44484e", "#2f5d8a", "#356a48")
_PRICES = ("0.89", "1.29", "1.75", "1.99", "2.49", "2.95", "3.49", "4.25", "5.99")
_TAG_CORNERS = np.array([(0, y, z) for y, z in product(*(about(0, side) for side in TAG_SIZE))])[[0, 1, 3, 2]]
_GAP, _SHARE_TURNED, _FIELD_OF_VIEW = 0.014, 0.18, 32.0


class _Run(NamedTuple):
    """Packs of one product, side by side."""

    brand: Brand
    pack: Pack
    colour: str
    packs: int

    @property
    def width(self) -> float:
        return self.packs * (self.pack.width + _GAP)


def shelves(
    rng: np.random.Generator, names: Sequence[str], counts: Mapping[str, int], *, size: Size = (640, 480)
) -> Source:
    """A shelving unit for each name, with exact totals of "product" boxes and "price_tag" polygons.

    A product is `facing` unless its bar code is turned to the front. Its brand is printed on both sides, and
    can be read at up to about 25 products to a picture of the default size.
    """
    check_counts(counts, (PRODUCT.name, PRICE_TAG.name))
    shares = [share_out(rng, counts.get(label.name, 0), len(names)) for label in (PRODUCT, PRICE_TAG)]
    shots = (_shot(rng, size, products, tags) for products, tags in zip(*shares, strict=True))
    return album(names, size, shots, (PRODUCT, PRICE_TAG))


def packed_shelf(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Full shelves seen aslant, with a "product" box for each pack of the front row.

    Packs of the second row, which show between, above and in place of those, are ignore regions.
    """
    labels = Label(PRODUCT.name, type=ShapeType.BOX), lookalike(PRICE_TAG.name, ShapeType.BOX), IGNORE
    return album(names, _PACKED_SIZE, (_packed_shot(rng) for _ in names), labels)


def _packed_shot(rng: np.random.Generator) -> Shot:
    height = _PACKED_SHELVES * SHELF_PITCH
    camera = _aimed(_PACKED_SIZE, 1.14 * _PACKED_WIDTH, height, either_way(rng, 12, 18), rng.uniform(6, 10))
    unit = goods.shelving(_PACKED_WIDTH + 0.04, _PACKED_SHELVES)
    colours = {"board": "#8d8f90", "rail": pick(rng, _RAIL_COLOURS)}
    scene = SceneBuilder(camera, [_WALL, Thing(unit, _UNIT, colours)])
    for number in range(_PACKED_SHELVES):
        shelf = _UNIT @ shift(z=number * SHELF_PITCH)
        for subject in _packed_row(rng, shelf):
            scene.put(subject)
        for ticket in _tickets(rng, 6, shelf, _PACKED_WIDTH):
            scene.put(Subject(ticket, PRICE_TAG.name))
    boxes = ((seen.shape(), seen.hidden) for seen in scene.sightings if seen.hidden < 1 - _NOTICEABLE)
    shapes = [box.but(occluded=hidden >= PLAINLY_HIDDEN[0]) for box, hidden in boxes if box]
    return shoot(rng, scene, lamplight(rng), 2 * (1 - camera.position[1]), shapes)


def _packed_row(rng: np.random.Generator, shelf: Floats) -> Iterator[Subject]:
    """Two rows of packs from end to end of a shelf. Low tins are stacked, and a few at the front are sold."""
    start = -_PACKED_WIDTH / 2
    while fitting := [pack for pack in goods.PACKS if start + pack.width <= _PACKED_WIDTH / 2]:
        pack, colours = pick(rng, fitting), {"pack": pick(rng, _PACK_COLOURS)}
        mesh, step = goods.product(pick(rng, goods.BRANDS), pack), pack.width + 0.003
        tiers = (0, pack.height) if 2 * pack.height < SHELF_PITCH - goods.RAIL_HEIGHT else (0,)
        for _ in range(min(pick(rng, (2, 2, 3)), max(1, int((_PACKED_WIDTH / 2 - start) / step)))):
            rows = [(_SECOND_ROW, IGNORE.name), (_FRONT_ROW, PRODUCT.name)]
            for (depth, label), z in product(rows[: 1 if rng.random() < _SHARE_SOLD else 2], tiers):
                pose = shift(depth + rng.uniform(-0.012, 0.012), start + step / 2, z, rng.uniform(-10, 10))
                yield Subject(Thing(mesh, shelf @ pose, colours), label)
            start += step


def _shot(rng: np.random.Generator, size: Size, products: int, tags: int) -> Shot:
    aspect = size[0] / size[1]
    rows = _stock(rng, products, max(1, round(math.sqrt(products / (2.6 * aspect)))))
    tags_per_row = [len(part) for part in np.array_split(np.arange(tags), len(rows))]
    width = 0.06 + max(
        *map(_length, rows), 1.3 * TAG_SIZE[0] * max(tags_per_row), len(rows) * SHELF_PITCH * aspect * 0.85
    )
    colours = {
        "board": pick(rng, ("#e6e2d8", "#c9ced2", "#8a7660")),
        "rail": pick(rng, _RAIL_COLOURS),
    }
    camera = _camera(rng, size, width, len(rows) * SHELF_PITCH)
    scene = SceneBuilder(camera, [_WALL, Thing(goods.shelving(width, len(rows)), _UNIT, colours)])
    tickets: list[Thing] = []
    for number, (runs, count) in enumerate(zip(rows, tags_per_row, strict=True)):
        shelf = _UNIT @ shift(z=number * SHELF_PITCH)
        for subject in _lined_up(rng, runs, shelf, width - 0.04):
            scene.put(subject)
        tickets += _tickets(rng, count, shelf, width)
    # Neighbours graze each other's outlines, which nobody would call occlusion.
    boxes = [(seen.shape(), seen.hidden >= PLAINLY_HIDDEN[0]) for seen in scene.sightings]
    shapes = [box.but(occluded=hidden) for box, hidden in boxes if box]
    for ticket in tickets:
        scene.put(Subject(ticket, PRICE_TAG.name))
        outline = camera.project(apply(ticket.pose, _TAG_CORNERS))[:, :2]
        shapes.append(Shape.polygon(outline, PRICE_TAG.name))
    return shoot(rng, scene, lamplight(rng), 2 * (1 - camera.position[1]), shapes)


def _length(runs: Sequence[_Run]) -> float:
    return sum(run.width for run in runs)


def _stock(rng: np.random.Generator, products: int, shelf_count: int) -> list[list[_Run]]:
    """Runs of products, each put on the shelf that has most room left."""
    runs = []
    while products:
        packs = min(products, pick(rng, (1, 2, 2, 3)))
        runs.append(_Run(pick(rng, _BRANDS), pick(rng, goods.PACKS), pick(rng, _PACK_COLOURS), packs))
        products -= packs
    rows: list[list[_Run]] = [[] for _ in range(shelf_count)]
    for run in sorted(runs, key=lambda run: -run.width):
        # Shelves often tie, and the last digit of a sum differs between versions of Python.
        min(rows, key=lambda row: round(_length(row), 9)).append(run)
    return [[row[index] for index in rng.permutation(len(row))] for row in rows]


def _lined_up(
    rng: np.random.Generator, runs: Sequence[_Run], shelf: Floats, width: float
) -> Iterator[Subject]:
    gaps = rng.dirichlet(np.ones(len(runs) + 1)) * (width - _length(runs))
    start = -width / 2
    for run, gap in zip(runs, gaps.tolist(), strict=False):
        brand = run.brand.name if run.brand.name in BRAND.values else "Other"
        for place in divide((start + gap, start + gap + run.width), run.packs):
            facing = bool(rng.random() > _SHARE_TURNED)
            heading = (0 if facing else 180) + rng.uniform(-7, 7)
            pose = shelf @ shift(-rng.uniform(0.07, 0.09), sum(place) / 2, 0, heading)
            thing = Thing(goods.product(run.brand, run.pack), pose, {"pack": run.colour})
            yield Subject(thing, PRODUCT.name, {BRAND.name: brand, FACING.name: facing})
        start += gap + run.width


def _tickets(rng: np.random.Generator, count: int, shelf: Floats, width: float) -> Iterator[Thing]:
    for place in divide(about(0, width), count, 1.2 * TAG_SIZE[0]) if count else ():
        pose = shelf @ shift(0.002, rng.uniform(*place), -goods.RAIL_HEIGHT / 2) @ turn("x", rng.normal(0, 2))
        tag = goods.price_tag(pick(rng, _PRICES))
        yield Thing(tag, pose, {"paper": pick(rng, ("#fbfaf4", "#fbfaf4", "#ffe24a"))})


def _camera(rng: np.random.Generator, size: Size, width: float, height: float) -> Camera:
    """From a little above and to one side, just far enough off to take in the whole unit."""
    span = max(width, (height + 0.06) * size[0] / size[1]) * rng.uniform(1.05, 1.1)
    return _aimed(size, span, height, rng.uniform(-14, 14), rng.uniform(1, 7))


def _aimed(size: Size, span: float, height: float, heading: float, pitch: float) -> Camera:
    """A camera that takes in a width of `span`, about the middle of a unit of some height."""
    distance = span / 2 / math.tan(math.radians(_FIELD_OF_VIEW / 2))
    aim = shift(z=_UNIT[2, 3] + height / 2 - goods.RAIL_HEIGHT, heading=heading) @ turn("x", -pitch)
    x, y, z = apply(aim, (0, -distance, 0)).tolist()
    return Camera(size, (x, y, z), heading, pitch, _FIELD_OF_VIEW)
