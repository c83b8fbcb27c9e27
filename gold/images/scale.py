"""The size of a pixel, from the many ways in which files state it."""

from __future__ import annotations

import math
from typing import NamedTuple

_MICRONS = {
    "pm": 1e-6, "picometer": 1e-6, "å": 1e-4, "angstrom": 1e-4, "nm": 1e-3, "nanometer": 1e-3,
    "μm": 1.0, "um": 1.0, "\\u00b5m": 1.0, "micron": 1.0, "micrometer": 1.0, "mm": 1e3, "millimeter": 1e3,
    "cm": 1e4, "centimeter": 1e4, "m": 1e6, "meter": 1e6, "in": 25_400.0, "inch": 25_400.0,
}  # fmt: skip
_SQUARE_WITHIN = 0.01
"""Slide scanners state sides that differ by some tenths of a percent."""
_LEAST_MICROSCOPE_DPI, _MOST_SCANNER_DPI = 1270, 9600


class PixelSize(NamedTuple):
    """In microns."""

    width: float
    height: float

    @property
    def is_square(self) -> bool:
        return math.isclose(self.width, self.height, rel_tol=_SQUARE_WITHIN)

    def __str__(self) -> str:
        return f"{self.width:g} µm wide and {self.height:g} µm high"


def microns(length: float, unit: str) -> float:
    """A length in microns, or 0 if the unit is no unit of length.

    >>> microns(250, "nm"), microns(2, "Microns"), microns(1, "pixel")
    (0.25, 2.0, 0.0)
    """
    name = unit.casefold().replace("metre", "meter").removesuffix("s")
    return length * _MICRONS.get(name, 0.0)


def pixel_size(width: float, height: float) -> PixelSize | None:
    """From microns, where 0 means not stated. A height that is not stated is the width."""
    size = PixelSize(width, height or width)
    return size if all(0 < side < math.inf for side in size) else None


def unless_for_print(size: PixelSize | None) -> PixelSize | None:
    """The size, unless it is a screen's, a printer's or a document scanner's dots per inch.

    >>> unless_for_print(PixelSize(25_400 / 4800, 25_400 / 4800)), unless_for_print(PixelSize(5, 5))
    (None, PixelSize(width=5, height=5))
    """
    if size is None:
        return None
    dpi = round(microns(1, "inch") / size.width)
    usual_for_scanners = dpi <= _MOST_SCANNER_DPI and (dpi % 100 == 0 or dpi % 360 == 0)
    return None if dpi < _LEAST_MICROSCOPE_DPI or usual_for_scanners else size
