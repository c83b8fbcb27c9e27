import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ.setdefault("GOLDSEED_SECRET", "a secret for tests only")


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and recordings beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("no ../shared beside the checkout")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a system program. Without it a test is skipped, or under CI=true fails."""

    def find(name, package=None):
        if path := shutil.which(name):
            return path
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        return stop(f"{name} is missing: sudo apt-get install {package or name}")

    return find
