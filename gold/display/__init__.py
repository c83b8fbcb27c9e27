"""Pictures and HTML of shapes and gold, for notebooks, previews and reports."""

from goldseed.gold.display.markup import Html, gallery, joined, judged, swatch, table, tag
from goldseed.gold.display.shapes import QUALITY, ground, show, side_for, written_out

__all__ = [
    "QUALITY", "Html", "gallery", "ground", "joined", "judged", "show", "side_for", "swatch", "table", "tag",
    "written_out",
]  # fmt: skip
