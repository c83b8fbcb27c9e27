"""Putting the shapes of one or more files under the real images, with a look for signs of a mismatch.

It is an error if no image or several fit, if two files annotate one image, or if a size
in the file differs from the image's. Regions wholly outside their image earn a warning,
and so do regions that all lie within its first pixel, as shares of its size would.
"""

from __future__ import annotations

import math
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import shapely

from goldseed.gold import tracks
from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.formats.core.binding import Catalogue, bound, split_of
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.folders import Folder
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.read_options import ALL, ChoiceNeededError, Plane, ReadOptions
from goldseed.gold.shapes import AREAS, Shape

UNFINISHED = "images with no finished annotation to read are left out"
_IMAGE_FOLDERS = (".", "images", "../images", "../JPEGImages")


class _ImageEntry(NamedTuple):
    """What one file says of one image."""

    item: Item
    shapes: list[Shape]
    source: str
    partial: bool
    home: str
    """The folder that tells its image from others of the same name, if there is one."""


class GoldAssembly:
    def __init__(self, items: Iterable[Item], options: ReadOptions) -> None:
        self.catalogue, self.notes, self.options = Catalogue(items), Notes(), options
        self._entries: list[_ImageEntry] = []
        self._labels: list[Label] = []
        self._authors: list[str] = []
        self._unfinished: list[str] = []
        self._not_given: list[str] = []
        self._omits_unfinished = False
        self._planes: Counter[Plane] = Counter()

    def add(self, collector: ShapeCollector, file: str, folder: Folder, *, partial: bool = False) -> None:
        """Take what a reader collected. `partial` files may each hold some of one image's shapes."""
        images = collector.finished()
        self._labels += (label for label in collector.labels if label.name)
        self._authors.append(collector.author)
        self._planes += collector.planes
        for name in collector.unfinished:
            real = collector.real(name)
            self._unfinished.append(real.name if real else name)
        self._omits_unfinished |= collector.omits_unfinished
        for declared, shapes in images:
            name = declared.name or collector.fallback_name
            source = f"{name} in {file}"
            if real := collector.real(declared.name):
                checked = self._checked(declared, real, shapes)
                self._entries.append(_ImageEntry(bound(declared, real), checked, source, partial, ""))
            elif not self.catalogue.items:
                home = "" if collector.alone else _home(name, file, folder)
                self._entries.append(_ImageEntry(declared.but(name=name), shapes, source, partial, home))
            elif not shapes:
                self.notes.remark("images that have no shapes and were not given are left out", name)
            elif self.options.skip_missing:
                self.notes.remark("the shapes of images that were not given are left out", name)
                self._not_given.append(name)
            else:
                raise self.catalogue.missing(name)

    def _checked(self, declared: Item, real: Item, shapes: list[Shape]) -> list[Shape]:
        """The shapes, after a look for signs that they belong to another image or to part of a video."""
        if declared.digest and real.digest and declared.digest != real.digest:
            self.notes.remark("images have changed since they were drawn on", real.name)
        if declared.mpp and real.mpp and not math.isclose(declared.mpp, real.mpp, rel_tol=0.02):
            self.notes.remark("slides differ in microns per pixel from those that were drawn on", real.name)
        shown = (shape for shape in shapes if not shape.outside)
        if real.frames and any(tracks.frame_of(shape) >= real.frames for shape in shown):
            problem = f"it has shapes beyond the {real.frames:,} frames of {real.name}"
            raise InputError(problem, "Give the video that it was drawn on.")
        # The export of one job says nothing of the frames after it.
        return list(tracks.ended(shapes, declared.frames)) if 0 < declared.frames < real.frames else shapes

    def _for_other_images(self) -> InputError:
        given = truncated_list((item.name for item in self.catalogue.items), 3)
        problem = f"it mentions none of the given images ({given})"
        if self._not_given:
            problem += f", and has shapes for {truncated_list(self._not_given, 3)}"
        return InputError(problem, "Give the images that it was drawn on, under those names.")

    def gold(self) -> Gold:
        self._check_planes()
        entries = _merged(_told_apart(self._entries))
        if self.options.skip_missing and self.catalogue.items and not entries:
            raise self._for_other_images()
        for entry in entries:
            if doubt := _misplaced(entry.item, entry.shapes):
                self.notes.remark(doubt, entry.item.name)
        author = ", ".join(filter(None, dict.fromkeys(self._authors)))
        gold = Gold.of(((entry.item, entry.shapes) for entry in entries), self._labels, author)
        self._check_spellings(gold.labels)
        if self._omits_unfinished:
            self._unfinished += (item.name for item in self.catalogue.items)
        unfinished = tuple(name for name in dict.fromkeys(self._unfinished) if name not in gold.shapes)
        for name in unfinished:
            self.notes.remark(UNFINISHED, name)
        return gold.but(unfinished=unfinished)

    def _check_planes(self) -> None:
        """Shapes of several planes must not land on one picture, nor those of one plane on another's."""
        chosen, used = self.options.chosen_plane, self._planes
        listed = "; ".join(f"{count:,} on {plane}" for plane, count in sorted(used.items())[:8])
        if chosen is not None:
            if used and chosen not in used:
                self.notes.remark(f"no shape lies on the plane {chosen} (there are {listed})")
        elif self.options.plane == ALL:
            if len(used) > 1:
                self.notes.add("the shapes of all planes were read as if on one")
        elif len(used) > 1 or (used.keys() - {Plane()} and self.catalogue.items):
            problem = f"its shapes are on planes of a z-stack or time series ({listed})"
            fix = f"Choose a plane, as in --plane {used.most_common(1)[0][0]}."
            raise ChoiceNeededError(problem, fix).among("plane", sorted(used))
        elif used.keys() - {Plane()}:
            self.notes.add(f"the shapes' plane, {min(used)}, is not kept")

    def _check_spellings(self, labels: Iterable[Label]) -> None:
        spellings: dict[str, str] = {}
        for label in labels:
            plain = "".join(unicodedata.normalize("NFKC", label.name).casefold().replace("\0", "").split())
            if (first := spellings.setdefault(plain, label.name)) != label.name:
                self.notes.remark(
                    "labels that differ only in case, spaces or how an accent is stored were kept apart",
                    f"{first!r} and {label.name!r}",
                )


def _home(image: str, file: str, folder: Folder) -> str:
    """The split that an annotation file belongs to, or else its folder if it has an image of its own."""
    if split := split_of(file, in_file_name=True):
        return split
    parent = posixpath.dirname(file)
    for relative in _IMAGE_FOLDERS:
        place = posixpath.normpath(posixpath.join(parent, relative))
        if posixpath.basename(image) in folder.listing(place):
            return place
    return ""


def _told_apart(entries: list[_ImageEntry]) -> list[_ImageEntry]:
    """A name that stands for different images, as in train/ and valid/, gets its folder in front."""
    homes: dict[str, set[str]] = {}
    for entry in entries:
        homes.setdefault(entry.item.name, set()).add(entry.home)
    renamed = []
    for entry in entries:
        shared = homes[entry.item.name]
        if len(shared) > 1 and "" not in shared:
            name = posixpath.normpath(f"{entry.home}/{entry.item.name}")
            entry = entry._replace(item=entry.item.but(name=name))
        renamed.append(entry)
    return renamed


def _merged(entries: list[_ImageEntry]) -> list[_ImageEntry]:
    """One entry for each image."""
    merged: dict[str, _ImageEntry] = {}
    for entry in entries:
        name = entry.item.name
        earlier = merged.get(name)
        if earlier is None or (entry.shapes and not earlier.shapes):
            merged[name] = entry
        elif entry.partial and earlier.partial:
            earlier.shapes.extend(entry.shapes)
        elif entry.shapes:
            problem = f"{name} is annotated twice, as {earlier.source} and as {entry.source}"
            raise InputError(problem, "Keep one of the two, or read them one at a time.")
    return list(merged.values())


def _misplaced(item: Item, shapes: list[Shape]) -> str:
    """A sign that an image's shapes are not in its pixels, if there is one."""
    if not item.width:
        return ""
    areas = [shape.geometry for shape in shapes if shape.type in AREAS and not shape.outside]
    if not areas:
        return ""
    x0, y0, x1, y1 = shapely.bounds(areas).T
    if max(x1.max(), y1.max()) <= 1 and (x1 % 1).any() and min(item.width, item.height) > 10:
        return "shapes all lie within the first pixel, and may be in shares of the image's size"
    outside = (x0 >= item.width) | (y0 >= item.height) | (x1 <= 0) | (y1 <= 0)
    return "shapes lie wholly outside their image" if outside.any() and item.media != "video" else ""
