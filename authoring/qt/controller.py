"""What the overlay, the panels and the keys share: the editor, its view, and the tool in hand."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from qtpy.QtCore import QObject, Signal

from goldseed.authoring.editor import Editor
from goldseed.authoring.qt.widgets import button, later
from goldseed.authoring.tools import TOOLS, AssistedTool, DrawingTool, Move
from goldseed.authoring.view import View
from goldseed.gold.errors import GoldseedError, collect_warnings
from goldseed.gold.geometry import Bounds

T = TypeVar("T", bound=DrawingTool)

_CHECKED_AT_ONCE = 300
_LEAST_LEGIBLE = 16
"""Screen pixels."""
_QUICK_PAINT = 0.04
"""Seconds. A view that takes longer to paint waits for the camera to rest; its last picture moves along."""
_REST, _REPORT_EVERY, _WATCH_EVERY = 120, 500, 100
"""Milliseconds."""


class EditorController(QObject):
    """Everything that a curator does goes through `run`, which reports errors and refreshes the views."""

    changed = Signal()
    checked = Signal()
    moved = Signal()
    working = Signal()
    finished_typing = Signal()
    said = Signal(str, bool)
    """A message, and whether it is a complaint."""

    def __init__(self, viewer: Any, editor: Editor, parent: Any) -> None:
        super().__init__(parent)
        self.editor, self.session, self.document = editor, editor.session, editor.document
        self.view = View(viewer, editor)
        self._tools = {kind: kind(editor) for kind in TOOLS}
        self.tool: DrawingTool = self._tools[Move]
        self._paint_time = 0.0
        self._repaint = later(self, 0, self._paint)
        self._announce = later(self, 30, self.changed.emit)
        self._check = later(self, 10, self._check_some)
        self._report = later(self, 0, self.checked.emit)
        self._watch = later(self, 0, self._follow_job)
        self._timers = self._repaint, self._announce, self._check, self._report, self._watch
        camera, dims, canvas = self.view.camera.events, viewer.dims.events, viewer.canvas
        self._sources = [camera.center, camera.zoom, camera.orientation, canvas.events.size]
        self._sources += [dims.order, dims.ndisplay, canvas.grid.events.enabled]
        for source in self._sources:
            source.connect(self._on_camera)
        self.view.on_transform = self.repaint_soon

    @property
    def is_idle(self) -> bool:
        """Whether the views and the checks have caught up with the document."""
        return not any(timer.isActive() for timer in self._timers)

    def run(self, action: Callable[[], object]) -> None:
        """Do something. If it returns words, they are shown."""
        self.finished_typing.emit()  # words left in a field belong to the selection as it now is
        self.run_in_form(action)

    def run_in_form(self, action: Callable[[], object]) -> None:
        """As `run`, but the keyboard stays where it is."""
        with collect_warnings() as notes:
            try:
                result = action()
                if following := self.tool.then:
                    self.tool.then = None
                    self.use(following)
            except GoldseedError as error:
                result = None
                notes.append(str(error))
            self.view.drafted = self.tool.preview
            self.view.refresh()
        if problem := self.session.journal_error:
            notes.append(f"Edits are not safe from a crash until you save. {problem}")
        if words := [*notes, *([result] if isinstance(result, str) else [])]:
            self.said.emit("\n".join(words), bool(notes))
        self._announce.start()
        self._check.start()
        self._watch.start(0)
        self.moved.emit()

    def button(self, text: str, action: Callable[[], object], tip: str = "") -> Any:
        """A button whose action goes through `run`."""
        return button(text, lambda: self.run(action), tip)

    def tool_of(self, kind: type[T]) -> T:
        tool = self._tools[kind]
        assert isinstance(tool, kind)
        return tool

    def put_down(self) -> None:
        self.tool.leave()

    def use(self, kind: type[DrawingTool]) -> None:
        if type(self.tool) is kind and isinstance(self.tool, AssistedTool):
            return
        pointer = self.tool.pointer
        try:
            self.put_down()
        finally:
            self.tool = self._tools[kind]
            self.tool.pointer = pointer
        self.tool.begin()

    def _follow_job(self) -> None:
        """Keep a tool's background work in step with the view, and take in its result."""
        tool = self.tool
        if isinstance(tool, AssistedTool):
            tool.follow_view()
            if tool.background.done:
                self.run_in_form(tool.arrive)
            elif tool.background.running:
                self._watch.start(_WATCH_EVERY)
                self.working.emit()

    def turn_to(self, name: str) -> None:
        self.put_down()
        self.editor.turn_to(name)

    def step(self, by: int) -> None:
        self.put_down()
        self.editor.step(by)

    def go_to(self, bounds: Bounds | None) -> None:
        if self.view.name != self.editor.name:
            self.view.show_image()
        if bounds is not None:
            self.view.frame(bounds)

    def bring_into_view(self, bounds: Bounds | None) -> None:
        """Go to a shape, unless it can be seen well as it is, since a still view is easier on the eye."""
        viewport = self.view.viewport
        if bounds is None or self.view.name != self.editor.name:
            self.go_to(bounds)
            return
        (left, top), (right, bottom) = viewport.to_screen(np.reshape(bounds, (2, 2)))
        size = max(right - left, bottom - top)
        legible = size >= _LEAST_LEGIBLE or (size == 0 and viewport.step <= 1)
        if not legible or size > 0.8 * min(viewport.width, viewport.height):
            self.view.frame(bounds, room=1.6 if legible else 10)
        elif min(left, top, viewport.width - right, viewport.height - bottom) < _LEAST_LEGIBLE:
            self.view.centre_on((bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2)

    def repaint_soon(self) -> None:
        self._repaint.start(0)

    def close(self) -> None:
        self.tool.cancel()
        for source in self._sources:
            source.disconnect(self._on_camera)
        for timer in self._timers:
            timer.blockSignals(True)

    def _on_camera(self, event: Any) -> None:
        self._repaint.start(0 if self._paint_time < _QUICK_PAINT else _REST)
        self.moved.emit()

    def _paint(self) -> None:
        start = time.perf_counter()
        with collect_warnings() as notes:
            self.view.refresh()
        self._paint_time = time.perf_counter() - start
        self._watch.start(_REST)
        self.working.emit()
        if notes:
            self.said.emit("\n".join(notes), True)

    def _check_some(self) -> None:
        checker = self.session.checker(self.editor.name)
        if checker.waiting:
            checker.work(_CHECKED_AT_ONCE)
            self._check.start()
            if not (checker.waiting and self._report.isActive()):
                self._report.start(_REPORT_EVERY if checker.waiting else 0)
