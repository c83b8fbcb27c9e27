"""The solver's folder: laid out from the public files, watched for work, and read back as untrusted."""

from __future__ import annotations

import os
import re
import shutil
import stat
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from goldseed.fixtures.build import INSTRUCTION
from goldseed.gold import store
from goldseed.gold.errors import InputError, truncated_list, warn
from goldseed.gold.files import explained, file_digest, files_under, inside, read_bytes, write_atomic
from goldseed.gold.shapes import Record
from goldseed.seeders.base import Access, Mark

OUTPUT_FOLDERS = ("output", "out")
MOST_OUTPUT_BYTES = 128 << 20
"""For all of a solver's output files together."""
MOST_OUTPUT_FILES = 20_000
_HASHED_UP_TO = 16 << 20
"""Larger files are slides, which nobody edits. Their size stands for their content."""
_LISTING, _ACCESS = ".goldseed", "access.md"
_MARK = re.compile(rb"goldseed:[\w:-]+")


class _Listing(Record, frozen=True):
    task: str
    pushed: str = ""
    """What the finished push was of. Empty while one is under way."""
    files: dict[str, str] = {}
    times: dict[str, int] = {}
    """When each file that is too large to hash was last written, in nanoseconds."""
    mark: str = ""
    """The one in access.md, if there is one."""


class WorkFolder:
    """With a `private` folder, a solver's files are moved there and not deleted."""

    def __init__(self, path: Path, task: str, private: Path | None = None) -> None:
        self.path, self.task, self.private = path, task, private
        self._listing_path = path / _LISTING

    def _listing(self) -> _Listing | None:
        if listing := self._loaded(self._listing_path):
            return listing
        # A folder that was copied to another machine and back may have lost its hidden files.
        spare = self._loaded(self.private / "work.json") if self.private else None
        return spare if spare and spare.mark == str(self.mark()) else None

    def _loaded(self, path: Path) -> _Listing | None:
        if (size := _plain_size(path)) is None or size > MOST_OUTPUT_BYTES:
            return None
        try:
            listing = store.load(path, "work", _Listing)
        except InputError:
            return None
        return listing if listing.task == self.task else None

    def mark(self) -> Mark | None:
        """The mark in access.md, which goes wherever the visible files go."""
        path = self.path / _ACCESS
        if (size := _plain_size(path)) is None or size > _HASHED_UP_TO:
            return None
        found = _MARK.search(read_bytes(path))
        return Mark.parse(found[0].decode()) if found else None

    @property
    def unfinished(self) -> bool:
        """Whether a push began here and did not end."""
        listing = self._listing()
        return listing is not None and not listing.pushed

    @property
    def ours(self) -> bool:
        return self._listing() is not None

    def require_free(self) -> None:
        """Refuse a folder that holds anything but this task's exercise, since a push replaces all of it."""
        if self.path.exists() and not self.ours and (not self.path.is_dir() or self._entries()):
            problem = f"it holds files that are not from a push of {self.task}"
            raise InputError(problem, "Move them away, or choose another folder with --work.", path=self.path)

    def holds(self, pushed: str) -> bool:
        listing = self._listing()
        return listing is not None and listing.pushed == pushed

    def touched(self) -> list[str]:
        """The files that were added or changed since the last finished push."""
        listing = self._listing()
        if not listing or not listing.pushed:
            return []
        return [name for name, print in self._fingerprints().items() if listing.files.get(name) != print]

    def whole(self) -> bool:
        listing = self._listing()
        return listing is not None and all((self.path / name).exists() for name in listing.files)

    def _fingerprints(self) -> dict[str, str]:
        return {self._place(path): _fingerprint(path) for path in files_under(self.path)}

    def _list(self, pushed: str = "", mark: str = "") -> _Listing:
        """Record the files as they are now, so that any change to them is noticed."""
        large = [path for path in files_under(self.path) if (_plain_size(path) or 0) > _HASHED_UP_TO]
        times = {self._place(path): path.stat().st_mtime_ns for path in large}
        listing = _Listing(self.task, pushed, self._fingerprints(), times, mark)
        store.save(self._listing_path, "work", listing)
        return listing

    def lay(self, public: Path) -> None:
        """Replace the folder's content with a copy of the public files. The folder itself may be a mount."""
        with explained(self.path, "write"):
            self._empty()
            shutil.copytree(public, self.path, dirs_exist_ok=True, copy_function=shutil.copyfile)
            self._make_output_folders()
            self._list()

    def _make_output_folders(self) -> None:
        """Make those in which the instruction has a file saved."""
        instruction = self.path / INSTRUCTION
        text = read_bytes(instruction).decode() if instruction.is_file() else ""
        for folder in OUTPUT_FOLDERS:
            if f"`{folder}/" in text:
                (self.path / folder).mkdir(exist_ok=True)

    def _entries(self) -> list[Path]:
        """What a push replaces: everything but the folder's own hidden files."""
        return list(self.path.glob("[!.]*"))

    def _empty(self) -> None:
        listing = self._listing() or _Listing(self.task)
        store.save(self._listing_path, "work", listing.but(pushed=""))
        if self.private:
            self._keep_changed(listing, self.private / "kept" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}")
        for path in self._entries():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def _keep_changed(self, listing: _Listing, kept: Path) -> None:
        """Move away every file that is not as it was pushed, be it hidden, unreadable or of any size."""
        changed = [path for path in self._files_and_links() if not self._as_listed(path, listing)]
        if not changed:
            return
        # The listing marks them as a solver's files, among which no capture is ever looked for.
        store.save(kept / _LISTING, "work", _Listing(self.task))
        for path in changed:
            target = kept / path.relative_to(self.path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
        warn(
            f"files that differ from the push are kept in {kept}: {truncated_list(map(self._place, changed))}"
        )

    def _files_and_links(self) -> list[Path]:
        found, waiting = [], self._entries()
        while waiting:
            path = waiting.pop()
            if path.is_symlink() or path.is_file():
                found.append(path)
            elif path.is_dir():
                waiting += path.iterdir()
        return sorted(found)

    def _as_listed(self, path: Path, listing: _Listing) -> bool:
        place = self._place(path)
        if place in listing.times and listing.times[place] != path.lstat().st_mtime_ns:
            return False
        return place in listing.files and listing.files[place] == _fingerprint(path)

    def write(self, files: dict[str, bytes]) -> None:
        for place, content in files.items():
            write_atomic(inside(self.path, place), content)

    def seal(self, pushed: str, access: Access, mark: Mark | None = None) -> None:
        """End a push. Give the `mark` if the folder holds all of the exercise."""
        write_atomic(self.path / _ACCESS, _access_page(access, mark))
        listing = self._list(pushed, str(mark or ""))
        if self.private and mark:
            store.save(self.private / "work.json", "work", listing)

    def edit_access(self, edit: Callable[[str], str]) -> Path | None:
        """Change access.md, if a push has left one, without that counting as the solver's work."""
        listing, path = self._listing(), self.path / _ACCESS
        if not (listing and listing.pushed and path.is_file()):
            return None
        write_atomic(path, edit(read_bytes(inside(self.path, path.name)).decode(errors="replace")))
        files = listing.files | {path.name: _fingerprint(path)}
        store.save(self._listing_path, "work", listing.but(files=files))
        return path

    def remove(self) -> int:
        """Remove the folder if it is ours, and say how many files went."""
        if not self.ours:
            return 0
        count = len(files_under(self.path))
        with explained(self.path, "remove"):
            self._empty()
            self._listing_path.unlink()
            if not any(self.path.iterdir()) and not self.path.is_mount():
                self.path.rmdir()
        return count

    def outputs(self) -> dict[str, bytes]:
        """What the solver saved. Anything but a plain file within the folder and the limit is left out."""
        paths = [path for folder in OUTPUT_FOLDERS for path in files_under(self.path / folder)]
        sizes = {path: size for path in paths if (size := self._size_within(path)) is not None}
        if strange := [path for path in paths if path not in sizes]:
            warn(
                f"left out, as they are not plain files inside the solver's folder: {truncated_list(strange)}"
            )
        files, room, excess = dict[str, bytes](), MOST_OUTPUT_BYTES, []
        # The smallest come first, so that a huge stray file cannot crowd out an answer.
        for path in sorted(sizes, key=sizes.__getitem__):
            if sizes[path] > room or len(files) == MOST_OUTPUT_FILES:
                excess.append(path)
                continue
            files[self._place(path)] = read_bytes(path)
            room -= sizes[path]
        if excess:
            limit = f"{MOST_OUTPUT_FILES:,} files and {MOST_OUTPUT_BYTES >> 20} MiB"
            warn(f"left out, as a solver's output may come to {limit}: {truncated_list(excess)}")
        return dict(sorted(files.items()))

    def _size_within(self, path: Path) -> int | None:
        real = Path(os.path.realpath(path))
        return _plain_size(real) if real.is_relative_to(os.path.realpath(self.path)) else None

    def _place(self, path: Path) -> str:
        """A file's name within the folder. Bytes that are not UTF-8 are spelled out."""
        return os.fsencode(path.relative_to(self.path).as_posix()).decode(errors="backslashreplace")


def _plain_size(path: Path) -> int | None:
    """None for a link, a pipe or a device, and for a file that cannot be read."""
    try:
        facts = path.lstat()
    except OSError:
        return None
    return facts.st_size if stat.S_ISREG(facts.st_mode) and os.access(path, os.R_OK) else None


def _fingerprint(path: Path) -> str:
    if (size := _plain_size(path)) is None:
        return "special"
    return file_digest(path)[:16] if size <= _HASHED_UP_TO else str(size)


def _access_page(access: Access, mark: Mark | None) -> str:
    facts = {"Address": access.url, "Login": access.login, "Password": access.password}
    lines = [f"- {name}: {value}" for name, value in facts.items() if value]
    lines += [f"- {note}" for note in access.notes]
    lines.append("- Paths in the instruction count from this folder.")
    if mark:
        lines.append(f"- Keep this file with your work. It tells the grader which exercise this is: `{mark}`")
    return "\n".join(["# Access", "", *lines, ""])
