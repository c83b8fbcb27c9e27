import pytest

from goldseed.workflows import Folders


@pytest.fixture(autouse=True, scope="session")
def nginx(program):
    return program("nginx")


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path / "tasks", tmp_path / "out")
