"""Figures: the counts and measurements that a solver types into text files."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from statistics import median_low

_NUMBER = re.compile(rb"(\d+(?:\.\d+)?)")


def text_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path: content for path, content in files.items() if b"\0" not in content}


def commonest(answers: Sequence[Mapping[str, bytes]]) -> dict[str, bytes]:
    """The first answer's files, with each number replaced by the best guess from all the answers."""
    guess = {}
    for path, content in answers[0].items():
        parts = _NUMBER.split(content)  # words and numbers in turn
        others = [_NUMBER.split(answer.get(path, b"")) for answer in answers]
        alike = [other for other in others if len(other) == len(parts)]
        for index in range(1, len(parts), 2):
            parts[index] = _likeliest([other[index] for other in alike])
        guess[path] = b"".join(parts)
    return guess


def _likeliest(numbers: list[bytes]) -> bytes:
    """The commonest or, among equally common ones, the nearest to the median."""
    middle = median_low(map(float, numbers))
    return max(numbers, key=lambda number: (numbers.count(number), -abs(float(number) - middle)))
