import math
import operator
from collections import Counter
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
import shapely
from PIL import Image

from goldseed.gold import masks
from goldseed.gold.errors import InputError
from goldseed.gold.shapes import ShapeType
from goldseed.synth.scenes import car_parks, drone_views, gym, shelves, shop, streets, traffic
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import Light
from goldseed.synth.scenes.engine.mesh import Material, Thing, shift
from goldseed.synth.scenes.engine.render import Scene
from goldseed.synth.scenes.engine.solids import block
from goldseed.synth.scenes.models.people import LANDMARKS, Outfit, Pose, figure
from goldseed.synth.scenes.poses import skeleton

ROAD = {"car": 11, "person": 6, "bus": 1, "truck": 2, "bicycle": 2}
FAMILIES = [
    (streets, ROAD),
    (car_parks, ROAD),
    (drone_views, ROAD),
    (shelves, {"product": 70, "price_tag": 19}),
]
BLACK, WHITE = (0, 0, 0), (1, 1, 1)
STUDIO = Light(45, sun=BLACK, sky=WHITE, bounce=WHITE, horizon=BLACK, zenith=BLACK, visibility=1e9)


def make(family, pictures, *arguments, seed=0, **options):
    return family(np.random.default_rng(seed), [f"{n}.jpg" for n in range(pictures)], *arguments, **options)


def brightness(stage, wanted):
    """How much of each pixel the renderer gives to one thing, found by making it white and all else black."""

    def painted(thing):
        paint = Material("white" if thing is wanted else "black")
        return Thing(replace(thing.mesh, materials=(paint,) * len(thing.mesh.materials)), thing.pose)

    # Lifted off the ground, nothing is darkened by its neighbours.
    lift, (x, y, z) = shift(z=10), stage.camera.position
    things = [replace(painted(thing), pose=lift @ thing.pose) for thing in stage.things]
    return Scene(replace(stage.camera, position=(x, y, z + 10)), things, STUDIO).render()[..., 1] / 255


@pytest.fixture
def stages(monkeypatch):
    """The stage behind each outdoor picture that is made."""
    seen, shoot = [], traffic.shoot
    monkeypatch.setattr(
        traffic, "shoot", lambda rng, stage, *rest: seen.append(stage) or shoot(rng, stage, *rest)
    )
    return seen


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("family", "counts"), FAMILIES)
def test_counts_are_exact_and_shapes_lie_in_the_picture(family, counts, seed):
    gold = make(family, 4, counts, seed=seed).gold
    assert Counter(gold.all_shapes().labels) == counts
    for item, shapes in gold.sheets():
        assert shapely.box(0, 0, item.width, item.height).covers(shapes.geometry).all()


@pytest.mark.parametrize(("family", "counts"), [*FAMILIES, (gym, None)])
def test_a_seed_gives_the_same_gold_and_bytes_and_another_seed_others(family, counts, tmp_path):
    def made(seed):
        source = make(family, 4, *[counts] * bool(counts), seed=seed, size=(320, 240))
        source.media["1.jpg"].save(tmp_path / "picture")
        return source.gold, (tmp_path / "picture").read_bytes()

    first, again, other = made(1), made(1), made(2)
    assert first == again
    assert first[0] != other[0]
    assert first[1] != other[1]


@pytest.mark.parametrize(("family", "counts"), FAMILIES)
def test_making_a_source_renders_nothing(family, counts, monkeypatch):
    monkeypatch.setattr(Scene, "render", lambda scene: pytest.fail("rendered"))
    assert len(make(family, 4, counts).media) == 4


@pytest.mark.parametrize("seed", range(3))
def test_boxes_are_within_a_pixel_of_what_is_drawn(stages, seed):
    shapes = make(streets, 1, {"car": 6, "person": 3, "bus": 1, "truck": 1}, seed=seed).gold.all_shapes()
    for shape, sighting in zip(shapes, stages[0].sightings, strict=True):
        drawn = brightness(stages[0], sighting.subject.thing)
        solid, faint = (masks.trace(drawn > level).envelope for level in (0.75, 0.3))
        assert shape.geometry.buffer(1, join_style="mitre").covers(solid)
        assert faint.buffer(1, join_style="mitre").covers(shape.geometry)


def test_outlines_follow_what_is_drawn(stages):
    kinds = ("car", "building", "road", "sidewalk")
    source = make(streets, 1, {"car": 4}, outlines=kinds)
    shapes = source.gold.with_role("class").all_shapes()
    assert set(shapes.labels) == set(kinds)
    assert {shape.type for shape in shapes} == {ShapeType.POLYGON}
    road = next(thing for thing in stages[0].things if thing.kind == "road")
    for thing, label in ((stages[0].sightings[0].subject.thing, "car"), (road, "road")):
        drawn, gold = masks.trace(brightness(stages[0], thing) > 0.6), shapes.labelled(label)[0].geometry
        assert drawn.intersection(gold).area / drawn.union(gold).area > 0.94


def test_the_cap_holds_and_no_picture_is_left_empty():
    gold = make(streets, 10, ROAD, most=3).gold
    assert {len(shapes) for _, shapes in gold.sheets()} <= {1, 2, 3}


@pytest.mark.parametrize("seed", range(5))
def test_clear_and_screened_objects_stand_apart_from_all_others(seed):
    counts = {"car": 24, "person": 12, "bus": 3, "truck": 3, "bicycle": 4}
    lone = Counter()
    for _, shapes in make(streets, 8, counts, seed=seed, clear=6, screened=3).gold.sheets():
        for shape in shapes:
            grown = shapely.affinity.scale(shape.geometry, 1.5, 1.5)
            lone[shape.occluded] += grown.intersects(shapes.geometry).sum() == 1
            assert shape.attributes["occluded"] is shape.occluded
    assert lone[False] >= 6
    assert lone[True] >= 3


def test_distant_traffic_is_ignored_and_not_counted():
    gold = make(streets, 4, ROAD, distant=True).gold
    assert Counter(gold.with_role("class").all_shapes().labels) == ROAD
    assert len(gold.with_role("ignore").all_shapes()) > 0


def test_a_vehicle_shows_the_colour_that_gold_names():
    source = make(car_parks, 10, {"car": 24})
    checked = 0
    for item, shapes in source.gold.sheets():
        picture = source.pixels(item.name).overview().astype(int)
        for shape in shapes.where(lambda shape: shape.attributes["colour"] in ("red", "green", "blue")):
            channel = ("red", "green", "blue").index(shape.attributes["colour"])
            inside = picture[masks.rasterise(shape.geometry, 0, 0, item.width, item.height)]
            lead = inside[:, channel] - np.delete(inside, channel, axis=1).max(axis=1)
            assert np.mean(lead > 20) > 0.1
            checked += 1
    assert checked >= 5


def test_shelves_have_every_brand_facing_both_ways_and_four_cornered_tags():
    shapes = make(shelves, 6, {"product": 120, "price_tag": 30}).gold.all_shapes()
    kinds = {(shape.attributes["brand"], shape.attributes["facing"]) for shape in shapes.labelled("product")}
    assert kinds == {(brand, facing) for brand in ("Acme", "Zeta", "Other") for facing in (True, False)}
    assert {len(tag.points) for tag in shapes.labelled("price_tag")} == {5}


def test_shelves_are_stocked_alike_however_python_rounds_a_sum(monkeypatch):
    def stocked(add):
        monkeypatch.setattr(shop, "sum", add, raising=False)
        return [shop._stock(np.random.default_rng(seed), 60, 4) for seed in range(100)]

    def in_order(widths):  # as before Python 3.12
        return reduce(operator.add, widths, 0)

    assert stocked(math.fsum) == stocked(in_order)


@pytest.mark.parametrize("people", [1, 3, 5])
def test_a_gym_has_whole_skeletons_whose_left_is_on_our_right(people):
    gold = make(gym, 12, people=people).gold
    (label,) = gold.labels
    assert ([joint.name for joint in label.joints], len(label.edges)) == (list(LANDMARKS), 16)
    for item, shapes in gold.sheets():
        assert len(shapes) == people
        assert shapely.box(0, 0, item.width, item.height).contains(shapes.geometry).all()
        for shape in shapes:
            x = {keypoint.name: keypoint.x for keypoint in shape.keypoints}
            assert list(x) == list(LANDMARKS)
            assert x["left_shoulder"] > x["right_shoulder"]


def hidden_keypoints(heading, scenery=()):
    body = figure(Outfit(sides=18), Pose())
    stage = SceneBuilder(Camera((400, 600), (0, -6, 1), field_of_view=14), scenery)
    stage.put(Subject(Thing(body.mesh, shift(heading=heading)), "person"))
    return {keypoint.name for keypoint in skeleton(stage, 0, body).keypoints if keypoint.visibility == 1}


def test_keypoints_are_hidden_by_the_body_and_by_what_stands_before_it():
    low_wall = Thing(block((-1, 1), (-1, -0.9), (0, 0.8), Material()))
    assert hidden_keypoints(-90) == set()
    assert hidden_keypoints(90) == {"nose", "left_eye", "right_eye"}
    assert hidden_keypoints(0) >= {"left_ear", "left_shoulder", "left_hip"}
    assert hidden_keypoints(-90, [low_wall]) == {"left_knee", "right_knee", "left_ankle", "right_ankle"}


def test_a_picture_is_saved_as_its_name_says_and_windows_are_white_beyond_it(tmp_path):
    picture = drone_views(np.random.default_rng(0), ["a.png"], {"car": 2}).pixels("a.png")
    picture.save(tmp_path / "partial.tmp")
    with Image.open(tmp_path / "partial.tmp") as saved:
        assert saved.format == "PNG"
        assert np.array_equal(picture.region(300, 10, 40, 20)[:, :20], np.asarray(saved)[10:30, 300:])
    assert (picture.region(300, 10, 40, 20)[:, 20:] == 255).all()
    assert picture.overview(80).shape == (60, 80, 3)


@pytest.mark.parametrize(
    ("names", "counts", "options", "message"),
    [
        (["a.jpg"], {"lorry": 1}, {}, "unknown label.*truck"),
        (["a.jpg"], {"car": -1}, {}, "0 or more"),
        (["a.jpg"], {"car": 4}, {"most": 3}, "do not fit"),
        ([], {"car": 1}, {}, "do not fit"),
        (["a.jpg"], {"car": 1}, {"clear": 2}, "2 clear"),
        (["a.jpg"], {"car": 1}, {"outlines": ["sky"]}, "unknown label to outline"),
        (["a.jpg"], {"car": 1}, {"size": (0, 480)}, "too small"),
        (["a.jpg"], {"bus": 60}, {"size": (160, 120)}, "no way to show 60"),
        (["a.jpg", "a.jpg"], {"car": 1}, {}, "share a name"),
        (["a.gif"], {"car": 1}, {}, "a.gif"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_reason(names, counts, options, message):
    with pytest.raises(InputError, match=message):
        streets(np.random.default_rng(0), names, counts, **options)
