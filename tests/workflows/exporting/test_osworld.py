"""OSWorld-Science's exports and plug-in. A folder stands in for the guest, and two names for the harness."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import yaml

from goldseed import workflows
from goldseed.gold.files import file_digest
from goldseed.workflows.exporting.attempts import Slot
from goldseed.workflows.exporting.bundle import WORK
from tests.fixtures.tasks.qa.cvat_rig import quickly
from tests.seeders.cvat.fixtures import cvat
from tests.workflows.gateway.rig import BROWSER, access_in

__all__ = ["cvat", "quickly"]


class Harness:
    def __init__(self, task, folders, folder, monkeypatch):
        self.root, self.guest, self.submission = folder / "export", folder / "guest", folder / "submission"
        path = workflows.export(task, "osworld-science", folders, into=self.root).path
        self.task, self.domain = json.loads(Path(path).read_text()), Path(path).parents[1]
        self.work, self.evaluators = self.guest / WORK[1:], {}
        guest = SimpleNamespace(upload=self.upload)
        modules = {
            "osworld_science.evaluators": {
                "register": lambda name: lambda f: self.evaluators.setdefault(name, f)
            },
            "osworld_science.guest.client": {"Guest": lambda port: guest},
        }
        for name, content in modules.items():
            monkeypatch.setitem(sys.modules, name, SimpleNamespace(**content))
        plugin = runpy.run_path(self.root / "goldseed-osworld/goldseed_osworld.py")
        monkeypatch.setitem(sys.modules, "goldseed_osworld", SimpleNamespace(**plugin))
        monkeypatch.setattr(sys, "argv", ["hook", "--port", "5300"])

    def resolve(self, path):
        return self.domain / ("private" if path.startswith("reference_private/") else "public") / path

    def upload(self, source, path):
        (self.guest / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, self.guest / path[1:])

    def execute(self, command):
        """With the guest's paths moved under its folder."""
        *shell, line = command
        for path in ("/tmp/goldseed-", WORK):
            line = line.replace(f" {path}", f" {self.guest}{path}")
        subprocess.run([*shell, line], check=True)

    def stage(self):
        snapshots = yaml.safe_load((self.root / "goldseed-snapshots.yaml").read_text())["snapshots"]
        for hook in snapshots[self.task["snapshot"]]["pre_task_hooks"]:
            if hook["when_related_app"] in self.task["related_apps"]:
                runpy.run_path(self.root / hook["script"])
        upload, unpack = (step["parameters"] for step in self.task["config"])
        assert file_digest(self.resolve(upload["local"])) == upload["sha256"]
        self.upload(self.resolve(upload["local"]), upload["guest"])
        self.execute(unpack["command"])

    def collect(self):
        pack, pull = self.task["evaluator"]["result"]
        self.execute(pack["command"])
        self.submission.mkdir(exist_ok=True)
        shutil.copyfile(self.guest / pull["path"][1:], self.submission / pull["dest"])
        (self.submission / "collect.json").write_text('{"port": 5300}')

    def check(self, number=0):
        evaluator = self.task["evaluator"]
        truth = json.loads(self.resolve(f"reference_private/{self.task['id']}/gt.json").read_text())
        evaluate = self.evaluators[evaluator["func"][number]]
        return evaluate(self.submission, evaluator["params"][number], truth, self)


def test_a_solved_folder_scores_and_passes_and_a_fault_is_pending(folders, tmp_path, monkeypatch):
    harness = Harness("img-T03", folders, tmp_path, monkeypatch)
    assert Harness("img-T03", folders, tmp_path / "again", monkeypatch).task == harness.task
    harness.stage()
    harness.collect()
    value, detail = harness.check(1)
    assert (value, detail["grade"]["score"], "pending" in detail) == (0, 0, False)

    solved = Path(workflows.push("img-T03", "labelme", folders, state="solved").work)
    shutil.copytree(solved, harness.work, dirs_exist_ok=True)
    harness.collect()
    assert harness.check()[0] == 1
    (harness.submission / "work.tar").write_bytes(b"cut short")
    assert "cannot be unpacked" in harness.check()[1]["pending"]


@pytest.mark.live
def test_a_hook_stages_a_server_task_and_its_log_is_graded(
    program, cvat, quickly, folders, tmp_path, monkeypatch
):
    program("nginx")
    monkeypatch.setenv("GOLDSEED_HOST", "127.0.0.1")
    harness = Harness("qa-T13", folders, tmp_path, monkeypatch)
    try:
        harness.stage()
        token = {"Authorization": "Token abc", **BROWSER}
        assert httpx.get(access_in(harness.work).url, headers=token).status_code == 403
        harness.collect()
        value, detail = harness.check()
    finally:
        Slot("5300").end()
    assert (value, detail["failures"][-1]["field"]) == (0, "no token or script")
    assert "(token)" in detail["failures"][-1]["detail"]
