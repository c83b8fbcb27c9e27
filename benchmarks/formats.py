"""Reading and converting polygons of 32 vertices, beside other libraries, in CPU time and peak memory.

    python benchmarks/formats.py [--shapes 100000] [--only CONTEST...]

Each contender runs in a process of its own, and its imports are not counted. wholeslidedata and Datumaro do
not fit beside goldseed's dependencies, so the first run installs each in an environment in the user's cache.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold import Gold, Item, Shapes, ShapeType, formats
from goldseed.seeders.accounts import cache_folder

VERTICES = 32
IMAGES = 1000
"""How many photographs the COCO file spreads its shapes over. The other files are of one slide."""
COCO = "annotations/instances_train.json"
WHOLESLIDEDATA_NEEDS = (
    "concurrentbuffer creationism==0.0.5 jsonschema matplotlib "
    "opencv-python-headless pyyaml rtree scikit-image"
)
TIMER = """
import json, resource, sys, time
{imports}
def peak():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # Linux's getrusage would count the parent's peak too.
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
before, start = peak(), time.process_time()
result = {work}
print("\\n" + json.dumps([time.process_time() - start, peak() - before]))
"""


class Contender(NamedTuple):
    name: str
    imports: str
    work: str
    installs: tuple[str, ...] = ()
    """The arguments of each `pip install` that it takes, if it cannot run in this environment."""


class Contest(NamedTuple):
    ours: str
    peer: Contender
    goal: str


CONTESTS = {
    "asap": Contest(
        "formats.read('slide.xml')",
        Contender(
            "wholeslidedata 0.0.16",
            "from wholeslidedata.accessories.asap.parser import AsapAnnotationParser",
            "AsapAnnotationParser().parse('slide.xml')",
            # It pins a shapely that has no wheel for Python 3.11. This is the nearest that has.
            ("--no-deps wholeslidedata==0.0.16", f"shapely==1.8.5.post1 numpy<2 {WHOLESLIDEDATA_NEEDS}"),
        ),
        "3 times, in 0.2 of the memory",
    ),
    "geojson": Contest(
        "formats.read('slide.geojson')",
        Contender(
            "json with shapely",
            "from shapely.geometry import shape",
            "[shape(one['geometry']) for one in json.load(open('slide.geojson'))['features']]",
        ),
        "3 times",
    ),
    "coco": Contest(
        f"formats.read('{COCO}')",
        Contender("pycocotools", "from pycocotools.coco import COCO", f"COCO('{COCO}')"),
        "no slower",
    ),
    "coco-to-cvat": Contest(
        f"formats.write(formats.read('{COCO}'), 'ours.xml', 'cvat')",
        Contender(
            "Datumaro 1.13.12",
            "from datumaro import Dataset",
            f"Dataset.import_from('{COCO}', 'coco_instances').export('theirs', 'cvat')",
            ("datumaro==1.13.12",),
        ),
        "3 times",
    ),
}


def write_inputs(folder: Path, count: int, contests: list[str]) -> None:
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
    if "asap" in contests:
        write_asap(slide, folder / "slide.xml")


def write_asap(slide: Gold, path: Path) -> None:
    # wholeslidedata searches the tree for each shape's group: with the groups last, as ASAP writes them,
    # its time grows with the square of the file's size.
    end = b"</ASAP_Annotations>\n"
    head, groups = formats.dumps(slide, "asap").removesuffix(end).split(b"<AnnotationGroups>")
    xml = re.sub(b"<Annotations>", lambda found: b"<AnnotationGroups>" + groups + found[0], head, count=1)
    path.write_bytes(xml + end)
    same = shapely.equals_exact(formats.read(path).all_shapes().geometry, slide.all_shapes().geometry, 0)
    print(f"ASAP XML reads back {'exactly' if same.all() else 'CHANGED'}")


def interpreter(contender: Contender) -> Path:
    if not contender.installs:
        return Path(sys.executable)
    home = cache_folder() / "peers" / contender.name.replace(" ", "-")
    python, done = home / "bin/python", home / "installed"
    if not done.exists():
        print(f"Installing {contender.name} in {home}", flush=True)
        venv.create(home, clear=True, with_pip=True)
        for arguments in contender.installs:
            output([python, "-m", "pip", "install", "--no-compile", *arguments.split()], home)
        done.touch()
    return python


def output(command: list[str | Path], folder: Path) -> str:
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(run.stderr)
    return run.stdout


def measure(contender: Contender, folder: Path) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    printed = output([interpreter(contender), "-c", TIMER.format(**contender._asdict())], folder)
    seconds, memory = json.loads(printed.splitlines()[-1])
    return seconds, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shapes", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", choices=CONTESTS, default=list(CONTESTS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), options.shapes, options.only)
        for contest in options.only:
            work, peer, goal = CONTESTS[contest]
            ours = Contender("goldseed", "from goldseed.gold import formats", work)
            (seconds, memory), (its_seconds, its_memory) = (measure(one, Path(name)) for one in (ours, peer))
            print(
                f"{contest:13} goldseed {seconds:.2f} s, {memory:.0f} MB; "
                f"{peer.name} {its_seconds:.2f} s, {its_memory:.0f} MB: {its_seconds / seconds:.2f} times "
                f"as fast, in {memory / max(its_memory, 1):.2f} of the memory (goal: {goal})",
                flush=True,
            )


if __name__ == "__main__":
    main()
