"""Reading and converting polygons of 32 vertices, beside other libraries, in CPU time and peak memory.

    python benchmarks/formats.py [--shapes 100000] [--peers PYTHON...]

Each contender runs in a process of its own, and its imports are not counted. wholeslidedata needs an older
shapely than goldseed does, so give the interpreters of environments that hold it and Datumaro as --peers.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import shapely

from goldseed.gold import Gold, Item, Shapes, ShapeType, formats

VERTICES = 32
IMAGES = 1000
"""How many photographs the COCO file spreads its shapes over. The other files are of one slide."""

COCO = "annotations/instances_train.json"
OURS = "from goldseed.gold import formats"
CONTESTS = {
    "ASAP XML": (
        (OURS, "formats.read('slide.xml')"),
        "wholeslidedata",
        (
            "from wholeslidedata.accessories.asap.parser import AsapAnnotationParser",
            "AsapAnnotationParser().parse('slide.xml')",
        ),
    ),
    "GeoJSON": (
        (OURS, "formats.read('slide.geojson')"),
        "json + shapely",
        (
            "import json; from shapely.geometry import shape",
            "[shape(one['geometry']) for one in json.load(open('slide.geojson'))['features']]",
        ),
    ),
    "COCO": (
        (OURS, f"formats.read('{COCO}')"),
        "pycocotools",
        ("from pycocotools.coco import COCO", f"COCO('{COCO}')"),
    ),
    "COCO to CVAT XML": (
        (OURS, f"formats.write(formats.read('{COCO}'), 'ours.xml', 'cvat')"),
        "Datumaro",
        (
            "from datumaro import Dataset",
            f"Dataset.import_from('{COCO}', 'coco_instances').export('theirs', 'cvat')",
        ),
    ),
}
TIMER = """
import json, re, time
{0}
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
before, start = peak(), time.process_time()
result = {1}
print("\\n" + json.dumps([time.process_time() - start, peak() - before]))
"""


def write_inputs(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    steps = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    outlines = rng.uniform(8, 14, (count, VERTICES, 1)) * np.c_[np.cos(steps), np.sin(steps)]
    labels = rng.choice(["tumor", "stroma", "immune"], count)

    def scattered(side: int) -> Shapes:
        rings = np.round(outlines + rng.uniform(20, side - 20, (count, 1, 2)), 2)
        return Shapes.from_arrays(ShapeType.POLYGON, shapely.polygons(rings), labels)

    slide, shapes = Gold.of([(Item("slide.svs"), scattered(80_000))]), scattered(2000)
    photos = ((Item(f"{n}.jpg", 2000, 2000), shapes.take(np.arange(n, count, IMAGES))) for n in range(IMAGES))
    (folder / "images/train").mkdir(parents=True)
    formats.write(Gold.of(photos), folder / COCO, "coco")
    formats.write(slide, folder / "slide.geojson", "qupath")
    # wholeslidedata searches the tree for each shape's group: with the groups last, as ASAP writes them,
    # its time grows with the square of the file's size.
    head, groups = (
        formats.dumps(slide, "asap").removesuffix(b"</ASAP_Annotations>\n").split(b"<AnnotationGroups>")
    )
    xml = re.sub(b"<Annotations>", lambda found: b"<AnnotationGroups>" + groups + found[0], head, count=1)
    (folder / "slide.xml").write_bytes(xml + b"</ASAP_Annotations>\n")
    same = formats.read(folder / "slide.xml").all_shapes().geometry == slide.all_shapes().geometry
    print(f"{count:,} polygons; ASAP XML reads back {'exactly' if same.all() else 'CHANGED'}")


def measure(code: tuple[str, str], pythons: list[str], folder: Path) -> tuple[float, float] | None:
    """Seconds and megabytes, under the first interpreter that has the contender."""
    for python in pythons:
        run = subprocess.run([python, "-c", TIMER.format(*code)], cwd=folder, capture_output=True, text=True)
        if run.returncode == 0:
            return tuple(json.loads(run.stdout.splitlines()[-1]))
        if "ModuleNotFoundError" not in run.stderr:
            raise SystemExit(run.stderr)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shapes", type=int, default=100_000)
    parser.add_argument("--peers", nargs="*", default=[], metavar="PYTHON")
    options = parser.parse_args()
    pythons = [sys.executable, *(str(Path(python).absolute()) for python in options.peers)]
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), options.shapes)
        for contest, (ours, peer, theirs) in CONTESTS.items():
            seconds, memory = measure(ours, pythons, Path(name))
            line = f"{contest:17} goldseed {seconds:6.2f} s {memory:5.0f} MB   {peer} "
            if other := measure(theirs, pythons, Path(name)):
                ratios = f"{other[0] / seconds:.1f} times as fast, in {memory / other[1]:.2f} of the memory"
                print(f"{line}{other[0]:.2f} s {other[1]:.0f} MB: {ratios}", flush=True)
            else:
                print(f"{line}is not installed", flush=True)


if __name__ == "__main__":
    main()
