"""With default settings, no answer is public and no unproven exercise is handed out."""

import csv
import json
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from goldseed import workflows
from goldseed.gold import Gold, Item, Shape, formats
from goldseed.seeders.desktop import AsapSeeder
from tests.material import blob, write_material

GIVEN = "work/input/field 0.xml"


def manifest(task="mine", out="out"):
    return json.loads(Path(out, task, "private/manifest.json").read_text())["content"]


@pytest.fixture
def user(tmp_path, monkeypatch):
    """Switches to a user's configuration folder, which is empty at first."""

    def become(name):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / name))
        return tmp_path / name / "goldseed/seed"

    return become


def test_each_user_has_a_private_seed_that_a_team_can_share(seed, user, monkeypatch):
    def start(out):
        seed(f"build --task qa-T04 --out {out}")
        return Path(out, "qa-T04/private/start.json").read_bytes()

    file = user("ana")
    first = start("a")
    assert manifest("qa-T04", "a")["seed"] > 2**40
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert start("again") == first
    user("ben")
    assert start("b") != first
    monkeypatch.setenv("GOLDSEED_SEED", file.read_text())
    assert start("team") == first


@pytest.mark.parametrize("line", ["asap", "asap --instance b", "export --to harbor", "prove --live"])
def test_what_reaches_a_solver_does_not_inherit_the_locks_seed(seed, mine, user, line):
    user("ana")
    seed("build --task mine --update")
    assert manifest()["seed"] == 0
    seed(f"{line} --task mine", status=(0, 1) if "prove" in line else 0)
    assert manifest("mine@b" if "instance" in line else "mine")["seed"] > 2**40


def test_a_lock_is_checked_whatever_the_private_seed(seed, mine, monkeypatch):
    seed("build --task mine --update")
    monkeypatch.setenv("GOLDSEED_SEED", "correct horse battery staple")
    assert seed.json("build --task mine --check")[0]["drift"] == []


def test_variants_follow_the_private_seed(seed, mine, user):
    user("ana")
    seed("build --task mine")
    seed("build --task mine --variants 1")
    assert manifest(out="out/variant-1")["seed"] == manifest()["seed"] + 1 > 2**40


def test_a_known_seed_tells_nothing_of_a_task_without_its_gold(seed, tmp_path, monkeypatch):
    """Somebody who makes a task of the same name on gold of their own learns none of its ids."""
    ids = []
    for number in (0, 1):
        write_material(tmp_path / str(number), images=1, seed=number)
        monkeypatch.chdir(tmp_path / str(number))
        seed("new queue --kind triage --platform files --images images --gold gold")
        seed("files --task queue --seed 0")
        ids.append({shape.id for shape in formats.read("out/queue/work/input/field 0.geojson").all_shapes()})
    assert ids[0] and ids[1] and not ids[0] & ids[1]


def test_gold_keys_and_exports_are_closed_to_others(seed, mine):
    def closed(path):
        return not Path(path).stat().st_mode & 0o077

    assert closed("tasks/mine/gold")
    Path("tasks/mine/gold").chmod(0o755)  # as after a clone
    seed("preview --task mine")
    assert closed("tasks/mine/gold") and closed(mine / "private")
    seed("export --to harbor --task mine")
    assert closed("exports/harbor")


@pytest.mark.parametrize(("option", "caveat"), [("--state solved", "solved"), ("--unproven", "unproven")])
def test_a_grade_that_is_no_real_score_says_so_everywhere(seed, mine, option, caveat):
    seed(f"asap --task mine {option}")
    shutil.rmtree(mine / "private/receipts")
    said = seed("grade --task mine --csv grades.csv --report page.html", status=(0, 1)).stdout
    assert f"pushed {caveat}" in said.splitlines()[0]
    assert option in Path("page.html").read_text()
    (row,) = csv.DictReader(Path("grades.csv").read_text().splitlines())
    assert row["caveats"] == caveat
    seed("asap --task mine")
    assert seed.json("grade --task mine", status=1)["caveats"] == []
    assert seed.json("grade --from", row["capture"], status=(0, 1))["caveats"] == [caveat]


def test_a_build_is_proven_once_for_all_its_instances(seed, mine, monkeypatch):
    proofs = []
    monkeypatch.setattr(
        "goldseed.workflows.handout.proof_failures", lambda *inputs: proofs.append(inputs) or ()
    )
    seed("asap --task mine")
    for line in ("asap --reset", "asap --instance b", "export --to harbor"):
        seed(f"{line} --task mine")
    assert len(proofs) == 1
    seed("asap --task mine --seed 4")
    assert len(proofs) == 2


def test_an_unlucky_seed_is_drawn_again_repeatably(seed, mine, monkeypatch):
    seed("asap --task mine --out lucky")
    failing = {0: ("bad luck",), 1: ("bad luck",)}
    monkeypatch.setattr(
        "goldseed.workflows.handout.proof_failures", lambda task, context, *_: failing.get(context.draw, ())
    )
    for out in ("out", "again"):
        seed(f"asap --task mine --out {out}")
    lucky, redrawn, again = (Path(out, "mine", GIVEN).read_bytes() for out in ("lucky", "out", "again"))
    assert lucky != redrawn == again
    assert not seed.json("build --task mine")[0]["built"]
    assert seed.json("asap --task mine")["changes"] == 0


def test_a_task_that_fails_its_proof_is_refused_with_the_cause(seed, mine, monkeypatch):
    failure = "lazy: one class for all: expected fail, got pass with 0.00."
    monkeypatch.setattr("goldseed.workflows.handout.proof_failures", lambda *_: (failure,))
    for line in ("asap", "export --to harbor"):
        said = seed(f"{line} --task mine", status=1).stderr
        assert failure in said and "tasks/mine/task.toml" in said and "--unproven" in said
    assert not (mine / "work").exists() and not Path("exports").exists()
    seed("export --to harbor --task mine --unproven")
    assert all("unproven" in kit.read_text() for kit in Path("exports").rglob("kit.json"))
    assert list(Path("exports").rglob("kit.json"))


def write_grid(count, radius, label_of):
    """One picture with generated blobs in rows."""
    rng, across, step = np.random.default_rng(0), int(count**0.5) + 1, 4 * radius
    shapes = []
    for index in range(count):
        row, column = divmod(index, across)
        outline = blob(rng, step * (column + 1), step * (row + 1), radius * rng.uniform(0.8, 1.2))
        shapes.append(Shape.polygon(outline, label_of(index)))
    side = step * (across + 2)
    Image.new("RGB", (side, side), "pink").save("grid.png")
    formats.write(Gold.of([(Item("grid.png", side, side), shapes)]), "grid.geojson", "geojson")


def test_one_class_for_all_never_passes_a_task_that_was_pushed(seed, monkeypatch, proof_before_push):
    monkeypatch.setattr("goldseed.workflows.handout.proof_failures", proof_before_push)
    write_grid(84, 12, lambda index: "rare" if index in (5, 50) else "common")
    made = seed("new t --kind classify --platform files --images grid.png --gold grid.geojson", status=(0, 2))
    if made.exit_code or seed("files --task t", status=(0, 1)).exit_code:
        assert not Path("out/t/work").exists()
        return
    given = formats.read("out/t/work/input/grid.geojson")
    lazy = given.mapped(lambda shapes: shapes.but(label="common"))
    formats.write(Gold.of(lazy.sheets()), "out/t/work/output/grid.geojson", "geojson")
    assert seed.json("grade --task t", status=1)["outcome"] == "fail"


def test_flawed_outlines_of_small_nuclei_read_back_from_asap(seed):
    write_grid(400, 4, lambda index: "nucleus")
    seed("new t --kind fix --platform asap --images grid.png --gold grid.geojson")
    assert seed.json("asap --task t")["pushed"]


def test_a_shape_that_would_not_read_back_fails_the_offline_proof(seed, mine, monkeypatch):
    real = AsapSeeder._file

    def lossy(self, project, item, shapes, pattern):
        return real(self, project, item, shapes.shifted(0.1, 0), pattern)

    monkeypatch.setattr(AsapSeeder, "_file", lossy)
    failed = [trial.name for trial in workflows.prove("mine", audit=False).trials if not trial.ok]
    assert "read back: start" in failed


def test_swapped_images_are_refused_until_they_are_accepted(seed, tmp_path):
    images, _ = write_material(tmp_path / "data")
    seed("new t --kind draw --platform labelme --images data/images --gold data/gold")
    seed("build --task t")
    first, second = sorted(images.iterdir())
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])
    for line in ("build", "labelme", "labelme --unproven", "export --to harbor"):
        assert "field 0.jpg, field 1.jpg" in seed(f"{line} --task t", status=2).stderr
    first.write_bytes(contents[0])
    second.write_bytes(contents[1] + b"\0")
    seed("build --task t --accept-images")
    seed("labelme --task t")
    second.write_bytes(contents[0])
    seed("labelme --task t", status=2)


def test_images_that_were_swapped_before_the_task_was_made_are_refused_too(seed, tmp_path):
    images, _ = write_material(tmp_path / "data")
    seed("new t --kind draw --platform labelme --images data/images --gold data/gold")
    shutil.copyfile(images / "field 0.jpg", images / "field 1.jpg")
    seed("new u --kind draw --platform labelme --images data/images --gold tasks/t/gold")
    assert "field 1.jpg" in seed("labelme --task u", status=2).stderr


def test_an_image_that_came_after_the_gold_is_not_handed_out_as_empty(seed, mine):
    shutil.copyfile("data/images/field 0.jpg", "data/images/later.jpg")
    assert "no file for later.jpg" in seed("asap --task mine", status=2).stderr
    seed("build --task mine --accept-images")
    seed("asap --task mine")
