"""Slices through the upper abdomen, in the manner of CT. They are not for diagnosis.

The templates are in hundredths of the body's half width, from its middle. In them the front is at the top,
and the patient's right on the left.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.regions import eased, largest
from goldseed.synth.scenes.flat.lettering import TextLine
from goldseed.synth.scenes.flat.outlines import blob, curve, limb, loop, meander, oval, ripple, towards
from goldseed.synth.scenes.flat.painter import Field, Layer, painted
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (768, 768)
ORGAN = Label("organ", type=ShapeType.POLYGON)
NEIGHBOURS = tuple(lookalike(name, ShapeType.POLYGON) for name in ("spleen", "kidney", "stomach"))

_MIDDLE = SIZE[0] / 2, SIZE[1] / 2
_SKIN = (
    (0, -73), (52, -66), (90, -34), (100, 10), (84, 53), (42, 72),
    (0, 71), (-42, 72), (-84, 53), (-100, 10), (-90, -34), (-52, -66),
)  # fmt: skip
_LIVER_HIGH = (
    (34, -50), (-5, -62), (-55, -56), (-86, -15), (-78, 32), (-46, 50),  # along the ribs
    (-25, 30), (-20, 4), (-4, -8), (-2, -25), (16, -36),  # and back by the spine and the stomach
)  # fmt: skip
_LIVER_LOW = (
    (-2, -53), (-24, -60), (-60, -52), (-86, -15), (-80, 28), (-64, 40),
    (-55, 20), (-42, 2), (-31, -12), (-33, -29), (-15, -39),
)  # fmt: skip
_SPLEEN = ((76, -6), (84, 16), (68, 44), (42, 50), (42, 36), (58, 24), (64, 4))
_STOMACH_HIGH, _STOMACH_LOW = (36, -16, 25, 19), (34, -32, 25, 13)
"""Its middle and its radii."""
_COUCH = ((-280, -37), (0, 10), (280, -37))
"""In pixels, from the lowest point of the body."""
_POSTURES = (0, 90, 180, 270)
"""The angles of a patient on the back, on one side, on the front, and on the other side."""
_GREYS = {
    "fat": 0.22, "muscle": 0.53, "bone": 0.93, "marrow": 0.66, "vessel": 0.76, "gas": 0.02, "fluid": 0.36,
    "bowel": 0.53, "organ": 0.56, "spleen": 0.57, "kidney": 0.68, "stomach": 0.54, "pancreas": 0.54,
}  # fmt: skip

Tissues = Sequence[tuple[str, Geometry]]
"""From the bottom layer to the top."""


def organs(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """One "organ" outline a picture: the liver, with the vessels in it.

    Each slice is of another patient, at another level and in any posture, so no place is usual for the liver.
    Only a thin line of fat parts it from muscle of nearly its own grey. The spleen, kidneys and stomach are
    lookalikes.
    """
    levels = rng.permutation(np.linspace(0, 1, len(names))).tolist()
    postures = rng.permutation(np.resize(rng.permutation(_POSTURES), len(names))).tolist()
    shots = (_shot(rng, level, posture) for level, posture in zip(levels, postures, strict=True))
    return album(names, SIZE, shots, (ORGAN, *NEIGHBOURS))


def _shot(rng: np.random.Generator, level: float, posture: float) -> Shot:
    kinds, outlines = zip(*_template(rng, level), strict=True)
    scale, angle = rng.uniform(2.5, 3.05) * rng.uniform((1, 1), (1, 1.1)), posture + rng.uniform(-18, 18)
    room = _MIDDLE[0] - 100 * scale[0] - 45
    middle = tuple(_MIDDLE + rng.uniform(-room, room, 2))

    def in_this_patient(points: geo.Floats) -> geo.Floats:
        return geo.turn(ripple(rng, points, 95, 0.9) * scale + middle, angle, middle)

    placed = shapely.transform(shapely.segmentize(outlines, 3), in_this_patient)
    tissues = list(zip(kinds, placed, strict=True))
    labelled = {label.name for label in (ORGAN, *NEIGHBOURS)}
    shapes = [Shape.polygon(outline, kind) for kind, outline in tissues if kind in labelled]
    return painted(rng, SIZE, partial(_paint, tissues, angle), shapes)


def _template(rng: np.random.Generator, level: float) -> Tissues:
    skin = loop(_SKIN)
    wall, spine = skin.buffer(-rng.uniform(6, 9)), oval((0, 31), (14, 12.5))
    back = shapely.union_all([oval((x, 55), (20, 12)) for x in (-19, 19)])
    cavity = eased(wall.buffer(-6).difference(back.union(spine.buffer(3))), 3)
    vessels = [oval((7, 10), 6), oval((-12, 10), (6, 4.5), -25)]
    viscera = _viscera(rng, level, cavity.buffer(-0.6).difference(shapely.union_all(vessels).buffer(1.5)))
    return [
        ("muscle", skin), ("fat", skin.buffer(-0.8)), ("muscle", wall), ("fat", cavity),
        *viscera, *(("vessel", vessel) for vessel in vessels), *_skeleton(rng, wall, spine),
    ]  # fmt: skip


def _viscera(rng: np.random.Generator, level: float, room: Geometry) -> Tissues:
    """Each organ takes what it can of the room that those before it have left."""
    liver = np.add(_LIVER_HIGH, level * np.subtract(_LIVER_LOW, _LIVER_HIGH))
    liver += rng.uniform(-2, 2, liver.shape)
    stomach = np.add(_STOMACH_HIGH, level * np.subtract(_STOMACH_LOW, _STOMACH_HIGH))
    bowel_loops = rng.uniform((-25, -48), (72, 2), (5 + int(12 * level), 2))
    wanted = [
        ("organ", loop(liver)),
        ("spleen", loop(_SPLEEN).buffer(1 - 4 * level)),
        ("stomach", oval(stomach[:2], stomach[2:], 25)),
        ("kidney", oval((36, 27), np.multiply((13, 16), 0.6 + 0.4 * level), -35)),
        *([("kidney", oval((-36, 30), (12, 15), 35))] if level > 0.6 else []),
        ("pancreas", limb([(-8, -6, 6), (14, -5, 6), (32, 5, 5), (50, 10, 4)])),
        *(("bowel", blob(rng, centre, (8, 6.5))) for centre in bowel_loops),
    ]
    placed = []
    for kind, outline in wanted:
        if not (fitted := eased(outline.intersection(room), 3)).is_empty:
            placed.append((kind, largest(fitted)))
            room = room.difference(placed[-1][1].buffer(1.1))
    return placed


def _skeleton(rng: np.random.Generator, wall: Geometry, spine: Geometry) -> Tissues:
    arch = limb([(-17, 52, 2), (-7, 46, 3), (0, 54, 3), (0, 63, 1.8), (0, 54, 3), (7, 46, 3), (17, 52, 2)])
    course, ribs = wall.buffer(-3).exterior, []
    for side in (-1, 1):
        for x, y in ((44, 60), (76, 42), (90, 6), (80, -32)):
            middle = course.project(shapely.Point(side * x, y)) + rng.uniform(-3, 3)
            ends = shapely.get_coordinates(course.interpolate([middle - 3.5, middle + 3.5]))
            ribs.append(shapely.LineString(ends).buffer(2.3))
    bones = shapely.union_all([spine, arch, *ribs])
    return [("bone", bones), ("marrow", bones.buffer(-1.3)), ("fluid", oval((0, 46.5), 4.2))]


def _paint(tissues: Tissues, angle: float, scan: Layer) -> None:
    greys = {kind: grey + scan.rng.uniform(-0.015, 0.015) for kind, grey in _GREYS.items()}
    left, _, right, bottom = tissues[0][1].bounds
    couch_line = shapely.LineString(curve(np.add(_COUCH, ((left + right) / 2, bottom + 8))))
    couch = scan.within(couch_line.buffer(5).exterior.buffer(1))
    couch.fill("#909090")
    for kind, outline in tissues:
        _paint_tissue(scan.within(outline), kind, outline, greys)
    body = scan.within(tissues[0][1])
    body.light(0.045 * body.noise(240, octaves=2))
    scan.soften(1.0)
    body.grain(0.03, size=1.8)
    for letter, side in (("R", 180), ("L", 0)):
        x, y = _MIDDLE + (_MIDDLE[0] - 14) * towards(90 * round(angle / 90) + side)
        TextLine(letter, 18, centre=(x, y)).write(scan, "#d0d0d0")
    TextLine("ABDOMEN  AXIAL  5 mm", 14, centre=(100, 18)).write(scan, "#d0d0d0")


def _paint_tissue(tissue: Layer, kind: str, outline: Geometry, greys: Mapping[str, float]) -> None:
    rng = tissue.rng

    def grey(name: str) -> Field:
        return np.full(3, greys[name], np.float32)

    tissue.fill(grey(kind)).mottle(12, 0.07 if kind in ("fat", "muscle", "marrow", "pancreas") else 0.015)
    if kind == "organ":
        veins = [
            meander(rng, start, rng.uniform(0, 360), rng.exponential(16), 20) for start in tissue.scatter(44)
        ]
        tissue.within(outline.buffer(-12)).strokes(veins, grey("vessel"), rng.integers(2, 7, len(veins)), 0.7)
    elif kind == "kidney":
        tissue.within(outline.buffer(-11), soft=2).stain(grey("fat"), 14).light(-0.15)
    elif kind == "stomach":
        lumen = tissue.within(outline.buffer(-9)).fill(grey("fluid"))
        lumen.fill(grey("gas"), (lumen.y < outline.centroid.y - 12).astype(np.float32))
    elif kind == "bowel":
        tissue.within(outline.buffer(-5)).fill(grey("fluid"), 0.6).stain(grey("gas"), 10, rng.random())
