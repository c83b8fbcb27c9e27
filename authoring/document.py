"""The gold that is being edited: the one truth, of which everything on screen is a view."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from goldseed.authoring.edits import Edit, Layer, ShapeChange
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.items import Gold
from goldseed.gold.labels import Label
from goldseed.gold.shapes import NO_SHAPES, Shapes

Listener = Callable[[Edit, Edit], None]
"""Told of each edit once it is applied, together with the edit that would undo it."""


class GoldDocument:
    """Gold with undo and redo. One history runs through all its images."""

    def __init__(self, gold: Gold, proposals: Mapping[str, Mapping[Layer, Shapes]] = {}) -> None:
        self.items = {item.name: item for item in gold.items}
        self.labels = gold.labels
        self.author = gold.author
        self.listeners: list[Listener] = []
        self.undoable: list[Edit] = []
        self.redoable: list[Edit] = []
        self._indexes: dict[tuple[str, Layer], ShapeIndex] = {}
        self._snapshots: dict[tuple[str, Layer], Shapes] = {}
        for item, shapes in gold.sheets():
            self._snapshots[item.name, "gold"] = shapes
            for layer, proposed in proposals.get(item.name, {}).items():
                self._snapshots[item.name, layer] = proposed

    def index(self, name: str, layer: Layer = "gold") -> ShapeIndex:
        if (name, layer) not in self._indexes:
            self._indexes[name, layer] = ShapeIndex(self.shapes(name, layer))
        return self._indexes[name, layer]

    def shapes(self, name: str, layer: Layer = "gold") -> Shapes:
        if (name, layer) in self._indexes and (name, layer) not in self._snapshots:
            self._snapshots[name, layer] = self._indexes[name, layer].shapes()
        return self._snapshots.get((name, layer), NO_SHAPES)

    def count(self, name: str, layer: Layer = "gold") -> int:
        return len(self._indexes[name, layer] if (name, layer) in self._indexes else self.shapes(name, layer))

    def label(self, name: str) -> Label:
        """The class of that name, or a plain one if the palette has none."""
        return next((label for label in self.labels if label.name == name), Label(name))

    def gold(self) -> Gold:
        shapes = {name: self.shapes(name) for name in self.items}
        return Gold(self.labels, tuple(self.items.values()), shapes, self.author)

    def do(self, edit: Edit) -> None:
        self.redoable.clear()
        self._apply(edit, self.undoable)

    def change_layers(self, title: str, changes: Iterable[ShapeChange]) -> None:
        """Make several changes in one step. What would change nothing leaves no step to undo."""
        if effective := tuple(change for change in map(self._effective, changes) if change.ids):
            self.do(Edit(title, effective))

    def _effective(self, change: ShapeChange) -> ShapeChange:
        index = self.index(change.item, change.layer)
        put = change.put.where(lambda shape: index.get(shape.id) != shape)
        return change.but(put=put, removed=tuple(id for id in change.removed if id in index))

    def undo(self) -> Edit | None:
        return self._apply(self.undoable.pop(), self.redoable) if self.undoable else None

    def redo(self) -> Edit | None:
        return self._apply(self.redoable.pop(), self.undoable) if self.redoable else None

    def _apply(self, edit: Edit, history: list[Edit]) -> Edit:
        inverses = tuple(self._change(change) for change in edit.changes)
        inverse = Edit(edit.title, inverses, None if edit.labels is None else self.labels)
        self.labels = self.labels if edit.labels is None else edit.labels
        history.append(inverse)
        for listener in self.listeners:
            listener(edit, inverse)
        return edit

    def _change(self, change: ShapeChange) -> ShapeChange:
        index = self.index(change.item, change.layer)
        before = Shapes(index[id] for id in change.ids if id in index)
        added = tuple(shape.id for shape in change.put if shape.id not in index)
        index.change(change.put, change.removed)
        self._snapshots.pop((change.item, change.layer), None)
        return ShapeChange(change.item, before, added, change.layer)
