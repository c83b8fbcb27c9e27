"""What a task needs while its solver works: services to connect to, and the other accounts' moves."""

from __future__ import annotations

import time

from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import GoldseedError, TransientError, UnreachableError, warn
from goldseed.gold.source import Progress, silent
from goldseed.seeders.base import Options, Seeder
from goldseed.seeders.retrying import retried
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.scoring import find_pushed_task, last_placement

POLL_SECONDS = 3.0


def serve(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> dict[str, str]:
    """See that a pushed task's ML backend or MinIO runs. Returns where each listens, by its name."""
    return standing_push(name, folders, platform, options, progress).seeder.serve()


def act(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    options: Options = Options(),
    watch: float | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Do what the other accounts owe the solver in mid-task, such as accepting invitations.

    With `watch`, wait up to so many seconds for the solver to get that far, and fail if they do not.
    """
    seeder = standing_push(name, folders, platform, options, progress).seeder
    if watch is None:
        return retried(seeder.act)
    deadline, done = time.monotonic() + watch, list[str]()
    while not _act_once(seeder, done):
        if (left := deadline - time.monotonic()) <= 0:
            problem = (
                f"in {watch:g} s, the solver of {name} did not get far enough for the others to do their part"
            )
            raise GoldseedError(problem, "Run the command again, or give a longer --deadline.")
        progress("Waiting for the solver", 0, 0)
        time.sleep(min(POLL_SECONDS, left))
    return done


def _act_once(seeder: Seeder, done: list[str]) -> bool:
    """Act once, adding to `done`, and say whether that was the last of it."""
    try:
        done += seeder.act()
        return seeder.acted(done)
    except TransientError as error:
        warn(f"trying again after: {error.problem}")
        return False


def standing_push(
    name: str, folders: Folders, platform: str | None, options: Options, progress: Progress
) -> Deployment:
    """A task whose push has finished, with its seeder connected."""
    place = last_placement(find_pushed_task(name, folders, platform), platform, folders, options, progress)
    if place.seeder.archives():
        raise UnreachableError(f"no {place.platform} server is set", "Give its address with --url.")
    if not place.never_used():
        retried(place.seeder.connect)
        if place.mark():
            return place
    raise GoldseedError(f"{place.task} is not pushed", f"Run `seed {place.platform} --task {place.task}`.")
