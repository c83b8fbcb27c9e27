"""Proposals: shapes from a model or a file, which are not gold until a curator accepts them.

They are two more layers of the document, so undo and the journal cover them. A proposal moves from `proposed`
to `reviewed` whatever the verdict, and so is not offered again.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.authoring import palette, reshaping
from goldseed.authoring.document import GoldDocument
from goldseed.authoring.edits import Edit, Layer, ShapeChange
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold import store
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, NO_SHAPES, Relation, Shape, Shapes, ShapeType, stable_id
from goldseed.grading.matching import Criterion, candidates

REPLACES = "replaces"
"""The relation from a proposal to the gold shape whose outline it would take the place of."""
_SAME_POINT = 6.0
"""Pixels."""
_LAYERS: tuple[Layer, ...] = ("proposed", "reviewed")
_Saved = dict[str, dict[Layer, Shapes]]


def offer(
    document: GoldDocument, item: str, shapes: Shapes, source: str, *, any_class: bool = False
) -> ShapeChange:
    """The change that proposes those shapes that are neither in the gold, nor proposed or reviewed before.

    A shape is in the gold if one of its class, or with `any_class` of any, is at the same place.
    """
    shapes = Shapes(_as_proposal(shape, source) for shape in shapes)
    known = document.index(item, "proposed"), document.index(item, "reviewed")
    new = Shapes(
        {shape.id: shape for shape in shapes if not any(shape.id in index for index in known)}.values()
    )
    there = in_gold(document.index(item), new, any_class) & np.array(
        [not shape.relations for shape in new], bool
    )
    return ShapeChange(item, _in_reading_order(new.take(~there)), layer="proposed")


def _as_proposal(shape: Shape, source: str) -> Shape:
    """Its id comes from what it is, so the same file gives the same proposals again."""
    id = stable_id("proposal", shape.type, shape.label, shape.geometry.wkb_hex)
    relations = tuple(relation for relation in shape.relations if relation.label == REPLACES)
    return shape.but(id=id, proposed_by=shape.proposed_by or source, relations=relations, locked=False)


def replacing(shape: Shape) -> Shape:
    """A changed copy of a gold shape, as a proposal that takes its place. A shape with no id is just new."""
    return shape.but(relations=(Relation(shape.id, REPLACES),)) if shape.id else shape


def in_gold(index: ShapeIndex, shapes: Shapes, any_class: bool) -> NDArray[np.bool_]:
    """For each shape, whether the gold marks the same object."""
    there = np.zeros(len(shapes), bool)
    if shapes.bounds is None:
        return there
    left, top, right, bottom = shapes.bounds
    reach = _SAME_POINT
    gold = index.shapes(index.within((left - reach, top - reach, right + reach, bottom + reach)))
    gold = Shapes(
        shape.but(geometry=reshaping.region(shape)) if shape.type in AREAS else shape for shape in gold
    )
    pairs = candidates(shapes, gold, Criterion(0.5, reach, labels=False))
    ours, theirs = shapes.labels[pairs.found], gold.labels[pairs.gold]
    there[pairs.found[any_class | (ours == theirs) | (ours == "")]] = True
    return there


def _in_reading_order(shapes: Shapes) -> Shapes:
    """Along bands, to and fro, so that the next proposal is near the last."""
    edges = np.nan_to_num(shapely.bounds(shapes.geometry)).reshape(-1, 2, 2)
    if not len(edges):
        return shapes
    x, y = edges.mean(axis=1).T
    band = y // max(100.0, 6 * float(np.median(edges[:, 1] - edges[:, 0])))
    return shapes.take(np.lexsort((np.where(band % 2, -x, x), band)))


def reviewed(item: str, shapes: Shapes) -> tuple[ShapeChange, ...]:
    """The changes that take proposals off the list for good."""
    ids = tuple(shape.id for shape in shapes)
    gone = ShapeChange(item, NO_SHAPES, ids, "proposed"), ShapeChange(item, shapes, layer="reviewed")
    return gone if shapes else ()


def acceptance(document: GoldDocument, item: str, shapes: Shapes, label: str) -> Edit:
    """The edit that makes proposals gold. Those with no class get `label`. New classes join the palette."""
    index, accepted = document.index(item), []
    for shape in shapes:
        old = index.get(shape.relations[0].to) if shape.relations else None
        if old is None:
            # The name of a scored shape is a note to its reviewer, which solvers must not see in the gold.
            plain = shape.but(score=None, relations=(), name=shape.name if shape.score is None else "")
            accepted.append(palette.classed(plain, document.label(shape.label or label)))
        elif not old.locked:
            accepted.append(reshaping.with_outline(old, shape.geometry))
    labels = palette.with_classes(document.labels, (shape.label for shape in accepted))
    changes = ShapeChange(item, Shapes(accepted)), *reviewed(item, shapes)
    return Edit(f"Accept {len(shapes):,}", changes, None if labels == document.labels else labels)


def drawn_over(document: GoldDocument, item: str, shape: Shape) -> Shapes:
    """The proposals that a new outline corrects: those of about its size that it mostly covers or lies in."""
    if shape.type not in AREAS:
        near = document.index(item, "proposed").touching(shape.geometry, _SAME_POINT)
        return near.where(lambda other: other.type is shape.type is ShapeType.POINT)
    outline = reshaping.region(shape)

    def is_corrected(other: Geometry) -> bool:
        smaller, larger = sorted((other.area, outline.area))
        return larger < 4 * smaller and other.intersection(outline).area > smaller / 2

    near = document.index(item, "proposed").touching(outline)
    return near.where(lambda other: is_corrected(other.geometry))


class ProposalFile:
    """It is hidden, so that nothing that reads a folder of gold takes it for gold."""

    def __init__(self, gold: Path, is_folder: bool) -> None:
        self.path = gold / ".proposals.json" if is_folder else gold.with_name(f".{gold.stem}.proposals.json")

    def read(self) -> _Saved:
        return store.load(self.path, "proposals", _Saved) if self.path.exists() else {}

    def write(self, document: GoldDocument, names: set[str]) -> None:
        """Save the proposals of some images. Those of others stay as the file has them."""
        if names:
            ours = {name: {layer: document.shapes(name, layer) for layer in _LAYERS} for name in names}
            store.save(self.path, "proposals", self.read() | ours)
