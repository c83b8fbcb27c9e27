"""Reading .qpdata: from the plain values of a Java stream to QuPath's objects."""

from __future__ import annotations

import json
import math
import struct
from typing import Any, TypeVar, cast, get_args

import numpy as np
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.polygon_repair import untangled
from goldseed.gold.formats.qupath import java
from goldseed.gold.formats.qupath.java import Instance, StreamError
from goldseed.gold.formats.qupath.objects import (
    CORNERED,
    ID_KEY,
    Grid,
    ImageData,
    ObjectKind,
    PathObject,
    Roi,
    RoiKind,
)
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.settings.qupath import ImageType, Stain, Stains, Step, Triple
from goldseed.gold.shapes import stable_id

T = TypeVar("T")

_KINDS: dict[str, ObjectKind] = {
    "PathAnnotationObject": "annotation",
    "PathDetectionObject": "detection",
    "PathCellObject": "cell",
    "PathTileObject": "tile",
    "TMACoreObject": "core",
}
_REUSE = 16
"""How many numbers a file may stand for, per byte. Copies of an object share its vertices."""


def load_qpdata(data: bytes, name: str) -> ImageData:
    """What the bytes of a .qpdata file hold. `name` is for messages."""
    with located(name):
        try:
            return _image_data(java.loads(data), _HierarchyReader(_REUSE * len(data)))
        except StreamError as error:
            problem = str(error)
        except (ValueError, LookupError, RecursionError, struct.error, shapely.errors.GEOSException) as error:
            problem = f"its objects are not laid out as QuPath's are: {type(error).__name__} {error}"
        raise InputError(f"not a whole .qpdata file ({problem})", "Save it again from QuPath.")


def _image_data(values: list[Any], hierarchy: _HierarchyReader) -> ImageData:
    parts = {_class(value): value for value in values if isinstance(value, Instance)}
    if "PathObjectHierarchy" not in parts:
        raise StreamError("it has no object hierarchy")
    top = parts["PathObjectHierarchy"].fields
    objects = hierarchy.children(_a(Instance, top["rootObject"]).items)
    return ImageData(
        type=_image_type(parts.get("ImageData$ImageType")),
        stains=_stains(parts.get("ColorDeconvolutionStains")),
        workflow=tuple(map(_step, _elements(parts.get("Workflow")))),
        objects=objects,
        grid=hierarchy.grid(top["tmaGrid"]),
        colors=hierarchy.colors,
        server=_server(values[1] if len(values) > 1 else None),
    )


def _a(kind: type[T], value: Any) -> T:
    if not isinstance(value, kind):
        raise StreamError(f"it has {type(value).__name__} where {kind.__name__} belongs")
    return value


def _text(value: Any) -> str:
    return "" if value is None else _a(str, value)


def _integer(boxed: Any) -> int | None:
    return None if boxed is None else _a(int, _a(Instance, boxed).fields["value"])


def _class(value: Any) -> str:
    return value.cls.name.rpartition(".")[2] if isinstance(value, Instance) else ""


def _elements(collection: Any) -> list[Any]:
    """The members of any of the JDK's lists, or of a class that writes its members as they do."""
    if collection is None:
        return []
    fields = _a(Instance, collection).fields
    if "list" in fields:  # a read-only view of another list
        return _elements(fields["list"])
    if "element" in fields:
        return [fields["element"]]
    if "a" in fields:  # a view of an array
        return _a(list, fields["a"])
    return [item for item in collection.items if not isinstance(item, bytes)]


def _server(header: Any) -> str:
    # Before 0.3 the header is a line of prose.
    is_json = isinstance(header, str) and header.startswith("{")
    return json.dumps(_a(dict, json.loads(header)).get("server") or {}) if is_json else "{}"


def _image_type(constant: Instance | None) -> ImageType:
    name = _text(constant.fields["name"]) if constant else "UNSET"
    if name not in get_args(ImageType):
        raise StreamError(f"it has the unknown image type {name!r}")
    return cast(ImageType, name)


def _stains(saved: Instance | None) -> Stains | None:
    if saved is None:
        return None
    given = _a(dict, json.loads(_a(str, saved.items[1]), strict=False))
    numbers = [number for number in "123" if f"Stain {number}" in given]
    stains = tuple(Stain(_text(given[f"Stain {n}"]), _triple(given[f"Values {n}"])) for n in numbers)
    return Stains(_text(given["Name"]), stains, _triple(given["Background"]))


def _triple(text: Any) -> Triple:
    red, green, blue = map(float, _text(text).split())
    if not math.isfinite(red + green + blue):
        raise StreamError(f"a stain has the values {text}")
    return red, green, blue


def _step(saved: Any) -> Step:
    if _class(saved) == "SimplePluginWorkflowStep":
        name, plugin, arguments = map(_text, saved.items[1:4])
        return Step(name, plugin=plugin, arguments=arguments)
    fields = _a(Instance, saved).fields
    return Step(_text(fields.get("name")), _text(fields.get("script")))


class _HierarchyReader:
    """Reads the tree of objects, each once, within a budget of numbers."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.colors: dict[str, int] = {}
        self.ids: dict[Instance, str] = {}

    def spend(self, count: int) -> None:
        self.budget -= count
        if self.budget < 0:
            raise StreamError(f"it repeats its content more than {_REUSE} times over")

    def children(self, items: list[Any]) -> tuple[PathObject, ...]:
        first, stop = _child_span(items)
        return tuple([self.path_object(child) for child in items[first:stop]])

    def path_object(self, saved: Any) -> PathObject:
        if (kind := _KINDS.get(_class(saved))) is None:
            raise StreamError(f"it has an object of the unknown class {_class(saved)!r}")
        if saved in self.ids:
            raise StreamError("an object stands twice in its hierarchy")
        first, stop = _child_span(saved.items)
        head = {_class(item): item for item in saved.items[2:first]}
        metadata = self.metadata(head.pop("MetadataMap", None))
        self.ids[saved] = id = metadata.pop(ID_KEY, "") or stable_id("qpdata", len(self.ids))
        measured = next((item for name, item in head.items() if name.endswith("List")), None)
        rest = saved.items[stop:]
        locked = _class(rest[0]) == "Boolean" and bool(rest.pop(0).fields["value"])
        path_class, roi, trailer, *nucleus = rest
        return PathObject(
            kind, id, self.roi(roi), self.label(path_class), _text(saved.items[0]), locked,
            metadata, self.measurements(measured), self.children(saved.items),
            nucleus=self.roi(nucleus[0]) if nucleus and nucleus[0] is not None else None,
            missing=kind == "core" and bool(_a(bytes, trailer)[8]),
            color=_integer(saved.items[1]),
        )  # fmt: skip

    def metadata(self, saved: Instance | None) -> dict[str, str]:
        if saved is None:
            return {}
        _, keys, values = saved.items
        self.spend(len(_a(list, keys)))
        return dict(zip(map(_text, keys), map(_text, _a(list, values)), strict=True))

    def measurements(self, saved: Instance | None) -> dict[str, float]:
        if saved is None:
            return {}
        if "values" in saved.fields:
            names = _elements(saved.fields["names"])
            values = _a(np.ndarray, saved.fields["values"])[: len(names)].tolist() if names else []
        else:
            pairs = [_a(Instance, pair).fields for pair in _elements(saved.fields["list"])]
            names, values = [pair["name"] for pair in pairs], [_a(float, pair["value"]) for pair in pairs]
        self.spend(len(names))
        return dict(zip(map(_text, names), values, strict=True))

    def label(self, saved: Any) -> str:
        if saved is None:
            return ""
        fields = _a(Instance, saved).fields
        label = ": ".join(filter(None, (self.label(fields["parentClass"]), _text(fields["name"]))))
        self.spend(len(label))
        if label and (color := _integer(fields["colorRGB"])) is not None:
            self.colors[label] = color
        return label

    def roi(self, saved: Any) -> Roi:
        kind, fields = _class(saved).partition("ROI$")[0], _a(Instance, saved).fields
        plane = _a(int, fields["c"]), _a(int, fields["z"]), _a(int, fields["t"])
        if kind in CORNERED:
            corners = [_a(float, fields[name]) for name in ("x", "y", "x2", "y2")]
            return Roi(cast(RoiKind, kind), np.reshape(corners, (2, 2)), plane)
        if kind in ("Polygon", "Polyline", "Points"):
            return Roi(cast(RoiKind, kind), self.points(fields["x"], fields["y"]), plane)
        if kind == "Geometry":
            self.spend(len(_a(np.ndarray, fields["wkb"])) // 8)
            with np.errstate(invalid="ignore"):
                return Roi("Geometry", shapely.from_wkb(fields["wkb"].tobytes()), plane)
        if kind == "Area":
            return Roi("Geometry", self.area(_a(list, fields["x"]), _a(list, fields["y"])), plane)
        raise StreamError(f"it has a ROI of the unknown class {_class(saved)!r}")

    def points(self, x: Any, y: Any) -> Floats:
        self.spend(len(_a(np.ndarray, x)))
        with np.errstate(invalid="ignore"):
            return np.column_stack([x, _a(np.ndarray, y)]).astype(float)

    def area(self, xs: list[Any], ys: list[Any]) -> Any:
        """Before 0.2, a shape with holes was a list of rings."""
        region: Geometry = shapely.Polygon()
        for ring in map(self.points, xs, ys):
            if len(ring) >= 3:
                region = region.symmetric_difference(untangled(shapely.Polygon(ring), "in QuPath"))
        return region

    def grid(self, saved: Any) -> Grid | None:
        if saved is None:
            return None
        fields = _a(Instance, saved).fields
        cores = tuple(self.ids[_a(Instance, core)] for core in _elements(fields["cores"]))
        return Grid(_a(int, fields["gridWidth"]), _a(int, fields["gridHeight"]), cores)


def _child_span(items: list[Any]) -> tuple[int, int]:
    """Where an object's children lie among its items: after the first raw value, which counts them."""
    at = [isinstance(item, bytes) for item in items[:6]].index(True)
    (count,) = struct.unpack(">I", items[at])
    return at + 1, at + 1 + count
