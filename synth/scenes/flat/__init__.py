"""Scenes that are painted in layers from outlines, which are also their gold. Lengths are pixels."""
