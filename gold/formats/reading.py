"""From a file, a folder or an archive to gold that is bound to its images."""

from __future__ import annotations

import gc
import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.formats.core.assembly import GoldAssembly
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import DocumentContext
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.finding import FoundFile, FoundProject, found_at, found_in_memory
from goldseed.gold.formats.registry import format_named
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import ALL, DEFAULT_OPTIONS, ReadOptions


def read(
    path: str | os.PathLike[str],
    items: Iterable[Item] = (),
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    strict: bool = False,
) -> Gold:
    """Read an annotation file, a folder of them, or a zip or gzip, in a format told by its content.

    `items` are the real images, where they are known. They supply the names, sizes and slide origins that
    a file lacks, and the result holds those of them that the file speaks of. Whatever is left out or
    repaired earns a warning or, if `strict`, an error.
    """
    assembly = GoldAssembly(items, options)
    context = DocumentContext(assembly.notes, options.encoding)
    with _garbage_collector_paused(), found_at(Path(path), context) as found:
        for source in found:
            _add(source, assembly)
        gold = assembly.gold()
    if strict and (losses := assembly.notes.losses()):
        raise InputError("; ".join(losses), "Correct the file, or leave out --strict.", path=path)
    assembly.notes.report(str(path))
    return gold


def loads(
    data: bytes | str,
    name: str,
    items: Iterable[Item] = (),
    format: str | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    answer: bool = False,
) -> Gold:
    """`read` for a file's content. `name` is the file's name, and `format` the one that it must be in.

    A solver's `answer` comes with no options. In it, a byte that is not Unicode spoils only the word that
    it is in, and the shapes of all annotators and planes are read.
    """
    content = data.encode() if isinstance(data, str) else data
    wanted = format_named(format) if format else None
    assembly = GoldAssembly(items, options.but(annotator=ALL, plane=ALL) if answer else options)
    encoding = "utf-8" if isinstance(data, str) else options.encoding
    context = DocumentContext(assembly.notes, encoding, "replace" if answer else "strict")
    with located(name), _garbage_collector_paused():
        for source in found_in_memory(content, name, context, wanted):
            if wanted and source.format is not wanted:
                problem = f"it is {source.format.title}, not {wanted.title}"
                raise InputError(problem, f"Save it as {wanted.title}.", path=source.where)
            _add(source, assembly)
        gold = assembly.gold()
    assembly.notes.report(name)
    return gold


def detect(path: str | os.PathLike[str]) -> str:
    """The name of a file's format. For a folder or an archive, that of its first annotation file."""
    with found_at(Path(path), DocumentContext(Notes(), errors="replace")) as found:
        return next(found).format.name


@contextmanager
def _garbage_collector_paused() -> Iterator[None]:
    # Parsing makes millions of lists and no cycles; searching them over and over doubles the time.
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _add(source: FoundFile | FoundProject, assembly: GoldAssembly) -> None:
    if isinstance(source, FoundFile):
        _add_file(source, assembly)
    else:
        _add_project(source, assembly)


def _add_file(file: FoundFile, assembly: GoldAssembly) -> None:
    document = file.document
    collector = ShapeCollector(
        assembly.notes, assembly.catalogue, document.stem, alone=file.alone, options=assembly.options
    )
    collector.near = "/".join([*document.folder.ancestors[-2:], document.name])
    with located(file.where, lambda: collector.place):
        file.format.read(document, collector)
        assembly.add(collector, document.name, document.folder, partial=file.format.partial)


def _add_project(project: FoundProject, assembly: GoldAssembly) -> None:
    stem = posixpath.splitext(project.name)[0]
    collector = ShapeCollector(assembly.notes, assembly.catalogue, stem, options=assembly.options)
    with located(project.where):
        with collect_warnings() as warnings:
            project.format.read(project.folder, project.name, collector)
        for warning in warnings:
            assembly.notes.add(warning)
        assembly.add(collector, project.name, project.folder)
