"""Till receipts of imaginary shops, with a box and a transcription for each field. Money is in cents."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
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
    lookalike("other date", ShapeType.BOX),
)

_MARGIN, _SHOP_PIXELS = 5, 23
_SHOP = "[ALDER|HERON|MAPLE|QUAY|BEACON|WILLOW|SUMMIT|COPPER|LANTERN] [MARKET|GROCER|PANTRY|STORES|DELI]"
_ADDRESS = "## [Mill|Orchard|Station|Bridge|Chapel] [Road|Lane|Street]"
_DATE_FORMATS = ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y")
_OTHER_DATES = ("Member since", "Last visit", "Card issued")
_GOODS = (
    "Milk 1 l", "Rye bread", "Eggs, 12", "Coffee beans", "Olive oil", "Apples", "Cheddar", "Pasta",
    "Green tea", "Honey", "Tomatoes", "Rice 2 kg", "Dish soap", "Oat biscuits", "Butter", "Orange juice",
)  # fmt: skip

_Printed = tuple[TextLine, str]
"""A line, and the label of the field that it is, if any."""


@dataclass(frozen=True)
class _Till:
    """Where a till prints. Tills differ so much that a field's place does not say which field it is."""

    left: int
    right: int
    top: int
    pitch: int

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> _Till:
        width = int(rng.integers(400, 540))
        left = int(rng.integers(50, SIZE[0] - 50 - width))
        return cls(left, left + width, int(rng.integers(44, 76)), int(rng.integers(28, 32)))

    def row(self, y: float, name: str, value: str, label: str = "", face: Face = "Vera") -> list[_Printed]:
        """A name on the left, and its value on the right."""
        left, right = TextLine(name, 19, face), TextLine(value, 19)
        return [
            (left._replace(centre=(self.left + left.size[0] / 2, y)), ""),
            (right._replace(centre=(self.right - right.size[0] / 2, y)), label),
        ]


def receipts(rng: np.random.Generator, names: Sequence[str], torn: Collection[str] = ()) -> Source:
    """A "merchant", a "date" and a "total" box on each, with TRANSCRIPTION.

    The "subtotal" and an "other date" are lookalikes. Receipts named in `torn` end before their subtotal.
    """
    return album(names, SIZE, (_shot(rng, name in torn) for name in names), LABELS)


def _shot(rng: np.random.Generator, torn: bool) -> Shot:
    till = _Till.at_random(rng)
    rows = iter(range(till.top, SIZE[1], till.pitch))
    printed = [*_heading(rng, till, rows), *_bill(rng, till, rows, torn)]
    shapes = []
    for line, label in printed:
        if label:
            bounds = shapely.box(*line.bounds).buffer(_MARGIN).bounds
            shapes.append(Shape.box(bounds, label, attributes={TRANSCRIPTION: line.words}))
    return painted(rng, SIZE, partial(_paint, till, [line for line, _ in printed]), shapes)


def _heading(rng: np.random.Generator, till: _Till, rows: Iterator[int]) -> Iterator[_Printed]:
    shop = TextLine(worded(rng, _SHOP, {}), _SHOP_PIXELS, "VeraBd")
    middle = rng.uniform(till.left + shop.size[0] / 2, till.right - shop.size[0] / 2)
    yield shop._replace(centre=(middle, next(rows) - 6)), "merchant"
    yield TextLine(worded(rng, _ADDRESS, {}), 17, "Vera", (middle, next(rows))), ""
    bought = date(2015, 1, 1) + timedelta(int(rng.integers(3650)))
    earlier, form = bought - timedelta(int(rng.integers(3, 200))), pick(rng, _DATE_FORMATS)
    dates = [("Date of sale", bought, "date"), (pick(rng, _OTHER_DATES), earlier, "other date")]
    for index in rng.permutation(2):
        name, day, label = dates[index]
        yield from till.row(next(rows), name, day.strftime(form), label)
    yield TextLine("- " * 30, 18, "Vera", ((till.left + till.right) / 2, next(rows))), ""


def _bill(rng: np.random.Generator, till: _Till, rows: Iterator[int], torn: bool) -> Iterator[_Printed]:
    goods = rng.choice(_GOODS, rng.integers(2, 8), replace=False).tolist()
    prices = rng.integers(120, 990, len(goods)).tolist()
    for name, price in zip(goods, prices, strict=True):
        yield from till.row(next(rows), name, _money(price))
    if torn:
        return
    tax = round(sum(prices) * pick(rng, (0.05, 0.08, 0.1)))
    total = sum(prices) + tax
    cash = (total // 1000 + 1) * 1000
    yield from till.row(next(rows), "Subtotal", _money(sum(prices)), "subtotal")
    yield from till.row(next(rows), "Tax", _money(tax))
    yield from till.row(next(rows), "TOTAL", _money(total), "total", "VeraBd")
    yield from till.row(next(rows), "Cash", _money(cash))
    yield from till.row(next(rows), "Change", _money(cash - total))


def _money(cents: int) -> str:
    return f"{cents / 100:.2f}"


def _paint(till: _Till, lines: Sequence[TextLine], table: Layer) -> None:
    rng = table.rng
    table.fill(pick(rng, ("#6b5138", "#46505a", "#7a6a58"))).mottle(3, 0.05, stretch=40)
    across = np.linspace(till.right + 26, till.left - 26, 61)
    torn = np.column_stack([across, lines[-1].centre[1] + 22 + 5 * (np.arange(len(across)) % 2)])
    outline = shapely.Polygon([(across[-1], 14), (across[0], 14), *torn])
    table.within(outline.buffer(3), soft=5).light(-0.5)
    paper = table.within(outline).fill("#f3f0e8").mottle(90, 0.015, stretch=5)
    for line in lines:
        line.write(paper, "#23242b", wear=0.2)
    table.vignette(0.12).grain(0.008)
