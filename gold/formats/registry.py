"""The formats that are known."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from goldseed.gold.errors import unknown
from goldseed.gold.formats import asap, dota, geojson, imagej, labelbox, labelme, mot, via, voc, yolo
from goldseed.gold.formats.aperio import writing as aperio
from goldseed.gold.formats.coco import writing as coco
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.folders import Folder
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.cvat import class_masks
from goldseed.gold.formats.cvat import xml_writing as cvat
from goldseed.gold.formats.label_images import writing as label_images
from goldseed.gold.formats.label_studio import tasks as label_studio
from goldseed.gold.formats.qupath import geojson as qupath
from goldseed.gold.formats.tables import napari
from goldseed.gold.formats.tables import writing as table

TEXT = (
    class_masks.FORMAT,
    geojson.FORMAT,
    qupath.FORMAT,
    asap.FORMAT,
    aperio.FORMAT,
    voc.FORMAT,
    labelme.FORMAT,
    coco.FORMAT,
    labelbox.FORMAT,
    label_studio.FORMAT,
    via.FORMAT,
    cvat.IMAGES,
    cvat.VIDEO,
    dota.FORMAT,
    mot.FORMAT,
    yolo.FORMAT,
    napari.FORMAT,
    table.FORMAT,
)
"""In the order in which they are tried: our own GeoJSON is QuPath's too."""
BINARY = (label_images.FORMAT, imagej.FORMAT)

FORMATS = {
    format.name: format
    for format in (*TEXT, label_images.INSTANCES, label_images.CLASSES)
    if format.is_written
}
"""The formats that are written as well as read, by name."""


@dataclass(frozen=True)
class Native:
    """An application's own storage: a project, a binary file or a backup. It is read, but not written."""

    name: str
    title: str
    reader: str
    """As `module:function`, imported when needed. It gives Gold in the frame of the whole image."""

    def read(self, folder: Folder, name: str, collector: ShapeCollector) -> None:
        """`name` is the file that marks it."""
        reader = resolve_name(self.reader)
        collector.add_gold(reader(folder, name, collector.catalogue.items, collector.options))


QUPATH_PROJECT = Native(
    "qupath-project", "a QuPath project", "goldseed.gold.formats.qupath.as_gold:read_project"
)
QPDATA = Native("qpdata", "QuPath data", "goldseed.gold.formats.qupath.as_gold:read_qpdata")
CVAT_BACKUP = Native("cvat-backup", "a CVAT backup", "goldseed.gold.formats.cvat.backup:read_gold")


def natives_among(names: Sequence[str]) -> dict[str, Native]:
    """By the file that marks it: the one project or backup that some files make up, or their .qpdata files.

    A project must lie at the top, though that may be inside enclosing folders.
    """
    top = posixpath.join(posixpath.commonpath([posixpath.dirname(name) for name in names] or [""]), "")
    own = {name.removeprefix(top) for name in names}
    if indexes := sorted(name for name in own if re.fullmatch(r"(?i)[^/]+\.qpproj", name)):
        return {top + max(indexes, key=lambda name: name == "project.qpproj"): QUPATH_PROJECT}
    if {"project.json", "task_0/task.json"} <= own:
        return {top + "project.json": CVAT_BACKUP}
    if {"task.json", "annotations.json"} <= own and any(name.startswith("data/") for name in own):
        return {top + "task.json": CVAT_BACKUP}
    if any(name.lower().endswith(".qpproj") for name in names):
        return {}
    return {name: QPDATA for name in names if name.lower().endswith(".qpdata")}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return FORMATS[name]
