import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from goldseed.authoring import measures, mending, tools
from goldseed.authoring.colors import free_color, with_own_colors
from goldseed.authoring.editor import Editor
from goldseed.authoring.session import EditingSession
from goldseed.authoring.settling import Settling
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold import Label, Shape, Shapes
from goldseed.gold.labels import scheme
from goldseed.workflows.comparing import compare


def problems(editor):
    return editor.session.checker(editor.name).work().problems


@pytest.mark.parametrize("pulled", ["a", "b"])
def test_mend_spares_the_shape_that_was_drawn_on_last(editor, hand, pulled):
    left, right = shapely.box(0, 0, 100, 100), shapely.box(100, 0, 200, 100)
    editor.apply("Add", [Shape.polygon(left, "tumor", id="a")])
    editor.apply("Add", [Shape.polygon(right, "stroma", id="b")])
    editor.select([editor.index[pulled]])
    hand.take(tools.Move).drag((100, 100), (150 if pulled == "a" else 50, 100))
    stroke = editor.index[pulled]
    mending.mend(editor, *problems(editor))
    assert editor.index[pulled] == stroke and not problems(editor)
    assert editor.index.shapes().areas.sum() == 20_000


def test_mend_all_is_one_step_and_leaves_no_slivers(editor):
    editor.apply("Add", [Shape.box((0, 0, 100, 100), "tumor", id="under"), Shape.point(5, 5, id="bare")])
    editor.apply("Add", [Shape.box((0.1, 0, 50, 100), "stroma", id="over")])
    editor.apply("Add", [Shape.box((390, 0, 420, 10), "tumor", id=id) for id in "xyz"])
    before = editor.index.shapes()
    assert mending.mend_all(editor) == "Mended 7. 1 need your decision."
    assert editor.index["under"].geometry.equals(shapely.box(50, 0, 100, 100))
    assert [shape.id for shape in editor.index.shapes()] == ["under", "bare", "over", "x"]
    editor.undo()
    assert editor.index.shapes() == before


boxes = st.builds(
    lambda id, x, y, label: Shape.box((x, y, x + 4, y + 4), label, id=id),
    *(st.sampled_from("abcde"), st.integers(0, 8), st.integers(0, 8), st.sampled_from("xy")),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(boxes | st.sampled_from("abcde"), max_size=15))
def test_a_class_has_the_area_of_its_union_after_any_edits(steps):
    index = ShapeIndex(Shapes())
    for step in steps:
        index.change(*((Shapes(), [step]) if isinstance(step, str) else (Shapes([step]), [])))
        for name, totals in index.tallies().items():
            assert totals.area == pytest.approx(index.shapes().labelled(name).union().area)


def test_a_field_counts_outlined_nuclei_by_their_centres_and_no_regions():
    field = Shape.box((0, 0, 100, 100), "field")
    nuclei = [Shape.ellipse((x, 10, x + 10, 20), "nucleus") for x in (10, 93, 97)]
    shapes = Shapes([field, *nuclei, Shape.box((0, 0, 80, 80), "tumor"), Shape.point(5, 5, "mitosis")])
    assert measures.counts_in(ShapeIndex(shapes.identified("")), field) == {"nucleus": 2, "mitosis": 1}


def test_no_two_classes_get_one_colour():
    labels = with_own_colors(scheme(Label(str(number)) for number in range(80)))
    assert len({label.color for label in labels}) == 80
    assert free_color(["#00ff00"]) == "#1f6feb"


def test_settling_a_split_region_keeps_all_of_it(shared, tmp_path):
    slide = shared / "samples/slides/histolab/CMU-1-Small-Region.svs"
    compared = compare(sorted((shared / "faults/settle-split").iterdir()), tmp_path, images=[slide])
    editor = Editor(EditingSession.open([slide], compared.consensus), np.random.default_rng(0))
    settling = Settling(editor, compared.agreement)
    for _ in settling.findings:
        assert {shape.label for shape in settling.current.versions if shape} <= {"Nucleus", "NucPt"}
        settling.take(1)
    editor.session.close()
    assert not any(map(settling.is_open, settling.findings))
    assert editor.index.tallies()["Dermis"].area == pytest.approx(911_548, rel=0.02)
    assert len(editor.fields()) == 1
