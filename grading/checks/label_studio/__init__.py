"""Checks of what a solver sets up or reviews in Label Studio."""
