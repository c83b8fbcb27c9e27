"""What became of each planted flaw."""

from __future__ import annotations

from typing import Literal

from goldseed.gold.shapes import Record
from goldseed.workflows.report.attempt import GradedAttempt


class FlawOutcome(Record, frozen=True):
    type: str
    item: str
    outcome: Literal["mended", "found", "left"]
    """A flaw is found where the task is to point it out, however it was named."""
    margin: float
    """By how much it fell short of the pass threshold, as planted."""


def fates_in(attempt: GradedAttempt) -> list[FlawOutcome]:
    """By the first check that looks at flaws. With none, they were not the solver's to deal with."""
    checks = (check for check in attempt.graded_checks if check.flaw_outcome and not check.guard)
    if not (check := next(checks, None)):
        return []
    resolved, fates = attempt.findings[check.name].resolved, []
    for flaw in attempt.key.flaws:
        outcome = check.flaw_outcome if resolved and resolved(flaw) else None
        fates.append(FlawOutcome(flaw.type, flaw.item, outcome or "left", flaw.margin))
    return fates
