"""Exporting a task to a harness."""

from __future__ import annotations

import shlex
from pathlib import Path

from goldseed.fixtures.build import context_as_built
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.fixtures.task import Task
from goldseed.gold.errors import InputError, unknown, warn
from goldseed.gold.files import explained
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.seeders.base import Options
from goldseed.seeders.retrying import retried
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.deployment import UNPROVEN, Deployment
from goldseed.workflows.exporting import harbor, osworld
from goldseed.workflows.exporting.packing import Packer
from goldseed.workflows.handout import handout

HARNESSES = ("harbor", "osworld-science")


class Exported(Record, frozen=True, omit_defaults=False):
    task: str
    harness: str
    platform: str
    path: str
    setup: str
    """The command to run once, before the harness can grade."""
    attended: bool
    """Whether each attempt keeps services up, or plays other accounts."""
    not_enforced: tuple[str, ...] = ()
    """What the task demands of the solver's machine, and the export cannot see to."""


@checked_arguments
def export(
    name: str,
    harness: str,
    folders: Folders = Folders(),
    *,
    into: Path | None = None,
    platform: str | None = None,
    seed: int | None = None,
    unproven: bool = False,
    force: bool = False,
    image: str | None = None,
    solver_image: str | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> Exported:
    """Build and prove a task if need be, and write it for a harness, by default under `exports/HARNESS/`.

    A task that fails its proof needs `unproven`. Replacing an export that was edited needs `force`.
    For Harbor, `image` names the one that holds goldseed, and `solver_image` one for the agent,
    in place of the desktop that the export would build.
    """
    if harness not in HARNESSES:
        raise unknown("harness", harness, HARNESSES)
    if harness != "harbor" and (image or solver_image):
        raise InputError(f"{harness} has virtual machines, not images", "Leave out the image's option.")
    task, into = find_task(name, folders.tasks, platform), Path(into or Path("exports", harness)).absolute()
    platform = context_as_built(task, folders, platform, seed).platform.name
    profile = _profile(task, platform, folders, options)
    context = context_as_built(task, folders, platform, seed, profile, for_solver=True)
    with folders.locked(task.id), explained(into, "write"):
        context, built = handout(task, context, folders, progress, unproven=unproven)
        built.keep()
        into.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds keys
        packer = Packer(task, context, built, folders, (UNPROVEN,) * unproven, force)
        progress(f"Exporting {task.id}", 0, 0)
        if harness == "harbor":
            path, tag = harbor.export(packer, into, image, solver_image)
            setup = ["docker", "build", "--tag", tag, str(into / harbor.IMAGE_FOLDER)]
            unmet = harbor.not_enforced(packer, solver_image)
        else:
            path, setup = osworld.export(packer, into), ["uv", "pip", "install", str(into / osworld.PLUGIN)]
            unmet = task.demands
    if platform == "imagescope":
        warn(f"{task.id} needs Windows, where alone ImageScope runs; the export is for Linux and lacks it")
    return Exported(task.id, harness, platform, str(path), shlex.join(setup), packer.manifest.attended, unmet)


def _profile(task: Task, platform: str, folders: Folders, options: Options) -> str:
    """That of the server, if one is named and the task depends on which it is."""
    seeder = Deployment(task.id, platform, folders, options).seeder
    if not task.profiled or seeder.archives() or seeder.asleep():
        return ""
    retried(seeder.connect)
    return seeder.profile()
