"""The tab that lists a task's flaws, and pins, rerolls, removes or draws them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from goldseed.authoring.flaws import FlawList
from goldseed.authoring.painter import Color
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.panels import Panel
from goldseed.authoring.qt.widgets import Table, column, label, later, row
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.shapes import Shape, Shapes
from goldseed.workflows.curating import Curation
from goldseed.workflows.flaw_editing import FlawEditor, ListedFlaw

_WRONG: Color = (255, 120, 0)
_LEFT_OUT: Color = (255, 0, 255)
_WATCH_EVERY = 50
"""Milliseconds."""


class FlawsPanel(Panel):
    title = "Flaws"

    def __init__(self, controller: EditorController, curation: Curation) -> None:
        super().__init__(controller)
        self.flaws = FlawList(controller.session, curation)
        self._current = ""
        self._showing: object = None
        self._watch = later(self, _WATCH_EVERY, self._follow)
        self.table = Table(("Type", "Class", "Margin", "Origin"), "Class", _cell)
        self.table.on(self.table.clicked, lambda listed, _: controller.run(lambda: self._go(listed)))
        self.pin = self._button("Pin", self._toggle_pin, "Keep it as it is, whatever the seed")
        self.reroll = self._button("Reroll", FlawEditor.reroll, "Put another flaw on this object")
        self.remove = self._button("Remove", FlawEditor.remove, "Leave this object sound")
        self.draw = controller.button("Draw a flaw", self._toggle_drawing, "With any tool, in any class")
        self.draw.setCheckable(True)
        self.note = label()
        self.note.setObjectName("hint")
        column(self.table, row(self.pin, self.reroll, self.remove, self.draw), self.note, parent=self)

    def _button(self, title: str, change: Callable[[FlawEditor, str], None], tip: str) -> Any:
        def choose() -> None:
            id = self._current
            self.flaws.choose(lambda editor: change(editor, id))

        return self.controller.button(title, choose, tip)

    @staticmethod
    def _toggle_pin(editor: FlawEditor, id: str) -> None:
        is_pinned = any(listed.id == id and listed.origin == "pinned" for listed in editor.flaws)
        (editor.unpin if is_pinned else editor.pin)(id)

    def _toggle_drawing(self) -> None:
        self.controller.put_down()
        self.editor.selection = []
        self.editor.divert = self._drawn if self.draw.isChecked() else None

    def _drawn(self, shape: Shape) -> None:
        self.flaws.draw(self.editor.name, shape)

    def _go(self, listed: ListedFlaw) -> None:
        self._current = listed.id
        self.controller.turn_to(listed.flaw.item)
        self.controller.go_to((listed.flaw.right + listed.flaw.wrong).bounds)

    def _follow(self) -> None:
        if self.flaws.has_news:
            self.controller.run_in_form(self.flaws.take_in)
        self.flaws.advance()
        if not self.flaws.is_idle and self.isVisible():
            self._watch.start()

    def hideEvent(self, event: object) -> None:
        self.draw.setChecked(False)
        self._showing, self.controller.view.versions, self.editor.divert = None, [], None
        self.controller.repaint_soon()

    def refresh(self) -> None:
        flaws = self.flaws.flaws
        index = next((index for index, listed in enumerate(flaws) if listed.id == self._current), None)
        origin = "" if index is None or not self.flaws.editable else flaws[index].origin
        self.table.show_rows(flaws, index)
        self.pin.setText("Unpin" if origin == "pinned" else "Pin")
        self.pin.setEnabled(origin in ("planted", "pinned"))
        self.reroll.setEnabled(origin not in ("", "real"))
        self.remove.setEnabled(bool(origin))
        self.draw.setEnabled(self.flaws.editable)
        legend = f"{len(flaws):,} flaws. The solver gets what is orange, and lacks what is magenta."
        self.note.setText((self.flaws.note or legend) if self.flaws.is_idle else "Planting…")
        self._show_on_image(flaws)
        if not self.flaws.is_idle:
            self._watch.start()

    def _show_on_image(self, flaws: list[ListedFlaw]) -> None:
        if self._showing == (flaws, self.editor.name):
            return
        self._showing = flaws, self.editor.name
        here = [listed.flaw for listed in flaws if listed.flaw.item == self.editor.name]
        wrong = Shapes(shape for flaw in here for shape in flaw.wrong)
        left_out = Shapes(shape for flaw in here if not flaw.wrong for shape in flaw.right)
        shown = ((wrong, _WRONG), (left_out, _LEFT_OUT))
        self.controller.view.versions = [
            (ShapeIndex(shapes.identified("flaw")), color) for shapes, color in shown
        ]
        self.controller.repaint_soon()


def _cell(listed: ListedFlaw, column: int) -> str:
    flaw = listed.flaw
    classes = " as ".join(dict.fromkeys(shape.label for shape in flaw.right + flaw.wrong))
    return (flaw.type, classes, f"{flaw.margin:.2f}", listed.origin)[column]
