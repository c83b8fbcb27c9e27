"""Rendering a section one block at a time. Importing this module imports numba."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.synth.slides import artefacts, brushes, layout, scattering, textures, weaving
from goldseed.synth.slides.anatomy import Anatomy, Cells, joined
from goldseed.synth.slides.layout import GridWindow, TissueMap
from goldseed.synth.slides.palette import Palette, mean_colour
from goldseed.synth.slides.pyramid import BLOCK, Picture
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.stains import CHANNELS, Stain
from goldseed.synth.slides.textures import DEVIATION, MEAN, Plane, Texture

_APRON = 8
"""Pixels painted beyond a block's edge, for the lens to blur."""
_COARSE = 4
"""Broad textures are worked out on a grid this many times coarser, and enlarged."""
_FIBRE_PITCH = 16.0
"""About how many microns apart the direction of fibres is set."""
_BUNDLE_ZOOM = 7.0
"""Bundles are fibres, this many times as large."""
_SENSOR_BLUR, _LENS_BLUR = 0.4, 0.08
"""In pixels and in microns."""
_PERIODS = (499, 383)
"""Two noises with these sides are added, so that the sum does not repeat on any slide."""


class Renderer:
    """Gives the same block the same pixels, in any order and from any thread."""

    def __init__(self, section: Section, stain: Stain, mpp: float) -> None:
        self._section, self._stain, self._mpp, self._seed = section, stain, mpp, section.seed
        self.anatomy = Anatomy(section)
        self._palette = Palette.of(self.anatomy, stain)
        self._pitch = 2 ** round(math.log2(_FIBRE_PITCH / mpp))
        self._margin = _APRON + math.ceil(self._palette.reach / mpp)
        self._slow, self._packing = textures.noise(256, 2, 5), textures.packing()
        self._grain, self._mottle = _tiled(0.3 / mpp), _tiled(0.7 / mpp, 2 / mpp)
        given = round(256 * cv2.getGaussianKernel(3, _SENSOR_BLUR + _LENS_BLUR / mpp)[0, 0])
        self._lens = np.uint8(given), np.uint8(256 - 2 * given)
        populated = [bool(tissue.cells or tissue.infiltrate) for tissue in self.anatomy.tissues]
        self._populated = np.array(populated)
        # An artefact needs the eight blocks about its own; this holds three rows of a biopsy's.
        self._recent = lru_cache(maxsize=96)(self._clean)

    def block(self, column: int, row: int) -> Picture:
        """One block of the full-resolution image."""
        block, border = self._window(column, row), math.ceil(artefacts.REACH / self._mpp)
        wide = block.grown(border)
        square = shapely.box(*wide.bounds)
        present = [artefact for artefact in self._section.artefacts if artefact.outline.intersects(square)]
        if not present:
            return self._recent(block) if self._section.artefacts else self._clean(block)
        around = [[self._recent(self._window(column + x, row + y)) for x in (-1, 0, 1)] for y in (-1, 0, 1)]
        picture = _trimmed(np.vstack([np.hstack(pictures) for pictures in around]), BLOCK - border)
        for artefact in present:
            picture = artefact.applied(picture, *wide.bounds[:2], self._mpp)
        return _trimmed(picture, border)

    def _clean(self, block: GridWindow) -> Picture:
        window = block.grown(_APRON)
        near, wide_tissues = self._survey(block)
        tissues = np.ascontiguousarray(_trimmed(wide_tissues, self._margin - _APRON))
        nodes, angles = self._flow(block, near, self._pitch)
        cells = self._cells(block, near, wide_tissues, nodes, angles)
        surface = brushes.Textures(
            self._fine_fibres(block, nodes, angles),
            self._noise(self._mottle, window),
            self._bundles(block, near),
            self._noise(self._grain, window),
        )
        strengths = scattering.strengths(self._slow, cells, self._seed)
        fibrous = self._present(near, self._palette.fibrous)
        canvas = brushes.paint_ground(tissues, fibrous, self._palette, surface)
        brushes.paint_bodies(canvas, tissues, window, cells, strengths, self._palette, surface)
        brushes.paint_nuclei(canvas, window, cells, strengths, self._palette)
        return self._through_lens(canvas.view(np.uint8).reshape(*canvas.shape, CHANNELS))

    def cells(self, column: int, row: int) -> Cells:
        """The cells whose centres lie in a block."""
        block = self._window(column, row)
        near, tissues = self._survey(block)
        return _within(self._cells(block, near, tissues, *self._flow(block, near, self._pitch)), block)

    def sketch(self, width: int, height: int, downsample: float) -> Picture:
        """The slide from afar, in each tissue's mean colour, without drawing a cell."""
        colours = np.array([mean_colour(tissue, self._stain) for tissue in self.anatomy.tissues])
        colours = colours.astype(np.uint8)
        picture: Picture = np.empty((height + BLOCK, width + BLOCK, colours.shape[1]), colours.dtype)
        for top in range(0, height, BLOCK):
            for left in range(0, width, BLOCK):
                window = GridWindow(2 * left, 2 * top, 2 * BLOCK, self._mpp * downsample / 2)
                near = self.anatomy.polygons_near(window.bounds)
                tissues = layout.tissue_map(self.anatomy.polygons, near, window)
                painted = colours.take(tissues, axis=0)
                halved = cv2.resize(painted, (BLOCK, BLOCK), interpolation=cv2.INTER_AREA)
                picture[top : top + BLOCK, left : left + BLOCK] = halved
        for artefact in self._section.artefacts:
            picture = artefact.applied(picture[:height, :width], 0, 0, self._mpp * downsample)
        return picture[:height, :width]

    def _window(self, column: int, row: int) -> GridWindow:
        return GridWindow(column * BLOCK, row * BLOCK, BLOCK, self._mpp)

    def _survey(self, block: GridWindow) -> tuple[NDArray[np.int64], TissueMap]:
        """The polygons that bear on a block, and the tissues in it and its margin."""
        near = self.anatomy.polygons_near(block.grown(self._margin + 5 * self._pitch).bounds)
        return near, layout.tissue_map(self.anatomy.polygons, near, block.grown(self._margin))

    def _present(self, near: NDArray[np.int64], wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Which of some tissues the polygons `near` hold."""
        counts = np.bincount(self.anatomy.polygons.tissues[near], minlength=len(wanted))
        return np.flatnonzero(counts * wanted)

    def _flow(self, block: GridWindow, near: NDArray[np.int64], pitch: int) -> tuple[GridWindow, Plane]:
        nodes = block.coarser(pitch).grown(self._margin // pitch + 2)
        reach = (2 * self._pitch + 0.75 * pitch) * self._mpp
        return nodes, weaving.flow(self.anatomy.polygons, near, nodes, reach, self._slow, self._seed)

    def _fine_fibres(self, block: GridWindow, nodes: GridWindow, angles: Plane) -> Texture:
        """They hold no detail under half a micron, so finer slides enlarge them."""
        factor = max(self._pitch // 32, 1)
        window = block.grown(_APRON).coarser(factor)
        fibres = textures.fibres(window.step, self._pitch // factor)
        return _enlarged(weaving.weave(window, nodes, angles, fibres, self._seed), factor)

    def _bundles(self, block: GridWindow, near: NDArray[np.int64]) -> Texture:
        """The broad streaks, and the looser and denser districts, that show at low power."""
        nodes, angles = self._flow(block, near, _COARSE * self._pitch)
        window = block.grown(_APRON).coarser(_COARSE)
        fibres = textures.fibres(window.step / _BUNDLE_ZOOM, self._pitch)
        streaks = weaving.weave(window, nodes, angles, fibres, self._seed + 1)
        districts = layout.sampled(self._slow, block.coarser(32).grown(1), 30.0, self._seed + 3)
        districts = _trimmed(_enlarged(districts, 32 // _COARSE), (32 - _APRON) // _COARSE)
        mixed = cv2.addWeighted(streaks, 0.8, districts, 0.7 * DEVIATION, 0.2 * MEAN, dtype=cv2.CV_8U)
        return _enlarged(mixed, _COARSE)

    def _noise(self, tiles: list[Texture], window: GridWindow) -> Texture:
        first, second = (
            tile[(window.top + self._seed) % period :, window.left % period :][: window.side, : window.side]
            for tile, period in zip(tiles, _PERIODS, strict=True)
        )
        return np.asarray(cv2.add(first, second))

    def _cells(
        self, block: GridWindow, near: NDArray[np.int64], tissues: TissueMap, nodes: GridWindow, angles: Plane
    ) -> Cells:
        """Every cell that may reach into a block."""
        window, populated = block.grown(self._margin), self._present(near, self._populated).tolist()
        tables = self._palette, self._packing, self._slow, self._seed
        loose = joined([scattering.scatter(tissue, tissues, window, *tables) for tissue in populated])
        loose["angle"] += angles[_indices(loose, nodes, 0.5)]
        lining = _within(self.anatomy.lining_in(window.bounds), window)
        lining = lining.compress(tissues[_indices(lining, window)] == lining["tissue"])
        cells = self._swapped(joined([loose, lining]))
        return self._with_placed(cells, tissues, window) if len(self.anatomy.placed) else cells

    def _swapped(self, cells: Cells) -> Cells:
        kinds = self.anatomy.kinds
        for number, swap in enumerate(self._section.swaps):
            # Each swap scrambles the luck anew, so that it bears on no cell's look and on no other swap.
            chance = cells["luck"] * np.uint32(pow(0x9E3779B1, number + 1, 2**32)) / 2**32
            chosen = (cells["kind"] == kinds[swap.cell]) & (chance < swap.share_at(cells["x"], cells["y"]))
            cells["kind"][chosen] = kinds[swap.becomes]
        return cells

    def _with_placed(self, cells: Cells, tissues: TissueMap, window: GridWindow) -> Cells:
        placed = _within(self.anatomy.placed, window)
        placed["tissue"] = tissues[_indices(placed, window)]
        radii = self._palette.kinds["length"]
        apart = np.hypot(cells["x"][:, None] - placed["x"], cells["y"][:, None] - placed["y"])
        own, theirs = (radii[group["kind"]] * group["size"] for group in (cells, placed))
        clear = apart > own[:, None] + theirs
        return joined([cells[clear.all(axis=1)], placed])

    def _through_lens(self, pixels: Picture) -> Picture:
        blurred = brushes.blur(pixels.reshape(len(pixels), -1), _APRON, *self._lens)
        picture = blurred.reshape(BLOCK, BLOCK, CHANNELS)
        return picture if self._stain.channels else cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)


def _tiled(*scales: float) -> list[Texture]:
    """Half a texture for each period, wrapped round so far that any window is a plain slice of it."""
    halves = [MEAN / 2 + DEVIATION * 0.5**0.5 * textures.noise(period, *scales) for period in _PERIODS]
    return [
        np.pad(half.clip(0, MEAN).round().astype(np.uint8), (0, BLOCK + 2 * _APRON), "wrap")
        for half in halves
    ]


def _trimmed(plane: NDArray[Any], border: int) -> NDArray[Any]:
    return plane[border:-border, border:-border]


def _enlarged(plane: NDArray[Any], factor: int) -> NDArray[Any]:
    return plane if factor == 1 else np.asarray(cv2.resize(plane, None, fx=factor, fy=factor))


def _indices(
    cells: Cells, window: GridWindow, offset: float = 0.0
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The row and column of each cell in a window."""
    rows, columns = (np.floor(cells[axis] / window.step + offset).astype(np.intp) for axis in "yx")
    return rows - window.top, columns - window.left


def _within(cells: Cells, window: GridWindow) -> Cells:
    rows, columns = _indices(cells, window)
    return cells.compress((np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < window.side))
