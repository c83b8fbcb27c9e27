"""Reading files with clear errors, and writing them so that no half-written one is ever seen."""

from __future__ import annotations

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def _beside(path: Path) -> Path:
    # The ending stays, because many writers choose their format by it.
    return path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. It becomes `path` only if the block ends well."""
    partial = _beside(path)
    with explained(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_atomic(path: Path, content: bytes | str, *, private: bool = False) -> None:
    """Replace `path` with `content` (text as UTF-8). Only its owner can read a private file."""
    with atomic_path(path) as partial, partial.open("xb") as stream:
        if private:
            partial.chmod(0o600)
        stream.write(content.encode() if isinstance(content, str) else content)
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill. It replaces the folder `path` only if the block ends well."""
    partial, previous = _beside(path), _beside(path)
    with explained(path, "write"):
        partial.mkdir(parents=True)
        try:
            yield partial
            if path.exists():
                path.rename(previous)
            partial.rename(path)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)


def inside(folder: Path, relative: str) -> Path:
    """`folder / relative`, refused if it leads out of the folder by `..` or by a link."""
    path = folder / relative
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"it leads out of {folder}", "Put the file itself inside that folder.", path=path)
    return path


def files_under(folder: Path) -> list[Path]:
    """Every file below `folder` that is not hidden, in a stable order. Links to folders are not followed."""
    found = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
    return sorted(path for path in found if not _hidden(path.relative_to(folder)))


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
