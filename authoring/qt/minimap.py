"""The whole image in a corner, with the part that is in view. A click or a drag goes there."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPen
from qtpy.QtWidgets import QWidget

from goldseed.authoring.qt.controller import EditorController
from goldseed.gold.errors import InputError
from goldseed.gold.source import Rgb

_LONGEST = 170


class Minimap(QWidget):
    def __init__(self, controller: EditorController, parent: Any) -> None:
        super().__init__(parent)
        self._controller, self._gap = controller, 0
        self._name = ""
        self._picture = QImage()
        self.wanted = True
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        controller.moved.connect(self._refresh)

    def place(self, gap: int) -> None:
        self._gap = gap
        item = self._controller.editor.item
        scale = _LONGEST / max(item.width, item.height)
        width, height = max(8, round(item.width * scale)), max(8, round(item.height * scale))
        self.setGeometry(self.parent().width() - width - gap, gap, width, height)

    def _refresh(self) -> None:
        """It is shown only while some of the image is out of view, and read only when first shown."""
        editor = self._controller.editor
        left, top, right, bottom = self._controller.view.viewport.bounds
        whole = left <= 0 and top <= 0 and right >= editor.item.width and bottom >= editor.item.height
        self.setVisible(self.wanted and not whole)
        if self.isVisible() and self._name != editor.name:
            self._name = editor.name
            pixels: Rgb = np.zeros((1, 1, 3), np.uint8)
            with suppress(InputError):  # the view has already said that it cannot be read
                pixels = np.ascontiguousarray(editor.image.overview(2 * _LONGEST))
            height, width = pixels.shape[:2]
            self._picture = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
            self.place(self._gap)
        self.update()

    def paintEvent(self, event: Any) -> None:
        item = self._controller.editor.item
        scale = np.array([self.width() / item.width, self.height() / item.height])
        first, last = np.reshape(self._controller.view.viewport.bounds, (2, 2)) * scale
        size = np.maximum(last - first, 5)
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.rect(), self._picture)
        painter.setPen(QColor(60, 60, 60))
        painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
        painter.setPen(QPen(QColor("red"), 1.5))
        painter.drawRect(QRectF(*((first + last - size) / 2).tolist(), *size.tolist()))
        painter.end()

    def mousePressEvent(self, event: Any) -> None:
        item, at = self._controller.editor.item, event.position()
        x, y = np.clip([at.x() / self.width(), at.y() / self.height()], 0, 1).tolist()
        self._controller.view.centre_on(x * item.width, y * item.height)

    def mouseMoveEvent(self, event: Any) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: Any) -> None:
        event.accept()
