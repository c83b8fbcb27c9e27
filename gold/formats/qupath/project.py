"""A QuPath project folder, as a mapping of relative paths to their content."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath, PurePosixPath
from typing import TypeAlias, TypeVar
from urllib.parse import unquote

import msgspec

from goldseed.gold.errors import InputError, warn
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.decoding import decode
from goldseed.gold.formats.core.folders import DiskFolder, Folder
from goldseed.gold.formats.qupath.converting import from_image_data, to_image_data
from goldseed.gold.formats.qupath.objects import ImageData, argb, hex_color
from goldseed.gold.formats.qupath.qpdata_reading import load_qpdata
from goldseed.gold.formats.qupath.qpdata_writing import OLDEST_QUPATH, dump_qpdata
from goldseed.gold.images import SLIDE_ENDINGS
from goldseed.gold.items import Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.settings.qupath import QuPathImage, QuPathProject
from goldseed.gold.shapes import Shapes
from goldseed.gold.state import Annotation, Project

T = TypeVar("T")
Files: TypeAlias = Mapping[str, bytes]

PROJECT_FILE = "project.qpproj"

_CLASSES, _METADATA = "classifiers/classes.json", "data/metadata.json"
_RESOURCES = {
    "pixel_classifiers": ("classifiers/pixel_classifiers/", ".json"),
    "object_classifiers": ("classifiers/object_classifiers/", ".json"),
    "scripts": ("scripts/", ".groovy"),
}
_OPENSLIDE = "qupath.lib.images.servers.openslide.OpenslideServerBuilder"


class _Json(msgspec.Struct, rename="camel", omit_defaults=True):
    pass


class _Length(_Json):
    value: float
    unit: str = ""


class _Calibration(_Json):
    pixel_width: _Length | None = None


class _Facts(_Json):
    width: int = 0
    height: int = 0
    pixel_calibration: _Calibration | None = None


class ImageServer(_Json):
    """How QuPath opens an image."""

    builder_type: str = ""
    provider_class_name: str = ""
    uri: str = ""
    args: list[str] | None = None
    metadata: _Facts | None = None

    @property
    def path(self) -> str:
        """The image's absolute path, with forward slashes."""
        return _path_of(self.uri)

    @property
    def crops(self) -> bool:
        """Whether QuPath counts from the corner of the scanned area, as it does through OpenSlide."""
        return self.provider_class_name in ("", _OPENSLIDE) and "--no-crop" not in (self.args or ())

    def item(self, name: str) -> Item:
        """What QuPath noted of the image when it last saved it."""
        facts = self.metadata or _Facts()
        size = facts.pixel_calibration and facts.pixel_calibration.pixel_width
        mpp = size.value if size and size.unit == "µm" else None
        return Item(name, facts.width, facts.height, "slide", mpp)


class _Entry(_Json):
    server_builder: ImageServer
    entry_id: int = msgspec.field(name="entryID")
    image_name: str = ""
    description: str | None = None
    metadata: dict[str, str] | None = None


class _Index(_Json):
    images: list[_Entry] = []
    uri: str = ""


class _Class(_Json):
    name: str = ""
    color: int | None = None


class _Classes(_Json):
    path_classes: list[_Class] = []


Identify: TypeAlias = Callable[[str, ImageServer, str], Item]
"""Finds the item for an entry, from its name, its server, and its image's path relative to the project."""


def dump_project(project: Project, root: PurePath) -> dict[str, bytes]:
    """The files of the project's folder, with project.qpproj last.

    `root` is the absolute path that the solver's folder will have where QuPath runs.
    """
    settings, standing = project.qupath or QuPathProject(), project.current()
    labels = scheme(project.labels, (shape for shapes in standing.values() for shape in shapes))
    files = {_CLASSES: _json(_Classes([_Class(label.name, argb(label.rgb)) for label in labels]))}
    entries = []
    for number, item in enumerate(project.items, 1):
        image, server = settings.image(item.name), _server(item, root)
        data = to_image_data(item.name, standing[item.name], image, labels, item.origin)
        files[_data_file(number)] = dump_qpdata(data.but(server=_json(server).decode()), item.name)
        entries.append(_Entry(server, number, item.name, image.description or None, image.metadata))
    if settings.metadata:
        files[_METADATA] = _json(settings.metadata)
    for kind, (folder, ending) in _RESOURCES.items():
        files |= {f"{folder}{name}{ending}": text.encode() for name, text in getattr(settings, kind).items()}
    # QuPath needs both times. Fixed ones make the same project the same bytes.
    index = {"version": OLDEST_QUPATH, "createTimestamp": 0, "modifyTimestamp": 0, "lastID": len(entries)}
    uri = (root / settings.folder / PROJECT_FILE).as_uri()
    return files | {PROJECT_FILE: _json(index | {"uri": uri, "images": entries})}


def _server(item: Item, root: PurePath) -> ImageServer:
    # Bio-Formats opens many slides too, but counts from another corner.
    provider = _OPENSLIDE if PurePosixPath(item.name).suffix.lower() in SLIDE_ENDINGS else ""
    return ImageServer("uri", provider, (root / (item.path or item.name)).as_uri(), [])


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2)


def _data_file(entry_id: int) -> str:
    return f"data/{entry_id}/data.qpdata"


def _path_of(uri: str) -> str:
    return "/" + unquote(re.sub(r"^\w+:", "", uri)).lstrip("/")


def read_files(index: Path) -> dict[str, bytes]:
    """The files that `load_project` reads, from the folder of a .qpproj file of any name."""
    return files_in(DiskFolder(index.parent), index.name)


def files_in(folder: Folder, index: str) -> dict[str, bytes]:
    """`read_files` for a project anywhere in a folder or an archive."""
    home = posixpath.join(posixpath.dirname(index), "")
    names = [name for name in folder.names() if name.startswith(home) and _is_read(name.removeprefix(home))]
    folder.check_size(names)
    files = {name.removeprefix(home): folder.read(name, limits.QUPATH_BYTES) for name in names}
    return files | {PROJECT_FILE: folder.read(index)}


def _is_read(name: str) -> bool:
    if name in (_CLASSES, _METADATA) or re.fullmatch(r"data/[^/]+/data\.qpdata(\.bkp)?", name):
        return True
    return any(name.startswith(folder) and name.endswith(ending) for folder, ending in _RESOURCES.values())


def load_project(files: Files, folder: str, identify: Identify, *, forgiving: bool = False) -> Project:
    """The project in `folder`, named after it.

    If `forgiving`, an image whose data is damaged reads as empty, with a warning, as QuPath would open it.
    """
    index = _parse(files, folder, PROJECT_FILE, _Index)
    listed = _parse(files, folder, _CLASSES, _Classes).path_classes
    colors = {path_class.name: path_class.color for path_class in listed if path_class.name}
    items, annotations, images = [], [], {}
    for entry, item in zip(index.images, _items(index, identify), strict=True):
        server = entry.server_builder
        data, fault = _image_data(files, folder, entry.entry_id, forgiving)
        shapes, image = from_server(item, data, server)
        colors |= {name: color for name, color in data.colors.items() if colors.get(name) is None}
        items.append(item)
        annotations.append(Annotation(item.name, shapes, fault=fault))
        images[item.name] = image.but(
            metadata=entry.metadata or {}, description=entry.description or "", mpp=server.item("").mpp
        )
    metadata = _parse(files, folder, _METADATA, dict[str, str])
    settings = QuPathProject(folder, images, metadata, **dict(_resources(files)))
    name = PurePosixPath(folder).name
    return Project(name, labels_of(colors), tuple(items), tuple(annotations), qupath=settings)


def from_server(item: Item, data: ImageData, server: ImageServer) -> tuple[Shapes, QuPathImage]:
    """An image's annotations and settings, from the frame in which `server` shows it."""
    if server.builder_type not in ("", "uri"):
        warn(f"{item.name}: QuPath shows it {server.builder_type}, and its shapes are read in that frame")
    return from_image_data(item.name, data, item.origin if server.crops else (0, 0))


def labels_of(colors: Mapping[str, int | None]) -> tuple[Label, ...]:
    return tuple(Label(name, "" if color is None else hex_color(color)) for name, color in colors.items())


def _parse(files: Files, folder: str, name: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(decode(files.get(name, b"{}"), errors="replace"), type=kind)
    except (msgspec.DecodeError, InputError, RecursionError) as error:
        mend = "Save the project again from QuPath."
        raise InputError(f"not as QuPath writes it ({error})", mend, path=f"{folder}/{name}") from error


def _items(index: _Index, identify: Identify) -> Iterator[Item]:
    """An item for each entry. QuPath lets entries share a name or an image; the later ones are numbered."""
    home, taken = posixpath.dirname(_path_of(index.uri)), set[str]()
    for entry in index.images:
        server = entry.server_builder
        item = identify(entry.image_name, server, posixpath.relpath(server.path, home))
        name, copy = item.name, 1
        while name in taken:
            copy += 1
            name = f"{item.name} ({copy})"
        taken.add(name)
        yield item.but(name=name)


def _image_data(files: Files, folder: str, entry_id: int, forgiving: bool) -> tuple[ImageData, str]:
    """An entry's data and, if it is empty only because it is damaged, why."""
    name = _data_file(entry_id)
    try:
        return load_qpdata(files[name], f"{folder}/{name}") if name in files else ImageData(), ""
    except InputError as error:
        if (backup := files.get(f"{name}.bkp")) is not None:
            warn(f"{error.path}: {error.problem}. Its backup is read in its place.")
            return _image_data({name: backup}, folder, entry_id, forgiving)
        if not forgiving:
            raise
        warn(f"{error.path}: {error.problem}. The image is read as empty.")
        return ImageData(), str(error)


def _resources(files: Files) -> Iterator[tuple[str, dict[str, str]]]:
    for kind, (folder, ending) in _RESOURCES.items():
        names = sorted(name for name in files if name.startswith(folder) and name.endswith(ending))
        yield kind, {name[len(folder) : -len(ending)]: files[name].decode(errors="replace") for name in names}


def known_item(items: Sequence[Item], name: str, server: ImageServer) -> Item | None:
    """The item that an entry shows: by its file, since an entry can be renamed, or else by its name."""
    for tails in ({item.path: item for item in items}, {item.name: item for item in items}):
        if found := [tail for tail in tails if tail and server.path.endswith(f"/{tail}")]:
            return tails[max(found, key=len)]
    return next((item for item in items if item.name == name), None)
