"""What a proof reports, and the expectations that trials share."""

from __future__ import annotations

from collections.abc import Sequence

from goldseed.fixtures.baselines import Baselines
from goldseed.gold import notebook
from goldseed.gold.shapes import Record
from goldseed.grading.rubric import Grade

CAREFUL, ROUGH, BLIND = "honest but imperfect", "rough: ", "blind: "
"""The trials whose scores are baselines, by how their names begin."""
CAREFUL_FLOOR = 0.95
NO_DEMAND = "any score: it is a baseline"


class Trial(Record, frozen=True, omit_defaults=False):
    name: str
    expected: str
    outcome: str
    score: float | None
    ok: bool
    reasons: tuple[str, ...] = ()
    """For a trial that went wrong, what each check said, or where the leaks are."""


class Proof(Record, frozen=True):
    task: str
    platform: str
    ok: bool
    solved: float | None
    start: float | None
    trials: tuple[Trial, ...]
    baselines: Baselines = Baselines()

    def _repr_html_(self) -> str | None:
        return notebook.html(self)


def baselines_of(trials: Sequence[Trial]) -> Baselines:
    def best(beginning: str) -> float | None:
        scores = [trial.score or 0.0 for trial in trials if trial.name.startswith(beginning)]
        return round(max(scores), 2) if scores else None

    return Baselines(idle=best("start"), blind=best(BLIND), rough=best(ROUGH), careful=best(CAREFUL))


def trial_of(name: str, expected: str, result: Grade, ok: bool) -> Trial:
    reasons = () if ok else tuple(f"{line.name}: {line.reason}" for line in result.checks)
    return Trial(name, expected, result.outcome, result.score, ok, reasons)


def solved_trial(name: str, result: Grade) -> Trial:
    return trial_of(name, "pass with 1.00", result, (result.outcome, result.score) == ("pass", 1))


def careful_trial(name: str, result: Grade) -> Trial:
    ok = result.outcome == "pass" and (result.score or 0) >= CAREFUL_FLOOR
    return trial_of(name, f"pass with {CAREFUL_FLOOR} or more", result, ok)


def failing_trial(name: str, result: Grade, ceiling: float = 1) -> Trial:
    expected = "fail" if ceiling == 1 else f"fail with {ceiling:.2f}" + " at most" * (ceiling > 0)
    return trial_of(name, expected, result, result.outcome == "fail" and (result.score or 0) <= ceiling)


def baseline_trial(name: str, result: Grade) -> Trial:
    """One that is reported, and refuses nothing."""
    return trial_of(name, NO_DEMAND, result, True)
