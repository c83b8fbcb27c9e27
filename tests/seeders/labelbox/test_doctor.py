"""`seed doctor` lies here for the stand-in's sake: no test may reach the SDK's own hosts."""

import json

import pytest
from typer.testing import CliRunner

from goldseed.cli.app import app
from goldseed.gold.platforms import PLATFORMS
from tests.seeders.cvat.fixtures import stand_in as cvat_stand_in
from tests.seeders.labelbox.test_labelbox_seeder import census


@pytest.fixture
def doctor(monkeypatch, tmp_path):
    for name in ("CVAT_URL", "LABEL_STUDIO_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GOLDSEED_CACHE", str(tmp_path))

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, ["doctor", "--json", *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return {one["platform"]: one for one in json.loads(result.stdout)}

    return run


def test_every_platform_is_reported_and_nothing_is_made(doctor, labelbox, tmp_path):
    found = doctor()
    assert list(found) == list(PLATFORMS)
    assert [found[name]["reach"] for name in ("cvat", "label-studio")] == ["not set up"] * 2
    assert found["labelbox"]["rights"] == "Admin of Sandbox; the solver is project-based"
    assert "bills each row" in found["labelbox"]["note"]
    assert not census(labelbox.workspace)
    assert not list(tmp_path.iterdir())


def test_cvats_version_and_rights(doctor, tmp_path):
    with cvat_stand_in(tmp_path, "2.54.1"):
        found = doctor("--platform", "cvat")["cvat"]
    assert (found["reach"], found["version"], found["rights"]) == ("ready", "2.54.1", "admin")


def test_a_cvat_that_a_push_would_refuse_is_not_ready(doctor, tmp_path):
    with cvat_stand_in(tmp_path, "2.40.0"):
        assert "needs 2.54" in doctor("--platform", "cvat", status=3)["cvat"]["note"]


@pytest.mark.parametrize("token", ["se\ncret", "secret…"])
def test_a_malformed_cvat_token_is_refused_and_not_shown(doctor, tmp_path, monkeypatch, token):
    with cvat_stand_in(tmp_path, "2.54.1"), monkeypatch.context() as patch:
        patch.delenv("CVAT_PASSWORD")
        patch.setenv("CVAT_ACCESS_TOKEN", token)
        note = doctor("--platform", "cvat", status=3)["cvat"]["note"]
    assert note == "CVAT_ACCESS_TOKEN has characters that no token has. Copy it again."


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("API_KEY", "key-of-ana", "cannot set up projects"),
        ("SOLVER", "nobody@sandbox.test", "names no solver"),
    ],
)
def test_a_labelbox_that_a_push_would_refuse_is_not_ready(doctor, monkeypatch, variable, value, words):
    monkeypatch.setenv(f"LABELBOX_{variable}", value)
    assert words in doctor("--platform", "labelbox", status=3)["labelbox"]["note"]


def test_a_refused_key_is_a_failure(doctor, monkeypatch):
    monkeypatch.setenv("LABELBOX_API_KEY", "wrong")
    assert "refused a key" in doctor("--platform", "labelbox", status=3)["labelbox"]["note"]


def test_the_trial_leaves_one_row(doctor, labelbox):
    answers = doctor("--platform", "labelbox", "--trial")["labelbox"]["trial"]
    assert list(answers.values()) == ["yes"] * 5
    assert (census(labelbox.workspace), len(labelbox.workspace.rows)) == ({"dataset": 1}, 1)


def test_the_trial_says_what_does_not_hold(doctor, labelbox):
    labelbox.workspace.modelAssistedLabelingPredictionImports = lambda v: []
    answers = doctor("--platform", "labelbox", "--trial", status=1)["labelbox"]["trial"]
    assert [question for question, answer in answers.items() if answer != "yes"] == [
        "Do pre-labels read back?"
    ]
