"""Checks of what a solver drew on pictures: boxes, outlines, masks and poses."""
