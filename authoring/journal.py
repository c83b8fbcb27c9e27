"""The edits made since the last save, each on disk before the next begins."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_state_path

from goldseed.authoring.edits import Edit
from goldseed.gold import store
from goldseed.gold.errors import InputError, warn
from goldseed.gold.files import explained, read_bytes, write_atomic

_HEADER = b'{"format":"goldseed.journal","version":1}\n'


class Journal:
    """An edit to a line, in the user's own folder, which is writable even where the images' is not.

    While it is open, no other window can edit the same gold.
    """

    def __init__(self, gold: Path) -> None:
        key = hashlib.sha256(os.fsencode(gold.resolve())).hexdigest()[:24]
        self.path = user_state_path("goldseed") / "journals" / f"{key}.jsonl"
        self._lock = FileLock(self.path.with_suffix(".lock"), timeout=0)
        self._unwritten = b""
        self._length = 0
        with explained(self.path, "write"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout:
                problem, mend = "another window is editing it", "Use that window, or close it."
                raise InputError(problem, mend, path=gold) from None

    def recover(self) -> list[Edit]:
        """The edits that an earlier run left unsaved. Call it before `append`."""
        content = read_bytes(self.path) if self.path.exists() else b""
        # What follows the last newline is an edit that was cut short, and so was never finished.
        lines = content[: content.rfind(b"\n") + 1].splitlines(keepends=True)
        edits = _readable(lines[1:]) if lines[:1] == [_HEADER] else []
        self._length = sum(map(len, lines[: len(edits) + 1])) if edits else 0
        if len(edits) < len(lines) - 1:
            copy = self.path.with_suffix(f".{hashlib.sha256(content).hexdigest()[:8]}.unread")
            write_atomic(copy, content)
            warn(f"{len(lines) - 1 - len(edits):,} unsaved edits could not be read. They are kept in {copy}.")
        return edits

    def append(self, edit: Edit) -> None:
        """If this fails, as on a full disk, the edit is written with the next one."""
        self._unwritten += store.encode(edit) + b"\n"
        with explained(self.path, "write"), self.path.open("ab") as stream:
            stream.truncate(self._length)
            written = stream.write((b"" if self._length else _HEADER) + self._unwritten)
            stream.flush()
            os.fsync(stream.fileno())
        self._length += written
        self._unwritten = b""

    def clear(self) -> None:
        with explained(self.path, "write"):
            self.path.unlink(missing_ok=True)
        self._length, self._unwritten = 0, b""

    def close(self) -> None:
        self._lock.release()


def _readable(lines: list[bytes]) -> list[Edit]:
    edits = []
    for line in lines:
        try:
            edits.append(store.decode(line, Edit))
        except (msgspec.DecodeError, UnicodeDecodeError):
            break
    return edits
