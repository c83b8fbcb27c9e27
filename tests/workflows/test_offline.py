"""With no server, an exercise is handed out whole, or is refused."""

import shutil
from pathlib import Path

import pytest

from goldseed.fixtures.build import Build
from goldseed.gold.formats.cvat.backup import write_backup
from goldseed.gold.formats.cvat.fit_to_platform import hosted
from goldseed.seeders.base import Target
from goldseed.seeders.cvat import CvatSeeder
from goldseed.workflows import Folders
from tests.cli.conftest import seed
from tests.fixtures.tasks.qa.cvat_rig import quickly
from tests.material import write_material

__all__ = ["quickly", "seed"]


@pytest.fixture(autouse=True)
def no_server(quickly, monkeypatch):
    monkeypatch.delenv("CVAT_URL", raising=False)


@pytest.mark.parametrize(("task", "lost"), [("img-T06", "issues"), ("qa-T13", "organisations")])
def test_a_task_that_a_backup_cannot_carry_is_refused(seed, tmp_path, task, lost):
    refusal = seed(f"cvat --task {task}", status=3).stderr
    assert f"needs a server, since a backup cannot carry its {lost}" in refusal
    assert not (tmp_path / "out" / task / "work").exists()


def test_a_short_name_means_the_task_that_was_pushed(seed):
    archive = seed.json("cvat --task T12")["archive"]
    graded = seed.json("grade --task T12 --from", archive, status=1)
    assert (graded["task"], graded["score"]) == ("qa-T12", 0)
    assert "--from BACKUP" in seed("grade --task T12", status=3).stderr
    assert "qa-T12" in seed("clean --task T12").stdout


def test_a_task_graded_by_its_export_is_graded_from_it(seed, tmp_path):
    pushed = seed.json("cvat --task img-T01")
    assert "save out/export.zip in this folder. Then run `seed grade --task img-T01`" in pushed["notes"][-1]
    built = Build.find("img-T01", Folders())
    solved = CvatSeeder(Target("img-T01", built.public, tmp_path)).rehearse(built.start, built.solved())
    download = tmp_path / "job_7_annotations.zip"
    download.write_bytes(solved.files["out/export.zip"])

    assert seed.json("grade --task img-T01", status=1)["score"] == 0
    assert seed.json("grade --task img-T01 --report r.html --from", download)["score"] == 1
    shutil.copy(download, tmp_path / "out/img-T01/work/out/export.zip")
    assert seed.json("grade --task img-T01")["score"] == 1
    assert seed.json("grade --task img-T01 --from", pushed["archive"])["score"] == 1


def test_the_backup_of_another_task_is_not_taken_for_a_solvers_work(seed, tmp_path):
    write_material(tmp_path / "data", images=2)
    archives = {}
    for task, image in (("first", 0), ("twin", 0), ("other", 1)):
        new = f"new {task} --kind draw --platform cvat --gold data/gold --images"
        seed(new, f"data/images/field {image}.jpg")
        archives[task] = seed.json(f"cvat --task {task} --unproven")["archive"]

    assert "Grade it with --task twin" in seed("grade --task first --from", archives["twin"], status=2).stderr
    for task in archives:  # as goldseed 0.1 wrote them
        built = Build.find(task, Folders())
        write_backup(hosted(built.start.project()), built.public, Path(archives[task]))
    assert "none of the images" in seed("grade --task first --from", archives["other"], status=2).stderr
    assert "'twin', not 'first'" in seed("grade --task first --from", archives["twin"], status=1).stderr
    assert "warning" not in seed("grade --task first --from", archives["first"], status=1).stderr


def test_a_backup_is_graded_by_the_build_that_it_came_from(seed, tmp_path):
    write_material(tmp_path / "data", images=2)
    seed("new cells --kind fix --platform cvat --gold data/gold --images data/images")
    earlier = tmp_path / "earlier.zip"
    shutil.copy(seed.json("cvat --task cells --unproven --seed 1 --state solved")["archive"], earlier)
    anas = seed.json("cvat --task cells --unproven --seed 2 --instance ana")["archive"]
    seed("cvat --task cells --unproven --seed 2")

    graded = seed.json("grade --task cells --from", earlier)
    assert (graded["score"], graded["caveats"]) == (1, ["solved", "unproven"])
    assert "--instance ana" in seed("grade --task cells --from", anas, status=2).stderr
    assert "another build" in seed("grade --task cells --out elsewhere --from", earlier, status=3).stderr
