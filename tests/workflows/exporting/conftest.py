import pytest

from goldseed.workflows import Folders


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("exporting")
    return Folders(home / "tasks", home / "out")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDSEED_CACHE", str(tmp_path / "cache"))
