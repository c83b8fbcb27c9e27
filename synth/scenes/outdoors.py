"""Streets, car parks and drone views, with exact numbers of cars, buses, trucks, bicycles and people."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from goldseed.gold.source import Source
from goldseed.synth.dealing import casts
from goldseed.synth.scenes.cast import road_user
from goldseed.synth.scenes.engine.builder import SceneBuilder
from goldseed.synth.scenes.engine.camera import Size
from goldseed.synth.scenes.engine.mesh import shift
from goldseed.synth.scenes.pictures import IGNORE
from goldseed.synth.scenes.sites import CarPark, FromAbove, Street
from goldseed.synth.scenes.traffic import RoadSite, Traffic

_SCENERY = ("building", "road", "sidewalk")
_FEW = 5
"""With no more objects than this to a picture, there is room for all of them to be large."""


def streets(
    rng: np.random.Generator,
    names: Sequence[str],
    counts: Mapping[str, int],
    *,
    size: Size = (640, 480),
    most: int | None = None,
    outlines: Collection[str] = (),
    clear: int = 0,
    screened: int = 0,
    distant: bool = False,
) -> Source:
    """Shopping streets in perspective, a picture for each name.

    `counts` holds the exact total of each label, and `most` caps the objects in a picture. Labels in
    `outlines` get their visible outline instead of a box; "building", "road" and "sidewalk" there add
    gold for that scenery. At least `clear` objects are wholly visible and well apart from all other boxes;
    `screened` more are as far apart, but partly behind a road works board. `distant` adds far traffic, as
    ignore regions.

    >>> source = streets(np.random.default_rng(0), ["a.jpg", "b.jpg"], {"car": 5, "bus": 1})
    >>> len(source.gold.all_shapes().labelled("car"))
    5
    """
    dealt = casts(rng, len(names), counts, most, clear, screened)
    smallest = 1 / 16 if all(len(cast) <= _FEW for cast in dealt) else 1 / 28
    background = _far_traffic if distant else None
    return Traffic(Street.at_random, size, smallest, outlines, background, _SCENERY).source(rng, names, dealt)


def car_parks(
    rng: np.random.Generator,
    names: Sequence[str],
    counts: Mapping[str, int],
    *,
    size: Size = (640, 480),
    most: int | None = None,
    outlines: Collection[str] = (),
) -> Source:
    """Car parks seen from a mast. The arguments are those of `streets`."""
    traffic = Traffic(CarPark.at_random, size, 1 / 20, outlines)
    return traffic.source(rng, names, casts(rng, len(names), counts, most))


def drone_views(
    rng: np.random.Generator,
    names: Sequence[str],
    counts: Mapping[str, int],
    *,
    size: Size = (320, 240),
    most: int | None = None,
    outlines: Collection[str] = (),
) -> Source:
    """Streets and car parks from about 25 m up. The arguments are those of `streets`."""
    traffic = Traffic(FromAbove.at_random, size, 1 / 32, outlines)
    return traffic.source(rng, names, casts(rng, len(names), counts, most))


def _far_traffic(rng: np.random.Generator, site: RoadSite, scene: SceneBuilder) -> None:
    scene.smallest = 0
    for _ in range(5):
        pose = shift(y=rng.uniform(65, 85)) @ site.spot(rng, "car", scene.camera, crowd=0)
        scene.admit(replace(road_user(rng, "car", pose), label=IGNORE.name))
