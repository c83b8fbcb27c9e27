"""Making gold fit a format, and noting all that the format cannot hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold import tracks
from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Attribute, Joint, Label, is_ignored
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

_FIELDS = {
    "attributes": "attributes",
    "score": "scores",
    "name": "the names of shapes",
    "occluded": "occlusion flags",
    "locked": "locks",
    "group": "groups",
    "keypoints": "keypoints",
    "pose_box": "the boxes of poses",
    "relations": "relations",
    "track": "track identities",
}
_PLURALS = {type: type.replace("_", " ") + ("es" if type is ShapeType.BOX else "s") for type in ShapeType}
_field_values = attrgetter(*_FIELDS)
_DEFAULTS = _field_values(Shape.tag(""))


@dataclass(frozen=True)
class Capabilities:
    """What a format has a place for."""

    types: frozenset[ShapeType]
    fields: frozenset[str] = frozenset()
    """Of a shape's fields beyond its type, geometry and label."""
    own_attributes: frozenset[str] = frozenset()
    """Attributes that it keeps even if it has no place for attributes at large."""
    holes: bool = False
    parts: bool = False
    point_sets: bool = False
    video: Literal["never", "only"] = "never"


def shape_place(item: Item, index: int) -> str:
    return f"{item.name} shape {index + 1}"


def check_writable(gold: Gold) -> None:
    """Refuse shapes that no file should hold."""
    for item, shapes in gold.sheets():
        if not np.isfinite(shapely.get_coordinates(shapes.geometry)).all():
            raise InputError(
                f"a shape on {item.name} has a coordinate that is not a number", "Correct or remove it."
            )
        if not item.width and any(map(_lacks_place, shapes.take(shapely.is_empty(shapes.geometry)))):
            raise unsized(item)


def _lacks_place(shape: Shape) -> bool:
    return shape.type not in (ShapeType.TAG, ShapeType.SKELETON) and shape.geometry.is_empty


def unsized(item: Item) -> InputError:
    return InputError(f"the size of {item.name} is needed, and is not known", "Give the images too.")


def fit(gold: Gold, capabilities: Capabilities, notes: Notes) -> Gold:
    """The gold with only such types and geometry as a format holds. Writers skip the fields that it lacks."""
    for label in gold.labels:
        if label.role != "class":
            notes.add("labels that are not classes lose their role", label.name)
    images = _as_stills(gold, notes) if capabilities.video == "never" else _as_videos(gold, notes)
    fitted = {item.name: _fit_shapes(item, shapes, capabilities, notes) for item, shapes in images}
    return gold.but(items=tuple(item for item, _ in images), shapes=fitted)


def _as_stills(gold: Gold, notes: Notes) -> list[tuple[Item, Shapes]]:
    images = []
    for item, shapes in gold.sheets():
        if all(shape.frame is None for shape in shapes):
            images.append((item, shapes))
            continue
        notes.add("each annotated frame of a video becomes an image", item.name)
        for frame, found in tracks.by_frame(shapes, item.frames).items():
            still = Item(f"{item.stem}/frame_{frame:06d}.png", item.width, item.height)
            images.append((still, found.but(frame=None)))
    return images


def _as_videos(gold: Gold, notes: Notes) -> list[tuple[Item, Shapes]]:
    if not gold.items or any(item.media == "video" for item in gold.items):
        return [
            (item, Shapes(shape.but(frame=shape.frame or 0) for shape in shapes))
            for item, shapes in gold.sheets()
        ]
    for item in gold.items:
        notes.add("images become the frames of one video, and lose their names", item.name)
    width, height = max(item.width for item in gold.items), max(item.height for item in gold.items)
    framed = (shape.but(frame=n) for n, (_, shapes) in enumerate(gold.sheets()) for shape in shapes)
    return [(Item(gold.items[0].stem, width, height, "video", frames=len(gold.items)), Shapes(framed))]


def _fit_shapes(item: Item, shapes: Shapes, capabilities: Capabilities, notes: Notes) -> Shapes:
    geometry = shapes.geometry
    simple = (shapely.get_type_id(geometry) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(geometry)
    simple &= shapely.get_num_interior_rings(geometry) == 0
    fitted: list[Shape] = []
    for index, (shape, is_simple) in enumerate(zip(shapes, simple.tolist(), strict=True)):
        losses: list[str] = []
        if is_simple and shape.type in capabilities.types and not shape.angle:
            kept = [shape]
        else:
            kept = _reshaped(shape, capabilities, losses)
        if kept and _field_values(shape) != _DEFAULTS:
            losses += _lost_fields(shape, capabilities)
        fitted += kept
        for loss in losses:
            notes.add(loss, shape_place(item, index))
    return Shapes(fitted)


def _lost_fields(shape: Shape, capabilities: Capabilities) -> Iterator[str]:
    for (field, words), value, default in zip(_FIELDS.items(), _field_values(shape), _DEFAULTS, strict=True):
        if value == default or field in capabilities.fields:
            continue
        if field == "attributes" and value.keys() <= capabilities.own_attributes:
            continue
        if field == "attributes" and is_ignored(shape):
            yield "crowds and other ignore regions become ordinary shapes"
        if not (field == "keypoints" and shape.type is ShapeType.SKELETON):
            yield f"{words} are left out"


def _reshaped(shape: Shape, capabilities: Capabilities, losses: list[str]) -> list[Shape]:
    if _lacks_place(shape):
        losses.append("empty shapes are left out")
        return []
    if shape.angle and "angle" not in capabilities.fields and shape.type in capabilities.types:
        shape = _unturned(shape, capabilities, losses)
    if shape.type not in capabilities.types:
        stand_in = _stand_in(shape, capabilities)
        outcome = f"become {_PLURALS[stand_in.type]}" if stand_in else "are left out"
        losses.append(f"{_PLURALS[shape.type]} {outcome}")
        if stand_in is None:
            return []
        shape = stand_in
    if shape.type is ShapeType.POINT and not capabilities.point_sets:
        return _split(shape, losses)
    if shape.type is not ShapeType.POLYGON:
        return [shape]
    if not capabilities.holes and shapely.get_num_interior_rings(shapely.get_parts(shape.geometry)).any():
        losses.append("holes are joined to their outline by a slit of no width")
    return [shape] if capabilities.parts else _split(shape, losses)


def _unturned(shape: Shape, capabilities: Capabilities, losses: list[str]) -> Shape:
    if shape.angle % 90 == 0:
        outline = geo.box if shape.type is ShapeType.BOX else geo.ellipse
        return shape.but(geometry=outline(tuple(np.round(shape.geometry.bounds, 9))), angle=0.0)
    stand_in = _stand_in(shape, capabilities) or shape
    losses.append(f"rotated {_PLURALS[shape.type]} become {_PLURALS[stand_in.type]} with no angle")
    return stand_in


def _stand_in(shape: Shape, capabilities: Capabilities) -> Shape | None:
    """The nearest thing to a shape that the format holds."""
    if shape.type in AREAS and ShapeType.POLYGON in capabilities.types:
        return shape.but(type=ShapeType.POLYGON, angle=0.0)
    if shape.type in AREAS and ShapeType.MASK in capabilities.types:
        return shape.but(type=ShapeType.MASK, angle=0.0)
    if shape.type in AREAS and ShapeType.BOX in capabilities.types:
        return shape.but(type=ShapeType.BOX, geometry=geo.box(shape.geometry.bounds), angle=0.0)
    has_joints = shape.type is ShapeType.SKELETON and not shape.geometry.is_empty
    if has_joints and ShapeType.POINT in capabilities.types:
        return shape.but(type=ShapeType.POINT, keypoints=())
    return None


def _split(shape: Shape, losses: list[str]) -> list[Shape]:
    first, *others = shapely.get_parts(shape.geometry)
    if others:
        kind = "sets of points" if shape.type is ShapeType.POINT else "polygons of several parts"
        losses.append(f"{kind} are split into a shape for each")
    rest = [
        shape.but(geometry=part, id=f"{shape.id}-{n}", track=shape.track and f"{shape.track}-{n}")
        for n, part in enumerate(others, 2)
    ]
    return [shape.but(geometry=first), *rest]


def with_attributes(label: Label, attributes: Iterable[Attribute]) -> Label:
    """The label, with those of some attributes that it does not declare."""
    known = {attribute.name for attribute in label.attributes}
    new = (attribute for attribute in attributes if attribute.name not in known)
    return label.but(attributes=(*label.attributes, *new))


def attributes_of(shape: Shape) -> Iterator[Attribute]:
    """What a label must declare to hold a shape's attributes. Along a track, their values may change."""
    for name, value in shape.attributes.items():
        yield Attribute.like(name, value).but(mutable=shape.track is not None)


def with_joints(label: Label, shape: Shape) -> Label:
    """The label, with any of a shape's keypoints that it lacked as joints."""
    known = {joint.name for joint in label.joints}
    new = (Joint(joint.name) for joint in shape.keypoints if joint.name not in known)
    return label.but(joints=(*label.joints, *new))


def rings_of(shapes: Shapes) -> list[geo.Floats]:
    """Each fitted shape's vertices, as (n, 2). An area of one part gives one open ring, holes and all."""
    geometry = shapes.geometry
    runs = np.split(shapely.get_coordinates(geometry), np.cumsum(shapely.get_num_coordinates(geometry)))[:-1]
    holes = shapely.get_num_interior_rings(geometry).tolist()
    return [_ring(shape, run, holed) for shape, run, holed in zip(shapes, runs, holes, strict=True)]


def _ring(shape: Shape, run: geo.Floats, holes: int) -> geo.Floats:
    if shape.type is ShapeType.POLYGON and holes:
        return geo.keyhole(shape.geometry)
    return run[:-1] if shape.type in AREAS else run
