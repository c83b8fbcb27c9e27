"""Generated texts, each with the gold that its guidelines give it."""
