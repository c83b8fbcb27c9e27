import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from goldseed import workflows
from goldseed.fixtures import cache_keys, lock
from goldseed.fixtures.catalogue import built_in_ids
from goldseed.gold import formats
from goldseed.gold.files import file_digest, files_under
from goldseed.synth.scenes.pictures import Picture
from goldseed.workflows.flaw_editing import FlawEditor
from tests.cli.conftest import mine, seed

__all__ = ["mine", "seed"]

ROOT = Path(__file__).parents[2]
SECRET = "correct horse battery staple"


def contents(folder):
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files_under(Path(folder))}


def drift_of(seed, status=1):
    return seed.json("build --task mine --check", status=status)[0]["drift"]


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.fixture
def locked(seed, mine):
    assert drift_of(seed) == ["it had no entry in the lock"]
    assert seed.json("build --task mine --update")[0]["revision"] == 1
    return mine


def test_a_check_fails_on_a_task_that_was_never_locked_and_does_not_call_it_drift(seed, mine):
    said = seed("build --task mine --check", status=1).output
    assert "mine: NOT LOCKED yet. Run `seed build --task mine --update`" in said
    assert "drift" not in said.lower()


def test_after_a_check_the_preview_and_the_editor_show_what_a_solver_would_get(seed, mine):
    def shown():
        return workflows.preview("mine").read_text(), FlawEditor.open("mine").flaws

    before = shown()
    seed("build --task mine --update")
    assert shown() == before


def test_a_user_with_no_home_folder_is_told_how_else_to_give_a_seed(seed, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("file").absolute()))
    assert "set GOLDSEED_SEED" in seed("build --task qa-T02", status=2).stderr


def test_the_shipped_lock_holds_exactly_the_built_in_tasks():
    assert sorted(lock.read(lock.SHIPPED)) == sorted(built_in_ids())


def test_a_lock_holds_until_something_changes(seed, locked):
    before = Path("tasks/fixtures.lock").read_bytes()
    shutil.rmtree("out")
    assert drift_of(seed, 0) == []
    assert seed.json("build --task mine --update")[0]["revision"] == 1
    assert Path("tasks/fixtures.lock").read_bytes() == before


def test_a_build_is_the_same_bytes_before_and_after_it_was_locked(seed, locked):
    seed("build --task mine --check --out later")
    assert contents("later") == contents("out")


def test_drift_is_named_and_an_update_raises_the_revision_of_grades(seed, locked):
    edit("tasks/mine/task.toml", "flawed_iou = 0.5", "flawed_iou = 0.4")
    drift = drift_of(seed)
    assert {"start state changed", "flaws changed", "check 'flaws mended' changed"} <= set(drift)
    assert not [line for line in drift if line.startswith(("gold", "public"))]
    assert "mine: DRIFTED" in seed("build --task mine --check", status=1).stdout
    seed("asap --task mine")
    assert seed.json("grade --task mine", status=1)["revision"] == 1
    seed("build --task mine --update")
    assert drift_of(seed, 0) == []
    assert seed.json("grade --task mine", status=1)["revision"] == 2


def test_a_hundredth_of_a_pixel_in_the_gold_is_drift(seed, locked):
    gold = formats.read(Path("tasks/mine/gold"))
    formats.write(gold.mapped(lambda shapes: shapes.shifted(0.01, 0)), Path("tasks/mine/gold"), "geojson")
    assert "gold changed" in drift_of(seed)


def test_an_image_may_shift_a_little_but_not_change(seed, locked):
    path = Path("data/images/field 0.jpg")
    pixels = np.array(Image.open(path))
    Image.fromarray(pixels).save(path, quality=92)
    seed("build --task mine --accept-images")
    assert drift_of(seed, 0) == []
    pixels[:60, :60] = 0
    Image.fromarray(pixels).save(path, quality=92)
    seed("build --task mine --accept-images")
    assert drift_of(seed) == ["public/input/field 0.jpg changed"]


def test_a_task_that_is_gone_is_drift_until_an_update(seed, locked, monkeypatch):
    monkeypatch.setattr("goldseed.fixtures.catalogue.built_in_ids", list)
    shutil.rmtree("tasks/mine")
    assert "the task is gone" in seed("build --all --check", status=1).stdout
    seed("build --all --update")
    assert lock.read(Path("tasks/fixtures.lock")) == {}


def test_an_installed_lock_is_never_written(seed, tmp_path, monkeypatch):
    shipped = tmp_path / "site/goldseed/fixtures/fixtures.lock"
    shipped.parent.mkdir(parents=True)
    entries = {"qa-T04": {"revision": 4, "parts": {"gold": "other"}}}
    shipped.write_text(json.dumps({"format": "goldseed.lock", "version": 1, "content": entries}))
    monkeypatch.setattr(lock, "SHIPPED", shipped)
    assert seed.json("build --task qa-T04 --update")[0]["revision"] == 5
    assert lock.read(shipped)["qa-T04"].revision == 4
    seed("build --task qa-T04 --check")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--check --seed 3", "usual seed"),
        ("--update --variants 2", "no variants"),
        ("--shard 3/2", "like 2/4"),
        ("--shard 0/2", "counting from 1"),
        ("--instance ../up", "cannot name an instance"),
        ("--scheduler nonsense://here", "no scheduler's address"),
    ],
)
def test_options_that_cannot_work(seed, mine, line, words):
    assert words in seed(f"build --task mine {line}", status=2).stderr


def test_a_lock_with_a_merge_conflict_is_named(seed, locked):
    edit("tasks/fixtures.lock", '"revision": 1', '<<<<<<< HEAD\n"revision": 1')
    assert "fixtures.lock: not a whole" in seed("build --task mine --check", status=2).stderr


@pytest.mark.parametrize("lost", ["public/input/field 0.jpg", "private/key.json"])
def test_a_lost_file_is_built_again(seed, mine, lost):
    seed("build --task mine")
    (mine / lost).unlink()
    assert seed.json("build --task mine")[0]["built"] and (mine / lost).exists()


def test_shards_share_out_every_build_once(seed, mine):
    shards = [seed.json(f"build -t mine -t qa-T04 -j 1 --variants 2 --shard {one}/3") for one in (1, 2, 3)]
    folders = [
        Path(one["public"]).parent.relative_to(Path("out").absolute()) for own in shards for one in own
    ]
    assert sorted(map(str, folders)) == [f"variant-{k}/{task}" for k in (1, 2) for task in ("mine", "qa-T04")]
    assert all(shards)


def test_a_variant_is_the_build_of_a_later_seed(seed):
    seed("build --task qa-T04 --seed 10 --variants 2 -j 1")
    seed("build --task qa-T04 --seed 12")
    assert contents("out/variant-2/qa-T04") == contents("out/qa-T04") != contents("out/variant-1/qa-T04")


def test_a_secret_seed_makes_another_exercise_and_shows_nowhere(seed, mine, monkeypatch):
    seed("asap --task mine")
    usual = contents(mine / "work")
    monkeypatch.setenv("GOLDSEED_SEED", SECRET)
    said = seed("asap --task mine").output + seed("build --task mine --json").output
    number = json.loads((mine / "private/manifest.json").read_text())["content"]["seed"]
    assert number > 2**40 and contents(mine / "work") != usual
    files = [path for part in ("public", "work") for path in (mine / part).rglob("*") if path.is_file()]
    seen = b"".join([said.encode(), *(bytes(path) + path.read_bytes() for path in files)])
    assert not [one for one in (SECRET, str(number), f"{number:x}") if one.encode() in seen]
    monkeypatch.delenv("GOLDSEED_SEED")
    assert seed.json("asap --task mine")["changes"] == 0


def test_a_weak_or_empty_secret_seed(seed, monkeypatch):
    monkeypatch.setenv("GOLDSEED_SEED", "7")
    assert "short enough to guess" in seed("build --task qa-T04").stderr
    assert not seed.json("build --task qa-T04 --seed 7")[0]["built"]
    monkeypatch.setenv("GOLDSEED_SEED", "")
    assert "set but empty" in seed("build --task qa-T04", status=2).stderr


def test_a_change_to_recipes_renders_nothing_again(tmp_path, monkeypatch):
    folders = workflows.Folders(tmp_path, tmp_path)
    before = contents(workflows.build("img-T02", folders).public)
    monkeypatch.setattr(cache_keys, "stamp", lambda task, context: "as after an edit")
    monkeypatch.setattr(Picture, "save", lambda *_: pytest.fail("it was rendered again"))
    for one in (folders, folders.but(instance="second")):
        again = workflows.build("img-T02", one)
        assert again.built and contents(again.public) == before


def test_a_tasks_stamp_takes_in_the_tasks_that_it_imports(monkeypatch):
    from goldseed.fixtures.catalogue import built_in

    read = []
    monkeypatch.setattr(cache_keys, "_joint", lambda paths: read.extend(path.stem for path in paths))
    cache_keys._own_code(built_in("qa-T11"))
    assert read == ["t05", "t11"]


def test_builds_are_the_same_bytes_whatever_the_folder_jobs_and_hash_seed(tmp_path):
    for jobs in "12":
        (tmp_path / jobs).mkdir()
        command = f"-m goldseed.cli build -t qa-T04 -t qa-T09 -t img-T02 --jobs {jobs}".split()
        environment = os.environ | {"PYTHONHASHSEED": jobs}
        subprocess.run([sys.executable, *command], cwd=tmp_path / jobs, env=environment, check=True)
    assert contents(tmp_path / "1") == contents(tmp_path / "2") != {}


def test_one_broken_task_stops_no_other_worker(seed, mine):
    Path("data/images/field 0.jpg").unlink()
    broken, sound = seed.json("build -t mine -t qa-T04 --jobs 2", status=2)
    assert "images" in broken["error"] and sound["built"]
