"""Kinds of tissue that many organs share. An organ's own are declared with its specimen."""

from goldseed.synth.slides import cells
from goldseed.synth.slides.histology import Ground, Row, Tissue
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.stains import Tone

SPACE = Tissue()
FLUID = Tissue(Ground(Tone(blue=0.02, pink=0.12), gaps=0.12, contrast=0.08, grain=0.1))
BLOOD = Tissue(
    Ground(Tone(pink=0.1, blood=0.1), gaps=0.15),
    spacing=5.3,
    cells={cells.RED_CELL: 0.9, cells.NEUTROPHIL: 0.004, cells.LYMPHOCYTE: 0.004},
)
MUCUS = Tissue(
    Ground(Tone(blue=0.13, pink=0.05), fibrous=True, gaps=0.15, between=Tone(blue=0.04), contrast=0.35),
    spacing=22,
    infiltrate={cells.HISTIOCYTE: 0.04, cells.NEUTROPHIL: 0.04},
)
NECROSIS = Tissue(
    Ground(Tone(blue=0.09, pink=0.38), gaps=0.15, between=Tone(pink=0.08), contrast=0.22, grain=0.2),
    spacing=9,
    cells={cells.GHOST: 0.25, cells.DEBRIS: 0.22},
    infiltrate={cells.DEBRIS: 0.22, cells.NEUTROPHIL: 0.04},
)

COLLAGEN = Ground(
    Tone(blue=0.035, pink=0.42), fibrous=True, gaps=0.13, between=Tone(pink=0.04), contrast=0.24
)
MUSCLE = Ground(Tone(blue=0.08, pink=0.5), fibrous=True, gaps=0.07, between=Tone(pink=0.12), contrast=0.14)

_LUMEN = Tissue(spacing=5.6, cells={cells.RED_CELL: 0.3}, infiltrate={cells.RED_CELL: 0.5})
CAPILLARY = Tissue(
    Ground(Tone(blue=0.08, pink=0.42)),
    rows=[Row(cells.ENDOTHELIAL, depth=1.6, spacing=19, stagger=0.3, upright=False)],
    core=(2.6, _LUMEN),
)
_CLOTTED = Tissue(structures=[(Branching(90, 0.6, margin=3), BLOOD)])
VEIN = Tissue(MUSCLE, 12, {cells.MYOCYTE: 0.5}, core=(11, CAPILLARY.but(core=(2.6, _CLOTTED))))
ARTERIOLE = Tissue(MUSCLE, 8.5, {cells.MYOCYTE: 0.7}, core=(11, CAPILLARY))
ARTERY = Tissue(COLLAGEN, 16, {cells.FIBROBLAST: 0.5}, core=(12, VEIN.but(core=(14, VEIN))))
CAPILLARIES = (Scattered(190, (7, 22), stretch=5, wobble=0.3), CAPILLARY)
ARTERIOLES = (Scattered(620, (20, 42), stretch=1.8, wobble=0.1), ARTERIOLE)

FIBROUS = Tissue(COLLAGEN, 14, {cells.FIBROBLAST: 0.33}, {cells.LYMPHOCYTE: 0.05})
STROMA = FIBROUS.but(structures=[ARTERIOLES, CAPILLARIES])
DESMOPLASIA = Tissue(
    Ground(
        Tone(blue=0.07, pink=0.3), fibrous=True, gaps=0.2, between=Tone(blue=0.04, pink=0.06), contrast=0.26
    ),
    spacing=10,
    cells={cells.MYOFIBROBLAST: 0.2, cells.FIBROBLAST: 0.1},
    infiltrate={cells.LYMPHOCYTE: 0.16, cells.PLASMA_CELL: 0.03},
)
FAT = Tissue(
    Ground(Tone(blue=0.06, pink=0.34), gaps=0.12, between=Tone(pink=0.1), contrast=0.25),
    spacing=11,
    cells={cells.ENDOTHELIAL.but(nucleus=(6.5, 3), alignment=1): 0.35, cells.RED_CELL: 0.1},
    structures=[(Packed(68, wall=(1.2, 2.6), rounding=0.19, wobble=0.14, folds=0.07), SPACE)],
)

LYMPHOID = Tissue(
    Ground(Tone(blue=0.17, pink=0.22), gaps=0.12, between=Tone(blue=0.06, pink=0.07), contrast=0.25),
    spacing=5.9,
    cells={cells.LYMPHOCYTE: 0.88, cells.PLASMA_CELL: 0.01},
    infiltrate={cells.HISTIOCYTE: 0.035},
)
CARCINOMA = Tissue(
    Ground(Tone(blue=0.14, pink=0.28)),
    spacing=12.2,
    cells={
        cells.CARCINOMA: 0.6,
        cells.DARK_CARCINOMA: 0.28,
        cells.MITOSIS: 0.005,
        cells.APOPTOSIS: 0.008,
        cells.LYMPHOCYTE: 0.015,
    },
)
