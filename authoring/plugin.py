"""napari's reader, writer and sample, for those who want slides and gold as its ordinary layers.

Those layers are float32 and have no undo. The dock edits the same files without either limit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from platformdirs import user_cache_path

from goldseed.authoring.painter import UNCLASSED_HEX
from goldseed.authoring.pyramid import Pyramid, placement
from goldseed.authoring.storage import FORMAT
from goldseed.gold import formats
from goldseed.gold import geometry as geo
from goldseed.gold.errors import GoldseedError, InputError, warn
from goldseed.gold.files import atomic_path
from goldseed.gold.images import IMAGE_ENDINGS, open_image
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

LayerData = tuple[Any, dict[str, Any], str]


def get_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    if not isinstance(path, str):
        return None
    if Path(path).suffix.lower() in IMAGE_ENDINGS:
        return read_image
    if Path(path).is_dir():  # napari offers every folder to a reader that takes Zarr
        return None
    try:
        formats.detect(path)
    except GoldseedError:
        return None
    return read_gold


def read_image(path: str) -> list[LayerData]:
    return Pyramid(open_image(path)).layers()


def read_gold(path: str) -> list[LayerData]:
    """A Shapes layer and a Points layer, with each shape's class as the feature `class`."""
    gold = formats.read(path)
    if len(gold.items) != 1:
        raise InputError("it holds several images' gold", "Open their folder in the dock.", path=path)
    ((item, shapes),) = gold.sheets()
    outlines = [(shape, xy) for shape in shapes for xy in _outlines(shape)]
    points = [(shape, xy) for shape in shapes if shape.type is ShapeType.POINT for xy in shape.points]
    if left_out := len(shapes) - len({shape.id for shape, _ in (*outlines, *points)}):
        warn(f"{path}: {left_out:,} tags or skeletons are not shown. The dock shows them.")
    layers: list[LayerData] = []
    if outlines:
        settings, colors = _settings(gold, item, [shape for shape, _ in outlines], "shapes")
        types = ["polygon" if shape.type in AREAS else "path" for shape, _ in outlines]
        width = max(1.0, max(item.width, item.height) / 2000)
        settings |= {"shape_type": types, "face_color": "transparent"}
        settings |= {"edge_color": colors, "edge_width": width}
        layers.append(([xy[:, ::-1] - 0.5 for _, xy in outlines], settings, "shapes"))
    if points:
        settings, colors = _settings(gold, item, [shape for shape, _ in points], "points")
        places = np.array([xy[::-1] - 0.5 for _, xy in points])
        layers.append((places, settings | {"face_color": colors}, "points"))
    return layers or [(None,)]  # type: ignore[list-item]  # napari's sign for a file with nothing in it


def _outlines(shape: Shape) -> list[geo.Floats]:
    if shape.type in AREAS:
        return [geo.keyhole(part) for part in geo.polygons_of(shape.geometry)]
    return [shape.points] if shape.type is ShapeType.LINE else []


def _settings(gold: Gold, item: Item, shapes: list[Shape], noun: str) -> tuple[dict[str, Any], list[str]]:
    colors = {label.name: label.color for label in gold.labels}
    settings = {
        "name": f"{item.stem} {noun}",
        "features": {"class": [shape.label for shape in shapes]},
        "metadata": {"goldseed": {"item": item, "labels": gold.labels}},
    }
    return settings | placement(item.mpp), [colors.get(shape.label, UNCLASSED_HEX) for shape in shapes]


def write_layers(path: str, layers: Sequence[LayerData]) -> list[str]:
    """Save Shapes and Points layers as gold, in the pixels of the image layer if one is among them.

    A shape's class is its feature `class`, or else its layer's name.
    """
    target = Path(path)
    if target.exists() and formats.detect(target) != FORMAT:
        raise InputError("it is another tool's file", "Save under another name.", path=target)
    known = [settings["metadata"].get("goldseed", {}) for _, settings, _ in layers]
    items = [open_image(one["path"]).item() for one in known if "path" in one]
    item = next(iter([*items, *(one["item"] for one in known if "item" in one)]), Item(target.stem))
    image = next((settings for _, settings, kind in layers if kind == "image"), None)
    shapes = Shapes(shape for layer in layers if layer[2] != "image" for shape in _shapes(layer, image))
    labels: list[Label] = [label for one in known for label in one.get("labels", ())]
    gold = Gold.of([(item, shapes.where(lambda shape: not shape.geometry.is_empty))], labels)
    return [str(file) for file in formats.write(gold, target, FORMAT)]


def _shapes(layer: LayerData, image: dict[str, Any] | None) -> Iterator[Shape]:
    data, settings, kind = layer
    if settings["ndim"] != 2:
        raise InputError(f"the layer {settings['name']} is not flat", "Gold is drawn in two dimensions.")
    features, frame = settings["features"], image or settings
    classes = features["class"].fillna("") if "class" in features else [settings["name"]] * len(data)
    types = settings["shape_type"] if kind == "shapes" else ["point"] * len(data)
    for vertices, label, type in zip(data, classes, types, strict=True):
        world = np.array(vertices, dtype=float, ndmin=2) * settings["scale"] + settings["translate"]
        xy = ((world - frame["translate"][-2:]) / frame["scale"][-2:] + 0.5)[:, ::-1]
        yield _shape(type, xy, str(label))


def _shape(type: str, xy: geo.Floats, label: str) -> Shape:
    if type == "point":
        return Shape.point(xy[0, 0], xy[0, 1], label)
    if type in ("line", "path"):
        return Shape.line(xy, label)
    if type == "polygon":
        return Shape.polygon(xy if len(xy) > 2 else shapely.Polygon(), label)
    # A rectangle or an ellipse is given by the four corners of its frame, which may be turned.
    (dx, dy), centre = xy[1] - xy[0], xy.mean(axis=0)
    angle = float(np.degrees(np.arctan2(dy, dx)) % 90)
    bounds = shapely.MultiPoint(geo.turn(xy, -angle, centre)).bounds
    return (Shape.box if type == "rectangle" else Shape.ellipse)(bounds, label, angle=angle)


def sample_slide() -> list[LayerData]:
    """A piece of a generated ovary with its gold beside it, kept in the cache so that it can be drawn on."""
    path = user_cache_path("goldseed") / "sample" / "ovary.ome.tif"
    if not path.exists():
        _write_sample(path)
    return read_image(str(path))


def _write_sample(path: Path, side: int = 3072) -> None:
    import tifffile

    from goldseed.synth.slides import ovary

    source = ovary(np.random.default_rng(0))
    ((item, shapes),) = source.gold.sheets()
    tumours = shapes.labelled("tumor")
    left, top = (round(value - side / 2) for value in geo.point_inside(tumours[len(tumours) // 2].geometry))
    pixels = source.pixels(item.name).region(left, top, side, side)
    facts = {"axes": "YXS", "PhysicalSizeX": item.mpp, "PhysicalSizeY": item.mpp}
    with atomic_path(path) as partial:
        tifffile.imwrite(partial, pixels, tile=(256, 256), compression="jpeg", ome=True, metadata=facts)
    frame = shapely.box(0, 0, side, side)
    cut = (s.but(geometry=geo.areal(s.geometry & frame)) for s in tumours.shifted(-left, -top))
    gold = Gold.of([(open_image(path).item(), (s for s in cut if s.geometry.area))], author="generated")
    formats.write(gold, path.with_name("ovary.geojson"), FORMAT)
