"""CVAT's "Segmentation mask" export: a colour for each class in labelmap.txt, and a PNG for each image."""

from __future__ import annotations

import io
import posixpath
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits, runs
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document, photo_size
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import lines
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType

_UNPAINTED = Label("background", "#000000")


def _recognises(document: Document) -> bool:
    return posixpath.basename(document.name) == "labelmap.txt"


def _labels(document: Document, collector: ShapeCollector) -> Iterator[Label]:
    for number, line in enumerate(lines(document.text), 1):
        collector.place = f"line {number}"
        if line.strip() and not line.startswith("#"):
            name, color, _, _ = line.rsplit(":", 3)
            red, green, blue = bytes(int(part) for part in color.split(","))
            yield Label(name, f"#{red:02x}{green:02x}{blue:02x}")


def _colors(content: bytes) -> NDArray[np.uint32]:
    """Each pixel as 0xRRGGBB."""
    from PIL import Image

    width, height = photo_size(content)
    limits.check(width * height, limits.PNG_MASK_PIXELS, "pixels in a mask")
    try:
        with Image.open(io.BytesIO(content)) as image:
            packed = np.frombuffer(image.convert("RGB").tobytes("raw", "BGRX"), "<u4")
        return np.asarray(packed.reshape(height, width) & 0xFFFFFF, np.uint32)
    except (OSError, SyntaxError) as error:
        raise ValueError(f"its image cannot be read ({error})") from error


def _read(document: Document, collector: ShapeCollector) -> None:
    """Each class on an image is one mask, whatever objects it was painted as."""
    collector.labels = [label for label in _labels(document, collector) if label != _UNPAINTED]
    if len({label.color for label in collector.labels}) < len(collector.labels):
        raise InputError("two classes have the same colour", "Give each its own, and export again.")
    folder = posixpath.join(posixpath.dirname(document.name), "SegmentationClass", "")
    for name in document.folder.names():
        if name.startswith(folder) and name.endswith(".png"):
            collector.place, colors = name, _colors(document.folder.read(name))
            collector.start(Item(name.removeprefix(folder), colors.shape[1], colors.shape[0]))
            _read_image(colors, collector)


def _read_image(colors: NDArray[np.uint32], collector: ShapeCollector) -> None:
    unclaimed = np.count_nonzero(colors)
    for label in collector.labels:
        if (mask := colors == (color := int(label.color[1:], 16))).any():
            collector.add(Shape(ShapeType.MASK, runs.from_pixels(mask, 0, 0), label.name))
            unclaimed -= np.count_nonzero(mask) if color else 0
    if unclaimed:
        collector.note("pixels of colours that labelmap.txt does not list were left out")


def _write(gold: Gold, notes: Notes) -> bytes:
    raise InputError("segmentation masks are read, but not written", "Choose coco or cvat.")


FORMAT = Format("segmentation-mask", "Segmentation mask", ".zip", _recognises, _read, _write, None)
