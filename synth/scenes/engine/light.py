"""Kinds of light. Colours here are linear, and 1 is the light that shows a surface in its own colour."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from goldseed.synth.scenes.engine.mesh import Vector


@dataclass(frozen=True)
class Light:
    elevation: float
    sun: Vector
    sky: Vector
    """What falls from above, even in the shade."""
    bounce: Vector
    """What comes back from the ground."""
    horizon: Vector = (0.72, 0.8, 0.88)
    zenith: Vector = (0.16, 0.34, 0.75)
    cloud: float = 0.3
    """The share of the sky that is covered."""
    visibility: float = 220.0
    """The distance at which haze takes a quarter of a colour."""
    azimuth: float = 240.0
    """Where the sun stands, anticlockwise from x."""

    @property
    def to_sun(self) -> Vector:
        elevation, azimuth = math.radians(self.elevation), math.radians(self.azimuth)
        level = math.cos(elevation)
        return level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)


NOON = Light(58, sun=(1.05, 0.98, 0.84), sky=(0.41, 0.46, 0.57), bounce=(0.42, 0.39, 0.35))
AFTERNOON = Light(40, sun=(1.25, 1.1, 0.86), sky=(0.45, 0.5, 0.6), bounce=(0.44, 0.4, 0.35), cloud=0.45)
EVENING = Light(
    24, sun=(1.4, 1.0, 0.6), sky=(0.53, 0.55, 0.65), bounce=(0.45, 0.38, 0.33), horizon=(0.95, 0.76, 0.58)
)
OVERCAST = Light(
    60, sun=(0.2, 0.2, 0.19), sky=(0.92, 0.95, 1.0), bounce=(0.42, 0.42, 0.42), horizon=(0.74, 0.76, 0.79),
    zenith=(0.45, 0.49, 0.56), cloud=0.7, visibility=130,
)  # fmt: skip
INDOORS = Light(52, sun=(0.5, 0.48, 0.44), sky=(0.8, 0.8, 0.8), bounce=(0.52, 0.5, 0.47), visibility=1e4)


def daylight(rng: np.random.Generator) -> Light:
    """Some time of day and weather, with the sun anywhere."""
    light = (NOON, NOON, AFTERNOON, AFTERNOON, EVENING, OVERCAST)[rng.integers(6)]
    return replace(light, elevation=light.elevation + rng.uniform(-5, 8), azimuth=rng.uniform(0, 360))


def lamplight(rng: np.random.Generator) -> Light:
    """Ceiling lamps somewhere behind a camera that looks along y, from cool to warm."""
    warmth, strength = rng.uniform(-0.05, 0.1), rng.uniform(0.68, 0.88)
    sky = strength * (1 + warmth), strength, strength * (1 - warmth)
    return replace(INDOORS, sky=sky, elevation=rng.uniform(38, 56), azimuth=rng.uniform(230, 310))


def sunshine(rng: np.random.Generator) -> Light:
    """A clear day with hard shadows, and the sun to one side behind a camera that looks along y."""
    light, side = (NOON, AFTERNOON)[rng.integers(2)], (-1, 1)[rng.integers(2)]
    return replace(light, elevation=rng.uniform(40, 54), azimuth=270 + side * rng.uniform(25, 60))
