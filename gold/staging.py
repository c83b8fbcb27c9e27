"""Partial files and folders: naming them, moving them into place, and sweeping up after a killed process."""

from __future__ import annotations

import ctypes
import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".partial-"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_swept: set[Path] = set()


def beside(path: Path) -> Path:
    # The ending stays, because many writers choose their format by it.
    return path.with_name(f"{_PREFIX}{secrets.token_hex(4)}-{path.name[-50:]}")


def discard(partial: Path) -> None:
    shutil.rmtree(partial, ignore_errors=True)
    with suppress(OSError):
        partial.unlink()


@contextmanager
def held(folder: Path, *, synced: bool = False) -> Iterator[None]:
    """Make a folder, and keep its partial files from being swept. If `synced`, renames outlast a power cut.

    Writers share a lock on the folder, which the system drops when they die. So whoever gets it for itself
    knows that every partial file there is abandoned.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # another writer is at work, or the file system has no locks
            if folder.absolute() not in _swept:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _sweep(folder)
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
        if synced:
            with suppress(OSError):  # not every file system can
                os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _sweep(folder: Path) -> None:
    _swept.add(folder.absolute())
    for abandoned in list(folder.glob(f"{_PREFIX}{'[0-9a-f]' * 8}-*")):
        discard(abandoned)


def move_in(partial: Path, path: Path) -> None:
    """Make a folder `path`. Whatever had that name is left under the partial one."""
    try:
        partial.rename(path)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR):
            raise
        if not _exchanged(partial, path):
            _exchange_in_steps(partial, path)


def _exchanged(new: Path, old: Path) -> bool:
    """Swap two names in one step, which Linux can do on its usual file systems."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and not rename(_AT_FDCWD, bytes(new), _AT_FDCWD, bytes(old), _RENAME_EXCHANGE)


def _exchange_in_steps(partial: Path, path: Path) -> None:
    previous = beside(path)
    try:
        path.rename(previous)
        partial.rename(path)
    finally:
        if os.path.lexists(previous):
            previous.rename(partial if os.path.lexists(path) else path)
