"""The evidence of a finding: each place where the work is wrong, and each setting that is."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import AREAS, NO_SHAPES, SPANS, Record, Shape, Shapes, ShapeType
from goldseed.gold.source import Rgb

DUPLICATE = "duplicate"

_WITHIN = 0.9
"""A shape with this share of its area inside another is called too small, or the other too large."""
_NOUNS = {ShapeType.POLYGON: "outline", ShapeType.TEXT_SPAN: "span", ShapeType.AUDIO_SPAN: "region"}


class Miss(Record, frozen=True):
    what: str
    """The type of mistake, in a word or two."""
    why: str
    """A sentence to the solver."""
    item: str
    right: Shapes = NO_SHAPES
    yours: Shapes = NO_SHAPES
    slight: bool = False
    """A matter of degree, which a report shows only if its check is not met."""
    shaded: bool = False
    """Whether its shapes are pieces of area, and not outlines that somebody drew."""
    picture: Rgb | None = None
    """A picture that the solver saved."""
    needed: str = ""
    """A sentence on what the check needs. Several checks may agree on `why`, and differ in this."""

    def __str__(self) -> str:
        return f"{self.what} in {self.item}" if self.item else self.why

    @property
    def subject(self) -> Shape:
        """The shape that it is about or, if it is about the whole item, a tag."""
        return next(iter(self.right or self.yours), None) or Shape.tag("")

    @property
    def frame(self) -> int | None:
        return self.subject.frame


class Setting(Record, frozen=True):
    """One thing that the solver had to set, or set without being asked.

    >>> print(Setting("the role of dan", "worker", "maintainer"), Setting("the label 'van'", "box"), sep="; ")
    the role of dan is worker, not maintainer; the label 'van' is extra
    """

    name: str
    yours: object = None
    """None if it is missing."""
    right: object = None
    """None if it was not asked for."""
    close: bool = False
    """Whether the solver's value will do, though it differs."""

    @property
    def met(self) -> bool:
        return self.close or self.yours == self.right

    @property
    def values(self) -> tuple[str, str]:
        """The solver's value and the right one, in words."""
        return _worded(self.yours), _worded(self.right)

    def __str__(self) -> str:
        if self.yours is None:
            return f"{self.name} is missing"
        if self.right is None:
            return f"{self.name} is extra"
        return "{} is {}, not {}".format(self.name, *self.values)


def _worded(value: object) -> str:
    if isinstance(value, list):
        return f"[{truncated_list(map(_worded, value), 8)}]"
    if isinstance(value, bool):
        return "on" if value else "off"
    return "–" if value is None else str(value) or "empty"


class LazyMisses:
    """Misses that are worked out when first read, so that a grade with no report does not pay for them."""

    def __init__(self, misses: Iterable[Miss]) -> None:
        self._pending = misses

    @cached_property
    def _misses(self) -> list[Miss]:
        return list(self._pending)

    def __iter__(self) -> Iterator[Miss]:
        return iter(self._misses)


def floored(value: float) -> str:
    """To two places, and never rounded up to a threshold that it fell short of.

    >>> floored(0.699)
    '0.69'
    """
    return f"{math.floor(value * 100 + 1e-7) / 100:.2f}"


def quoted(label: object) -> str:
    return "nothing" if label in ("", None) else f"“{label}”"


def named(shape: Shape) -> str:
    """As in: “car” box."""
    noun = _NOUNS.get(shape.type, str(shape.type))
    return f"{quoted(shape.label)} {noun}" if shape.label else noun


def miss_at(
    item: str, yours: Shape | None, right: Shape | None, what: str, why: str, *, slight: bool = False
) -> Miss:
    return Miss(what, why, item, Shapes(filter(None, [right])), Shapes(filter(None, [yours])), slight)


def missed(item: str, right: Shape) -> Miss:
    why = f"The gold has a {named(right)} here, and nothing of yours matches it."
    return miss_at(item, None, right, "missed", why)


def extra(item: str, yours: Shape) -> Miss:
    return miss_at(item, yours, None, "extra", f"Your {named(yours)} matches nothing in the gold.")


def added(item: str, yours: Shape) -> Miss:
    return miss_at(item, yours, None, "added", f"This {named(yours)} is not among those you were given.")


def changed(item: str, yours: Shape | None, given: Shape) -> Miss:
    what = "changed" if yours else "deleted"
    return miss_at(item, yours, given, what, f"This {named(given)} had to stay as it was, and was {what}.")


def wrong_value(item: str, yours: Shape, right: Shape, attribute: str = "") -> Miss:
    """A wrong label or, if one is named, a wrong attribute."""
    if not attribute:
        why = f"This is {quoted(right.label)}, and you have {quoted(yours.label)}."
        return miss_at(item, yours, right, "wrong class", why)
    wanted, given = quoted(right.attributes.get(attribute)), quoted(yours.attributes.get(attribute))
    why = f"On this {named(right)}, {attribute} should be {wanted}, and you have {given}."
    return miss_at(item, yours, right, "wrong attribute", why)


def misfit(item: str, yours: Shape, right: Shape, quality: float) -> Miss:
    """A shape that is on its object, but not close enough."""
    what, how = _how_it_is_off(yours, right)
    metric = "OKS" if right.type is ShapeType.SKELETON else "IoU"
    return miss_at(item, yours, right, what, f"Your {named(yours)} {how}: {metric} {floored(quality)}.")


def _how_it_is_off(yours: Shape, right: Shape) -> tuple[str, str]:
    if yours.type in SPANS:
        return "wrong extent", "begins or ends in the wrong place"
    if yours.type not in AREAS or not (shared := yours.geometry.intersection(right.geometry).area):
        return "off its object", "lies off its object"
    inside, covered = shared / yours.geometry.area, shared / right.geometry.area
    if covered >= _WITHIN > inside:
        return "too large", f"is {covered / inside:.1f} times the size of its object"
    left_out = f"leaves out {1 - covered:.0%} of its object"
    if inside >= _WITHIN > covered:
        return "too small", left_out
    return "off its object", f"{left_out}, and {1 - inside:.0%} of it lies outside"
