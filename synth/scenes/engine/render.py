"""A scene, and the picture of it."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from goldseed.gold.geometry import Floats
from goldseed.gold.source import Rgb
from goldseed.synth.scenes.engine.camera import Camera, Size
from goldseed.synth.scenes.engine.illumination import CROWDING_HEIGHT, HeightMap, Lighting
from goldseed.synth.scenes.engine.light import Light
from goldseed.synth.scenes.engine.mesh import Indices, Thing, Vector, apply, turn, unit
from goldseed.synth.scenes.engine.raster import project, rasterise
from goldseed.synth.scenes.engine.shading import MATERIAL, SAMPLES, Surfaces, shade
from goldseed.synth.scenes.engine.textures import Atlas, Field, Texture, noise

_SHADOW_TEXELS_PER_PIXEL = 1.5
_CROWDING_TEXELS = 384
_OVERHEAD = 4.0
"""Treetops and whatever else is higher leave the ground below open."""
_GRAIN_LEVELS, _LENS_BLUR = 1.6, 0.42
_WELL_LIT, _MOST_BRIGHTENING = 0.25, 1.25
"""A picture whose mean light is less is brightened, as a camera would, so that shade hides nothing."""
_WHITE_LEVEL = 205
"""Below 255, to leave the tone curve room for what is brighter than white."""
_TONE_CURVE = np.interp(range(256), (0, 40, 160, 205, 255), (0, 46, 203, 238, 255)).astype(np.uint8)


@dataclass(frozen=True)
class Scene:
    camera: Camera
    things: Sequence[Thing]
    light: Light
    reach: float = 90.0
    """How far from the camera shadows are drawn."""
    film: int = 0
    """Chooses the grain and the clouds."""

    def render(self) -> Rgb:
        width, height = self.camera.size
        surfaces = _gather(self.things)
        points = project(surfaces.vertices, np.diag([SAMPLES, SAMPLES, 1, 1]) @ self.camera.matrix)
        nearness = _filled("nearness", (SAMPLES * height, SAMPLES * width), np.float32, 0)
        seen = _filled("seen", nearness.shape, np.int32, -1)
        rasterise(points, surfaces.faces, nearness, seen, 0, 0)
        picture = _sky(self.camera, self.light, self.film)
        shade(surfaces, points, seen, self._lighting(surfaces), picture)
        return _develop(picture, self.film)

    def _lighting(self, surfaces: Surfaces) -> Lighting:
        light, ground = self.light, _ground_in_view(self.camera, self.reach)
        texels = round(_SHADOW_TEXELS_PER_PIXEL * max(self.camera.size))
        # Shadows are cast by the faces that look away from the sun, so that lit ones never shade themselves.
        from_sun = _map_matrix(ground, texels, light.to_sun)
        shadows = _heights("shadows", surfaces.vertices, surfaces.faces, from_sun, texels)
        from_above = _map_matrix(ground[::-1], _CROWDING_TEXELS, (0, 0, 1))
        crowding = _crowding(surfaces, from_above)
        eye, sun, sky, bounce, horizon = (
            (float(x), float(y), float(z))
            for x, y, z in (self.camera.position, light.sun, light.sky, light.bounce, light.horizon)
        )
        maps = HeightMap(from_sun, shadows), HeightMap(from_above, crowding)
        return Lighting(eye, light.to_sun, sun, sky, bounce, horizon, float(light.visibility), *maps)


@lru_cache(maxsize=40)
def _buffer(purpose: str, shape: tuple[int, ...], dtype: type, thread: int) -> NDArray[Any]:
    """Memory that a thread uses for picture after picture. Fresh pages cost as much as drawing on them."""
    return np.empty(shape, dtype)


def _filled(purpose: str, shape: tuple[int, ...], dtype: type, value: int) -> NDArray[Any]:
    buffer = _buffer(purpose, shape, dtype, threading.get_ident())
    buffer.fill(value)
    return buffer


@lru_cache(maxsize=4096)
def _linear(colour: str) -> tuple[float, ...]:
    return tuple((level / 255) ** 2 for level in ImageColor.getrgb(colour))


@cache
def _atlas() -> Atlas:
    return Atlas()


def _gather(things: Sequence[Thing]) -> Surfaces:
    """Everything in one set of arrays."""
    textures = {material.texture for thing in things for material in thing.mesh.materials if material.texture}
    texels, starts = _atlas().holding(textures)
    places = {texture: _place(texture, start) for texture, start in starts.items()}
    materials: list[tuple[float, ...]] = []
    faces, finish, vertex_count = [], [], 0
    for thing in things:
        faces.append(thing.mesh.faces + vertex_count)
        finish.append(thing.mesh.finish + len(materials))
        vertex_count += len(thing.mesh.vertices)
        for material in thing.mesh.materials:
            place = places[material.texture] if material.texture else (0,) * 7
            colour = thing.colours.get(material.name, material.colour)
            materials.append((*_linear(colour), material.gloss, *place))
    return Surfaces(
        np.concatenate([apply(thing.pose, thing.mesh.vertices) for thing in things]),
        np.concatenate([thing.mesh.normals @ thing.pose[:3, :3].T for thing in things]),
        np.concatenate(faces),
        np.concatenate([thing.mesh.uv for thing in things]),
        np.concatenate(finish),
        np.array(materials, MATERIAL),
        texels,
    )


def _place(texture: Texture, start: int) -> tuple[float, ...]:
    (left, right), (bottom, top), (width, height) = texture.u, texture.v, texture.size
    return left, top, width / (right - left), height / (top - bottom), start, width, height


def _ground_in_view(camera: Camera, reach: float) -> Floats:
    """The corners of a trapezium that holds the ground in view, with room for the shadows of walls."""
    (width, height), margin = camera.size, reach / 8
    turned = turn("z", camera.heading)[:2, :2]
    right_edge = (camera.ground([(width, height), (width, 0)], reach) - camera.position[:2]) @ turned
    (near_x, near_y), (far_x, far_y) = right_edge
    near_x, near_y = near_x + margin, min(near_y, 0) - margin / 2
    far_x, far_y = far_x + margin, far_y + margin
    corners = np.array([(-near_x, near_y), (near_x, near_y), (far_x, far_y), (-far_x, far_y)])
    return np.asarray(corners @ turned.T + camera.position[:2])


def _map_matrix(ground: Floats, texels: int, direction: Vector) -> Floats:
    """Slides points along a direction onto the ground, and stretches four corners of that over a square.

    Near ground gets more texels than far. Anticlockwise corners show back faces, and clockwise ones front.
    """
    square = texels * np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    stretch = cv2.getPerspectiveTransform(ground.astype(np.float32), square)
    stretch /= stretch[2] @ (*ground[0], 1)
    x, y, z = direction
    across, down, w = stretch @ np.array([[1, 0, -x / z, 0], [0, 1, -y / z, 0], [0, 0, 0, 1]])
    return np.array([across, down, (0, 0, 1, 0), w])


def _heights(purpose: str, vertices: Floats, faces: Indices, matrix: Floats, texels: int) -> Field:
    """The greatest height at each texel of a map, divided by the map's w there."""
    heights = _filled(purpose, (texels, texels), np.float32, 0)
    rasterise(project(vertices, matrix), faces, heights, None, 0, 0)
    return heights


def _crowding(surfaces: Surfaces, matrix: Floats) -> Field:
    """A blurred map of how high things stand, which darkens the ground beneath and beside them."""
    low = surfaces.vertices.copy()
    np.minimum(low[:, 2], CROWDING_HEIGHT, out=low[:, 2])
    grounded = surfaces.faces[surfaces.vertices[surfaces.faces[:, 0], 2] < _OVERHEAD]
    heights = _heights("crowding", low, grounded, matrix, _CROWDING_TEXELS)
    return np.asarray(cv2.GaussianBlur(heights, (0, 0), 1.6))


@cache
def _clouds() -> Field:
    return np.asarray(cv2.GaussianBlur(noise(np.random.default_rng(0), (256, 256), 90), (0, 0), 1))


def _sky(camera: Camera, light: Light, film: int) -> Field:
    width, height = camera.size
    rays = unit(camera.rays(np.stack(np.meshgrid(np.linspace(0, width, 64), np.linspace(0, height, 48)), -1)))
    up = np.maximum(rays[..., 2:], 0)
    overhead = (50 * rays[..., :2] / (up + 0.2) + film % 256).astype(np.float32)
    density = cv2.remap(_clouds(), overhead, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)[..., None]
    cover = np.clip(0.6 * density + 3 * light.cloud - 1.1, 0, 1)
    clear = light.horizon + np.subtract(light.zenith, light.horizon) * np.minimum(3 * up, 1)
    cloud = (np.add(light.horizon, max(light.horizon)) / 2) * (1.08 - 0.05 * density)
    picture = _buffer("picture", (height, width, 3), np.float32, threading.get_ident())
    return np.asarray(cv2.resize((clear + (cloud - clear) * cover).astype(np.float32), camera.size, picture))


@lru_cache(maxsize=4)
def _grain(size: Size) -> Field:
    """Sensor noise, with spare rows so that each picture can take another part."""
    levels = np.random.default_rng(0).normal(0, _GRAIN_LEVELS, (size[1] + 256, size[0], 1))
    return np.repeat(levels.astype(np.float32), 3, axis=2)


def _develop(picture: Field, film: int) -> Rgb:
    """What a camera makes of light: grain, highlights that roll off, and a little softness."""
    height, width = picture.shape[:2]
    grain = _grain((width, height))[film % 256 :][:height]
    exposure = np.clip(math.sqrt(_WELL_LIT / picture[::8, ::8].mean()), 1, _MOST_BRIGHTENING)
    encoded = cv2.sqrt(picture, picture)
    levels = cv2.addWeighted(encoded, _WHITE_LEVEL * exposure, grain, 1, 0, dtype=cv2.CV_8U)
    return np.asarray(cv2.GaussianBlur(cv2.LUT(levels, _TONE_CURVE), (3, 3), _LENS_BLUR))
