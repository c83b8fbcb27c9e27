"""A real Label Studio for tests. Import the fixtures that you need: however often, one server starts.

The program is the one in the user's cache, installed on first use. The data and the port are the tests' own.
"""

import os
import shutil

import pytest

from goldseed.seeders.label_studio.buckets import LocalMinio
from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token
from goldseed.seeders.label_studio.services import LocalBackend

SERVER = pytest.StashKey[LocalLabelStudio]()


@pytest.fixture(scope="session")
def label_studio_server(pytestconfig, tmp_path_factory):
    if SERVER not in pytestconfig.stash:
        server = LocalLabelStudio(tmp_path_factory.mktemp("cache") / "servers" / LocalLabelStudio.name)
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
    return url


@pytest.fixture
def local_label_studio(label_studio_server, monkeypatch):
    """The same server as the one that goldseed runs itself, with none named in the environment."""
    cache = label_studio_server.home.parents[1]
    if not (cache / "programs").exists():
        (cache / "programs").symlink_to(label_studio_server.program.parent)
    monkeypatch.setenv("GOLDSEED_CACHE", str(cache))
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)
    monkeypatch.delenv("LABEL_STUDIO_API_KEY", raising=False)
    yield label_studio_server
    label_studio_server.ensure()


@pytest.fixture
def with_services(local_label_studio, monkeypatch):
    """The local server, with an ML backend and a MinIO of the tests' own for any task that needs them."""
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "GOLDSEED_ML_URL", "GOLDSEED_S3_URL"):
        monkeypatch.delenv(name, raising=False)
    services = LocalBackend(), LocalMinio()
    yield local_label_studio
    for service in services:
        service.stop()


def require_minio():
    """Without MinIO, or a client to fetch it with, a test is skipped, or under CI=true fails."""
    if not (LocalMinio().program.exists() or any(map(shutil.which, ("micromamba", "mamba", "conda")))):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("MinIO is missing: put minio or micromamba on PATH")
