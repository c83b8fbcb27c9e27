"""The dock's tabs on the image in hand: its shapes, the selection's details, its fields and its checks."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from goldseed.authoring import measures, palette
from goldseed.authoring.checks import Problem
from goldseed.authoring.painter import UNCLASSED_HEX
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.widgets import Table, button, column, label, row, swatch
from goldseed.gold.labels import Attribute
from goldseed.gold.shapes import Shape, Value
from goldseed.grading.agreement import DISPUTED


class Panel(QWidget):
    """A tab. It is refreshed only while it can be seen."""

    title = ""

    def __init__(self, bench: EditorController) -> None:
        super().__init__()
        self.bench, self.editor = bench, bench.editor
        bench.changed.connect(self.refresh_if_seen)

    def refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: Any) -> None:
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def jump(self, shape: Shape, column: int = 0) -> None:
        def go() -> None:
            if shape.id in self.editor.sheet:
                self.editor.hidden -= {shape.label}
                self.editor.select([shape])
                self.bench.go_to(self.editor.selected.bounds)

        self.bench.run(go)


class ShapeList(Panel):
    title = "Shapes"

    def __init__(self, bench: EditorController) -> None:
        super().__init__(bench)
        self.table = Table({"Class": 0, "Type": 66, "Size": 92}, self._text, self._icon)
        self.table.on(self.table.clicked, self.jump)
        column(self.table, parent=self)

    def refresh(self) -> None:
        sheet = self.editor.sheet
        slots = sheet.slots()
        current = np.searchsorted(slots, sheet.slots(self.editor.selection[-1:])).tolist()
        self.table.show_rows(sheet.rows["shape"][slots].tolist(), current[0] if current else None)

    def _text(self, shape: Shape, column: int) -> str:
        if column == 0:
            return (shape.label or "(no class)") + (f": {shape.name}" if shape.name else "")
        return shape.type if column == 1 else measures.size_text(shape, self.editor.item.mpp)

    def _icon(self, shape: Shape, column: int) -> Any:
        return swatch(self.editor.document.label(shape.label).color or UNCLASSED_HEX) if column == 0 else None


class FieldsPanel(Panel):
    title = "Fields"

    def __init__(self, bench: EditorController) -> None:
        super().__init__(bench)
        self.table = Table({"Field": 62, "Class": 0, "Points": 52, "Per mm²": 66}, lambda one, n: one[n + 1])
        self.table.on(self.table.clicked, lambda one, _: self.jump(one[0]))
        column(self.table, parent=self)

    def refresh(self) -> None:
        fields, mpp, rows = self.editor.fields(), self.editor.item.mpp, []
        for field, area in zip(fields, fields.areas, strict=True):
            for name, count in sorted(measures.points_in(self.editor.sheet, field).items()) or [("", 0)]:
                density = f"{count / (area * mpp**2 / 1e6):,.1f}" if mpp else ""
                rows.append((field, field.name or field.label, name, f"{count:,}", density))
        self.table.show_rows(rows)


class Checks(Panel):
    title = "Checks"

    def __init__(self, bench: EditorController) -> None:
        super().__init__(bench)
        self._current: Problem | None = None
        self.table = Table({"Problem": 158, "Class": 0}, self._text)
        self.table.on(self.table.clicked, lambda problem, _: bench.run(lambda: self._go(problem)))
        self._state = label(wrap=False)
        self.mend = button("Mend", lambda: bench.run(self._mend), "Repair, trim or delete the newer shape")
        column(self.table, row(self._state, None, self.mend), parent=self)
        bench.checked.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        checker = self.bench.session.checker(self.editor.name)
        problems = checker.problems
        current = problems.index(self._current) if self._current and self._current in problems else None
        self.table.show_rows(problems, current)
        self.mend.setEnabled(current is not None)
        done = "Click one to go there." if problems else "Nothing to mend."
        self._state.setText(f"Checking {checker.waiting:,} more…" if checker.waiting else done)

    def _text(self, problem: Problem, column: int) -> str:
        shapes = filter(None, map(self.editor.sheet.get, problem.ids))
        return problem.kind if column == 0 else ", ".join(dict.fromkeys(shape.label for shape in shapes))

    def _go(self, problem: Problem) -> None:
        self._current = problem
        if shape := self.editor.sheet.get(problem.ids[-1]):
            self.editor.hidden -= {shape.label}
            self.editor.select([shape])
            self.bench.go_to(None if shape.geometry.is_empty else problem.place)

    def _mend(self) -> None:
        if self._current and self._current in self.bench.session.checker(self.editor.name).problems:
            self.editor.mend(self._current)


class Details(Panel):
    """The name and attributes of the last shape selected. A change goes to all that are."""

    title = "Details"

    def __init__(self, bench: EditorController) -> None:
        super().__init__(bench)
        self._shown: object = ()
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column(self._scroll, parent=self)

    def refresh(self) -> None:
        editor = self.editor
        shape = editor.sheet[editor.selection[-1]] if editor.selection else None
        if (shown := (shape, len(editor.selection), editor.document.labels)) != self._shown:
            self._shown = shown
            if old := self._scroll.takeWidget():
                old.deleteLater()
            self._scroll.setWidget(self._form(shape) if shape else label("Nothing is selected."))

    def _form(self, shape: Shape) -> Any:
        editor, holder = self.editor, QWidget()
        layout, count = QFormLayout(holder), len(editor.selection)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setVerticalSpacing(3)
        size = measures.size_text(shape, editor.item.mpp)
        layout.addRow(
            label(f"{count:,} shapes" if count > 1 else f"{shape.label} {shape.type}  {size}".strip())
        )
        layout.addRow("Name", self._text(shape.name, lambda text: editor.describe(name=text)))
        declared = {attribute.name: attribute for attribute in editor.document.label(shape.label).attributes}
        for name in {**declared, **shape.attributes}:
            if name != DISPUTED:
                value = shape.attributes.get(name)
                attribute = declared.get(name) or Attribute.like(name, value)
                layout.addRow(label(name), self._input(attribute, value))
        occluded = self._tick(shape.occluded, lambda on: editor.describe(occluded=on), "Occluded")
        layout.addRow(row(occluded, self._tick(shape.locked, editor.lock, "Locked")))
        return holder

    def _input(self, attribute: Attribute, value: Value | None) -> Any:
        put = partial(self.editor.set_attribute, attribute.name)
        text = "" if value is None else str(value)
        if attribute.type == "checkbox":
            return self._tick(value is True, put)
        if attribute.type in ("text", "number"):
            return self._text(text, lambda typed: put(palette.parse_value(attribute, typed)))
        box = QComboBox()
        box.addItems(list(dict.fromkeys(["", *attribute.values, text])))
        box.setCurrentText(text)
        box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box.textActivated.connect(lambda chosen: self.bench.run(lambda: put(chosen or None)))
        return box

    def _tick(self, on: bool, put: Callable[[bool], object], title: str = "") -> Any:
        box = QCheckBox(title)
        box.setChecked(on)
        box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box.clicked.connect(lambda: self.bench.run(lambda: put(box.isChecked())))
        return box

    def _text(self, text: str, put: Callable[[str], object]) -> Any:
        line = QLineEdit(text)

        def commit() -> None:
            if line.isModified():
                line.setModified(False)
                self.bench.run(lambda: put(line.text()))

        line.editingFinished.connect(commit)
        line.returnPressed.connect(self.bench.finished_typing)
        return line
