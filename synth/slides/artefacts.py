"""What goes wrong after staining. Each artefact changes the finished picture within its outline."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Geometry
from goldseed.gold.masks import rasterise
from goldseed.synth.slides.pyramid import Picture
from goldseed.synth.slides.stains import GLASS, Vector

REACH = 30.0
"""How far, in microns, an artefact looks from the pixel that it changes."""
_FEATHER = 4.0
_DEFOCUS = 4.5
_SLIP = 22.0
"""How far the layers of a fold lie out of register."""


def _blurred(picture: NDArray[np.float32], pixels: float) -> NDArray[np.float32]:
    import cv2

    return np.asarray(cv2.GaussianBlur(picture, (0, 0), pixels))


@dataclass(frozen=True)
class Artefact(ABC):
    outline: Geometry

    @abstractmethod
    def spoilt(self, picture: NDArray[np.float32], step: float) -> NDArray[np.float32]:
        """All of a bright-field picture, `step` microns to a pixel, as it would look within the outline."""

    def applied(self, picture: Picture, left: float, top: float, step: float) -> Picture:
        """A picture whose corner is at (left, top) microns, with the artefact on it."""
        inside = rasterise(self.outline, left, top, picture.shape[1], picture.shape[0], step)
        cover = _blurred(inside.astype(np.float32), _FEATHER / step)[..., None]
        clean = picture.astype(np.float32)
        return np.asarray(np.rint(clean + cover * (self.spoilt(clean, step) - clean)), dtype=np.uint8)


@dataclass(frozen=True)
class PenMark(Artefact):
    density: Vector = (0.8, 0.45, 0.1)
    """The ink's, in red, green and blue."""

    def spoilt(self, picture: NDArray[np.float32], step: float) -> NDArray[np.float32]:
        return np.asarray(picture * 10.0 ** -np.array(self.density), dtype=np.float32)


class Fold(Artefact):
    """Three layers of tissue, of which only one is in focus."""

    def spoilt(self, picture: NDArray[np.float32], step: float) -> NDArray[np.float32]:
        layer, slip = _blurred(picture, 1.5 / step) / GLASS, round(_SLIP / step)
        return np.asarray(picture * (np.roll(layer, slip, axis=0) * np.roll(layer, -slip, axis=1)) ** 0.75)


class Blur(Artefact):
    def spoilt(self, picture: NDArray[np.float32], step: float) -> NDArray[np.float32]:
        return _blurred(picture, _DEFOCUS / step)
