"""Writing label images: a number for each object, or for each class with their names in classes.txt."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import shapely

from goldseed.gold import masks
from goldseed.gold.formats.core import limits, rows, runs
from goldseed.gold.formats.core.fitting import Capabilities, shape_place, unsized
from goldseed.gold.formats.core.format import Format, stems
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.core.rasters import Raster, encoded, pieces
from goldseed.gold.formats.label_images.reading import read, recognises
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import class_names
from goldseed.gold.shapes import Shapes, ShapeType

_Painter = Callable[[Gold, Item, Notes], Raster]


def _painted(item: Item, shapes: Shapes, numbers: Iterable[int], dtype: type, notes: Notes) -> Raster:
    if not (item.width and item.height):
        raise unsized(item)
    limits.check(item.width * item.height, limits.PNG_MASK_PIXELS, "pixels in a mask")
    raster: Raster = np.zeros((item.height, item.width), dtype)
    for index, (shape, number) in enumerate(zip(shapes, numbers, strict=True)):
        place = shape_place(item, index)
        if runs.overhangs(shape.geometry, item.width, item.height):
            notes.add("masks are cut at the image's edge", place)
        left, top, width, height = masks.pixel_bounds(shape.geometry)
        right, bottom, left, top = max(0, left + width), max(0, top + height), max(0, left), max(0, top)
        window = raster[top:bottom, left:right]
        covered = masks.rasterise(shape.geometry, left, top, window.shape[1], window.shape[0])
        if not covered.any():
            notes.add("shapes that cover no pixel's centre are left out", place)
        if window[covered].any():
            notes.add("where shapes overlap, the later one takes the pixels", place)
        window[covered] = number
    return raster


def _instances(gold: Gold, item: Item, notes: Notes) -> Raster:
    shapes = gold.shapes[item.name]
    if any(shapes.labels):
        notes.add("labels are left out", item.name)
    dtype = np.uint16 if len(shapes) < 2**16 else np.uint32
    return _painted(item, shapes, range(1, len(shapes) + 1), dtype, notes)


def _classes(gold: Gold, item: Item, notes: Notes) -> Raster:
    shapes, names = gold.shapes[item.name], class_names(gold.labels, gold.all_shapes())
    limits.check(len(names), 254, "classes in a label image")
    numbers = [names.index(shape.label) + 1 for shape in shapes]
    raster = _painted(item, shapes, numbers, np.uint8, notes)
    found = sum(int(pieces(raster == number).max()) for number in set(numbers))
    if found != len(shapes) or _any_in_pieces(shapes):
        notes.add("shapes of one class that touch become one, and separate parts become several", item.name)
    return raster


def _any_in_pieces(shapes: Shapes) -> bool:
    # Growing by less than a pixel joins the parts that meet at a corner.
    grown = shapely.buffer(shapes.geometry, 0.25, quad_segs=1)
    return bool((shapely.get_num_geometries(grown) > 1).any())


def _png(raster: Raster) -> bytes:
    limits.check(int(raster.max()), 2**16 - 1, "objects in a PNG; a TIFF holds more")
    return encoded(raster)


def _tiff(raster: Raster) -> bytes:
    import tifffile

    stream = io.BytesIO()
    tifffile.imwrite(stream, raster, compression="zlib", photometric="minisblack")
    return stream.getvalue()


def _write(paint: _Painter, encode: Callable[[Raster], bytes], gold: Gold, notes: Notes) -> bytes:
    if paint is _classes and gold.labels:
        notes.add("a lone file has only the numbers of its classes; a folder or a zip has their names too")
    return encode(paint(gold, gold.items[0], notes))


def _layout(paint: _Painter, suffix: str, gold: Gold, notes: Notes) -> dict[str, bytes]:
    names = stems(gold.items)
    files = {names[item.name] + suffix: _png(paint(gold, item, notes)) for item in gold.items}
    if paint is _classes:
        listed = [name or UNLABELLED for name in class_names(gold.labels, gold.all_shapes())]
        files["classes.txt"] = rows.write_names(["background", *listed])
    return files


def _format(name: str, paint: _Painter, suffix: str) -> Format:
    as_tiff = partial(_write, paint, _tiff)
    return Format(
        name,
        "a label image",
        suffix,
        recognises,
        read,
        partial(_write, paint, _png),
        Capabilities(frozenset({ShapeType.MASK})),
        one_image=True,
        layout=partial(_layout, paint, suffix),
        by_ending={".tif": as_tiff, ".tiff": as_tiff},
    )


INSTANCES = _format("instance-mask", _instances, "_masks.png")
CLASSES = _format("class-mask", _classes, "_classes.png")
FORMAT = Format("label-image", "a label image", ".png", recognises, read)
