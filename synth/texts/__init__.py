"""Generated texts, each with the gold that its guidelines give it."""

from goldseed.synth.texts.contracts import contract_passages
from goldseed.synth.texts.support import MISTAKEN_FOR, support_messages
from goldseed.synth.texts.tagged import comments, reviews

__all__ = ["MISTAKEN_FOR", "comments", "contract_passages", "reviews", "support_messages"]
