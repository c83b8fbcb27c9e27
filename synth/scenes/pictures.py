"""Scenes as the items of a source. Nothing is rendered until its pixels are asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Pixels, Progress, Rgb, Source, silent
from goldseed.synth.scenes.engine.builder import SceneBuilder
from goldseed.synth.scenes.engine.camera import Size
from goldseed.synth.scenes.engine.light import Light
from goldseed.synth.scenes.engine.render import Scene

AUTHOR = "generated"
IGNORE = Label("ignore", "#707070", role="ignore")
_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
_JPEG_QUALITY = 88
_PNG_EFFORT = 1
"""Grain hardly compresses, however long it is given."""
_LEAST_SIDE = 96


class Picture(Pixels):
    """An image that is drawn afresh whenever it is needed, and always the same."""

    def __init__(self, size: Size, draw: Callable[[], Rgb], file_format: str) -> None:
        self.width, self.height = size
        self._draw, self._format = draw, file_format

    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        window = Image.new("RGB", (round(width * downsample), round(height * downsample)), "white")
        window.paste(Image.fromarray(self._draw()), (-left, -top))
        method = Image.Resampling.BOX if downsample >= 1 else Image.Resampling.BICUBIC
        return np.asarray(window.resize((width, height), method))

    def save(self, path: Path, progress: Progress = silent) -> None:
        Image.fromarray(self._draw()).save(
            path, self._format, quality=_JPEG_QUALITY, compress_level=_PNG_EFFORT
        )


class Shot(NamedTuple):
    """A way to draw one picture, and its gold."""

    draw: Callable[[], Rgb]
    shapes: Sequence[Shape]


def shoot(
    rng: np.random.Generator, scene: SceneBuilder, light: Light, reach: float, shapes: Sequence[Shape]
) -> Shot:
    """What stands in a scene now. The shot keeps the things, and lets the scene's buffers go."""
    return Shot(Scene(scene.camera, tuple(scene.things), light, reach, int(rng.integers(256))).render, shapes)


def lookalike(name: str, type: ShapeType) -> Label:
    """The label of something that is easily marked by mistake."""
    return Label(name, type=type, role="lookalike")


def check_size(size: Size) -> None:
    if min(size) < _LEAST_SIDE:
        raise InputError(f"{size[0]} x {size[1]} pixels is too small", f"Give at least {_LEAST_SIDE} a side.")


def album(names: Sequence[str], size: Size, shots: Iterable[Shot], labels: Iterable[Label]) -> Source:
    """A source with one shot for each name. Lazy shots are taken only once the names and size prove good."""
    check_size(size)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"pictures share a name: {truncated_list(twice)}", "Give each its own.")
    if odd := [name for name in names if Path(name).suffix.lower() not in _FORMATS]:
        raise InputError(f"cannot write {truncated_list(odd)}", "End each name with .jpg or .png.")
    taken = dict(zip(names, shots, strict=True))
    gold = Gold.of(((Item(name, *size), shot.shapes) for name, shot in taken.items()), labels, AUTHOR)
    media = {
        name: Picture(size, shot.draw, _FORMATS[Path(name).suffix.lower()]) for name, shot in taken.items()
    }
    return Source(gold, media)
