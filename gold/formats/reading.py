"""From a file, a folder or an archive to gold that is bound to its images."""

from __future__ import annotations

import gc
import io
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import shapely

from goldseed.gold import tracks
from goldseed.gold.errors import InputError
from goldseed.gold.files import explained
from goldseed.gold.formats import class_masks
from goldseed.gold.formats.binding import Catalogue, bound
from goldseed.gold.formats.documents import DiskFolder, Document, Folder, ZipFolder, located, read_limited
from goldseed.gold.formats.format import Format
from goldseed.gold.formats.markup import root_tag
from goldseed.gold.formats.notes import Notes
from goldseed.gold.formats.registry import FORMATS, PATH_READERS, PathReader, format_named
from goldseed.gold.formats.sheets import Sheets
from goldseed.gold.formats.text import posix
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_CANDIDATE = re.compile(r"\.(json|geojson|jsonl|xml|annotations|txt|csv)(\.gz)?$", re.IGNORECASE)
_NESTED = re.compile(r"\.(zip|qpdata)$", re.IGNORECASE)
_COMPANION = re.compile(
    r"(^|/)((_?classes|labels|train|val|valid|validation|test|default|readme.*|licen[cs]e)\.txt|notes\.json)$",
    re.IGNORECASE,
)


def read(path: str | os.PathLike[str], items: Iterable[Item] = ()) -> Gold:
    """Read an annotation file, a folder of them, or a zip or gzip, in a format told by its content.

    `items` are the real images, where they are known. They supply the names, sizes and slide origins that
    a file lacks, and the result holds those of them that the file speaks of.
    """
    path = Path(path)
    reading = _Reading(items)
    if reader := _path_reader(path):
        reading.add_gold(reader.read(path, reading.catalogue.items), path)
    else:
        with _documents_at(path, reading.notes) as documents:
            reading.add_documents(documents)
    return reading.gold(str(path))


def loads(data: bytes | str, name: str, items: Iterable[Item] = (), format: str | None = None) -> Gold:
    """`read` for a file's content. `name` is the file's name, and `format` the one that it must be in."""
    content = data.encode() if isinstance(data, str) else data
    wanted = format_named(format) if format else None
    reading = _Reading(items)
    with located(name):
        if content.startswith(_ZIP):
            documents = _documents_in(ZipFolder(io.BytesIO(content), name), reading.notes)
        else:
            documents = _lone(Document(content, posix(name), Folder(), reading.notes), wanted)
        reading.add_documents(documents, wanted)
    return reading.gold(name)


def detect(path: str | os.PathLike[str]) -> str:
    """The name of a file's format. For a folder or an archive, that of its first annotation file."""
    path = Path(path)
    if reader := _path_reader(path):
        return reader.name
    with _documents_at(path, Notes()) as documents:
        return next(documents)[1].name


_Found = tuple[Document, Format, bool]
"""A document, its format, and whether it is the only one."""


def _path_reader(path: Path) -> PathReader | None:
    with explained(path, "read"):
        path.stat()
        return next((reader for reader in PATH_READERS if reader.recognises(path)), None)


@contextmanager
def _documents_at(path: Path, notes: Notes) -> Iterator[Iterator[_Found]]:
    with explained(path, "read"), located(str(path)):
        if path.is_dir():
            yield _documents_in(DiskFolder(path), notes)
        elif path.is_file() and _is_zip(path):
            with path.open("rb") as stream:
                yield _documents_in(ZipFolder(stream, str(path)), notes)
        else:
            yield _lone(Document(read_limited(path), path.name, DiskFolder(path.parent), notes))


def _is_zip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _ZIP


def _lone(document: Document, wanted: Format | None = None) -> Iterator[_Found]:
    format = _format_of(document, wanted)
    if format is None:
        known = ", ".join(format.title for format in FORMATS.values())
        start = f"its root is <{root}>" if (root := root_tag(document)) else f"it begins {_start(document)!r}"
        problem = (
            f"it is not in a format that goldseed reads ({start})" if document.opening else "it is empty"
        )
        raise InputError(problem, f"Give one of: {known}.")
    yield document, format, True


def _start(document: Document) -> str:
    return " ".join(document.data[:200].decode(errors="replace").split())[:40]


def _documents_in(folder: Folder, notes: Notes) -> Iterator[_Found]:
    every = folder.names()
    names = [name for name in every if _CANDIDATE.search(name)]
    if isinstance(folder, ZipFolder):
        folder.check_size(names)
    alone = sum(not _COMPANION.search(name) for name in names) <= 1
    for name in filter(_NESTED.search, every):
        notes.add("archives and .qpdata files were passed over; give each by itself", name)
    found = False
    for name in names:
        document = Document(folder.read(name), name, folder, notes)
        if format := _format_of(document):
            found = True
            yield document, format, alone
        elif not _COMPANION.search(name):
            notes.add("files in no known format were passed over", name)
    if not found:
        raise InputError("it holds no annotation file that goldseed reads", "Check the path and the format.")


def _format_of(document: Document, preferred: Format | None = None) -> Format | None:
    formats = filter(None, [preferred, class_masks.FORMAT, *FORMATS.values()])
    with located(document.where):
        return next((format for format in formats if format.recognises(document)), None)


@contextmanager
def _collector_paused() -> Iterator[None]:
    # Parsing makes millions of lists and no cycles; searching them over and over doubles the time.
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


class _Reading:
    """Gathers the sheets of one or more files under the real images."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.catalogue, self.notes = Catalogue(items), Notes()
        self._sheets: dict[str, tuple[Item, list[Shape]]] = {}
        self._sources: dict[str, str] = {}
        self._labels: list[Label] = []
        self._authors: list[str] = []

    def add_documents(self, documents: Iterable[_Found], wanted: Format | None = None) -> None:
        for document, format, alone in documents:
            if wanted and format is not wanted:
                problem = f"it is {format.title}, not {wanted.title}"
                raise InputError(problem, f"Save it as {wanted.title}.", path=document.where)
            self._add_document(document, format, alone)

    def _add_document(self, document: Document, format: Format, alone: bool) -> None:
        sheets = Sheets(self.notes, self.catalogue, document.stem, alone=alone)
        with located(document.where, lambda: sheets.place), _collector_paused():
            try:
                format.read(document, sheets)
                found = sheets.finished()
            except shapely.errors.GEOSException as error:
                raise ValueError(f"its geometry cannot be built ({error})") from error
            self._add(found, sheets, document.name)

    def add_gold(self, gold: Gold, path: Path) -> None:
        sheets = Sheets(self.notes, self.catalogue, path.stem)
        sheets.labels, sheets.author = list(gold.labels), gold.author
        with located(str(path)):
            self._add([(item, list(shapes)) for item, shapes in gold.sheets()], sheets, path.name)

    def _add(self, found: list[tuple[Item, list[Shape]]], sheets: Sheets, file: str) -> None:
        self._labels += (label for label in sheets.labels if label.name)
        self._authors.append(sheets.author)
        for declared, shapes in found:
            name = declared.name or sheets.fallback_name
            real = sheets.real(declared.name)
            if real:
                self._keep(bound(declared, real), self._checked(declared, real, shapes), f"{name} in {file}")
            elif not self.catalogue.items:
                self._keep(declared.but(name=name), shapes, f"{name} in {file}")
            elif shapes:
                raise self.catalogue.missing(name)
            else:
                self.notes.add("images that have no shapes and were not given are left out", name)

    def _checked(self, declared: Item, real: Item, shapes: list[Shape]) -> list[Shape]:
        """The shapes, after a look for signs that they belong to another image or to part of a video."""
        if declared.digest and real.digest and declared.digest != real.digest:
            self.notes.add("images have changed since they were drawn on", real.name)
        if declared.mpp and real.mpp and not math.isclose(declared.mpp, real.mpp, rel_tol=0.02):
            self.notes.add("slides differ in microns per pixel from those that were drawn on", real.name)
        if real.frames and any(tracks.frame_of(one) >= real.frames and not one.outside for one in shapes):
            problem = f"it has shapes beyond the {real.frames:,} frames of {real.name}"
            raise InputError(problem, "Give the video that it was drawn on.")
        # The export of one job says nothing of the frames after it.
        return list(tracks.ended(shapes, declared.frames)) if 0 < declared.frames < real.frames else shapes

    def _keep(self, item: Item, shapes: list[Shape], source: str) -> None:
        earlier = self._sheets.get(item.name)
        if earlier and earlier[1] and shapes:
            problem = f"{item.name} is annotated twice, as {self._sources[item.name]} and as {source}"
            raise InputError(problem, "Keep one of the two, or read them one at a time.")
        if shapes or not earlier:
            self._sheets[item.name], self._sources[item.name] = (item, shapes), source

    def gold(self, subject: str) -> Gold:
        author = ", ".join(filter(None, dict.fromkeys(self._authors)))
        with _collector_paused():
            gold = Gold.of(self._sheets.values(), self._labels, author)
        spellings: dict[str, str] = {}
        for label in gold.labels:
            if (first := spellings.setdefault(label.name.strip().casefold(), label.name)) != label.name:
                self.notes.add(
                    "labels that differ only in case or spaces were kept apart",
                    f"{first!r} and {label.name!r}",
                )
        self.notes.report(subject)
        return gold
