"""Edits as plain data: what undo keeps, and what the journal writes down."""

from __future__ import annotations

from typing import Literal

from goldseed.gold.labels import Label
from goldseed.gold.shapes import Record, Shapes

Layer = Literal["gold", "proposed", "reviewed"]
"""Beside its gold, an image has proposals that wait for a verdict, and those that have had one."""


class ShapeChange(Record, frozen=True):
    """What happens to one image's shapes. Applying it twice does no more than applying it once."""

    item: str
    put: Shapes
    """Each is added, or takes the place of the shape with its id."""
    removed: tuple[str, ...] = ()
    layer: Layer = "gold"

    @property
    def ids(self) -> list[str]:
        return [*(shape.id for shape in self.put), *self.removed]

    @classmethod
    def between(cls, item: str, before: Shapes, after: Shapes) -> ShapeChange:
        old, kept = {shape.id: shape for shape in before}, {shape.id for shape in after}
        put = after.where(lambda shape: old.get(shape.id) != shape)
        return cls(item, put, tuple(id for id in old if id not in kept))


class Edit(Record, frozen=True):
    """One step of undo."""

    title: str
    changes: tuple[ShapeChange, ...] = ()
    labels: tuple[Label, ...] | None = None
    """The new palette, if it changes."""
