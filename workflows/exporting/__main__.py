"""What an export's scripts run: `python -m goldseed.workflows.exporting STEP`.

A step that could not be done exits with status 3. A grade, whether a pass or a fail, exits with 0.
"""

from __future__ import annotations

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import typer

from goldseed.gold import store
from goldseed.gold.errors import CannotGradeError, GoldseedError
from goldseed.gold.files import write_atomic
from goldseed.seeders import seeder_for
from goldseed.workflows.exporting.attempts import Slot
from goldseed.workflows.exporting.bundle import ExportBundle
from goldseed.workflows.exporting.verifying import verify

steps = typer.Typer(pretty_exceptions_enable=False, add_completion=False)


@steps.command()
def install(platform: str, program: str) -> None:
    """Install a program that a platform's seeder needs, so that an image holds it."""
    seeder_for(platform).install(program)


@steps.command()
def begin(slot: str, bundle: Path, work: Path, host: str) -> None:
    """Stage an attempt on its server, behind a gateway that the solver reaches at HOST."""
    Slot(slot).begin(ExportBundle(bundle), work, host)


@steps.command()
def attend(slot: str) -> None:
    """Keep the services up and play the other accounts, until the attempt ends."""
    Slot(slot).attend()


@steps.command()
def finish(slot: str, bundle: Path, capture: Path, ended: float | None = None) -> None:
    """Save the attempt's capture, and then end it."""
    moment = None if ended is None else datetime.fromtimestamp(ended, UTC)
    store.save(capture, "capture", Slot(slot).capture(ExportBundle(bundle), moment))
    Slot(slot).end()


@steps.command()
def end(slot: str) -> None:
    """Clear an attempt away, if there is one."""
    Slot(slot).end()


@steps.command()
def grade(bundle: Path, work: Path, capture: Path | None = None, reward: Path | None = None) -> None:
    """Print the grade. With no score there is no reward file, so that no harness counts a 0."""
    graded = verify(ExportBundle(bundle), work, capture)
    print(store.encode(graded).decode())
    if graded.score is None:
        raise CannotGradeError("; ".join(line.reason for line in graded.checks if line.credit is None))
    if reward:
        write_atomic(reward, json.dumps({"reward": graded.score}))


if __name__ == "__main__":
    try:
        steps()
    except GoldseedError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(3)
