"""Grading a saved capture writes nothing, and renders only what a check reads."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from goldseed import workflows
from goldseed.fixtures import catalogue
from goldseed.fixtures.build import build
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.unbuilt import Unbuilt
from goldseed.gold.files import files_under
from goldseed.gold.images import open_image
from goldseed.gold.source import silent
from goldseed.synth.scenes.pictures import Picture
from tests.cli.conftest import mine, seed

__all__ = ["mine", "seed"]


def graded_and_saved(seed, task, platform):
    seed(f"{platform} --task {task} --state solved")
    grade = seed.json(f"grade --task {task}")
    shutil.copyfile(grade["capture"], "saved.json")
    return grade | {"capture": "saved.json"}


def test_with_no_build_the_grade_is_the_same_and_nothing_is_rendered_or_written(seed, monkeypatch):
    grade = graded_and_saved(seed, "img-T03", "labelme")
    monkeypatch.setattr(Picture, "save", lambda *_: pytest.fail("a picture was rendered"))
    assert seed.json("grade --from saved.json --out elsewhere") == grade
    assert not Path("elsewhere").exists()


def test_a_report_makes_the_build_that_it_shows(seed, mine):
    graded_and_saved(seed, "mine", "asap")
    seed("grade --from saved.json --out elsewhere --report page.html")
    assert "<img" in Path("page.html").read_text() or "<svg" in Path("page.html").read_text()


def test_with_no_build_work_on_another_seed_is_refused(seed, mine):
    seed("build --task mine --seed 5")
    graded_and_saved(seed, "mine", "asap")
    assert "another build" in seed("grade --from saved.json --out elsewhere", status=3).stderr


def test_a_build_in_a_folder_that_cannot_be_written_is_not_locked(seed, mine, monkeypatch):
    grade = graded_and_saved(seed, "mine", "asap")
    # The superuser may write anywhere, so the system's answer is given here.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    monkeypatch.setattr(workflows.Folders, "locked", lambda *_: pytest.fail("a lock was written"))
    before = {path: path.stat().st_mtime_ns for path in files_under(mine)}
    assert seed.json("grade --from saved.json") == grade
    assert {path: path.stat().st_mtime_ns for path in files_under(mine)} == before


def test_an_image_that_a_check_reads_is_as_it_would_be_built(tmp_path):
    task, folders = catalogue.built_in("img-T03"), workflows.Folders(tmp_path / "tasks", tmp_path / "out")
    built = build(task, context_for(task), folders)
    item = built.start.project().items[0]
    with closing(Unbuilt(task, context_for(task), folders, silent)) as unbuilt:
        assert unbuilt.id == built.id
        assert np.array_equal(
            unbuilt.image(item.name).overview(), open_image(built.public / item.path).overview()
        )


def test_a_solvers_own_files_are_not_called_a_damaged_capture(seed, mine):
    Path("answer.json").write_text('{"images": []}')
    for given in ("answer.json", "--task mine answer.json", "--task mine data"):
        refusal = seed(f"grade {given}", status=2).stderr
        assert "their folder as --work" in refusal and "delete" not in refusal


def test_grades_of_several_captures_say_which_is_which(seed, mine):
    grade = graded_and_saved(seed, "mine", "asap")
    shutil.copyfile(grade["capture"], "again.json")
    said = seed("grade saved.json again.json").stdout
    assert "saved.json)" in said and "again.json)" in said


def test_folders_that_only_their_owner_may_read_are_not_passed_over_in_silence(seed, mine, monkeypatch):
    graded_and_saved(seed, "mine", "asap")
    # The superuser may read anything, so the system's answer is given here.
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).name not in ("mine", "private"))
    assert "you may not read tasks/mine" in seed("list").stderr
    for command in ("status", "grade --from out"):
        assert "you may not read out/mine/private" in seed(command).stderr
