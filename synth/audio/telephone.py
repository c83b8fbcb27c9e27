"""Calls to a help line: an agent and a customer take turns, and the customer is once put on hold."""

from __future__ import annotations

import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from goldseed.gold.geometry import Floats
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Media, Progress, Source, silent
from goldseed.synth.audio.sounds import RATE, Voice, hold_music, speech

AGENT, CUSTOMER, HOLD_MUSIC = "AGENT", "CUSTOMER", "HOLD_MUSIC"


@dataclass(frozen=True)
class Call(Media):
    """Synthesised whenever it is needed, and always the same."""

    turns: Sequence[Shape]
    seed: int

    def samples(self) -> Floats:
        rng = np.random.default_rng(self.seed)
        voices = {AGENT: Voice(rng.uniform(200, 235), 1.15), CUSTOMER: Voice(rng.uniform(95, 120), 0.95)}
        line = rng.normal(0, 0.003, round((self.turns[-1].bounds[2] + 1) * RATE))
        for turn in self.turns:
            start, _, end, _ = turn.bounds
            voice = voices.get(turn.label)
            sound = speech(rng, voice, end - start) if voice else hold_music(rng, end - start)
            line[round(start * RATE) :][: len(sound)] += sound
        return line

    def save(self, path: Path, progress: Progress = silent) -> None:
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((self.samples() * np.iinfo(np.int16).max).astype(np.int16).tobytes())


def calls(rng: np.random.Generator, names: Sequence[str]) -> Source:
    """A WAV file of about 40 seconds for each name, with ten spans. The agent has the higher voice."""
    media = {name: Call(tuple(_turns(rng)), int(rng.integers(1 << 32))) for name in names}
    labels = [Label(name, type=ShapeType.AUDIO_SPAN) for name in (AGENT, CUSTOMER, HOLD_MUSIC)]
    spans = ((Item(name, media="audio"), call.turns) for name, call in media.items())
    return Source(Gold.of(spans, labels, "generated"), media)


def _turns(rng: np.random.Generator) -> Iterator[Shape]:
    before = int(rng.integers(1, 3))
    exchange, end = [AGENT, CUSTOMER], 0.3
    for label in (*exchange * before, AGENT, HOLD_MUSIC, *exchange * (4 - before)):
        start = round(end + rng.uniform(0.5, 0.9), 1)
        end = round(start + (rng.uniform(5, 7) if label == HOLD_MUSIC else rng.uniform(1.8, 4.2)), 1)
        yield Shape.span(ShapeType.AUDIO_SPAN, start, end, label)
