"""Pictures with shapes over them, as a JPEG and SVG paths in its own pixels."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image

from goldseed.gold.geometry import Bounds, Floats
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, SPANS, Shape, Shapes, ShapeType
from goldseed.gold.source import Pixels, Rgb

_MOST_SHAPES = 4000
"""In one layer of one figure. A browser slows down beyond that."""
_DOT = 3.0


@dataclass(frozen=True)
class Outline:
    layer: str
    path: str
    color: str
    title: str


@dataclass(frozen=True)
class Figure:
    caption: str
    image: str
    """A data URI."""
    width: int
    height: int
    outlines: tuple[Outline, ...]


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def window_round(bounds: Bounds, least: float) -> Bounds:
    """A square with some room round the bounds."""
    x0, y0, x1, y1 = bounds
    half = max(0.7 * (x1 - x0), 0.7 * (y1 - y0), least / 2)
    return (x0 + x1) / 2 - half, (y0 + y1) / 2 - half, (x0 + x1) / 2 + half, (y0 + y1) / 2 + half


@dataclass(frozen=True)
class Painter:
    labels: Sequence[Label]

    def whole(self, caption: str, pixels: Pixels, layers: Mapping[str, Shapes], longest: int) -> Figure:
        picture = pixels.overview(longest)
        return self.over(caption, picture, layers, downsample=pixels.width / picture.shape[1])

    def close_up(
        self, caption: str, pixels: Pixels, layers: Mapping[str, Shapes], window: Bounds, side: int
    ) -> Figure:
        left, top, downsample = round(window[0]), round(window[1]), (window[2] - window[0]) / side
        return self.over(
            caption, pixels.region(left, top, side, side, downsample), layers, (left, top), downsample
        )

    def over(
        self,
        caption: str,
        picture: Rgb,
        layers: Mapping[str, Shapes],
        corner: tuple[float, float] = (0, 0),
        downsample: float = 1.0,
    ) -> Figure:
        height, width = picture.shape[:2]
        view = shapely.box(*corner, corner[0] + width * downsample, corner[1] + height * downsample)
        outlines = (
            self._outline(layer, shape, corner, downsample)
            for layer, shapes in layers.items()
            for shape in shapes.take(np.flatnonzero(shapely.intersects(view, shapes.geometry))[:_MOST_SHAPES])
            if shape.type not in SPANS
        )
        jpeg = io.BytesIO()
        Image.fromarray(picture).save(jpeg, "JPEG", quality=85)
        return Figure(caption, data_uri(jpeg.getvalue(), "image/jpeg"), width, height, tuple(outlines))

    def _outline(self, layer: str, shape: Shape, corner: tuple[float, float], downsample: float) -> Outline:
        label = next((label for label in self.labels if label.name == shape.label), Label(""))
        strokes = ((stroke - corner) / downsample for stroke in _strokes(shape, label, downsample))
        path = " ".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in stroke) for stroke in strokes)
        facts = [shape.label, shape.name, *(f"{name}={value}" for name, value in shape.attributes.items())]
        facts += [f"score {shape.score:.2f}"] if shape.score is not None else []
        facts += [f"track {shape.track}"] if shape.track else []
        return Outline(layer, path, "#{:02x}{:02x}{:02x}".format(*label.rgb), ", ".join(filter(None, facts)))


def _strokes(shape: Shape, label: Label, downsample: float) -> Iterator[Floats]:
    if shape.type in AREAS:
        rings = shapely.get_rings(shapely.get_parts(shape.geometry.simplify(downsample / 4)))
        yield from map(shapely.get_coordinates, rings)
    elif shape.type is ShapeType.LINE:
        yield shape.points
    else:
        diamond = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]) * _DOT * downsample
        yield from (point + diamond for point in shape.points)
        placed = {joint.name: (joint.x, joint.y) for joint in shape.keypoints if joint.visibility}
        yield from (np.array([placed[a], placed[b]]) for a, b in label.edges if a in placed and b in placed)
