"""CVAT's "Segmentation mask" export: class colours in labelmap.txt, and PNGs of classes and objects."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import rasters
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.rasters import Raster
from goldseed.gold.formats.core.text import lines
from goldseed.gold.items import Item
from goldseed.gold.labels import Label

_UNPAINTED = Label("background", "#000000")


def _labels(document: Document, collector: ShapeCollector) -> Iterator[Label]:
    for number, line in enumerate(lines(document.text), 1):
        collector.place = f"line {number}"
        if line.strip() and not line.startswith("#"):
            name, color, _, _ = line.rsplit(":", 3)
            red, green, blue = bytes(int(part) for part in color.split(","))
            yield Label(name, f"#{red:02x}{green:02x}{blue:02x}")


def _colors(content: bytes) -> Raster:
    return rasters.packed_colors(rasters.png_pixels(content, "RGB")[0])


def _read(document: Document, collector: ShapeCollector) -> None:
    collector.labels = [label for label in _labels(document, collector) if label != _UNPAINTED]
    if len({label.color for label in collector.labels}) < len(collector.labels):
        raise InputError("two classes have the same colour", "Give each its own, and export again.")
    top, every = posixpath.dirname(document.name), set(document.folder.names())
    by_class, by_object = (posixpath.join(top, f"Segmentation{kind}", "") for kind in ("Class", "Object"))
    for path in sorted(every):
        if path.startswith(by_class) and path.endswith(".png"):
            collector.place, name = path, path.removeprefix(by_class)
            classes = _colors(document.folder.read(path))
            objects = _colors(document.folder.read(by_object + name)) if by_object + name in every else None
            if objects is not None and objects.shape != classes.shape:
                raise ValueError(f"its size differs from that of {by_object + name}")
            collector.start(Item(name, classes.shape[1], classes.shape[0]))
            _read_image(classes, objects, collector)


def _read_image(classes: Raster, objects: Raster | None, collector: ShapeCollector) -> None:
    """A class's pixels are split by their objects or, with no picture of those, into connected pieces."""
    unclaimed = np.count_nonzero(classes)
    for label in collector.labels:
        color = int(label.color[1:], 16)
        if not (mask := classes == color).any():
            continue
        unclaimed -= np.count_nonzero(mask) if color else 0
        numbered = rasters.pieces(mask) if objects is None else np.where(mask, objects + 1, 0)
        for _, outline in rasters.outlines(numbered):
            collector.mask(outline, label.name)
    if unclaimed:
        collector.note("pixels of colours that labelmap.txt does not list were left out")


def _recognises(document: Document) -> bool:
    return posixpath.basename(document.name) == "labelmap.txt"


FORMAT = Format("segmentation-mask", "CVAT's Segmentation mask", ".zip", _recognises, _read)
