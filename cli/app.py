"""The command tree."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

from goldseed.cli import building, curating, doctor, exercises, files, grading, harness, seeding, serving
from goldseed.cli.command import as_command

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"goldseed {version('goldseed')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn gold labels into proven exercises inside real annotation applications.

    Exit status: 0 done or passed, 1 failed or unproven, 2 bad input, 3 could not reach or grade.
    """


_PANELS: dict[str, list[Callable[..., None]]] = {
    "Tasks": [
        exercises.list_, exercises.show, exercises.new, exercises.gaps, exercises.preview,
        building.build, building.prove,
    ],
    "Seeding and grading": [
        *seeding.push_commands(), seeding.status, seeding.clean, seeding.stop,
        grading.grade, serving.open_, serving.serve, serving.act, doctor.doctor,
    ],
    "Harnesses": [harness.gateway, harness.export],
    "Gold": [curating.draw, curating.detect, curating.compare, files.inspect, files.convert],
}  # fmt: skip
for _panel, _commands in _PANELS.items():
    for _body in _commands:
        app.command(_body.__name__.removesuffix("_"), rich_help_panel=_panel)(as_command(_body))


def main() -> None:
    app()
