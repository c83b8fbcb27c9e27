"""Grading many attempts, pushed or saved, and their grades as one table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from goldseed.fixtures.build import Build
from goldseed.fixtures.folders import Folders, warn_if_closed
from goldseed.gold.errors import GoldseedError, InputError, warn
from goldseed.gold.files import explained, files_under
from goldseed.gold.formats.answers import write_table
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.seeders.base import Options
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.batch import Failed
from goldseed.workflows.overwriting import require_replaceable, write_output
from goldseed.workflows.scoring import (
    CAPTURE_FORMAT,
    WHERE_CAPTURES_ARE,
    Graded,
    find_pushed_task,
    grade,
    load_capture,
)

_COLUMNS = (
    "task", "revision", "instance", "outcome", "score", "adapted", "not_checked", "capture", "error",
    "caveats", "notes",
)  # fmt: skip


@dataclass(frozen=True)
class Attempt:
    """What to grade: a saved capture or, with none, what stands in the application."""

    task: str
    """Empty for a file that does not say."""
    folders: Folders
    platform: str | None = None
    capture: Path | None = None


class Ungraded(Graded, frozen=True):
    """Its outcome is "error", and it has no score."""

    error: str = ""


class _Whose(Record, frozen=True):
    """The head of a capture."""

    task: str
    platform: str
    instance: str = ""


@checked_arguments
def grade_captures(
    paths: Iterable[str | PathLike[str]], folders: Folders = Folders(), *, progress: Progress = silent
) -> list[Graded]:
    """Grade captures of any tasks, given as files or as folders to search.

    One that cannot be graded gets a warning and the outcome "error", and stops no other.
    """
    attempts = saved_attempts([Path(path) for path in paths], folders)
    outcomes = list(grade_many(attempts, progress=progress))
    for outcome in outcomes:
        if isinstance(outcome, Failed):
            warn(str(outcome.error))
    return list(map(_as_grade, attempts, outcomes))


def grade_many(
    attempts: Sequence[Attempt],
    *,
    access_log: Path | None = None,
    options: Options = Options(),
    csv: Path | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Iterator[Graded | Failed]:
    if csv:
        require_replaceable(csv, force=force)
    grades = []
    for done, attempt in enumerate(attempts):
        if attempts[1:]:
            progress("Grading", done, len(attempts))
        try:
            outcome: Graded | Failed = grade(
                attempt.task or _whose(attempt.capture or Path()).task, attempt.folders,
                platform=attempt.platform, capture=attempt.capture, access_log=access_log, options=options,
                progress=progress,
            )  # fmt: skip
        except GoldseedError as error:
            outcome = Failed(attempt.task, error)
        grades.append(_as_grade(attempt, outcome))
        yield outcome
    if csv:
        write_csv(grades, csv, force=force)


def _as_grade(attempt: Attempt, outcome: Graded | Failed) -> Graded:
    if isinstance(outcome, Graded):
        return outcome
    capture, instance = str(attempt.capture or "") or None, attempt.folders.instance or None
    return Ungraded(
        "error", None, (), (), attempt.task, (), capture, None, instance, error=str(outcome.error)
    )


def saved_attempts(
    paths: Sequence[Path], folders: Folders, tasks: Sequence[str] = (), platform: str | None = None
) -> list[Attempt]:
    """An attempt for each file, and for each capture in a folder; only for those of `tasks`, if given."""
    ids = [find_pushed_task(name, folders, platform).id for name in tasks]
    attempts: dict[Path, Attempt] = {}
    for path in paths:
        if not path.is_dir():
            attempts[path.absolute()] = _attempt(path, folders, ids[0] if len(ids) == 1 else "", platform)
            continue
        warn_if_closed([path, *path.glob("private"), *path.glob("*/private")])
        found = {file.absolute(): _attempt(file, folders) for file in files_under(path) if _is_capture(file)}
        wanted = {file: attempt for file, attempt in found.items() if not ids or attempt.task in ids}
        if not wanted:
            problem = f"it holds no capture of {' or '.join(ids) or 'any task'}"
            raise InputError(problem, WHERE_CAPTURES_ARE, path=path)
        attempts |= wanted
    return list(attempts.values())


def _is_capture(path: Path) -> bool:
    """A file in a solver's own folder is never taken for one: they could have written it."""
    if path.suffix != ".json" or any((folder / ".goldseed").is_file() for folder in path.absolute().parents):
        return False
    with explained(path, "read"), path.open("rb") as stream:
        return path.parent.name == "captures" or CAPTURE_FORMAT in stream.read(64)


def _whose(capture: Path) -> _Whose:
    with explained(capture, "read"), capture.open("rb") as stream:
        if stream.read(2) == b"PK":
            raise InputError("a backup does not say which task it is of", "Give --task.", path=capture)
    return load_capture(capture, _Whose)


def _attempt(capture: Path, folders: Folders, task: str = "", platform: str | None = None) -> Attempt:
    """A capture's key lies in the build that it was saved in, else in its instance's, else in `folders`."""
    try:
        whose = _whose(capture)
        own = folders.but(instance=whose.instance)
    except InputError:  # a backup or, as grading it will say, no capture at all
        return Attempt(task, folders, platform, capture)
    beside = [own.but(out=out) for out in capture.absolute().parents[3:4]]
    there = next((place for place in (*beside, own) if Build.find(whose.task, place)), folders)
    return Attempt(task or whose.task, there, platform or whose.platform, capture)


def write_csv(grades: Iterable[Graded], path: str | PathLike[str], *, force: bool = False) -> None:
    """A row for each grade. After the fixed columns, each check has one, which holds its credit.

    It replaces an earlier table that nobody has changed, and any other file only with `force`.
    """
    rows = [dict(_cells(graded)) for graded in grades]
    columns = list(dict.fromkeys([*_COLUMNS, *(name for row in rows for name in row)]))
    table = write_table(columns, ([row.get(name) for name in columns] for row in rows))
    write_output(Path(path), table, force=force)


def _cells(graded: Graded) -> Iterator[tuple[str, object]]:
    for name in _COLUMNS:
        value = getattr(graded, name, None)
        yield name, " ".join(value) if isinstance(value, tuple) else value
    yield from ((f"check: {line.name}", line.credit and round(line.credit, 6)) for line in graded.checks)
