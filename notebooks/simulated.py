"""A simulated solver for the notebooks. It models nobody: its three faults are simply given."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from goldseed import gold, workflows


def iou(one, other):
    shared = one.geometry.intersection(other.geometry).area
    return shared / (one.geometry.area + other.geometry.area - shared)


@dataclass
class Solver:
    name: str
    eye: float
    """It redraws a shape that seems to it to have less than this IoU with its object."""
    hand: float
    """How far off it draws, as a share of the object's size."""
    care: float
    """The chance that it notices a wrong label, an object with no shape, or a shape with no object."""

    def corrected(self, given, objects, rng):
        """One image's shapes, after it has looked at each object in turn."""
        spare = list(given)
        for truth in objects:
            shape = max(spare, key=lambda one: iou(one, truth), default=None)
            if shape is None or iou(shape, truth) < 0.1:
                yield from [self.drawn(truth, rng)] * (rng.random() < self.care)
                continue
            spare.remove(shape)
            looks_off = iou(shape, truth) + rng.normal(0, 0.08) < self.eye
            looks_mislabelled = shape.label != truth.label and rng.random() < self.care
            yield self.drawn(truth, rng) if looks_off or looks_mislabelled else shape
        yield from (shape for shape in spare if rng.random() > self.care)

    def triaged(self, given, objects, rng):
        """The candidates that seem to it to lie on an object. It draws nothing."""
        for shape in given:
            best = max((iou(shape, truth) for truth in objects), default=0)
            if best + rng.normal(0, 0.08) >= self.eye:
                yield shape

    def drawn(self, truth, rng):
        left, top, right, bottom = truth.bounds
        return truth.shifted(*rng.normal(0, self.hand, 2) * (right - left, bottom - top))

    def attempt(self, task, truth, folders, unproven=False, triage=False):
        """Push a task of the platform `files` under this solver's name, do it, and grade it."""
        folders = folders.but(instance=self.name)
        work = Path(workflows.push(task, "files", folders, reset=True, unproven=unproven).work)
        rng = np.random.default_rng(zlib.crc32(f"{self.name} {task}".encode()))
        work_on = self.triaged if triage else self.corrected
        for item, objects in truth.with_role("class").sheets():
            given = gold.read(work / "input" / f"{item.stem}.geojson").all_shapes()
            done = gold.Gold.of([(item, work_on(given, objects, rng))])
            gold.write(done, work / "output" / f"{item.stem}.geojson", "geojson")
        return workflows.grade(task, folders)
