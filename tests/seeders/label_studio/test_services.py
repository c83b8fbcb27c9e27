"""The ML backend, and the settings that say where the services are. No Label Studio is needed."""

from unittest.mock import Mock

import httpx
import pytest

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.items import Item
from goldseed.gold.settings.label_studio import (
    ML_URL,
    S3_URL,
    Bucket,
    Contribution,
    LabelStudioProject,
    Services,
)
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.seeders.base import Target
from goldseed.seeders.label_studio.buckets import Buckets
from goldseed.seeders.label_studio.services import LocalBackend, TaskServices


@pytest.fixture
def target(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDSEED_CACHE", str(tmp_path))
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "GOLDSEED_ML_URL", "GOLDSEED_S3_URL"):
        monkeypatch.delenv(name, raising=False)
    yield Target("test", tmp_path, tmp_path)
    LocalBackend().stop()


def test_the_backend_answers_for_its_items_until_the_task_is_removed(target):
    answer = Contribution(Item("a.png", 100, 100), Shapes([Shape.box((0, 0, 50, 10), "tin")]), "v1", 0.9)
    state = State((Project("p", label_studio=LabelStudioProject(services=Services(model=(answer,)))),))
    services = TaskServices(target, "http://localhost:8080")
    services.make(state)
    asked = {"tasks": [{"data": {"item": "a.png"}}, {"data": {}}]}
    with httpx.Client(base_url=LocalBackend().running().url, trust_env=False) as backend:
        assert services.address(ML_URL) == LocalBackend().running().url
        known, unknown = backend.post("/predict", json=asked).json()["results"]
        assert (known["score"], known["result"][0]["value"]["width"], unknown["result"]) == (0.9, 50, [])
        assert backend.post("/setup", json={}).json()["model_version"] == "v1"
        assert backend.post("/predict", content=b"[1]").status_code == 400
        services.remove(state)
        assert backend.post("/predict", json=asked).json()["results"][0]["result"] == []


def test_a_distant_server_is_given_the_default_addresses_or_the_users(target, monkeypatch):
    services = TaskServices(target, "https://labels.example.org")
    assert (services.address(ML_URL), services.address(S3_URL)) == (ML_URL, S3_URL)
    monkeypatch.setenv("GOLDSEED_ML_URL", "http://models.example.org/")
    assert services.address(ML_URL) == "http://models.example.org"


def test_with_no_minio_the_error_says_how_to_get_one(target, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnreachableError, match="conda-forge minio-server"):
        Buckets(target)


def test_the_users_minio_needs_keys(target, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://minio.invalid")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    with pytest.raises(InputError, match="no keys"):
        Buckets(target)


class StartingMinio:
    """MinIO's admin API, just after its start. Loading the accounts drops the policies added so far.

    The loading ends at the worst moment, unless a list of users has waited for it.
    """

    def __init__(self):
        self.loaded, self.policies, self.granted = False, set(), {}

    def user_list(self):
        if not self.loaded:
            self.loaded, self.policies = True, set()

    def policy_add(self, policy_name, policy):
        self.policies.add(policy_name)

    def user_add(self, access_key, secret_key):
        self.user_list()

    def policy_set(self, policy_name, user):
        self.granted[user] = policy_name in self.policies


def test_a_minio_that_is_still_starting_keeps_the_solvers_policy(target, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://minio.invalid")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "admin")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    admin, storage = StartingMinio(), Mock(bucket_exists=Mock(return_value=False))
    monkeypatch.setattr("minio.MinioAdmin", Mock(return_value=admin))
    monkeypatch.setattr("minio.Minio", Mock(return_value=storage))
    Buckets(target).make([Bucket("labels", writable=True)])
    assert admin.granted == {"solver-test": True}
