import pytest

from goldseed.seeders import retrying
from tests.seeders.cvat.fixtures import GIVEN, cvat
from tests.seeders.cvat.rig import Rig

__all__ = ["cvat"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retrying, "PAUSES", (0.001, 0.001))
    monkeypatch.setattr(retrying, "FIRST_POLL", 0.1 if "CVAT_URL" in GIVEN else 0.001)


@pytest.fixture
def rig(cvat, tmp_path):
    """Makes a Rig for an exercise, and leaves nothing on a real server afterwards."""
    tasks = set()

    def make(exercise, task=None, url=None):
        task = task or f"test-{exercise.__name__}"
        tasks.add(task)
        return Rig(exercise(), task, tmp_path / task, url)

    yield make
    for task in tasks if cvat.world is None else ():
        cvat.clean(task)
