"""Shop reviews and forum comments, each tagged with the label that its guidelines give it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from importlib.resources import files

import msgspec
import numpy as np

from goldseed.gold.errors import unknown
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Record, Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.texts.phrases import unlike, worded


class _Corpus(Record, frozen=True):
    guidelines: str
    slots: dict[str, tuple[str, ...]]
    labels: dict[str, tuple[str, ...]]


def reviews(rng: np.random.Generator, counts: Mapping[str, int]) -> Source:
    """So many "positive", "neutral" and "negative" reviews, no two alike, with `guidelines.md`."""
    return _tagged(rng, "review", counts)


def comments(rng: np.random.Generator, counts: Mapping[str, int]) -> Source:
    """So many "toxic", "insult", "threat" and "none" comments, no two alike, with `guidelines.md`."""
    return _tagged(rng, "comment", counts)


def _tagged(rng: np.random.Generator, noun: str, counts: Mapping[str, int]) -> Source:
    corpus = msgspec.toml.decode((files(__package__) / f"{noun}s.toml").read_bytes(), type=_Corpus)
    for label in counts.keys() - corpus.labels.keys():
        raise unknown(f"label for a {noun}", label, corpus.labels)
    seen: set[str] = set()
    sheets = []
    for number, label in enumerate(
        rng.permutation(np.repeat(list(counts), list(counts.values()))).tolist(), 1
    ):
        text = unlike(seen, partial(worded, rng, "{text}", corpus.slots | {"text": corpus.labels[label]}))
        sheets.append((Item(f"{noun}-{number:03}", media="text", data={"text": text}), [Shape.tag(label)]))
    labels = [Label(name, type=ShapeType.TAG) for name in counts]
    return Source(Gold.of(sheets, labels), documents={"guidelines.md": corpus.guidelines.encode()})
