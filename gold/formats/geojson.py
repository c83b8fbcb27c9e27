"""goldseed's own gold: a file for each item, which holds everything, and which QuPath imports as it is.

What GeoJSON lacks travels in each feature's `goldseed` property. Shapes that have no place in an image
(tags and spans) are listed under `marks`, so the file of a text or a recording is plain JSON.

The file is a `FeatureCollection` with a feature on each line. Its member `goldseed`
holds the format's version, the image, the author and the labels.
"""

from __future__ import annotations

import math
from typing import Any

import msgspec
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import features
from goldseed.gold.formats.core.collector import Run, ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.features import Classification, FeatureGeometry
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.rectangles import upright
from goldseed.gold.formats.core.text import hex_color, to_json
from goldseed.gold.geometry import Bounds
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, SPANS, Keypoint, Relation, Shape, ShapeType, Value

VERSION = 1


class _Version(msgspec.Struct):
    version: int


class _Versioned(msgspec.Struct):
    goldseed: _Version


class _Header(msgspec.Struct, omit_defaults=True):
    version: int
    item: Item
    author: str = ""
    labels: tuple[Label, ...] = ()


class _Extra(msgspec.Struct, omit_defaults=True):
    """The fields of a shape that a feature has no place for."""

    type: ShapeType
    id: str = ""
    attributes: dict[str, Value] = {}
    score: float | None = None
    angle: float = 0.0
    occluded: bool = False
    group: int | None = None
    keypoints: tuple[Keypoint, ...] = ()
    pose_box: Bounds | None = None
    relations: tuple[Relation, ...] = ()
    frame: int | None = None
    track: str | None = None
    outside: bool = False
    proposed_by: str = ""


class _Unplaced(_Extra, omit_defaults=True):
    label: str = ""
    name: str = ""
    locked: bool = False
    span: tuple[float, float] | None = None
    position: int | None = None
    """Its index among all the item's shapes, where it does not simply follow the features."""


class _Properties(msgspec.Struct, rename="camel"):
    name: str = ""
    classification: Classification | None = None
    is_locked: bool = False
    goldseed: _Extra | None = None


class _GoldFeature(msgspec.Struct):
    geometry: FeatureGeometry
    id: str = ""
    properties: _Properties = msgspec.field(default_factory=_Properties)


class _GoldFile(msgspec.Struct):
    goldseed: _Header
    features: list[_GoldFeature] = []
    marks: list[_Unplaced] = []


def _read(document: Document, collector: ShapeCollector) -> None:
    if (version := document.json(_Versioned).goldseed.version) > VERSION:
        problem = f"its format version is {version}, and this goldseed reads {VERSION}"
        raise InputError(problem, "Upgrade goldseed.")
    file = document.json(_GoldFile)
    for label in file.goldseed.labels:
        if strays := {end for edge in label.edges for end in edge} - {joint.name for joint in label.joints}:
            raise ValueError(
                f"an edge of the label {label.name!r} ends at {min(strays)!r}, which is no joint"
            )
    collector.author = file.goldseed.author
    collector.labels += (label.but(color=hex_color(label.color)) for label in file.goldseed.labels)
    collector.start(file.goldseed.item)
    rows: list[tuple[int, _GoldFeature | _Unplaced]] = list(enumerate(file.features))
    for index, entry in enumerate(file.marks):
        rows.insert(len(rows) if entry.position is None else entry.position, (index, entry))
    for index, row in rows:
        if isinstance(row, _Unplaced):
            collector.place = f"marks[{index}]"
            _read_unplaced(row, collector)
        else:
            collector.place = f"features[{index}]"
            _read_feature(row, collector)


def _read_unplaced(entry: _Unplaced, collector: ShapeCollector) -> None:
    fields = msgspec.structs.asdict(entry)
    del fields["span"], fields["position"]
    if entry.type in SPANS and entry.span:
        check_run(entry.span)
        collector.add(Shape.span(start=entry.span[0], end=entry.span[1], **fields))
    elif entry.type in (ShapeType.TAG, ShapeType.SKELETON):
        collector.add(
            Shape(geometry=shapely.Point() if entry.type is ShapeType.TAG else shapely.MultiPoint(), **fields)
        )
    else:
        raise ValueError(f"this {entry.type} has no place")


def _read_feature(feature: _GoldFeature, collector: ShapeCollector) -> None:
    properties, kind, parts = feature.properties, feature.geometry.type, feature.geometry.parts()
    label = properties.classification.label if properties.classification else ""
    fields: dict[str, Any] = msgspec.structs.asdict(properties.goldseed) if properties.goldseed else {}
    fields |= {"id": fields.get("id") or feature.id, "name": properties.name, "locked": properties.is_locked}
    type = fields.pop("type", ShapeType.POLYGON)
    if kind.endswith("Polygon"):
        if not fields.get("outside") and not _is_still(type, parts, fields.get("angle", 0.0)):
            collector.note("outlines that were edited out of their type were read as polygons")
            type, fields["angle"] = ShapeType.POLYGON, 0.0
        collector.polygon(parts, label, type, **fields)
    elif type is ShapeType.SKELETON:
        _read_skeleton(parts[0][0] if parts else [], label, fields, collector)
    else:
        for (run,) in parts:
            (collector.points if kind.endswith("Point") else collector.line)(run, label, **fields)


def _is_still(type: ShapeType, parts: list[list[Run]], angle: float) -> bool:
    """Whether an outline is what its type says. Someone may have edited the file."""
    if type not in (ShapeType.BOX, ShapeType.ELLIPSE):
        return type in AREAS
    if len(parts) != 1 or len(parts[0]) != 1 or len(ring := parts[0][0]) < 8:
        return False
    if type is ShapeType.BOX and not angle and upright(ring):
        return True
    check_run([*ring, angle, 0])
    found = shapely.Polygon(zip(ring[::2], ring[1::2], strict=True))
    ideal = (geo.box if type is ShapeType.BOX else geo.ellipse)(geo.unturned_bounds(found, angle), angle)
    return math.isclose(found.area, ideal.area, rel_tol=1e-3)


def _read_skeleton(run: Run, label: str, fields: dict[str, Any], collector: ShapeCollector) -> None:
    keypoints = fields.pop("keypoints")
    if run != [value for joint in keypoints if joint.visibility for value in (joint.x, joint.y)]:
        collector.note("skeletons whose points differ from their keypoints were read by their keypoints")
    collector.skeleton(keypoints, label, **fields)


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    classes = features.classifications(gold.labels, shapes)
    placed, unplaced = [], []
    for index, shape in enumerate(shapes):
        if shape.type in SPANS or shape.geometry.is_empty:
            unplaced.append((index, shape))
        else:
            extra = _Extra(**_fields(shape, _Extra))
            if features.UUID.fullmatch(shape.id):
                extra.id = ""
            placed.append(features.feature(shape, index, classes, {"goldseed": extra}))
    members = [b'"goldseed":' + to_json(_Header(VERSION, item, gold.author, gold.labels))]
    if placed or item.media not in ("text", "audio"):
        members = [b'"type":"FeatureCollection"', *members, b'"features":' + features.line_by_line(placed)]
    rows = [_unplaced(shape, index if placed else None, item, notes) for index, shape in unplaced]
    if unplaced:
        members.append(b'"marks":' + features.line_by_line(filter(None, rows)))
    return b"{%s}\n" % b",\n".join(members)


def _fields(shape: Shape, kind: type[_Extra]) -> dict[str, Any]:
    return {name: getattr(shape, name) for name in kind.__struct_fields__ if name in Shape.__struct_fields__}


def _unplaced(shape: Shape, position: int | None, item: Item, notes: Notes) -> bytes | None:
    if shape.type not in (*SPANS, ShapeType.TAG, ShapeType.SKELETON):
        notes.add("empty shapes are left out", item.name)
        return None
    span = tuple(shape.points[:, 0].tolist()) if shape.type in SPANS else None
    return to_json(_Unplaced(**_fields(shape, _Unplaced), span=span, position=position))


FORMAT = Format(
    "geojson",
    "goldseed GeoJSON",
    ".geojson",
    lambda document: "goldseed" in document.keys and document.opening == b"{",
    _read,
    _write,
    capabilities=None,
    one_image=True,
)
