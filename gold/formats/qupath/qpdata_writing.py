"""Writing .qpdata. QuPath opens a bad file as an empty image and says nothing, so all is checked first.

Refused are tags, skeletons and spans; invalid outlines; repeated ids; a label with a
line break or a stray colon; stains that cannot be separated, or on an image that is not
brightfield; a brightfield type on a multi-channel image; and a TMA grid with the wrong
number of cores.
"""

from __future__ import annotations

import json
import math
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.formats.qupath import java
from goldseed.gold.formats.qupath.java import Instance, JavaClass
from goldseed.gold.formats.qupath.objects import CORNERED, ID_KEY, ImageData, PathObject, Roi
from goldseed.gold.geometry import Geometry
from goldseed.gold.settings.qupath import Stains, Step

OLDEST_QUPATH = "0.5.1"
"""The version that the files claim to come from."""

_EXTERNAL = java.EXTERNALIZABLE | java.IN_BLOCKS
_ENUM = java.SERIALIZABLE | java.IS_ENUM
_STRING = "Ljava/lang/String;"


def _plain(path: str, /, **fields: str) -> JavaClass:
    return JavaClass(f"qupath.lib.{path}", fields=fields)


def _external(path: str, parent: JavaClass | None = None) -> JavaClass:
    return JavaClass(f"qupath.lib.{path}", flags=_EXTERNAL, parent=parent)


def _proxy(kind: str, **fields: str) -> JavaClass:
    prefix = "WKB" if kind == "Geometry" else ""
    return _plain(f"roi.{kind}ROI${prefix}SerializationProxy", c="I", t="I", z="I", **fields)


_NUMBER = JavaClass("java.lang.Number", -8742448824652078965)
_INTEGER = JavaClass("java.lang.Integer", 1360826667806852920, fields={"value": "I"}, parent=_NUMBER)
_BOOLEAN = JavaClass("java.lang.Boolean", -3665804199014368530, fields={"value": "Z"})
_LIST = JavaClass(
    "java.util.ArrayList", 8683452581122892189, java.SERIALIZABLE | java.HAS_WRITER, {"size": "I"}
)

_IMAGE_TYPE = JavaClass(
    "qupath.lib.images.ImageData$ImageType", 0, _ENUM, parent=JavaClass("java.lang.Enum", 0, _ENUM)
)
_STAINS = _external("color.ColorDeconvolutionStains")
_WORKFLOW = _external("plugins.workflow.Workflow")
_PLUGIN_STEP = _external("plugins.workflow.SimplePluginWorkflowStep")
_SCRIPT_STEP = _plain("plugins.workflow.DefaultScriptableWorkflowStep", name=_STRING, script=_STRING)
_HIERARCHY = _plain(
    "objects.hierarchy.PathObjectHierarchy",
    rootObject="Lqupath/lib/objects/PathObject;",
    tmaGrid="Lqupath/lib/objects/hierarchy/TMAGrid;",
)
_GRID = _plain("objects.hierarchy.DefaultTMAGrid", gridHeight="I", gridWidth="I", cores="Ljava/util/List;")
_METADATA = _external("objects.MetadataMap")
_MEASUREMENTS = _plain("measurements.DefaultMeasurementList", list="Ljava/util/ArrayList;")
_MEASUREMENT = _plain("measurements.DoubleMeasurement", value="D", name=_STRING)
_PATH_CLASS = _plain(
    "objects.classes.PathClass",
    colorRGB="Ljava/lang/Integer;",
    name=_STRING,
    parentClass="Lqupath/lib/objects/classes/PathClass;",
)

_OBJECT = _external("objects.PathObject")
_ROOT = _external("objects.PathRootObject", _OBJECT)
_WITH_ROI = _external("objects.PathROIObject", _OBJECT)
_DETECTION = _external("objects.PathDetectionObject", _WITH_ROI)
_OBJECTS = {
    "annotation": _external("objects.PathAnnotationObject", _WITH_ROI),
    "core": _external("objects.TMACoreObject", _WITH_ROI),
    "detection": _DETECTION,
    "cell": _external("objects.PathCellObject", _DETECTION),
    "tile": _external("objects.PathTileObject", _DETECTION),
}
_ROIS = {
    **{kind: _proxy(kind, x="D", x2="D", y="D", y2="D") for kind in CORNERED},
    **{kind: _proxy(kind, x="[F", y="[F") for kind in ("Polygon", "Polyline", "Points")},
    "Geometry": _proxy("Geometry", wkb="[B"),
}
_GREY = -0x7F7F80


def dump_qpdata(image: ImageData, name: str) -> bytes:
    """The bytes of a .qpdata file that QuPath 0.5 and later load. `name` is for messages."""
    for problem, mend in _faults(image):
        raise InputError(f"QuPath would not load it: {problem}", mend, path=name)
    version = b"Data file version 3"
    header = {"dataVersion": 3, "qupathVersion": OLDEST_QUPATH, "server": json.loads(image.server)}
    return java.dumps(
        [
            struct.pack(">H", len(version)) + version,
            json.dumps(header),
            _IMAGE_TYPE(name=image.type),
            *([_stains(image.stains)] if image.stains else []),
            _WORKFLOW(struct.pack(">ii", 1, len(image.workflow)), *map(_step, image.workflow)),
            _HierarchyWriter(image).whole(),
            "EOF",
        ]
    )


def is_class_name(label: str) -> bool:
    """Whether QuPath keeps a label as it is. It splits names at colons, and trims the parts."""
    parts = [part.strip() for part in label.split(":")]
    return all(parts) and ": ".join(parts) == label and not set(label) & {"\n", "\r"}


def _faults(image: ImageData) -> Iterator[tuple[str, str]]:
    objects = [member for member, _ in image.walk()]
    if image.stains:
        yield from _stain_faults(image.stains, image.type)
    if (grid := image.grid) and grid.columns * grid.rows != len(grid.cores):
        yield (
            f"a grid of {grid.columns} by {grid.rows} has {len(grid.cores)} cores",
            "Give every position one.",
        )
    for id, count in Counter(member.id for member in objects).items():
        if count > 1:
            yield f"{count} objects have the id {id}", "Give each its own."
    for label in sorted({*image.colors, *(member.label for member in objects if member.label)}):
        if not is_class_name(label):
            mend = "Rename it with --label OLD=NEW. A colon may only join classes, as in 'Tumor: Positive'."
            yield f"{label!r} cannot be the name of a class", mend
    for member in objects:
        if not all(_sound(roi) for roi in (member.roi, member.nucleus) if roi):
            yield (
                f"the outline of {member.name or member.label or 'object'} {member.id} is not valid",
                "Redraw it.",
            )


def _stain_faults(stains: Stains, image_type: str) -> Iterator[tuple[str, str]]:
    vectors = np.array([stain.vector for stain in stains.stains])
    if not image_type.startswith("BRIGHTFIELD"):
        yield f"an image of type {image_type} has stains", "Give it a brightfield type, or no stains."
    usable = len(vectors) in (2, 3) and np.isfinite(vectors).all()
    if not usable or np.linalg.matrix_rank(vectors) < len(vectors):
        yield f"the stains {stains.name!r} cannot be told apart", "Give two or three different vectors."
    if not all(0 < level < math.inf for level in stains.background):
        yield f"the background is {stains.background}", "Give three values above 0."
    if any(set(name) & set('"\\') for name in (stains.name, *(stain.name for stain in stains.stains))):
        yield "the name of a stain has a quotation mark or a backslash", "Rename it."


def _sound(roi: Roi) -> bool:
    if isinstance(roi.outline, Geometry):
        return bool(shapely.is_valid(roi.outline) and not shapely.is_empty(roi.outline))
    fewest = {"Points": 0, "Polygon": 3}.get(roi.kind, 2)
    return len(roi.outline) >= fewest and bool(np.isfinite(roi.outline).all())


def _stains(stains: Stains) -> Instance:
    def spelled(values: Sequence[float]) -> str:
        return " ".join(np.format_float_positional(float(value), trim="0") for value in values)

    text = {"Name": stains.name, "Background": spelled(stains.background)}
    for number, stain in enumerate(stains.stains, 1):
        text |= {f"Stain {number}": stain.name, f"Values {number}": spelled(stain.vector)}
    return _STAINS(_int(1), json.dumps(text))


def _step(step: Step) -> Instance:
    if step.plugin:
        return _PLUGIN_STEP(_int(1), step.name, step.plugin, step.arguments, None, None)
    return _SCRIPT_STEP(name=step.name, script=step.script)


def _int(number: int) -> bytes:
    return struct.pack(">i", number)


def _list(members: Sequence[Instance]) -> Instance:
    return _LIST(_int(len(members)), *members, size=len(members))


def _roi(roi: Roi) -> Instance:
    fields: dict[str, Any] = dict(zip("czt", roi.plane, strict=True))
    if isinstance(roi.outline, Geometry):
        fields["wkb"] = np.frombuffer(shapely.to_wkb(roi.outline, output_dimension=2, byte_order=0), np.uint8)
    elif roi.kind in CORNERED:
        fields |= zip(("x", "y", "x2", "y2"), roi.outline.ravel().tolist(), strict=True)
    else:
        fields["x"], fields["y"] = roi.outline.T.astype(np.float32)
    return _ROIS[roi.kind](**fields)


def _measurements(values: dict[str, float]) -> Instance | None:
    members = [_MEASUREMENT(value=value, name=name) for name, value in values.items()]
    return _MEASUREMENTS(list=_list(members)) if members else None


def _metadata(pairs: dict[str, str]) -> Instance:
    return _METADATA(_INTEGER(value=1), list(pairs), list(pairs.values()))


class _HierarchyWriter:
    """Builds the tree, so that the grid and the root share their cores and objects share their classes."""

    def __init__(self, image: ImageData) -> None:
        self.image = image
        self.objects: dict[str, Instance] = {}
        self.classes: dict[str, Instance | None] = {"": None}

    def whole(self) -> Instance:
        root = _ROOT(None, None, _metadata({}), None, *self.children(self.image.objects))
        return _HIERARCHY(rootObject=root, tmaGrid=self.grid())

    def grid(self) -> Instance | None:
        if (grid := self.image.grid) is None:
            return None
        cores = _list([self.objects[id] for id in grid.cores])
        return _GRID(gridHeight=grid.rows, gridWidth=grid.columns, cores=cores)

    def children(self, objects: Sequence[PathObject]) -> list[Any]:
        return [_int(len(objects)), *map(self.path_object, objects)]

    def path_object(self, member: PathObject) -> Instance:
        probability = struct.pack(">d", math.nan)
        self.objects[member.id] = made = _OBJECTS[member.kind](
            member.name or None,
            None if member.color is None else _INTEGER(value=member.color),
            _metadata(member.metadata | {ID_KEY: member.id}),
            _measurements(member.measurements),
            *self.children(member.children),
            _BOOLEAN(value=member.locked),
            self.path_class(member.label),
            _roi(member.roi),
            probability + bytes([member.missing]) if member.kind == "core" else probability,
        )
        if member.kind == "cell":
            made.items.append(member.nucleus and _roi(member.nucleus))
        return made

    def path_class(self, label: str) -> Instance | None:
        if label not in self.classes:
            parent, _, name = label.rpartition(": ")
            color = _INTEGER(value=self.image.colors.get(label, _GREY))
            self.classes[label] = _PATH_CLASS(colorRGB=color, name=name, parentClass=self.path_class(parent))
        return self.classes[label]
