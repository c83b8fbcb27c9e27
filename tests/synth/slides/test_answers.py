"""Each specimen's gold has one clear answer to the question that its task asks."""

import numpy as np
import pytest
import shapely
from scipy.spatial import KDTree

from goldseed.synth import slides
from goldseed.synth.slides.stains import GLASS
from tests.synth.slides.samples import slide_of


class Specimen:
    """Gold by label, in microns."""

    def __init__(self, function, seed):
        source = function(np.random.default_rng(seed))
        self.shapes, self.slide = source.gold.all_shapes(), slide_of(source)
        assert shapely.is_valid(self.shapes.geometry).all()
        assert shapely.box(0, 0, self.slide.width, self.slide.height).contains(self.shapes.union())

    def each(self, *labels):
        return shapely.transform(self.shapes.labelled(*labels).geometry, lambda xy: xy * self.slide.mpp)

    def all(self, *labels):
        return shapely.union_all(self.each(*labels))

    def points(self, label):
        return shapely.get_coordinates(self.each(label))

    def share(self, *labels):
        return self.all(*labels).intersection(self.all("Tissue")).area / self.all("Tissue").area


@pytest.fixture(params=range(3))
def made(request):
    return lambda function: Specimen(function, request.param)


def two_best_fields(points, radius):
    """The most points in a circle, and the most in a circle clear of that one."""
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    centres = np.mgrid[left:right:40, top:bottom:40].reshape(2, -1).T
    counts = KDTree(points).query_ball_point(centres, radius, return_length=True)
    best = centres[counts == counts.max()].mean(axis=0)
    return counts.max(), counts[np.hypot(*(centres - best).T) > 2 * radius].max()


def test_mitoses_have_one_hotspot(made):
    best, second = two_best_fields(made(slides.breast_mitoses).points("Mitosis"), 869)
    assert 18 <= best <= 57 and second <= best / 2


def test_buds_have_one_hotspot(made):
    best, second = two_best_fields(made(slides.tumour_buds).points("Bud"), 500)
    assert (best in (3, 7) or 13 <= best <= 22) and second < best and second <= 4


def test_gold_points_are_all_the_drawn_cells_of_their_kind():
    breast = Specimen(slides.breast_mitoses, 0)
    assert breast.slide.nuclei("mitosis").geometry.equals(breast.all("Mitosis"))
    tils = Specimen(slides.breast_tils, 0)
    drawn = tils.slide.nuclei("lymphocyte", tils.all("ROI")).geometry
    assert drawn.equals(tils.all("TIL", "Intratumoural lymphocyte"))


def test_each_roi_has_both_kinds_of_lymphocyte(made):
    breast = made(slides.breast_tils)
    assert len(shapely.get_parts(breast.all("ROI"))) == 5
    for roi in breast.each("ROI"):
        stromal, others = (
            shapely.contains(roi, breast.each(one)).sum() for one in ("TIL", "Intratumoural lymphocyte")
        )
        assert 40 <= stromal <= 64 and others >= 14


def test_a_melanoma_has_one_deepest_tip(made):
    skin = made(slides.melanoma)
    outline = skin.points("Invasive melanoma")
    depths = shapely.distance(shapely.points(outline), skin.all("Granular layer"))
    assert 1_400 < depths.max() < 2_800 and abs(depths.max() - 2_000) > 150
    assert depths[np.hypot(*(outline - outline[depths.argmax()]).T) > 450].max() < depths.max() - 250


def test_one_basal_cell_nest_is_clearly_nearest_the_ink(made):
    skin = made(slides.basal_cell)
    nearest, second, *_ = np.sort(shapely.distance(skin.each("Tumor"), skin.all("Inked margin")))
    assert 450 < nearest < 1_750 and second > nearest + 400
    assert skin.all("Inked margin").length > 9_000


def test_a_colon_has_tumour_apart_from_mucosa(made):
    colon = made(slides.colon)
    assert 0.05 < colon.share("normal") < 0.35 and 0.1 < colon.share("tumor") < 0.35
    assert colon.all("tumor").disjoint(colon.all("normal"))


def test_a_glioblastoma_has_a_hole_for_each_necrosis(made):
    brain = made(slides.glioblastoma)
    assert len(brain.all("Tumor").interiors) == len(brain.each("Necrosis"))
    assert brain.share("Necrosis") > 0.15 * brain.share("Tumor", "Necrosis")
    assert brain.share("Tumor", "Necrosis", "Stroma") < 0.7


def test_tumour_and_stroma_tile_the_liver(made):
    liver = made(slides.liver)
    assert 0.3 < liver.share("Tumor") < 0.7
    assert liver.share("Tumor") + liver.share("Stroma") == pytest.approx(1)


def test_five_cores_stray_and_three_are_missing(made):
    array = made(slides.microarray)
    centres = shapely.get_coordinates(shapely.centroid(array.each("Core")))
    offsets = np.hypot(*((centres + 575) % 1_150 - 575).T)
    assert ((offsets > 300).sum(), (offsets < 40).sum(), len(array.each("Missing core"))) == (5, 88, 3)


def test_gleason_shares_keep_clear_of_boundaries(made):
    cores = made(slides.prostate_cores)
    areas = np.array(
        [shapely.area(cores.all(f"Gleason {n}").intersection(cores.each("Tissue"))) for n in (3, 4, 5)]
    )
    mixed = np.sort(areas[:, (areas > 0).sum(axis=0) == 2], axis=0)
    assert (areas.sum(axis=0) == 0).sum() == 1
    assert mixed[1] / mixed.sum(axis=0) == pytest.approx([0.29] * 4, abs=0.08)
    three, four, five = areas.sum(axis=1) / areas.sum()
    assert abs(four - three) > 0.15 and (five == 0 or five > 0.1)


def test_artefacts_cover_a_quarter_of_the_biopsy(made):
    biopsy = made(slides.marked_biopsy)
    assert 0.2 < biopsy.share("Pen mark", "Fold", "Blur") < 0.3 and biopsy.share("Blur") > 0.11


def test_artefacts_show_where_the_gold_has_them():
    biopsy = Specimen(slides.marked_biopsy, 0)
    tissue = biopsy.all("Tissue")

    def patch(region):
        x, y = shapely.maximum_inscribed_circle(region).coords[0]
        return biopsy.slide.region(int(2 * x) - 60, int(2 * y) - 60, 120, 120).astype(float)

    clean = patch(tissue.difference(biopsy.all("Pen mark", "Fold", "Blur")))
    red, _, blue = patch(biopsy.all("Pen mark").difference(tissue)).mean(axis=(0, 1))
    assert red < GLASS / 4 < GLASS / 2 < blue
    assert patch(biopsy.all("Fold")).mean() < 0.8 * clean.mean()
    assert (
        np.abs(np.diff(patch(biopsy.all("Blur")), axis=0)).mean() < np.abs(np.diff(clean, axis=0)).mean() / 4
    )
