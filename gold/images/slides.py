"""Scanners' own formats and DICOM slides, through OpenSlide."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import openslide
from numpy.typing import NDArray

from goldseed.gold.images.base import ImageFile
from goldseed.gold.images.photos import on_white
from goldseed.gold.images.scale import pixel_size

_COARSEST_SCAN = 50
"""In microns per pixel. Above it, a converter has written a screen's dots per inch."""


def is_scanners_format(path: Path) -> bool:
    # OpenSlide takes a tiled OME-TIFF for a generic one, and would lose its channels and resolution.
    return openslide.OpenSlide.detect_format(path) not in (None, "generic-tiff")


class ScannedSlide(ImageFile):
    is_plain = True

    def __init__(self, path: Path) -> None:
        self._slide = openslide.OpenSlide(path)
        stated = self._slide.properties
        size = pixel_size(float(stated.get("openslide.mpp-x", 0)), float(stated.get("openslide.mpp-y", 0)))
        size = size if size and size.width < _COARSEST_SCAN else None
        super().__init__(path, list(self._slide.level_dimensions), size)
        self.origin = int(stated.get("openslide.bounds-x", 0)), int(stated.get("openslide.bounds-y", 0))

    def read_stored(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        scale = self._slide.level_downsamples[level]
        corner = round(left * scale), round(top * scale)
        return np.asarray(on_white(self._slide.read_region(corner, level, (width, height))))
