"""Commands that fit tasks into a benchmark's harness."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from goldseed.cli import options as o
from goldseed.cli import teams
from goldseed.cli.exercises import every_task
from goldseed.cli.printing import Run, say, table

if TYPE_CHECKING:
    from goldseed.workflows.exporting.writing import Exported
    from goldseed.workflows.gateway.writing import Gateway


def gateway(
    run: Run,
    task: o.Task,
    listen: Annotated[str, Option(metavar="HOST:PORT", help="Where nginx listens.")] = "127.0.0.1:8700",
    address: Annotated[str | None, Option(metavar="URL", help="Where the solver goes, if elsewhere.")] = None,
    instance: o.Instance = "",
    roster: teams.Roster = None,
    platform: o.Platform = None,
    url: o.Url = None,
    out: o.Out = o.OUT,
    work: o.Work = None,
) -> None:
    """Write the nginx configuration of a solver's way into CVAT or Label Studio, and put it in access.md.

    Example: `seed gateway --task qa-T04`
    """
    from goldseed.workflows import read_roster, write_gateway, write_team_gateways

    folders = o.folders(out, work).but(instance=instance)
    if roster:
        gateways = write_team_gateways(
            task, read_roster(roster), folders, platform=platform, listen=listen, address=address,
            options=o.placing(url),
        )  # fmt: skip
        run.show(gateways, lambda _: teams.print_gateways(gateways, folders))
        return
    written = write_gateway(
        task, folders, platform=platform, listen=listen, address=address, options=o.placing(url)
    )
    run.show(written, _print_gateway)


def _print_gateway(written: Gateway) -> None:
    say(f"{written.task}: {written.address} will lead to {written.upstream}.")
    facts = {
        "Start it": written.command,
        "Refuses": ", ".join(written.refuses),
        "Log": written.log,
        "Access": written.access or "not pushed yet; run this command again after the push",
    }
    table((), facts.items(), "  ")


def export(
    run: Run,
    to: Annotated[Literal["harbor", "osworld-science"], Option(help="The harness.")],
    task: o.Tasks = None,
    all: o.All = False,
    into: Annotated[Path | None, Option(help="Where the export goes. By default exports/HARNESS.")] = None,
    image: Annotated[str | None, Option(help="Harbor: your name for the image with goldseed.")] = None,
    solver_image: Annotated[str | None, Option(help="Harbor: your own image for the agent.")] = None,
    platform: o.Platform = None,
    seed: o.Seed = None,
    unproven: o.Unproven = False,
    force: o.Force = False,
    url: o.Url = None,
    out: o.Out = o.OUT,
) -> None:
    """Write tasks in a harness's own format, with what stages and grades them there.

    Example: `seed export --to harbor --task img-T03`
    """
    from goldseed import workflows

    def job(name: str) -> Exported:
        return workflows.export(
            name, to, o.folders(out), into=into, platform=platform, seed=seed, image=image,
            solver_image=solver_image, unproven=unproven, force=force, options=o.placing(url),
            progress=run.progress,
        )  # fmt: skip

    names = o.chosen(task, all, lambda: every_task(platform))
    exported = run.each(names, job, _print_exported, as_list=all or len(names) > 1)
    if exported and not run.as_json:
        say(f"The export holds answer keys: keep it from solvers. Run once: {exported[-1].setup}")


def _print_exported(exported: Exported) -> None:
    say(f"{exported.task}: {exported.path}")
    for demand in exported.not_enforced:
        say(f"  Not enforced: {demand}")
