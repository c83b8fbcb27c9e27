"""The container image that holds this very goldseed, so that a key is graded by the code that made it."""

from __future__ import annotations

import re
import shutil
import sys
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.files import atomic_folder, file_digest, files_under, read_bytes, write_atomic
from goldseed.workflows.exporting.packing import require_ours, write_template

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("gold", "grading", "synth", "fixtures", "seeders", "workflows")
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_TAG = "tag.txt"


def write_image(path: Path) -> str:
    """Write its build folder, unless that is up to date. Returns a tag that changes with the content."""
    require_ours(path, _TAG)
    if not path.exists() or read_bytes(path / _TAG) != _tag().encode():
        with atomic_folder(path) as folder:
            for file in _sources():
                copy = folder / "goldseed" / file.relative_to(_ROOT)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            write_atomic(folder / "requirements.txt", _requirements())
            write_template(folder / "Dockerfile", "goldseed.Dockerfile", python=_PYTHON)
            write_atomic(folder / _TAG, _tag())
    return _tag()


@cache
def _tag() -> str:
    return f"goldseed:{store.digest((list(map(file_digest, _sources())), _requirements(), _PYTHON))[:12]}"


def _sources() -> list[Path]:
    return [
        file for name in _PACKAGES for file in files_under(_ROOT / name) if "__pycache__" not in file.parts
    ]


def _requirements() -> str:
    """goldseed's dependencies, without its extras, at the versions that are installed here."""
    names = (re.split(r"[^\w.-]", line)[0] for line in requires("goldseed") or () if ";" not in line)
    return "".join(f"{name}=={version(name)}\n" for name in names)
