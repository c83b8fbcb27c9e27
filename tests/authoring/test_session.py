import shutil

import numpy as np
import pytest
import shapely

from goldseed.authoring import palette
from goldseed.authoring.drawing import draw, open_task
from goldseed.authoring.editor import Editor
from goldseed.authoring.journal import Journal
from goldseed.authoring.session import EditingSession
from goldseed.authoring.storage import ChangedOnDiskError
from goldseed.fixtures.build import build, context_as_built
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.gold import Gold, InputError, Item, Label, Shape, formats
from goldseed.gold.errors import collect_warnings
from goldseed.workflows.comparing import compare
from goldseed.workflows.creating import new_task
from goldseed.workflows.curating import Curation
from tests.authoring.material import open_editor, write_photo


def reopened(editor, path, gold=None):
    editor.session.close()
    again = open_editor(path, gold)
    again.session.close()
    return again


def journal_of(editor):
    editor.session.close()
    journal = Journal(editor.session.files.target)
    journal.close()
    return journal.path


def test_unsaved_edits_come_back_and_can_be_undone(editor, photo):
    editor.add(Shape.box((0.1, 0.2, 30.3, 40.4), angle=12.5))
    editor.add(Shape.point(1 / 3, 2 / 3))
    editor.undo()
    with collect_warnings() as notes:
        again = reopened(editor, photo)
    assert again.document.gold() == editor.document.gold() and again.session.unsaved
    assert "recovered" in notes[0]
    again.undo()
    assert len(again.index) == 2


def test_a_journal_cut_at_any_byte_gives_the_edits_before_the_cut_and_takes_more(editor, photo):
    editor.session.save()
    for x in range(3):
        editor.add(Shape.point(x, 0))
    path = journal_of(editor)
    content = path.read_bytes()
    for length in [*range(0, len(content), 37), len(content) - 1, len(content)]:
        path.write_bytes(content[:length])
        finished = max(content[:length].count(b"\n") - 1, 0)
        again = open_editor(photo)
        again.add(Shape.point(9, 9))
        assert len(reopened(again, photo).index) == finished + 1


def test_a_journal_that_cannot_be_read_is_kept_aside(editor, photo):
    path = journal_of(editor)
    content = path.read_bytes().replace(b'"version":1', b'"version":9')
    path.write_bytes(content)
    with collect_warnings() as notes:
        reopened(editor, photo)
    assert "could not be read" in notes[0]
    assert [kept.read_bytes() for kept in path.parent.glob("*.unread")] == [content]


def test_an_edit_that_could_not_be_journalled_is_written_with_the_next(editor, photo, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", full)
        editor.add(Shape.point(1, 1))
    assert "No space" in str(editor.session.journal_error)
    editor.add(Shape.point(9, 9))
    assert editor.session.journal_error is None
    assert len(reopened(editor, photo).index) == 2


def test_a_pixel_size_that_was_given_once_is_kept(photo):
    session = EditingSession.open([photo], mpp=0.25)
    session.save()
    session.close()
    assert reopened(open_editor(photo), photo).item.mpp == 0.25


def test_one_window_at_a_time(editor, photo):
    with pytest.raises(InputError, match="another window"):
        EditingSession.open([photo])


def test_saving_keeps_the_palette_repairs_crossings_and_leaves_nothing_to_recover(editor, photo):
    bowtie = shapely.Polygon([(0, 0), (20, 20), (20, 0), (0, 20)])
    editor.add(Shape.polygon(bowtie).but(geometry=bowtie))
    editor.tag()
    with collect_warnings() as notes:
        editor.session.save()
    again = reopened(editor, photo)
    assert "repaired" in notes[0] and not again.session.unsaved
    assert again.document.gold().shapes == editor.document.gold().shapes
    assert again.document.labels == palette.with_hotkeys(editor.document.labels)


@pytest.mark.parametrize("choice", ["merge", "overwrite"])
def test_a_file_that_changed_meanwhile_is_never_overwritten_silently(editor, choice):
    session, path = editor.session, editor.session.files.target
    editor.apply("Add", [Shape.point(n, n, "tumor", id=id) for n, id in enumerate(["both", "theirs"])])
    session.save()
    formats.write(formats.read(path).mapped(lambda shapes: shapes.but(name="changed")), path, "geojson")
    theirs = path.read_bytes()
    editor.apply("Name", [editor.index["both"].but(name="mine")])
    with pytest.raises(ChangedOnDiskError):
        session.save()
    assert path.read_bytes() == theirs and session.unsaved
    if choice == "merge":
        session.merge()
    session.save(overwrite=choice == "overwrite")
    names = [shape.name for shape in formats.read(path).all_shapes()]
    backups = [file.read_bytes() for file in path.parent.glob("*.bak")]
    assert (names, backups) == ((["mine", "changed"], []) if choice == "merge" else (["mine", ""], [theirs]))


@pytest.mark.parametrize(("name", "format"), [("photo.geojson", "qupath"), ("photo.xml", "asap")])
def test_another_tools_file_is_read_and_left_alone(photo, name, format):
    theirs = photo.with_name(name)
    formats.write(
        Gold.of([(reopened(open_editor(photo), photo).item, [Shape.point(5, 5, "x")])]), theirs, format
    )
    content = theirs.read_bytes()
    editor = open_editor(photo, theirs)
    editor.add(Shape.point(9, 9))
    editor.session.save()
    with pytest.raises(InputError, match="comes from it"):
        editor.session.export(theirs, format, replace=True)
    assert theirs.read_bytes() == content
    assert editor.session.files.target.name == "photo.goldseed.geojson"
    assert len(reopened(editor, photo, theirs).index) == 2


def test_a_folder_saves_a_file_for_each_image_and_undo_turns_to_the_image_it_changes(tmp_path):
    folder = tmp_path / "photos"
    for name in "abc":
        write_photo(folder / f"{name}.png")
    (folder / "broken.png").write_bytes(b"not a picture")
    with collect_warnings() as notes:
        editor = open_editor(folder, classes=("car",))
    assert "broken.png is left out" in notes[0]
    for _ in range(2):
        editor.add(Shape.point(1, 1))
        editor.step(1)
    editor.session.save()
    palette.put_label(editor.document, Label("van"), replacing="car")
    editor.session.save()
    assert sorted(path.name for path in (folder / "gold").iterdir()) == ["a.geojson", "b.geojson"]
    assert formats.read(folder / "gold").all_shapes().labels.tolist() == ["van", "van"]
    editor.undo()
    editor.undo()
    assert (editor.name, len(editor.index)) == ("b.png", 0)
    editor.session.close()


def test_a_sign_off_stands_until_an_edit_here_or_elsewhere(editor, photo):
    editor.add(Shape.ellipse((10, 10, 50, 30), angle=30, attributes={"size": 2.0}))
    editor.add(Shape.polygon([(0, 0), (0, 9), (9, 9)]))
    editor.session.sign_off("Curator C", [editor.name])
    editor.delete()
    assert not editor.session.sign_offs.stands(editor.name)
    editor.undo()
    editor.session.save()
    sign_offs = reopened(editor, photo).session.sign_offs
    assert sign_offs.stands(editor.name) and sign_offs.signatures[editor.name].name == "Curator C"
    path = editor.session.files.target
    formats.write(formats.read(path).mapped(lambda shapes: shapes.shifted(0.001, 0)), path, "geojson")
    assert not reopened(editor, photo).session.sign_offs.stands(editor.name)


def test_unsettled_gold_cannot_be_signed_off(editor):
    editor.add(Shape.point(1, 1, attributes={"disputed": "class"}))
    with pytest.raises(InputError, match="not settled"):
        editor.session.sign_off("Curator C", [editor.name])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "no screen"),
        ({"task": "qa-T04"}, "give an image, a folder or --task"),
        ({"gold": "missing.xml"}, "no such gold"),
        ({"curators": ["a", "b"]}, "no consensus"),
    ],
)
def test_draw_explains_what_it_cannot_open(photo, monkeypatch, arguments, words):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("sys.platform", "linux")
    arguments = {
        name: photo.with_name(value) if name == "gold" else value for name, value in arguments.items()
    }
    with pytest.raises(InputError, match=words):
        draw([photo], **arguments)


def test_a_consensus_of_files_that_name_no_image_opens_on_it_and_only_with_its_curators(photo, monkeypatch):
    files = [photo.with_name(f"{x}.xml") for x in (10, 100, 200)]
    for file in files:
        formats.write(Gold.of([(Item(""), [Shape.point(int(file.stem), 5, "cell")])]), file, "asap")
    consensus = compare(files[:2], photo.parent / "out").consensus
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for curators, words in ((files[1::-1], "no screen"), (files[1:], "not the consensus")):
        with pytest.raises(InputError, match=words):
            draw([photo], consensus, curators=curators)


def test_every_slide_annotation_is_saved_with_the_coordinates_it_was_read_with(shared, tmp_path):
    samples = shared / "samples"
    files = [path for name in ("aperio", "asap", "qupath") for path in sorted((samples / name).glob("*/*"))]
    files += [samples / "cases/bowtie/bowtie.geojson", *samples.glob("cases/a[ps]*/*.xml")]
    assert len(files) > 25
    photo = write_photo(tmp_path / "photo.png")
    for index, file in enumerate(files):
        with collect_warnings() as notes:
            gold = formats.read(shutil.copy(file, tmp_path))
        session = EditingSession({gold.items[0].name: photo}, gold, tmp_path / f"{index}.geojson")
        session.checker(gold.items[0].name).work()
        session.save()
        session.close()
        assert formats.read(session.files.target).shapes == gold.shapes, file
        assert file.stem != "bowtie" or "repaired" in notes[0]


def test_an_edit_of_a_built_in_task_reaches_its_answers(tmp_path):
    folders = Folders(out=tmp_path / "out", tasks=tmp_path / "tasks")
    editor = Editor(open_task("qa-T18", folders), np.random.default_rng(0))
    editor.apply("Move", editor.index.shapes().shifted(3, 0))
    editor.session.save()
    editor.session.close()
    task = find_task("qa-T18", folders.tasks)
    context = context_as_built(task, folders)
    answer = task.recipe(task.source(context), context).solved.project().as_gold().shapes[editor.name]
    assert answer.union().equals(editor.index.shapes().union())


@pytest.mark.parametrize("built_first", [False, True])
def test_drawing_and_building_render_an_image_once(tmp_path, built_first):
    folders = Folders(out=tmp_path / "out", tasks=tmp_path / "tasks")

    def built():
        task = find_task("qa-T18", folders.tasks)
        return build(task, context_as_built(task, folders, for_solver=True), folders)

    if built_first:
        built()
    editor = Editor(open_task("qa-T18", folders), np.random.default_rng(0))
    editor.apply("Move", editor.index.shapes().shifted(3, 0))
    editor.session.save()
    editor.session.close()
    assert any(path.samefile(editor.image.path) for path in built().public.rglob("*"))
    assert editor.session.files.target.stat().st_mode & 0o077 == 0


def test_a_task_previews_unsaved_gold(editor, photo, tmp_path):
    for x in range(0, 360, 60):
        editor.add(Shape.ellipse((x + 10, 20, x + 50, 60)))
    editor.session.save()
    folders = Folders(out=tmp_path / "out", tasks=tmp_path / "tasks")
    new_task("mine", [photo], editor.session.files.target, folders, kind="fix", platform="qupath")
    session = open_task("mine", folders)
    lower = session.document.gold().mapped(lambda shapes: shapes.shifted(0, 200))
    assert session.curation.preview(lower).all_shapes().union().intersects(shapely.box(0, 230, 400, 250))
    assert session.files.target == folders.tasks / "mine/gold"
    session.close()


@pytest.mark.parametrize(
    ("count", "words", "met"),
    [
        (6, "6 of 8 regions labelled tumor", False),
        (8, "8 of 8 regions labelled tumor", True),
        (13, "8 regions labelled tumor (there are 13)", True),
    ],
)
def test_a_need_is_counted_up_to_what_the_task_asks(count, words, met):
    curation = Curation(find_task("wsi-T18", Folders().tasks), None, None, {}, None, None)
    boxes = [Shape.box((x, 0, x + 1, 1), "tumor") for x in range(count)]
    assert curation.needs(Gold.of([(Item("a.svs"), boxes)]))[0] == (words, met)
