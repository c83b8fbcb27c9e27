"""Synthetic telephone calls, whose gold is the timing that they were made to."""
