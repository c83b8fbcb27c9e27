import pytest

from goldseed import workflows
from tests.seeders.labelbox.standin import stand_in


@pytest.fixture(autouse=True)
def labelbox(monkeypatch):
    """In every test, so that no client is ever made for the SDK's own hosts."""
    monkeypatch.setattr("goldseed.seeders.retrying.PAUSES", (0, 0))
    monkeypatch.setattr("goldseed.seeders.retrying.FIRST_POLL", 0.01)
    for module in ("lbox.request_client", "labelbox.pagination"):  # it walks the stack for a header
        monkeypatch.setattr(f"{module}.call_info_as_str", lambda: "test")
    with stand_in(monkeypatch) as server:
        yield server


@pytest.fixture
def folders(tmp_path):
    return workflows.Folders(tmp_path / "tasks", tmp_path / "out")
