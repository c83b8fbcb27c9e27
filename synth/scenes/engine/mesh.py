"""Triangle meshes, their materials, and things: meshes that stand somewhere."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goldseed.gold.geometry import Bounds, Floats
from goldseed.synth.scenes.engine.textures import Texture

Vector: TypeAlias = tuple[float, float, float]
Indices: TypeAlias = NDArray[np.int32]

_KERB_HEIGHT, _HEAD_HEIGHT = 0.25, 2.2


@dataclass(frozen=True, eq=False)
class Material:
    colour: str = "white"
    texture: Texture | None = None
    gloss: float = 0.0
    """From 0, matt, to 1, polished."""
    name: str = ""
    """What a thing calls it, to give it another colour."""


class Side(NamedTuple):
    """A view of a model: where it is seen from, and the model's directions for a texture's u and v."""

    normal: Vector
    u: Vector
    v: Vector = (0, 0, 1)


FRONT, BACK = Side((1, 0, 0), (0, 1, 0)), Side((-1, 0, 0), (0, -1, 0))
LEFT, RIGHT = Side((0, 1, 0), (-1, 0, 0)), Side((0, -1, 0), (1, 0, 0))
TOP = Side((0, 0, 1), (1, 0, 0), (0, 1, 0))
FLANKS = (RIGHT, Side(LEFT.normal, RIGHT.u))
"""Both sides, with u running forwards on each, so that one is the mirror image of the other."""
_WRAPPING = np.array([FRONT, BACK, LEFT, RIGHT, TOP], dtype=float)


def shift(x: float = 0.0, y: float = 0.0, z: float = 0.0, heading: float = 0.0, scale: float = 1.0) -> Floats:
    """The 4 x 4 transform that scales, turns anticlockwise as seen from above, and then moves."""
    cos, sin = scale * math.cos(math.radians(heading)), scale * math.sin(math.radians(heading))
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, scale, z], [0, 0, 0, 1]])


def turn(axis: str, angle: float) -> Floats:
    """The 4 x 4 transform that turns about x, y or z by the right-hand rule."""
    first, second = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    matrix = np.eye(4)
    matrix[first, first] = matrix[second, second] = math.cos(math.radians(angle))
    matrix[second, first] = math.sin(math.radians(angle))
    matrix[first, second] = -matrix[second, first]
    return matrix


def apply(transform: Floats, points: ArrayLike) -> Floats:
    return np.asarray(np.asarray(points) @ transform[:3, :3].T + transform[:3, 3])


def unit(vectors: ArrayLike) -> Floats:
    array = np.asarray(vectors, dtype=float)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12))


def _area_vectors(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).astype(float, copy=False)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, seen only from the side on which their corners run anticlockwise."""

    vertices: Floats
    normals: Floats
    faces: Indices
    uv: Floats
    """(faces, 3, 2): where each corner lies on its texture, in metres."""
    finish: Indices
    """For each face, the index of its material."""
    materials: tuple[Material, ...]

    @classmethod
    def of(cls, vertices: ArrayLike, faces: ArrayLike, material: Material, *, smooth: bool = False) -> Mesh:
        """A mesh in one material, whose texture is projected onto each face from the nearest side."""
        points, triangles = np.asarray(vertices, dtype=float), np.asarray(faces, dtype=np.int32)
        corners = points[triangles]
        areas = _area_vectors(corners)
        nearness = (unit(areas) @ _WRAPPING[:, 0].T).round(6)  # so that 45 degrees is always a tie
        sides = _WRAPPING[np.argmax(nearness, axis=1)]
        uv = corners @ sides[:, 1:].transpose(0, 2, 1)
        if smooth:
            normals = np.zeros_like(points)
            np.add.at(normals, triangles, areas[:, None])
        else:
            points, normals = corners.reshape(-1, 3), np.repeat(areas, 3, axis=0)
            triangles = np.arange(len(points), dtype=np.int32).reshape(-1, 3)
        return cls(points, unit(normals), triangles, uv, np.zeros(len(triangles), np.int32), (material,))

    @classmethod
    def join(cls, meshes: Iterable[Mesh]) -> Mesh:
        parts = list(meshes)
        materials = tuple(dict.fromkeys(material for part in parts for material in part.materials))
        index = {material: number for number, material in enumerate(materials)}
        starts = np.cumsum([0, *(len(part.vertices) for part in parts)]).tolist()
        return cls(
            np.concatenate([part.vertices for part in parts]),
            np.concatenate([part.normals for part in parts]),
            np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.uv for part in parts]),
            np.concatenate([np.array([index[m] for m in p.materials], np.int32)[p.finish] for p in parts]),
            materials,
        )

    def moved(self, transform: Floats) -> Mesh:
        """The mesh under a transform that does not mirror it. Its textures move with it."""
        normals = self.normals @ transform[:3, :3].T
        return replace(self, vertices=apply(transform, self.vertices), normals=normals)

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0, heading: float = 0.0) -> Mesh:
        return self.moved(shift(x, y, z, heading))

    def decal(self, material: Material, *sides: Side, within: float = 50.0) -> Mesh:
        """The mesh with a material projected onto the faces that look to within an angle of some sides."""
        corners = self.vertices[self.faces]
        normals = unit(_area_vectors(corners))
        uv, finish = self.uv.copy(), self.finish.copy()
        for side in sides:
            facing = normals @ side.normal > math.cos(math.radians(within))
            uv[facing] = corners[facing] @ np.transpose([side.u, side.v])
            finish[facing] = len(self.materials)
        return replace(self, uv=uv, finish=finish, materials=(*self.materials, material))

    @cached_property
    def footprint(self) -> Sequence[tuple[float, float]]:
        """The corners of the ground that it keeps others off. Paving and what hangs overhead take none."""
        heights = self.vertices[:, 2]
        low = self.vertices[heights < _HEAD_HEIGHT, :2]
        if not len(low) or heights.max() < _KERB_HEIGHT:
            return ()
        (x0, y0), (x1, y1) = low.min(axis=0).tolist(), low.max(axis=0).tolist()
        return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


@dataclass(frozen=True, eq=False)
class Thing:
    """A mesh in its place in the world, with its own colours for the materials that have names."""

    mesh: Mesh
    pose: Floats = field(default_factory=shift)
    colours: Mapping[str, str] = field(default_factory=dict)
    kind: str = ""
    """What a piece of scenery is, for scenes that give it gold."""

    @cached_property
    def footprint(self) -> Bounds | None:
        (xx, xy, _, x), (yx, yy, _, y) = self.pose[:2].tolist()
        xs = [x + xx * u + xy * v for u, v in self.mesh.footprint]
        ys = [y + yx * u + yy * v for u, v in self.mesh.footprint]
        return (min(xs), min(ys), max(xs), max(ys)) if xs else None
