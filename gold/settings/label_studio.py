"""What a Label Studio project has beyond labels, items and annotations."""

from __future__ import annotations

from goldseed.gold.shapes import Record


class LabelStudioProject(Record, frozen=True):
    overlap: int = 1
    """How many annotations each task is to have."""
    single_choice: bool = False
    """Whether an item takes one tag at most."""
    config: str = ""
    """The labelling configuration, as XML. Without one, it is derived from the labels and items."""
