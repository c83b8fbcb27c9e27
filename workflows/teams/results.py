"""Grading a team: each person's result with its uncertainty, and all of them as one table."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from msgspec.structs import asdict

from goldseed.fixtures.build import Build
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.gold.errors import CannotGradeError, GoldseedError, warn
from goldseed.gold.formats.answers import write_table
from goldseed.gold.source import Progress, silent
from goldseed.grading.metrics import count
from goldseed.seeders.base import Options
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.overwriting import write_output
from goldseed.workflows.report.attempt import GradedAttempt, attempt_of
from goldseed.workflows.report.fates import fates_in
from goldseed.workflows.scoring import Graded, grade
from goldseed.workflows.teams.gateways import log_of
from goldseed.workflows.teams.pushing import folders_of
from goldseed.workflows.teams.roster import TeamMember

_Z = 1.96
_COLUMNS = ("name", "email", "task", "instance", "outcome", "score", "score_low", "score_high", "minutes")


class PersonGraded(Graded, frozen=True, omit_defaults=False):
    name: str = ""
    email: str = ""
    score_low: float | None = None
    score_high: float | None = None
    """The 95% interval of the score. None where the task has no flaws or shapes to count."""
    minutes: float | None = None
    """In the application's editor, if it keeps that."""
    flaws: dict[str, int] = {}
    """How many were planted, by type."""
    flaws_left: dict[str, int] = {}
    error: str = ""
    """Why the outcome is "error", if no check says."""


@checked_arguments
def grade_team(
    name: str,
    people: Sequence[TeamMember],
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    access_log: Path | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> list[PersonGraded]:
    """Grade each person's instance, by default with the log of their own gateway if one has run.

    One that cannot be graded has the outcome "error", and stops no other.
    """
    task, results = find_task(name, folders.tasks, platform).id, list[PersonGraded]()
    for person in people:
        progress("Grading", len(results), len(people))
        own = folders_of(person, folders)
        try:
            if not Build.find(task, own):
                raise CannotGradeError("nothing was pushed for this name", "Push with the roster first.")
            log = access_log or log_of(task, own)
            result = _with_figures(grade(task, own, platform=platform, access_log=log, options=options), own)
        except GoldseedError as error:
            warn(f"{person.name}: {error}")
            result = PersonGraded("error", None, (), (), task, error=str(error))
        results.append(result.but(name=person.name, email=person.email, instance=person.instance))
    return results


def _with_figures(graded: Graded, folders: Folders) -> PersonGraded:
    result = PersonGraded(**asdict(graded))
    if graded.score is None:
        return result
    attempt = attempt_of(graded, folders)
    fates = fates_in(attempt)
    if decisions := len(fates) or count(attempt.layers[0]):
        low, high = interval(graded.score, decisions)
        result = result.but(score_low=low, score_high=high)
    return result.but(
        minutes=_minutes(attempt),
        flaws=dict(Counter(fate.type for fate in fates)),
        flaws_left=dict(Counter(fate.type for fate in fates if fate.outcome == "left")),
    )


def interval(score: float, decisions: int) -> tuple[float, float]:
    """Wilson's 95% interval, which takes a score for the share of so many independent decisions.

    >>> interval(0.5, 100), interval(1.0, 10)
    ((0.4, 0.6), (0.72, 1.0))
    """
    weight = _Z**2 / decisions
    middle = (score + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * score * (1 - score) + weight**2 / 4) / (1 + weight)
    return round(max(0.0, middle - reach), 2), round(middle + reach, 2)


def _minutes(attempt: GradedAttempt) -> float | None:
    """Editing somebody's annotation adds to the time that it had already."""
    given: dict[tuple[str, str], float] = {}
    for project in attempt.key.start.projects:
        given |= {(work.item, work.author): work.lead_time or 0.0 for work in project.annotations}
    seconds = []
    for project in attempt.evidence.capture.projects:
        for work in project.annotations:
            if work.by_solver and work.lead_time is not None:
                seconds.append(max(0.0, work.lead_time - given.get((work.item, work.author), 0.0)))
    return round(sum(seconds) / 60, 1) if seconds else None


def write_team_csv(
    results: Sequence[PersonGraded], path: str | PathLike[str], *, force: bool = False
) -> None:
    """A row for each person, with their credit for each check and the flaws of each type that they left."""
    rows = list(map(_cells, results))
    columns = [*dict.fromkeys(column for row in rows for column in row), "notes", "capture"]
    for row, result in zip(rows, results, strict=True):
        row |= {"notes": " ".join([result.error, *result.remarks()]).strip(), "capture": result.capture}
    table = write_table(columns, ([row.get(column) for column in columns] for row in rows))
    write_output(Path(path), table, force=force)


def _cells(result: PersonGraded) -> dict[str, object]:
    cells = {column: getattr(result, column) for column in _COLUMNS}
    for check in result.checks:
        cells[f"check: {check.name}"] = check.credit and round(check.credit, 6)
    for flaw in sorted(result.flaws):
        cells[f"left: {flaw}"] = result.flaws_left.get(flaw, 0)
    return cells
