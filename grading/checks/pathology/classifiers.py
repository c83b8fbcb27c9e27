"""Checks of a pixel classifier that the solver trained and saved in QuPath."""

from __future__ import annotations

import json

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.masks import rasterise
from goldseed.gold.shapes import Shapes
from goldseed.gold.source import Pixels
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.pathology.images import settings_of, with_settings
from goldseed.grading.credit import Scale
from goldseed.grading.metrics import share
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
        credit = len(classes & set(self.classes)) / len(classes | set(self.classes))
        return Finding(credit, credit == 1, f"its classes are {', '.join(sorted(classes))}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.renamed(solved, {self.classes[-1]: "Other"})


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
        finding = self.scale.above(2 * own / (own + self.gold.union().area)).finding(dice, "Dice", ())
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
