"""One task on one platform: its seeder, its solver's folder, and the records of what was pushed there."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from goldseed.fixtures.build import Build
from goldseed.fixtures.folders import Folders
from goldseed.gold import store
from goldseed.gold.errors import warn
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.grading.key import Key
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Mark, Options, Target
from goldseed.seeders.retrying import retried
from goldseed.workflows.workfolder import WorkFolder


class Receipt(Record, frozen=True):
    """A convenience: all that it says can be given again by options, and the application holds the mark."""

    task: str
    platform: str
    state: str
    options: Options
    work: str
    time: datetime
    archive: str | None = None
    since: datetime | None = None
    """When the attempt began: the last push that changed something, if that is known."""


class Capture(Record, frozen=True):
    task: str
    platform: str
    start: str
    """The digest of the start state that the solver was given."""
    state: State
    instance: str = ""


def receipts(task: str, folders: Folders) -> list[Receipt]:
    """The latest last."""
    paths = (folders.private(task) / "receipts").glob("[!.]*.json")
    return sorted((store.load(path, "receipt", Receipt) for path in paths), key=lambda receipt: receipt.time)


def _start(task: str, folders: Folders) -> State:
    built = Build.find(task, folders)
    return built.start if built else State()


class Deployment:
    def __init__(
        self, task: str, platform: str, folders: Folders, options: Options, progress: Progress = silent
    ) -> None:
        self.task, self.platform, self.private = task, platform, folders.private(task)
        self.options, self.instance = options, folders.instance
        attempt, start = folders.attempt(task), partial(_start, task, folders)
        self.work = WorkFolder(folders.work(task), attempt)
        target = Target(attempt, folders.public(task), self.work.path, options, progress, start)
        self.seeder = seeder_for(platform)(target)
        self._receipt_path = self.private / "receipts" / f"{platform}.json"

    @classmethod
    def as_pushed(
        cls, task: str, platform: str, folders: Folders, options: Options, progress: Progress = silent
    ) -> Deployment:
        """Where the last push to the platform went, but for what is given now."""
        if receipt := next((one for one in receipts(task, folders) if one.platform == platform), None):
            given = {name: value for name in options.__struct_fields__ if (value := getattr(options, name))}
            options = receipt.options.but(**given)
            folders = folders.but(solver=folders.solver or Path(receipt.work))
        return cls(task, platform, folders, options, progress)

    def record(self, state: str, archive: str | None = None, *, anew: bool = True) -> None:
        now = datetime.now(UTC)
        receipt = Receipt(self.task, self.platform, state, self.options, str(self.work.path), now, archive)
        store.save(self._receipt_path, "receipt", receipt.but(since=now if anew else self.since()))

    def since(self) -> datetime | None:
        path = self._receipt_path
        return store.load(path, "receipt", Receipt).since if path.exists() else None

    def never_used(self) -> bool:
        """Whether a local server would have to be started, only to look for a push that left no trace."""
        return not self._receipt_path.exists() and not self.work.ours and self.seeder.asleep()

    def forget(self) -> None:
        self._receipt_path.unlink(missing_ok=True)

    def keep_key(self, start: str) -> None:
        """Keep the present key, so that a later build never leaves the solver's work without one."""
        write_atomic(self.private / "keys" / f"{start}.json", read_bytes(self.private / "key.json"))

    def kept_key(self, start: str) -> Key | None:
        path = self.private / "keys" / f"{start}.json"
        return Key.load(path) if start.isalnum() and path.is_file() else None

    def capture(self, start: State) -> State:
        """What stands in the application and in the solver's output folders."""
        return retried(lambda: self.seeder.pull(start)).with_files(self.work.outputs())

    def work_since(self, mark: Mark | None, start: State) -> State | None:
        """A capture of what somebody did after the last push, or None if nobody did anything."""
        pulled = retried(lambda: self.seeder.pull(start)) if mark else State()
        if self.work.touched() or (mark and store.digest(pulled) != mark.seen):
            return pulled.with_files(self.work.outputs())
        return None

    def keep_work(self, work: State, start: str) -> None:
        warn(f"the work that stood there is kept in {self.save_capture(work, start)}")

    def captured(self, state: State, start: str) -> Capture:
        return Capture(self.task, self.platform, start, state, self.instance)

    def save_capture(self, state: State, start: str) -> Path:
        path = self.private / "captures" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{self.platform}.json"
        store.save(path, "capture", self.captured(state, start))
        return path
