"""The dock's tabs on the image in hand: its shapes, its fields and its checks."""

from __future__ import annotations

from typing import Any

import numpy as np
from qtpy.QtWidgets import QWidget

from goldseed.authoring import measures, mending
from goldseed.authoring.checks import Problem, ProblemKind
from goldseed.authoring.painter import UNCLASSED_HEX
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.widgets import Table, column, label, row, swatch
from goldseed.gold.shapes import Shape


class Panel(QWidget):
    """A tab. It is refreshed only while it can be seen."""

    title = ""

    def __init__(self, controller: EditorController) -> None:
        super().__init__()
        self.controller, self.editor = controller, controller.editor
        controller.changed.connect(self.refresh_if_seen)

    @property
    def applies(self) -> bool:
        """Whether there is a use for it now. If not, its tab is hidden."""
        return True

    def refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: Any) -> None:
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def jump(self, shape: Shape, column: int = 0) -> None:
        def go() -> None:
            if shape.id in self.editor.index:
                self.editor.hidden -= {shape.label}
                self.editor.select([shape])
                self.controller.go_to(self.editor.selected.bounds)

        self.controller.run(go)


class ShapeList(Panel):
    title = "Shapes"

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self.table = Table(("Class", "Type", "Size"), "Class", self._text, self._icon)
        self.table.on(self.table.clicked, self.jump)
        column(self.table, parent=self)

    def refresh(self) -> None:
        index = self.editor.index
        slots = index.slots()
        current = np.searchsorted(slots, index.slots(self.editor.selection[-1:])).tolist()
        self.table.show_rows(index.rows["shape"][slots].tolist(), current[0] if current else None)

    def _text(self, shape: Shape, column: int) -> str:
        if column == 0:
            return (shape.label or "(no class)") + (f": {shape.name}" if shape.name else "")
        return shape.type if column == 1 else measures.size_text(shape, self.editor.item.mpp)

    def _icon(self, shape: Shape, column: int) -> Any:
        return swatch(self.editor.document.label(shape.label).color or UNCLASSED_HEX) if column == 0 else None


class FieldsPanel(Panel):
    title = "Fields"

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self.table = Table(("Field", "Class", "Count", "Per mm²"), "Class", lambda row, n: row[n + 1])
        self.table.on(self.table.clicked, lambda row, _: self.jump(row[0]))
        column(self.table, parent=self)

    def refresh(self) -> None:
        fields, mpp, rows = self.editor.fields(), self.editor.item.mpp, []
        for field, area in zip(fields, fields.areas, strict=True):
            for name, count in sorted(measures.counts_in(self.editor.index, field).items()) or [("", 0)]:
                density = f"{count / (area * mpp**2 / 1e6):,.1f}" if mpp else ""
                rows.append((field, field.name or field.label, name, f"{count:,}", density))
        self.table.show_rows(rows)


class Checks(Panel):
    title = "Checks"

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self._current: Problem | None = None
        self.table = Table(("Problem", "Class"), "Class", self._text)
        self.table.on(self.table.clicked, lambda problem, _: controller.run(lambda: self._go(problem)))
        self._state = label(wrap=False)
        self.mend = controller.button("Mend", self._mend, "The shape that you drew on last stays")
        self.mend_all = controller.button("Mend all", lambda: mending.mend_all(self.editor))
        column(self.table, row(self._state, None, self.mend, self.mend_all), parent=self)
        controller.checked.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        checker = self.controller.session.checker(self.editor.name)
        problems = checker.problems
        current = problems.index(self._current) if self._current and self._current in problems else None
        self.table.show_rows(problems, current)
        self.mend.setEnabled(current is not None)
        self.mend_all.setEnabled(bool(problems))
        done = "Click one to go there." if problems else "Nothing to mend."
        self._state.setText(f"Checking {checker.waiting:,} more…" if checker.waiting else done)

    def _text(self, problem: Problem, column: int) -> str:
        shapes = list(filter(None, map(self.editor.index.get, problem.ids)))
        if column and shapes and problem.kind is ProblemKind.UNSET:
            unset = self.controller.session.checker(self.editor.name).rules.unset(shapes[0])
            return f"{shapes[0].label}: {', '.join(unset)}"
        return problem.kind if column == 0 else ", ".join(dict.fromkeys(shape.label for shape in shapes))

    def _go(self, problem: Problem) -> None:
        self._current = problem
        if shape := self.editor.index.get(problem.ids[-1]):
            self.editor.hidden -= {shape.label}
            self.editor.select([shape])
            self.controller.go_to(None if shape.geometry.is_empty else problem.place)

    def _mend(self) -> None:
        if self._current and self._current in self.controller.session.checker(self.editor.name).problems:
            mending.mend(self.editor, self._current)
