"""One-to-one matching of a solver's shapes to gold, through a spatial index."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats, Geometries, Geometry, boxes
from goldseed.gold.shapes import AREAS, SPANS, Record, Shapes, ShapeType
from goldseed.grading.keypoints import oks
from goldseed.grading.threads import map_on_cores

Indices: TypeAlias = NDArray[np.intp]

_PAIRS_AT_ONCE = 4_000_000
_WORTH_THREADS, _INTERSECTIONS_AT_ONCE = 2000, 256
"""With fewer intersections, a second thread costs more time than it saves."""
_LARGEST_DENSE = 4_000_000
"""Rival pairs in one cluster, beyond which matching maximises the count of pairs but not their quality."""


class Criterion(Record, frozen=True):
    """When two shapes are the same object.

    Areas and spans are compared by IoU, and skeletons by OKS. Points are put on the same scale: 1 where they
    coincide, falling in a straight line to `iou` at a distance of `radius` pixels.
    """

    iou: float = 0.5
    radius: float = 0.0
    labels: bool = True
    attributes: tuple[str, ...] = ()
    """Those that must agree, where the gold shape has them."""


class Pairs(NamedTuple):
    """Parallel arrays: a found shape, a gold shape, and how well they agree, from 0 to 1."""

    found: Indices
    gold: Indices
    quality: Floats

    def take(self, selection: NDArray[np.bool_] | Indices) -> Pairs:
        return Pairs(self.found[selection], self.gold[selection], self.quality[selection])


class Matching(NamedTuple):
    pairs: Pairs
    extra: Indices
    """Found shapes that match nothing."""
    missed: Indices
    """Gold shapes that nothing matches."""


def iou(first: Geometry | Geometries, second: Geometry | Geometries) -> Floats:
    """Intersection over union of valid geometry, element by element. Two empty shapes give 0."""
    shared = shapely.area(shapely.intersection(first, second))
    return _ratio(shared, shapely.area(first) + shapely.area(second) - shared)


def _ratio(part: Floats | float, whole: Floats | float) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0), dtype=float)


def single_points(shapes: Shapes) -> Shapes:
    """The shapes, with each set of points split into its points."""
    return Shapes(
        shape.but(geometry=part, id=f"{shape.id}/{index}") if part is not shape.geometry else shape
        for shape in shapes
        for index, part in enumerate(
            shapely.get_parts(shape.geometry)
            if shape.type is ShapeType.POINT and shape.geometry.geom_type == "MultiPoint"
            else [shape.geometry]
        )
    )


def candidates(found: Shapes, gold: Shapes, criterion: Criterion, floor: float | None = None) -> Pairs:
    """Every pair that meets the criterion or, given a `floor` above 0, reaches that quality."""
    floor = criterion.iou if floor is None else floor
    pairs = _joined(
        _overlapping(_extents(found), _extents(gold), floor),
        _near(_points(found), _points(gold), criterion, floor),
        _posed(found, gold, floor),
    )
    if criterion.labels:
        pairs = pairs.take(found.labels[pairs.found] == gold.labels[pairs.gold])
    for name in criterion.attributes:
        wanted = ((found[i].attributes, gold[j].attributes) for i, j in zip(*pairs[:2], strict=True))
        # A box that was never ticked counts as false.
        agreed = [name not in theirs or ours.get(name, False) == theirs[name] for ours, theirs in wanted]
        pairs = pairs.take(np.array(agreed, dtype=bool))
    return pairs


def _joined(*parts: Pairs) -> Pairs:
    return Pairs(
        np.concatenate([part.found for part in parts]),
        np.concatenate([part.gold for part in parts]),
        np.concatenate([part.quality for part in parts]),
    )


def _posed(found: Shapes, gold: Shapes, floor: float) -> Pairs:
    ours, theirs = (
        np.flatnonzero([shape.type is ShapeType.SKELETON for shape in side]) for side in (found, gold)
    )
    i, j = (grid.ravel() for grid in np.meshgrid(ours, theirs))
    pairs = Pairs(i, j, np.array([oks(found[a], gold[b]) for a, b in zip(i, j, strict=True)], dtype=float))
    return pairs.take(pairs.quality >= floor)


def _extents(shapes: Shapes) -> Geometries:
    """Each shape's area, a span's as a strip one unit high, and None for the rest."""
    extents = np.where([shape.type in AREAS for shape in shapes], shapes.geometry, np.array(None))
    spans = np.flatnonzero([shape.type in SPANS for shape in shapes])
    extents[spans] = boxes(shapely.bounds(shapes.geometry[spans]) + np.array([0, 0, 0, 1]))
    return extents


def _points(shapes: Shapes) -> Geometries:
    return np.where([shape.type is ShapeType.POINT for shape in shapes], shapes.geometry, np.array(None))


def _alike_in_size(found: Geometries, gold: Geometries, floor: float) -> Iterator[NDArray[np.intp]]:
    """The pairs whose boxes meet and whose areas allow an IoU of `floor`, as (2, n) indices.

    They are sifted in batches, so that a heap of huge shapes never stands paired with all of the gold.
    """
    tree, ours, theirs = shapely.STRtree(gold), shapely.area(found), shapely.area(gold)
    step = 1 + _PAIRS_AT_ONCE // max(1, len(gold))
    for start in range(0, max(1, len(found)), step):
        i, j = pairs = tree.query(found[start : start + step]) + np.array([[start], [0]])
        yield pairs[:, np.minimum(ours[i], theirs[j]) >= (floor - 1e-9) * np.maximum(ours[i], theirs[j])]


def _overlapping(found: Geometries, gold: Geometries, floor: float) -> Pairs:
    i, j = np.hstack(list(_alike_in_size(found, gold, floor)))
    (edges_i, area_i), (edges_j, area_j) = (
        (shapely.bounds(side)[at], shapely.area(side)[at]) for side, at in ((found, i), (gold, j))
    )
    sides = np.minimum(edges_i[:, 2:], edges_j[:, 2:]) - np.maximum(edges_i[:, :2], edges_j[:, :2])
    # The bounds give a ceiling on what two shapes share, which for upright boxes is the very figure.
    shared = np.minimum(sides.prod(axis=1), np.minimum(area_i, area_j))
    hopeful = _ratio(shared, area_i + area_j - shared) >= floor - 1e-9
    unsure = hopeful & ~(_fills(edges_i, area_i) & _fills(edges_j, area_j))
    shared[unsure] = _shared_areas(found[i[unsure]], gold[j[unsure]])
    pairs = Pairs(i, j, _ratio(shared, area_i + area_j - shared))
    return pairs.take(pairs.quality >= floor - 1e-9)


def _shared_areas(first: Geometries, second: Geometries) -> Floats:
    def measure(batch: Indices) -> Floats:
        return shapely.area(shapely.intersection(first[batch], second[batch]))

    count = len(first) // _INTERSECTIONS_AT_ONCE if len(first) >= _WORTH_THREADS else 1
    batches = np.array_split(np.arange(len(first)), count)
    return np.concatenate(map_on_cores(measure, batches))


def _fills(edges: Floats, areas: Floats) -> NDArray[np.bool_]:
    return np.isclose((edges[:, 2:] - edges[:, :2]).prod(axis=1), areas, rtol=1e-12, atol=0)


def _near(found: Geometries, gold: Geometries, criterion: Criterion, floor: float) -> Pairs:
    fall = max(1 - criterion.iou, 1e-9) / max(criterion.radius, 1e-9)
    i, j = shapely.STRtree(gold).query(found, "dwithin", (1 - floor) / fall + 1e-9)
    return Pairs(i, j, np.maximum(1 - fall * shapely.distance(found[i], gold[j]), floor))


def assign(pairs: Pairs) -> Pairs:
    """As many of the pairs as can stand with no shape in two, and among such choices the best."""
    if not len(pairs.found):
        return pairs
    alone = (np.bincount(pairs.found)[pairs.found] == 1) & (np.bincount(pairs.gold)[pairs.gold] == 1)
    chosen = [np.flatnonzero(alone)]
    chosen += [cluster[_best(pairs.take(cluster))] for cluster in _clusters(pairs, np.flatnonzero(~alone))]
    return pairs.take(np.sort(np.concatenate(chosen)))


def _clusters(pairs: Pairs, rivals: Indices) -> list[Indices]:
    """The rival pairs, in groups that share no shape with one another."""
    if not len(rivals):
        return []
    from scipy.sparse import coo_array, csgraph

    rows, columns = pairs.found[rivals], pairs.gold[rivals] + pairs.found.max() + 1
    graph = coo_array((np.ones(len(rivals)), (rows, columns)), shape=(columns.max() + 1,) * 2)
    groups = csgraph.connected_components(graph, directed=False)[1][rows]
    order = np.argsort(groups, kind="stable")
    return np.split(rivals[order], np.flatnonzero(np.diff(groups[order])) + 1)


def _best(pairs: Pairs) -> NDArray[np.bool_]:
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csgraph, csr_array

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in pairs[:2])
    shape = rows.max() + 1, columns.max() + 1
    if shape[0] * shape[1] > _LARGEST_DENSE:
        partner = csgraph.maximum_bipartite_matching(csr_array((pairs.quality, (rows, columns))), "column")
    else:
        worth = np.zeros(shape)
        worth[rows, columns] = min(shape) + pairs.quality  # one more pair outweighs any gain in quality
        partner = np.full(shape[0], -1)
        chosen_rows, chosen_columns = linear_sum_assignment(worth, maximize=True)
        partner[chosen_rows] = chosen_columns
    return np.asarray(partner[rows] == columns)


def match(found: Shapes, gold: Shapes, criterion: Criterion) -> Matching:
    """Pair found shapes with gold ones, one to one.

    >>> from goldseed.gold import Shape
    >>> car = Shape.box((0, 0, 10, 10), "car")
    >>> match(Shapes([car, car]), Shapes([car]), Criterion(iou=0.5)).extra.tolist()
    [1]
    """
    return _with_leftovers(assign(candidates(found, gold, criterion)), found, gold)


def match_by_id(found: Shapes, gold: Shapes, criterion: Criterion) -> Matching:
    """Pair the shapes that share an id, wherever they lie, and then the rest as `match` does."""
    indices = {shape.id: index for index, shape in enumerate(found)}
    twins = np.array([indices.get(shape.id, -1) for shape in gold], dtype=int)
    known = np.flatnonzero(twins >= 0)
    rest = candidates(found, gold, criterion)
    rest = assign(rest.take(~np.isin(rest.found, twins) & ~np.isin(rest.gold, known)))
    return _with_leftovers(_joined(Pairs(twins[known], known, np.ones(len(known))), rest), found, gold)


def _with_leftovers(pairs: Pairs, found: Shapes, gold: Shapes) -> Matching:
    extra = np.setdiff1d(np.arange(len(found)), pairs.found, assume_unique=True)
    return Matching(pairs, extra, np.setdiff1d(np.arange(len(gold)), pairs.gold, assume_unique=True))


def match_poses(found: Shapes, gold: Shapes, threshold: float = 0.0) -> Pairs:
    """Pair skeletons one to one: as many pairs as can reach an OKS of `threshold`, and then the best."""
    from scipy.optimize import linear_sum_assignment

    table = np.array([[oks(shape, pose) for pose in gold] for shape in found]).reshape(len(found), len(gold))
    rows, columns = linear_sum_assignment(table + len(gold) * (table >= threshold), maximize=True)
    return Pairs(rows, columns, table[rows, columns])
