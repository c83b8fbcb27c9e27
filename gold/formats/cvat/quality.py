"""What a CVAT server computes for a ground-truth job, worked out beforehand."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import shapely

from goldseed.gold.shapes import Shapes


def random_frames(size: int, count: int, seed: int) -> tuple[int, ...]:
    """The `count` frames that CVAT picks for a ground-truth job from a task of `size`, given `random_seed`.

    >>> random_frames(500, 50, 7)[:4]
    (7, 11, 23, 24)
    """
    rng = np.random.Generator(np.random.MT19937(seed))
    return tuple(sorted(rng.choice(size, count, replace=False, shuffle=False).tolist()))


def accuracy(frames: Iterable[tuple[Shapes, Shapes]], iou: float) -> float:
    """A quality report's accuracy, from the (ground truth, annotated) shapes of each ground-truth frame.

    It is the pairs with the right label, over all pairs and all shapes left without one. Shapes pair up
    when they are of one type and overlap by `iou`, so this holds for shapes that have an area.
    """
    right = total = 0
    for truth, annotated in frames:
        pairs = _pairs(truth, annotated, iou)
        right += sum(truth[row].label == annotated[column].label for row, column in pairs)
        total += len(truth) + len(annotated) - len(pairs)
    return right / total if total else 0.0


def _pairs(truth: Shapes, annotated: Shapes, iou: float) -> list[tuple[int, int]]:
    from scipy.optimize import linear_sum_assignment

    if not truth or not annotated:
        return []
    common = shapely.area(shapely.intersection(truth.geometry[:, None], annotated.geometry))
    union = shapely.area(truth.geometry)[:, None] + shapely.area(annotated.geometry) - common
    alike = np.array([[right.type is other.type for other in annotated] for right in truth])
    overlaps = alike * common / np.maximum(union, 1e-12)
    overlaps[overlaps < iou] = 0
    rows, columns = linear_sum_assignment(overlaps, maximize=True)
    return [(row, column) for row, column in zip(rows, columns, strict=True) if overlaps[row, column]]
