"""On the user's own Community server, where every account can read and change every project."""

import io

import pytest
from PIL import Image

from goldseed.gold.errors import InputError
from goldseed.seeders.base import Options
from goldseed.seeders.label_studio.session import LabelStudioClient
from goldseed.workflows import doctor
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade
from tests.seeders.label_studio.exercises import own_task, project_id, texts

pytestmark = pytest.mark.live


@pytest.fixture
def careful(label_studio, monkeypatch):
    """The default settings, and a server on which the other tests have left nothing."""
    monkeypatch.delenv("GOLDSEED_TRUST_SOLVERS")
    every = LabelStudioClient.projects
    earlier = set()

    def since_then(client):
        return (project for project in every(client) if project.id not in earlier)

    monkeypatch.setattr(LabelStudioClient, "projects", since_then)
    return earlier


@pytest.fixture
def server(careful, admin):
    careful.update([project.id for project in admin.projects()])
    return admin


def test_two_exercises_on_the_same_pictures_are_refused(server, task, tmp_path):
    folders = own_task(task, tmp_path)
    own_task(f"{task}-draw", tmp_path, "draw")
    push(task, "label-studio", folders, state="solved")
    push(task, "label-studio", folders)
    for name, own in ((f"{task}-draw", folders), (task, folders.but(instance="ann"))):
        with pytest.raises(InputError, match=r"also has fruit\.png.*could copy the answers"):
            push(name, "label-studio", own)
    assert len(list(server.projects())) == 1


def test_the_curators_own_project_counts_once_it_has_the_picture_and_an_annotation(server, task, tmp_path):
    folders, other = own_task(task, tmp_path), io.BytesIO()
    Image.new("RGB", (9, 9)).save(other, "PNG")
    project = server.api.projects.create(title="Our gold").id

    def add(content):
        (url,) = server.upload(project, [("fruit.png", content)])
        return server.api.tasks.create(project=project, data={"image": url}).id

    server.api.annotations.create(add(other.getvalue()), result=[])
    push(task, "label-studio", folders)
    server.api.annotations.create(add((tmp_path / "fruit.png").read_bytes()), result=[])
    with pytest.raises(InputError, match="the project 'Our gold'"):
        push(task, "label-studio", folders, state="solved")
    assert grade(task, folders).score == 0  # the earlier push still stands


def test_equal_texts_are_refused_too(server, connect, task):
    connect().push(texts())
    with pytest.raises(InputError, match="also has letter"):
        connect(name=f"{task}-next").require_pushable(texts())


def test_work_saved_by_another_account_is_named_and_can_be_counted(admin, task, tmp_path):
    folders = own_task(task, tmp_path, "draw")
    (solved,) = admin.tasks(project_id(push(task, "label-studio", folders, state="solved")))
    (fresh,) = admin.tasks(project_id(push(task, "label-studio", folders)))
    admin.api.annotations.create(fresh["id"], result=[])
    admin.api.annotations.create(fresh["id"], result=solved["annotations"][0]["result"])
    (note,) = grade(task, folders).notes
    assert "admin@goldseed.invalid saved work on fruit.png, and" in note
    graded = grade(task, folders, options=Options(saved_by="Admin@goldseed.invalid"))
    assert (graded.score, graded.notes) == (1, ())
    with pytest.raises(InputError, match="unknown account"):
        grade(task, folders, options=Options(saved_by="nobody@example.invalid"))


def test_the_doctor_tries_the_sign_up_form_and_a_push(proxy):
    (health,) = doctor("label-studio", trial=True)
    assert (health.version, health.edition, *health.trial.values()) == ("1.23.2", "Community", "yes")
    proxy.once("GET /user/signup/.*", 302)  # as with single sign-on
    (health,) = doctor("label-studio")
    assert (health.reach, "no sign-up form" in health.note) == ("failed", True)
