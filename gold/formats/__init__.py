"""Annotation files: each format is read into, and written from, the one frame of `goldseed.gold`."""

from goldseed.gold.formats.core.exclusions import cut_out
from goldseed.gold.formats.reading import detect, loads, read
from goldseed.gold.formats.registry import FORMATS
from goldseed.gold.formats.writing import dumps, file_names, write

__all__ = ["FORMATS", "cut_out", "detect", "dumps", "file_names", "loads", "read", "write"]
