"""Checks of what is counted, measured and set up on a slide."""
