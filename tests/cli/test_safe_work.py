"""With default settings, work is graded by its own key, and none is lost or failed for no stated reason."""

import json
import os
import shutil
from pathlib import Path

import pytest

from goldseed import workflows
from goldseed.fixtures.build import Build
from goldseed.gold import formats
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.workfolder import WorkFolder
from tests.material import write_material

ANSWER = Path("out/t/work/output/field 0.json")


@pytest.fixture
def drawn(seed, tmp_path):
    """Pushes the task `t`, of kind draw, and saves the gold as a solver's answer. Returns that file."""

    def push(platform="labelme", options="", work="out/t/work"):
        write_material(tmp_path / "data", images=1)
        seed(f"new t --kind draw --platform {platform} --images data/images --gold data/gold")
        seed(f"{platform} --task t {options}")
        format, ending = {"labelme": ("labelme", "json"), "files": ("geojson", "geojson")}[platform]
        answer = Path(work, f"output/field 0.{ending}")
        formats.write(formats.read("data/gold"), answer, format)
        return answer

    return push


@pytest.fixture
def review(seed, tmp_path):
    """The task `mine`, of kind review, whose solution is right for one seed alone."""
    write_material(tmp_path / "data", images=1)
    seed("new mine --kind review --platform asap --images data/images --gold data/gold")
    return tmp_path / "out/mine"


def score(seed, line="--task t"):
    return seed.json(f"grade {line}", status=(0, 1))["score"]


def delete_some_gold():
    gold = formats.read("tasks/t/gold")
    formats.write(gold.mapped(lambda shapes: list(shapes)[3:]), "tasks/t/gold", "geojson")


def test_a_key_that_was_pushed_never_changes(seed, drawn):
    drawn()
    capture = seed.json("grade --task t")["capture"]
    delete_some_gold()
    seed("build --task t")
    assert score(seed) == score(seed, f"--from {capture}") == 1
    assert "--reset" in seed("labelme --task t", status=1).stderr
    seed("labelme --task t --reset")
    assert score(seed, f"--from {capture}") == 1


def test_work_is_graded_and_shown_on_the_images_that_it_was_given(seed, drawn, monkeypatch):
    drawn()
    image = Path("data/images/field 0.jpg")
    given = image.read_bytes()
    image.write_bytes(given + b"\0")
    seed("build --task t --accept-images")
    real, seen = workflows.scoring.score, []
    monkeypatch.setattr(workflows.scoring, "score", lambda *inputs: seen.append(inputs[2]) or real(*inputs))
    seed("grade --task t --report page.html")
    assert (seen[0] / "input/field 0.jpg").read_bytes() == given
    assert "data:image" in Path("page.html").read_text()


def test_a_seeder_that_acts_in_mid_task_sees_the_build_that_was_pushed(seed, mine):
    seed("asap --task mine --seed 7")
    pushed = Build.find("mine", workflows.Folders()).start
    seed("build --task mine --update")
    place = Deployment.as_pushed("mine", "asap", workflows.Folders(), workflows.Options())
    assert place.seeder.target.start() == pushed != Build.find("mine", workflows.Folders()).start


def lose_hidden_files(work):
    for path in work.glob(".*"):
        path.unlink()


@pytest.mark.parametrize("lost", ["", "private/receipts", "work/access.md"])
def test_work_that_comes_back_without_hidden_files_has_its_own_key(seed, review, lost):
    seed("asap --task mine --seed 7 --state solved")
    lose_hidden_files(review / "work")
    if lost:
        (review / lost).rename("lost")
    seed("build --task mine")
    assert score(seed, "--task mine") == 1


def test_work_that_is_copied_over_a_later_push_has_its_own_key(seed, review):
    seed("asap --task mine --seed 7 --state solved")
    lose_hidden_files(shutil.copytree(review / "work", Path("away")))
    seed("asap --task mine --seed 8")
    shutil.copytree("away", review / "work", dirs_exist_ok=True)
    assert score(seed, "--task mine") == 1


def test_a_folder_without_hidden_files_is_still_guarded_and_can_be_reset(seed, drawn):
    drawn()
    lose_hidden_files(Path("out/t/work"))
    assert "--reset" in seed("labelme --task t", status=1).stderr
    seed("labelme --task t --reset")
    assert [path.name for path in Path("out/t/private/kept").rglob("*.json")] == [ANSWER.name]


@pytest.mark.parametrize("work", ["out/t/work", "desk"])
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_can_move(seed, drawn, tmp_path, tmp_path_factory, monkeypatch, carry, work):
    answer = drawn(options=f"--work {work}", work=work)
    there = tmp_path_factory.mktemp("moved") / "project"
    carry(tmp_path, there)
    (tmp_path / answer).unlink(missing_ok=True)
    monkeypatch.chdir(there)
    assert score(seed) == 1
    assert seed.json("status")[0]["work"] == str(there / work)


@pytest.mark.parametrize("line", ["asap --reset", "clean"])
def test_reset_and_clean_keep_every_file_that_differs(seed, mine, line):
    seed("asap --task mine")
    files = {
        "input/field 0 (copy).xml": "saved beside the image",
        "input/field 0.xml": "<ASAP_Annotations><Anno",
        "input/.field 0.xml.swp": "hidden",
        "notes.txt": "remember",
        "drafts/old/captures/a.json": "{}",
    }
    for place, text in files.items():
        (mine / "work" / place).parent.mkdir(parents=True, exist_ok=True)
        (mine / "work" / place).write_text(text)
    said = seed(f"{line} --task mine").stderr
    (kept,) = (mine / "private/kept").iterdir()
    assert str(kept) in said
    found = {path.relative_to(kept).as_posix(): path for path in kept.rglob("*") if path.is_file()}
    assert {place: found[place].read_text() for place in found if place != ".goldseed"} == files
    assert len(seed.json("grade --from out", status=1)) == 1


def test_a_large_file_that_changed_but_not_in_size_is_kept(seed, mine, monkeypatch):
    monkeypatch.setattr("goldseed.workflows.workfolder._HASHED_UP_TO", 2000)
    seed("asap --task mine")
    image = mine / "work/input/field 0.jpg"
    image.write_bytes(painted := image.read_bytes()[::-1])
    os.utime(image, (1, 1))
    seed("clean --task mine")
    assert [path.read_bytes() for path in (mine / "private/kept").rglob("*.jpg")] == [painted]


@pytest.mark.parametrize("line", ["grade --csv", "grade --report"])
def test_a_users_file_is_replaced_only_with_force(seed, mine, line):
    seed("asap --task mine")
    file = Path("thesis.txt")
    file.write_text("years of work")
    assert "--force" in seed(f"{line} {file} --task mine", status=2).stderr
    assert file.read_text() == "years of work"
    seed(f"{line} {file} --task mine --force", status=(0, 1))
    seed(f"{line} {file} --task mine", status=(0, 1))  # its own result needs no force
    file.write_text(file.read_text() + "my remark")
    seed(f"{line} {file} --task mine", status=2)


def test_proofs_do_not_replace_a_users_file(seed, mine):
    Path("thesis.txt").write_text("years of work")
    assert "--force" in seed("prove --task mine --junit thesis.txt", status=2).stderr


def test_an_export_that_was_edited_is_replaced_only_with_force(seed, mine):
    for _ in range(2):
        seed("export --to harbor --task mine")
    file = Path("exports/harbor/mine/environment/Dockerfile")
    file.write_text("FROM my-desktop")
    assert "environment/Dockerfile" in seed("export --to harbor --task mine", status=2).stderr
    assert file.read_text() == "FROM my-desktop"
    seed("export --to harbor --task mine --force")


def test_a_push_of_the_first_release_is_graded_by_its_own_key(seed, review):
    """That release kept the key alone, under a shorter id, and wrote no mark in access.md."""
    seed("asap --task mine --seed 7 --state solved")
    private, start = review / "private", WorkFolder(review / "work", "mine").mark().start
    for file in (private / "manifest.json", review / "work/.goldseed-mark"):
        file.write_text(file.read_text().replace(start, start[:24]))
    (review / "work/access.md").write_text("# Access")
    (private / "keys").mkdir()
    shutil.copyfile(private / "key.json", private / f"keys/{start[:24]}.json")
    for folder in ("pushed", "receipts"):
        shutil.rmtree(private / folder)
    seed("build --task mine")
    assert (private / "pushed" / start[:24] / "public/input/field 0.jpg").exists()
    assert score(seed, "--task mine") == 1
    lose_hidden_files(review / "work")
    assert score(seed, "--task mine") == 1


def test_a_conversion_replaces_gold_only_with_force(seed, mine, tmp_path):
    write_material(tmp_path / "other", images=1, seed=5)
    (file,) = Path("tasks/mine/gold").iterdir()
    before = file.read_bytes()
    for format in ("geojson", "coco"):
        assert "--force" in seed(f"convert other/gold tasks/mine/gold --to {format}", status=2).stderr
    assert [path.read_bytes() for path in file.parent.iterdir()] == [before]
    seed("convert other/gold tasks/mine/gold --to geojson --force")
    assert file.read_bytes() != before


@pytest.mark.parametrize(
    "place", ["output/field 0.jpg.json", "input/field 0.jpg.json", "output/Field 0.JSON", "field 0.json"]
)
def test_an_answer_named_after_its_image_counts(seed, drawn, place):
    drawn().rename(Path("out/t/work", place))
    assert score(seed) == 1


def test_an_answer_in_another_format_counts(seed, drawn):
    answer = drawn("files")
    formats.write(formats.read(answer), answer.with_suffix(".xml"), "asap")
    answer.unlink()
    assert score(seed) == 1


def edit_answer(change, path=ANSWER):
    document = json.loads(ANSWER.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("typed", ["Cell", "cell ", "\u00a0CELL"])
def test_capitals_and_spaces_in_a_label_do_not_matter(seed, drawn, typed):
    drawn()
    ANSWER.write_text(ANSWER.read_text().replace('"cell"', json.dumps(typed)))
    assert score(seed) == 1


@pytest.mark.parametrize("flag", ["checked", "cell"])
def test_an_image_flag_costs_nothing(seed, tmp_path, flag):
    write_material(tmp_path / "data", images=1)
    seed("new t --kind fix --platform labelme --images data/images --gold data/gold")
    seed("labelme --task t --state solved")
    edit_answer(lambda document: document.update(flags={flag: True}))
    assert score(seed) == 1


def test_a_label_or_a_file_that_did_not_count_is_named(seed, drawn):
    drawn()
    ANSWER.write_text(ANSWER.read_text().replace('"cell"', '"cel"'))
    assert "'cel'" in seed.json("grade --task t", status=1)["notes"][0]
    ANSWER.rename(ANSWER.with_name("final.json"))
    assert "output/final.json did not count" in seed("grade --task t", status=1).stdout


def test_two_answers_that_differ_are_both_named(seed, drawn):
    drawn()
    edit_answer(lambda document: document["shapes"].pop(), ANSWER.with_name("Field 0.jpg.json"))
    assert score(seed) == 1
    ANSWER.rename(ANSWER.with_name("field 0.jpg.json"))
    reason = seed.json("grade --task t", status=1)["checks"][0]["reason"]
    assert "output/Field 0.jpg.json and output/field 0.jpg.json" in reason


def test_nothing_says_to_install_goldseed_by_its_bare_name():
    root = Path(__file__).parents[2]
    files = [root / "README.md", *root.glob("docs/*.md"), *root.glob("[!.t]*/**/*.py")]
    assert not [file for file in files if "install 'goldseed" in file.read_text().replace('"', "'")]
