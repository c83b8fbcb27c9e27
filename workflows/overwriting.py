"""Writing a result to a path that the user gave, without replacing a file of theirs."""

from __future__ import annotations

import stat
from contextlib import suppress
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.files import file_digest, files_under, read_bytes, write_atomic
from goldseed.seeders.accounts import cache_folder

_HASHED_UP_TO = 16 << 20


def require_replaceable(path: Path, *, force: bool = False) -> None:
    """Refuse a file that has content, unless `write_output` wrote it there and nobody has changed it."""
    if force or not path.is_file() or not path.stat().st_size:
        return
    note = _note_for(path)
    if not note.is_file() or read_bytes(note) != file_digest(path).encode():
        problem = "it exists, and is not an unchanged result of an earlier run"
        raise InputError(problem, "Choose another path, or add --force to replace it.", path=path)


def write_output(path: Path, content: bytes | str, *, force: bool = False, private: bool = False) -> None:
    """Write a table or a report. Running a command again replaces its own result, and nothing else."""
    data = content.encode() if isinstance(content, str) else content
    if not path.is_file() or read_bytes(path) != data:
        require_replaceable(path, force=force)
    write_atomic(path, data, private=private)
    with suppress(InputError):  # without the note, the next run merely needs --force
        write_atomic(_note_for(path), file_digest(path))


def require_unedited(folder: Path, *, force: bool = False) -> None:
    """Refuse a folder in which somebody has changed or added a file since `note_written`."""
    note = _note_for(folder)
    if force or not note.is_file():
        return
    written = set(read_bytes(note).decode().split())
    edited = [path.relative_to(folder) for path in files_under(folder) if _version(path) not in written]
    if edited:
        problem = f"{truncated_list(edited)} changed since goldseed wrote this folder"
        raise InputError(problem, "Move your changes away, or add --force to replace them.", path=folder)


def note_written(folder: Path) -> None:
    with suppress(InputError):
        write_atomic(_note_for(folder), "\n".join(map(_version, files_under(folder))))


def _version(path: Path) -> str:
    facts = path.lstat()
    is_small = stat.S_ISREG(facts.st_mode) and facts.st_size <= _HASHED_UP_TO
    return store.digest((bytes(path.absolute()), file_digest(path) if is_small else facts.st_size))


def _note_for(path: Path) -> Path:
    """Where the digest of what was last written to `path` is kept."""
    return cache_folder() / "outputs" / store.digest(bytes(path.resolve()))
