import io
import json
import zipfile

import pytest

from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, InputError, UnreachableError, collect_warnings
from goldseed.gold.settings.cvat import Quality
from goldseed.gold.shapes import Shape
from goldseed.gold.state import SOLVER
from goldseed.seeders.accounts import password
from goldseed.seeders.base import Options, Target
from goldseed.seeders.cvat import CvatSeeder, session
from tests.seeders.cvat import exercises
from tests.seeders.cvat.fixtures import environment, stand_in
from tests.seeders.cvat.relay import relaying
from tests.seeders.cvat.rig import Rig, listed
from tests.seeders.cvat.standin.web import Reply, serving


def first_job(rig, client):
    (project,) = listed(client, "projects", owner=f"keeper-{rig.target.task}")
    return listed(client, "jobs", project_id=project["id"])[0]


@pytest.mark.parametrize("exercise", exercises.ALL)
def test_the_solver_can_solve_it_and_a_rehearsal_foresees_every_pull(rig, exercise):
    pushed = rig(exercise).push()
    seeder, start, solved = pushed.seeder, pushed.start, pushed.solved
    assert pushed.pull() == seeder.rehearse(start, start)
    assert seeder.differences(solved, pushed.pull()) != []

    seeder.solve(start, solved)
    found, foreseen = pushed.pull(), seeder.rehearse(start, solved)
    assert seeder.differences(solved, found) == []
    assert found == foreseen.but(files={})
    for path, content in foreseen.files.items():
        real = zipfile.ZipFile(pushed.target.work / path).namelist()
        assert sorted(real) == sorted(zipfile.ZipFile(io.BytesIO(content)).namelist())


def test_exports_hold_the_solved_annotations(rig):
    pushed = rig(exercises.relabelling).push()
    pushed.seeder.solve(pushed.start, pushed.solved)
    foreseen = pushed.seeder.rehearse(pushed.start, pushed.solved).files
    real = {path: (pushed.target.work / path).read_bytes() for path in foreseen}
    for files in (real, foreseen):
        val, train = (zipfile.ZipFile(io.BytesIO(files[f"out/{name}.zip"])) for name in ("val", "train"))
        assert len(json.loads(val.read("annotations/instances_validation.json"))["annotations"]) == 6
        assert train.read("obj.names").split() == [b"person", b"car"]
        assert b"0 0.098437 0.208333 0.178125 0.416667\n" in train.read("obj_train_data/f00.txt").replace(
            b"438", b"437"
        )


def test_a_report_goes_by_the_tasks_own_settings(rig):
    pushed = rig(exercises.quality).push()
    pushed.seeder.solve(pushed.start, pushed.solved)
    # Of 12 true boxes and 9 drawn, 8 pair up and 5 of those have the right label.
    assert pushed.pull().project().cvat.tasks[0].reports[0].accuracy == pytest.approx(5 / 13)


def test_the_quality_model_of_later_servers(tmp_path):
    with stand_in(tmp_path, "2.80.0"):
        pushed = Rig(exercises.quality(), "later", tmp_path / "task").push()
        assert pushed.seeder.profile() == "requirements,share"
        pushed.seeder.solve(pushed.start, pushed.solved)
        found = pushed.pull()
    task = found.project().cvat.tasks[0]
    assert task.quality == Quality(iou=0.5, low_overlap=None)
    assert task.reports[0].accuracy == pytest.approx(5 / 13)
    assert pushed.seeder.differences(pushed.solved, found) == []


def test_looking_changes_nothing_and_the_mark_tells_whether_anybody_worked(rig, cvat):
    pushed = rig(exercises.drawing).push()
    with relaying(cvat.url) as relay:
        again = CvatSeeder(
            Target(pushed.target.task, pushed.target.public, pushed.target.work, Options(relay.url))
        )
        again.connect()
        assert again.mark().seen == store.digest(again.pull(pushed.start))
        again.access(pushed.start)
        assert relay.writes() == []
    job = first_job(pushed, cvat.client())
    pushed.solver(cvat).patch(f"jobs/{job['id']}", json={"state": "completed"}).raise_for_status()
    assert pushed.seeder.mark().seen != store.digest(pushed.pull())


def test_solvers_stand_side_by_side_and_see_only_their_own(rig, cvat):
    review, shop, club = (
        rig(one).push() for one in (exercises.review, exercises.setting_up, exercises.routing)
    )
    admin = cvat.client()
    (secret,) = listed(admin, "jobs", task_id=first_job(review, admin)["task_id"], type="ground_truth")
    for pushed in (review, shop, club):
        solver = pushed.solver(cvat)
        assert solver.get(f"jobs/{secret['id']}/annotations/").status_code == 403
        assert solver.get(f"projects/{secret['project_id']}").status_code == 403
        assert [one["name"] for one in listed(solver, "projects")] == ["Routing"] * (pushed is club)
    assert {"ana", "ben"} <= {
        one["username"] for one in listed(shop.solver(cvat), "users", org="gs-test-shop")
    }
    assert review.solver(cvat).post("projects", json={"name": "mine"}).status_code == 403


def test_a_ground_truth_job_that_the_solver_could_read_is_refused(rig):
    pushed = rig(exercises.review)
    leaky = pushed.start.changed(lambda project: exercises.with_task(project, assignee=SOLVER))
    with pytest.raises(InputError, match="could read the ground-truth job of task cam"):
        pushed.seeder.push(leaky)
    assert pushed.pull().projects == ()


def test_solving_fails_where_the_solver_lacks_the_right(rig):
    pushed = rig(exercises.review).push()
    beyond = pushed.start.changed(lambda project: project.but(labels=(exercises.CAR, exercises.POSE)))
    with pytest.raises(UnreachableError, match=r"refused PATCH /api/projects/.* as solver-test-review: 403"):
        pushed.seeder.solve(pushed.start, beyond)


def test_remove_takes_what_the_solver_made_and_leaves_a_strangers_namesake(rig, cvat):
    pushed, admin = rig(exercises.setting_up).push(), cvat.client()
    pushed.seeder.solve(pushed.start, pushed.solved)
    solver = pushed.solver(cvat)
    solver.post("tasks", json={"name": "stray", "labels": [{"name": "x"}]}).raise_for_status()
    solver.patch(f"users/{solver.get('users/self').json()['id']}", json={"username": "gs-test-renamed"})
    assert [(one.name, one.cvat.tasks[0].name) for one in pushed.pull().projects] == [
        ("Shelf", "store"),
        ("", "stray"),
    ]
    strangers = admin.post("projects", json={"name": "Shelf"}).json()["id"]

    assert pushed.seeder.remove() >= 5
    assert [one["id"] for one in listed(admin, "projects", name="Shelf")] == [strangers]
    assert listed(admin, "tasks", name="stray") + listed(admin, "organizations", slug="gs-test-shop") == []
    assert listed(admin, "users", username="gs-test-renamed") == []
    assert not (cvat.share and (cvat.share / "gs-test-store").exists())
    assert (pushed.seeder.mark(), pushed.seeder.remove()) == (None, 0)
    admin.delete(f"projects/{strangers}")


def test_a_strangers_account_or_organisation_stops_the_push(rig, cvat):
    pushed, admin = rig(exercises.routing), cvat.client()
    organisation = admin.post("organizations", json={"slug": "gs-test-club"}).json()
    with pytest.raises(InputError, match="somebody else has the organisation gs-test-club"):
        pushed.push()
    admin.delete(f"organizations/{organisation['id']}")

    secret = password("a stranger")
    form = {"username": "gs-test-zoe", "email": "zoe@example.com", "password1": secret, "password2": secret}
    cvat.client().post("auth/register", json=form).raise_for_status()
    with pytest.raises(InputError, match="somebody else has the account gs-test-zoe"):
        pushed.seeder.push(pushed.start.but(accounts=(*pushed.start.accounts, "gs-test-zoe")))
    admin.delete(f"users/{listed(admin, 'users', username='gs-test-zoe')[0]['id']}")


def test_act_accepts_the_invitations_that_wait(tmp_path):
    with stand_in(tmp_path) as server:
        server.world.confirm_invitations = True
        pushed = Rig(exercises.founding(), "acme", tmp_path / "task").push()
        solver = pushed.solver(server)
        solver.post("organizations", json={"slug": "acme"})
        solver.post("invitations?org=acme", json={"email": "dan@goldseed.invalid", "role": "maintainer"})
        assert pushed.pull().organisations[0].members == {}
        assert pushed.seeder.act() == ["dan accepted the invitation to acme"]
        assert pushed.pull().organisations[0].members == {"dan": "maintainer"}
        assert pushed.seeder.act() == []


def test_a_pull_copes_with_whatever_the_server_accepted(rig, cvat):
    pushed = rig(exercises.drawing).push()
    solver, job = pushed.solver(cvat), first_job(pushed, cvat.client())
    spot = listed(solver, "labels", job_id=job["id"], name="spot")[0]["id"]

    def shape(type, points, frame=1):
        return {"type": type, "points": points, "frame": frame, "label_id": spot}

    odd = [
        shape("rectangle", [30, 40, 10, 20]),
        shape("mask", [1, 999, 0, 0, 1, 1]),
        shape("polygon", [0, 0, 5, 5, 9, 9]),
        shape("rectangle", [1, 1, 2, 2], frame=2),
    ]
    keyframe = {"type": "rectangle", "points": [0, 0, 4, 4], "frame": 1, "outside": False}
    track = {"label_id": spot, "frame": 1, "shapes": [keyframe]}
    solver.put(f"jobs/{job['id']}/annotations/", json={"shapes": odd, "tracks": [track]}).raise_for_status()
    with collect_warnings() as warnings:
        found = pushed.pull().project().current()
    assert found["f00.jpg"].areas.tolist() == [400, 3, 16]
    assert found["f01.jpg"].areas.tolist() == [1, 16]
    assert warnings == ["f00.jpg: a polygon labelled 'spot' encloses nothing, and was left out"]

    cvat.client().patch(f"tasks/{job['task_id']}/data/meta", json={"deleted_frames": [2]}).raise_for_status()
    assert len(pushed.pull().project().current()["f01.jpg"]) == 0


def test_differences_name_what_the_server_lost(rig, cvat):
    pushed, admin = rig(exercises.relabelling).push(), cvat.client()
    job = first_job(pushed, admin)
    admin.delete(f"labels/{listed(admin, 'labels', project_id=job['project_id'], name='auto')[0]['id']}")
    admin.patch(f"jobs/{job['id']}", json={"stage": "validation"})
    assert pushed.seeder.differences(pushed.start, pushed.pull())[:3] == [
        "Street: the label auto is missing or changed",
        "Street: task t: its jobs came back changed",
        "Street: f00.jpg: 3 shapes were sent and 2 came back",
    ]


def test_a_large_upload_goes_in_chunks_and_lists_in_pages(rig, monkeypatch):
    monkeypatch.setattr(session, "CHUNK", 1500)
    monkeypatch.setattr(session, "_PAGE", 2)
    assert len(rig(exercises.review).push().pull().project().cvat.tasks[0].jobs) == 3


def test_a_file_that_the_server_cannot_read_is_reported(rig):
    pushed = rig(exercises.skeletons)
    (pushed.target.public / "input/f00.jpg").write_bytes(b"not a picture")
    with pytest.raises(GoldseedError, match="CVAT failed to read the files of task gym"):
        pushed.push()
    assert pushed.seeder.mark() is None


def test_with_no_share_the_files_are_uploaded(rig, monkeypatch):
    monkeypatch.delenv("CVAT_SHARE", raising=False)
    pushed = rig(exercises.setting_up).push()
    assert "share" not in pushed.seeder.profile()
    assert "must be uploaded" in pushed.seeder.access(pushed.start).notes[-1]
    pushed.seeder.solve(pushed.start, pushed.solved)
    assert pushed.seeder.differences(pushed.solved, pushed.pull()) == []


def test_a_share_that_is_not_the_servers_or_holds_a_strangers_folder(rig, monkeypatch, tmp_path):
    monkeypatch.setenv("CVAT_SHARE", str(tmp_path))
    pushed = rig(exercises.setting_up)
    with pytest.raises(InputError, match="does not see what was put here"):
        pushed.push()
    pushed.seeder.remove()
    (tmp_path / "gs-test-store").mkdir()
    with pytest.raises(InputError, match="has this already, and not from this task"):
        pushed.push()
    pushed.seeder.remove()
    assert (tmp_path / "gs-test-store").is_dir()


def test_nothing_is_made_for_a_shape_that_fails_the_check(rig):
    pushed = rig(exercises.drawing)
    with pytest.raises(InputError, match="lies outside the image"):
        pushed.seeder.push(pushed.start.with_work({"f00.jpg": [Shape.box((900, 0, 910, 9), "car")]}))
    assert pushed.seeder.remove() == 0


def test_an_access_token_can_pull_but_not_push(rig, cvat):
    pushed, admin = rig(exercises.review).push(), cvat.client()
    token = admin.post("auth/access_tokens", json={"name": "goldseed test"}).json()
    with environment({"CVAT_URL": cvat.url, "CVAT_ACCESS_TOKEN": token["value"]}):
        seeder = CvatSeeder(pushed.target)
        assert seeder.pull(pushed.start) == pushed.pull()
        with pytest.raises(InputError, match="no access token change accounts"):
            seeder.remove()
    admin.delete(f"auth/access_tokens/{token['id']}")


def test_wrong_logins_say_what_to_mend_and_hold_no_secret(rig, monkeypatch):
    pushed = rig(exercises.skeletons).push()
    access = pushed.seeder.access(pushed.start)
    monkeypatch.delenv("CVAT_ACCESS_TOKEN", raising=False)
    monkeypatch.setenv("CVAT_USERNAME", access.login)
    monkeypatch.setenv("CVAT_PASSWORD", "quite wrong")
    with pytest.raises(UnreachableError, match="Check CVAT_USERNAME and CVAT_PASSWORD") as caught:
        CvatSeeder(pushed.target).connect()
    assert "quite wrong" not in str(caught.value)
    monkeypatch.delenv("CVAT_PASSWORD")
    with pytest.raises(InputError, match="there is no login"):
        CvatSeeder(pushed.target).connect()
    monkeypatch.undo()


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (Reply(200, b"<html>"), "does not answer as CVAT does"),
        (Reply(200, []), "does not answer as CVAT does"),
        (Reply(404, b"<html>"), "Check the address"),
        (
            Reply(301, headers=[("Location", "https://cvat.invalid/api/x")]),
            r"redirects to https://cvat\.invalid\. Give",
        ),
        (
            Reply(200, {"groups": ["admin"], "version": "2.11.0"}),
            r"runs CVAT 2\.11\.0\. goldseed needs 2\.54",
        ),
    ],
)
def test_a_server_that_will_not_do(tmp_path, reply, complaint):
    with serving(lambda request: reply) as url, environment({"CVAT_URL": url, "CVAT_ACCESS_TOKEN": "token"}):
        seeder = CvatSeeder(Target("t", tmp_path, tmp_path))
        with pytest.raises(UnreachableError, match=complaint):
            seeder.connect()


def test_a_server_that_is_down(tmp_path):
    with serving(lambda request: None) as url:
        pass
    with environment({"CVAT_URL": url, "CVAT_ACCESS_TOKEN": "token"}):
        seeder = CvatSeeder(Target("t", tmp_path, tmp_path))
        with pytest.raises(UnreachableError, match="cannot reach CVAT"):
            seeder.connect()
