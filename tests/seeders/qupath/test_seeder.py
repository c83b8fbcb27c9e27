import json
import shutil

import numpy as np
import pytest
import tifffile

from goldseed.gold import store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.files import files_under
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import SOLVER, Annotation, Project, State
from goldseed.seeders.base import Options, Target
from goldseed.seeders.qupath import QuPathSeeder
from tests.gold.qupath.samples import ANNOTATIONS, IMAGE, ITEM, PROJECT, SETTINGS

START = State((PROJECT,))


def seeder_in(work, root=None, shape=(8, 8, 3)):
    (work / ITEM.path).parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(
        work / ITEM.path, np.zeros(shape, np.uint8), metadata={"axes": "YXS" if shape[2] == 3 else "CYX"}
    )
    return QuPathSeeder(Target("t", work, work, Options(root=root)))


@pytest.fixture
def seeder(tmp_path):
    seeder = seeder_in(tmp_path / "work")
    seeder.push(START)
    return seeder


def index_of(seeder):
    return seeder.target.work / "input/project/project.qpproj"


def edit_index(seeder, change):
    index = json.loads(index_of(seeder).read_text())
    change(index)
    index_of(seeder).write_text(json.dumps(index))


def test_a_push_reads_back_equal_and_as_rehearsed(seeder):
    found = seeder.pull(START)
    assert seeder.differences(START, found) == []
    assert found.project().qupath == SETTINGS
    assert found.project().labels[0] == PROJECT.labels[0]
    assert found == seeder.rehearse(START, START) == store.decode(store.encode(found), State)


@pytest.mark.parametrize("field", ["type", "stains", "metadata", "tma", "workflow", "cells"])
def test_lost_settings_are_noticed(seeder, field):
    lossy = IMAGE.but(**{field: getattr(SETTINGS.image("no such"), field)})
    found = seeder.pull(START).changed(lambda one: one.but(qupath=SETTINGS.but(images={ITEM.name: lossy})))
    [difference] = seeder.differences(START, found)
    assert field in difference.lower()


def test_the_same_state_is_the_same_bytes(seeder):
    before = [path.read_bytes() for path in files_under(seeder.target.work)]
    seeder.push(START)
    assert [path.read_bytes() for path in files_under(seeder.target.work)] == before


def test_nothing_is_written_unless_all_is_sound(tmp_path):
    with pytest.raises(InputError, match="name of a class"):
        seeder_in(tmp_path).push(START.with_work({ITEM.name: [Shape.point(1, 1, "a:b")]}))
    assert files_under(tmp_path) == [tmp_path / ITEM.path]


def test_a_brightfield_type_is_refused_for_many_channels(tmp_path):
    with pytest.raises(InputError, match="5 channels"):
        seeder_in(tmp_path, shape=(5, 8, 8)).push(START)


def test_solving_replaces_the_annotations(seeder):
    solved = START.with_work(
        {ITEM.name: [Shape.point(1, 2, "Bud", id="not a uuid", attributes={"sure": True})]}
    )
    seeder.solve(START, solved)
    assert seeder.differences(solved, seeder.pull(START)) == []
    assert seeder.differences(START, seeder.pull(START))


def test_predictions_show_their_scores(seeder):
    guess = Annotation(ITEM.name, Shapes([Shape.box((0, 0, 4, 4), "Tumor", score=0.834)]), "model")
    state = State((Project("plain", items=(ITEM,), predictions=(guess,)),))
    [shape] = seeder.rehearse(state, state).project("plain").current()[ITEM.name]
    assert (shape.name, shape.score) == ("score 0.83", 0.834)


@pytest.mark.parametrize(
    ("root", "prefix"),
    [
        ("/home/me/my task", "file:///home/me/my%20task"),
        ("C:\\Users\\José\\task\\", "file:///C:/Users/Jos%C3%A9/task"),
        ("D:/task", "file:///D:/task"),
        ("\\\\server\\share\\task", "file://server/share/task"),
    ],
)
def test_root_names_the_place_on_another_machine(tmp_path, root, prefix):
    seeder = seeder_in(tmp_path, root)
    seeder.push(START)
    index = json.loads(index_of(seeder).read_text())
    assert index["uri"] == f"{prefix}/input/project/project.qpproj"
    assert (
        index["images"][0]["serverBuilder"]["uri"]
        == f"{prefix}/input/project/slides/a%20slide%20%C2%B5%231.svs"
    )
    assert str(tmp_path) not in str(seeder.access(START))
    assert seeder.differences(START, seeder.pull(START)) == []


@pytest.mark.parametrize("root", ["", "task", "~/task", "C:task"])
def test_root_must_be_absolute(tmp_path, root):
    with pytest.raises(InputError, match="not an absolute path"):
        seeder_in(tmp_path, root).connect()


def test_moving_the_folder_or_renaming_an_image_is_no_work(seeder, tmp_path):
    before = seeder.pull(START)
    edit_index(seeder, lambda index: index["images"][0].update(imageName="mine"))
    assert seeder_in(seeder.target.work.rename(tmp_path / "moved")).pull(START) == before


def test_a_duplicated_image_is_kept_apart(seeder):
    edit_index(seeder, lambda index: index["images"].append(index["images"][0] | {"entryID": 2}))
    counts = {name: len(shapes) for name, shapes in seeder.pull(START).project().current().items()}
    assert counts == {ITEM.name: len(ANNOTATIONS), f"{ITEM.name} (2)": 0}


def test_damaged_data_reads_as_qupath_would_open_it(seeder):
    data, before = index_of(seeder).parent / "data/1/data.qpdata", seeder.pull(START)
    backup = shutil.copyfile(data, data.with_name("data.qpdata.bkp"))
    data.write_bytes(data.read_bytes()[:500])
    with collect_warnings() as warnings:
        assert seeder.pull(START) == before
        backup.unlink()
        [damaged] = seeder.pull(START).project().annotations
    assert not damaged.shapes
    assert "data/1/data.qpdata" in damaged.fault
    assert ["backup" in warnings[0], "empty" in warnings[1]] == [True, True]


def test_a_damaged_project_is_left_out_with_a_warning(seeder):
    index_of(seeder).write_text("{")
    with collect_warnings() as warnings:
        assert seeder.pull(START) == State()
    assert "project.qpproj" in warnings[0]


def test_a_link_out_of_the_project_is_not_followed(seeder, tmp_path):
    (tmp_path / "private").write_text("the key")
    (index_of(seeder).parent / "scripts/peek.groovy").symlink_to(tmp_path / "private")
    with collect_warnings() as warnings:
        assert b"the key" not in store.encode(seeder.pull(START))
    assert "leads out" in warnings[0]


@pytest.mark.parametrize("version", ["v0.5.1", "v0.6.0", "v0.7.0"])
def test_a_project_that_the_solver_made_in_qupath_is_pulled(shared, seeder, version):
    shutil.copytree(shared / "platforms/qupath" / version / "project", seeder.target.work / "output/mine")
    with collect_warnings():
        mine = seeder.pull(START).project("mine")
    ki67, tma = mine.qupath.image("ki67"), mine.qupath.image("tma").tma
    assert (mine.owner, mine.items[0].path) == (SOLVER, "output/mine/slides/ihc.svs")
    assert mine.qupath.image("rois").metadata["block"] == "B1"
    assert (len(ki67.cells), len(ki67.nuclei), ki67.mpp) == (20, 20, 0.5)
    assert ki67.cells[0].attributes["Nucleus: Area"] == 48.5
    assert json.loads(ki67.workflow[-1].arguments)["thresholdPositive1"] == 0.25
    assert (tma.columns, tma.rows, tma.cores[1].case_id) == (4, 3, "P2")
    assert sorted(mine.qupath.object_classifiers) == ["CD8", "composite"]
