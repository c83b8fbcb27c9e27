"""From gold to a file, a folder or a zip, with a report of what the format cannot hold."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_folder, inside, write_atomic, write_together
from goldseed.gold.formats.core.fitting import check_writable, fit
from goldseed.gold.formats.core.folders import zipped
from goldseed.gold.formats.core.format import Format, stems
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.registry import format_named
from goldseed.gold.items import Gold, Item


def dumps(gold: Gold, format: str, *, strict: bool = False) -> bytes:
    """One file's content. What the format cannot hold earns a warning or, if `strict`, an error."""
    target, notes = format_named(format), Notes()
    fitted = _fitted(gold, target, notes)
    if target.one_image and len(fitted.items) != 1:
        problem = f"a file of {target.title} holds one image, and there are {len(fitted.items):,}"
        raise InputError(problem, "Write them to a folder.")
    content = target.write(fitted, notes)
    _report(notes, target, strict)
    return content


def write(
    gold: Gold,
    path: str | os.PathLike[str],
    format: str,
    *,
    strict: bool = False,
    source: Path | None = None,
    check: Callable[[dict[Path, bytes]], None] | None = None,
) -> list[Path]:
    """Write gold as `dumps` does, and return the files written. None is ever seen half-written.

    The result is a zip if `path` ends in .zip. It is a folder if `path` is one already, or if the format
    needs several files. Other files in that folder are left alone. No file in `source` is overwritten.
    `check` sees the files and their contents before any is written, and may refuse them.
    """
    path, target, notes = Path(path), format_named(format), Notes()
    fitted = _fitted(gold, target, notes)
    if path.suffix.lower() == ".zip":
        files = {path: zipped(_files(fitted, target, notes).items())}
    elif _needs_folder(fitted, target, path):
        files = {path / name: content for name, content in _files(fitted, target, notes).items()}
    else:
        files = {path: target.by_ending.get(path.suffix.lower(), target.write)(fitted, notes)}
    for file in files:
        if source and file.exists() and file.resolve().is_relative_to(source.resolve()):
            raise InputError("the output would overwrite the input", "Give it another place.", path=file)
    if check:
        check(files)
    _report(notes, target, strict)
    if path in files:
        write_atomic(path, files[path])
    else:
        _write_folder(path, {str(file.relative_to(path)): content for file, content in files.items()})
    return list(files)


def file_names(items: Iterable[Item], format: str) -> dict[str, str]:
    """By item name, the file that `write` gives each item in a folder of a one-image format."""
    ending, items = format_named(format).ending, list(items)
    plain = {item.name for item in items if item.media in ("text", "audio") and ending == ".geojson"}
    return {name: stem + (".json" if name in plain else ending) for name, stem in stems(items).items()}


def _fitted(gold: Gold, format: Format, notes: Notes) -> Gold:
    check_writable(gold)
    return fit(gold, format.capabilities, notes) if format.capabilities else gold


def _needs_folder(gold: Gold, format: Format, path: Path) -> bool:
    several = format.one_image and len(gold.items) != 1
    return path.is_dir() or several or (format.layout is not None and not path.suffix)


def _files(gold: Gold, format: Format, notes: Notes) -> dict[str, bytes]:
    if format.layout:
        return format.layout(gold, notes)
    if not format.one_image:
        return {f"annotations{format.ending}": format.write(gold, notes)}
    names = file_names(gold.items, format.name)
    return {names[item.name]: format.write(gold.but(items=(item,)), notes) for item in gold.items}


def _report(notes: Notes, format: Format, strict: bool) -> None:
    if strict and (losses := notes.messages(f"in {format.title}")):
        raise InputError(
            "; ".join(losses), "Nothing was written. Choose another format, or leave out --strict."
        )
    notes.report(f"in {format.title}")


def _write_folder(path: Path, files: dict[str, bytes]) -> None:
    if path.is_dir():
        write_together(path, {inside(path, name): content for name, content in files.items()})
    elif path.exists():
        raise InputError("it is a file, and a folder is needed", "Choose another path.", path=path)
    else:
        with atomic_folder(path, replace=False) as partial:
            _write_folder(partial, files)
