"""The depth-buffer rasteriser that both the gold and the picture come from.

It works on homogeneous points (x w, y w, nearness w, w), so triangles that pass behind the camera need no
clipping. A sample belongs to the triangle that covers its centre, and neighbours leave no gaps.
"""

from __future__ import annotations

import math

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.compiling import compiled_bare, inlined
from goldseed.synth.scenes.engine.boxes import Window
from goldseed.synth.scenes.engine.mesh import Indices, Vector
from goldseed.synth.scenes.engine.textures import Field
from goldseed.synth.scenes.engine.vectors import dot


def project(vertices: Floats, matrix: Floats) -> Floats:
    """(n, 3) vertices as (n, 4) homogeneous points."""
    points = np.empty((len(vertices), 4))
    _project(vertices, matrix, points)
    return points


@compiled_bare
def _project(vertices: Floats, matrix: Floats, points: Floats) -> None:
    for n in range(len(vertices)):
        x, y, z = vertices[n, 0], vertices[n, 1], vertices[n, 2]
        for row in range(4):
            points[n, row] = matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]


@compiled_bare
def extent(points: Floats) -> tuple[float, float, float, float]:
    """The bounds of homogeneous points in the picture: endless if any lies behind the camera."""
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for n in range(len(points)):
        if points[n, 3] <= 0:
            return -np.inf, -np.inf, np.inf, np.inf
        x, y = points[n, 0] / points[n, 3], points[n, 1] / points[n, 3]
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return left, top, right, bottom


@inlined
def corner(points: Floats, index: int) -> Vector:
    return points[index, 0], points[index, 1], points[index, 3]


@inlined
def edge(a: Vector, b: Vector) -> Vector:
    """The line through two corners. Its dot product with (x, y, 1) is positive inside a front face."""
    return a[2] * b[1] - a[1] * b[2], a[0] * b[2] - a[2] * b[0], a[1] * b[0] - a[0] * b[1]


@inlined
def _rows(a: Vector, b: Vector, c: Vector, window: Window) -> tuple[int, int]:
    """The rows of a window that a triangle may touch."""
    left, top, right, bottom = window
    if (
        max(a[0] - left * a[2], b[0] - left * b[2], c[0] - left * c[2]) < 0
        or min(a[0] - right * a[2], b[0] - right * b[2], c[0] - right * c[2]) > 0
        or max(a[2], b[2], c[2]) <= 0
    ):
        return 0, 0
    if min(a[2], b[2], c[2]) <= 0:
        return top, bottom
    ys = a[1] / a[2], b[1] / b[2], c[1] / c[2]
    return math.ceil(max(min(ys) - 0.5, top)), math.ceil(min(max(ys) - 0.5, bottom))


@inlined
def _solved(line: Vector) -> Vector:
    """An edge as the side that is inside, and the x at which it crosses a row: a slope and an offset."""
    across = line[0] if line[0] else 1e-100  # a level edge crosses far off to one side or the other
    return across, -line[1] / across, -line[2] / across


@inlined
def _narrow(solved: Vector, y: float, start: float, stop: float) -> tuple[float, float]:
    """The part of a row's span that lies inside an edge."""
    x = solved[1] * y + solved[2]
    return (max(start, x), stop) if solved[0] > 0 else (start, min(stop, x))


@compiled_bare
def rasterise(
    points: Floats, faces: Indices, nearness: Field, seen: Indices | None, left: int, top: int
) -> None:
    """Draw front faces wherever they are nearer than what is there, and note which face that was in `seen`.

    The buffers' corner lies at (left, top) in the picture.
    """
    window = left, top, left + nearness.shape[1], top + nearness.shape[0]
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        a, b, c = corner(points, i), corner(points, j), corner(points, k)
        bc = edge(b, c)
        volume = dot(bc, a)
        if volume <= 1e-12:
            continue
        first_row, stop_row = _rows(a, b, c, window)
        if first_row >= stop_row:
            continue
        ca, ab = edge(c, a), edge(a, b)
        near = points[i, 2] / volume, points[j, 2] / volume, points[k, 2] / volume
        slope = dot(near, (bc[0], ca[0], ab[0]))
        rise, base = dot(near, (bc[1], ca[1], ab[1])), dot(near, (bc[2], ca[2], ab[2]))
        bc, ca, ab = _solved(bc), _solved(ca), _solved(ab)
        for row in range(first_row, stop_row):
            y = row + 0.5
            start, stop = _narrow(bc, y, float(left), float(window[2]))
            start, stop = _narrow(ca, y, start, stop)
            start, stop = _narrow(ab, y, start, stop)
            if start < stop:
                first, length = math.ceil(start - 0.5), math.ceil(stop - 0.5) - math.ceil(start - 0.5)
                value = slope * (first + 0.5) + rise * y + base
                _draw_span(nearness, seen, face, (row - top, first - left, length), value, slope)


@inlined
def _draw_span(
    nearness: Field, seen: Indices | None, face: int, span: tuple[int, int, int], first: float, slope: float
) -> None:
    """`span` is a row of the buffers, a column and a length."""
    # Unsigned indices spare the check for negative ones, which lets the loop be vectorised.
    row, offset = np.uint32(span[0]), np.uint32(span[1])
    for n in range(np.uint32(span[2])):
        here, column = np.float32(first) + np.float32(slope) * np.float32(n), offset + np.uint32(n)
        if here > nearness[row, column]:
            nearness[row, column] = here
            if seen is not None:
                seen[row, column] = face
