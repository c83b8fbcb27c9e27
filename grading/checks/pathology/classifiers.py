"""Checks of a pixel classifier that the solver trained and saved in QuPath, and of its scribbles."""

from __future__ import annotations

import json

import numpy as np
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Floats
from goldseed.gold.masks import rasterise
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.source import Pixels
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.pathology.images import settings_of, with_settings
from goldseed.grading.credit import Scale, counted
from goldseed.grading.metrics import share
from goldseed.grading.pathology.measures import far_apart, lie_in
from goldseed.grading.pathology.pixel_classifier import PixelClassifier


class PixelClassifierCheck(Check, frozen=True, kw_only=True):
    classifier: str

    def text(self, evidence: Evidence) -> str:
        saved = settings_of(evidence.capture.project()).pixel_classifiers
        if self.classifier not in saved:
            raise InputError(f"the project has no pixel classifier named {self.classifier}")
        return saved[self.classifier]

    def saved(self, evidence: Evidence) -> PixelClassifier:
        return PixelClassifier(self.text(evidence), self.classifier)

    def renamed(self, solved: Evidence, names: dict[str, str]) -> State:
        """The solved state, with some of the classifier's classes under other names."""
        saved = json.loads(self.text(solved))
        for label in saved["metadata"]["classificationLabels"].values():
            label["name"] = names.get(label["name"], label["name"])
        classifiers = {self.classifier: json.dumps(saved)}
        return solved.capture.changed(lambda project: with_settings(project, pixel_classifiers=classifiers))


class PixelClassifierSaved(PixelClassifierCheck, frozen=True, kw_only=True):
    classes: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        classes = set(self.saved(evidence).classes.values())
        reason = f"its classes are {', '.join(sorted(classes))}"
        return counted(len(classes & set(self.classes)), len(classes | set(self.classes)), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.renamed(solved, {self.classes[-1]: "Other"})


class ScribblesPlaced(Check, frozen=True, kw_only=True):
    """The training annotations of each class lie on its tissue, in several places.

    A classifier that was trained on another slide may work on this one. These show that it was looked at.
    """

    item: str
    gold: Shapes
    """Regions of the classes that are judged. What is drawn outside them all counts neither way."""
    places: int
    apart: float
    """How many pixels lie between two places."""
    scale: Scale = Scale(0.8, target=0.9, baseline=0.5)
    """Of the share of a class's scribbles that lies on its own tissue."""

    def measure(self, evidence: Evidence) -> Finding:
        work = evidence.capture.project().current()
        credit, met, reasons = 1.0, True, []
        for label in sorted(set(self.gold.labels)):
            points = _samples(work.get(self.item, NO_SHAPES).labelled(label), self.apart / 20)
            right = points[lie_in(points, self.gold.labelled(label).union())]
            judged = np.any([lie_in(points, region) for region in self.gold.geometry], axis=0)
            part, places = len(right) / max(judged.sum(), 1), len(far_apart(right, self.apart, self.places))
            credit *= self.scale.credit(part) * places / self.places
            met = met and self.scale.passes(part) and places == self.places
            reasons.append(f"{part:.0%} of {label} is on its tissue, in {places} of {self.places} places")
        condition = f"{self.scale.threshold:.0%}"
        return Finding(credit, met, "; ".join(reasons), (), {self.item: self.gold}, work, condition=condition)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One place too few."""
        return Answer().edited(solved, self.item, lambda shapes: list(shapes)[:-1])


def _samples(scribbles: Shapes, step: float) -> Floats:
    """Points all along some lines, outlines and dots."""
    return np.asarray(shapely.get_coordinates(shapely.segmentize(scribbles.geometry, step)), dtype=float)


class HeldOutDice(PixelClassifierCheck, frozen=True, kw_only=True):
    """One class's Dice coefficient, over some windows together. Giving it to every pixel earns nothing."""

    item: str
    mpp: float
    label: str
    windows: Shapes
    gold: Shapes
    """Regions of every class. Pixels that lie in none are not judged."""
    scale: Scale

    def dice(self, classifier: PixelClassifier, pixels: Pixels) -> float:
        known, own = self.gold.union(), self.gold.labelled(self.label).union()
        shared = total = 0
        for window in self.windows:
            found = classifier.mask(self.label, pixels, window.bounds, self.mpp)
            frame = *window.bounds[:2], found.shape[1], found.shape[0], classifier.downsample(self.mpp)
            found, right = found & rasterise(known, *frame), rasterise(own, *frame)
            shared, total = shared + int(np.sum(found & right)), total + int(found.sum() + right.sum())
        return share(2 * shared, total)

    def measure(self, evidence: Evidence) -> Finding:
        dice = self.dice(self.saved(evidence), evidence.pixels(self.item))
        own = self.gold.labelled(self.label).union().area
        finding = self.scale.above(2 * own / (own + self.gold.union().area)).finding(dice, "Dice")
        reason = f"{finding.reason} (goldseed's features have not been compared with QuPath's own)"
        return finding.but(
            reason=reason, gold={self.item: self.gold}, work=evidence.capture.project().current()
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Trained with two classes mistaken for one another."""
        other = next(label for label in self.gold.labels if label != self.label)
        return self.renamed(solved, {self.label: other, other: self.label})

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = dict.fromkeys(self.saved(solved).classes.values(), self.label)
        return {"one class for all": self.renamed(solved, every)}
