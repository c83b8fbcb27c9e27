"""Gold on three images of twelve."""

import shutil
from pathlib import Path

import pytest

from goldseed.fixtures.folders import Folders
from goldseed.gold import formats
from goldseed.grading.reviews import Review, with_reviews
from tests.material import write_material
from tests.seeders.cvat.fixtures import stand_in
from tests.workflows.teams.solvers import solve

NEW = "new mine --platform files --images data/images --gold some --complete --kind"
GRADED = ["field 3.jpg", "field 7.jpg", "field 10.jpg"]


@pytest.fixture
def truth(seed, tmp_path):
    _, gold = write_material(tmp_path / "data", "box", images=12, count=6)
    Path("some").mkdir()
    for name in GRADED:
        shutil.copy(gold / name.replace(".jpg", ".geojson"), "some")
    return gold


def test_only_the_gold_is_graded_and_the_rest_is_exported(seed, truth):
    assert "mixed in ungraded" in seed(f"{NEW} draw").stderr
    seed("files --task mine")
    work = Path("out/mine/work")
    assert len(list(work.glob("input/*.jpg"))) == 12
    assert not any(name in (work / "instruction.md").read_text() for name in GRADED)
    shutil.copytree(truth, work / "output", dirs_exist_ok=True)
    assert seed.json("grade --task mine --export rest.json --report page.html")["score"] == 1
    rest = formats.read("rest.json")
    assert (len(rest.items), len(rest.all_shapes()), set(rest.shapes) & set(GRADED)) == (9, 54, set())
    (work / "output/field 3.geojson").unlink()
    (work / "output/field 0.geojson").write_text("{")
    assert seed.json("grade --task mine", status=1)["checks"][0]["reason"].startswith(
        "12 of 18 found, 0 extra"
    )


@pytest.mark.parametrize("work", ["fix --junior", "triage --predictions"])
def test_real_work_looks_alike_on_all_images(seed, truth, work):
    seed(f"{NEW} {work} data/gold --flaws 4")
    seed("files --task mine")
    given, exact = formats.read("out/mine/work/input"), formats.read(truth)
    assert sum(map(bool, given.shapes.values())) == 12
    assert len({(len(shape.id), shape.score is None) for shape in given.all_shapes()}) == 1
    assert {shape.geometry for shape in given.all_shapes()}.isdisjoint(exact.all_shapes().geometry)
    seed("files --task mine --state solved")
    assert seed.json("grade --task mine")["score"] == 1


def test_a_queues_verdicts_on_the_rest_are_exported(seed, truth, tmp_path):
    shutil.copy(truth / "field 0.geojson", "some")
    seed(f"{NEW} queue --junior data/gold --flaws 2".replace("files", "cvat"))
    with stand_in(tmp_path):
        seed("cvat --task mine")
        reviews = {f"field {number}.jpg": Review(False, ("too big",)) for number in (1, 3)}
        solve("mine", Folders(), also=lambda state: with_reviews(state, reviews, "cvat"))
        seed("grade --task mine --export rest.csv", status=1)
    assert Path("rest.csv").read_text() == "image,verdict,reason\nfield 1.jpg,reject,too big\n"


def test_images_that_would_stand_out_are_left_out(seed, truth):
    assert "would start empty" in seed(f"{NEW} fix --unlabelled mix", status=2).stderr
    assert seed.json(f"{NEW} fix")["images"] == 3
    assert seed.json(f"{NEW} fix --unlabelled empty".replace("mine", "other"))["images"] == 12
