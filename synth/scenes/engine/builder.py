"""Sets things before a camera, and measures what it will see of each.

Only depth is drawn here, at one sample a pixel, so gold costs a small part of what the picture does.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from goldseed.gold import masks
from goldseed.gold.geometry import Bounds, Floats, Geometry
from goldseed.gold.masks import Mask
from goldseed.gold.shapes import Shape, Value
from goldseed.synth.scenes.engine import boxes
from goldseed.synth.scenes.engine.boxes import Window
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.mesh import Thing
from goldseed.synth.scenes.engine.raster import extent, project, rasterise
from goldseed.synth.scenes.engine.textures import Field

UNHIDDEN = 0.01
"""An object with no more than this share hidden is not occluded."""
PLAINLY_HIDDEN = (0.2, 0.55)
"""Nobody would dispute that it is occluded, or what it is."""
LEAST_IN_FRAME, PLAINLY_CUT = 0.6, 0.8
"""Shares of an object's box that lie in the picture: the least, and the most if it is to count as cut."""
EDGE_CLEARANCE = 4
"""The pixels between the picture's edge and an object that must not be cut."""
ELBOW_ROOM = 0.3
"""What a lone object keeps free on each side, as a share of its width or height."""

_NOBODY = -1
_OUTLINE_TOLERANCE = 0.6


@dataclass(frozen=True)
class Subject:
    """A thing that gets gold."""

    thing: Thing
    label: str
    attributes: Mapping[str, Value] = field(default_factory=dict)
    alone: bool = False
    """Its box keeps elbow room from all others and from the picture's edge."""
    occluded: bool | None = None
    """Whether it must be partly hidden, or must not be, or may be either."""
    cut: bool | None = None
    """Whether the picture's edge must plainly cut it, or must stay clear of it, or may do either."""


@dataclass(frozen=True)
class Sighting:
    """What the camera sees of a subject."""

    subject: Subject
    whole: Bounds
    """Its box if nothing hid it and the picture had no edges."""
    window: Window
    area: int
    """How many pixels of the picture it would cover if nothing hid it."""
    mask: Mask
    """Which pixels of the window it does cover."""

    @property
    def hidden(self) -> float:
        return 1 - int(np.count_nonzero(self.mask)) / max(self.area, 1)

    @property
    def occluded(self) -> bool:
        return self.hidden > UNHIDDEN

    def bounds(self, thickness: int = 1) -> Bounds | None:
        """The box of the rows and columns that show at least `thickness` of its pixels."""
        lines = (self.mask.sum(axis, np.int32) >= thickness for axis in (0, 1))
        columns, rows = (line.nonzero()[0].tolist() for line in lines)
        if not (columns and rows):
            return None
        left, top = self.window[:2]
        return left + columns[0], top + rows[0], left + columns[-1] + 1, top + rows[-1] + 1

    def outline(self) -> Geometry:
        # A tolerance of over half a pixel takes the stairs out of a slanting edge.
        return shapely.simplify(masks.trace(self.mask, *self.window[:2]), _OUTLINE_TOLERANCE)

    def shape(self, *, outline: bool = False) -> Shape | None:
        """Its visible extent as a box or an outline, or None if nothing of it shows."""
        bounds, subject = self.bounds(), self.subject
        if bounds is None:
            return None
        shape = Shape.box(bounds, subject.label, attributes=dict(subject.attributes), occluded=self.occluded)
        if not outline:
            return shape
        traced = Shape.polygon(self.outline())
        return shape.but(type=traced.type, geometry=traced.geometry)


class SceneBuilder:
    def __init__(self, camera: Camera, scenery: Iterable[Thing] = (), smallest: float = 0.0) -> None:
        """`smallest` is the least that a subject's box may measure along its longer side, in pixels."""
        self.camera, self.smallest = camera, smallest
        self.things: list[Thing] = []
        self.sightings: list[Sighting] = []
        self._nearness = np.zeros(camera.size[::-1], np.float32)
        self._owner = np.full(self._nearness.shape, _NOBODY, np.int16)
        self._taken: list[Bounds] = []
        for thing in scenery:
            self._add_scenery(thing)

    def copy(self) -> SceneBuilder:
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(part) for name, part in vars(self).items()})
        return twin

    def put(self, subject: Subject) -> Sighting:
        """Add a subject, whatever it hides or is hidden by."""
        points = self._points(subject.thing)
        depth, sighting = self._try(subject, points, extent(points))
        self._commit(depth, sighting, self._hidden_by(sighting))
        return sighting

    def admit(self, subject: Subject) -> bool:
        """Add a subject only if it has room to stand, and it and all the others can then be judged fairly."""
        if not self.has_room(subject.thing):
            return False
        points = self._points(subject.thing)
        whole = extent(points)
        if not self._well_placed(whole, subject):
            return False
        depth, sighting = self._try(subject, points, whole)
        if not _is_fair(sighting, self.smallest):
            return False
        behind = self._hidden_by(sighting)
        if not all(_is_fair(rest, self.smallest) for rest in behind.values()):
            return False
        self._commit(depth, sighting, behind)
        return True

    def could_frame(self, subject: Subject) -> bool:
        """The quick part of `admit`. No scenery that is added later can make it true."""
        whole = extent(self._points(subject.thing))
        return self.has_room(subject.thing) and self._well_placed(whole, subject)

    def admit_scenery(self, thing: Thing) -> bool:
        """Add a thing that gets no gold, only if it has room to stand and hides no subject."""
        if not self.is_harmless(thing):
            return False
        self._add_scenery(thing)
        return True

    def is_harmless(self, thing: Thing) -> bool:
        """Whether a thing would have room to stand, and hide no subject."""
        if not self.has_room(thing):
            return False
        points = self._points(thing)
        return not self._hidden_by(self._try(Subject(thing, ""), points, extent(points))[1])

    def admit_any(self, propose: Callable[[], Subject], tries: int = 80) -> bool:
        """Admit the first of some proposed subjects that can be admitted, if any can."""
        return any(self.admit(propose()) for _ in range(tries))

    def has_room(self, thing: Thing) -> bool:
        footprint = thing.footprint
        return footprint is None or not any(boxes.overlap(footprint, taken) for taken in self._taken)

    def cover(self, x: float, y: float, index: int) -> float | None:
        """The distance to subject number `index` at a point of the picture, if it is seen there."""
        width, height = self.camera.size
        if not (0 <= x < width and 0 <= y < height) or self._owner[int(y), int(x)] != index:
            return None
        return 1 / float(self._nearness[int(y), int(x)])

    def shapes(self, outlines: Collection[str] = ()) -> list[Shape]:
        """The visible extent of every subject that shows: an outline for some labels, and else a box."""
        shapes = (seen.shape(outline=seen.subject.label in outlines) for seen in self.sightings)
        return [shape for shape in shapes if shape]

    def _points(self, thing: Thing) -> Floats:
        return project(thing.mesh.vertices, self.camera.matrix @ thing.pose)

    def _add_scenery(self, thing: Thing) -> None:
        rasterise(self._points(thing), thing.mesh.faces, self._nearness, None, 0, 0)
        self._stand(thing)

    def _stand(self, thing: Thing) -> None:
        self.things.append(thing)
        if thing.footprint:
            self._taken.append(thing.footprint)

    def clipped(self, bounds: Bounds) -> Bounds:
        (left, top, right, bottom), (width, height) = bounds, self.camera.size
        return (
            min(max(left, 0), width),
            min(max(top, 0), height),
            max(min(right, width), 0),
            max(min(bottom, height), 0),
        )

    def _well_placed(self, whole: Bounds, subject: Subject) -> bool:
        return self._well_framed(whole, subject) and self._keeps_apart(whole, subject.alone)

    def _well_framed(self, whole: Bounds, subject: Subject) -> bool:
        if boxes.longer_side(self.clipped(whole)) < self.smallest:
            return False
        if subject.alone:
            return self._share_in_frame(_with_elbow_room(whole)) >= 1
        if subject.cut is False:
            return self._share_in_frame(boxes.grown(whole, EDGE_CLEARANCE, EDGE_CLEARANCE)) >= 1
        return LEAST_IN_FRAME <= self._share_in_frame(whole) <= (PLAINLY_CUT if subject.cut else 1)

    def _share_in_frame(self, bounds: Bounds) -> float:
        return boxes.area(self.clipped(bounds)) / boxes.area(bounds)

    def _keeps_apart(self, whole: Bounds, alone: bool) -> bool:
        mine = _with_elbow_room(whole) if alone else whole
        theirs = (
            _with_elbow_room(other.whole) if other.subject.alone else other.whole
            for other in self.sightings
            if alone or other.subject.alone
        )
        return not any(boxes.overlap(mine, other) for other in theirs)

    def _try(self, subject: Subject, points: Floats, whole: Bounds) -> tuple[Field, Sighting]:
        """A subject's own depth within its window, and what would show of it."""
        left, top, right, bottom = self.clipped(whole)
        window = int(left), int(top), math.ceil(right), math.ceil(bottom)
        before = self._nearness[boxes.slices(window)]
        depth = np.zeros(before.shape, np.float32)
        rasterise(points, subject.thing.mesh.faces, depth, None, window[0], window[1])
        return depth, Sighting(subject, whole, window, int(np.count_nonzero(depth > 0)), depth > before)

    def _hidden_by(self, newcomer: Sighting) -> dict[int, Sighting]:
        """What would be left of each subject that a newcomer hides any of."""
        owners = self._owner[boxes.slices(newcomer.window)]
        left_over = {}
        for index in np.bincount(owners[newcomer.mask & (owners != _NOBODY)]).nonzero()[0].tolist():
            old = self.sightings[index]
            shared = boxes.intersection(old.window, newcomer.window)
            mask = old.mask.copy()
            mask[boxes.slices(shared, old.window)] &= ~newcomer.mask[boxes.slices(shared, newcomer.window)]
            left_over[index] = replace(old, mask=mask)
        return left_over

    def _commit(self, depth: Field, sighting: Sighting, behind: Mapping[int, Sighting]) -> None:
        window = boxes.slices(sighting.window)
        np.maximum(self._nearness[window], depth, out=self._nearness[window])
        self._owner[window][sighting.mask] = len(self.sightings)
        for index, rest in behind.items():
            self.sightings[index] = rest
        self.sightings.append(sighting)
        self._stand(sighting.subject.thing)


def survey(scene: SceneBuilder, kinds: Collection[str]) -> list[Sighting]:
    """What shows of each piece of a scene's scenery that is of certain kinds."""
    again = SceneBuilder(scene.camera, (thing for thing in scene.things if thing.kind not in kinds))
    for thing in scene.things:
        if thing.kind in kinds:
            again.put(Subject(thing, thing.kind))
    return again.sightings


def _is_fair(sighting: Sighting, smallest: float) -> bool:
    """Whether any careful person would give it the same box and the same occluded flag."""
    hidden = sighting.hidden
    if sighting.subject.occluded not in (None, hidden > UNHIDDEN):
        return False
    if hidden <= UNHIDDEN:
        return True
    if not PLAINLY_HIDDEN[0] <= hidden <= PLAINLY_HIDDEN[1]:
        return False
    if boxes.area(sighting.window) < 0.9 * boxes.area(sighting.whole):
        return False  # cut by the picture's edge as well, too little would be left
    # A sliver that peeps out on the far side of whatever hides it would stretch the box unseen.
    full, solid = sighting.bounds(), sighting.bounds(thickness=3)
    return bool(
        full
        and solid
        and boxes.area(solid) >= 0.8 * boxes.area(full)
        and boxes.longer_side(solid) >= smallest
    )


def _with_elbow_room(bounds: Bounds) -> Bounds:
    left, top, right, bottom = bounds
    return boxes.grown(bounds, ELBOW_ROOM * (right - left), ELBOW_ROOM * (bottom - top))
