"""Textures, painted in metres on first use."""

from __future__ import annotations

import math
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

Span: TypeAlias = tuple[float, float]
Point: TypeAlias = tuple[float, float]
Field: TypeAlias = NDArray[np.float32]
Texels: TypeAlias = NDArray[np.uint32]
"""From the lowest byte up: red, green, blue, and how much tint shows."""

_OVERSAMPLING = 2


class Tint(NamedTuple):
    """Ink that shows the colour of whatever wears the texture, at some brightness from 0 to 1."""

    brightness: float = 1.0


Ink: TypeAlias = str | Tint


def about(centre: float, length: float) -> Span:
    return centre - length / 2, centre + length / 2


def noise(rng: np.random.Generator, shape: tuple[int, int], size: float, stretch: float = 1.0) -> Field:
    """Seamless noise of mean 0 and deviation 1, with features from `size` pixels down.

    They are `stretch` times as long along the rows as across them.
    """
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]) * stretch)
    spectrum = np.fft.rfft2(rng.standard_normal(shape)) / (1 + (frequency * size) ** 2) ** 0.75
    field = np.fft.irfft2(spectrum, shape)
    return np.asarray((field - field.mean()) / field.std(), dtype=np.float32)


@cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(pixels, 1))


class Canvas:
    """A surface to draw on in metres, u to the right and v up. It starts as plain tint."""

    def __init__(self, u: Span, v: Span, pixels_per_metre: float, rng: np.random.Generator) -> None:
        self.u, self.v, self.rng = u, v, rng
        self._scale = pixels_per_metre
        size = round((u[1] - u[0]) * pixels_per_metre), round((v[1] - v[0]) * pixels_per_metre)
        self._colour, self._tinted = Image.new("RGB", size, "white"), Image.new("L", size, 255)
        self._mottles: list[tuple[float, float, float]] = []

    def _pens(self, ink: Ink) -> Iterable[tuple[ImageDraw.ImageDraw, tuple[int, ...] | int]]:
        colour = (round(255 * ink.brightness),) * 3 if isinstance(ink, Tint) else ImageColor.getrgb(ink)
        yield ImageDraw.Draw(self._colour), colour
        yield ImageDraw.Draw(self._tinted), 255 * isinstance(ink, Tint)

    def _at(self, u: float, v: float) -> Point:
        return (u - self.u[0]) * self._scale, (self.v[1] - v) * self._scale

    def _frame(self, u: Span, v: Span) -> list[Point]:
        return [self._at(min(u), max(v)), self._at(max(u), min(v))]

    def fill(self, ink: Ink) -> None:
        self.box(self.u, self.v, ink)

    def box(self, u: Span, v: Span, ink: Ink, radius: float = 0.0) -> None:
        for pen, fill in self._pens(ink):
            pen.rounded_rectangle(self._frame(u, v), int(radius * self._scale), fill)

    def oval(self, u: Span, v: Span, ink: Ink) -> None:
        for pen, fill in self._pens(ink):
            pen.ellipse(self._frame(u, v), fill)

    def disc(self, centre: Point, radius: float, ink: Ink) -> None:
        self.oval(about(centre[0], 2 * radius), about(centre[1], 2 * radius), ink)

    def polygon(self, points: Iterable[Point], ink: Ink) -> None:
        corners = [self._at(*point) for point in points]
        for pen, fill in self._pens(ink):
            pen.polygon(corners, fill)

    def line(self, points: Iterable[Point], ink: Ink, width: float) -> None:
        corners = [self._at(*point) for point in points]
        for pen, fill in self._pens(ink):
            pen.line(corners, fill, max(1, round(width * self._scale)), joint="curve")

    def text(self, centre: Point, words: str, height: float, ink: Ink, *, bold: bool = True) -> None:
        pixels = round(height * self._scale)
        for pen, fill in self._pens(ink):
            stroke = pixels / 32 if bold else 0
            pen.text(self._at(*centre), words, fill, _font(pixels), anchor="mm", stroke_width=stroke)

    def gradient(self, u: Span, v: Span, bottom: str, top: str, steps: int = 12) -> None:
        low, high = np.array(ImageColor.getrgb(bottom)), np.array(ImageColor.getrgb(top))
        for step, colour in enumerate(np.linspace(low, high, steps).astype(int).tolist()):
            self.box(u, (v[0] + (v[1] - v[0]) * step / steps, v[1]), "#" + bytes(colour).hex())

    def mottle(self, size: float, strength: float, stretch: float = 1.0) -> None:
        """Vary the finished picture's brightness, in patches up to `size` across."""
        self._mottles.append((size, strength, stretch))

    def pixels(self, width: int, height: int) -> NDArray[np.uint8]:
        """Rows and columns of red, green, blue and how much tint shows."""
        layers = np.dstack([np.asarray(self._colour), np.asarray(self._tinted)])
        image = cv2.resize(layers, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
        for size, strength, stretch in self._mottles:
            patches = noise(self.rng, (height, width), size * width / (self.u[1] - self.u[0]), stretch)
            image[..., :3] *= 1 + strength * patches[..., None]
        return np.asarray(np.clip(image, 0, 255), dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Texture:
    """What `paint` draws over the spans u and v. Beyond them it repeats."""

    paint: Callable[[Canvas], None]
    u: Span
    v: Span
    detail: int = 128
    """About how many texels lie along the longer side."""

    @cached_property
    def _texels_per_metre(self) -> float:
        return self.detail / max(self.u[1] - self.u[0], self.v[1] - self.v[0])

    @cached_property
    def size(self) -> tuple[int, int]:
        """Width and height in texels, both powers of two."""
        width, height = ((high - low) * self._texels_per_metre for low, high in (self.u, self.v))
        return 2 ** round(math.log2(max(width, 4))), 2 ** round(math.log2(max(height, 4)))

    def texels(self) -> Texels:
        """The picture row by row, then each halving of it down to one row or column."""
        rng = np.random.default_rng(zlib.crc32(np.array([self.u, self.v], "<f4").tobytes()))
        canvas = Canvas(self.u, self.v, _OVERSAMPLING * self._texels_per_metre, rng)
        self.paint(canvas)
        levels = [canvas.pixels(*self.size)]
        while min(levels[-1].shape[:2]) > 1:
            levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return np.concatenate([level.reshape(-1, 4) for level in levels]).view("<u4").ravel()


class Atlas:
    """Keeps painted textures in one array, as the shader needs them. It starts afresh when it is full."""

    def __init__(self, capacity: int = 1 << 24) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._renew()

    def _renew(self) -> None:
        self._texels, self._used = np.empty(self._capacity, np.uint32), 0
        self._starts: dict[Texture, int] = {}

    def holding(self, textures: Collection[Texture]) -> tuple[Texels, dict[Texture, int]]:
        """An array that holds some textures, and where each starts in it."""
        with self._lock:
            room = {texture: 2 * math.prod(texture.size) for texture in textures}
            needed = sum(room[texture] for texture in room.keys() - self._starts)
            if self._used + needed > self._capacity:
                self._capacity = max(self._capacity, sum(room.values()))
                self._renew()
            for texture in room.keys() - self._starts:
                texels = texture.texels()
                self._texels[self._used : self._used + len(texels)] = texels
                self._starts[texture], self._used = self._used, self._used + len(texels)
            return self._texels, {texture: self._starts[texture] for texture in textures}


def texture(u: Span, v: Span, detail: int = 128) -> Callable[[Callable[[Canvas], None]], Texture]:
    """Decorates a function that paints a canvas, and makes it a texture."""
    return lambda paint: Texture(paint, u, v, detail)


def divide(span: Span, parts: int, gap: float = 0.0) -> Sequence[Span]:
    """Equal parts of a span, each with half a gap on either side."""
    step = (span[1] - span[0]) / parts
    return [about(span[0] + (part + 0.5) * step, step - gap) for part in range(parts)]
