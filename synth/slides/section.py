"""A section: what lies on a slide, as outlines and tissues. Lengths are in microns from the top left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.typing import ArrayLike

from goldseed.gold.geometry import Floats, Geometries, Geometry, as_array
from goldseed.synth.slides.artefacts import Artefact
from goldseed.synth.slides.histology import Cell, Tissue

OVERHANG = 25.0
"""How far a cell, or a gland's fold, may stick out of its layer."""


@dataclass(frozen=True)
class Hotspot:
    """A place where a swap's share rises to `share`, fading over `radius`."""

    x: float
    y: float
    radius: float
    share: float


@dataclass(frozen=True)
class Swap:
    """Some cells of one kind become another: a mitosis, or one that an antibody marks."""

    cell: Cell
    becomes: Cell
    share: float
    hotspots: Sequence[Hotspot] = ()

    def share_at(self, x: Floats, y: Floats) -> Floats:
        share = np.full(len(x), self.share)
        for spot in self.hotspots:
            nearness = np.exp(-((np.hypot(x - spot.x, y - spot.y) / spot.radius) ** 4))
            share += (spot.share - share) * nearness
        return share


@dataclass
class Section:
    width: float
    height: float
    seed: int
    """Decides all that the layers leave open: each gland, fibre and cell."""
    layers: list[tuple[Geometry, Tissue]] = field(default_factory=list)
    placed: list[tuple[Cell, Floats]] = field(default_factory=list)
    swaps: list[Swap] = field(default_factory=list)
    artefacts: list[Artefact] = field(default_factory=list)
    cut: Geometry | None = None
    """If set, all that lies outside is cut away, through glands and all, as by a needle or a punch."""

    @classmethod
    def blank(cls, rng: np.random.Generator, width: float, height: float) -> Section:
        return cls(width, height, int(rng.integers(2**31)))

    def paint(self, tissue: Tissue, *outlines: Geometry) -> None:
        """Fill outlines with a tissue, over what is there."""
        self.layers += [(outline, tissue) for outline in outlines]

    def contents(self) -> Geometries:
        """Geometry that all that is drawn lies on, or within `OVERHANG` of."""
        painted = [outline for outline, _ in self.layers] if self.cut is None else [self.cut]
        painted += [artefact.outline for artefact in self.artefacts]
        return as_array([*painted, *(shapely.MultiPoint(points) for _, points in self.placed)])

    def place(self, cell: Cell, points: ArrayLike) -> None:
        """Put a cell at each of (n, 2) points. The tissue's own cells make way."""
        self.placed.append((cell, np.asarray(points, dtype=float).reshape(-1, 2)))
