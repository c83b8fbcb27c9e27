"""Where an application that keeps one annotation file for each image finds it, and where it saves it."""

from __future__ import annotations

from goldseed.gold.shapes import Record


class DesktopProject(Record, frozen=True):
    """Paths in the solver's folder. `{stem}` stands for the item's name without its ending."""

    given: str
    """The annotations that the solver starts from."""
    saved: str
    """The solver's answer. Until that file exists, the given one counts."""
    new_labels: tuple[str, ...] = ()
    """Labels that the project lacks, and that the solver is told to make."""
