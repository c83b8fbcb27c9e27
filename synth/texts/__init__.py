"""Generated texts, each with the gold that its guidelines give it."""

from goldseed.synth.texts.support import MISTAKEN_FOR, support_messages

__all__ = ["MISTAKEN_FOR", "support_messages"]
