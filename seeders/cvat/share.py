"""The server's share: a folder that both goldseed and the server can see."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import explained, files_under, inside, read_bytes, write_atomic
from goldseed.seeders.cvat.session import CvatClient, RefusedError

_LINK, _FOR = ".goldseed-", "pushed for "
"""Each entry that goldseed put in the share has a link beside it, whose target names the task.

The link leads nowhere, so CVAT does not list it.
"""
_CLAIMS = ".goldseed"
"""On Windows, where a link takes special rights, this folder holds a file with the task's name instead."""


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

    def _claim(self, name: str) -> None:
        if os.name == "nt":
            write_atomic(self.root / _CLAIMS / name, self.task)
            return
        with explained(link := self.root / (_LINK + name), "write"):
            link.unlink(missing_ok=True)
            link.symlink_to(_FOR + self.task)

    def _claims(self) -> dict[Path, str]:
        """This task's links and files, each with the name of the entry that it claims."""
        claims = {}
        for file in sorted((self.root / _CLAIMS).glob("[!.]*")):
            if read_bytes(file) == self.task.encode():
                claims[file] = file.name
        for link in sorted(self.root.glob(f"{_LINK}?*")):
            if link.is_symlink() and str(link.readlink()) == _FOR + self.task:
                claims[link] = link.name.removeprefix(_LINK)
        return claims

    def fill(self, source: Path, admin: CvatClient) -> None:
        """Copy what `source` holds, and make sure that the server sees it."""
        files = [file.relative_to(source) for file in files_under(source)]
        for name in sorted({file.parts[0] for file in files}):
            if (self.root / name).exists():
                problem = "the share has this already, and not from this task"
                raise InputError(problem, "Move it away, or push with no share.", path=self.root / name)
            self._claim(name)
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
        claims = self._claims()
        for claim, name in claims.items():
            entry = inside(self.root, name)
            with explained(entry, "write"):
                if entry.is_dir():
                    shutil.rmtree(entry)
                entry.unlink(missing_ok=True)
                claim.unlink()
        with suppress(OSError):  # it stays while it holds other tasks' claims
            (self.root / _CLAIMS).rmdir()
        return len(claims)


def _listing(admin: CvatClient, folder: Path) -> set[str]:
    try:
        return {entry["name"] for entry in admin.get("server/share", directory=f"/{folder.as_posix()}")}
    except RefusedError:
        return set()
