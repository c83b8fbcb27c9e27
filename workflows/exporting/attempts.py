"""One attempt at an exported task that needs a server: staged, attended, captured and cleared away.

Each step is a process of its own, so all that they share is in the attempt's home folder.
"""

from __future__ import annotations

import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from goldseed.fixtures.folders import AT
from goldseed.gold import store
from goldseed.gold.environment import setting
from goldseed.gold.errors import CannotGradeError, GoldseedError, UnreachableError, warn
from goldseed.gold.shapes import Record
from goldseed.gold.traffic import Period
from goldseed.seeders import local
from goldseed.seeders.base import Access, Mark, Seeder
from goldseed.seeders.retrying import retried
from goldseed.workflows.deployment import Capture
from goldseed.workflows.exporting.bundle import ExportBundle, pushed
from goldseed.workflows.gateway import config
from goldseed.workflows.gateway.log import read_log
from goldseed.workflows.serving import POLL_SECONDS
from goldseed.workflows.workfolder import WorkFolder

OUTER_HOST = "GOLDSEED_OUTER_HOST"
"""The variable that names the machine around the container."""
_LONGEST_ATTEMPT = 24 * 3600


class _AttemptRecord(Record, frozen=True):
    kit: str
    name: str
    """What its accounts and its log go by."""
    id: str
    time: datetime


class _Gateway(local.LocalServer):
    name = "gateway"
    title = "the gateway"
    usual_port = config.PORT

    def __init__(self, home: Path, configure: Callable[[int], None] = lambda port: None) -> None:
        super().__init__(home)
        self._configure = configure

    def prepare(self) -> None:
        if not shutil.which("nginx"):
            raise UnreachableError("the gateway needs nginx", "Install it, and put it on PATH.")
        (self.home / config.LOG).unlink(missing_ok=True)

    def command(self, port: int) -> list[str]:
        self._configure(port)
        return config.command(self.home)


class _Relay(local.LocalServer):
    """Carries a port of the container's loopback to the same port of the machine around it.

    So the server is still asked for as `localhost`, the only name that a stock CVAT's router accepts.
    """

    name = "relay"
    title = "the relay to the server"

    def __init__(self, home: Path, outer_host: str) -> None:
        super().__init__(home)
        self._outer_host = outer_host

    def prepare(self) -> None:
        if not shutil.which("socat"):
            raise UnreachableError("the relay needs socat", "Install it, and put it on PATH.")

    def command(self, port: int) -> list[str]:
        listen = f"TCP-LISTEN:{port},bind={local.LOOPBACK},fork,reuseaddr"
        return ["socat", listen, f"TCP:{self._outer_host}:{port}"]


class Slot:
    """A place for one attempt at a time, such as one virtual machine."""

    def __init__(self, name: str) -> None:
        self.name, self.home = name, local.homes().absolute() / f"attempt-{name}"
        self._record = self.home / "attempt.json"

    def begin(self, bundle: ExportBundle, work: Path, host: str) -> None:
        """Push the task, start its gateway on `host`, and lay out the solver's folder with access.md."""
        folder = WorkFolder(work, bundle.manifest.task)
        folder.require_free()
        self.end()
        id = secrets.token_hex(4)
        name = f"{bundle.manifest.task}{AT}{id}" if bundle.manifest.apart else bundle.manifest.task
        begun = _AttemptRecord(str(bundle.folder.absolute()), name, id, datetime.now(UTC))
        seeder = bundle.seeder(work, name)
        self._relay_to(seeder)
        url = _connect(seeder, bundle)
        store.save(self._record, "attempt", begun)
        folder.lay(bundle.public)
        found = retried(lambda: pushed(seeder, bundle.start))
        retried(lambda: seeder.seal(Mark(bundle.manifest.start, id, store.digest(found))))
        access = retried(lambda: seeder.access(bundle.start))
        if url and seeder.platform.gated:
            route = config.Route(
                name, bundle.manifest.platform, url, bundle.manifest.allows, seeder.storage_address(),
                retried(seeder.solver_cookies), urlsplit(access.url or "").path or "/",
            )  # fmt: skip
            access = self._behind_gateway(route, host, access)
        folder.seal(id, access)
        if bundle.manifest.attended:
            self._start_attending()

    def _relay_to(self, seeder: Seeder) -> None:
        """In a container, `localhost` in a server's address means the machine that runs the container."""
        outer_host, address = setting(OUTER_HOST), urlsplit(seeder.address() or "")
        if outer_host and address.hostname in ("localhost", local.LOOPBACK):
            usual_port = 443 if address.scheme == "https" else 80
            _Relay(self.home / "relay", outer_host).ensure(address.port or usual_port)

    def _behind_gateway(self, route: config.Route, host: str, access: Access) -> Access:
        gateway = _Gateway(self.home, lambda port: route.write(self.home, f"{host}:{port}")).ensure()
        address, lines = f"http://{host}:{gateway.port}", (access.url or "", *access.notes)
        url, *notes = (config.readdressed(line, route.upstream, address) for line in lines)
        if route.cookies:
            notes.insert(0, f"This link logs you in: {address}{config.LOGIN}")
        return access.but(url=url, notes=tuple(notes))

    def _start_attending(self) -> None:
        with (self.home / "attending.log").open("wb") as log:
            command = [sys.executable, "-m", __package__, "attend", self.name]
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def attend(self) -> None:
        """Do the work of `seed serve` and `seed act --watch`, again and again until the attempt ends."""
        if (begun := self._begun()) is None:
            return
        seeder = None
        while (datetime.now(UTC) - begun.time).total_seconds() < _LONGEST_ATTEMPT:
            with self._turn():
                if self._begun() != begun:
                    return
                try:
                    seeder = seeder or self._seeder(begun)
                    seeder.serve()
                    seeder.act()
                except GoldseedError as error:  # the solver may be half-way through a step
                    warn(f"trying again after: {error.problem}")
            time.sleep(POLL_SECONDS)

    def capture(self, bundle: ExportBundle, ended: datetime | None = None) -> Capture:
        """Close the gateway and pull the work. An attempt that began after `ended` is somebody else's."""
        begun, manifest = self._begun(), bundle.manifest
        too_late = begun and ended and begun.time > ended
        if begun is None or too_late or ExportBundle(Path(begun.kit)).manifest != manifest:
            raise CannotGradeError(f"this attempt at {manifest.task} no longer stands", "Run the task again.")
        _Gateway(self.home).stop()
        with self._turn():
            seeder = self._seeder(begun)
            if not _stands(seeder, begun):
                mend = "Run one attempt at this task at a time on each server."
                raise CannotGradeError(f"another push of {manifest.task} has replaced this attempt", mend)
            if manifest.attended:
                retried(seeder.act)  # what the solver did last may not have been answered yet
            state = retried(lambda: seeder.pull(bundle.start))
        state = state.but(period=Period(begun.time, datetime.now(UTC)))
        if seeder.platform.gated:
            state = state.but(traffic=read_log(self.home / config.LOG, begun.name, Period()))
        return Capture(manifest.task, manifest.platform, manifest.start, state, caveats=manifest.caveats)

    def end(self) -> None:
        """Stop the gateway, and remove from the server all that the attempt made."""
        _Gateway(self.home).stop()
        with self._turn():
            if begun := self._begun():
                self._record.unlink()
                self._remove(begun)
        _Relay(self.home / "relay", "").stop()

    def _remove(self, begun: _AttemptRecord) -> None:
        try:
            seeder = self._seeder(begun)
            if retried(seeder.mark) is None or _stands(seeder, begun):
                retried(seeder.remove)
                seeder.close()
        except GoldseedError as error:  # which must cost neither its grade nor the next attempt
            warn(f"{begun.name} may be left on its server: {error}")

    def _begun(self) -> _AttemptRecord | None:
        return store.load(self._record, "attempt", _AttemptRecord) if self._record.exists() else None

    def _seeder(self, begun: _AttemptRecord) -> Seeder:
        seeder = ExportBundle(Path(begun.kit)).seeder(self.home, begun.name)
        retried(seeder.connect)
        return seeder

    def _turn(self) -> AbstractContextManager[None]:
        return local.locked(self.home / "turn", lambda: None)


def _connect(seeder: Seeder, bundle: ExportBundle) -> str | None:
    if seeder.archives():
        raise UnreachableError(f"no {bundle.manifest.platform} server is set", "Name it in the environment.")
    url = retried(seeder.connect)
    if bundle.manifest.profile not in (None, seeder.profile()):
        mend = "Export it again, with this server named in the environment."
        raise UnreachableError(f"{bundle.manifest.task} was built for another kind of server", mend, path=url)
    return url


def _stands(seeder: Seeder, begun: _AttemptRecord) -> bool:
    mark = retried(seeder.mark)
    return mark is not None and mark.pushed == begun.id
