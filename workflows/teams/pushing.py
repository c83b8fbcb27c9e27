"""Pushing a task for each person on a roster."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from goldseed.fixtures.build import give_own_draw
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.gold.errors import GoldseedError, InputError, UnreachableError
from goldseed.gold.source import Progress, silent
from goldseed.seeders.base import Options
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.batch import Failed
from goldseed.workflows.pushing import Pushed, push
from goldseed.workflows.teams.roster import TeamMember
from goldseed.workflows.teams.sheets import write_sheets


def folders_of(person: TeamMember, folders: Folders) -> Folders:
    if folders.instance or folders.solver:
        raise InputError("a roster names the instances and their folders", "Leave out --instance and --work.")
    return folders.but(instance=person.instance)


@checked_arguments
def push_team(
    name: str,
    platform: str,
    people: Sequence[TeamMember],
    folders: Folders = Folders(),
    *,
    state: Literal["start", "solved"] = "start",
    reset: bool = False,
    dry_run: bool = False,
    seed: int | None = None,
    unproven: bool = False,
    options: Options = Options(),
    progress: Progress = silent,
) -> list[Pushed | Failed]:
    """`push` for each person, with a draw of their own, and write the sheets to hand out.

    Whoever has begun is left alone and has `Failed`, so a late-comer can be added to the roster.
    Bad input and a server out of reach would befall everybody, and are raised.
    """
    task = find_task(name, folders.tasks, platform).id
    outcomes: list[Pushed | Failed] = []
    try:
        for person in people:
            progress(f"Pushing for {person.name}", len(outcomes), len(people))
            own = folders_of(person, folders)
            give_own_draw(task, own)
            try:
                pushed = push(
                    task, platform, own, state=state, reset=reset, dry_run=dry_run, seed=seed,
                    unproven=unproven, options=options, progress=progress,
                )  # fmt: skip
                outcomes.append(pushed.but(instance=person.instance))
            except (InputError, UnreachableError):
                raise
            except GoldseedError as error:
                error.problem = f"{person.name}: {error.problem}"
                outcomes.append(Failed(task, error))
    finally:
        write_sheets(task, people, folders)
    return outcomes
