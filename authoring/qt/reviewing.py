"""The tabs that appear only when they apply: a task's needs and preview, and curators' disagreements."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from napari.qt.threading import create_worker
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QSizePolicy

from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.panels import Panel
from goldseed.authoring.qt.widgets import button, column, label, later, row, swatch
from goldseed.authoring.settling import Settling
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.items import Gold
from goldseed.gold.labels import Label
from goldseed.gold.shapes import NO_SHAPES
from goldseed.workflows.comparing import CURATOR_COLORS
from goldseed.workflows.curating import Curation

_PAUSE = 400
"""Milliseconds without an edit before the task is asked again."""


class TaskPanel(Panel):
    title = "Task"

    def __init__(self, controller: EditorController, curation: Curation) -> None:
        super().__init__(controller)
        self._curation = curation
        self._previewed: Gold | None = None
        self._shown = ""
        self._worker: object = None
        self._stale = True
        self._ask_again = later(self, _PAUSE, self._ask)
        self.needs, self.note = label(), label()
        self.toggle = QCheckBox("Show what the solver would get")
        self.toggle.setToolTip("The junior's version or the AI candidates, made from the gold as it now is")
        self.toggle.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.toggle.toggled.connect(lambda: self._ask_again.start(0))
        column(self.needs, self.toggle, self.note, None, parent=self)
        controller.document.listeners.append(lambda *_: self._on_edit())
        controller.changed.connect(self._follow_image)

    def _on_edit(self) -> None:
        self._stale = True
        self._ask_again.start(_PAUSE)

    def refresh(self) -> None:
        if not self.needs.text():
            self._ask()

    def _ask(self) -> None:
        gold = self.controller.document.gold()
        lines = [f"{'✓' if met else '✗'} {words}" for words, met in self._curation.needs(gold)]
        self.needs.setText(
            "\n".join([f"{self._curation.task.id} needs:", *lines] if lines else [self._curation.task.id])
        )
        if self.toggle.isChecked() and self._stale and self._worker is None:
            self._stale = False
            self.note.setText("Working it out…")
            outcomes = {"returned": self._arrive, "errored": self._arrive}
            self._worker = create_worker(self._curation.preview, gold, _connect=outcomes, _ignore_errors=True)
        self._show()

    def _arrive(self, outcome: Gold | Exception) -> None:
        self._worker = None
        self._previewed = outcome if isinstance(outcome, Gold) else None
        self.note.setText("Theirs is filled, and the gold is dark." if self._previewed else str(outcome))
        self._ask()

    def _follow_image(self) -> None:
        if self._shown != self.editor.name:
            self._show()

    def _show(self) -> None:
        self._shown, gold = self.editor.name, self._previewed if self.toggle.isChecked() else None
        self.note.setVisible(self.toggle.isChecked())
        shapes = gold.shapes.get(self._shown, NO_SHAPES).identified("preview") if gold else None
        self.controller.view.preview = None if shapes is None else ShapeIndex(shapes)
        self.controller.view.refresh()


class SettlePanel(Panel):
    title = "Settle"

    def __init__(self, controller: EditorController, settling: Settling) -> None:
        super().__init__(controller)
        self.settling = settling
        self._showing: object = None
        self.heading = label(wrap=False)
        self.heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        back, forth = (
            button(sign, self._then_go(partial(settling.step, by))) for sign, by in (("◀", -1), ("▶", 1))
        )
        self._colors = [CURATOR_COLORS[n % len(CURATOR_COLORS)] for n in range(len(settling.curators))]
        self.choices = [
            button("", self._then_go(partial(settling.take, n))) for n in range(len(self._colors))
        ]
        for choice, color in zip(self.choices, self._colors, strict=True):
            choice.setIcon(swatch(color))
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        keep = button("Keep as it is now", self._then_go(settling.keep), "The consensus, with your edits")
        others = row(keep, button("Nothing there", self._then_go(settling.remove)))
        top = row(back, self.heading, forth)
        top.layout().setStretch(1, 1)
        column(top, *self.choices, others, None, parent=self)
        self.go = self._then_go(lambda: settling.step(0))

    def _then_go(self, action: Callable[[], None]) -> Callable[[], None]:
        def both() -> None:
            self.controller.put_down()
            action()
            self.controller.go_to(self.settling.current.bounds)

        return lambda: self.controller.run(both)

    def hideEvent(self, event: object) -> None:
        self._showing, self.controller.view.versions = None, []
        self.controller.repaint_soon()

    def refresh(self) -> None:
        settling, finding = self.settling, self.settling.current
        left = sum(map(settling.is_open, settling.findings))
        state = "open" if settling.is_open(finding) else "settled"
        place = f"{settling.index + 1:,} of {len(settling.findings):,}"
        self.heading.setText(f"{place}: {finding.difference}, {state}\n{left:,} left to settle")
        for number, curator in enumerate(settling.curators):
            self.choices[number].setText(f"{curator}: {settling.describe(number)}".replace("&", "&&"))
        if self._showing != (finding.id, self.editor.name):
            self._showing = finding.id, self.editor.name
            colors = (Label("", color).rgb for color in self._colors)
            self.controller.view.versions = list(zip(settling.versions(), colors, strict=True))
            self.controller.repaint_soon()
