"""Passages of contracts between imaginary companies, with their entities and relations."""

from __future__ import annotations

import re
from functools import partial

import numpy as np

from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Record, Relation, Shape, Shapes, ShapeType
from goldseed.gold.source import Source
from goldseed.synth.texts.phrases import corpus_in, unlike, worded

ENTITIES = ("PARTY", "DATE", "AMOUNT", "JURISDICTION")
GOVERNS = "governs"

_SPAN = re.compile(r"<(\w+):([^>]*)>")


class _Corpus(Record, frozen=True):
    passages: tuple[str, ...]
    slots: dict[str, tuple[str, ...]]


def contract_passages(rng: np.random.Generator, count: int) -> Source:
    """Passages, no two alike, with a span for each of ENTITIES. A jurisdiction GOVERNS the parties by it."""
    corpus = corpus_in("contracts", _Corpus)
    draw = partial(worded, rng, "{passage}", corpus.slots | {"passage": corpus.passages})
    seen: set[str] = set()
    passages = [_passage(f"contract-{number:03}", unlike(seen, draw)) for number in range(1, count + 1)]
    return Source(Gold.of(passages, [Label(name, type=ShapeType.TEXT_SPAN) for name in ENTITIES]))


def _passage(name: str, marked: str) -> tuple[Item, list[Shape]]:
    starts = ((len(_plain(marked[: mark.start()])), mark[1], mark[2]) for mark in _SPAN.finditer(marked))
    spans = Shapes(Shape.span(ShapeType.TEXT_SPAN, at, at + len(words), label) for at, label, words in starts)
    spans = spans.identified(name)
    governed = tuple(Relation(party.id, GOVERNS) for party in spans.labelled("PARTY"))
    linked = [span.but(relations=governed) if span.label == "JURISDICTION" else span for span in spans]
    return Item(name, media="text", data={"text": _plain(marked)}), linked


def _plain(marked: str) -> str:
    return _SPAN.sub(r"\2", marked)
