"""A real Label Studio for tests. Import the fixtures that you need: however often, one server starts.

The program is the one in the user's cache, installed on first use. The data and the port are the tests' own.
"""

import os
import shutil

import pytest

from goldseed.seeders import local
from goldseed.seeders.label_studio.buckets import LocalMinio
from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token

SERVER = pytest.StashKey[LocalLabelStudio]()


@pytest.fixture(scope="session")
def label_studio_server(pytestconfig, tmp_path_factory):
    if SERVER not in pytestconfig.stash:
        server = LocalLabelStudio(tmp_path_factory.mktemp("label-studio"))
        pytestconfig.stash[SERVER] = server
        pytestconfig.add_cleanup(server.stop)
    server = pytestconfig.stash[SERVER]
    server.ensure(port=0)
    return server


@pytest.fixture
def label_studio(label_studio_server, monkeypatch):
    """The server's address, which the environment names too, for this process and those it starts."""
    url = label_studio_server.running().url
    monkeypatch.setenv("LABEL_STUDIO_URL", url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", admin_token())
    monkeypatch.setenv("GOLDSEED_TRUST_SOLVERS", "1")  # the tests share it, and their pictures
    return url


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """A cache with the installed programs and no servers. Those that a test starts are stopped after it."""
    programs, cache = LocalLabelStudio().program.parent, tmp_path_factory.mktemp("cache")
    programs.mkdir(parents=True, exist_ok=True)
    (cache / "programs").symlink_to(programs)
    monkeypatch.setenv("GOLDSEED_CACHE", str(cache))
    yield cache
    local.stop_all()


@pytest.fixture
def with_services(label_studio, own_cache, monkeypatch):
    """The shared server, with an ML backend and a MinIO of the test's own for any task that needs them."""
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "GOLDSEED_ML_URL", "GOLDSEED_S3_URL"):
        monkeypatch.delenv(name, raising=False)


def require_minio():
    """Without MinIO, or a client to fetch it with, a test is skipped, or under CI=true fails."""
    if not (LocalMinio().program.exists() or any(map(shutil.which, ("micromamba", "mamba", "conda")))):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("MinIO is missing: put minio or micromamba on PATH")
