"""A section worked out in full: each gland, vessel and fat cell as a polygon, with its lining cells."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold.geometry import Bounds, Floats, Geometries, as_array
from goldseed.synth.slides.histology import Cell, Row, Tissue
from goldseed.synth.slides.outlines import parts, without, wobbled
from goldseed.synth.slides.section import OVERHANG, Section

CELL = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("angle", "f4"),
        ("size", "f4"),  # as a multiple of its kind's
        ("luck", "u4"),  # random bits, which choose the details of its look
        ("kind", "u2"),
        ("tissue", "u2"),
    ],
    align=True,
)
Cells: TypeAlias = NDArray[Any]
"""Records of type `CELL`, in microns and radians."""

BARE_GLASS = Tissue()

_RUN = np.dtype(
    [("start", "u4"), ("stop", "u4"), *((side, "f8") for side in ("left", "top", "right", "bottom"))]
)
_RUN_EDGES = 32


class Polygons(NamedTuple):
    """Polygons in painting order, flattened for compiled code."""

    points: Floats
    runs: NDArray[Any]
    """Stretches of a few edges along a ring. Their bounds let most of a large polygon be passed over."""
    first_runs: NDArray[np.int64]
    """Where each polygon starts in `runs`, and where the last ends."""
    tissues: NDArray[np.uint16]


class Anatomy:
    def __init__(self, section: Section) -> None:
        self.tissues: dict[Tissue, int] = {BARE_GLASS: 0}
        self.kinds: dict[Cell, int] = {}
        self._rng = np.random.default_rng(section.seed)
        self._painted: list[tuple[Geometries, int]] = []
        self._rows: list[Cells] = []
        self._paint_layers(section)
        self._enrol(swap.becomes for swap in section.swaps)
        self._enrol(swap.cell for swap in section.swaps)
        self.placed = joined([self._records(cell, points, 0) for cell, points in section.placed])
        lining = joined(self._rows)
        self._lining = lining[np.argsort(lining["y"], kind="stable")]
        self._lining_y = np.ascontiguousarray(self._lining["y"])
        outlines = as_array(outline for outlines, _ in self._painted for outline in outlines)
        self._tree = shapely.STRtree(outlines)
        self.polygons = _flattened(outlines, [tissue for outlines, tissue in self._painted for _ in outlines])

    def polygons_near(self, bounds: Bounds) -> NDArray[np.int64]:
        """The indices of the polygons whose bounds meet `bounds`, in painting order."""
        return np.sort(self._tree.query(shapely.box(*bounds)))

    def lining_in(self, bounds: Bounds) -> Cells:
        """The cells of rows, those under later layers too."""
        left, top, right, bottom = bounds
        band = self._lining[slice(*np.searchsorted(self._lining_y, (top, bottom)))]
        return band.compress((band["x"] >= left) & (band["x"] < right))

    def _paint_layers(self, section: Section) -> None:
        outlines = as_array(outline for outline, _ in section.layers)
        tree = shapely.STRtree(outlines)
        for index, (outline, tissue) in enumerate(section.layers):
            later = [other for other in tree.query(outline) if other > index]
            self._paint(parts(outline), tissue, outlines[sorted(later)])
        if section.cut is not None:
            outside = shapely.union_all(outlines).buffer(OVERHANG).difference(section.cut)
            self._paint(parts(outside), BARE_GLASS)

    def _paint(self, outlines: Geometries, tissue: Tissue, covers: Iterable[Any] = ()) -> None:
        """Paint a tissue and all that it holds. Structures keep clear of the `covers` that will come."""
        if not len(outlines):
            return
        index = self.tissues.setdefault(tissue, len(self.tissues))
        self._enrol([*tissue.cells, *tissue.infiltrate])
        self._painted.append((outlines, index))
        self._rows += [self._row(outlines, row, index) for row in tissue.rows]
        if tissue.structures:
            self._paint_structures(without(shapely.union_all(outlines), covers), tissue)
        if tissue.core:
            depth, inner = tissue.core
            depths = depth * self._rng.uniform(0.88, 1.12, len(outlines))
            self._paint(self._inset(outlines, depths), inner, covers)

    def _inset(self, outlines: Geometries, depths: Floats) -> Geometries:
        """What lies deeper than some depths, with blunt corners, and an edge as uneven as cells make it."""
        blunting = np.minimum(depths / 4, 4)
        deep = shapely.buffer(outlines, -depths - blunting, quad_segs=3)
        return parts(wobbled(self._rng, parts(shapely.buffer(deep, blunting, quad_segs=3)), 24, 0.1))

    def _paint_structures(self, region: Any, tissue: Tissue) -> None:
        if region.is_empty:
            return
        shapely.prepare(region)
        taken = as_array([])
        for pattern, inner in tissue.structures:
            outlines = parts(pattern.outlines(self._rng, region, taken))
            self._paint(outlines, inner)
            taken = np.concatenate([taken, outlines])

    def _enrol(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            self.kinds.setdefault(cell, len(self.kinds))

    def _row(self, outlines: Geometries, row: Row, tissue: int) -> Cells:
        points, along = _walk(self._rng, shapely.get_rings(shapely.orient_polygons(outlines)), row.spacing)
        depths = row.depth + row.stagger * self._rng.uniform(-1, 1, len(points))
        inward = np.c_[-np.sin(along), np.cos(along)]
        cells = self._records(row.cell, points + depths[:, None] * inward, tissue)
        cells["angle"] = along + row.upright * math.pi / 2 + self._rng.normal(0, 0.12, len(points))
        return cells

    def _records(self, cell: Cell, points: Floats, tissue: int) -> Cells:
        self._enrol([cell])
        cells = np.zeros(len(points), CELL)
        cells["x"], cells["y"] = points.T
        cells["angle"] = self._rng.uniform(0, math.pi, len(points))
        cells["size"] = np.exp(0.18 * cell.pleomorphism * self._rng.normal(size=len(points)).clip(-2, 2))
        cells["luck"] = self._rng.integers(2**32, size=len(points))
        cells["kind"], cells["tissue"] = self.kinds[cell], tissue
        return cells


def joined(cells: list[Cells]) -> Cells:
    # As plain bytes, because numpy joins records field by field, many times more slowly.
    return np.concatenate([part.view(np.uint8) for part in (np.zeros(0, CELL), *cells)]).view(CELL)


def _walk(rng: np.random.Generator, rings: Geometries, spacing: float) -> tuple[Floats, Floats]:
    """Points about `spacing` apart along rings, and the direction of travel at each."""
    points, ring = shapely.get_coordinates(rings, return_index=True)
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T) * (ring[1:] == ring[:-1])
    ends = np.cumsum(lengths)
    count = int(ends[-1] / spacing)
    distances = (np.arange(count) + rng.uniform(0.25, 0.75, count)) * spacing
    edge = np.searchsorted(ends, distances)
    short = (ends[edge] - distances) / lengths[edge]
    return points[edge + 1] - short[:, None] * steps[edge], np.arctan2(steps[edge, 1], steps[edge, 0])


def _flattened(outlines: Geometries, tissues: list[int]) -> Polygons:
    rings, owners = shapely.get_rings(outlines, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    firsts, lasts = np.searchsorted(ring, ring), np.searchsorted(ring, ring, "right") - 1
    index = np.arange(len(points))
    starts = index[((index - firsts) % _RUN_EDGES == 0) & (index < lasts)]
    runs = _runs(points, starts, np.minimum(starts + _RUN_EDGES, lasts[starts]))
    first_runs = np.searchsorted(owners[ring[starts]], np.arange(len(outlines) + 1))
    return Polygons(points, runs, first_runs, np.array(tissues, np.uint16))


def _runs(points: Floats, starts: NDArray[np.intp], stops: NDArray[np.intp]) -> NDArray[Any]:
    runs = np.empty(len(starts), _RUN)
    runs["start"], runs["stop"] = starts, stops
    runs["left"], runs["top"] = np.minimum(np.minimum.reduceat(points, starts), points[stops]).T
    runs["right"], runs["bottom"] = np.maximum(np.maximum.reduceat(points, starts), points[stops]).T
    return runs
