"""The dock widget: a way to open images, and then the workbench for that session."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image
from napari.utils.theme import get_theme
from qtpy.QtCore import QEvent, Qt
from qtpy.QtWidgets import QFileDialog, QMenu, QOpenGLWidget, QSplitter, QTabWidget, QWidget

from goldseed.authoring.editor import Editor
from goldseed.authoring.qt import dialogs
from goldseed.authoring.qt.classes import Classes
from goldseed.authoring.qt.commands import Command, commands
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.details import Details
from goldseed.authoring.qt.flaws import FlawsPanel
from goldseed.authoring.qt.keyboard import Keyboard
from goldseed.authoring.qt.overlay import Overlay
from goldseed.authoring.qt.panels import Checks, FieldsPanel, Panel, ShapeList
from goldseed.authoring.qt.proposing import DetectPanel, ReviewPanel
from goldseed.authoring.qt.reviewing import SettlePanel, TaskPanel
from goldseed.authoring.qt.toolbox import Images, Magnifications, Toolbox
from goldseed.authoring.qt.widgets import button, column, label, row
from goldseed.authoring.session import EditingSession
from goldseed.authoring.settling import Settling
from goldseed.gold.errors import GoldseedError, collect_warnings
from goldseed.grading.agreement import Agreement

WIDTH = 380
_STYLE = """
QPushButton {{ padding: 3px 4px; min-width: 14px; }}
QPushButton:checked {{ background: {current}; }}
QPushButton::menu-indicator {{ width: 0; }}
QTabBar::tab {{ padding: 3px 4px; min-width: 0; }}
QTableView {{ selection-background-color: {current}; border: 1px solid {foreground}; }}
QHeaderView::section {{ padding: 1px 3px; border: none; background: {foreground}; }}
QPlainTextEdit {{ background: {foreground}; }}
#hint {{ font-size: 11px; }}
"""


class Workbench(QWidget):
    """The panels of one session, with its overlay and keys on napari's canvas."""

    def __init__(
        self, viewer: Any, canvas: Any, session: EditingSession, agreement: Agreement | None
    ) -> None:
        super().__init__()
        self._viewer, self._canvas = viewer, canvas
        self.controller = controller = EditorController(
            viewer, Editor(session, np.random.default_rng()), self
        )
        self.overlay = Overlay(controller, canvas)
        self.commands = commands(controller, self.overlay)
        self._keyboard = keyboard = Keyboard(controller, self.overlay, self.commands)
        self.installEventFilter(keyboard)  # for when the dock floats
        theme = get_theme(viewer.theme).to_rgb_dict()
        self.setStyleSheet(_STYLE.format(**theme))
        ink = get_theme(viewer.theme).text.as_hex()
        self.classes, self.toolbox = Classes(controller, keyboard.actions, ink), Toolbox(controller, ink)
        self.magnifications, self.status = Magnifications(controller), label()
        self.tabs = self._tabs(agreement)
        lower = QSplitter(Qt.Orientation.Vertical)
        lower.addWidget(self.classes)
        lower.addWidget(self.tabs)
        lower.setSizes([380, 620])
        images = [Images(controller)] if len(session.images) > 1 else []
        column(self._menus(), *images, self.magnifications, self.toolbox, lower, self.status, parent=self)
        self.layout().setStretchFactor(lower, 1)
        controller.changed.connect(self._show_state)
        controller.changed.connect(self._show_tabs)
        controller.checked.connect(self._show_state)
        controller.finished_typing.connect(canvas.setFocus)
        viewer.layers.selection.events.active.connect(self._yield_to_layer)
        controller.run(lambda: None)

    def _tabs(self, agreement: Agreement | None) -> Any:
        controller, tabs = self.controller, QTabWidget()
        panels: list[Panel] = []
        if agreement and agreement.disagreements:
            panels.append(SettlePanel(controller, Settling(controller.editor, agreement)))
        if curation := controller.session.curation:
            panels += [TaskPanel(controller, curation), FlawsPanel(controller, curation)]
        panels += [
            kind(controller) for kind in (ShapeList, Details, FieldsPanel, Checks, DetectPanel, ReviewPanel)
        ]
        self.panels = {panel.title: panel for panel in panels}
        for panel in panels:
            tabs.setTabVisible(tabs.addTab(panel, panel.title), panel.applies)
        tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return tabs

    def _show_tabs(self) -> None:
        """A tab comes to the front when it begins to apply."""
        for index, panel in enumerate(self.panels.values()):
            if panel.applies != self.tabs.isTabVisible(index):
                self.tabs.setTabVisible(index, panel.applies)
                if panel.applies:
                    self.tabs.setCurrentIndex(index)

    def _menus(self) -> Any:
        parts = []
        for name in dict.fromkeys(command.menu for command in self.commands if command.menu):
            menu = QMenu(self)
            for command in (command for command in self.commands if command.menu == name):
                entry = menu.addAction(command.title + "".join(f"\t{key}" for key in command.keys[:1]))
                entry.triggered.connect(partial(self._run, command))
                if command.is_on:
                    entry.setCheckable(True)
                    menu.aboutToShow.connect(partial(_tick, entry, command.is_on))
            parts.append(button(f"{name} ▾", lambda: None))
            parts[-1].setMenu(menu)
        self._buttons = {
            command.title: self.controller.button(command.title, command.action, command.keys[0])
            for command in self.commands
            if command.title in ("Save", "Undo", "Redo")
        }
        return row(*parts, *self._buttons.values())

    def add_command(self, title: str, action: Callable[[], object]) -> None:
        """Add an entry to the first menu."""
        self.findChild(QMenu).addAction(title).triggered.connect(lambda: action())

    def _run(self, command: Command, *_: object) -> None:
        self.controller.run(command.action)

    def _show_state(self) -> None:
        session, name = self.controller.session, self.controller.editor.name
        self._buttons["Undo"].setEnabled(bool(session.document.undoable))
        self._buttons["Redo"].setEnabled(bool(session.document.redoable))
        count = len(session.checker(name).problems)
        self.tabs.setTabText(self.tabs.indexOf(self.panels["Checks"]), f"Checks {count or ''}".strip())
        state = "Unsaved edits." if session.unsaved else "No unsaved edits."
        if signature := session.sign_offs.signatures.get(name):
            when = f" on {signature.date:%Y-%m-%d}" if signature.date else ""
            if session.sign_offs.stands(name):
                state += f" Signed off by {signature.name}{when}."
            else:
                state += f" {signature.name}'s sign-off is void."
        self.status.setText(state)
        self.status.setToolTip(f"Saves to {session.files.target}")
        self._viewer.help = "F1 lists the keys"
        self._viewer.title = f"{name}{' *' * session.unsaved} - goldseed"

    def _yield_to_layer(self, event: Any) -> None:
        """Someone who selects a layer of their own that can be edited wants napari's tools, not ours."""
        active = self._viewer.layers.selection.active
        self.overlay.setVisible(active is None or isinstance(active, Image))

    def begin(self, notes: Sequence[str]) -> None:
        """Call this once the window has its size."""
        # The native window hears every key first, whichever of its widgets has the focus.
        self._canvas.window().windowHandle().installEventFilter(self._keyboard)
        self._canvas.setFocus()
        self.controller.view.fit()
        if isinstance(settle := self.panels.get("Settle"), SettlePanel):
            settle.go()
        elif self.panels["Review"].applies:
            self.tabs.setCurrentWidget(self.panels["Review"])
        if notes:
            self.controller.said.emit("\n".join(notes), True)

    def end(self, *, keep_image: bool) -> None:
        self._viewer.layers.selection.events.active.disconnect(self._yield_to_layer)
        self.controller.close()
        self.controller.session.close()
        self.controller.view.close(keep_image=keep_image)
        self.overlay.hide()
        self.overlay.deleteLater()
        self.hide()
        self.deleteLater()


class Dock(QWidget):
    """What napari's Plugins menu opens, and what `seed draw` opens with a session in it."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__()
        self._viewer = napari_viewer
        self.workbench: Workbench | None = None
        self._gold: Path | None = None
        self._note = label()
        self._start = column(
            button("Draw on the selected image layer", self._open_layer),
            button("Open images…", self._open_files),
            button("Open a folder…", self._open_folder),
            button("Start from a gold file…", self._choose_gold, "By default, gold lies beside the images"),
            self._note,
            None,
        )
        column(self._start, parent=self)
        self.layout().setContentsMargins(4, 2, 4, 2)
        self.setMinimumWidth(WIDTH)

    def start(self, session: EditingSession, agreement: Agreement | None = None) -> Workbench:
        canvas = self.parent().window().findChild(QOpenGLWidget) or self._main_canvas()
        self.workbench = Workbench(self._viewer, canvas, session, agreement)
        self.workbench.add_command("Close these images", self.close_session)
        self.destroyed.connect(lambda: session.close())
        self._ask_before_closing(self.parent())
        self._start.hide()
        self.layout().addWidget(self.workbench)
        return self.workbench

    def _ask_before_closing(self, holder: Any) -> None:
        """The × in napari's title bar calls this method of the dock's holder, and no event comes first."""

        def close() -> None:
            if self.workbench is None or _may_stop(self.workbench.controller):
                type(holder).destroyOnClose(holder)

        holder.destroyOnClose = close

    def _main_canvas(self) -> Any:
        """A dock that floats is a window of its own, and napari's is its parent."""
        return self.parent().parent().findChild(QOpenGLWidget)

    def close_session(self) -> None:
        if self.workbench and dialogs.may_close(self.workbench.controller):
            self.end()

    def changeEvent(self, event: Any) -> None:
        """napari closes a dock by taking its widget out. If that was unasked, the journal has the edits."""
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:
            self.end(keep_image=True)

    def end(self, *, keep_image: bool = False) -> None:
        if self.workbench:
            self.workbench.end(keep_image=keep_image)
            self.workbench, self._gold = None, None
            self._note.clear()
            self._start.show()

    def open(self, paths: Sequence[Path]) -> None:
        try:
            with collect_warnings() as notes:
                session = EditingSession.open(paths, self._gold)
        except GoldseedError as error:
            self._note.setText(str(error))
            return
        layers = self._viewer.layers
        for layer in [layer for layer in layers if _path_of(layer) in paths]:
            layers.remove(layer)
        self.start(session).begin(notes)

    def _open_layer(self) -> None:
        if path := _path_of(self._viewer.layers.selection.active):
            self.open([path])
        else:
            self._note.setText("Select a layer that was read from an image file.")

    def _open_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Open images")[0]:
            self.open([Path(name) for name in names])

    def _open_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a folder of images"):
            self.open([Path(name)])

    def _choose_gold(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Gold in any format")[0]:
            self._gold = Path(name)
            self._note.setText(f"Now open the images of {self._gold.name}.")


def _may_stop(controller: EditorController) -> bool:
    """With unsaved edits, the offer to save them is question enough."""
    question = "Stop drawing gold? The image stays open in napari."
    meant = controller.session.unsaved or dialogs.choose(controller.parent(), question, "Stop drawing")
    return bool(meant) and dialogs.may_close(controller)


def _tick(entry: Any, is_on: Callable[[], bool]) -> None:
    entry.setChecked(is_on())


def _path_of(layer: Any) -> Path | None:
    if not isinstance(layer, Image):
        return None
    path = layer.metadata.get("goldseed", {}).get("path") or layer.source.path
    return Path(path) if path else None
