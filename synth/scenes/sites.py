"""Outdoor places: a shopping street and a car park."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.chance import pick
from goldseed.synth.scenes.engine.camera import Camera, Size
from goldseed.synth.scenes.engine.mesh import Mesh, Thing, shift
from goldseed.synth.scenes.engine.solids import block, patches
from goldseed.synth.scenes.engine.textures import Span, about, divide
from goldseed.synth.scenes.models import town
from goldseed.synth.scenes.models.surfaces import ASPHALT, CONCRETE, GRASS, PAVING, ROAD_PAINT

KERB = 0.12
LANE, PARKING_LANE, PAVEMENT = 3.3, 2.2, 4.6
_STREET_ENDS = (-14.0, 130.0)
_PAINT_HEIGHT, _LINE = 0.01, 0.13
EVERYWHERE = (-400.0, 400.0)
_STYLES: tuple[town.Style, ...] = ("brick", "stucco", "stucco", "office")
_SHOP_COLOURS = ("#2f5a44", "#7c2a2a", "#27436e", "#33363a", "#a8642a", "#56386a")
_GREENS = ("#679442", "#7ba048", "#558044", "#93a343")
_BAY_WIDTH, _BAY_LENGTH, _AISLE, _BAYS_PER_ROW = 2.7, 5.2, 6.4, 16
_LOT = about(0, _BAYS_PER_ROW * _BAY_WIDTH)
_ROW_PITCH = 2 * _BAY_LENGTH + _AISLE
_ROW_SPINES = (-_ROW_PITCH, 0.0, _ROW_PITCH)
"""The y at which each double row of bays meets, nose to nose."""


def ground_colours(rng: np.random.Generator) -> dict[str, str]:
    return {
        "asphalt": pick(rng, ("#77787b", "#68696e", "#858482", "#716f6d")),
        "paving": pick(rng, ("#b9b3a8", "#aaaaa8", "#bfab98")),
        "grass": pick(rng, _GREENS),
    }


def tree_at(rng: np.random.Generator, x: float, y: float) -> Thing:
    pose = shift(x, y, 0, rng.uniform(0, 360), rng.uniform(0.92, 1.2))
    return Thing(town.tree(pick(rng, range(3))), pose, {"foliage": pick(rng, _GREENS)})


def _side_on(rng: np.random.Generator, x: float, y: float, z: float, camera: Camera) -> Floats:
    """A pose for a bicycle, which is a mere stick when seen from either end."""
    bearing = math.degrees(math.atan2(y - camera.position[1], x - camera.position[0]))
    return shift(x, y, z, bearing + pick(rng, (-90, 90)) + rng.uniform(-35, 35))


def terrace(
    rng: np.random.Generator, start: Floats, length: float, tallest: int = 4, gap: float = 0.0
) -> Iterator[Thing]:
    """Buildings in a row. They face along the x of the pose `start`, and run along its y."""
    along = 0.0
    while along < length:
        style, bays = pick(rng, _STYLES), pick(rng, (3, 3, 6))
        mesh = town.building(style, bays, pick(rng, range(1, tallest + 1)), pick(rng, town.SHOPS))
        colours = {"wall": pick(rng, town.WALL_COLOURS[style]), "shop": pick(rng, _SHOP_COLOURS)}
        yield Thing(mesh, start @ shift(-rng.uniform(0, 0.4), along), colours, "building")
        along += bays * town.BAY + gap


@cache
def _road(lanes: int, crossing: float) -> Mesh:
    """The asphalt and its markings, with a zebra crossing at some y."""
    traffic, kerb = lanes * LANE / 2, lanes * LANE / 2 + PARKING_LANE
    stretches = (_STREET_ENDS[0], crossing - 4), (crossing + 4, _STREET_ENDS[1])
    dashes = [(y, y + 2.5) for start, stop in stretches for y in np.arange(start, stop - 2.5, 6.5)]
    lines = [(about(x, _LINE), y) for x in (-traffic, traffic) for y in stretches]
    lines += [(about(x, _LINE), y) for x in ((-LANE, LANE) if lanes > 2 else (0,)) for y in dashes]
    lines += [(about(x, _LINE), y) for x in ((-0.14, 0.14) if lanes > 2 else ()) for y in stretches]
    lines += [(stripe, about(crossing, 4)) for stripe in divide((-kerb, kerb), round(2 * kerb), 0.5)]
    asphalt = patches([((-kerb, kerb), _STREET_ENDS)], 0, ASPHALT)
    return Mesh.join([asphalt, patches(lines, _PAINT_HEIGHT, ROAD_PAINT)])


@cache
def _pavements(kerb: float) -> Mesh:
    parts = []
    for side in (-1, 1):
        parts.append(block((side * kerb, side * (kerb + 0.25)), _STREET_ENDS, (0, KERB), CONCRETE))
        parts.append(patches([((side * (kerb + 0.25), side * 200), _STREET_ENDS)], KERB, PAVING))
    return Mesh.join([*parts, patches([(EVERYWHERE, (_STREET_ENDS[1], 400))], KERB, PAVING)])


def street_ground(rng: np.random.Generator, lanes: int, crossing: float) -> Iterator[Thing]:
    """A road along y and its pavements, with nothing on them."""
    colours = ground_colours(rng)
    yield Thing(_road(lanes, crossing), colours=colours, kind="road")
    yield Thing(_pavements(lanes * LANE / 2 + PARKING_LANE), colours=colours, kind="sidewalk")


def _furniture(rng: np.random.Generator, side: int, kerb: float, crossing: float) -> Iterator[Thing]:
    """What lines one pavement, leaving the crossing free."""
    facing_road, leafy = 90 + 90 * side, rng.random() < 0.7
    for y in np.arange(rng.uniform(6, 16), 100, 9.0).tolist():
        kind = pick(rng, ("lamp", "lamp", "sign", "bin", "bench", "hedge", *["tree"] * 4 * leafy))
        if abs(y - crossing) < 4:
            continue
        if kind == "tree":
            yield tree_at(rng, side * (kerb + 1.0), y)
        elif kind == "sign":
            yield Thing(town.road_sign(), shift(side * (kerb + 0.5), y, KERB, -90 * side))
        else:
            models = {"lamp": town.lamp_post, "bin": town.litter_bin, "bench": town.bench}
            mesh = town.hedge(3.0) if kind == "hedge" else models[kind]()
            yield Thing(mesh, shift(side * (kerb + 0.75), y, KERB, facing_road))


@dataclass(frozen=True)
class Street:
    """It runs along y, and its traffic keeps to the right."""

    lanes: int
    crossing: float
    scenery: Sequence[Thing]
    reach: float = 100.0

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> Street:
        return cls.laid_out(rng, pick(rng, (2, 4, 4)), pick(rng, (17.0, 22.0, 30.0)))

    @classmethod
    def laid_out(cls, rng: np.random.Generator, lanes: int, crossing: float) -> Street:
        kerb, (near, far) = lanes * LANE / 2 + PARKING_LANE, _STREET_ENDS
        scenery = [
            *street_ground(rng, lanes, crossing),
            *terrace(rng, shift(-kerb - PAVEMENT, near), far - near - 25),
            *terrace(rng, shift(kerb + PAVEMENT, far - 15, heading=180), far - near - 20),
            *terrace(rng, shift(-35, far + 4, heading=-90), 70),
            *_furniture(rng, -1, kerb, crossing),
            *_furniture(rng, 1, kerb, crossing),
        ]
        return cls(lanes, crossing, scenery)

    @property
    def kerb(self) -> float:
        """From the middle of the road."""
        return self.lanes * LANE / 2 + PARKING_LANE

    def camera(self, rng: np.random.Generator, size: Size, crowd: int) -> Camera:
        # The more there is to see, the higher the mast, so that less is hidden.
        height = min(rng.uniform(1.7, 3.8) + 0.24 * crowd, 9)
        x = pick(rng, (-1, 1)) * math.sqrt(rng.random()) * (self.kerb - 0.8)
        # Few objects leave room to look across the street, and see them from the side.
        aim = rng.uniform(7, 18) + 0.7 * crowd
        heading = math.degrees(math.atan2(x, aim)) + rng.uniform(-5, 5)
        pitch, field_of_view = 1.7 * height + rng.uniform(-2, 1), rng.uniform(40, 50) + min(crowd, 10)
        return Camera(size, (x, rng.uniform(-3, 3), height), heading, pitch, field_of_view)

    def spot(self, rng: np.random.Generator, label: str, camera: Camera, crowd: int) -> Floats:
        side, nearest = pick(rng, (-1, 1)), camera.position[1] + 3 + 1.2 * camera.position[2]
        nearer = 0.65 if label in ("person", "bicycle") else 1
        y = nearest + rng.random() * min(15 + 1.6 * crowd, 45) * nearer
        if label == "person":
            return self._on_foot(rng, side, y)
        if label == "bicycle":
            x = side * (self.kerb + rng.uniform(0.9, 2.5))
            return _side_on(rng, x, y, KERB, camera)
        if label == "car" and rng.random() < 0.35:
            return shift(side * (self.kerb - PARKING_LANE / 2), y, 0, 90 * side + rng.uniform(-2, 2))
        x = side * LANE * (pick(rng, range(self.lanes // 2)) + 0.5) + rng.uniform(-0.25, 0.25)
        return shift(x, y + (0 if label == "car" else 4), 0, 90 * side + rng.uniform(-2, 2))

    def _on_foot(self, rng: np.random.Generator, side: int, y: float) -> Floats:
        either_way = pick(rng, (0, 180)) + rng.uniform(-20, 20)
        if rng.random() < 0.2:
            x = rng.uniform(-1, 1) * (self.kerb - 0.5)
            return shift(x, self.crossing + rng.uniform(-2, 2), 0, either_way)
        return shift(side * (self.kerb + rng.uniform(0.7, PAVEMENT - 0.6)), y, KERB, 90 + either_way)


@cache
def _lot() -> Mesh:
    """Double rows of bays, with a road all round and lawns beyond."""
    lines: list[tuple[Span, Span]] = [(_LOT, about(y, _LINE)) for y in _ROW_SPINES]
    for y in _ROW_SPINES:
        lines += [(about(x, _LINE), about(y, 2 * _BAY_LENGTH)) for x in np.linspace(*_LOT, _BAYS_PER_ROW + 1)]
        lines += [(dash, about(y + _ROW_PITCH / 2, _LINE)) for dash in divide(_LOT, 9, 3) if y < _ROW_PITCH]
    across, along = about(0, 2 * (_LOT[1] + _AISLE + 1.6)), about(0, 3 * _ROW_PITCH + _AISLE)
    islands = [
        (about(x, 1.4), about(y, 2 * _BAY_LENGTH)) for x in about(0, 2 * _LOT[1] + 1.6) for y in _ROW_SPINES
    ]
    return Mesh.join([
        patches([(EVERYWHERE, EVERYWHERE)], -0.04, GRASS),
        patches([(about(0, 2 * across[1] + 5), about(0, 2 * along[1] + 5))], -0.02, PAVING),
        patches([(across, along)], 0, ASPHALT),
        patches(lines, _PAINT_HEIGHT, ROAD_PAINT),
        *(block(x, y, (0, KERB), CONCRETE) for x, y in islands),
    ])  # fmt: skip


@dataclass(frozen=True)
class CarPark:
    """Seen from a mast. Its rows run along x."""

    scenery: Sequence[Thing]
    reach: float = 80.0

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> CarPark:
        edge_x, edge_y = _LOT[1] + _AISLE + 6, 1.5 * _ROW_PITCH + _AISLE / 2 + 2.5
        scenery = [Thing(_lot(), colours=ground_colours(rng))]
        scenery += terrace(rng, shift(-edge_x, edge_y, heading=-90), 2 * edge_x, tallest=2)
        for y in _ROW_SPINES:
            for side in (-1, 1):
                scenery.append(Thing(town.hedge(6.0), shift(side * (_LOT[1] + 0.8), y - 1.5)))
                scenery.append(tree_at(rng, side * (_LOT[1] + 0.8), y + 3.8))
                scenery.append(Thing(town.lamp_post(), shift(side * 4 * _BAY_WIDTH, y, heading=90 * side)))
                scenery += (tree_at(rng, side * (edge_x + rng.uniform(0, 5)), y + dy) for dy in (-4, 4))
        scenery += (
            tree_at(rng, x + rng.uniform(-3, 3), -edge_y - rng.uniform(1, 6)) for x in np.linspace(*_LOT, 6)
        )
        return cls(scenery)

    def camera(self, rng: np.random.Generator, size: Size, crowd: int) -> Camera:
        height, heading = min(rng.uniform(4.5, 7) + 0.25 * crowd, 14), rng.uniform(-50, 50)
        position = rng.uniform(-9, 9) + heading / 5, rng.uniform(-8, 6), height
        return Camera(size, position, heading, 6 + 1.5 * height + rng.uniform(-2, 3), rng.uniform(48, 58))

    def spot(self, rng: np.random.Generator, label: str, camera: Camera, crowd: int) -> Floats:
        in_view = rng.uniform((0.05, 0.2), 0.95) * camera.size
        x, y = camera.ground([in_view], 26 + crowd + camera.position[2])[0].tolist()
        x = min(max(x, _LOT[0] + 1), _LOT[1] - 1)
        spine = min(_ROW_SPINES, key=lambda middle: abs(middle - y))
        side, either_way = math.copysign(1, y - spine), pick(rng, (0, 180)) + rng.uniform(-4, 4)
        if label == "bicycle":
            return _side_on(rng, x, y, 0, camera)
        if label == "person":
            return shift(x, y, 0, rng.uniform(0, 360))
        if label == "car" and rng.random() < 0.85:
            bay = (math.floor(x / _BAY_WIDTH) + 0.5) * _BAY_WIDTH + rng.uniform(-0.15, 0.15)
            return shift(bay, spine + side * (_BAY_LENGTH / 2 + 0.1), 0, 90 + either_way)
        return shift(x, spine + side * (_ROW_PITCH / 2 - 1.6), 0, either_way)


@dataclass(frozen=True)
class FromAbove:
    """A street or a car park, as a drone sees it."""

    below: Street | CarPark
    reach: float = 90.0

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> FromAbove:
        return cls(Street.at_random(rng) if rng.random() < 0.5 else CarPark.at_random(rng))

    @property
    def scenery(self) -> Sequence[Thing]:
        return self.below.scenery

    def camera(self, rng: np.random.Generator, size: Size, crowd: int) -> Camera:
        height, pitch = rng.uniform(21, 29) + 0.3 * crowd, rng.uniform(55, 85)
        if isinstance(self.below, Street):
            x, y = rng.uniform(-2, 2), rng.uniform(20, 60)
            heading = pick(rng, (0, 180)) + rng.uniform(-40, 40)
        else:
            x, y, heading = rng.uniform(-20, 20), rng.uniform(-20, 20), rng.uniform(0, 360)
        back_x, back_y = (shift(x, y, 0, heading) @ shift(y=-height / math.tan(math.radians(pitch))))[:2, 3]
        return Camera(size, (back_x, back_y, height), heading, pitch, 58)

    def spot(self, rng: np.random.Generator, label: str, camera: Camera, crowd: int) -> Floats:
        pose = self.below.spot(rng, label, camera, crowd)
        if isinstance(self.below, Street):
            pose[1, 3] = camera.ground([rng.random(2) * camera.size], self.reach)[0, 1]
        return pose
