"""A task's shapes, to and from CVAT's JSON of `shapes`, `tracks` and `tags`.

Labels and attributes go by name, as in a backup. The API has ids in their place.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import warn
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.cvat.labels import TYPE_NAMES, Json, value_from_wire, value_to_wire
from goldseed.gold.formats.cvat.outlines import from_wires, to_points
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Keypoint, Shape, Shapes, ShapeType, Value
from goldseed.gold.tracks import interpolate

KINDS = ("shapes", "tracks", "tags")


def is_video(items: Sequence[Item]) -> bool:
    return any(item.media == "video" for item in items)


def frame_count(items: Sequence[Item]) -> int:
    return items[0].frames if is_video(items) else len(items)


def on_frames(wire: Json, frames: Iterable[int]) -> Json:
    """The part that lies, or for a track starts, on some frames."""
    kept = set(frames)
    return {kind: [entry for entry in wire[kind] if entry["frame"] in kept] for kind in KINDS}


def to_wire(shapes: Mapping[str, Shapes], items: Sequence[Item], labels: Iterable[Label]) -> Json:
    """The shapes of a task's items, which are given in frame order."""
    scheme = {label.name: label for label in labels}
    wire: Json = {kind: [] for kind in KINDS}
    tracks: dict[str, list[Shape]] = defaultdict(list)
    for index, item in enumerate(items):
        for shape in shapes.get(item.name, ()):
            frame = (shape.frame or 0) if item.media == "video" else index
            if shape.type is ShapeType.TAG:
                wire["tags"].append(_identity(shape, frame))
            elif shape.track is not None and item.media == "video":
                tracks[shape.track].append(shape)
            else:
                wire["shapes"].append(_shape(shape, frame, scheme[shape.label]))
    wire["tracks"] = [_track(keyframes, scheme[keyframes[0].label]) for keyframes in tracks.values()]
    return wire


def _identity(shape: Shape, frame: int) -> Json:
    values = [{"name": name, "value": value_to_wire(value)} for name, value in shape.attributes.items()]
    return {"label": shape.label or UNLABELLED, "frame": frame, "group": shape.group, "attributes": values}


def _place(shape: Shape) -> Json:
    points = [] if shape.type is ShapeType.SKELETON else to_points(shape)
    flags = {"occluded": shape.occluded, "outside": shape.outside}
    return {"type": TYPE_NAMES[shape.type], "points": points, "rotation": shape.angle % 360.0, **flags}


def _shape(shape: Shape, frame: int, label: Label) -> Json:
    wire = _identity(shape, frame) | _place(shape)
    if shape.type is ShapeType.SKELETON:
        wire["elements"] = [_identity(joint, frame) | _place(joint) for joint in _joints(shape, label)]
    return wire


def _joints(skeleton: Shape, label: Label) -> Iterator[Shape]:
    """A point for each joint of the template, as the editor expects. One that is not placed is outside."""
    given = {joint.name: joint for joint in skeleton.keypoints}
    for name in (joint.name for joint in label.joints):
        joint = given.get(name, Keypoint(name, 0, 0, 0))
        hidden, outside = joint.visibility == 1, skeleton.outside or not joint.visibility
        yield Shape.point(joint.x, joint.y, name, occluded=hidden, outside=outside, frame=skeleton.frame)


def _track(shapes: Sequence[Shape], label: Label) -> Json:
    shapes = sorted(shapes, key=lambda shape: shape.frame or 0)
    mutable = {attribute.name for attribute in label.attributes if attribute.mutable}
    track = _identity(shapes[0], shapes[0].frame or 0)
    track["attributes"] = [value for value in track["attributes"] if value["name"] not in mutable]
    track["shapes"] = [_keyframe(shape, mutable) for shape in shapes]
    if shapes[0].type is ShapeType.SKELETON:
        paths = zip(*(_joints(shape, label) for shape in shapes), strict=True)
        track["elements"] = [_track(path, Label(path[0].label)) for path in paths]
    return track


def _keyframe(shape: Shape, mutable: set[str]) -> Json:
    values = [value for value in _identity(shape, 0)["attributes"] if value["name"] in mutable]
    return {"frame": shape.frame or 0, "attributes": values, **_place(shape)}


def from_wire(wire: Json, items: Sequence[Item], labels: Iterable[Label]) -> dict[str, Shapes]:
    """The shapes on each item, bottom one first, with the attributes' defaults filled in.

    Tracks are numbered from 1. Where the items are images, a track gives a plain shape on each of its frames.
    """
    scheme = {label.name or UNLABELLED: label for label in labels}
    shapes = _read(_in_order(wire["shapes"]), scheme)
    for number, track in enumerate(sorted(wire["tracks"], key=lambda entry: entry.get("id", 0)), 1):
        keyframes = Shapes(_read(list(_keyframes(track)), scheme))
        keyframes = keyframes.but(track=str(number))
        shapes += keyframes if is_video(items) else interpolate(keyframes, len(items)).but(track=None)
    shapes += [_dressed(Shape.tag(""), entry, scheme[entry["label"]]) for entry in _in_order(wire["tags"])]
    placed: dict[str, list[Shape]] = {item.name: [] for item in items}
    size, video = frame_count(items), is_video(items)
    for shape in shapes:
        frame = shape.frame or 0
        if not 0 <= frame < size or (shape.outside and shape.track is None):
            continue  # the editor never shows it
        name = items[0 if video else frame].name
        if shape.type in (ShapeType.POLYGON, ShapeType.MASK) and shape.geometry.is_empty:
            warn(f"{name}: a {shape.type} labelled {shape.label!r} encloses nothing, and was left out")
        else:
            placed[name].append(shape if video else shape.but(frame=None))
    return {name: Shapes(_joined(own)).identified(name) for name, own in placed.items()}


def shapes_on(
    frames: Iterable[int], wire: Json, items: Sequence[Item], labels: Iterable[Label]
) -> dict[str, Shapes]:
    """What `from_wire` finds on some frames, for the items that have any. A video's tracks stay whole."""
    frames = set(frames)
    found = from_wire(on_frames(wire, frames) | {"tracks": wire["tracks"]}, items, labels)
    names = {item.name for index, item in enumerate(items) if index in frames or item.media == "video"}
    return {name: shapes for name, shapes in found.items() if shapes and name in names}


def _in_order(wires: Iterable[Json]) -> list[Json]:
    # The server's own order changes whenever a shape is updated.
    return sorted(wires, key=lambda entry: (entry["frame"], entry.get("z_order", 0), entry.get("id", 0)))


def _read(wires: Sequence[Json], scheme: Mapping[str, Label]) -> list[Shape]:
    return [
        _dressed(bare, wire, scheme[wire["label"]])
        for bare, wire in zip(from_wires(wires), wires, strict=True)
    ]


def _dressed(shape: Shape, wire: Json, label: Label) -> Shape:
    """A bare outline with all else that its JSON says."""
    if shape.type is ShapeType.SKELETON:
        shape = Shape.skeleton(list(_keypoints(wire, label)))
    return shape.but(
        label=label.name,
        attributes=_attributes(wire["attributes"], label),
        frame=wire["frame"],
        group=wire.get("group") or None,
        occluded=wire.get("occluded", False),
        outside=wire.get("outside", False),
    )


def _attributes(wires: Iterable[Json], label: Label) -> dict[str, Value]:
    given = {wire["name"]: wire["value"] for wire in wires}
    values = {
        spec.name: value_from_wire(given[spec.name], spec.type) if spec.name in given else spec.default
        for spec in label.attributes
    }
    return {name: value for name, value in values.items() if value is not None}


def _keypoints(wire: Json, label: Label) -> Iterator[Keypoint]:
    elements = {element["label"]: element for element in wire.get("elements", ())}
    for joint in label.joints:
        element = elements.get(joint.name)
        if element is None or element.get("outside"):  # the server may forget where it was parked
            yield Keypoint(joint.name, 0.0, 0.0, 0)
        else:
            x, y = element["points"][:2]
            yield Keypoint(joint.name, x, y, 1 if element.get("occluded") else 2)


def _keyframes(track: Json) -> Iterator[Json]:
    """A track's keyframes as whole shapes. A skeleton has one wherever any of its joints has."""
    elements = [element for element in track.get("elements", ()) if element["shapes"]]
    own = {shape["frame"]: shape for shape in track["shapes"]}
    frames = own.keys() | {shape["frame"] for element in elements for shape in element["shapes"]}
    latest: Json = {"type": "skeleton"}
    values = list(track["attributes"])
    for frame in sorted(frames):
        latest = own.get(frame, latest)
        values = values + own.get(frame, {}).get("attributes", [])
        joints = [_joint_at(element, frame) for element in elements]
        yield latest | {
            "frame": frame,
            "label": track["label"],
            "group": track.get("group"),
            "attributes": values,
            "elements": joints,
        }


def _joint_at(element: Json, frame: int) -> Json:
    path = sorted(element["shapes"], key=lambda shape: shape["frame"])
    frames = [shape["frame"] for shape in path]
    point = [float(np.interp(frame, frames, [shape["points"][axis] for shape in path])) for axis in (0, 1)]
    latest = next((shape for shape in reversed(path) if shape["frame"] <= frame), {"outside": True})
    return latest | {"label": element["label"], "points": point}


def _joined(shapes: Sequence[Shape]) -> list[Shape]:
    """Grouped polygons that are alike in all else are the parts of one, as in CVAT's own exports."""
    joined: dict[object, Shape] = {}
    for index, shape in enumerate(shapes):
        if shape.type is not ShapeType.POLYGON or shape.group is None or shape.track is not None:
            joined[index] = shape
            continue
        key = (shape.frame, shape.group, shape.label, tuple(shape.attributes.items()))
        if first := joined.get(key):
            shape = first.but(geometry=geo.areal(shapely.union(first.geometry, shape.geometry)))
        joined[key] = shape
    return list(joined.values())
