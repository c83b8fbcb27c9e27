"""Commands that push tasks into applications, and clear up."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from goldseed.cli import options as o
from goldseed.cli import teams
from goldseed.cli.exercises import every_task
from goldseed.cli.printing import Run, named, say, table

if TYPE_CHECKING:
    from goldseed.workflows.pushing import Pushed
    from goldseed.workflows.status import Cleaned, PushStatus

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


def push_commands() -> list[Callable[..., None]]:
    names = sorted(entry_points(group="goldseed.platforms").names)  # not `gold.extensions`, which loads numpy
    added = {name: (f"Push a task to {name}.", "NAME") for name in names}
    return [_push_command(name, *PUSHES.get(name) or added[name]) for name in PUSHES | added]


def _push_command(platform: str, summary: str, example: str) -> Callable[..., None]:
    def command(
        run: Run,
        task: o.Tasks = None,
        all: o.All = False,
        state: Annotated[Literal["start", "solved"], Option(help="Which state to push.")] = "start",
        reset: Annotated[bool, Option("--reset", help="Start afresh, and keep the old work.")] = False,
        dry_run: Annotated[bool, Option("--dry-run", help="Build, and push nothing.")] = False,
        unproven: o.Unproven = False,
        seed: o.Seed = None,
        url: o.Url = None,
        share: o.Share = None,
        root: Annotated[str | None, Option(help="QuPath: the solver's folder on their machine.")] = None,
        instance: o.Instance = "",
        roster: teams.Roster = None,
        out: o.Out = o.OUT,
        work: o.Work = None,
    ) -> None:
        from goldseed.workflows import push, push_team, read_roster

        names = o.chosen(task, all, lambda: every_task(platform), work)
        folders = o.folders(out, work, instance)
        choices: dict[str, Any] = {
            "state": state, "reset": reset, "dry_run": dry_run, "unproven": unproven, "seed": seed,
            "options": o.placing(url, share, root), "progress": run.progress,
        }  # fmt: skip
        nothing = dict.fromkeys(("url", "login", "instruction", "work", "archive"))
        failed: dict[str, object] = {"pushed": False, "changes": 0, **nothing}
        if roster is None:
            job = partial(push, platform=platform, folders=folders, **choices)
            run.each(names, job, _print_pushed, as_list=all or len(names) > 1, failed=failed)
            return
        outcomes = push_team(teams.only_task(task, all), platform, read_roster(roster), folders, **choices)
        pushed = run.report(outcomes, _print_headline, as_list=True, failed=failed)
        if pushed and not (dry_run or run.as_json):
            if pushed[0].archive:
                say("\n".join(pushed[0].notes))
            teams.print_handouts(pushed[0].task, folders, logins=bool(pushed[0].login))
            if "//127.0.0.1:" in (pushed[0].url or ""):
                say("Those addresses work only on this machine. For others, see `seed gateway --help`.")

    command.__name__ = platform
    command.__doc__ = f"{summary}\n\nExample: `seed {platform} --task {example}`"
    return command


def _print_headline(result: Pushed) -> None:
    from goldseed.gold.platforms import platform_named

    changes = f"{result.changes:,} change{'s' * (result.changes != 1)}"
    if result.pushed:
        details = ", ".join([changes, *result.caveats])
        say(f"Seeded {named(result)} into {platform_named(result.platform).title} ({details}).")
    elif result.work:
        say(f"Wrote {named(result)} as a project backup.")
    else:
        say(f"{named(result)}: a dry run. A push would make up to {changes}.")


def _print_pushed(result: Pushed) -> None:
    _print_headline(result)
    facts = {
        "Address": result.url, "Login": result.login, "Password": result.password, "Backup": result.archive,
        "Instruction": result.instruction, "Folder": result.work,
    }  # fmt: skip
    table((), (fact for fact in facts.items() if fact[1]), "  ")
    for note in result.notes:
        say(f"  {note}")


def status(run: Run, out: o.Out = o.OUT) -> None:
    """Show what is seeded where, and whether somebody has worked on it.

    Example: `seed status`
    """
    from goldseed import workflows

    run.show(workflows.status(o.folders(out)), _print_status)


def _print_status(pushes: list[PushStatus]) -> None:
    if not pushes:
        return say("Nothing is seeded.")
    rows = []
    for push in pushes:
        pushed_as = ", ".join(dict.fromkeys([push.state, *push.caveats]))
        rows.append((named(push), push.platform, pushed_as, push.condition, push.url or push.work))
    return table(("TASK", "PLATFORM", "PUSHED", "NOW", "WHERE"), rows)


def clean(
    run: Run,
    task: o.Tasks = None,
    all: o.All = False,
    platform: o.Platform = None,
    url: o.Url = None,
    instance: o.Instance = "",
    roster: teams.Roster = None,
    out: o.Out = o.OUT,
    work: o.Work = None,
) -> None:
    """Remove what a push made. Gold, keys, captures and a copy of the solver's work stay.

    Example: `seed clean --task qa-T04`
    """
    from goldseed import workflows

    def job(name: str) -> Cleaned:
        own = attempts[name]
        return workflows.clean(
            name.partition("@")[0], own, platform=platform, options=o.placing(url), progress=run.progress
        )

    pushed = o.attempts(task, all, o.folders(out, work, instance), platform)
    if roster:
        team = teams.instances(roster, o.folders(out, work, instance))
        pushed = [(teams.only_task(task, all), own) for own in team]
    attempts = {own.attempt(name): own for name, own in pushed}
    run.each(list(attempts), job, _print_cleaned, as_list=all or bool(roster) or len(attempts) > 1)


def _print_cleaned(cleaned: Cleaned) -> None:
    say(f"Cleaned {named(cleaned)} on {cleaned.platform}. Files and objects removed: {cleaned.removed:,}.")


def stop(run: Run) -> None:
    """Stop the local servers that goldseed started. Their data stays.

    Example: `seed stop`
    """
    from goldseed.seeders.local import stop_all

    stopped = stop_all()
    run.show({"stopped": stopped}, lambda _: say(f"Stopped: {', '.join(stopped) or 'nothing was running'}."))
