"""The tool that selects, moves and reshapes."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import shapely

from goldseed.authoring import measures, reshaping
from goldseed.authoring.painter import bones
from goldseed.authoring.tools.base import REACH, TREMOR, Draft, DrawingTool, Pointer
from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType

_TURNING_DISTANCE = 24
"""Screen pixels from a frame to the handle that turns it."""
_TURNING_STEP = 15
_MOST_DRAFTED = 500


class Move(DrawingTool):
    title, key = "Move", "M"
    hint = (
        "Click to select, with Shift for more. Drag a vertex or the selection. "
        "Double-click an edge to add a vertex; Alt-click one to remove it."
    )

    def cancel(self) -> None:
        self._start: Pointer | None = None
        self._result: Callable[[Pointer], Shapes] | None = None
        self._title = ""
        self._moved = False

    @property
    def busy(self) -> bool:
        return self._moved

    def _handles(self, step: float) -> Floats:
        """Those of the one selected shape. A frame's last is for turning it."""
        shape = self.editor.single
        if shape is None or shape.locked:
            return np.empty((0, 2))
        handles = reshaping.handles(shape)
        if shape.type in reshaping.FRAMED:
            return np.vstack([handles, reshaping.turning_handle(shape, _TURNING_DISTANCE * step)])
        return handles

    def _handle_at(self, pointer: Pointer) -> int | None:
        distances = np.hypot(*(self._handles(pointer.step) - pointer.xy).T)
        return int(distances.argmin()) if len(distances) and distances.min() <= REACH * pointer.step else None

    def _on_selection(self, pointer: Pointer) -> bool:
        near = self.editor.shown(pointer.point, REACH * pointer.step)
        chosen = set(self.editor.selection)
        return any(shape.id in chosen and not shape.locked for shape in near)

    def grabs(self, pointer: Pointer) -> bool:
        return pointer.shift or self._handle_at(pointer) is not None or self._on_selection(pointer)

    def press(self, pointer: Pointer) -> None:
        self._start = pointer
        shape, handle = self.editor.single, self._handle_at(pointer)
        if shape and handle == 4 and shape.type in reshaping.FRAMED:
            self._title = "Turn"
            self._result = lambda to: Shapes([reshaping.turned(shape, to.xy, _TURNING_STEP * to.shift)])
        elif shape and handle is not None:
            self._title = "Move vertex"
            self._result = lambda to: Shapes([reshaping.pulled(shape, handle, self.inside(to))])
        elif not pointer.shift and self._on_selection(pointer):
            free = self.editor.selected.where(lambda shape: not shape.locked)
            self._title = "Move"
            self._result = lambda to: Shapes(
                reshaping.moved(shape, to.x - pointer.x, to.y - pointer.y) for shape in free
            )

    def drag(self, pointer: Pointer) -> None:
        if self._start and pointer.screen_distance(self._start.xy) > TREMOR:
            self._moved = True

    def release(self, pointer: Pointer) -> None:
        self.drag(pointer)
        start, result, title, moved = self._start, self._result, self._title, self._moved
        self.cancel()
        if start and not moved:
            self._click(start)
        elif result:
            self.editor.apply(title, result(pointer))
        elif start:
            window = shapely.MultiPoint([start.xy, pointer.xy]).envelope
            met = self.editor.shown(window)
            self.editor.select(self.editor.selected + met.take(shapely.covered_by(met.geometry, window)))

    def _click(self, pointer: Pointer) -> None:
        editor, shape, handle = self.editor, self.editor.single, self._handle_at(pointer)
        if shape and handle is not None and not pointer.shift:
            if pointer.alt:
                self._remove_handle(shape, handle)
            return
        found = editor.shape_at(pointer.x, pointer.y, REACH * pointer.step)
        if not pointer.shift:
            editor.select([found] if found else [])
        elif found and found.id in editor.selection:
            editor.select(shape for shape in editor.selected if shape.id != found.id)
        elif found:
            editor.select([*editor.selected, found])

    def _remove_handle(self, shape: Shape, handle: int) -> None:
        if shape.type is ShapeType.SKELETON:
            joint = reshaping.joint_at(shape, handle)
            changed = reshaping.with_joint(shape, handle, visibility=joint.visibility - 1)
            self.editor.apply("Hide joint" if joint.visibility == 2 else "Remove joint", [changed])
        elif shape.type not in reshaping.FRAMED:
            self.editor.apply("Remove vertex", [reshaping.without_vertex(shape, handle)])

    def double_click(self, pointer: Pointer) -> None:
        shape, handle = self.editor.single, self._handle_at(pointer)
        if shape is None or shape.locked or pointer.alt or pointer.shift:
            self.press(pointer)
        elif shape.type is ShapeType.SKELETON and handle is not None:
            self.editor.apply("Show joint", [reshaping.with_joint(shape, handle, visibility=2)])
        elif handle is None and reshaping.has_vertices(shape) and self._on_edge(shape, pointer):
            self.editor.apply("Add vertex", [reshaping.with_vertex(shape, pointer.xy)])
        else:
            self.press(pointer)

    def _on_edge(self, shape: Shape, pointer: Pointer) -> bool:
        return bool(reshaping.edge_of(shape).distance(pointer.point) <= REACH * pointer.step)

    def draft(self) -> Draft:
        pointer = self.pointer
        if pointer is None:
            return Draft()
        if not (self._start and self._moved):
            return Draft(handles=self._handles(pointer.step), caption=self._joint_name(pointer))
        if self._result is None:
            return Draft((shapely.MultiPoint([self._start.xy, pointer.xy]).envelope,))
        shapes = self._result(pointer) if len(self.editor.selection) <= _MOST_DRAFTED else NO_SHAPES
        skeletons = (bones(shape, self.editor.document.label(shape.label)) for shape in shapes)
        caption = measures.size_text(shapes[0], self.editor.item.mpp) if len(shapes) == 1 else ""
        trail = () if shapes else (shapely.LineString([self._start.xy, pointer.xy]),)
        return Draft((*shapes.geometry, *skeletons, *trail), caption=caption)

    def _joint_name(self, pointer: Pointer) -> str:
        shape = self.editor.single
        if shape is None or not shape.keypoints or (handle := self._handle_at(pointer)) is None:
            return ""
        joint = reshaping.joint_at(shape, handle)
        return joint.name if joint.visibility == 2 else f"{joint.name} (hidden)"
