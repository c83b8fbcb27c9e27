"""Where readers put what they find. Every shape is checked, and repaired if need be, on its way in."""

from __future__ import annotations

import math
import struct
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import shapely
from msgspec.structs import force_setattr

from goldseed.gold import geometry as geo
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.binding import Catalogue
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.polygon_repair import REPAIRED, check_winding, excess_crossings, was_keyhole
from goldseed.gold.formats.core.rectangles import rectangle_of, upright
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.read_options import DEFAULT_OPTIONS, Plane, ReadOptions
from goldseed.gold.shapes import Keypoint, Shape, ShapeType

Run: TypeAlias = list[float]
"""Vertices as x, y, x, y and so on."""

_NOT_YET = shapely.Polygon()
"""Stands in for an outline that is still to be made."""
PLANE = "goldseed plane"
"""The attribute in which a project's shape carries its plane of a stack, until it is collected."""

_BATCH = 1 << 19
"""How many bytes of plain outlines wait to be turned into geometry together."""
_NO_AREA = "shapes that enclose no area were left out"


def check_run(run: Sequence[float]) -> None:
    limits.check(len(run) // 2, limits.VERTICES, "vertices in a shape")
    if len(run) % 2:
        raise ValueError("its coordinates do not come in pairs")
    for value in run:
        if not abs(value) <= limits.COORDINATE:
            raise ValueError(f"{value} cannot be a coordinate")


def _check_fields(shape: Shape) -> None:
    if shape.score is not None and not math.isfinite(shape.score):
        raise ValueError(f"{shape.score} cannot be a score")
    if shape.frame is not None and not 0 <= shape.frame <= limits.FRAMES:
        raise ValueError(f"its frame is not among the first {limits.FRAMES:,} of a video")


def _pairs(run: Run) -> geo.Floats:
    check_run(run)
    return np.array(run, dtype=float).reshape(-1, 2)


class ShapeCollector:
    """One file's images and shapes. Shapes go to the item last turned to, and notes name `place`."""

    def __init__(
        self,
        notes: Notes,
        catalogue: Catalogue,
        stem: str = "",
        *,
        alone: bool = True,
        options: ReadOptions = DEFAULT_OPTIONS,
    ) -> None:
        self.place = ""
        self.labels: list[Label] = []
        self.author = ""
        self.stem = stem
        """The file's path without its ending, which stands in for an image's name."""
        self.near = ""
        """The file's path from a little further up, which tells between images of one name."""
        self.unfinished: list[str] = []
        """The images that the file lists, but that nobody finished."""
        self.omits_unfinished = False
        """Whether an image that the file does not list is unfinished, and not empty."""
        self.planes: Counter[Plane] = Counter()
        self.alone = alone
        """Whether the file is the only one that is being read."""
        self.catalogue, self.options, self._notes = catalogue, options, notes
        self._images: dict[str, tuple[Item, list[Shape | None]]] = {}
        self._rows: list[Shape | None] = []
        self._waiting: list[tuple[list[Shape | None], int, Shape, str]] = []
        self._packed, self._counts = bytearray(), list[int]()
        self._crossings = 0
        self._plane = options.chosen_plane

    @property
    def fallback_name(self) -> str:
        """What to call an image that neither the file nor the catalogue names."""
        return self.stem.rpartition("/")[2] if self.alone else self.stem

    def real(self, name: str = "") -> Item | None:
        """The real image that a name stands for, if it is known. With no name, the file's own image."""
        found = self.catalogue.find(name or self.stem, self.stem, self.near)
        if found is None and not name and self.alone and len(self.catalogue.items) == 1:
            return self.catalogue.items[0]
        return found

    def start(self, item: Item) -> None:
        """Begin the shapes of another image."""
        if item.name in self._images:
            raise ValueError(f"it lists the image {item.name!r} twice")
        if not (0 <= item.width <= limits.COORDINATE and 0 <= item.height <= limits.COORDINATE):
            raise ValueError(f"{item.width} × {item.height} cannot be an image's size")
        self._images[item.name] = item, []
        self.turn_to(item.name)

    def turn_to(self, name: str) -> None:
        self._rows = self._images[name][1]

    def finished(self) -> list[tuple[Item, list[Shape]]]:
        self.flush()
        self.place = ""
        return [(item, [row for row in rows if row is not None]) for item, rows in self._images.values()]

    def note(self, what: str, *, placed: bool = True) -> None:
        file = "" if self.alone else self.stem
        self._notes.add(what, f"{file} {self.place if placed else ''}".strip())

    def remark(self, what: str) -> None:
        """A note on how the whole file was understood. Unlike a loss, it does not fail a strict reading."""
        self._notes.remark(what, "" if self.alone else self.stem)

    def takes_plane(self, plane: Plane | None) -> bool:
        """Count a shape on a plane, and say whether to read it. A shape of no plane is on all of them."""
        if plane is None:
            return True
        self.planes[plane] += 1
        return self._plane in (None, plane)

    def add_gold(self, gold: Gold) -> None:
        """All that the reader of a project found. A shape's plane, if not the first, is its `PLANE`."""
        self.labels, self.author, self.unfinished = list(gold.labels), gold.author, list(gold.unfinished)
        for item, shapes in gold.sheets():
            self.start(item)
            is_stack = any(PLANE in shape.attributes for shape in shapes)
            for shape in shapes:
                attributes = dict(shape.attributes)
                plane = Plane.parse(str(attributes.pop(PLANE, 0))) if is_stack else None
                if self.takes_plane(plane):
                    self._rows.append(shape.but(attributes=attributes) if is_stack else shape)

    def add(self, shape: Shape) -> None:
        """A shape whose geometry is known to be sound."""
        _check_fields(shape)
        self._rows.append(shape)

    def box(self, bounds: Bounds, label: str, angle: float = 0.0, **fields: Any) -> None:
        x0, y0, x1, y1 = bounds
        if angle or fields.get("outside"):
            self._rounded_or_turned(ShapeType.BOX, bounds, label, angle, fields)
            return
        (x0, x1), (y0, y1) = sorted((x0, x1)), sorted((y0, y1))
        self.outline([x0, y0, x1, y0, x1, y1, x0, y1], label, ShapeType.BOX, **fields)

    def ellipse(self, bounds: Bounds, label: str, angle: float = 0.0, **fields: Any) -> None:
        self._rounded_or_turned(ShapeType.ELLIPSE, bounds, label, angle, fields)

    def _rounded_or_turned(
        self, type: ShapeType, bounds: Bounds, label: str, angle: float, fields: dict[str, Any]
    ) -> None:
        check_run((*bounds, angle, 0))
        make = Shape.box if type is ShapeType.BOX else Shape.ellipse
        shape = make(bounds, label, angle=angle, **fields)
        # A keyframe that ends a track counts even if it has no size.
        if shape.outside or (bounds[0] != bounds[2] and bounds[1] != bounds[3]):
            self.add(shape)
        else:
            self.note(_NO_AREA)

    def box_or_outline(self, ring: Run, label: str, **fields: Any) -> None:
        if bounds := upright(ring):
            self.box(bounds, label, **fields)
        else:
            self.outline(ring, label, **fields)

    def box_or_corners(self, ring: Run, label: str, tolerance: float = 0.05, **fields: Any) -> None:
        """A box, rotated or not, if the ring is a rectangle to within some pixels. Otherwise a polygon."""
        if len(ring) == 8:
            check_run(ring)
        if rectangle := rectangle_of(ring, tolerance):
            self.box(rectangle[0], label, rectangle[1], **fields)
        else:
            self.outline(ring, label, **fields)

    def outline(self, ring: Run, label: str, type: ShapeType = ShapeType.POLYGON, **fields: Any) -> None:
        """One ring, open or closed."""
        size, shape = len(ring), Shape(type, _NOT_YET, label, **fields)
        if size > 2 * limits.WINDING:  # only so many edges can be too long together
            self._add_region([[ring]], shape)
            return
        if size % 2 or size < 6:
            check_run(ring)
            self.note("polygons of fewer than three points were left out")
            return
        _check_fields(shape)
        self._waiting.append((self._rows, len(self._rows), shape, self.place))
        self._rows.append(None)
        self._packed += struct.pack(f"{size}d", *ring)  # three times as quick as numpy or array
        self._counts.append(size // 2)
        if len(self._packed) >= _BATCH:
            self.flush()

    def polygon(
        self, parts: list[list[Run]], label: str, type: ShapeType = ShapeType.POLYGON, **fields: Any
    ) -> None:
        """Parts, each of a shell and its holes."""
        if len(parts) == 1 and len(parts[0]) == 1:
            self.outline(parts[0][0], label, type, **fields)
        else:
            self._add_region(parts, Shape(type, _NOT_YET, label, **fields))

    def _add_region(self, parts: list[list[Run]], shape: Shape) -> None:
        if (geometry := self.region(parts)) is not None:
            self.add(shape.but(geometry=geometry))

    def region(self, parts: list[list[Run]]) -> Geometry | None:
        """The valid geometry of some parts, or None, with a note, if they enclose nothing."""
        polygons = []
        for rings in parts:
            kept = [xy for xy in map(_pairs, rings) if len(xy) >= 3]
            if len(kept) < len(rings):
                self.note("rings of fewer than three points were left out")
            if kept and len(rings[0]) >= 6:
                polygons.append(shapely.Polygon(kept[0], kept[1:]))
        geometry = polygons[0] if len(polygons) == 1 else shapely.MultiPolygon(polygons)
        check_winding(geometry)
        return geometry if polygons and geometry.is_valid else self._mended(geometry)

    def line(self, run: Run, label: str, **fields: Any) -> None:
        xy = _pairs(run)
        if len(xy) < 2:
            self.note("lines of fewer than two points were left out")
        else:
            self.add(Shape.line(xy, label, **fields))

    def points(self, run: Run, label: str, **fields: Any) -> None:
        xy = _pairs(run)
        if len(xy) == 0:
            self.note("empty sets of points were left out")
        else:
            geometry = shapely.Point(xy[0]) if len(xy) == 1 else shapely.MultiPoint(xy)
            self.add(Shape(ShapeType.POINT, geometry, label, **fields))

    def skeleton(self, keypoints: Sequence[Keypoint], label: str, **fields: Any) -> None:
        check_run([value for joint in keypoints for value in (joint.x, joint.y)])
        shape = Shape.skeleton(keypoints, label, **fields)
        if shape.pose_box:
            check_run(shape.pose_box)
            if np.allclose(shape.pose_box, shape.bounds, rtol=0, atol=0.01):
                shape = shape.but(pose_box=None)
        self.add(shape)

    def mask(self, geometry: Geometry, label: str, **fields: Any) -> None:
        if geometry.is_empty:
            self.note(_NO_AREA)
        else:
            self.add(Shape(ShapeType.MASK, geometry, label, **fields))

    def flush(self) -> None:
        """Build the outlines that are waiting."""
        waiting, numbers, counts, place = self._waiting, np.frombuffer(self._packed), self._counts, self.place
        self._waiting, self._packed, self._counts = [], bytearray(), []
        if not waiting:
            return
        ends = np.cumsum(counts)
        if not (sound := np.abs(numbers) <= limits.COORDINATE).all():
            first = int(np.argmin(sound))
            self.place = waiting[np.searchsorted(ends, first // 2, "right")][3]
            raise ValueError(f"{numbers[first]} cannot be a coordinate")
        offsets = np.r_[0, ends], np.arange(len(ends) + 1)
        polygons = shapely.from_ragged_array(shapely.GeometryType.POLYGON, numbers.reshape(-1, 2), offsets)
        validity = shapely.is_valid(polygons).tolist()
        for (rows, index, shape, at), polygon, valid in zip(
            waiting, polygons.tolist(), validity, strict=True
        ):
            self.place = at
            if (geometry := polygon if valid else self._mended(polygon)) is not None:
                force_setattr(shape, "geometry", geometry)  # nobody else has seen the shape yet
                rows[index] = shape
        self.place = place

    def _mended(self, geometry: Geometry) -> Geometry | None:
        self._crossings = excess_crossings(geometry, self._crossings)
        repaired = geo.repair(geometry)
        if repaired.is_empty:
            self.note(_NO_AREA)
            return None
        if not was_keyhole(geometry, repaired):
            self.note(REPAIRED)
        return repaired
