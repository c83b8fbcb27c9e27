"""What a .qpdata file holds, in QuPath's own terms and frame."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.settings.qupath import ImageType, Stains, Step
from goldseed.gold.shapes import Record

ObjectKind: TypeAlias = Literal["annotation", "detection", "cell", "tile", "core"]
RoiKind: TypeAlias = Literal["Rectangle", "Ellipse", "Line", "Polygon", "Polyline", "Points", "Geometry"]

ID_KEY = "Object ID"
CASE_KEY = "Case ID"
CORNERED = ("Rectangle", "Ellipse", "Line")
"""The kinds of ROI that two points define."""


class Roi(Record, frozen=True):
    kind: RoiKind
    outline: Floats | Geometry
    """A shapely geometry for the kind Geometry. Otherwise (n, 2) points: corners, ends or an open ring."""
    plane: tuple[int, int, int] = (-1, 0, 0)
    """Channel, depth and time."""


class PathObject(Record, frozen=True):
    kind: ObjectKind
    id: str
    roi: Roi
    label: str = ""
    """A derived class is spelled `Tumor: Positive`."""
    name: str = ""
    locked: bool = False
    metadata: dict[str, str] = {}
    measurements: dict[str, float] = {}
    children: tuple[PathObject, ...] = ()
    nucleus: Roi | None = None
    missing: bool = False
    color: int | None = None
    """Signed ARGB, where it has a colour other than its class's."""


class Grid(Record, frozen=True):
    columns: int
    rows: int
    cores: tuple[str, ...]
    """Ids, row by row."""


class ImageData(Record, frozen=True):
    type: ImageType = "UNSET"
    stains: Stains | None = None
    workflow: tuple[Step, ...] = ()
    objects: tuple[PathObject, ...] = ()
    """The children of the hierarchy's root."""
    grid: Grid | None = None
    colors: dict[str, int] = {}
    """Each class's colour, as signed ARGB."""
    server: str = "{}"
    """JSON that says where the image is and how to open it."""

    def walk(self) -> Iterator[tuple[PathObject, str]]:
        """Every object with its parent's id, which is empty under the root. Parents come first."""
        waiting = [(member, "") for member in reversed(self.objects)]
        while waiting:
            member, parent = waiting.pop()
            yield member, parent
            waiting += [(child, member.id) for child in reversed(member.children)]


def argb(rgb: tuple[int, int, int]) -> int:
    """A colour as Java holds it.

    >>> argb((200, 0, 0)), hex_color(-3670016)
    (-3670016, '#c80000')
    """
    return int.from_bytes(bytes((255, *rgb)), signed=True)


def hex_color(argb: int) -> str:
    return f"#{argb & 0xFFFFFF:06x}"
