"""The vocabulary in which cells and tissues are declared. Lengths are in microns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from goldseed.synth.slides.patterns import Pattern
from goldseed.synth.slides.stains import CLEAR, Tone


@dataclass(frozen=True, eq=False)
class _Declaration:
    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return replace(self, **changes)


@dataclass(frozen=True)
class Chromatin:
    """The look of a nucleus, apart from its size and colour."""

    clumping: float = 0.15
    rim: float = 0.3
    """How much darker the nuclear membrane is than the inside."""
    nucleolus: float = 0.0
    """Its radius, as a share of the nucleus's."""
    irregularity: float = 0.04
    dent: float = 0.0
    """How deep a notch makes it kidney-shaped."""
    spikes: float = 0.0
    """The hairy edge of condensed chromosomes."""
    pieces: int = 1
    """Lobes or fragments."""


@dataclass(frozen=True)
class Body:
    """A cell's cytoplasm. It spreads to `size` unless it meets a neighbour's or its tissue's edge."""

    size: tuple[float, float]
    tone: Tone
    membrane: Tone | None = None
    grain: float = 0.1


@dataclass(frozen=True, eq=False)
class Cell(_Declaration):
    name: str
    nucleus: tuple[float, float]
    """Length and width."""
    tone: Tone
    chromatin: Chromatin = Chromatin()
    body: Body | None = None
    pleomorphism: float = 0.5
    """How much sizes vary: 0 not at all, 1 by about a fifth."""
    alignment: float = 0.0
    """From 0, lying any way, to 1, lying along the fibres."""


@dataclass(frozen=True)
class Ground:
    """What lies between cells."""

    tone: Tone = CLEAR
    fibrous: bool = False
    gaps: float = 0.0
    """The share of the area that is clefts."""
    between: Tone = CLEAR
    """What fills the clefts."""
    contrast: float = 0.15
    grain: float = 0.08


@dataclass(frozen=True)
class Row:
    """Cells side by side along a tissue's edge, with their nuclei `depth` inside it."""

    cell: Cell
    depth: float
    spacing: float
    stagger: float = 0.6
    """How much depths vary. A few microns make a pseudostratified epithelium."""
    upright: bool = True
    """Whether they stand across the edge, or lie along it."""


@dataclass(frozen=True, eq=False)
class Tissue(_Declaration):
    """A kind of tissue. Those with a `core` or `structures` hold others, to any depth."""

    ground: Ground = Ground()
    spacing: float = 10.0
    """There is one site for a cell in each square of this side."""
    cells: Mapping[Cell, float] = field(default_factory=dict)
    """The share of the sites that each kind of cell takes. The rest stay empty."""
    infiltrate: Mapping[Cell, float] = field(default_factory=dict)
    """Cells that come in patches and displace others, with their mean shares."""
    rows: Sequence[Row] = ()
    core: tuple[float, Tissue] | None = None
    """A depth, and what lies further than that from the edge: a lumen, or the next stratum."""
    structures: Sequence[tuple[Pattern, Tissue]] = ()
    """Glands, vessels, nests and the like, with how each is laid out."""
