"""The tab with the selection's name and attributes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QCheckBox, QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from goldseed.authoring import measures, palette, refining
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.panels import Panel
from goldseed.authoring.qt.widgets import column, label, row
from goldseed.gold.labels import Attribute
from goldseed.gold.shapes import Shape, Value
from goldseed.grading.agreement import DISPUTED


class Details(Panel):
    """It shows the last shape selected. A change goes to all that are."""

    title = "Details"

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self._built_for: object = ()
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column(self._scroll, parent=self)

    def refresh(self) -> None:
        """The form stays while the selection does, so that the keyboard stays in it too."""
        editor, form = self.editor, self._scroll.widget()
        shape = editor.index[editor.selection[-1]] if editor.selection else None
        subject = editor.name, tuple(editor.selection), shape and shape.label, editor.document.labels
        attributes = self._attributes(shape) if shape else []
        lacking = isinstance(form, DetailsForm) and not all(map(form.has, attributes))
        if subject != self._built_for or lacking:
            self._built_for = subject
            if old := self._scroll.takeWidget():
                old.deleteLater()
            form = DetailsForm(self.controller, attributes) if shape else label("Nothing is selected.")
            self._scroll.setWidget(form)
        if shape:
            form.show_shape(shape)

    def _attributes(self, shape: Shape) -> list[Attribute]:
        declared = self.editor.document.label(shape.label).attributes
        known = {DISPUTED, *(attribute.name for attribute in declared)}
        others = [
            Attribute.like(name, value) for name, value in shape.attributes.items() if name not in known
        ]
        return [*declared, *others]


class DetailsForm(QWidget):
    """Tab goes round its fields. Enter and Esc give the keyboard back to the image."""

    def __init__(self, controller: EditorController, attributes: list[Attribute]) -> None:
        super().__init__()
        self._controller, editor = controller, controller.editor
        self._fields: list[Any] = []
        self._heading, self._keys = label(), label()
        self._keys.setObjectName("hint")
        self._name = self._line(lambda text: editor.describe(name=text))
        self._values = {attribute.name: self._field_for(attribute) for attribute in attributes}
        self._occluded = self._tick(lambda on: editor.describe(occluded=on), "Occluded")
        self._locked = self._tick(editor.lock, "Locked")
        layout = QFormLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setVerticalSpacing(3)
        layout.addRow(self._heading)
        layout.addRow("Name", self._name)
        for name, field in self._values.items():
            layout.addRow(label(name), field)
        layout.addRow(row(self._occluded, self._locked))
        layout.addRow(self._keys)

    def has(self, attribute: Attribute) -> bool:
        return attribute.name in self._values

    def show_shape(self, shape: Shape) -> None:
        editor = self._controller.editor
        words = f"{shape.label} {shape.type}  {measures.size_text(shape, editor.item.mpp)}".strip()
        self._heading.setText(f"{len(editor.selection):,} shapes" if len(editor.selection) > 1 else words)
        keys = refining.value_keys(editor.document.label(shape.label))
        hints = [f"Ctrl+{digit} {name if value is True else value}" for digit, (name, value) in keys.items()]
        self._keys.setText(" · ".join(hints))
        _show(self._name, shape.name)
        _show(self._occluded, shape.occluded)
        _show(self._locked, shape.locked)
        for name, field in self._values.items():
            _show(field, shape.attributes.get(name))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        focused = QApplication.focusWidget()
        if focused in self._fields:
            index = self._fields.index(focused) + (1 if forwards else -1)
            self._fields[index % len(self._fields)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def keyPressEvent(self, event: Any) -> None:
        """The keys that a field has no use for end here, and never reach napari."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._controller.finished_typing.emit()

    def _field_for(self, attribute: Attribute) -> Any:
        put = partial(self._controller.editor.set_attribute, attribute.name)
        if attribute.type == "checkbox":
            return self._tick(put)
        if attribute.type in ("text", "number"):
            return self._line(lambda typed: put(palette.parse_value(attribute, typed)))
        box = QComboBox()
        box.addItems(["", *attribute.values])
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.textActivated.connect(lambda chosen: self._controller.run_in_form(lambda: put(chosen or None)))
        self._fields.append(box)
        return box

    def _tick(self, put: Callable[[bool], object], title: str = "") -> Any:
        box = QCheckBox(title)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.clicked.connect(lambda: self._controller.run_in_form(lambda: put(box.isChecked())))
        self._fields.append(box)
        return box

    def _line(self, put: Callable[[str], object]) -> Any:
        line = QLineEdit()

        def commit() -> None:
            if line.isModified():
                line.setModified(False)
                self._controller.run_in_form(lambda: put(line.text()))

        line.editingFinished.connect(commit)
        self._fields.append(line)
        return line


def _show(field: Any, value: Value | None) -> None:
    text = "" if value is None else str(value)
    if isinstance(field, QCheckBox):
        field.setChecked(value is True)
    elif isinstance(field, QComboBox):
        if field.findText(text) < 0:
            field.addItem(text)
        field.setCurrentText(text)
    elif not field.isModified() and field.text() != text:
        field.setText(text)
