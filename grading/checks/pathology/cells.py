"""Checks of the cells that QuPath detected and classified, held against the gold's nuclei."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from goldseed.gold.shapes import Record, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.pathology.fields import Fields
from goldseed.grading.checks.pathology.images import settings_of, with_image
from goldseed.grading.checks.reported import ReportCheck, plain
from goldseed.grading.credit import Scale, reaches
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import Tally
from goldseed.grading.pathology.measures import lie_in, points_of, positive_percent

POSITIVE, NEGATIVE, DOUBLE = "Positive", "Negative", "Double positive"

_STAINED = {"positive", "1", "2", "3"}
"""QuPath's classes for a stained cell, with one threshold or with three, in `plain` spelling."""
_ROUNDING = 1.0
"""In percentage points."""


def phenotype_of(label: str, markers: Sequence[str] = ()) -> str:
    """What a cell's class in QuPath says of two markers or, with none, of its one stain.

    >>> phenotype_of("Tumor: 2+"), phenotype_of("PD-L1: CD8", ["CD8", "PD-L1"]), phenotype_of("")
    ('Positive', 'Double positive', 'Negative')
    """
    parts = set(map(plain, label.split(":")))
    if not markers:
        return POSITIVE if parts & _STAINED else NEGATIVE
    shown = [marker for marker in markers if plain(marker) in parts]
    return DOUBLE if len(shown) > 1 else shown[0] if shown else NEGATIVE


class SavedCells(Record, frozen=True):
    """The cells that are saved with an image, and have their centres in the fields."""

    fields: Fields
    markers: tuple[str, ...] = ()

    def outlines(self, state: State) -> Shapes:
        image = settings_of(state.project()).image(self.fields.item)
        return image.cells or image.detections

    def centres(self, evidence: Evidence) -> Shapes:
        """A point for each, labelled with its phenotype."""
        cells = self.outlines(evidence.capture)
        centres = shapely.centroid(cells.geometry)
        inside = shapely.intersects(self.fields.region(evidence), centres)
        phenotypes = {label: phenotype_of(label, self.markers) for label in set(cells.labels)}
        labels = [phenotypes[label] for label in cells.labels[inside]]
        return Shapes.from_arrays(ShapeType.POINT, centres[inside], labels)


class CellsMatched(Check, frozen=True, kw_only=True):
    """The F1 of the saved cells, each of which must lie on a nucleus of its own phenotype."""

    cells: SavedCells
    gold: Shapes
    """Points, labelled with their phenotypes."""
    radius: float
    scale: Scale = Scale(0.75, target=0.85, baseline=0.5)
    """A threshold splits, merges and misjudges some cells, however well it is tuned."""

    def measure(self, evidence: Evidence) -> Finding:
        found, region = self.cells.centres(evidence), self.cells.fields.region(evidence)
        hits = wanted = 0
        for phenotype in sorted(set(self.gold.labels)):
            places = points_of(self.gold.labelled(phenotype))
            points = np.asarray(shapely.points(places[lie_in(places, region)]))
            nuclei = Shapes.from_arrays(ShapeType.POINT, points, phenotype)
            hits += len(match(found.labelled(phenotype), nuclei, Criterion(radius=self.radius)).pairs.found)
            wanted += len(nuclei)
        tally = Tally(hits, len(found) - hits, wanted - hits)
        words = f"{hits} of {wanted} nuclei have a cell of the right class, {tally.extra} other cells: F1"
        return self.scale.finding(tally.f1 if hits else 0.0, words)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Half of the nuclei overlooked."""
        cells, item = self.cells.outlines(solved.capture), self.cells.fields.item
        kept = cells.take(np.arange(0, len(cells), 2))
        return solved.capture.changed(lambda project: with_image(project, item, cells=kept))


class IndexReported(ReportCheck, frozen=True, kw_only=True):
    """The percentage of the gold's cells that are positive, in the field that the solver chose."""

    fields: Fields
    positive: Shapes
    negative: Shapes
    detected: bool = False
    """Whether it must also be the percentage of the solver's own cells there."""

    def right(self, evidence: Evidence) -> float:
        region = self.fields.region(evidence)
        return positive_percent(points_of(self.positive), points_of(self.negative), region)

    def contradiction(self, given: float, evidence: Evidence) -> str:
        if not self.detected:
            return ""
        if not (cells := SavedCells(self.fields).centres(evidence)):
            return f"no cells are saved in {self.fields.label}"
        own = 100 * len(cells.labelled(POSITIVE)) / len(cells)
        return "" if reaches(_ROUNDING, abs(given - own)) else f"{own:.1f}% of the saved cells are positive"
