"""Materials that many models share."""

from __future__ import annotations

from goldseed.synth.scenes.engine.mesh import Material
from goldseed.synth.scenes.engine.textures import Canvas, Tint, divide, texture


def _slabs(canvas: Canvas, columns: int, rows: int, joint: float, variety: float) -> None:
    """Courses of slabs, each set half a slab along from the last."""
    canvas.fill(Tint(0.68))
    length = (canvas.u[1] - canvas.u[0]) / columns
    for row, v in enumerate(divide(canvas.v, rows, joint)):
        for left, right in divide(canvas.u, columns, joint):
            ink = Tint(0.95 - variety * canvas.rng.random())
            for offset in (length / 2, length / 2 - length * columns) if row % 2 else (0,):
                canvas.box((left + offset, right + offset), v, ink)


@texture((0, 13), (0, 13), 512)
def _asphalt(canvas: Canvas) -> None:
    rng = canvas.rng
    canvas.fill(Tint(0.88))
    for u, v in rng.uniform(1, 9, (2, 2)):
        canvas.box((u, u + rng.uniform(0.8, 1.6)), (v, v + rng.uniform(1.5, 3.5)), Tint(0.81))
    for start in rng.uniform(2, 11, (5, 2)):
        crack = start + rng.normal(rng.normal(0, 0.08, 2), 0.08, (16, 2)).cumsum(axis=0)
        canvas.line(crack.tolist(), Tint(0.7), 0.02)
    canvas.mottle(7, 0.045, stretch=0.25)
    canvas.mottle(0.03, 0.05)


@texture((0, 4.8), (0, 4.8), 256)
def _paving(canvas: Canvas) -> None:
    _slabs(canvas, columns=6, rows=8, joint=0.025, variety=0.09)
    canvas.mottle(2, 0.035)


@texture((0, 4.8), (0, 2.4), 512)
def _planks(canvas: Canvas) -> None:
    _slabs(canvas, columns=3, rows=18, joint=0.006, variety=0.16)
    canvas.mottle(0.06, 0.035, stretch=14)


@texture((0, 2.4), (0, 2.4), 256)
def _brickwork(canvas: Canvas) -> None:
    _slabs(canvas, columns=8, rows=24, joint=0.014, variety=0.14)
    canvas.mottle(1, 0.03)


@texture((0, 17), (0, 17), 256)
def _grass(canvas: Canvas) -> None:
    canvas.fill(Tint(0.8))
    canvas.mottle(6, 0.09)
    canvas.mottle(0.1, 0.08)


@texture((0, 2), (0, 2), 128)
def _foliage(canvas: Canvas) -> None:
    canvas.fill(Tint(0.5))
    for u, v, brightness in canvas.rng.uniform((0, 0, 0.55), (2, 2, 1), (700, 3)):
        canvas.disc((u, v), 0.05, Tint(brightness))


@texture((0, 5), (0, 5), 128)
def _weathering(canvas: Canvas) -> None:
    canvas.fill(Tint(0.93))
    canvas.mottle(3, 0.035)


ASPHALT = Material("#77787b", _asphalt, name="asphalt")
ROAD_PAINT = Material("#e6e4dc", _asphalt)
PAVING = Material("#b9b3a8", _paving, name="paving")
PLANKS = Material("#c79f6c", _planks, gloss=0.25, name="floor")
BRICKWORK = Material("#a9664f", _brickwork, name="wall")
GRASS = Material("#789a4e", _grass, name="grass")
FOLIAGE = Material("#679442", _foliage, name="foliage")
CONCRETE = Material("#c6c3bc", _weathering)
PLASTER = Material("#ddd5c4", _weathering, name="wall")
ROOFING = Material("#85817d", _paving, name="roof")
TIMBER = Material("#80603f", _weathering)
IRON = Material("#3b4044", gloss=0.3)
STEEL = Material("#b4b8bc", gloss=0.7)
RUBBER = Material("#1f1f21")
