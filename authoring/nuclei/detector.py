"""Detecting the nuclei in any part of an image, tile by tile."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import product

import numpy as np
import shapely

from goldseed.authoring import reshaping, stains
from goldseed.authoring.nuclei import contours, scoring
from goldseed.authoring.nuclei.contours import RADIUS, Plane
from goldseed.authoring.nuclei.reading import Levels, PixelWindow, levels_of, read_window
from goldseed.authoring.stains import Staining
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, unknown
from goldseed.gold.geometry import Bounds, Floats, Geometry
from goldseed.gold.images import ImageFile
from goldseed.gold.shapes import Record, Shape, Shapes, ShapeType
from goldseed.gold.source import Progress, silent

NAME = "goldseed nucleus detection"
USUAL_DIAMETER = 7.0
"""Microns."""
_TILE, _MARGIN, _SAMPLE = 640, 40, 320
"""Sides, in the pixels in which a nucleus has `RADIUS`."""
_SAMPLES = 5
_LEAST_BLOB, _LEAST_STAIN = 0.12, 0.25
_MEDIAN_RADIUS = 6.0
"""What the nuclei that are found should measure, where their size has to be guessed."""


class DetectionSettings(Record, frozen=True):
    """What is None is worked out from the image."""

    staining: Staining | None = None
    diameter: float | None = None
    """Of a usual nucleus: in microns where a pixel's size is known, and else in pixels."""
    channel: str | None = None
    """For fluorescence: the nuclear one's name, or its number from 1."""
    min_score: float = 0.35
    positive: float = 0.2
    """For H-DAB: a nucleus is positive from this mean optical density of DAB."""
    points: bool = False
    label: str = "nucleus"


class NucleusDetector:
    """It learns the stain's strength from `area`, once, so that every tile is judged alike."""

    def __init__(
        self, image: ImageFile, mpp: float | None, settings: DetectionSettings, area: Geometry | None = None
    ) -> None:
        self.image, self.settings = image, settings
        self._frame = shapely.box(0, 0, image.width, image.height)
        self._area = self._frame if area is None else geo.repair(area).intersection(self._frame)
        if self._area.is_empty:
            raise InputError("that region lies outside the image", "Choose one on it.", path=image.path)
        self._places = self._sample_places()
        left, top, right, bottom = map(int, self._around(self._places[0], 512))
        picture = image.region(left, top, right - left, bottom - top)
        self.staining = settings.staining or stains.guess_staining(image, picture)
        self._channel = self._named_channel() if settings.channel else stains.nuclear_channel(image, picture)
        diameter = settings.diameter or (USUAL_DIAMETER if mpp else None)
        self.step = diameter / (mpp or 1) / (2 * RADIUS) if diameter else self._guessed_step()
        """Image pixels to each of those in which nuclei are looked for."""
        if not 0.2 <= self.step <= 50:
            problem = f"nuclei would be {2 * RADIUS * self.step:.1f} pixels wide, and 3 to 700 can be found"
            raise InputError(problem, "Check the pixel size and the diameter.", path=image.path)
        self._levels = self._levels_in(
            [self._read(self._around(at, _SAMPLE * self.step)) for at in self._places]
        )

    def detect(self, within: Geometry | None = None, progress: Progress = silent) -> Shapes:
        """The nuclei whose centres lie in the area, or in part of it. Each has a score."""
        area = self._area if within is None else self._area.intersection(within)
        tiles, found = self._tiles(area), []
        pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
        try:
            for done, in_tile in enumerate(pool.map(self._in_tile, tiles)):
                found += in_tile
                progress("Detecting nuclei", done + 1, len(tiles))
        finally:
            pool.shutdown(cancel_futures=True)
        nuclei = _without_overlaps(Shapes(found))
        shapely.prepare(area)
        inside = nuclei.take(shapely.intersects(area, shapely.centroid(nuclei.geometry)))
        return Shapes(map(self._as_asked, inside))

    def nucleus_at(self, x: float, y: float) -> Shape | None:
        """The best outline around a place, however poor. A curator has said that a nucleus is there."""
        reach = _MARGIN * self.step
        window = self._read((x - reach, y - reach, x + reach, y + reach))
        place = np.subtract((x, y), (window.left, window.top)) / self.step - 0.5
        radii = np.array(contours.SEED_RADII, np.float32)
        seeds = np.tile(place, (len(radii), 1)).astype(np.float32)
        found: list[Shape] = []
        for plane, level in zip(window.planes, self._levels, strict=True):
            stain = level.scaled(plane)
            outlines = contours.outlines_around(stain, seeds, radii)
            found += self._shapes(window, outlines, scoring.scores(stain, window.pink - level.pink, outlines))
        around = [shape for shape in found if shapely.contains_xy(shape.geometry, x, y)]
        best = max(around, key=lambda shape: shape.score or 0, default=None)
        return best and self._as_asked(best.but(score=None))

    def _as_asked(self, nucleus: Shape) -> Shape:
        if self.settings.points:
            return nucleus.but(type=ShapeType.POINT, geometry=nucleus.geometry.centroid)
        return nucleus

    def _named_channel(self) -> int:
        names = [name.casefold() for name in self.image.channels or ("red", "green", "blue")]
        numbers = [str(number + 1) for number in range(len(names))]
        wanted = str(self.settings.channel).casefold()
        if wanted not in names + numbers:
            raise unknown("channel", str(self.settings.channel), self.image.channels or names)
        return (names + numbers).index(wanted) % len(names)

    @cached_property
    def _tissue(self) -> tuple[Floats, float]:
        """Places in the area that are unlike the glass, from a small picture of it, and their spacing."""
        left, top, right, bottom = self._area.bounds
        step = max(1.0, max(right - left, bottom - top) / 1024)
        width, height = (max(1, int(side / step)) for side in (right - left, bottom - top))
        darkest = self.image.region(int(left), int(top), width, height, step).min(axis=2)
        rows, columns = np.nonzero(darkest < max(200, np.percentile(darkest, 99) - 12))
        places = (np.c_[columns, rows] + 0.5) * step + (int(left), int(top))
        shapely.prepare(self._area)
        return places[shapely.intersects_xy(self._area, places)], step

    def _sample_places(self) -> Floats:
        """A few places that are spread over the tissue, the middle one first."""
        places, _ = self._tissue
        if not len(places):
            return np.array([geo.point_inside(self._area)])
        if self.image.channels:  # the ground is dark, so look where there is light
            lit = self.image.overview(512).max(axis=2)
            rows, columns = (places[:, ::-1] * lit.shape / (self.image.height, self.image.width)).T.astype(
                int
            )
            light = lit[rows, columns]
            places = places[light >= np.percentile(light, 95)]
        shares = (0.5 + 0.618 * np.arange(_SAMPLES)) % 1
        return np.asarray(places[(shares * len(places)).astype(int)])

    def _around(self, place: Floats, side: float) -> Bounds:
        """A square at a place, moved into the image as far as it fits."""
        size = np.array([self.image.width, self.image.height])
        corner = np.clip(place - side / 2, 0, np.maximum(size - side, 0))
        (left, top), (right, bottom) = corner.tolist(), np.minimum(corner + side, size).tolist()
        return left, top, right, bottom

    def _read(self, bounds: Bounds, step: float | None = None) -> PixelWindow:
        return read_window(self.image, bounds, step or self.step, self.staining, self._channel)

    def _levels_in(self, windows: list[PixelWindow]) -> list[Levels]:
        return [levels_of(windows, plane, self.staining) for plane in range(len(windows[0].planes))]

    def _guessed_step(self) -> float:
        """Try a few sizes, and measure the nuclei at the size that explains most of the picture."""
        best, guess = 0.0, 2.0
        for step in (1.0, 2.0, 4.0):
            window = self._read(self._around(self._places[0], 1.25 * _SAMPLE * step), step)
            outlines, scores = _outlines(window, self._levels_in([window]), 0.5)
            areas = shapely.area(shapely.polygons(outlines))
            if (covered := float(areas @ scores**2) / window.pink.size) > best:
                best, guess = covered, step * math.sqrt(np.median(areas) / math.pi) / _MEDIAN_RADIUS
        return guess

    def _tiles(self, area: Geometry) -> list[Bounds]:
        """Those of a grid that have any tissue of the area."""
        if area.is_empty:
            return []
        side, (left, top, right, bottom) = _TILE * self.step, area.bounds
        corners = np.array(list(product(np.arange(left, right, side), np.arange(top, bottom, side))))
        tiles = geo.boxes(np.c_[corners, np.minimum(corners + side, (right, bottom))])
        places, spacing = self._tissue
        coarse = np.unique(np.rint(places / (4 * spacing)) @ (1, 1j)) * 4 * spacing
        tissue = shapely.STRtree(shapely.points(coarse.real, coarse.imag))
        tiles = tiles[np.unique(tissue.query(tiles, "dwithin", distance=4 * spacing)[0])]
        return [tile.bounds for tile in tiles if tile.intersects(area)]

    def _in_tile(self, tile: Bounds) -> list[Shape]:
        """Nuclei on the tile's very edge are also its neighbour's, and one of the two is dropped later."""
        margin, (left, top, right, bottom) = _MARGIN * self.step, tile
        window = self._read((left - margin, top - margin, right + margin, bottom + margin))
        outlines, scores = _outlines(window, self._levels, self.settings.min_score)
        near = geo.box(tile).buffer(2 * self.step, join_style="mitre")
        return [
            shape
            for shape in self._shapes(window, outlines, scores)
            if near.contains(shape.geometry.centroid)
        ]

    def _shapes(self, window: PixelWindow, outlines: Plane, scores: Plane) -> Iterator[Shape]:
        if not len(outlines):
            return
        placed = np.round((outlines.astype(float) + 0.5) * self.step + (window.left, window.top), 2)
        for ring, score, label in zip(placed, scores.tolist(), self._labels(window, outlines), strict=True):
            outline = geo.repair(shapely.Polygon(ring))
            if not self._frame.contains(outline):
                outline = geo.areal(outline.intersection(self._frame))
            yield Shape.polygon(outline, label, score=round(score, 3), proposed_by=NAME)

    def _labels(self, window: PixelWindow, outlines: Plane) -> list[str]:
        if window.dab is None:
            return [self.settings.label] * len(outlines)
        centres = outlines.mean(axis=1, keepdims=True)
        inside = np.concatenate(
            [centres + (outlines - centres) * reach for reach in (0.35, 0.6, 0.8)], axis=1
        )
        positive = contours.sample(window.dab, inside).mean(axis=1) >= self.settings.positive
        return ["positive" if is_positive else "negative" for is_positive in positive]


def candidates(stain: Plane) -> Plane:
    """An outline around each blob of a plane that is 0 between nuclei and 1 in a usual one."""
    seeds = contours.blobs(stain, _LEAST_BLOB)
    stained = contours.blur(stain, 2)[*seeds.centres[:, ::-1].astype(int).T] > _LEAST_STAIN
    if not stained.any():
        return np.empty((0, contours.RAYS, 2), np.float32)
    return contours.outlines_around(stain, seeds.centres[stained], seeds.radii[stained])


def _outlines(window: PixelWindow, levels: list[Levels], min_score: float) -> tuple[Plane, Plane]:
    """The nuclei of a window, in its own pixels, and their scores."""
    found = []
    scored: list[Plane] = [np.empty(0, np.float32)]
    for plane, level in zip(window.planes, levels, strict=True):
        stain = level.scaled(plane)
        found.append(candidates(stain))
        if len(found[-1]):
            scored.append(scoring.scores(stain, window.pink - level.pink, found[-1]))
    outlines, scores = np.concatenate(found), np.concatenate(scored)
    outlines, scores = outlines[scores >= min_score], scores[scores >= min_score]
    kept = scoring.best_apart(outlines, scores, window.pink.shape)
    return outlines[kept], scores[kept]


def _without_overlaps(nuclei: Shapes) -> Shapes:
    """Where two overlap, the one with the lower score gives way. It goes if little of it is left."""
    shapes = sorted(nuclei, key=lambda shape: -(shape.score or 0))
    outlines = geo.as_array(shape.geometry for shape in shapes)
    worse, better = shapely.STRtree(outlines).query(outlines)
    worse, better = worse[better < worse], better[better < worse]
    meeting = shapely.intersects(outlines[worse], outlines[better])
    for loser, winner in zip(worse[meeting].tolist(), better[meeting].tolist(), strict=True):
        rest = reshaping.largest_part(shapes[loser].geometry.difference(shapes[winner].geometry))
        enough = rest.area > outlines[loser].area / 2
        shapes[loser] = shapes[loser].but(geometry=rest if enough else shapely.Polygon())
    return Shapes(shape for shape in shapes if not shape.geometry.is_empty)
