"""Finding the annotation files in a file, a folder or an archive, and telling their formats."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.files import explained
from goldseed.gold.formats.core.documents import (
    DiskFolder,
    Document,
    Folder,
    ZipFolder,
    located,
    read_limited,
)
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.markup import root_tag
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import posix
from goldseed.gold.formats.cvat import class_masks
from goldseed.gold.formats.registry import FORMATS, QPDATA, Native, natives_among

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_CANDIDATE = re.compile(r"\.(json|geojson|jsonl|xml|annotations|txt|csv)(\.gz)?$", re.IGNORECASE)
_NESTED = re.compile(r"\.(zip|qpproj)$", re.IGNORECASE)
_COMPANION = re.compile(
    r"(^|/)((_?classes|labels|train|val|valid|validation|test|default|readme.*|licen[cs]e)\.txt|notes\.json)$",
    re.IGNORECASE,
)


class FoundFile(NamedTuple):
    format: Format
    where: str
    document: Document
    alone: bool


class FoundProject(NamedTuple):
    format: Native
    where: str
    folder: Folder
    name: str


Found = Iterator[FoundFile | FoundProject]


@contextmanager
def found_at(path: Path, notes: Notes) -> Iterator[Found]:
    with explained(path, "read"), located(str(path)):
        if path.is_dir():
            yield _found_in(DiskFolder(path), notes)
        elif path.is_file() and _is_zip(path):
            with path.open("rb") as stream:
                yield _found_in(ZipFolder(stream, str(path)), notes)
        elif native := natives_among([path.name]).get(path.name):
            real = Path(os.path.realpath(path)) if path.is_symlink() else path
            yield iter([FoundProject(native, str(path), DiskFolder(real.parent), real.name)])
        else:
            yield _lone(Document(read_limited(path), path.name, DiskFolder(path.parent), notes))


def found_in_memory(content: bytes, name: str, notes: Notes, wanted: Format | None) -> Found:
    if content.startswith(_ZIP):
        return _found_in(ZipFolder(io.BytesIO(content), name), notes)
    return _lone(Document(content, posix(name), Folder(), notes), wanted)


def _is_zip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _ZIP


def _lone(document: Document, wanted: Format | None = None) -> Found:
    format = _format_of(document, wanted)
    if format is None:
        known = ", ".join(format.title for format in FORMATS.values())
        start = f"its root is <{root}>" if (root := root_tag(document)) else f"it begins {_start(document)!r}"
        problem = (
            f"it is not in a format that goldseed reads ({start})" if document.opening else "it is empty"
        )
        raise InputError(problem, f"Give one of: {known}.")
    yield FoundFile(format, document.where, document, alone=True)


def _start(document: Document) -> str:
    return " ".join(document.data[:200].decode(errors="replace").split())[:40]


def _found_in(folder: Folder, notes: Notes) -> Found:
    every = folder.names()
    natives = natives_among(every)
    yield from (FoundProject(native, folder.where(name), folder, name) for name, native in natives.items())
    if set(natives.values()) - {QPDATA}:
        return
    for name in every:
        if _NESTED.search(name) and name not in natives:
            notes.add("archives and projects inside it were passed over; give each by itself", name)
    texts = _texts_in(folder, [name for name in every if _is_candidate(name)], notes)
    if first := next(texts, None):
        yield from chain([first], texts)
    elif not natives:
        raise InputError("it holds no annotation file that goldseed reads", _mend_for(every))


def _is_candidate(name: str) -> bool:
    is_split_list = "ImageSets/" in name  # VOC's lists of which image is in which split
    return _CANDIDATE.search(name) is not None and not is_split_list


def _mend_for(names: list[str]) -> str:
    if "[Content_Types].xml" in names or "content.xml" in names:
        return "Save the workbook or document as text or CSV."
    nested = [name for name in names if _NESTED.search(name)]
    return (
        f"Give each of these by itself: {truncated_list(nested)}."
        if nested
        else "Check the path and the format."
    )


def _texts_in(folder: Folder, names: list[str], notes: Notes) -> Iterator[FoundFile]:
    folder.check_size(names)
    alone = sum(not _COMPANION.search(name) for name in names) <= 1
    for name in names:
        document = Document(folder.read(name), name, folder, notes)
        if format := _format_of(document):
            yield FoundFile(format, document.where, document, alone)
        elif not _COMPANION.search(name):
            notes.add("files in no known format were passed over", name)


def _format_of(document: Document, preferred: Format | None = None) -> Format | None:
    formats = filter(None, [preferred, class_masks.FORMAT, *FORMATS.values()])
    with located(document.where):
        return next((format for format in formats if format.recognises(document)), None)
