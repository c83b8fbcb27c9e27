"""QuPath's projects and .qpdata files as gold. They are read only; `seed qupath` writes projects."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Sequence
from pathlib import Path

import msgspec

from goldseed.gold.errors import InputError, warn
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.binding import Catalogue
from goldseed.gold.formats.core.folders import Folder
from goldseed.gold.formats.qupath.geojson import OBJECT_TYPE
from goldseed.gold.formats.qupath.objects import CASE_KEY
from goldseed.gold.formats.qupath.project import ImageServer, files_in, from_server, labels_of, load_project
from goldseed.gold.formats.qupath.qpdata_reading import load_qpdata
from goldseed.gold.images import SLIDE_ENDINGS, open_image
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import ReadOptions
from goldseed.gold.settings.qupath import Core, QuPathImage, QuPathProject
from goldseed.gold.shapes import Shape, Shapes, Value

_OFFSET_ENDINGS = (".mrxs", ".scn")
"""Slides whose scanned area begins away from their corner."""


def read_project(folder: Folder, index: str, items: Sequence[Item], options: ReadOptions) -> Gold:
    """Every object of every image."""
    catalogue, home = Catalogue(items), Path(folder.where(index)).parent

    def identify(name: str, server: ImageServer, relative: str) -> Item:
        return _item(name, server, catalogue, home / relative)

    project = load_project(files_in(folder, index), home.as_posix(), identify)
    settings = project.qupath or QuPathProject()
    images = project.as_gold().sheets()
    return Gold.of(
        ((item, _objects(item, shapes, settings.image(item.name))) for item, shapes in images), project.labels
    )


def read_qpdata(folder: Folder, name: str, items: Sequence[Item], options: ReadOptions) -> Gold:
    path = Path(folder.where(name))
    data = load_qpdata(folder.read(name, limits.QUPATH_BYTES), str(path))
    try:
        server = msgspec.json.decode(data.server, type=ImageServer)
    except msgspec.DecodeError as error:
        raise InputError(f"it does not say which image it is of ({error})", path=path) from error
    file = posixpath.basename(server.path)
    if file:
        item = _item(file, server, Catalogue(items), path.parent / file)
    else:  # before 0.3
        item = items[0] if len(items) == 1 else _item(path.stem, server, Catalogue(items), path)
    return Gold.of([(item, _objects(item, *from_server(item, data, server)))], labels_of(data.colors))


def _item(name: str, server: ImageServer, catalogue: Catalogue, moved: Path) -> Item:
    """The given image that an entry shows or, failing that, as much as can be learned of it."""
    if given := catalogue.find(server.path) or catalogue.find(name):
        return given
    ending = moved.suffix.lower()
    for path in (moved, Path(server.path)) if ending in SLIDE_ENDINGS else ():
        with contextlib.suppress(InputError):
            return open_image(path).item(name)
    if ending in _OFFSET_ENDINGS and server.crops:
        warn(f"{name}: the slide was not found, so its shapes count from the corner of the scanned area")
    return server.item(name)


def _objects(item: Item, annotations: Shapes, image: QuPathImage) -> Shapes:
    """Annotations, then the other objects, marked as they are when read from QuPath's GeoJSON."""
    if image.nuclei:
        warn(f"{item.name}: cells were read by their outlines, without their nuclei")
    cores = Shapes(map(_core, image.tma.cores if image.tma else ()))
    others = {"detection": image.detections, "tile": image.tiles, "cell": image.cells, "tmaCore": cores}
    return annotations + (
        shape.but(attributes=shape.attributes | {OBJECT_TYPE: kind})
        for kind, shapes in others.items()
        for shape in shapes
    )


def _core(core: Core) -> Shape:
    case: dict[str, Value] = {CASE_KEY: core.case_id} if core.case_id else {}
    return Shape.ellipse(
        core.bounds, id=core.id, name=core.name, attributes=case | {"isMissing": core.missing}
    )
