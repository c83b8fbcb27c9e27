"""Pushing with less than a superuser's login, and what the doctor says of each."""

import secrets

import httpx
import pytest

from goldseed import workflows
from goldseed.gold.errors import UnreachableError
from goldseed.seeders.cvat import CvatSeeder
from tests.material import write_material
from tests.seeders.cvat import exercises
from tests.seeders.cvat.fixtures import environment
from tests.seeders.cvat.relay import relaying
from tests.seeders.cvat.rig import listed
from tests.seeders.cvat.standin.web import Reply


@pytest.fixture
def account(cvat):
    """Registers an account in a group, and returns the environment that logs in as it."""
    admin, made = cvat.client(), []

    def register(group):
        name, password = f"gs-test-{secrets.token_hex(3)}", secrets.token_hex(12)
        form = {"username": name, "email": f"{name}@example.invalid"}
        form |= {"password1": password, "password2": password}
        httpx.post(f"{cvat.url}/api/auth/register", json=form).raise_for_status()
        made.append(listed(admin, "users", username=name)[0]["id"])
        admin.patch(f"users/{made[-1]}", json={"groups": [group]}).raise_for_status()
        return {"CVAT_URL": cvat.url, "CVAT_USERNAME": name, "CVAT_PASSWORD": password}

    yield register
    for id in made:
        admin.delete(f"users/{id}")


def test_an_admin_who_is_not_staff_can_push_solve_and_clean(rig, account):
    with environment(account("admin")):
        (health,) = workflows.doctor("cvat")
        assert (health.reach, "not staff" in health.rights) == ("ready", True)
        pushed = rig(exercises.review).push().push()
        pushed.seeder.solve(pushed.start, pushed.solved)
        later = CvatSeeder(pushed.target)
        assert later.differences(pushed.solved, later.pull(pushed.start)) == []
        assert (later.mark().pushed, later.remove(), later.mark()) == ("pushed", 3, None)


def test_an_ordinary_account_does_its_own_task_and_keeps_its_real_work(cvat, account, tmp_path):
    images, gold = write_material(tmp_path / "data", "box", images=1)
    folders, login = workflows.Folders(tmp_path / "tasks", tmp_path / "out"), account("user")
    workflows.new_task("mine", [images], gold, folders, kind="fix", platform="cvat")
    holder = cvat.client(login["CVAT_USERNAME"], login["CVAT_PASSWORD"])
    real = holder.post("projects", json={"name": "mine"}).json()["id"]
    with environment(login):
        pushed = workflows.push("mine", "cvat", folders)
        assert (pushed.login, pushed.password) == (login["CVAT_USERNAME"], None)
        assert workflows.push("mine", "cvat", folders).changes == 0
        assert workflows.grade("mine", folders).score == 0
        workflows.push("mine", "cvat", folders, state="solved")
        assert workflows.grade("mine", folders).score == 1
        with pytest.raises(UnreachableError, match="needs an account for each instance"):
            workflows.push("mine", "cvat", folders.but(instance="ann"))
        workflows.clean("mine", folders)
    assert [project["id"] for project in listed(holder, "projects")] == [real]
    holder.delete(f"projects/{real}")


def test_an_ordinary_account_is_told_what_it_cannot_push(rig, account):
    with environment(account("user")):
        (health,) = workflows.doctor("cvat")
        assert "only tasks that need no other accounts" in health.rights
        review = rig(exercises.review)
        with pytest.raises(UnreachableError, match=r"test-review needs .*account.* is not an admin"):
            review.seeder.require_pushable(review.start)
    with environment(account("worker")):
        (health,) = workflows.doctor("cvat")
        assert (health.reach, "may not create projects" in health.note) == ("failed", True)


def test_the_doctor_sees_that_nobody_may_register(cvat, monkeypatch):
    with relaying(cvat.url) as relay:
        relay.fault = lambda request: request.path.endswith("/register") and (lambda forward: Reply(404, {}))
        monkeypatch.setenv("CVAT_URL", relay.url)
        (health,) = workflows.doctor("cvat")
    assert (health.reach, "lets new accounts register" in health.note) == ("failed", True)


def test_the_trial_pushes_a_project_and_leaves_nothing(cvat):
    (health,) = workflows.doctor("cvat", trial=True)
    assert list(health.trial.values()) == ["yes"]
    assert listed(cvat.client(), "projects", name="goldseed-trial") == []
