"""The command that grades: what stands in an application, one saved capture, or many."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from goldseed.cli import options as o
from goldseed.cli import teams
from goldseed.cli.printing import Run, figure, named, say, table

if TYPE_CHECKING:
    from goldseed.workflows.scoring import Graded

_STATUS = {"pass": 0, "fail": 1, "error": 3}


def grade(
    run: Run,
    more: Annotated[list[Path] | None, Argument(metavar="CAPTURE", help="As for --from.")] = None,
    task: o.Tasks = None,
    all: o.All = False,
    captures: Annotated[
        list[Path] | None, Option("--from", help="A saved capture, a folder of them, or a CVAT backup.")
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write a row for each grade.")] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page that explains each miss.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="PATH", help="Also write the shapes on the images that have no gold.")
    ] = None,
    to: Annotated[str, Option(metavar="FORMAT", help="The format of --export.")] = "coco",
    force: o.Force = False,
    access_log: Annotated[
        Path | None, Option(metavar="FILE", help="The gateway's log, for the gates that score 0.")
    ] = None,
    saved_by: Annotated[
        str | None, Option(metavar="EMAIL", help="Label Studio: count this account's work as the solver's.")
    ] = None,
    platform: o.Platform = None,
    url: o.Url = None,
    instance: o.Instance = "",
    roster: teams.Roster = None,
    out: o.Out = o.OUT,
    work: o.Work = None,
) -> None:
    """Pull what the solver did, save it as a capture, and score it. Or score saved captures, offline.

    Example: `seed grade --task qa-T04 --report feedback.html`
    """
    from goldseed import workflows
    from goldseed.gold.errors import InputError
    from goldseed.workflows import batch_grading
    from goldseed.workflows.overwriting import require_replaceable

    folders, saved = o.folders(out, work, instance), [*(captures or ()), *(more or ())]
    if roster:
        if saved or saved_by:
            raise InputError("a roster is graded live", "Leave out --from and --saved-by.")
        results = teams.grade(
            run, teams.only_task(task, all), roster, folders, o.placing(url), platform=platform,
            access_log=access_log, csv=csv, report=report, force=force,
        )  # fmt: skip
        for result in results:
            run.fail(_STATUS[result.outcome])
            if export and result.score is not None:
                own = folders.but(instance=result.instance)
                workflows.export_work(result, export / f"{own.instance}.zip", to, own, force=force)
        return
    if saved:
        attempts = batch_grading.saved_attempts(saved, folders, task or (), platform)
    else:
        pushed = o.attempts(task, all, folders, platform)
        attempts = [batch_grading.Attempt(name, own, platform) for name, own in pushed]
    if (report or export) and len(attempts) != 1:
        raise InputError(
            "a report or an export is of one attempt", "Give one --task, one capture, or a --roster."
        )
    if report:
        require_replaceable(report, force=force)
    options = o.placing(url).but(saved_by=saved_by)
    outcomes = batch_grading.grade_many(
        attempts, access_log=access_log, options=options, csv=csv, force=force,
        progress=run.progress,
    )  # fmt: skip
    as_list = all or len(attempts) != 1 or any(path.is_dir() for path in saved)
    failed: dict[str, object] = {"outcome": "error", "score": None, "checks": []}
    brief = bool(csv) and as_list
    show = partial(_print, brief=brief, with_capture=bool(saved) and as_list)
    for graded in run.report(outcomes, show, as_list=as_list, failed=failed):
        run.fail(_STATUS[graded.outcome])
        if report:
            run.aside(f"Wrote {workflows.report(graded, report, attempts[0].folders, force=force)}")
        if export:
            files = workflows.export_work(graded, export, to, attempts[0].folders, force=force)
            run.aside(f"Wrote {export if files[1:] else files[0]}")


def _print(graded: Graded, brief: bool, with_capture: bool) -> None:
    score = "could not grade" if graded.score is None else f"{graded.score:.2f}"
    notes = [f"revision {graded.revision}"] * bool(graded.revision) + ["adapted"] * bool(graded.adapted)
    notes += [f"pushed {caveat}" for caveat in graded.caveats]
    if with_capture and graded.capture:
        notes.append(Path(graded.capture).name)
    say(f"{named(graded)}: {graded.outcome}, {score}" + f" ({', '.join(notes)})" * bool(notes))
    if brief:
        return
    rows = []
    for check in graded.checks:
        earned = f"{figure(check.credit)} of {check.weight:4.0%}"
        rows.append(("ok" if check.met else "--", earned, f"{check.name}: {check.reason}"))
    table((), rows, "  ")
    for condition in graded.not_checked:
        say(f"  Not checked: {condition}")
    for remark in graded.remarks():
        say(f"  Note: {remark}")
