"""Servers that goldseed runs on this machine's loopback, and that outlive the command that started them.

Each has a home folder in the user's cache, with its data, its log and a record of its process.
"""

from __future__ import annotations

import shutil
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

import psutil
from filelock import FileLock, Timeout

from goldseed.gold import store
from goldseed.gold.errors import UnreachableError
from goldseed.gold.files import explained
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.seeders import programs
from goldseed.seeders.accounts import cache_folder

LOOPBACK = "127.0.0.1"
START_SECONDS = 600


class Server(Record, frozen=True):
    """The record of a started server. It is kept after a stop, so that the next start has the same port."""

    name: str
    port: int
    pid: int
    born: float
    """When the process began, which tells it from a later one that was given the same pid."""

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def process(self) -> psutil.Process | None:
        """The process, if it is alive and still the one that was started."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(_birth(process) - self.born) < 0.5 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def _birth(process: psutil.Process) -> float:
    # Linux counts from the boot, whose date moves whenever the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


class LocalServer(ABC):
    """One program, started at most once for a home folder, however many commands ask at the same time."""

    name: ClassVar[str]
    title: ClassVar[str]
    usual_port: int

    def __init__(self, home: Path | None = None, progress: Progress = silent) -> None:
        self.home = (home or homes() / self.name).absolute()
        self.progress = progress

    def prepare(self) -> None:  # noqa: B027
        """Install the program and lay out the home folder, as far as that is still to do."""

    @abstractmethod
    def command(self, port: int) -> list[str]:
        """What to run, in the home folder, to listen on that port of the loopback."""

    def variables(self) -> dict[str, str]:
        """The program's environment, besides the few variables that every program needs."""
        return {}

    def running(self) -> Server | None:
        server = self.last()
        return server if server and server.process() else None

    def last(self) -> Server | None:
        """The record of its last start, whether or not it still runs."""
        return _recorded(self.home)

    def ensure(self, port: int | None = None) -> Server:
        """The running server, started if need be: on `port` or else its last one, unless that is taken."""
        with locked(self.home / "lock", partial(self.progress, f"Waiting for {self.title}", 0, 0)):
            server = self.running() or self._start(port)
            self._await(server)
        return server

    def stop(self) -> Server | None:
        return _stop(self.home)

    def delete(self) -> None:
        """Stop it, and delete its home folder with all its data."""
        self.stop()
        shutil.rmtree(self.home, ignore_errors=True)

    def _start(self, port: int | None) -> Server:
        self.prepare()
        last = self.last()
        port = _free_port(port if port is not None else last.port if last else self.usual_port)
        log = self.home / "server.log"
        process = programs.spawn(
            self.command(port), log, self.home, programs.bare_environment() | self.variables()
        )
        server = Server(self.home.name, port, process.pid, _birth(process))
        store.save(self.home / "server.json", "server", server)
        return server

    def _await(self, server: Server) -> None:
        """Wait until that very process listens: whatever else answers on the port is not sent a login."""
        deadline, log = time.monotonic() + START_SECONDS, self.home / "server.log"
        while (process := server.process()) and not (ports := _ports(process)):
            if time.monotonic() > deadline:
                programs.end(process)
                raise programs.failure(f"{self.title} did not start in {START_SECONDS} s", log)
            self.progress(f"Starting {self.title}", 0, 0)
            time.sleep(0.25)
        if process is None:
            raise programs.failure(f"{self.title} stopped while it was starting", log)
        if server.port not in ports:
            programs.end(process)
            raise UnreachableError(f"another program took port {server.port}", "Run the command again.")


def stop_all() -> list[str]:
    """Stop the user's local servers, keeping their data. Returns their names."""
    return [server.name for home in sorted(homes().glob("*/")) if (server := _stop(home))]


def homes() -> Path:
    """The folder that holds every server's home folder."""
    return cache_folder() / "servers"


def _recorded(home: Path) -> Server | None:
    path = home / "server.json"
    return store.load(path, "server", Server) if path.exists() else None


def _stop(home: Path) -> Server | None:
    server = _recorded(home)
    if server and (process := server.process()):
        programs.end(process)
        return server
    return None


def _ports(process: psutil.Process) -> set[int]:
    """Where a process listens. On Windows, a virtual environment's Python leaves that to a child."""
    sockets = []
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children()):
            with suppress(psutil.AccessDenied):  # in a container, even root may not inspect nginx's workers
                sockets += member.net_connections("tcp")
    return {found.laddr.port for found in sockets if found.laddr and found.status == psutil.CONN_LISTEN}


def _free_port(preferred: int) -> int:
    """`preferred`, or any other if that is taken or 0."""
    try:
        probe = socket.create_server((LOOPBACK, preferred))
    except OSError:
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        return int(probe.getsockname()[1])


@contextmanager
def locked(path: Path, waiting: Callable[[], object]) -> Iterator[None]:
    """Hold a lock between processes. `waiting` is called if another has it."""
    lock = FileLock(path)
    with explained(path, "write"):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            waiting()
            try:
                lock.acquire(timeout=programs.INSTALL_SECONDS + START_SECONDS, poll_interval=0.5)
            except Timeout:
                raise UnreachableError("another command holds it", "End that command.", path=path) from None
    try:
        yield
    finally:
        lock.release()
