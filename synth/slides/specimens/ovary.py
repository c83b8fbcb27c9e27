"""An ovary with serous carcinoma, and endometriosis that is easily taken for it."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.labels import Label
from goldseed.gold.source import Source
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import Room, blob, roughened, without
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, SyntheticSlide
from goldseed.synth.slides.stains import Tone

TUMOR = Label("tumor", "#c80000")
ENDOMETRIOSIS = Label("endometriosis", "#f5a300", role="lookalike")

_SPINDLE = cells.MYOFIBROBLAST.but(
    name="ovarian stromal cell", nucleus=(10, 3.3), alignment=0.8, tone=Tone(chromatin=0.75)
)
_CUBOIDAL = Cell("surface cell", (6, 5), Tone(chromatin=0.8), cells.BLAND, Body((16, 12), Tone(0.12, 0.3)))
_ENDOMETRIAL = Cell(
    "endometrial gland cell",
    (10, 4.4),
    Tone(chromatin=0.8),
    cells.BLAND,
    Body((40, 11), Tone(blue=0.17, pink=0.32), Tone(blue=0.15, pink=0.38)),
)
_ENDOMETRIAL_STROMAL = Cell(
    "endometrial stromal cell", (7, 4.8), Tone(chromatin=0.74), cells.BLAND, alignment=0.4
)
_SEROUS_BODY = Body((23, 20), Tone(blue=0.21, pink=0.3), Tone(blue=0.16, pink=0.24))

_OOCYTE = Tissue(
    Ground(Tone(0.05, 0.2), grain=0.2), core=(11, Tissue(Ground(Tone(chromatin=0.3), contrast=0.3)))
)
_PRIMORDIAL_FOLLICLE = Tissue(
    tissues.MUSCLE, rows=[Row(_CUBOIDAL, 1.5, 13, upright=False)], core=(3.5, _OOCYTE)
)
_CORTEX = Tissue(
    Ground(Tone(blue=0.1, pink=0.33), fibrous=True, gaps=0.1, between=Tone(pink=0.1), contrast=0.24),
    spacing=8,
    cells={_SPINDLE: 0.42},
    infiltrate={_SPINDLE: 0.25},
    structures=[
        (Scattered(520, (17, 26), stretch=1.15, wobble=0.04), _PRIMORDIAL_FOLLICLE),
        tissues.CAPILLARIES,
    ],
)
_MEDULLA = tissues.STROMA.but(spacing=10, infiltrate={_SPINDLE: 0.3})
_SURFACE = Tissue(Ground(Tone(0.1, 0.3)), rows=[Row(_CUBOIDAL, 4, 8)], core=(9, tissues.FIBROUS))
_CYST = _SURFACE.but(core=(10, tissues.FLUID))
_CORPUS_ALBICANS = Tissue(
    Ground(Tone(blue=0.015, pink=0.24), fibrous=True, gaps=0.03, contrast=0.1), 24, {cells.FIBROBLAST: 0.15}
)
_PSAMMOMA = Tissue(
    Ground(Tone(0.8, 0.4)), core=(3, Tissue(Ground(Tone(0.4, 0.4), fibrous=True, contrast=0.4)))
)
_SEROUS = Tissue(
    Ground(Tone(blue=0.18, pink=0.28)),
    spacing=10.8,
    cells={
        cells.CARCINOMA.but(body=_SEROUS_BODY, pleomorphism=1.4): 0.46,
        cells.DARK_CARCINOMA.but(body=_SEROUS_BODY, pleomorphism=1.4): 0.48,
        cells.MITOSIS: 0.01,
        cells.APOPTOSIS: 0.012,
    },
    structures=[
        (Branching(95, 0.17, margin=25, channels=True), tissues.SPACE),
        (Scattered(110, (10, 24), stretch=5, wobble=0.35), tissues.DESMOPLASIA),
        (Scattered(300, (8, 17), stretch=1.2, wobble=0.05), _PSAMMOMA),
    ],
)
_ENDOMETRIAL_GLAND = Tissue(
    Ground(Tone(blue=0.16, pink=0.32)),
    rows=[Row(_ENDOMETRIAL, 9, 5, stagger=3)],
    core=(
        24,
        tissues.FLUID.but(spacing=7, infiltrate={cells.RED_CELL: 0.35, cells.PIGMENTED_MACROPHAGE: 0.02}),
    ),
)
_ENDOMETRIOSIS = Tissue(
    Ground(Tone(blue=0.14, pink=0.27), gaps=0.1, between=Tone(pink=0.08)),
    spacing=7,
    cells={_ENDOMETRIAL_STROMAL: 0.82, cells.LYMPHOCYTE: 0.04},
    infiltrate={cells.RED_CELL: 0.07, cells.PIGMENTED_MACROPHAGE: 0.012},
    structures=[(Packed(200, wall=(30, 75), rounding=0.15, wobble=0.45, folds=0.15), _ENDOMETRIAL_GLAND)],
)

_WIDTH, _HEIGHT = 11_500, 8_500


def ovary(
    rng: np.random.Generator, name: str = "OV_14.tif", *, tumours: int = 13, endometriosis: int = 2
) -> Source:
    """H&E at 20x. Tumours run from nests 0.5 mm across to masses of 1.2 mm; none touches or has a hole."""
    if min(tumours, endometriosis) < 0:
        raise InputError("an ovary cannot have a count below 0", "Ask for more.", path=name)
    section = Section.blank(rng, _WIDTH, _HEIGHT)
    middle, tilt = (_WIDTH / 2, _HEIGHT / 2), rng.uniform(-0.3, 0.3)
    tissue = blob(rng, middle, 3_350, 1.5, tilt, roughness=0.11)
    medulla = blob(rng, middle, 1_750, 2, tilt, roughness=0.35)

    room = Room(rng, tissue.buffer(-200), gap=190)
    # Endometriosis has the sizes and shapes of the tumours, so its outline does not give it away.
    count = tumours + endometriosis
    radii = 610 * (230 / 610) ** ((np.arange(count) + rng.random(count)) / max(count, 1))
    regions = [room.blob(radius, 1.5, 0.36) for radius in radii]
    benign = rng.permutation(max(endometriosis, 2 * count // 3))[:endometriosis]
    lookalikes = [regions[index] for index in benign]
    masses = [region for index, region in enumerate(regions) if index not in benign]

    section.paint(_SURFACE, tissue)
    section.paint(_CORTEX, roughened(rng, tissue.buffer(-110), 400, 0.2))
    section.paint(_MEDULLA, medulla.intersection(tissue.buffer(-300)))
    section.paint(tissues.DESMOPLASIA, *(roughened(rng, region.buffer(45), 500, 0.4) for region in regions))
    section.paint(_CORPUS_ALBICANS, *(room.blob(radius, roughness=0.5) for radius in (260, 190)))
    cortex = without(tissue, [medulla])
    section.paint(_CYST, *(room.blob(radius, roughness=0.1, near=cortex) for radius in (170, 110, 70)))
    section.paint(tissues.ARTERY, *(room.blob(rng.uniform(65, 110), 1.4, 0.08, medulla) for _ in range(5)))
    section.paint(tissues.VEIN, *(room.blob(rng.uniform(50, 100), 2.2, 0.25, medulla) for _ in range(4)))
    section.paint(_ENDOMETRIOSIS, *lookalikes)
    section.paint(_SEROUS, *masses)
    return SyntheticSlide(name, section).source({TUMOR: masses, ENDOMETRIOSIS: lookalikes, TISSUE: [tissue]})
