"""How far curators agree on the same images, where they do not, and what most of them say.

Dice is of the area covered, summed over all images. Points are matched one to one.
Cohen's kappa is of one class against the rest, over the objects that both curators
marked. With more than two curators, each figure is the mean over pairs.

Outlines are taken for one object from an IoU of 0.2. Between equal versions the
consensus takes the earlier file's. Outlines that divide one place differently are
compared together: by the area covered if the class is exclusive or they cover 10,000
pixels of a slide, and otherwise by their number too. Counting fields are kept, and
never disputed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from goldseed.gold.geometry import Geometry
from goldseed.gold.items import Gold
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import NO_SHAPES, Record, Shapes, ShapeType, stable_id
from goldseed.grading.marked_objects import (
    DISPUTED,
    MarkedObject,
    Tolerance,
    marked_objects,
    regions_joined,
    undisputed,
)
from goldseed.grading.matching import Criterion, single_points
from goldseed.grading.metrics import covered, share, tally

__all__ = [
    "DISPUTED", "Agreement", "ClassAgreement", "MarkedObject", "Tolerance", "agreement", "is_field", "kappa",
    "undisputed",
]  # fmt: skip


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
class Agreement:
    curators: tuple[str, ...]
    classes: dict[str, ClassAgreement]
    kappa: float | None
    """Over all classes."""
    objects: int
    disagreements: tuple[MarkedObject, ...]
    consensus: Gold
    ids: frozenset[str] = frozenset()
    """Every id that a shape of these curators can have in a consensus."""


def is_field(label: Label) -> bool:
    """Whether it is the class of counting fields: by its role or, for formats that keep none, by its name."""
    return "field" in (label.role, label.name)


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
    declared = [label for gold in every for label in gold.labels]
    field_names = {label.name for label in declared if is_field(label)}
    exclusive = {label.name for label in declared if label.exclusive}
    drawn = [gold.mapped(lambda shapes: shapes.where(lambda s: s.label not in field_names)) for gold in every]
    fields = [gold.mapped(lambda shapes: shapes.labelled(*field_names)) for gold in every]
    objects, consensus, ids = [], [], set()
    for name in sorted(items):
        found = regions_joined(
            list(marked_objects(name, drawn, tolerance)), items[name], exclusive, tolerance
        )
        placed = list(marked_objects(name, fields, tolerance))
        shapes = [shape for marked in found for shape in _agreed(marked)]
        consensus.append((items[name], shapes + [shape for field in placed for shape in _distinct(field)]))
        ids |= {id for marked in found + placed for id in marked.ids}
        objects += found
    used = {shape.label for gold in drawn for shape in gold.all_shapes()}
    return Agreement(
        curators=tuple(golds),
        classes={name: _class_agreement(name, every, objects, tolerance) for name in sorted(used)},
        kappa=_mean(kappa(ratings) for ratings in _ratings(objects, len(every))),
        objects=len(objects),
        disagreements=tuple(marked for marked in objects if marked.difference),
        consensus=Gold.of(consensus, scheme(declared), f"consensus of {', '.join(golds)}"),
        ids=frozenset(ids),
    )


def _mean(figures: Iterable[float | None]) -> float | None:
    defined = [figure for figure in figures if figure is not None]
    return fmean(defined) if defined else None


def _ratings(objects: list[MarkedObject], curators: int) -> Iterator[list[tuple[str, str]]]:
    """For each pair of curators, the classes that they gave to the objects that both marked."""
    for i, j in combinations(range(curators), 2):
        pairs = ((marked.versions[i], marked.versions[j]) for marked in objects)
        yield [(first.label, second.label) for first, second in pairs if first and second]


def _class_agreement(
    name: str, golds: list[Gold], objects: list[MarkedObject], tolerance: Tolerance
) -> ClassAgreement:
    golds = [gold.mapped(lambda shapes: shapes.labelled(name)) for gold in golds]
    regions = [{item: covered(shapes) for item, shapes in gold.shapes.items()} for gold in golds]
    points = [gold.mapped(lambda some: some.where(lambda s: s.type is ShapeType.POINT)) for gold in golds]
    against_rest = ([(a == name, b == name) for a, b in pair] for pair in _ratings(objects, len(golds)))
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


def _agreed(marked: MarkedObject) -> Shapes:
    if marked.verdict is None:
        return NO_SHAPES
    doubt = {} if marked.decided else {DISPUTED: str(marked.difference)}
    shapes = marked.shapes_of(marked.versions.index(marked.verdict))
    return Shapes(shape.but(attributes=shape.attributes | doubt) for shape in shapes)


def _distinct(field: MarkedObject) -> Shapes:
    """A counting field says where someone looked, so nobody disputes it, and each one is kept."""
    versions = Shapes(filter(None, field.versions))
    if field.difference != "outline":
        return Shapes([versions[0].but(id=field.id)])
    return Shapes(shape.but(id=stable_id(field.id, number)) for number, shape in enumerate(versions))
