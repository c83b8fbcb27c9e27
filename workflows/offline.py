"""Exercises that are handed out as the application's backup file, because no server is set."""

from __future__ import annotations

import zipfile
from pathlib import Path

from goldseed.fixtures.folders import AT
from goldseed.gold.errors import CannotGradeError, InputError, UnreachableError, truncated_list, warn
from goldseed.gold.files import read_bytes
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check
from goldseed.grading.checks.cvat.exports import SubsetExport
from goldseed.grading.checks.gateway import GATE
from goldseed.grading.key import Key
from goldseed.seeders.base import Mark
from goldseed.workflows.deployment import Deployment


def require_whole(place: Deployment, key: Key) -> None:
    """Refuse a task of which a backup would lose anything that the solver or the grader needs."""
    graded = {name for check in key.rubric.checks for name in check.needs}
    if lost := place.seeder.lost_in_archive(key.start, graded):
        problem = f"{place.task} needs a server, since a backup cannot carry its {' or '.join(lost)}"
        raise UnreachableError(problem, "Give the server's address with --url. `seed doctor` tells more.")


def how_to_grade(place: Deployment, key: Key) -> str:
    command = f"seed grade --task {place.task}" + (f" --instance {place.instance}" if place.instance else "")
    files, needs_backup = _graded_parts(key)
    steps = [f"save {' and '.join(files)} in this folder"] if files else []
    if needs_backup:
        steps.append("choose Backup project in the project's menu")
        command += " --from BACKUP"
    return f"To grade, {', and '.join(steps)}. Then run `{command}`."


def mark_in(given: Path | None, place: Deployment) -> Mark | None:
    """The mark of the push that a backup was restored from, if it has one."""
    if not (given and _is_backup(given) and (origin := place.seeder.origin_of(given))):
        return None
    attempt, mark = origin
    if attempt != place.seeder.target.task:
        task, _, instance = attempt.partition(AT)
        options = f"--task {task}" + (f" --instance {instance}" if instance else " and no --instance")
        raise InputError(f"it is a backup of {attempt}", f"Grade it with {options}.", path=given)
    return mark


def returned_work(place: Deployment, key: Key, given: Path | None) -> State:
    """The solver's output files, with the `given` backup or export."""
    outputs = place.work.outputs()
    files, needs_backup = _graded_parts(key)
    if given and len(files) == 1 and not _is_backup(given):
        outputs[files[0]], given = read_bytes(given), None
    if given:
        backup = place.seeder.read_archive(given, key.start)
        _require_same_exercise(backup, key, given)
        return backup.with_files(outputs)
    if needs_backup:
        problem = f"{place.task} was handed out as a backup, so the solver's work must come back as one"
        raise CannotGradeError(problem, how_to_grade(place, key))
    return key.start.with_files(outputs)


def _require_same_exercise(backup: State, key: Key, path: Path) -> None:
    """Not every backup has a mark, and the wrong file must not become a solver's score of 0."""
    given, returned = _item_names(key.start), _item_names(backup)
    if given and returned and given.isdisjoint(returned):
        problem = f"it has none of the images of {key.task}, but {truncated_list(sorted(returned), 3)}"
        raise InputError(problem, "Give this task's backup, or another --task.", path=path)
    names = [project.name for project in key.start.projects]
    for project in backup.projects:
        if project.name not in names:
            warn(f"{path}: its project is {project.name!r}, not {names[0]!r}. Is it another task's backup?")


def _item_names(state: State) -> set[str]:
    return {item.name for project in state.projects for item in project.items}


def _graded_parts(key: Key) -> tuple[list[str], bool]:
    """The solver's files that the checks read, and whether any reads the application's own state."""
    read = [_file_read_by(check) for check in key.rubric.checks if check != GATE]
    return sorted(set(filter(None, read))), not all(read)


def _file_read_by(check: Check) -> str:
    if isinstance(check, SubsetExport):
        return check.export.path
    answer = getattr(check, "answer", None)
    return answer.file if isinstance(answer, Answer) else ""


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "project.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False
