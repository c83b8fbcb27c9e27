"""People exercising in a gym, with the 17 COCO keypoints as gold."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Floats
from goldseed.gold.labels import Joint, Label
from goldseed.gold.shapes import Keypoint, Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.cast import complexion_and_clothes
from goldseed.synth.scenes.chance import either_way, persist, pick
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera, Size
from goldseed.synth.scenes.engine.light import lamplight
from goldseed.synth.scenes.engine.mesh import Thing, apply, shift
from goldseed.synth.scenes.engine.textures import about, divide
from goldseed.synth.scenes.models import gym as equipment
from goldseed.synth.scenes.models.people import LANDMARKS, Limb, Outfit, Person, Pose, figure
from goldseed.synth.scenes.pictures import Shot, album, shoot

_TEMPLATE = {
    "eye": (0.06, 0.06), "ear": (0.13, 0.11), "shoulder": (0.15, 0.27), "elbow": (0.26, 0.41),
    "wrist": (0.34, 0.55), "hip": (0.1, 0.56), "knee": (0.12, 0.75), "ankle": (0.13, 0.94),
}  # fmt: skip
"""How far from the middle and from the top each pair lies. The figure faces us, so its left is our right."""
_BONES = [
    ("eye", "ear"),
    ("shoulder", "elbow"),
    ("elbow", "wrist"),
    ("shoulder", "hip"),
    ("hip", "knee"),
    ("knee", "ankle"),
]
PERSON = Label(
    "person",
    type=ShapeType.SKELETON,
    joints=(
        Joint("nose", 0.5, 0.14),
        *(
            Joint(f"{side}_{name}", round(0.5 + sign * out, 2), down)
            for name, (out, down) in _TEMPLATE.items()
            for side, sign in (("left", 1), ("right", -1))
        ),
    ),
    edges=(
        *(("nose", f"{side}_eye") for side in ("left", "right")),
        *((f"left_{name}", f"right_{name}") for name in ("shoulder", "hip")),
        *((f"{side}_{upper}", f"{side}_{lower}") for side in ("left", "right") for upper, lower in _BONES),
    ),
)


def _even(arm: Limb, leg: Limb, lean: float = 0.0) -> Pose:
    return Pose(arm, arm, leg, leg, lean)


_HAND_ON_HIP = Limb(-8, 45, 92, -82)
EXERCISES = {
    "star jump": _even(Limb(0, 135, 12, 80), Limb(0, 20)),
    "squat": _even(Limb(95, 22, 10), Limb(68, 20, 92), lean=26),
    "flex": _even(Limb(0, 85, 95, 90), Limb(0, 11)),
    "press": _even(Limb(0, 140, 45, 90), Limb(8, 10, 14)),
    "lunge": Pose(_HAND_ON_HIP, _HAND_ON_HIP, Limb(62, 7, 68), Limb(-30, 7, 34), lean=5),
    "side bend": Pose(Limb(0, 155, 45, 90), _HAND_ON_HIP, Limb(0, 14), Limb(0, 14), tilt=20),
    "high knee": Pose(Limb(-35, 18, 85), Limb(45, 18, 90), Limb(80, 10, 95), Limb(0, 2, 4), lean=4),
    "warrior": Pose(Limb(0, 88), Limb(0, 88), Limb(0, 50, 48, 88), Limb(0, 35), glance=35),
    "jab": Pose(Limb(88, 16, 8), Limb(25, 22, 125), Limb(24, 9, 22), Limb(-10, 11, 14), lean=8),
}
_SPORTSWEAR = (
    Outfit("vest", "shorts", "short", sides=18),
    Outfit("vest", "trousers", "long", sides=18),
    Outfit("t-shirt", "shorts", "long", sides=18),
    Outfit("t-shirt", "shorts", "short", sides=18),
    Outfit("t-shirt", "trousers", "short", sides=18),
)
_GEAR_COLOURS = ("#b8322c", "#2c66b0", "#2f8f86", "#7a48a0", "#e08a28")
_FURNISHINGS = (
    equipment.wall_bars,
    equipment.dumbbell_rack,
    equipment.exercise_ball,
    equipment.weight_bench,
    equipment.punch_bag,
)
_FLOOR_EACH, _WALL_Y, _FIELD_OF_VIEW = 1.55, 2.8, 40.0
_PORTRAIT, _HIDDEN_JOINTS = (960, 720), range(2, 7)
_PROPS = (equipment.exercise_ball, equipment.weight_bench, equipment.vaulting_box)
_NUDGES = (shift(0.02, z=0.02, heading=4), shift(-0.02, z=-0.02, heading=-4))


def gym(
    rng: np.random.Generator, names: Sequence[str], *, people: int = 3, size: Size = (960, 640)
) -> Source:
    """A gym for each name, with exactly `people` skeletons, all of whose keypoints lie in the picture.

    A keypoint is hidden (visibility 1) where another part of the body, or someone else, is in front of it.
    """
    if people < 1:
        raise InputError(f"cannot pose {people} people", "Ask for 1 or more.")
    return album(names, size, (_shot(rng, size, people) for _ in names), (PERSON,))


def _shot(rng: np.random.Generator, size: Size, people: int) -> Shot:
    floor = people * _FLOOR_EACH
    span = max(floor + 0.45, 2.8 * size[0] / size[1])
    distance, height = span / 2 / math.tan(math.radians(_FIELD_OF_VIEW / 2)), rng.uniform(1.4, 2.0)
    pitch = math.degrees(math.atan2(height - 1.1, distance))
    scene = SceneBuilder(Camera(size, (0, -distance, height), 0, pitch, _FIELD_OF_VIEW), _room(rng))
    routine = rng.permutation(list(EXERCISES)).tolist()
    figures = []
    for number, place in enumerate(divide(about(0, floor), people)):
        x, y = sum(place) / 2 + rng.uniform(-0.1, 0.1), rng.uniform(0, 0.8)
        body = figure(pick(rng, _SPORTSWEAR), _varied(rng, EXERCISES[routine[number % len(routine)]]))
        pose = shift(x, y, 0, -90 + either_way(rng, 12, 48), rng.uniform(0.93, 1.04))
        if rng.random() < 0.5:
            gear = {"gear": pick(rng, _GEAR_COLOURS)}
            scene.things.append(Thing(equipment.mat(), shift(x, y, heading=90), gear))
        scene.put(Subject(Thing(body.mesh, pose, complexion_and_clothes(rng)), PERSON.name))
        figures.append(body)
    shapes = [skeleton(scene, number, body) for number, body in enumerate(figures)]
    return shoot(rng, scene, lamplight(rng), 2 * distance + _WALL_Y, shapes)


def figures(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """One person anywhere in each picture, with 2 to 6 keypoints hidden by the body or by equipment.

    No visibility flag would change if the figure turned or moved a little. The attribute "area" is the
    number of its pixels, which OKS needs.
    """
    return album(names, _PORTRAIT, (persist(lambda: _portrait(rng)) for _ in names), (PERSON,))


def _portrait(rng: np.random.Generator) -> Shot | None:
    distance = rng.uniform(4.3, 5.4)
    camera = Camera(_PORTRAIT, (0, -distance, 1.6), rng.uniform(-14, 14), 30 / distance, 44)
    gear = {"gear": pick(rng, _GEAR_COLOURS)}
    prop = Thing(pick(rng, _PROPS)(), shift(either_way(rng, 0.2, 0.6), -1.0, heading=-90), gear)
    empty = SceneBuilder(camera, [*_room(rng), prop])
    body = figure(pick(rng, _SPORTSWEAR), _varied(rng, pick(rng, list(EXERCISES.values()))))
    pose, colours = shift(heading=-90 + either_way(rng, 15, 65)), complexion_and_clothes(rng)

    def posed(nudge: Floats) -> SceneBuilder:
        scene = empty.copy()
        scene.put(Subject(Thing(body.mesh, nudge @ pose, colours), PERSON.name))
        return scene

    scene = posed(shift())
    shape = skeleton(scene, 0, body)
    whole = scene.sightings[0].whole
    if len(_hidden(shape)) not in _HIDDEN_JOINTS or whole != scene.clipped(whole):
        return None
    if any(_hidden(skeleton(posed(nudge), 0, body)) != _hidden(shape) for nudge in _NUDGES):
        return None
    area = int(np.count_nonzero(scene.sightings[0].mask))
    return shoot(rng, scene, lamplight(rng), 12, [shape.but(attributes={"area": area})])


def _hidden(shape: Shape) -> set[str]:
    return {keypoint.name for keypoint in shape.keypoints if keypoint.visibility == 1}


def _room(rng: np.random.Generator) -> Iterator[Thing]:
    wall = shift(rng.uniform(-1.6, 1.6), _WALL_Y, heading=-90 + rng.uniform(-7, 7))
    colours = {
        "wall": pick(rng, ("#c4d2c8", "#dedad0", "#a9b4b8")),
        "floor": pick(rng, ("#c79f6c", "#dcbc8c", "#a8825a")),
        "gear": pick(rng, _GEAR_COLOURS),
    }
    yield Thing(equipment.room(), wall, colours)
    for place, index in enumerate(rng.permutation(len(_FURNISHINGS))):
        pose = wall @ shift(0.5, 1.6 * (place - 2) + rng.uniform(-0.1, 0.1))
        yield Thing(_FURNISHINGS[index](), pose, {"gear": pick(rng, _GEAR_COLOURS)})


def _varied(rng: np.random.Generator, pose: Pose) -> Pose:
    """The pose or its mirror image, done not quite by the book."""
    left_arm, right_arm = (Limb(*np.add(arm, rng.uniform(-7, 7, 4)).tolist()) for arm in pose[:2])
    glance = pose.glance + rng.uniform(-15, 15)
    if rng.random() < 0.5:
        return pose._replace(left_arm=left_arm, right_arm=right_arm, glance=glance)
    return Pose(right_arm, left_arm, pose.right_leg, pose.left_leg, pose.lean, -pose.tilt, -glance)


def skeleton(scene: SceneBuilder, index: int, body: Person) -> Shape:
    """The keypoints of a scene's subject number `index`, whose mesh is that of `body`."""
    subject = scene.sightings[index].subject
    places = scene.camera.project(apply(subject.thing.pose, body.keypoints())).tolist()
    keypoints = []
    for (name, landmark), (x, y, distance) in zip(LANDMARKS.items(), places, strict=True):
        surface = scene.cover(x, y, index)
        keypoints.append(Keypoint(name, x, y, 2 if surface and distance - surface <= landmark.depth else 1))
    return Shape.skeleton(keypoints, subject.label)
