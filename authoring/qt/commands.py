"""Every command with its key: the one table behind the menus, the keyboard and the list of keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QTextEdit

from goldseed.authoring.qt import dialogs
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.details import DetailsForm
from goldseed.authoring.qt.overlay import Overlay
from goldseed.authoring.tools import TOOLS, Brush, Move

_TEXT_FIELDS = (QAbstractSpinBox, QLineEdit, QPlainTextEdit, QTextEdit)
_PAN_SHARE = 0.8
"""An arrow key moves by so much of the screen, so that a slide can be swept with nothing missed."""


class Command(NamedTuple):
    menu: str
    """Empty for one that only has a key."""
    title: str
    keys: tuple[str, ...]
    action: Callable[[], object]


def commands(bench: EditorController, overlay: Overlay) -> list[Command]:
    table = [*_unlisted(bench), *_gold_menu(bench), *_edit_menu(bench), *_view_menu(bench, overlay)]
    table.append(Command("View", "Keys…", ("F1",), lambda: dialogs.show_keys(bench, key_rows(table))))
    return table


def _unlisted(bench: EditorController) -> list[Command]:
    editor, view = bench.editor, bench.view

    def escape() -> None:
        editor.selection = editor.selection if bench.tool.busy else []
        bench.tool.cancel()

    def resize(factor: float) -> None:
        (bench.tool if isinstance(bench.tool, Brush) else bench.tool_of(Brush)).resize(factor)

    def pan(x: int, y: int) -> None:
        view.pan(x * _PAN_SHARE * view.viewport.width, y * _PAN_SHARE * view.viewport.height)

    return [
        *(Command("", tool.title, (tool.key,), partial(bench.use, tool)) for tool in TOOLS),
        Command("", "Finish the outline", ("Return", "Enter"), lambda: bench.tool.finish()),
        Command("", "Cancel, or select nothing", ("Esc",), escape),
        Command("", "Smaller brush", ("[",), partial(resize, 0.8)),
        Command("", "Larger brush", ("]",), partial(resize, 1.25)),
        Command("", "Sweep left", ("Left",), partial(pan, -1, 0)),
        Command("", "Sweep right", ("Right",), partial(pan, 1, 0)),
        Command("", "Sweep up", ("Up",), partial(pan, 0, -1)),
        Command("", "Sweep down", ("Down",), partial(pan, 0, 1)),
    ]


def _gold_menu(bench: EditorController) -> list[Command]:
    return [
        Command("Gold", "Save", ("Ctrl+S",), partial(dialogs.save, bench)),
        Command("Gold", "Export…", (), partial(dialogs.export, bench)),
        Command("Gold", "Sign off…", (), partial(dialogs.sign_off, bench)),
        Command("Gold", "Next image", ("PgDown", "N"), partial(bench.step, 1)),
        Command("Gold", "Previous image", ("PgUp", "Shift+N"), partial(bench.step, -1)),
    ]


def _edit_menu(bench: EditorController) -> list[Command]:
    editor = bench.editor

    def unfinished_first(action: Callable[[], object]) -> Callable[[], object]:
        return lambda: bench.tool.back() if bench.tool.busy else action()

    def redo() -> str | None:
        return None if bench.tool.busy else editor.redo()

    def select_all() -> None:
        editor.select(editor.sheet.shapes().where(lambda shape: shape.label not in editor.hidden))

    return [
        Command("Edit", "Undo", ("Ctrl+Z",), unfinished_first(editor.undo)),
        Command("Edit", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), redo),
        Command("Edit", "Delete", ("Backspace", "Del"), unfinished_first(editor.delete)),
        Command("Edit", "Select all", ("Ctrl+A",), select_all),
        Command("Edit", "Set class", ("C",), editor.classify),
        Command("Edit", "Merge", ("Shift+M",), editor.merge),
        Command("Edit", "Subtract", ("Shift+S",), editor.subtract),
        Command("Edit", "Fill holes", ("Shift+H",), editor.fill_holes),
        Command("Edit", "Separate parts", ("Shift+X",), editor.separate),
        Command("Edit", "Tag the image with this class", (), editor.tag),
    ]


def _view_menu(bench: EditorController, overlay: Overlay) -> list[Command]:
    editor, view = bench.editor, bench.view

    def toggle(owner: object, name: str) -> None:
        setattr(owner, name, not getattr(owner, name))

    def toggle_layers() -> None:
        dialogs.toggle_layers(overlay.window())

    return [
        Command("View", "Show or hide shapes", ("A",), partial(toggle, view.layer, "visible")),
        Command("View", "Fill shapes", ("F",), partial(toggle, view, "filled")),
        Command("View", "Zoom in", ("+", "="), lambda: view.magnify(view.magnification * 2)),
        Command("View", "Zoom out", ("-",), lambda: view.magnify(view.magnification / 2)),
        Command("View", "Whole image", ("Home",), view.fit),
        Command("View", "Zoom to the selection", ("Z",), lambda: bench.go_to(editor.selected.bounds)),
        Command("View", "Go to…", ("G",), partial(dialogs.go_to, bench)),
        Command("View", "Minimap", (), partial(toggle, overlay.minimap, "wanted")),
        Command("View", "Channels and contrast", ("Shift+C",), toggle_layers),
    ]


def key_rows(table: list[Command]) -> list[tuple[str, str]]:
    return [(command.title.rstrip("…"), ", ".join(command.keys)) for command in table if command.keys]


def _is_typing() -> bool:
    widget = QApplication.focusWidget()
    while widget is not None and not isinstance(widget, (*_TEXT_FIELDS, DetailsForm)):
        widget = widget.parentWidget()
    return widget is not None


class Keyboard(QObject):
    """Takes our keys before napari does, for which digits are tools and Ctrl+S saves a layer's pixels."""

    def __init__(self, bench: EditorController, overlay: Overlay, table: list[Command]) -> None:
        super().__init__(overlay)
        self._bench, self._overlay = bench, overlay
        self.actions = {key: command.action for command in table for key in command.keys}

    def eventFilter(self, watched: Any, event: Any) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusOut:
            self._overlay.space_held = False
        if kind not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            return False
        if not self._overlay.isVisible() or QApplication.activePopupWidget():
            return False
        typing = _is_typing()
        if event.key() == Qt.Key.Key_Space and not typing:
            self._overlay.space_held = kind != QEvent.Type.KeyRelease or event.isAutoRepeat()
            return True
        action = self._action(event, typing)
        if action and kind == QEvent.Type.KeyPress:
            self._bench.run(action)
        if action:
            event.accept()
        return action is not None

    def _action(self, event: Any, typing: bool) -> Callable[[], object] | None:
        keys, key = Qt.KeyboardModifier, QKeySequence(event.key()).toString()
        ctrl, shift = (bool(event.modifiers() & one) for one in (keys.ControlModifier, keys.ShiftModifier))
        # On many keyboards digits and signs need Shift, so it counts only with letters.
        name = "Ctrl+" * ctrl + "Shift+" * (shift and key.isalpha()) + key
        if typing and name != "Ctrl+S":
            return None
        for label in self._bench.document.labels:
            if label.hotkey and label.hotkey.upper() == name and name not in self.actions:
                return partial(self._choose, label.name)
        # To napari a digit is a tool, one of which would let the next drag move the image itself.
        return (lambda: f"No class has the key {name}.") if name.isdigit() else self.actions.get(name)

    def _choose(self, name: str) -> str:
        """With Move in hand this also classes the selection. While drawing, that is the last shape drawn."""
        editor = self._bench.editor
        editor.use_label(name)
        if isinstance(self._bench.tool, Move) and editor.selection:
            editor.classify()
        return name
