"""Carcinoma under antibodies: Ki-67 and HER2 in DAB, and a fluorescent panel."""

from __future__ import annotations

import numpy as np

from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Source
from goldseed.synth.regions import largest
from goldseed.synth.slides import cells, tissues
from goldseed.synth.slides.histology import Body, Cell, Chromatin, Ground, Tissue
from goldseed.synth.slides.outlines import blob, roughened
from goldseed.synth.slides.patterns import Branching, Packed
from goldseed.synth.slides.section import Hotspot, Section, Swap
from goldseed.synth.slides.slide import TISSUE, TUMOR, SyntheticSlide
from goldseed.synth.slides.stains import H_DAB, Fluorescence, HaematoxylinDab, Tone

POSITIVE = Label("Positive", "#c80000")
NEGATIVE = Label("Negative", "#1f6feb")
STAIN_REGION = Label("Stain region", "#00b050", role="field")
TUMOR_REGION = Label("Tumor region", "#f5a300", role="field")
PHENOTYPES = (
    Label("CD8", "#00b050"),
    Label("PD-L1", "#c80000"),
    Label("Double positive", "#d6d600"),
    NEGATIVE,
)
_QUPATHS = np.array([(0.651, 0.701, 0.29), (0.269, 0.568, 0.778)])

# Nuclei that are to be detected and counted are plain, even and well apart.
_EVEN = Chromatin(clumping=0.14, rim=0.2, nucleolus=0.14, irregularity=0.05)
_RESTING = Cell(
    NEGATIVE.name, (9, 7.4), Tone(chromatin=0.72), _EVEN, Body((24, 22), Tone(0.06, 0.22)), pleomorphism=0.55
)
_CYCLING = _RESTING.but(name=POSITIVE.name, tone=Tone(chromatin=0.2, markers=(0.75, 0, 0)))
_INTENSE = _CYCLING.but(tone=Tone(chromatin=0.15, markers=(1.05, 0, 0)))
_SEPTA = Tissue(tissues.COLLAGEN, 18, {cells.FIBROBLAST: 0.2})
_SHEETS = Tissue(
    Ground(Tone(0.05, 0.2)), 14, {_RESTING: 0.96}, structures=[(Branching(200, 0.16, channels=True), _SEPTA)]
)


def ki67(rng: np.random.Generator, name: str = "KI67_09.svs") -> Source:
    """25 to 75% of the nuclei are brown in one hotspot, and far fewer elsewhere. Gold has them all."""
    section = Section.blank(rng, 9_000, 7_500)
    tumour = blob(rng, rng.uniform((2_750, 2_500), (6_250, 5_000)), 1_380, 1.3, roughness=0.14)
    tissue = largest(roughened(rng, tumour.buffer(260), 900, 0.2).union(tumour.buffer(40)))
    section.paint(tissues.STROMA, tissue)
    section.paint(_SHEETS, tumour)
    centre = largest(tumour.buffer(-780)).exterior.interpolate(rng.random(), normalized=True)
    hotspot = Hotspot(centre.x, centre.y, radius=740, share=rng.uniform(0.27, 0.78))
    section.swaps += [
        Swap(_RESTING, _CYCLING, 0.22 * hotspot.share, [hotspot]),
        Swap(_CYCLING, _INTENSE, 0.4),
    ]
    slide = SyntheticSlide(name, section, H_DAB, downsamples=(1, 4, 16))
    nuclei = {label: [slide.nuclei(label.name)] for label in (POSITIVE, NEGATIVE)}
    return slide.source({TUMOR: [tumour], **nuclei, TISSUE: [tissue]})


def h_dab_batch(rng: np.random.Generator) -> HaematoxylinDab:
    """One batch's stains: a blue, and a golden or greyish brown, both well off QuPath's defaults."""
    ours = np.array([H_DAB.haematoxylin, H_DAB.second])
    golden_or_grey = [(-1.3, -0.95), (0.95, 1.6)][rng.integers(2)]
    reach = np.array([[rng.uniform(0.75, 1.7)], [rng.uniform(*golden_or_grey)]])
    blue, brown = (_QUPATHS + reach * (ours - _QUPATHS)).round(3).tolist()
    return HaematoxylinDab(H_DAB.name, tuple(blue), tuple(brown))


def her2(rng: np.random.Generator, name: str = "HER2_01.svs", stain: HaematoxylinDab = H_DAB) -> Source:
    """A small piece with brown membranes. The stain region holds those, blue nuclei and some glass."""
    section = Section.blank(rng, 2_600, 2_200)
    tissue = blob(rng, (1_300, 1_100), rng.uniform(520, 680), rng.uniform(1.1, 1.7), roughness=0.16)
    body = Body((25, 22), Tone(markers=(0.05, 0, 0)), Tone(markers=(rng.uniform(0.9, 1.2), 0, 0)))
    cell = _RESTING.but(name="tumour cell", body=body, pleomorphism=0.9)
    sheet = Tissue(Ground(Tone(pink=0.2)), 14, {cell: 0.98})
    nests = Packed(rng.uniform(150, 220), wall=(14, 50), rounding=0.14, wobble=0.45)
    section.paint(tissues.DESMOPLASIA.but(structures=[(nests, sheet)]), tissue)
    centre = largest(tissue.buffer(-150)).exterior.interpolate(rng.random(), normalized=True)
    region = Shape.box(centre.buffer(250).bounds)
    slide = SyntheticSlide(name, section, stain, downsamples=(1, 4))
    return slide.source({STAIN_REGION: [region], TISSUE: [tissue]})


def _marked(label: Label, size: float, cd8: float = 0, pd_l1: float = 0, keratin: float = 0) -> Cell:
    """A cell of a phenotype, whose nucleus is `size` across. CD8 and PD-L1 are brightest at the membrane."""
    inner = Tone(markers=(0.7 * cd8, 0.7 * pd_l1, keratin))
    membrane = Tone(markers=(cd8, pd_l1, 0.6 * keratin))
    body = Body((size + 8, size + 7) if keratin else (size + 4.5, size + 4), inner, membrane)
    return Cell(label.name, (1.08 * size, 0.92 * size), Tone(chromatin=0.9), _EVEN, body, pleomorphism=0.45)


def _leant(shares: dict[Cell, float], leaning: dict[str, float]) -> dict[Cell, float]:
    """The same share of cells in all, with some phenotypes commoner and some rarer."""
    leant = {cell: share * leaning[cell.name] for cell, share in shares.items()}
    return {cell: share * sum(shares.values()) / sum(leant.values()) for cell, share in leant.items()}


def multiplex(rng: np.random.Generator, name: str = "MIF_12.ome.tiff") -> Source:
    """DAPI, CD8, PD-L1 and panCK. Gold has each of the 1,000 to 2,900 nuclei in the region, by phenotype."""
    cd8, pd_l1, double, negative = PHENOTYPES
    killer, exhausted = _marked(cd8, 6.4, cd8=1.2), _marked(double, 6.6, cd8=1.2, pd_l1=1)
    tumour = {_marked(negative, 8.4, keratin=0.5): 0.52, _marked(pd_l1, 8.4, pd_l1=1, keratin=0.5): 0.32}
    stromal = {_marked(negative, 6.6): 0.44, _marked(pd_l1, 7.4, pd_l1=1): 0.18}
    leaning = {label.name: rng.uniform(0.65, 1.35) for label in PHENOTYPES}
    in_nests = _leant({**tumour, killer: 0.1, exhausted: 0.055}, leaning)
    spacing = rng.uniform(14.2, 15.4)  # at one spacing, every slide would have its nuclei in the same places
    nest = Tissue(Ground(Tone(pink=0.4, markers=(0, 0, 0.25))), spacing, in_nests)
    stroma = Tissue(tissues.COLLAGEN, spacing, _leant({**stromal, killer: 0.22, exhausted: 0.1}, leaning))
    section = Section.blank(rng, 3_600, 3_000)
    tissue = blob(rng, (1_800, 1_500), 1_000)
    region = blob(rng, (1_800, 1_500), rng.uniform(290, 440), roughness=0.1)
    section.paint(stroma.but(structures=[(Packed(240, (25, 70), rounding=0.14, wobble=0.45), nest)]), tissue)
    slide = SyntheticSlide(name, section, Fluorescence(), downsamples=(1, 4, 16))
    nuclei = {label: [slide.nuclei(label.name, region)] for label in PHENOTYPES}
    return slide.source({TUMOR_REGION: [region], **nuclei, TISSUE: [tissue]})
