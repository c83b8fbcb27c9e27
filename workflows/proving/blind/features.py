"""All that can be known of the given shapes without the picture, as named columns of numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats, Geometries
from goldseed.gold.items import Item
from goldseed.gold.shapes import AREAS, Shape, Shapes

Columns: TypeAlias = dict[str, Floats]
Indices: TypeAlias = NDArray[np.intp]

_TWIN = 0.8
"""The IoU from which two shapes are much the same."""
_SAME_SIDE = 0.05
_MOST_WORDS = 24


def reach_of(shapes: Shapes) -> float:
    """How far a point or line is taken to extend: half of the way to its third neighbour, as a rule."""
    points = shapely.get_coordinates(
        shapely.centroid(shapes.where(lambda shape: shape.type not in AREAS).geometry)
    )
    if len(points) < 4:
        return 10.0
    some = points[:: len(points) // 50 + 1]
    distances = np.linalg.norm(some[:, None] - points, axis=2)
    return max(3.0, float(np.median(np.partition(distances, 3)[:, 3])) / 2)


def footprints(shapes: Shapes, reach: float) -> Geometries:
    """An area for each shape. All the tags of an item share one."""
    areas = shapes.geometry.copy()
    areas[shapely.is_empty(areas)] = shapely.Point(-3 * reach, -3 * reach)
    thin = shapely.area(areas) == 0
    areas[thin] = geo.boxes(shapely.bounds(areas[thin]) + reach * np.array([-1, -1, 1, 1]))
    return areas


def overlaps(first: Geometries, second: Geometries) -> tuple[Indices, Indices, Floats]:
    """The pairs that touch, and the IoU of each."""
    i, j = shapely.STRtree(second).query(first, "intersects")
    shared = shapely.area(first[i])
    differ = first[i] != second[j]
    shared[differ] = shapely.area(shapely.intersection(first[i[differ]], second[j[differ]]))
    return i, j, shared / (shapely.area(first[i]) + shapely.area(second[j]) - shared)


def best_of(rows: Indices, values: Floats, count: int) -> Indices:
    """For each of `count` rows, the index of its pair with the highest value, or -1."""
    best, order = np.full(count, -1), np.argsort(values, kind="stable")
    best[rows[order]] = order
    return best


class Layout:
    """The given shapes of one item, and the pairs of them that touch."""

    def __init__(self, shapes: Shapes, authors: Sequence[str], item: Item) -> None:
        self.shapes, self.authors, self.item = shapes, np.array(authors), item
        self.notes = np.array([shape.name + str(shape.attributes or "") for shape in shapes])
        self.reach = reach_of(shapes)
        self.areas = footprints(shapes, self.reach)
        self.bounds: Floats = shapely.bounds(self.areas)
        self.sides = self.bounds[:, 2:] - self.bounds[:, :2]
        self.centres = self.bounds[:, :2] + self.sides / 2
        self.sizes: Floats = np.sqrt(shapely.area(self.areas))
        i, j, iou = overlaps(self.areas, self.areas)
        self.first, self.second, self.iou = i[i != j], j[i != j], iou[i != j]

    def of_shapes(self) -> Columns:
        return self._form() | self._position() | self._neighbours()

    def of_pairs(self) -> Columns:
        """How the first of each pair that touches stands to the second."""
        i, j, areas = self.first, self.second, self.sizes**2
        shared = self.iou * (areas[i] + areas[j]) / (1 + self.iou)
        return self._compared(i, j) | {
            "overlap": self.iou,
            "share covered": shared / areas[i],
            "share that it covers": shared / areas[j],
            "same annotator": (self.authors[i] == self.authors[j]).astype(float),
            "same notes": (self.notes[i] == self.notes[j]).astype(float),
            "both having notes": ((self.notes[i] != "") & (self.notes[j] != "")).astype(float),
        }

    def _compared(self, i: Indices, j: Indices) -> Columns:
        scale = np.tile(np.minimum(self.sides[i], self.sides[j]), 2)
        gaps = np.abs(self.bounds[i] - self.bounds[j]) / scale
        return {
            "size ratio": np.log(self.sizes[i] / self.sizes[j]),
            "sides in line": (gaps < _SAME_SIDE).sum(axis=1).astype(float),
            "closest side": gaps.min(axis=1),
            "distance": np.hypot(*(self.centres[i] - self.centres[j]).T) / self.sizes[i],
            "same class": (self.shapes.labels[i] == self.shapes.labels[j]).astype(float),
        }

    def _form(self) -> Columns:
        area, length = self.sizes**2, shapely.length(self.areas)
        xy, owner = shapely.get_coordinates(self.areas, return_index=True)
        edges = np.abs(np.diff(xy, axis=0)) * (np.diff(owner) == 0)[:, None]
        upright = edges.max(axis=1) * (edges.min(axis=1) < 1e-6)
        return {
            "size": np.log(self.sizes),
            "size among those of its image": np.log(self.sizes / np.median(self.sizes)),
            "width": self.sides[:, 0],
            "height": self.sides[:, 1],
            "aspect ratio": np.log(self.sides[:, 0] / self.sides[:, 1]),
            "share of its box filled": np.round(area / self.sides.prod(axis=1), 6),
            "convexity": np.round(area / shapely.area(shapely.convex_hull(self.areas)), 6),
            "roundness": area / length**2,
            "vertex count": np.bincount(owner).astype(float),
            "share of upright edges": np.round(np.bincount(owner[1:], upright) / length, 6),
            "score": np.array([-1.0 if shape.score is None else shape.score for shape in self.shapes]),
            "number in its name": np.array([_number_in(shape.name) for shape in self.shapes]),
        }

    def _position(self) -> Columns:
        frame = np.array([self.item.width or 1, self.item.height or 1])
        margins = np.c_[self.bounds[:, :2], frame - self.bounds[:, 2:]].min(axis=1)
        return {
            "position across": self.centres[:, 0] / frame[0],
            "position down": self.centres[:, 1] / frame[1],
            "distance to the image's edge": margins / frame.min(),
            "number of shapes on its image": np.full(len(self.shapes), float(len(self.shapes))),
        }

    def _neighbours(self) -> Columns:
        count, twins = len(self.shapes), self.iou >= _TWIN
        nearest = _nearest(self.centres)
        most_alike = _nearest(np.log(self.sides))
        columns = {
            f"{name} (nearest shape)": values
            for name, values in self._compared(np.arange(count), nearest).items()
        }
        columns |= {
            "gap to the nearest shape": shapely.distance(
                geo.boxes(self.bounds), geo.boxes(self.bounds[nearest])
            )
            / self.sizes,
            "having the size of another shape": np.abs(np.log(self.sides / self.sides[most_alike])).sum(
                axis=1
            ),
            "number of shapes touched": np.bincount(self.first, minlength=count).astype(float),
            "number of shapes that agree": np.bincount(self.first[twins], minlength=count).astype(float),
        }
        rival = best_of(self.first, np.where(twins, -1, self.iou), count)
        for name, values in self.of_pairs().items():
            columns[f"{name} (overlapping shape)"] = np.append(values, -9.0)[rival]
        return columns


def _nearest(points: Floats) -> Indices:
    """For each point, the nearest other one, or itself if it is alone."""
    geometries, nearest = np.asarray(shapely.points(points)), np.arange(len(points))
    own, other = shapely.STRtree(geometries).query_nearest(geometries, exclusive=True, all_matches=False)
    nearest[own] = other
    return nearest


def _number_in(text: str) -> float:
    found = re.search(r"\d{1,9}", text)
    return float(found[0]) if found else -1.0


def words_of(shape: Shape, author: str, item: Item) -> list[str]:
    """What is written on or beside a shape. The words of a text are its picture, and are left out."""
    values: Mapping[str, object] = {
        **item.data, **shape.attributes, "class": shape.label, "type": shape.type, "annotator": author,
        "name": re.sub(r"\d", "", shape.name), "occluded": shape.occluded, "text": "",
    }  # fmt: skip
    return [f"{name} being {value}" for name, value in values.items()]


def word_columns(rows: Sequence[Sequence[str]]) -> Columns:
    """A column for each of the commonest words that some rows have and others lack."""
    counts = Counter(word for words in rows for word in words)
    telling = [word for word, count in counts.most_common() if count < len(rows)][:_MOST_WORDS]
    return {word: np.array([word in words for words in rows], dtype=float) for word in telling}


def relative_to_class(columns: Columns, labels: NDArray[np.object_]) -> Columns:
    relative = {}
    for name in ("size", "aspect ratio"):
        values = columns[name].copy()
        for label in set(labels):
            values[labels == label] -= np.median(values[labels == label])
        relative[f"{name} for its class"] = values
    return relative
