import pytest

from goldseed.gold import InputError, Item, Shape, Shapes, ShapeType, store
from goldseed.gold.shapes import Keypoint
from goldseed.gold.state import SOLVER, Annotation, Project, State

SHAPES = Shapes(
    [
        Shape.box(
            (0.1, 0.2, 150_000.123456789, 4), "car", angle=30, attributes={"wet": True, "n": 2, "w": 0.5}
        ),
        Shape.skeleton([Keypoint("nose", 1, 2), Keypoint("ear", 0, 0, 0)], "person"),
        Shape.span(ShapeType.TEXT_SPAN, 3, 9, "<b>=1+1"),
        Shape.point(1, 2, frame=0, track="a", score=0.0),
    ]
)
STATE = State(
    (Project("p", items=(Item("a.png"),), annotations=(Annotation("a.png", SHAPES),)),), files={"a": b"\0"}
)


def test_a_state_comes_back_exactly(tmp_path):
    store.save(tmp_path / "state.json", "state", STATE)
    assert store.load(tmp_path / "state.json", "state", State) == STATE


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:60], "not a whole goldseed state"),
        (lambda text: text.replace('"version":1', '"version":2'), "Upgrade goldseed"),
        (lambda text: text.replace("goldseed.state", "goldseed.key"), "its format is goldseed.key"),
        (lambda text: text.replace('"geometry":"01', '"geometry":"zz'), "bad geometry"),
    ],
)
def test_a_spoilt_record_is_refused(tmp_path, change, message):
    store.save(path := tmp_path / "state.json", "state", STATE)
    path.write_text(change(path.read_text()))
    with pytest.raises(InputError, match=message):
        store.load(path, "state", State)


def test_the_solvers_work_outranks_others_and_theirs_the_predictions():
    one, two = (Shapes([Shape.point(n, n)]) for n in (1, 2))
    project = Project("p", items=(Item("a"),), predictions=(Annotation("a", one, "model"),))
    assert project.current() == {"a": one}
    project = project.but(annotations=(Annotation("a", two, "ana"),))
    assert project.current() == {"a": two}
    assert project.with_work({"a": []}).current() == {"a": Shapes()}
    assert project.with_work({"a": one}).with_work({"a": two}).annotations[1:] == (
        Annotation("a", two, SOLVER),
    )
