"""Measures of detection and segmentation: average precision, angles, and distances between outlines."""

from __future__ import annotations

import math

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.grading.matching import Criterion, candidates
from goldseed.grading.metrics import ShapesByItem, count, mostly_in

_RECALLS = np.linspace(0, 1, 101)
_STEP, _MOST_SAMPLES = 0.25, 100_000
"""Pixels between the points at which an outline is measured, and how many there may be."""
_PROBE_EVERY = 16


def average_precision(
    found: ShapesByItem, gold: ShapesByItem, iou: float = 0.5, ignore: ShapesByItem | None = None
) -> float:
    """COCO's AP for one class, at one IoU: the best precision at each of 101 recalls, averaged.

    Shapes of equal score count as one step, so that a person's unscored shapes do not depend on their order.
    """
    rows = [
        row
        for item, shapes in found.items()
        for row in _verdicts(shapes, gold.get(item, NO_SHAPES), iou, (ignore or {}).get(item, NO_SHAPES))
    ]
    if not rows or not count(gold):
        return 0.0
    scores, hits = np.array(sorted(rows, key=lambda row: -row[0])).T
    steps = np.flatnonzero(np.r_[np.diff(scores) != 0, True])
    right = np.cumsum(hits)[steps]
    best_from = np.maximum.accumulate((right / (steps + 1))[::-1])[::-1]
    return float(np.r_[best_from, 0][np.searchsorted(right / count(gold), _RECALLS)].mean())


def _verdicts(found: Shapes, gold: Shapes, iou: float, ignore: Shapes) -> list[tuple[float, bool]]:
    """Each shape's score, and whether it is a hit. In order of score, each takes the best gold left."""
    scores = np.array([1.0 if shape.score is None else shape.score for shape in found])
    pairs = candidates(found, gold, Criterion(iou, labels=False))
    ranked = pairs.take(np.lexsort((-pairs.quality, -scores[pairs.found])))
    hit, taken = np.zeros(len(found), dtype=bool), set[int]()
    for ours, theirs in zip(ranked.found.tolist(), ranked.gold.tolist(), strict=True):
        if not hit[ours] and theirs not in taken:
            hit[ours] = True
            taken.add(theirs)
    counted = hit | ~mostly_in(found, ignore.union())
    return list(zip(scores[counted].tolist(), hit[counted].tolist(), strict=True))


def angle_error(first: Geometry, second: Geometry) -> float:
    """The angle between two shapes' long axes, from 0 to 90 degrees."""
    return abs((_heading(first) - _heading(second) + 90) % 180 - 90)


def _heading(geometry: Geometry) -> float:
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(geometry))[:3], axis=0)
    dx, dy = sides[np.argmax(np.hypot(*sides.T))]
    return math.degrees(math.atan2(dy, dx))


def contour_distance(first: Geometry, second: Geometry) -> float:
    """The mean distance from a point on either outline to the other outline, in pixels."""
    return float(np.mean([_distances(first, second).mean(), _distances(second, first).mean()]))


def hausdorff(first: Geometry, second: Geometry) -> float:
    """The farthest that a point on either outline lies from the other outline, in pixels."""
    ours, theirs = _along(first), _along(second)
    return max(_farthest(ours, theirs), _farthest(theirs, ours))


def _farthest(points: Floats, others: Floats) -> float:
    """How far any point is from the nearest of the others. Those that cannot be the farthest are skipped."""
    from scipy.spatial import KDTree

    tree, probes = KDTree(others, balanced_tree=False), points[::_PROBE_EVERY]
    distances = np.asarray(tree.query(probes)[0])
    own_probe = np.arange(len(points)) // _PROBE_EVERY
    at_most = distances[own_probe] + np.hypot(*(points - probes[own_probe]).T)
    return float(np.max(tree.query(points[at_most >= distances.max()])[0]))


def _distances(area: Geometry, other: Geometry) -> Floats:
    """From points evenly along one outline, to the nearest such point on the other."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(_along(other)).query(_along(area))[0], dtype=float)


def _along(area: Geometry) -> Floats:
    step = max(_STEP, area.length / _MOST_SAMPLES)
    samples = []
    for ring in map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(area))):
        run = np.r_[0, np.cumsum(np.hypot(*np.diff(ring, axis=0).T))]
        steps = np.arange(0, run[-1], step)
        samples.append(np.c_[np.interp(steps, run, ring[:, 0]), np.interp(steps, run, ring[:, 1])])
    return np.vstack(samples)
