"""Woodland animals from the side.

A species faces right and stands on y = 0, with y down. Its unit is a hundredth of its `height`, and its
parts are chains of (x, y, radius) joints.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometry
from goldseed.synth.regions import eased
from goldseed.synth.scenes.flat.outlines import limb, oval
from goldseed.synth.scenes.flat.painter import Layer, blurred, ramp, slope_light

Joint: TypeAlias = tuple[float, float, float]
Chain: TypeAlias = tuple[Joint, ...]

_EAR_SPREAD, _NOSE_RADIUS, _EYE_RADIUS = 28, 3.6, 2.2


class Species(NamedTuple):
    name: str
    height: float
    """At the shoulder, in metres. Small kinds are enlarged, as if they came nearer."""
    coat: str
    belly: str
    feet: str
    trunk: Chain
    tail: Chain
    foreleg: Chain
    hind_leg: Chain
    head: Chain
    """From the root of the neck to the nose."""
    ear: Chain
    eye: tuple[float, float]
    marks: tuple[tuple[str, Chain], ...] = ()
    """Patches of other colours on the trunk and tail."""
    face: tuple[tuple[str, Chain], ...] = ()


SPECIES = (
    Species(
        "deer", 0.95, "#86684a", "#b8a07c", "#8c7456",
        trunk=((-36, -80, 19), (-5, -77, 19), (26, -78, 21)),
        tail=((-52, -90, 4), (-59, -80, 3.5)),
        foreleg=((28, -72, 11), (28, -50, 5.5), (29, -30, 3.4), (28, -8, 2.3), (30, -2, 2.9)),
        hind_leg=((-38, -76, 16), (-36, -55, 9), (-49, -34, 3.6), (-46, -8, 2.3), (-44, -2, 2.9)),
        head=((32, -84, 14), (48, -104, 8), (56, -120, 7.5), (62, -121, 8.5), (80, -113, 3.6)),
        ear=((56, -127, 2.2), (51, -136, 4), (47, -144, 1)),
        eye=(66, -122),
        marks=(("#d9cfb8", ((-55, -84, 7), (-54, -72, 5))),),
    ),
    Species(
        "fox", 0.58, "#9c6438", "#d2c2a6", "#4a3628",
        trunk=((-48, -72, 22), (-10, -72, 21), (32, -72, 25)),
        tail=((-66, -80, 6), (-92, -66, 13), (-122, -52, 14), (-146, -48, 4)),
        foreleg=((34, -64, 13), (33, -38, 6.5), (35, -10, 4.4), (41, -4, 4.4)),
        hind_leg=((-50, -68, 18), (-44, -44, 10), (-62, -26, 5), (-59, -8, 4.2), (-53, -4, 4.2)),
        head=((40, -78, 20), (62, -92, 16), (76, -98, 16), (90, -92, 8), (108, -87, 3.4)),
        ear=((72, -110, 8), (71, -121, 5), (71, -131, 1)),
        eye=(85, -101),
        marks=(("#e2dccc", ((-138, -48, 11), (-148, -48, 8))),),
        face=(("#e2dccc", ((54, -62, 10), (76, -82, 8), (100, -83, 3.5))),),
    ),
    Species(
        "boar", 0.8, "#655849", "#554a40", "#4a4038",
        trunk=((-44, -60, 28), (-8, -62, 32), (24, -64, 36)),
        tail=((-70, -72, 2.5), (-79, -60, 1.8), (-80, -44, 3)),
        foreleg=((28, -48, 15), (28, -24, 7), (28, -8, 4.4), (31, -3, 4)),
        hind_leg=((-48, -52, 20), (-48, -32, 10), (-56, -20, 5.2), (-53, -3, 4)),
        head=((34, -64, 31), (62, -58, 23), (84, -44, 11), (102, -34, 6.5)),
        ear=((58, -78, 7), (58, -90, 5), (56, -99, 1)),
        eye=(76, -58),
        face=(("#d9d2bc", ((88, -35, 1.8), (91, -43, 1))),),
    ),
    Species(
        "hare", 0.48, "#8f7a58", "#c9bda2", "#7c6a4c",
        trunk=((-30, -48, 38), (0, -56, 34), (26, -56, 27)),
        tail=((-66, -40, 9), (-73, -46, 9)),
        foreleg=((32, -46, 12), (35, -24, 6), (37, -7, 4.6), (45, -4, 4.2)),
        hind_leg=((-28, -40, 28), (-40, -10, 8), (-18, -6, 6), (4, -5, 5)),
        head=((32, -64, 21), (50, -88, 17), (60, -92, 17), (78, -83, 8)),
        ear=((50, -104, 4.5), (41, -132, 8), (33, -158, 2.5)),
        eye=(63, -96),
        marks=(("#e2dccc", ((-72, -38, 8), (-76, -44, 8))),),
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Animal:
    species: Species
    feet: tuple[float, float]
    scale: float
    """Pixels to a unit of the species."""
    facing: int
    """1 to the right, or -1."""
    stride: float
    """How far its legs swing, in degrees."""
    stoop: float
    """How far it lowers its head, in degrees."""

    def _placed(self, chain: Sequence[Joint], swing: float = 0.0, about: Joint | None = None) -> Floats:
        joints = np.array(chain, dtype=float)
        points = geo.turn(joints[:, :2], swing, (about or chain[0])[:2]) * (self.facing, 1)
        return np.column_stack([points * self.scale + self.feet, joints[:, 2] * self.scale])

    def _on_head(self, chain: Sequence[Joint]) -> Floats:
        return self._placed(chain, self.stoop, self.species.head[0])

    def _legs(self, sign: int) -> list[Geometry]:
        pair = (self.species.foreleg, sign), (self.species.hind_leg, -sign)
        return [limb(self._placed(leg, way * self.stride)) for leg, way in pair]

    @cached_property
    def near_side(self) -> Geometry:
        kind = self.species
        chains = (
            self._placed(kind.trunk),
            self._placed(kind.tail),
            self._on_head(kind.head),
            self._on_head(kind.ear),
        )
        return eased(shapely.union_all([*map(limb, chains), *self._legs(1)]), -5 * self.scale)

    @cached_property
    def outline(self) -> Geometry:
        far_ear = self._placed(self.species.ear, self.stoop + _EAR_SPREAD)
        far_ear += self._on_head(self.species.ear)[0] - far_ear[0]
        return shapely.union_all([self.near_side, limb(far_ear), *self._legs(-1)])

    def paint(self, whole: Layer, *, night: bool) -> None:
        """On a layer that is cut to its outline."""
        kind, unit = self.species, self.scale
        height = (self.feet[1] - whole.y) / unit
        belly = -kind.trunk[1][1] - kind.trunk[1][2]
        whole.fill(kind.coat).fill(kind.belly, 0.8 * ramp(abs(height - belly), 16, 2))
        whole.fill(kind.feet, ramp(height, 0.8 * belly, 0.2 * belly))
        for colour, chain in kind.marks:
            whole.within(limb(self._placed(chain)), soft=1.5 * unit).fill(colour)
        for colour, chain in kind.face:
            whole.within(limb(self._on_head(chain)), soft=unit).fill(colour)
        whole.light(-0.35 * (1 - whole.cover(self.near_side)))
        near = whole.within(self.near_side)
        muscles = sum(blurred(near.cover(leg), 4 * unit) for leg in self._legs(1))
        near.light(0.42 * slope_light(near.dome(18 * unit) + 5 * unit * muscles, 255))
        whole.mottle(14 * unit, 0.06).mottle(1.6, 0.075, stretch=3)
        x, y, muzzle = kind.head[-1]
        nose, eye = self._on_head([(x + muzzle - 2, y, _NOSE_RADIUS), (*kind.eye, _EYE_RADIUS)])
        whole.within(oval(nose[:2], nose[2]), soft=0.6).fill("#221c18")
        whole.within(oval(eye[:2], eye[2] * (1.3 if night else 1))).fill("#ffffff" if night else "#14100c")
