import pytest

from goldseed import workflows
from goldseed.workflows import proving
from goldseed.workflows.audit import Plantings, audit
from tests.workflows.audit.leaky import task_with, variant_of


@pytest.fixture
def folders(tmp_path):
    return workflows.Folders(tmp_path / "tasks", tmp_path / "out")


@pytest.fixture
def failures(folders):
    """What the audit finds in a task with a leak, by the name of the trial."""

    def run(leak, kind="fix", seed=None):
        task = task_with(leak, kind)
        return {
            one.name: one.leaks
            for one in audit(Plantings(task, variant_of(task, seed)), folders)
            if one.leaks
        }

    return run


@pytest.fixture
def proof(folders, monkeypatch):
    def run(leak):
        monkeypatch.setattr(proving, "find_task", lambda *names: task_with(leak))
        return workflows.prove("leaky", folders)

    return run
