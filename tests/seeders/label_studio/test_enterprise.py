"""Enterprise and Starter Cloud, as far as the stand-in in enterprise.py knows them."""

import shutil
from pathlib import Path

import pytest

from goldseed import workflows
from goldseed.gold.errors import GoldseedError
from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token
from goldseed.seeders.label_studio.session import LabelStudioClient, MissingError
from tests.seeders.label_studio.exercises import log_in, own_task, project_id

pytestmark = pytest.mark.live


class StandIn(LocalLabelStudio):
    def prepare(self):
        super().prepare()
        shutil.copy(Path(__file__).with_name("enterprise.py"), self.home)
        with (self.home / "goldseed_settings.py").open("a") as settings:
            settings.write('MIDDLEWARE.append("enterprise.enterprise")\n')


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    server = StandIn(tmp_path_factory.mktemp("enterprise"))
    yield server.ensure(port=0).url
    server.stop()


@pytest.fixture
def owner(url, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_URL", url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", admin_token())
    return LabelStudioClient(url, admin_token())


def test_imports_are_waited_for_and_each_solver_gets_a_role_and_one_project(owner, url, task, tmp_path):
    folders = own_task(task, tmp_path)
    ann = workflows.push(task, "label-studio", folders.but(instance="ann"), state="solved")
    bob = workflows.push(task, "label-studio", folders.but(instance="bob"))
    assert [workflows.grade(task, folders.but(instance=name)).score for name in ("ann", "bob")] == [1, 0]
    solver = log_in(url, bob)
    assert len(solver.tasks(project_id(bob))) == 1
    with pytest.raises(MissingError):
        solver.tasks(project_id(ann))
    assert [workspace.title for workspace in owner.api.workspaces.list()] == ["goldseed"]


def test_an_import_that_fails_in_the_background_says_why(owner):
    project = owner.api.projects.create(title="Pictures").id
    owner.call("POST", "/api/stand-in/failure", json={"error": "Error creating tasks: the disk is full"})
    with pytest.raises(GoldseedError, match=r"rejected an import: .*the disk is full"):
        owner.import_tasks(project, [{"data": {"image": "a.png"}}])


def test_the_doctor_refuses_a_token_that_cannot_give_roles(owner):
    (health,) = workflows.doctor("label-studio")
    assert (health.reach, health.edition) == ("ready", "Enterprise")
    owner.call("POST", "/api/stand-in/role", json={"role": "MA"})
    (health,) = workflows.doctor("label-studio")
    owner.call("POST", "/api/stand-in/role", json={"role": "OW"})
    assert (health.reach, "cannot give roles" in health.note) == ("failed", True)
