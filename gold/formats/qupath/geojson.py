"""QuPath's GeoJSON, from version 0.2 on, and plain GeoJSON from other tools.

QuPath counts from the corner of a slide's scanned area, so shapes move by the item's origin both ways.

An upright rectangle is a box. Measurements and metadata are attributes, and so is
`objectType` for anything but an annotation. A cell's nucleus is left out.
"""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.formats.core import features
from goldseed.gold.formats.core.collector import Run, ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.features import Classification, FeatureGeometry
from goldseed.gold.formats.core.fitting import Capabilities, shape_place
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import plain_values, spelled, to_json, typed
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.read_options import Plane
from goldseed.gold.shapes import Shape, ShapeType, Value

OBJECT_TYPE = "objectType"
"""The attribute that marks an object as a detection, a cell, a tile or a TMA core."""

_OLD_TYPES = {
    "PathDetectionObject": "detection",
    "PathCellObject": "cell",
    "PathTileObject": "tile",
    "TMACoreObject": "tmaCore",
    "tma_core": "tmaCore",
    "PathAnnotationObject": "annotation",
}
_KNOWN = frozenset(
    {OBJECT_TYPE, "object_type", "name", "color", "colorRGB", "classification", "isLocked", "measurements"}
    | {"metadata", "childObjects", "goldseed"}
)
_LABEL_KEYS = ("label", "class", "className", "class_name", "category")
_NOT_NUMBERS = ("NaN", "Infinity", "-Infinity")
_PRECISION = 0.01


class _QuPathFeature(msgspec.Struct, rename="camel"):
    geometry: FeatureGeometry | None = None
    id: str | int | None = None
    nucleus_geometry: msgspec.Raw = msgspec.Raw()
    properties: dict[str, Any] | None = None


class _Collection(msgspec.Struct):
    features: list[_QuPathFeature]


class _Measurement(msgspec.Struct):
    name: str
    value: Any = None


def _recognises(document: Document) -> bool:
    keys = document.keys
    if "features" in keys or ("type" in keys and keys & {"geometry", "coordinates", "geometries"}):
        return True
    return document.opening == b"[" and not keys and document.json(list[msgspec.Raw]) == []


def _features(document: Document) -> list[_QuPathFeature]:
    if "features" in document.keys:
        return [feature for collection in document.records(_Collection) for feature in collection.features]
    if "geometry" in document.keys:
        return document.records(_QuPathFeature)
    return [_QuPathFeature(geometry) for geometry in document.records(FeatureGeometry)]


def _flattened(listed: list[_QuPathFeature]) -> Iterator[_QuPathFeature]:
    """Scripts can export the hierarchy, with each object's children inside it."""
    for feature in listed:
        yield feature
        if children := (feature.properties or {}).get("childObjects"):
            yield from _flattened(
                msgspec.json.decode(to_json(children), type=list[_QuPathFeature], strict=False)
            )


def _read(document: Document, collector: ShapeCollector) -> None:
    real = collector.real()
    origin = real.origin if real else (0, 0)
    collector.start(Item("", media="slide"))
    classes: dict[str, str] = {}
    listed = list(_flattened(_features(document)))
    # QuPath leaves out the first plane, so in a file that names others, no plane means the first.
    is_stack = any(_plane(feature) != Plane() for feature in listed)
    for index, feature in enumerate(listed):
        if is_stack and feature.geometry and not collector.takes_plane(_plane(feature)):
            continue
        collector.place = f"features[{index}]"
        properties = feature.properties or {}
        if feature.geometry is None:
            collector.note("features with no geometry were left out")
        elif properties.get(OBJECT_TYPE) != "root":
            label = _label(properties, classes, collector)
            _read_geometry(feature.geometry, origin, label, _fields(feature, properties), collector)
        if len(feature.nucleus_geometry) > len(b"null"):
            collector.note("cells were read by their outlines, without their nuclei")


def _plane(feature: _QuPathFeature) -> Plane:
    given = feature.geometry.plane if feature.geometry else None
    return Plane(given.get("z", 0), given.get("t", 0)) if given else Plane()


def _unpacked(value: Any) -> Any:
    """GIS tools and GeoPandas save a nested property as text: as its JSON, or as Python prints it."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError):
                return parse(value.strip())
    return value


def _label(properties: dict[str, Any], known: dict[str, str], collector: ShapeCollector) -> str:
    """A feature's class. `known` spares the work for one that has been met before."""
    given = _unpacked(properties.get("classification"))
    if given is None:
        return next((str(properties[key]) for key in _LABEL_KEYS if properties.get(key) is not None), "")
    if isinstance(given, str):
        return given
    if (key := repr(given)) not in known:
        found = msgspec.convert(
            {"names": given} if isinstance(given, list) else given, Classification, strict=False
        )
        known[key] = found.label
        collector.labels.append(Label(found.label, found.hex))
    return known[key]


def _fields(feature: _QuPathFeature, properties: dict[str, Any]) -> dict[str, Any]:
    id = str(feature.id or "")
    attributes = _attributes(properties)
    kind = str(
        properties.get(OBJECT_TYPE) or properties.get("object_type") or _OLD_TYPES.get(id, "annotation")
    )
    if kind != "annotation":
        attributes[OBJECT_TYPE] = _OLD_TYPES.get(kind, kind)
    score = attributes.pop("score") if type(attributes.get("score")) in (int, float) else None
    return {
        "id": id if len(id) == 36 else "",
        "name": str(properties.get("name") or ""),
        "locked": properties.get("isLocked") is True,
        "attributes": attributes,
        "score": None if score is None else float(score),
    }


def _attributes(properties: dict[str, Any]) -> dict[str, Value]:
    """Measurements, metadata and the properties of other tools, all as attributes."""
    found: dict[str, Any] = {}
    if not properties.keys() <= _KNOWN:
        taken = _KNOWN if properties.get("classification") else _KNOWN.union(_LABEL_KEYS)
        found = {key: value for key, value in properties.items() if key not in taken}
    if measurements := _unpacked(properties.get("measurements")):
        if not isinstance(measurements, dict):
            measurements = {
                entry.name: entry.value for entry in msgspec.convert(measurements, list[_Measurement])
            }
        found |= {name: value for name, value in measurements.items() if value not in _NOT_NUMBERS}
    if metadata := _unpacked(properties.get("metadata")):
        for name, value in msgspec.convert(metadata, dict[str, Any]).items():
            found[name] = typed(value, "checkbox") if value in ("true", "false") else value
    return plain_values(found) if found else {}


def _read_geometry(
    geometry: FeatureGeometry,
    origin: tuple[int, int],
    label: str,
    fields: dict[str, Any],
    collector: ShapeCollector,
) -> None:
    if geometry.type == "GeometryCollection":
        collector.note("geometry collections were split into a shape for each member")
        for member in geometry.geometries:
            _read_geometry(member, origin, label, fields, collector)
        return
    parts = geometry.parts()
    if origin != (0, 0):
        parts = [[_moved(run, origin) for run in part] for part in parts]
    if not geometry.type.endswith("Polygon"):
        for (run,) in parts:
            (collector.points if geometry.type.endswith("Point") else collector.line)(run, label, **fields)
    elif len(parts) != 1 or len(parts[0]) != 1:
        collector.polygon(parts, label, **fields)
    elif geometry.is_ellipse and (ring := parts[0][0]):
        check_run(ring)
        collector.ellipse((min(ring[::2]), min(ring[1::2]), max(ring[::2]), max(ring[1::2])), label, **fields)
    else:
        collector.box_or_outline(parts[0][0], label, **fields)


def _moved(run: Run, origin: tuple[int, int]) -> Run:
    return [value + origin[index % 2] for index, value in enumerate(run)]


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    classes = features.classifications(gold.labels, shapes)
    rows = []
    for index, (shape, geometry) in enumerate(zip(shapes, _snapped(shapes.geometry, item), strict=True)):
        if geometry.is_empty:
            notes.add(f"shapes thinner than {_PRECISION} pixels are left out", shape_place(item, index))
        else:
            rows.append(features.feature(shape.but(geometry=geometry), index, classes, _properties(shape)))
    return b'{"type":"FeatureCollection","features":%s}\n' % features.line_by_line(rows)


def _snapped(geometry: geo.Geometries, item: Item) -> geo.Geometries:
    """In QuPath's frame and on its grid. It refuses a whole file for one outline that snapping spoils."""
    moved = geo.shifted(geometry, -item.origin[0], -item.origin[1])
    snapped: geo.Geometries = shapely.transform(moved, lambda xy: np.round(xy, 2))
    spoiled = ~shapely.is_valid(snapped)
    snapped[spoiled] = shapely.set_precision(
        shapely.make_valid(np.compress(spoiled, moved), method="structure"), _PRECISION
    )
    return snapped


def _properties(shape: Shape) -> dict[str, Any]:
    attributes = shape.attributes | ({} if shape.score is None else {"score": shape.score})
    properties: dict[str, Any] = {}
    # QuPath's import skips TMA cores, so they go as annotations.
    if attributes.get(OBJECT_TYPE) in ("detection", "cell", "tile"):
        properties[OBJECT_TYPE] = attributes.pop(OBJECT_TYPE)
    for name, value in attributes.items():
        if isinstance(value, str | bool):
            properties.setdefault("metadata", {})[name] = spelled(value)
        else:
            properties.setdefault("measurements", {})[name] = value
    return properties


FORMAT = Format(
    "qupath",
    "QuPath GeoJSON",
    ".geojson",
    _recognises,
    _read,
    _write,
    Capabilities(
        frozenset({ShapeType.BOX, ShapeType.ELLIPSE, ShapeType.POLYGON, ShapeType.LINE, ShapeType.POINT}),
        frozenset({"name", "locked", "attributes", "score"}),
        holes=True,
        parts=True,
        point_sets=True,
    ),
    one_image=True,
)
