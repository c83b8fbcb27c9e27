"""Object keypoint similarity (OKS), as COCO defines it."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.shapes import Shape

_PAIRED = {
    "eye": 0.025, "ear": 0.035, "shoulder": 0.079, "elbow": 0.072,
    "wrist": 0.062, "hip": 0.107, "knee": 0.087, "ankle": 0.089,
}  # fmt: skip
SIGMAS = {"nose": 0.026} | {
    f"{side}_{part}": sigma for part, sigma in _PAIRED.items() for side in ("left", "right")
}
"""COCO's 17 keypoints, in its order, with the spread of each as a share of the person's size."""
_BODY_SHARE = 0.53
"""How much of its box a person fills: the usual stand-in for COCO's segment area, where there is none."""


def oks(found: Shape, gold: Shape, area: float | None = None) -> float:
    """How alike two skeletons are, from 0 to 1, over the keypoints that the gold one has placed.

    Keypoints pair by name, and one that `found` has not placed counts as 0. `area` is the person's, in
    square pixels; by default it is estimated from the box round the gold keypoints.
    """
    wanted = [joint for joint in gold.keypoints if joint.visibility]
    if unknown := [joint.name for joint in wanted if joint.name not in SIGMAS]:
        raise InputError(
            f"OKS is not defined for the keypoints {truncated_list(unknown)}", "Use COCO's names."
        )
    if not wanted:
        return 0.0
    if area is None:
        area = _BODY_SHARE * float(np.ptp(gold.points, axis=0).prod())
    placed = {joint.name: (joint.x, joint.y) for joint in found.keypoints if joint.visibility}
    slips = np.array([np.subtract(placed.get(joint.name, np.inf), (joint.x, joint.y)) for joint in wanted])
    spreads = 2 * np.array([SIGMAS[joint.name] for joint in wanted])
    errors = (slips**2).sum(axis=1) / (2 * spreads**2 * (area + np.spacing(1)))
    return float(np.exp(-errors).mean())
