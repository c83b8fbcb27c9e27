"""A section as a slide: pixels on demand, cell records, and gold in the slide's frame."""

from __future__ import annotations

import math
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import shapely
from PIL import Image

from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_path
from goldseed.gold.geometry import Bounds, Floats, Geometry, boxes
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.source import Pixels, Progress, Rgb, Source, silent
from goldseed.synth.slides.anatomy import joined
from goldseed.synth.slides.pyramid import BLOCK, Picture, TileStore, halved, in_order
from goldseed.synth.slides.section import OVERHANG, Section
from goldseed.synth.slides.stains import H_AND_E, Stain
from goldseed.synth.slides.writers import Scan, encoder, format_of, through_jpeg

if TYPE_CHECKING:
    from goldseed.synth.slides.render import Renderer

TISSUE = Label("Tissue", "#9e9e9e", role="tissue")
TUMOR = Label("Tumor", "#c80000")
STROMA = Label("Stroma", "#96c896")
SHARE_GLASS = "GOLDSEED_SHARE_GLASS"
"""Set this variable to 0 for files in which each tile has bytes of its own."""
_JPEG_BLOCK = 16
"""The side of the squares that JPEG compresses one by one."""


def dots(points: Floats) -> list[Shape]:
    """For gold: a shape at each of (n, 2) points."""
    return [Shape.point(x, y) for x, y in points.tolist()]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


GoldInMicrons: TypeAlias = Mapping[Label, Iterable[Geometry | Shape]]
"""Polygons, or shapes that say more."""


class SyntheticSlide(Pixels):
    """Nothing is worked out or rendered until it is asked for."""

    mpp: float

    def __init__(
        self,
        name: str,
        section: Section,
        stain: Stain = H_AND_E,
        mpp: float = 0.5,
        downsamples: Sequence[int] = (1, 2, 4, 8, 16),
    ) -> None:
        """`downsamples` are those of the file's levels. The size is rounded up so that each divides it."""
        rising = list(downsamples) == sorted({1, *downsamples})
        if not rising or any(level.bit_count() != 1 for level in downsamples):
            problem = f"cannot make levels {list(downsamples)}"
            raise InputError(problem, "Give rising powers of 2, from 1.", path=name)
        if not 0.2 <= mpp <= 1:
            raise InputError(f"cannot render at {mpp} microns a pixel", "Choose from 0.2 to 1.", path=name)
        self._format = format_of(name, stain)
        self.section, self.stain, self.mpp, self.downsamples = section, stain, mpp, tuple(downsamples)
        unit = downsamples[-1]
        self.width, self.height = (
            math.ceil(side / mpp / unit) * unit for side in (section.width, section.height)
        )
        self.item = Item(name, self.width, self.height, "slide", mpp)
        self._recent_block = lru_cache(maxsize=32)(self._shown_block)

    def source(self, gold: GoldInMicrons) -> Source:
        """The slide with its gold."""
        shapes = [self._in_pixels(part, label) for label, parts in gold.items() for part in parts]
        return Source(Gold.of([(self.item, shapes)], gold, "goldseed"), {self.item.name: self})

    def nuclei(self, name: str, within: Geometry | None = None) -> Shape:
        """For gold: all the cells of one name, or those `within` an outline, as one shape in microns."""
        points = np.concatenate([np.empty((0, 2)), *self._nuclei.get(name, ())])
        kept = points if within is None else points[shapely.contains_xy(within, points)]
        return Shape(ShapeType.POINT, shapely.multipoints(kept))

    def region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        """A window, averaged from full-resolution pixels. It costs by the tissue in it, whatever its size."""
        factor = min(2 ** int(math.log2(max(downsample, 1))), BLOCK)
        right, bottom = left + width * downsample, top + height * downsample
        x0, y0 = left // factor, top // factor
        size = math.ceil(right / factor) - x0, math.ceil(bottom / factor) - y0
        level = Image.new("RGB", size, tuple(self.stain.shown(self.stain.background).tolist()))
        blocks, side = self.blocks((left, top, right, bottom)), BLOCK // factor
        for column, row in blocks:
            picture = self._recent_block(column, row)
            while len(picture) > side:
                picture = halved(picture)
            level.paste(Image.fromarray(picture), (column * side - x0, row * side - y0))
        scanned = (-x0, -y0, self.width // factor - x0, self.height // factor - y0)
        window = Image.new("RGB", size, "white")
        inside = np.clip(scanned, 0, size * 2).tolist()
        window.paste(level.crop(inside), inside[:2])
        wanted = (left / factor - x0, top / factor - y0, right / factor - x0, bottom / factor - y0)
        method = Image.Resampling.BOX if downsample >= 1 else Image.Resampling.BICUBIC
        return np.asarray(window.resize((width, height), method, box=wanted))

    def saved_region(self, left: int, top: int, width: int, height: int, downsample: float = 1.0) -> Rgb:
        """Read from the nearest finer level, after JPEG has smeared that level's colours."""
        if self.stain.channels:
            return self.region(left, top, width, height, downsample)
        level = max((level for level in self.downsamples if level <= 1.01 * downsample), default=1)
        wanted = np.array([left, top, left + width * downsample, top + height * downsample]) / level
        x0, y0 = (math.floor(edge / _JPEG_BLOCK) * _JPEG_BLOCK for edge in wanted[:2])
        x1, y1 = (math.ceil(edge / _JPEG_BLOCK) * _JPEG_BLOCK for edge in wanted[2:])
        stored = through_jpeg(self.region(x0 * level, y0 * level, x1 - x0, y1 - y0, level), self.stain)
        box = tuple(wanted - (x0, y0, x0, y0))
        return np.asarray(Image.fromarray(stored).resize((width, height), Image.Resampling.BOX, box=box))

    def overview(self, longest: int = 1024) -> Rgb:
        """The whole slide in the mean colours of its tissues. No cell is drawn, so it is quick."""
        downsample = max(1.0, max(self.width, self.height) / longest)
        width, height = (max(1, round(side / downsample)) for side in (self.width, self.height))
        return np.ascontiguousarray(self.stain.shown(self._renderer.sketch(width, height, downsample)))

    def cells(self, bounds: Bounds | None = None, names: Iterable[str] | None = None) -> Shapes:
        """A point on each nucleus that is drawn, labelled with its cell's name. Nothing is rendered.

        Only those within `bounds`, in pixels, and with one of `names`, if these are given.
        """
        left, top, right, bottom = bounds = bounds or (0, 0, self.width, self.height)
        labels = np.array([cell.name for cell in self._renderer.anatomy.kinds], dtype=str)
        wanted = np.isin(labels, labels if names is None else list(names))
        shapes: list[Shape] = []
        for cells in in_order(lambda block: self._renderer.cells(*block), self.blocks(bounds), _cores()):
            x, y, kinds = cells["x"] / self.mpp, cells["y"] / self.mpp, cells["kind"]
            keep = wanted[kinds] & (x >= left) & (x < right) & (y >= top) & (y < bottom)
            points = shapely.points(x[keep], y[keep])
            shapes += Shapes.from_arrays(ShapeType.POINT, points, labels[kinds[keep]])
        return Shapes(shapes)

    def blocks(self, bounds: Bounds | None = None) -> list[tuple[int, int]]:
        """The column and row of each block that may hold tissue, row by row; within `bounds`, if given."""
        bounds = bounds or (0, 0, math.inf, math.inf)
        left, top, right, bottom = np.clip(bounds, 0, (self.width, self.height) * 2)
        columns = np.arange(int(left // BLOCK), math.ceil(right / BLOCK))
        rows = np.arange(int(top // BLOCK), math.ceil(bottom / BLOCK))
        grid = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
        side = BLOCK * self.mpp
        squares = boxes(np.c_[grid * side - OVERHANG, (grid + 1) * side + OVERHANG])
        hits = shapely.STRtree(squares).query(self.section.contents(), "intersects")[1]
        return [(column, row) for column, row in grid[np.unique(hits)].tolist()]

    def save(self, path: Path, progress: Progress = silent) -> None:
        self.write(path, progress, share_glass=os.environ.get(SHARE_GLASS) != "0")

    def write(
        self, path: Path, progress: Progress = silent, *, workers: int | None = None, share_glass: bool = True
    ) -> None:
        """Write the slide in the format that its own name asks for. The bytes do not depend on `workers`.

        With `share_glass`, all the empty tiles of a level point at the same bytes.
        """
        with atomic_path(path) as partial, tempfile.TemporaryFile(dir=path.parent) as scratch:
            progress(f"Preparing {self.item.name}", 0, 0)
            pyramid = TileStore(scratch, self.downsamples, self.stain.background, encoder(self.stain))
            blocks = self.blocks()
            for done in pyramid.fill(self._renderer.block, blocks, workers or _cores()):
                progress(f"Rendering {self.item.name}", done, len(blocks))
            facts = self.item.stem, self.width, self.height, self.mpp, self.downsamples, self.stain
            self._format.write(partial, Scan(*facts, pyramid, share_glass))

    @cached_property
    def _renderer(self) -> Renderer:
        from goldseed.synth.slides.render import Renderer

        return Renderer(self.section, self.stain, self.mpp)

    @cached_property
    def _nuclei(self) -> dict[str, list[Floats]]:
        cells = joined([self._renderer.cells(*block) for block in self.blocks()])
        places, by_name = np.column_stack([cells["x"], cells["y"]]), defaultdict(list)
        for cell, kind in self._renderer.anatomy.kinds.items():
            by_name[cell.name].append(places[cells["kind"] == kind])
        return by_name

    def _shown_block(self, column: int, row: int) -> Picture:
        return self.stain.shown(self._renderer.block(column, row))

    def _in_pixels(self, part: Geometry | Shape, label: Label) -> Shape:
        shape = part if isinstance(part, Shape) else Shape.polygon(part)
        scaled = shapely.transform(shape.geometry, lambda xy: xy / self.mpp)
        return shape.but(geometry=scaled, label=label.name)
