"""Pictures with shapes drawn over them, much as an annotation tool shows them. Each is a PNG."""

from __future__ import annotations

import io
import itertools
import math
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from goldseed.gold.geometry import Bounds, Floats
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.source import Pixels

INK = "#1b1f24"
_LINE, _DASH, _TAG_TEXT, _TAG_PADDING = 2, 7, 14, 2
_CLOSE_UP = (480, 360)
_TILE, _COLUMNS, _GAP, _CAPTION, _CAPTION_TEXT = 640, 4, 12, 34, 22


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own, so that no machine's fonts change a picture."""
    return ImageFont.load_default(size)


def png(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3)
    return stream.getvalue()


def overlaid(pixels: Pixels, shapes: Shapes, labels: Iterable[Label], *, tags: bool = True) -> bytes:
    """A whole picture with its shapes and, unless `tags` is false, their labels. Occluded ones are dashed."""
    return png(_whole(pixels, shapes, labels, tags))


def close_up(pixels: Pixels, shape: Shape, labels: Iterable[Label]) -> bytes:
    """One shape with some of its surroundings, at a fixed size."""
    x0, y0, x1, y1 = shape.geometry.bounds
    width, height = _CLOSE_UP
    fitting = max((x1 - x0) / width, (y1 - y0) / height)
    downsample = min(max(1.7 * fitting, 1 / 3), max(pixels.width / width, pixels.height / height))
    left = _centred(x0, x1, width * downsample, pixels.width)
    top = _centred(y0, y1, height * downsample, pixels.height)
    image = Image.fromarray(pixels.region(left, top, width, height, downsample))
    return png(_marked(image, Shapes([shape.shifted(-left, -top)]), labels, 1 / downsample, tags=True))


def _centred(low: float, high: float, span: float, limit: int) -> int:
    """Where a window must begin to hold a stretch in its middle, yet stay within the picture."""
    return int(max(min((low + high - span) / 2, limit - span), 0))


def contact_sheet(tiles: Mapping[str, tuple[Pixels, Shapes]], labels: Iterable[Label]) -> bytes:
    """Pictures with their shapes, in rows, each under its caption."""
    scheme = tuple(labels)
    images = {
        caption: _whole(pixels, shapes, scheme, tags=True) for caption, (pixels, shapes) in tiles.items()
    }
    width = max(image.width for image in images.values()) + _GAP
    height = max(image.height for image in images.values()) + _CAPTION + _GAP
    columns = min(_COLUMNS, len(images))
    size = columns * width + _GAP, math.ceil(len(images) / columns) * height + _GAP
    sheet = Image.new("RGB", size, "white")
    for index, (caption, image) in enumerate(images.items()):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        ImageDraw.Draw(sheet).text((left, top + _CAPTION / 2), caption, INK, font(_CAPTION_TEXT), "lm")
        sheet.paste(image, (left, top + _CAPTION))
    return png(sheet)


def _whole(pixels: Pixels, shapes: Shapes, labels: Iterable[Label], tags: bool) -> Image.Image:
    image = Image.fromarray(pixels.overview(_TILE))
    return _marked(image, shapes, labels, image.width / pixels.width, tags)


def _marked(
    image: Image.Image, shapes: Shapes, labels: Iterable[Label], scale: float, tags: bool
) -> Image.Image:
    colours = {label.name: label.rgb for label in labels}
    draw = ImageDraw.Draw(image)
    for shape in shapes:
        for ring in shapely.get_rings(shapely.get_parts(shape.geometry)):
            strokes = list(_strokes(shapely.get_coordinates(ring) * scale, dashed=shape.occluded))
            for colour, width in (("white", _LINE + 2), (colours[shape.label], _LINE)):
                for stroke in strokes:
                    draw.line(stroke.ravel().tolist(), colour, width)
    taken = list(shapely.transform(shapes.geometry, lambda xy: xy * scale))
    for shape, outline in zip(shapes if tags else (), list(taken), strict=False):
        place = _tag_place(outline.bounds, draw.textlength(shape.label, font(_TAG_TEXT)), image, taken)
        draw.rectangle(place, colours[shape.label])
        middle = (place[0] + place[2]) / 2, (place[1] + place[3]) / 2
        draw.text(middle, shape.label, _legible_on(colours[shape.label]), font(_TAG_TEXT), "mm")
        taken.append(shapely.box(*place))
    return image


def _strokes(ring: Floats, *, dashed: bool) -> Iterable[Floats]:
    for start, end in itertools.pairwise(ring):
        pieces = 2 * round(math.dist(start, end) / _DASH / 2) + 1 if dashed else 1
        yield from np.linspace(start, end, pieces + 1).reshape(-1, 2, 2)


def _tag_place(box: Bounds, length: float, image: Image.Image, taken: list[shapely.Geometry]) -> Bounds:
    """Above or below a box, wherever a tag hides least of the boxes and tags."""
    width, height = length + 4 * _TAG_PADDING, _TAG_TEXT + 2 * _TAG_PADDING
    lefts = np.clip([box[0], box[2] - width], 0, image.width - width).tolist()
    tops = np.clip([box[1] - height - _LINE, box[3] + _LINE], 0, image.height - height).tolist()
    places = [(left, top, left + width, top + height) for top in tops for left in lefts]
    return min(places, key=lambda place: shapely.area(shapely.intersection(shapely.box(*place), taken)).sum())


def _legible_on(colour: tuple[int, int, int]) -> str:
    return "black" if np.dot(colour, (0.3, 0.59, 0.11)) > 140 else "white"
