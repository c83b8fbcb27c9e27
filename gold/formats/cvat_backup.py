"""Recognising a CVAT project backup. `goldseed.gold.cvat.backup` reads it."""

from __future__ import annotations

import zipfile
from pathlib import Path


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {"project.json", "task_0/task.json"} <= set(archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False
