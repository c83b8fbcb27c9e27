"""How much a file may ask of us. Each limit lies well above real use, and is checked before the work.

The XML parser has its own: 256 levels, and 10 MB in one text or attribute.
"""

from __future__ import annotations

from goldseed.gold.errors import InputError

FILE_BYTES = 512 << 20
"""An annotation file, or all those in one archive once they are unpacked."""
QUPATH_BYTES = 2 << 30
"""A .qpdata file on disk, which may hold a whole slide's cells."""
ANSWER_BYTES = 32 << 20
TABLE_LINES = 500_000
TABLE_CELLS = 5_000_000
EXPANSION = 200
"""How many times its own size an archive may unpack to, once that passes `FREE_EXPANSION_BYTES`."""
FREE_EXPANSION_BYTES = 32 << 20
ARCHIVE_MEMBERS = 200_000
NESTING = 64
"""Levels of an answer in JSON. The parsers of annotation files stop by themselves, at some hundreds."""
VERTICES = 1_000_000
"""In one shape."""
COORDINATE = 1e9
CROSSINGS = 10_000
"""Self-crossings in one file, beyond the `FREE_CROSSINGS` that any freehand outline may have."""
FREE_CROSSINGS = 20
TANGLED_VERTICES = 250_000
WINDING = 5000
"""How many times as long as its box's diagonal an outline may be."""
NEAR_EDGES = 200_000
"""Pairs of edges whose boxes meet, in one outline that needs repair."""
MASK_PIXELS = 150_000_000
"""In the box around one mask."""
PNG_MASK_PIXELS = 75_000_000
MASK_STRETCHES = 100_000
"""Unbroken stretches of pixels along the rows of one mask."""
RASTER_STRETCHES = 5_000_000
"""The same, for all the objects of one label image together."""
RASTER_OBJECTS = 200_000
JOINTS = 10_000
FRAMES = 1_000_000


def check(amount: float, limit: float, what: str) -> None:
    """Refuse an amount that is over its limit."""
    if amount > limit:
        problem = f"it is over the limit of {limit:,.0f} {what}"
        raise InputError(problem, "Split it or simplify it, or check that it is the right file.")


def check_lists(json: bytes) -> None:
    """Refuse too long a list of numbers while it is still text: parsed, it takes twenty times the room."""
    step = 2 * VERTICES  # half the length of the shortest list that is too long
    at = step
    while at < len(json):
        start, stop = json.rfind(b'"', 0, at) + 1, json.find(b'"', at) % (len(json) + 1)
        check(json.count(b",", start, stop) // 2, VERTICES, "vertices, or pairs of numbers, in a shape")
        at = stop + step


def unpacked_bytes(packed: int) -> int:
    """The most that an archive of some size may unpack to."""
    return min(FILE_BYTES, max(FREE_EXPANSION_BYTES, packed * EXPANSION))
