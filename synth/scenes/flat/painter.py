"""Paints a picture layer upon layer. Colours run from 0 to 1, as the file will hold them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from goldseed.gold import masks
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Rgb
from goldseed.synth.scenes.engine.camera import Size
from goldseed.synth.scenes.flat.outlines import towards
from goldseed.synth.scenes.pictures import Shot

Field: TypeAlias = NDArray[np.floating[Any]]
"""A number, or a colour, for each pixel of a layer."""
Amount: TypeAlias = float | Field
Ink: TypeAlias = str | Field

_SAMPLES = 2
_FRACTION_BITS = 3
"""OpenCV takes places between pixels as fixed-point numbers."""


def rgb(ink: Ink) -> Field:
    return np.array(ImageColor.getrgb(ink), np.float32) / 255 if isinstance(ink, str) else ink


def blurred(field: Field, radius: float) -> Field:
    return np.asarray(cv2.GaussianBlur(field, (0, 0), radius)) if radius else field


def ramp(field: Field, start: float, stop: float) -> Field:
    """0 where a field is at `start`, rising evenly to 1 where it is at `stop`."""
    return np.clip((field - np.float32(start)) / np.float32(stop - start), 0, 1)


def slope_light(height: Field, angle: float) -> Field:
    """How much each point of a relief faces a low light that stands at an angle: from -1 to 1, 0 if level."""
    down, across = np.gradient(height)
    x, y = towards(angle).tolist()
    return np.asarray(-(across * x + down * y) / np.sqrt(1 + across**2 + down**2))


@dataclass(frozen=True)
class Layer:
    """A window of a picture, and a stencil through which all painting on it goes."""

    rng: np.random.Generator
    pixels: Field
    """A view: painting changes the picture."""
    stencil: Field
    left: int = 0
    top: int = 0

    @property
    def x(self) -> Field:
        """The middle of each column, in the picture."""
        return np.arange(self.stencil.shape[1], dtype=np.float32)[None, :] + (self.left + 0.5)

    @property
    def y(self) -> Field:
        return np.arange(self.stencil.shape[0], dtype=np.float32)[:, None] + (self.top + 0.5)

    def within(self, outline: Geometry, soft: float = 0.0, margin: int = 2) -> Layer:
        """The part of this layer inside an outline, with an edge that is blurred by `soft`."""
        rows, columns = self._window(outline, margin + math.ceil(3 * soft))
        part = Layer(
            self.rng, self.pixels[rows, columns], self.stencil[rows, columns],
            self.left + columns.start, self.top + rows.start,
        )  # fmt: skip
        return replace(part, stencil=part.stencil * blurred(part.cover(outline), soft))

    def _window(self, outline: Geometry, margin: int) -> tuple[slice, slice]:
        """The rows and columns about an outline: two of each at least, even if it lies outside."""
        x, y, width, height = (0, 0, 0, 0) if outline.is_empty else masks.pixel_bounds(outline)

        def span(start: int, length: int, limit: int) -> slice:
            first = min(max(start - margin, 0), limit - 2)
            return slice(first, min(max(start + length + margin, first + 2), limit))

        rows, columns = self.stencil.shape
        return span(y - self.top, height, rows), span(x - self.left, width, columns)

    def cover(self, outline: Geometry) -> Field:
        """How much of each pixel lies inside an outline."""
        height, width = self.stencil.shape
        fine = masks.rasterise(
            outline, self.left, self.top, _SAMPLES * width, _SAMPLES * height, 1 / _SAMPLES
        )
        return np.asarray(cv2.resize(fine.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA))

    def depth(self) -> Field:
        """How far each pixel lies inside the stencil."""
        inside = (self.stencil > 0.5).astype(np.uint8)
        return np.asarray(cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_5))

    def dome(self, radius: float) -> Field:
        """The stencil as a relief whose edges are rounded over about `radius`."""
        depth = np.minimum(self.depth(), radius)
        return blurred(np.sqrt(depth * (2 * radius - depth)), 1 + radius / 6)

    def noise(self, size: float, stretch: float = 1.0, octaves: int = 3) -> Field:
        """Noise of deviation near 1, in patches of `size` and under that are `stretch` times as wide."""
        height, width = self.stencil.shape
        total = np.zeros((height, width), np.float32)
        for octave in range(octaves):
            tall, wide = (max(side / 2**octave, 1) for side in (size, size * stretch))
            coarse = self.rng.standard_normal((int(height / tall) + 2, int(width / wide) + 2), np.float32)
            total += cv2.resize(coarse * 0.55**octave, (width, height), interpolation=cv2.INTER_CUBIC)
        return total

    def scatter(self, count: int) -> Floats:
        """Points anywhere in the window."""
        return np.asarray(self.rng.random((count, 2)) * self.stencil.shape[::-1] + (self.left, self.top))

    def fill(self, ink: Ink, opacity: Amount = 1.0) -> Layer:
        colour = rgb(ink)
        # numpy is several times slower if it has to repeat three numbers than a whole row of them.
        change = (np.tile(colour, (self.pixels.shape[1], 1)) if colour.ndim == 1 else colour) - self.pixels
        change *= self._through_stencil(opacity)
        self.pixels[...] += change
        return self

    def light(self, change: Amount) -> Layer:
        """Brighten by a share of what is there, or darken if it is negative."""
        self.pixels[...] *= 1 + self._through_stencil(change)
        return self

    def tint(self, ink: Ink) -> Layer:
        """As if seen through coloured glass."""
        return self.fill(self.pixels * rgb(ink))

    def _through_stencil(self, amount: Amount) -> Field:
        return np.asarray(cv2.cvtColor(np.asarray(self.stencil * amount, np.float32), cv2.COLOR_GRAY2RGB))

    def mottle(self, size: float, strength: float, stretch: float = 1.0) -> Layer:
        return self.light(strength * self.noise(size, stretch))

    def stain(self, ink: Ink, size: float, opacity: float = 1.0, stretch: float = 1.0) -> Layer:
        """Soft patches of a colour over about half of the layer."""
        return self.fill(ink, opacity * ramp(self.noise(size, stretch, octaves=4), -0.4, 1.0))

    def inks(self, colours: Sequence[str], count: int, variety: float = 0.2) -> Field:
        """Colours picked from some, each made a little lighter or darker."""
        picked = np.array([rgb(colour) for colour in colours])[self.rng.integers(len(colours), size=count)]
        return np.asarray(picked * self.rng.uniform(1 - variety, 1 + variety, (count, 1)), np.float32)

    def strokes(self, paths: ArrayLike, inks: Ink, widths: ArrayLike = 1, opacity: float = 1.0) -> Layer:
        """Many round-ended lines, as (lines, points, 2), with one ink and width or one for each."""
        lines = ((np.asarray(paths) - (self.left + 0.5, self.top + 0.5)) * 2**_FRACTION_BITS).astype(np.int32)
        colours = np.broadcast_to(255 * rgb(inks), (len(lines), 3)).tolist()
        thicknesses = np.maximum(np.broadcast_to(widths, len(lines)), 1).astype(int).tolist()
        canvas = cv2.convertScaleAbs(self.pixels, alpha=255)
        for line, colour, thickness in zip(lines, colours, thicknesses, strict=True):
            cv2.polylines(canvas, [line], False, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)
        return self.fill(canvas * np.float32(1 / 255), opacity)

    def flecks(self, centres: Floats, inks: Ink, widths: ArrayLike, opacity: float = 1.0) -> Layer:
        """Many small oblong spots."""
        reach = self.rng.normal(0, 0.35, centres.shape) * np.reshape(widths, (-1, 1))
        return self.strokes(np.stack([centres - reach, centres + reach], axis=1), inks, widths, opacity)

    def soften(self, radius: float) -> Layer:
        return self.fill(blurred(self.pixels, radius))

    @contextmanager
    def moving(self, distance: int) -> Iterator[None]:
        """Smear what is painted inside this block sideways, as motion during the exposure would."""
        behind = self.pixels.copy()
        yield
        kernel, stencil = (distance // 2 * 2 + 1, 1), self.stencil[..., None]
        smeared = cv2.blur(self.pixels - behind * (1 - stencil), kernel)
        self.pixels[...] = smeared + behind * (1 - cv2.blur(self.stencil, kernel)[..., None])

    def vignette(self, strength: float) -> Layer:
        height, width = self.stencil.shape
        across, down = (self.x - self.left) / width - 0.5, (self.y - self.top) / height - 0.5
        return self.light(-2 * strength * (across**2 + down**2))

    def grain(self, strength: float, size: float = 1.0) -> Layer:
        self.pixels[...] += self._through_stencil(strength * self.noise(size, octaves=1))
        return self


def painted(
    rng: np.random.Generator, size: Size, paint: Callable[[Layer], object], shapes: Sequence[Shape]
) -> Shot:
    """A shot that hands `paint` a black picture, with the same chance each time."""
    seed = int(rng.integers(1 << 32))

    def draw() -> Rgb:
        pixels = np.zeros((size[1], size[0], 3), np.float32)
        paint(Layer(np.random.default_rng(seed), pixels, np.ones(size[::-1], np.float32)))
        return np.asarray(cv2.convertScaleAbs(np.maximum(pixels, 0), alpha=255))

    return Shot(draw, shapes)
