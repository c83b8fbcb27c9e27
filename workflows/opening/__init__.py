"""Opening a pushed task as its solver: the application on the right page or files, and the instruction."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import time
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

import psutil

from goldseed.fixtures.build import INSTRUCTION
from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import InputError, UnreachableError, warn
from goldseed.gold.files import explained, read_bytes, write_atomic
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.seeders import programs
from goldseed.seeders.base import Launch, Options, Seeder
from goldseed.seeders.retrying import retried
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.opening import browser
from goldseed.workflows.opening.instruction import instruction_page
from goldseed.workflows.opening.layout import Layout
from goldseed.workflows.opening.signals import deferred_signals
from goldseed.workflows.serving import standing_push


class Opened(Record, frozen=True, omit_defaults=False):
    task: str
    platform: str
    program: str
    url: str | None
    work: str


def open_task(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    program: str | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> Opened:
    """Open a pushed task as its solver, and return when the application's window has been closed.

    `program` is the path of the browser or the desktop application, if that is not on PATH.
    """
    layout = Layout.for_this_screen()  # first, so that no server is started where there is no screen
    place = standing_push(name, folders, platform, options, progress)
    seeder, work = place.seeder, place.work.path.absolute()
    launch = seeder.launch(seeder.target.start())
    if launch is None and seeder.in_work_folder:
        raise InputError(f"{place.task} has no application to open", f"Its files are in {work}.")
    path = _find(launch, program)
    url = None if launch else _address(place)
    cookies = {} if launch else _solver_cookies(seeder)
    log = place.private / "open.log"
    with deferred_signals() as signals, ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if launch:
            command = [path, *launch.arguments]
        else:
            first_page = _logged_in(url or "", cookies, scratch / "profile", work, layout)
            command = [path, *stack.enter_context(first_page)]
        chrome = browser.find() if launch else path
        stack.enter_context(_instruction_shown(seeder, work, scratch, chrome, layout))
        application = stack.enter_context(_running(command, seeder, work, scratch, log))
        progress(f"{place.task} is open in {seeder.platform.title}. Save, then close its window", 0, 0)
        while application.poll() is None and not signals:
            time.sleep(0.1)
        if application.returncode:
            raise programs.failure(f"{path} stopped with an error", log)
    return Opened(place.task, place.platform, path, url, str(work))


def _find(launch: Launch | None, given: str | None) -> str:
    if given:
        if found := shutil.which(given):
            return str(Path(found).absolute())
        raise InputError("it is not a program", "Give the file that starts the application.", path=given)
    if found := shutil.which(launch.program) if launch else browser.find():
        return found
    missing, download = (launch.program, launch.download) if launch else ("Chrome", browser.DOWNLOAD)
    mend = f"Get it from {download} and put it on PATH, or give its path with --program."
    raise UnreachableError(f"{missing} was not found", mend)


def _address(place: Deployment) -> str:
    """The solver's first page: behind the gateway if one was written, since its log is graded."""
    access = retried(lambda: place.seeder.access(place.seeder.target.start()))
    if (place.private / "gateway").exists():
        page = read_bytes(place.work.path / "access.md").decode(errors="replace")
        if given := re.search(r"^- Address: (https?://\S+)", page, re.MULTILINE):
            return given[1]
    return access.url or ""


def _solver_cookies(seeder: Seeder) -> dict[str, str]:
    cookies = retried(seeder.solver_cookies)
    if not cookies:
        warn(f"goldseed has no session for {seeder.platform.title}'s solver, so log in by hand")
    return cookies


@contextmanager
def _logged_in(
    url: str, cookies: Mapping[str, str], profile: Path, work: Path, layout: Layout
) -> Iterator[list[str]]:
    """The arguments that open a browser at `url`, as the solver."""
    with explained(work, "write"):
        (work / "out").mkdir(exist_ok=True)  # where instructions have downloads saved
    window = browser.window(
        profile,
        layout.instruction,
        layout.application,
        layout.height,
        downloads=work / "out",
        zoom=layout.zoom,
    )
    with browser.first_page(url, cookies, profile) as arguments:
        yield [*window, *arguments]


@contextmanager
def _instruction_shown(
    seeder: Seeder, work: Path, scratch: Path, chrome: str | None, layout: Layout
) -> Iterator[None]:
    """In a narrow window or, with no Chrome, in the user's own browser."""
    texts = [read_bytes(work / name).decode(errors="replace") for name in (INSTRUCTION, "access.md")]
    page = scratch / "instruction.html"
    write_atomic(page, instruction_page("\n\n".join(texts), work.as_uri()))
    if chrome is None:
        webbrowser.open(page.as_uri())
        yield
        return
    left = layout.beside_a_program if seeder.in_work_folder else 0
    window = browser.window(scratch / "reader", left, layout.instruction, layout.height, downloads=work)
    with _running([chrome, *window, f"--app={page.as_uri()}"], seeder, work, scratch, scratch / "reader.log"):
        yield


@contextmanager
def _running(
    command: list[str], seeder: Seeder, work: Path, scratch: Path, log: Path
) -> Iterator[psutil.Popen]:
    """A solver's program, which inherits none of the admin's credentials."""
    hidden = ("GOLDSEED_*", *seeder.credentials)
    environment = {}
    for name, value in os.environ.items():
        if not any(fnmatchcase(name, pattern) for pattern in hidden):
            environment[name] = value
    environment["TMPDIR"] = str(scratch)  # a program that is ended leaves its temporary files behind
    process = programs.spawn(command, log, work, environment)
    try:
        yield process
    finally:
        programs.end(process)
