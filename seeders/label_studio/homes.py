"""Which local server holds an attempt at a task.

Community lets every account read every project, so each attempt has a server of its own. It is named after
the attempt and its folder. A push writes that name down, so that the folder can be moved afterwards.
"""

from __future__ import annotations

import re

from goldseed.gold import store
from goldseed.gold.errors import InputError
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.seeders import accounts, local
from goldseed.seeders.base import Target
from goldseed.seeders.label_studio.server import LocalLabelStudio

_NOTE = "label-studio-server"
_PREFIX = f"{LocalLabelStudio.name}-"


def server_of(target: Target) -> LocalLabelStudio:
    """The attempt's own server, unless its last push went to the one that all tasks once shared."""
    shared = LocalLabelStudio(progress=target.progress)
    if _noted_name(target) is None and _was_pushed(target) and shared.has_mark(target.task):
        return shared
    return own_server(target)


def own_server(target: Target) -> LocalLabelStudio:
    folder = str((target.private or target.public).absolute())
    name = _noted_name(target) or f"{_PREFIX}{accounts.slug(target.task)}-{store.digest(folder)[:8]}"
    return LocalLabelStudio(local.homes() / name, target.progress)


def remember(target: Target, server: LocalLabelStudio) -> None:
    if target.private:
        write_atomic(target.private / _NOTE, server.home.name)


def discard(target: Target) -> None:
    """Stop the attempt's own server, and delete its data."""
    own_server(target).delete()
    if target.private:
        (target.private / _NOTE).unlink(missing_ok=True)


def _noted_name(target: Target) -> str | None:
    if target.private is None or not (path := target.private / _NOTE).is_file():
        return None
    name = read_bytes(path).decode(errors="replace").strip()
    if not re.fullmatch(rf"{_PREFIX}[a-z0-9_-]+", name):
        raise InputError("it does not name a local server", "Delete the file, and push again.", path=path)
    return name


def _was_pushed(target: Target) -> bool:
    """From these folders, that is. The same task in other folders is another person's."""
    receipt = target.private and target.private / "receipts" / "label-studio.json"
    return bool(receipt and receipt.exists()) or (target.work / "access.md").exists()
