"""From a file, a folder or an archive to gold that is bound to its images."""

from __future__ import annotations

import gc
import math
import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import shapely

from goldseed.gold import tracks
from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.binding import Catalogue, bound
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import located
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.finding import FoundFile, FoundProject, found_at, found_in_memory
from goldseed.gold.formats.registry import format_named
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.shapes import AREAS, Shape


def read(
    path: str | os.PathLike[str], items: Iterable[Item] = (), options: ReadOptions = DEFAULT_OPTIONS
) -> Gold:
    """Read an annotation file, a folder of them, or a zip or gzip, in a format told by its content.

    `items` are the real images, where they are known. They supply the names, sizes and slide origins that
    a file lacks, and the result holds those of them that the file speaks of.
    """
    path = Path(path)
    reading = _Reading(items, options)
    with found_at(path, reading.notes) as found:
        for one in found:
            reading.add(one)
    return reading.gold(str(path))


def loads(data: bytes | str, name: str, items: Iterable[Item] = (), format: str | None = None) -> Gold:
    """`read` for a file's content. `name` is the file's name, and `format` the one that it must be in."""
    content = data.encode() if isinstance(data, str) else data
    wanted = format_named(format) if format else None
    reading = _Reading(items, DEFAULT_OPTIONS)
    with located(name):
        for one in found_in_memory(content, name, reading.notes, wanted):
            if wanted and one.format is not wanted:
                problem = f"it is {one.format.title}, not {wanted.title}"
                raise InputError(problem, f"Save it as {wanted.title}.", path=one.where)
            reading.add(one)
    return reading.gold(name)


def detect(path: str | os.PathLike[str]) -> str:
    """The name of a file's format. For a folder or an archive, that of its first annotation file."""
    with found_at(Path(path), Notes()) as found:
        return next(found).format.name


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

    def __init__(self, items: Iterable[Item], options: ReadOptions) -> None:
        self.options = options
        self.catalogue, self.notes = Catalogue(items), Notes()
        self._images: dict[str, tuple[Item, list[Shape]]] = {}
        self._sources: dict[str, str] = {}
        self._labels: list[Label] = []
        self._authors: list[str] = []

    def add(self, found: FoundFile | FoundProject) -> None:
        with _collector_paused():
            self._add_text(found) if isinstance(found, FoundFile) else self._add_stored(found)

    def _add_text(self, text: FoundFile) -> None:
        collector = ShapeCollector(
            self.notes, self.catalogue, text.document.stem, alone=text.alone, options=self.options
        )
        with located(text.where, lambda: collector.place):
            text.format.read(text.document, collector)
            self._add(collector.finished(), collector, text.document.name)

    def _add_stored(self, stored: FoundProject) -> None:
        with located(stored.where):
            gold = stored.format.read(stored.folder, stored.name, self.catalogue.items)
            collector = ShapeCollector(self.notes, self.catalogue, posixpath.splitext(stored.name)[0])
            collector.labels, collector.author = list(gold.labels), gold.author
            self._add([(item, list(shapes)) for item, shapes in gold.sheets()], collector, stored.name)

    def _add(self, found: list[tuple[Item, list[Shape]]], collector: ShapeCollector, file: str) -> None:
        self._labels += (label for label in collector.labels if label.name)
        self._authors.append(collector.author)
        for declared, shapes in found:
            name = declared.name or collector.fallback_name
            real = collector.real(declared.name)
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
        earlier = self._images.get(item.name)
        if earlier and earlier[1] and shapes:
            problem = f"{item.name} is annotated twice, as {self._sources[item.name]} and as {source}"
            raise InputError(problem, "Keep one of the two, or read them one at a time.")
        if shapes or not earlier:
            self._images[item.name], self._sources[item.name] = (item, shapes), source

    def gold(self, subject: str) -> Gold:
        author = ", ".join(filter(None, dict.fromkeys(self._authors)))
        with _collector_paused():
            gold = Gold.of(self._images.values(), self._labels, author)
        spellings: dict[str, str] = {}
        for label in gold.labels:
            if (first := spellings.setdefault(_plainly(label.name), label.name)) != label.name:
                self.notes.add(
                    "labels that differ only in case, spaces or how an accent is stored were kept apart",
                    f"{first!r} and {label.name!r}",
                )
        self.notes.report(subject)
        return gold
