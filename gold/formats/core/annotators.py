"""Exports that hold several people's work on one image. Read together, every object would be there twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from goldseed.gold.errors import truncated_list, unknown
from goldseed.gold.read_options import ALL, ChoiceNeededError

T = TypeVar("T")


class Work(NamedTuple, Generic[T]):
    """What one person finished on one image."""

    annotator: str
    content: T


def choose(images: Sequence[Sequence[Work[T]]], annotator: str) -> list[list[Work[T]]]:
    """For each image, the work to read: none or one, unless the annotator is `ALL`."""
    named = [_numbered(works) for works in images]
    names = list(dict.fromkeys(work.annotator for works in named for work in works))
    overlap = any(len(works) > 1 for works in named)
    if annotator in names:
        return [[work for work in works if work.annotator == annotator] for works in named]
    if annotator and annotator != ALL and (overlap or len(names) > 1):
        raise unknown("annotator", annotator, names)
    if overlap and not annotator:
        raise ChoiceNeededError(
            f"it holds several annotations of the same images, by {truncated_list(map(repr, names), 12)}",
            "Choose one with --annotator NAME, or make their consensus with `seed compare` on this file.",
        ).among("annotator", names)
    return named


def _numbered(works: Sequence[Work[T]]) -> list[Work[T]]:
    """An account's second annotation of an image goes by the name NAME#2, and so on."""
    seen: Counter[str] = Counter()
    numbered = []
    for annotator, content in works:
        seen[annotator] += 1
        suffix = f"#{seen[annotator]}" if seen[annotator] > 1 else ""
        numbered.append(Work(annotator + suffix, content))
    return numbered
