"""A voice and a tune, as samples from -1 to 1. The voice has the sounds and lilt of speech, but no words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from goldseed.gold.geometry import Floats

RATE = 8000
"""Samples a second, as on a telephone line."""

_VOWELS = np.array([
    (730, 1090, 2440), (530, 1840, 2480), (290, 2250, 2900), (570, 840, 2410),
    (320, 900, 2240), (500, 1400, 2500),
])  # fmt: skip
"""The three formants, in hertz, of ah, eh, ee, aw, oo and uh."""
_BANDWIDTHS, _STRENGTHS = (90, 120, 170), (1.0, 0.55, 0.3)
_SYLLABLE_SECONDS = 0.2
_CHORDS = ((0, 4, 7, 12), (-3, 0, 4, 9), (-7, -3, 0, 5), (-5, -1, 2, 7))
"""In semitones from the key's note."""
_NOTE_SECONDS, _FADE_SECONDS = 0.25, 0.02


class Voice(NamedTuple):
    pitch: float
    """In hertz."""
    brightness: float
    """Scales the formants, as a shorter throat does."""


def speech(rng: np.random.Generator, voice: Voice, seconds: float) -> Floats:
    """Syllables without a pause: the harmonics of a falling pitch, shaped by vowels that glide."""
    time = np.arange(round(seconds * RATE)) / RATE
    count = max(2, round(seconds / _SYLLABLE_SECONDS))
    edges = np.cumsum([0, *rng.uniform(0.6, 1.5, count)])
    place = np.interp(time, edges * seconds / edges[-1], np.arange(count + 1))

    def glide(values: Floats) -> Floats:
        return np.asarray(np.interp(place, np.arange(count) + 0.5, values))

    pitch = voice.pitch * glide(rng.lognormal(0, 0.07, count) * np.linspace(1.1, 0.88, count))
    vowels = voice.brightness * _VOWELS[rng.integers(len(_VOWELS), size=count)]
    formants = [glide(formant) for formant in vowels.T]
    phase, voiced = 2 * np.pi * np.cumsum(pitch) / RATE, np.zeros_like(time)
    for harmonic in range(1, int(RATE / 2 / pitch.max())):
        peaks = zip(formants, _BANDWIDTHS, _STRENGTHS, strict=True)
        gain = sum(strength / (1 + ((harmonic * pitch - at) / width) ** 2) for at, width, strength in peaks)
        voiced += (gain + 0.25 / harmonic**2) * np.sin(harmonic * phase)
    openness = np.abs(np.sin(np.pi * place)) ** 0.7
    hiss = np.diff(rng.normal(0, 0.12, len(time) + 1)) * (1 - openness) ** 2 * glide(rng.random(count))
    return _levelled(voiced * (0.15 + 0.85 * openness) * glide(rng.uniform(0.6, 1, count)) + hiss, 0.8)


def hold_music(rng: np.random.Generator, seconds: float) -> Floats:
    """Chiming arpeggios over a held bass."""
    time, key = np.arange(round(seconds * RATE)) / RATE, rng.uniform(390, 520)
    beat, since = (time // _NOTE_SECONDS).astype(int), time % _NOTE_SECONDS
    chords = np.array(_CHORDS)[beat // 4 % len(_CHORDS)]
    melody, bass = (
        2 * np.pi * np.cumsum(key * 2 ** (semitones / 12)) / RATE
        for semitones in (chords[np.arange(len(time)), beat % 4], chords[:, 0] - 12)
    )
    chime = (np.sin(melody) + 0.3 * np.sin(2 * melody)) * np.exp(-7 * since) * np.minimum(since / 0.005, 1)
    return _levelled(chime + 0.6 * np.sin(bass), 0.45)


def _levelled(samples: Floats, peak: float) -> Floats:
    """At a set loudness, and faded at both ends so as not to click."""
    index = np.arange(len(samples))
    fade = np.minimum(np.minimum(index, index[::-1]) / (_FADE_SECONDS * RATE), 1)
    return np.asarray(samples * fade * peak / np.abs(samples).max())
