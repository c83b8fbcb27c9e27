"""From a file, a folder or an archive to gold that is bound to its images."""

from __future__ import annotations

import gc
import io
import math
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import shapely

from goldseed.gold import tracks
from goldseed.gold.errors import InputError, some
from goldseed.gold.files import explained
from goldseed.gold.formats import class_masks
from goldseed.gold.formats.binding import Catalogue, bound
from goldseed.gold.formats.documents import DiskFolder, Document, Folder, ZipFolder, located, read_limited
from goldseed.gold.formats.format import Format
from goldseed.gold.formats.markup import root_tag
from goldseed.gold.formats.notes import Notes
from goldseed.gold.formats.registry import FORMATS, QPDATA, Native, format_named, natives_among
from goldseed.gold.formats.sheets import Sheets
from goldseed.gold.formats.text import posix
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, Shape

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_CANDIDATE = re.compile(r"\.(json|geojson|jsonl|xml|annotations|txt|csv)(\.gz)?$", re.IGNORECASE)
_NESTED = re.compile(r"\.(zip|qpproj)$", re.IGNORECASE)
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
    with _found_at(path, reading.notes) as found:
        for one in found:
            reading.add(one)
    return reading.gold(str(path))


def loads(data: bytes | str, name: str, items: Iterable[Item] = (), format: str | None = None) -> Gold:
    """`read` for a file's content. `name` is the file's name, and `format` the one that it must be in."""
    content = data.encode() if isinstance(data, str) else data
    wanted = format_named(format) if format else None
    reading = _Reading(items)
    with located(name):
        if content.startswith(_ZIP):
            found = _found_in(ZipFolder(io.BytesIO(content), name), reading.notes)
        else:
            found = _lone(Document(content, posix(name), Folder(), reading.notes), wanted)
        for one in found:
            if wanted and one.format is not wanted:
                problem = f"it is {one.format.title}, not {wanted.title}"
                raise InputError(problem, f"Save it as {wanted.title}.", path=one.where)
            reading.add(one)
    return reading.gold(name)


def detect(path: str | os.PathLike[str]) -> str:
    """The name of a file's format. For a folder or an archive, that of its first annotation file."""
    with _found_at(Path(path), Notes()) as found:
        return next(found).format.name


class _Text(NamedTuple):
    format: Format
    where: str
    document: Document
    alone: bool


class _Stored(NamedTuple):
    format: Native
    where: str
    folder: Folder
    name: str


_Found = Iterator[_Text | _Stored]


@contextmanager
def _found_at(path: Path, notes: Notes) -> Iterator[_Found]:
    with explained(path, "read"), located(str(path)):
        if path.is_dir():
            yield _found_in(DiskFolder(path), notes)
        elif path.is_file() and _is_zip(path):
            with path.open("rb") as stream:
                yield _found_in(ZipFolder(stream, str(path)), notes)
        elif native := natives_among([path.name]).get(path.name):
            yield iter([_Stored(native, str(path), DiskFolder(path.parent), path.name)])
        else:
            yield _lone(Document(read_limited(path), path.name, DiskFolder(path.parent), notes))


def _is_zip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _ZIP


def _lone(document: Document, wanted: Format | None = None) -> _Found:
    format = _format_of(document, wanted)
    if format is None:
        known = ", ".join(format.title for format in FORMATS.values())
        start = f"its root is <{root}>" if (root := root_tag(document)) else f"it begins {_start(document)!r}"
        problem = (
            f"it is not in a format that goldseed reads ({start})" if document.opening else "it is empty"
        )
        raise InputError(problem, f"Give one of: {known}.")
    yield _Text(format, document.where, document, alone=True)


def _start(document: Document) -> str:
    return " ".join(document.data[:200].decode(errors="replace").split())[:40]


def _found_in(folder: Folder, notes: Notes) -> _Found:
    every = folder.names()
    natives = natives_among(every)
    yield from (_Stored(native, folder.where(name), folder, name) for name, native in natives.items())
    if set(natives.values()) - {QPDATA}:
        return
    for name in every:
        if _NESTED.search(name) and name not in natives:
            notes.add("archives and projects inside it were passed over; give each by itself", name)
    texts = _texts_in(folder, [name for name in every if _CANDIDATE.search(name)], notes)
    if first := next(texts, None):
        yield from chain([first], texts)
    elif not natives:
        raise InputError("it holds no annotation file that goldseed reads", _mend_for(every))


def _mend_for(names: list[str]) -> str:
    if "[Content_Types].xml" in names or "content.xml" in names:
        return "Save the workbook or document as text or CSV."
    nested = [name for name in names if _NESTED.search(name)]
    return f"Give each of these by itself: {some(nested)}." if nested else "Check the path and the format."


def _texts_in(folder: Folder, names: list[str], notes: Notes) -> Iterator[_Text]:
    folder.check_size(names)
    alone = sum(not _COMPANION.search(name) for name in names) <= 1
    for name in names:
        document = Document(folder.read(name), name, folder, notes)
        if format := _format_of(document):
            yield _Text(format, document.where, document, alone)
        elif not _COMPANION.search(name):
            notes.add("files in no known format were passed over", name)


def _format_of(document: Document, preferred: Format | None = None) -> Format | None:
    formats = filter(None, [preferred, class_masks.FORMAT, *FORMATS.values()])
    with located(document.where):
        return next((format for format in formats if format.recognises(document)), None)


def _misplaced(item: Item, shapes: list[Shape]) -> str:
    """A sign that an image's shapes are not in its pixels, if there is one."""
    areas = [shape.geometry for shape in shapes if shape.type in AREAS and not shape.outside]
    if not areas or not item.width:
        return ""
    x0, y0, x1, y1 = shapely.bounds(areas).T
    if max(x1.max(), y1.max()) <= 1 and (x1 % 1).any() and min(item.width, item.height) > 10:
        return "shapes all lie within the first pixel, and may be in shares of the image's size"
    outside = (x0 >= item.width) | (y0 >= item.height) | (x1 <= 0) | (y1 <= 0)
    return "shapes lie wholly outside their image" if outside.any() and item.media != "video" else ""


def _plainly(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("\0", "").split())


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

    def add(self, found: _Text | _Stored) -> None:
        with _collector_paused():
            self._add_text(found) if isinstance(found, _Text) else self._add_stored(found)

    def _add_text(self, text: _Text) -> None:
        sheets = Sheets(self.notes, self.catalogue, text.document.stem, alone=text.alone)
        with located(text.where, lambda: sheets.place):
            text.format.read(text.document, sheets)
            self._add(sheets.finished(), sheets, text.document.name)

    def _add_stored(self, stored: _Stored) -> None:
        with located(stored.where):
            gold = stored.format.read(stored.folder, stored.name, self.catalogue.items)
            sheets = Sheets(self.notes, self.catalogue, posixpath.splitext(stored.name)[0])
            sheets.labels, sheets.author = list(gold.labels), gold.author
            self._add([(item, list(shapes)) for item, shapes in gold.sheets()], sheets, stored.name)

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
        if doubt := _misplaced(item, shapes):
            self.notes.add(doubt, item.name)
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
            if (first := spellings.setdefault(_plainly(label.name), label.name)) != label.name:
                self.notes.add(
                    "labels that differ only in case, spaces or how an accent is stored were kept apart",
                    f"{first!r} and {label.name!r}",
                )
        self.notes.report(subject)
        return gold
