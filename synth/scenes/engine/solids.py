"""The simple solids that models are joined from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import Material, Mesh, Vector, unit
from goldseed.synth.scenes.engine.textures import Point, Span

# Corner numbers are x, y and z in binary.
_BLOCK_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_QUAD = [(0, 1, 2), (0, 2, 3)]


def block(x: Span, y: Span, z: Span, material: Material) -> Mesh:
    corners = list(product(sorted(x), sorted(y), sorted(z)))
    return Mesh.of(corners, _BLOCK_SIDES[:, _QUAD].reshape(-1, 3), material)


def patches(areas: Sequence[tuple[Span, Span]], z: float, material: Material) -> Mesh:
    """Level rectangles, each an x and a y span, seen from above only. They cast no shadow."""
    edges = np.sort(np.array(areas, dtype=float))
    x, y = edges[:, 0, [0, 1, 1, 0]], edges[:, 1, [0, 0, 1, 1]]
    corners = np.stack([x, y, np.full_like(x, z)], axis=-1).reshape(-1, 3)
    return Mesh.of(corners, (4 * np.arange(len(edges))[:, None, None] + _QUAD).reshape(-1, 3), material)


def loft(rings: ArrayLike, material: Material, *, smooth: bool = True) -> Mesh:
    """A closed skin over (rings, points, 3). The end rings must be star-shaped about their centres."""
    grid = np.asarray(rings, dtype=float)
    vertices = np.vstack([grid.reshape(-1, 3), grid[0].mean(axis=0), grid[-1].mean(axis=0)])
    here = np.arange(len(vertices) - 2).reshape(grid.shape[:2])
    along = np.roll(here, -1, axis=1)
    first, last = np.full_like(here[0], here.size), np.full_like(here[0], here.size + 1)
    strips = [
        (here[:-1], along[:-1], along[1:]),
        (here[:-1], along[1:], here[1:]),
        (first, along[0], here[0]),
        (last, here[-1], along[-1]),
    ]
    faces = np.vstack([np.stack(strip, axis=-1).reshape(-1, 3) for strip in strips])
    inside_out = np.linalg.det(vertices[faces]).sum() < 0
    return Mesh.of(vertices, faces[:, ::-1] if inside_out else faces, material, smooth=smooth)


def prism(profile: Sequence[Point], y: Span, material: Material) -> Mesh:
    """A side view of (x, z) points, drawn out along y with sharp edges."""
    return loft([[(x, end, z) for x, z in profile] for end in y], material, smooth=False)


def column(sections: Sequence[Sequence[float]], material: Material, sides: int = 10) -> Mesh:
    """A solid about the z axis. A section is (z, radius), (z, x radius, y radius) or those and an x shift."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = []
    for z, *rest in sections:
        deep, wide, ahead = (*rest, 0.0)[:3] if len(rest) > 1 else (rest[0], rest[0], 0.0)
        x, y = ahead + deep * np.cos(angles), wide * np.sin(angles)
        rings.append(np.column_stack([x, y, np.full(sides, z)]))
    return loft(rings, material)


def wrapped(mesh: Mesh, material: Material, girth: float) -> Mesh:
    """A column with a label round it: u runs round from its front, and v is z."""
    corners = mesh.vertices[mesh.faces]
    turns = np.arctan2(corners[..., 1], corners[..., 0]) / (2 * np.pi)
    turns -= np.round(turns - turns[:, 1:2])  # so that no face spans the seam
    uv = np.stack([girth * turns, corners[..., 2]], axis=-1)
    return replace(mesh, uv=uv, finish=np.zeros_like(mesh.finish), materials=(material,))


def ball(centre: Vector, radii: Vector | float, material: Material, sides: int = 10) -> Mesh:
    deep, wide, tall = np.broadcast_to(radii, 3)
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 2)[1:-1]
    sections = [(tall * np.sin(angle), deep * np.cos(angle), wide * np.cos(angle)) for angle in latitudes]
    return column([(-tall, 0.0), *sections, (tall, 0.0)], material, sides).at(*centre)


def tube(path: ArrayLike, radius: ArrayLike, material: Material, sides: int = 6) -> Mesh:
    """A pipe through points that lie in one plane, with one radius or one for each point."""
    points = np.asarray(path, dtype=float)
    along = unit(np.gradient(points, axis=0))
    across = _normal_to(along)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    circles = np.cos(angles) * across + np.sin(angles) * np.cross(along, across)[:, None]
    return loft(points[:, None] + np.reshape(radius, (-1, 1, 1)) * circles, material)


def _normal_to(directions: Floats) -> Floats:
    """Of the plane of some directions. A straight path has many, and last digits must not choose."""
    for others in (directions, np.eye(3)):
        normals = np.cross(directions[0], others)
        lengths = np.linalg.norm(normals, axis=1).round(6)
        if lengths.any():
            break
    return unit(normals[np.argmax(lengths)])


def rounded(corners: Sequence[Point], radius: float) -> Floats:
    """A closed outline with each corner eased over about `radius`."""
    points = np.asarray(corners, dtype=float)
    ends = []
    for neighbours in (np.roll(points, 1, axis=0), np.roll(points, -1, axis=0)):
        lengths = np.linalg.norm(neighbours - points, axis=1, keepdims=True)
        ends.append(points + (neighbours - points) * np.minimum(radius / lengths, 0.45))
    return np.stack([ends[0], (ends[0] + 2 * points + ends[1]) / 4, ends[1]], axis=1).reshape(-1, 2)


def hull(
    profile: Floats, half_width: float | Callable[[Floats, Floats], Floats], bevel: float, material: Material
) -> Mesh:
    """A side view of (x, z) points, widened along y with soft edges. The width may vary with x and z."""
    centre, half_size = (profile.max(axis=0) + profile.min(axis=0)) / 2, np.ptp(profile, axis=0) / 2
    quarter = [(1.0, 0.0), (0.3, 0.3), (0.0, 1.0)]  # bevels inwards from the profile, and from the side
    rings = []
    for side, steps in ((-1, quarter), (1, quarter[::-1])):
        for shrink, inset in steps:
            x, z = (centre + (profile - centre) * (1 - shrink * bevel / half_size)).T
            width = half_width(x, z) if callable(half_width) else np.full_like(x, half_width)
            rings.append(np.column_stack([x, side * (width - inset * bevel), z]))
    return loft(rings, material)
