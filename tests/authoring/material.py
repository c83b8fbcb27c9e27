"""Images to draw on, and a way to work the tools without a window."""

import itertools
import math
import zlib

import numpy as np
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter

from goldseed.authoring import palette
from goldseed.authoring.editor import Editor
from goldseed.authoring.session import EditingSession
from goldseed.authoring.stains import VECTORS
from goldseed.authoring.tools import Pointer
from goldseed.gold import Label, Shape, Shapes
from goldseed.gold.masks import rasterise

LIGHT, DARK = (240, 200, 220), (120, 60, 140)
SQUARE = 256
_seeds = itertools.count()


def write_photo(path, size=(400, 300)):
    """Light, with a dark disc of radius 30 about (300, 200)."""
    rows, columns = np.mgrid[: size[1], : size[0]] + 0.5
    disc = np.hypot(columns - 300, rows - 200) <= 30
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.where(disc[..., None], DARK, LIGHT).astype(np.uint8)).save(path)
    return path


def write_slide(path, width=163_840, height=4096):
    """An Aperio pyramid at 0.5 µm a pixel: a chessboard, whose edges lie on multiples of SQUARE."""
    description = f"Aperio Image Library v12.0.15\r\n{width}x{height}|AppMag = 20|MPP = 0.5"
    with tifffile.TiffWriter(path) as file:
        for downsample in (1, 4, 16, 64):
            dark = (np.indices((512, 512)) // (SQUARE // downsample)).sum(axis=0) % 2
            tile = zlib.compress(np.where(dark[..., None], DARK, LIGHT).astype(np.uint8).tobytes())
            shape = (height // downsample, width // downsample, 3)
            tiles = itertools.repeat(tile, math.ceil(shape[0] / 512) * math.ceil(shape[1] / 512))
            layout = {"shape": shape, "dtype": np.uint8, "tile": (512, 512), "photometric": "rgb"}
            file.write(tiles, compression="zlib", description=description, metadata=None, **layout)
    return path


def nuclei_picture(zoom=1):
    """100 ellipses, about 14 pixels wide at a zoom of 1: a picture from 0 to 1, and the gold."""
    rng, gold = np.random.default_rng(0), []
    for x, y in itertools.product(range(15, 300, 30), repeat=2):
        centre, radii = np.add((x, y), rng.uniform(-3, 3, 2)), rng.uniform(5.5, 8.5, 2)
        bounds = np.r_[centre - radii, centre + radii] * zoom
        gold.append(Shape.ellipse(bounds, "nucleus", angle=rng.uniform(0, 90)))
    mask = rasterise(Shapes(gold).union(), 0, 0, 300 * zoom, 300 * zoom)
    return gaussian_filter(mask.astype(float), 0.7 * zoom), Shapes(gold)


def write_nuclei(path, positive=None, zoom=1):
    """In H&E or, given the share that is positive, in H-DAB. Returns the gold."""
    stained, gold = nuclei_picture(zoom)
    blue, pink, brown = map(np.array, VECTORS.values())
    density = stained[..., None] * 0.7 * blue + 0.25 * pink
    if positive is not None:
        gold = Shapes(
            s.but(label="positive" if n < 100 * positive else "negative") for n, s in enumerate(gold)
        )
        left = (np.arange(300 * zoom) < 300 * zoom * positive)[:, None]
        density = stained[..., None] * np.where(left, 0.2 * blue + 0.8 * brown, 0.4 * blue) + 0.06 * blue
    pixels = 255 * 10**-density + np.random.default_rng(1).normal(0, 2, density.shape)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return gold


def open_editor(path, gold=None, classes=()):
    editor = Editor(EditingSession.open([path], gold), np.random.default_rng(next(_seeds)))
    for name in classes:
        palette.put_label(editor.document, Label(name, exclusive=True))
    editor.label = classes[0] if classes else editor.label
    return editor


class Hand:
    def __init__(self, editor):
        self.editor = editor

    def take(self, kind):
        self.tool = kind(self.editor)
        return self

    def drag(self, *places, **keys):
        first, *rest = (Pointer(x, y, **keys) for x, y in places)
        self.tool.press(first)
        for pointer in rest:
            self.tool.pointer = pointer
            self.tool.drag(pointer)
            self.tool.draft()
        self.tool.release([first, *rest][-1])
        return self

    def click(self, *places, **keys):
        for place in places:
            self.drag(place, **keys)
        return self
