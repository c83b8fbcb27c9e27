"""Patches of one tissue that took up more or less dye, so that colour does not say what a patch is."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from goldseed.gold.geometry import Geometry
from goldseed.synth.slides.histology import Cell, Tissue
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.stains import Tone

Uptake = tuple[float, float]
"""How many times as much haematoxylin, outside nuclei, and how many times as much eosin."""

_UPTAKES: list[Uptake] = list(product((0.55, 1.0, 1.6), (0.75, 1.2)))


def paint_unevenly(rng: np.random.Generator, section: Section, tissue: Tissue, *outlines: Geometry) -> None:
    """Paint each outline paler, bluer or pinker than the last. Six outlines show every shade."""
    order = rng.permutation(len(_UPTAKES))
    for number, index in enumerate(rng.permutation(len(outlines))):
        section.paint(_tissue(tissue, _UPTAKES[order[number % len(order)]]), outlines[index])


def _tone(tone: Tone, uptake: Uptake) -> Tone:
    return replace(tone, blue=tone.blue * uptake[0], pink=tone.pink * uptake[1])


@cache
def _cell(cell: Cell, uptake: Uptake) -> Cell:
    if not (body := cell.body):
        return cell
    membrane = body.membrane and _tone(body.membrane, uptake)
    return cell.but(body=replace(body, tone=_tone(body.tone, uptake), membrane=membrane))


@cache
def _tissue(tissue: Tissue, uptake: Uptake) -> Tissue:
    """Fibrous ground stays as it is, so that a patch's stroma shows no seam."""
    ground = tissue.ground
    return tissue.but(
        ground=ground if ground.fibrous else replace(ground, tone=_tone(ground.tone, uptake)),
        cells={_cell(cell, uptake): share for cell, share in tissue.cells.items()},
        rows=[replace(row, cell=_cell(row.cell, uptake)) for row in tissue.rows],
        core=tissue.core and (tissue.core[0], _tissue(tissue.core[1], uptake)),
        structures=[(pattern, _tissue(inner, uptake)) for pattern, inner in tissue.structures],
    )
