"""Shapes as a transparent picture of what is in view, one pixel to each of the screen's.

napari's own Shapes layer triangulates every outline in float32 and measures its width in image pixels.
A picture costs only what is in view, an edit repaints only its own patch, and a width stays a width.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.authoring.shape_index import Rows, ShapeIndex
from goldseed.authoring.viewport import Viewport
from goldseed.gold.geometry import Floats, Geometries, Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType

Rgba = NDArray[np.uint8]
Color = tuple[int, int, int]

UNCLASSED: Color = (255, 0, 0)
UNCLASSED_HEX = f"#{bytes(UNCLASSED).hex()}"
SELECTED: Color = (255, 255, 0)
OUTLINE_WIDTH = 2
POINT_RADIUS = 4
DOT_SIZE = 4
"""Screen pixels. A shape that is smaller is drawn as a dot."""
FILL_OPACITY = 0.25
MARGIN = 8
"""Screen pixels that paint may reach beyond a shape's bounds."""
_DASH = 5
_SHIFT = 4
"""OpenCV takes coordinates as integers with so many binary places."""


class Style(NamedTuple):
    labels: Mapping[str, Label]
    hidden: Collection[str] = ()
    selected: Collection[str] = ()
    filled: bool = False
    density: int = 1
    """Device pixels to a logical one, on a screen of high resolution."""
    color: Color | None = None
    """One colour for every class."""
    dashed: bool = False
    min_score: float = -np.inf

    def color_of(self, name: str) -> Color:
        return self.color or (self.labels[name].rgb if name in self.labels else UNCLASSED)


def paint(indexes: Iterable[tuple[ShapeIndex, Style]], viewport: Viewport) -> Rgba:
    """Rows, columns and RGBA for a viewport. Later indexes lie over earlier ones."""
    indexes = list(indexes)
    density = max((style.density for _, style in indexes), default=1)
    margin = MARGIN * density
    wider = viewport.padded(margin)
    picture = _Picture(wider, density)
    for index, style in indexes:
        slots = index.within(wider.bounds)
        slots = slots[index.rows["score"][slots] >= style.min_score]
        chosen = np.isin(slots, index.slots(style.selected))
        rows = index.rows[slots[~chosen]]
        for code in np.unique(rows["label"]):
            if (name := index.names[code]) not in style.hidden:
                picture.add(rows[rows["label"] == code], style.color_of(name), style)
        picture.add(index.rows[slots[chosen]], SELECTED, style._replace(dashed=False))
    return np.ascontiguousarray(picture.finished()[margin:-margin, margin:-margin])


def bones(shape: Shape, label: Label) -> Geometry:
    """The lines between a skeleton's placed joints."""
    places = {joint.name: (joint.x, joint.y) for joint in shape.keypoints if joint.visibility}
    return shapely.MultiLineString([(places[a], places[b]) for a, b in label.edges if {a, b} <= set(places)])


def paths_in_view(geometries: Geometries, viewport: Viewport) -> list[Floats]:
    """Each ring and line in screen coordinates, cut to the view and without detail too fine to see."""
    cut = shapely.clip_by_rect(_edges(geometries), *viewport.padded(MARGIN).bounds)
    xy, starts = _thinned(shapely.get_parts(cut), viewport)
    return [xy[start:stop] for start, stop in pairwise(starts)]


def _edges(geometries: Geometries) -> Geometries:
    return np.where(shapely.get_dimensions(geometries) == 2, shapely.boundary(geometries), geometries)


def _thinned(paths: Geometries, viewport: Viewport) -> tuple[Floats, list[int]]:
    """Screen vertices, less those in the same pixel as the one before, and where each path starts."""
    xy, owner = shapely.get_coordinates(paths, return_index=True)
    xy = viewport.to_screen(xy)
    cells = np.floor(xy)
    first = np.diff(owner, prepend=-1) != 0
    keep = first | np.roll(first, -1) | (np.diff(cells, axis=0, prepend=cells[:1]) != 0).any(axis=1)
    return xy[keep], [*np.flatnonzero(first[keep]).tolist(), int(keep.sum())]


class _Picture:
    """Hairlines, fills and points are kept apart, with colours premultiplied, until it is finished."""

    def __init__(self, viewport: Viewport, density: int) -> None:
        self._viewport, self._density = viewport, density
        self._width = OUTLINE_WIDTH * density
        self._lines = np.zeros((viewport.height, viewport.width, 4), np.uint8)
        self._fills = np.zeros_like(self._lines)
        self._dashes: Rgba | None = None
        self._points: list[tuple[Floats, Color, bool]] = []

    def add(self, rows: Rows, color: Color, style: Style) -> None:
        points, rows = rows[rows["is_point"]], rows[~rows["is_point"]]
        self._points.append((shapely.get_coordinates(points["geometry"]), color, not style.dashed))
        sizes = (rows["bounds"][:, 2:] - rows["bounds"][:, :2]).max(axis=1) / self._viewport.step
        small = sizes < DOT_SIZE * self._density
        self._dots(rows["bounds"][small].reshape(-1, 2, 2).mean(axis=1), color)
        rows, sizes = rows[~small], sizes[~small]
        jointed = shapely.get_dimensions(rows["geometry"]) == 0
        for shape in rows["shape"][jointed]:
            self._skeleton(shape, style.labels.get(shape.label, Label("")), color)
        self._outlines(rows["geometry"][~jointed], color, style.dashed)
        if style.filled:
            self._fill(rows["geometry"][(rows["area"] > 0) & (sizes > 2 * DOT_SIZE)], color)

    def _dots(self, centres: Floats, color: Color) -> None:
        columns, rows = np.floor(self._viewport.to_screen(centres) - (self._width - 1) / 2).astype(int).T
        seen = (
            (columns >= 0) & (columns < self._viewport.width) & (rows >= 0) & (rows < self._viewport.height)
        )
        self._lines[rows[seen], columns[seen]] = (*color, 255)

    def _skeleton(self, shape: Shape, label: Label, color: Color) -> None:
        if shape.type is ShapeType.SKELETON:
            self._outlines(np.array([bones(shape, label)]), color)
        for visibility in (1, 2):
            places = [(joint.x, joint.y) for joint in shape.keypoints if joint.visibility == visibility]
            self._points.append((np.reshape(places, (-1, 2)), color, visibility == 2))

    def _outlines(self, geometries: Geometries, color: Color, dashed: bool = False) -> None:
        lines = shapely.get_parts(shapely.clip_by_rect(_edges(geometries), *self._viewport.bounds))
        # Widening spreads a hairline right and down, so it is drawn up and left by half of that.
        paths = self._paths(lines, self._width / 2)
        if dashed and self._dashes is None:
            self._dashes = np.zeros_like(self._lines)
        target = self._dashes if dashed and self._dashes is not None else self._lines
        cv2.polylines(target, paths, False, (*color, 255), 1, cv2.LINE_AA, _SHIFT)

    def _gaps(self) -> NDArray[np.bool_]:
        """A chessboard that is fixed to the image, so that a repainted patch fits in."""
        left, top, step, width, height = self._viewport
        columns = (np.arange(width) + round(left / step + 0.01)) // (_DASH * self._density) % 2 == 0
        rows = (np.arange(height) + round(top / step + 0.01)) // (_DASH * self._density) % 2 == 0
        return np.asarray(rows[:, None] ^ columns)

    def _fill(self, regions: Geometries, color: Color) -> None:
        tint = [channel * FILL_OPACITY for channel in (*color, 255)]
        near, valid = regions.copy(), shapely.is_valid(regions)
        near[valid] = shapely.clip_by_rect(regions[valid], *self._viewport.bounds)
        rings, owners = shapely.get_rings(shapely.get_parts(near), return_index=True)
        paths = self._paths(rings, 0.5)
        # OpenCV fills all that it is given even-odd, which is right only within one polygon.
        for start, stop in pairwise([*np.unique(owners, return_index=True)[1].tolist(), len(rings)]):
            cv2.fillPoly(self._fills, paths[start:stop], tint, cv2.LINE_8, _SHIFT)

    def _paths(self, lines: Geometries, offset: float) -> list[NDArray[np.int32]]:
        xy, starts = _thinned(lines, self._viewport)
        fixed = _fixed(xy - offset)
        return [fixed[start:stop] for start, stop in pairwise(starts)]

    def finished(self) -> Rgba:
        for places, color, _ in self._points:
            self._dots(places, color)
        corner = (self._width - 1,) * 2
        lines = cv2.dilate(self._lines, np.ones((self._width,) * 2, np.uint8), anchor=corner)
        picture = cv2.max(lines, self._fills)
        if self._dashes is not None:
            dashes = cv2.dilate(self._dashes, np.ones((self._width,) * 2, np.uint8), anchor=corner)
            dashes[self._gaps()] //= 4
            picture = np.where(picture[..., 3:] >= dashes[..., 3:], picture, dashes)
        for places, color, solid in self._points:
            self._discs(picture, places, color, solid)
        return np.asarray(cv2.cvtColor(picture, cv2.COLOR_mRGBA2RGBA))

    def _discs(self, picture: Rgba, places: Floats, color: Color, solid: bool) -> None:
        radius = POINT_RADIUS * self._density << _SHIFT
        for centre in _fixed(self._viewport.to_screen(places) - 0.5).tolist():
            cv2.circle(picture, centre, radius, (*color, 255), -1 if solid else 1, cv2.LINE_AA, _SHIFT)
            if solid:
                cv2.circle(picture, centre, radius + (1 << _SHIFT), (0, 0, 0, 255), 1, cv2.LINE_AA, _SHIFT)


def _fixed(xy: Floats) -> NDArray[np.int32]:
    return np.asarray(np.rint(xy.clip(-1e6, 1e6) * (1 << _SHIFT)), np.int32)
