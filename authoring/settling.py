"""Stepping through curators' disagreements, and settling each in the consensus."""

from __future__ import annotations

from goldseed.authoring.editor import Editor
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.shapes import Shape, Shapes
from goldseed.grading.agreement import DISPUTED, Agreement, MarkedObject


class Settling:
    """What is still open is marked in the gold itself, so undo, the journal and saving all cover it."""

    def __init__(self, editor: Editor, agreement: Agreement) -> None:
        self._editor = editor
        self.curators = agreement.curators
        self.findings = sorted(agreement.disagreements, key=lambda finding: finding.decided)
        self.index = next((n for n, finding in enumerate(self.findings) if self.is_open(finding)), 0)

    @property
    def current(self) -> MarkedObject:
        return self.findings[self.index]

    def _shape(self, finding: MarkedObject) -> Shape | None:
        return self._editor.document.sheet(finding.item).get(finding.id)

    def is_open(self, finding: MarkedObject) -> bool:
        shape = self._shape(finding)
        return shape is not None and DISPUTED in shape.attributes

    def sheets(self) -> list[ShapeIndex]:
        """Each curator's version of the current object, to be shown."""
        here = self.current.item == self._editor.name
        return [ShapeIndex(Shapes([shape] if shape and here else [])) for shape in self.current.versions]

    def step(self, by: int) -> None:
        self.index = (self.index + by) % len(self.findings)
        self._editor.turn_to(self.current.item)
        self._editor.selection = []

    def take(self, curator: int) -> None:
        """Settle for one curator's version, which may be that there is nothing there."""
        self._settle(f"Settle for {self.curators[curator]}", self.current.versions[curator])

    def keep(self) -> None:
        """Settle for the consensus as it now stands, with any edits."""
        self._settle("Settle", self._shape(self.current))

    def remove(self) -> None:
        self._settle("Settle by removing", None)

    def _settle(self, title: str, shape: Shape | None) -> None:
        finding = self.current
        self._editor.turn_to(finding.item)
        if shape is None:
            self._editor.apply(title, (), [finding.id])
        else:
            attributes = {name: value for name, value in shape.attributes.items() if name != DISPUTED}
            self._editor.apply(title, [shape.but(id=finding.id, attributes=attributes, relations=())])
        later = range(1, len(self.findings))
        ahead = (by for by in later if self.is_open(self.findings[(self.index + by) % len(self.findings)]))
        self.step(next(ahead, 0))
