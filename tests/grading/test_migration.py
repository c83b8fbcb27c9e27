"""Keys, and captures of the start and of a solution, as goldseed 0.1 stored them."""

import json
import shutil
from pathlib import Path

import pytest

from goldseed.gold import InputError, State, store
from goldseed.grading import Evidence, Scale
from goldseed.grading.key import Key

TASKS = [
    "kind-fix-box", "kind-review-box", "img-T03", "img-T04", "img-T11", "img-T12",
    "qa-T17", "wsi-T09", "wsi-T13", "wsi-T15", "wsi-T20",
]  # fmt: skip


@pytest.fixture
def saved(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("keys_version_1.zip"), tmp_path)
    return tmp_path


@pytest.mark.parametrize("task", TASKS)
def test_an_old_key_grades_its_start_0_and_its_solution_1(saved, task):
    key, grades = Key.load(saved / task / "key.json"), []
    for name in ("start.json", "solved.json"):
        grade = key.rubric.grade(Evidence(store.load(saved / task / name, "state", State), key.start, None))
        grades.append((grade.outcome, grade.score))
    assert grades == [("fail", 0), ("pass", 1)]


@pytest.mark.parametrize(
    ("task", "name", "scale"),
    [
        ("img-T03", "shadow left out", Scale.under(0.1)),
        ("img-T04", "boxes aligned", Scale.at_most(8)),
        ("img-T04", "boxes tight", Scale(0.7, all_or_nothing=True)),
        ("img-T04", "lines boxed", Scale(0.9)),
        ("wsi-T09", "classification accuracy", Scale(0.85)),
    ],
)
def test_old_thresholds_keep_their_meaning(saved, task, name, scale):
    checks = {check.name: check for check in Key.load(saved / task / "key.json").rubric.checks}
    assert checks[name].scale == scale


def test_an_old_key_that_is_revised_keeps_its_checks(saved):
    path = saved / "wsi-T15/key.json"
    before = Key.load(path)
    Key.revise(path, 7)
    assert (Key.load(path).revision, Key.load(path).rubric.checks) == (7, before.rubric.checks)


def test_a_damaged_old_key_is_named(saved):
    path = saved / "img-T04/key.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"content": {"checks": [{}]}}))
    with pytest.raises(InputError, match="not a whole goldseed key"):
        Key.load(path)
