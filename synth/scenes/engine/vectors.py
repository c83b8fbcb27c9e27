"""Arithmetic on three numbers, for compiled code."""

from __future__ import annotations

import math

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import inlined
from goldseed.synth.scenes.engine.mesh import Vector


@inlined
def scaled(a: Vector, scale: float) -> Vector:
    return a[0] * scale, a[1] * scale, a[2] * scale


@inlined
def added(a: Vector, b: Vector, scale: float) -> Vector:
    return a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale


@inlined
def mixed(a: Vector, b: Vector, share: float) -> Vector:
    return added(a, added(b, a, -1.0), share)


@inlined
def clamped(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inlined
def three(values: Floats) -> Vector:
    return values[0], values[1], values[2]


@inlined
def normalised(a: Vector) -> Vector:
    return scaled(a, 1 / math.sqrt(dot(a, a) + 1e-30))


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
