"""Grading what a harness brought back from the solver's machine."""

from __future__ import annotations

import tarfile
import tempfile
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.errors import CannotGradeError, InputError, collect_warnings, warn
from goldseed.gold.files import explained, files_under, inside, write_atomic
from goldseed.gold.state import State
from goldseed.grading.key import Key
from goldseed.workflows.deployment import Capture
from goldseed.workflows.exporting.bundle import KEY, ExportBundle
from goldseed.workflows.scoring import Graded, score
from goldseed.workflows.workfolder import MOST_OUTPUT_BYTES, WorkFolder


def verify(bundle: ExportBundle, work: Path, capture: Path | None = None) -> Graded:
    """`work` is the solver's folder, or a tar of it. A task on a server needs that server's capture too."""
    if work.is_file():
        with tempfile.TemporaryDirectory() as folder:
            given = sum(path.stat().st_size for path in files_under(bundle.public))
            _unpack(work, Path(folder), room=given + 2 * MOST_OUTPUT_BYTES)
            return verify(bundle, Path(folder), capture)
    if not work.is_dir():
        raise CannotGradeError("the solver's folder was not collected", "See the harness's log.", path=work)
    manifest = bundle.manifest
    with collect_warnings() as notes:
        state = _captured(bundle, capture) if bundle.on_server else bundle.seeder(work).pull(bundle.start)
        state = state.with_files(WorkFolder(work, manifest.task).outputs())
    for note in notes:
        warn(note)
    found = Capture(
        manifest.task, manifest.platform, manifest.start, state, caveats=manifest.caveats, notes=tuple(notes)
    )
    return score(Key.load(bundle.folder / KEY), found, bundle.public)


def _captured(bundle: ExportBundle, path: Path | None) -> State:
    if path is None or not path.is_file():
        raise CannotGradeError("the server's state was not collected", "See the harness's log.", path=path)
    capture = store.load(path, "capture", Capture)
    if (capture.task, capture.start) != (bundle.manifest.task, bundle.manifest.start):
        raise CannotGradeError("it is a capture of another build", "Build the images again.", path=path)
    return capture.state


def _unpack(archive: Path, folder: Path, room: int) -> None:
    """Plain files only, and only so many bytes: the archive was made on the solver's machine."""
    try:
        with explained(archive, "read"), tarfile.open(archive, "r:") as tar:
            for member in sorted(tar, key=lambda member: member.size):
                if member.size > room:
                    warn(f"{member.name} is left out: the solver's folder is too large")
                elif member.isfile() and (content := tar.extractfile(member)):
                    room -= member.size
                    write_atomic(inside(folder, member.name), content.read())
    except (tarfile.TarError, InputError) as error:
        raise CannotGradeError(
            f"it cannot be unpacked ({error})", "Collect it again.", path=archive
        ) from error
