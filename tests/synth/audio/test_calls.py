import wave

import numpy as np

from goldseed.synth.audio.sounds import RATE
from goldseed.synth.audio.telephone import calls


def pitch(samples):
    """The median over short frames of the strongest period from 70 to 300 Hz."""
    frames = samples[: len(samples) // 400 * 400].reshape(-1, 400)
    echoes = np.fft.irfft(np.abs(np.fft.rfft(frames, 800)) ** 2)[:, RATE // 300 : RATE // 70]
    return RATE / np.median(echoes.argmax(axis=1) + RATE // 300)


def test_a_call_sounds_just_where_its_gold_says_and_in_two_voices(tmp_path):
    source = calls(np.random.default_rng(0), ["a.wav"])
    source.media["a.wav"].save(tmp_path / "a.wav")
    with wave.open(str(tmp_path / "a.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 2**15
    silence, pitches = samples.copy(), {"AGENT": [], "CUSTOMER": [], "HOLD_MUSIC": []}
    for turn in source.gold.all_shapes():
        during = slice(round(turn.bounds[0] * RATE), round(turn.bounds[2] * RATE))
        assert min(samples[during][: RATE // 5].std(), samples[during][-RATE // 5 :].std()) > 0.02
        pitches[turn.label].append(pitch(samples[during]))
        silence[during] = 0
    assert np.abs(silence).max() < 0.02
    assert min(pitches["AGENT"]) > 1.5 * max(pitches["CUSTOMER"])
    assert len(pitches["HOLD_MUSIC"]) == 1
