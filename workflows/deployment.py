"""One task on one platform: its seeder, its solver's folder, and the records of what was pushed there."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from pathlib import Path

from goldseed.fixtures.build import Build
from goldseed.fixtures.folders import Folders
from goldseed.gold import store
from goldseed.gold.errors import warn
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.grading.key import Key
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Mark, Options, Target
from goldseed.seeders.retrying import retried
from goldseed.workflows.workfolder import WorkFolder

SOLVED, UNPROVEN = "solved", "unproven"
CAVEATS = {
    SOLVED: "It was pushed with --state solved, so this grades goldseed's own answer and no solver's work.",
    UNPROVEN: "It was handed out with --unproven, so this score may not be fair.",
}
"""What a grade must say of the push that it is of."""


class Receipt(Record, frozen=True):
    """A convenience: all that it says can be given again by options, and the application holds the mark."""

    task: str
    platform: str
    state: str
    options: Options
    work: str
    """If it lies in the project's folder, it is stored as a path from `out/`, so that both can move."""
    time: datetime
    archive: str | None = None
    since: datetime | None = None
    """When the attempt began: the last push that changed something, if that is known."""
    start: str = ""
    """The id of the build that was pushed."""
    caveats: tuple[str, ...] = ()


class Capture(Record, frozen=True):
    task: str
    platform: str
    start: str
    """The id of the build that the solver was given."""
    state: State
    instance: str = ""
    caveats: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What of the solver's work was left out, or read otherwise than it was written."""


def with_caveats(digest: str, caveats: tuple[str, ...]) -> str:
    """The `pushed` of a mark. The application keeps it, so the caveats outlast a lost receipt."""
    return "-".join((digest, *caveats))


def caveats_in(mark: Mark) -> tuple[str, ...]:
    return tuple(word for word in mark.pushed.split("-") if word in CAVEATS)


def receipts(task: str, folders: Folders) -> list[Receipt]:
    """The latest last."""
    paths = (folders.private(task) / "receipts").glob("[!.]*.json")
    found = [store.load(path, "receipt", Receipt) for path in paths]
    found.sort(key=lambda receipt: receipt.time)
    return [receipt.but(work=str(_work_now(receipt, folders))) for receipt in found]


def _work_now(receipt: Receipt, folders: Folders) -> Path:
    """Where the solver's folder is now, though the project's folder may have been moved or copied."""
    work, usual = Path(receipt.work), folders.but(solver=None).work(receipt.task)
    if not work.is_absolute():
        return Path(os.path.normpath(folders.out.absolute() / work))
    # The first release stored the whole path of the usual folder too.
    return usual if not receipt.start and work.parts[-2:] == usual.parts[-2:] and usual.exists() else work


def _build(task: str, folders: Folders, start: str) -> Build | None:
    """The kept build with that id, or else the last build."""
    built = Build.find(task, folders)
    return built and (built.kept(start) or built)


class Deployment:
    """With the id of a build that was pushed as `start`, the seeder sees that build and not the last."""

    def __init__(
        self,
        task: str,
        platform: str,
        folders: Folders,
        options: Options,
        progress: Progress = silent,
        start: str = "",
    ) -> None:
        self.task, self.platform, self.private = task, platform, folders.private(task)
        self.options, self.instance, self._folders = options, folders.instance, folders
        attempt, pushed = folders.attempt(task), _build(task, folders, start) if start else None
        public = pushed.public if pushed else folders.public(task)

        def start_state() -> State:
            built = pushed or Build.find(task, folders)
            return built.start if built else State()

        self.work = WorkFolder(folders.work(task), attempt, self.private)
        target = Target(attempt, public, self.work.path, options, progress, start_state, self.private)
        self.seeder = seeder_for(platform)(target)
        self._receipt_path = self.private / "receipts" / f"{platform}.json"

    @classmethod
    def as_pushed(
        cls, task: str, platform: str, folders: Folders, options: Options, progress: Progress = silent
    ) -> Deployment:
        """Where the last push to the platform went, but for what is given now."""
        if receipt := next((last for last in receipts(task, folders) if last.platform == platform), None):
            given = {name: value for name in options.__struct_fields__ if (value := getattr(options, name))}
            options = receipt.options.but(**given)
            folders = folders.but(solver=folders.solver or Path(receipt.work))
        return cls(task, platform, folders, options, progress, receipt.start if receipt else "")

    def record(
        self, start: str, caveats: tuple[str, ...], archive: str | None = None, *, anew: bool = True
    ) -> None:
        now, state = datetime.now(UTC), SOLVED if SOLVED in caveats else "start"
        work, out = (Path(os.path.normpath(path.absolute())) for path in (self.work.path, self._folders.out))
        stored = os.path.relpath(work, out) if work.is_relative_to(out.parent) else str(work)
        since = now if anew else self.since()
        receipt = Receipt(self.task, self.platform, state, self.options, stored, now, archive, since)
        store.save(self._receipt_path, "receipt", receipt.but(start=start, caveats=caveats))

    def _receipt(self) -> Receipt | None:
        path = self._receipt_path
        return store.load(path, "receipt", Receipt) if path.exists() else None

    def archived(self) -> bool:
        """Whether the last push wrote a backup, because no server was set."""
        receipt = self._receipt()
        return receipt is not None and receipt.archive is not None

    def since(self) -> datetime | None:
        receipt = self._receipt()
        return receipt.since if receipt else None

    def mark(self) -> Mark | None:
        """The mark of the push that stands. In a solver's folder, hidden files may be lost or out of date."""
        return (self.work.mark() if self.seeder.in_work_folder else None) or retried(self.seeder.mark)

    def caveats(self, mark: Mark | None) -> tuple[str, ...]:
        """Those of the push that left the mark or, with none, of the last push."""
        receipt = self._receipt()
        if receipt and not receipt.start and receipt.state == SOLVED:  # from the first release
            return (SOLVED,)
        if mark:
            return caveats_in(mark)
        return receipt.caveats if receipt else ()

    def last_pushed(self) -> str | None:
        """For work that carries no mark: the id of the build that was last pushed, if that is known."""
        receipt = self._receipt()
        if receipt and receipt.start:
            return receipt.start
        # The first release's receipts name no build, but it wrote the key just before the receipt.
        keys = sorted(self.private.glob("keys/[!.]*.json"))
        if receipt and len(keys) > 1:
            keys = [key for key in keys if 0 <= receipt.time.timestamp() - key.stat().st_mtime < 2]
        return keys[0].stem if len(keys) == 1 else None

    def never_used(self) -> bool:
        """Whether a local server would have to be started, only to look for a push that left no trace."""
        return not self._receipt_path.exists() and not self.work.ours and self.seeder.asleep()

    def forget(self) -> None:
        self._receipt_path.unlink(missing_ok=True)

    def kept_key(self, start: str) -> Key | None:
        """The key of a build that was pushed, whatever has been built since."""
        first_release = self.private / "keys" / f"{start}.json"
        if start.isalnum() and first_release.is_file():
            return Key.load(first_release)
        built = Build.find(self.task, self._folders)
        if built and built.manifest.start == start:  # the same key, with the revision that is locked now
            return Key.load(built.key_path)
        kept = built.kept(start) if built else None
        return Key.load(kept.key_path) if kept else None

    def capture(self, start: State) -> State:
        """What stands in the application and in the solver's output folders."""
        return retried(lambda: self.seeder.pull(start)).with_files(self.work.outputs())

    def work_since(self, mark: Mark | None, start: State) -> State | None:
        """A capture of what somebody did after the last push, or None if nobody did anything."""
        pulled = retried(lambda: self.seeder.pull(start)) if mark else State()
        if self.work.touched() or (mark and store.digest(pulled) != mark.seen):
            return pulled.with_files(self.work.outputs())
        return None

    def keep_work(self, work: State, start: str, mark: Mark | None) -> None:
        warn(f"the work that stood there is kept in {self.save_capture(self.captured(work, start, mark))}")

    def captured(self, state: State, start: str, mark: Mark | None) -> Capture:
        return Capture(self.task, self.platform, start, state, self.instance, self.caveats(mark))

    def save_capture(self, capture: Capture) -> Path:
        path = self.private / "captures" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{self.platform}.json"
        store.save(path, "capture", capture)
        return path
