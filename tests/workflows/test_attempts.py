"""Several attempts at one task: instances, and their captures as one table."""

import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from goldseed import workflows
from goldseed.gold import store
from goldseed.workflows.deployment import Capture
from tests.cli.conftest import mine, seed
from tests.material import write_material
from tests.seeders.cvat.fixtures import cvat
from tests.seeders.cvat.rig import listed

__all__ = ["cvat", "mine", "seed"]


def rows(path="grades.csv"):
    with Path(path).open(newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def two(seed, mine):
    """The instance `good` is solved, and `idle` is untouched."""
    seed("asap --task mine --instance good --state solved")
    seed("asap --task mine --instance idle")


def test_each_instance_has_its_own_folder_and_grade(seed, two):
    grades = seed.json("grade --all --csv grades.csv", status=1)
    assert [(one["instance"], one["score"]) for one in grades] == [("good", 1), ("idle", 0)]
    assert [(row["instance"], row["outcome"], row["check: flaws mended"]) for row in rows()] == [
        ("good", "pass", "1.0"),
        ("idle", "fail", "0.0"),
    ]
    seed("clean --task mine --instance good")
    assert [(one["instance"], one["condition"]) for one in seed.json("status")] == [("idle", "untouched")]
    assert "mine@idle on asap" in seed("clean --all").stdout


def test_an_instance_is_the_same_exercise_as_the_last_build(seed, mine):
    seed("asap --task mine --seed 5")
    seed("asap --task mine --instance b")
    given = [Path(f"out/{name}/work/input/field 0.xml").read_bytes() for name in ("mine", "mine@b")]
    assert given[0] == given[1]


def test_two_instances_cannot_share_a_solvers_folder(seed, mine):
    seed("asap --task mine --instance a --work desk")
    assert "not from a push of mine@b" in seed("asap --task mine --instance b --work desk", status=2).stderr


def test_on_cvat_each_instance_has_an_account_that_sees_only_its_own_work(seed, cvat, tmp_path):
    write_material(tmp_path, "box", images=1)
    seed("new mine --kind fix --platform cvat --images images --gold gold")
    good = seed.json("cvat --task mine --instance good --state solved")
    idle = seed.json("cvat --task mine --instance idle")
    jobs = [
        {job["id"] for job in listed(cvat.client(one["login"], one["password"]), "jobs")}
        for one in (good, idle)
    ]
    assert all(jobs) and not jobs[0] & jobs[1]
    assert [one["score"] for one in seed.json("grade --all", status=1)] == [1, 0]
    seed("clean --task mine --instance idle")
    assert seed.json("grade --task mine --instance good")["score"] == 1
    seed("clean --all")


@pytest.mark.parametrize(
    ("line", "words"),
    [("label-studio --task qa-T07", "same ML backend"), ("cvat --task qa-T15", "one organisation named")],
)
def test_instances_are_refused_where_they_would_meet(seed, cvat, line, words):
    assert words in seed(f"{line} --instance a", status=2).stderr


def test_captures_from_anywhere_become_one_table(seed, two):
    Path("kept").mkdir()
    for one in seed.json("grade --all", status=1):
        shutil.copy(one["capture"], f"kept/={one['instance']}.json")
    Path("kept/notes.json").write_text("{}")
    Path("=broken.json").write_text('{"format": "goldseed.capture"')
    seed("grade --from kept =broken.json --csv grades.csv", status=2)
    assert [(row["outcome"], row["score"]) for row in rows()] == [
        ("pass", "1.0"),
        ("fail", "0.0"),
        ("error", ""),
    ]
    assert rows()[2]["capture"] == "'=broken.json" and "not a whole" in rows()[2]["error"]
    assert [one.outcome for one in workflows.grade_captures(["kept", "=broken.json"])] == [
        "pass",
        "fail",
        "error",
    ]


def test_each_variants_capture_is_graded_by_its_own_key(seed, mine):
    seed("build --task mine --variants 2 --jobs 1")
    for number in (1, 2):
        seed(f"asap --task mine --state solved --out out/variant-{number}")
        seed(f"grade --task mine --out out/variant-{number}")
    assert [one["score"] for one in seed.json("grade --from out")] == [1, 1]


def test_a_capture_that_a_solver_planted_is_not_graded(seed, two):
    capture = seed.json("grade --task mine --instance good")["capture"]
    shutil.copy(capture, "out/mine@idle/work/output/capture.json")
    assert len(seed.json("grade --from out")) == 1


def test_an_empty_start_on_other_images_is_not_taken_for_the_one_pushed(seed):
    seed("labelme --task img-T03 --state solved")
    seed("build --task img-T03 --seed 1")
    assert seed.json("grade --task img-T03")["score"] == 1


def test_a_push_that_changes_nothing_does_not_begin_a_new_attempt(seed, mine):
    def begun(line):
        seed(line)
        capture = Path(seed.json("grade --task mine", status=(0, 1))["capture"])
        return store.load(capture, "capture", Capture).state.period.began

    assert begun("asap --task mine") == begun("asap --task mine") < begun("asap --task mine --state solved")


def test_proofs_as_junit(seed, mine, monkeypatch):
    monkeypatch.setattr("goldseed.workflows.proving.offline.LAZY_CEILING", -1)
    proof, _ = seed.json("prove -t mine -t no<such> --jobs 1 --junit report/proofs.xml", status=2)
    root = ElementTree.parse("report/proofs.xml").getroot()
    wrong = [trial["name"] for trial in proof["trials"] if not trial["ok"]]
    assert [case.get("name") for case in root.findall(".//testcase[failure]")] == wrong != []
    assert (root.get("tests"), root.get("errors")) == (str(len(proof["trials"]) + 1), "1")
    assert "no<such>" in root.find(".//error").get("message")


def test_a_push_whose_platform_was_uninstalled_does_not_hide_the_others(seed, mine):
    seed("asap --task mine --unproven")
    receipt = mine / "private/receipts/asap.json"
    receipt.with_name("viewer.json").write_text(receipt.read_text().replace('"asap"', '"viewer"'))
    conditions = {row["platform"]: row["condition"] for row in seed.json("status")}
    assert conditions == {"asap": "untouched", "viewer": "unreachable"}
