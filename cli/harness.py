"""Commands that fit tasks into a benchmark's harness."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from goldseed.cli import options as o
from goldseed.cli.printing import running, say, table

if TYPE_CHECKING:
    from goldseed.workflows.gateway.writing import Gateway


def gateway(
    task: o.Task,
    listen: Annotated[str, Option(metavar="HOST:PORT", help="Where nginx listens.")] = "127.0.0.1:8700",
    address: Annotated[
        str | None, Option(metavar="URL", help="How the solver reaches it, if not so.")
    ] = None,
    instance: Annotated[str, Option(metavar="NAME", help="One of several attempts at the task.")] = "",
    platform: o.Platform = None,
    url: o.Url = None,
    out: o.Out = o.OUT,
    work: o.Work = None,
    json: o.Json = False,
) -> None:
    """Write the nginx configuration of a solver's way into CVAT or Label Studio, and put it in access.md.

    Example: `seed gateway --task qa-T04`
    """
    with running(json) as run:
        from goldseed.workflows import write_gateway

        folders = o.folders(out, work).but(instance=instance)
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


COMMANDS: dict[str, Callable[..., None]] = {"gateway": gateway}
