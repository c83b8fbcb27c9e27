"""Tools that paint regions as vectors: brush, eraser and wand. Their size is on screen, as in QuPath."""

from __future__ import annotations

import math

import cv2
import numpy as np
import shapely

from goldseed.authoring.tools.base import Draft, DrawingTool, Pointer
from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Geometry
from goldseed.gold.masks import trace
from goldseed.gold.shapes import AREAS, Shape


class Brush(DrawingTool):
    title, key = "Brush", "B"
    hint = "Paint a region, or start inside one of this class to extend it. Alt erases; [ and ] set the size."
    size = 16.0
    """The radius, in screen pixels."""
    sizes = (2.0, 200.0)

    def cancel(self) -> None:
        self._first: Pointer | None = None
        self._last: Pointer | None = None
        self._painted: Geometry = shapely.Polygon()

    @property
    def busy(self) -> bool:
        return self._first is not None

    def resize(self, factor: float) -> None:
        self.size = float(np.clip(self.size * factor, *self.sizes))

    def erases(self, pointer: Pointer) -> bool:
        return pointer.alt

    def stamp(self, previous: Pointer, pointer: Pointer) -> Geometry:
        return shapely.LineString([previous.xy, pointer.xy]).buffer(self.size * pointer.step, quad_segs=8)

    def press(self, pointer: Pointer) -> None:
        self._first = self._last = pointer
        self._painted = self.stamp(pointer, pointer)

    def drag(self, pointer: Pointer) -> None:
        if self._last and pointer.screen_distance(self._last.xy) >= 1:
            self._painted = self._painted.union(self.stamp(self._last, pointer))
            self._last = pointer

    def release(self, pointer: Pointer) -> None:
        self.drag(pointer)
        self.finish()

    def finish(self) -> None:
        first, painted, editor = self._first, self._painted, self.editor
        self.cancel()
        if first is None:
            return
        painted = geo.areal(painted.simplify(first.step / 10).intersection(editor.frame))
        if painted.is_empty:
            return
        if self.erases(first):
            editor.carve("Erase", editor.targets(painted), painted)
        elif shape := self._extended(first):
            editor.extend(self.title, shape, painted)
        else:
            editor.add(Shape.polygon(painted))

    def _extended(self, first: Pointer) -> Shape | None:
        """The region that a stroke adds to: with Shift the selected one, or else the one it starts in."""
        editor = self.editor
        near = editor.selected if first.shift else editor.shown(first.point).labelled(editor.label)
        regions = near.where(lambda shape: shape.type in AREAS and not shape.locked)
        return min(regions, key=lambda s: (s.id not in editor.selection, s.geometry.area), default=None)

    def draft(self) -> Draft:
        if self.pointer is None:
            return Draft()
        tip = self.pointer.point.buffer(self.size * self.pointer.step).exterior
        return Draft((self._painted, tip), erasing=self.erases(self._first or self.pointer))


class Eraser(Brush):
    title, key = "Eraser", "E"
    hint = "Rub out part of the selected region or, away from it, of others. [ and ] set the size."

    def erases(self, pointer: Pointer) -> bool:
        return True


class Wand(Brush):
    title, key = "Wand", "W"
    hint = "Click or drag to take in what looks alike nearby. Alt erases; [ and ] set the reach."
    size = 70.0
    sizes = (10.0, 200.0)
    tolerance = 14.0
    """How far a colour may lie from the one under the pointer, in CIELAB's ΔE."""
    _BLUR = 1.5
    _STRIDE = 6.0
    """Screen pixels between two floods of one drag."""

    def drag(self, pointer: Pointer) -> None:
        if self._last and pointer.screen_distance(self._last.xy) >= self._STRIDE:
            super().drag(pointer)

    def stamp(self, previous: Pointer, pointer: Pointer) -> Geometry:
        step = max(pointer.step, 1.0)
        radius = max(2, round(self.size * pointer.step / step))
        left, top = (math.floor(value - radius * step) for value in pointer.xy)
        pixels = self.editor.image.region(left, top, 2 * radius + 1, 2 * radius + 1, step)
        blurred = cv2.GaussianBlur(pixels.astype(np.float32) / 255, (0, 0), self._BLUR)
        colors = cv2.cvtColor(blurred, cv2.COLOR_RGB2Lab)
        alike = np.linalg.norm(colors - colors[radius, radius], axis=2) <= self.tolerance
        alike &= np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius
        patches = cv2.connectedComponents(alike.astype(np.uint8), connectivity=4)[1]
        patch = (patches == patches[radius, radius]).astype(np.uint8)
        closed = cv2.morphologyEx(
            patch, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
        )
        outline = trace(closed.astype(bool)).simplify(0.75)
        return geo.repair(shapely.transform(outline, lambda xy: xy * step + (left, top)))
