"""What a QuPath project has beyond labels, items and shapes."""

from __future__ import annotations

from goldseed.gold.shapes import Record


class QuPathProject(Record, frozen=True):
    folder: str = "input/project"
    """Relative to the solver's folder."""
