"""An export bundle: all that a harness needs of one build, with no recipe, gold or seed in it."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, truncated_list
from goldseed.gold.shapes import Record
from goldseed.gold.state import State
from goldseed.gold.traffic import Ban
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Options, Seeder, Target

WORK = "/home/user/task"
"""The solver's folder, on the solver's machine."""
MANIFEST, START, KEY, PUBLIC = "kit.json", "start.json", "key.json", "public"


class BundleManifest(Record, frozen=True):
    task: str
    platform: str
    start: str
    """The build's id, as its manifest has it."""
    allows: tuple[Ban, ...] = ()
    profile: str | None = None
    """The profile that its server must have, if the task was built for one."""
    attended: bool = False
    """Whether it has services to keep up, or other accounts that act while the solver works."""
    apart: bool = False
    """Whether several attempts can stand on one server."""
    caveats: tuple[str, ...] = ()
    """What its grades must say."""


@dataclass(frozen=True)
class ExportBundle:
    """One that stages a task has no key. One that grades it has."""

    folder: Path

    @cached_property
    def manifest(self) -> BundleManifest:
        return store.load(self.folder / MANIFEST, "kit", BundleManifest)

    @cached_property
    def start(self) -> State:
        return store.load(self.folder / START, "state", State)

    @property
    def public(self) -> Path:
        return self.folder / PUBLIC

    @property
    def on_server(self) -> bool:
        return not seeder_for(self.manifest.platform).in_work_folder

    def seeder(self, work: Path, attempt: str = "") -> Seeder:
        options = Options(root=WORK)
        target = Target(attempt or self.manifest.task, self.public, work, options, start=lambda: self.start)
        return seeder_for(self.manifest.platform)(target)


def pushed(seeder: Seeder, start: State) -> State:
    """Push the start state, and return what reads back, which must be the same."""
    seeder.require_pushable(start)
    seeder.remove()
    seeder.push(start)
    found = seeder.pull(start)
    if differences := seeder.differences(start, found):
        problem = f"the application did not keep what was pushed: {truncated_list(differences, 3)}"
        raise GoldseedError(problem, "The exercise is not fit to use. Check the application's version.")
    return found


def is_large(path: Path) -> bool:
    """Whether a public file is a slide or a video, which no solver edits and no harness need send back."""
    return path.stat().st_size > 4 << 20


def copy_tree(source: Path, target: Path) -> None:
    """Large files are linked where the file system can, since an export holds each several times."""

    def copy(file: str, path: str) -> None:
        try:
            Path(path).hardlink_to(file) if is_large(Path(file)) else shutil.copyfile(file, path)
        except OSError:
            shutil.copyfile(file, path)

    shutil.copytree(source, target, copy_function=copy)
