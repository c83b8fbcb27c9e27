"""Kinds of cell that many organs share. Sizes are in microns."""

from goldseed.synth.slides.histology import Body, Cell, Chromatin
from goldseed.synth.slides.stains import Tone

DENSE = Chromatin(clumping=0.2, rim=0.08, irregularity=0.06)
BLAND = Chromatin(clumping=0.15, rim=0.35, nucleolus=0.1)
FOLDED = Chromatin(clumping=0.18, rim=0.6, nucleolus=0.12, irregularity=0.07, dent=0.55)
VESICULAR = Chromatin(clumping=0.3, rim=0.8, nucleolus=0.27, irregularity=0.07)
COARSE = Chromatin(clumping=0.3, rim=0.4, nucleolus=0.2, irregularity=0.1, dent=0.25)

LYMPHOCYTE = Cell("lymphocyte", (5.4, 4.8), Tone(chromatin=1.04), DENSE, pleomorphism=0.7)
PLASMA_CELL = Cell(
    "plasma cell",
    (5.4, 5.0),
    Tone(chromatin=0.95),
    Chromatin(clumping=0.35, rim=0.3),
    Body((13, 9), Tone(blue=0.3, pink=0.3)),
)
NEUTROPHIL = Cell(
    "neutrophil", (7, 6.5), Tone(chromatin=1.2), Chromatin(rim=0, pieces=3), Body((11, 10), Tone(pink=0.3))
)
HISTIOCYTE = Cell(
    "histiocyte",
    (8.5, 5.6),
    Tone(chromatin=0.45),
    FOLDED,
    Body((22, 17), Tone(blue=0.12, pink=0.35), Tone(blue=0.08, pink=0.24), grain=0.16),
)
PIGMENTED_MACROPHAGE = HISTIOCYTE.but(
    name="pigmented macrophage", body=Body((17, 14), Tone(blue=0.04, pink=0.2, pigment=0.42), grain=0.28)
)
RED_CELL = Cell(
    "red cell", (6.2, 5.2), Tone(blood=0.5, blue=0.03), Chromatin(clumping=0.04, rim=0.35, irregularity=0.07)
)

FIBROBLAST = Cell(
    "fibroblast",
    (11.5, 2.7),
    Tone(chromatin=0.8),
    Chromatin(clumping=0.2, rim=0.15, irregularity=0.16, dent=0.5),
    pleomorphism=1.2,
    alignment=0.88,
)
MYOFIBROBLAST = FIBROBLAST.but(nucleus=(12, 4), tone=Tone(chromatin=0.62), chromatin=BLAND)
MYOCYTE = Cell("smooth muscle cell", (13, 3.2), Tone(chromatin=0.7), BLAND, pleomorphism=1, alignment=0.93)
ENDOTHELIAL = Cell("endothelial cell", (10, 2.8), Tone(chromatin=0.85), DENSE)

CARCINOMA = Cell(
    "tumour cell",
    (10.2, 7.8),
    Tone(chromatin=0.44, pink=0.06),
    VESICULAR,
    Body((23, 20), Tone(blue=0.15, pink=0.36), Tone(blue=0.11, pink=0.25)),
    pleomorphism=1.15,
)
DARK_CARCINOMA = CARCINOMA.but(nucleus=(10.4, 7.2), tone=Tone(chromatin=0.68, pink=0.08), chromatin=COARSE)
MITOSIS = Cell(
    "mitosis",
    (12, 6),
    Tone(chromatin=1.45),
    Chromatin(clumping=0.2, rim=0, irregularity=0.12, spikes=0.24),
    Body((24, 22), Tone(blue=0.07, pink=0.24), grain=0.16),
)
APOPTOSIS = Cell(
    "apoptotic body",
    (6, 5.5),
    Tone(chromatin=1.5),
    Chromatin(clumping=0.03, rim=0, pieces=3),
    Body((15, 14), Tone(blue=0.05, pink=0.62), Tone(pink=0.05)),
)
DEBRIS = Cell(
    "nuclear debris",
    (6, 5),
    Tone(chromatin=1.1),
    Chromatin(rim=0, irregularity=0.1, pieces=4),
    pleomorphism=1.8,
)
GHOST = Cell(
    "necrotic cell",
    (8, 7),
    Tone(pink=0.3, blue=0.05),
    body=Body((14, 10), Tone(blue=0.06, pink=0.52), Tone(blue=0.04, pink=0.36), grain=0.2),
    pleomorphism=1.3,
)
