"""Road users, each drawn at random: which model, in what colours, and what gold says of it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.gold.labels import Attribute
from goldseed.synth.scenes.chance import pick
from goldseed.synth.scenes.engine.builder import Subject
from goldseed.synth.scenes.engine.mesh import Mesh, Thing, shift
from goldseed.synth.scenes.models import people, vehicles
from goldseed.synth.scenes.models.people import Limb, Outfit, Pose

PAINTS = {
    "white": ("#eeeeea", "#e4e7ea"),
    "black": ("#1d1e21", "#28292c"),
    "red": ("#bd1f24", "#9c1a22", "#d0352b"),
    "blue": ("#1f4e9e", "#3672b8", "#27438a"),
    "green": ("#2c7a47", "#4b8a3c"),
    "yellow": ("#ecc01f", "#e3c440"),
}
"""Names that stay unmistakable in any light, which rules out grey and silver."""
COLOUR = Attribute("colour", "select", tuple(PAINTS))

_COMMON_PAINTS = (*PAINTS, "white", "white", "black", "red", "blue")
_SKINS = ("#f0c8aa", "#e2b08c", "#c68f68", "#9c6a48", "#6e4830")
_HAIRS = ("#1e1814", "#3a2a1e", "#5e4026", "#b8924e", "#8f8c88", "#7a3a1c")
_TOPS = (
    "#c8362e",
    "#2e62b0",
    "#e8e6e0",
    "#e2b52c",
    "#3c8a54",
    "#34373c",
    "#e07a2c",
    "#8a4c9c",
    "#5ab0c0",
    "#d884a0",
)
_BOTTOMS = ("#2c3c5c", "#26272b", "#4a628a", "#a89774", "#55402f", "#3d4a38")
_SHOES = ("#1c1c1e", "#e8e8e4", "#4c3222")
OUTFITS = (
    Outfit("t-shirt"),
    Outfit("t-shirt", "shorts", "cap"),
    Outfit("t-shirt", "skirt", "long"),
    Outfit("t-shirt", hair="long", backpack=True),
    Outfit("jacket"),
    Outfit("jacket", hair="long"),
    Outfit("jacket", backpack=True),
    Outfit("stripes"),
)
_WAITING = Pose(left_leg=Limb(4, 5, 6), right_leg=Limb(-2, 5))
_ON_THE_PHONE = _WAITING._replace(right_arm=Limb(35, 22, 140, -15))
_POSES = (*(people.walking(step / 10) for step in range(10)), _WAITING, _ON_THE_PHONE)


def complexion_and_clothes(rng: np.random.Generator) -> dict[str, str]:
    choices = {
        "skin": _SKINS,
        "hair": _HAIRS,
        "top": _TOPS,
        "bottom": _BOTTOMS,
        "shoes": _SHOES,
        "extra": _TOPS,
    }
    return {part: pick(rng, colours) for part, colours in choices.items()}


def _vehicle(rng: np.random.Generator, label: str) -> Mesh:
    if label == "car":
        return vehicles.car(pick(rng, vehicles.CAR_BODIES))
    if label == "bus":
        return vehicles.bus(pick(rng, (10.2, 11.8)))
    return vehicles.truck(pick(rng, vehicles.CARGOES)) if label == "truck" else vehicles.bicycle()


def pedestrian(rng: np.random.Generator, pose: Floats, outfits: Sequence[Outfit] = OUTFITS) -> Subject:
    mesh = people.figure(pick(rng, outfits), pick(rng, _POSES)).mesh
    stature = shift(scale=rng.uniform(0.9, 1.06))
    return Subject(Thing(mesh, pose @ stature, complexion_and_clothes(rng)), "person")


def road_user(rng: np.random.Generator, label: str, pose: Floats) -> Subject:
    if label == "person":
        return pedestrian(rng, pose)
    colour = pick(rng, _COMMON_PAINTS)
    thing = Thing(_vehicle(rng, label), pose, {"paint": pick(rng, PAINTS[colour])})
    # What is left of a half-hidden bicycle is too wiry to box.
    return Subject(thing, label, {COLOUR.name: colour}, occluded=False if label == "bicycle" else None)
