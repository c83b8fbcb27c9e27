"""Writing a result to a path that the user gave, without replacing a file of theirs."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.errors import InputError
from goldseed.gold.files import file_digest, read_bytes, write_atomic
from goldseed.seeders.accounts import cache_folder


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


def _note_for(path: Path) -> Path:
    """Where the digest of what was last written to `path` is kept."""
    return cache_folder() / "outputs" / store.digest(bytes(path.resolve()))
