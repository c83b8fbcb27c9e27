"""What the curator is working on: an image, a class and a selection, and the edits that act on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import shapely

from goldseed.authoring import borders, palette, proposals, reshaping
from goldseed.authoring.edits import Edit, ShapeChange
from goldseed.authoring.session import EditingSession
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.items import Item
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType, Value, random_id
from goldseed.grading.agreement import is_field


class Editor:
    """An edit that cannot be made raises an InputError that says why, and changes nothing."""

    def __init__(self, session: EditingSession, rng: np.random.Generator) -> None:
        self.session, self.document = session, session.document
        self._rng = rng
        self.name = next(iter(session.images))
        self.image = session.image(self.name)
        self.label = next((label.name for label in self.document.labels if label.role == "class"), "")
        """The class of whatever is drawn next."""
        self.selection: list[str] = []
        self.hidden: frozenset[str] = frozenset()
        self.in_view: Bounds = self.frame.bounds
        self.stops = False
        """Whether a stroke stops at other exclusive classes. If not, they give way to it."""
        self.clipboard = Shapes()
        self.proposal = ""
        """The id of the one that is being reviewed."""
        self.min_score = -np.inf
        """Proposals that score less are hidden."""
        self.nucleus_at: Callable[[float, float], Shape | None] | None = None
        """Outlines one nucleus as the last detection on this image would."""
        self.divert: Callable[[Shape], None] | None = None
        """If it is set, it gets each new shape, and the gold does not."""
        self.document.listeners.append(self._prune)

    @property
    def item(self) -> Item:
        return self.document.items[self.name]

    @property
    def index(self) -> ShapeIndex:
        return self.document.index(self.name)

    @property
    def proposed(self) -> ShapeIndex:
        return self.document.index(self.name, "proposed")

    @property
    def frame(self) -> Geometry:
        return shapely.box(0, 0, self.item.width, self.item.height)

    @property
    def selected(self) -> Shapes:
        return self.index.shapes(self.index.slots(self.selection))

    @property
    def single(self) -> Shape | None:
        """The selected shape, if there is just one."""
        return self.index[self.selection[0]] if len(self.selection) == 1 else None

    def _prune(self, edit: Edit, inverse: Edit) -> None:
        index = self.index
        self.selection = [id for id in self.selection if id in index]
        if all(label.name != self.label for label in self.document.labels):
            self.label = ""

    def turn_to(self, name: str) -> None:
        if name != self.name:
            self.image = self.session.image(name)
            self.name, self.selection, self.proposal = name, [], ""
            self.nucleus_at = None

    def step(self, by: int) -> None:
        names = list(self.session.images)
        self.turn_to(names[min(max(names.index(self.name) + by, 0), len(names) - 1)])

    def select(self, shapes: Iterable[Shape]) -> None:
        self.selection = list(dict.fromkeys(shape.id for shape in shapes))

    def use_label(self, name: str) -> None:
        self.label, self.hidden = name, self.hidden - {name}

    def shown(self, geometry: Geometry, reach: float = 0.0) -> Shapes:
        """The shapes that can be seen within `reach` pixels of a geometry."""
        return self.index.touching(geometry, reach).where(lambda shape: shape.label not in self.hidden)

    def shape_at(self, x: float, y: float, reach: float) -> Shape | None:
        """The shape with the nearest edge in reach or, failing that, the smallest that holds the place."""
        point = shapely.Point(x, y)

        def rank(shape: Shape) -> tuple[bool, bool, float]:
            distance = reshaping.edge_of(shape).distance(point)
            near = distance <= reach
            return not near, shape.type in AREAS, distance if near else shape.geometry.area

        return min(self.shown(point, reach), key=rank, default=None)

    def fresh(self, shape: Shape) -> Shape:
        """The shape with an id of its own."""
        return shape.but(id=random_id(self._rng))

    def add(self, shape: Shape) -> None:
        """Add a new shape in the current class, and select it. Proposals that it corrects are rejected."""
        shape = self.fresh(self._classed(shape))
        if self.divert:
            self.divert(shape)
            return
        neighbours = Shapes()
        if shape.type in AREAS:
            drawn = reshaping.region(shape)
            outline, neighbours = self._make_room(shape, drawn)
            shape = shape if outline is drawn else reshaping.with_outline(shape, outline)
        corrected = proposals.reviewed(self.name, proposals.drawn_over(self.document, self.name, shape))
        self.document.change_layers(f"Draw {shape.type}", [self._change([*neighbours, shape]), *corrected])
        self.select([shape] if shape.id in self.index else [])

    def extend(self, title: str, shape: Shape, stroke: Geometry) -> None:
        """Add a stroke to a region, and select it."""
        if self.divert:
            self.add(Shape.polygon(stroke))
            return
        stroke, neighbours = self._make_room(shape, stroke)
        self.apply(title, [*neighbours, reshaping.with_outline(shape, reshaping.region(shape).union(stroke))])
        self.select([shape])

    def _make_room(self, shape: Shape, stroke: Geometry) -> tuple[Geometry, Shapes]:
        left, neighbours = borders.make_room(
            self.document, self.name, shape.label, stroke, push=not self.stops
        )
        if left.is_empty:
            mend = "Unlock that region, or turn off Edit ▸ Stop at other classes."
            raise InputError("It lies wholly in a region of another exclusive class", mend)
        return left, neighbours

    def add_field(self, shape: Shape) -> None:
        """Add a counting field, and with the first one the class that fields have."""
        labels = self.document.labels
        label = next(filter(is_field, labels), palette.FIELD)
        shape = self.fresh(shape.but(label=label.name))
        grown = None if label in labels else (*labels, label)
        self.document.do(Edit("Place field", (ShapeChange(self.name, Shapes([shape])),), grown))
        self.select([shape])

    def fields(self) -> Shapes:
        names = {label.name for label in self.document.labels if is_field(label)}
        codes = [code for code, name in enumerate(self.index.names) if name in names]
        rows = self.index.rows
        return self.index.shapes(np.flatnonzero(np.isin(rows["label"], codes) & (rows["area"] > 0)))

    def _classed(self, shape: Shape) -> Shape:
        return palette.classed(shape, self.document.label(self.label))

    def apply(self, title: str, shapes: Iterable[Shape], removed: Iterable[str] = ()) -> None:
        """Put shapes in the gold and remove others, in one step. A shape with nothing left is removed."""
        if self.divert:
            raise InputError("The gold is not edited while flaws are drawn", "Turn off Draw a flaw first.")
        self.document.change_layers(title, [self._change(shapes, removed)])

    def _change(self, shapes: Iterable[Shape], removed: Iterable[str] = ()) -> ShapeChange:
        shapes = Shapes(shapes)
        spent = np.array([s.geometry.is_empty and s.type is not ShapeType.TAG for s in shapes], bool)
        return ShapeChange(
            self.name, shapes.take(~spent), (*removed, *(shape.id for shape in shapes.take(spent)))
        )

    def _editable(self, least: int = 1, *, areas: bool = False) -> Shapes:
        shapes = self.selected.where(lambda shape: not areas or shape.type in AREAS)
        if len(shapes) < least:
            what = "region" if areas else "shape"
            wanted = f"a {what}" if least == 1 else f"two {what}s or more, with Shift and a click,"
            raise InputError(f"Select {wanted} first")
        if any(shape.locked for shape in shapes):
            raise InputError("The selection has a locked shape", "Unlock it first.")
        return shapes

    def change_each(self, title: str, change: Callable[[Shape], Shape], *, areas: bool = False) -> None:
        self.apply(title, map(change, self._editable(areas=areas)))

    def delete(self) -> None:
        self.apply("Delete", (), [shape.id for shape in self._editable()])

    def classify(self) -> None:
        self.change_each("Set class", self._classed)

    def describe(self, **fields: Any) -> None:
        self.change_each("Describe", lambda shape: shape.but(**fields))

    def set_attribute(self, name: str, value: Value | None) -> None:
        """None takes the attribute away."""

        def changed(shape: Shape) -> Shape:
            attributes = (shape.attributes | {name: value}).items()
            return shape.but(attributes={key: kept for key, kept in attributes if kept is not None})

        self.change_each(f"Set {name}", changed)

    def lock(self, locked: bool) -> None:
        self.apply("Lock" if locked else "Unlock", self.selected.but(locked=locked))

    def tag(self) -> None:
        if not self.label:
            raise InputError("Choose a class first")
        self.add(Shape.tag(self.label))

    def merge(self) -> None:
        first, *rest = shapes = self._editable(2, areas=True)
        whole = shapely.union_all([reshaping.region(shape) for shape in shapes])
        self.apply("Merge", [reshaping.with_outline(first, whole)], [shape.id for shape in rest])

    def subtract(self) -> None:
        """Take the others out of the region that was selected first. They stay as they are."""
        regions = self.selected.where(lambda shape: shape.type in AREAS)
        if len(regions) < 2:
            raise InputError("Select a region and then, with Shift and a click, those to take out of it")
        first, *rest = regions
        self.carve("Subtract", [first], shapely.union_all([reshaping.region(shape) for shape in rest]))
        self.select([first] if first.id in self.index else [])

    def carve(self, title: str, shapes: Iterable[Shape], outline: Geometry) -> None:
        shapes = Shapes(shapes)
        if shapes and all(shape.locked for shape in shapes):
            raise InputError("That region is locked", "Unlock it first.")
        free = shapes.where(lambda shape: not shape.locked)
        self.apply(title, (reshaping.trimmed(shape, outline) for shape in free))

    def targets(self, geometry: Geometry) -> Shapes:
        """The regions that an eraser or a knife acts on, among those that it meets.

        They are the selected ones, or else those of the current class, or else those of any class that
        solvers mark. So the tissue or the field around a region is not cut with it.
        """
        met, chosen = self.shown(geometry).where(lambda shape: shape.type in AREAS), set(self.selection)
        return (
            met.where(lambda shape: shape.id in chosen)
            or met.labelled(self.label)
            or met.where(lambda shape: self.document.label(shape.label).role == "class")
        )

    def fill_holes(self) -> None:
        self.change_each("Fill holes", reshaping.without_holes, areas=True)

    def separate(self) -> None:
        """Make a shape of each part of the selected regions."""
        shapes = self._editable(areas=True)
        self._divide("Separate parts", [(s, [*geo.polygons_of(reshaping.region(s))]) for s in shapes])

    def split(self, line: Geometry) -> None:
        shapes = self.targets(line).where(lambda shape: not shape.locked)
        divided = [(shape, pieces) for shape in shapes if (pieces := reshaping.cut_along(shape, line))]
        if not divided:
            raise InputError("Nothing was split", "Draw from outside an unlocked region to its other side.")
        self._divide("Split", divided)

    def _divide(self, title: str, divided: list[tuple[Shape, list[Geometry]]]) -> None:
        shapes = [
            reshaping.with_outline(self.fresh(shape) if index else shape, piece)
            for shape, pieces in divided
            for index, piece in enumerate(sorted(pieces, key=lambda piece: -piece.area))
        ]
        self.apply(title, shapes)
        self.select(shapes)

    def undo(self) -> str:
        return self._travelled("Undid", self.document.undo())

    def redo(self) -> str:
        return self._travelled("Redid", self.document.redo())

    def _travelled(self, verb: str, edit: Edit | None) -> str:
        """Nothing may change out of sight, so this turns to the image that did."""
        if edit is None:
            return "There is no such step."
        names = [change.item for change in edit.changes if change.item in self.session.images]
        if names and self.name not in names:
            self.turn_to(names[0])
        for change in edit.changes:
            if change.layer == "proposed" and len(change.put) == 1:
                self.proposal = change.put[0].id
        return f"{verb}: {edit.title}"
