"""Putting into words why a shape does not match: which object it was meant for, and how it is off."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from goldseed.gold.shapes import AREAS, NO_SHAPES, SPANS, Shape, Shapes, ShapeType
from goldseed.grading.check import reaches
from goldseed.grading.matching import Criterion, assign, candidates
from goldseed.grading.metrics import ShapesByItem, matchings
from goldseed.workflows.report.accounts import Miss, floored

MISSED, EXTRA, DUPLICATE = "missed", "extra", "duplicate"

_NEARBY = 0.05
"""The least agreement by which a shape is taken for an attempt at an object."""
_WITHIN = 0.9
"""The share of one shape that lies in another for it to be told as too small, or the other as too large."""
_NOUNS = {ShapeType.POLYGON: "outline", ShapeType.TEXT_SPAN: "span", ShapeType.AUDIO_SPAN: "region"}


def noun(shape: Shape) -> str:
    return _NOUNS.get(shape.type, str(shape.type))


def quoted(label: object) -> str:
    return "nothing" if label in ("", None) else f"“{label}”"


def named(shape: Shape) -> str:
    """As in: “car” box."""
    return f"{quoted(shape.label)} {noun(shape)}" if shape.label else noun(shape)


def between(
    what: str, why: str, item: str, yours: Shape | None, right: Shape | None, slight: bool = False
) -> Miss:
    return Miss(what, why, item, Shapes([right] if right else []), Shapes([yours] if yours else []), slight)


def missed(item: str, right: Shape) -> Miss:
    return between(
        MISSED, f"The gold has a {named(right)} here, and nothing of yours matches it.", item, None, right
    )


def extra(item: str, yours: Shape) -> Miss:
    return between(EXTRA, f"Your {named(yours)} matches nothing in the gold.", item, yours, None)


def wrong_value(item: str, yours: Shape, right: Shape, attribute: str = "") -> Miss:
    """A wrong label or, if one is named, a wrong attribute."""
    if not attribute:
        why = f"This is {quoted(right.label)}, and you have {quoted(yours.label)}."
        return between("wrong class", why, item, yours, right)
    wanted, given = (quoted(one.attributes.get(attribute)) for one in (right, yours))
    why = f"On this {named(right)}, {attribute} should be {wanted}, and you have {given}."
    return between("wrong attribute", why, item, yours, right)


def misfit(item: str, yours: Shape, right: Shape, quality: float, wanted: str, slight: bool = False) -> Miss:
    """A shape on its object, but not close enough. `wanted` says how close it must be."""
    what, how = _fit(yours, right)
    measure = "OKS" if right.type is ShapeType.SKELETON else "IoU"
    why = f"Your {named(yours)} {how}: {measure} {floored(quality)}."
    return between(what, why, item, yours, right, slight).but(mark=wanted)


def _fit(yours: Shape, right: Shape) -> tuple[str, str]:
    if yours.type in SPANS:
        return "wrong extent", "begins or ends in the wrong place"
    if yours.type not in AREAS or not (shared := yours.geometry.intersection(right.geometry).area):
        return "off its object", "lies off its object"
    inside, covered = shared / yours.geometry.area, shared / right.geometry.area
    if covered >= _WITHIN > inside:
        return "too large", f"is {covered / inside:.1f} times the size of its object"
    if inside >= _WITHIN > covered:
        return "too small", f"leaves out {1 - covered:.0%} of its object"
    return (
        "off its object",
        f"leaves out {1 - covered:.0%} of its object, and {1 - inside:.0%} of it lies outside",
    )


def _attempt(item: str, yours: Shape, right: Shape, quality: float, criterion: Criterion) -> Iterator[Miss]:
    if criterion.labels and yours.label != right.label:
        yield wrong_value(item, yours, right)
    for name in criterion.attributes:
        if name in right.attributes and yours.attributes.get(name) != right.attributes[name]:
            yield wrong_value(item, yours, right, name)
    if reaches(quality, criterion.iou):
        return
    if right.type is ShapeType.POINT:
        gap = yours.geometry.distance(right.geometry)
        why = f"Your point is {gap:.1f} px from its object, and must be within {criterion.radius:.1f} px."
        yield between("off its object", why, item, yours, right)
    else:
        yield misfit(item, yours, right, quality, f"A match needs {criterion.iou:g}.")


def unmatched(
    found: ShapesByItem, gold: ShapesByItem, criterion: Criterion, ignore: ShapesByItem | None = None
) -> Iterator[Miss]:
    """All that matching leaves over. An extra shape on a missed object is told as an attempt at it."""
    anyhow = criterion.but(labels=False, attributes=())
    for item, shapes, matching in matchings(found, gold, criterion, ignore):
        right = gold.get(item, NO_SHAPES)
        spare, lacking = shapes.take(matching.extra), right.take(matching.missed)
        tried = assign(candidates(spare, lacking, anyhow, min(_NEARBY, criterion.iou)))
        for ours, theirs, quality in zip(*tried, strict=True):
            yield from _attempt(item, spare[ours], lacking[theirs], quality, criterion)
        yield from (missed(item, one) for one in _others(lacking, tried.gold))
        spare = _others(spare, tried.found)
        twins = np.unique(candidates(spare, right.take(matching.pairs.gold), criterion).found)
        for one in spare.take(twins):
            yield between(DUPLICATE, f"This object has a second {noun(one)}. Keep one.", item, one, None)
        yield from (extra(item, one) for one in _others(spare, twins))


def _others(shapes: Shapes, taken: np.typing.NDArray[np.intp]) -> Shapes:
    return shapes.take(np.setdiff1d(np.arange(len(shapes)), taken))
