"""Bad days: a full disk, an interrupt, a kill, and two writers at once."""

import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from goldseed.gold import Gold, InputError, Item, Shape, formats, staging
from goldseed.gold.files import atomic_folder, atomic_path, files_under, inside, write_atomic

STALLED_WRITER = """
import sys, pathlib
from goldseed.gold.files import atomic_folder
with atomic_folder(pathlib.Path(sys.argv[1])) as partial:
    (partial / "a").write_text("half")
    print(flush=True)
    input()
"""


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def fill(path, text, **options):
    with atomic_folder(path, **options) as partial:
        for name in "ab":
            (partial / name).write_text(text)


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_running_out_of_room_changes_none_of_a_folders_files(tmp_path):
    def gold(label, count):
        return Gold.of([(Item(name), [Shape.point(1, 1, label)] * n) for name, n in (("a", 1), ("b", count))])

    formats.write(gold("old", 1), tmp_path, "geojson")
    before = contents(tmp_path)
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(InputError, match="free space") as caught, room_for(4000):
            formats.write(gold("new", 100), folder, "geojson")
        assert caught.value.path == folder / "b.geojson"
    assert contents(tmp_path) == before


def test_a_live_writers_files_stay_and_a_killed_ones_are_swept(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/a").write_text("precious")
    (tmp_path / ".partial-notes").write_text("the user's")
    command = [sys.executable, "-c", STALLED_WRITER, tmp_path / "gold"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_atomic(tmp_path / "other", "1")
        assert "half" in contents(tmp_path).values()
        writer.kill()
    write_atomic(tmp_path / "other", "2")
    assert contents(tmp_path) == {"gold/a": "precious", "other": "2", ".partial-notes": "the user's"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two folders in one step")
def test_a_folder_that_two_writers_replace_is_never_missing_or_mixed(tmp_path):
    fill(tmp_path / "gold", "0")
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(fill, tmp_path / "gold", str(number)) for number in range(100)]
        while not jobs[-1].done():
            assert (tmp_path / "gold").is_dir()
    assert [job.exception() for job in jobs] == [None] * 100
    found = contents(tmp_path)
    assert found == dict.fromkeys(["gold/a", "gold/b"], found["gold/a"])


def test_an_interrupt_between_two_renames_puts_the_old_folder_back(tmp_path, monkeypatch):
    def rename(self, target):
        self.replace(target)
        if self.name == "gold":
            raise KeyboardInterrupt

    monkeypatch.setattr(staging, "_exchanged", lambda one, other: False)
    for text in ("older", "old"):
        fill(tmp_path / "gold", text)
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / "gold", "new")
    assert contents(tmp_path) == {"gold/a": "old", "gold/b": "old"}


def test_a_new_folder_never_replaces_one_that_was_made_meanwhile(tmp_path):
    with pytest.raises(InputError, match="cannot write"), atomic_folder(tmp_path / "task", replace=False):
        fill(tmp_path / "task", "theirs")
    assert contents(tmp_path) == {"task/a": "theirs", "task/b": "theirs"}


def test_the_longest_name_can_be_written_and_a_private_file_is_its_owners(tmp_path):
    write_atomic(path := tmp_path / ("n" * 255), "secret", private=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("secret", 0o600)


def test_links_that_loop_are_listed_and_not_followed(tmp_path):
    (tmp_path / "self").symlink_to("self")
    (tmp_path / "up").symlink_to(tmp_path)
    assert files_under(tmp_path) == [inside(tmp_path, "self")]


@pytest.mark.parametrize("atomic", [atomic_path, atomic_folder])
def test_an_interrupted_write_leaves_what_was_there(tmp_path, atomic):
    (tmp_path / "gold").write_text("precious")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "gold") as partial:
        (partial / "file" if partial.is_dir() else partial).write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("gold", "precious")]


def test_no_path_leads_out_of_a_folder(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/link").symlink_to(tmp_path)
    for place in ("../key", "link/key", "/key"):
        with pytest.raises(InputError, match="leads out"):
            inside(tmp_path / "work", place)
