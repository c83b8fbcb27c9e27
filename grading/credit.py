"""Where a measure becomes credit: on a `Scale`, or by counting what is right."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, Self

from goldseed.gold.shapes import Record
from goldseed.grading.check import Finding
from goldseed.grading.misses import LazyMisses, Miss, floored

_LEAST_GAIN = 0.1
"""Full credit lies at least this far above what takes no work, even where that would pass."""
_MOST_FAULTS = 3


def progress(now: float, start: float, target: float) -> float:
    """How far a measure has come from the start to its target, from 0 to 1.

    >>> progress(0.6, start=0.5, target=0.9)
    0.25
    """
    if target == start:
        return float(now >= target)
    earned = (now - start) / (target - start)
    return round(min(max(0.0, earned), 1.0), 12) if math.isfinite(earned) else 0.0


def reaches(value: float, threshold: float) -> bool:
    """Whether a measure reaches its threshold, allowing for rounding in floating point."""
    return value >= threshold - 1e-9


class Scale(Record, frozen=True):
    """A pass needs `threshold`. Credit rises in a straight line from `baseline` to `target`.

    >>> Scale(threshold=0.7, target=0.9, baseline=0.5).finding(0.8, "IoU")
    Finding(credit=0.75, met=True, reason='IoU 0.80; this check needs at least 0.7')
    """

    threshold: float = 1.0
    target: float | None = None
    """The value that earns full credit. By default, the threshold."""
    baseline: float = 0.0
    """The value that earns nothing, because it takes no work."""
    all_or_nothing: bool = False
    bound: Literal["at least", "at most", "under"] = "at least"
    """The side of the threshold that passes. For an error, the baseline lies above the target."""

    @classmethod
    def at_most(cls, limit: float) -> Self:
        return cls(limit, all_or_nothing=True, bound="at most")

    @classmethod
    def under(cls, limit: float) -> Self:
        return cls(limit, all_or_nothing=True, bound="under")

    @property
    def full(self) -> float:
        """The value that earns full credit."""
        return self.threshold if self.target is None else self.target

    def above(self, baseline: float) -> Self:
        """This scale of a ratio, earning only above what an answer that takes no work reaches."""
        return self.but(baseline=baseline, target=max(self.full, min(1.0, baseline + _LEAST_GAIN)))

    def passes(self, value: float) -> bool:
        if self.bound == "under":
            return bool(value < self.threshold)
        return reaches(value, self.threshold) if self.bound == "at least" else reaches(self.threshold, value)

    def credit(self, value: float) -> float:
        return float(self.passes(value)) if self.all_or_nothing else progress(value, self.baseline, self.full)

    def finding(
        self, value: float, words: str, misses: Iterable[Miss] | None = None, *, earned: float | None = None
    ) -> Finding:
        """`words` name the value. Credit goes by `earned` instead, where something counts against it."""
        credit = self.credit(value if earned is None or self.all_or_nothing else earned)
        shown = floored(value) if self.bound == "at least" else f"{value:.3g}"
        reason = f"{words} {shown}; this check needs {self.bound} {self.threshold:g}"
        return Finding(credit, self.passes(value), reason, None if misses is None else LazyMisses(misses))


def counted(
    right: float,
    total: int,
    reason: str,
    misses: Iterable[Miss] | None = None,
    *,
    against: int = 0,
    scale: Scale = Scale(),
) -> Finding:
    """The share that is right, where each mistake that counts `against` cancels a right one."""
    value = (right - against) / total if total else float(right >= against)
    if scale.threshold < 1:
        reason += f"; this check needs {scale.threshold:.0%}"
    return scale.finding(value, "", misses).but(reason=reason)


def itemised(
    what: str,
    total: int,
    wrong: Iterable[Miss | str],
    extra: Iterable[Miss | str] = (),
    *,
    penalty: int = 0,
    scale: Scale = Scale(),
) -> Finding:
    """Credit for each of `total` things that is not wrong. Each extra, and each `penalty`, cancels one.

    The faults are the evidence too. The reason lists the first few, and a report draws each miss.

    >>> itemised("edges", 4, ["a-b is missing"], ["a-c is extra"])
    Finding(credit=0.5, met=False, reason='3 of 4 edges, 1 extra: a-b is missing; a-c is extra')
    """
    wrong, extra = list(wrong), list(extra)
    right = total - len(wrong)
    reason = f"{right:,} of {total:,} {what}" + (f", {len(extra):,} extra" if extra else "")
    misses = [fault for fault in wrong + extra if isinstance(fault, Miss)]
    if listed := _listed(map(str, wrong + extra)):
        reason += f": {listed}"
    return counted(right, total, reason, misses or None, against=len(extra) + penalty, scale=scale)


def exactly(what: str, found: Collection[str], wanted: Collection[str]) -> Finding:
    """How nearly the names that were found are those wanted."""
    lacking, extra = sorted(set(wanted) - set(found)), sorted(set(found) - set(wanted))
    faults = [f"{name} is missing" for name in lacking], [f"{name} is extra" for name in extra]
    return itemised(what, len(wanted), *faults)


def conditions(held: Mapping[str, bool]) -> Finding:
    """Equal credit for each condition, which is named by what it asks for."""
    unmet = [name for name, holds in held.items() if not holds]
    reason = f"still needed: {'; '.join(unmet)}" if unmet else "; ".join(held)
    return counted(len(held) - len(unmet), len(held), reason)


def no_faults(faults: Iterable[str], otherwise: str) -> Finding:
    """All or nothing. The reason lists the faults, or is `otherwise`."""
    listed = _listed(faults)
    return Finding.whether(not listed, listed or otherwise)


def _listed(faults: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(faults))
    return "; ".join(distinct[:_MOST_FAULTS]) + ("; and more" if distinct[_MOST_FAULTS:] else "")
