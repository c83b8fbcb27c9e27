"""The editor beside a plain napari Shapes layer, in CPU time, and its memory on a 10-gigapixel slide.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/authoring.py

Each case runs in a process of its own. Without a graphics card a frame costs more than an edit does, so
frames are timed apart.
"""

import itertools
import json
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
import tifffile

WIDTH, HEIGHT = 131_072, 81_920
VERTICES, RADIUS, SPACING = 32, 40, 100
TILE = 256


def write_slide(path):
    """An Aperio pyramid whose tiles all share one JPEG of noise: small on disk, and full price to decode."""
    import imagecodecs

    noise = np.random.default_rng(0).integers(150, 256, (TILE, TILE, 3), dtype=np.uint8)
    tile = imagecodecs.jpeg_encode(noise, level=80)
    description = f"Aperio Image Library v12.0.15\r\n{WIDTH}x{HEIGHT}|AppMag = 40|MPP = 0.25"
    with tifffile.TiffWriter(path) as file:
        for downsample in (1, 4, 16, 64):
            shape = (HEIGHT // downsample, WIDTH // downsample, 3)
            count = math.ceil(shape[0] / TILE) * math.ceil(shape[1] / TILE)
            tiles = itertools.chain([tile], itertools.repeat(b"", count - 1))
            layout = {"shape": shape, "dtype": np.uint8, "tile": (TILE, TILE), "photometric": "rgb"}
            file.write(tiles, compression="jpeg", description=description, metadata=None, **layout)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for page in file.pages:
            offsets, counts = page.tags["TileOffsets"], page.tags["TileByteCounts"]
            offsets.overwrite([offsets.value[0]] * offsets.count)
            counts.overwrite([counts.value[0]] * counts.count)


def outlines(count):
    """Ragged polygons on a square grid in the middle of the slide, as (count, VERTICES, 2)."""
    across = math.ceil(math.sqrt(count))
    centres = (np.c_[np.divmod(np.arange(count), across)] - across / 2) * SPACING + (WIDTH / 2, HEIGHT / 2)
    angles = np.linspace(0, math.tau, VERTICES, endpoint=False)
    radii = RADIUS * np.random.default_rng(0).uniform(0.8, 1, (count, VERTICES, 1))
    return centres[:, None] + radii * np.c_[np.cos(angles), np.sin(angles)]


def seconds(action, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return statistics.median(times)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def plain(slide, count):
    import napari

    viewer, data = napari.Viewer(), list(outlines(count))
    viewer.add_shapes(data[:1], shape_type="polygon")  # so that imports are not timed
    opening = seconds(lambda: viewer.add_shapes(data, shape_type="polygon"))
    layer = viewer.layers[-1]

    def move_vertex():
        # What napari's own tool does on a drag. Its public route, assigning `data`, is slower still.
        data[count // 2][0] += 1
        layer._data_view.edit(count // 2, data[count // 2])
        layer.refresh()

    return {"open": opening, "edit": seconds(move_vertex, 5), "memory": peak_megabytes()}


def ours(slide, count):
    from qtpy.QtWidgets import QApplication

    from goldseed.authoring.qt.window import Window
    from goldseed.authoring.session import EditingSession
    from goldseed.authoring.tools import Pointer
    from goldseed.gold import Gold, Shapes, ShapeType, formats
    from goldseed.gold.images import open_image

    item, data, path = open_image(slide).item(), outlines(count), slide.with_name(f"gold-{count}")
    cells = Shapes.from_arrays(ShapeType.POLYGON, shapely.polygons(data), "cell")
    gold = Gold.of([(item.but(name="empty.svs"), ()), (item, cells)])
    window = Window(EditingSession({one.name: slide for one in gold.items}, gold, path))
    controller, canvas = window.workbench.controller, window.workbench.overlay.parent()
    canvas.repaint()

    def open_polygons():
        """The window is up, as the plain one is. This turns it to a slide, indexes its shapes and paints."""
        controller.turn_to(item.name)
        controller.go_to(controller.editor.index.extent)

    figures = {"open": seconds(lambda: controller.run(open_polygons))}
    checker = controller.session.checker(item.name)

    def catch_up():
        while not controller.is_idle:
            QApplication.processEvents()
            time.sleep(0.005)

    def move_vertex():
        """The whole edit: the tool, the journal, the picture, the checks and the panels."""
        step, (x, y) = controller.view.viewport.step, controller.editor.single.points[0]
        controller.tool.press(Pointer(x, y, step))
        controller.run(lambda: controller.tool.release(Pointer(x + next(signs) * 4 * step, y, step)))
        checker.work()
        controller.changed.emit()

    signs = itertools.cycle([1, -1])
    figures["checks"] = seconds(catch_up)
    controller.run(lambda: controller.editor.select([controller.editor.index.shapes()[count // 2]]))
    figures["edit"] = seconds(move_vertex, 21)
    assert len(controller.document.undoable) == 21
    figures["repaint"] = seconds(lambda: (controller.view.pan(5, 0), controller.view.refresh()), 5)
    controller.run(lambda: controller.view.magnify(10))
    figures["edit near"] = seconds(move_vertex, 21)
    figures["repaint near"] = seconds(lambda: (controller.view.pan(5, 0), controller.view.refresh()), 5)
    figures["frame"] = seconds(canvas.repaint, 5)
    figures["save"] = seconds(controller.session.save)
    figures["read"] = seconds(lambda: formats.read(path))
    return figures | {"memory": peak_megabytes()}


def opening(slide, count):
    """From the file to the first picture and filled panels, in a napari that is already running."""
    import napari
    from qtpy.QtWidgets import QApplication

    from goldseed.authoring.qt.dock import Dock
    from goldseed.gold import Gold, Shapes, ShapeType, formats
    from goldseed.gold.images import open_image

    cells = Shapes.from_arrays(ShapeType.POLYGON, shapely.polygons(outlines(count)), "cell")
    formats.write(
        Gold.of([(open_image(slide).item(), cells)]), path := slide.with_suffix(".geojson"), "geojson"
    )
    del cells
    read = seconds(lambda: formats.read(path))
    viewer = napari.Viewer()
    viewer.window.add_dock_widget(dock := Dock(viewer))
    viewer.layers.remove(viewer.add_image(np.zeros((4, 4))))  # so that imports are not timed
    QApplication.processEvents()

    def open_slide():
        dock.open([slide])
        dock.workbench.controller.run(lambda: None)
        dock.workbench.controller.changed.emit()

    figures = {"read": read, "open": seconds(open_slide)}
    path.unlink()
    return figures


def browsing(slide, count):
    from goldseed.authoring.qt.window import Window
    from goldseed.authoring.session import EditingSession

    workbench = Window(EditingSession.open([slide])).workbench
    view, canvas = workbench.controller.view, workbench.overlay.parent()
    canvas.repaint()
    opened = peak_megabytes()
    for magnification in (2, 5, 10, 20, 40):
        view.magnify(magnification)
        for _ in range(count):
            view.pan(view.viewport.width * 0.8, 0)
            canvas.repaint()
        view.centre_on(WIDTH / 4, HEIGHT / 2)
    return {"opened": opened, "browsed": peak_megabytes()}


def measured(case, slide, count):
    command = [sys.executable, "-P", __file__, case.__name__, str(slide), str(count)]
    private = {"XDG_STATE_HOME": str(slide.parent), "NAPARI_CONFIG": str(slide.with_name("napari.yaml"))}
    done = subprocess.run(command, env=os.environ | private, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_slide(slide := Path(folder) / "large.svs")
        few, many = measured(ours, slide, 1000), measured(ours, slide, 50_000)
        peer, memory = measured(plain, slide, 50_000), measured(browsing, slide, 12)
    print(f"{'CPU seconds':44}{'1,000':>9}{'50,000':>9}{'plain 50,000':>14}{'times as fast':>15}")
    rows = {
        "open": "open, from memory to the first picture",
        "edit": "move a vertex, with all in view",
        "edit near": "move a vertex, at 10x",
        "repaint": "repaint after a pan, with all in view",
        "repaint near": "repaint after a pan, at 10x",
        "frame": "one frame of napari's",
        "checks": "first checks and frames, while idle",
        "save": "save the file",
        "read": "read the file",
    }
    for key, title in rows.items():
        beside = f"{peer[key]:14.3f}{peer[key] / many[key]:15.1f}" if key in peer else ""
        print(f"{title:44}{few[key]:9.3f}{many[key]:9.3f}{beside}")
    print(f"{'peak memory, MB':44}{few['memory']:9.0f}{many['memory']:9.0f}{peer['memory']:14.0f}")
    print(f"An edit among 50,000 costs {many['edit'] / few['edit']:.2f} times one among 1,000 (at most 2).")
    print(
        f"A slide of {WIDTH * HEIGHT / 1e9:.1f} gigapixels: {memory['opened']:.0f} MB once open, "
        f"{memory['browsed']:.0f} MB after 60 screens of browsing (under 1,000)."
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))), flush=True)
        os._exit(0)  # tearing down a window of 50,000 shapes takes long, and measures nothing
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        print("Skipped: it needs a screen. Run it under xvfb-run.")
    else:
        main()
