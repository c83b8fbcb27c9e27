"""What a file format is to the rest of the package."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import posix
from goldseed.gold.items import Gold, Item

Writer: TypeAlias = Callable[[Gold, Notes], bytes]
"""Makes one file, from gold that has been fitted to the format's capabilities."""


def _not_written(gold: Gold, notes: Notes) -> bytes:
    raise InputError("this format is read, but not written", "Choose another.")


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    ending: str
    recognises: Callable[[Document], bool]
    read: Callable[[Document, ShapeCollector], None]
    write: Writer = _not_written
    capabilities: Capabilities | None = None
    """None if it holds everything, or if its writer does the fitting."""
    one_image: bool = False
    layout: Callable[[Gold, Notes], dict[str, bytes]] | None = None
    """For a format that is a folder with a layout of its own: the files of that folder."""
    by_ending: Mapping[str, Writer] = field(default_factory=dict)
    """Other writers, which the ending of the output's name chooses."""
    partial: bool = False
    """Whether an image's shapes may be spread over several files."""

    @property
    def is_written(self) -> bool:
        return self.write is not _not_written


def stems(items: Iterable[Item]) -> dict[str, str]:
    """By item name, a relative path with no ending for each item's file: its stem, if that is its alone."""
    short = {item.name: posix(item.stem) or "image" for item in items}
    uses = Counter(stem.casefold() for stem in short.values())
    chosen = {name: stem if uses[stem.casefold()] == 1 else posix(name) for name, stem in short.items()}
    for stem, count in Counter(chosen.values()).items():
        if count > 1:
            raise InputError(f"several images would share the file {stem}", "Give them different names.")
    return chosen
