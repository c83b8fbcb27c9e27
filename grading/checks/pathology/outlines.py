"""Checks of outlines with parts cut out of them, of several classes at once, and of the file they are in."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold import formats
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, collect_warnings, truncated_list
from goldseed.gold.formats.aperio.writing import negative_regions
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import TWICE, Check, Evidence, Finding, progress, reaches
from goldseed.grading.checks.regions import Covered, RegionCheck, areas_of
from goldseed.grading.metrics import ShapesByItem, covered, share


class EachCovered(Check, frozen=True, kw_only=True):
    """Several Dice coefficients, of equal weight, as one line of a rubric."""

    parts: tuple[Covered, ...]

    def measure(self, evidence: Evidence) -> Finding:
        findings = {part.name: part.measure(evidence) for part in self.parts}
        credit = sum(one.credit for one in findings.values()) / len(findings)
        reason = ". ".join(f"{name}: {one.reason}" for name, one in findings.items())
        return Finding(credit, all(one.met for one in findings.values()), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.parts[0].near_miss(solved, rng)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.parts[0].tricks(solved)


class Tissue(Record, frozen=True):
    """The solver's areas of `label` or, if it has none, all its areas: the class is judged apart."""

    item: str
    label: str
    answer: Answer
    clean: Shapes
    """The tissue without its artifacts."""
    detected: Shapes
    """All the tissue, as a threshold finds it. That takes no work, and so earns nothing."""

    def drawn(self, evidence: Evidence) -> Geometry:
        sheet = self.answer.read(evidence).get(self.item, NO_SHAPES)
        return covered(areas_of(sheet.labelled(self.label)) or sheet)

    def left_as(self, solved: Evidence, region: Geometry) -> State:
        return self.answer.edited(solved, self.item, lambda _: [Shape.polygon(geo.areal(region), self.label)])


class TissueCheck(Check, frozen=True, kw_only=True):
    tissue: Tissue

    def tricks(self, solved: Evidence) -> dict[str, State]:
        unedited = self.tissue.answer.lazily(
            solved, lambda item, given: self.tissue.detected.but(label=self.tissue.label)
        )
        speck = Shape.box(
            self.tissue.clean.union().representative_point().buffer(20).bounds, self.tissue.label
        )
        tricks = {name: state for name, state in self.tissue.answer.tricks(solved).items() if name != TWICE}
        return tricks | {
            "the detection left unedited": unedited,
            "one speck of tissue": self.tissue.answer.lazily(solved, lambda item, given: [speck]),
        }


class TissueOutlined(TissueCheck, frozen=True, kw_only=True):
    mark: float

    def iou(self, region: Geometry) -> float:
        clean = self.tissue.clean.union()
        shared = region.intersection(clean).area
        return share(shared, region.area + clean.area - shared)

    def measure(self, evidence: Evidence) -> Finding:
        iou, free = self.iou(self.tissue.drawn(evidence)), self.iou(self.tissue.detected.union())
        reason = f"IoU {int(iou * 100 + 1e-7) / 100:.2f}; a pass needs {self.mark:.2f}"
        return Finding(progress(iou, min(free, self.mark - 0.05), self.mark), reaches(iou, self.mark), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Too strict a threshold."""
        region = self.tissue.drawn(solved)
        while reaches(self.iou(region), self.mark):
            region = region.buffer(-0.05 * region.area / region.length, join_style="mitre")
        return self.tissue.left_as(solved, region)


class ArtifactRemoved(TissueCheck, frozen=True, kw_only=True):
    """Less than `limit` of the artifact is outlined. It earns in step with the clean tissue that is kept."""

    artifact: Shapes
    limit: float

    def _held(self, region: Geometry) -> float:
        artifact = self.artifact.union()
        return float(region.intersection(artifact).area / artifact.area)

    def measure(self, evidence: Evidence) -> Finding:
        region, clean = self.tissue.drawn(evidence), self.tissue.clean.union()
        held, at_first = self._held(region), max(self._held(self.tissue.detected.union()), 2 * self.limit)
        kept = progress(region.intersection(clean).area / clean.area, 0, 0.9)
        reason = f"{held:.1%} of it is inside the outline; a pass needs under {self.limit:.0%}"
        return Finding(kept * progress(held, at_first, self.limit), held < self.limit, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The largest one left in."""
        largest = self.artifact[np.argmax(self.artifact.areas)]
        return self.tissue.left_as(solved, self.tissue.drawn(solved).union(largest.geometry))


class NegativesUsed(RegionCheck, frozen=True, kw_only=True):
    """In ImageScope, negative regions of the layer `label` cover most of each gold hole.

    Each one that lies mostly on what `should_stay` cancels a hole.
    """

    should_stay: Shapes

    def measure(self, evidence: Evidence) -> Finding:
        file = self.answer.file
        negatives = negative_regions(evidence.file(file), file).labelled(self.label)
        holes = Shapes(hole for shapes in self.gold.values() for hole in shapes)
        cut = _mostly_covered(holes, negatives)
        stray = _mostly_covered(negatives, self.should_stay)
        reason = f"{cut} of {len(holes)} are cut out by negative regions"
        reason += f", and {stray} of those regions lie on {self.label}" * (stray > 0)
        return Finding(progress(cut - stray, 0, len(holes)), cut == len(holes) and not stray, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Only the outer outlines drawn."""
        filled: ShapesByItem = {
            item: Shapes(one.but(geometry=geo.filled(one.geometry)) for one in shapes)
            for item, shapes in self.found(solved).items()
        }
        return self.redrawn(solved, filled)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {}


def _mostly_covered(shapes: Shapes, by: Shapes) -> int:
    return int(np.sum(2 * shapely.area(shapely.intersection(shapes.geometry, by.union())) > shapes.areas))


class GroupsSaved(Check, frozen=True, kw_only=True):
    """Each file is in `format`, and holds shapes of `labels` alone. Any will do, so it is a guard."""

    files: tuple[str, ...]
    format: str
    labels: tuple[str, ...]
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        faults = [fault for file in self.files if (fault := self._fault(evidence, file))]
        sound = len(self.files) - len(faults)
        reason = " ".join([f"{sound} of {len(self.files)} files are as asked.", *faults])
        return Finding(sound / len(self.files), not faults, reason)

    def _fault(self, evidence: Evidence, file: str) -> str:
        try:
            with collect_warnings():
                shapes = formats.loads(evidence.file(file), file, format=self.format).all_shapes()
        except InputError as error:
            return str(error)
        if strange := set(shapes.labels) - set(self.labels):
            return f"{file} has shapes in {truncated_list(sorted(name or 'no group' for name in strange))}."
        return "" if shapes else f"{file} holds no shapes."

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One outline left outside the groups."""
        file = self.files[0]
        saved = formats.loads(solved.file(file), file)
        slipped = saved.mapped(lambda shapes: (*shapes, shapes[0].but(label="", id="stray")))
        return solved.capture.with_files({file: formats.dumps(slipped, self.format)})
