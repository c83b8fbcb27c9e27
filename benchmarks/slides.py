"""How fast slides are made, beside the floor: JPEG encoding of the same tissue, and nothing else.

    python benchmarks/slides.py [lymph_node lung ovary prostate]
    python benchmarks/slides.py --all      the slides of all twenty tasks, one after another

Each slide is written by a process of its own. Times are CPU seconds over all its threads, and leave out
imports and the compiling of kernels. Only full-resolution tiles that show tissue count as pixels made.
"""

from __future__ import annotations

import multiprocessing
import resource
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import imagecodecs
import numpy as np
import tifffile
from rich.console import Console
from rich.table import Table

from goldseed.gold.files import file_digest
from goldseed.synth import slides
from goldseed.synth.slides.pyramid import BLOCK, TILE
from goldseed.synth.slides.writers import QUALITY

SPECIMENS = ("lymph_node", "lung", "ovary", "prostate")

GOAL = "40, or about 6 times the floor's cost"

OTHERS = (
    "breast_mitoses", "breast_tils", "ki67", "multiplex", "melanoma", "basal_cell", "tumour_buds",
    "glioblastoma", "liver", "prostate_cores", "marked_biopsy", "microarray",
)  # fmt: skip
EVERY_TASKS = (*SPECIMENS, *OTHERS, "lymph_node", "prostate", *["colon"] * 3, *["her2"] * 8)


class Run(NamedTuple):
    pixels: float
    """Megapixels, as is `tissue`."""
    tissue: float
    repeats: int
    seconds: float
    layout: float
    """The seconds, of those, before the first block was done: outlines, gold, glands and colour tables."""
    wall: float
    floor: float
    """Megapixels encoded in a CPU second."""
    memory: float
    """Megabytes at the peak, as is `disk`."""
    disk: float
    digest: str


def make(specimen: str) -> slides.SyntheticSlide:
    (slide,) = getattr(slides, specimen)(np.random.default_rng(0)).media.values()
    assert isinstance(slide, slides.SyntheticSlide)
    return slide


class Floor:
    """Encodes a few tiles now and then during a run, so that both meet the same load on the machine."""

    def __init__(self, slide: slides.SyntheticSlide) -> None:
        blocks = slide.blocks()
        tiles = [slide.region(x * BLOCK, y * BLOCK, TILE, TILE) for x, y in blocks[:: len(blocks) // 40]]
        self._tiles = [tile for tile in tiles if tile.min() < tile.max()]
        self.megapixels = self.seconds = self.began = 0.0

    def sample(self, what: str, done: int, total: int) -> None:
        if done == 1:
            self.began = time.process_time()
        if done % 60 == 1:
            start = time.thread_time()
            for tile in self._tiles:
                imagecodecs.jpeg8_encode(tile, level=QUALITY, subsampling="420")
            self.seconds += time.thread_time() - start
            self.megapixels += len(self._tiles) * TILE**2 / 1e6


def tissue_tiles(path: Path) -> tuple[int, int]:
    """How many full-resolution tiles are not glass, and how many of those repeat another."""
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages[0]
        (glass, _), *_ = Counter(page.dataoffsets).most_common(1)
        places = [
            place for place in zip(page.dataoffsets, page.databytecounts, strict=True) if place[0] != glass
        ]
        contents = [hash(tile) for tile, _ in tiff.filehandle.read_segments(*zip(*places, strict=True))]
    return len(contents), len(contents) - len(set(contents))


def peak_memory() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(specimen: str, workers: int) -> Run:
    floor = Floor(make(specimen))
    with tempfile.TemporaryDirectory() as folder:
        start, clock = time.process_time(), time.perf_counter()
        slide = make(specimen)
        path = Path(folder, slide.item.name)
        slide.write(path, floor.sample, workers=workers)
        seconds, wall = time.process_time() - start - floor.seconds, time.perf_counter() - clock
        memory = peak_memory()
        tiles, repeats = tissue_tiles(path)
        sizes = slide.width * slide.height / 1e6, tiles * TILE**2 / 1e6
        rate = floor.megapixels / floor.seconds
        return Run(
            *sizes,
            repeats,
            seconds,
            floor.began - start,
            wall,
            rate,
            memory,
            path.stat().st_size / 1e6,
            file_digest(path),
        )


def figures(one: Run, two: Run) -> dict[str, str]:
    rate = one.tissue / (one.seconds - one.layout)
    return {
        "slide, megapixels": f"{one.pixels:,.0f}",
        "tissue, megapixels": f"{one.tissue:,.0f}",
        "tissue tiles that repeat": f"{one.repeats}",
        "rendered, encoded, written: MP a CPU second": f"{rate:.1f}",
        "  floor: JPEG alone": f"{one.floor:.0f}",
        "  times the floor's cost": f"{one.floor / rate:.1f}",
        "build, CPU seconds": f"{one.seconds:.1f}",
        "  of which layout": f"{one.layout:.1f}",
        "  encoding every tile would take": f"{one.pixels / one.floor:.1f}",
        "wall seconds, 1 and 2 workers": f"{one.wall:.1f}, {two.wall:.1f}",
        "peak memory, MB": f"{max(one.memory, two.memory):.0f}",
        "file, MB": f"{one.disk:.0f}",
        "same bytes from 1 and 2 workers": "yes" if one.digest == two.digest else "NO",
    }


def write_all() -> None:
    """Unlike the figures for single slides, these count imports, and compiling if nothing is cached."""
    clock, disk = time.perf_counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for slide in map(make, EVERY_TASKS):
            path = Path(folder, slide.item.name)
            slide.save(path)
            disk += path.stat().st_size
    wall = time.perf_counter() - clock
    print(f"{len(EVERY_TASKS)} slides: {time.process_time():.0f} CPU s, {wall:.0f} s wall")
    print(f"{peak_memory():.0f} MB of memory, {disk / 1e6:.0f} MB of disk")


def main(specimens: list[str]) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        columns = [figures(*pool.map(measure, [specimen] * 2, (1, 2))) for specimen in specimens]
    table = Table("", *specimens, box=None)
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    Console(width=110).print(table)
    print(f"The goal in megapixels a CPU second is {GOAL}.")


if __name__ == "__main__":
    if sys.argv[1:] == ["--all"]:
        write_all()
    else:
        main(sys.argv[1:] or list(SPECIMENS))
