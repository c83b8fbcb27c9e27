"""What a Label Studio project has beyond labels, items and annotations."""

from __future__ import annotations

from goldseed.gold.shapes import Record


class LabelStudioProject(Record, frozen=True):
    overlap: int = 1
    """How many annotations each task is to have."""
