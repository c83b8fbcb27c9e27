"""Checks of a tissue outline with its artifacts cut out, and of the files that outlines are saved in."""

from __future__ import annotations

import numpy as np

from goldseed.gold import formats
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, collect_warnings, truncated_list
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.areas import areas_of, differing_pieces, taken_in
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import Scale, itemised
from goldseed.grading.metrics import covered, share
from goldseed.grading.misses import quoted


class TissueAnswer(Record, frozen=True):
    """The solver's areas of `label` or, if it has none, all its areas: the class is judged apart."""

    item: str
    label: str
    answer: Answer
    clean: Shapes
    """The tissue without its artifacts."""
    detected: Shapes
    """All the tissue, as a threshold finds it. That takes no work, and so earns nothing."""

    def drawn(self, evidence: Evidence) -> Geometry:
        shapes = self.answer.read(evidence).get(self.item, NO_SHAPES)
        return covered(areas_of(shapes.labelled(self.label)) or shapes)

    def left_as(self, solved: Evidence, region: Geometry) -> State:
        return self.answer.edited(solved, self.item, lambda _: [Shape.polygon(geo.areal(region), self.label)])


class TissueCheck(Check, frozen=True, kw_only=True):
    tissue: TissueAnswer

    def tricks(self, solved: Evidence) -> dict[str, State]:
        answer, label = self.tissue.answer, self.tissue.label
        unedited = self.tissue.detected.but(label=label)
        speck = Shape.box(self.tissue.clean.union().representative_point().buffer(20).bounds, label)
        return answer.tricks(solved, by_area=True) | {
            "the detection left unedited": answer.lazily(solved, lambda item, given: unedited),
            "one speck of tissue": answer.lazily(solved, lambda item, given: [speck]),
        }


class TissueOutlined(TissueCheck, frozen=True, kw_only=True):
    scale: Scale

    def iou(self, region: Geometry) -> float:
        clean = self.tissue.clean.union()
        shared = region.intersection(clean).area
        return share(shared, region.area + clean.area - shared)

    def measure(self, evidence: Evidence) -> Finding:
        tissue = self.tissue
        drawn, free = tissue.drawn(evidence), self.iou(tissue.detected.union())
        misses = differing_pieces(tissue.item, tissue.label, drawn, tissue.clean.union())
        scale = self.scale.but(baseline=min(free, self.scale.threshold - 0.05))
        finding = scale.finding(self.iou(drawn), "IoU", misses)
        return finding.but(gold={tissue.item: tissue.clean}, work=tissue.answer.read(evidence))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Too strict a threshold."""
        region = self.tissue.drawn(solved)
        while self.scale.passes(self.iou(region)):
            region = region.buffer(-0.05 * region.area / region.length, join_style="mitre")
        return self.tissue.left_as(solved, region)


class ArtifactRemoved(TissueCheck, frozen=True, kw_only=True):
    """Less than `limit` of the artifact is outlined. It earns in proportion to the clean tissue kept."""

    artifact: Shapes
    limit: float

    def _held(self, region: Geometry) -> float:
        artifact = self.artifact.union()
        return float(region.intersection(artifact).area / artifact.area)

    def measure(self, evidence: Evidence) -> Finding:
        region, clean = self.tissue.drawn(evidence), self.tissue.clean.union()
        at_first = max(self._held(self.tissue.detected.union()), 2 * self.limit)
        why = f"This is {quoted(self.artifact[0].label)}, and had to be cut out of the tissue."
        misses = taken_in(self.tissue.item, region.intersection(self.artifact.union()), why)
        scale = Scale(self.limit, baseline=at_first, bound="under")
        finding = scale.finding(self._held(region), "share inside the outline", misses)
        return finding.but(
            credit=finding.credit * Scale(0.9).credit(region.intersection(clean).area / clean.area)
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The largest one left in."""
        largest = self.artifact[np.argmax(self.artifact.areas)]
        return self.tissue.left_as(solved, self.tissue.drawn(solved).union(largest.geometry))


class GroupsSaved(Check, frozen=True, kw_only=True):
    """Each file is in `format`, and holds shapes of `labels` alone. Any will do, so it is a guard."""

    files: tuple[str, ...]
    format: str
    labels: tuple[str, ...]
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        faults = (self._fault(evidence, file) for file in self.files)
        return itemised("files are as asked", len(self.files), filter(None, faults))

    def _fault(self, evidence: Evidence, file: str) -> str:
        try:
            with collect_warnings():
                shapes = formats.loads(
                    evidence.file(file), file, format=self.format, answer=True
                ).all_shapes()
        except InputError as error:
            return str(error)
        if strange := set(shapes.labels) - set(self.labels):
            return f"{file} has shapes in {truncated_list(sorted(name or 'no group' for name in strange))}"
        return "" if shapes else f"{file} holds no shapes"

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One outline left outside the groups."""
        file = self.files[0]
        saved = formats.loads(solved.file(file), file)
        slipped = saved.mapped(lambda shapes: (*shapes, shapes[0].but(label="", id="stray")))
        return solved.capture.with_files({file: formats.dumps(slipped, self.format)})
