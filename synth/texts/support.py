"""Messages to the help desk of an imaginary shop, each tagged with its intent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import zip_longest

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Record, Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.texts.phrases import corpus_in, worded

MISTAKEN_FOR = "mistaken_for"
"""The attribute of a hard message's tag that names the intent a hasty reader would give it."""


class _Case(Record, frozen=True):
    intent: str
    messages: tuple[str, ...]
    mistaken_for: str = ""
    rule: int = 0


class _Corpus(Record, frozen=True):
    slots: dict[str, tuple[str, ...]]
    plain: tuple[_Case, ...]
    hard: tuple[_Case, ...]


def support_messages(rng: np.random.Generator, *, plain: int, hard: int) -> Source:
    """Messages in a random order, no two from one pattern, with `guidelines.md`.

    A hard one takes a numbered rule of the guidelines to decide. Its tag has that `rule`, and MISTAKEN_FOR.
    """
    corpus = corpus_in("support", _Corpus)
    drawn = _dealt(rng, corpus.plain, plain) + _dealt(rng, corpus.hard, hard)
    tagged = []
    for number, index in enumerate(rng.permutation(len(drawn)), 1):
        case, pattern = drawn[index]
        text = worded(rng, f"{{greeting}} {pattern} {{ending}}", corpus.slots).strip()
        tagged.append((Item(f"message-{number:02}", media="text", data={"text": text}), [_tag(case)]))
    labels = [Label(case.intent, type=ShapeType.TAG) for case in corpus.plain]
    guidelines = (files(__package__) / "support_guidelines.md").read_bytes()
    return Source(Gold.of(tagged, labels), documents={"guidelines.md": guidelines})


def numbered_rules(guidelines: str) -> dict[int, str]:
    """The rules of the guidelines by number, as plain text.

    >>> numbered_rules("1. **A new card** is `billing`,\\n   always.\\n2. Else not.")
    {1: 'A new card is “billing”, always.', 2: 'Else not.'}
    """
    plain = re.sub(r"`(.*?)`", r"“\1”", guidelines.replace("**", ""))
    rules = re.findall(r"^(\d+)\. (.*(?:\n .*)*)", plain, re.MULTILINE)
    return {int(number): " ".join(words.split()) for number, words in rules}


def _dealt(rng: np.random.Generator, cases: Sequence[_Case], count: int) -> list[tuple[_Case, str]]:
    """Patterns taken from each case in turn, so that the cases come about equally often."""
    shuffled = [cases[index] for index in rng.permutation(len(cases))]
    piles = [[(case, case.messages[i]) for i in rng.permutation(len(case.messages))] for case in shuffled]
    dealt = [card for turn in zip_longest(*piles) for card in turn if card]
    if count > len(dealt):
        raise InputError(f"{count} such messages would repeat", f"Ask for {len(dealt)} at most.")
    return dealt[:count]


def _tag(case: _Case) -> Shape:
    if not case.rule:
        return Shape.tag(case.intent)
    return Shape.tag(case.intent, attributes={MISTAKEN_FOR: case.mistaken_for, "rule": case.rule})
