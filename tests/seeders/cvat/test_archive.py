"""With no server set, a backup takes the place of a push."""

import time
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import pytest

from goldseed import workflows
from goldseed.fixtures.build import Build
from goldseed.gold.errors import UnreachableError
from goldseed.gold.settings.cvat import LOST_IN_BACKUPS
from goldseed.gold.state import State
from goldseed.seeders.base import Target
from goldseed.seeders.cvat import CvatSeeder
from tests.seeders.cvat import exercises
from tests.seeders.cvat.fixtures import environment, needs_real_server
from tests.seeders.cvat.rig import Rig

WITH_PROJECTS = [one for one in exercises.ALL if one().start.projects]


def carried(state):
    """What a backup holds of a state's project."""
    project = state.project()
    tasks = [
        (one.name, one.items, one.subset, [job.frames for job in one.jobs]) for one in project.cvat.tasks
    ]
    shapes = {
        item: sorted(repr(shape.but(id="", group=int(shape.group or 0))) for shape in own)
        for item, own in project.current().items()
    }
    geometry = {item: sorted(shape.geometry.wkb for shape in own) for item, own in project.current().items()}
    return project.name, project.labels, tasks, shapes, geometry, project.guide, sorted(project.cvat.assets)


@pytest.mark.parametrize("exercise", WITH_PROJECTS)
def test_a_backup_reads_back_as_a_pull_would(tmp_path, exercise):
    rig = Rig(exercise(), "t", tmp_path)
    with environment({}):
        assert rig.seeder.archives()
        archive = rig.seeder.archive(rig.start)
    found = CvatSeeder.read_archive(Path(archive.path), rig.start)
    assert carried(found) == carried(rig.seeder.rehearse(rig.start, rig.start))
    assert found.unavailable == LOST_IN_BACKUPS
    assert all(task.ground_truth is None for task in found.project().cvat.tasks)
    assert all(
        words in " ".join(archive.notes) for words in ("Nothing was pushed", "cannot carry", "CVAT_URL")
    )


def test_a_task_that_starts_with_no_project_needs_a_server(tmp_path):
    rig = Rig(exercises.setting_up(), "t", tmp_path)
    with environment({}), pytest.raises(UnreachableError, match=r"a backup would hold nothing.*CVAT_URL"):
        rig.seeder.archive(rig.start)


def finished(client, started):
    address = f"requests/{quote(started.raise_for_status().json()['rq_id'], safe='')}"
    for _ in range(600):
        if (record := client.get(address).json())["status"] in ("finished", "failed"):
            break
        time.sleep(0.2)
    assert record["status"] == "finished", record["message"]
    return record


def restored(server, path, owner):
    """Restore a backup as "Create from backup" does, and give the project to an account."""
    admin = server.client()
    started = admin.post("projects/backup/", files={"project_file": ("backup.zip", Path(path).read_bytes())})
    project = finished(admin, started)["result_id"]
    user = admin.get("users", params={"username": owner}).json()["results"][0]["id"]
    admin.patch(f"projects/{project}", json={"owner_id": user}).raise_for_status()
    return project


def backed_up(server, project, path):
    admin = server.client()
    record = finished(admin, admin.post(f"projects/{project}/backup/export"))
    path.write_bytes(admin.get(record["result_url"].partition("/api/")[2]).content)
    return path


@pytest.mark.live
@needs_real_server
@pytest.mark.parametrize("exercise", WITH_PROJECTS)
def test_a_backup_restores_and_the_servers_own_reads_the_same(rig, cvat, tmp_path, exercise):
    empty = rig(exercise)
    empty.seeder.push(empty.start.but(projects=(), organisations=()))
    project = restored(cvat, empty.seeder.archive(empty.start).path, f"keeper-{empty.target.task}")
    wanted = carried(empty.seeder.rehearse(empty.start, empty.start))
    assert carried(empty.pull()) == wanted
    assert (
        carried(CvatSeeder.read_archive(backed_up(cvat, project, tmp_path / "b.zip"), empty.start)) == wanted
    )


@pytest.mark.live
@needs_real_server
def test_the_backup_of_street_v1_restores_with_equal_counts_and_geometry(cvat, tmp_path):
    folders = workflows.Folders(tmp_path / "tasks", tmp_path / "out")
    with environment({}):
        archive = workflows.push("qa-T08", "cvat", folders).archive
    start, seeder = Build.find("qa-T08", folders).start, CvatSeeder(Target("test-street", tmp_path, tmp_path))
    seeder.remove()
    seeder.push(State())
    restored(cvat, archive, "keeper-test-street")
    found = seeder.pull(start)
    seeder.remove()

    def boxes(state):
        sheets = state.project().current().items()
        return Counter((item, shape.label, shape.bounds) for item, shapes in sheets for shape in shapes)

    counts = Counter(label for _, label, _ in boxes(found).elements())
    assert (counts["persn"], counts["car"] + counts["auto"]) == (1240, 2311)
    assert boxes(found) == boxes(start)
