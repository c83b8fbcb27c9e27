"""What an image's stored numbers mean, and the 8-bit colours in which they are shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goldseed.gold.source import Rgb

Color: TypeAlias = tuple[int, int, int]
Space: TypeAlias = Literal[
    "channels", "grey", "inverted grey", "palette", "RGB", "CMYK", "YCbCr", "CIELab", "ICCLab", "ITULab"
]

CHANNEL_COLORS = ((0, 80, 255), (0, 255, 0), (255, 0, 0), (255, 255, 0), (255, 0, 255), (0, 255, 255))
"""For channels whose file gives them no colour."""
WHITE = 255, 255, 255
SAMPLES: dict[Space, int] = {
    "grey": 1, "inverted grey": 1, "palette": 1, "RGB": 3, "CMYK": 4, "YCbCr": 3, "CIELab": 3, "ICCLab": 3,
    "ITULab": 3,
}  # fmt: skip
"""How many numbers make one colour."""

_PRIMARIES = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}
_USUAL_BITS = 8, 10, 12, 14, 16
_ITU_LAB_RANGES = np.array([(0, -85, -75), (100, 85, 125)])


class Channel(NamedTuple):
    name: str
    color: Color | None = None
    window: tuple[float, float] | None = None
    """The values that are shown as black and as the full colour, if the file says."""

    @classmethod
    def numbered(cls, index: int) -> Channel:
        """A channel of which the file says nothing."""
        return cls(f"Channel {index + 1}")


@dataclass(frozen=True)
class ColourModel:
    """How to read the last axis of an image's pixels."""

    space: Space
    bits: int = 8
    channels: tuple[Channel, ...] = ()
    """For the space "channels": brightnesses, each of its own colour, whose light adds up."""
    order: tuple[int, ...] = ()
    """Where red, green and blue are, if they are not the first three."""
    palette: Rgb | None = None
    alpha: int | None = None
    """Where the opacity is. What is transparent is shown on white."""
    premultiplied: bool = False

    @property
    def channel_colors(self) -> list[Color]:
        defaults = [WHITE] if len(self.channels) == 1 else CHANNEL_COLORS
        return [channel.color or defaults[n % len(defaults)] for n, channel in enumerate(self.channels)]

    @property
    def needs_sample(self) -> bool:
        """Whether the range to show depends on the pixels. Up to 8 bits, colours are as they are stored."""
        uncoloured = len(self.channels) > 1 and not any(channel.color for channel in self.channels)
        return self.bits > 8 or uncoloured

    def ranges(self, sample: NDArray[Any]) -> NDArray[np.float32]:
        """The lowest and the highest value to show, as two rows, with a column for each stored number.

        `sample` has a row for each of some pixels. Its values matter only if `needs_sample`.
        """
        count = sample.shape[1]
        lowest = -(2 ** (self.bits - 1)) if sample.dtype.kind == "i" and self.bits <= 8 else 0
        highest = 1 if sample.dtype.kind == "f" else lowest + 2**self.bits - 1
        ranges = np.array([[lowest] * count, [highest] * count], np.float32)
        if self.needs_sample and self.space == "RGB":
            ranges[1, :] = _full_scale(sample[:, :3])  # one for all three, or the hue would change
        if self.needs_sample and self.space in ("channels", "grey", "inverted grey"):
            ranges[:] = np.transpose([_stretched(values) for values in sample.T])
        if self.needs_sample and self.alpha is not None:
            ranges[:, self.alpha] = 0, _full_scale(sample[:, self.alpha])
        for index, channel in enumerate(self.channels):
            ranges[:, index] = channel.window or ranges[:, index]
        return ranges

    def rgb(self, pixels: NDArray[Any], ranges: NDArray[np.float32]) -> Rgb:
        """Rows, columns and stored numbers as colours."""
        if self.space == "RGB" and pixels.dtype == np.uint8 and self.bits == 8 and self.alpha is None:
            return np.ascontiguousarray(pixels[..., self.order or slice(3)])
        low, high = ranges
        shares = np.clip(np.nan_to_num((pixels.astype(np.float32) - low) / (high - low)), 0, 1)
        colours = self._colours(pixels, shares)
        if self.alpha is not None:
            opacity = shares[..., self.alpha, None]
            colours = colours * (1 if self.premultiplied else opacity) + 255 * (1 - opacity)
        return _bytes(np.broadcast_to(colours, (*pixels.shape[:2], 3)))

    def _colours(self, pixels: NDArray[Any], shares: NDArray[Any]) -> NDArray[Any]:
        """From 0 to 255. `shares` are the pixels from 0 to 1."""
        if self.space == "channels":
            return np.asarray(shares @ np.array(self.channel_colors, np.float32))
        if self.palette is not None:
            return self.palette.take(pixels[..., 0].astype(np.intp), axis=0, mode="clip")
        values: NDArray[Any] = 255 * shares[..., self.order or slice(SAMPLES[self.space])]
        if self.space in ("RGB", "grey"):
            return values
        if self.space == "inverted grey":
            return np.asarray(255 - values)
        if self.space in ("CMYK", "YCbCr"):
            return _through_pillow(self.space, _bytes(values))
        return _through_pillow("LAB", self._lab(pixels[..., :3], shares[..., :3]))

    def _lab(self, pixels: NDArray[Any], shares: NDArray[Any]) -> NDArray[np.uint8]:
        """TIFF's three codings of L*a*b* as Pillow takes it: L* from 0 to 255, and signed a* and b*."""
        if self.space == "ITULab":
            low, high = _ITU_LAB_RANGES
            lab = (low + shares * (high - low)) * (2.55, 1, 1)
            return np.asarray(np.rint(lab) % 256, np.uint8)
        high_bytes = (pixels.astype(np.int64) >> (self.bits - 8)).astype(np.uint8)
        return high_bytes ^ np.array((0, 128, 128), np.uint8) if self.space == "ICCLab" else high_bytes


def primary_order(channels: tuple[Channel, ...]) -> tuple[int, ...]:
    """Where red, green and blue are among three channels, by their names or else their colours.

    >>> primary_order((Channel("B"), Channel("G"), Channel("R")))
    (2, 1, 0)
    """
    colors = [_color_named(channel.name) or channel.color for channel in channels]
    if len(colors) == 3 and set(colors) == set(_PRIMARIES.values()):
        return tuple(colors.index(primary) for primary in _PRIMARIES.values())
    return ()


def named_as_primaries(channels: tuple[Channel, ...]) -> bool:
    return all(_color_named(channel.name) for channel in channels)


def is_bright(sample: NDArray[Any]) -> bool:
    """Whether much of an image is light in every channel, as in brightfield and never in fluorescence."""
    darkest = np.nan_to_num(sample).min(axis=1)
    return sample.dtype.kind != "i" and bool(np.percentile(darkest, 75) > 0.4 * _full_scale(sample))


def _color_named(name: str) -> Color | None:
    return next((color for word, color in _PRIMARIES.items() if name.lower() in (word, word[0])), None)


def _full_scale(values: NDArray[Any]) -> float:
    """The value of white. Cameras put 10, 12 or 14 bits into 16 and do not say so."""
    brightest = float(values[np.isfinite(values)].max(initial=0))
    if values.dtype.kind == "f" and brightest < 2:
        return 1.0
    most = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else np.inf
    scales = [min(2**bits - 1, most) for bits in _USUAL_BITS]
    return float(min((scale for scale in scales if scale >= brightest), default=brightest))


def _stretched(values: NDArray[Any]) -> tuple[float, float]:
    """The range of some brightnesses, less a few hot pixels."""
    values = values[np.isfinite(values)].astype(np.float32)
    if not values.size:
        return 0, 1
    low, high, highest = np.percentile(values, [0, 99.9, 100]).tolist()
    if high > low:
        return low, high
    return (low, highest) if highest > low else (min(low, 0), max(low, 1))


def _bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    return np.asarray(np.rint(np.clip(values, 0, 255)), np.uint8, order="C")


def _through_pillow(mode: str, pixels: NDArray[np.uint8]) -> Rgb:
    height, width = pixels.shape[:2]
    return np.asarray(Image.frombytes(mode, (width, height), pixels.tobytes()).convert("RGB"))
