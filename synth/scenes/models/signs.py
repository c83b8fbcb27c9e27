"""Motorway signs and advertisements. Each faces along x."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from goldseed.synth.scenes.engine.mesh import FRONT, Material, Mesh
from goldseed.synth.scenes.engine.solids import block, loft
from goldseed.synth.scenes.engine.textures import Canvas, Point, Texture, about
from goldseed.synth.scenes.models.surfaces import STEEL

_RED, _BLUE, _GREEN, _YELLOW = "#c8202a", "#1a52a8", "#14683f", "#f2c21a"
_WHITE, _BLACK = "#f2f2ee", "#18181a"


class Design(NamedTuple):
    """A plate's outline about its centre, and what is painted on it."""

    outline: tuple[Point, ...]
    paint: Callable[[Canvas], None]

    @property
    def size(self) -> tuple[float, float]:
        width, height = np.ptp(self.outline, axis=0).tolist()
        return width, height


def _regular(corners: int, radius: float) -> tuple[Point, ...]:
    angles = (math.tau * corner / corners for corner in range(corners))
    return tuple((radius * math.sin(angle), radius * math.cos(angle)) for angle in angles)


def _rectangle(width: float, height: float) -> tuple[Point, ...]:
    (left, right), (bottom, top) = about(0, width), about(0, height)
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _arrow(canvas: Canvas, tail: Point, tip: Point, ink: str) -> None:
    along = np.subtract(tip, tail)
    neck, barb = np.add(tail, 0.55 * along), 0.32 * along[::-1] * (1, -1)
    canvas.line([tail, tuple(neck)], ink, 0.2 * math.hypot(*along))
    canvas.polygon([tip, tuple(neck + barb), tuple(neck - barb)], ink)


def _speed_limit(limit: str, canvas: Canvas) -> None:
    canvas.fill(_RED)
    canvas.disc((0, 0), 0.34, _WHITE)
    canvas.text((0, 0), limit, 0.9 / len(limit), _BLACK)


def _keep_right(canvas: Canvas) -> None:
    canvas.fill(_WHITE)
    canvas.disc((0, 0), 0.42, _BLUE)
    _arrow(canvas, (-0.22, 0.22), (0.24, -0.24), _WHITE)


def _danger(canvas: Canvas) -> None:
    canvas.fill(_RED)
    canvas.polygon(_regular(3, 0.4), _WHITE)
    canvas.text((0, 0.03), "!", 0.42, _BLACK)


def _bend(canvas: Canvas) -> None:
    canvas.fill(_YELLOW)
    canvas.line([(-0.08, -0.3), (-0.08, 0)], _BLACK, 0.08)
    _arrow(canvas, (-0.09, -0.03), (0.18, 0.25), _BLACK)


def _panel(canvas: Canvas, ground: str, border: float) -> None:
    (left, right), (bottom, top) = canvas.u, canvas.v
    canvas.fill(_WHITE)
    canvas.box((left + border, right - border), (bottom + border, top - border), ground, border)


def _service(letters: str, canvas: Canvas) -> None:
    _panel(canvas, _BLUE, 0.04)
    canvas.text((0, 0), letters, 0.9 / max(len(letters), 1.4), _WHITE)


def _directions(ground: str, lines: Sequence[str], canvas: Canvas) -> None:
    _panel(canvas, ground, 0.07)
    for v, words in zip((0.42, -0.32), lines, strict=True):
        canvas.text((-0.35, v), words, 0.5, _WHITE)
    _arrow(canvas, (1.35, -0.5), (1.35, 0.55), _WHITE)


def _advertisement(ground: str, slogan: str, canvas: Canvas) -> None:
    canvas.gradient(canvas.u, canvas.v, ground, "#f6e6c4")
    canvas.disc((-2, 0), 1.1, _WHITE)
    canvas.disc((-2, 0), 0.8, "#7a4424")
    canvas.text((1.2, 0.5), slogan, 0.85, "#3a1c14")
    canvas.text((1.2, -0.6), "only 2.99", 0.6, _WHITE)


_DISC = _regular(24, 0.45)
ROADSIDE = (
    *(Design(_DISC, partial(_speed_limit, limit)) for limit in ("80", "100")),
    Design(_DISC, _keep_right),
    Design(_regular(3, 0.62), _danger),
    Design(_regular(4, 0.52), _bend),
    *(Design(_rectangle(0.75, 0.9), partial(_service, letters)) for letters in ("P", "SOS")),
)
OVERHEAD = tuple(
    Design(_rectangle(3.6, 2), partial(_directions, ground, lines))
    for ground, lines in (
        (_GREEN, ("Airport", "12 km")),
        (_BLUE, ("North", "A 7")),
        (_GREEN, ("Centre", "Exit 24")),
        (_BLUE, ("Harbour", "3 km")),
    )
)
BILLBOARDS = tuple(
    Design(_rectangle(7, 3), partial(_advertisement, ground, slogan))
    for ground, slogan in (("#d8602a", "COFFEE"), ("#c8487c", "DONUTS"))
)


@cache
def plate(design: Design, height: float) -> Mesh:
    """With its centre at some height, and nothing to hold it up."""
    (left, bottom), (right, top) = np.min(design.outline, axis=0), np.max(design.outline, axis=0)
    face = Material(texture=Texture(design.paint, (left, right), (bottom, top), 128))
    sheet = loft([[(x, y, z) for y, z in design.outline] for x in (0, 0.02)], STEEL, smooth=False)
    return sheet.decal(face, FRONT).at(z=height)


@cache
def posts(design: Design, height: float) -> Mesh:
    """What holds a plate up from behind: one post, or two for a wide one."""
    width = design.size[0]
    places, thickness = ((0,), 0.08) if width < 2 else (about(0, 0.6 * width), 0.22)
    return Mesh.join(block((-0.1, -0.02), about(y, thickness), (0, height), STEEL) for y in places)


@cache
def gantry(span: float, height: float) -> Mesh:
    """A frame over the road, centred on the origin, with its girder at some height."""
    across, behind = about(0, span), (-0.5, -0.1)
    legs = [block(behind, about(y, 0.4), (0, height + 0.6), STEEL) for y in across]
    chords = [block(behind, across, about(z, 0.16), STEEL) for z in about(height, 1)]
    struts = [block(behind, about(y, 0.08), about(height, 1), STEEL) for y in np.linspace(*across, 16)]
    return Mesh.join([*legs, *chords, *struts])
