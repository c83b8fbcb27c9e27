"""From the faces that each pixel sees to its colour. Light is linear here, and stored as its square root."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import Indices, Vector
from goldseed.synth.scenes.engine.raster import compiled, corner, dot, edge, inlined
from goldseed.synth.scenes.engine.textures import Field

SAMPLES = 2
"""Along each side of a pixel."""
CROWDING_HEIGHT = 1.2
"""What stands nearby keeps skylight from points up to this high."""

MATERIAL = np.dtype(
    [(name, "f8") for name in ("red", "green", "blue", "gloss", "left", "top", "u_scale", "v_scale")]
    + [(name, "i8") for name in ("start", "width", "height")]
)
"""A colour, and a texture: its corner in metres, its texels per metre, and its place among the texels."""

_ONE, _POSITION, _NORMAL, _U, _V = 0, 1, 4, 7, 8
_LONGEST_FOOTPRINT = 3.0
"""Surfaces seen aslant are filtered as if a pixel were at most this much longer than wide."""


class Surfaces(NamedTuple):
    """A whole scene in the world's frame, as `Mesh` describes it."""

    vertices: Floats
    normals: Floats
    faces: Indices
    uv: Floats
    finish: Indices
    materials: NDArray[Any]
    texels: NDArray[np.uint8]


class Lighting(NamedTuple):
    eye: Vector
    to_sun: Vector
    sun: Vector
    sky: Vector
    bounce: Vector
    horizon: Vector
    visibility: float
    shadow_matrix: Floats
    shadows: Field
    crowding_matrix: Floats
    crowding: Field


@inlined
def _mix(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@inlined
def _add(a: Vector, b: Vector, scale: float) -> Vector:
    return a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale


@inlined
def _scale(a: Vector, scale: float) -> Vector:
    return a[0] * scale, a[1] * scale, a[2] * scale


@inlined
def _row(matrix: Floats, row: int, point: Vector) -> float:
    return float(dot((matrix[row, 0], matrix[row, 1], matrix[row, 2]), point) + matrix[row, 3])


@compiled
def _fit_planes(surfaces: Surfaces, points: Floats, face: int, planes: Floats) -> None:
    """For each quantity q on a face, the plane in the picture whose value is q over the distance."""
    indices = surfaces.faces[face]
    a, b, c = corner(points, indices[0]), corner(points, indices[1]), corner(points, indices[2])
    lines = edge(b, c), edge(c, a), edge(a, b)
    volume = dot(lines[0], a)
    material = surfaces.materials[surfaces.finish[face]]
    planes[:] = 0
    for n in range(3):
        u = (surfaces.uv[face, n, 0] - material["left"]) * material["u_scale"]
        v = (material["top"] - surfaces.uv[face, n, 1]) * material["v_scale"]
        for term in range(3):
            weight = lines[n][term] / volume
            planes[_ONE, term] += weight
            planes[_U, term] += weight * u
            planes[_V, term] += weight * v
            for axis in range(3):
                planes[_POSITION + axis, term] += weight * surfaces.vertices[indices[n], axis]
                planes[_NORMAL + axis, term] += weight * surfaces.normals[indices[n], axis]


@inlined
def _value(planes: Floats, quantity: int, x: float, y: float) -> float:
    return float(planes[quantity, 0] * x + planes[quantity, 1] * y + planes[quantity, 2])


@inlined
def _vector(planes: Floats, first: int, x: float, y: float) -> Vector:
    return _value(planes, first, x, y), _value(planes, first + 1, x, y), _value(planes, first + 2, x, y)


@inlined
def _footprint(planes: Floats, u: float, v: float, distance: float) -> float:
    """How many square texels a pixel covers."""
    across = (planes[_U, 0] - u * planes[_ONE, 0]) ** 2 + (planes[_V, 0] - v * planes[_ONE, 0]) ** 2
    down = (planes[_U, 1] - u * planes[_ONE, 1]) ** 2 + (planes[_V, 1] - v * planes[_ONE, 1]) ** 2
    return float(
        max(min(across, down), max(across, down) / _LONGEST_FOOTPRINT**2) * (SAMPLES * distance) ** 2
    )


@inlined
def _albedo(material: Any, texels: NDArray[np.uint8], u: float, v: float, footprint: float) -> Vector:
    start, width, height = material["start"], material["width"], material["height"]
    while footprint > 2 and min(width, height) > 1:
        start, width, height = start + width * height, width >> 1, height >> 1
        u, v, footprint = u * 0.5, v * 0.5, footprint * 0.25
    column, row = math.floor(u - 0.5), math.floor(v - 0.5)
    right, down = u - 0.5 - column, v - 0.5 - row
    colour, tinted = (0.0, 0.0, 0.0), 0.0
    for dy in range(2):
        for dx in range(2):
            at = np.uint64(start + ((row + dy) & (height - 1)) * width + ((column + dx) & (width - 1)))
            weight = (right if dx else 1 - right) * (down if dy else 1 - down) * (1 / 255)
            colour = _add(colour, (texels[at, 0], texels[at, 1], texels[at, 2]), weight)
            tinted += weight * texels[at, 3]
    tint = _mix((1.0, 1.0, 1.0), (material["red"], material["green"], material["blue"]), tinted)
    return colour[0] ** 2 * tint[0], colour[1] ** 2 * tint[1], colour[2] ** 2 * tint[2]


@inlined
def _above(heights: Field, matrix: Floats, point: Vector, sharpness: float) -> float:
    """From 0 to 1, how far a map of heights rises above a point: 1 at 1 / `sharpness` metres."""
    w = _row(matrix, 3, point)
    nearness = 1 / w
    x, y = _row(matrix, 0, point) * nearness - 0.5, _row(matrix, 1, point) * nearness - 0.5
    if not (w > 0 and 0 <= x < heights.shape[1] - 1 and 0 <= y < heights.shape[0] - 1):
        return 0.0
    column, row, total = int(x), int(y), 0.0
    right, down = x - column, y - row
    for dy in range(2):
        for dx in range(2):
            rise = (heights[np.uint64(row + dy), np.uint64(column + dx)] * w - point[2]) * sharpness
            total += (right if dx else 1 - right) * (down if dy else 1 - down) * min(max(rise, 0.0), 1.0)
    return total


@inlined
def _lit(albedo: Vector, gloss: float, point: Vector, normal: Vector, light: Lighting) -> Vector:
    facing = dot(normal, light.to_sun)
    sunlit = 0.0
    if facing > 0:
        sunlit = 1 - _above(light.shadows, light.shadow_matrix, _add(point, normal, 0.01), 100.0)
    open_sky = 1 - 0.85 * _above(light.crowding, light.crowding_matrix, point, 1 / CROWDING_HEIGHT)
    # The sky is brightest round the sun, which gives form to what stands in the shade.
    ambient = _scale(_mix(light.bounce, light.sky, 0.5 + 0.5 * normal[2]), open_sky * (1 + 0.2 * facing))
    falling = _add(ambient, light.sun, sunlit * facing)
    colour = albedo[0] * falling[0], albedo[1] * falling[1], albedo[2] * falling[2]
    if gloss == 0:
        return colour
    view = _add(light.eye, point, -1.0)
    view = _scale(view, 1 / math.sqrt(dot(view, view)))
    head_on = max(dot(view, normal), 0.0)
    mirrored = _add(_scale(normal, 2 * head_on), view, -1.0)
    surroundings = _mix(_scale(light.bounce, 0.4), light.horizon, min(max(0.4 + 3 * mirrored[2], 0.0), 1.0))
    colour = _mix(colour, surroundings, gloss * (0.035 + 0.4 * (1 - head_on) ** 4))
    return _add(colour, light.sun, 0.7 * gloss * sunlit * max(dot(mirrored, light.to_sun), 0.0) ** 32)


@inlined
def _colour(
    planes: Floats, material: Any, texels: NDArray[np.uint8], light: Lighting, x: float, y: float
) -> Vector:
    distance = 1 / _value(planes, _ONE, x, y)
    albedo = material["red"], material["green"], material["blue"]
    if material["width"]:
        u, v = _value(planes, _U, x, y) * distance, _value(planes, _V, x, y) * distance
        albedo = _albedo(material, texels, u, v, _footprint(planes, u, v, distance))
    point, normal = _scale(_vector(planes, _POSITION, x, y), distance), _vector(planes, _NORMAL, x, y)
    normal = _scale(normal, 1 / math.sqrt(dot(normal, normal) + 1e-30))
    haze = distance / (distance + light.visibility)
    return _mix(_lit(albedo, material["gloss"], point, normal, light), light.horizon, haze * haze)


@compiled
def shade(surfaces: Surfaces, points: Floats, seen: Indices, light: Lighting, picture: Field) -> None:
    """Paint the faces that the samples see over a picture of the sky. A pixel shades each face once."""
    planes, fitted = np.empty((len(surfaces.faces), 9, 3)), np.zeros(len(surfaces.faces), np.bool_)
    for row in range(picture.shape[0]):
        for column in range(picture.shape[1]):
            y, x = SAMPLES * row, SAMPLES * column
            faces = seen[y, x], seen[y, x + 1], seen[y + 1, x], seen[y + 1, x + 1]
            total, done = (0.0, 0.0, 0.0), 0
            for sample in range(4):
                if done >> sample & 1:
                    continue
                face, count, across, down = faces[sample], 0, 0, 0
                for other in range(4):
                    if faces[other] == face:
                        done, count = done | 1 << other, count + 1
                        across, down = across + (other & 1), down + (other >> 1)
                if face < 0:
                    colour = picture[row, column, 0], picture[row, column, 1], picture[row, column, 2]
                    total = _add(total, colour, count / 4)
                    continue
                if not fitted[face]:
                    _fit_planes(surfaces, points, face, planes[face])
                    fitted[face] = True
                material = surfaces.materials[surfaces.finish[face]]
                at_x, at_y = x + 0.5 + across / count, y + 0.5 + down / count
                total = _add(
                    total, _colour(planes[face], material, surfaces.texels, light, at_x, at_y), count / 4
                )
            for channel in range(3):
                picture[row, column, channel] = total[channel]
