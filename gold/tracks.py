"""Objects that move through a video, held as keyframes and interpolated as CVAT does it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import Shape, Shapes, ShapeType


def frame_of(shape: Shape) -> int:
    return shape.frame or 0


def keyframes(shapes: Iterable[Shape]) -> dict[str, list[Shape]]:
    """Each track's keyframes in the order of time. Shapes that are on no track are left out."""
    found: dict[str, list[Shape]] = {}
    for shape in shapes:
        if shape.track is not None:
            found.setdefault(shape.track, []).append(shape)
    return {track: sorted(keys, key=frame_of) for track, keys in found.items()}


def numbered(names: Iterable[str], first: int) -> dict[str, int]:
    """A number for each track, for formats that need one: its own name, if all the names are numbers."""
    listed = list(names)
    if all(re.fullmatch(r"0|[1-9][0-9]{0,8}", name) and int(name) >= first for name in listed):
        return {name: int(name) for name in listed}
    return {name: number for number, name in enumerate(listed, first)}


def interpolate(shapes: Iterable[Shape], frames: int = 0) -> Shapes:
    """A shape for every frame in which each object is in view, in the order of time.

    A track that no `outside` keyframe closes runs on to the end of the video's `frames` or, if that
    is 0, to the last keyframe of any track. Shapes that are on no track stay as they are.

    >>> keys = [Shape.box((x, 0, x + 2, 2), frame=x, track="a") for x in (0, 4)]
    >>> [shape.bounds[0] for shape in interpolate(keys, frames=6)]
    [0.0, 1.0, 2.0, 3.0, 4.0, 4.0]
    """
    given = list(shapes)
    counted = (shape for shape in given if not (frames and shape.outside))
    end = max(frames, 1 + max(map(frame_of, counted), default=0))
    loose = [shape for shape in given if shape.track is None and not shape.outside]
    moving = [shape for keys in keyframes(given).values() for shape in _in_view(keys, end)]
    return Shapes(sorted(loose + moving, key=frame_of))


def by_frame(shapes: Iterable[Shape], frames: int = 0) -> dict[int, Shapes]:
    """What `interpolate` gives, for each frame that shows anything."""
    found: dict[int, list[Shape]] = {}
    for shape in interpolate(shapes, frames):
        found.setdefault(frame_of(shape), []).append(shape)
    return {frame: Shapes(shown) for frame, shown in found.items()}


def closed(shapes: Iterable[Shape], frames: int = 0) -> Shapes:
    """Tracks from a shape for each frame in view: an `outside` keyframe is added wherever one breaks off.

    None is added past the end of the video's `frames`, if that is known.
    """
    given = list(shapes)
    shown = {(shape.track, shape.frame) for shape in given}
    result = []
    for shape in given:
        result.append(shape)
        after = frame_of(shape) + 1
        if (
            shape.track is not None
            and not shape.outside
            and (shape.track, after) not in shown
            and after != frames
        ):
            result.append(shape.but(frame=after, outside=True, id=""))
    return Shapes(result)


def ended(shapes: Iterable[Shape], frame: int) -> Shapes:
    """The same tracks, where each that is still in view at its last keyframe goes out of view at `frame`."""
    given = Shapes(shapes)
    last = (keys[-1] for keys in keyframes(given).values())
    return given + (
        key.but(frame=frame, outside=True, id="") for key in last if not key.outside and frame_of(key) < frame
    )


def _in_view(keys: list[Shape], end: int) -> Iterator[Shape]:
    for key, following in zip(keys, [*keys[1:], None], strict=True):
        start, stop = frame_of(key), frame_of(following) if following else end
        if key.outside or start == stop:
            continue
        yield key
        for frame in range(start + 1, min(stop, end)):
            shape = between(key, following, (frame - start) / (stop - start)) if following else key
            yield shape.but(frame=frame, id="")


def between(start: Shape, end: Shape, share: float) -> Shape:
    """The shape some share of the way from one keyframe to the next. All but its place is the first one's.

    Masks and sets of several points do not move. Outlines of unequal length are paired by distance
    along them, which is close to what CVAT does but not the same.
    """
    if start.type is not end.type or start.geometry.is_empty or end.geometry.is_empty:
        return start
    match start.type:
        case ShapeType.BOX | ShapeType.ELLIPSE:
            return _between_frames(start, end, share)
        case ShapeType.SKELETON if len(start.keypoints) == len(end.keypoints):
            return _between_skeletons(start, end, share)
        case ShapeType.POINT if len(start.points) == len(end.points) == 1:
            return start.but(geometry=shapely.points(_mix(start.points, end.points, share)[0]))
        case ShapeType.LINE:
            return start.but(geometry=shapely.LineString(_mix(*_paired(start.geometry, end.geometry), share)))
        case ShapeType.POLYGON if geo.is_one_ring(start.geometry) and geo.is_one_ring(end.geometry):
            ring = _mix(*_paired(start.geometry.exterior, end.geometry.exterior), share)
            return start.but(geometry=geo.repair(shapely.Polygon(ring)))
    return start


def _mix(start: Floats, end: Floats, share: float) -> Floats:
    return start + (end - start) * share


def _between_frames(start: Shape, end: Shape, share: float) -> Shape:
    x0, y0, x1, y1 = _mix(np.array(start.bounds), np.array(end.bounds), share).tolist()
    shortest_turn = (end.angle - start.angle + 180) % 360 - 180
    angle = (start.angle + shortest_turn * share) % 360
    outline = geo.box if start.type is ShapeType.BOX else geo.ellipse
    return start.but(geometry=outline((x0, y0, x1, y1), angle), angle=angle)


def _between_skeletons(start: Shape, end: Shape, share: float) -> Shape:
    joints = [
        first.but(x=first.x + (other.x - first.x) * share, y=first.y + (other.y - first.y) * share)
        if other.visibility or (other.x, other.y) != (0, 0)  # COCO parks unplaced joints at the origin
        else first
        for first, other in zip(start.keypoints, end.keypoints, strict=True)
    ]
    moved = Shape.skeleton(joints)
    return start.but(geometry=moved.geometry, keypoints=moved.keypoints)


def _paired(start: Geometry, end: Geometry) -> tuple[Floats, Floats]:
    """Two curves with the same number of vertices, among which are all of their own."""
    first, second = shapely.get_coordinates(start), shapely.get_coordinates(end)
    if len(first) == len(second):
        return first, second
    shares = np.union1d(_shares(first), _shares(second))
    return _resampled(first, shares), _resampled(second, shares)


def _shares(xy: Floats) -> Floats:
    """How far along a curve each of its vertices lies, from 0 to 1."""
    walked = np.r_[0, np.cumsum(np.hypot(*np.diff(xy, axis=0).T))]
    return np.asarray(walked / walked[-1] if walked[-1] else np.linspace(0, 1, len(xy)), dtype=float)


def _resampled(xy: Floats, shares: Floats) -> Floats:
    return np.column_stack([np.interp(shares, _shares(xy), axis) for axis in xy.T])
