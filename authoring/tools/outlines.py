"""Tools that follow a path: polygon, lasso, polyline and the knife."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.authoring import measures
from goldseed.authoring.tools.base import REACH, TREMOR, Draft, DrawingTool, Pointer
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, Shape

_SPECK = 0.02
"""The share of a freehand outline below which a part of it is only the loop where its ends cross."""


class _Path(DrawingTool):
    """A click adds a vertex, and a drag adds a freehand run of them."""

    slip = 2 * REACH

    def cancel(self) -> None:
        self.vertices: list[tuple[float, float]] = []
        self.first: Pointer | None = None
        self.freehand = False

    @property
    def busy(self) -> bool:
        return bool(self.vertices)

    def press(self, pointer: Pointer) -> None:
        self.first = self.first or pointer
        self.freehand = False
        self._extend(pointer)

    def drag(self, pointer: Pointer) -> None:
        # A hand that is already on its way to the next vertex slips, and means no freehand run by it.
        if self.vertices and (self.freehand or pointer.screen_distance(self.vertices[-1]) > self.slip):
            self.freehand = True
            self._extend(pointer)

    def _extend(self, pointer: Pointer) -> bool:
        place = self.inside(pointer)
        apart = not self.vertices or np.hypot(*np.subtract(place, self.vertices[-1])) > TREMOR * pointer.step
        if apart:
            self.vertices.append(place)
        return bool(apart)

    def double_click(self, pointer: Pointer) -> None:
        # Qt also calls two quick clicks a few pixels apart a double click, and those are two vertices.
        if self.vertices and not self._extend(pointer):
            self.finish()

    def back(self) -> None:
        del self.vertices[-1:]
        if not self.vertices:
            self.cancel()

    def finish(self) -> None:
        vertices, first = self.vertices, self.first
        self.cancel()
        if first and len(vertices) > 1:
            self.commit(vertices, first)

    def commit(self, vertices: list[tuple[float, float]], first: Pointer) -> None:
        raise NotImplementedError

    def _trail(self) -> Geometry:
        ahead = self.inside(self.pointer) if self.pointer else self.vertices[-1]
        return shapely.LineString([*self.vertices, ahead])

    def draft(self) -> Draft:
        if not (self.vertices and self.first):
            return Draft()
        ends = np.array([self.vertices[0], self.vertices[-1]])
        return Draft((self._trail(),), ends, erasing=self.first.alt)


class Polygon(_Path):
    title, key = "Polygon", "P"
    hint = (
        "Click each vertex, or drag. Enter or a double click closes it. "
        "Start with Alt to cut a hole, or with Shift to add to the selection."
    )

    def press(self, pointer: Pointer) -> None:
        if len(self.vertices) > 2 and pointer.screen_distance(self.vertices[0]) <= REACH:
            self.finish()
        else:
            super().press(pointer)

    def outline(self, vertices: list[tuple[float, float]], step: float) -> Geometry:
        """One that crosses itself is kept as it was drawn, for the checks to point out."""
        return shapely.Polygon(vertices)

    def commit(self, vertices: list[tuple[float, float]], first: Pointer) -> None:
        outline = self.outline(vertices, first.step) if len(vertices) > 2 else shapely.Polygon()
        editor, shape, region = self.editor, self.editor.single, geo.repair(outline)
        if region.is_empty:
            raise InputError("That outline encloses nothing")
        if first.alt:
            editor.carve("Cut out", editor.targets(region), region)
        elif first.shift and shape and shape.type in AREAS and not shape.locked:
            editor.extend("Extend", shape, region)
        else:
            editor.add(Shape.polygon(region).but(geometry=outline))


class Lasso(Polygon):
    title, key = "Lasso", "Q"
    slip = TREMOR
    hint = "Drag around a region. Start with Alt to cut a hole, or with Shift to add to the selection."

    def release(self, pointer: Pointer) -> None:
        self.drag(pointer)
        self.finish()

    def outline(self, vertices: list[tuple[float, float]], step: float) -> Geometry:
        region = geo.repair(shapely.Polygon(vertices))
        parts = [part for part in geo.polygons_of(region) if part.area > _SPECK * region.area]
        return geo.areal(shapely.MultiPolygon(parts).simplify(step / 4))


class Polyline(_Path):
    title, key = "Polyline", "V"
    hint = "Click each vertex, or drag. Enter or a double click ends it."

    def commit(self, vertices: list[tuple[float, float]], first: Pointer) -> None:
        self.editor.add(Shape.line(vertices))

    def draft(self) -> Draft:
        draft = super().draft()
        length = sum(outline.length for outline in draft.outlines)
        return draft._replace(caption=measures.length_text(length, self.editor.item.mpp) if length else "")


class Knife(_Path):
    title, key = "Split", "X"
    hint = "Drag right across a region to split it, or click a path and press Enter."

    def release(self, pointer: Pointer) -> None:
        self.drag(pointer)
        if self.freehand:
            self.finish()

    def commit(self, vertices: list[tuple[float, float]], first: Pointer) -> None:
        self.editor.split(shapely.LineString(vertices))
