"""Pictures with shapes over them: SVG that holds its own JPEG, for pages and notebooks alike."""

from __future__ import annotations

import base64
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from goldseed.gold.formats.core.rasters import encoded
from goldseed.gold.geometry import Bounds, Floats, Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, SPANS, Shape, Shapes, ShapeType
from goldseed.gold.source import Pixels, Progress, Rgb, silent

Layers = Mapping[str, Shapes]
"""Shapes by the name of the pen that draws them, lowest first."""

_MOST_SHAPES = 4000
"""In one layer of one figure. A browser slows down beyond that."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Pen:
    color: str = ""
    """By default, that of each shape's label."""
    width: float = 2
    dash: str = "none"
    shade: float = 0.0
    """The opacity of an area's filling."""
    named: bool = False
    """Whether each shape's name is written beside it."""
    dot: float = 4.0
    """From a single point to the corners of its mark, in the figure's pixels."""


@dataclass(frozen=True)
class Figure:
    caption: str
    width: int
    height: int
    svg: str
    """Safe to put into a page as it is."""


@dataclass(frozen=True)
class Backdrop(Pixels):
    """Stands in for an image that is not at hand."""

    width: int
    height: int

    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        return np.full((height, width, 3), (48, 54, 61), dtype=np.uint8)

    def save(self, path: Path, progress: Progress = silent) -> None:
        Still(self.region(0, 0, self.width, self.height)).save(path)

    @classmethod
    def behind(cls, shapes: Shapes) -> Backdrop:
        """One that is large enough for some shapes."""
        *_, right, bottom = shapes.bounds or (0, 0, 0, 0)
        return cls(max(math.ceil(1.05 * right), 16), max(math.ceil(1.05 * bottom), 16))


class Still(Pixels):
    """A picture in memory, such as a video's frame."""

    def __init__(self, picture: Rgb) -> None:
        self._image = Image.fromarray(picture)
        self.width, self.height = self._image.size

    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        window = left, top, left + width * downsample, top + height * downsample
        extent, method = Image.Transform.EXTENT, Image.Resampling.BICUBIC
        return np.asarray(self._image.transform((width, height), extent, window, method, fillcolor="white"))

    def save(self, path: Path, progress: Progress = silent) -> None:
        self._image.save(path)


def as_text(text: object) -> str:
    """Anything, as the text of an element or an attribute in HTML or XML."""
    return escape(_NOT_XML.sub("\ufffd", str(text)))


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def described(shape: Shape) -> str:
    """A shape's label and whatever else an application would show of it."""
    facts = [shape.label, shape.name, *(f"{name}={value}" for name, value in shape.attributes.items())]
    facts += ["occluded"] * shape.occluded
    facts += [f"score {shape.score:.2f}"] if shape.score is not None else []
    facts += [f"track {shape.track}"] if shape.track else []
    return ", ".join(filter(None, facts))


def window_round(bounds: Bounds, least: float, within: Pixels | None = None) -> Bounds:
    """A square with some room round the bounds, moved and shrunk to stay on an image.

    >>> window_round((0, 0, 10, 10), 40, Backdrop(100, 100))
    (0.0, 0.0, 40.0, 40.0)
    """
    corners = np.reshape(bounds, (2, 2))
    side = max(1.4 * float(np.ptp(corners, axis=0).max()), least)
    corner = corners.mean(axis=0) - side / 2
    if within:
        side = min(side, max(within.width, within.height))
        room = np.array([within.width, within.height]) - side
        corner = np.where(room < 0, room / 2, np.clip(corners.mean(axis=0) - side / 2, 0, room))
    left, top = corner.tolist()
    return left, top, left + side, top + side


@dataclass(frozen=True)
class Painter:
    labels: Sequence[Label]
    pens: Mapping[str, Pen]
    quality: int = 82

    def whole(self, caption: str, pixels: Pixels, layers: Layers, longest: int) -> Figure:
        picture = pixels.overview(longest)
        return self.over(caption, picture, layers, downsample=pixels.width / picture.shape[1])

    def close_up(self, caption: str, pixels: Pixels, layers: Layers, window: Bounds, side: int) -> Figure:
        """`side` is the length of the figure's longer side."""
        left, top, extent = round(window[0]), round(window[1]), np.subtract(window[2:], window[:2])
        downsample = float(extent.max()) / side
        width, height = (max(1, round(length / downsample)) for length in extent)
        picture = pixels.region(left, top, width, height, downsample)
        return self.over(caption, picture, layers, (left, top), downsample)

    def over(
        self,
        caption: str,
        picture: Rgb,
        layers: Layers,
        corner: tuple[float, float] = (0, 0),
        downsample: float = 1.0,
    ) -> Figure:
        height, width = picture.shape[:2]
        view = _View(corner, downsample, width, height)
        jpeg = encoded(picture, "JPEG", quality=self.quality, optimize=True)
        drawn = "".join(tag for layer, shapes in layers.items() for tag in self._drawn(layer, shapes, view))
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
            f'aria-label="{as_text(caption)}"><image width="{width}" height="{height}" '
            f'href="{data_uri(jpeg, "image/jpeg")}"/><g stroke-linejoin="round" '
            f'fill-rule="evenodd" style="filter: drop-shadow(0 0 1px #000)">{drawn}</g></svg>'
        )
        return Figure(caption, width, height, svg)

    def _drawn(self, layer: str, shapes: Shapes, view: _View) -> Iterator[str]:
        pen, labels = self.pens[layer], {label.name: label for label in self.labels}
        for shape in view.shown(shapes):
            label = labels.get(shape.label, Label(""))
            color = pen.color or "#{:02x}{:02x}{:02x}".format(*label.rgb)
            filling = (
                f'"{color}" fill-opacity="{pen.shade}"' if pen.shade and shape.type in AREAS else '"none"'
            )
            path = _path(view.strokes(shape, label, pen.dot))
            yield (
                f'<path class="{as_text(layer)}" d="{path}" fill={filling} '
                f'stroke="{color}" stroke-width="{pen.width}" stroke-dasharray="{pen.dash}" '
                f'vector-effect="non-scaling-stroke"><title>{as_text(layer)}: {as_text(described(shape))}'
                "</title></path>"
            )
            if pen.named and shape.name:
                yield view.written(shape, layer, color)


@dataclass(frozen=True)
class _View:
    """The part of an image that a figure shows, and the way from its pixels to the figure's."""

    corner: tuple[float, float]
    downsample: float
    width: int
    height: int

    def _frame(self, margin: float = 0) -> Geometry:
        edges = np.array([(-margin, -margin), (self.width + margin, self.height + margin)])
        left, top, right, bottom = map(float, (edges * self.downsample + self.corner).flat)
        return shapely.box(left, top, right, bottom)

    def _placed(self, points: Floats) -> Floats:
        return (points - self.corner) / self.downsample

    def shown(self, shapes: Shapes) -> Shapes:
        within = np.flatnonzero(shapely.intersects(self._frame(), shapes.geometry))
        return shapes.take(within[:_MOST_SHAPES]).where(lambda shape: shape.type not in SPANS)

    def strokes(self, shape: Shape, label: Label, dot: float) -> Iterable[Floats]:
        if shape.type in AREAS:
            near = shapely.clip_by_rect(shape.geometry, *self._frame(margin=20).bounds)
            rings = shapely.get_rings(shapely.get_parts(near.simplify(self.downsample / 3)))
            return map(self._placed, map(shapely.get_coordinates, rings))
        if shape.type is ShapeType.LINE:
            return [self._placed(shape.points)]
        radius = Pen.dot if shape.keypoints else dot
        diamond = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]) * radius
        joints = {joint.name: (joint.x, joint.y) for joint in shape.keypoints if joint.visibility}
        bones = (np.array([joints[a], joints[b]]) for a, b in label.edges if a in joints and b in joints)
        return [*(point + diamond for point in self._placed(shape.points)), *map(self._placed, bones)]

    def written(self, shape: Shape, layer: str, color: str) -> str:
        """A shape's name, above its highest point."""
        size = max(13, max(self.width, self.height) // 48)
        left, top = min(self._placed(shape.points).tolist(), key=lambda point: point[::-1])
        x, y = np.clip(left, 2, self.width - size), np.clip(top - size / 3, size, self.height)
        return (
            f'<text class="{as_text(layer)}" x="{x:.0f}" y="{y:.0f}" font-family="sans-serif" '
            f'font-weight="bold" font-size="{size}" fill="{color}" stroke="#000" stroke-width="{size / 5}" '
            f'paint-order="stroke">{as_text(shape.name)}</text>'
        )


def _path(strokes: Iterable[Floats]) -> str:
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in stroke) for stroke in strokes)
