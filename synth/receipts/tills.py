"""Lays out and paints till receipts. Money is counted in cents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import shapely

from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.scenes.chance import pick
from goldseed.synth.scenes.flat.lettering import Face, TextLine
from goldseed.synth.scenes.flat.painter import Layer, painted
from goldseed.synth.scenes.pictures import Shot, album, lookalike
from goldseed.synth.texts.phrases import worded

SIZE = (760, 600)
TRANSCRIPTION = "text"
"""The attribute that holds a field's words."""
LABELS = (
    *(
        Label(name, type=ShapeType.BOX, attributes=(Attribute(TRANSCRIPTION, "text"),))
        for name in ("merchant", "date", "total")
    ),
    lookalike("subtotal", ShapeType.BOX),
)

_LEFT, _RIGHT, _TOP, _PITCH, _MARGIN = 190, 570, 62, 33, 5
_SHOP = "[ALDER|HERON|MAPLE|QUAY|BEACON|WILLOW|SUMMIT|COPPER|LANTERN] [MARKET|GROCER|PANTRY|STORES|DELI]"
_ADDRESS = "## [Mill|Orchard|Station|Bridge|Chapel] [Road|Lane|Street]"
_DATE = "[202#-0#-[1|2][0|1|2|4|7]|[1|2][0|3|5|6|8]/0#/202#|1# [Jan|Mar|May|Aug|Oct] 202#]"
_GOODS = (
    "Milk 1 l", "Rye bread", "Eggs, 12", "Coffee beans", "Olive oil", "Apples", "Cheddar", "Pasta",
    "Green tea", "Honey", "Tomatoes", "Rice 2 kg", "Dish soap", "Oat biscuits", "Butter", "Orange juice",
)  # fmt: skip

_Printed = tuple[TextLine, str]
"""A line, and the label of the field that it is, if any."""


def receipts(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """A "merchant", a "date" and a "total" box on each, with TRANSCRIPTION. The "subtotal" is a lookalike."""
    return album(names, SIZE, (_shot(rng) for _ in names), LABELS)


def _shot(rng: np.random.Generator) -> Shot:
    printed = list(_printed(rng))
    shapes = [
        Shape.box(
            shapely.box(*line.bounds).buffer(_MARGIN).bounds, label, attributes={TRANSCRIPTION: line.words}
        )
        for line, label in printed
        if label
    ]
    return painted(rng, SIZE, partial(_paint, [line for line, _ in printed]), shapes)


def _printed(rng: np.random.Generator) -> Iterator[_Printed]:
    middle = (_LEFT + _RIGHT) / 2
    rows = iter(range(_TOP, SIZE[1], _PITCH))
    yield TextLine(worded(rng, _SHOP, {}), 30, "VeraBd", (middle, next(rows) - 6)), "merchant"
    yield TextLine(worded(rng, _ADDRESS, {}), 17, "Vera", (middle, next(rows))), ""
    yield from _row(next(rows), worded(rng, "Till # No. ####", {}), worded(rng, _DATE, {}), "date")
    yield TextLine("- " * 30, 18, "Vera", (middle, next(rows))), ""
    goods = rng.choice(_GOODS, rng.integers(3, 7), replace=False).tolist()
    prices = rng.integers(120, 990, len(goods)).tolist()
    for name, price in zip(goods, prices, strict=True):
        yield from _row(next(rows), name, _money(price))
    tax = round(sum(prices) * pick(rng, (0.05, 0.08, 0.1)))
    total = sum(prices) + tax
    cash = (total // 1000 + 1) * 1000
    yield from _row(next(rows) + 6, "Subtotal", _money(sum(prices)), "subtotal")
    yield from _row(next(rows) + 3, "Tax", _money(tax))
    yield from _row(next(rows) + 3, "TOTAL", _money(total), "total", "VeraBd")
    yield from _row(next(rows) + 3, "Cash", _money(cash))
    yield from _row(next(rows), "Change", _money(cash - total))
    yield TextLine(pick(rng, ("Thank you!", "Please call again")), 16, "VeraIt", (middle, next(rows))), ""


def _row(y: float, name: str, value: str, label: str = "", face: Face = "Vera") -> Iterator[_Printed]:
    left, right = TextLine(name, 20, face), TextLine(value, 20, face)
    yield left._replace(centre=(_LEFT + left.size[0] / 2, y)), ""
    yield right._replace(centre=(_RIGHT - right.size[0] / 2, y)), label


def _money(cents: int) -> str:
    return f"{cents / 100:.2f}"


def _paint(lines: Sequence[TextLine], table: Layer) -> None:
    rng = table.rng
    table.fill(pick(rng, ("#6b5138", "#46505a", "#7a6a58"))).mottle(3, 0.05, stretch=40)
    across = np.linspace(_RIGHT + 26, _LEFT - 26, 61)
    torn = np.column_stack([across, lines[-1].centre[1] + 22 + 5 * (np.arange(len(across)) % 2)])
    outline = shapely.Polygon([(across[-1], 14), (across[0], 14), *torn])
    table.within(outline.buffer(3), soft=5).light(-0.5)
    paper = table.within(outline).fill("#f3f0e8").mottle(90, 0.015, stretch=5)
    for line in lines:
        line.write(paper, "#23242b", wear=0.2)
    table.vignette(0.12).grain(0.008)
