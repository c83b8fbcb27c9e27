"""Counts, indexes, distances and grades. Points are (n, 2) arrays, and all lengths are in pixels."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.ops import nearest_points

from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import Record, Shapes, ShapeType

_STEPS = 10
"""A hotspot is looked for at this many places along each of its radii."""
_TRACE = 0.05
"""The share of the cancer below which a lower Gleason pattern is not reported."""
_BY_EYE = 0.15
"""The share by which a careful outline's area may be off."""


def points_of(shapes: Shapes) -> Floats:
    """Every point, whether it was marked alone or in a set."""
    marks = shapes.where(lambda shape: shape.type is ShapeType.POINT)
    return np.asarray(shapely.get_coordinates(marks.geometry), dtype=float)


def lie_in(points: Floats, field: Geometry) -> NDArray[np.bool_]:
    return np.asarray(shapely.intersects_xy(field, points), dtype=bool)


def count_in(points: Floats, field: Geometry) -> int:
    return int(lie_in(points, field).sum())


def far_apart(points: Floats, distance: float, most: int) -> Floats:
    """Up to `most` of the points, from the left, each at least `distance` from the others."""
    left, chosen = points[np.lexsort(points.T[::-1])], list[Floats]()
    while len(left) and len(chosen) < most:
        chosen.append(left[0])
        left = left[np.hypot(*(left - left[0]).T) >= distance]
    return np.reshape(chosen, (-1, 2))


def positive_percent(positive: Floats, negative: Floats, field: Geometry) -> float:
    """The share of the cells in a field that are positive, such as the Ki-67 index. With none, it is 0."""
    stained = count_in(positive, field)
    return 100 * stained / max(stained + count_in(negative, field), 1)


def hotspot(points: Floats, radius: float, negative: Floats | None = None) -> Floats:
    """The centre of the circle that holds most points or, given `negative` ones too, the highest share.

    A share counts only where the circle has half as many cells as the fullest one, so that a few
    positive cells at the tissue's edge are no hotspot.
    """
    places = _places(points, radius)
    heat = _counts(points, places, radius)
    if negative is not None:
        cells = heat + _counts(negative, places, radius)
        heat = np.where(2 * cells >= cells.max(), heat / np.maximum(cells, 1), 0.0)
    best = places[heat == heat.max()]
    return np.asarray(best[np.argmin(np.hypot(*(best - np.median(best, axis=0)).T))])


def _places(points: Floats, radius: float) -> Floats:
    """The nodes of a fine grid that lie near any point."""
    squares = np.unique(np.floor(points / radius), axis=0)
    around = np.unique((squares[:, None] + _grid(-1, 2)).reshape(-1, 2), axis=0)
    return np.asarray((around[:, None] + _grid(0, _STEPS) / _STEPS).reshape(-1, 2) * radius)


def _grid(start: int, stop: int) -> Floats:
    return np.mgrid[start:stop, start:stop].reshape(2, -1).T.astype(float)


def _counts(points: Floats, places: Floats, radius: float) -> Floats:
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query_ball_point(places, radius, return_length=True), dtype=float)


def breslow_line(granular_layer: Geometry, tumour: Geometry, step: float = 10.0) -> Geometry:
    """The line from the granular layer to the point of the tumour that lies farthest from it.

    The tumour's outline is tried every `step` pixels, since that point need not be a vertex.
    """
    outline = np.asarray(shapely.points(shapely.get_coordinates(shapely.segmentize(tumour, step))))
    deepest: Geometry = outline[shapely.distance(outline, granular_layer).argmax()]
    return shapely.LineString(nearest_points(granular_layer, deepest))


def margin_line(tumour: Geometry, margin: Geometry) -> Geometry:
    """The shortest line from the tumour to the margin."""
    return shapely.shortest_line(tumour, margin)


def area_percent(part: Geometry, rest: Geometry, within: Geometry) -> float:
    """How much of two classes' area inside a region is the first's. Where they overlap, it wins."""
    return float(100 * part.intersection(within).area / part.union(rest).intersection(within).area)


def budding_grade(buds: int) -> str:
    """The ITBCC grade for the buds in 0.785 mm².

    >>> [budding_grade(buds) for buds in (4, 5, 9, 10)]
    ['Bd1', 'Bd2', 'Bd2', 'Bd3']
    """
    return "Bd1" if buds < 5 else "Bd2" if buds < 10 else "Bd3"


class Gleason(Record, frozen=True):
    """A needle biopsy's Gleason score. With no cancer, both patterns are 0."""

    primary: int = 0
    secondary: int = 0
    percent_4: float = 0.0
    """Pattern 4's share of the cancer."""

    @classmethod
    def of(cls, areas: Mapping[int, float]) -> Gleason:
        """The commonest pattern, then the highest of the others, from the area of each.

        >>> Gleason.of({3: 60, 4: 38, 5: 2}), Gleason.of({3: 2, 4: 98}).secondary
        (Gleason(primary=3, secondary=5, percent_4=38.0), 4)
        """
        if not (cancer := sum(areas.values())):
            return cls()
        primary = max(areas, key=lambda pattern: (areas[pattern], pattern))
        others = [
            pattern
            for pattern, area in areas.items()
            if (pattern > primary and area > 0) or (pattern < primary and area >= _TRACE * cancer)
        ]
        return cls(primary, max(others, default=primary), 100 * areas.get(4, 0) / cancer)

    @classmethod
    def borderline(cls, areas: Mapping[int, float]) -> tuple[Gleason, ...]:
        """The other scores that slightly tighter or looser outlines would give.

        >>> [(score.primary, score.secondary) for score in Gleason.borderline({3: 52, 4: 48})]
        [(4, 3)]
        >>> Gleason.borderline({3: 70, 4: 30})
        ()
        """
        scores = {}
        for factors in product((1 - _BY_EYE, 1 + _BY_EYE), repeat=len(areas)):
            score = cls.of(dict(zip(areas, np.multiply(factors, list(areas.values())).tolist(), strict=True)))
            scores[score.primary, score.secondary] = score
        exact = cls.of(areas)
        scores.pop((exact.primary, exact.secondary), None)
        return tuple(scores.values())

    @property
    def grade_group(self) -> int:
        """The ISUP grade group, from 1 to 5, or 0 with no cancer."""
        total = self.primary + self.secondary
        return self.primary - 1 if total == 7 else {0: 0, 6: 1, 8: 4}.get(total, 5)
