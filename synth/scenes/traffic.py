"""Fills outdoor sites with exact numbers of road users, each of which can be judged fairly."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from goldseed.gold.errors import InputError, unknown
from goldseed.gold.geometry import Floats
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.dealing import ROAD_USERS, RequiredObject
from goldseed.synth.scenes.cast import COLOUR, road_user
from goldseed.synth.scenes.chance import either_way
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject, survey
from goldseed.synth.scenes.engine.camera import Camera, Size
from goldseed.synth.scenes.engine.light import daylight
from goldseed.synth.scenes.engine.mesh import Thing, shift
from goldseed.synth.scenes.models.town import hoarding
from goldseed.synth.scenes.pictures import IGNORE, Shot, album, shoot

OCCLUDED = Attribute("occluded", "checkbox", default=False)
_PICTURES_PER_SITE = 6
_LEAST_SCENERY = 0.006
"""A piece of scenery that covers a smaller share of the picture is an ignore region."""
_TRIES_PER_OBJECT, _TRIES_PER_PICTURE = 80, 40
_BOARDS = {
    "person": (1.3, 1.1),
    "bicycle": (1.3, 1.1),
    "car": (2.2, 1.5),
    "bus": (3.4, 2.6),
    "truck": (3.4, 2.6),
}
"""The width and height of a board that can hide a good part of each."""


class RoadSite(Protocol):
    """A place, and where cameras and road users belong in it."""

    @property
    def scenery(self) -> Sequence[Thing]: ...

    @property
    def reach(self) -> float:
        """How far off shadows still matter."""

    def camera(self, rng: np.random.Generator, size: Size, crowd: int) -> Camera:
        """A view with room for about `crowd` objects."""

    def spot(self, rng: np.random.Generator, label: str, camera: Camera, crowd: int) -> Floats:
        """A pose that is natural for an object and likely to be in view."""


@dataclass(frozen=True)
class Traffic:
    """How one family of scenes is made."""

    new_site: Callable[[np.random.Generator], RoadSite]
    size: Size
    smallest: float
    """The least that an object may measure along its longer side, as a share of the picture's."""
    outlines: Collection[str] = ()
    background: Callable[[np.random.Generator, RoadSite, SceneBuilder], None] | None = None
    """Adds whatever is to be ignored, once the objects stand."""
    scenery_kinds: Sequence[str] = ()
    """The scenery that `outlines` may ask for too."""

    def source(
        self, rng: np.random.Generator, names: Sequence[str], casts: Sequence[Sequence[RequiredObject]]
    ) -> Source:
        for label in self.outlines:
            if label not in (*ROAD_USERS, *self.scenery_kinds):
                raise unknown("label to outline", label, (*ROAD_USERS, *self.scenery_kinds))
        used = {part.label for cast in casts for part in cast}
        labels = [self._label(name) for name in sorted(used)]
        labels += [Label(kind, type=ShapeType.POLYGON) for kind in self._surveyed]
        if self.background or self._surveyed:
            labels.append(IGNORE)
        return album(names, self.size, self._shots(rng, casts), labels)

    @property
    def _surveyed(self) -> list[str]:
        return [kind for kind in self.scenery_kinds if kind in self.outlines]

    def _scenery_shapes(self, scene: SceneBuilder) -> Iterator[Shape]:
        for sighting in survey(scene, self._surveyed) if self._surveyed else ():
            if shape := sighting.shape(outline=True):
                plain = shape.geometry.area >= _LEAST_SCENERY * self.size[0] * self.size[1]
                yield shape.but(label=shape.label if plain else IGNORE.name, occluded=False)

    def _label(self, name: str) -> Label:
        shape = ShapeType.POLYGON if name in self.outlines else ShapeType.BOX
        return Label(name, type=shape, attributes=(OCCLUDED,) if name == "person" else (COLOUR, OCCLUDED))

    def _shots(self, rng: np.random.Generator, casts: Sequence[Sequence[RequiredObject]]) -> Iterator[Shot]:
        for number, cast in enumerate(casts):
            if number % _PICTURES_PER_SITE == 0:
                site = self.new_site(rng)
            site, scene = self._filled(rng, site, cast)
            if self.background:
                self.background(rng, site, scene)
            shapes = [_flagged(shape) for shape in scene.shapes(self.outlines)]
            yield shoot(rng, scene, daylight(rng), site.reach, [*shapes, *self._scenery_shapes(scene)])

    def _filled(
        self, rng: np.random.Generator, site: RoadSite, cast: Sequence[RequiredObject]
    ) -> tuple[RoadSite, SceneBuilder]:
        hardest_first = sorted(cast, key=lambda p: (not p.occluded, not p.alone, ROAD_USERS.index(p.label)))
        for attempt in range(_TRIES_PER_PICTURE):
            if attempt % 3 == 2:
                site = self.new_site(rng)
            crowd = len(cast) + attempt // 2  # each failure asks for a roomier view
            camera = site.camera(rng, self.size, crowd)
            scene = SceneBuilder(camera, site.scenery, self.smallest * max(self.size))
            for part in hardest_first:
                fuller = _with_part(rng, site, scene, part, crowd)
                if fuller is None:
                    break
                scene = fuller
            else:
                return site, scene
        raise InputError(
            f"found no way to show {len(cast)} objects plainly in one picture",
            "Ask for more pictures, or for fewer large or lone objects.",
        )


def _with_part(
    rng: np.random.Generator, site: RoadSite, scene: SceneBuilder, part: RequiredObject, crowd: int
) -> SceneBuilder | None:
    """The scene with one more object in it, or None if no place was found."""
    for _ in range(_TRIES_PER_OBJECT):
        subject = road_user(rng, part.label, site.spot(rng, part.label, scene.camera, crowd))
        if part.alone:
            subject = replace(subject, alone=True, occluded=part.occluded)
        trial = scene
        if part.occluded:
            board = _board_before(rng, subject, scene.camera)
            if not scene.could_frame(subject):  # which spares most copies
                continue
            trial = scene.copy()
            if not trial.admit_scenery(board):
                continue
        if trial.admit(subject):
            return trial
    return None


def _board_before(rng: np.random.Generator, subject: Subject, camera: Camera) -> Thing:
    """A road works board just on the camera's side of a subject, and a little to one side."""
    x, y, z = subject.thing.pose[:3, 3]
    width, height = _BOARDS[subject.label]
    radius = max(math.hypot(*corner) for corner in subject.thing.mesh.footprint)
    heading = math.degrees(math.atan2(camera.position[1] - y, camera.position[0] - x))
    aside = either_way(rng, 0, 0.5) * width
    pose = shift(x, y, z, heading) @ shift(radius + rng.uniform(0.3, 1), aside)
    return Thing(hoarding(width, height), pose)


def _flagged(shape: Shape) -> Shape:
    """Occlusion as an attribute too, for applications whose shapes have no such flag."""
    if shape.label == IGNORE.name:
        return shape.but(attributes={}, occluded=False)
    return shape.but(attributes={**shape.attributes, OCCLUDED.name: shape.occluded})
