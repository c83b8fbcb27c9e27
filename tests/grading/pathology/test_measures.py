import numpy as np
import pytest
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.settings.qupath import Stain, Stains
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.grading.pathology import measures
from goldseed.grading.pathology.measures import Gleason
from goldseed.grading.pathology.stains import (
    DEFAULT_H_DAB,
    estimate_error,
    estimate_h_dab,
    stain_distance,
    vectors_of,
)


def test_points_count_alike_alone_and_in_sets():
    both = Shape(ShapeType.POINT, shapely.MultiPoint([(1, 1), (9, 9)]))
    points = measures.points_of(Shapes([both, Shape.point(2, 2), Shape.box((0, 0, 3, 3))]))
    assert (len(points), measures.count_in(points, shapely.box(0, 0, 5, 5))) == (3, 2)
    assert measures.count_in(measures.points_of(Shapes()), shapely.box(0, 0, 5, 5)) == 0


@pytest.mark.parametrize("seed", range(3))
def test_no_circle_holds_clearly_more_than_the_hotspot(seed):
    rng = np.random.default_rng(seed)
    points = np.r_[rng.uniform(0, 1000, (60, 2)), rng.normal(rng.uniform(0, 1000, 2), 40, (30, 2))]
    centres = np.r_[[measures.hotspot(points, 100)], rng.uniform(0, 1000, (20_000, 2))]
    counts = (np.linalg.norm(centres[:, None] - points, axis=2) <= 100).sum(axis=1)
    assert counts[0] >= counts.max() - 1


def test_the_hotspot_of_an_index_is_not_a_few_cells_at_the_edge():
    cells = np.mgrid[0:1000:10, 0:1000:10].reshape(2, -1).T.astype(float)
    stained = (np.hypot(*(cells - (300, 600)).T) < 100) & (cells[:, 0] % 20 == 0)
    positive, negative = np.r_[cells[stained], [(1500, 1500)] * 5], cells[~stained]
    centre = measures.hotspot(positive, 100, negative)
    assert centre == pytest.approx((300, 600), abs=15)
    field = shapely.Point(centre).buffer(100)
    assert measures.positive_percent(positive, negative, field) == pytest.approx(50, abs=3)


def test_breslow_is_measured_at_right_angles_to_a_tilted_layer():
    layer = shapely.LineString([(0, 0), (800, 600)])
    line = measures.breslow_line(layer, shapely.Polygon([(300, 300), (600, 500), (250, 500)]))
    assert np.array(line.coords) == pytest.approx(np.array([(400, 300), (250, 500)]))


def test_the_deepest_point_need_not_be_a_vertex():
    dome = shapely.LineString([(0, 100), (500, 0), (1000, 100)])
    line = measures.breslow_line(dome, shapely.box(300, 100, 700, 300))
    assert line.coords[1] == pytest.approx((500, 300))


def test_the_margin_is_measured_from_the_nearest_nest():
    nests = shapely.union(shapely.box(0, 0, 10, 10), shapely.box(50, 0, 60, 30))
    assert measures.margin_line(nests, shapely.LineString([(0, 100), (99, 100)])).length == 70


def test_an_area_is_a_share_of_both_classes_within_the_region():
    tumour, stroma = shapely.box(-50, 0, 10, 10), shapely.box(5, 0, 40, 10)
    assert measures.area_percent(tumour, stroma, shapely.box(0, 0, 100, 10)) == 25


@pytest.mark.parametrize(
    ("areas", "score", "group"),
    [
        ({3: 0, 4: 0}, (0, 0), 0),
        ({3: 9}, (3, 3), 1),
        ({3: 99, 4: 1}, (3, 4), 2),
        ({3: 30, 4: 70}, (4, 3), 3),
        ({3: 4, 4: 96}, (4, 4), 4),
        ({3: 60, 4: 30, 5: 10}, (3, 5), 4),
        ({3: 30, 4: 60, 5: 10}, (4, 5), 5),
        ({3: 30, 4: 10, 5: 60}, (5, 4), 5),
    ],
)
def test_gleason_scores_and_grade_groups(areas, score, group):
    found = Gleason.of(areas)
    assert ((found.primary, found.secondary), found.grade_group) == (score, group)


def test_stain_vectors_are_recovered_from_patches_of_pure_and_mixed_stain():
    true = np.array([(0.74, 0.62, 0.26), (0.40, 0.58, 0.71)])
    true /= np.linalg.norm(true, axis=1, keepdims=True)
    amounts = np.random.default_rng(0).choice([0, 0.3, 0.5], (12, 12, 2)).repeat(16, 0).repeat(16, 1)
    stains = estimate_h_dab((255 * 10 ** -(amounts @ true)).round().astype(np.uint8))
    assert vectors_of(stains) == pytest.approx(true, abs=0.01)
    assert stain_distance(stains, DEFAULT_H_DAB) > 0.1
    with pytest.raises(InputError, match="too little stain"):
        estimate_h_dab(np.full((64, 64, 3), 250, np.uint8))


@pytest.mark.parametrize(
    ("dab", "error"),
    [((0, 1, 0.05), 0), ((0, 1, -0.1), 0.04), ((0.03, 1, 0), 0.03), ((0.03, 1, 0.05), 0.03)],
)
def test_only_a_little_noise_across_the_plane_of_the_stains_is_forgiven(dab, error):
    reference, found = (Stains("s", (Stain("H", (1, 0, 0)), Stain("DAB", one))) for one in ((0, 1, 0), dab))
    assert estimate_error(found, reference) == pytest.approx(error, abs=0.001)
