"""The palette, which is also the live table of counts and areas, and the dialog that edits a class."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, get_args

from qtpy.QtGui import QColor
from qtpy.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from goldseed.authoring import measures, palette
from goldseed.authoring.colors import free_color
from goldseed.authoring.painter import UNCLASSED_HEX
from goldseed.authoring.qt import dialogs, widgets
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.icons import icon
from goldseed.authoring.qt.widgets import Table, button, row, swatch
from goldseed.authoring.shape_index import ClassTotals
from goldseed.gold.errors import InputError
from goldseed.gold.labels import Label, Role

_NO_CLASS = Label("", UNCLASSED_HEX)
_EYE = 4
"""The column that shows and hides a class."""


class Classes(QWidget):
    def __init__(self, controller: EditorController, reserved: Collection[str], ink: str) -> None:
        super().__init__()
        self._controller, self._editor = controller, controller.editor
        self._reserved, self._ink = reserved, ink
        self._tallies: dict[str, ClassTotals] = {}
        self.table = Table(("Key", "Class", "Count", "Area", ""), "Class", self._text, self._icon)
        self.table.on(self.table.clicked, lambda *cell: controller.run(lambda: self._pick(*cell)))
        self.table.on(self.table.doubleClicked, self._on_double_click)
        buttons = row(
            controller.button("Add…", self.add, "Add a class"),
            controller.button("Edit…", self.edit, "Its name, colour, key, attributes and skeleton"),
            controller.button("Remove", self._remove, "Its shapes stay, without a class"),
            controller.button("Set class", self._editor.classify, "Give it to the selection (C)"),
        )
        widgets.column(self.table, buttons, parent=self)
        controller.changed.connect(self.refresh)

    def _on_double_click(self, label: Label, column: int) -> None:
        if column != _EYE:
            self._controller.run(self.edit)

    def refresh(self) -> None:
        self._tallies = self._editor.index.tallies()
        labels = list(self._editor.document.labels)
        labels += [_NO_CLASS] if "" in self._tallies or not self._editor.label else []
        self.table.show_rows(labels, [label.name for label in labels].index(self._editor.label))

    def _text(self, label: Label, column: int) -> str:
        count, area = self._tallies.get(label.name, (0, 0.0))
        size = measures.area_text(area, self._editor.item.mpp) if area else ""
        return (label.hotkey, label.name or "(no class)", f"{count:,}", size, "")[column]

    def _icon(self, label: Label, column: int) -> Any:
        if column == _EYE:
            return icon("hidden" if label.name in self._editor.hidden else "shown", self._ink)
        return swatch(label.color) if column == 1 else None

    def _pick(self, label: Label, column: int) -> None:
        editor = self._editor
        if column == _EYE:
            editor.hidden ^= {label.name}
            editor.select(editor.selected.where(lambda shape: shape.label not in editor.hidden))
        else:
            editor.use_label(label.name)

    def add(self) -> None:
        labels = self._editor.document.labels
        color = free_color(label.color for label in labels)
        self._ask(palette.with_hotkeys([*labels, Label("", color)])[-1])

    def edit(self) -> None:
        self._ask(self._editor.document.label(self._current()))

    def _remove(self) -> None:
        palette.remove_label(self._editor.document, self._current())

    def _current(self) -> str:
        if not self._editor.label:
            raise InputError("Choose a class first")
        return self._editor.label

    def _ask(self, label: Label) -> None:
        fields = ClassForm(label)
        dialog = dialogs.form(self, "Class", fields)
        while dialog.exec():
            try:
                changed = fields.label()
                palette.put_label(self._editor.document, changed, label.name, self._reserved)
            except InputError as error:
                fields.complaint.setText(str(error))
            else:
                self._editor.use_label(changed.name)
                return


class ClassForm(QWidget):
    def __init__(self, label: Label) -> None:
        super().__init__()
        self._label, self._color = label, label.color
        self.name, self.key = QLineEdit(label.name), QLineEdit(label.hotkey)
        self.key.setMaxLength(1)
        self._swatch = button("Choose…", self._choose_color)
        self._swatch.setIcon(swatch(label.color))
        self.role = QComboBox()
        self.role.addItems(get_args(Role))
        self.role.setCurrentText(label.role)
        self.role.setToolTip("Solvers mark a class. The other roles only inform tasks.")
        self.exclusive = QCheckBox("May not overlap other exclusive classes")
        self.exclusive.setChecked(label.exclusive)
        self.attributes = _lines(
            palette.attributes_text(label), "grade: low, high\nblurred: checkbox\nnote: text"
        )
        self.bones = _lines(palette.bones_text(label), "head > neck > tail")
        person = button(
            "Use COCO's 17 joints of a person", lambda: self.bones.setPlainText(palette.PERSON_BONES)
        )
        self.complaint = widgets.label()

        layout = QFormLayout(self)
        rows = {
            "Name": self.name, "Colour": self._swatch, "Key": self.key, "Role": self.role,
            "Exclusive": self.exclusive, "Attributes": self.attributes, "Skeleton": self.bones, "": person,
        }  # fmt: skip
        for title, widget in rows.items():
            layout.addRow(title, widget)
        layout.addRow(self.complaint)

    def _choose_color(self) -> None:
        if (color := QColorDialog.getColor(QColor(self._color), self)).isValid():
            self._color = color.name()
            self._swatch.setIcon(swatch(self._color))

    def label(self) -> Label:
        label = self._label.but(
            name=self.name.text().strip(),
            color=self._color,
            hotkey=self.key.text().strip().upper(),
            role=self.role.currentText(),
            exclusive=self.exclusive.isChecked(),
        )
        label = palette.with_attributes(label, self.attributes.toPlainText())
        return palette.with_bones(label, self.bones.toPlainText())


def _lines(text: str, example: str) -> Any:
    box = QPlainTextEdit(text)
    box.setPlaceholderText(example)
    box.setTabChangesFocus(True)
    box.setFixedHeight(72)
    return box
