"""Files wherever they lie: on disk, in a zip or in memory."""

from __future__ import annotations

import gzip
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import msgspec
from shapely.errors import GEOSException

from goldseed.gold.errors import GoldseedError, InputError
from goldseed.gold.files import explained, files_under, inside
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.decoding import decode, require_text, standard_json, unfenced
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import lines, posix

T = TypeVar("T")

_FIRST_CHARACTER = re.compile(rb"(?:\s+|//[^\r\n]*|/\*.*?\*/)*+(.?)", re.DOTALL)
_XML_ENCODING = re.compile(rb"(?i)\s*<\?xml[^>]*encoding=[\"'](?!utf)")
_HEAD_BYTES = 1 << 16
_OUTLINE = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw])
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_LIST_BYTES = 32 << 20
"""How much of a zip's end is searched for the entries of its list of files."""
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

    def image_size(self, name: str) -> tuple[int, int]:
        # A data set's photographs may come to any size, since each is let go at once.
        self._check_unpacked(self._members[name].file_size)
        return photo_size(self._unpack(name))

    def _unpack(self, name: str) -> bytes:
        info = self._members[name]
        # Python bounds the output of neither bzip2 nor LZMA.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                "it is encrypted, or packed in an unusual way", "Unpack it, and give the folder."
            )
        with _unpacking(), self._zip.open(info) as stream:
            return stream.read(info.file_size + 1)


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


@contextmanager
def located(where: str, place: Callable[[], str] = str) -> Iterator[None]:
    """Give each complaint about a file's content the file's name, and the place that was being read."""
    try:
        yield
    except GoldseedError as error:
        if error.path is None:
            error.path, error.place = where, error.place or place()
        raise
    except MemoryError as error:
        raise InputError("it does not fit in memory", "Split it, or free some memory.", path=where) from error
    except RecursionError as error:
        raise InputError("it is nested too deeply", "Check that it is the right file.", path=where) from error
    except (ValueError, OverflowError, msgspec.DecodeError, GEOSException) as error:
        mend = "Correct it there, or export it again."
        raise InputError(str(error), mend, path=where, place=place()) from error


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


def _gunzipped(data: bytes) -> bytes:
    allowance = limits.unpacked_bytes(len(data))
    with _unpacking(), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        # Seeking counts the bytes without holding them.
        size = stream.seek(allowance + 1)
        limits.check(size, allowance, "bytes unpacked from an archive of this size")
        stream.seek(0)
        return stream.read()


class DocumentContext(NamedTuple):
    """What the files that are read together share."""

    notes: Notes
    encoding: str = ""
    errors: str = "strict"
    """As for `bytes.decode`."""


class Document:
    """One file's content, with a way to the files around it."""

    def __init__(self, data: bytes, name: str, folder: Folder, context: DocumentContext) -> None:
        self.name, self.folder, self._context = name, folder, context
        self.where = folder.where(name)
        with located(self.where):
            limits.check(len(data), limits.FILE_BYTES, "bytes in a file")
            if data.startswith(b"\x1f\x8b"):
                data, self.name = _gunzipped(data), name.removesuffix(".gz")
        self.raw = data

    @cached_property
    def declares_encoding(self) -> bool:
        """Whether it is XML that says how it is encoded, and that lxml therefore gets as it is."""
        is_left_to_xml = not self._context.encoding and self._context.errors == "strict"
        return is_left_to_xml and _XML_ENCODING.match(self.raw) is not None

    @cached_property
    def data(self) -> bytes:
        """Its text as UTF-8, unless it `declares_encoding`."""
        raw, (_, encoding, errors) = self.raw, self._context
        if self.declares_encoding:
            return raw
        with located(self.where):
            require_text(raw)
            if encoding or not raw.isascii() or b"\0" in raw or raw.endswith(b"\x1a"):  # spares two copies
                is_our_own = b'"goldseed":{"version"' in raw[:100]
                raw = decode(raw, "" if is_our_own else encoding, errors=errors).encode()
        return unfenced(raw)

    @property
    def is_decodable(self) -> bool:
        try:
            return self.data is not None
        except InputError:
            return False

    @cached_property
    def head(self) -> str:
        """Enough of its text to tell its format by."""
        return "\n".join(lines(self.data[:_HEAD_BYTES].decode(errors="ignore")))

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]

    @property
    def text(self) -> str:
        return self.data.decode()

    @property
    def opening(self) -> bytes:
        """The first character that is neither a space nor in a comment."""
        found = _FIRST_CHARACTER.match(self.data)
        return found[1] if found else b""

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of a JSON object, or of the first object in a list. Other files have none."""
        if self.opening not in (b"{", b"["):
            return frozenset()
        limits.check_lists(self.data)
        try:
            top = _OUTLINE.decode(self.data)
        except msgspec.DecodeError:
            standard = standard_json(self.data)
            self.head, self.data = self.head, standard  # messages quote the file as it was written
            top = _OUTLINE.decode(self.data)
        first = msgspec.json.decode(top[0]) if isinstance(top, list) and top else top
        return frozenset(first if isinstance(first, dict) else ())

    def json(self, kind: type[T]) -> T:
        """The content as a msgspec type, once `keys` has vetted it. Numbers may be in quotes."""
        return msgspec.json.decode(self.data, type=kind, strict=False)

    def another(self, data: bytes, name: str, folder: Folder | None = None) -> Document:
        """A file that this one depends on."""
        return Document(data, name, folder or self.folder, self._context)

    def siblings(self, pattern: str, folders: list[str]) -> Iterator[str]:
        """The other files whose whole names match, in some folders relative to this one's."""
        for relative in folders:
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), relative))
            for name in sorted(self.folder.listing(folder)):
                path = posixpath.normpath(posixpath.join(folder, name))
                if path != self.name and re.fullmatch(pattern, name, re.IGNORECASE):
                    yield path

    def neighbour(self, patterns: list[str], levels: int = 0) -> Document | None:
        """The nearest file whose whole name matches, in this one's folder or up to `levels` above it."""
        for level in range(levels + 1):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), *[".."] * level))
            for pattern in patterns:
                if name := self.folder.find(folder, pattern):
                    return self.another(self.folder.read(name), name)
        return None

    def mirrored(self, folder: str, other: str) -> str:
        """This file's stem, as it would be if the nearest `folder` above it were called `other`."""
        parts = [*self.folder.ancestors, *self.stem.split("/")]
        if folder not in parts[:-1]:
            return self.stem
        at = max(index for index, part in enumerate(parts[:-1]) if part == folder)
        depth = len(self.folder.ancestors)
        return "/".join([*[".."] * (depth - at), *parts[depth:at], other, *parts[at + 1 :]])
