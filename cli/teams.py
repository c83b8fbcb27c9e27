"""What the commands do when they are given a roster."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from goldseed.cli.printing import Run, figure, say, table

if TYPE_CHECKING:
    from goldseed.workflows import Folders, Options
    from goldseed.workflows.gateway.writing import Gateway
    from goldseed.workflows.teams.results import PersonGraded

Roster = Annotated[
    Path | None, Option(metavar="FILE.csv", help="A list of people. Each has an instance of the task.")
]


def only_task(tasks: Sequence[str] | None, everything: bool) -> str:
    from goldseed.gold.errors import InputError

    if everything or not tasks or tasks[1:]:
        raise InputError("a roster goes with one task", "Give one --task.")
    return tasks[0]


def instances(roster: Path, folders: Folders) -> list[Folders]:
    from goldseed.workflows.teams.pushing import folders_of
    from goldseed.workflows.teams.roster import read_roster

    return [folders_of(person, folders) for person in read_roster(roster)]


def print_handouts(task: str, folders: Folders, *, logins: bool = True) -> None:
    from goldseed.workflows.teams.sheets import SHEET, logins_path

    sheet = folders.out / f"{task}@NAME" / SHEET
    say(f"Give each person their own {sheet}{'' if logins else ', and their folder'}.")
    say(f"All the {'logins' if logins else 'folders'} are listed in {logins_path(task, folders)}.")


def print_gateways(gateways: Sequence[Gateway], folders: Folders) -> None:
    from goldseed.workflows.teams.gateways import script_path

    table(("INSTANCE", "ADDRESS"), ((gateway.instance, gateway.address) for gateway in gateways))
    say(f"Start them: sh {shlex.quote(str(script_path(gateways[0].task, folders)))}")
    print_handouts(gateways[0].task, folders)


def grade(
    run: Run,
    task: str,
    roster: Path,
    folders: Folders,
    options: Options,
    *,
    platform: str | None,
    access_log: Path | None,
    csv: Path | None,
    report: Path | None,
    force: bool,
) -> list[PersonGraded]:
    from goldseed.workflows.overwriting import require_replaceable
    from goldseed.workflows.teams.overview import report_paths, report_team
    from goldseed.workflows.teams.results import grade_team, write_team_csv
    from goldseed.workflows.teams.roster import read_roster

    people = read_roster(roster)
    for path in filter(None, (csv, report and report_paths(report)[0])):
        require_replaceable(path, force=force)
    results = grade_team(
        task, people, folders, platform=platform, access_log=access_log, options=options,
        progress=run.progress,
    )  # fmt: skip
    if csv:
        write_team_csv(results, csv, force=force)
    if report:
        run.aside(f"Wrote {report_team(results, report, folders, force=force)}")
    run.show(results, _print_results)
    return results


def _print_results(results: Sequence[PersonGraded]) -> None:
    rows = []
    for result in results:
        interval = "" if result.score_low is None else f"{result.score_low:.2f} to {result.score_high:.2f}"
        minutes = "-" if result.minutes is None else f"{result.minutes:g}"
        rows.append((result.name, result.outcome, figure(result.score), interval, minutes))
    table(("NAME", "OUTCOME", "SCORE", "95% INTERVAL", "MINUTES"), rows)
    for result in results:
        faults = [check.reason for check in result.checks if check.credit is None]
        for remark in (*faults, *result.remarks()):
            say(f"{result.name}: {remark}")
