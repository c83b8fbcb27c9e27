"""One annotation file: its text, its JSON and the files around it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

import msgspec

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.decoding import decode, require_text, standard_json, unfenced
from goldseed.gold.formats.core.folders import Folder, gunzipped
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import lines

T = TypeVar("T")

_FIRST_CHARACTER = re.compile(rb"(?:\s+|//[^\r\n]*|/\*.*?\*/)*+(.?)", re.DOTALL)
_XML_ENCODING = re.compile(rb"(?i)\s*<\?xml[^>]*encoding=[\"'](?!utf)")
_HEAD_BYTES = 1 << 16
_OUTLINE = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw])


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
                data, self.name = gunzipped(data), name.removesuffix(".gz")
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

    def with_stray_bytes_replaced(self) -> Document:
        return Document(self.raw, self.name, self.folder, self._context._replace(errors="replace"))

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

    def records(self, kind: type[T]) -> list[T]:
        """The members of a JSON list, or else the one object that the file holds."""
        is_list = self.opening == b"["
        return self.json(list[kind]) if is_list else [self.json(kind)]  # type: ignore[valid-type]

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
