"""The command tree."""

from __future__ import annotations

from typing import Annotated

import typer

from goldseed.cli import building, curating, doctor, exercises, files, grading, harness, seeding, serving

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


_PANELS = {
    "Tasks": exercises.COMMANDS | building.COMMANDS,
    "Seeding and grading": seeding.COMMANDS | grading.COMMANDS | serving.COMMANDS | doctor.COMMANDS,
    "Harnesses": harness.COMMANDS,
    "Gold": curating.COMMANDS | files.COMMANDS,
}
for _panel, _commands in _PANELS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_panel)(_command)


def main() -> None:
    app()
