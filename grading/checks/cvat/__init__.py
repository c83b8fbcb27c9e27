"""Checks of what a solver set up, reviewed or exported in CVAT."""
