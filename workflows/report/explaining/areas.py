"""Accounts of the checks that go by area: the largest pieces that were left out, or taken in."""

from __future__ import annotations

from collections.abc import Iterator

import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.grading.check import Evidence
from goldseed.grading.checks.pathology.outlines import (
    ArtifactRemoved,
    EachCovered,
    NegativesUsed,
    TissueOutlined,
)
from goldseed.grading.checks.pictures.areas import Avoided, Bounded, Filled, Overlapping
from goldseed.grading.checks.regions import (
    Covered,
    Intact,
    Labelled,
    LesionsFound,
    Relabelled,
    areas_of,
    lesion_tally,
)
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import ShapesByItem, covered
from goldseed.workflows.report.accounts import Explanation, Miss, explain, holds
from goldseed.workflows.report.explaining.diagnosis import DUPLICATE, MISSED, between, quoted
from goldseed.workflows.report.explaining.objects import of_goal

LEFT_OUT, TAKEN_IN = "left out", "taken in"
_MOST_PIECES = 6
_LEAST_PIECE = 0.1
"""As a share of the largest piece. Smaller ones are the slivers along any outline."""
_NOTABLE = 0.025
"""The share of a class's area from which a piece is shown even though its check is met."""


def _pieces(region: Geometry, largest: float = 0) -> list[Shape]:
    parts = sorted(geo.polygons_of(geo.areal(region)), key=lambda part: -part.area)[:_MOST_PIECES]
    least = _LEAST_PIECE * max([largest, *(part.area for part in parts)])
    return [Shape.polygon(part) for part in parts if part.area >= least and part.area]


def _share(piece: Shape, whole: Geometry) -> str:
    return f"{piece.geometry.area / whole.area:.1%}"


def _left_out(item: str, why: str, piece: Shape) -> Miss:
    return Miss(LEFT_OUT, why, item, right=Shapes([piece]), slight=True, shaded=True)


def _taken_in(item: str, why: str, piece: Shape) -> Miss:
    return Miss(TAKEN_IN, why, item, yours=Shapes([piece]), slight=True, shaded=True)


def differing(item: str, label: str, yours: Geometry, right: Geometry) -> Iterator[Miss]:
    lacking, excess = right.difference(yours), yours.difference(right)
    largest = max(
        (part.area for side in (lacking, excess) for part in geo.polygons_of(geo.areal(side))), default=0
    )
    for piece in _pieces(lacking, largest):
        why = f"Your {quoted(label)} lacks this piece, which is {_share(piece, right)} of the gold's."
        yield _left_out(item, why, piece).but(slight=piece.geometry.area < _NOTABLE * right.area)
    for piece in _pieces(excess, largest):
        why = (
            f"This is {_share(piece, yours)} of your {quoted(label)}, and is not {quoted(label)} in the gold."
        )
        yield _taken_in(item, why, piece).but(slight=piece.geometry.area < _NOTABLE * yours.area)


@explain.register
def _overlapping(check: Overlapping | Bounded, evidence: Evidence) -> Explanation:
    one_sided = isinstance(check, Overlapping) and check.by == "precision"

    def misses(found: ShapesByItem) -> Iterator[Miss]:
        for item, gold in check.gold.items():
            for label in check.labels:
                yours, right = (covered(side.labelled(label)) for side in (found[item], gold))
                if (yours.area or right.area) and not check.but(gold={item: gold}, labels=(label,)).judge(
                    found
                ).met:
                    yield from (
                        one for one in differing(item, label, yours, right) if one.yours or not one_sided
                    )

    return of_goal(check, evidence, misses)


@explain.register
def _avoided(check: Avoided, evidence: Evidence) -> Explanation:
    def misses(found: ShapesByItem) -> Iterator[Miss]:
        for item, regions in check.regions.items():
            for piece in _pieces(covered(found[item]).intersection(covered(regions))):
                why = f"This is {quoted(regions[0].label)}, and no part of the object."
                yield _taken_in(item, why, piece)

    return of_goal(check, evidence, misses)


@explain.register
def _filled(check: Filled, evidence: Evidence) -> Explanation:
    work, misses = check.answer.read(evidence), list[Miss]()
    for item in evidence.start.project(check.answer.project).items:
        frame = shapely.box(0, 0, item.width, item.height)
        for piece in _pieces(frame.difference(covered(work.get(item.name, NO_SHAPES)))):
            misses.append(
                _left_out(item.name, f"This {_share(piece, frame)} of the picture has no label.", piece)
            )
    return Explanation(misses, work=work)


@explain.register
def _covered(check: Covered, evidence: Evidence) -> Explanation:
    found = check.found(evidence)
    misses = (
        miss
        for item, gold in check.gold.items()
        for miss in differing(item, check.label, covered(found[item]), covered(gold))
    )
    return Explanation.of(misses, check.gold, check.answer.read(evidence))


@explain.register
def _each_covered(check: EachCovered, evidence: Evidence) -> Explanation:
    short = (part for part in check.parts if not part.measure(evidence).met)
    gold: dict[str, Shapes] = {}
    for item, shapes in (sheet for part in check.parts for sheet in part.gold.items()):
        gold[item] = gold.get(item, NO_SHAPES) + shapes
    misses = (miss for part in short for miss in _covered(part, evidence).misses)
    return Explanation.of(misses, gold, check.parts[0].answer.read(evidence))


@explain.register
def _lesions(check: LesionsFound, evidence: Evidence) -> Explanation:
    misses: list[Miss] = []
    for item, found in check.found(evidence).items():
        lesions, counted = check.gold[item], NO_SHAPES
        for outline in found:
            if lesion_tally({item: counted + Shapes([outline])}, {item: lesions}).hits > len(counted):
                counted += [outline]
            elif lesion_tally({item: Shapes([outline])}, {item: lesions}).hits:
                why = "Another outline of yours already counts for this lesion. Give each just one."
                misses.append(between(DUPLICATE, why, item, outline, None))
            else:
                why = "The centre of this outline lies in no lesion of the gold."
                misses.append(between("extra", why, item, outline, None))
        why = "None of your outlines has its centre in this lesion."
        unhit = (one for one in lesions if not lesion_tally({item: counted}, {item: Shapes([one])}).hits)
        misses += (between(MISSED, why, item, None, one) for one in unhit)
    return Explanation(misses, check.gold, check.answer.read(evidence))


@explain.register
def _intact(check: Intact, evidence: Evidence) -> Explanation:
    why = f"This outline was good enough, and its area was to stay within {check.tolerance:.0%}."
    return Explanation.of(
        between("changed", why, item, None, one)
        for item, shapes in check.gold.items()
        for one in shapes
        if not holds(check, evidence, gold={item: Shapes([one])})
    )


@explain.register
def _relabelled(check: Relabelled, evidence: Evidence) -> Explanation:
    work, misses = check.answer.read(evidence), list[Miss]()
    for item, found in check.found(evidence).items():
        regions = check.gold[item].but(label=check.label)
        _, stray, unmoved = match(found, regions, Criterion())
        behind = covered(work.get(item, NO_SHAPES).labelled(check.was))
        why = f"This region is not {quoted(check.was)}, and was to move to {quoted(check.label)}."
        for index, one in enumerate(regions):
            if index in unmoved or 2 * one.geometry.intersection(behind).area > one.geometry.area:
                misses.append(between("wrong class", why, item, None, one))
        why = f"This does not belong in {quoted(check.label)}."
        misses += (between("wrong class", why, item, one, None) for one in found.take(stray))
    return Explanation(misses, check.gold, work)


@explain.register
def _labelled(check: Labelled, evidence: Evidence) -> Explanation:
    work, wanted = check.answer.read(evidence), " or ".join(map(quoted, check.labels))
    misses = (
        between(
            "wrong class",
            f"This outline has {quoted(one.label)} for its label, not {wanted}.",
            item,
            one,
            None,
        )
        for item, shapes in work.items()
        for one in areas_of(shapes)
        if one.label not in check.labels
    )
    return Explanation.of(misses, work=work)


@explain.register
def _tissue(check: TissueOutlined, evidence: Evidence) -> Explanation:
    tissue = check.tissue
    misses = differing(tissue.item, tissue.label, tissue.drawn(evidence), tissue.clean.union())
    return Explanation.of(misses, {tissue.item: tissue.clean}, tissue.answer.read(evidence))


@explain.register
def _artifact(check: ArtifactRemoved, evidence: Evidence) -> Explanation:
    why = f"This is {quoted(check.artifact[0].label)}, and was to be cut out of the tissue."
    held = _pieces(check.tissue.drawn(evidence).intersection(check.artifact.union()))
    return Explanation.of(_taken_in(check.tissue.item, why, piece) for piece in held)


@explain.register
def _negatives(check: NegativesUsed, evidence: Evidence) -> Explanation:
    why = f"This hole was to be cut out of {quoted(check.label)} with a negative region."
    return Explanation.of(
        between("hole not cut out", why, item, None, hole)
        for item, holes in check.gold.items()
        for hole in holes
        if not holds(check, evidence, gold={item: Shapes([hole])}, should_stay=NO_SHAPES)
    )
