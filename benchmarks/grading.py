"""Grading polygons of 32 vertices beside its floor, and how reading and grading grow with their number.

    python benchmarks/grading.py [--shapes 100000]

The floor is one `shapely.intersection` of the pairs that match. Figures are CPU seconds and growth in peak
memory: medians of three fresh processes. So that both sizes meet the same load, they take turns, and the
smaller is timed ten times over.
"""

import argparse
import ctypes
import math
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import shapely

from goldseed.gold import Gold, Item, Shapes, ShapeType, formats
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import tally

VERTICES, ROUNDS = 32, 3
PITCH = 24
"""Pixels between neighbours, whose radii are 8 to 14: they are packed as nuclei are, and many overlap."""


def sheets(count: int) -> tuple[Shapes, Shapes]:
    """Gold, and in the same order what a careful solver would draw."""
    rng = np.random.default_rng(0)
    steps = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    circle, radii = np.c_[np.cos(steps), np.sin(steps)], rng.uniform(8, 14, (count, VERTICES, 1))
    places = np.c_[np.divmod(np.arange(count), math.isqrt(count))]
    centres = (PITCH * (places + 1) + rng.uniform(-3, 3, (count, 2)))[:, None]
    labels = rng.choice(["tumor", "stroma", "immune"], count)
    redrawn = (radii + rng.uniform(-0.5, 0.5, radii.shape)) * circle + rng.uniform(-0.5, 0.5, (count, 1, 2))
    gold, found = (
        Shapes.from_arrays(ShapeType.POLYGON, shapely.polygons(centres + rings), labels)
        for rings in (radii * circle, redrawn)
    )
    return gold, found


def seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times


def megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def cost(work: Callable[[], object], times: int) -> dict[str, float]:
    """Its seconds, and how far the memory in use rises meanwhile. That is NaN but on Linux with glibc."""
    try:
        ctypes.CDLL(None).malloc_trim(0)  # memory that was freed but kept would hide the rise
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    except (OSError, AttributeError):
        return {"s": seconds(work, times), "MB": math.nan}
    before = megabytes("VmRSS")
    first, rise = seconds(work), megabytes("VmHWM") - before
    return {"s": seconds(work, times) if times > 1 else first, "MB": rise}


def grading(count: int, times: int) -> dict[str, float]:
    gold, found = sheets(count)
    shuffled = found.take(np.random.default_rng(1).permutation(count))

    def grade() -> None:
        result = tally({"slide": Shapes(shuffled)}, {"slide": Shapes(gold)}, Criterion(iou=0.5))
        assert (result.hits, result.extra, result.missed) == (count, 0, 0)

    def floor() -> None:
        shapely.intersection(found.geometry, gold.geometry)

    return cost(grade, times) | {"floor": seconds(floor)}


def reading(path: Path, times: int) -> dict[str, float]:
    formats.read(path.with_stem("warm"))  # imports the reader
    return cost(lambda: formats.read(path), times)


def medians(measure: Callable[..., dict[str, float]], small: object, large: object) -> list[dict[str, float]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        runs = list(process.map(measure, [small, large] * ROUNDS, [10, 1] * ROUNDS))
    return [{unit: median(run[unit] for run in runs[size::2]) for unit in runs[0]} for size in (0, 1)]


def reading_costs(format: str, sizes: tuple[int, int], folder: Path) -> list[dict[str, float]]:
    def written(count: int, name: str) -> Path:
        return formats.write(Gold.of([(Item("slide.svs"), sheets(count)[0])]), folder / name, format)[0]

    written(4, "warm.txt")
    return medians(reading, *(written(size, f"{size}.txt") for size in sizes))


def print_growth(name: str, sizes: tuple[int, int], small: dict[str, float], large: dict[str, float]) -> None:
    allowed = sizes[1] * math.log(sizes[1]) / (sizes[0] * math.log(sizes[0]))
    steps = (f"{small[u]:.2f} to {large[u]:.2f} {u} ({large[u] / small[u]:.1f} times)" for u in ("s", "MB"))
    print(f"{name:16} {', '.join(steps)}; n log n is {allowed:.1f} times", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shapes", type=int, default=100_000)
    count = parser.parse_args().shapes
    sizes = count // 10, count
    small, large = medians(grading, *sizes)
    print(
        f"grading {count:,} against {count:,}: {large['s']:.2f} s; bare intersection {large['floor']:.2f} s: "
        f"{large['s'] / large['floor']:.2f} times as long (goal: under 1.5)"
    )
    print(f"From {sizes[0]:,} to {sizes[1]:,} shapes:")
    print_growth("grading", sizes, small, large)
    with tempfile.TemporaryDirectory() as folder:
        for format in ("geojson", "coco", "asap"):
            print_growth(f"reading {format}", sizes, *reading_costs(format, sizes, Path(folder)))


if __name__ == "__main__":
    main()
