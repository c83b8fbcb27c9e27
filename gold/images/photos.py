"""PNG, JPEG and whatever else Pillow reads, turned upright by its EXIF orientation."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from goldseed.gold.images.base import WholeImage, is_sideways, upright, valid_orientation
from goldseed.gold.images.colours import Channel, ColourModel

_PLAIN_FORMATS = frozenset({"PNG", "JPEG", "MPO", "BMP", "WEBP"})
_PLAIN_MODES = frozenset({"1", "L", "P", "RGB"})
_DEEP_GREY = ColourModel("channels", 16, (Channel.numbered(0),))
_PNG_BITS_AND_TYPE = slice(24, 26)
_DEEP_PNG_COLOURS = {
    b"\x10\x02": ColourModel("RGB", 16),
    b"\x10\x04": ColourModel("grey", 16, alpha=1),
    b"\x10\x06": ColourModel("RGB", 16, alpha=3),
}
"""By the bit depth and colour type in a PNG's header. Pillow would keep the high bytes of these alone."""


class Photo(WholeImage):
    def __init__(self, path: Path) -> None:
        with Image.open(path) as image, path.open("rb") as stream:
            self._orientation = valid_orientation(image.getexif().get(ExifTags.Base.Orientation))
            super().__init__(path, [image.size[::-1] if is_sideways(self._orientation) else image.size])
            header = stream.read(32) if image.format == "PNG" else b""
            self._deep_png = _DEEP_PNG_COLOURS.get(header[_PNG_BITS_AND_TYPE])
            self._deep_grey = image.mode[0] in "IF"
            as_stored = image.format in _PLAIN_FORMATS and self._orientation == 1
            opaque = not image.has_transparency_data
            self.is_plain = as_stored and opaque and image.mode in _PLAIN_MODES and not self._deep_png
            self.is_plain_channels = as_stored and self._deep_grey

    @cached_property
    def colours(self) -> ColourModel:
        return self._deep_png or (_DEEP_GREY if self._deep_grey else ColourModel("RGB"))

    def decode(self) -> NDArray[Any]:
        if self._deep_png:
            import imagecodecs

            pixels = imagecodecs.png_decode(self.path.read_bytes())
        else:
            with Image.open(self.path) as image:
                pixels = np.asarray(image if self._deep_grey else on_white(image))
        return upright(np.atleast_3d(pixels), self._orientation)


def on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
