"""Excisions of skin, with the surface upward: melanoma and basal cell carcinoma."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold.geometry import Floats, Geometry, areal
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Ground, Row, Tissue
from goldseed.synth.slides.outlines import Room, band, blob, roughened, rounded, tongue, undulation, without
from goldseed.synth.slides.patterns import Branching, Packed, Scattered
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import TISSUE, TUMOR, GoldInMicrons, SyntheticSlide
from goldseed.synth.slides.stains import Tone

GRANULAR_LAYER = Label("Granular layer", "#1f6feb")
MELANOMA = Label("Invasive melanoma", "#c80000")
INKED_MARGIN = Label("Inked margin", "#00b050")

_KERATINOCYTE = Cell(
    "keratinocyte",
    (8, 6.5),
    Tone(chromatin=0.55),
    cells.BLAND,
    Body((25, 20), Tone(0.16, 0.44), Tone(0.08, 0.24)),
    alignment=0.6,
)
_BASAL = Cell(
    "basal cell", (8, 4.6), Tone(chromatin=0.9), cells.BLAND, Body((18, 10), Tone(0.2, 0.3, pigment=0.12))
)
_GRANULAR = _KERATINOCYTE.but(
    nucleus=(8, 4), body=Body((26, 11), Tone(0.46, 0.38), grain=0.24), alignment=0.95
)
_MELANOCYTE = cells.CARCINOMA.but(body=Body((23, 19), Tone(0.13, 0.25, pigment=0.07), Tone(0.05, 0.12)))
_PIGMENTED = _MELANOCYTE.but(body=Body((23, 19), Tone(0.1, 0.2, pigment=0.36), grain=0.25))
_BASALOID = Cell("tumour cell", (8.4, 5.4), Tone(chromatin=0.86), cells.BLAND, alignment=0.5)

_CORNEUM = Tissue(Ground(Tone(0.03, 0.42), fibrous=True, gaps=0.3, contrast=0.2))
_GRANULOSUM = Tissue(Ground(Tone(0.42, 0.38), grain=0.24), 11, {_GRANULAR: 0.8})
_SPINOSUM = Tissue(Ground(Tone(0.16, 0.42)), 12.5, {_KERATINOCYTE: 0.95})
_EPIDERMIS = Tissue(Ground(Tone(0.2, 0.34)), rows=[Row(_BASAL, 5, 6)], core=(11, _SPINOSUM))
_DUCT = Tissue(
    Ground(Tone(0.1, 0.32)),
    rows=[Row(_BASAL.but(nucleus=(5.5, 5), body=None), 5, 7)],
    core=(14, tissues.SPACE),
)
_SWEAT_GLAND = tissues.FIBROUS.but(structures=[(Packed(56, wall=(5, 14), rounding=0.26), _DUCT)])
_DERMIS = Tissue(
    Ground(Tone(0.02, 0.5), fibrous=True, gaps=0.24, contrast=0.16),
    spacing=19,
    cells={cells.FIBROBLAST: 0.3},
    structures=[(Scattered(1_100, (80, 150)), _SWEAT_GLAND), *tissues.STROMA.structures],
)
_HOST_RESPONSE = tissues.DESMOPLASIA.but(
    spacing=8, infiltrate={cells.LYMPHOCYTE: 0.4}, cells={cells.LYMPHOCYTE: 0.12, cells.FIBROBLAST: 0.12}
)
_MELANOMA = Tissue(
    Ground(Tone(0.1, 0.2), gaps=0.2),
    spacing=12,
    cells={_MELANOCYTE: 0.82, _PIGMENTED: 0.1, cells.MITOSIS: 0.004},
    infiltrate={_PIGMENTED: 0.2},
    structures=[(Branching(120, 0.2, margin=50, channels=True), tissues.FIBROUS)],
)
_BASALOID_SHEET = Tissue(Ground(Tone(0.27, 0.2)), 7.2, {_BASALOID: 0.94, cells.APOPTOSIS: 0.004})
_PALISADED = Tissue(
    Ground(Tone(0.27, 0.2)), rows=[Row(_BASALOID.but(nucleus=(12, 4)), 7, 4.8)], core=(16, _BASALOID_SHEET)
)
_INK = Tissue(Ground(Tone(blue=1.0, pigment=1.2), gaps=0.05, contrast=0.3))

_WIDTH, _HEIGHT, _SURFACE = 9_500, 6_000, 1_000
_X = np.linspace(500, _WIDTH - 500, 1_400, dtype=float)
_CORNEUM_DEPTH, _GRANULAR_DEPTH = 185, 26


class _Skin:
    """A bowl-shaped excision. Its layers are painted about a tumour: first those below, then those above."""

    def __init__(self, rng: np.random.Generator, depth: float) -> None:
        self.section = Section.blank(rng, _WIDTH, _HEIGHT)
        aside = (_X - _WIDTH / 2) / 4_000
        self.granular = _SURFACE + aside**4 * (260 + 90 * undulation(rng, _X, 1_300))
        """The height of the granular layer's top, which is level in the middle."""
        self._surface = self.granular - _CORNEUM_DEPTH + 22 * undulation(rng, _X, 240)
        self._spinous = self.granular + _GRANULAR_DEPTH + 9 * undulation(rng, _X, 70)
        self._junction = self.granular + 130 + 85 * np.tanh(2 * undulation(rng, _X, 150))
        outline = shapely.box(_WIDTH / 2 - 3_700, -3_000, _WIDTH / 2 + 3_700, _SURFACE + depth)
        self.bowl = largest(roughened(rng, rounded(outline, 0.75 * depth), 1_500, 0.09))
        self.section.cut = self.tissue = largest(self.bowl.intersection(self._below(self._surface)))
        self.dermis = largest(self.tissue.intersection(self._below(self._junction)))
        self.section.paint(tissues.FAT, self.tissue)
        fat = self._below(self.granular + 0.72 * depth + 240 * undulation(rng, _X, 1_400))
        self.section.paint(_DERMIS, without(self.dermis, [fat]))

    def paint_epidermis(self) -> None:
        self.section.paint(_EPIDERMIS, band(_X, self.granular - 30, self._junction))
        self.section.paint(_GRANULOSUM, band(_X, self.granular, self._spinous))
        # In leaves, because fibres follow edges.
        for share in (0, 0.25, 0.5, 0.75):
            top = self._surface + share * (self.granular - self._surface)
            self.section.paint(_CORNEUM, band(_X, top, self.granular))

    def _below(self, heights: Floats) -> Geometry:
        return band(_X, heights, np.full(len(_X), _HEIGHT))


def melanoma(rng: np.random.Generator, name: str = "MEL_21.svs") -> Source:
    """One of three tongues is deepest by 0.3 mm. It ends 1.3 to 2.8 mm down, and never near 2 mm."""
    thickness = rng.uniform(*[(1_300, 1_800), (2_200, 2_800)][rng.integers(2)])
    skin, middle = _Skin(rng, depth=3_600), _WIDTH / 2 + rng.uniform(-700, 700)
    whole = blob(rng, (middle, _SURFACE + 150), 1_300, 1.9, 0.0, 0.22)
    parts = [rounded(whole.intersection(shapely.box(0, 0, _WIDTH, _SURFACE + thickness - 600)), 90)]
    for aside, short in zip(rng.permutation([-950, 0, 950]), (0, 330, 420), strict=True):
        x = middle + aside + rng.uniform(-150, 150)
        tip = x, np.interp(x, _X, skin.granular) + thickness - short - 24
        root = middle + 0.7 * aside, _SURFACE + 400
        parts.append(roughened(rng, tongue(root, 380, tip, 24), 260, 0.14))
    tumour = largest(shapely.union_all(parts).intersection(skin.dermis))
    inflamed = roughened(rng, tumour.buffer(110), 500, 0.3)
    skin.section.paint(_HOST_RESPONSE, areal(inflamed.intersection(skin.dermis)))
    skin.section.paint(_MELANOMA, tumour)
    skin.paint_epidermis()
    line = shapely.LineString(np.c_[_X, skin.granular]).simplify(0.5).intersection(skin.tissue)
    gold: GoldInMicrons = {
        GRANULAR_LAYER: [Shape.line(shapely.get_coordinates(line))],
        MELANOMA: [tumour],
        TISSUE: [skin.tissue],
    }
    return SyntheticSlide(name, skin.section, downsamples=(1, 4, 16)).source(gold)


def basal_cell(rng: np.random.Generator, name: str = "BCC_30.svs") -> Source:
    """Palisaded nests. One's tip is 0.5 to 1.7 mm from the ink; the others stay 0.45 mm further off."""
    skin, gap = _Skin(rng, depth=3_500), rng.uniform(500, 1_700)
    margin = shapely.line_merge(skin.bowl.exterior.intersection(skin.tissue.buffer(0.01)))
    margin = max(shapely.get_parts(margin), key=lambda part: part.length)
    allowed = without(skin.dermis, [margin.simplify(5).buffer(gap + 480)])
    room = Room(rng, allowed, gap=55)
    deep = allowed.intersection(margin.simplify(5).buffer(gap + 1_050))
    scale = 1.2 - gap / 2_500  # a wide margin leaves less room
    nests = [room.blob(430 * scale, 1.4, 0.3, near=deep)]
    nests += [
        room.blob(radius * scale, 1.5, 0.3, near=nests[0].buffer(1_300))
        for radius in (400, 330, 270, 210, 160, 120)
    ]
    path = shapely.shortest_line(nests[0], margin)
    tip = path.interpolate(path.length - gap - 45)
    spur = roughened(rng, tongue(path.coords[0], 130, tip.coords[0], 45), 300, 0.15)
    nests[0] = largest(nests[0].union(spur))

    together = shapely.union_all(nests)
    skin.section.paint(tissues.DESMOPLASIA, areal(together.buffer(200).buffer(-90).intersection(skin.dermis)))
    retraction_clefts = roughened(rng, together.buffer(7), 300, 0.12)
    skin.section.paint(tissues.MUCUS, retraction_clefts)
    skin.section.paint(_PALISADED, *nests)
    skin.paint_epidermis()
    skin.section.paint(_INK, roughened(rng, margin.buffer(24), 90, 0.25))
    gold: GoldInMicrons = {
        TUMOR: nests,
        INKED_MARGIN: [Shape.line(margin.simplify(1).coords)],
        TISSUE: [skin.tissue],
    }
    return SyntheticSlide(name, skin.section, downsamples=(1, 4, 16)).source(gold)
