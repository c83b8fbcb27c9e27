"""Reading label images, as Cellpose, StarDist, napari and segmentation data sets save them."""

from __future__ import annotations

import io
import posixpath
import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits, rasters, rows
from goldseed.gold.formats.core.binding import Catalogue
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.folders import Folder
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.core.rasters import Raster
from goldseed.gold.formats.label_images import naming
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.read_options import Plane

_SIGNATURE = re.compile(rb"\x89PNG|II[*+]\0|MM\0[*+]")
_BACKGROUND = re.compile(r"[_\W]*(background|bg|unlabell?ed|void)[_\W]*", re.IGNORECASE)
_VOID = 255
"""Data sets mark the pixels that are not to be judged with this number."""
_MOST_CLASSES = 255
_SAMPLE = 8
"""How many of a folder's files are looked at to tell which kind they all are."""


class _LabelImage(NamedTuple):
    numbers: Raster
    is_color: bool = False
    is_palette: bool = False
    is_8_bit: bool = True


def recognises(document: Document) -> bool:
    return _SIGNATURE.match(document.raw) is not None


def read(document: Document, collector: ShapeCollector) -> None:
    image = _decoded(document.raw, collector.options.chosen_plane)
    _require_labels(image, named=naming.is_named_as_mask(collector.near) or bool(collector.options.masks))
    collector.stem = naming.image_stem(document.name)
    collector.catalogue = _without_label_images(collector.catalogue)
    collector.omits_unfinished = True
    height, width = image.numbers.shape
    collector.start(Item("", width, height))

    names, numbers = _class_names(document), image.numbers
    if _has_void(image) and _VOID not in names:
        collector.remark(f"pixels of the value {_VOID} were read as a region to ignore")
        for _, outline in rasters.outlines((numbers == _VOID).view(np.uint8)):
            collector.mask(outline, "", attributes={"ignore": True})
        numbers = np.where(numbers == _VOID, 0, numbers)
    if _kind(document, image, collector, listed=bool(names)) == "instances":
        for _, outline in rasters.outlines(numbers):
            collector.mask(outline, "")
    else:
        _read_classes(image._replace(numbers=numbers), names, collector)


@lru_cache(maxsize=1)
def _without_label_images(catalogue: Catalogue) -> Catalogue:
    """One folder is often given as both the images and the gold, and then lists the masks as images."""
    pictures = [item for item in catalogue.items if not naming.is_named_as_mask(item.name)]
    return Catalogue(pictures) if pictures else catalogue


def _decoded(content: bytes, plane: Plane | None) -> _LabelImage:
    if content.startswith(b"\x89PNG"):
        pixels, mode = rasters.png_pixels(content)
    else:
        pixels, mode = _tiff_pixels(content, plane)
    if pixels.dtype == bool:
        pixels = pixels.astype(np.uint8) * 255
    if pixels.ndim == 3:
        if pixels.shape[2] in (2, 4):
            pixels = np.where(pixels[..., -1:] == 0, 0, pixels[..., :-1])
        if pixels.shape[2] == 3 and pixels.dtype == np.uint8 and (pixels != pixels[..., :1]).any():
            return _LabelImage(rasters.packed_colors(pixels), is_color=True)
        if (pixels != pixels[..., :1]).any():
            raise _not_labels("has channels that differ")
        pixels = pixels[..., 0]
    if pixels.dtype.kind not in "iuf" or not pixels.size or not 0 <= pixels.min() <= pixels.max() < 2**32:
        raise _not_labels("has values below 0, or too large")
    if pixels.dtype.kind == "f" and (pixels % 1).any():
        raise _not_labels("has values that are not whole numbers")
    numbers = pixels.astype(np.min_scalar_type(int(pixels.max())), copy=False)
    return _LabelImage(numbers, is_palette=mode == "P", is_8_bit=pixels.itemsize == 1)


def _tiff_pixels(content: bytes, plane: Plane | None) -> tuple[NDArray[Any], str]:
    import tifffile

    try:
        with tifffile.TiffFile(io.BytesIO(content)) as tiff:
            series = tiff.series[0]
            limits.check(series.size, limits.PNG_MASK_PIXELS, "pixels in a mask")
            pixels, axes = series.asarray(), series.axes
            is_palette = series.keyframe.photometric == tifffile.PHOTOMETRIC.PALETTE
    except InputError:
        raise
    except Exception as error:  # each codec has its own family of errors
        raise ValueError(f"its image cannot be read ({error})") from error
    if "S" in axes and pixels.dtype == np.uint8:
        pixels, axes = np.moveaxis(pixels, axes.index("S"), -1), axes.replace("S", "")
    elif axes.endswith("S"):
        pixels, axes = np.moveaxis(pixels, -1, 0), "S" + axes[:-1]
    for axis, length in zip(axes[:-2], pixels.shape, strict=False):
        if plane is None and length > 1:
            raise InputError(f"it is a stack of {length} planes", "Choose one, as in --plane z=0.")
        index = 0 if plane is None or length == 1 else plane.t if axis == "T" else plane.z
        if index >= length:
            raise InputError(f"it has no plane {plane}", f"Choose one from 0 to {length - 1}.")
        pixels = pixels[index]
    return pixels, "P" if is_palette else ""


def _not_labels(reason: str) -> InputError:
    fix = (
        "Give the annotations here, and pictures with --images. If it is a mask, say which kind with --masks."
    )
    return InputError(f"it is an image, and not a label image: it {reason}", fix)


def _require_labels(image: _LabelImage, *, named: bool) -> None:
    """In a picture most pixels differ from their neighbours. In a label image few do, and some are 0."""
    painted, stretches = np.count_nonzero(image.numbers), rasters.count_stretches(image.numbers)
    if not named and painted == image.numbers.size:
        raise _not_labels("has no background of 0")
    is_speckled = stretches > painted / 2 and stretches > (10_000 if named else 100)
    if is_speckled and len(np.unique(image.numbers)) > 2:
        raise _not_labels("changes from pixel to pixel")


def _has_void(image: _LabelImage) -> bool:
    """255 may as well be the one class of a black and white mask, or one of evenly spaced greys."""
    if image.is_color or image.numbers.max() != _VOID:
        return False
    highest_other = image.numbers.max(where=image.numbers != _VOID, initial=0)
    return bool(0 < highest_other < (_VOID - 1 if image.is_palette else 32))


def _class_names(document: Document) -> dict[int, str]:
    listing = document.neighbour([r"classes\.txt|class_names\.txt"], 1)
    names = rows.names_in(listing) if listing else []
    first = 0 if names and _BACKGROUND.fullmatch(names[0]) else 1
    return {value: "" if name == UNLABELLED else name for value, name in enumerate(names, first) if value}


def _kind(document: Document, image: _LabelImage, collector: ShapeCollector, *, listed: bool) -> str:
    if collector.options.masks:
        return collector.options.masks
    named = naming.named_kind(collector.near, is_8_bit=image.is_8_bit)
    if named == "classes" or (listed and not named):
        return "classes"
    if _is_black_and_white(image):
        return "classes"
    if named:
        return named
    if collector.alone:
        is_classes, is_plain = _repeats_numbers(image), image.numbers.max() > 32 and not image.is_color
    else:
        parent, plane = posixpath.dirname(document.name), collector.options.chosen_plane
        is_classes, is_plain = _folder_repeats_numbers(document.folder, parent, plane), False
    if is_classes:
        collector.remark("each value was read as a class; if it is an object, give --masks instances")
    elif not is_plain:
        collector.remark("each value was read as an object; if it is a class, give --masks classes")
    return "classes" if is_classes else "instances"


def _is_black_and_white(image: _LabelImage) -> bool:
    white = 0xFFFFFF if image.is_color else 255
    return not ((image.numbers != 0) & (image.numbers != white)).any()


def _repeats_numbers(*images: _LabelImage) -> bool:
    """Whether numbers tend to lie in several separate pieces, as classes do and objects do not."""
    numbers = pieces = 0
    for image in images:
        values = np.unique(image.numbers)
        if len(values) > 64:
            return False
        for value in values[values != 0]:
            numbers += 1
            pieces += int(rasters.pieces(image.numbers == value).max())
    return pieces >= 1.5 * numbers > 0


@lru_cache(maxsize=1)
def _folder_repeats_numbers(folder: Folder, parent: str, plane: Plane | None) -> bool:
    names = [name for name in naming.masks_among(folder.names()) if posixpath.dirname(name) == parent]
    sample = []
    for name in names[:_SAMPLE]:
        with located(folder.where(name)):
            sample.append(_decoded(folder.read(name), plane))
    return _repeats_numbers(*sample)


def _read_classes(image: _LabelImage, names: dict[int, str], collector: ShapeCollector) -> None:
    """Each connected piece of a class is one shape."""
    collector.labels += map(Label, names.values())
    values = [value for value in np.unique(image.numbers).tolist() if value]
    limits.check(len(values), _MOST_CLASSES, "classes in a label image")
    is_foreground_only = not names and _is_black_and_white(image)
    for value in values:
        if is_foreground_only:
            label = ""
        elif image.is_color:
            label = f"#{value:06x}"
            collector.labels.append(Label(label, label))
        else:
            label = names.get(value, str(value))
        for _, outline in rasters.outlines(rasters.pieces(image.numbers == value)):
            collector.mask(outline, label)
