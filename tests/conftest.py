import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ.setdefault("GOLDSEED_SECRET", "a secret for tests only")


@pytest.fixture(scope="session", autouse=True)
def known_seed(tmp_path_factory):
    """A configuration folder whose private seed is 0, so that every run sees the same exercises."""
    home = tmp_path_factory.mktemp("config")
    (home / "goldseed").mkdir()
    (home / "goldseed/seed").write_text("0")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(home))
        patch.delenv("GOLDSEED_SEED", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def proof_before_push():
    """Spares each push its proof, as tasks are proven by tests of their own. Yields the real function."""
    from goldseed.workflows import handout

    def no_failures(task, context, *_):
        if context.draw:  # the first draw could not be composed, and this one may not be either
            task.compose(context)
        return ()

    real = handout.proof_failures
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(handout, "proof_failures", no_failures)
        yield real


@pytest.fixture
def one_planting(monkeypatch):
    """Spares a built-in task's proof the trials on other seeds, which `make fixtures` runs for all 60."""
    monkeypatch.setattr("goldseed.workflows.proving.blind_trials", lambda *_: ())
    monkeypatch.setattr("goldseed.workflows.audit.Plantings.pool", lambda _: [])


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
