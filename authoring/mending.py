"""Mending what the checks have found."""

from __future__ import annotations

from collections.abc import Sequence

import shapely

from goldseed.authoring import reshaping
from goldseed.authoring.checks import Problem, ProblemKind
from goldseed.authoring.editor import Editor
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import AREAS, Shape, ShapeType
from goldseed.grading.agreement import undisputed

_ORDER = (
    ProblemKind.CROSSING, ProblemKind.OUTSIDE, ProblemKind.DUPLICATE, ProblemKind.OVERLAP, ProblemKind.SLIVER,
)  # fmt: skip
"""What Mend all takes on. It leaves the other problems to the curator."""


def mend(editor: Editor, problem: Problem) -> None:
    shapes = _by_precedence(editor, [editor.index[id] for id in problem.ids])
    mended = _mended(problem.kind, shapes, editor.frame)
    if mended is None:
        raise InputError("This one needs your decision", "Edit the shape, or set its class or attributes.")
    if mended.locked:
        raise InputError("That shape is locked", "Unlock it first.")
    editor.apply(f"Mend: {problem.kind.lower()}", [mended])


def mend_all(editor: Editor) -> str:
    """Mend every problem of this image that needs no decision, as one step of undo."""
    checker = editor.session.checker(editor.name)
    found = checker.work().problems
    changed: dict[str, Shape] = {}
    for kind in _ORDER:
        for problem in (problem for problem in found if problem.kind is kind):
            shapes = [changed.get(id) or editor.index[id] for id in problem.ids]
            if any(shape.geometry.is_empty for shape in shapes):
                continue
            mended = _mended(kind, _by_precedence(editor, shapes), editor.frame)
            if mended and not mended.locked:
                changed[mended.id] = mended
    editor.apply("Mend all", changed.values())
    left = len(checker.work().problems)
    return f"Mended {len(found) - left:,}." + (f" {left:,} need your decision." if left else "")


def _by_precedence(editor: Editor, shapes: list[Shape]) -> list[Shape]:
    """The one that stays comes first: a locked shape, or else the one that was drawn on last."""
    strokes = editor.index.strokes
    return sorted(shapes, key=lambda shape: (not shape.locked, -strokes.get(shape.id, 0)))


def _mended(kind: ProblemKind, shapes: Sequence[Shape], frame: Geometry) -> Shape | None:
    """The last shape as it should be: empty if it should go, and None if a person must decide."""
    shape = shapes[-1]
    match kind:
        case ProblemKind.CROSSING | ProblemKind.SLIVER:
            return reshaping.with_outline(shape, reshaping.without_slivers(reshaping.region(shape)))
        case ProblemKind.DUPLICATE:
            return shape.but(geometry=shapely.Polygon())
        case ProblemKind.OVERLAP:
            return reshaping.trimmed(shape, reshaping.region(shapes[0]))
        case ProblemKind.OUTSIDE:
            return _clipped(shape, frame)
        case ProblemKind.UNSETTLED:
            return undisputed(shape)
    return None


def _clipped(shape: Shape, frame: Geometry) -> Shape | None:
    if shape.type is ShapeType.SKELETON:
        return None
    if shape.type not in AREAS:
        inside = shape.geometry.intersection(frame)
        whole = shape.type is ShapeType.POINT or inside.is_empty or inside.geom_type == "LineString"
        return shape.but(geometry=inside) if whole else None
    inside = reshaping.without_slivers(reshaping.region(shape).intersection(frame))
    if shape.type is ShapeType.BOX and not shape.angle and not inside.is_empty:
        return shape.but(geometry=geo.box(inside.bounds))
    return reshaping.with_outline(shape, inside)
