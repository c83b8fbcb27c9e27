"""The window that `seed draw` opens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import napari
from qtpy.QtCore import QEvent, QObject, Qt, QTimer
from qtpy.QtWidgets import QApplication

from goldseed.authoring.qt import dialogs
from goldseed.authoring.qt.dock import WIDTH, Dock
from goldseed.authoring.session import EditingSession
from goldseed.grading.agreement import Agreement


class Window(QObject):
    """napari with the dock, filling the screen. Closing it offers to save."""

    def __init__(
        self, session: EditingSession, agreement: Agreement | None = None, notes: Sequence[str] = ()
    ) -> None:
        self.viewer = napari.Viewer(title="goldseed", show=False)
        super().__init__()
        self.dock = Dock(self.viewer)
        holder = self.viewer.window.add_dock_widget(self.dock, name="goldseed", add_vertical_stretch=False)
        self.main = holder.window()
        self.workbench = self.dock.start(session, agreement)
        self.viewer.show()
        dialogs.toggle_layers(self.main, bool(self.workbench.controller.editor.image.channels))
        self.main.setGeometry(self.main.screen().availableGeometry())
        self.main.showMaximized()
        self.main.resizeDocks([holder], [WIDTH], Qt.Orientation.Horizontal)
        self.main.installEventFilter(self)
        self._closing = False
        QApplication.processEvents()
        self.workbench.begin(notes)

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() != QEvent.Type.Close or self._closing:
            return False
        event.ignore()
        workbench = self.dock.workbench
        if workbench is None or dialogs.may_close(workbench.controller):
            # Closing it ourselves spares the curator napari's own question as well.
            self._closing = True
            QTimer.singleShot(0, self.close)
        return True

    def close(self) -> None:
        self._closing = True
        self.dock.end()
        self.viewer.close()

    def run(self) -> None:
        napari.run()
