"""The real window, driven by real mouse and key events. Each test is one sitting, since starting is slow."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import openslide
import pytest
import shapely
import tifffile

from goldseed.authoring.painter import SELECTED
from goldseed.gold import Attribute, Gold, Label, Shape, formats
from goldseed.gold.images import open_image
from tests.authoring.driver import SCREEN, Driver
from tests.authoring.material import DARK, LIGHT, SQUARE, open_editor, write_photo, write_slide

pytest.importorskip("bermuda", reason="drawing needs the extra `draw`")

CLASSES = (Label("Tumor", "#00b050", hotkey="1"), Label("Mitosis", "#1f6feb", hotkey="3"))


def seed(folder, *arguments):
    command = [sys.executable, "-P", "-m", "goldseed.cli", *arguments, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def write_gold(path, image, shapes=()):
    formats.write(Gold.of([(open_image(image).item(), shapes)], CLASSES), path, "geojson")
    return path


def canvas_pixels(window):
    (left, top), viewport = window.ask("corner()"), window.viewport
    return np.asarray(window.screenshot())[top : top + viewport.height, left : left + viewport.width, :3]


def go_to(window, x, y, magnification):
    window.press(f"button('{magnification}×')")
    window.key("g")
    window.dialog()
    window.type(f"{x}, {y}")
    window.leave_dialog()


def screen_to_slide(window, centre, magnification, places):
    """Worked out here from what was asked for, and not from what the window says of itself."""
    size = np.array(window.ask("overlay.parent().size().toTuple()"))
    return centre + (np.add(places, 0.5) - size / 2) * 20 / magnification


def test_a_sitting_at_a_slide_gives_exact_gold_that_makes_a_proven_task(display, tmp_path):
    slide = write_slide(tmp_path / "wide.svs")
    gold = write_gold(tmp_path / "wide.geojson", slide)
    far, near = np.array([150_000.3, 2000.7]), np.array([1500, 1500])
    shell, hole = [(100, 100), (400, 120), (420, 380), (120, 350)], [(200, 200), (300, 200), (260, 290)]
    stroke, marks = [(500, 300), (560, 300), (620, 340)], [(500, 500), (560, 520), (620, 480), (700, 560)]

    with Driver(display, tmp_path, slide.name) as window:
        go_to(window, *far, 10)
        window.key("p")
        window.click(*shell)
        window.key("ctrl+shift+z", "Return")  # unlike Undo, Redo takes back no vertex
        with window.holding("alt"):
            window.click(hole[0])
        window.click(*hole[1:], hole[0])
        window.key("b")
        window.drag(*stroke)
        window.key("period", "3")  # to napari, 3 deletes the selected shape
        window.click(*marks)
        window.key("m")
        window.click((150, 200))
        # napari's own layer cannot drag a first vertex once it has two shapes.
        first = window.viewport.to_screen(window.ask("editor.single.points[0].tolist()")).astype(int)
        pulled = [(60, 400) if place == tuple(first) else place for place in shell]
        window.drag(first, (90, 380), (60, 400))
        window.key("BackSpace", "ctrl+z", "ctrl+z")
        undone = shapely.from_wkb(window.ask("editor.index.shapes()[0].geometry.wkb_hex"))
        window.key("ctrl+shift+z")

        go_to(window, *near, 40)
        window.key("Escape", "1", "r")
        window.drag((100, 100), (200, 150), (301, 203))
        window.key("ctrl+s")
        assert not window.ask("session.unsaved")

        def at(places, centre=far, magnification=10):
            return screen_to_slide(window, centre, magnification, places)

        region, brushed, *points, box = formats.read(gold).all_shapes()
        assert pulled != shell
        assert undone.equals_exact(shapely.Polygon(at(shell), [at(hole)]), 0.01, normalize=True)
        expected = shapely.Polygon(at(pulled), [at(hole)])
        assert region.geometry.equals_exact(expected, 0.01, normalize=True)
        assert brushed.geometry.hausdorff_distance(shapely.LineString(at(stroke)).buffer(32)) < 0.5
        assert np.vstack([point.points for point in points]) == pytest.approx(at(marks), abs=0.01)
        assert box.bounds == pytest.approx(at([(100, 100), (301, 203)], near, 40).ravel(), abs=0.01)
        assert [shape.label for shape in (region, brushed, *points)] == ["Tumor"] * 2 + ["Mitosis"] * 4

        check_panning(window)
        check_keys_are_in_the_guide(window)
        check_alignment(window, slide, corner=(586 * SQUARE, 8 * SQUARE))
        check_outline_width(window, region)
        assert all(np.less_equal(window.ask("window.main.minimumSizeHint().toTuple()"), (SCREEN[0], 640)))
        assert window.ask("window.main.size().toTuple()") == list(SCREEN)

    seed(tmp_path, "new", "mine", "--kind", "fix", "--platform", "qupath", "--images", slide, "--gold", gold)
    assert [proof["ok"] for proof in seed(tmp_path, "prove", "--task", "mine")] == [True]


def check_keys_are_in_the_guide(window):
    guide = (Path(__file__).parents[2] / "docs/curating.md").read_text(encoding="utf-8")
    keys = window.ask("[key for command in workbench.commands for key in command.keys]")
    assert len(set(keys)) == len(keys) and [key for key in keys if f"`{key}`" not in guide] == []


def check_panning(window):
    before = window.viewport
    window.drag((300, 300), (340, 320), button=3)
    with window.holding("space"):
        window.drag((300, 300), (310, 300))
    assert window.viewport.to_screen(before.bounds[:2]) == pytest.approx((50, 20))
    assert not window.ask("session.unsaved")


def check_alignment(window, slide, corner):
    """Where OpenSlide's pixels change colour, so does the screen, and a click there gives that coordinate."""
    four = np.asarray(openslide.OpenSlide(slide).read_region(np.subtract(corner, 1).tolist(), 0, (2, 2)))
    assert four[..., :3].tolist() == [[list(LIGHT), list(DARK)], [list(DARK), list(LIGHT)]]
    go_to(window, *corner, 40)
    window.key("plus", "plus", "plus")  # 16 screen pixels to one of the slide's: half of one would be 8
    pixels = canvas_pixels(window).astype(int)
    y, x = (side // 2 for side in pixels.shape[:2])
    column = x - 40 + np.flatnonzero(np.diff(pixels[y - 40, x - 40 : x + 40, 0]))[0] + 1
    row = y - 40 + np.flatnonzero(np.diff(pixels[y - 40 : y + 40, x - 40, 0]))[0] + 1
    window.key("period")
    window.click((column, row))
    assert window.ask("editor.index.shapes()[-1].points[0].tolist()") == pytest.approx(corner, abs=1.5 / 16)
    rows, columns = np.nonzero((canvas_pixels(window) == CLASSES[0].rgb).all(axis=2))
    assert (columns.mean(), rows.mean()) == pytest.approx((column, row), abs=1)


def check_outline_width(window, region):
    window.open_tab("Shapes")
    window.press("cell(panels['Shapes'].table, 0)")
    for keys in ((), ("minus", "minus")):
        window.key(*keys)
        pixels = canvas_pixels(window)
        yellow = (np.abs(pixels - np.array(SELECTED)).max(axis=2) < 100).sum()
        assert 1.5 < yellow / (region.geometry.length / window.viewport.step) < 3


def test_every_finished_edit_is_back_after_a_kill(display, tmp_path):
    photo = write_photo(tmp_path / "photo.png")
    write_gold(tmp_path / "photo.geojson", photo, [Shape.box((10, 10, 50, 50), "Tumor")])
    with Driver(display, tmp_path, photo.name) as window:
        window.key("q")
        window.drag((300, 200), (400, 210), (420, 300), (310, 320))
        window.key("ctrl+s", "e")
        window.drag((350, 180), (360, 250))
        window.key("o", "3")
        window.drag((500, 400), (600, 460))
        window.drag((200, 500), (260, 560))
        window.key("ctrl+z", "p")
        window.click((600, 100), (700, 200), (700, 100), (600, 200))
        window.key("Return")
        window.open_tab("Checks")
        assert window.ask("cells(panels['Checks'].table)") == [["Crosses itself", "Mitosis"]]
        window.press("cell(panels['Checks'].table, 0)")
        window.press("button('Mend')")
        window.until("cells(panels['Checks'].table) == []")
        window.open_tab("Details")
        window.press("middle(panels['Details'].findChild(QLineEdit))")
        window.type("be 3")  # in a field, these are words and not commands
        window.key("b")
        before = window.ask("[repr(shape) + shape.geometry.wkb_hex for shape in editor.index.shapes()]")
        window.hover(700, 200)
        window.send("mousedown", 1)
        window.hover(720, 230)
        assert window.ask("controller.tool.busy")
        window.process.send_signal(signal.SIGKILL)
        assert window.process.wait() == -signal.SIGKILL
        window.xdotool("mouseup", 1)

    editor = open_editor(photo)
    assert [shape.name for shape in editor.index.shapes()] == ["", "", "", "be 3"]
    assert [repr(shape) + shape.geometry.wkb_hex for shape in editor.index.shapes()] == before
    editor.session.close()


def test_two_curators_are_settled_signed_off_and_saved_over_a_changed_file(display, tmp_path):
    photo = write_photo(tmp_path / "photo.png")
    same, box = Shape.box((10, 10, 60, 60), "Tumor"), Shape.box((100, 100, 200, 200), "Tumor")
    whole, *halves = (
        Shape.polygon(shapely.box(left, 250, right, 290), "Tumor")
        for left, right in ((0, 100), (0, 20), (20, 100))
    )
    write_gold(tmp_path / "a.geojson", photo, [same, box, Shape.point(300, 50, "Mitosis"), *halves])
    write_gold(tmp_path / "b.geojson", photo, [same, box.but(label="Mitosis"), whole])
    compared = seed(tmp_path, "compare", "a.geojson", "b.geojson", "--images", "photo.png")
    consensus = tmp_path / compared["consensus"]

    with Driver(display, tmp_path, *compared["settle"].split()[2:]) as window:
        window.press("button('b: Mitosis')")
        window.press("button('b: nothing there')")
        window.until("button('a: Tumor, as 2 shapes')")
        window.press("button('b: Tumor')")
        window.until("'0 left' in panels['Settle'].heading.text()")

        theirs = formats.read(consensus).mapped(
            lambda shapes: [*shapes, Shape.point(5, 5, "Tumor", id="new")]
        )
        formats.write(theirs, consensus, "geojson")
        window.key("ctrl+s")
        window.dialog()
        window.press("button('Merge')")
        window.leave_dialog()

        window.press("button('Gold')")
        window.until("QApplication.activePopupWidget() is not None")
        window.key("Down", "Down", "Down", "Return")
        window.dialog()
        window.type("Curator C")
        window.leave_dialog()
        window.until("'Signed off by Curator C' in workbench.status.text()")

        window.key("Home", "period")
        window.click((600, 500))
        window.until("'void' in workbench.status.text()")
        window.ask("QTimer.singleShot(0, window.main.close)")
        window.dialog()
        window.xdotool("mousemove", *window.until("button('Discard')"), "click", 1)
        assert window.process.wait(timeout=120) == 0

    editor = open_editor(photo, consensus)
    assert [(shape.type, shape.label, shape.attributes) for shape in editor.index.shapes()] == [
        ("box", "Tumor", {}),
        ("box", "Mitosis", {}),
        ("polygon", "Tumor", {}),
        ("point", "Tumor", {}),
    ]
    assert editor.index.shapes()[2].geometry.equals(whole.geometry)
    assert editor.session.sign_offs.signatures[photo.name].date
    assert editor.session.sign_offs.stands(photo.name)
    editor.session.close()


def test_typing_turning_exporting_and_closing_never_damage_gold(display, tmp_path):
    rng = np.random.default_rng(0)
    for name, brightest in (("a", 1000), ("b", 60_000)):
        tifffile.imwrite(tmp_path / f"{name}.tif", rng.integers(0, brightest, (300, 400), np.uint16))
    attributes = (
        Attribute("size", "number"),
        Attribute("grade", "select", ("1", "2")),
        Attribute("note", "text"),
    )
    labels = CLASSES[0], CLASSES[1].but(attributes=attributes)
    box = Shape.box((100, 100, 200, 200), "Mitosis")
    (tmp_path / "gold").mkdir()
    formats.write(
        Gold.of([(open_image(tmp_path / "a.tif").item(), [box])], labels), tmp_path / "gold", "geojson"
    )

    with Driver(display, tmp_path, "a.tif", "b.tif") as window:
        window.click(window.viewport.to_screen((150, 150)))
        window.open_tab("Details")
        window.press("middle(panels['Details'].findChild(QLineEdit))")
        for keys in (
            "a Tab",
            "1 2 BackSpace Tab",
            "1 BackSpace Tab",
            "3 Tab",
            "1 BackSpace Tab Tab",
            "Return",
        ):
            window.key(*keys.split())
            window.rest()
        described = window.ask("[editor.single.label, editor.single.name, editor.single.attributes]")
        assert described == ["Mitosis", "a", {"size": 1, "grade": "1", "note": "3"}]

        window.key("Escape", "ctrl+alt+t", "period")
        window.until("'stays in its place' in overlay.banner.text()")
        window.click((300, 200))
        x, y = window.ask("editor.index.shapes()[-1].points[0].tolist()")
        under = window.ask(f"view.image_layers[0].world_to_data(view.to_world({x}, {y})).tolist()")
        assert under == pytest.approx([y - 0.5, x - 0.5])

        for answers in (["CVAT XML for images"], ["CVAT XML for images", "Replace"]):
            window.choose("Gold", "Export")
            window.dialog()
            window.type(str(tmp_path / "skin.xml"))
            for answer in answers:
                window.press(f"button({answer!r})")
            window.leave_dialog()
            assert formats.detect(tmp_path / "skin.xml") == "cvat"

        window.key("n", "ctrl+s")
        assert window.ask("view.image_layers[0].contrast_limits[1]") > 50_000
        for answer in ("Cancel", "Stop drawing"):
            window.press("middle(window.dock.parent().title.close_button)")
            window.dialog()
            window.xdotool("mousemove", *window.until(f"button({answer!r})"), "click", 1)
            window.until("QApplication.activeModalWidget() is None")
            assert window.ask("window.dock.workbench is None") == (answer != "Cancel")
        assert window.ask("len(window.viewer.layers)") == 1
