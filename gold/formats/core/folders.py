"""Files wherever they lie: on disk, in a zip or in memory."""

from __future__ import annotations

import gzip
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from goldseed.gold.errors import InputError
from goldseed.gold.files import explained, files_under, inside
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.text import posix

_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_LIST_BYTES = 32 << 20
"""How much of a zip's end is searched for the entries of its list of files."""
_FIRST_BYTES = 4096
_UTF8_NAME = 1 << 11


class Folder:
    """Files by relative name. This one is empty: it is where a document from memory lies."""

    def __init__(self, title: str = "", ancestors: tuple[str, ...] = ()) -> None:
        self.title = title
        self.ancestors = ancestors
        """The names of the folders that lead to it, its own last."""
        self._listings: dict[str, set[str]] = {}
        self._found: dict[tuple[str, str], str | None] = {}

    def names(self) -> list[str]:
        """Every file in it, at any depth."""
        return []

    def listing(self, folder: str) -> set[str]:
        """The names of the files directly in a folder; its own is "."."""
        return self._listings.get(folder, set())

    def find(self, folder: str, pattern: str) -> str | None:
        """The first file directly in a folder whose whole name matches."""
        if (folder, pattern) not in self._found:
            names = (name for name in self.listing(folder) if re.fullmatch(pattern, name, re.IGNORECASE))
            paths = (posixpath.normpath(posixpath.join(folder, name)) for name in names if name[0] != ".")
            self._found[folder, pattern] = min(paths, default=None)
        return self._found[folder, pattern]

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        raise KeyError(name)

    def first_bytes(self, name: str) -> bytes:
        """Enough of a file to tell what it is, however large it is."""
        raise KeyError(name)

    def check_size(self, names: Iterable[str]) -> None:
        """Refuse, before any is read, files that would together unpack to too much."""

    def image_size(self, name: str) -> tuple[int, int]:
        raise KeyError(name)

    def where(self, name: str) -> str:
        """A file's name for a message."""
        return posixpath.join(self.title, name)


class DiskFolder(Folder):
    def __init__(self, root: Path) -> None:
        super().__init__("" if root == Path() else str(root), root.resolve().parts[1:])
        self._root = root

    def names(self) -> list[str]:
        return [path.relative_to(self._root).as_posix() for path in files_under(self._root)]

    def listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            self._listings[folder] = {path.name for path in (self._root / folder).glob("*")}
        return self._listings[folder]

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        path = self._root / name
        within = inside(path.parent, path.name) if name.startswith("../") else inside(self._root, name)
        return read_limited(within, limit)

    def first_bytes(self, name: str) -> bytes:
        path = inside(self._root, name)
        with explained(path, "read"), path.open("rb") as stream:
            return stream.read(_FIRST_BYTES)

    def image_size(self, name: str) -> tuple[int, int]:
        from goldseed.gold.images import open_image

        image = open_image(self._root / name)
        return image.width, image.height


class ZipFolder(Folder):
    """Nothing is unpacked to disk, so no name or link in it can lead anywhere."""

    def __init__(self, stream: IO[bytes], title: str) -> None:
        super().__init__(title)
        self._allowance = limits.unpacked_bytes(stream.seek(0, io.SEEK_END))
        self._counted: set[str] = set()
        self._unpacked = 0
        with _unpacking():
            # Parsing a list of millions of files would take a minute.
            stream.seek(max(0, stream.tell() - _LIST_BYTES))
            limits.check(stream.read().count(b"PK\1\2"), limits.ARCHIVE_MEMBERS, "files in an archive")
            self._zip = zipfile.ZipFile(stream)
        limits.check(len(self._zip.infolist()), limits.ARCHIVE_MEMBERS, "files in an archive")
        members = (info for info in self._zip.infolist() if not info.filename.endswith(("/", "\\")))
        self._members: dict[str, zipfile.ZipInfo] = {}
        for info in members:
            name = posix(_name_of(info))
            if self._members.setdefault(name, info) is not info:
                raise InputError(f"it holds {name} twice", "Make the archive again.")
            self._listings.setdefault(posixpath.dirname(name) or ".", set()).add(posixpath.basename(name))

    def names(self) -> list[str]:
        return sorted(name for name in self._members if not re.search(r"(^|/)(\.|__MACOSX/)", name))

    def check_size(self, names: Iterable[str]) -> None:
        new = set(names) - self._counted
        self._check_unpacked(size := self._unpacked + sum(self._members[name].file_size for name in new))
        self._counted |= new
        self._unpacked = size

    def _check_unpacked(self, size: int) -> None:
        limits.check(size, self._allowance, "bytes unpacked from an archive of this size")

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        self.check_size([name])
        return self._unpack(name)

    def first_bytes(self, name: str) -> bytes:
        return self._unpack(name, _FIRST_BYTES)

    def image_size(self, name: str) -> tuple[int, int]:
        # A data set's photographs may come to any size, since each is let go at once.
        self._check_unpacked(self._members[name].file_size)
        return photo_size(self._unpack(name))

    def _unpack(self, name: str, most: int | None = None) -> bytes:
        info = self._members[name]
        # Python bounds the output of neither bzip2 nor LZMA.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                "it is encrypted, or packed in an unusual way", "Unpack it, and give the folder."
            )
        with _unpacking(), self._zip.open(info) as stream:
            return stream.read(most or info.file_size + 1)


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS and `zip` write names in UTF-8 without saying so."""
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _DAMAGED_ARCHIVE as error:
        raise InputError(f"the archive is damaged ({error})", "Download or export it again.") from error


def read_limited(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    with explained(path, "read"), located(str(path)):
        limits.check(path.stat().st_size, limit, "bytes in a file")
        if not path.is_file():
            raise InputError("it is not an ordinary file", "Give a file.")
        return path.read_bytes()


def photo_size(data: bytes) -> tuple[int, int]:
    """The width and height of an image in memory, once it is turned upright."""
    from PIL import ExifTags, Image

    try:
        with Image.open(io.BytesIO(data)) as image:
            width, height = image.size
            turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    except Exception as error:  # each decoder has its own family of errors
        raise ValueError("it is an image that is damaged, or of an unknown kind") from error
    return (height, width) if turned else (width, height)


def gunzipped(data: bytes) -> bytes:
    allowance = limits.unpacked_bytes(len(data))
    with _unpacking(), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        # Seeking counts the bytes without holding them.
        size = stream.seek(allowance + 1)
        limits.check(size, allowance, "bytes unpacked from an archive of this size")
        stream.seek(0)
        return stream.read()


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files:
            # A bare ZipInfo has a fixed date, so the same files give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
