"""Poses as COCO and YOLO list them: a box, and x, y and a third number for each joint."""

from __future__ import annotations

from collections.abc import Sequence

from goldseed.gold.formats.core.collector import ShapeCollector, check_run
from goldseed.gold.shapes import Keypoint

LEAST_CONFIDENCE = 0.25
"""A model gives every joint a place. One that it is less sure of than this counts as absent."""


def keypoints_from(
    names: Sequence[str], triples: Sequence[float], collector: ShapeCollector, *, predicted: bool
) -> tuple[Keypoint, ...]:
    """The third numbers are visibilities (0, 1 or 2) in gold, and confidences in a model's output."""
    check_run([*triples, *triples])
    xs, ys, thirds = triples[::3], triples[1::3], triples[2::3]
    has_fractions = not set(thirds) <= {0, 1, 2}
    are_confidences = has_fractions or (predicted and 2 not in thirds)
    keypoints = []
    for name, x, y, third in zip(names, xs, ys, thirds, strict=True):
        if not are_confidences:
            keypoints.append(Keypoint(name, x, y, int(third)))
        elif third >= LEAST_CONFIDENCE and (x or y):
            keypoints.append(Keypoint(name, x, y))
        else:
            keypoints.append(Keypoint(name, 0, 0, 0))
    if has_fractions:
        collector.note(f"keypoints' confidences were dropped; those under {LEAST_CONFIDENCE} count as absent")
    return tuple(keypoints)
