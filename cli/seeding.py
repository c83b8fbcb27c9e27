"""Commands that push tasks into applications, grade them there, and clear up."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from goldseed.cli import options as o
from goldseed.cli.exercises import every_task
from goldseed.cli.printing import figure, running, say, table

if TYPE_CHECKING:
    from goldseed.workflows.pushing import Pushed
    from goldseed.workflows.scoring import Graded
    from goldseed.workflows.upkeep import Cleaned, Standing

PUSHES = {
    "qupath": ("Write a task as a QuPath project.", "T09"),
    "asap": ("Write a task's slides and annotations for ASAP.", "T18"),
    "imagescope": ("Write a task's slides and annotations for Aperio ImageScope.", "T15"),
    "labelme": ("Write a task's images and annotations for labelme.", "leaves"),
    "files": ("Write a task as plain images and GeoJSON.", "T16"),
    "cvat": ("Push a task to CVAT or, with no server set, write a project backup.", "T08"),
    "label-studio": ("Push a task to Label Studio. With no server set, one is installed and started.", "T04"),
    "labelbox": ("Push a task to your Labelbox sandbox. A dry run needs no key.", "T05"),
}
"""For each platform, what its command does and a task for the example."""


def _push_command(platform: str) -> Callable[..., None]:
    def command(
        task: o.Tasks = None,
        all: o.All = False,
        state: Annotated[Literal["start", "solved"], Option(help="Which state to push.")] = "start",
        reset: Annotated[bool, Option("--reset", help="Push even over a solver's work.")] = False,
        dry_run: Annotated[bool, Option("--dry-run", help="Build, and push nothing.")] = False,
        seed: o.Seed = None,
        url: o.Url = None,
        share: o.Share = None,
        root: Annotated[str | None, Option(help="QuPath: the solver's folder on their machine.")] = None,
        out: o.Out = o.OUT,
        work: o.Work = None,
        json: o.Json = False,
    ) -> None:
        with running(json) as run:
            from goldseed.workflows import push

            def job(name: str) -> Pushed:
                return push(
                    name, platform, o.folders(out, work), state=state, reset=reset, dry_run=dry_run,
                    seed=seed, options=o.placing(url, share, root), progress=run.progress,
                )  # fmt: skip

            names = o.chosen(task, all, lambda: every_task(platform), work)
            nothing = dict.fromkeys(("url", "login", "instruction", "work", "archive"))
            failed: dict[str, object] = {"pushed": False, "changes": 0, **nothing}
            run.each(names, job, _print_pushed, as_list=all or len(names) > 1, failed=failed)

    summary, example = PUSHES[platform]
    command.__doc__ = f"{summary}\n\nExample: `seed {platform} --task {example}`"
    return command


def _print_pushed(result: Pushed) -> None:
    if result.pushed:
        say(f"{result.task} stands in {result.platform}: {result.changes:,} changes.")
    elif result.work:
        say(f"{result.task}: nothing was pushed.")
    else:
        say(f"{result.task}: a dry run. A push would make up to {result.changes:,} changes.")
    facts = {
        "Address": result.url, "Login": result.login, "Password": result.password, "Backup": result.archive,
        "Instruction": result.instruction, "Folder": result.work,
    }  # fmt: skip
    table((), (fact for fact in facts.items() if fact[1]), "  ")
    for note in result.notes:
        say(f"  {note}")


def _pushed(out: Path, platform: str | None) -> Callable[[], list[str]]:
    from goldseed.workflows.upkeep import pushed_tasks

    return lambda: pushed_tasks(o.folders(out), platform)


def grade(
    task: o.Tasks = None,
    all: o.All = False,
    capture: Annotated[Path | None, Option("--from", help="A saved capture, or a CVAT backup.")] = None,
    platform: o.Platform = None,
    url: o.Url = None,
    out: o.Out = o.OUT,
    work: o.Work = None,
    json: o.Json = False,
) -> None:
    """Pull what the solver did, save it as a capture, and score it.

    Example: `seed grade --task qa-T04`
    """
    with running(json) as run:
        from goldseed import workflows

        def job(name: str) -> Graded:
            return workflows.grade(
                name, o.folders(out, work), platform=platform, capture=capture, options=o.placing(url),
                progress=run.progress,
            )  # fmt: skip

        names = o.chosen(task, all, _pushed(out, platform), work)
        failed: dict[str, object] = {"outcome": "error", "score": None, "checks": []}
        for graded in run.each(names, job, _print_grade, as_list=all or len(names) > 1, failed=failed):
            run.fail({"pass": 0, "fail": 1, "error": 3}[graded.outcome])


def _print_grade(graded: Graded) -> None:
    score = "could not grade" if graded.score is None else f"{graded.score:.2f}"
    say(f"{graded.task}: {graded.outcome}, {score}" + " (adapted)" * bool(graded.adapted))
    rows = (
        (
            "ok" if line.met else "--",
            f"{figure(line.credit)} of {line.weight:4.0%}",
            f"{line.name}: {line.reason}",
        )
        for line in graded.checks
    )
    table((), rows, "  ")
    for condition in graded.not_checked:
        say(f"  Not checked: {condition}")


def status(out: o.Out = o.OUT, json: o.Json = False) -> None:
    """Show what is seeded where, and whether somebody has worked on it.

    Example: `seed status`
    """
    with running(json) as run:
        from goldseed import workflows

        run.show(workflows.status(o.folders(out)), _print_status)


def _print_status(standings: list[Standing]) -> None:
    if not standings:
        return say("Nothing is seeded.")
    rows = ((one.task, one.platform, one.state, one.condition, one.url or one.work) for one in standings)
    return table(("TASK", "PLATFORM", "PUSHED", "NOW", "WHERE"), rows)


def clean(
    task: o.Tasks = None,
    all: o.All = False,
    platform: o.Platform = None,
    url: o.Url = None,
    out: o.Out = o.OUT,
    work: o.Work = None,
    json: o.Json = False,
) -> None:
    """Remove what a push and its solver made. Gold, keys and captures stay.

    Example: `seed clean --task qa-T04`
    """
    with running(json) as run:
        from goldseed import workflows

        def job(name: str) -> Cleaned:
            return workflows.clean(
                name, o.folders(out, work), platform=platform, options=o.placing(url), progress=run.progress
            )

        names = o.chosen(task, all, _pushed(out, platform), work)
        run.each(names, job, _print_cleaned, as_list=all or len(names) > 1)


def _print_cleaned(cleaned: Cleaned) -> None:
    say(f"{cleaned.task} on {cleaned.platform}: {cleaned.removed:,} things removed.")


def stop(json: o.Json = False) -> None:
    """Stop the local servers that goldseed started. Their data stays.

    Example: `seed stop`
    """
    with running(json) as run:
        from goldseed.seeders.local import stop_all

        stopped = stop_all()
        run.show(
            {"stopped": stopped}, lambda _: say(f"Stopped: {', '.join(stopped) or 'nothing was running'}.")
        )


COMMANDS: dict[str, Callable[..., None]] = {
    **{platform: _push_command(platform) for platform in PUSHES},
    **{command.__name__: command for command in (grade, status, clean, stop)},
}
