"""Times `seed cvat --task T08` beside a default cvat-sdk script that seeds the same images and boxes.

    CVAT_URL=... CVAT_USERNAME=... CVAT_PASSWORD=... python benchmarks/cvat_push.py [--rounds 3]

Each figure is the wall time of a fresh process, from start to exit, with the task already built. Both
read their work back; only goldseed also makes accounts and compares. The server must not hold qa-T08.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TASK = "qa-T08"
GOALS = {"goldseed, first push": 1.5, "goldseed, unchanged second push": 3.0}
PEER = "cvat-sdk script, default settings"


def sdk_client():
    from cvat_sdk import make_client

    login = (os.environ["CVAT_USERNAME"], os.environ["CVAT_PASSWORD"])
    return make_client(os.environ["CVAT_URL"], credentials=login)


def default_script(data: dict) -> None:
    """The SDK's high-level API, as its documentation uses it. Prints the project's id."""
    from cvat_sdk import models

    with sdk_client() as client:
        labels = [{"name": name, "type": "rectangle"} for name in data["labels"]]
        project = client.projects.create({"name": "goldseed benchmark", "labels": labels})
        task = client.tasks.create_from_data({"name": "streets", "project_id": project.id}, data["images"])
        ids = {label.name: label.id for label in project.get_labels()}
        shapes = [
            models.LabeledShapeRequest(type="rectangle", frame=frame, label_id=ids[label], points=points)
            for frame, label, points in data["boxes"]
        ]
        task.set_annotations(models.LabeledDataRequest(shapes=shapes))
        assert len(task.get_annotations().shapes) == len(shapes)
        print(project.id)


def prepare(out: Path) -> dict:
    """Build the task, and give its images and boxes as plain data."""
    from goldseed.fixtures.build import Build
    from goldseed.seeders.base import Target
    from goldseed.seeders.cvat import CvatSeeder
    from goldseed.workflows import Folders

    if CvatSeeder(Target(TASK, out, out)).mark():
        sys.exit(f"{TASK} stands on this server, and the benchmark would remove it. Clean it first.")
    seed(out, "build")
    built = Build.find(TASK, Folders(out=out))
    project = built.start.project()
    items, shapes = sorted(project.items, key=lambda item: item.name), project.current()
    return {
        "labels": [label.name for label in project.labels],
        "images": [str(built.public / item.path) for item in items],
        "boxes": [(n, box.label, box.bounds) for n, item in enumerate(items) for box in shapes[item.name]],
    }


def timed(*arguments: object) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - began, done.stdout


def seed(out: Path, command: str) -> tuple[float, dict]:
    seconds, printed = timed("-m", "goldseed.cli", command, "--task", TASK, "--out", out, "--json")
    return seconds, json.loads(printed)


def one_round(out: Path, data: Path) -> list[float]:
    peer, project = timed(__file__, "--script", data)
    with sdk_client() as client:
        client.projects.retrieve(int(project)).remove()
    (first, pushed), (second, again) = seed(out, "cvat"), seed(out, "cvat")
    seed(out, "clean")
    assert pushed["changes"] > 0 == again["changes"]
    return [peer, first, second]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--script", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.script:
        return default_script(json.loads(options.script.read_text()))
    if not all(map(os.environ.get, ("CVAT_URL", "CVAT_USERNAME", "CVAT_PASSWORD"))):
        return print("Skipped: it needs a CVAT server. Set CVAT_URL, CVAT_USERNAME and CVAT_PASSWORD.")
    with tempfile.TemporaryDirectory() as folder:
        out, path = Path(folder, "out"), Path(folder, "data.json")
        data = prepare(out)
        path.write_text(json.dumps(data))
        rounds = [one_round(out, path) for _ in range(options.rounds)]
    print(f"{len(data['images'])} images, {len(data['boxes']):,} boxes; medians of {len(rounds)} rounds")
    peer = statistics.median(one[0] for one in rounds)
    for name, times in zip((PEER, *GOALS), zip(*rounds, strict=True), strict=True):
        middle = statistics.median(times)
        ratio = f"  {peer / middle:.1f} times as fast (goal {GOALS[name]})" if name in GOALS else ""
        print(f"{name:35}{middle:6.1f} s ({min(times):.1f} to {max(times):.1f}){ratio}")
    return None


if __name__ == "__main__":
    main()
