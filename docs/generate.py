"""Write the task catalogue and the command reference. A test fails while either is stale."""

import inspect
from collections import Counter
from pathlib import Path

import typer

from goldseed.cli.app import app
from goldseed.fixtures.baselines import Baselines, shipped
from goldseed.fixtures.catalogue import built_in, built_in_ids
from goldseed.gold.files import write_atomic
from goldseed.gold.platforms import PLATFORMS

NOTICE = "<!-- Written by `make docs`. Edit the code, not this page. -->"
FAMILIES = {"qa": "Project QA and review queues", "img": "Images", "wsi": "Whole slides"}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def catalogue():
    yield "# Tasks"
    yield (
        "Choose one of the 60 built-in tasks. `seed show TASK` prints its instruction, its rubric, and how "
        "it is adapted: the features that it works around, and its own grading rules. "
        "A task that lists the gold it needs also runs on "
        "[your own images](your-own-tasks.md), with `seed new --like`. The four scores are its "
        "[baselines](scoring.md#baselines)."
    )
    tasks = [built_in(name) for name in built_in_ids()]
    for family, title in FAMILIES.items():
        yield f"## {title}"
        own = [task for task in tasks if task.id.startswith(family)]
        scores = map(str.capitalize, Baselines().as_text())
        yield table(["Task", "Title", "Platform", *scores, "Needs, on other images"], map(task_row, own))


def task_row(task):
    platforms = ", ".join(PLATFORMS[name].title for name in task.platforms)
    scores = shipped()[task.id].baselines.as_text().values()
    return [task.id, task.title, platforms, *scores, "; ".join(map(str, task.needs))]


def reference():
    root = typer.main.get_command(app)
    pushes = {name: root.commands[name] for name in PLATFORMS}
    commands = {}
    for name, command in root.commands.items():
        if command.rich_help_panel:
            commands["PLATFORM" if name in pushes else name] = command
    uses = Counter(option_row(option) for command in commands.values() for option in command.params)
    shared = [row for row, count in uses.items() if count > 1 and row[0].startswith("`--")]

    yield "# Commands"
    yield inspect.cleandoc(root.help)
    yield "`seed --version` prints the version, and `seed --install-completion` sets up your shell's Tab key."
    yield "## Shared options"
    yield table(["Option", "Meaning"], sorted(shared))
    for name, command in commands.items():
        yield f"## seed {name}"
        if name == "PLATFORM":
            yield table(["Does", "Example"], map(push_row, pushes.values()))
        else:
            yield inspect.cleandoc(command.help)
        yield from options_of(command, shared)


def push_row(command):
    return inspect.cleandoc(command.help).split("\n\nExample: ")


def options_of(command, shared):
    """A table of the command's own options, and the names of those that others have too."""
    own = [row for row in map(option_row, command.params) if row not in shared]
    if own:
        yield table(["Option", "Meaning"], own)
    flags = [f"`{option.opts[0]}`" for option in command.params if option_row(option) in shared]
    yield f"[Shared options](#shared-options): {', '.join(flags)}."


def option_row(option):
    if option.param_type_name == "argument":
        usage = option.metavar or option.name.upper() + "..." * (option.nargs == -1)
    else:
        value = "" if option.is_flag else option.metavar
        usage = f"{', '.join([*option.opts, *option.secondary_opts])} {value}".strip()
    meaning = option.help or ""
    if option.required:
        meaning += " Required."
    elif option.default:
        meaning += f" Default: `{option.default}`."
    return f"`{usage}`", meaning


def pages():
    blocks = {"tasks.md": catalogue(), "commands.md": reference()}
    return {
        Path(__file__).with_name(name): "\n\n".join([NOTICE, *one]) + "\n" for name, one in blocks.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        write_atomic(path, text)
