"""Explaining a grade to whoever earned it: each miss on one HTML page, and what became of each flaw."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from goldseed.fixtures.folders import Folders
from goldseed.workflows.overwriting import write_output
from goldseed.workflows.report import accounts
from goldseed.workflows.scoring import Graded

if TYPE_CHECKING:
    from goldseed.workflows.report.fates import FlawOutcome

__all__ = ["flaw_fates", "report"]


def report(
    graded: Graded, path: str | PathLike[str], folders: Folders = Folders(), *, force: bool = False
) -> Path:
    """Write a page that shows the solver's work over the gold, and explains each miss.

    It needs nothing but itself to be read, and gives the answers away. It replaces an earlier report that
    nobody has changed, and any other file only with `force`.
    """
    from goldseed.workflows.report.attempt import attempt_of
    from goldseed.workflows.report.page import page

    write_output(Path(path), page(attempt_of(graded, folders)), force=force, private=True)
    return Path(path)


# In `goldseed.workflows` this function hides its package, and the manual names `report.accounts.explain`.
report.accounts = accounts  # type: ignore[attr-defined]


def flaw_fates(graded: Graded, folders: Folders = Folders()) -> list[FlawOutcome]:
    """Whether each planted flaw was mended, found or left. Empty if the task asks for neither."""
    from goldseed.workflows.report.attempt import attempt_of
    from goldseed.workflows.report.fates import fates_in

    return fates_in(attempt_of(graded, folders))
