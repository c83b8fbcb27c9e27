"""Report cards for a check whose finding carries no evidence of its own."""

from __future__ import annotations

from collections.abc import Iterable
from functools import singledispatch

from goldseed.gold.shapes import Record
from goldseed.grading.check import Check, Evidence
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import Miss

__all__ = ["Account", "Miss", "explain"]


class Account(Record, frozen=True):
    """The fields of a `Finding` that a report draws."""

    misses: Iterable[Miss] = ()
    gold: ShapesByItem = {}
    work: ShapesByItem = {}


@singledispatch
def explain(check: Check, evidence: Evidence) -> Account | None:
    """Register a function here for a type of check. With None, the report shows the check's finding.

    Like `measure`, it raises InputError for an answer that cannot be read.
    """
    return None
