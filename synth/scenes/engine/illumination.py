"""The light that falls on fragments, and what of it reaches the camera. `shading` makes the fragments."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import compiled_bare, inlined
from goldseed.synth.scenes.engine.mesh import Vector
from goldseed.synth.scenes.engine.textures import Field
from goldseed.synth.scenes.engine.vectors import added, clamped, dot, mixed, normalised, scaled, three

Record: TypeAlias = Any
"""One element of a structured array."""

CROWDING_HEIGHT = 1.2
"""What stands nearby keeps skylight from points up to this high."""


class HeightMap(NamedTuple):
    """The greatest height along each of some parallel lines, divided by the w that the matrix gives there."""

    matrix: Floats
    heights: Field


class Lighting(NamedTuple):
    eye: Vector
    to_sun: Vector
    sun: Vector
    sky: Vector
    bounce: Vector
    horizon: Vector
    visibility: float
    shadows: HeightMap
    crowding: HeightMap


@inlined
def _onto_map(batch: Record, count: int, chart: HeightMap) -> None:
    """Find each fragment's place on a map. One that lies off it gets a w of 0, and so nothing above it."""
    matrix, last = chart.matrix, len(chart.heights) - 1.001
    across, down, depth = three(matrix[0]), three(matrix[1]), three(matrix[3])
    x0, y0, w0 = matrix[0, 3], matrix[1, 3], matrix[3, 3]
    for n in range(count):
        point = batch.x[n], batch.y[n], batch.z[n]
        w = dot(depth, point) + w0
        x, y = (dot(across, point) + x0) / w - 0.5, (dot(down, point) + y0) / w - 0.5
        on_map = (w > 0) & (min(x, y) >= 0) & (max(x, y) <= last)
        batch.map_x[n], batch.map_y[n], batch.map_w[n] = (x, y, w) if on_map else (0.0, 0.0, 0.0)


@inlined
def _find_shadows(batch: Record, count: int, chart: HeightMap) -> None:
    """The share of the four nearest texels that are higher than each fragment."""
    _onto_map(batch, count, chart)
    for n in range(count):
        column, row = np.uint32(batch.map_x[n]), np.uint32(batch.map_y[n])
        right, down = batch.map_x[n] - column, batch.map_y[n] - row
        w, z, total = batch.map_w[n], max(batch.z[n], 0.0) + 0.01, 0.0
        for line, weight in ((row, 1 - down), (np.uint32(row + 1), down)):
            here, beside = chart.heights[line, column], chart.heights[line, np.uint32(column + 1)]
            total += weight * ((1 - right) * (here * w > z) + right * (beside * w > z))
        batch.shadow[n] = total


@inlined
def _find_crowding(batch: Record, count: int, chart: HeightMap) -> None:
    """How far a smooth map rises above each fragment."""
    _onto_map(batch, count, chart)
    for n in range(count):
        column, row = np.uint32(batch.map_x[n]), np.uint32(batch.map_y[n])
        right, down = batch.map_x[n] - column, batch.map_y[n] - row
        here = chart.heights[row, column]
        beside, below = chart.heights[row, np.uint32(column + 1)], chart.heights[np.uint32(row + 1), column]
        height = here + right * (beside - here) + down * (below - here)
        batch.crowding[n] = height * batch.map_w[n] - batch.z[n]


@inlined
def _albedo(texel: int, colour: Vector) -> Vector:
    full = 1 / (255 * 128)
    red, blue = np.int32(texel & 0xFFFF) * full, np.int32(texel >> 16 & 0xFFFF) * full
    green, tinted = np.int32(texel >> 32 & 0xFFFF) * full, np.int32(texel >> 48) * full
    tint = mixed((1.0, 1.0, 1.0), colour, float(tinted))
    return float(red * red * tint[0]), float(green * green * tint[1]), float(blue * blue * tint[2])


@inlined
def _polished(
    colour: Vector, gloss: float, normal: Vector, view: Vector, sunlit: float, light: Lighting
) -> Vector:
    """A colour with the sky, the ground and the sun mirrored in it."""
    head_on = max(dot(view, normal), 0.0)
    mirrored = added(scaled(normal, 2 * head_on), view, -1.0)
    surroundings = mixed(scaled(light.bounce, 0.4), light.horizon, clamped(0.4 + 3 * mirrored[2]))
    colour = mixed(colour, surroundings, gloss * (0.03 + 0.3 * (1 - head_on) ** 4))
    return added(colour, light.sun, 0.4 * gloss * sunlit * max(dot(mirrored, light.to_sun), 0.0) ** 64)


@inlined
def _illuminate(batch: Record, count: int, light: Lighting) -> None:
    """Replace each fragment's own colour with the light that reaches the camera."""
    for n in range(count):
        normal = normalised((batch.nx[n], batch.ny[n], batch.nz[n]))
        view = normalised(added(light.eye, (batch.x[n], batch.y[n], batch.z[n]), -1.0))
        facing = dot(normal, light.to_sun)
        sunlit = (1 - batch.shadow[n]) * (facing > 0)
        # The sky is brightest round the sun, which gives form to what stands in the shade.
        open_sky = (1 - 0.85 * clamped(batch.crowding[n] * (1 / CROWDING_HEIGHT))) * (1 + 0.2 * facing)
        ambient = scaled(mixed(light.bounce, light.sky, 0.5 + 0.5 * normal[2]), open_sky)
        falling = added(ambient, light.sun, sunlit * facing)
        albedo = _albedo(batch.texel[n], (batch.red[n], batch.green[n], batch.blue[n]))
        colour = albedo[0] * falling[0], albedo[1] * falling[1], albedo[2] * falling[2]
        colour = _polished(colour, batch.gloss[n], normal, view, sunlit, light)
        haze = batch.distance[n] / (batch.distance[n] + light.visibility)
        batch.red[n], batch.green[n], batch.blue[n] = mixed(colour, light.horizon, haze * haze)


@compiled_bare
def finish(batch: Record, count: int, light: Lighting, row: Field) -> None:
    """Light a batch's first fragments, and add each to its pixel."""
    _find_shadows(batch, count, light.shadows)
    _find_crowding(batch, count, light.crowding)
    _illuminate(batch, count, light)
    for n in range(count):
        row[batch.column[n], 0] += batch.coverage[n] * batch.red[n]
        row[batch.column[n], 1] += batch.coverage[n] * batch.green[n]
        row[batch.column[n], 2] += batch.coverage[n] * batch.blue[n]
