"""The share, as CVAT lists it: its files and folders, but no link that leads nowhere."""

from types import SimpleNamespace

from goldseed.seeders.cvat.share import Share


def listed(folder):
    return sorted(entry.name for entry in folder.iterdir() if entry.is_file() or entry.is_dir())


def test_a_solver_sees_only_the_images_and_each_task_clears_only_its_own(tmp_path):
    root, source = tmp_path / "share", tmp_path / "source"
    for folder in (root / "old", root / ".goldseed", source / "store"):
        folder.mkdir(parents=True)
    (root / ".goldseed/old").write_text("earlier")  # as earlier versions claimed an entry
    (source / "store/a.jpg").write_text("a")
    server = SimpleNamespace(
        get=lambda _, directory: [{"name": name} for name in listed(root / directory[1:])]
    )
    Share(root, "mine").fill(source, server)
    assert Share(root, "earlier").clear() == 1
    assert listed(root) == ["store"]
    assert Share(root, "mine").clear() == 1
    assert not list(root.iterdir())
