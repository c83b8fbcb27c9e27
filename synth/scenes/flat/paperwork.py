"""Slips of paper that lie askew on a scanner."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.chance import either_way, persist, pick
from goldseed.synth.scenes.engine.textures import divide
from goldseed.synth.scenes.flat.lettering import Face, TextLine
from goldseed.synth.scenes.flat.outlines import blob, frame, ragged, towards
from goldseed.synth.scenes.flat.painter import Layer, painted, ramp
from goldseed.synth.scenes.pictures import Shot, album, lookalike

SIZE = (900, 1100)
TEXTLINE, RULE = Label("textline", type=ShapeType.BOX), lookalike("rule", ShapeType.BOX)
SLANT = (10.0, 28.0)

_TEXTS = (
    ("Harbour Supply Company", "Invoice {n} is payable by May", "Rope, 40 m, and eight pulleys"),
    ("Library Return Slip", "Please bring back copy {n}", "Opening hours: Monday to Friday"),
    ("Fragile: keep upright", "Deliver to depot {n}, bay 4", "Signature required on receipt"),
    ("Parking Receipt", "Ticket {n}, paid by card", "Display it behind the windscreen"),
    ("Spring Concert, Upper Gallery", "Booking {n}, two people", "Doors open at a quarter past six"),
    ("Laboratory Sample Log", "Batch {n} kept at 4 degrees", "Weigh again after drying"),
    ("Repair Shop Pickup", "Job {n}: replace the spring", "Ready by Thursday evening"),
)
_PAPERS = ("#f4f1e8", "#f3e9b4", "#dce8ee", "#f0dcdc", "#e6d6b8")
_INKS = ("#26262a", "#26262a", "#27386e", "#5a5654")
_SLIPS, _PAPER_SIZE, _INDENT = 3, (600, 270), 36
_BASELINES, _RULE_AT, _BAR_CODE_AT = (-92, -20, 34), -56, 94
"""Down from a slip's middle."""


class Slip(NamedTuple):
    paper: Geometry
    lines: Sequence[TextLine]
    rule: Shape
    bar_code: Shape

    @property
    def shapes(self) -> list[Shape]:
        boxes = (Shape.box(line.bounds, TEXTLINE.name, angle=line.angle) for line in self.lines)
        return [*boxes, self.rule, self.bar_code]


def documents(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """Scans with nine "textline" boxes each, turned by 10 to 28 degrees, some each way.

    A box holds the line's ink, from its tallest letter to its lowest. Rules and bar codes are lookalikes.
    """
    return album(names, SIZE, (persist(lambda: _shot(rng)) for _ in names), (TEXTLINE, RULE))


def _shot(rng: np.random.Generator) -> Shot | None:
    angles = rng.permutation([rng.uniform(*SLANT), -rng.uniform(*SLANT), either_way(rng, *SLANT)])
    texts, rows = rng.permutation(len(_TEXTS)), divide((10, SIZE[1] - 10), _SLIPS)
    slips = []
    for text, row, angle in zip(texts, rows, angles.tolist(), strict=False):
        centre = rng.uniform(330, 570), sum(row) / 2 + rng.uniform(-30, 30)
        slips.append(_slip(rng, _TEXTS[text], centre, round(angle, 1)))
    prints = [shapely.union_all([shape.geometry for shape in slip.shapes]) for slip in slips]
    pairs = combinations(range(_SLIPS), 2)
    covered = any(prints[under].dwithin(slips[over].paper, 12) for under, over in pairs)
    if covered or not frame(SIZE, 12).contains(prints).all():
        return None
    return painted(rng, SIZE, partial(_paint, slips), [shape for slip in slips for shape in slip.shapes])


def _slip(rng: np.random.Generator, text: Sequence[str], centre: tuple[float, float], angle: float) -> Slip:
    margin = _INDENT - _PAPER_SIZE[0] / 2

    def middle(across: float, down: float) -> tuple[float, float]:
        x, y = (centre + across * towards(angle) + down * towards(angle + 90)).tolist()
        return x, y

    def bar(across: float, down: float, width: float, height: float) -> Shape:
        return Shape.box(_about(middle(across, down), width, height), RULE.name, angle=angle)

    body: Face = pick(rng, ("Vera", "VeraIt"))
    styles: list[tuple[int, Face]] = [(31, "VeraBd"), (29, body), (29, body)]
    lines = []
    for words, style, down in zip(text, styles, _BASELINES, strict=True):
        line = TextLine(words.format(n=rng.integers(1000, 10000)), *style, angle=angle)
        lines.append(line._replace(centre=middle(margin + line.size[0] / 2, down)))
    paper = ragged(rng, geo.box(_about(centre, *_PAPER_SIZE), angle), 50, 0.35)
    return Slip(paper, lines, bar(0, _RULE_AT, -2 * margin, 3), bar(margin + 130, _BAR_CODE_AT, 260, 34))


def _about(centre: tuple[float, float], width: float, height: float) -> Bounds:
    return centre[0] - width / 2, centre[1] - height / 2, centre[0] + width / 2, centre[1] + height / 2


def _paint(slips: Sequence[Slip], scan: Layer) -> None:
    scan.fill("#c9c8c4").mottle(300, 0.02).mottle(3, 0.012, stretch=0.004)
    for slip, paper in zip(slips, scan.rng.permutation(_PAPERS).tolist(), strict=False):
        scan.within(geo.shifted(slip.paper, 2, 4), soft=4).light(-0.4)
        _paint_slip(scan.within(slip.paper).fill(paper), slip)
    scan.flecks(scan.scatter(90), "#4a4642", scan.rng.integers(1, 3, 90), opacity=0.6)
    scan.light(-0.3 * ramp(scan.x, 70, 0) ** 2).soften(0.6).grain(0.014)


def _paint_slip(paper: Layer, slip: Slip) -> None:
    rng, ink = paper.rng, pick(paper.rng, _INKS)
    paper.mottle(90, 0.014).mottle(2, 0.012)
    for line in slip.lines:
        line.write(paper, ink, wear=0.3)
    paper.within(slip.rule.geometry).fill(ink, 0.85)
    start, end = slip.bar_code.points[:2]
    along = np.linspace(start, end, 60)
    bars = np.stack([along, along + 40 * towards(slip.bar_code.angle + 90)], axis=1)[rng.random(60) < 0.7]
    paper.within(slip.bar_code.geometry).strokes(bars, ink, rng.integers(1, 3, len(bars)))
    cup = blob(rng, paper.scatter(1)[0], (75, 75), 0.02)
    paper.within(cup.boundary.buffer(4), soft=1.5).stain("#9a6a34", 40, 0.45)
    crease = paper.x + 0.3 * paper.y - paper.scatter(1)[0] @ (1, 0.3)
    paper.light(0.08 * np.sign(crease) * np.exp(-abs(crease) / 30) - 0.02)
