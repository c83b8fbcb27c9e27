"""GeoJSON features as QuPath writes and accepts them. Both of our GeoJSON formats are made of these."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import msgspec
import shapely

from goldseed.gold.formats.core.collector import Run
from goldseed.gold.formats.core.text import hex_color, to_json
from goldseed.gold.geometry import Geometry
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import Shape, ShapeType, stable_id

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_Positions = list[list[float]]
_POINT = msgspec.json.Decoder(list[float], strict=False)
_LINE = msgspec.json.Decoder(_Positions, strict=False)
_RINGS = msgspec.json.Decoder(list[_Positions], strict=False)
_PARTS = msgspec.json.Decoder(list[list[_Positions]], strict=False)


class FeatureGeometry(msgspec.Struct, rename="camel"):
    type: str
    coordinates: msgspec.Raw = msgspec.Raw(b"[]")
    """Parsed one feature at a time, so that a large file's numbers are never all held as lists."""
    geometries: list[FeatureGeometry] = []
    is_ellipse: bool = False
    plane: dict[str, int] | None = None

    def parts(self) -> list[list[Run]]:
        """The rings of each polygon, or for points and lines the one run of each part."""
        match self.type:
            case "Polygon":
                return [[_flat(ring) for ring in _RINGS.decode(self.coordinates)]]
            case "MultiPolygon":
                return [[_flat(ring) for ring in part] for part in _PARTS.decode(self.coordinates)]
            case "Point":
                return [[_POINT.decode(self.coordinates)[:2]]]
            case "MultiPoint" | "LineString":
                return [[_flat(_LINE.decode(self.coordinates))]]
            case "MultiLineString":
                return [[_flat(line)] for line in _RINGS.decode(self.coordinates)]
        raise ValueError(f"{self.type!r} is not a type of GeoJSON geometry")


def _flat(positions: _Positions) -> Run:
    sizes = set(map(len, positions))
    if sizes - {2, 3, 4}:
        raise ValueError("a position is not a pair of numbers")
    return list(chain.from_iterable(positions if sizes == {2} else (position[:2] for position in positions)))


class Classification(msgspec.Struct, rename={"color_rgb": "colorRGB", "parent": "parentClass"}):
    name: str | None = None
    names: list[str] = []
    color: list[int] | int | str | None = None
    color_rgb: int | None = None
    parent: Classification | None = None

    @property
    def label(self) -> str:
        own = ": ".join(self.names) or self.name or ""
        above = self.parent.label if self.parent else ""
        return f"{above}: {own}" if above else own

    @property
    def hex(self) -> str:
        color = self.color if self.color is not None else self.color_rgb
        if isinstance(color, int):
            return f"#{color & 0xFFFFFF:06x}"
        return hex_color(
            "#" + "".join(f"{part:02x}" for part in color[:3]) if isinstance(color, list) else color
        )


def classifications(labels: Iterable[Label], shapes: Iterable[Shape]) -> dict[str, dict[str, Any]]:
    """By label, its class as QuPath wants it: always with a colour, and a derived class in its pieces."""
    found: dict[str, dict[str, Any]] = {}
    for label in scheme(labels, shapes):
        names = label.name.split(": ")
        name = {"names": names} if len(names) > 1 and all(names) else {"name": label.name}
        found[label.name] = name | {"color": label.rgb}
    return found


def feature_id(shape: Shape, index: int) -> str:
    return shape.id if UUID.fullmatch(shape.id) else stable_id(shape.id or index)


def feature(shape: Shape, index: int, classes: dict[str, dict[str, Any]], extra: dict[str, Any]) -> bytes:
    """A shape as a feature, with some properties beyond QuPath's usual ones."""
    geometry = {"type": shape.geometry.geom_type, "coordinates": _coordinates(shape.geometry)}
    if shape.type is ShapeType.ELLIPSE and not shape.angle:
        geometry["isEllipse"] = True
    properties: dict[str, Any] = {"objectType": "annotation"}
    if shape.name:
        properties["name"] = shape.name
    if shape.label:
        properties["classification"] = classes[shape.label]
    if shape.locked:
        properties["isLocked"] = True
    id = feature_id(shape, index)
    return to_json({"type": "Feature", "id": id, "geometry": geometry, "properties": properties | extra})


def _coordinates(geometry: Geometry) -> Any:
    match geometry.geom_type:
        case "Point":
            return shapely.get_coordinates(geometry)[0].tolist()
        case "MultiPolygon":
            return [_coordinates(part) for part in shapely.get_parts(geometry)]
        case "Polygon":
            rings = shapely.get_rings(geometry) if shapely.get_num_interior_rings(geometry) else [geometry]
            return [shapely.get_coordinates(ring).tolist() for ring in rings]
    return shapely.get_coordinates(geometry).tolist()


def line_by_line(rows: Iterable[bytes]) -> bytes:
    """A JSON list with an element a line, so that a change to one shape is a change to one line."""
    body = b",\n".join(rows)
    return b"[\n%s\n]" % body if body else b"[]"
