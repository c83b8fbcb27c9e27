"""A CVAT server for any test: `from tests.seeders.cvat.fixtures import cvat`.

It is the real one if CVAT_URL was set when the tests began, and otherwise a fresh stand-in.
"""

import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from goldseed.seeders.base import Target
from goldseed.seeders.cvat import CvatSeeder
from tests.seeders.cvat.standin.server import standing_in
from tests.seeders.cvat.standin.world import ADMIN, World

VARIABLES = ("CVAT_URL", "CVAT_ACCESS_TOKEN", "CVAT_USERNAME", "CVAT_PASSWORD", "CVAT_SHARE")
GIVEN = {name: os.environ[name] for name in VARIABLES if name in os.environ}
TRUST = httpx.create_ssl_context()  # slow to make, so made once
needs_real_server = pytest.mark.skipif("CVAT_URL" not in GIVEN, reason="CVAT_URL is not set")


@dataclass
class Server:
    url: str
    share: Path | None
    world: World | None = None
    """The stand-in's tables. None on a real server."""

    def client(self, username=None, password=None):
        """Plain HTTP at /api/ as some account, by default the admin. It shares no code with the seeder."""
        client = httpx.Client(base_url=f"{self.url}/api/", timeout=120, verify=TRUST)
        login = {
            "username": username or os.environ["CVAT_USERNAME"],
            "password": password or os.environ["CVAT_PASSWORD"],
        }
        client.post("auth/login", json=login).raise_for_status()
        client.headers.update({"X-CSRFToken": client.cookies["csrftoken"], "Origin": self.url})
        return client

    def clean(self, task):
        """Remove a task. The stand-in is thrown away, but a real server would keep it."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CVAT_URL", self.url)
            return CvatSeeder(Target(task, Path(), Path())).remove()


@contextmanager
def environment(settings):
    with pytest.MonkeyPatch.context() as patch:
        for name in VARIABLES:
            patch.delenv(name, raising=False)
        for name, value in settings.items():
            patch.setenv(name, value)
        yield


@contextmanager
def stand_in(share, version="2.54.1"):
    """A stand-in, with the environment set for it."""
    with standing_in(share, version) as (url, world):
        login = {"CVAT_USERNAME": ADMIN[0], "CVAT_PASSWORD": ADMIN[1]}
        with environment({"CVAT_URL": url, "CVAT_SHARE": str(share), **login}):
            yield Server(url, share, world)


@pytest.fixture
def cvat(tmp_path_factory):
    """The server, with CVAT_URL, the admin's login and CVAT_SHARE set for it."""
    if "CVAT_URL" in GIVEN:
        with environment(GIVEN):
            yield Server(
                GIVEN["CVAT_URL"].rstrip("/"), Path(GIVEN["CVAT_SHARE"]) if "CVAT_SHARE" in GIVEN else None
            )
    else:
        with stand_in(tmp_path_factory.mktemp("share")) as server:
            yield server
