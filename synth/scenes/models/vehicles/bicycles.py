"""A parked bicycle."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from goldseed.synth.scenes.engine.mesh import Mesh, turn
from goldseed.synth.scenes.engine.solids import ball, tube
from goldseed.synth.scenes.engine.textures import Point
from goldseed.synth.scenes.models.surfaces import IRON, RUBBER, STEEL
from goldseed.synth.scenes.models.vehicles.parts import (
    PAINT,
)


def _wheel(hub: Point, radius: float) -> Iterator[Mesh]:
    angles = np.linspace(0, 2 * np.pi, 19)
    circle = np.column_stack([np.cos(angles), np.zeros_like(angles), np.sin(angles)])
    centre = np.array([hub[0], 0, hub[1]])
    yield tube(centre + (radius - 0.03) * circle, 0.03, RUBBER, sides=4)
    yield tube(centre + (radius - 0.065) * circle, 0.013, STEEL, sides=3)
    for spoke in (radius - 0.06) * circle[:9:2]:
        yield tube([centre - spoke, centre + spoke], 0.004, STEEL, sides=3)


@cache
def bicycle() -> Mesh:
    """Riderless, and leaning a little on its stand."""
    radius = 0.35
    rear_hub, front_hub, crank = (-0.53, radius), (0.55, radius), (-0.1, 0.3)
    seat_lug, saddle, head, stem = (-0.25, 0.8), (-0.3, 0.96), (0.38, 0.83), (0.32, 1.04)
    frame = [
        (rear_hub, crank), (rear_hub, seat_lug), (crank, saddle),
        (crank, head), (seat_lug, head), (front_hub, stem),
    ]  # fmt: skip
    handlebar = [(stem[0] - back, y, stem[1]) for back, y in ((0.1, -0.3), (0, -0.15), (0, 0.15), (0.1, 0.3))]
    parts = [
        *_wheel(rear_hub, radius),
        *_wheel(front_hub, radius),
        *(tube([(x, 0, z) for x, z in ends], 0.028, PAINT, sides=5) for ends in frame),
        tube(handlebar, 0.022, RUBBER, sides=4),
        ball((saddle[0], 0, saddle[1]), (0.15, 0.085, 0.045), RUBBER, sides=6),
        ball((crank[0], -0.04, crank[1]), (0.1, 0.02, 0.1), IRON, sides=8),
        tube([(crank[0] - 0.1, 0, crank[1]), (crank[0] - 0.15, 0.18, 0.02)], 0.012, IRON, sides=3),
    ]
    return Mesh.join(parts).moved(turn("x", -6))
