"""Rubrics: how the findings of checks add up to a score and an outcome."""

from __future__ import annotations

import math
from typing import Literal

from goldseed.gold import notebook
from goldseed.gold.errors import CannotGradeError, InputError
from goldseed.gold.shapes import Record
from goldseed.grading.check import Check, Evidence, Finding, NotChecked

BEST_FAIL = 0.99


class CheckResult(Record, frozen=True):
    """One check's part in a grade. Weights sum to 1. `credit` is None if it could not be graded."""

    name: str
    weight: float
    credit: float | None
    met: bool
    reason: str


class Grade(Record, frozen=True):
    outcome: Literal["pass", "fail", "error"]
    score: float | None
    """None for an error, which must never be taken for a score of 0."""
    checks: tuple[CheckResult, ...]
    not_checked: tuple[str, ...]

    def remarks(self) -> list[str]:
        """Sentences to show wherever the score is shown."""
        return []

    def _repr_html_(self) -> str | None:
        return notebook.html(self)


class Rubric:
    """Weights are relative, so a part that drops out leaves the others reweighted."""

    def __init__(self, *checks: Check, not_checked: tuple[str, ...] = ()) -> None:
        if len({check.name for check in checks}) < len(checks):
            raise ValueError("each check of a rubric needs a name of its own")
        if not any(check.weight > 0 and not check.guard for check in checks):
            raise ValueError("a rubric needs a weighted check that is not a guard")
        self.checks = checks
        self.not_checked = not_checked
        """Conditions of the task that no capture can show."""

    def weight(self, check: Check) -> float:
        return check.weight / sum(other.weight for other in self.checks)

    def grade(self, evidence: Evidence) -> Grade:
        findings: dict[str, Finding] = {}
        faults: dict[str, str] = {}
        not_checked = list(self.not_checked)
        for check in self.checks:
            try:
                findings[check.name] = _finding(check, evidence)
            except NotChecked as reason:
                not_checked.append(f"{check.name}: {reason}")
            except CannotGradeError as error:
                faults[check.name] = f"could not grade: {error}"
        lines = self._lines(findings, faults)
        unmet = [check for check in self.checks if check.name in findings and not findings[check.name].met]
        score = round(sum(line.weight * (line.credit or 0) for line in lines), 6)
        if any(check.name in faults and not _moot(check, score) for check in self.checks):
            return Grade("error", None, lines, tuple(not_checked))
        if faults or any(check.gate for check in unmet):
            return Grade("fail", 0.0, lines, tuple(not_checked))
        if any(check.required for check in unmet):
            return Grade("fail", min(score, BEST_FAIL), lines, tuple(not_checked))
        return Grade("pass", score, lines, tuple(not_checked))

    def _lines(self, findings: dict[str, Finding], faults: dict[str, str]) -> tuple[CheckResult, ...]:
        credits = self._credits(findings)
        lines = []
        for check in self.checks:
            if finding := findings.get(check.name):
                credit, reason = credits[check.name], finding.reason
                if credit < finding.credit:
                    reason += f" (its credit is in proportion to {_depends_on(check)})"
                lines.append(CheckResult(check.name, self.weight(check), credit, finding.met, reason))
            elif check.name in faults:
                lines.append(CheckResult(check.name, self.weight(check), None, False, faults[check.name]))
        return tuple(lines)

    def _credits(self, findings: dict[str, Finding]) -> dict[str, float]:
        """Each finding's credit, scaled by its field's location and, for a guard, by the work done."""
        own = {name: finding.credit for name, finding in findings.items()}
        credits = {}
        for check in self.checks:
            credits[check.name] = math.prod(own.get(name, 0.0) for name in (check.name, *check.rests_on))
        parts = [check for check in self.checks if not check.guard]
        earned = sum(part.weight * credits[part.name] for part in parts) / sum(part.weight for part in parts)
        return {check.name: credits[check.name] * (earned if check.guard else 1.0) for check in self.checks}


def _depends_on(check: Check) -> str:
    return "the work that is done" if check.guard else " and ".join(map(repr, check.rests_on))


def _moot(check: Check, score: float) -> bool:
    """A gate can only take the score away, so where nothing was earned it need not be graded."""
    return check.gate and check.weight == 0 and score == 0


def _finding(check: Check, evidence: Evidence) -> Finding:
    if lacking := [name for name in check.needs if name in evidence.capture.unavailable]:
        raise CannotGradeError(f"this capture holds no {' or '.join(lacking)}", "Grade from the server.")
    try:
        finding = check.measure(evidence)
    except InputError as error:
        return Finding(0.0, False, str(error))
    credit = min(max(float(finding.credit), 0.0), 1.0) if math.isfinite(finding.credit) else 0.0
    return Finding(credit, bool(finding.met), finding.reason + _demand(check, finding))


def _demand(check: Check, finding: Finding) -> str:
    """What a pass asks of the check, as the end of its reason."""
    if not check.required:
        return "" if finding.met else "; a pass does not need this check"
    return f"; this check needs {finding.condition}" if finding.condition else ""
