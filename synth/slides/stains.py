"""Stains: how what a structure takes up becomes the signal that a scanner records.

Signals are optical densities in bright field and emission in fluorescence. Both add, so dyes are
mixed as signals, and turned into pixel values last.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats
from goldseed.gold.images import CHANNEL_COLORS
from goldseed.gold.source import Rgb

Vector: TypeAlias = tuple[float, float, float]
"""A dye's optical density in red, green and blue. Only its direction matters."""

CHANNELS = 4
"""The length of every signal. Bright field leaves the last one empty."""
GLASS = 243

_HAEMOGLOBIN: Vector = (0.11, 0.85, 0.52)
_PIGMENT: Vector = (0.3, 0.58, 0.76)


@dataclass(frozen=True)
class Tone:
    """How strongly a structure takes each dye. 1 is about as dark as a lymphocyte."""

    blue: float = 0.0
    """Haematoxylin outside nuclei: ribosomes, mucin."""
    pink: float = 0.0
    """Eosin."""
    chromatin: float = 0.0
    """Haematoxylin, or DAPI."""
    blood: float = 0.0
    pigment: float = 0.0
    """Melanin or haemosiderin, which are brown under any bright-field stain."""
    markers: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Antibodies. DAB shows the first; fluorescence shows each in a channel of its own."""


CLEAR = Tone()


def _unit(vector: Vector) -> Floats:
    return np.asarray(np.array([*vector, 0.0]) / np.linalg.norm(vector))


@dataclass(frozen=True)
class Brightfield(ABC):
    """A stain that absorbs light by Beer and Lambert's law."""

    name: str
    haematoxylin: Vector
    second: Vector
    """Eosin, or DAB."""

    channels: ClassVar[tuple[str, ...]] = ()
    background: ClassVar[NDArray[np.uint8]] = np.full(3, GLASS, np.uint8)

    @abstractmethod
    def signal(self, tone: Tone) -> Floats:
        """The optical density of a tone."""

    def response(self, signal: Floats) -> NDArray[np.uint8]:
        """The pixel values that signals give."""
        return np.asarray(np.rint(GLASS * 10.0**-signal), dtype=np.uint8)

    def shown(self, pixels: NDArray[np.uint8]) -> Rgb:
        return pixels


class HaematoxylinEosin(Brightfield):
    def signal(self, tone: Tone) -> Floats:
        haematoxylin, eosin = 0.92 * tone.chromatin + 0.8 * tone.blue, 0.74 * tone.pink
        amounts = [haematoxylin, eosin, tone.blood, tone.pigment]
        dyes = [self.haematoxylin, self.second, _HAEMOGLOBIN, _PIGMENT]
        return np.asarray(np.dot(amounts, [_unit(dye) for dye in dyes]))


class HaematoxylinDab(Brightfield):
    def signal(self, tone: Tone) -> Floats:
        # The counterstain is light, and tints what eosin would have coloured.
        counterstain = 0.55 * tone.chromatin + 0.3 * tone.blue + 0.12 * (tone.pink + tone.blood)
        dyes = [self.haematoxylin, self.second, _PIGMENT]
        return np.asarray(np.dot([counterstain, tone.markers[0], tone.pigment], [_unit(dye) for dye in dyes]))


@dataclass(frozen=True)
class Fluorescence:
    """DAPI and three antibodies, each in a channel of its own."""

    channels: tuple[str, str, str, str] = ("DAPI", "CD8", "PD-L1", "panCK")

    name: ClassVar[str] = "IF"
    background: ClassVar[NDArray[np.uint8]] = np.zeros(CHANNELS, np.uint8)
    unit: ClassVar[int] = 120
    """The pixel value of a signal of 1."""

    def signal(self, tone: Tone) -> Floats:
        autofluorescence = 0.04 * tone.pink + 0.1 * tone.blood
        return np.asarray(np.add([tone.chromatin, *tone.markers], autofluorescence))

    def response(self, signal: Floats) -> NDArray[np.uint8]:
        """The pixel values that signals give."""
        return np.asarray(np.minimum(np.rint(signal * self.unit), 255), dtype=np.uint8)

    def shown(self, pixels: NDArray[np.uint8]) -> Rgb:
        """A colour composite."""
        colours = np.array(CHANNEL_COLORS[:CHANNELS], np.float32) / self.unit
        return np.asarray(np.minimum(pixels @ colours, 255), dtype=np.uint8)


Stain: TypeAlias = Brightfield | Fluorescence

H_AND_E = HaematoxylinEosin("H&E", (0.59, 0.75, 0.3), (0.13, 0.92, 0.37))
H_DAB = HaematoxylinDab("H-DAB", (0.745, 0.59, 0.31), (0.37, 0.6, 0.71))
"""Both vectors are about 0.1 from QuPath's defaults, so that estimating them makes a difference."""
