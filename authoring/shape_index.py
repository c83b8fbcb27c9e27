"""The shapes of one image, kept so that an edit or a look-up costs the same however many there are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.authoring.coverage import double_counted
from goldseed.gold.geometry import Bounds, Geometries, Geometry, as_array
from goldseed.gold.shapes import Shape, Shapes, ShapeType

Slots = NDArray[np.intp]
Rows = NDArray[Any]
"""An array of `ROW`."""

ROW = np.dtype(
    [
        ("shape", object),
        ("geometry", object),
        ("bounds", float, 4),
        ("label", np.intp),  # an index into `ShapeIndex.names`
        ("is_point", bool),
        ("count", np.intp),  # 1, or the size of a set of points, or 0 where the shape was removed
        ("area", float),
        ("score", float),  # infinite where there is none, so that no threshold hides the shape
    ]
)
_VACANT = (None, None, np.nan, 0, False, 0, 0.0, 0.0)
_MOST_UNINDEXED = 500
"""So many edited shapes are searched apart from the main tree, before it is built anew."""


class ClassTotals(NamedTuple):
    shapes: int
    area: float
    """Square pixels. Where two shapes of the class overlap, that counts once."""


class ShapeIndex:
    """Shapes by id. Each id keeps its slot for good, so an undone deletion returns to its place."""

    def __init__(self, shapes: Shapes) -> None:
        self.names: list[str] = []
        self._slots = {shape.id: slot for slot, shape in enumerate(shapes)}
        self.extent: Bounds = (np.inf, np.inf, -np.inf, -np.inf)
        """Holds every shape that the index has had."""
        self.rows = self._rows_for(shapes)
        self.strokes: dict[str, int] = {}
        """For the shapes that were drawn, grown or moved here: the number of the last edit that did so."""
        self._edit_count = 0
        self._double_counted: dict[int, float] = {}
        """By label, for those whose totals have been asked for."""
        self._edited: Slots
        """The slots on which the main tree is out of date."""
        self._reindex()

    def __contains__(self, id: str) -> bool:
        return self.get(id) is not None

    def __getitem__(self, id: str) -> Shape:
        shape = self.get(id)
        if shape is None:
            raise KeyError(id)
        return shape

    def __len__(self) -> int:
        return int(np.count_nonzero(self.rows["count"]))

    def get(self, id: str) -> Shape | None:
        return self.rows["shape"][self._slots[id]] if id in self._slots else None

    def slot_of(self, id: str) -> int | None:
        """Also of a shape that was removed."""
        return self._slots.get(id)

    def slots(self, ids: Iterable[str] | None = None) -> Slots:
        """The slots of some ids, or of every shape."""
        if ids is None:
            return np.flatnonzero(self.rows["count"])
        return np.array([self._slots[id] for id in ids], dtype=np.intp)

    def shapes(self, slots: Slots | None = None) -> Shapes:
        return Shapes(self.rows["shape"][self.slots() if slots is None else slots].tolist())

    def change(self, put: Shapes, removed: Iterable[str]) -> None:
        """Remove some shapes, and add or replace others."""
        gone = self.slots(id for id in removed if id in self)
        self._note_strokes(put)
        if len(put) + len(gone) > _MOST_UNINDEXED:
            self._double_counted.clear()
        replaced = self.slots(shape.id for shape in put if shape.id in self)
        places = np.concatenate([put.geometry, self.rows["geometry"][np.concatenate([gone, replaced])]])
        self._count_overlaps(places, -1)
        self._replace(put, gone)
        self._count_overlaps(places, 1)

    def _note_strokes(self, put: Shapes) -> None:
        """A shape that is trimmed, or only described, keeps its turn."""
        self._edit_count += 1
        for shape in put:
            old = self.get(shape.id)
            if old is None or (
                old.geometry is not shape.geometry and shape.geometry.area > old.geometry.area - 1e-6
            ):
                self.strokes[shape.id] = self._edit_count

    def _count_overlaps(self, places: Geometries, sign: int) -> None:
        """An edit changes the overlaps only among the shapes that are near it."""
        if self._double_counted:
            near = self.rows[np.unique(self.pairs(places)[1])]
            for code in self._double_counted.keys() & set(near["label"].tolist()):
                self._double_counted[code] += sign * double_counted(_outlines(near, code))

    def _replace(self, put: Shapes, gone: Slots) -> None:
        self.rows[gone] = _VACANT
        slots = np.array([self._slots.setdefault(shape.id, len(self._slots)) for shape in put], np.intp)
        if len(self._slots) > len(self.rows):
            self._grow()
        self.rows[slots] = self._rows_for(put)
        self._edited = np.union1d(self._edited, np.concatenate([gone, slots]))
        if len(self._edited) > _MOST_UNINDEXED:
            self._reindex()
        self._recent = shapely.STRtree(self.rows["geometry"][self._edited])

    def _grow(self) -> None:
        spare = np.empty(len(self._slots) - len(self.rows) + 1024, ROW)
        spare[:] = _VACANT
        self.rows = np.concatenate([self.rows, spare])

    def _rows_for(self, shapes: Shapes) -> Rows:
        self.names += [name for name in dict.fromkeys(shapes.labels.tolist()) if name not in self.names]
        codes = {name: code for code, name in enumerate(self.names)}
        rows = np.empty(len(shapes), ROW)
        rows["shape"], rows["geometry"] = as_array(shapes), shapes.geometry
        rows["bounds"], rows["area"] = shapely.bounds(shapes.geometry), shapes.areas
        rows["label"] = [codes[shape.label] for shape in shapes]
        rows["score"] = [np.inf if shape.score is None else shape.score for shape in shapes]
        rows["is_point"] = [shape.type is ShapeType.POINT for shape in shapes]
        rows["count"] = np.where(rows["is_point"], shapely.get_num_geometries(shapes.geometry), 1).clip(1)
        edges = np.vstack([rows["bounds"], self.extent])
        self.extent = (*np.nanmin(edges[:, :2], axis=0).tolist(), *np.nanmax(edges[:, 2:], axis=0).tolist())
        return rows

    def _reindex(self) -> None:
        self._tree = shapely.STRtree(self.rows["geometry"])
        self._edited = np.empty(0, np.intp)
        self._recent = shapely.STRtree([])

    def pairs(self, geometries: Geometries) -> tuple[Slots, Slots]:
        """Indices into `geometries`, each with the slot of a shape whose bounds meet that geometry's."""
        old, recent = self._tree.query(geometries), self._recent.query(geometries)
        recent[1] = self._edited[recent[1]]
        asked, slots = np.hstack([old[:, ~np.isin(old[1], self._edited)], recent])
        return asked, slots

    def within(self, bounds: Bounds) -> Slots:
        """The slots, in order, of the shapes whose bounds meet a window."""
        return np.sort(self.pairs(as_array([shapely.box(*bounds)]))[1])

    def touching(self, geometry: Geometry, reach: float = 0.0) -> Shapes:
        """The shapes that come within `reach` pixels of a geometry."""
        x0, y0, x1, y1 = geometry.bounds
        slots = self.within((x0 - reach, y0 - reach, x1 + reach, y1 + reach))
        return self.shapes(slots[shapely.distance(self.rows["geometry"][slots], geometry) <= reach])

    def tallies(self) -> dict[str, ClassTotals]:
        """By label, for those that are in use."""
        counts = np.bincount(self.rows["label"], self.rows["count"])
        areas = np.bincount(self.rows["label"], self.rows["area"])
        totals = {}
        for code in np.flatnonzero(counts).tolist():
            if code not in self._double_counted:
                self._double_counted[code] = double_counted(_outlines(self.rows, code))
            area = max(areas[code] - self._double_counted[code], 0.0)
            totals[self.names[code]] = ClassTotals(int(counts[code]), area)
        return totals


def _outlines(rows: Rows, code: int) -> Geometries:
    return np.asarray(rows["geometry"][(rows["label"] == code) & (rows["area"] > 0)])
