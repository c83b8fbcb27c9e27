"""Wording drawn from patterns: `[this|that]` is a choice, and `{slot}` one of the slot's own patterns."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import TypeVar

import msgspec
import numpy as np

from goldseed.gold.errors import InputError

_Corpus = TypeVar("_Corpus")
_ATTEMPTS = 1000
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")


def corpus_in(name: str, type: type[_Corpus]) -> _Corpus:
    """One of the TOML files beside this module."""
    return msgspec.toml.decode((files(__package__) / f"{name}.toml").read_bytes(), type=type)


def worded(rng: np.random.Generator, pattern: str, slots: Mapping[str, Sequence[str]]) -> str:
    """One wording of a pattern, in which each `#` is a digit from 1 to 9.

    >>> worded(np.random.default_rng(0), "[Hi|Hi] {name}", {"name": ["Sam"]})
    'Hi Sam'
    """

    def one_of(options: Sequence[str]) -> str:
        return options[int(rng.integers(len(options)))]

    text = _SLOT.sub(lambda slot: worded(rng, one_of(slots[slot[1]]), slots), pattern)
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda choice: one_of(choice[1].split("|")), text)
    return re.sub("#", lambda _: one_of("123456789"), text)


def unlike(seen: set[str], draw: Callable[[], str]) -> str:
    """A text from `draw` that is not yet in `seen`, to which it is added."""
    for _ in range(_ATTEMPTS):
        if (text := draw()) not in seen:
            seen.add(text)
            return text
    raise InputError(f"more than {len(seen)} such texts would repeat", "Ask for fewer.")
