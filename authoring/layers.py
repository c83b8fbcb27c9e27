"""Between gold and napari's Shapes, Points and Labels layers, wherever their transforms have put them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.authoring import reshaping
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, warn
from goldseed.gold.geometry import Bounds, Floats, Geometry
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.masks import rasterise, trace
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

LayerData = tuple[Any, dict[str, Any], str]
"""A layer's data, its settings and its type, as napari's plugins pass them."""

MOST_PIXELS = 64_000_000
"""Of a Labels layer that is made here. napari cannot paint one that has levels."""
_TO_CENTRES = np.array([[0, 1, -0.5], [1, 0, -0.5], [0, 0, 1]])
"""From x and y at a pixel's corner to napari's row and column at its centre."""


def shapes_of(layer: LayerData, image: dict[str, Any] | None = None) -> Shapes:
    """A layer's shapes where they are shown on an image layer, given by its settings.

    A shape's class is its feature `class`, or else its layer's name.
    """
    data, settings, kind = layer
    if len(settings["scale"]) != 2:
        raise InputError(f"the layer {settings['name']} is not flat", "Gold is drawn in two dimensions.")
    matrix = _to_image(settings, image)
    shapes = _painted_shapes(data, settings, matrix) if kind == "labels" else _drawn_shapes(layer, matrix)
    return Shapes(shape for shape in shapes if not shape.geometry.is_empty)


def labels_layer(item: Item, shapes: Shapes, labels: Iterable[Label], bounds: Bounds | None) -> LayerData:
    """The regions within `bounds`, each with a value of its own. Small ones lie over large ones."""
    regions = shapes.where(lambda shape: shape.type in AREAS and not shape.geometry.is_empty)
    if bounds:
        regions = regions.take(shapely.intersects(regions.geometry, shapely.box(*bounds)))
    left, top, right, bottom = bounds or (0, 0, *(regions.bounds or (0, 0, 1, 1))[2:])
    left, top = math.floor(left), math.floor(top)
    step = math.ceil(math.sqrt((right - left) * (bottom - top) / MOST_PIXELS))
    if step > 1:
        warn(f"Each pixel of the Labels layer is {step} of the image's wide. Zoom in for a finer one.")
    painted = np.zeros((math.ceil((bottom - top) / step), math.ceil((right - left) / step)), np.int32)
    for index in np.argsort(-regions.areas, kind="stable").tolist():
        outline = reshaping.region(regions[index])
        corners = (np.reshape(outline.bounds, (2, 2)) - (left, top)) / step
        (x0, y0), (x1, y1) = np.clip(
            [np.floor(corners[0]), np.ceil(corners[1])], 0, painted.shape[::-1]
        ).astype(int)
        inside = rasterise(outline, left + x0 * step, top + y0 * step, x1 - x0, y1 - y0, step)
        painted[y0:y1, x0:x1][inside] = index + 1
    features = {
        "index": np.arange(len(regions)) + 1,
        "class": regions.labels.tolist(),
        "id": [shape.id for shape in regions],
    }
    settings = {
        "name": f"{item.stem} labels",
        "features": features,
        "scale": (step, step),
        "translate": (top + (step - 1) / 2, left + (step - 1) / 2),
        "metadata": {"goldseed": {"item": item, "labels": tuple(labels), "unedited": painted.copy()}},
    }
    return painted, settings, "labels"


def edits_of(layer: LayerData, gold: Shapes) -> Shapes:
    """What was painted since `labels_layer` made a layer: new shapes, and gold ones under their own ids.

    Only the pixels that changed are added to a gold shape or taken from it, so the rest of it stays exact.
    """
    data, settings, kind = layer
    unedited = settings["metadata"].get("goldseed", {}).get("unedited")
    if kind != "labels" or unedited is None or unedited.shape != data.shape:
        return shapes_of(layer)
    matrix, changed = _to_image(settings, None), data != unedited
    added, removed = (_outlines(np.where(changed, values, 0), matrix) for values in (data, unedited))
    known, ids = {shape.id: shape for shape in gold}, _feature(settings, "id")
    edits = []
    for value in sorted(added.keys() | removed.keys()):
        more, less = added.get(value, shapely.Polygon()), removed.get(value, shapely.Polygon())
        if old := known.get(ids.get(value, "")):
            grown = reshaping.with_outline(old, reshaping.region(old).union(more))
            edits.append(reshaping.trimmed(grown, less))
        else:
            edits += map(Shape.polygon, geo.polygons_of(more))
    return Shapes(shape for shape in edits if not shape.geometry.is_empty)


def _to_world(settings: dict[str, Any]) -> Floats:
    from napari.utils.transforms import CompositeAffine

    parts = {name: settings[name] for name in ("scale", "translate", "rotate", "shear")}
    matrix = np.asarray(settings["affine"]) @ CompositeAffine(**parts).affine_matrix
    return np.asarray(matrix[-3:, -3:], dtype=float)


def _to_image(settings: dict[str, Any], image: dict[str, Any] | None) -> Floats:
    """The matrix from a layer's rows and columns to x and y in our frame."""
    frame = _TO_CENTRES if image is None else _to_world(image) @ _TO_CENTRES
    return np.asarray(np.linalg.inv(frame) @ _to_world(settings))


def _moved(points: Floats, matrix: Floats) -> Floats:
    return np.asarray(geo.product(points, matrix[:2, :2].T) + matrix[:2, 2])


def _feature(settings: dict[str, Any], name: str) -> dict[int, str]:
    """By label value. Without a column `index`, napari takes a row's number for its value."""
    features = settings["features"]
    if name not in features:
        return {}
    values = features["index"] if "index" in features else range(len(features))
    return dict(zip(map(int, values), map(str, features[name].fillna("")), strict=True))


def _outlines(painted: NDArray[Any], matrix: Floats) -> dict[int, Geometry]:
    """The outline of each value but 0."""
    from scipy.ndimage import find_objects

    values = np.union1d(np.unique(painted), [0])
    values = values[values >= 0]
    outlines = {}
    for rank, block in enumerate(find_objects(np.searchsorted(values, painted)), 1):
        value = int(values[rank])
        outline = trace(painted[block] == value, block[1].start, block[0].start)
        outlines[value] = shapely.transform(outline, lambda xy: _moved(xy, matrix @ _TO_CENTRES))
    return outlines


def _painted_shapes(data: Any, settings: dict[str, Any], matrix: Floats) -> Iterator[Shape]:
    """Values stand for objects, unless most of them come in many parts. Then they stand for classes."""
    outlines = _outlines(np.asarray(data[0] if settings.get("multiscale") else data), matrix)
    classes = _feature(settings, "class")
    parts = {value: geo.polygons_of(outline) for value, outline in outlines.items()}
    semantic = not _feature(settings, "id") and sum(map(len, parts.values())) >= 2 * len(parts)
    for value, outline in outlines.items():
        plain = f"{settings['name']} {value}" if semantic and len(parts) > 1 else settings["name"]
        for piece in parts[value] if semantic else [outline]:
            on_pixel_edges = not (shapely.get_coordinates(piece) % 1).any()
            yield Shape(
                ShapeType.MASK if on_pixel_edges else ShapeType.POLYGON, piece, classes.get(value, plain)
            )


def _drawn_shapes(layer: LayerData, matrix: Floats) -> Iterator[Shape]:
    data, settings, kind = layer
    features = settings["features"]
    classes = features["class"].fillna("") if "class" in features else [settings["name"]] * len(data)
    types = settings["shape_type"] if kind == "shapes" else ["point"] * len(data)
    for vertices, label, type in zip(data, classes, types, strict=True):
        yield _drawn_shape(type, _moved(np.array(vertices, dtype=float, ndmin=2), matrix), str(label))


def _drawn_shape(type: str, xy: Floats, label: str) -> Shape:
    if type == "point":
        return Shape.point(xy[0, 0], xy[0, 1], label)
    if type in ("line", "path"):
        return Shape.line(xy, label)
    if type == "polygon":
        return Shape.polygon(xy if len(xy) > 2 else shapely.Polygon(), label)
    # A rectangle or an ellipse is given by the four corners of its frame, which a transform may shear.
    across, down, centre = xy[1] - xy[0], xy[3] - xy[0], xy.mean(axis=0)
    if abs(across @ down) > 1e-3 * np.linalg.norm(across) * np.linalg.norm(down):
        unit = geo.box((0, 0, 1, 1)) if type == "rectangle" else geo.ellipse((0, 0, 1, 1))
        return Shape.polygon(xy[0] + geo.product(shapely.get_coordinates(unit), [across, down]), label)
    angle = float(np.degrees(np.arctan2(across[1], across[0])) % 90)
    bounds = shapely.MultiPoint(geo.turn(xy, -angle, centre)).bounds
    return (Shape.box if type == "rectangle" else Shape.ellipse)(bounds, label, angle=angle)
