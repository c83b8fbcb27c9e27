"""A transparent widget over napari's canvas. It takes the mouse, and shows drafts, handles and messages.

Painting it does not redraw the slide, so a brush follows the hand even without a graphics card.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from qtpy.QtCore import QEvent, QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from goldseed.authoring import measures
from goldseed.authoring.painter import UNCLASSED, paths_in_view
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.minimap import Minimap
from goldseed.authoring.qt.widgets import label, later
from goldseed.authoring.tools import Detect, Draft, Move, Pointer, ReviewTool
from goldseed.authoring.viewport import Viewport
from goldseed.gold.geometry import as_array

_GAP = 8
_HANDLE = 6
_LONGEST_BAR = 160
_MOST_HANDLES = 600
"""More than this in view would hide the outline. They appear on zooming in, and can be pulled regardless."""
_SHADE = QColor(20, 22, 28, 200)
_BANNER = "background: {}; color: white; padding: 6px 10px; border-radius: 4px;"


class Overlay(QWidget):
    def __init__(self, controller: EditorController, canvas: Any) -> None:
        super().__init__(canvas)
        self._controller, self._canvas = controller, canvas
        self.space_held = False
        self._panned_from: Any = None
        self._pressed_at: Any = None
        self._cursor: Any = None
        self._modifiers: Any = Qt.KeyboardModifier.NoModifier
        self.minimap = Minimap(controller, self)
        self.banner = label()
        self.banner.setParent(self)
        self.banner.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.banner.hide()
        self._fade = later(self, 0, self.banner.hide)
        self.setObjectName("overlay")
        self.setStyleSheet("#overlay { background: transparent; }")
        self.setMouseTracking(True)
        controller.moved.connect(self._on_moved)
        controller.working.connect(self.update)
        controller.said.connect(self._say)
        canvas.installEventFilter(self)
        self._fit()
        self.show()

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        self.setGeometry(self._canvas.rect())
        self._controller.view.density = self.devicePixelRatioF()
        self.minimap.place(_GAP)

    def _say(self, text: str, complaint: bool) -> None:
        self.banner.setStyleSheet(_BANNER.format("#8a4b00" if complaint else "#26303c"))
        self.banner.setText(text)
        widest = max(self.banner.fontMetrics().horizontalAdvance(line) for line in text.split("\n"))
        width = min(widest + 40, self.width() - self.minimap.width() - 3 * _GAP)
        self.banner.setGeometry(_GAP, _GAP, width, self.banner.heightForWidth(width))
        self.banner.show()
        self._fade.start(2500 + 60 * len(text))

    def _on_moved(self) -> None:
        arrow = isinstance(self._controller.tool, Move)
        self.setCursor(Qt.CursorShape.ArrowCursor if arrow else Qt.CursorShape.CrossCursor)
        self._track()

    def _track(self, event: Any = None) -> Pointer:
        """Where the cursor is in the image. That also changes when the view moves under it."""
        if event is not None:
            self._cursor, self._modifiers = event.position(), event.modifiers()
        viewport, half = self._controller.view.viewport, 0.5 / self.devicePixelRatioF()
        at = QPointF(self.rect().center()) if self._cursor is None else self._cursor
        keys = Qt.KeyboardModifier
        # Some desktops keep Alt and a drag for themselves, so Ctrl does as well.
        alt = bool(self._modifiers & (keys.AltModifier | keys.ControlModifier))
        shift = bool(self._modifiers & keys.ShiftModifier)
        pointer = Pointer(*viewport.to_image(at.x() + half, at.y() + half), viewport.step, shift, alt)
        self._controller.tool.pointer = pointer
        self.update()
        return pointer

    def mousePressEvent(self, event: Any) -> None:
        self._press(event, self._controller.tool.press)

    def mouseDoubleClickEvent(self, event: Any) -> None:
        self._press(event, self._controller.tool.double_click)

    def _press(self, event: Any, press: Any) -> None:
        self._canvas.setFocus()
        pointer = self._track(event)
        drawing = event.button() == Qt.MouseButton.LeftButton and not self.space_held
        layer = self._controller.view.layer
        drawing &= layer.visible or not isinstance(self._controller.tool, Move)  # what is hidden is not moved
        if not (drawing and self._controller.tool.grabs(pointer)):
            self._panned_from = event.position()
        if drawing:
            self._pressed_at = event.position()
            layer.visible = True
            self._controller.run(lambda: press(pointer))

    def mouseMoveEvent(self, event: Any) -> None:
        pointer = self._track(event)
        if self._panned_from is not None:
            self._pan(event.position())
        elif self._pressed_at is not None:
            self._controller.tool.drag(pointer)

    def _pan(self, to: Any) -> None:
        if self._pressed_at is not None and isinstance(self._controller.tool, Move | ReviewTool):
            if (to - self._pressed_at).manhattanLength() < 5:
                return  # it may yet be a click
            self._controller.tool.cancel()
            self._pressed_at = None
        moved, self._panned_from = self._panned_from - to, to
        self._controller.view.pan(moved.x(), moved.y())

    def mouseReleaseEvent(self, event: Any) -> None:
        pointer = self._track(event)
        self._panned_from = None
        if event.button() == Qt.MouseButton.LeftButton and self._pressed_at is not None:
            self._pressed_at = None
            self._controller.run(lambda: self._controller.tool.release(pointer))

    def leaveEvent(self, event: Any) -> None:
        self._cursor = None
        self._track()

    def paintEvent(self, event: Any) -> None:
        controller = self._controller
        if controller.view.name != controller.editor.name:
            return
        painter, viewport = QPainter(self), controller.view.viewport
        try:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draft = controller.tool.draft()
            if self._cursor is None and not controller.tool.busy:
                draft = draft if len(draft.handles) else Draft()
            self._paint_names(painter, viewport)
            self._paint_outlines(painter, draft, viewport)
            self._paint_handles(painter, draft, viewport)
            if draft.caption and self._cursor is not None:
                self._paint_text(painter, draft.caption, self._cursor.x() + 16, self._cursor.y() + 14)
            self._paint_text(painter, self._readout(), _GAP, self.height())
            self._paint_scale_bar(painter, viewport)
        finally:
            painter.end()

    def _paint_names(self, painter: Any, viewport: Viewport) -> None:
        for x, y, name in self._controller.view.names:
            column, row = viewport.to_screen((x, y)).tolist()
            self._paint_text(
                painter, name, column - painter.fontMetrics().horizontalAdvance(name) / 2 - 6, row + 6
            )

    def _paint_outlines(self, painter: Any, draft: Draft, viewport: Viewport) -> None:
        editor = self._controller.editor
        color = editor.document.label(editor.label).rgb if editor.label else UNCLASSED
        plain = draft.erasing or isinstance(self._controller.tool, Move | Detect)
        paths = paths_in_view(as_array(draft.outlines), viewport)
        lines = [QPolygonF([QPointF(x, y) for x, y in path.tolist()]) for path in paths]
        # A dark line under a light one can be seen on any tissue.
        for pen in (QPen(_SHADE, 3.5), QPen(QColor("white") if plain else QColor(*color), 2)):
            painter.setPen(pen)
            for line in lines:
                painter.drawPolyline(line)

    def _paint_handles(self, painter: Any, draft: Draft, viewport: Viewport) -> None:
        places = viewport.to_screen(draft.handles)
        places = places[((places >= 0) & (places <= (viewport.width, viewport.height))).all(axis=1)]
        painter.setPen(QPen(_SHADE, 1))
        painter.setBrush(QColor("white"))
        for x, y in np.round(places - _HANDLE / 2).tolist() if len(places) <= _MOST_HANDLES else ():
            painter.drawRect(QRectF(x - 0.5, y - 0.5, _HANDLE, _HANDLE))

    def _paint_text(self, painter: Any, text: str, x: float, y: float) -> None:
        metrics = painter.fontMetrics()
        width, height = metrics.horizontalAdvance(text) + 12, metrics.height() + 6
        box = QRectF(min(x, self.width() - width), min(y, self.height() - height - _GAP), width, height)
        painter.fillRect(box, _SHADE)
        painter.setPen(QColor("white"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_scale_bar(self, painter: Any, viewport: Viewport) -> None:
        pixels, text = measures.round_length(_LONGEST_BAR * viewport.step, self._controller.editor.item.mpp)
        length, height = pixels / viewport.step, painter.fontMetrics().height() + 14
        box = QRectF(
            self.width() - length - 3 * _GAP, self.height() - height - _GAP, length + 2 * _GAP, height
        )
        painter.fillRect(box, _SHADE)
        painter.fillRect(QRectF(box.left() + _GAP, box.bottom() - 8, length, 3), QColor("white"))
        painter.setPen(QColor("white"))
        painter.drawText(box.adjusted(0, 0, 0, -8), Qt.AlignmentFlag.AlignCenter, text)

    def _readout(self) -> str:
        view, pointer = self._controller.view, self._controller.tool.pointer
        mpp = view.editor.item.mpp
        zoom = f"{view.magnification:.3g}×" if mpp else f"{view.magnification:.0%}"
        if pointer is None or self._cursor is None:
            return zoom
        microns = f"   {pointer.x * mpp:.0f}, {pointer.y * mpp:.0f} µm" if mpp else ""
        return f"{zoom}   {pointer.x:.0f}, {pointer.y:.0f} px{microns}"
