import zipfile

import pytest

from goldseed.gold import formats
from goldseed.gold.errors import InputError
from goldseed.gold.formats.cvat.backup import read_backup, write_backup
from goldseed.gold.formats.cvat.fit_to_platform import hosted
from goldseed.gold.state import State
from goldseed.gold.tracks import by_frame
from tests.seeders.cvat import exercises


@pytest.fixture
def backup(tmp_path):
    exercise = exercises.relabelling()
    exercise.write_media(tmp_path)
    write_backup(hosted(exercise.start.project()), tmp_path, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_real_backup_of_images(shared):
    project = read_backup(shared / "platforms/cvat/backups/backup_project_images.zip", State()).project()
    task, box = project.cvat.task("train-task"), project.current()["f000.jpg"][0]
    assert (len(project.items), project.items[0].width, task.segment_size, len(task.jobs)) == (13, 160, 2, 5)
    assert box.bounds == (10.123456789012, 20.5, 60.25, 70.987654321)
    assert (box.attributes, box.occluded, box.group) == ({"brand": "Zeta", "parked": False}, True, 3)
    assert task.ground_truth.frames == (2, 3, 6)
    assert project.labels[2].edges == (("head", "foot"),)
    assert "(ex.png)" in project.guide
    assert project.cvat.assets["ex.png"].startswith(b"\x89PNG")


def test_in_a_real_backup_of_overlapping_jobs_a_track_shows_once_a_frame(shared):
    project = read_backup(shared / "platforms/cvat/backups/backup_project_video.zip", State()).project()
    (video,) = project.items
    shown = by_frame(project.current()["clip.mp4"], video.frames)
    assert (video.media, video.frames) == ("video", 30)
    assert {len(shapes) for shapes in shown.values()} == {1}
    assert [shown[frame][0].bounds[0] for frame in (5, 17, 21)] == pytest.approx([25, 61, 73])


def test_the_same_project_gives_the_same_bytes(backup):
    write_backup(
        hosted(exercises.relabelling().start.project()), backup.parent, backup.with_name("again.zip")
    )
    assert backup.with_name("again.zip").read_bytes() == backup.read_bytes()


def test_a_backup_reads_as_gold(backup):
    assert formats.detect(backup) == "cvat-backup"
    assert len(formats.read(backup).all_shapes()) == 15


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("project.json", None),
        ("project.json", "[]"),
        ("project.json", '{"version": "9.0"}'),
        ("project.json", '{"version": "1.0", "name": "x", "labels": []}'),
        ("project.json", '{"version": "1.0", "name": "x", "labels": [7]}'),
        ("task_0/annotations.json", "[]"),
        ("task_0/annotations.json", "{"),
        ("task_1/task.json", '{"jobs": []}'),
    ],
)
def test_a_damaged_backup_is_refused_by_name(backup, member, content):
    damaged = backup.with_name("damaged.zip")
    with zipfile.ZipFile(backup) as whole, zipfile.ZipFile(damaged, "w") as archive:
        for name in whole.namelist():
            if name != member or content:
                archive.writestr(name, content if name == member else whole.read(name))
    with pytest.raises(InputError, match=r"damaged\.zip: it is not a whole CVAT project backup"):
        read_backup(damaged, State())


def test_a_truncated_backup_is_refused(backup):
    backup.write_bytes(backup.read_bytes()[:-40])
    with pytest.raises(InputError, match="archive is damaged"):
        read_backup(backup, State())
