"""Finding the images in a folder."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from goldseed.gold.errors import InputError
from goldseed.gold.images import dicom
from goldseed.gold.images.companions import files_of
from goldseed.gold.images.endings import IMAGE_ENDINGS, refuse_by_ending


class _Found(NamedTuple):
    path: Path
    name: str
    folders: tuple[str, ...]
    """Those above the place that it was found in."""

    def name_with(self, depth: int) -> str:
        """Its name, after so many of its folders."""
        return "/".join((*self.folders[max(len(self.folders) - depth, 0) :], self.name))

    def file_names(self, depth: int) -> list[str]:
        """The files of two DICOM slides may share names though the files that stand for them do not."""
        files = files_of(self.path) if self.path.suffix.lower() == ".dcm" else [self.path]
        return [posixpath.join(posixpath.dirname(self.name_with(depth)), file.name) for file in files]


def image_paths(places: Iterable[Path]) -> dict[str, Path]:
    """The images in some files and folders, by item name.

    If two would have the same name, all names begin with as many of their folders as tell them apart.
    """
    found: dict[Path, _Found] = {}
    for place in places:
        folder = (place if place.is_dir() and not is_zarr(place) else place.parent).resolve()
        for name, path in find_images(place).items():
            found.setdefault(folder / name, _Found(path, name, folder.parts[1:]))
    images = [found[path] for path in _one_of_each(list(found))]
    for depth in range(1 + max((len(image.folders) for image in images), default=0)):
        names = [name for image in images for name in image.file_names(depth)]
        if len(set(names)) == len(names):
            return {image.name_with(depth): image.path for image in images}
    raise InputError("two of the images have the same name and folders", "Rename one of them.")


def find_images(path: Path) -> dict[str, Path]:
    """One image, or all those below a folder, by item name. An image of several files counts once."""
    if path.is_file() or is_zarr(path):
        return {path.name: path}
    if not path.is_dir():
        raise InputError("there is no such image or folder", "Check the path.", path=path)
    entries = sorted(_entries(path))
    images = _one_of_each([entry for entry in entries if _is_image(entry)])
    if not images:
        for entry in entries:
            refuse_by_ending(entry)
            dicom.refuse_unless_slide(entry)
        raise InputError("the folder holds no images", "Give an image or a folder of them.", path=path)
    return {image.relative_to(path).as_posix(): image for image in images}


def _one_of_each(paths: list[Path]) -> list[Path]:
    """The paths, less those that are part of another's image. Of equal parts, the first stands for all."""
    parts: set[Path] = set()
    for path in paths:
        if path not in parts and path.is_file():
            parts.update(files_of(path)[1:])
    return [path for path in paths if path not in parts]


def is_zarr(path: Path) -> bool:
    marks = ".zgroup", ".zarray", "zarr.json"
    return path.is_dir() and (path.suffix.lower() == ".zarr" or any((path / name).exists() for name in marks))


def _entries(folder: Path) -> Iterator[Path]:
    """The files that are not hidden, and each Zarr folder in place of its thousands of chunks."""
    waiting = [folder]
    while waiting:
        here = waiting.pop()
        _, folders, files = next(os.walk(here), ("", [], []))
        yield from (here / name for name in files if not name.startswith("."))
        for below in (here / name for name in folders if not name.startswith(".")):
            if is_zarr(below):
                yield below
            elif not below.is_symlink():
                waiting.append(below)


def _is_image(path: Path) -> bool:
    if path.suffix.lower() == ".dcm":
        header = dicom.header_of(path)
        return not (header and header.is_annotation)
    return path.suffix.lower() in IMAGE_ENDINGS or path.is_dir()
