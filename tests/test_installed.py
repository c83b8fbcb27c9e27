"""The distribution, installed outside the checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.material import write_material

ROOT = Path(__file__).parents[1]


def run(*command, **how):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    skipped = shutil.ignore_patterns(".*", "out", "tasks", "tests", "build", "*.egg-info")
    shutil.copytree(
        ROOT, folder / "source", ignore=lambda at, names: skipped(at, names) if Path(at) == ROOT else ()
    )
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, folder / "source")
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site", "zip")
    return folder / "site"


def test_the_wheel_holds_every_source_file(installed):
    for package in (link.name for link in (ROOT / ".typing/goldseed").iterdir()):
        ours = {
            path.relative_to(ROOT)
            for path in (ROOT / package).rglob("*.*")
            if "__pycache__" not in path.parts
        }
        assert [path for path in ours if not (installed / "goldseed" / path).exists()] == []


def test_the_wheel_runs_the_chain(installed, tmp_path):
    def seed(line):
        # -S keeps out the editable install's import hook.
        path = os.pathsep.join([str(installed), sysconfig.get_path("purelib")])
        return run(
            sys.executable,
            "-S",
            "-m",
            "goldseed.cli",
            *line.split(),
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": path},
        )

    write_material(tmp_path, images=1)
    seed("new mine --kind fix --platform asap --images images --gold gold")
    assert "mine on asap: proven" in seed("prove --task mine --live")
