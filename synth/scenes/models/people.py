"""Jointed figures: bodies, clothes, poses, and where their COCO keypoints are."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.synth.scenes.engine.mesh import FRONT, Indices, Material, Mesh, Vector, apply, shift, turn
from goldseed.synth.scenes.engine.solids import ball, column
from goldseed.synth.scenes.engine.textures import Canvas, Tint, about, divide, texture

_THIGH, _SHIN, _UPPER_ARM, _FOREARM = 0.43, 0.41, 0.29, 0.25
_HIP_HALF_WIDTH, _SHOULDER_HALF_WIDTH = 0.092, 0.185
_SHOULDER_HEIGHT, _NECK_HEIGHT = 0.49, 0.57  # above the hips
_SKULL, _SKULL_RADII = (0.012, 0.0, 0.13), (0.1, 0.083, 0.118)  # from the neck
_EYE_HEIGHT, _EYE_HALF_SPACING = 0.142, 0.034
_SIDES = {"left": 1, "right": -1}


class Landmark(NamedTuple):
    """A keypoint's place on a bone, and how deep it may lie under the figure's surface and count as seen."""

    bone: str
    offset: Vector = (0, 0, 0)
    depth: float = 0.1


def _pair(name: str, bone: str, offset: Vector = (0, 0, 0), depth: float = 0.1) -> dict[str, Landmark]:
    x, y, z = offset
    return {
        f"{side}_{name}": Landmark(bone.format(side), (x, sign * y, z), depth)
        for side, sign in _SIDES.items()
    }


LANDMARKS = {
    "nose": Landmark("head", (0.118, 0, 0.115), 0.035),
    **_pair("eye", "head", (0.102, _EYE_HALF_SPACING, _EYE_HEIGHT), 0.03),
    **_pair("ear", "head", (0.005, 0.09, 0.125), 0.04),
    **_pair("shoulder", "{}_upper_arm", depth=0.14),
    **_pair("elbow", "{}_forearm"),
    **_pair("wrist", "{}_forearm", (0, 0, -_FOREARM)),
    **_pair("hip", "{}_thigh", depth=0.17),
    **_pair("knee", "{}_shin", depth=0.12),
    **_pair("ankle", "{}_foot", depth=0.12),
}
"""In COCO's order."""


class Limb(NamedTuple):
    """Angles from hanging straight: forwards, out to the side, at the elbow or knee, and twisted outwards."""

    swing: float = 0.0
    spread: float = 4.0
    bend: float = 0.0
    twist: float = 0.0


class Pose(NamedTuple):
    left_arm: Limb = Limb(0, 8, 12)
    right_arm: Limb = Limb(0, 8, 12)
    left_leg: Limb = Limb()
    right_leg: Limb = Limb()
    lean: float = 0.0
    """Forwards from the hips."""
    tilt: float = 0.0
    """To the right."""
    glance: float = 0.0
    """To the left."""


STRIDE = 1.35
"""The ground covered by two steps."""


def walking(phase: float) -> Pose:
    """A moment of a walk, which repeats as the phase runs from 0 to 1."""
    arms, legs = [], []
    for angle in (math.tau * phase, math.tau * phase + math.pi):
        forward, lifted = math.sin(angle), max(math.cos(angle + 0.5), 0)
        arms.append(Limb(-22 * forward, 8, 22 - 10 * forward))
        legs.append(Limb(7 + 22 * forward, 2, 8 + 48 * lifted**2))
    return Pose(arms[0], arms[1], legs[0], legs[1], lean=3)


@dataclass(frozen=True)
class Outfit:
    """The cut of a figure. Its colours are "skin", "hair", "top", "bottom", "shoes" and "extra"."""

    top: Literal["vest", "t-shirt", "stripes", "jacket"] = "t-shirt"
    bottom: Literal["trousers", "shorts", "skirt"] = "trousers"
    hair: Literal["short", "long", "cap"] = "short"
    backpack: bool = False
    sides: int = 8
    """How many facets go round a limb."""


@texture((-0.1, 0.1), (0, 0.26), 128)
def _face(canvas: Canvas) -> None:
    for u in (-_EYE_HALF_SPACING, _EYE_HALF_SPACING):
        canvas.oval(about(u, 0.032), about(_EYE_HEIGHT, 0.016), "#f0ece6")
        canvas.disc((u, _EYE_HEIGHT), 0.0085, "#2a1d16")
        brow = _EYE_HEIGHT + 0.021
        canvas.line([(u - 0.016, brow), (u, brow + 0.005), (u + 0.016, brow)], Tint(0.5), 0.005)
    canvas.line([(-0.024, 0.08), (-0.01, 0.072), (0.01, 0.072), (0.024, 0.08)], "#8c3f38", 0.007)


@texture((0, 0.6), (0, 0.6), 64)
def _creases(canvas: Canvas) -> None:
    canvas.fill(Tint(0.92))
    canvas.mottle(0.1, 0.045, stretch=3)


@texture((0, 0.3), (0, 0.3), 32)
def _stripes(canvas: Canvas) -> None:
    for stripe in divide(canvas.v, 2, 0.085):
        canvas.box(canvas.u, stripe, "#ecebe6")


@texture((-0.3, 0.3), (-0.2, 0.7), 64)
def _open_jacket(canvas: Canvas) -> None:
    canvas.fill(Tint(0.92))
    canvas.polygon([(-0.025, -0.2), (0.025, -0.2), (0.06, 0.6), (-0.06, 0.6)], "#dcdad4")


_SKIN, _HAIR = Material(gloss=0.15, name="skin"), Material(texture=_creases, gloss=0.15, name="hair")
_TOP, _BOTTOM = Material(texture=_creases, name="top"), Material(texture=_creases, name="bottom")
_STRIPES, _JACKET = Material(texture=_stripes, name="top"), Material(texture=_open_jacket, name="top")
_FACE, _SHOES, _EXTRA = replace(_SKIN, texture=_face), Material(name="shoes"), Material(name="extra")


@cache
def _segment(length: float, radii: tuple[float, float, float], material: Material, sides: int) -> Mesh:
    """A round-ended length of limb that hangs from its joint, with radii at the top, muscle and bottom."""
    top, muscle, bottom = radii
    shaft = [(0, top), (-0.35 * length, muscle), (-length, bottom)]
    return column([(0.8 * top, 0.55 * top), *shaft, (-length - 0.8 * bottom, 0.5 * bottom)], material, sides)


@cache
def _head(hair: str, sides: int) -> Mesh:
    parts = [
        ball(_SKULL, _SKULL_RADII, _SKIN, sides).decal(_FACE, FRONT, within=75),
        ball((-0.012, 0, 0.168), (0.106, 0.09, 0.094), _EXTRA if hair == "cap" else _HAIR, sides),
        ball((-0.04, 0, 0.12), (0.07, 0.074, 0.075), _HAIR, sides),
    ]
    if sides > Outfit.sides:
        parts.append(ball((0.106, 0, 0.118), (0.018, 0.015, 0.024), _SKIN, 8))
        parts += [ball((0.005, 0.084 * sign, 0.125), (0.017, 0.011, 0.027), _SKIN, 8) for sign in (-1, 1)]
    if hair == "long":
        parts.append(ball((-0.07, 0, 0.05), (0.065, 0.088, 0.17), _HAIR, sides))
    if hair == "cap":
        parts.append(ball((0.1, 0, 0.185), (0.085, 0.07, 0.013), _EXTRA, 6))
    return Mesh.join(parts)


@cache
def _trunk(top: str, backpack: bool, sides: int) -> Mesh:
    hem, waist, chest = (0.03, 0.118, 0.172), (0.17, 0.108, 0.152), (0.38, 0.125, 0.175, 0.008)
    shoulders, collar = (_SHOULDER_HEIGHT + 0.025, 0.08, 0.185), (_NECK_HEIGHT - 0.005, 0.05, 0.06)
    trunk = column([hem, waist, chest, shoulders, collar], _STRIPES if top == "stripes" else _TOP, sides)
    if top == "jacket":
        trunk = trunk.decal(_JACKET, FRONT)
    return Mesh.join([trunk, ball((-0.16, 0, 0.3), (0.11, 0.15, 0.21), _EXTRA, 8)]) if backpack else trunk


@cache
def _hips(skirt: bool, sides: int) -> Mesh:
    lower = [(-0.4, 0.23, 0.23), (-0.38, 0.23, 0.23)] if skirt else [(-0.11, 0.06, 0.1)]
    return column([*lower, (-0.03, 0.117, 0.175), (0.09, 0.1, 0.15)], _BOTTOM, sides)


@cache
def _extremities(sides: int) -> tuple[Mesh, Mesh]:
    hand = ball((0, 0, -_FOREARM - 0.065), (0.04, 0.026, 0.075), _SKIN, sides - 2)
    sole, toes, collar = (-0.08, 0.13, 0.05, 0.055), (-0.04, 0.125, 0.05, 0.055), (0.015, 0.05, 0.042)
    return hand, column([sole, toes, collar], _SHOES, sides)


def _parts(outfit: Outfit) -> Iterator[tuple[str, Mesh]]:
    """Each part, in the frame of the bone that carries it."""
    sides = outfit.sides
    sleeve = {"jacket": _TOP, "stripes": _STRIPES}.get(outfit.top, _SKIN)
    leg = _BOTTOM if outfit.bottom == "trousers" else _SKIN
    hand, shoe = _extremities(sides)
    yield "hips", _hips(outfit.bottom == "skirt", sides)
    yield "trunk", _trunk(outfit.top, outfit.backpack, sides)
    yield "neck", column([(-0.06, 0.055), (0.06, 0.047)], _SKIN, sides)
    yield "head", _head(outfit.hair, sides)
    for side in _SIDES:
        yield f"{side}_upper_arm", _segment(_UPPER_ARM, (0.054, 0.052, 0.042), sleeve, sides)
        yield f"{side}_forearm", _segment(_FOREARM, (0.042, 0.044, 0.029), sleeve, sides)
        yield f"{side}_forearm", hand
        yield f"{side}_thigh", _segment(_THIGH, (0.083, 0.082, 0.058), leg, sides)
        yield f"{side}_shin", _segment(_SHIN, (0.058, 0.062, 0.04), leg, sides)
        yield f"{side}_foot", shoe
        if outfit.top == "t-shirt":
            yield f"{side}_upper_arm", _segment(0.14, (0.061, 0.061, 0.057), _TOP, sides)
        if outfit.bottom == "shorts":
            yield f"{side}_thigh", _segment(0.27, (0.09, 0.092, 0.082), _BOTTOM, sides)


def _aim(limb: Limb, sign: int) -> Floats:
    return turn("y", -limb.swing) @ turn("x", sign * limb.spread) @ turn("z", sign * limb.twist)


@lru_cache(maxsize=256)
def _bones(pose: Pose) -> dict[str, Floats]:
    """Each bone's transform, with the hips at the origin."""
    trunk = turn("y", pose.lean) @ turn("x", pose.tilt)
    head = trunk @ shift(z=_NECK_HEIGHT) @ turn("y", -pose.lean / 2) @ turn("z", pose.glance)
    bones = {"hips": turn("y", pose.lean / 2), "trunk": trunk, "neck": head, "head": head}
    limbs = (pose.left_arm, pose.left_leg), (pose.right_arm, pose.right_leg)
    for (side, sign), (arm, leg) in zip(_SIDES.items(), limbs, strict=True):
        upper_arm = trunk @ shift(0, sign * _SHOULDER_HALF_WIDTH, _SHOULDER_HEIGHT) @ _aim(arm, sign)
        thigh = shift(y=sign * _HIP_HALF_WIDTH) @ _aim(leg, sign)
        shin = thigh @ shift(z=-_THIGH) @ turn("y", leg.bend)
        levelling = min(max(leg.swing - leg.bend, -25), 15)  # as far as an ankle bends
        bones |= {
            f"{side}_upper_arm": upper_arm,
            f"{side}_forearm": upper_arm @ shift(z=-_UPPER_ARM) @ turn("y", -arm.bend),
            f"{side}_thigh": thigh,
            f"{side}_shin": shin,
            f"{side}_foot": shin @ shift(z=-_SHIN) @ turn("y", levelling),
        }
    return bones


@cache
def _rig(outfit: Outfit) -> tuple[Mesh, Indices]:
    """All the parts in one mesh, and the number of the bone that carries each vertex."""
    order, parts = list(_bones(Pose())), list(_parts(outfit))
    carriers = [np.full(len(mesh.vertices), order.index(bone), np.int32) for bone, mesh in parts]
    return Mesh.join(mesh for _, mesh in parts), np.concatenate(carriers)


@dataclass(frozen=True)
class Person:
    """A person about 1.75 m tall, standing on the ground."""

    mesh: Mesh
    pose: Pose
    hip_height: float

    def keypoints(self) -> Floats:
        """(17, 3), in the order of `LANDMARKS`."""
        bones = _bones(self.pose)
        points = np.array([apply(bones[mark.bone], mark.offset) for mark in LANDMARKS.values()])
        return apply(shift(z=self.hip_height), points)


@lru_cache(maxsize=1024)
def figure(outfit: Outfit, pose: Pose) -> Person:
    mesh, carriers = _rig(outfit)
    transforms = np.stack(list(_bones(pose).values()))[carriers, :3]
    vertices = np.einsum("nij,nj->ni", transforms[..., :3], mesh.vertices) + transforms[..., 3]
    normals = np.einsum("nij,nj->ni", transforms[..., :3], mesh.normals)
    hip_height = -float(vertices[:, 2].min())
    vertices[:, 2] += hip_height
    return Person(replace(mesh, vertices=vertices, normals=normals), pose, hip_height)


@lru_cache(maxsize=256)
def head_and_body(outfit: Outfit, pose: Pose) -> tuple[Mesh, Mesh]:
    """A figure in two meshes, with its hips at the origin. The head has the hair, and the body the neck."""
    bones = _bones(pose)
    body = Mesh.join(mesh.moved(bones[bone]) for bone, mesh in _parts(outfit) if bone != "head")
    return _head(outfit.hair, outfit.sides).moved(bones["head"]), body


@cache
def distant_sitter() -> Mesh:
    """A trunk and a head in few triangles, for someone a dozen pixels across. The hips are at the origin."""
    trunk = column([(0, 0.16, 0.2), (_SHOULDER_HEIGHT, 0.11, 0.23), (_NECK_HEIGHT, 0.05, 0.06)], _TOP, 6)
    face, hair = ball((0.02, 0, 0.12), 0.1, _SKIN, 5), ball((-0.02, 0, 0.17), 0.1, _HAIR, 5)
    return Mesh.join([trunk, face.at(z=_NECK_HEIGHT), hair.at(z=_NECK_HEIGHT)])
