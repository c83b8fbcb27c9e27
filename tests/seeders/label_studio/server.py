"""A real Label Studio for tests. Import the fixtures that you need: however often, one server starts.

The program is the one in the user's cache, installed on first use. The data and the port are the tests' own.
"""

import pytest

from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token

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
