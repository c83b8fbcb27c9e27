"""Stepping through proposals, and accepting or rejecting them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import shapely

from goldseed.authoring import proposals
from goldseed.authoring.editor import Editor
from goldseed.authoring.edits import Edit, ShapeChange
from goldseed.authoring.session import EditingSession
from goldseed.authoring.shape_index import Slots
from goldseed.gold import formats
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes


def propose_file(session: EditingSession, path: Path) -> str:
    """Propose the shapes of a file in any format, and say how many are new."""
    document = session.document
    found = formats.read(path, document.items.values(), session.reading)
    source = found.author or path.name
    changes = [proposals.offer(document, item.name, shapes, source) for item, shapes in found.sheets()]
    document.change_layers(f"Propose {path.name}", changes)
    new, total = sum(len(change.put) for change in changes), len(found.all_shapes())
    known = f" The other {total - new:,} are in the gold, or were proposed before." if new < total else ""
    return f"{path.name} has {new:,} new proposals.{known}"


def propose(editor: Editor, shapes: Shapes, source: str, outdated: Iterable[Shape] = ()) -> int:
    """Propose shapes of any class on the image in hand, in the place of some proposals. Returns how many."""
    change = proposals.offer(editor.document, editor.name, shapes, source, any_class=True)
    renewed = {shape.geometry.wkb for shape in shapes}
    stale = tuple(shape.id for shape in outdated if shape.geometry.wkb not in renewed)
    editor.document.change_layers(f"Propose {len(change.put):,}", [change.but(removed=stale)])
    return len(change.put)


def shown(editor: Editor, slots: Slots | None = None, name: str = "") -> Slots:
    """Those of an image's proposals that neither their score nor a hidden class hides."""
    index = editor.document.index(name or editor.name, "proposed")
    slots = index.slots() if slots is None else slots
    hidden = [code for code, label in enumerate(index.names) if label in editor.hidden]
    scores, labels = index.rows["score"][slots], index.rows["label"][slots]
    return slots[(scores >= editor.min_score) & ~np.isin(labels, hidden)]


def in_view(editor: Editor) -> Shapes:
    """The proposals that are shown, and whose centres are on screen."""
    shapes = editor.proposed.shapes(shown(editor, editor.proposed.within(editor.in_view)))
    return shapes.take(shapely.intersects(shapely.box(*editor.in_view), shapely.centroid(shapes.geometry)))


def at(editor: Editor, point: Geometry, reach: float) -> Shape | None:
    """The smallest proposal at a place, or else the nearest within reach."""
    near = editor.proposed.touching(point, reach)
    near = editor.proposed.shapes(shown(editor, editor.proposed.slots(shape.id for shape in near)))
    return min(near, key=lambda shape: (shape.geometry.distance(point), shape.geometry.area), default=None)


def current(editor: Editor) -> Shape | None:
    """The proposal that the keys act on. It must be shown."""
    shape = editor.proposed.get(editor.proposal)
    return shape if shape and len(shown(editor, editor.proposed.slots([shape.id]))) else None


def step(editor: Editor, by: int) -> Shape | None:
    """Make the next proposal the current one, or with -1 the one before. It may be on another image."""
    slots, here = shown(editor)[::by], editor.proposed.slot_of(editor.proposal)
    ahead = slots if here is None else slots[(slots - here) * by > 0]
    if not len(ahead):
        names = list(editor.session.images)[::by]
        after = names.index(editor.name) + 1
        waiting = (name for name in names[after:] + names[:after] if editor.document.count(name, "proposed"))
        editor.turn_to(next((name for name in waiting if len(shown(editor, name=name))), editor.name))
        ahead = shown(editor)[::by]
    editor.proposal = editor.proposed.shapes(ahead[:1])[0].id if len(ahead) else ""
    return current(editor)


def decide(editor: Editor, shapes: Shapes, *, accept: bool) -> str:
    if not shapes:
        raise InputError("There are no proposals in view")
    if accept:
        editor.document.do(proposals.acceptance(editor.document, editor.name, shapes, editor.label))
    else:
        editor.document.do(Edit(f"Reject {len(shapes):,}", proposals.reviewed(editor.name, shapes)))
    return f"{'Accepted' if accept else 'Rejected'} {len(shapes):,}."


def reclass(editor: Editor) -> None:
    """Give the current proposal the current class."""
    if shape := current(editor):
        change = ShapeChange(editor.name, Shapes([shape.but(label=editor.label)]), layer="proposed")
        editor.document.change_layers("Set class", [change])


def discard(editor: Editor) -> None:
    """Drop this image's proposals without a verdict, so that they can be offered again."""
    ids = tuple(shape.id for shape in editor.proposed.shapes())
    editor.document.change_layers("Discard proposals", [ShapeChange(editor.name, NO_SHAPES, ids, "proposed")])


def describe(shape: Shape) -> str:
    score = "" if shape.score is None else f"score {shape.score:.2f}"
    change = "a new outline" if shape.relations else ""
    return ", ".join(filter(None, (shape.label or "no class", score, change, shape.name)))
