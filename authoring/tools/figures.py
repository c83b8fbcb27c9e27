"""Tools that make a figure from a click or a drag: boxes, ellipses, points, skeletons, fields, the ruler."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.authoring import measures, reshaping
from goldseed.authoring.painter import bones
from goldseed.authoring.tools.base import REACH, TREMOR, Draft, DrawingTool, Pointer
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds
from goldseed.gold.shapes import Keypoint, Shape, ShapeType

FIELD_AREAS = (0.237, 0.785)
"""Square millimetres. What a 22 mm eyepiece shows at 40x, and a 20 mm one at 20x."""


class _Dragged(DrawingTool):
    """A figure from where the button went down to where it comes up."""

    def cancel(self) -> None:
        self.start: tuple[float, float] | None = None

    @property
    def busy(self) -> bool:
        return self.start is not None

    def figure(self, bounds: Bounds) -> Shape:
        raise NotImplementedError

    def press(self, pointer: Pointer) -> None:
        self.start = self.inside(pointer)

    def release(self, pointer: Pointer) -> None:
        shape = self._shape(pointer)
        self.cancel()
        if shape:
            self.editor.add(shape)

    def _shape(self, pointer: Pointer) -> Shape | None:
        if self.start is None:
            return None
        sides = np.subtract(self.inside(pointer), self.start)
        if np.abs(sides).min() < TREMOR * pointer.step:
            return None
        if pointer.shift:
            sides = np.sign(sides) * np.abs(sides).min()
        (x0, y0), (x1, y1) = np.sort([self.start, self.start + sides], axis=0).tolist()
        return self.figure((x0, y0, x1, y1))

    def draft(self) -> Draft:
        shape = self._shape(self.pointer) if self.pointer else None
        if shape is None:
            return Draft()
        skeleton = bones(shape, self.editor.document.label(self.editor.label))
        return Draft((shape.geometry, skeleton), caption=measures.size_text(shape, self.editor.item.mpp))


class Box(_Dragged):
    title, key = "Box", "R"
    hint = "Drag from corner to corner. Shift makes a square."

    def figure(self, bounds: Bounds) -> Shape:
        return Shape.box(bounds)


class Ellipse(_Dragged):
    title, key = "Ellipse", "O"
    hint = "Drag from corner to corner. Shift makes a circle."

    def figure(self, bounds: Bounds) -> Shape:
        return Shape.ellipse(bounds)


class Skeleton(_Dragged):
    title, key = "Skeleton", "K"
    hint = "Drag a frame around the subject, then pull the joints with Move. Alt-click hides a joint."

    def press(self, pointer: Pointer) -> None:
        if not self.editor.document.label(self.editor.label).joints:
            raise InputError("This class has no skeleton", "Edit the class and give it one.")
        super().press(pointer)

    def figure(self, bounds: Bounds) -> Shape:
        x0, y0, x1, y1 = bounds
        joints = self.editor.document.label(self.editor.label).joints
        return Shape.skeleton([Keypoint(j.name, x0 + j.x * (x1 - x0), y0 + j.y * (y1 - y0)) for j in joints])


class RotatedBox(DrawingTool):
    title, key = "Rotated box", "T"
    hint = "Drag along one side, then click on the opposite one."

    def cancel(self) -> None:
        self._side: list[tuple[float, float]] = []

    @property
    def busy(self) -> bool:
        return bool(self._side)

    def press(self, pointer: Pointer) -> None:
        if not self._side:
            self._side = [pointer.xy]

    def release(self, pointer: Pointer) -> None:
        if len(self._side) == 1 and pointer.screen_distance(self._side[0]) > TREMOR:
            self._side.append(pointer.xy)
        elif shape := self._shape(pointer):
            self.cancel()
            self.editor.add(shape)

    def _shape(self, pointer: Pointer) -> Shape | None:
        if len(self._side) < 2:
            return None
        start, end = np.array(self._side)
        (dx, dy), length = end - start, math.dist(start, end)
        across = np.array([-dy, dx]) / length
        depth = float(across @ (pointer.xy - start))
        if abs(depth) < TREMOR * pointer.step:
            return None
        x, y = ((start + end + across * depth) / 2).tolist()
        bounds = x - length / 2, y - abs(depth) / 2, x + length / 2, y + abs(depth) / 2
        return Shape.box(bounds, angle=math.degrees(math.atan2(dy, dx)) % 360)

    def draft(self) -> Draft:
        if not (self._side and self.pointer):
            return Draft()
        if shape := self._shape(self.pointer):
            return Draft((shape.geometry,), caption=measures.size_text(shape, self.editor.item.mpp))
        return Draft((shapely.LineString([*self._side, self.pointer.xy][:2]),))


class Points(DrawingTool):
    title, key = "Points", "."
    hint = "Click to count. Alt-click removes a point."

    def press(self, pointer: Pointer) -> None:
        if pointer.alt:
            self._remove(pointer)
        elif pointer.xy == self.inside(pointer):
            self.editor.add(Shape.point(*pointer.xy))
            self.editor.select([])  # so that it shows in its class's colour

    def double_click(self, pointer: Pointer) -> None:
        """A bounce of the button must not count a cell twice, but a quick hand may count its neighbour."""
        twins = self.editor.shown(pointer.point, TREMOR * pointer.step)
        if pointer.alt or not any(shape.type is ShapeType.POINT for shape in twins):
            self.press(pointer)

    def _remove(self, pointer: Pointer) -> None:
        shape = self.editor.shape_at(pointer.x, pointer.y, REACH * pointer.step)
        if shape and shape.type is ShapeType.POINT and not shape.locked:
            nearest = int(np.hypot(*(shape.points - pointer.xy).T).argmin())
            self.editor.apply("Remove point", [reshaping.without_vertex(shape, nearest)])

    def draft(self) -> Draft:
        if self.pointer is None:
            return Draft()
        fields = self.editor.fields()
        around = fields.take(shapely.intersects(fields.geometry, self.pointer.point))
        counts = measures.counts_text(measures.counts_in(self.editor.index, around[0])) if around else ""
        return Draft(caption=counts and f"In this field: {counts}")


class Field(DrawingTool):
    title, key = "Field", "H"
    hint = "Click to place a field of a fixed area. The points and small outlines in it are counted."
    area = FIELD_AREAS[0]
    """Square millimetres."""
    round = True

    def _shape(self, pointer: Pointer, mpp: float) -> Shape:
        pixels = self.area * 1e6 / mpp**2
        half = math.sqrt(pixels / math.pi) if self.round else math.sqrt(pixels) / 2
        bounds = pointer.x - half, pointer.y - half, pointer.x + half, pointer.y + half
        return Shape.ellipse(bounds) if self.round else Shape.box(bounds)

    def press(self, pointer: Pointer) -> None:
        mpp = self.editor.item.mpp
        if mpp is None:
            raise InputError("This image does not say how large its pixels are", "Open it with --mpp.")
        taken = {shape.name for shape in self.editor.fields()}
        name = next(name for number in range(len(taken) + 1) if (name := f"Field {number + 1}") not in taken)
        self.editor.add_field(self._shape(pointer, mpp).but(name=name))

    def double_click(self, pointer: Pointer) -> None:
        """The first click has placed it."""

    def draft(self) -> Draft:
        if self.pointer is None or self.editor.item.mpp is None:
            return Draft()
        shape = self._shape(self.pointer, self.editor.item.mpp)
        counts = measures.counts_text(measures.counts_in(self.editor.index, shape))
        return Draft((shape.geometry.boundary,), caption=f"{self.area:g} mm²  {counts}".strip())


class Ruler(DrawingTool):
    title, key = "Ruler", "L"
    hint = "Drag to measure. Enter keeps the line as a shape."

    def cancel(self) -> None:
        self._ends: list[tuple[float, float]] = []

    def press(self, pointer: Pointer) -> None:
        self._ends = [pointer.xy, pointer.xy]

    def drag(self, pointer: Pointer) -> None:
        if self._ends:
            self._ends[1] = pointer.xy

    release = drag
    leave = cancel

    def finish(self) -> None:
        ends = self._ends
        self.cancel()
        if len(set(ends)) == 2:
            self.editor.add(Shape.line(ends))

    def draft(self) -> Draft:
        if not self._ends:
            return Draft()
        line = shapely.LineString(self._ends)
        return Draft((line,), np.array(self._ends), measures.length_text(line.length, self.editor.item.mpp))
