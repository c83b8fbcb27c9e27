import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from goldseed.authoring import mending, palette
from goldseed.authoring.checks import Checker, ProblemKind
from goldseed.authoring.document import GoldDocument
from goldseed.authoring.edits import ShapeChange
from goldseed.authoring.painter import Style, paint
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.authoring.viewport import Viewport
from goldseed.gold import Attribute, Gold, InputError, Item, Label, Shape, Shapes

ITEM = Item("a", 100, 100)
LABELS = (Label("x", "#00ff00", exclusive=True), Label("y", "#0000ff", exclusive=True))
corners = st.integers(-1, 9).map(lambda n: 10 * n)
puts = st.builds(
    lambda id, x, y, label: Shape.box((x, y, x + 15, y + 15), label, id=id),
    *(st.sampled_from("abcdef"), corners, corners, st.sampled_from(["x", "y", ""])),
)


@given(st.lists(puts | st.sampled_from("abcdef"), max_size=25))
def test_undo_the_index_and_the_checks_keep_up_with_any_edits(steps):
    document = GoldDocument(Gold.of([(ITEM, [Shape.box((0, 0, 15, 15), "x", id="a")])], LABELS))
    index, states = document.index("a"), [document.gold()]
    checker = Checker(ITEM, index, LABELS).work()
    document.listeners.append(lambda edit, _: checker.touched(edit.changes[0].ids))
    for step in steps:
        put, removed = ([], [step]) if isinstance(step, str) else ([step], [])
        document.change_layers("step", [ShapeChange("a", Shapes(put), tuple(removed))])
        states += [document.gold()] if document.gold() != states[-1] else []
        assert set(checker.work().problems) == set(Checker(ITEM, index, LABELS).work().problems)
        window = shapely.box(20, 20, 60, 60)
        assert index.touching(window) == index.shapes().where(lambda s: s.geometry.intersects(window))  # noqa: B023
    for state in reversed(states[:-1]):
        document.undo()
        assert document.gold() == state
    assert document.undo() is None
    for state in states[1:]:
        document.redo()
        assert document.gold() == state


def test_the_index_survives_being_rebuilt():
    index = ShapeIndex(Shapes())
    for start in range(0, 1500, 300):
        index.change(Shapes(Shape.point(x, 0, "x", id=str(x)) for x in range(start, start + 300)), ["7"])
    assert [shape.id for shape in index.touching(shapely.Point(7, 0), 1)] == ["6", "8"]
    assert index.tallies()["x"].shapes == len(index) == 1499


BOWTIE = Shape.box((0, 0, 1, 1)).but(
    type="polygon", geometry=shapely.Polygon([(0, 0), (20, 20), (20, 0), (0, 20)])
)
TAILED = shapely.MultiPolygon([shapely.box(0, 0, 20, 20), shapely.box(30, 0, 90, 0.1)])


@pytest.mark.parametrize(
    ("shapes", "kind", "place", "area"),
    [
        ([BOWTIE], ProblemKind.CROSSING, (10, 10, 10, 10), 200),
        ([Shape.polygon(TAILED)], ProblemKind.SLIVER, (30, 0, 90, 0.1), 400),
        ([Shape.box((0, 0, 50, 50)), Shape.box((0, 0, 50, 51))], ProblemKind.DUPLICATE, (0, 0, 50, 51), 2500),
        ([Shape.point(5, 5), Shape.point(6, 5)], ProblemKind.DUPLICATE, (6, 5, 6, 5), 0),
        (
            [Shape.box((0, 0, 20, 20)), Shape.box((10, 0, 30, 20), "stroma")],
            ProblemKind.OVERLAP,
            (10, 0, 20, 20),
            600,
        ),
        ([Shape.box((390, 0, 420, 10))], ProblemKind.OUTSIDE, (390, 0, 420, 10), 100),
    ],
)
def test_each_problem_is_placed_and_mended(editor, shapes, kind, place, area):
    editor.apply("Add", (editor.fresh(shape.but(label=shape.label or "tumor")) for shape in shapes))
    (problem,) = editor.session.checker(editor.name).work().problems
    assert (problem.kind, problem.place) == (kind, place)
    mending.mend(editor, problem)
    assert editor.session.checker(editor.name).work().problems == []
    assert editor.index.shapes().areas.sum() == pytest.approx(area)


def test_only_exclusive_classes_clash_and_a_removed_class_leaves_its_shapes_unclassed(editor):
    editor.apply(
        "Add", [Shape.box((0, 0, 20, 20), "tumor", id="a"), Shape.box((10, 0, 30, 20), "stroma", id="b")]
    )

    def kinds():
        return [problem.kind for problem in editor.session.checker(editor.name).work().problems]

    assert kinds() == [ProblemKind.OVERLAP]
    palette.put_label(editor.document, Label("vessel"), replacing="stroma")
    assert (kinds(), editor.index.shapes().labels.tolist()) == ([], ["tumor", "vessel"])
    palette.remove_label(editor.document, "vessel")
    assert kinds() == [ProblemKind.NO_CLASS]


def test_a_key_belongs_to_one_class_and_never_to_a_command(editor):
    palette.put_label(editor.document, Label("a", hotkey="1"))
    palette.put_label(editor.document, Label("b", hotkey="1"))
    assert [label.name for label in editor.document.labels if label.hotkey] == ["b"]
    for label in (Label("c", hotkey="p"), Label("tumor"), Label(" ")):
        with pytest.raises(InputError):
            palette.put_label(editor.document, label, reserved={"P"})


def test_attributes_are_edited_as_text_without_losing_what_it_cannot_say(editor):
    grade = Attribute("grade", "radio", ("low", "high"), default="low")
    label = Label("gland", attributes=(grade,))
    label = palette.with_attributes(label, palette.attributes_text(label) + "\nsize: number")
    assert label.attributes == (grade, Attribute("size", "number"))
    palette.put_label(editor.document, label)
    editor.use_label("gland")
    editor.add(Shape.point(1, 1))
    editor.set_attribute("size", palette.parse_value(label.attributes[1], "2.5"))
    assert editor.single.attributes == {"grade": "low", "size": 2.5}
    with pytest.raises(InputError, match="takes a number"):
        palette.parse_value(label.attributes[1], "nan")


@pytest.mark.parametrize("step", [1 / 32, 1, 300])
@pytest.mark.parametrize("density", [1, 2])
def test_an_outline_is_centred_on_its_edge_and_as_wide_at_every_zoom(step, density):
    x, y = 150_000, 40_000
    ring = shapely.box(x, y, x + 90 * step, y + 90 * step) - shapely.Point(
        x + 50 * step, y + 50 * step
    ).buffer(9 * step)
    style = Style({"x": LABELS[0]}, filled=True, density=density)
    sheets = [(ShapeIndex(Shapes([Shape.polygon(ring, "x", id="a")])), style)]
    viewport = Viewport(x - 20 * step, y - 20 * step, step, 128, 128)
    opacity = paint(sheets, viewport)[..., 3] / 255
    edge = paint([(sheets[0][0], style._replace(filled=False))], viewport)[40, :40, 3] / 255
    assert edge.sum() == pytest.approx(2 * density, abs=0.5)
    assert np.average(np.arange(40) + 0.5, weights=edge) == pytest.approx(20, abs=0.25)
    assert (opacity[40, 40], opacity[70, 70]) == pytest.approx((0.25, 0), abs=0.01)
    patch = paint(sheets, viewport.crop(10, 30, 40, 20))[..., 3] / 255
    assert patch == pytest.approx(opacity[30:50, 10:50], abs=0.05)
