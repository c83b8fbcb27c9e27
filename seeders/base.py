"""What every seeder does. A seeder knows one application and no task.

A seeder supplies the steps; `goldseed.workflows.pushing` runs them, alike for all, in this order:

    connect, mark, and pull if there is a mark    nothing is changed unless a push is due
    require_pushable                              the last chance to refuse with nothing changed
    remove, push, and solve if asked              started again from `remove` after a TransientError
    pull, differences                             a push that does not read back equal has failed
    seal                                          last, so that an unfinished push carries no mark
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from goldseed.gold.errors import InputError
from goldseed.gold.platforms import Platform
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.seeders.compare import state_differences
from goldseed.seeders.gateway import Rule


class Options(Record, frozen=True):
    """What the user said about where to push. A receipt keeps it, so it holds no secrets."""

    url: str | None = None
    share: str | None = None
    """CVAT: the local path of the folder that the server has as its share."""
    root: str | None = None
    """QuPath: the path that the solver's folder will have on the solver's machine."""
    saved_by: str | None = None
    """For a grade: another account whose work counts as the solver's, where the application keeps authors."""


@dataclass(frozen=True)
class Target:
    """Which task a seeder acts for, and where that task's files lie."""

    task: str
    """Its id or, for one of several instances, `ID@INSTANCE`. Accounts and marks are named after it."""
    public: Path
    """The files as built. An item's path is relative to it."""
    work: Path
    """The solver's folder. It holds a fresh copy of `public` when `push` is called."""
    options: Options = Options()
    progress: Progress = silent
    start: Callable[[], State] = State
    """The start state as built, for the steps that are given none. Empty if there is no build."""
    private: Path | None = None
    """A folder that lasts between commands and that no solver sees. An exported task has none."""
    mark: Mark | None = None
    """For `archive` alone, which is never sealed: the mark that its file should carry."""


class Mark(Record, frozen=True):
    """Left by a finished push. It holds digests, and nothing that a solver may not see."""

    start: str
    """The id of the build, so that no other build's key grades it."""
    pushed: str
    """Digest of what the push was asked to write."""
    seen: str
    """Digest of what the server returned after the push. If a pull differs, somebody has worked since."""

    def __str__(self) -> str:
        return f"goldseed:1:{self.start}:{self.pushed}:{self.seen}"

    @classmethod
    def parse(cls, text: str) -> Mark | None:
        parts = text.split(":")
        return cls(*parts[2:]) if len(parts) == 5 and parts[:2] == ["goldseed", "1"] else None


class Access(Record, frozen=True):
    """Where the solver goes."""

    url: str | None = None
    login: str | None = None
    password: str | None = None
    notes: tuple[str, ...] = ()
    """Lines for access.md: the file to open, real ids, and the like."""


class Launch(Record, frozen=True):
    """How a desktop application is started on a task, in the solver's folder."""

    program: str
    """Its name on PATH."""
    arguments: tuple[str, ...]
    download: str
    """Where to get it."""


class Archive(Record, frozen=True):
    """A file written in place of a push."""

    path: str
    notes: tuple[str, ...] = ()
    """What it cannot carry, and how to set a server."""


class Health(Record, frozen=True, omit_defaults=False):
    """A platform's line in `seed doctor`."""

    platform: str
    reach: Literal["ready", "not set up", "failed"]
    url: str | None = None
    version: str | None = None
    edition: str | None = None
    rights: str | None = None
    note: str = ""
    trial: dict[str, str] = {}
    """If a trial was asked for: each of its questions, with "yes" or with why not."""


class ExportNeeds(Record, frozen=True):
    """What a harness must provide to run a task on a server."""

    variables: tuple[str, ...] = ()
    """The names of the environment variables that reach the server."""
    programs: tuple[str, ...] = ()
    """What `Seeder.install` must put into the container image."""
    conda: bool = False
    """Whether installing them takes a conda client."""
    attended: bool = False
    """Whether `serve` and `act` must run while the solver works."""
    obstacle: str = ""
    """Why the task cannot run in a container, if it cannot."""


class Seeder(ABC):
    """Making one reaches no server; `connect` does."""

    platform: ClassVar[Platform]
    credentials: ClassVar[tuple[str, ...]] = ()
    """The environment variables whose values must never reach a solver. `*` matches any text."""
    gateway_rules: ClassVar[tuple[Rule, ...]] = ()
    tolerance: ClassVar[float] = 0.02
    """How far, in pixels, a shape may move on its way through the application."""
    in_work_folder: ClassVar[bool] = False
    """Whether all that it pushes lies in the solver's folder."""

    def __init__(self, target: Target) -> None:
        self.target = target

    def shared(self, start: State, solved: Callable[[], State]) -> str:
        """Why the task cannot have several instances on this platform. Empty if it can."""
        return "" if self.in_work_folder else "the application cannot keep two solvers' work apart"

    def archives(self) -> bool:
        """Whether no server is set, so that a push writes a file instead."""
        return False

    def lost_in_archive(self, start: State, graded: Collection[str]) -> list[str]:
        """What that file cannot carry, of the start state and of the evidence that checks `need`."""
        return []

    def archive(self, state: State) -> Archive:
        """Write that file, in the solver's folder. Only called if `archives`."""
        raise NotImplementedError

    def asleep(self) -> bool:
        """Whether `connect` would have to start a local server."""
        return False

    def address(self) -> str | None:
        """Where the server is, as far as that is known without reaching it."""
        return self.target.options.url

    def storage_address(self) -> str | None:
        """Where the server sends a browser for the task's pictures, if that is a local MinIO."""
        return None

    def connect(self) -> str | None:
        """Reach the application and log in, changing nothing. Returns its address, if it has one."""
        return None

    def profile(self) -> str:
        """Names how the connected server differs from the usual in a way that recipes must know."""
        return ""

    @abstractmethod
    def mark(self) -> Mark | None:
        """The mark of this task's last push, or None if there was none or it did not finish."""

    @abstractmethod
    def seal(self, mark: Mark) -> None:
        """Leave the mark where a solver cannot disturb it by accident."""

    def require_pushable(self, start: State) -> None:  # noqa: B027
        """Refuse a push that the server cannot take, or that would expose an answer. Change nothing."""

    @abstractmethod
    def remove(self) -> int:
        """Remove the mark, then all that this task's pushes or its solver made. Returns how many things."""

    @abstractmethod
    def push(self, state: State) -> None:
        """Create `state`, after `remove`. Each thing made must be one that `remove` finds from its birth."""

    @abstractmethod
    def solve(self, start: State, solved: State) -> None:
        """Turn the pushed `start` into `solved`, as the solver. The caller writes `solved.files`."""

    @abstractmethod
    def pull(self, start: State) -> State:
        """What the application holds now, the solver's work included. Equal content gives an equal state.

        `start` is only a map: it says where the files lie, and what the application does not keep of an
        item. The caller adds the files under `output/` and `out/` in the solver's folder.
        """

    @abstractmethod
    def rehearse(self, start: State, state: State) -> State:
        """What `pull` would give after `push(start)` and `solve(start, state)`, with no application.

        Shapes go through the application's own format on the way. `target`'s folders are not used.
        """

    @abstractmethod
    def access(self, start: State) -> Access:
        """Where the solver goes, once `start` is pushed."""

    def launch(self, start: State) -> Launch | None:
        """How to open the pushed task, if the application is a desktop program."""
        return None

    def solver_cookies(self) -> dict[str, str]:
        """The cookies that log a browser in as the solver. Empty if the solver must log in by hand."""
        return {}

    def differences(self, wanted: State, found: State) -> list[str]:
        """How a pulled state falls short of the one that was pushed. Empty if it does not."""
        return state_differences(wanted, found, self.tolerance)

    def close(self) -> None:  # noqa: B027
        """After the last `remove`: stop and delete any local server that ran for this attempt alone."""

    def serve(self) -> dict[str, str]:
        """Start any services that the solver is to connect to. Returns where each listens, by its name."""
        return {}

    @classmethod
    def needs_act(cls, start: State) -> bool:
        """Whether the solver has to wait for the simulated people, and so cannot finish without `act`."""
        return False

    def act(self) -> list[str]:
        """Play the simulated people while the solver works. Say what was done."""
        return []

    def acted(self, done: list[str]) -> bool:
        """Whether the other accounts have played their whole part, given all that `act` has said so far."""
        return bool(done)

    def download(self, address: str, folder: Path) -> Path | None:
        """Export the annotations of the project at an address, as a file that `formats.read` can read.

        It changes nothing. None if the address is not on the server that is set, where alone a login may go.
        """
        return None

    def doctor(self) -> Health:
        """Try what a push needs, and change nothing. Raise a `GoldseedError` that says what is missing."""
        if self.archives() or self.asleep() or (url := self.connect()) is None:
            return Health(self.platform.name, "not set up", note="No server is set or running.")
        self.mark()
        return Health(self.platform.name, "ready", url)

    def trial(self) -> dict[str, str]:
        """For `seed doctor --trial`: questions that only a write can answer, each with "yes" or why not."""
        return {}

    @classmethod
    def derived_secrets(cls) -> dict[str, str]:
        """Passwords and tokens that the seeder makes itself and no solver may see, by what to call them."""
        return {}

    @classmethod
    def export_needs(cls, start: State, solved: State, profile: str) -> ExportNeeds:
        return ExportNeeds(tuple(name for name in cls.credentials if "*" not in name))

    @classmethod
    def install(cls, program: str) -> None:
        """Install one of the `programs` that `export_needs` names."""
        raise NotImplementedError

    @classmethod
    def draft(cls, start: State, solved: Callable[[], State], public: Path, folder: Path) -> list[str]:
        """For a dry run: write what would be sent into a private folder, and return notes that say so."""
        return []

    @classmethod
    def origin_of(cls, archive: Path) -> tuple[str, Mark] | None:
        """The `task` and `mark` of the target that an archive was first written for, if it says."""
        return None

    @classmethod
    def read_archive(cls, path: Path, start: State) -> State:
        """The capture that the application's own backup file stands for."""
        raise InputError("it is not a capture", "Give a file that `seed grade` saved.", path=path)
