"""Choosing the reader for an image."""

from __future__ import annotations

import os
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.images import companions, dicom
from goldseed.gold.images.base import ImageFile, decoding
from goldseed.gold.images.endings import PHOTO_ENDINGS, refuse_by_ending
from goldseed.gold.images.finding import is_zarr
from goldseed.gold.images.photos import Photo
from goldseed.gold.read_options import Plane

_TIFF_STARTS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


def open_image(path: str | os.PathLike[str], plane: Plane | None = None) -> ImageFile:
    """Open a photograph, a slide, a TIFF or an OME-Zarr folder. Of a stack: one plane, or else the first."""
    path = Path(path)
    if not path.is_file() and not is_zarr(path):
        raise InputError("there is no such image", "Check the path.", path=path)
    with decoding(path):
        if path.is_dir():
            from goldseed.gold.images.ome_zarr import OmeZarrImage

            return OmeZarrImage(path, plane)
        return _open_file(path, plane)


def _open_file(path: Path, plane: Plane | None) -> ImageFile:
    with path.open("rb") as stream:
        is_tiff = stream.read(4) in _TIFF_STARTS
    named_as_photo = path.suffix.lower() in PHOTO_ENDINGS
    if named_as_photo and not is_tiff:
        return Photo(path)
    from goldseed.gold.images import slides, tiff

    dicom.refuse_unless_slide(path)
    companions.require_whole(path)
    if slides.is_scanners_format(path) or path.suffix.lower() in (".mrxs", ".dcm"):
        return slides.ScannedSlide(path)
    refuse_by_ending(path)
    image = tiff.open_tiff(path, plane) if is_tiff else Photo(path)
    if is_tiff == named_as_photo:  # its ending would mislead other programs
        image.is_plain = image.is_plain_channels = False
    return image
