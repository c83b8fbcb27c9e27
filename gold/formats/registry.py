"""The formats that are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from goldseed.gold.errors import unknown
from goldseed.gold.formats import (
    aperio,
    asap,
    coco,
    cvat,
    cvat_backup,
    geojson,
    label_studio_tasks,
    labelme,
    mot,
    qupath,
    qupath_project,
    yolo,
)
from goldseed.gold.formats.format import Format
from goldseed.gold.items import Gold, Item

FORMATS = {
    format.name: format
    # In the order in which they are tried: our own GeoJSON is QuPath's too.
    for format in (
        geojson.FORMAT,
        qupath.FORMAT,
        asap.FORMAT,
        aperio.FORMAT,
        labelme.FORMAT,
        coco.FORMAT,
        label_studio_tasks.FORMAT,
        cvat.IMAGES,
        cvat.VIDEO,
        mot.FORMAT,
        yolo.FORMAT,
    )
}


@dataclass(frozen=True)
class PathReader:
    """Reads what is not a text file: an application's project folder, binary file or backup."""

    name: str
    recognises: Callable[[Path], bool]
    """Given any file or folder that exists. It must be quick, and must not raise."""
    reader: str
    """As `module:function`, imported when needed. It takes the path and the real images, and gives Gold
    in the frame of the whole image, which is then bound to those images like any other."""

    def read(self, path: Path, items: Sequence[Item]) -> Gold:
        gold: Gold = resolve_name(self.reader)(path, items)
        return gold


PATH_READERS: tuple[PathReader, ...] = (
    PathReader("qupath-project", qupath_project.is_project, f"{qupath_project.__name__}:read_project"),
    PathReader("qpdata", qupath_project.is_qpdata, f"{qupath_project.__name__}:read_qpdata"),
    PathReader("cvat-backup", cvat_backup.is_backup, "goldseed.gold.cvat.backup:read_gold"),
)


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return FORMATS[name]
