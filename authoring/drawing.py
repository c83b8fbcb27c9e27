"""`seed draw`: from its arguments to a session, and from the session to a window."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from goldseed.authoring.review import propose_file
from goldseed.authoring.session import EditingSession
from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import InputError, collect_warnings, warn
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.grading.agreement import DISPUTED, Agreement, Tolerance
from goldseed.workflows.comparing import read_agreement
from goldseed.workflows.curating import curate


class DrawingResult(Record, frozen=True):
    """How things stood when the window was closed."""

    gold: str
    saved: bool
    """Whether there is gold at that place."""
    images: int


def open_task(task: str, folders: Folders = Folders(), progress: Progress = silent) -> EditingSession:
    curation = curate(task, folders, progress)
    return EditingSession(curation.images, curation.gold, curation.folder, curation, curation.spec.reading)


def draw(
    images: Sequence[Path] = (),
    gold: Path | None = None,
    *,
    task: str | None = None,
    mpp: float | None = None,
    proposals: Sequence[Path] = (),
    model: str = "",
    curators: Sequence[Path] = (),
    tolerance: Tolerance = Tolerance(),
    reading: ReadOptions = DEFAULT_OPTIONS,
    folders: Folders = Folders(),
    progress: Progress = silent,
) -> DrawingResult:
    """Open the editor on some images or on a task, and return when it is closed.

    With `curators`, the gold is their consensus, and the window steps through their disagreements.
    """
    if bool(images) == bool(task) or (task and (gold or curators or mpp)):
        raise InputError(
            "give an image, a folder or --task", "--task takes no images, --gold, --mpp or --settle."
        )
    if curators and not (gold and gold.exists()):
        raise InputError(
            "there is no consensus to settle", "Run `seed compare`, and give its file as --gold."
        )
    with collect_warnings() as notes:
        session = (
            open_task(task, folders, progress) if task else EditingSession.open(images, gold, mpp, reading)
        )
    with closing(session):
        session.model = model
        with collect_warnings() as more:
            counts = [propose_file(session, path) for path in proposals]
        for note in notes + more:
            warn(note)
        agreement = _agreement(session, curators, tolerance) if curators else None
        _show(session, agreement, notes + more + counts, progress)
    return DrawingResult(str(session.files.target), session.files.target.exists(), len(session.images))


def _show(
    session: EditingSession, agreement: Agreement | None, notes: Sequence[str], progress: Progress
) -> None:
    _require_screen()
    from goldseed.authoring.qt.window import Window

    progress("Drawing; close the window to finish", 0, 0)
    Window(session, agreement, notes).run()


def _agreement(session: EditingSession, curators: Sequence[Path], tolerance: Tolerance) -> Agreement:
    """That of the curators, whose consensus the session's gold must be."""
    agreement = read_agreement(curators, session.document.items.values(), tolerance, session.reading)
    disputed = {shape.id for shape in session.document.gold().all_shapes() if DISPUTED in shape.attributes}
    if disputed - agreement.ids:
        mend = "Give the files and the tolerance that `seed compare` was given."
        raise InputError("it is not the consensus of these curators", mend, path=session.files.target)
    return agreement


def _require_screen() -> None:
    """Without these Qt would end the process, with no word on what to do."""
    if find_spec("napari") is None:
        raise InputError("drawing needs napari", 'In a clone of goldseed, run: pip install ".[draw]"')
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise InputError("there is no screen to draw on", "Run this on a desktop, or set DISPLAY.")
