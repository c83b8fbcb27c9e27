"""Synthetic telephone calls, whose gold is the timing that they were made to."""

from goldseed.synth.audio.telephone import calls

__all__ = ["calls"]
