"""What planting flaws costs on large data sets: the kind `fix` beside `draw`, which plants none.

    python benchmarks/kinds.py [WORD]

WORD picks the rows whose names hold it. Figures are CPU seconds of fresh processes, start-up included.
The material is generated: JPEG pictures with 7 boxes each, and fields of 2,500 outlined nuclei each.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from goldseed.gold import Gold, Item, Shape, formats

LABELS = ("car", "truck", "bus", "person", "bicycle", "motorcycle")
NEW = "new task --kind {kind} --platform files --images ../images --gold ../gold.json"
CHAIN = (NEW, "prove --task task", "files --task task", "preview --task task")


def photograph(rng):
    picture = Image.fromarray(rng.integers(60, 200, (30, 40, 3), dtype=np.uint8)).resize((640, 480))
    shapes = []
    for _ in range(7):
        sides = rng.uniform(25, 130) * rng.uniform(0.7, 1.4, 2)
        corner = rng.uniform(0, np.array(picture.size) - sides)
        shapes.append(Shape.box((*corner.round(), *(corner + sides).round()), str(rng.choice(LABELS))))
    return picture, shapes


def field(rng):
    picture = Image.fromarray(rng.integers(170, 230, (250, 250, 3), dtype=np.uint8)).resize((2000, 2000))
    angles, shapes = np.linspace(0, 2 * np.pi, 32, endpoint=False), []
    for centre in np.mgrid[20:2000:40, 20:2000:40].reshape(2, -1).T:
        radii = rng.uniform(6, 12) * (1 + rng.uniform(0, 0.25) * np.sin(2 * angles + rng.uniform(0, 6)))
        ring = centre + rng.uniform(-5, 5, 2) + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
        ImageDraw.Draw(picture).polygon(ring.ravel().tolist(), fill=(80, 50, 130))
        shapes.append(Shape.polygon(ring.round(1), "nucleus"))
    return picture, shapes


def write_material(folder, make, count):
    rng, drawn = np.random.default_rng(0), []
    (folder / "images").mkdir()
    for number in range(count):
        picture, shapes = make(rng)
        picture.save(folder / "images" / f"{number}.jpg")
        drawn.append((Item(f"{number}.jpg", *picture.size), shapes))
    formats.write(Gold.of(drawn), folder / "gold.json", "coco")


def seconds(lines, kind, folder):
    (folder / kind).mkdir()
    environment = os.environ | {"GOLDSEED_SEED": "the same seed on every run"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for line in lines:
        command = [sys.executable, "-m", "goldseed.cli", *line.format(kind=kind).split()]
        done = subprocess.run(command, cwd=folder / kind, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"seed {line} failed:\n{done.stdout}{done.stderr}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


ROWS = {
    "seed new, 5,000 images": (photograph, 5000, [NEW], 3),
    "seed new, 50,000 nuclei": (field, 20, [NEW], 3),
    "new, prove, push and preview, 500 images": (photograph, 500, CHAIN, 2.5),
}


def main(word=""):
    for name, (make, count, lines, goal) in ROWS.items():
        if word in name:
            with tempfile.TemporaryDirectory() as folder:
                write_material(Path(folder), make, count)
                draw, fix = (seconds(lines, kind, Path(folder)) for kind in ("draw", "fix"))
            print(f"{name}: draw {draw:.1f} s, fix {fix:.1f} s, {fix / draw:.1f} times (goal: {goal})")


if __name__ == "__main__":
    main(*sys.argv[1:])
