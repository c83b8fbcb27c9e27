import uuid

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from goldseed.gold import Shape, Shapes
from goldseed.gold import geometry as geo
from goldseed.gold.masks import rasterise, trace
from goldseed.gold.shapes import stable_id

edges = st.floats(-1e5, 1e5)
sides = st.floats(0.5, 1e4)
rings = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=3, max_size=12)


@given(edges, edges, sides, sides, st.floats(-360, 360), st.sampled_from([Shape.box, Shape.ellipse]))
def test_a_turned_shape_gives_back_its_bounds(x, y, width, height, angle, make):
    bounds = (x, y, x + width, y + height)
    assert make(bounds, angle=angle).bounds == pytest.approx(bounds, abs=1e-6)


def test_angles_run_clockwise_on_screen():
    assert geo.turn([(10, 0)], 90, (0, 0))[0] == pytest.approx([0, 10])


def test_an_ellipse_has_its_exact_area():
    assert Shapes([Shape.ellipse((300, 100, 360, 140))]).areas[0] == pytest.approx(np.pi * 30 * 20)


@given(rings)
def test_repair_fills_even_odd(ring):
    repaired = geo.repair(shapely.Polygon([*ring, ring[0]]))
    assert repaired.is_valid
    for x, y in np.random.default_rng(0).uniform(0, 30, (40, 2)):
        crossings = sum(
            (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in zip(ring, [*ring[1:], ring[0]], strict=True)
        )
        assert shapely.contains_xy(repaired, x, y) == bool(crossings % 2)


@given(st.lists(st.tuples(st.integers(1, 8), st.integers(1, 8)), min_size=1, max_size=5, unique=True))
def test_repair_undoes_a_keyhole(cells):
    holes = [shapely.Point(x * 10.1, y * 9.7).buffer(3, quad_segs=2) for x, y in cells]
    holed = shapely.box(0, 0, 90, 90).difference(shapely.union_all(holes))
    back = geo.repair(shapely.Polygon(geo.keyhole(holed)))
    assert back.geom_type == "Polygon"
    assert back.symmetric_difference(holed).area < 1e-6


@given(arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12))), st.integers(-9, 9), st.integers(0, 9))
def test_a_mask_survives_tracing(mask, left, top):
    outline = trace(mask, left, top)
    assert outline.is_valid
    assert outline.area == mask.sum()
    assert (rasterise(outline, left, top, mask.shape[1], mask.shape[0]) == mask).all()


@pytest.mark.parametrize("downsample", [1, 2.5])
def test_rasterising_takes_the_pixels_whose_centres_are_inside(downsample):
    ring = shapely.Point(20.3, 18.1).buffer(15).difference(shapely.Point(22, 20).buffer(6.1))
    rows, columns = np.mgrid[:16, :20]
    expected = shapely.contains_xy(ring, 9 + (columns + 0.5) * downsample, 7 + (rows + 0.5) * downsample)
    assert (rasterise(ring, 9, 7, 20, 16, downsample) == expected).all()


def test_a_point_inside_a_crescent_is_not_its_centroid():
    crescent = shapely.Point(0, 0).buffer(10).difference(shapely.Point(2, 0).buffer(9))
    assert not crescent.contains(crescent.centroid)
    assert shapely.contains_xy(crescent, *geo.point_inside(crescent))


def test_ids_are_stable_and_never_shared():
    shapes = Shapes([Shape.point(0, 0, id="a"), Shape.point(1, 1, id="a"), Shape.point(2, 2)])
    ids = [shape.id for shape in shapes.identified("one.png")]
    assert ids[0] == "a"
    assert len(set(ids)) == 3
    assert ids == [shape.id for shape in shapes.identified("one.png")]


@given(st.text())
def test_a_stable_id_is_a_version_5_uuid(name):
    assert stable_id(name) == str(uuid.uuid5(uuid.uuid5(uuid.NAMESPACE_URL, "goldseed:shape"), name))
