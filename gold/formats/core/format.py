"""What a file format is to the rest of the package."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import posix
from goldseed.gold.items import Gold, Item


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    ending: str
    recognises: Callable[[Document], bool]
    read: Callable[[Document, ShapeCollector], None]
    write: Callable[[Gold, Notes], bytes]
    """One file, from gold that has been fitted to `capabilities`."""
    capabilities: Capabilities | None
    """None if it holds everything, or if its writer does the fitting."""
    one_image: bool = False
    layout: Callable[[Gold, Notes], dict[str, bytes]] | None = None
    """For a format that is a folder with a layout of its own: the files of that folder."""


def stems(items: Iterable[Item]) -> dict[str, str]:
    """By item name, a relative path with no ending for each item's file: its stem, if that is its alone."""
    short = {item.name: posix(item.stem) or "image" for item in items}
    uses = Counter(stem.casefold() for stem in short.values())
    chosen = {name: stem if uses[stem.casefold()] == 1 else posix(name) for name, stem in short.items()}
    for stem, count in Counter(chosen.values()).items():
        if count > 1:
            raise InputError(f"several images would share the file {stem}", "Give them different names.")
    return chosen
