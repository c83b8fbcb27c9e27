import secrets

import pytest

from goldseed.seeders.base import Options, Target
from goldseed.seeders.label_studio import LabelStudioSeeder
from goldseed.seeders.label_studio.server import admin_token
from goldseed.seeders.label_studio.session import LabelStudioClient
from tests.seeders.label_studio.proxy import proxy_to
from tests.seeders.label_studio.server import label_studio, label_studio_server, own_cache

__all__ = ["label_studio", "label_studio_server", "own_cache"]


@pytest.fixture
def task():
    """A name that no other test has used on the server."""
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def connect(task, tmp_path):
    """Makes a connected seeder, as each new command does."""

    def connected(url=None, name=task):
        seeder = LabelStudioSeeder(Target(name, tmp_path, tmp_path / "work", Options(url=url)))
        seeder.connect()
        return seeder

    return connected


@pytest.fixture
def seeder(label_studio, connect):
    return connect()


@pytest.fixture
def admin(label_studio):
    return LabelStudioClient(label_studio, admin_token())


@pytest.fixture
def proxy(label_studio, monkeypatch):
    """A proxy in front of the server, which the environment names in its place."""
    with proxy_to(label_studio) as proxy:
        monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
        yield proxy
