"""From the faces that each pixel sees to its colour, in linear light.

A row of the picture becomes fragments, one for each face in each pixel, and each step then runs over all of
them. Short loops over columns of numbers are what the compiler can vectorise.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import compiled_bare, inlined
from goldseed.synth.scenes.engine.illumination import Lighting, Record, finish
from goldseed.synth.scenes.engine.mesh import Indices, Vector
from goldseed.synth.scenes.engine.raster import corner, edge
from goldseed.synth.scenes.engine.textures import Field, Texels
from goldseed.synth.scenes.engine.vectors import added, dot, scaled, three

SAMPLES = 2
"""Along each side of a pixel."""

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


@inlined
def _fit(plane: Floats, lines: tuple[Vector, Vector, Vector], a: float, b: float, c: float) -> None:
    plane[0], plane[1], plane[2] = added(added(scaled(lines[0], a), lines[1], b), lines[2], c)


@compiled_bare
def _fit_face(surfaces: Surfaces, points: Floats, face: int, planes: Record) -> None:
    i, j, k = surfaces.faces[face, 0], surfaces.faces[face, 1], surfaces.faces[face, 2]
    a, b, c = corner(points, i), corner(points, j), corner(points, k)
    scale = 1 / dot(edge(b, c), a)
    lines = scaled(edge(b, c), scale), scaled(edge(c, a), scale), scaled(edge(a, b), scale)
    _fit(planes.one, lines, 1.0, 1.0, 1.0)
    for axis, (place, normal) in enumerate(
        ((planes.x, planes.nx), (planes.y, planes.ny), (planes.z, planes.nz))
    ):
        _fit(place, lines, surfaces.vertices[i, axis], surfaces.vertices[j, axis], surfaces.vertices[k, axis])
        _fit(normal, lines, surfaces.normals[i, axis], surfaces.normals[j, axis], surfaces.normals[k, axis])
    material, uv, ones = surfaces.materials[surfaces.finish[face]], surfaces.uv[face], (1.0, 1.0, 1.0)
    _fit(planes.u, lines, *scaled(added(three(uv[:, 0]), ones, -material.left), material.u_scale))
    _fit(planes.v, lines, *scaled(added(three(uv[:, 1]), ones, -material.top), -material.v_scale))
    planes.face = face


@inlined
def _footprint(one: Vector, u: Vector, v: Vector, sample: Vector) -> float:
    """How many square texels a pixel covers."""
    distance = 1 / dot(one, sample)
    du, dv = added(u, one, -dot(u, sample) * distance), added(v, one, -dot(v, sample) * distance)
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
    one, u, v = three(planes.one), three(planes.u), three(planes.v)
    start, width, height = material.start, material.width, material.height
    footprint, scale = _footprint(one, u, v, sample), 16.0
    while footprint > 2 and min(width, height) > 1:
        start, width, height = start + width * height, width >> 1, height >> 1
        footprint, scale = footprint / 4, scale / 2
    for n in run:
        sixteenths = scale * batch.distance[n]
        x, y = int(dot(u, sample) * sixteenths) - 8, int(dot(v, sample) * sixteenths) - 8
        left, right = (x >> 4) & (width - 1), ((x >> 4) + 1) & (width - 1)
        upper = start + ((y >> 4) & (height - 1)) * width
        lower = start + (((y >> 4) + 1) & (height - 1)) * width
        across, down = x & 15, (y & 15) >> 1
        above = _spread(texels, upper + left) * (16 - across) + _spread(texels, upper + right) * across
        below = _spread(texels, lower + left) * (16 - across) + _spread(texels, lower + right) * across
        batch.texel[n] = above * (8 - down) + below * down
        sample = sample[0] + SAMPLES, sample[1], 1.0


@inlined
def _interpolate(batch: Record, run: range, planes: Record, sample: Vector, material: Record) -> None:
    """Start a run of fragments that lie side by side on one face."""
    one, x, y, z = three(planes.one), three(planes.x), three(planes.y), three(planes.z)
    nx, ny, nz = three(planes.nx), three(planes.ny), three(planes.nz)
    colour, gloss = (material.red, material.green, material.blue), material.gloss
    for n in run:
        here = sample[0] + SAMPLES * np.int32(n - run.start), sample[1], 1.0
        distance = 1 / dot(one, here)
        at = scaled(here, distance)
        batch.distance[n] = distance
        batch.x[n], batch.nx[n] = dot(x, at), dot(nx, here)
        batch.y[n], batch.ny[n] = dot(y, at), dot(ny, here)
        batch.z[n], batch.nz[n] = dot(z, at), dot(nz, here)
        batch.red[n], batch.green[n], batch.blue[n] = colour
        batch.gloss[n], batch.texel[n] = gloss, _PLAIN_TINT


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
                finish(batch, count, light, picture[row])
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
    finish(batch, count, light, picture[row])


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
