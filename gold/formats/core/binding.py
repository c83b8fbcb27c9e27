"""Finding, among the real images, the one that a file speaks of."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property
from posixpath import basename, dirname
from urllib.parse import unquote

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.items import Item

_ENDING = re.compile(r"\.([a-z]{2,7}|jp2|mp3|mp4|m4a|m4v)$", re.IGNORECASE)

_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation)?[_-]?\d*", re.IGNORECASE)
_UPLOAD_PREFIX = re.compile(r"(?!(?:19|20)\d\d[01]\d[0-3]\d)[0-9a-f]{8}(?:-|__)(?=.)")
"""What Label Studio puts before the name of an uploaded file. A date is not one."""


def split_of(path: str, *, in_file_name: bool = False) -> str:
    """The folder of a path that names a data set's split, or "".

    >>> split_of("cats/valid/labels/a.txt"), split_of("instances_train2017.json", in_file_name=True)
    ('valid', 'train2017')
    """
    parts = re.split(r"[/_.]", path) if in_file_name else path.split("/")[:-1]
    return next((part for part in reversed(parts) if _SPLIT.fullmatch(part)), "")


def _split_kind(path: str, *, in_file_name: bool = False) -> str:
    return split_of(path, in_file_name=in_file_name)[:3].lower()


def _without_upload_prefix(name: str) -> str:
    file = basename(name)
    prefix = _UPLOAD_PREFIX.match(file)
    return name.removesuffix(file) + unquote(file[prefix.end() :]) if prefix else name


def _loose(name: str) -> str:
    # Windows ignores case, macOS decomposes accents, and Label Studio turns spaces into underscores.
    return unicodedata.normalize("NFC", name).casefold().replace(" ", "_")


def _folder(name: str) -> str:
    return basename(dirname(name))


def _stem(name: str) -> str:
    """The file name without its ending. `slide.1` has none, and must not pass for `slide.2`."""
    file = basename(name)
    return Item(file).stem if _ENDING.search(file) else file


def _shared_folders(first: str, second: str) -> int:
    """How many folders two paths have in common, counted from the file upwards."""
    upwards = [name.split("/")[-2::-1] for name in (first, second)]
    pairs = list(zip(*upwards, strict=False))
    return next((index for index, (left, right) in enumerate(pairs) if left != right), len(pairs))


class Catalogue:
    """The real images, if they are known."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.items = tuple(items)

    def _index(self, key: Callable[[str], str]) -> dict[str, list[Item]]:
        index: dict[str, list[Item]] = {}
        for item in self.items:
            index.setdefault(key(item.name), []).append(item)
        return index

    @cached_property
    def _indexes(self) -> list[dict[str, list[Item]]]:
        keys = (
            str,
            basename,
            _stem,
            lambda name: _loose(basename(name)),
            lambda name: _loose(_stem(name)),
            lambda name: _loose(_stem(_without_upload_prefix(name))),
        )
        return [self._index(key) for key in keys]

    def find(self, name: str, file: str = "", near: str = "") -> Item | None:
        """The image of this name, or else file name, or else stem. The name may lack its ending.

        `file` is the path of the annotation file, and `near` the same from further up. They tell between
        images of one name.
        """
        if not self.items:
            return None
        found = self._namesakes(name) or self._namesakes(_without_upload_prefix(name))
        if not found:
            return None
        item = self._nearest(name, found, near)
        # Where the images have a folder train, train/a.png is not val/a.png.
        if "/" in item.name and not _shared_folders(name, item.name) and _folder(name) in self._folders:
            return None
        splits = {_split_kind(name) or _split_kind(file), _split_kind(item.name)} - {""}
        return None if len(splits) > 1 else item

    def _namesakes(self, name: str) -> list[Item] | None:
        names, files, stems, loose_files, loose_stems, uploads = self._indexes
        file, stem = basename(name), _stem(name)
        return (
            names.get(name)
            or files.get(file)
            or stems.get(file)
            or stems.get(stem)
            or loose_files.get(_loose(file))
            or loose_stems.get(_loose(file))
            or loose_stems.get(_loose(stem))
            or uploads.get(_loose(stem))
        )

    @cached_property
    def _folders(self) -> set[str]:
        return {_folder(item.name) for item in self.items} - {""}

    def _nearest(self, name: str, found: list[Item], near: str) -> Item:
        if len(found) > 1:
            exact = [item for item in found if item.stem == name]
            most = max(_shared_folders(name, item.name) for item in found)
            found = exact or [item for item in found if _shared_folders(name, item.name) == most]
        if len(found) > 1:
            found = _closest(found, f"{near}/{name}")
        if len(found) > 1:
            problem = f"{name!r} could be any of the images {truncated_list(item.name for item in found)}"
            raise InputError(problem, "Give only the right one, or name it in full.")
        return found[0]

    def missing(self, name: str) -> InputError:
        problem = f"it has shapes for {name!r}, which is not among the images"
        given = truncated_list((item.name for item in self.items), 3)
        return InputError(f"{problem} ({given})", "Give that image, or leave it out with --skip-missing.")


def _closest(items: list[Item], path: str) -> list[Item]:
    """The images that are in a path's split, and of those the ones that share most folders' names with it."""
    folders, split = set(path.split("/")), _split_kind(path, in_file_name=True)

    def closeness(item: Item) -> tuple[bool, int]:
        return bool(split) and _split_kind(item.name) == split, len(folders & set(item.name.split("/")[:-1]))

    best = max(map(closeness, items))
    return [item for item in items if closeness(item) == best]


def bound(declared: Item, real: Item) -> Item:
    """The real image, with whatever only the file knew. The two must agree in size."""
    said, size = (declared.width, declared.height), (real.width, real.height)
    if all(said) and all(size) and said != size:
        problem = f"it was drawn on {said[0]} × {said[1]} pixels, but {real.name} is {size[0]} × {size[1]}"
        if said == size[::-1]:
            raise InputError(
                problem, "The tool may have ignored the photograph's EXIF rotation: remove that tag."
            )
        raise InputError(problem, "Give the image that it was drawn on.")
    return real.but(
        width=real.width or declared.width,
        height=real.height or declared.height,
        frames=real.frames or declared.frames,
        mpp=real.mpp or declared.mpp,
        data=declared.data | real.data,
    )
