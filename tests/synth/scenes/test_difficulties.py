"""Each scene of the image tasks holds the difficulty that its task is about, whatever the seed."""

from collections import Counter

import cv2
import numpy as np
import pytest
import shapely

from goldseed.gold import masks
from goldseed.gold.shapes import ShapeType
from goldseed.synth import scenes
from goldseed.synth.scenes.engine.render import Scene
from goldseed.synth.scenes.flat import lettering, painter

SCENES = [
    "bottle", "camera_traps", "cells", "city_blocks", "crowd", "documents", "edge_traffic", "figures",
    "highway", "lake", "leaves", "metal_parts", "organs", "packed_shelf", "passers_by", "stadium",
    "street_surfaces",
]  # fmt: skip


def make(scene, seed, pictures=1):
    return getattr(scenes, scene)(np.random.default_rng(seed), [f"{n}.png" for n in range(pictures)])


def first(scene, seed):
    """The first picture's rectangle and shapes."""
    item, shapes = next(make(scene, seed).gold.sheets())
    return shapely.box(0, 0, item.width, item.height), shapes


def iou(a, b):
    return a.intersection(b).area / a.union(b).area


def sides(shapes):
    return np.array([np.subtract(shape.bounds[2:], shape.bounds[:2]) for shape in shapes])


def are_disjoint(shapes):
    return shapes.union().area == pytest.approx(shapes.areas.sum(), rel=1e-3)


@pytest.fixture(params=range(2))
def seed(request):
    return request.param


@pytest.mark.parametrize("scene", SCENES)
def test_gold_is_valid_declared_in_the_picture_and_made_without_drawing(scene, monkeypatch):
    monkeypatch.setattr(Scene, "render", lambda *_: pytest.fail("rendered"))
    monkeypatch.setattr(painter, "Layer", lambda *_: pytest.fail("painted"))
    gold = make(scene, 5, pictures=2).gold
    types = {label.name: label.type for label in gold.labels}
    for item, shapes in gold.sheets():
        assert shapely.is_valid(shapes.geometry).all()
        assert shapely.box(0, 0, item.width, item.height).covers(shapes.geometry).all()
        assert all(types[shape.label] == shape.type for shape in shapes if shape.label != "ignore")


@pytest.mark.parametrize("scene", SCENES)
def test_a_seed_gives_the_same_gold_and_pixels_and_another_seed_other_gold(scene):
    one, again, other = (make(scene, seed) for seed in (1, 1, 2))
    assert one.gold == again.gold != other.gold
    assert np.array_equal(one.pixels("0.png").overview(), again.pixels("0.png").overview())


def best_threshold(picture, truth):
    """The IoU of the best range of any one channel of RGB, HSV or Lab, with and without smoothing first."""
    versions = picture, cv2.GaussianBlur(picture, (0, 0), 2)
    spaces = [cv2.cvtColor(one, code) for one in versions for code in (cv2.COLOR_RGB2HSV, cv2.COLOR_RGB2LAB)]
    best = 0
    for channel in np.dstack([*versions, *spaces]).transpose(2, 0, 1):
        hits, strays = (np.bincount(channel[where], minlength=256) for where in (truth, ~truth))
        hits, strays = (np.subtract.outer(*[np.r_[0, counts.cumsum()]] * 2) for counts in (hits, strays))
        best = max(best, (hits / (truth.sum() + abs(strays))).max())
    return best


def test_the_threshold_search_finds_a_plain_shape():
    truth = masks.rasterise(shapely.Point(50, 50).buffer(30), 0, 0, 100, 100)
    assert best_threshold(np.where(truth[..., None], (40, 90, 160), 128).astype(np.uint8), truth) == 1


@pytest.mark.parametrize(
    ("scene", "label"),
    [
        ("lake", "water"), ("bottle", "bottle"), ("cells", "cell"), ("street_surfaces", "road"),
        ("street_surfaces", "sidewalk"), ("leaves", "leaf"), ("metal_parts", "defect"), ("organs", "organ"),
        ("city_blocks", "building"),
    ],
)  # fmt: skip
def test_no_colour_threshold_gives_the_mask(scene, label):
    source = make(scene, 1)
    item, shapes = next(source.gold.sheets())
    truth = masks.rasterise(shapes.labelled(label).union(), 0, 0, item.width, item.height)
    assert best_threshold(source.pixels(item.name).overview(2000), truth) < 0.7


@pytest.mark.parametrize(
    ("scene", "label"),
    [("lake", "water"), ("bottle", "bottle"), ("bottle", "shadow"), ("leaves", "leaf"), ("organs", "organ")],
)
def test_an_outline_lies_on_sharper_edges_than_it_would_if_moved(scene, label):
    source = make(scene, 2)
    picture = cv2.GaussianBlur(source.pixels("0.png").overview(2000).astype(np.float32), (0, 0), 1)
    sharpness = np.hypot(*np.gradient(picture, axis=(0, 1))).sum(axis=2)
    rim = shapely.get_coordinates(source.gold.all_shapes().labelled(label).union().segmentize(2))

    def along(offset):
        return sharpness[tuple((rim + offset).astype(int).T[::-1])].mean()

    assert along((0, 0)) > max(map(along, [(3, 0), (-3, 0), (0, 3), (0, -3)]))


def test_a_slanted_line_fills_its_box(seed):
    line = lettering.TextLine("Display it quickly", 30, centre=(200, 150), angle=25 * (seed - 1))
    page = painter.Layer(np.random.default_rng(0), np.zeros((300, 400, 3), "f"), np.ones((300, 400), "f"))
    line.write(page, "white")
    ink = shapely.affinity.rotate(masks.trace(page.pixels[..., 0] > 0.4), -line.angle, line.centre)
    assert ink.bounds == pytest.approx(line.bounds, abs=3.5)


def test_one_or_two_cars_are_cut_by_the_edge_and_the_rest_are_clear_of_it(seed):
    frame, shapes = first("edge_traffic", seed)
    gaps = frame.exterior.distance(shapes.labelled("car").geometry)
    assert len(gaps) == 4
    assert (gaps == 0).sum() in (1, 2)
    assert gaps[gaps > 0].min() >= 3


def test_a_lake_is_one_ring_whose_inlets_matter(seed):
    (water,) = first("lake", seed)[1].labelled("water").geometry
    assert (water.geom_type, len(water.interiors)) == ("Polygon", 0)
    assert iou(water, water.convex_hull) < 0.7
    assert iou(water, water.buffer(-45).buffer(45)) < 0.8
    assert len(water.simplify(3).exterior.coords) < 200
    assert iou(water, water.simplify(3)) > 0.95


def test_taking_in_the_shadow_spoils_the_bottle(seed):
    bottle, shadow = first("bottle", seed)[1].geometry
    assert bottle.distance(shadow) < 1
    assert shapely.box(0, 0, 960, 720).contains_properly(bottle)
    assert iou(bottle, bottle.union(shadow)) < 0.75


def test_lines_slant_both_ways_and_upright_boxes_miss_them(seed):
    lines = first("documents", seed)[1].labelled("textline")
    assert len(lines) == 9
    assert are_disjoint(lines)
    assert {line.angle > 0 for line in lines} == {True, False}
    assert all(abs(line.angle) >= 10 and iou(line.geometry, line.geometry.envelope) < 0.5 for line in lines)


def test_every_figure_has_hidden_joints(seed):
    for figure in make("figures", seed, pictures=3).gold.all_shapes():
        flags = Counter(keypoint.visibility for keypoint in figure.keypoints)
        assert flags[1] + flags[2] == 17
        assert 2 <= flags[1] <= 6
        assert figure.attributes["area"] > 10_000


def test_some_passers_by_are_occluded_and_none_is_cut(seed):
    frame, people = first("passers_by", seed)
    assert len(people) == 5
    assert sum(person.attributes["occluded"] for person in people) in (2, 3)
    assert frame.contains_properly(people.geometry).all()


def test_most_cells_touch_and_none_overlap(seed):
    cells = first("cells", seed)[1].labelled("cell")
    neighbours = shapely.dwithin(cells.geometry[:, None], cells.geometry, 1).sum(axis=1) - 1
    assert (len(cells), np.count_nonzero(neighbours)) == (24, 20)
    assert are_disjoint(cells)


def test_a_packed_shelf_has_overlapping_products_and_a_second_row(seed):
    shapes = first("packed_shelf", seed)[1]
    products = shapes.labelled("product").geometry
    assert 40 <= len(products) <= 90
    assert np.mean(shapely.intersects(products[:, None], products).sum(axis=1) > 1) > 0.6
    assert len(shapes.labelled("ignore")) >= 3


def test_surfaces_tile_the_picture(seed):
    frame, shapes = first("street_surfaces", seed)
    assert list(shapes.labels) == ["road", "sidewalk", "background"]
    assert shapes.union().area == shapes.areas.sum() == frame.area
    assert shapes.areas.min() > 0.13 * frame.area


def test_most_signs_are_small_but_can_be_seen(seed):
    shapes = first("highway", seed)[1]
    signs = sides(shapes.labelled("sign"))
    assert len(signs) == 14
    assert 8 <= (signs.max(axis=1) < 32).sum() <= 10
    assert signs.min() >= 10
    assert all(sides([one]).max() < 10 for one in shapes.labelled("ignore"))


def test_camera_traps_have_empty_frames_blur_and_animals_at_the_edge(seed):
    gold = make("camera_traps", seed, pictures=15).gold.with_role("class")
    animals = gold.all_shapes()
    assert sum(not shapes for _, shapes in gold.sheets()) == 4
    assert sum(animal.attributes["blurred"] for animal in animals) == 4
    assert shapely.box(0, 0, 800, 600).exterior.intersects(animals.geometry).sum() == 4
    assert sides(animals).min() >= 32


def test_night_frames_are_grey():
    source = make("camera_traps", 0, pictures=5)
    colourful = [np.ptp(source.pixels(name).overview(), axis=2).any() for name in source.media]
    assert colourful.count(False) == 2


def test_leaves_lie_apart_and_have_teeth(seed):
    leaves = first("leaves", seed)[1].labelled("leaf")
    assert len(leaves) == 3
    assert are_disjoint(leaves)
    for leaf in leaves.geometry:
        notches = shapely.get_parts(leaf.buffer(25).buffer(-25).difference(leaf).buffer(-1.5))
        assert len(notches) >= 24


def test_defects_are_masks_that_a_brush_can_follow(seed):
    shapes = first("metal_parts", seed)[1]
    defects = shapes.labelled("defect")
    assert sorted(defect.name for defect in defects) == ["dent", "dent", "scratch", "scratch"]
    assert are_disjoint(shapes)
    assert all(defect.type is ShapeType.MASK for defect in defects)
    assert all(iou(one, one.buffer(-5).buffer(5)) > 0.9 for one in defects.geometry)


def test_a_crowd_overlaps_and_each_person_has_a_number(seed):
    people = first("crowd", seed)[1]
    assert [person.group for person in people] == list(range(1, 11))
    hidden = people.where(lambda person: person.occluded).geometry
    assert len(hidden) == 6
    assert (shapely.intersects(hidden[:, None], people.geometry).sum(axis=1) > 1).all()


def test_a_stadium_has_hundreds_of_heads_below_its_ignored_stand(seed):
    frame, shapes = first("stadium", seed)
    heads, upper = shapes.labelled("head"), max(shapes.labelled("ignore").geometry, key=shapely.area)
    assert 190 <= len(heads) <= 280
    assert sides(heads).min() >= 12
    assert upper.area > 0.15 * frame.area
    assert not upper.intersects(heads.geometry).any()


def test_each_slice_has_one_organ_that_is_larger_than_its_neighbours(seed):
    for _, shapes in make("organs", seed, pictures=3).gold.sheets():
        (organ,) = shapes.labelled("organ").geometry
        assert (organ.geom_type, len(organ.interiors)) == ("Polygon", 0)
        assert organ.area == shapes.areas.max()
        assert {"spleen", "kidney", "stomach"} <= set(shapes.labels)
        assert are_disjoint(shapes)


def test_buildings_are_single_rings_among_cars_and_people(seed):
    shapes = first("city_blocks", seed)[1]
    counts, buildings = Counter(shapes.labels), shapes.labelled("building").geometry
    assert (counts["car"], counts["person"]) == (2, 2)
    assert 2 <= len(buildings) <= 4
    assert all(one.geom_type == "Polygon" and not one.interiors for one in buildings)
