import math

import pytest
import shapely

from goldseed.authoring import measures, palette, tools
from goldseed.authoring.tools import Pointer
from goldseed.gold import InputError, Label, Shape, ShapeType
from tests.authoring.material import Hand, open_editor, write_slide

SQUARE = [(20, 20), (120, 20), (120, 120), (20, 120)]


def only(editor):
    (shape,) = editor.index.shapes()
    return shape


def test_a_polygon_closes_on_its_first_vertex_and_alt_cuts_a_hole(editor, hand):
    hand.take(tools.Polygon).click(*SQUARE, (22, 21))
    hand.click((40, 40), (60, 40), (60, 60), (40, 60), alt=True).tool.finish()
    assert only(editor).geometry.equals(shapely.Polygon(SQUARE) - shapely.box(40, 40, 60, 60))
    editor.fill_holes()
    assert only(editor).geometry.area == 10_000


def test_a_polygon_takes_back_a_vertex_and_stays_in_the_image(editor, hand):
    hand.take(tools.Polygon).click((-50, -50), (100, 0), (300, 200)).tool.back()
    hand.click((0, 100)).tool.double_click(Pointer(0, 100))
    assert only(editor).points.tolist() == [[0, 0], [100, 0], [0, 100], [0, 0]]


def test_a_polygon_of_no_area_is_refused(editor, hand):
    with pytest.raises(InputError, match="encloses nothing"):
        hand.take(tools.Polygon).click((10, 10), (50, 50), (90, 90)).tool.finish()
    assert len(editor.index) == 0


def test_a_lasso_drops_the_loop_where_its_ends_cross(editor, hand):
    hand.take(tools.Lasso).drag((12, 20), *SQUARE[1:], (20, 12))
    assert only(editor).geometry.equals(shapely.Polygon(SQUARE))


def test_the_brush_extends_only_its_own_class_and_is_sized_on_screen(editor, hand):
    hand.take(tools.Brush).drag((50, 100), (150, 100), step=2)
    assert only(editor).geometry.area == pytest.approx(100 * 64 + math.pi * 32**2, rel=0.01)
    hand.drag((150, 100), (250, 100))
    assert only(editor).bounds[2] == pytest.approx(266)
    editor.use_label("stroma")
    hand.click((150, 100))
    assert editor.index.shapes().labels.tolist() == ["tumor", "stroma"]


def test_the_eraser_prefers_the_selection_spares_locked_shapes_and_removes_what_it_uses_up(editor, hand):
    editor.add(Shape.box((0, 0, 200, 200)))
    editor.add(Shape.box((95, 95, 105, 105)))
    hand.take(tools.Eraser).click((100, 100))
    assert only(editor).type is ShapeType.BOX
    hand.click((100, 100))
    assert len(only(editor).geometry.interiors) == 1
    editor.select([only(editor)])
    editor.lock(True)
    with pytest.raises(InputError, match="locked"):
        hand.click((20, 20))


def test_the_eraser_spares_the_tissue_around_a_region(editor, hand):
    palette.put_label(editor.document, Label("tissue", role="tissue"))
    editor.apply("Add", [Shape.box((0, 0, 200, 200), name, id=name) for name in ("tissue", "stroma")])
    hand.take(tools.Eraser).click((100, 100))
    assert [shape.type for shape in editor.index.shapes()] == ["box", "polygon"]


@pytest.mark.parametrize("step", [0.5, 1, 2])
def test_the_wand_finds_the_disc(editor, hand, step):
    hand.take(tools.Wand).click((300, 200), step=step)
    outline, disc = only(editor).geometry, shapely.Point(300, 200).buffer(30)
    assert outline.centroid.distance(disc.centroid) < 0.5
    assert outline.hausdorff_distance(disc) < 3 * max(step, 1)


def test_boxes_and_ellipses(editor, hand):
    hand.take(tools.Box).drag((90, 70), (10, 20)).click((5, 5))
    hand.take(tools.Ellipse).drag((100, 100), (180, 140), shift=True)
    assert [(shape.type, shape.bounds) for shape in editor.index.shapes()] == [
        ("box", (10, 20, 90, 70)),
        ("ellipse", (100, 100, 140, 140)),
    ]


def test_a_rotated_box_is_resized_about_its_far_corner_and_turned_in_steps(editor, hand):
    hand.take(tools.RotatedBox).drag((100, 100), (180, 160)).click((70, 140))
    corners = shapely.Polygon([(100, 100), (180, 160), (150, 200), (70, 140)])
    assert only(editor).geometry.equals_exact(corners, 1e-9)
    hand.take(tools.Move).drag((150, 200), (190, 230))
    assert only(editor).points[0] == pytest.approx((100, 100))
    assert only(editor).geometry.area == pytest.approx(150 * 50)
    hand.tool.pointer = Pointer(0, 0)
    hand.drag(hand.tool.draft().handles[4], (390, 170), shift=True)
    assert (only(editor).type, only(editor).angle) == ("box", 90)


def test_vertices_are_moved_added_and_removed_in_holes_too(editor, hand):
    editor.add(Shape.polygon(shapely.Polygon(SQUARE, [[(50, 50), (90, 50), (70, 90)]])))
    hand.take(tools.Move).drag((20, 20), (10, 5))
    hand.tool.double_click(Pointer(70, 52))
    assert only(editor).geometry.exterior.coords[::4] == [(10, 5), (10, 5)]
    assert only(editor).geometry.interiors[0].coords[:3] == [(50, 50), (70, 50), (90, 50)]
    hand.click((70, 50), (70, 90), alt=True)
    assert not only(editor).geometry.interiors


def test_move_selects_the_smallest_and_drags_only_what_is_selected(editor, hand):
    editor.add(Shape.box((0, 0, 200, 200), name="large"))
    editor.add(Shape.box((50, 50, 100, 100), name="small"))
    hand.take(tools.Move).click((300, 250))
    assert not editor.selection and not hand.tool.grabs(Pointer(75, 75))
    hand.click((75, 75)).drag((75, 75), (85, 95))
    assert (editor.single.name, editor.single.bounds) == ("small", (60, 70, 110, 120))
    hand.drag((-9, -9), (300, 250), shift=True)
    assert len(editor.selection) == 2
    editor.hidden = frozenset({"tumor"})
    assert editor.shape_at(75, 75, 5) is None


def test_split_merge_subtract_and_separate(editor, hand):
    editor.add(Shape.polygon(SQUARE, attributes={"grade": 2}))
    with pytest.raises(InputError, match="Nothing was split"):
        hand.take(tools.Knife).drag((50, 0), (50, 60))
    hand.drag((50, 0), (50, 200))
    assert [(shape.geometry.area, shape.attributes) for shape in editor.selected] == [
        (7000, {"grade": 2}),
        (3000, {"grade": 2}),
    ]
    editor.merge()
    assert only(editor).geometry.equals(shapely.Polygon(SQUARE))
    editor.add(Shape.box((60, 0, 80, 200)))
    editor.select(editor.index.shapes())
    editor.subtract()
    editor.separate()
    assert editor.index.shapes().areas.tolist() == [4000, 4000, 4000]


def test_a_skeleton_follows_its_template_and_joints_can_be_hidden(editor, hand):
    with pytest.raises(InputError, match="no skeleton"):
        hand.take(tools.Skeleton).click((5, 5))
    palette.put_label(editor.document, palette.with_bones(Label("person"), palette.PERSON_BONES))
    editor.use_label("person")
    hand.drag((100, 0), (300, 300))
    assert [joint.name for joint in only(editor).keypoints][:3] == ["nose", "left_eye", "right_eye"]
    hand.take(tools.Move).drag((200, 15), (205, 40)).click((205, 40), alt=True)
    nose = only(editor).keypoints[0]
    assert (nose.x, nose.y, nose.visibility) == (205, 40, 1)
    hand.click((205, 40), alt=True)
    assert (len(only(editor).keypoints), len(only(editor).points)) == (17, 16)


def test_points_ignore_a_bounce_and_alt_removes_one_of_a_set(editor, hand):
    hand.take(tools.Points).click((10, 10), (-5, 10)).tool.double_click(Pointer(11, 10))
    hand.click((10, 10), alt=True)
    editor.add(Shape(ShapeType.POINT, shapely.MultiPoint([(50, 50), (80, 80), (90, 90)])))
    hand.click((81, 80), alt=True)
    assert only(editor).points.tolist() == [[50, 50], [90, 90]]
    assert editor.index.tallies()["tumor"].shapes == 2


def test_fields_have_their_area_and_count_by_class_and_the_ruler_reads_microns(tmp_path):
    editor = open_editor(write_slide(tmp_path / "s.svs", 4096), classes=("mitosis", "other"))
    hand = Hand(editor).take(tools.Points).click((1000, 1000), (1540, 1000), (1500, 1500))
    editor.use_label("other")
    hand.click((900, 900)).take(tools.Field).click((1000, 1000))
    hand.tool.area, hand.tool.round = 0.785, False
    hand.click((1000, 1000))
    circle, square = editor.fields()
    assert editor.fields().areas * 0.25e-6 == pytest.approx([0.237, 0.785])
    assert measures.counts_in(editor.index, circle) == {"mitosis": 2, "other": 1}
    assert measures.counts_in(editor.index, square) == {"mitosis": 3, "other": 1}
    assert len(editor.document.gold().with_role("class").all_shapes()) == 4
    assert hand.take(tools.Ruler).drag((0, 0), (300, 400)).tool.draft().caption == "250.0 µm"
    editor.session.close()


def test_a_field_needs_a_pixel_size(hand):
    with pytest.raises(InputError, match="how large its pixels are"):
        hand.take(tools.Field).click((5, 5))


@pytest.mark.parametrize("text", ["", "12", "a, b", "5, 5 mm", "401, 5"])
def test_places_that_cannot_be_gone_to(editor, text):
    with pytest.raises(InputError):
        measures.parse_place(text, editor.item)
