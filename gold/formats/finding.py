"""Finding the annotation files in a file, a folder or an archive, and telling their formats."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.files import explained
from goldseed.gold.formats import imagej, unsupported
from goldseed.gold.formats.core.documents import Document, DocumentContext
from goldseed.gold.formats.core.folders import DiskFolder, Folder, ZipFolder, read_limited
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.markup import root_tag
from goldseed.gold.formats.core.text import posix
from goldseed.gold.formats.label_images.naming import masks_among
from goldseed.gold.formats.registry import BINARY, QPDATA, TEXT, Native, natives_among

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_CANDIDATE = re.compile(r"\.((geo|nd)?json|jsonl|xml|annotations|txt|[ct]sv|roi)(\.gz)?$", re.IGNORECASE)
_NESTED = re.compile(r"\.(zip|qpproj)$", re.IGNORECASE)
_COMPANION = re.compile(
    r"(^|/)((_?classes|class_names|labels|train|val|valid|validation|test|default|readme.*|licen[cs]e)\.txt"
    r"|notes\.json)$",
    re.IGNORECASE,
)


class FoundFile(NamedTuple):
    format: Format
    where: str
    document: Document
    alone: bool
    """Whether it is the only annotation file, and so may be of any image."""


class FoundProject(NamedTuple):
    format: Native
    where: str
    folder: Folder
    name: str


Found = Iterator[FoundFile | FoundProject]


@contextmanager
def found_at(path: Path, context: DocumentContext) -> Iterator[Found]:
    with explained(path, "read"), located(str(path)):
        if path.is_dir():
            yield _found_in(DiskFolder(path), context)
        elif path.is_file() and _is_zip(path):
            with path.open("rb") as stream:
                yield _found_in(ZipFolder(stream, str(path)), context)
        elif native := natives_among([path.name]).get(path.name):
            real = Path(os.path.realpath(path)) if path.is_symlink() else path
            yield iter([FoundProject(native, str(path), DiskFolder(real.parent), real.name)])
        elif path.is_file() and (known := unsupported.by_name(path.name)):
            raise _not_read(known)
        else:
            yield _lone(Document(read_limited(path), path.name, DiskFolder(path.parent), context))


def found_in_memory(content: bytes, name: str, context: DocumentContext, wanted: Format | None) -> Found:
    if content.startswith(_ZIP):
        return _found_in(ZipFolder(io.BytesIO(content), name), context)
    return _lone(Document(content, posix(name), Folder(), context), wanted)


def _is_zip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _ZIP


def _not_read(format: unsupported.Unsupported) -> InputError:
    return InputError(f"it is {format.title}, which goldseed does not read", format.fix)


def _lone(document: Document, wanted: Format | None = None) -> Found:
    format = _format_of(document, wanted)
    if isinstance(format, unsupported.Unsupported):
        raise _not_read(format)
    if format is None:
        titles = ", ".join(dict.fromkeys(known.title for known in (*TEXT, *BINARY)))
        raise InputError(_why_unknown(document), f"Give one of: {titles}.")
    yield FoundFile(format, document.where, document, alone=True)


def _why_unknown(document: Document) -> str:
    if not document.opening:
        return "it is empty"
    root = root_tag(document)
    start = f"its root is <{root}>" if root else f"it begins {' '.join(document.head[:200].split())[:40]!r}"
    return f"it is not in a format that goldseed reads ({start})"


def _found_in(folder: Folder, context: DocumentContext) -> Found:
    every = folder.names()
    natives = natives_among(every)
    for name, native in natives.items():
        yield FoundProject(native, folder.where(name), folder, name)
    if set(natives.values()) - {QPDATA}:
        return

    refused = {name: known for name in every if (known := unsupported.by_name(name))}
    candidates = [name for name in every if _is_candidate(name, folder) and name not in refused]
    anything = bool(natives)
    for file in _files_in(folder, candidates, context, refused):
        anything = True
        yield file
    if not anything:
        # Beside other annotations, PNG and TIFF files are the pictures that those are drawn on.
        for file in _files_in(folder, masks_among(every), context, refused):
            anything = True
            yield file
    if not anything:
        raise _nothing_read(every, refused)

    for name, known in refused.items():
        if not name.lower().endswith(".dcm"):
            context.notes.add(f"files were passed over, as goldseed does not read {known.title}", name)
    for name in every:
        if _NESTED.search(name) and name not in natives and name not in candidates:
            context.notes.add("archives and projects inside it were passed over; give each by itself", name)


def _is_candidate(name: str, folder: Folder) -> bool:
    if name.lower().endswith(".zip"):
        return imagej.is_roi_set(folder.first_bytes(name))
    is_split_list = "ImageSets/" in name  # VOC's lists of which image is in which split
    return _CANDIDATE.search(name) is not None and not is_split_list


def _nothing_read(names: list[str], refused: dict[str, unsupported.Unsupported]) -> InputError:
    for name, known in refused.items():
        return InputError(f"its {name} is {known.title}, which goldseed does not read", known.fix)
    fix = "Check the path and the format."
    if "[Content_Types].xml" in names or "content.xml" in names:
        fix = "Save the workbook or document as text or CSV."
    elif nested := [name for name in names if _NESTED.search(name)]:
        fix = f"Give each of these by itself: {truncated_list(nested)}."
    return InputError("it holds no annotation file that goldseed reads", fix)


def _files_in(
    folder: Folder, names: list[str], context: DocumentContext, refused: dict[str, unsupported.Unsupported]
) -> Iterator[FoundFile]:
    """Those of some files that can be read. Any in a known format that cannot are added to `refused`."""
    folder.check_size(names)
    # ImageJ saves each outline of an image as a file of its own.
    alone = len({_image_key(name) for name in names if not _COMPANION.search(name)}) <= 1
    for name in names:
        document = Document(folder.read(name), name, folder, context)
        # A note in another encoding must not stop the reading. An annotation file is refused when it is read.
        format = _format_of(document if _is_readable(document) else document.with_stray_bytes_replaced())
        if isinstance(format, unsupported.Unsupported):
            refused[name] = format
        elif format:
            yield FoundFile(format, document.where, document, alone)
        elif not _COMPANION.search(name):
            context.notes.add("files in no known format were passed over", name)


def _is_readable(document: Document) -> bool:
    return any(format.recognises(document) for format in BINARY) or document.is_decodable


def _image_key(name: str) -> str:
    return ".roi" if name.lower().endswith(".roi") else name


def _format_of(document: Document, wanted: Format | None = None) -> Format | unsupported.Unsupported | None:
    with located(document.where):
        for format in BINARY:
            if format.recognises(document):
                return wanted if wanted and wanted.read is format.read else format
        if not document.is_decodable and (known := unsupported.by_content(document.raw)):
            return known
        for format in (wanted, *TEXT) if wanted else TEXT:
            if format.recognises(document):
                return format
        return unsupported.by_content(document.data)
