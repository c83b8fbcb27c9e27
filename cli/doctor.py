"""The command that reports what is reachable."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from goldseed.cli.printing import Run, say, table

if TYPE_CHECKING:
    from goldseed.seeders import Health


def doctor(
    run: Run,
    platform: Annotated[str | None, Option(help="By default, all.")] = None,
    trial: Annotated[
        bool, Option("--trial", help="Also push and remove a tiny project. Labelbox bills its one row.")
    ] = False,
) -> None:
    """Check that each platform has what a push needs. Nothing is started or changed.

    Example: `seed doctor`
    """
    from goldseed import workflows

    found = workflows.doctor(platform, trial=trial, progress=run.progress)
    run.show(found, _print_health)
    run.fail(3 * any(health.reach == "failed" for health in found))
    run.fail(int(any(answer != "yes" for health in found for answer in health.trial.values())))


def _print_health(found: list[Health]) -> None:
    table((), ((health.platform, health.reach, _facts(health)) for health in found))
    for health in found:
        for question, answer in health.trial.items():
            say(f"  {question} {answer}")


def _facts(health: Health) -> str:
    facts = ", ".join(filter(None, (health.url, health.version, health.edition, health.rights)))
    return ". ".join(filter(None, (facts, health.note)))
