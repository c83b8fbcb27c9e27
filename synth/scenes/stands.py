"""A stadium's stands, full of spectators."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold.geometry import Floats
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.cast import OUTFITS, complexion_and_clothes
from goldseed.synth.scenes.chance import either_way, pick
from goldseed.synth.scenes.engine.builder import SceneBuilder, Sighting, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import sunshine
from goldseed.synth.scenes.engine.mesh import RIGHT, Material, Mesh, Thing, shift
from goldseed.synth.scenes.engine.solids import block, patches
from goldseed.synth.scenes.engine.textures import Canvas, Texture, about, divide
from goldseed.synth.scenes.models.people import Limb, Pose, distant_sitter, head_and_body
from goldseed.synth.scenes.models.surfaces import CONCRETE, GRASS
from goldseed.synth.scenes.pictures import IGNORE, Shot, album, shoot

SIZE = (1920, 1080)
HEAD = Label("head", type=ShapeType.BOX)


class Tier(NamedTuple):
    """Rows of seats that run along x and rise along y, from the floor of the first."""

    front: float
    floor: float
    rows: int
    rise: float

    def row(self, number: int) -> tuple[float, float]:
        """The y at which a row begins, and the height of its floor."""
        return self.front + number * _ROW_DEPTH, self.floor + number * self.rise


class Hoarding(NamedTuple):
    """A wall of advertisements in front of a tier."""

    y: float
    top: float


_ROW_DEPTH, _SEAT_WIDTH, _SEAT_HEIGHT, _WIDTH = 0.85, 0.56, 0.45, about(0, 90)
_LOWER, _MIDDLE, _UPPER = Tier(0, 0.5, 4, 0.42), Tier(4.6, 3.5, 5, 0.52), Tier(36, 13.6, 15, 0.68)
_HOARDINGS = (Hoarding(-0.3, 1.0), Hoarding(4.4, 3.9), Hoarding(9.0, 8.2))
_BOARD_HEIGHT, _AISLE_EVERY, _SHARE_TAKEN, _SHARE_STANDING = 0.8, 15, 0.9, 0.06
_SPONSORS = {"ACME": "#b81e24", "ZETA": "#183c8c", "NOVA": "#1e6b3c", "KIBO": "#26262a"}
_NOSING = Material("#d9b42c")
_TEAMS = (("#c8362e", "#e8e6e0"), ("#2e62b0", "#e2b52c"), ("#3c8a54", "#e8e6e0"))
_MOST_HIDDEN, _LEAST_IN_FRAME, _SMALLEST = 0.45, 0.7, 12

_OUTFITS = tuple(replace(outfit, bottom="trousers", backpack=False) for outfit in OUTFITS)
_RESTING, _CLAPPING, _WAVING = Limb(18, 8, 60, -25), Limb(28, 14, 95, -38), Limb(10, 150, 20, 60)
_ARMS = (*[(_RESTING, _RESTING)] * 4, (_CLAPPING, _CLAPPING), (_WAVING, _RESTING), (_WAVING, _WAVING))
_SEATED, _STANDING_HIPS = Limb(85, 9, 85), 0.92


def stadium(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """About two hundred "head" boxes a picture, in the lower and middle stands. They take in hair and caps.

    The far upper stand is one ignore region, and so is each head that is largely hidden or cut off.
    """
    return album(names, SIZE, (_shot(rng) for _ in names), (HEAD, IGNORE))


def _shot(rng: np.random.Generator) -> Shot:
    camera = Camera(SIZE, (rng.uniform(-3, 3), -11.8, 3.8), either_way(rng, 3, 9), -3.2, 58)
    team = pick(rng, _TEAMS)
    scenery, heads = [Thing(_stands(), colours={"seat": team[0]})], []
    for seat in (*_taken_seats(rng, _LOWER, camera), *_taken_seats(rng, _MIDDLE, camera)):
        head, body = _spectator(rng, seat, _supporter(rng, team))
        heads.append(head)
        scenery.append(body)
    for seat in _taken_seats(rng, _UPPER, camera):
        scenery.append(Thing(distant_sitter(), seat @ shift(z=_SEAT_HEIGHT), _supporter(rng, team)))
    scene = SceneBuilder(camera, scenery)
    for head in heads:
        scene.put(Subject(head, HEAD.name))
    boxes = [box for seen in scene.sightings if (box := _judged(seen))]
    return shoot(rng, scene, sunshine(rng), 70, [*boxes, _upper_stand(camera)])


def _taken_seats(rng: np.random.Generator, tier: Tier, camera: Camera) -> Iterator[Floats]:
    """A pose on the floor under each seat that is taken and in view."""
    for number in range(tier.rows):
        y, z = tier.row(number)
        places = np.array([(x, y + 0.55, z) for x in _seats()])
        across = camera.project(places)[:, 0] / SIZE[0]
        for x in places[(abs(across - 0.5) < 0.52) & (rng.random(len(places)) < _SHARE_TAKEN), 0].tolist():
            yield shift(x + rng.uniform(-0.06, 0.06), y + 0.55, z, -90 + rng.uniform(-14, 14))


def _supporter(rng: np.random.Generator, team: Sequence[str]) -> dict[str, str]:
    colours = complexion_and_clothes(rng)
    return colours | {"top": pick(rng, (*team, colours["top"], colours["top"]))}


def _spectator(rng: np.random.Generator, seat: Floats, colours: dict[str, str]) -> tuple[Thing, Thing]:
    """A head and its body."""
    stands = rng.random() < _SHARE_STANDING
    legs, hips = (Limb(), _STANDING_HIPS) if stands else (_SEATED, _SEAT_HEIGHT + 0.08)
    pose = Pose(*pick(rng, _ARMS), legs, legs, lean=6, glance=pick(rng, (-28, 0, 28)))
    place = seat @ shift(z=hips, scale=rng.uniform(0.88, 1.06))
    head, body = head_and_body(pick(rng, _OUTFITS), pose)
    return Thing(head, place, colours), Thing(body, place, colours)


def _judged(sighting: Sighting) -> Shape | None:
    box = sighting.shape()
    if box is None:
        return None
    left, top, right, bottom = box.bounds
    in_frame = shapely.box(*sighting.window).area / shapely.box(*sighting.whole).area
    plain = sighting.hidden <= _MOST_HIDDEN and in_frame >= _LEAST_IN_FRAME
    is_large = min(right - left, bottom - top) >= _SMALLEST
    return Shape.box(box.bounds, HEAD.name if plain and is_large else IGNORE.name)


def _upper_stand(camera: Camera) -> Shape:
    """All of the picture above the last hoarding."""
    y, top = _HOARDINGS[-1]
    corners = camera.project([(x, y, z) for x, z in ((-30, top), (30, top), (30, 30), (-30, 30))])[:, :2]
    return Shape.polygon(shapely.Polygon(corners).intersection(shapely.box(0, 0, *SIZE)), IGNORE.name)


@cache
def _seats() -> list[float]:
    places = np.arange(*_WIDTH, _SEAT_WIDTH).tolist()
    return [x for number, x in enumerate(places) if number % _AISLE_EVERY > 1]


def _advertisements(canvas: Canvas) -> None:
    for (name, colour), panel in zip(_SPONSORS.items(), divide(canvas.u, len(_SPONSORS), 0.03), strict=True):
        canvas.box(panel, canvas.v, colour)
        canvas.text((sum(panel) / 2, _BOARD_HEIGHT / 2), name, 0.7 * _BOARD_HEIGHT, "#f4f2ea")


@cache
def _stands() -> Mesh:
    """Steps, seats and hoardings, with the pitch before them. Its colour is "seat"."""
    plastic = Material(gloss=0.4, name="seat")
    boards = Material(texture=Texture(_advertisements, (0, 12), (0, _BOARD_HEIGHT), 1024))
    seat = Mesh.join([
        block(about(0, 0.46), (0.3, 0.72), (_SEAT_HEIGHT - 0.06, _SEAT_HEIGHT), plastic),
        block(about(0, 0.46), (0.72, 0.77), (_SEAT_HEIGHT, _SEAT_HEIGHT + 0.36), plastic),
    ])  # fmt: skip
    seats = Mesh.join(seat.at(x) for x in _seats())
    parts = [patches([(_WIDTH, (-30, 0))], 0, GRASS)]
    for y, z in (tier.row(number) for tier in (_LOWER, _MIDDLE, _UPPER) for number in range(tier.rows)):
        parts += [block(_WIDTH, (y, y + 2 * _ROW_DEPTH), (z - 1, z), CONCRETE), seats.at(0, y, z)]
        parts.append(block(_WIDTH, (y - 0.02, y + 0.08), (z - 0.05, z + 0.01), _NOSING))
    for y, top in _HOARDINGS:
        board = block(_WIDTH, (-0.03, 0), (0, _BOARD_HEIGHT), CONCRETE).decal(boards, RIGHT)
        parts += [block(_WIDTH, (y, y + 0.15), (0, top), CONCRETE), board.at(0, y, top - _BOARD_HEIGHT)]
    return Mesh.join(parts)
