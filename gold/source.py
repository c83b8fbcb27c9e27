"""A source: all that a recipe may see, whether a curator supplied it or a generator made it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.errors import InputError
from goldseed.gold.items import Gold, Item

Rgb: TypeAlias = NDArray[np.uint8]
"""Rows, columns, and red, green and blue."""
Progress: TypeAlias = Callable[[str, int, int], None]
"""Told what is under way, how many steps are done, and how many there are (0 if that is not known)."""


def silent(what: str, done: int, total: int) -> None:
    """The progress that shows nothing."""


class Media(ABC):
    """An item's content. Nothing is read or rendered until it is asked for."""

    @abstractmethod
    def save(self, path: Path, progress: Progress = silent) -> None:
        """Write the item's file into a folder that exists. The caller sees to atomicity."""


class Pixels(Media):
    """An image or a slide."""

    width: int
    height: int
    mpp: float | None = None

    @abstractmethod
    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        """A window, white where it passes the image's edge.

        As in OpenSlide, the corner is in full-resolution pixels and the size is that of the result.
        """

    def saved_region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        """A window as it will read from the saved file, which differs if saving compresses it."""
        return self.region(left, top, width, height, downsample)

    def overview(self, longest: int = 1024) -> Rgb:
        """The whole image, at most `longest` pixels a side."""
        downsample = max(1.0, max(self.width, self.height) / longest)
        width, height = (max(1, round(side / downsample)) for side in (self.width, self.height))
        return self.region(0, 0, width, height, downsample)


@dataclass(frozen=True)
class Source:
    gold: Gold
    media: Mapping[str, Media] = field(default_factory=dict)
    """By item name. Texts have none."""
    documents: Mapping[str, bytes] = field(default_factory=dict)
    """Guides and the like, by file name."""
    ungraded: tuple[Item, ...] = ()
    """Further items that have media and no gold. The kinds mix them in, to hide the gold among them."""

    @classmethod
    def joined(cls, sources: Iterable[Source]) -> Source:
        """Several sources, whose items have different names, as one."""
        parts = list(sources)
        sheets = [sheet for part in parts for sheet in part.gold.sheets()]
        gold = Gold.of(sheets, [label for part in parts for label in part.gold.labels], parts[0].gold.author)
        media = {name: content for part in parts for name, content in part.media.items()}
        return cls(gold, media, {name: content for part in parts for name, content in part.documents.items()})

    def pixels(self, name: str) -> Pixels:
        media = self.media.get(name)
        if not isinstance(media, Pixels):
            raise InputError(f"{name} is not an image or a slide", "Give this task images.")
        return media
