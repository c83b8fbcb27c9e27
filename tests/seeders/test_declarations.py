"""A server platform that is defined wholly here is served like a built-in one."""

from importlib.metadata import EntryPoint, EntryPoints

import pytest

from goldseed import workflows
from goldseed.gold import Platform, ShapeType, extensions
from goldseed.gold.errors import UnreachableError
from goldseed.gold.traffic import Ban
from goldseed.seeders import Rule, Seeder
from goldseed.workflows.audit import Plantings, audit
from goldseed.workflows.gateway.config import CONFIG, Route
from tests.workflows.audit.leaky import task_with, variant_of


class AcmeSeeder(Seeder):
    platform = Platform("acme", "Acme", {ShapeType.BOX}, {"image"}, gated=True)
    credentials = ("LAB_PASS",)
    gateway_rules = (Rule(Ban.IMPORT, "/v2/bulk-labels", "POST"),)
    running = True

    def connect(self):
        if not self.running:
            raise UnreachableError("Acme does not answer")
        return "http://127.0.0.1:1"

    def nothing(self, *arguments):
        return None

    mark = seal = remove = push = solve = pull = rehearse = access = nothing


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    point = EntryPoint("acme", f"{__name__}:AcmeSeeder", "goldseed.platforms")
    monkeypatch.setattr(extensions, "_installed", lambda: EntryPoints([point]))


def test_it_gets_a_doctor_line(monkeypatch):
    for name in ("CVAT_URL", "LABEL_STUDIO_URL", "LABELBOX_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    last = workflows.doctor()[-1]
    assert (last.platform, last.reach, last.url) == ("acme", "ready", "http://127.0.0.1:1")
    monkeypatch.setattr(AcmeSeeder, "running", False)
    (health,) = workflows.doctor("acme")
    assert (health.reach, health.note) == ("failed", "Acme does not answer.")


@pytest.mark.parametrize("variable", ["LAB_PASS", "ACME_ADMIN_TOKEN"])
def test_its_credentials_are_audited(variable, monkeypatch, tmp_path):
    monkeypatch.setenv(variable, "correct horse battery")
    folders = workflows.Folders(tmp_path / "tasks", tmp_path / "out")
    folders.public("leaky").mkdir(parents=True)
    (folders.public("leaky") / "notes.txt").write_text("correct horse battery")
    task = task_with(lambda exercise, *rest: exercise, "draw")
    leaks = [leak for result in audit(Plantings(task, variant_of(task)), folders) for leak in result.leaks]
    assert leaks == [f"notes.txt holds {variable}"]


def test_its_rules_reach_the_gateway(tmp_path):
    Route("mine", "acme", "http://127.0.0.1:1", ()).write(tmp_path, "127.0.0.1:2")
    assert '/v2/bulk-labels" "import"' in (tmp_path / CONFIG).read_text()
