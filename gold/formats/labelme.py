"""labelme's JSON, from its 2018 layout on, and X-AnyLabeling's dialect of it. Image flags are tags.

A shape's flags are attributes.
"""

from __future__ import annotations

import base64
import io
import math
import posixpath
from typing import Any

import msgspec
import numpy as np

from goldseed.gold.formats.core import limits, runs
from goldseed.gold.formats.core.collector import ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities, rings_of, shape_place
from goldseed.gold.formats.core.folders import photo_size
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.rasters import encoded
from goldseed.gold.formats.core.text import plain_values, posix, to_json
from goldseed.gold.geometry import Floats
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType

_VERSION = "5.4.1"
"""The first layout with masks. Later releases read it."""


class _LabelmeShape(msgspec.Struct):
    points: list[tuple[float, float]]
    label: str | int | None = ""
    shape_type: str | None = None
    group_id: int | None = None
    description: str | None = None
    flags: dict[str, Any] | None = None
    mask: str | None = None
    attributes: dict[str, Any] | None = None
    score: float | None = None


class _LabelmeFile(msgspec.Struct, rename="camel"):
    shapes: list[_LabelmeShape]
    flags: dict[str, Any] | None = None
    image_path: str | None = None
    image_data: str | None = None
    image_width: int | None = None
    image_height: int | None = None


def _read(document: Document, collector: ShapeCollector) -> None:
    file = document.json(_LabelmeFile)
    width, height = file.image_width or 0, file.image_height or 0
    if not (width and height) and file.image_data:
        width, height = photo_size(base64.b64decode(file.image_data))
    collector.start(Item(_image_name(file.image_path or "", document, collector), width, height))
    for index, shape in enumerate(file.shapes):
        collector.place = f"shapes[{index}]"
        _read_shape(shape, collector)
    for flag, is_set in (file.flags or {}).items():
        collector.labels.append(Label(flag, type=ShapeType.TAG))
        if is_set is True:
            collector.add(Shape.tag(flag))


def _image_name(path: str, document: Document, collector: ShapeCollector) -> str:
    if not path or path.lower().endswith(".json"):
        return ""
    name = posix(posixpath.join(posixpath.dirname(document.name), path))
    # People rename an image and its file together, and the path inside stays as it was.
    if collector.real(name) is None and (namesake := collector.real(collector.stem)):
        collector.remark("an imagePath that matches no image gave way to the file's own name")
        return namesake.name
    return name


def _read_shape(shape: _LabelmeShape, collector: ShapeCollector) -> None:
    label, run = "" if shape.label is None else str(shape.label), [v for point in shape.points for v in point]
    attributes = plain_values((shape.flags or {}) | (shape.attributes or {}))
    fields: dict[str, Any] = {"name": shape.description or "", "group": shape.group_id, "score": shape.score}
    fields["attributes"] = attributes
    match shape.shape_type or "polygon", len(shape.points):
        case "polygon" | "quadrilateral", _:
            collector.outline(run, label, **fields)
        case "rectangle", 2:
            collector.box((run[0], run[1], run[2], run[3]), label, **fields)
        case "rectangle" | "oriented_rectangle" | "rotation", 4:
            collector.box_or_corners(run, label, 1e-3, **fields)
        case "circle", 2:
            (x, y), radius = shape.points[0], math.dist(*shape.points)
            collector.ellipse((x - radius, y - radius, x + radius, y + radius), label, **fields)
        case "line" | "linestrip", _:
            collector.line(run, label, **fields)
        case "point" | "points", _:
            collector.points(run, label, **fields)
        case "mask", 2 if shape.mask:
            check_run(run)
            collector.mask(runs.from_pixels(_pixels(shape.mask), int(run[0]), int(run[1])), label, **fields)
        case kind, count:
            collector.note(f"shapes of the type {kind!r} with {count} points were left out")


def _pixels(png: str) -> np.typing.NDArray[np.bool_]:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(base64.b64decode(png)), formats=["PNG"])
        limits.check(image.width * image.height, limits.PNG_MASK_PIXELS, "pixels in a mask")
        return np.asarray(image if len(image.getbands()) == 1 else image.convert("L")) > 0
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("its mask is not a whole PNG of a usable size") from error


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    flags = {label.name: False for label in gold.labels if label.type is ShapeType.TAG}
    rows = []
    for index, (shape, xy) in enumerate(zip(shapes, rings_of(shapes), strict=True)):
        losses: list[str] = []
        if shape.type is not ShapeType.TAG:
            rows.append(_row(shape, xy, losses))
        else:
            flags[shape.label] = True
            if shape.attributes or shape.name or shape.group is not None:
                losses.append("tags keep only their labels")
        for loss in losses:
            notes.add(loss, shape_place(item, index))
    file = {"version": _VERSION, "flags": flags, "shapes": rows, "imagePath": posixpath.basename(item.name)}
    size = {"imageData": None, "imageHeight": item.height or None, "imageWidth": item.width or None}
    return msgspec.json.format(to_json(file | size), indent=2) + b"\n"


def _row(shape: Shape, xy: Floats, losses: list[str]) -> dict[str, Any]:
    flags = {name: value for name, value in shape.attributes.items() if isinstance(value, bool)}
    if len(flags) < len(shape.attributes):
        losses.append("attributes other than true or false are left out")
    kind, points, mask = "polygon", xy.tolist(), None
    x0, y0, x1, y1 = shape.bounds
    match shape.type:
        case ShapeType.BOX:
            kind, points = "rectangle", [[x0, y0], [x1, y1]]
        case ShapeType.ELLIPSE if math.isclose(x1 - x0, y1 - y0):
            kind, points = "circle", [[(x0 + x1) / 2, (y0 + y1) / 2], [x1, (y0 + y1) / 2]]
        case ShapeType.ELLIPSE:
            losses.append("ellipses that are not circles become polygons")
        case ShapeType.LINE:
            kind = "line" if len(xy) == 2 else "linestrip"
        case ShapeType.POINT:
            kind = "point"
        case ShapeType.MASK:
            pixels, left, top = runs.pixels(shape.geometry)
            last = [left + pixels.shape[1] - 1.0, top + pixels.shape[0] - 1.0]
            kind, points = "mask", [[float(left), float(top)], last]
            mask = base64.b64encode(encoded(pixels.astype(np.uint8))).decode()
    row = {"label": shape.label, "points": points, "group_id": shape.group, "description": shape.name}
    return row | {"shape_type": kind, "flags": flags, "mask": mask}


FORMAT = Format(
    "labelme",
    "labelme JSON",
    ".json",
    lambda document: {"shapes", "imagePath"} <= document.keys or {"shapes", "imageData"} <= document.keys,
    _read,
    _write,
    Capabilities(
        frozenset(ShapeType) - {ShapeType.SKELETON, ShapeType.TEXT_SPAN, ShapeType.AUDIO_SPAN},
        frozenset({"name", "group", "attributes"}),
    ),
    one_image=True,
)
