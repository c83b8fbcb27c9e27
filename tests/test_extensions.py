"""The worked example, and the flaw and platform of docs/extending.md, each installed as a user would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.material import write_material
from tests.pages import ROOT, blocks

EXAMPLE = ROOT / "examples/cyclists"
BROKEN = """
[project.entry-points."goldseed.tasks"]
lost = "no_such_module:TASK"
odd = "my_lab:top_only"
"""


def install(package, site):
    options = ["--quiet", "--no-build-isolation", "--no-index", "--no-deps", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, package], check=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("extensions"), ROOT / "docs/extending.md"
    (folder / "lab").mkdir()
    (folder / "lab/my_lab.py").write_text("\n".join(blocks(page, "python")))
    points = [block for block in blocks(page, "toml") if "my_lab" in block]
    (folder / "lab/pyproject.toml").write_text(
        '[project]\nname = "my-lab"\nversion = "1"\n' + "".join(points) + BROKEN
    )
    install(folder / "lab", folder / "site")
    install(shutil.copytree(EXAMPLE, folder / "cyclists"), folder / "site")
    return folder / "site"


@pytest.fixture
def seed(site, tmp_path):
    def run(line, status=0):
        path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
        environment = {name: one for name, one in os.environ.items() if not name.startswith("CVAT_")}
        command = [sys.executable, "-m", "goldseed.cli", *line.split(), "--json"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment | {"PYTHONPATH": path}, capture_output=True
        )
        assert done.returncode == status, done.stderr.decode()
        return json.loads(done.stdout)

    return run


def test_the_61st_task_is_short_and_proves(seed):
    assert sum(len(path.read_text().splitlines()) for path in EXAMPLE.glob("*.*") if path.is_file()) < 60
    assert seed("prove --task Cyclists")[0]["ok"]
    backup = seed("cvat --task cyclists --state solved")["archive"]
    graded = seed(f"grade --task cyclists --from {backup}", status=1)
    assert [(check["name"], check["credit"]) for check in graded["checks"]][:2] == [
        ("bicycles boxed", 1),
        ("count reported", 0),
    ]


def test_a_flaw_and_a_platform_from_outside(seed, tmp_path):
    write_material(tmp_path, "box", images=1)
    seed("new mine --kind review --platform viewer --images images --gold gold")
    assert "top-only" not in seed("show mine")["instruction"]
    task = tmp_path / "tasks/mine/task.toml"
    task.write_text(task.read_text().replace("# flaws = 3", "flaws = { top-only = 2, missed = 1 }"))
    trials = seed("prove --task mine --live", status=1)[0]["trials"]
    # Among round cells, a flat box can be found without a look at the picture.
    assert [trial["name"] for trial in trials if not trial["ok"]] == ["blind: learnt from other seeds"]
    assert "live: solved" in [trial["name"] for trial in trials]
    pushed = seed("viewer --task mine --unproven")
    assert "just the top of its object" in Path(pushed["instruction"]).read_text()


def test_a_broken_extension_is_named_and_harms_no_other(seed):
    assert [task["id"] for task in seed("list")][60:] == ["cyclists"]
    lost, odd = seed("build -t lost -t odd -j 1", status=2)
    assert "cannot be imported" in lost["error"] and "uninstall my-lab" in lost["error"]
    assert "it is a function, not a Task" in odd["error"]
