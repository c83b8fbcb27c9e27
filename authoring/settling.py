"""Stepping through curators' disagreements, and settling each in the consensus."""

from __future__ import annotations

from goldseed.authoring.editor import Editor
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.grading.agreement import DISPUTED, Agreement, MarkedObject, undisputed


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

    def _shapes(self, finding: MarkedObject) -> Shapes:
        """What the consensus now has of it."""
        return Shapes(filter(None, map(self._editor.document.index(finding.item).get, finding.ids)))

    def is_open(self, finding: MarkedObject) -> bool:
        return any(DISPUTED in shape.attributes for shape in self._shapes(finding))

    def versions(self) -> list[ShapeIndex]:
        """Each curator's version of the current object, to be shown."""
        here = self.current.item == self._editor.name
        curators = range(len(self.curators))
        return [ShapeIndex(self.current.shapes_of(curator) if here else NO_SHAPES) for curator in curators]

    def describe(self, curator: int) -> str:
        """One curator's version of the current object, in words."""
        shapes = self.current.shapes_of(curator)
        if not shapes:
            return "nothing there"
        words = " and ".join(name or "no class" for name in dict.fromkeys(shapes.labels))
        if self.current.difference == "attributes":
            words += "".join(f", {name} {value}" for name, value in shapes[0].attributes.items())
        return f"{words}, as {len(shapes)} shapes" if len(shapes) > 1 else words

    def step(self, by: int) -> None:
        self.index = (self.index + by) % len(self.findings)
        self._editor.turn_to(self.current.item)
        self._editor.selection = []

    def take(self, curator: int) -> None:
        """Settle for one curator's version, which may be that there is nothing there."""
        self._settle(f"Settle for {self.curators[curator]}", self.current.shapes_of(curator))

    def keep(self) -> None:
        """Settle for the consensus as it now stands, with any edits."""
        self._settle("Settle", Shapes(map(undisputed, self._shapes(self.current))))

    def remove(self) -> None:
        self._settle("Settle by removing", NO_SHAPES)

    def _settle(self, title: str, shapes: Shapes) -> None:
        finding = self.current
        self._editor.turn_to(finding.item)
        kept = {shape.id for shape in shapes}
        self._editor.apply(title, shapes, [id for id in finding.ids if id not in kept])
        later = range(1, len(self.findings))
        ahead = (by for by in later if self.is_open(self.findings[(self.index + by) % len(self.findings)]))
        self.step(next(ahead, 0))
