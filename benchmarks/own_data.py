"""The speed goals for users' own data sets, each beside its figure. The exit status is 1 if one is missed.

    xvfb-run python benchmarks/own_data.py [--photographs IMAGES GOLD] [--release SEED] [--only PART...]

Figures are CPU seconds of fresh processes, start-up included. Without --release, the first release is
installed from git into the user's cache. The photographs need 3 boxes or more labelled `car`. All other
material is generated: JPEG pictures with 7 boxes each, and fields of 2,500 outlined nuclei each.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

import authoring
import grading
from goldseed.gold import Gold, Item, Shape, formats
from goldseed.seeders.accounts import cache_folder

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "b0a5e0b"
TODAY = (sys.executable, "-m", "goldseed.cli")
VOC = ROOT.parent / "shared/datasets/voc"
LABELS = ("car", "truck", "bus", "person", "bicycle", "motorcycle")
METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print("", usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""
"""A process inherits its parent's peak memory, so each command gets a small parent."""
NEW_TRIALS = """
from time import process_time
from goldseed.workflows import prove
began = {}
prove("task", progress=lambda step, done, total: began.setdefault(step, process_time()))
print(process_time() - began["Grading worse work on task"])
"""
"""Times the rough, partial and blind work, which comes last in a proof. The first release had none."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    last_word: str


class Figure(NamedTuple):
    """Two measurements, and the goal for the first divided by the second."""

    name: str
    first: float
    second: float
    at_most: float = math.inf
    at_least: float = 0.0

    @property
    def is_met(self):
        return self.at_least <= self.first / self.second <= self.at_most

    def __str__(self):
        goal = f"at least {self.at_least:.1f}" if self.at_least else f"at most {self.at_most:.1f}"
        ratio = f"{self.first:7.1f} / {self.second:6.1f} = {self.first / self.second:5.2f}"
        return f"{self.name:62}{ratio}  {goal:14}{'met' if self.is_met else 'MISSED'}"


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
    (folder / "images").mkdir(parents=True)
    for number in range(count):
        picture, shapes = make(rng)
        picture.save(folder / "images" / f"{number}.jpg")
        drawn.append((Item(f"{number}.jpg", *picture.size), shapes))
    formats.write(Gold.of(drawn), folder / "gold.json", "coco")


def run(program, folder, *arguments):
    """What one command costs. It must succeed."""
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-S", "-c", METER, *program, *arguments]
    environment = os.environ | {"GOLDSEED_SEED": "the same seed on every run"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[4:]} failed:\n{done.stdout}{done.stderr}")
    output, seconds, peak = f"- {done.stdout}".rsplit(maxsplit=2)
    return Cost(float(seconds), float(peak) / (1e6 if sys.platform == "darwin" else 1e3), output.split()[-1])


def new(seed, folder, kind):
    material = "--images", "../images", "--gold", "../gold.json"
    return run(seed, folder, "new", "task", "--kind", kind, "--platform", "files", *material)


def four_commands(folder, options):
    write_material(folder, photograph, 500)

    def chain(seed, place, kind):
        seconds = {"new": new(seed, folder / place, kind).seconds}
        for command in ("prove", "files", "preview"):
            seconds[command] = run(seed, folder / place, command, "--task", "task").seconds
        print(f"  {place}:", ", ".join(f"{name} {cost:.1f}" for name, cost in seconds.items()), flush=True)
        return seconds

    draw, fix = chain(TODAY, "draw", "draw"), chain(TODAY, "fix", "fix")
    totals = sum(fix.values()), sum(draw.values())
    yield Figure("new, prove, push and preview, 500 images: fix / draw", *totals, at_most=2.5)
    before = chain(options.release, "draw-before", "draw")
    draw["prove"] -= float(run(TODAY[:1], folder / "draw", "-c", NEW_TRIALS).last_word)
    # The first release's push ran no trial at all.
    draw["files"] = run(TODAY, folder / "draw", "files", "--task", "task", "--unproven", "--out", "b").seconds
    totals = sum(draw.values()), sum(before.values())
    yield Figure("the same for draw, less its new trials: today / release", *totals, at_most=1)


def planting(folder, make, count, shapes, noun):
    costs = {}
    for size in (count // 10, count):
        write_material(folder / str(size), make, size)
        costs[size] = {kind: new(TODAY, folder / str(size) / kind, kind) for kind in ("draw", "fix")}
    few, many = costs.values()
    yield Figure(f"seed new, {noun}: fix / draw", many["fix"].seconds, many["draw"].seconds, at_most=3)
    start_up = run(TODAY, folder, "list")
    for kind in many:
        for unit in ("seconds", "megabytes"):
            large, small = (getattr(cost[kind], unit) - getattr(start_up, unit) for cost in (many, few))
            yield Figure(f"  {unit} of {kind} after start-up: all / a tenth", large, small, n_log_n(shapes))


def n_log_n(count):
    """How much that grows from a tenth of `count` to all of it."""
    return 10 * math.log(count) / math.log(count / 10)


def images(folder, options):
    return planting(folder, photograph, 5000, 35_000, "5,000 images")


def nuclei(folder, options):
    return planting(folder, field, 20, 50_000, "50,000 nuclei")


def bound_proof(folder, options):
    pictures, gold = (path.resolve() for path in options.photographs)
    seconds = []
    for place, seed in {"before": options.release, "today": TODAY}.items():
        run(seed, folder / place, "new", "task", "--like", "qa-T03", "--images", pictures, "--gold", gold)
        seconds.append(run(seed, folder / place, "prove", "--task", "task").seconds)
    yield Figure("proving qa-T03 on photographs: release / today", *seconds, at_least=10)


def show(folder, options):
    seconds = []
    for seed in (options.release, TODAY):
        seconds.append(min(run(seed, folder, "show", "qa-T08").seconds for _ in range(2)))
    yield Figure("seed show qa-T08, the better of 2 runs: release / today", *seconds, at_least=4)


def editor(folder, options):
    authoring.write_slide(slide := folder / "large.svs")
    seconds = authoring.measured(authoring.opening, slide, 100_000)
    yield Figure("100,000 outlines: opening the editor / reading", seconds["open"], seconds["read"], 2)


def reading(folder, options):
    few, many = grading.reading_costs("geojson", (10_000, 100_000), folder)
    for unit, word in {"s": "seconds", "MB": "megabytes"}.items():
        yield Figure(f"{word} to read GeoJSON: 100,000 / 10,000", many[unit], few[unit], n_log_n(100_000))


PARTS = {part.__name__: part for part in (bound_proof, four_commands, images, nuclei, show, editor, reading)}


def first_release():
    home = cache_folder() / "peers" / f"goldseed-{FIRST_RELEASE}"
    if not (home / "bin/seed").exists():
        print(f"Installing the first release in {home}", flush=True)
        venv.create(home, clear=True, with_pip=True)
        wanted = "--constraint", ROOT / "constraints.txt", f"git+{ROOT.as_uri()}@{FIRST_RELEASE}"
        subprocess.run([home / "bin/python", "-m", "pip", "install", "--quiet", *wanted], check=True)
    return home / "bin/seed"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photographs", nargs=2, type=Path, default=[VOC / "images", VOC / "gold.coco.json"])
    parser.add_argument("--release", type=Path, help="the first release's program `seed`")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    if "bound_proof" in options.only and not all(path.exists() for path in options.photographs):
        print("Skipped: the proof of qa-T03. Give --photographs.")
        options.only.remove("bound_proof")
    options.release = [(options.release or first_release()).absolute()]

    def measure(name):
        with tempfile.TemporaryDirectory() as folder:
            figures = list(PARTS[name](Path(folder), options))
        print(*figures, sep="\n", flush=True)
        return all(figure.is_met for figure in figures)

    with ThreadPoolExecutor(2) as threads:
        return 0 if all(list(threads.map(measure, options.only))) else 1


if __name__ == "__main__":
    sys.exit(main())
