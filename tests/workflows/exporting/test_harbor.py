"""Harbor's exports, with their scripts run as Harbor runs them, but under a folder and not in containers."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from goldseed import workflows
from goldseed.fixtures.contexts import private_seed
from goldseed.fixtures.demands import NO_SHELL
from goldseed.gold import store
from goldseed.gold.errors import InputError
from goldseed.workflows.deployment import Capture
from goldseed.workflows.exporting.bundle import WORK
from tests.fixtures.tasks.qa.cvat_rig import quickly
from tests.material import write_material
from tests.seeders.cvat.fixtures import cvat
from tests.workflows.gateway.rig import BROWSER, access_in

__all__ = ["cvat", "quickly"]


class Trial:
    def __init__(self, task, root):
        self.task, self.root, self.work = Path(task), root, root / WORK[1:]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.variables = os.environ | {"GOLDSEED_ROOT": str(root), "GOLDSEED_HOST": "127.0.0.1", "PATH": path}
        (root / "goldseed").mkdir(parents=True)

    def run(self, script, *arguments):
        return subprocess.run(
            [self.task / script, *arguments], env=self.variables, capture_output=True, text=True
        )

    def reward(self):
        """The reward or, if the test script wrote none, what it said."""
        done, path = self.run("tests/test.sh"), self.root / "logs/verifier/reward.json"
        assert done.returncode == (0 if path.exists() else 3), done.stderr
        return json.loads(path.read_text())["reward"] if path.exists() else done.stderr

    @contextmanager
    def hosted(self):
        host = subprocess.Popen([self.task / "environment/host/host.sh", "run"], env=self.variables)
        try:
            while not (self.root / "goldseed/ready").exists():
                assert host.poll() is None, "the host stopped"
                time.sleep(0.1)
            yield access_in(self.work)
        finally:
            host.terminate()
            host.wait()


def exported(task, folders, tmp_path, **how):
    return Path(workflows.export(task, "harbor", folders, into=tmp_path / "harbor", **how).path)


def test_the_reward_is_0_at_the_start_1_when_solved_and_missing_after_a_fault(folders, tmp_path):
    trial = Trial(exported("img-T03", folders, tmp_path), tmp_path / "root")
    shutil.copytree(trial.task / "environment/work", trial.work)
    assert trial.reward() == 0
    assert trial.run("solution/solve.sh").returncode == 0
    assert trial.reward() == 1
    shutil.rmtree(trial.work)
    assert "was not collected" in trial.reward()


@pytest.mark.live
def test_a_host_stages_a_task_plays_the_others_and_clears_up(program, cvat, quickly, folders, tmp_path):
    program("nginx")
    trial = Trial(exported("qa-T13", folders, tmp_path), tmp_path / "root")
    if cvat.world:
        cvat.world.confirm_invitations = True
    with trial.hosted() as access:
        assert cvat.url not in access.page
        with httpx.Client(base_url=f"{access.url.partition('/projects')[0]}/api/", headers=BROWSER) as solver:
            login = solver.get(re.search(r"logs you in: (\S+)", access.page)[1])
            assert access.url.endswith(login.headers["Location"])
            solver.headers["X-CSRFToken"] = solver.cookies["csrftoken"]
            acme = solver.post("organizations", json={"slug": "acme", "name": "acme-labeling"}).json()["id"]
            for name, role in {
                "ana": "worker",
                "ben": "worker",
                "carla": "supervisor",
                "dan": "maintainer",
            }.items():
                solver.post("invitations?org=acme", json={"email": f"{name}@goldseed.invalid", "role": role})
                if name == "ana":
                    await_members(solver)
            solver.patch(f"projects/{access.url.split('/')[-1]}", json={"organization_id": acme})
        finished = trial.run("environment/host/host.sh", "finish")
        assert finished.returncode == 0, finished.stderr
    assert trial.reward() == 1
    assert cvat.client().get("organizations", params={"slug": "acme"}).json()["count"] == 0

    path = trial.root / "goldseed/capture.json"
    capture = store.load(path, "capture", Capture)
    store.save(path, "capture", capture.but(state=capture.state.but(traffic=())))
    assert "shows no work" in trial.reward()


def await_members(solver):
    for _ in range(1200):
        if all(one["is_active"] for one in solver.get("memberships?org=acme").json()["results"]):
            return
        time.sleep(0.1)
    pytest.fail("nobody accepted the invitation")


@pytest.mark.parametrize("task", ["img-T03", "qa-T04"])
def test_nothing_private_is_where_the_solvers_machine_is_built_from(task, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDSEED_SEED", "nobody may learn this seed")
    folders = workflows.Folders(tmp_path / "tasks", tmp_path / "out")
    path, private = exported(task, folders, tmp_path), folders.private(task)
    files = {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}
    secrets = (
        os.environ["GOLDSEED_SEED"],
        str(private_seed()),
        os.environ["GOLDSEED_SECRET"],
        str(tmp_path),
    )
    assert [file for file, content in files.items() if any(one.encode() in content for one in secrets)] == []
    answers = [
        file.read_bytes() for file in (private / "key.json", private / "solved.json", *private.glob("gold/*"))
    ]
    assert [file for file, content in files.items() if content in answers] == [path / "tests/kit/key.json"]
    assert tomllib.loads((path / "task.toml").read_text())["verifier"]["environment_mode"] == "separate"


def test_only_the_host_is_given_the_admins_login(quickly, folders, tmp_path):
    path = exported("qa-T13", folders, tmp_path, solver_image="acme/desktop:1")
    services = yaml.safe_load((path / "environment/docker-compose.yaml").read_text())["services"]
    assert "CVAT_PASSWORD" in services["goldseed"]["environment"]
    assert services["main"].keys() == {"depends_on", "volumes"}
    assert (path / "environment/Dockerfile").read_text() == f"FROM acme/desktop:1\nWORKDIR {WORK}\n"


def test_the_desktop_opens_the_task_and_the_export_lists_what_it_cannot_enforce(folders, tmp_path):
    export = workflows.export("img-T03", "harbor", folders, into=tmp_path / "harbor")
    environment = Path(export.path) / "environment"
    assert "labelme==" in (environment / "Dockerfile").read_text()
    assert "FROM --platform=linux/amd64 debian" in (environment / "Dockerfile").read_text()
    assert "mousepad" not in (environment / "Dockerfile").read_text()
    assert "keep_open labelme ./input/bottle.jpg" in (environment / "desktop/start.sh").read_text()
    assert ["no shell tool" in demand for demand in export.not_enforced] == [True]
    own = workflows.export("img-T03", "harbor", folders, into=tmp_path / "harbor", solver_image="acme/pc")
    assert own.not_enforced == (NO_SHELL,)


def test_an_export_for_imagescope_says_that_it_needs_windows(tmp_path, caplog):
    write_material(tmp_path / "data", images=1)
    folders = workflows.Folders(tmp_path / "tasks", tmp_path / "out")
    images, gold = [tmp_path / "data/images"], tmp_path / "data/gold"
    workflows.new_task("mine", images, gold, folders, kind="fix", platform="imagescope")
    exported("mine", folders, tmp_path)
    assert "mine needs Windows" in caplog.text


def test_a_strangers_folder_and_a_bad_image_name_are_refused(folders, tmp_path):
    with pytest.raises(InputError, match="not an image's name"):
        exported("img-T03", folders, tmp_path, image="a\nRUN b")
    (tmp_path / "harbor/img-T03").mkdir(parents=True)
    with pytest.raises(InputError, match="not from an export"):
        exported("img-T03", folders, tmp_path)


@pytest.mark.skipif("HARBOR_PYTHON" not in os.environ, reason="HARBOR_PYTHON names no Python that has harbor")
def test_harbors_own_parser_loads_them_and_drops_no_setting(quickly, folders, tmp_path):
    paths = [exported(task, folders, tmp_path) for task in ("img-T03", "qa-T13")]
    script = Path(__file__).with_name("load_in_harbor.py")
    done = subprocess.run([os.environ["HARBOR_PYTHON"], script, *paths], capture_output=True, text=True)
    assert done.stdout.split() == ["goldseed/img-t03", "goldseed/qa-t13"], done.stderr
