"""The seeder against the real server."""

import io
import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, InputError, collect_warnings
from goldseed.gold.images import open_image
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.state import SOLVER, Project, State
from goldseed.seeders import accounts
from goldseed.seeders.base import Mark
from goldseed.seeders.label_studio import media, projects
from tests.seeders.label_studio.exercises import log_in, marks, pictures, project_id, recordings, texts

pytestmark = pytest.mark.live

MARK = Mark("a" * 24, "b" * 24, "c" * 24)


def without_ids(state):
    def plain(project):
        return project.but(annotations=tuple(one.but(id="") for one in project.annotations))

    return state.but(projects=tuple(map(plain, state.projects)))


def test_pictures_texts_and_recordings_read_back_as_pushed_and_as_rehearsed(seeder, admin, tmp_path):
    start = pictures(tmp_path)
    start = start.but(projects=start.projects + texts().projects + recordings(tmp_path).projects)
    seeder.push(start)
    found = seeder.pull(start)
    assert seeder.differences(start, found) == []
    assert without_ids(found) == without_ids(seeder.rehearse(start, start))
    assert store.digest(found) == store.digest(seeder.pull(start))
    ana, ben = found.project().annotations
    assert (ana.author, ana.edited_by, ana.lead_time, ben.author) == ("ana", "", 9.5, "ben")
    (guess,) = found.project().predictions
    assert (guess.author, guess.score, guess.shapes[0].score) == ("net", 0.5, 0.75)
    id = project_id(seeder.access(start))
    assert not any(one["ground_truth"] for one in admin.tasks(id)[0]["annotations"])
    instructions = admin.api.projects.get(id).expert_instruction
    assert "<em>every</em>" in instructions
    assert "<script" not in instructions


def test_solving_adds_edits_and_deletes_through_the_solvers_own_login(seeder, tmp_path):
    start = pictures(tmp_path)
    box = marks(Shape.box((3, 3, 9, 9), "car"))
    edited = start.project().annotations[0].but(shapes=box, edited_by=SOLVER)
    solved = start.changed(lambda one: one.but(annotations=(edited,))).with_work({"third.png": box})
    own = texts("Mine").with_work({"letter": []}).project().but(owner=SOLVER)
    solved = solved.but(projects=(*solved.projects, own))
    seeder.push(start)
    seeder.solve(start, solved)
    found = seeder.pull(start)
    assert seeder.differences(solved, found) == []
    assert [(one.author, one.edited_by) for one in found.project().annotations] == [
        ("ana", SOLVER),
        (SOLVER, ""),
    ]
    assert found.project("Mine").owner == SOLVER
    assert without_ids(found) == without_ids(seeder.rehearse(start, solved))


def test_work_that_hides_behind_the_solvers_is_compared_too(seeder, tmp_path):
    wanted = pictures(tmp_path).with_work({"first.png": []})
    found = wanted.changed(lambda one: one.but(annotations=one.annotations[1:]))
    assert seeder.differences(wanted, found) == ["first.png: 1 annotations by ana were sent and 0 came back"]


def test_removal_takes_the_mark_and_the_tasks_own_projects_only(seeder, connect, admin, label_studio, task):
    start, neighbour = texts(), connect(name=f"{task}-next")
    assert (seeder.mark(), seeder.remove()) == (None, 0)
    for one in (seeder, neighbour):
        one.push(start)
        assert one.mark() is None
        one.seal(MARK)
    strangers = admin.api.projects.create(title="Letters").id
    solvers = log_in(label_studio, seeder.access(start)).api.projects.create(title="Scribbles").id
    later = connect()
    assert (later.mark(), later.remove(), later.mark()) == (MARK, 2, None)
    assert later.pull(start).projects == ()
    left = {one.id for one in admin.projects()}
    assert strangers in left
    assert solvers not in left
    assert (neighbour.mark(), neighbour.differences(start, neighbour.pull(start))) == (MARK, [])


def test_a_strangers_account_stops_the_push_before_any_project_is_made(seeder, admin, task):
    admin.api.users.create(email=accounts.email(f"junior-{task}"), username="stranger")
    start = texts().but(accounts=(f"junior-{task}",))
    with pytest.raises(GoldseedError, match=f"junior-{task}@goldseed.invalid exists and is someone else's"):
        seeder.push(start)
    assert seeder.pull(start).projects == ()


def test_what_was_pushed_under_another_secret_is_not_removed(seeder, connect, monkeypatch):
    seeder.push(texts())
    monkeypatch.setenv("GOLDSEED_SECRET", "somebody else's")
    with pytest.raises(GoldseedError, match="GOLDSEED_SECRET"):
        connect().remove()
    assert len(seeder.pull(texts()).projects) == 1


def test_drafts_and_skips_are_no_work_and_the_last_save_counts(seeder, label_studio, tmp_path):
    start = pictures(tmp_path)
    seeder.push(start)
    before, access = seeder.pull(start), seeder.access(start)
    solver = log_in(label_studio, access)
    task = solver.tasks(project_id(access))[0]
    solver.http.post(f"/api/tasks/{task['id']}/drafts", json={"result": [], "lead_time": 1})
    solver.api.annotations.create(task["id"], result=[], was_cancelled=True)
    assert seeder.pull(start) == before
    solver.api.annotations.create(task["id"], result=[])
    bens = max(task["annotations"], key=lambda one: one["id"])
    solver.api.annotations.update(bens["id"], result=bens["result"])
    assert len(seeder.pull(start).project().current()["first.png"]) == 1


def test_pull_survives_what_a_solver_can_do_to_a_project(seeder, label_studio, tmp_path):
    start = pictures(tmp_path)
    seeder.push(start)
    access = seeder.access(start)
    solver, id = log_in(label_studio, access), project_id(access)
    first, _, third = solver.tasks(id)
    control = {"from_name": "polygon", "to_name": "image", "original_width": 200, "original_height": 100}
    scribbles = [
        control | {"id": "a", "type": "polygonlabels", "value": {"points": [[1, 1]], "polygonlabels": []}},
        control | {"id": "b", "type": "rating", "value": {"rating": 3}},
        {"type": "relation", "from_id": "a", "to_id": "gone", "direction": "right"},
    ]
    solver.api.tasks.delete(str(third["id"]))
    solver.api.projects.import_tasks(id, request=[first["data"], {"image": "/nowhere.png", "list": [1]}])
    solver.http.post(
        f"/api/projects/{id}/import", files={"f": ("own.png", (tmp_path / "input/third.png").read_bytes())}
    )
    config = solver.api.projects.get(id).label_config.replace('"nail"', '"tack"')
    solver.api.projects.update(id, title="Renamed", label_config=config)
    solver.api.annotations.create(first["id"], result=scribbles)
    solver.api.projects.create()
    with collect_warnings():
        streets, untitled = seeder.pull(start).projects
    assert (streets.name, untitled.owner, untitled.items) == ("Streets", SOLVER, ())
    assert [item.name.split(" (")[0] for item in streets.items if "task " not in item.name[:5]] == [
        "first.png", "side street/ä 2.jpg", "first.png", "own.png",
    ]  # fmt: skip
    assert len(streets.current()["first.png"]) == 0
    assert {"tack", "nail"} & {label.name for label in streets.labels} == {"tack"}
    store.decode(store.encode(streets), Project)
    solver.api.projects.delete(id)
    assert [project.owner for project in seeder.pull(start).projects] == [SOLVER]


def test_a_tiff_and_a_turned_photograph_are_served_upright(seeder, label_studio, tmp_path):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 255, (20, 30, 3), dtype=np.uint8))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture.save(tmp_path / "turned.jpg", exif=exif)
    picture.save(tmp_path / "scan.tif")
    images = [open_image(tmp_path / name) for name in ("turned.jpg", "scan.tif")]
    start = State(
        (Project("ab", (Label("x"),), tuple(one.item().but(path=one.path.name) for one in images)),)
    )
    seeder.push(start)
    assert seeder.differences(start, seeder.pull(start)) == []
    access = seeder.access(start)
    solver = log_in(label_studio, access)
    for image, task in zip(images, solver.tasks(project_id(access)), strict=True):
        served = Image.open(io.BytesIO(solver.http.get(task["data"]["image"]).content))
        assert not served.getexif()
        assert np.array_equal(served, image.overview())


@pytest.mark.parametrize("item", [Item("a.svs", 900, 900, "slide"), Item("wide.png", 20_000, 10)])
def test_what_a_browser_cannot_show_is_refused(seeder, item):
    start = State((Project("Large", items=(item,)),))
    with pytest.raises(InputError, match=f"{item.name}: Label Studio cannot show"):
        seeder.require_pushable(start)
    assert seeder.pull(start).projects == ()


def test_files_keep_their_items_across_batches(seeder, admin, tmp_path, monkeypatch):
    monkeypatch.setattr(media, "BATCH_FILES", 2)
    monkeypatch.setattr(projects, "TASKS_PER_IMPORT", 2)
    start = pictures(tmp_path, "A name of more than fifty characters, which no title may have")
    seeder.push(start)
    assert seeder.differences(start, seeder.pull(start)) == []
    files = [task["data"]["image"].split("-")[-1] for task in admin.tasks(project_id(seeder.access(start)))]
    assert files == ["first.png", "_2.jpg", "third.png"]


def test_a_personal_token_serves_as_well_as_a_legacy_one(seeder, connect, label_studio, monkeypatch):
    seeder.push(texts())
    seeder.seal(MARK)
    person = log_in(label_studio, seeder.access(texts()))
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", json.loads(person.http.post("/api/token/").text)["token"])
    assert (connect().mark(), connect().remove()) == (MARK, 1)
