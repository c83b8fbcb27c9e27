"""Where a measure becomes credit: on a `Scale`, by counting what is right, or by comparing settings."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from typing import Literal, Self, TypeAlias

from goldseed.gold.shapes import Record
from goldseed.grading.check import Finding
from goldseed.grading.misses import LazyMisses, Miss, Setting, floored

Fault: TypeAlias = Miss | Setting | str

_LEAST_GAIN = 0.1
"""Full credit lies at least this far above what takes no work, even where that would pass."""
_MOST_FAULTS = 3
_LONGEST_NAME = 120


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


def informedness(hits: int, wanted: int, false_hits: int, unwanted: int) -> float:
    """The share of the wanted things that were chosen, less that of the others. A blind choice gives 0.

    >>> informedness(3, wanted=4, false_hits=1, unwanted=4)
    0.5
    """
    return hits / wanted - false_hits / unwanted


class Scale(Record, frozen=True):
    """A pass needs `threshold`. Credit rises in a straight line from `baseline` to `target`.

    >>> Scale(threshold=0.7, target=0.9, baseline=0.5).finding(0.8, "IoU")
    Finding(credit=0.75, met=True, reason='IoU 0.80', condition='at least 0.7')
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

    def credit(self, value: float, done: float = 1.0) -> float:
        """Work that was not begun neither earns nor costs. It counts as 0 in `value`, and the rest is `done`.

        >>> Scale(baseline=0.5).credit(0.5, done=0.5)
        0.5
        """
        if self.all_or_nothing:
            return float(self.passes(value))
        return done * progress(value / done, self.baseline, self.full) if done else 0.0

    def mean_credit(self, values: Sequence[float], total: int = 0, against: int = 0) -> float:
        """Each of `total` things earns by its own value, if it has one. Each one `against` cancels one."""
        return max(sum(map(self.credit, values)) - against, 0) / max(total, len(values))

    def judge(
        self,
        value: float,
        reason: str,
        misses: Iterable[Miss] = (),
        *,
        earned: float | None = None,
        done: float = 1.0,
    ) -> Finding:
        """Credit goes by `earned` instead of the value, where something counts against it."""
        credit = self.credit(value if earned is None or self.all_or_nothing else earned, done)
        return Finding(credit, self.passes(value), reason, LazyMisses(misses) if misses else ())

    def finding(
        self, value: float, words: str, misses: Iterable[Miss] = (), *, earned: float | None = None
    ) -> Finding:
        """As `judge`, stating the value and the threshold. `words` name the value."""
        shown = floored(value) if self.bound == "at least" else f"{value:.3g}"
        finding = self.judge(value, f"{words} {shown}", misses, earned=earned)
        return finding.but(condition=f"{self.bound} {self.threshold:g}")


def counted(
    right: float,
    total: int,
    reason: str,
    misses: Iterable[Miss] = (),
    *,
    against: float = 0,
    done: float = 1.0,
    scale: Scale = Scale(),
) -> Finding:
    """The share that is right, where each mistake that counts `against` cancels a right one."""
    value = (right - against) / total if total else float(right >= against)
    finding = scale.judge(value, reason, misses, done=done)
    return finding.but(condition=f"{scale.threshold:.0%}") if scale.threshold < 1 else finding


def itemised(
    what: str,
    total: int,
    wrong: Iterable[Fault],
    extra: Iterable[Fault] = (),
    *,
    penalty: int = 0,
    cost: float = 1,
    done: float = 1.0,
    scale: Scale = Scale(),
) -> Finding:
    """Credit for each of `total` things that is not wrong. Each extra cancels `cost`, and each `penalty` one.

    The faults are the evidence too. The reason lists the first few, and a report shows them all.

    >>> itemised("edges", 4, ["a-b is missing"], ["a-c is extra"])
    Finding(credit=0.5, met=False, reason='3 of 4 edges, 1 extra: a-b is missing; a-c is extra')
    """
    wrong, extra = list(wrong), list(extra)
    right = total - len(wrong)
    reason = f"{right:,} of {total:,} {what}" + (f", {len(extra):,} extra" if extra else "")
    if listed := _listed(wrong + extra):
        reason += f": {listed}"
    finding = counted(right, total, reason, against=cost * len(extra) + penalty, done=done, scale=scale)
    return _with_evidence(finding, wrong + extra)


def no_faults(faults: Iterable[Fault], otherwise: str) -> Finding:
    """All or nothing. The reason lists the faults, or is `otherwise`."""
    faults = list(faults)
    return _with_evidence(Finding.whether(not faults, _listed(faults) or otherwise), faults)


def each_setting(what: str, *settings: Setting, penalty: int = 0) -> Finding:
    """Equal credit for each setting that was asked for. Each other one cancels a right one.

    >>> each_setting("filters are right", Setting("prefix", "a", "a"), Setting("regex", "", "jpg")).reason
    '1 of 2 filters are right: regex is empty, not jpg'
    """
    wanted = [setting for setting in settings if setting.right is not None]
    wrong = [setting for setting in wanted if not setting.met]
    extra = [setting for setting in settings if setting.right is None]
    return itemised(what, len(wanted), wrong, extra, penalty=penalty)


def all_settings(what: str, *settings: Setting) -> Finding:
    """All or nothing. `what` is the reason if they are all right."""
    return no_faults((setting for setting in settings if not setting.met), what)


def exactly(what: str, found: Iterable[str], wanted: Iterable[str], *, lenient: bool = False) -> Finding:
    """How nearly the names that were found are those wanted, each as often as it is wanted.

    If `lenient`, a name that stands in for a missing one is one mistake, and not also an extra.
    """
    yours, right = Counter(found), Counter(wanted)
    lacking = [Setting(name[:_LONGEST_NAME], None, "there") for name in sorted((right - yours).elements())]
    extra = [Setting(name[:_LONGEST_NAME], "there", None) for name in sorted((yours - right).elements())]
    finding = itemised(what, right.total(), lacking, extra[len(lacking) :] if lenient else extra)
    return finding.but(settings=(*lacking, *extra))


def rows_agree(agreed: int, exported: Sized, saved: Sized, where: str = "the project") -> Finding:
    """An export says what the solver saved, right or not. A row too many or too few is one that disagrees."""
    total = max(len(exported), len(saved))
    return counted(agreed, total, f"{agreed} of {total} rows agree with {where}")


def _with_evidence(finding: Finding, faults: list[Fault]) -> Finding:
    return finding.but(
        misses=tuple(fault for fault in faults if isinstance(fault, Miss)),
        settings=tuple(fault for fault in faults if isinstance(fault, Setting)),
    )


def _listed(faults: list[Fault]) -> str:
    distinct = list(dict.fromkeys(map(str, faults)))
    return "; ".join(distinct[:_MOST_FAULTS]) + ("; and more" if distinct[_MOST_FAULTS:] else "")
