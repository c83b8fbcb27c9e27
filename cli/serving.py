"""Commands that attend a task while its solver works."""

from __future__ import annotations

from typing import Annotated

from typer import Option

from goldseed.cli import options as o
from goldseed.cli import teams
from goldseed.cli.printing import Run, say


def open_(
    run: Run,
    task: o.Task,
    program: Annotated[
        str | None, Option(metavar="PATH", help="The browser or desktop application, if it is not on PATH.")
    ] = None,
    platform: o.Platform = None,
    url: o.Url = None,
    instance: o.Instance = "",
    out: o.Out = o.OUT,
) -> None:
    """Open a pushed task as its solver, with the instruction beside it. It ends when you close the window.

    Example: `seed open --task img-T13`
    """
    from goldseed import workflows

    opened = workflows.open_task(
        task, o.folders(out, instance=instance), platform=platform, program=program,
        options=o.placing(url), progress=run.progress,
    )  # fmt: skip
    which = f"--task {opened.task}" + (f" --instance {instance}" if instance else "")
    run.show(opened, lambda _: say(f"To score the work: seed grade {which}"))


def serve(
    run: Run,
    task: o.Task,
    url: o.Url = None,
    instance: o.Instance = "",
    roster: teams.Roster = None,
    out: o.Out = o.OUT,
) -> None:
    """Start a pushed task's local Label Studio, ML backend or MinIO again. They run until `seed stop`.

    Example: `seed serve --task qa-T07`
    """
    from goldseed import workflows

    folders, services = o.folders(out, instance=instance), {}
    for own in teams.instances(roster, folders) if roster else [folders]:
        started = workflows.serve(task, own, options=o.placing(url), progress=run.progress)
        for name, address in started.items():
            services[f"{name} of {own.instance}" if roster else name] = address
    lines = [f"{name}: {address}" for name, address in services.items()]
    run.show({"task": task, "services": services}, lambda _: say("\n".join(lines) or "Nothing to serve."))


def act(
    run: Run,
    task: o.Task,
    watch: Annotated[bool, Option("--watch", help="Wait for the solver to get that far.")] = False,
    deadline: Annotated[int, Option(min=0, metavar="SECONDS", help="How long --watch waits.")] = 3600,
    platform: o.Platform = None,
    url: o.Url = None,
    instance: o.Instance = "",
    out: o.Out = o.OUT,
) -> None:
    """Play the other accounts in mid-task: accept invitations, or annotate what the solver has synced.

    Example: `seed act --task qa-T14 --watch`
    """
    from goldseed import workflows

    done = workflows.act(
        task, o.folders(out, instance=instance), platform=platform, options=o.placing(url),
        watch=deadline if watch else None, progress=run.progress,
    )  # fmt: skip
    run.show({"task": task, "done": done}, lambda _: say("\n".join(done) or "Nothing to do."))
