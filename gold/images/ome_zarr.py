"""OME-Zarr images, versions 0.1 to 0.5, read by the chunk."""

from __future__ import annotations

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import zarr

from goldseed.gold.errors import InputError
from goldseed.gold.images.colours import Channel, ColourModel
from goldseed.gold.images.endings import not_read
from goldseed.gold.images.scale import PixelSize, microns, pixel_size
from goldseed.gold.images.stacks import StackImage
from goldseed.gold.read_options import Plane

_OLDEST_AXES = "tczyx"
_AXIS_OF_TYPE = {"channel": "C", "time": "T"}


class OmeZarrImage(StackImage):
    is_ome = True

    def __init__(self, path: Path, plane: Plane | None) -> None:
        group = _image_group(path)
        self._notes = _notes(group)
        pyramid = self._notes["multiscales"][0]
        self._arrays = [group[dataset["path"]] for dataset in pyramid["datasets"]]
        first = self._arrays[0]
        stated_axes = pyramid.get("axes", _OLDEST_AXES[-first.ndim :])
        axes = [{"name": axis} if isinstance(axis, str) else axis for axis in stated_axes]
        letters = "".join(map(_letter, axes))
        count = first.shape[letters.index("C")] if "C" in letters else 1
        bits = 1 if first.dtype == bool else 8 * first.dtype.itemsize
        colours = ColourModel("channels", bits, _channels(self._notes, count, bits))
        shapes = [array.shape for array in self._arrays]
        super().__init__(path, letters, shapes, colours, _pixel_size(pyramid, axes, letters), plane)

    def _array(self, level: int) -> Any:
        return self._arrays[level]

    @cached_property
    def identity(self) -> str:
        """A digest of its sizes and of some pixels from the middle of its first plane."""
        sides = zip(self._axes, self._arrays[-1].shape, strict=True)
        middle = [slice(max(0, n // 2 - 128), n // 2 + 128) if axis in "XY" else 0 for axis, n in sides]
        pixels = np.asarray(self._arrays[-1][tuple(middle)])
        return hashlib.sha256(msgspec.json.encode(self.levels) + pixels.tobytes()).hexdigest()[:32]


def _notes(group: Any) -> dict[str, Any]:
    attributes = group.attrs.asdict()
    return dict(attributes.get("ome", attributes))


def _image_group(path: Path) -> Any:
    group = zarr.open(path, mode="r")
    notes = _notes(group)
    if "plate" in notes or "well" in notes:
        mend = f"Give the folder of one of its images, such as {path.name}/A/1/0."
        raise not_read("an OME-Zarr plate or well", mend, path)
    if "bioformats2raw.layout" in notes:  # the first series is the image; a label and a macro may follow
        return group["0"]
    if "multiscales" not in notes:
        mend = "Give the folder that has `multiscales` in its attributes, or save it as OME-Zarr."
        raise InputError("it is Zarr, but not an OME-Zarr image", mend, path=path)
    return group


def _letter(axis: dict[str, str]) -> str:
    name = axis["name"].upper()
    return _AXIS_OF_TYPE.get(axis.get("type", ""), name if name in tuple("XYZCT") else "?")


def _channels(notes: dict[str, Any], count: int, bits: int) -> tuple[Channel, ...]:
    stated = notes.get("omero", {}).get("channels", [])
    channels = []
    for index in range(count):
        looks = stated[index] if index < len(stated) else {}
        red, green, blue = bytes.fromhex(looks.get("color", "FFFFFF").removeprefix("#"))[:3]
        start, end = (looks.get("window", {}).get(key, 0) for key in ("start", "end"))
        # Converters state the type's whole range, in which the data of a 12-bit camera is black.
        window = (start, end) if 0 < end - start < 2**bits - 1 else None
        color = None if red == green == blue else (red, green, blue)
        channels.append(Channel(looks.get("label") or Channel.numbered(index).name, color, window))
    return tuple(channels)


def _pixel_size(pyramid: dict[str, Any], axes: list[dict[str, str]], letters: str) -> PixelSize | None:
    """The first level's scale, times the one that holds for all levels."""
    steps = [
        step
        for owner in (pyramid["datasets"][0], pyramid)
        for step in owner.get("coordinateTransformations") or []
        if "scale" in step
    ]
    scale = np.prod([np.ones(len(axes)), *(step["scale"] for step in steps)], axis=0).tolist()
    width, height = (microns(scale[n], axes[n].get("unit") or "") for n in map(letters.index, "XY"))
    return pixel_size(width, height)
