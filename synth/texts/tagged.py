"""Shop reviews and forum comments, each tagged with the label that its guidelines give it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np

from goldseed.gold.errors import unknown
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Record, Shape, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.texts.phrases import corpus_in, unlike, worded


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
    corpus = corpus_in(f"{noun}s", _Corpus)
    if strangers := [label for label in counts if label not in corpus.labels]:
        raise unknown(f"label for a {noun}", strangers[0], corpus.labels)
    seen: set[str] = set()
    tagged, dealt = [], rng.permutation(np.repeat(list(counts), list(counts.values()))).tolist()
    for number, label in enumerate(dealt, 1):
        text = unlike(seen, partial(worded, rng, "{text}", corpus.slots | {"text": corpus.labels[label]}))
        tagged.append((Item(f"{noun}-{number:03}", media="text", data={"text": text}), [Shape.tag(label)]))
    labels = [Label(name, type=ShapeType.TAG) for name in counts]
    return Source(Gold.of(tagged, labels), documents={"guidelines.md": corpus.guidelines.encode()})
