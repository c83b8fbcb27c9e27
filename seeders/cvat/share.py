"""The server's share: a folder that both goldseed and the server can see."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import explained, files_under, inside, read_bytes, write_atomic
from goldseed.seeders.cvat.session import CvatClient, RefusedError

_CLAIMS = ".goldseed"
"""Holds a file for each entry that goldseed put in the share, with the name of the task that it is for."""


class Share:
    def __init__(self, root: Path, task: str) -> None:
        if not root.is_dir():
            raise InputError(
                "there is no such folder", "Give the one that the server has as its share.", path=root
            )
        self.root, self.task = root, task

    def require_writable(self) -> None:
        if not os.access(self.root, os.W_OK):
            raise InputError(
                "goldseed cannot write to the share", "Allow that, or unset CVAT_SHARE.", path=self.root
            )

    def _claimed(self) -> list[Path]:
        claims = sorted((self.root / _CLAIMS).glob("[!.]*"))
        return [claim for claim in claims if read_bytes(claim) == self.task.encode()]

    def fill(self, source: Path, admin: CvatClient) -> None:
        """Copy what `source` holds, and make sure that the server sees it."""
        files = [file.relative_to(source) for file in files_under(source)]
        for name in sorted({file.parts[0] for file in files}):
            if (self.root / name).exists():
                problem = "the share has this already, and not from this task"
                raise InputError(problem, "Move it away, or push with no share.", path=self.root / name)
            write_atomic(self.root / _CLAIMS / name, self.task)
        for file in files:
            with explained(self.root / file, "write"):
                (self.root / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / file, self.root / file)
        for folder in sorted({file.parent for file in files}):
            if not {file.name for file in files if file.parent == folder} <= _listing(admin, folder):
                problem = f"the server at {admin.url} does not see what was put here"
                mend = "Give the folder that it has as /home/django/share, or push with no share."
                raise InputError(problem, mend, path=self.root / folder)

    def clear(self) -> int:
        """Remove what `fill` put there for this task. Returns how many entries that was."""
        claims = self._claimed()
        for claim in claims:
            entry = inside(self.root, claim.name)
            with explained(entry, "write"):
                if entry.is_dir():
                    shutil.rmtree(entry)
                entry.unlink(missing_ok=True)
                claim.unlink()
        return len(claims)


def _listing(admin: CvatClient, folder: Path) -> set[str]:
    try:
        return {entry["name"] for entry in admin.get("server/share", directory=f"/{folder.as_posix()}")}
    except RefusedError:
        return set()
