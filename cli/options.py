"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from goldseed.workflows import Folders, Options

Task = Annotated[str, Option("--task", "-t", help="A task's id, such as qa-T04, or your own task's name.")]
Tasks = Annotated[list[str] | None, Option("--task", "-t", help="A task's id or name. May be repeated.")]
All = Annotated[bool, Option("--all", help="Every task that the command applies to.")]
Platform = Annotated[str | None, Option(help="By default, that of the last push.")]
Seed = Annotated[
    int | None, Option(min=0, help="Gives other images and flaws. By default, your private seed.")
]
Unproven = Annotated[bool, Option("--unproven", help="Skip the proof. Its grades will say so.")]
Force = Annotated[bool, Option("--force", help="Replace an output file that holds something else.")]
Url = Annotated[str | None, Option(help="The server. By default CVAT_URL or LABEL_STUDIO_URL.")]
Share = Annotated[Path | None, Option(help="CVAT: the local path of the server's share.")]
Instance = Annotated[str, Option(metavar="NAME", help="One of several attempts that stand side by side.")]
Out = Annotated[Path, Option(help="Where builds go.")]
Work = Annotated[Path | None, Option(help="The solver's folder. By default OUT/TASK/work.")]
Images = Annotated[list[Path] | None, Option(help="The images, for formats that lack sizes or origins.")]
CutOut = Annotated[str, Option(metavar="LABEL", help="Cut one label's regions out of all the others.")]

OUT = Path("out")


def folders(out: Path, work: Path | None = None, instance: str = "") -> Folders:
    from goldseed.workflows import Folders

    return Folders(out=out, solver=work, instance=instance)


def placing(url: str | None, share: Path | None = None, root: str | None = None) -> Options:
    from goldseed.workflows import Options

    return Options(url=url, share=str(share.absolute()) if share else None, root=root)


def chosen(
    tasks: list[str] | None, everything: bool, every: Callable[[], list[str]], work: Path | None = None
) -> list[str]:
    """The tasks that `--task` or `--all` name."""
    from goldseed.gold.errors import InputError

    if bool(tasks) == everything:
        raise InputError(
            "it is not clear which task is meant", "Give either --task or --all. `seed list` shows the tasks."
        )
    if work and (everything or len(tasks or ()) > 1):
        raise InputError("--work is the folder of one task", "Give one --task with it.")
    return tasks or every()


def attempts(
    tasks: list[str] | None, everything: bool, folders: Folders, platform: str | None
) -> list[tuple[str, Folders]]:
    """Tasks with their folders. `--all` means all that are pushed, and every instance unless one is named."""
    from goldseed.workflows.status import pushed_tasks

    names = chosen(tasks, everything, list, folders.solver)
    return pushed_tasks(folders, platform) if everything else [(name, folders) for name in names]
