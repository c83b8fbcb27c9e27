"""Accounts of what is counted, measured, gridded or photographed on a slide."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from goldseed.gold.settings.qupath import Core
from goldseed.gold.shapes import Shape, Shapes
from goldseed.grading.check import Evidence
from goldseed.grading.checks.pathology import counting, microarrays
from goldseed.grading.checks.pathology.classifiers import HeldOutDice
from goldseed.grading.checks.pathology.gleason import CoresCheck
from goldseed.grading.checks.pathology.phenotypes import PhenotypeCounted
from goldseed.grading.checks.pathology.reports import ReportCheck
from goldseed.grading.checks.pathology.rulers import RulerPlaced, RulerSaved
from goldseed.grading.checks.snapshots import SnapshotCheck
from goldseed.grading.matching import Criterion, single_points
from goldseed.grading.pathology.measures import lie_in, points_of
from goldseed.grading.snapshots import SnapshotView
from goldseed.workflows.report.accounts import Explanation, Miss, explain, holds
from goldseed.workflows.report.explaining.diagnosis import between, quoted, unmatched

_THUMBNAIL = 480


@explain.register
def _told_by_its_reason(
    check: ReportCheck | PhenotypeCounted | RulerSaved | counting.BuddingGraded | counting.CountsTabled,
    evidence: Evidence,
) -> Explanation:
    """The reason gives both the reported value and the right one, and no setting bears on it."""
    return Explanation()


@explain.register
def _held_out(check: HeldOutDice, evidence: Evidence) -> Explanation:
    """The regions that the classifier was tried on, under those that it was trained on."""
    return Explanation(gold={check.item: check.gold}, work=evidence.capture.project().current())


def _in_fields(fields: counting.Fields, evidence: Evidence, misses: list[Miss], gold: Shapes) -> Explanation:
    return Explanation(misses, {fields.item: gold}, {fields.item: fields.sheet(evidence)})


@explain.register
def _sized(check: counting.FieldsSized, evidence: Evidence) -> Explanation:
    return _in_fields(check.fields, evidence, list(_missized(check, evidence)), Shapes())


def _missized(check: counting.FieldsSized | counting.HotspotFound, evidence: Evidence) -> Iterator[Miss]:
    size, fields = check.size, check.fields.drawn(evidence)
    for index, field in enumerate(fields):
        if not size.sound(alone := Shapes([field])):
            why = (
                f"This field has {alone.areas[0] / size.area:.0%} of the area that was asked for. It must be "
            )
            why += "round, and " * size.round + f"within {size.tolerance:.0%} of it."
            yield between("wrong field", why, check.fields.item, field, None)
        elif not size.clear(fields)[index]:
            yield between(
                "fields overlap", "This field lies partly on another.", check.fields.item, field, None
            )


@explain.register
def _hotspot(check: counting.HotspotFound, evidence: Evidence) -> Explanation:
    drawn, hot = check.fields.drawn(evidence), check.hotspot.union()
    misses = list(_missized(check, evidence)) if check.sized else []
    if not holds(check, evidence, sized=False):
        inside = drawn.union().intersection(hot).area / drawn.union().area
        why = f"{inside:.0%} of the area that you chose lies in the gold's hotspot."
        misses.append(Miss("off the hotspot", why, check.fields.item, check.hotspot, drawn))
    return _in_fields(check.fields, evidence, misses, check.hotspot)


@explain.register
def _marks(check: counting.MarksFound, evidence: Evidence) -> Explanation:
    item, region, gold = check.fields.item, check.fields.region(evidence), single_points(check.gold)
    every = unmatched(
        {item: check.marks(evidence)}, {item: gold}, Criterion(radius=check.radius, labels=False)
    )
    misses = [miss for miss in every if lie_in(points_of(miss.right + miss.yours), region).any()]
    return _in_fields(check.fields, evidence, misses, gold.take(lie_in(points_of(gold), region)))


@explain.register
def _counted(check: counting.MarksCounted, evidence: Evidence) -> Explanation:
    fields, misses = check.fields.drawn(evidence), []
    yours, right = (counting.counts_by_field(side, fields) for side in (check.marks(evidence), check.gold))
    for field in fields:
        if not holds(check, evidence, fields=check.fields.but(given=Shapes([field]))):
            why = f"You marked {yours[field.name]} in this field, and the gold has {right[field.name]}."
            misses.append(between("wrong count", why, check.fields.item, field, None))
    return Explanation(misses)


@explain.register
def _ruler(check: RulerPlaced, evidence: Evidence) -> Explanation:
    finding, ruler = check.measure(evidence), check.ruler(evidence)
    miss = Miss(
        "ruler misplaced", f"On your line, {finding.reason}.", check.item, check.ends, Shapes([ruler])
    )
    return Explanation(
        [] if finding.met else [miss], {check.item: check.ends}, {check.item: check.sheet(evidence)}
    )


@explain.register
def _cores(check: CoresCheck, evidence: Evidence) -> Explanation:
    said = (
        f"core {number} is {core.primary}+{core.secondary}, with {core.percent_4:.0f}% pattern 4"
        if core.primary
        else f"core {number} is benign"
        for number, core in enumerate(check.gold, 1)
    )
    return Explanation([Miss("wrong report", f"In the gold, {'; '.join(said)}.", "", slight=True)])


def _disc(core: Core) -> Shape:
    return Shape.ellipse(core.bounds, "missing core" if core.missing else "core", name=core.name)


def _core_fault(check: microarrays.GridCheck, yours: Core, right: Core) -> tuple[str, str] | None:
    match check:
        case microarrays.CoresPlaced() if (
            gap := math.dist(yours.centre, right.centre) * check.mpp
        ) > check.tolerance:
            return "core misplaced", f"is {gap:.0f} µm off, and must be within {check.tolerance:g} µm"
        case microarrays.CoresFlagged() if yours.missing != right.missing:
            return (
                "wrong flag",
                "is missing, and not marked so" if right.missing else "is there, but marked as missing",
            )
        case microarrays.CoresIdentified() if yours.case_id.strip() != right.case_id:
            return "wrong id", f"has the id {quoted(right.case_id)}, and you have {quoted(yours.case_id)}"
    return None


@explain.register
def _grid(check: microarrays.GridCheck, evidence: Evidence) -> Explanation:
    pairs = check.pairs(evidence)
    misses = [
        between(fault[0], f"Core {right.name} {fault[1]}.", check.item, _disc(yours), _disc(right))
        for yours, right in pairs
        if (fault := _core_fault(check, yours, right))
    ]
    work, gold = ({check.item: Shapes(map(_disc, side))} for side in zip(*pairs, strict=True))
    return Explanation(misses, gold, work)


def _frame(view: SnapshotView | None) -> Shapes:
    if view is None:
        return Shapes()
    half = view.size * view.downsample / 2
    return Shapes([Shape.box((view.x - half, view.y - half, view.x + half, view.y + half), "view")])


@explain.register
def _snapshot(check: SnapshotCheck, evidence: Evidence) -> Explanation:
    right = _frame(check.view)
    if (finding := check.measure(evidence)).met:
        return Explanation(gold={check.item: right})
    yours = _frame(check.located(check.snapshot(evidence), evidence))
    with Image.open(io.BytesIO(evidence.file(check.file))) as saved:
        picture = saved.convert("RGB")
    picture.thumbnail((_THUMBNAIL, _THUMBNAIL))
    why = f"Of your snapshot, {finding.reason}."
    miss = Miss("wrong snapshot", why, check.item, right, yours, picture=np.asarray(picture))
    return Explanation([miss], {check.item: right}, {check.item: yours})
