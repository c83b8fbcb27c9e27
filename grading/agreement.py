"""How far curators agree on the same images, where they do not, and what most of them say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Literal, TypeAlias

import numpy as np
import shapely

from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.items import Gold
from goldseed.gold.labels import scheme
from goldseed.gold.shapes import AREAS, NO_SHAPES, SPANS, Record, Shape, Shapes, ShapeType, stable_id
from goldseed.grading.matching import Criterion, iou, match, single_points
from goldseed.grading.metrics import covered, share, tally

DISPUTED = "disputed"
"""The attribute of a consensus shape that no majority stands behind. It says what is in dispute."""
SAME_OBJECT = 0.2
"""The least IoU at which two outlines are taken for attempts at one object."""

Difference: TypeAlias = Literal["presence", "class", "outline", "attributes"]


class Tolerance(Record, frozen=True):
    iou: float = 0.7
    """Two outlines of an object agree from this IoU upwards."""
    radius: float = 10.0
    """Pixels within which two points agree. Lines and skeletons are widened by it, and compared by IoU."""


class ClassAgreement(Record, frozen=True):
    """With more than two curators each figure is the mean over pairs. None means that it is undefined."""

    counts: tuple[int, ...]
    """How many shapes each curator gave this class."""
    dice: float | None
    """Of the area covered, summed over all images."""
    point_f1: float | None
    kappa: float | None
    """Cohen's, for this class against the rest, over the objects that both curators marked."""


@dataclass(frozen=True)
class MarkedObject:
    """One object, as each curator marked it."""

    item: str
    id: str
    """That of its shape in the consensus."""
    versions: tuple[Shape | None, ...]
    difference: Difference | None
    """None if everyone agrees."""
    verdict: Shape | None
    """The version that most agree with."""
    decided: bool
    """Whether they are more than half."""

    @property
    def bounds(self) -> Bounds | None:
        return Shapes(filter(None, self.versions)).bounds


@dataclass(frozen=True)
class Agreement:
    curators: tuple[str, ...]
    classes: dict[str, ClassAgreement]
    kappa: float | None
    """Over all classes."""
    objects: int
    disagreements: tuple[MarkedObject, ...]
    consensus: Gold


def kappa(ratings: Sequence[tuple[object, object]]) -> float | None:
    """Cohen's kappa, or None where chance alone would give full agreement.

    >>> round(kappa([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15), 6)
    0.4
    """
    first, second = Counter(a for a, _ in ratings), Counter(b for _, b in ratings)
    total, by_chance = len(ratings), sum(first[rating] * second[rating] for rating in first)
    agreed = sum(a == b for a, b in ratings)
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None


def agreement(golds: Mapping[str, Gold], tolerance: Tolerance = Tolerance()) -> Agreement:
    """Compare two or more curators' gold, by their names. An image that one lacks is empty for them."""
    every = [gold.mapped(single_points) for gold in golds.values()]
    items = {item.name: item for gold in reversed(every) for item in gold.items}
    found = {name: list(_findings(name, every, tolerance)) for name in sorted(items)}
    findings = [finding for some in found.values() for finding in some]
    labels = scheme(label for gold in every for label in gold.labels)
    used = dict.fromkeys(shape.label for gold in every for shape in gold.all_shapes())
    sheets = [(items[name], filter(None, map(_agreed, some))) for name, some in found.items()]
    return Agreement(
        curators=tuple(golds),
        classes={name: _class_agreement(name, every, findings, tolerance) for name in sorted(used)},
        kappa=_mean(kappa(ratings) for ratings in _ratings(findings, len(every))),
        objects=len(findings),
        disagreements=tuple(finding for finding in findings if finding.difference),
        consensus=Gold.of(sheets, labels, f"consensus of {', '.join(golds)}"),
    )


def _mean(figures: Iterable[float | None]) -> float | None:
    defined = [figure for figure in figures if figure is not None]
    return fmean(defined) if defined else None


def _ratings(findings: list[MarkedObject], curators: int) -> Iterator[list[tuple[str, str]]]:
    """For each pair of curators, the classes that they gave to the objects that both marked."""
    for i, j in combinations(range(curators), 2):
        pairs = ((finding.versions[i], finding.versions[j]) for finding in findings)
        yield [(first.label, second.label) for first, second in pairs if first and second]


def _class_agreement(
    name: str, golds: list[Gold], findings: list[MarkedObject], tolerance: Tolerance
) -> ClassAgreement:
    golds = [gold.mapped(lambda shapes: shapes.labelled(name)) for gold in golds]
    regions = [{item: covered(shapes) for item, shapes in gold.shapes.items()} for gold in golds]
    points = [gold.mapped(lambda some: some.where(lambda s: s.type is ShapeType.POINT)) for gold in golds]
    against_rest = ([(a == name, b == name) for a, b in pair] for pair in _ratings(findings, len(golds)))
    return ClassAgreement(
        counts=tuple(len(gold.all_shapes()) for gold in golds),
        dice=_mean(_dice(*pair) for pair in combinations(regions, 2)),
        point_f1=_mean(_point_f1(a, b, tolerance.radius) for a, b in combinations(points, 2)),
        kappa=_mean(map(kappa, against_rest)),
    )


def _dice(first: dict[str, Geometry], second: dict[str, Geometry]) -> float | None:
    total = sum(region.area for region in (*first.values(), *second.values()))
    shared = sum(region.intersection(second[item]).area for item, region in first.items() if item in second)
    return share(2 * shared, total) if total else None


def _point_f1(first: Gold, second: Gold, radius: float) -> float | None:
    outcome = tally(first.shapes, second.shapes, Criterion(radius=radius))
    return outcome.f1 if outcome.hits + outcome.extra + outcome.missed else None


def _findings(item: str, golds: list[Gold], tolerance: Tolerance) -> Iterator[MarkedObject]:
    """Each curator's shapes in turn are matched to the objects known so far, or start new ones."""
    groups: list[list[Shape | None]] = []
    known = NO_SHAPES
    for curator, gold in enumerate(golds):
        shapes = gold.shapes.get(item, NO_SHAPES)
        extents = Shapes(_extent(shape, tolerance.radius) for shape in shapes)
        partners = _partners(extents, known, tolerance.radius)
        for index, shape in enumerate(shapes):
            if index not in partners:
                groups.append([None] * len(golds))
            groups[partners.get(index, -1)][curator] = shape
        known += (extent for index, extent in enumerate(extents) if index not in partners)
    seen: Counter[str] = Counter()
    for versions in groups:
        # The id comes from the marks themselves, so it holds in whatever order the curators are named.
        marks = "/".join(sorted(shape.label + shape.geometry.wkb_hex for shape in versions if shape))
        seen[marks] += 1
        yield _finding(item, stable_id("consensus", marks, seen[marks]), tuple(versions), tolerance)


def _partners(shapes: Shapes, known: Shapes, radius: float) -> dict[int, int]:
    """Shapes of one class pair off first, so that a close neighbour of another does not come between."""
    alike = match(shapes, known, Criterion(SAME_OBJECT, radius))
    rest = match(shapes.take(alike.extra), known.take(alike.missed), Criterion(SAME_OBJECT, radius, False))
    found = np.concatenate([alike.pairs.found, alike.extra[rest.pairs.found]])
    partners = np.concatenate([alike.pairs.gold, alike.missed[rest.pairs.gold]])
    return dict(zip(found.tolist(), partners.tolist(), strict=True))


def _extent(shape: Shape, radius: float) -> Shape:
    """The shape or, where matching knows nothing of its type, an area that stands for it."""
    if shape.type in AREAS | SPANS or shape.type is ShapeType.POINT:
        return shape
    # All tags stand at one place outside the image.
    outline = shapely.box(-2, -2, -1, -1) if shape.geometry.is_empty else shape.geometry.buffer(radius)
    return shape.but(type=ShapeType.POLYGON, geometry=outline)


def _likeness(first: Shape, second: Shape, radius: float) -> float:
    if first.type is ShapeType.POINT:
        return 1.0  # or they would not have been matched
    outlines = (_extent(shape, radius).geometry for shape in (first, second))
    if first.type in SPANS:
        outlines = (span.buffer(1, cap_style="flat") for span in outlines)
    return float(iou(*outlines))


def _finding(item: str, id: str, versions: tuple[Shape | None, ...], tolerance: Tolerance) -> MarkedObject:
    support, likeness = [1] * len(versions), [0.0] * len(versions)
    differences: list[Difference] = []
    for (i, first), (j, second) in combinations(enumerate(versions), 2):
        alike = _likeness(first, second, tolerance.radius) if first and second else 0.0
        difference = _difference(first, second, alike >= tolerance.iou)
        differences += [difference] if difference else []
        for curator in (i, j):
            support[curator] += difference is None
            likeness[curator] += alike
    best = max(range(len(versions)), key=lambda i: (support[i], versions[i] is not None, likeness[i]))
    decided = 2 * support[best] > len(versions)
    verdict = versions[best] if decided else versions[best] or next(filter(None, versions))
    return MarkedObject(item, id, versions, differences[0] if differences else None, verdict, decided)


def _difference(first: Shape | None, second: Shape | None, same_outline: bool) -> Difference | None:
    if first is None or second is None:
        return None if first is second else "presence"
    if first.label != second.label:
        return "class"
    if not same_outline:
        return "outline"
    differ = any(second.attributes.get(name, value) != value for name, value in first.attributes.items())
    return "attributes" if differ else None


def _agreed(finding: MarkedObject) -> Shape | None:
    if finding.verdict is None:
        return None
    doubt = {} if finding.decided else {DISPUTED: str(finding.difference)}
    return finding.verdict.but(id=finding.id, attributes=finding.verdict.attributes | doubt, relations=())
