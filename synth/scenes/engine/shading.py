"""From the faces that each pixel sees to its colour, in linear light.

A row of the picture becomes fragments, one for each face in each pixel, and each step then runs over all of
them. Short loops over columns of numbers are what the compiler can vectorise.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import compiled_bare, inlined
from goldseed.synth.scenes.engine.mesh import Indices, Vector
from goldseed.synth.scenes.engine.raster import corner, dot, edge
from goldseed.synth.scenes.engine.textures import Field, Texels

Record: TypeAlias = Any
"""One element of a structured array."""

SAMPLES = 2
"""Along each side of a pixel."""
CROWDING_HEIGHT = 1.2
"""What stands nearby keeps skylight from points up to this high."""

MATERIAL = np.dtype(
    [(name, "f8") for name in ("red", "green", "blue", "gloss", "left", "top", "u_scale", "v_scale")]
    + [(name, "i8") for name in ("start", "width", "height")]
)
"""A colour, and a texture: its corner in metres, its texels per metre, and its place among the texels."""

_BATCH, _LONGEST_RUN, _REMEMBERED_FACES = 200, 32, 1024
_MEASURES = "x y z nx ny nz distance red green blue gloss coverage shadow crowding map_x map_y map_w"
_FRAGMENTS = np.dtype(
    [(name, "f8", _BATCH) for name in _MEASURES.split()] + [("column", "u8", _BATCH), ("texel", "i8", _BATCH)]
)
_FACE = np.dtype(
    [(name, "f8", 3) for name in ("one", "x", "y", "z", "nx", "ny", "nz", "u", "v")] + [("face", "i8")]
)
"""For each quantity on a face, the plane over the picture whose value is that quantity over the distance."""

_LONGEST_FOOTPRINT = 3.0
"""Surfaces seen aslant are filtered as if a pixel were at most this much longer than wide."""
_LANES = 0x00FF_00FF_00FF_00FF
_PLAIN_TINT = _LANES * 128
"""Texels are blended as one integer, with 16 bits each for red, blue, green and tint. Weights sum to 128."""


class Surfaces(NamedTuple):
    """A whole scene in the world's frame, as `Mesh` describes it."""

    vertices: Floats
    normals: Floats
    faces: Indices
    uv: Floats
    finish: Indices
    materials: NDArray[Any]
    texels: Texels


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
def _scale(a: Vector, scale: float) -> Vector:
    return a[0] * scale, a[1] * scale, a[2] * scale


@inlined
def _add(a: Vector, b: Vector, scale: float) -> Vector:
    return a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale


@inlined
def _mix(a: Vector, b: Vector, share: float) -> Vector:
    return _add(a, _add(b, a, -1.0), share)


@inlined
def _clamp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inlined
def _three(values: Floats) -> Vector:
    return values[0], values[1], values[2]


@inlined
def _fit(plane: Floats, lines: tuple[Vector, Vector, Vector], a: float, b: float, c: float) -> None:
    plane[0], plane[1], plane[2] = _add(_add(_scale(lines[0], a), lines[1], b), lines[2], c)


@compiled_bare
def _fit_face(surfaces: Surfaces, points: Floats, face: int, planes: Record) -> None:
    i, j, k = surfaces.faces[face, 0], surfaces.faces[face, 1], surfaces.faces[face, 2]
    a, b, c = corner(points, i), corner(points, j), corner(points, k)
    scale = 1 / dot(edge(b, c), a)
    lines = _scale(edge(b, c), scale), _scale(edge(c, a), scale), _scale(edge(a, b), scale)
    _fit(planes.one, lines, 1.0, 1.0, 1.0)
    for axis, (place, normal) in enumerate(
        ((planes.x, planes.nx), (planes.y, planes.ny), (planes.z, planes.nz))
    ):
        _fit(place, lines, surfaces.vertices[i, axis], surfaces.vertices[j, axis], surfaces.vertices[k, axis])
        _fit(normal, lines, surfaces.normals[i, axis], surfaces.normals[j, axis], surfaces.normals[k, axis])
    material, uv, ones = surfaces.materials[surfaces.finish[face]], surfaces.uv[face], (1.0, 1.0, 1.0)
    _fit(planes.u, lines, *_scale(_add(_three(uv[:, 0]), ones, -material.left), material.u_scale))
    _fit(planes.v, lines, *_scale(_add(_three(uv[:, 1]), ones, -material.top), -material.v_scale))
    planes.face = face


@inlined
def _footprint(one: Vector, u: Vector, v: Vector, sample: Vector) -> float:
    """How many square texels a pixel covers."""
    distance = 1 / dot(one, sample)
    du, dv = _add(u, one, -dot(u, sample) * distance), _add(v, one, -dot(v, sample) * distance)
    across, down = du[0] ** 2 + dv[0] ** 2, du[1] ** 2 + dv[1] ** 2
    return max(min(across, down), max(across, down) / _LONGEST_FOOTPRINT**2) * (SAMPLES * distance) ** 2


@inlined
def _spread(texels: Texels, index: int) -> int:
    texel = np.int64(texels[np.uint64(index)])
    return (texel | texel << 24) & _LANES  # type: ignore[return-value]


@inlined
def _look_up(
    batch: Record, run: range, planes: Record, sample: Vector, material: Record, texels: Texels
) -> None:
    """Filter a texture for a run of fragments, from the halving of it that suits the first."""
    one, u, v = _three(planes.one), _three(planes.u), _three(planes.v)
    start, width, height = material.start, material.width, material.height
    footprint, scale = _footprint(one, u, v, sample), 16.0
    while footprint > 2 and min(width, height) > 1:
        start, width, height = start + width * height, width >> 1, height >> 1
        footprint, scale = footprint / 4, scale / 2
    for n in run:
        sixteenths = scale * batch.distance[n]
        x, y = int(dot(u, sample) * sixteenths) - 8, int(dot(v, sample) * sixteenths) - 8
        left, right = (x >> 4) & (width - 1), ((x >> 4) + 1) & (width - 1)
        upper, lower = (
            start + ((y >> 4) & (height - 1)) * width,
            start + (((y >> 4) + 1) & (height - 1)) * width,
        )
        across, down = x & 15, (y & 15) >> 1
        above = _spread(texels, upper + left) * (16 - across) + _spread(texels, upper + right) * across
        below = _spread(texels, lower + left) * (16 - across) + _spread(texels, lower + right) * across
        batch.texel[n] = above * (8 - down) + below * down
        sample = sample[0] + SAMPLES, sample[1], 1.0


@inlined
def _interpolate(batch: Record, run: range, planes: Record, sample: Vector, material: Record) -> None:
    """Start a run of fragments that lie side by side on one face."""
    one, x, y, z = _three(planes.one), _three(planes.x), _three(planes.y), _three(planes.z)
    nx, ny, nz = _three(planes.nx), _three(planes.ny), _three(planes.nz)
    colour, gloss = (material.red, material.green, material.blue), material.gloss
    for n in run:
        here = sample[0] + SAMPLES * np.int32(n - run.start), sample[1], 1.0
        distance = 1 / dot(one, here)
        at = _scale(here, distance)
        batch.distance[n] = distance
        batch.x[n], batch.nx[n] = dot(x, at), dot(nx, here)
        batch.y[n], batch.ny[n] = dot(y, at), dot(ny, here)
        batch.z[n], batch.nz[n] = dot(z, at), dot(nz, here)
        batch.red[n], batch.green[n], batch.blue[n] = colour
        batch.gloss[n], batch.texel[n] = gloss, _PLAIN_TINT


@inlined
def _onto_map(batch: Record, count: int, chart: HeightMap) -> None:
    """Find each fragment's place on a map. One that lies off it gets a w of 0, and so nothing above it."""
    matrix, last = chart.matrix, len(chart.heights) - 1.001
    across, down, depth = _three(matrix[0]), _three(matrix[1]), _three(matrix[3])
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
    tint = _mix((1.0, 1.0, 1.0), colour, float(tinted))
    return float(red * red * tint[0]), float(green * green * tint[1]), float(blue * blue * tint[2])


@inlined
def _unit(a: Vector) -> Vector:
    return _scale(a, 1 / math.sqrt(dot(a, a) + 1e-30))


@inlined
def _polished(
    colour: Vector, gloss: float, normal: Vector, view: Vector, sunlit: float, light: Lighting
) -> Vector:
    """A colour with the sky, the ground and the sun mirrored in it."""
    head_on = max(dot(view, normal), 0.0)
    mirrored = _add(_scale(normal, 2 * head_on), view, -1.0)
    surroundings = _mix(_scale(light.bounce, 0.4), light.horizon, _clamp(0.4 + 3 * mirrored[2]))
    colour = _mix(colour, surroundings, gloss * (0.03 + 0.3 * (1 - head_on) ** 4))
    return _add(colour, light.sun, 0.4 * gloss * sunlit * max(dot(mirrored, light.to_sun), 0.0) ** 64)


@inlined
def _illuminate(batch: Record, count: int, light: Lighting) -> None:
    """Replace each fragment's own colour with the light that reaches the camera."""
    for n in range(count):
        normal = _unit((batch.nx[n], batch.ny[n], batch.nz[n]))
        view = _unit(_add(light.eye, (batch.x[n], batch.y[n], batch.z[n]), -1.0))
        facing = dot(normal, light.to_sun)
        sunlit = (1 - batch.shadow[n]) * (facing > 0)
        # The sky is brightest round the sun, which gives form to what stands in the shade.
        open_sky = (1 - 0.85 * _clamp(batch.crowding[n] * (1 / CROWDING_HEIGHT))) * (1 + 0.2 * facing)
        ambient = _scale(_mix(light.bounce, light.sky, 0.5 + 0.5 * normal[2]), open_sky)
        falling = _add(ambient, light.sun, sunlit * facing)
        albedo = _albedo(batch.texel[n], (batch.red[n], batch.green[n], batch.blue[n]))
        colour = albedo[0] * falling[0], albedo[1] * falling[1], albedo[2] * falling[2]
        colour = _polished(colour, batch.gloss[n], normal, view, sunlit, light)
        haze = batch.distance[n] / (batch.distance[n] + light.visibility)
        batch.red[n], batch.green[n], batch.blue[n] = _mix(colour, light.horizon, haze * haze)


@compiled_bare
def _finish(batch: Record, count: int, light: Lighting, row: Field) -> None:
    _find_shadows(batch, count, light.shadows)
    _find_crowding(batch, count, light.crowding)
    _illuminate(batch, count, light)
    for n in range(count):
        row[batch.column[n], 0] += batch.coverage[n] * batch.red[n]
        row[batch.column[n], 1] += batch.coverage[n] * batch.green[n]
        row[batch.column[n], 2] += batch.coverage[n] * batch.blue[n]


@inlined
def _samples(seen: Indices, row: int, column: int) -> tuple[int, int, int, int]:
    upper, lower = np.uint32(2 * row), np.uint32(2 * row + 1)
    left, right = np.uint32(2 * column), np.uint32(2 * column + 1)
    return seen[upper, left], seen[upper, right], seen[lower, left], seen[lower, right]


@inlined
def _share(faces: tuple[int, int, int, int], face: int) -> tuple[int, int, float, float]:
    """Of a pixel's samples that see a face: the first, their number, and their middle within the pixel."""
    a, b, c, d = faces[0] == face, faces[1] == face, faces[2] == face, faces[3] == face
    count = a + b + c + d
    return 0 if a else 1 if b else 2 if c else 3, count, 0.5 + (b + d) / count, 0.5 + (c + d) / count


@compiled_bare
def _shade_row(
    surfaces: Surfaces, points: Floats, seen: Indices, light: Lighting, picture: Field, row: int,
    batch: Record, remembered: NDArray[Any],
) -> None:  # fmt: skip
    column, count, width = 0, 0, picture.shape[1]
    while column < width:
        faces, length = _samples(seen, row, column), 1
        while length < min(_LONGEST_RUN, width - column) and _samples(seen, row, column + length) == faces:
            length += 1
        sky = ((faces[0] < 0) + (faces[1] < 0) + (faces[2] < 0) + (faces[3] < 0)) / 4
        for n in range(column, column + length):
            for channel in range(3):
                picture[row, n, channel] *= sky
        for index, face in enumerate(faces):
            first, covered, x, y = _share(faces, face)
            if face < 0 or first != index:
                continue
            if count + length > _BATCH:
                _finish(batch, count, light, picture[row])
                count = 0
            planes, material = remembered[face % _REMEMBERED_FACES], surfaces.materials[surfaces.finish[face]]
            if planes.face != face:
                _fit_face(surfaces, points, face, planes)
            run = range(np.uint32(count), np.uint32(count + length))
            sample = SAMPLES * column + x, SAMPLES * row + y, 1.0
            _interpolate(batch, run, planes, sample, material)
            if material.width:
                _look_up(batch, run, planes, sample, material, surfaces.texels)
            for n in run:
                batch.column[n], batch.coverage[n] = column + n - count, covered / 4
            count += length
        column += length
    _finish(batch, count, light, picture[row])


@compiled_bare
def _shade(
    surfaces: Surfaces, points: Floats, seen: Indices, light: Lighting, picture: Field,
    batches: NDArray[Any], remembered: NDArray[Any],
) -> None:  # fmt: skip
    for row in range(len(picture)):
        _shade_row(surfaces, points, seen, light, picture, row, batches[0], remembered)


def shade(surfaces: Surfaces, points: Floats, seen: Indices, light: Lighting, picture: Field) -> None:
    """Paint the faces that the samples see over a picture of the sky."""
    remembered = np.empty(_REMEMBERED_FACES, _FACE)
    remembered["face"] = -1
    _shade(surfaces, points, seen, light, picture, np.empty(1, _FRAGMENTS), remembered)
