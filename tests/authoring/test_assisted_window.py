"""The tools that help with drawing, in the real window with real keys."""

import ast

import numpy as np
import pytest
import shapely

from goldseed.authoring.nuclei.detector import NAME
from goldseed.fixtures.folders import Folders
from goldseed.gold import Attribute, Gold, Label, formats
from goldseed.gold.images import open_image
from goldseed.grading.matching import iou
from goldseed.workflows.creating import new_task
from goldseed.workflows.flaw_editing import FlawEditor
from tests.authoring.driver import Driver
from tests.authoring.material import open_editor, write_nuclei
from tests.authoring.test_proposals import HAS_TORCH

pytest.importorskip("bermuda", reason="drawing needs the extra `draw`")

GRADE = Attribute("grade", "select", ("low", "high"))
CLASSES = (
    Label("cell", hotkey="1"),
    Label("tumor", hotkey="2", exclusive=True, attributes=(GRADE,)),
    Label("stroma", hotkey="3", exclusive=True),
)


def counts(window):
    return window.ask("[len(editor.index), len(editor.proposed)]")


def test_a_sitting_with_every_aid(display, tmp_path):
    image = tmp_path / "he.png"
    nuclei = write_nuclei(image)
    item = open_image(image).item()
    formats.write(Gold.of([(item, [])], CLASSES), tmp_path / "he.geojson", "geojson")
    predicted = [nuclei[n].but(label="cell", score=score) for n, score in ((90, 0.9), (91, 0.9), (92, 0.2))]
    formats.write(Gold.of([(item, predicted)]), tmp_path / "model.geojson", "geojson")

    with Driver(display, tmp_path, image.name, "--mpp", "0.5", "--proposals", "model.geojson") as window:
        check_review(window)
        check_detection(window, nuclei)
        check_segmenting(window, nuclei)
        check_borders_and_mending(window)
        check_tidying(window)
        check_views(window)
        check_labels(window)
        window.key("ctrl+s")
        left = counts(window)
        widget = "window.viewer.window.add_plugin_dock_widget('goldseed', 'Gold as Labels')[1]"
        window.ask(f"bool({widget}(gold_file=Path('he.geojson')))")
        assert window.ask("int(window.viewer.layers[-1].data.max())") == left[0]

    editor = open_editor(image)
    editor.session.close()
    assert [len(editor.index), len(editor.proposed)] == left and not editor.session.unsaved
    assert {"", "model.geojson", NAME} < {shape.proposed_by for shape in editor.index.shapes()}


def check_review(window):
    window.press("middle(panels['Review'].score)")
    window.until("editor.min_score > 0")
    window.ask("panels['Review'].score.setValue(50)")
    window.key("j", "y", "u")
    assert counts(window) == [1, 1]
    window.key("ctrl+z", "y", "y")
    assert counts(window) == [2, 1] and "No proposals are left" in window.ask("overlay.banner.text()")
    window.key("Home")


def check_detection(window, nuclei):
    window.key("d")
    window.drag(*window.on_screen((1, 1), (60, 100), (120, 299)))
    window.rest()
    assert window.ask("len(view.drafted)") == 40 and counts(window) == [2, 1]
    window.key("Return")
    window.until("controller.tool.title == 'Review'")
    with window.holding("alt"):
        window.click(*window.on_screen(nuclei[0].geometry.centroid.coords[0]))
    window.click(*window.on_screen(nuclei[70].geometry.centroid.coords[0]))
    window.drag(*window.on_screen((210, 150), (213, 150), (215, 150)))  # this pans, and proposes nothing
    window.key("Home", "shift+y")
    assert counts(window) == [42, 1]


def check_segmenting(window, nuclei):
    """With the real model where it is installed."""
    if not HAS_TORCH:
        window.ask("use_standin_sam(controller)")
    first, second = nuclei[55].geometry, nuclei[56].geometry
    corners = window.on_screen(*np.reshape(first.buffer(1).bounds, (2, 2)))
    window.key("s")
    window.drag(*corners)  # the window answers while the model is still reading the view
    window.until("controller.is_idle", patience=600)
    window.click(*window.on_screen(second.centroid.coords[0]))
    window.key("BackSpace")
    with window.holding("alt"):
        window.click(*window.on_screen(second.centroid.coords[0]))
    window.key("Return")
    window.rest()
    assert iou(shapely.from_wkb(window.ask("editor.single.geometry.wkb_hex")), first) > 0.7


def check_borders_and_mending(window):
    window.key("r", "2")
    window.drag(*window.on_screen((130, 10), (200, 60)))
    window.key("ctrl+2", "3")
    assert window.ask("editor.single.attributes") == {"grade": "high"}
    window.drag(*window.on_screen((180, 5), (260, 70)))
    window.open_tab("Checks")
    assert window.ask("cells(panels['Checks'].table)") == []
    window.key("m")
    window.drag(*window.on_screen((220, 40), (210, 40), (200, 40)))
    moved = window.ask("editor.single.geometry.wkt")
    window.until("cells(panels['Checks'].table) == [['Exclusive classes overlap', 'tumor, stroma']]")
    window.press("button('Mend all')")
    window.until("cells(panels['Checks'].table) == []")
    assert window.ask("editor.single.geometry.wkt") == moved


def check_tidying(window):
    window.key("q", "2")
    window.drag(*window.on_screen((130, 200), (170, 200), (170, 240), (150, 225), (130, 240)))
    window.until("cells(panels['Checks'].table) == [['Attribute not set', 'tumor: grade']]")
    with window.holding("shift"):
        window.drag(*window.on_screen((180, 200), (185, 200), (185, 205)))
    vertices = []
    for key in ("alt+1", "shift+f", "shift+r", "shift+i"):
        window.key(key)
        vertices.append(window.ask("len(editor.single.points)"))
    assert vertices[0] > vertices[1] < vertices[2] > vertices[3]
    window.key("ctrl+c")
    window.hover(*window.on_screen((230, 260))[0])
    window.key("ctrl+v")
    assert np.reshape(window.ask("editor.single.bounds"), (2, 2)).mean(axis=0) == pytest.approx(
        (230, 260), abs=1
    )


def check_views(window):
    window.key("shift+a", "shift+d")
    assert {"tumor", "stroma"} <= {name for _, _, name in window.ask("view.names")}
    x, y = np.add(window.on_screen((150, 120))[0], window.ask("corner()")).tolist()
    assert min(window.screenshot().getpixel((x, y))[:3]) > 235  # between nuclei there is only eosin
    window.key("shift+d", "shift+d", "shift+a")
    assert min(window.screenshot().getpixel((x, y))[:3]) < 200


def check_labels(window):
    gold, proposed = counts(window)
    window.choose("Gold", "Copy to a Labels layer")
    window.until("not overlay.isVisible()")
    window.key("m", "p")  # napari's own keys, for a new value and the brush
    window.drag(*window.on_screen((150, 120), (160, 120), (170, 120)))
    window.choose("Review", "Propose a napari layer")
    window.until("overlay.isVisible()")
    assert counts(window) == [gold, proposed + 1]
    window.key("shift+y")
    assert window.ask("editor.index.shapes()[-1].geometry.centroid.coords[0]") == pytest.approx(
        (160, 120), abs=3
    )


def test_flaws_are_pinned_rerolled_removed_and_drawn_and_saved_with_the_task(display, tmp_path):
    image, folders = tmp_path / "he.png", Folders(out=tmp_path / "out", tasks=tmp_path / "tasks")
    nuclei = write_nuclei(image, zoom=3)
    formats.write(Gold.of([(open_image(image).item(), nuclei)]), tmp_path / "he.geojson", "geojson")
    new_task("mine", [image], tmp_path / "he.geojson", folders, kind="fix", platform="qupath")

    with Driver(display, tmp_path, "--task", "mine") as window:

        def listed():
            window.until("panels['Flaws'].flaws.is_idle and controller.is_idle", patience=120)
            return window.ask(
                "{row.id: [row.origin, repr(row.flaw.wrong.bounds)] for row in panels['Flaws'].flaws.flaws}"
            )

        def press_on(id, title):
            window.press(f"cell(panels['Flaws'].table, {list(listed()).index(id)})")
            window.press(f"button({title!r}, panels['Flaws'])")  # the classes have a Remove too
            return listed()

        window.open_tab("Flaws")
        before = listed()
        pinned, rerolled, removed = list(before)[:3]
        assert press_on(pinned, "Pin")[pinned] == ["pinned", before[pinned][1]]
        assert removed not in press_on(removed, "Remove")
        assert press_on(rerolled, "Reroll")[rerolled][1] != before[rerolled][1]

        window.key("Home", "o")
        window.press("button('Draw a flaw')")
        flawed = window.ask(
            "[shape.geometry.wkt for row in panels['Flaws'].flaws.flaws for shape in row.flaw.right]"
        )
        near = shapely.union_all(shapely.from_wkt(flawed)).buffer(100)
        corners = np.reshape(
            nuclei.where(lambda s: not near.intersects(s.geometry))[0].geometry.bounds, (2, 2)
        )
        for grown, verdict in ((0, "too near the gold"), (16, "A valid flaw")):
            window.drag(*window.on_screen(corners[0] - grown, corners[1] + grown))
            window.until(f"{verdict!r} in overlay.banner.text()", patience=120)
        window.press("button('Draw a flaw')")
        chosen = listed()
        assert counts(window) == [100, 0] and window.ask("session.unsaved")

        window.key("m")
        window.click(
            *window.on_screen(
                nuclei.where(lambda s: not near.intersects(s.geometry))[-1].geometry.centroid.coords[0]
            )
        )
        window.drag(
            *window.on_screen(
                *np.add(window.ask("editor.single.geometry.centroid.coords[0]"), [(0, 0), (9, 0)])
            )
        )
        assert window.ask("len(document.undoable)") == 1
        # A spurious shape may now fit where the nucleus was. No flaw elsewhere changes.
        moved, edited = shapely.from_wkt(window.ask("editor.single.geometry.wkt")), listed()
        assert edited.keys() == chosen.keys()
        for _, bounds in (edited[id] for id in chosen if edited[id] != chosen[id]):
            assert moved.dwithin(shapely.box(*ast.literal_eval(bounds)), 9)
        window.key("ctrl+s")
        assert all(np.less_equal(window.ask("window.main.minimumSizeHint().toTuple()"), (1366, 640)))

    saved = FlawEditor.open("mine", folders).flaws
    assert {row.id: [row.origin, repr(row.flaw.wrong.bounds)] for row in saved} == edited
    assert sorted(row.origin for row in saved if row.origin != "planted") == ["drawn", "pinned", "pinned"]
