"""Between shapes and QuPath's objects. QuPath counts pixels from `origin`, the corner of the scanned area."""

from __future__ import annotations

import math
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, truncated_list, warn
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.collector import PLANE
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.polygon_repair import untangled
from goldseed.gold.formats.qupath.objects import CASE_KEY, Grid, ImageData, ObjectKind, PathObject, Roi, argb
from goldseed.gold.labels import Label
from goldseed.gold.read_options import Plane
from goldseed.gold.settings.qupath import Core, QuPathImage, TmaGrid
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType, Value, stable_id

Origin: TypeAlias = tuple[int, int]

_SCORE = "score"
"""The measurement that holds a shape's score."""
_GRID = 0.01
"""From 0.6, QuPath snaps shapes with holes or parts to this many pixels as it loads them."""


def to_image_data(
    name: str, annotations: Shapes, image: QuPathImage, labels: Iterable[Label], origin: Origin
) -> ImageData:
    """One image's annotations and settings, as QuPath holds them. `name` is the item's."""
    groups: dict[ObjectKind, Shapes] = {
        "annotation": annotations, "detection": image.detections, "tile": image.tiles, "cell": image.cells,
    }  # fmt: skip
    nuclei = {shape.id: _roi(name, shape, origin) for shape in image.nuclei}
    cores = [_core(name, core, origin) for core in (image.tma.cores if image.tma else ())]
    objects = [
        _path_object(name, kind, shape, origin).but(nucleus=nuclei.get(shape.id) if kind == "cell" else None)
        for kind, shapes in groups.items()
        for shape in shapes.identified(f"{name}/{kind}")
    ]
    return ImageData(
        image.type, image.stains, image.workflow,
        objects=_nested(name, [*cores, *objects], image.parents),
        grid=Grid(image.tma.columns, image.tma.rows, tuple(core.id for core in cores)) if image.tma else None,
        colors={label.name: argb(label.rgb) for label in labels},
    )  # fmt: skip


def as_stored(value: Value) -> Value:
    """An attribute as QuPath keeps it: a number is a measurement, and anything else is text."""
    return str(value).lower() if isinstance(value, bool) else value


def _uuid(id: str) -> str:
    try:
        return str(uuid.UUID(id))
    except ValueError:
        return stable_id(id)


def _nested(name: str, objects: list[PathObject], parents: dict[str, str]) -> tuple[PathObject, ...]:
    known = {member.id for member in objects}
    parent_of = {_uuid(child): _uuid(parent) for child, parent in parents.items() if _uuid(parent) in known}
    waiting: dict[str, list[PathObject]] = defaultdict(list)
    for member in objects:
        waiting[parent_of.get(member.id, "")].append(member)

    def under(id: str) -> tuple[PathObject, ...]:
        return tuple(member.but(children=under(member.id)) for member in waiting.pop(id, []))

    tree = under("")
    if waiting:
        raise InputError(
            f"the objects {truncated_list(waiting)} lie under one another", "Correct `parents`.", path=name
        )
    return tree


def _core(name: str, core: Core, origin: Origin) -> PathObject:
    roi = Roi("Ellipse", np.reshape(core.bounds, (2, 2)) - origin)
    id = _uuid(core.id or f"{name}/core/{core.name}")
    metadata = {CASE_KEY: core.case_id} if core.case_id else {}
    return PathObject("core", id, roi, name=core.name, metadata=metadata, missing=core.missing)


def _path_object(name: str, kind: ObjectKind, shape: Shape, origin: Origin) -> PathObject:
    values = {key: as_stored(value) for key, value in shape.attributes.items()}
    if shape.score is not None:
        values[_SCORE] = shape.score
    return PathObject(
        kind, _uuid(shape.id), _roi(name, shape, origin), shape.label, shape.name, shape.locked,
        metadata={key: value for key, value in values.items() if isinstance(value, str)},
        measurements={key: float(value) for key, value in values.items() if not isinstance(value, str)},
    )  # fmt: skip


def _roi(name: str, shape: Shape, origin: Origin) -> Roi:
    if shape.type in (ShapeType.BOX, ShapeType.ELLIPSE) and not shape.angle:
        corners = np.reshape(shape.bounds, (2, 2)) - origin
        return Roi("Rectangle" if shape.type is ShapeType.BOX else "Ellipse", corners)
    points = shape.points - origin
    if shape.type is ShapeType.LINE:
        return Roi("Line" if len(points) == 2 else "Polyline", points)
    if shape.type is ShapeType.POINT:
        return Roi("Points", points)
    if shape.type not in AREAS:
        raise InputError(f"QuPath cannot hold a {shape.type}", "Choose another platform.", path=name)
    if shape.type is not ShapeType.POLYGON:
        what = "a mask" if shape.type is ShapeType.MASK else f"a turned {shape.type}"
        warn(f"{name}: QuPath holds {what} as a polygon")
    if geo.is_one_ring(shape.geometry):
        return Roi("Polygon", points[:-1])
    return Roi("Geometry", _snapped(geo.shifted(shape.geometry, -origin[0], -origin[1])))


def _snapped(region: geo.Geometry) -> geo.Geometry:
    """On QuPath's grid and still valid, so that every version loads the same shape."""
    rounded = shapely.set_precision(region, _GRID, mode="pointwise")
    return shapely.set_precision(region, _GRID) if region.is_valid and not rounded.is_valid else rounded


def from_image_data(name: str, data: ImageData, origin: Origin) -> tuple[Shapes, QuPathImage]:
    """An image's annotations, and all else that its data holds. `name` is for warnings."""
    shapes: dict[str, list[Shape]] = defaultdict(list)
    for kind, shape in _shapes(name, data, origin):
        shapes[kind].append(shape)
    return Shapes(shapes["annotation"]), QuPathImage(
        data.type, data.stains, workflow=data.workflow, tma=_tma(data, Shapes(shapes["core"])),
        detections=Shapes(shapes["detection"]), tiles=Shapes(shapes["tile"]),
        cells=Shapes(shapes["cell"]), nuclei=Shapes(shapes["nucleus"]),
        parents={member.id: parent for member, parent in data.walk() if parent},
    )  # fmt: skip


def _shapes(name: str, data: ImageData, origin: Origin) -> Iterator[tuple[str, Shape]]:
    empty = []
    for member, _ in data.walk():
        if (shape := _shape(name, member.roi, origin)) is None:
            empty.append(member.name or member.id)
            continue
        plane = {PLANE: str(Plane(*member.roi.plane[1:]))} if any(member.roi.plane[1:]) else {}
        # QuPath gives NaN for a measurement that was never made, so that is what NaN means.
        values = {key: value for key, value in member.measurements.items() if math.isfinite(value)}
        score = values.pop(_SCORE, None)
        yield member.kind, shape.but(
            label=member.label, id=member.id, name=member.name, locked=member.locked,
            score=score, attributes={**member.metadata, **values, **plane},
        )  # fmt: skip
        if member.nucleus and (nucleus := _shape(name, member.nucleus, origin)):
            yield "nucleus", nucleus.but(id=member.id, label=member.label)
    if empty:
        warn(f"{name}: left out objects with no usable outline: {truncated_list(empty)}")


def _shape(name: str, roi: Roi, origin: Origin) -> Shape | None:
    points = shapely.get_coordinates(roi.outline) if isinstance(roi.outline, geo.Geometry) else roi.outline
    fewest = {"Points": 1, "Polygon": 3, "Geometry": 3}.get(roi.kind, 2)
    if len(points) < fewest or not np.abs(points).max() <= limits.COORDINATE:
        return None
    points = points + origin
    if roi.kind in ("Rectangle", "Ellipse"):
        x0, y0, x1, y1 = points.ravel().tolist()
        return (Shape.box if roi.kind == "Rectangle" else Shape.ellipse)((x0, y0, x1, y1))
    if roi.kind in ("Line", "Polyline"):
        return Shape.line(points)
    if roi.kind == "Points":
        return Shape(
            ShapeType.POINT, shapely.MultiPoint(points) if len(points) > 1 else shapely.Point(points[0])
        )
    if isinstance(roi.outline, geo.Geometry):
        outline = geo.areal(geo.shifted(roi.outline, *origin))
    else:
        outline = shapely.Polygon(points)
    with located(name):
        region = untangled(outline, name)
    return None if region.is_empty else Shape(ShapeType.POLYGON, region)


def _tma(data: ImageData, shapes: Shapes) -> TmaGrid | None:
    if data.grid is None:
        return None
    missing = {member.id for member in data.objects if member.missing}
    cores = {}
    for shape in shapes:
        case = str(shape.attributes.get(CASE_KEY, ""))
        cores[shape.id] = Core(shape.name, shape.bounds, shape.id in missing, case, shape.id)
    return TmaGrid(
        data.grid.columns, data.grid.rows, tuple(cores[id] for id in data.grid.cores if id in cores)
    )
