"""Arrays with named axes, as TIFF and OME-Zarr hold them, of which one plane is shown."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.errors import InputError
from goldseed.gold.images.base import ImageFile, decoding
from goldseed.gold.images.colours import Channel, ColourModel, is_bright, named_as_primaries, primary_order
from goldseed.gold.images.scale import PixelSize
from goldseed.gold.read_options import Plane


def planes_text(last: Plane) -> str:
    """
    >>> planes_text(Plane(z=4)), planes_text(Plane(z=4, t=1))
    ('z from 0 to 4', 'z from 0 to 4 and t from 0 to 1')
    """
    return " and ".join(f"{axis} from 0 to {end}" for axis, end in last._asdict().items() if end)


class StackImage(ImageFile):
    """Axes are letters: X, Y, Z for depth, T for time, and C for colour. Of others, the first is shown."""

    def __init__(
        self,
        path: Path,
        axes: str,
        shapes: Sequence[Sequence[int]],
        colours: ColourModel,
        size: PixelSize | None,
        plane: Plane | None,
    ) -> None:
        """`shapes` are those of the levels' arrays."""
        self._axes, self._stated_colours = axes, colours
        self._lengths = [dict(zip(axes, shape, strict=True)) for shape in shapes]
        super().__init__(path, [(lengths["X"], lengths["Y"]) for lengths in self._lengths], size)
        self.last_plane = Plane(self._lengths[0].get("Z", 1) - 1, self._lengths[0].get("T", 1) - 1)
        # A flat image may be the one plane that was exported from the stack that the gold was drawn on.
        self._plane = plane if plane and any(self.last_plane) else Plane()
        if self._plane.z > self.last_plane.z or self._plane.t > self.last_plane.t:
            mend = f"Choose among its planes: {planes_text(self.last_plane)}."
            raise InputError(f"it has no plane {self._plane}", mend, path=path)

    @abstractmethod
    def _array(self, level: int) -> Any:
        """Something that reads pixels when it is sliced."""

    def read_stored(self, level: int, left: int, top: int, width: int, height: int) -> NDArray[Any]:
        depth = self._lengths[level].get("Z", 1)  # a smaller level may have fewer slices too
        wanted = {
            "X": slice(left, left + width),
            "Y": slice(top, top + height),
            "C": slice(None),
            "Z": self._plane.z * depth // (self.last_plane.z + 1),
            "T": self._plane.t,
        }
        pixels = np.asarray(self._array(level)[tuple(wanted.get(axis, 0) for axis in self._axes)])
        kept = [axis for axis in self._axes if axis in "YXC"]
        pixels = np.atleast_3d(pixels.transpose([kept.index(axis) for axis in "YXC" if axis in kept]))
        # As napari and OpenCV need them: no booleans, and the bytes in this machine's order.
        return pixels.astype(np.uint8 if pixels.dtype == bool else pixels.dtype.newbyteorder("="), copy=False)

    @cached_property
    def colours(self) -> ColourModel:
        """As the file states them, unless its three channels are the red, green and blue of one picture."""
        stated = self._stated_colours
        order, channels = primary_order(stated.channels), stated.channels
        unlabelled = channels == tuple(map(Channel.numbered, range(3)))
        if not order and not unlabelled:
            return stated
        with decoding(self.path):
            one_picture = named_as_primaries(channels) or is_bright(self.sample())
        return ColourModel("RGB", stated.bits, order=order) if one_picture else stated
