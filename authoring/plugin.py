"""napari's reader, writer and sample, for those who want slides and gold as its ordinary layers.

Those layers are float32 and have no undo. The dock edits the same files without either limit.
"""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from platformdirs import user_cache_path

from goldseed.authoring.layers import LayerData, labels_layer, shapes_of
from goldseed.authoring.painter import UNCLASSED_HEX
from goldseed.authoring.pyramid import Pyramid
from goldseed.authoring.storage import FORMAT
from goldseed.gold import formats
from goldseed.gold import geometry as geo
from goldseed.gold.errors import GoldseedError, InputError, warn
from goldseed.gold.files import atomic_path
from goldseed.gold.images import IMAGE_ENDINGS, open_image
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

if TYPE_CHECKING:
    import napari.types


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
    item, shapes = _only_image(gold, path)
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


def _only_image(gold: Gold, path: str) -> tuple[Item, Shapes]:
    if len(gold.items) != 1:
        raise InputError("it holds several images' gold", "Open their folder in the dock.", path=path)
    return next(gold.sheets())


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
    return settings, [colors.get(shape.label, UNCLASSED_HEX) for shape in shapes]


def write_layers(path: str, layers: Sequence[LayerData]) -> list[str]:
    """Save Shapes, Points and Labels layers as gold, in the pixels of any image layer among them."""
    target = Path(path)
    if target.exists() and formats.detect(target) != FORMAT:
        raise InputError("it is another tool's file", "Save under another name.", path=target)
    known = [settings["metadata"].get("goldseed", {}) for _, settings, _ in layers]
    items = [open_image(facts["path"]).item() for facts in known if "path" in facts]
    items += [facts["item"] for facts in known if "item" in facts]
    image = next((settings for _, settings, kind in layers if kind == "image"), None)
    shapes = [shape for layer in layers if layer[2] != "image" for shape in shapes_of(layer, image)]
    labels: list[Label] = [label for facts in known for label in facts.get("labels", ())]
    gold = Gold.of([(items[0] if items else Item(target.stem), shapes)], labels)
    return [str(file) for file in formats.write(gold, target, FORMAT)]


def gold_as_labels(gold_file: pathlib.Path) -> napari.types.LayerDataTuple:
    """The widget that makes a Labels layer of a file's regions, with a value for each.

    napari builds it from the annotations, which must name their modules.
    """
    gold = formats.read(gold_file)
    item, shapes = _only_image(gold, str(gold_file))
    bounds = (0, 0, item.width, item.height) if item.width else None
    return labels_layer(item, shapes, gold.labels, bounds)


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
