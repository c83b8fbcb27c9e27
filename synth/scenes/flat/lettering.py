"""Lines of text at any angle."""

from __future__ import annotations

from functools import cache
from importlib import resources
from io import BytesIO
from typing import Literal, NamedTuple, TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Bounds
from goldseed.synth.scenes.flat.painter import Ink, Layer

Face: TypeAlias = Literal["Vera", "VeraBd", "VeraIt"]
"""Plain, bold and italic Bitstream Vera, which come with ReportLab."""


@cache
def _font(face: Face, pixels: int) -> ImageFont.FreeTypeFont:
    file = resources.files("reportlab") / "fonts" / f"{face}.ttf"
    return ImageFont.truetype(BytesIO(file.read_bytes()), pixels, layout_engine=ImageFont.Layout.BASIC)


class TextLine(NamedTuple):
    """Words whose ink is centred on a point, and turned clockwise about it."""

    words: str
    pixels: int
    face: Face = "Vera"
    centre: tuple[float, float] = (0, 0)
    angle: float = 0.0

    @property
    def size(self) -> tuple[int, int]:
        left, top, right, bottom = _font(self.face, self.pixels).getbbox(self.words)
        return int(right - left), int(bottom - top)

    @property
    def bounds(self) -> Bounds:
        """Before it is turned."""
        (x, y), (width, height) = self.centre, self.size
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2

    def write(self, layer: Layer, ink: Ink, wear: float = 0.0) -> None:
        """`wear` is how unevenly the ink has taken, from 0 to 1."""
        font, level = _font(self.face, self.pixels), Image.new("L", self.size)
        left, top = font.getbbox(self.words)[:2]
        ImageDraw.Draw(level).text((-left, -top), self.words, 255, font)
        part = layer.within(geo.box(self.bounds, self.angle).buffer(1))
        middle = (np.array(self.size) - 1) / 2
        matrix = cv2.getRotationMatrix2D(middle.tolist(), -self.angle, 1)
        matrix[:, 2] += np.subtract(self.centre, (part.left + 0.5, part.top + 0.5)) - middle
        cover = cv2.warpAffine(np.asarray(level, np.float32) / 255, matrix, part.stencil.shape[::-1])
        part.fill(ink, cover * np.clip(1 - wear * (0.5 + 0.3 * part.noise(5)), 0, 1))
