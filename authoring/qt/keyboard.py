"""From key events to commands, classes and attribute values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QTextEdit

from goldseed.authoring import refining, review
from goldseed.authoring.qt.commands import Command
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.details import DetailsForm
from goldseed.authoring.qt.overlay import Overlay
from goldseed.authoring.tools import Move, ReviewTool

_TEXT_FIELDS = (QAbstractSpinBox, QLineEdit, QPlainTextEdit, QTextEdit)


def _is_typing() -> bool:
    widget = QApplication.focusWidget()
    while widget is not None and not isinstance(widget, (*_TEXT_FIELDS, DetailsForm)):
        widget = widget.parentWidget()
    return widget is not None


class Keyboard(QObject):
    """Takes our keys before napari does, for which digits are tools and Ctrl+S saves a layer's pixels."""

    def __init__(self, controller: EditorController, overlay: Overlay, table: list[Command]) -> None:
        super().__init__(overlay)
        self._controller, self._overlay = controller, overlay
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
            self._controller.run(action)
        if action:
            event.accept()
        return action is not None

    def _action(self, event: Any, typing: bool) -> Callable[[], object] | None:
        keys, key = Qt.KeyboardModifier, QKeySequence(event.key()).toString()
        ctrl, shift = (bool(event.modifiers() & flag) for flag in (keys.ControlModifier, keys.ShiftModifier))
        # On many keyboards digits and signs need Shift, so it counts only with letters.
        name = "Ctrl+" * ctrl + "Shift+" * (shift and key.isalpha()) + key
        if typing and name != "Ctrl+S":
            return None
        if key.isdigit() and (ctrl or event.modifiers() & keys.AltModifier):
            return partial(refining.press_value_key, self._controller.editor, key)
        for label in self._controller.document.labels:
            if label.hotkey and label.hotkey.upper() == name and name not in self.actions:
                return partial(self._choose, label.name)
        # To napari a digit is a tool, one of which would let the next drag move the image itself.
        return (lambda: f"No class has the key {name}.") if name.isdigit() else self.actions.get(name)

    def _choose(self, name: str) -> str:
        """With Move in hand this also classes the selection, and with Review the current proposal."""
        editor = self._controller.editor
        editor.use_label(name)
        if isinstance(self._controller.tool, Move) and editor.selection:
            editor.classify()
        elif isinstance(self._controller.tool, ReviewTool):
            review.reclass(editor)
        return name
