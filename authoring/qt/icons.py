"""The icons, as SVG paths on a grid of 20 by 20."""

from __future__ import annotations

from functools import cache
from typing import Any

from qtpy.QtGui import QIcon, QPixmap

_PATHS = {
    "Move": "M5 2v14l4-3.5 2.5 5.5 2-1-2.5-5.3h5z",
    "Polygon": "M3 8l6-5 8 3-2 10-9 1z",
    "Lasso": "M6 13C0 10 3 3 11 3s9 8 1 10c-3 1-7 1-7-1s4-1 3 2-2 3-4 4",
    "Brush": "M17 3l-8 7 2 2zM8 11c-4 0-2 4-5 6 5 1 8-1 7-4z",
    "Eraser": "M3 12l8-8 6 6-7 7H8zM7 8l6 6M10 17h8",
    "Wand": "M3 17l9-9M14 2v3M14 8v3M16 6.5h3M9 6.5h1M17 3l-1 1M17 10l-1-1M11 3l1 1",
    "Split": "M9 4C1 4 1 14 6 16M13 5c6 3 4 12-3 12M12 1L7 19",
    "Points": "M4 6a2 2 0 1 0 0-.1zM12 8a2 2 0 1 0 0-.1zM6 15a2 2 0 1 0 0-.1z",
    "Box": "M3 5h14v10H3z",
    "Rotated box": "M2 11l10-8 6 7-10 8z",
    "Ellipse": "M2 10a8 5.5 0 1 0 0-.1z",
    "Polyline": "M2 16l5-10 5 7 6-9",
    "Skeleton": "M8 4a2 2 0 1 0 0-.1zM10 6v6l-4 6M10 12l4 6M4 10l6-2 6 2",
    "Ruler": "M2 7h16v6H2zM6 7v3M10 7v3M14 7v3",
    "Field": "M3 10a7 7 0 1 0 0-.1zM10 7v6M7 10h6",
    "Segment": "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M7 8c2-4 7-2 6 2s-1 4-4 3-3-3-2-5z",
    "Detect nuclei": "M2 6a3.5 3 0 1 0 0-.1zM11 7a3 4 0 1 0 0-.1zM5 14.5a4 3 0 1 0 0-.1z",
    "Review": "M2 10l3 4 6-9M12 11l6 6M18 11l-6 6",
    "shown": "M2 10c4-7 12-7 16 0-4 7-12 7-16 0zM8 10a2 2 0 1 0 0-.1z",
    "hidden": "M2 9c4 5 12 5 16 0M6 12l-1 3M10 13v3M14 12l1 3",
}
_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" width="60" height="60"><path d="{}" '
    'fill="none" stroke="{}" stroke-width="1.4" stroke-linejoin="round" stroke-linecap="round"/></svg>'
)


@cache
def icon(name: str, color: str) -> Any:
    pixmap = QPixmap()
    pixmap.loadFromData(_SVG.format(_PATHS[name], color).encode())
    return QIcon(pixmap)
