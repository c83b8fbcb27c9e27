"""Colours by which classes can be told apart."""

from __future__ import annotations

import colorsys
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from goldseed.gold.labels import PALETTE, Label

_DISTINCT, _OTHER_HUE = 35.0, 18.0
"""From this distance and this many degrees of hue in CIELAB, two thin outlines look different."""


def free_color(taken: Iterable[str]) -> str:
    """The palette's first colour that is unlike those taken, or else the most unlike of a wider choice."""
    taken = [color for color in taken if color]
    if not taken:
        return PALETTE[0]
    choices = [*PALETTE, *_wheel()]
    ours, theirs = _lab(choices)[:, None], _lab(taken)
    gaps = np.linalg.norm(ours - theirs, axis=2).min(axis=1)
    turns = np.abs(np.angle((ours @ (0, 1, 1j)) * (theirs @ (0, 1, -1j)), deg=True)).min(axis=1)
    distinct = np.flatnonzero(((gaps >= _DISTINCT) & (turns >= _OTHER_HUE))[: len(PALETTE)])
    return choices[int(distinct[0] if len(distinct) else gaps.argmax())]


def with_own_colors(labels: Iterable[Label]) -> tuple[Label, ...]:
    """The labels, where a class that has the colour of an earlier one gets a free colour."""
    labels = list(labels)
    seen = set()
    for index, label in enumerate(labels):
        if label.role == "class" and label.color in seen:
            labels[index] = label.but(color=free_color(other.color for other in labels))
        seen.add(label.color)
    return tuple(labels)


def _wheel() -> list[str]:
    colors = []
    for saturation, value in ((1.0, 0.95), (0.55, 1.0), (1.0, 0.7), (0.55, 0.75), (0.3, 0.9)):
        for step in range(36):
            rgb = colorsys.hsv_to_rgb(step / 36, saturation, value)
            colors.append("#" + bytes(round(255 * part) for part in rgb).hex())
    return colors


def _lab(colors: list[str]) -> NDArray[np.float32]:
    rgb = np.array([[Label("", color).rgb for color in colors]], np.float32) / 255
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)[0])
