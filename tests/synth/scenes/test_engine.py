from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import shapely

from goldseed.gold import masks
from goldseed.synth.scenes.engine.builder import SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera
from goldseed.synth.scenes.engine.light import NOON
from goldseed.synth.scenes.engine.mesh import RIGHT, Material, Mesh, Thing, shift
from goldseed.synth.scenes.engine.raster import project, rasterise
from goldseed.synth.scenes.engine.render import Scene
from goldseed.synth.scenes.engine.solids import ball, block, column, patches, tube
from goldseed.synth.scenes.engine.textures import Atlas, Texture, about

GREY = Material("#999999")
AHEAD = Camera((200, 200), (0, -10, 1), field_of_view=90)  # at y = 0, a metre is 10 pixels
ABOVE = Camera((200, 200), (0, 0, 10), pitch=90, field_of_view=90)
GROUND = Thing(patches([((-50, 50), (-50, 50))], 0, GREY))


def nearness(camera, mesh):
    buffer = np.zeros(camera.size[::-1], np.float32)
    rasterise(project(mesh.vertices, camera.matrix), mesh.faces, buffer, None, 0, 0)
    return buffer


def cutout(outline):
    triangles = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(outline)))
    xy = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    return Mesh.of(np.pad(xy, ((0, 0), (0, 1))), np.arange(len(xy)).reshape(-1, 3), GREY)


def wall(x, y=0.0, z=(0, 2), **demands):
    return Subject(Thing(block(x, (y, y + 0.001), z, GREY)), "wall", **demands)


@pytest.mark.parametrize("seed", range(20))
def test_triangles_cover_exactly_the_pixels_whose_centres_lie_in_their_union(seed):
    corners = np.random.default_rng(seed).uniform(-14, 14, (9, 2))
    outline = shapely.make_valid(shapely.Polygon(corners)).buffer(0)
    in_picture = shapely.transform(outline, lambda xy: 100 + xy * (10, -10))
    drawn = nearness(ABOVE, cutout(outline)) > 0
    assert np.array_equal(drawn, masks.rasterise(in_picture, 0, 0, 200, 200))


def test_ground_that_passes_behind_the_camera_has_the_right_depth():
    rows = np.arange(103, 200)
    assert nearness(AHEAD, GROUND.mesh)[rows, 77] == pytest.approx((rows + 0.5 - 100) / 100, rel=1e-5)
    assert not nearness(AHEAD, GROUND.mesh)[:100].any()


def test_a_camera_finds_the_ground_that_it_projects():
    camera = Camera((640, 480), (3, -2, 7), heading=25, pitch=30)
    pixels = camera.project([(-1, 9, 0), (-4, 14, 0)])[:, :2]
    assert camera.ground(pixels, reach=100) == pytest.approx(np.array([(-1, 9), (-4, 14)]))


@pytest.mark.parametrize(
    ("solid", "volume"),
    [
        (block((1, 0), (0, 2), (3, 0), GREY), 6),
        (column([(2, 1), (0, 1)], GREY, sides=64), 2 * np.pi),
        (tube([(0, 0, 0), (2, 3, 6)], 1, GREY, sides=64), 7 * np.pi),
        (ball((5, 5, 5), (1, 2, 3), GREY, sides=64), 8 * np.pi),
    ],
)
def test_solids_are_closed_and_face_outwards(solid, volume):
    assert np.linalg.det(solid.vertices[solid.faces]).sum() / 6 == pytest.approx(volume, rel=0.01)


def test_gold_is_the_visible_extent_whichever_came_first():
    far, near = wall((-2, 2)), wall((0, 3), y=-1, z=(-1, 3))
    for order in ([far, near], [near, far]):
        stage = SceneBuilder(AHEAD)
        for subject in order:
            stage.put(subject)
        sighting = stage.sightings[order.index(far)]
        assert (sighting.bounds(), sighting.hidden) == ((80, 90, 100, 110), 0.5)


@pytest.mark.parametrize(("covered", "admitted"), [(0, True), (0.1, False), (0.4, True), (0.8, False)])
def test_a_newcomer_may_hide_another_plainly_or_not_at_all(covered, admitted):
    stage = SceneBuilder(AHEAD)
    assert stage.admit(wall((-2, 2)))
    assert stage.admit(wall((0.9 * (2 - 4 * covered), 4), y=-1)) is admitted
    assert stage.shapes()[0].occluded is (admitted and covered > 0)


@pytest.mark.parametrize(
    "subject",
    [
        pytest.param(wall((5, 5.5), z=(0, 0.5)), id="too small"),
        pytest.param(wall((9, 14)), id="mostly out of the picture"),
        pytest.param(wall((5, 8), y=-20), id="behind the camera"),
        pytest.param(wall((2.5, 5), alone=True), id="no elbow room"),
        pytest.param(wall((5, 8), occluded=True), id="not hidden as asked"),
        pytest.param(wall((-1, 1), z=(2, 4)), id="in another's place"),
    ],
)
def test_an_unfair_subject_is_turned_away_and_leaves_no_trace(subject):
    stage = SceneBuilder(AHEAD, smallest=10)
    stage.admit(wall((-2, 2)))
    before = stage.shapes()
    assert not stage.admit(subject)
    assert stage.shapes() == before
    assert len(stage.things) == 1


def test_a_sliver_that_would_stretch_a_box_is_unfair():
    def with_aerial(height):
        aerial = block((0, 0.1), (0, 0.001), (2, height), GREY)
        return Subject(Thing(Mesh.join([wall((-2, 2)).thing.mesh, aerial])), "wall")

    screen = wall((0.6, 3), y=-1).thing
    assert SceneBuilder(AHEAD, [screen]).admit(with_aerial(2.1))
    assert not SceneBuilder(AHEAD, [screen]).admit(with_aerial(5))


def test_a_shadow_falls_away_from_the_sun():
    post = Thing(block(about(0, 1), about(0, 1), (0, 4), GREY))
    picture = Scene(ABOVE, [GROUND, post], replace(NOON, elevation=45, azimuth=0), reach=20).render()
    in_shadow, beyond_it, sunward = (picture[98:102, x : x + 4].mean() for x in (65, 45, 130))
    assert in_shadow < 0.75 * sunward
    assert beyond_it == pytest.approx(sunward, abs=4)


def test_a_decal_reads_the_right_way_round_and_takes_its_wearers_colour():
    sign = Texture(lambda canvas: canvas.box((-4, 0), (1, 5), "#ff0000"), (-4, 4), (-3, 5))
    mesh = block((-4, 4), (0, 1), (-3, 5), GREY).decal(Material(texture=sign, name="board"), RIGHT)
    picture = Scene(AHEAD, [Thing(mesh, colours={"board": "#0000ff"})], NOON).render()
    strongest = [[picture[y, x].argmax() for x in (80, 120)] for y in (80, 120)]
    assert strongest == [[0, 2], [2, 2]]


def test_edges_are_anti_aliased():
    dark = Thing(block(about(0, 8), about(0, 8), (0, 0.01), Material("black")), shift(heading=10))
    edge = Scene(ABOVE, [GROUND, dark], NOON, reach=20).render()[70:130, 60, 1]
    assert np.count_nonzero((edge > 0.3 * edge.max()) & (edge < 0.8 * edge.max())) >= 2


def test_threads_do_not_share_buffers():
    scenes = [Scene(ABOVE, [GROUND, Thing(ball((x, 0, 2), 2, GREY))], NOON) for x in range(-6, 6)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(Scene.render, scenes))
    assert all(np.array_equal(one, scene.render()) for one, scene in zip(together, scenes, strict=True))


def test_a_full_atlas_starts_afresh_without_spoiling_what_it_gave_out():
    red, blue = (Texture(lambda c, ink=ink: c.fill(ink), (0, 1), (0, 1), 8) for ink in ("red", "blue"))
    atlas = Atlas(capacity=130)
    first, first_starts = atlas.holding([red])
    second, second_starts = atlas.holding([blue])
    both, starts = atlas.holding([red, blue])
    assert first[first_starts[red]] == both[starts[red]] == 0x0000FF
    assert second[second_starts[blue]] == both[starts[blue]] == 0xFF0000
