"""Write the task catalogue and the command reference. A test fails while either is stale."""

import inspect
from pathlib import Path
from types import NoneType
from typing import Literal, get_args, get_origin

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
        "`seed show TASK` prints a task's instruction and rubric. One that lists the gold it needs also "
        "runs on [your own images](your-own-tasks.md), with `seed new --like`. The four scores are its "
        "[baselines](scoring.md#baselines)."
    )
    tasks = [built_in(name) for name in built_in_ids()]
    for family, title in FAMILIES.items():
        yield f"## {title}"
        own = [task for task in tasks if task.id.startswith(family)]
        scores = map(str.capitalize, Baselines().as_text())
        yield table(["Task", "Title", "Platform", *scores, "Needs, on other images"], map(task_row, own))
    yield "## Departures from the specification"
    yield 'These make a task\'s grades "adapted".'
    rulings = {}
    for task in tasks:
        for ruling in task.rulings:
            rulings.setdefault(ruling, []).append(task.id)
    yield table(["Tasks", "Ruling"], ([", ".join(ids), ruling] for ruling, ids in rulings.items()))


def task_row(task):
    platforms = ", ".join(PLATFORMS[name].title for name in task.platforms)
    scores = shipped()[task.id].baselines.as_text().values()
    return [task.id, task.title, platforms, *scores, "; ".join(map(str, task.needs))]


def reference():
    root = typer.main.get_command(app)
    yield "# Commands"
    yield inspect.cleandoc(root.help)
    yield "`seed --version` prints the version, and `seed --install-completion` sets up your shell's Tab key."
    pushes = {name: root.commands[name] for name in PLATFORMS}
    for name, command in root.commands.items():
        if name == next(iter(pushes)):
            yield "## seed PLATFORM"
            rows = (
                [f"`seed {name}`", *inspect.cleandoc(one.help).split("\n\nExample: ")]
                for name, one in pushes.items()
            )
            yield table(["Command", "Does", "Example"], rows)
            yield table(["Option", "Default", "Meaning"], map(option_row, command.params))
        elif command.rich_help_panel and name not in pushes:
            yield f"## seed {name}"
            yield inspect.cleandoc(command.help)
            yield table(["Option", "Default", "Meaning"], map(option_row, command.params))


def option_row(option):
    if option.param_type_name == "argument":
        usage = option.metavar or option.name.upper() + "..." * (option.nargs == -1)
    else:
        value = "" if option.is_flag else option.metavar or placeholder(option.type_descriptor.annotation)
        usage = f"{', '.join(option.opts)} {value}".strip()
    default = "required" if option.required else f"`{option.default}`" if option.default else ""
    return [f"`{usage}`", default, option.help or ""]


def placeholder(kind):
    inner = [one for one in get_args(kind) if one is not NoneType]
    if get_origin(kind) is Literal:
        return "|".join(inner)
    return placeholder(inner[0]) if inner else {str: "TEXT", Path: "PATH"}.get(kind, "NUMBER")


def pages():
    blocks = {"tasks.md": catalogue(), "commands.md": reference()}
    return {
        Path(__file__).with_name(name): "\n\n".join([NOTICE, *one]) + "\n" for name, one in blocks.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        write_atomic(path, text)
