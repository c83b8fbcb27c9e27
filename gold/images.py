"""Image and slide files, opened lazily: opening one reads its header and no pixels."""

from __future__ import annotations

import hashlib
import math
import os
import shutil
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from goldseed.gold.errors import GoldseedError, InputError, warn
from goldseed.gold.files import explained, files_under
from goldseed.gold.items import Item
from goldseed.gold.source import Pixels, Progress, Rgb, silent

PHOTO_ENDINGS = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".webp"})
TIFF_ENDINGS = frozenset({".tif", ".tiff", ".btf", ".qptiff"})
SLIDE_ENDINGS = frozenset({".svs", ".ndpi", ".scn", ".mrxs", ".vms", ".vmu", ".bif", ".svslide", ".dcm"})
IMAGE_ENDINGS = PHOTO_ENDINGS | TIFF_ENDINGS | SLIDE_ENDINGS

CHANNEL_COLORS = ((0, 80, 255), (0, 255, 0), (255, 0, 0), (255, 255, 0), (255, 0, 255), (0, 255, 255))
_MICRONS = {"µm": 1.0, "um": 1.0, "nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6}
_BAND_PIXELS = 16_000_000
"""How much of a level is held at once while it is scaled down."""


class ImageFile(Pixels):
    """An image on disk, as a pyramid of one or more levels."""

    media: Literal["image", "slide"] = "slide"
    origin: tuple[int, int] = (0, 0)
    channels: tuple[str, ...] = ()
    """The names of a multi-channel image's channels. Empty for one in plain colour."""

    def __init__(self, path: Path, levels: list[tuple[int, int]]) -> None:
        self.path = path
        self.levels = levels
        """Width and height of each level, largest first."""
        self.width, self.height = levels[0]

    @abstractmethod
    def read_level(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        """Rows, columns and channels of a window that lies inside a level, in that level's pixels."""

    def _rgb(self, pixels: NDArray[Any]) -> Rgb:
        return pixels

    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        fine = [n for n, size in enumerate(self.levels) if self.width / size[0] <= downsample * 1.01]
        level = max(fine, default=0)
        scale = self.width / self.levels[level][0]
        step = downsample / scale
        rows = max(1, int(_BAND_PIXELS / (width * step * step)))
        bands = [
            self._scaled(level, left / scale, top / scale + row * step, width, min(rows, height - row), step)
            for row in range(0, height, rows)
        ]
        return np.vstack(bands)

    def _scaled(self, level: int, x: float, y: float, width: int, height: int, step: float) -> Rgb:
        x0, y0 = math.floor(x), math.floor(y)
        x1, y1 = math.ceil(x + width * step), math.ceil(y + height * step)
        window = Image.new("RGB", (x1 - x0, y1 - y0), "white")
        left, top = max(x0, 0), max(y0, 0)
        right, bottom = min(x1, self.levels[level][0]), min(y1, self.levels[level][1])
        if right > left and bottom > top:
            with _decoding(self.path):
                pixels = self._rgb(self.read_level(level, left, top, right - left, bottom - top))
            window.paste(Image.fromarray(pixels), (left - x0, top - y0))
        wanted = (x - x0, y - y0, x - x0 + width * step, y - y0 + height * step)
        method = Image.Resampling.BOX if step >= 1 else Image.Resampling.BICUBIC
        return np.asarray(window.resize((width, height), method, box=wanted))

    def save(self, path: Path, progress: Progress = silent) -> None:
        shutil.copyfile(self.path, path)
        if self.path.suffix.lower() == ".mrxs":  # its pixels lie in a folder of the same name
            shutil.copytree(self.path.with_suffix(""), path.with_suffix(""))

    @cached_property
    def identity(self) -> str:
        """A digest of the file's size and both its ends, which is quick even for a slide."""
        with explained(self.path, "read"), self.path.open("rb") as stream:
            head = stream.read(1 << 16)
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, size - (1 << 16)))
            return hashlib.sha256(b"%d" % size + head + stream.read()).hexdigest()[:32]

    def item(self, name: str = "") -> Item:
        name = name or self.path.name
        return Item(name, self.width, self.height, self.media, self.mpp, self.origin, digest=self.identity)


class _Photo(ImageFile):
    """Anything that Pillow reads, turned upright by its EXIF orientation."""

    media = "image"

    def __init__(self, path: Path) -> None:
        with Image.open(path) as image:
            # Pillow gives a TIFF's size upright already.
            sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (
                5,
                6,
                7,
                8,
            )
            super().__init__(path, [image.size[::-1] if sideways else image.size])

    def read_level(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        with Image.open(self.path) as image:
            window = ImageOps.exif_transpose(image).crop((left, top, left + width, top + height))
        if window.mode.startswith("I;16"):
            window = Image.fromarray((np.asarray(window) >> 8).astype(np.uint8))
        return np.asarray(_on_white(window))


class _Slide(ImageFile):
    """Anything that OpenSlide reads."""

    def __init__(self, path: Path) -> None:
        import openslide

        self._slide = openslide.OpenSlide(path)
        super().__init__(path, list(self._slide.level_dimensions))
        properties = self._slide.properties
        self.mpp = _plausible(float(properties.get("openslide.mpp-x", 0)))
        self.origin = (
            int(properties.get("openslide.bounds-x", 0)),
            int(properties.get("openslide.bounds-y", 0)),
        )

    def read_level(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        scale = self._slide.level_downsamples[level]
        corner = round(left * scale), round(top * scale)
        return np.asarray(_on_white(self._slide.read_region(corner, level, (width, height))))


class _Tiff(ImageFile):
    """Any TIFF, OME-TIFF included. Of a stack in depth or time, it shows the first plane."""

    def __init__(self, path: Path) -> None:
        import tifffile

        self._file = tifffile.TiffFile(path)
        self._series = self._file.series[0]
        axes, shape = self._series.axes, self._series.shape
        sizes = [(one.shape[axes.index("X")], one.shape[axes.index("Y")]) for one in self._series.levels]
        super().__init__(path, sizes)
        self._channel_axis = next((axis for axis in "SC" if axis in axes), "")
        count = shape[axes.index(self._channel_axis)] if self._channel_axis else 1
        names, self.mpp = _ome_facts(self._file.ome_metadata) if self._file.is_ome else ([], self._tag_mpp())
        if not (self._channel_axis == "S" and count >= 3 and self._series.dtype == np.uint8):
            named = dict(enumerate(names))
            self.channels = tuple(named.get(index) or f"Channel {index + 1}" for index in range(count))
        self.media = "slide" if self._file.is_ome or self._series.keyframe.is_tiled else "image"

    @property
    def turned(self) -> bool:
        return bool(self._series.keyframe.tags.valueof("Orientation", 1) not in (0, 1))

    def _tag_mpp(self) -> float | None:
        page = self._series.keyframe
        microns = {2: 25_400, 3: 10_000}.get(int(page.resolutionunit), 0)
        return _plausible(microns / page.resolution[0]) if page.resolution[0] else None

    @cached_property
    def _arrays(self) -> list[Any]:
        import zarr

        return [zarr.open(self._series.aszarr(level=level), mode="r") for level in range(len(self.levels))]

    def read_level(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        wanted = {
            "Y": slice(top, top + height),
            "X": slice(left, left + width),
            self._channel_axis: slice(None),
        }
        pixels = np.asarray(self._arrays[level][tuple(wanted.get(axis, 0) for axis in self._series.axes)])
        if not self._channel_axis:
            return pixels[..., None]
        kept = [axis for axis in self._series.axes if axis in wanted]
        return np.moveaxis(pixels, kept.index(self._channel_axis), -1)

    @cached_property
    def _ranges(self) -> NDArray[Any]:
        """The darkest and brightest values to show in each channel, from the smallest level's middle."""
        (full_width, full_height), level = self.levels[-1], len(self.levels) - 1
        width, height = min(full_width, 2048), min(full_height, 2048)
        sample = self.read_level(level, (full_width - width) // 2, (full_height - height) // 2, width, height)
        return np.asarray(np.percentile(sample, [0, 99.9], axis=(0, 1)), dtype=np.float32)

    def _rgb(self, pixels: NDArray[Any]) -> Rgb:
        if not self.channels:
            return np.ascontiguousarray(pixels[..., :3])
        low, high = self._ranges
        count = len(self.channels)
        colors = np.full((1, 3), 255) if count == 1 else np.resize(CHANNEL_COLORS, (count, 3))
        shown = np.clip((pixels - low) / np.maximum(high - low, 1e-6), 0, 1)
        return np.asarray(np.minimum(shown @ colors.astype(np.float32), 255), dtype=np.uint8)


def _ome_facts(xml: str) -> tuple[list[str], float | None]:
    """The channel names and microns per pixel of an OME-TIFF's first image."""
    pixels = ElementTree.fromstring(xml).find(".//{*}Pixels")
    if pixels is None:
        return [], None
    size = float(pixels.get("PhysicalSizeX", 0)) * _MICRONS.get(pixels.get("PhysicalSizeXUnit", "µm"), 0)
    return [channel.get("Name", "") for channel in pixels.iterfind("{*}Channel")], size or None


def _plausible(mpp: float) -> float | None:
    # A default such as 72 or 300 dots per inch is no microscope's resolution.
    return mpp if 0 < mpp < 50 else None


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except GoldseedError:
        raise
    except Exception as error:  # each decoder has its own family of errors
        mend = "Give a whole PNG, JPEG, TIFF or OME-TIFF, or a slide that OpenSlide opens."
        raise InputError(f"cannot read it as an image ({error})", mend, path=path) from error


def open_image(path: str | os.PathLike[str]) -> ImageFile:
    """Open a photograph, a slide or a multi-channel TIFF."""
    path = Path(path)
    if not path.is_file():
        raise InputError("there is no such image", "Check the path.", path=path)
    with _decoding(path):
        if path.suffix.lower() in PHOTO_ENDINGS:
            return _Photo(path)
        import openslide

        # OpenSlide takes a tiled OME-TIFF for a generic one, and would lose its channels and resolution.
        vendor = openslide.OpenSlide.detect_format(path)
        if vendor not in (None, "generic-tiff"):
            return _Slide(path)
        return _open_tiff(path) if vendor or path.suffix.lower() in TIFF_ENDINGS | {".svs"} else _Photo(path)


def _open_tiff(path: Path) -> ImageFile:
    tiff = _Tiff(path)
    if not tiff.turned:
        return tiff
    if tiff.media == "image" and len(tiff.channels) <= 1:
        return _Photo(path)
    warn(f"{path.name} is tagged as turned or mirrored; like slide viewers, goldseed takes it as stored")
    return tiff


def find_images(path: Path) -> dict[str, Path]:
    """One image, or all those below a folder, by item name."""
    if path.is_file():
        return {path.name: path}
    if not path.is_dir():
        raise InputError("there is no such image or folder", "Check the path.", path=path)
    found = [file for file in files_under(path) if file.suffix.lower() in IMAGE_ENDINGS]
    if not found:
        raise InputError("the folder holds no images", "Give an image or a folder of them.", path=path)
    return {file.relative_to(path).as_posix(): file for file in found}
