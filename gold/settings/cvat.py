"""What a CVAT project has beyond labels, items and shapes."""

from __future__ import annotations

from goldseed.gold.shapes import Record


class CvatProject(Record, frozen=True):
    """Without this block, a project is one task of one job, assigned to the solver."""
