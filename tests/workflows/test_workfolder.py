import os

import pytest

from goldseed.gold.errors import collect_warnings
from goldseed.seeders.base import Access
from goldseed.workflows import workfolder
from goldseed.workflows.workfolder import WorkFolder


@pytest.fixture
def work(tmp_path):
    (tmp_path / "public/output").mkdir(parents=True)
    work = WorkFolder(tmp_path / "work", "a-task")
    work.lay(tmp_path / "public")
    work.seal("start", Access())
    (work.path / "output/answer.txt").write_text("7")
    return work


def outputs(work):
    with collect_warnings() as warnings:
        return work.outputs(), " ".join(warnings)


def test_the_folder_that_the_instruction_saves_into_is_there(tmp_path):
    (tmp_path / "public").mkdir()
    (tmp_path / "public/instruction.md").write_text("Save it as `out/export.zip`.")
    work = WorkFolder(tmp_path / "work", "a-task")
    work.lay(tmp_path / "public")
    work.seal("start", Access())
    assert [path.name for path in work.path.iterdir() if path.is_dir()] == ["out"]
    assert work.touched() == []


def test_only_plain_files_inside_the_folder_are_read(work, tmp_path):
    (tmp_path / "public/key").write_text("private")
    links = {
        "out": "../public",
        "output/key": "../../public/key",
        "output/loop": "loop",
        "output/same": "answer.txt",
    }
    for name, target in links.items():
        (work.path / name).symlink_to(target)
    os.mkfifo(work.path / "output/pipe")
    files, warnings = outputs(work)
    assert files == {"output/answer.txt": b"7", "output/same": b"7"}
    assert all(name in warnings for name in ("out/key", "output/key", "loop", "pipe"))
    assert "output/pipe" in work.touched()


@pytest.mark.parametrize("limit", ["MOST_OUTPUT_BYTES", "MOST_OUTPUT_FILES"])
def test_strays_over_a_limit_do_not_crowd_out_the_answer(work, monkeypatch, limit):
    monkeypatch.setattr(workfolder, limit, 2 if limit.endswith("BYTES") else 1)
    (work.path / "output/a.log").write_text("..")
    files, warnings = outputs(work)
    assert files == {"output/answer.txt": b"7"}
    assert "a.log" in warnings


def test_a_name_that_is_not_utf_8_is_spelled_out(work):
    (work.path / "output" / os.fsdecode(b"caf\xe9")).write_text("1")
    assert "output/caf\\xe9" in outputs(work)[0]


def test_a_pipe_in_place_of_the_listing_is_not_waited_on(work):
    (work.path / ".goldseed").unlink()
    os.mkfifo(work.path / ".goldseed")
    assert not work.ours
