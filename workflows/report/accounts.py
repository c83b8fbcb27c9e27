"""A check's account of an attempt: what it held against what, and where the two part."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import singledispatch
from typing import Any

from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes
from goldseed.gold.source import Rgb
from goldseed.grading.check import Check, Evidence
from goldseed.grading.metrics import ShapesByItem


class Miss(Record, frozen=True):
    what: str
    """Its sort, in a word or two."""
    why: str
    """A sentence to the solver."""
    item: str
    right: Shapes = NO_SHAPES
    yours: Shapes = NO_SHAPES
    slight: bool = False
    """A matter of degree, which is worth telling only if its check is not met."""
    shaded: bool = False
    """Whether its shapes are pieces of area, and not outlines that somebody drew."""
    picture: Rgb | None = None
    """One that the solver saved."""
    mark: str = ""
    """A sentence on what the check needs. Several checks may agree on `why`, and differ in this."""

    @property
    def subject(self) -> Shape:
        """The shape that it is about or, if it is about the whole item, a tag."""
        return next(iter(self.right or self.yours), None) or Shape.tag("")

    @property
    def frame(self) -> int | None:
        return self.subject.frame


class Explanation(Record, frozen=True):
    misses: Sequence[Miss] = ()
    gold: ShapesByItem = {}
    work: ShapesByItem = {}

    @classmethod
    def of(
        cls, misses: Iterable[Miss], gold: ShapesByItem | None = None, work: ShapesByItem | None = None
    ) -> Explanation:
        return cls(list(misses), gold or {}, work or {})


@singledispatch
def explain(check: Check, evidence: Evidence) -> Explanation | None:
    """Register a function here for a new type of check. None leaves the check's own reason to speak.

    Like `measure`, it raises InputError for an answer that cannot be read.
    """
    return None


def holds(check: Check, evidence: Evidence, **narrowed: Any) -> bool:
    """The check's own verdict on a part of what it judges, which an account therefore cannot contradict."""
    return check.but(**narrowed).measure(evidence).met


def floored(figure: float) -> str:
    """To two places, and never rounded up to a mark that it fell short of.

    >>> floored(0.699)
    '0.69'
    """
    return f"{int(figure * 100 + 1e-7) / 100:.2f}"
