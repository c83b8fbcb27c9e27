"""Reading files with clear errors, and writing them so that no half-written one is ever seen.

Gold, captures and other records are flushed to the disk before they are renamed. Of
several files for one folder, none is renamed until all are written, so a full disk
changes nothing. On Linux a rebuilt folder replaces the old one in one step. Partial
files are left alone while another writer is at work in their folder.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from goldseed.gold import staging
from goldseed.gold.errors import InputError


@contextmanager
def explained(path: Path, verb: str) -> Iterator[None]:
    """Turn the operating system's complaint about `path` into one that names the file and the mend."""
    try:
        yield
    except OSError as error:
        mend = "Check the path and its permissions" + ("." if verb == "read" else ", and the free space.")
        raise InputError(f"cannot {verb} it: {error.strerror or error}", mend, path=path) from error


def read_bytes(path: Path) -> bytes:
    with explained(path, "read"):
        return path.read_bytes()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content, in hex."""
    with explained(path, "read"), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. It becomes `path` only if the block ends well."""
    with explained(path, "write"), staging.held(path.parent):
        partial = staging.beside(path)
        try:
            yield partial
            partial.replace(path)
        finally:
            staging.discard(partial)


def write_atomic(path: Path, content: bytes | str, *, private: bool = False) -> None:
    """Replace `path` with `content` (text as UTF-8). Only its owner can read a private file."""
    write_together(path.parent, {path: content}, private=private)


def write_together(folder: Path, files: Mapping[Path, bytes | str], *, private: bool = False) -> None:
    """Replace some files below a folder, but none until all are on the disk: a full one changes nothing."""
    partials = {path: staging.beside(folder / path.name) for path in files}
    with explained(folder, "write"), staging.held(folder, synced=True), ExitStack() as stack:
        for path, content in files.items():
            stack.callback(staging.discard, partials[path])
            with explained(path, "write"):
                path.parent.mkdir(parents=True, exist_ok=True)
                _write_through(partials[path], content, 0o600 if private else 0o666)
        for path, partial in partials.items():
            with explained(path, "write"):
                partial.replace(path)


def _write_through(path: Path, content: bytes | str, mode: int) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def atomic_folder(path: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yield an empty folder to fill. It becomes `path` only if the block ends well.

    Without `replace`, it is an error if another process has filled `path` meanwhile.
    """
    with explained(path, "write"), staging.held(path.parent, synced=True):
        partial = staging.beside(path)
        try:
            partial.mkdir()
            yield partial
            staging.move_in(partial, path) if replace else partial.rename(path)
        except InputError as error:
            if error.path and Path(error.path).is_relative_to(partial):
                error.path = path / Path(error.path).relative_to(partial)
            raise
        finally:
            staging.discard(partial)


def inside(folder: Path, relative: str) -> Path:
    """`folder / relative`, refused if it leads out of the folder by `..` or by a link."""
    path = folder / relative
    if "\0" in relative or not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise InputError(f"it leads out of {folder}", "Put the file itself inside that folder.", path=path)
    return path


def files_under(folder: Path) -> list[Path]:
    """Every file below `folder` that is not hidden, in a stable order. Links to folders are not followed."""
    found, waiting = [], [folder]
    while waiting:  # os.walk recurses, and fails on a deep enough tree
        for entry in _visible(waiting.pop()):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(Path(entry))
            elif not (entry.is_symlink() and os.path.isdir(entry)):  # noqa: PTH112 (it never raises)
                found.append(Path(entry))
    return sorted(found)


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError:
        return []
