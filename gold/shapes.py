"""Shapes: everything that can be marked on an item, in the frame that `geometry` describes."""

from __future__ import annotations

import hashlib
import math
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, Self, TypeAlias

import msgspec
import numpy as np
import shapely
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from goldseed.gold import geometry as geo
from goldseed.gold import notebook
from goldseed.gold.geometry import Bounds, Floats, Geometries, Geometry

Value: TypeAlias = str | bool | int | float

_ID_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "goldseed:shape").bytes
_VARIANTS = dict(zip("0123456789abcdef", "89ab" * 4, strict=True))
_TRUE_ELLIPSE_AREA = math.tau / (geo.ELLIPSE_VERTICES * math.sin(math.tau / geo.ELLIPSE_VERTICES))


class Record(msgspec.Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True):
    """Plain, immutable data."""

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return replace(self, **changes)


class ShapeType(StrEnum):
    """What a shape is, and so what its geometry holds."""

    BOX = "box"  # a Polygon of four corners, turned by the shape's angle
    ELLIPSE = "ellipse"  # a Polygon that follows it closely, turned by the shape's angle
    POLYGON = "polygon"  # a valid Polygon or MultiPolygon
    MASK = "mask"  # a Polygon or MultiPolygon along pixel edges
    LINE = "line"  # a LineString
    POINT = "point"  # a Point, or a MultiPoint for a set of points
    SKELETON = "skeleton"  # a MultiPoint of the keypoints that were placed
    TAG = "tag"  # empty: the label speaks of the whole item
    TEXT_SPAN = "text_span"  # a LineString along x, in code points
    AUDIO_SPAN = "audio_span"  # a LineString along x, in seconds


AREAS = frozenset({ShapeType.BOX, ShapeType.ELLIPSE, ShapeType.POLYGON, ShapeType.MASK})
SPANS = frozenset({ShapeType.TEXT_SPAN, ShapeType.AUDIO_SPAN})


class Keypoint(Record, frozen=True):
    """A skeleton's joint. Visibility is COCO's: 0 not placed, 1 placed but hidden, 2 visible."""

    name: str
    x: float
    y: float
    visibility: int = 2


class Relation(Record, frozen=True):
    """A labelled link to the shape whose id is `to`."""

    to: str
    label: str = ""


class Shape(Record, frozen=True):
    """One mark on an item. Treat its dictionaries as read-only: copies share them."""

    type: ShapeType
    geometry: Geometry
    label: str = ""
    id: str = ""
    attributes: dict[str, Value] = {}
    score: float | None = None
    name: str = ""
    """Free text that applications show beside the shape."""
    angle: float = 0.0
    occluded: bool = False
    locked: bool = False
    group: int | None = None
    keypoints: tuple[Keypoint, ...] = ()
    pose_box: Bounds | None = None
    """A skeleton's own box around the whole object, which is usually larger than its keypoints."""
    relations: tuple[Relation, ...] = ()
    frame: int | None = None
    """In a video, the frame, counted from 0."""
    track: str | None = None
    """Shapes that share a track are the keyframes of one object."""
    outside: bool = False
    """This keyframe ends a stretch of its track: the object is out of view until the next one."""
    proposed_by: str = ""
    """The model or file that proposed it, if a curator did not draw it."""

    @classmethod
    def box(cls, bounds: Bounds, label: str = "", *, angle: float = 0.0, **fields: Any) -> Shape:
        """A box from its edges before it was turned, clockwise about its centre, by `angle` degrees."""
        return cls(ShapeType.BOX, geo.box(bounds, angle), label, angle=angle, **fields)

    @classmethod
    def ellipse(cls, bounds: Bounds, label: str = "", *, angle: float = 0.0, **fields: Any) -> Shape:
        return cls(ShapeType.ELLIPSE, geo.ellipse(bounds, angle), label, angle=angle, **fields)

    @classmethod
    def polygon(cls, outline: ArrayLike | Geometry, label: str = "", **fields: Any) -> Shape:
        """A polygon from a ring of points or a shapely (Multi)Polygon, repaired if it crosses itself."""
        polygon = (
            outline if isinstance(outline, Geometry) else shapely.Polygon(np.asarray(outline, dtype=float))
        )
        return cls(ShapeType.POLYGON, geo.repair(polygon), label, **fields)

    @classmethod
    def line(cls, points: ArrayLike, label: str = "", **fields: Any) -> Shape:
        return cls(ShapeType.LINE, shapely.LineString(np.asarray(points, dtype=float)), label, **fields)

    @classmethod
    def point(cls, x: float, y: float, label: str = "", **fields: Any) -> Shape:
        return cls(ShapeType.POINT, shapely.Point(x, y), label, **fields)

    @classmethod
    def skeleton(cls, keypoints: Sequence[Keypoint], label: str = "", **fields: Any) -> Shape:
        placed = shapely.MultiPoint([(joint.x, joint.y) for joint in keypoints if joint.visibility])
        return cls(ShapeType.SKELETON, placed, label, keypoints=tuple(keypoints), **fields)

    @classmethod
    def tag(cls, label: str, **fields: Any) -> Shape:
        return cls(ShapeType.TAG, shapely.Point(), label, **fields)

    @classmethod
    def span(cls, type: ShapeType, start: float, end: float, label: str = "", **fields: Any) -> Shape:
        return cls(type, shapely.LineString([(start, 0), (end, 0)]), label, **fields)

    @property
    def bounds(self) -> Bounds:
        """The edges of the shape before it was turned by its angle. A span runs from first to third."""
        return geo.unturned_bounds(self.geometry, self.angle)

    @property
    def points(self) -> Floats:
        """The vertices, as (n, 2). A polygon's rings are closed, and follow one another."""
        return np.asarray(shapely.get_coordinates(self.geometry), dtype=float)

    def shifted(self, dx: float, dy: float) -> Shape:
        joints = tuple(joint.but(x=joint.x + dx, y=joint.y + dy) for joint in self.keypoints)
        moved = self.but(geometry=geo.shifted(self.geometry, dx, dy), keypoints=joints)
        if self.pose_box is None:
            return moved
        x0, y0, x1, y1 = self.pose_box
        return moved.but(pose_box=(x0 + dx, y0 + dy, x1 + dx, y1 + dy))

    def _repr_html_(self) -> str | None:
        return notebook.html(self)


class Shapes:
    """An immutable sequence of shapes, whose columns are arrays for vectorised work.

    >>> shapes = Shapes([Shape.box((0, 0, 4, 2), "car"), Shape.point(1, 1, "wheel")])
    >>> shapes.labelled("car").areas.tolist()
    [8.0]
    """

    def __init__(self, shapes: Iterable[Shape] = ()) -> None:
        self._rows = tuple(shapes)

    @classmethod
    def from_arrays(
        cls, type: ShapeType, geometry: Iterable[Geometry], labels: str | Iterable[str]
    ) -> Shapes:
        """Many shapes of one type, from valid geometry and a label for each or for all."""
        if isinstance(labels, str):
            return cls(Shape(type, outline, labels) for outline in geometry)
        return cls(Shape(type, outline, str(label)) for outline, label in zip(geometry, labels, strict=True))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Shape]:
        return iter(self._rows)

    def __getitem__(self, index: int | np.integer[Any]) -> Shape:
        return self._rows[index]

    def __add__(self, other: Iterable[Shape]) -> Shapes:
        if not self._rows and isinstance(other, Shapes):
            return other  # with the columns that it has worked out
        return Shapes((*self, *other))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shapes) and self._rows == other._rows

    def __repr__(self) -> str:
        return f"<{len(self)} shapes: {', '.join(sorted(set(self.labels)))}>"

    def _repr_html_(self) -> str | None:
        return notebook.html(self)

    @cached_property
    def geometry(self) -> Geometries:
        return geo.as_array(shape.geometry for shape in self)

    @cached_property
    def labels(self) -> NDArray[np.object_]:
        return np.array([shape.label for shape in self], dtype=object)

    @cached_property
    def areas(self) -> Floats:
        """Square pixels, exact for ellipses too."""
        factors = [_TRUE_ELLIPSE_AREA if shape.type is ShapeType.ELLIPSE else 1.0 for shape in self]
        return np.asarray(shapely.area(self.geometry) * factors, dtype=float)

    @property
    def bounds(self) -> Bounds | None:
        """The edges of all the shapes together, or None if none has a place in the image."""
        placed = self.where(lambda shape: shape.type not in SPANS).geometry
        if shapely.is_empty(placed).all():
            return None
        x0, y0, x1, y1 = shapely.total_bounds(placed).tolist()
        return x0, y0, x1, y1

    def take(self, selection: ArrayLike) -> Shapes:
        """The shapes at some indices, or where a boolean array is true."""
        chosen = np.asarray(selection)
        indices = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Shapes(self._rows[index] for index in indices.tolist())

    def where(self, keep: Callable[[Shape], object]) -> Shapes:
        return Shapes(filter(keep, self))

    def labelled(self, *labels: str) -> Shapes:
        return self.where(lambda shape: shape.label in labels)

    def but(self, **changes: Any) -> Shapes:
        """The same shapes with some fields changed in each."""
        return Shapes(shape.but(**changes) for shape in self)

    def shifted(self, dx: float, dy: float) -> Shapes:
        return Shapes(shape.shifted(dx, dy) for shape in self) if dx or dy else self

    def union(self) -> Geometry:
        return self._union

    @cached_property
    def _union(self) -> Geometry:
        return shapely.union_all(self.geometry)

    def identified(self, scope: str) -> Shapes:
        """The same shapes, where each that lacks an id of its own gets one from `scope` and its position."""
        taken: set[str] = set()
        shapes = []
        for index, shape in enumerate(self):
            while not shape.id or shape.id in taken:
                shape = replace(shape, id=_named_id(f"{scope}/{index}/{shape.id}"))
            taken.add(shape.id)
            shapes.append(shape)
        return Shapes(shapes)

    def anonymised(self, rng: np.random.Generator) -> Shapes:
        """The same shapes in a random order under random ids, so that neither tells where they came from."""
        noise = rng.bytes(16 * len(self)) if self else b""
        new = [_id_from(noise[at : at + 16]) for at in range(0, len(noise), 16)]
        renamed = dict(zip((shape.id for shape in self), new, strict=True))
        fresh = Shapes(
            shape.but(
                id=id,
                proposed_by="",
                relations=tuple(r.but(to=renamed.get(r.to, r.to)) for r in shape.relations),
            )
            for shape, id in zip(self, new, strict=True)
        )
        return fresh.take(rng.permutation(len(self)))


NO_SHAPES = Shapes()


def stable_id(*parts: object) -> str:
    """The same UUID for the same parts. QuPath accepts no other form of id."""
    return _named_id("/".join(map(str, parts)))


def _named_id(name: str) -> str:
    # This is uuid.uuid5 without the UUID object, which would take an eighth of the time to read a large file.
    h = hashlib.sha1(_ID_NAMESPACE + name.encode()).hexdigest()
    return f"{h[:8]}-{h[8:12]}-5{h[13:16]}-{_VARIANTS[h[16]]}{h[17:20]}-{h[20:32]}"


def random_id(rng: np.random.Generator) -> str:
    return _id_from(rng.bytes(16))


def _id_from(noise: bytes) -> str:
    return str(uuid.UUID(bytes=noise, version=4))
