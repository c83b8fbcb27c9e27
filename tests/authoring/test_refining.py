import numpy as np
import pytest
import shapely

from goldseed.authoring import palette, refining, tools
from goldseed.authoring.checks import ProblemKind
from goldseed.gold import Attribute, InputError, Label, Shape
from goldseed.gold.masks import rasterise, trace


def problems(editor):
    return [problem.kind for problem in editor.session.checker(editor.name).work().problems]


@pytest.mark.parametrize("stops", [False, True])
def test_exclusive_classes_share_borders_whatever_is_drawn(editor, hand, stops):
    editor.stops, rng = stops, np.random.default_rng(0)
    covered = shapely.Polygon()
    for turn in range(12):
        editor.use_label(("tumor", "stroma")[turn % 2])
        start, end = rng.uniform((30, 30), (370, 270), (2, 2))
        hand.take(tools.Brush).drag(start, end)
        covered |= shapely.LineString([start, end]).buffer(16)
    tumor, stroma = (editor.index.shapes().labelled(name).union() for name in ("tumor", "stroma"))
    assert not problems(editor) and tumor.intersection(stroma).area < 1
    assert (tumor | stroma).area == pytest.approx(covered.area, rel=0.01)


def test_a_neighbour_gives_way_in_the_same_step_unless_it_is_locked(editor):
    editor.add(Shape.box((0, 0, 100, 100)))
    editor.use_label("stroma")
    editor.add(Shape.box((80, 0, 200, 100)))
    assert editor.index.shapes().areas.tolist() == [8000, 12_000]
    editor.undo()
    editor.select(editor.index.shapes())
    editor.lock(True)
    editor.add(Shape.box((80, 0, 200, 100)))
    assert editor.index.shapes().areas.tolist() == [10_000, 10_000]
    with pytest.raises(InputError, match="wholly"):
        editor.add(Shape.box((10, 10, 20, 20)))


def test_smoothing_and_simplifying_keep_the_area_and_fragments_go(editor):
    ring = shapely.Point(100, 100).buffer(60) - shapely.Point(100, 100).buffer(20)
    ragged = trace(rasterise(ring, 0, 0, 200, 200)) - shapely.box(60, 99, 62, 101) | shapely.box(5, 5, 8, 8)
    editor.add(Shape.polygon(ragged))
    refining.remove_fragments(editor)
    assert len(editor.single.geometry.interiors) == 1
    refining.smooth(editor, 1)
    assert editor.single.geometry.length == pytest.approx(ring.length, rel=0.01)
    assert editor.single.geometry.area == pytest.approx(ring.area, rel=0.01)
    refining.simplify(editor, 1)
    assert len(editor.single.points) < 45 and editor.single.geometry.hausdorff_distance(ring) < 2


def test_a_pasted_shape_is_a_new_one(editor):
    editor.add(Shape.box((0, 0, 20, 10), attributes={"grade": 2}))
    refining.copy(editor)
    refining.paste(editor, (110, 105))
    assert (editor.single.bounds, editor.single.attributes) == ((100, 100, 120, 110), {"grade": 2})
    refining.paste(editor)
    assert len(editor.index) == 3 and problems(editor) == [ProblemKind.DUPLICATE]


def test_keys_set_attributes_and_an_unset_one_is_a_problem(editor):
    attributes = Attribute("grade", "select", ("low", "high")), Attribute("blurred", "checkbox")
    editor.add(Shape.point(5, 5))
    assert not problems(editor)
    palette.put_label(editor.document, Label("tumor", attributes=attributes), "tumor")
    assert problems(editor) == [ProblemKind.UNSET]
    for digit in "1233":
        refining.press_value_key(editor, digit)
    assert editor.single.attributes == {"grade": "high", "blurred": False} and not problems(editor)
